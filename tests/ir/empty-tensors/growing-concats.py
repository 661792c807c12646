"""usage: growing-concats.py COUNT. Prints concats that each add a new column to the last."""
import sys

count = int(sys.argv[1])


def columns(number: int) -> str:
    return f"tensor<2x{number}xi32>"


print("func.func @main() {\n%zero = arith.constant 0 : index\n%x0 = arith.constant 1 : i32")
for n in range(1, count + 1):
    print(f"%x{n} = arith.addi %x{n - 1}, %x0 : i32\n%e{n} = tensor.empty() : {columns(1)}")
    print(f"%{'p' if n > 1 else 'c'}{n} = linalg.fill ins(%x{n} : i32)"
          f" outs(%e{n} : {columns(1)}) -> {columns(1)}")
    if n > 1:
        print(f"%c{n} = tensor.concat dim(1) %c{n - 1}, %p{n}"
              f" : ({columns(n - 1)}, {columns(1)}) -> {columns(n)}")
vector = f"vector<2x{count}xi32>"
print(f"%v = vector.transfer_read %c{count}[%zero, %zero], %x0 : {columns(count)}, {vector}")
print(f"vector.print %v : {vector}\nreturn\n}}")
