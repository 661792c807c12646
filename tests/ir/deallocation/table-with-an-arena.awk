# Prints a module whose callee holds n buffers that it may return, and a view of an arena.
function fill(name, i) {
  printf "%%%s = memref.alloc() : !m\nlinalg.fill ins(%%c%d : i8) outs(%%%s : !m)\n", name, i, name
}

function show(name) {
  printf "%%x%s = memref.load %%%s[%%z] : !m\nvector.print %%x%s : i8\n", name, name, name
}

BEGIN {
  print "!m = memref<4xi8>\nfunc.func private @exits(%stop: i8) -> !m {"
  print "%z = arith.constant 0 : index"
  for (i = 0; i < n; i++)
    printf "%%c%d = arith.constant %d : i8\n", i, i
  print "%arena = memref.alloc() : memref<32xi8>\n%shift = arith.constant 16 : index"
  print "%a = memref.view %arena[%shift][] : memref<32xi8> to !m"
  print "linalg.fill ins(%c1 : i8) outs(%a : !m)"
  for (i = 0; i < n; i++) {
    fill("t" i, i)
    printf "%%p%d = arith.cmpi eq, %%stop, %%c%d : i8\n", i, i
    printf "cf.cond_br %%p%d, ^out%d, ^next%d\n", i, i, i
    printf "^out%d:\nreturn %%t%d : !m\n^next%d:\n", i, i, i
  }
  for (i = 0; i < n; i++)
    show("t" i)
  show("a")
  print "return %t0 : !m\n}"

  print "func.func @main() {\n%z = arith.constant 0 : index\n%k = arith.constant 5 : i8"
  print "%r = func.call @exits(%k) : (i8) -> !m"
  show("r")
  print "return\n}"
}
