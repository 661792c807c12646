"""usage: deep-loops.py DEPTH. Prints a nest in which each loop allocates once the next copies back.

A loop that copies back writes both of its tensors, so it needs a copy of the second, which is a
constant. The loop around it yields that copy.
"""
import sys

depth = int(sys.argv[1])
T = "tensor<2xi32>"

print("func.func @main() {\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index")
print(f"%x = arith.constant 3 : i32\n%a = arith.constant dense<5> : {T}")
print(f"%b = arith.constant dense<7> : {T}")
for n in range(depth):
    print(f"%p{n}, %q{n} = scf.for %i{n} = %c0 to %c1 step %c1"
          f" iter_args(%s{n} = %a, %t{n} = %a) -> ({T}, {T}) {{")
print(f"%q{depth} = tensor.splat %x : {T}")
for n in reversed(range(depth)):
    print(f"scf.yield %q{n + 1}, %b : {T}, {T}\n}}")
    print(f"%y{n} = tensor.extract %p{n}[%c0] : {T}\nvector.print %y{n} : i32")
print("return\n}")
