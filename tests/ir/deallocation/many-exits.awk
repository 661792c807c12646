# Prints a module whose functions hold n buffers and can leave in n ways. Buffer i holds i.
function allocate(i) {
  printf "%%t%d = memref.alloc() : !m\n%%c%d = arith.constant %d : i32\n", i, i, i
  printf "memref.store %%c%d, %%t%d[] : !m\n", i, i
}

function early_returns(name, selects,    i) {
  printf "func.func private @%s(%%stop: i32) -> !m {\n", name
  for (i = 0; i < n; i++) {
    allocate(i)
    printf "%%p%d = arith.cmpi eq, %%stop, %%c%d : i32\n", i, i
    if (selects)
      printf "%%r%d = arith.select %%p%d, %%t%d, %%t%d : !m\n", i, i, i / 2, i
    printf "cf.cond_br %%p%d, ^out%d, ^next%d\n", i, i, i
    printf "^out%d:\nreturn %%%s%d : !m\n^next%d:\n", i, selects ? "r" : "t", i, i
  }
  for (i = 1; i < n; i++)
    printf "memref.copy %%t%d, %%t0 : !m to !m\n", i
  print "return %t0 : !m\n}"
}

BEGIN {
  print "!m = memref<i32>"
  early_returns("exits", 0)
  early_returns("selected", 1)

  print "func.func private @choice(%which: i32) -> !m {"
  for (i = 0; i < n; i++)
    allocate(i)
  printf "cf.switch %%which : i32, [default: ^out(%%t0 : !m)"
  for (i = 1; i < n; i++)
    printf ", %d: ^out(%%t%d : !m)", i, i
  print "]\n^out(%r: !m):\nreturn %r : !m\n}"

  print "func.func @main() {\naffine.for %i = 0 to 180 step 59 {"
  print "%k = arith.index_cast %i : index to i32"
  split("exits selected choice", names)
  for (i = 1; i <= 3; i++) {
    printf "%%r%d = func.call @%s(%%k) : (i32) -> !m\n", i, names[i]
    printf "%%x%d = memref.load %%r%d[] : !m\nvector.print %%x%d : i32\n", i, i, i
  }
  print "}\nreturn\n}"
}
