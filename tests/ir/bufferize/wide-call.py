"""usage: wide-call.py COUNT read|written. Prints a call that gives a tensor of each buffer."""
import sys

count, is_written = int(sys.argv[1]), sys.argv[2] == "written"


def each(text: str, separator: str = ", ") -> str:
    return separator.join(text.replace("#N", str(i)) for i in range(count))


print(f"func.func private @wrap({each('%m#N: memref<i32>')}) -> ({each('tensor<i32>')}) {{")
print(each("%t#N = bufferization.to_tensor %m#N : memref<i32> to tensor<i32>", "\n"))
print(f"return {each('%t#N')} : {each('tensor<i32>')}\n}}")
print("func.func @main() {\n%old = arith.constant 3 : i32\n%new = arith.constant 8 : i32")
print(each("%m#N = memref.alloca() : memref<i32>\nmemref.store %old, %m#N[] : memref<i32>", "\n"))
print(f"{each('%t#N')} = call @wrap({each('%m#N')})")
print(f": ({each('memref<i32>')}) -> ({each('tensor<i32>')})")
for n in range(count):
    if is_written and n == count - 3:
        print(f"memref.store %new, %m{count - 1}[] : memref<i32>")
    print(f"%x{n} = tensor.extract %t{n}[] : tensor<i32>\nvector.print %x{n} : i32")
print("return\n}")
