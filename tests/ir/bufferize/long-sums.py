"""usage: long-sums.py SHAPE COUNT. Prints two slices whose offsets have many unknowns."""
import sys

shape, count = sys.argv[1], int(sys.argv[2])
WHOLE, PART = "tensor<8xi32>", "tensor<2xi32>"


def total(name: str, start: str, terms: list[int]) -> None:
    for step, n in enumerate(terms):
        result = name if step == count - 1 else f"{name}{step}"
        print(f"{result} = arith.addi {start}, %u{n} : index")
        start = result


print(f"func.func @f(%t: {WHOLE}, %zeros: memref<index>, %x: i32) -> {WHOLE} {{")
print("%c0 = arith.constant 0 : index\n%c2 = arith.constant 2 : index")
for n in range(count):
    print(f"%u{n} = memref.load %zeros[] : memref<index>")
total("%forwards", "%c0", list(range(count)))
total("%backwards", "%c2", list(reversed(range(count))))
first, second = "%forwards", "%backwards"
if shape == "map":
    dims = [f"d{n}" for n in range(count)]
    print(f"%mapped = affine.apply affine_map<({', '.join(dims)}) -> ({' + '.join(dims)})>"
          f"({', '.join(f'%u{n}' for n in range(count))})")
    first = "%mapped"
elif shape == "scaled":
    print("%low = arith.muli %forwards, %c2 : index\n%high = arith.muli %backwards, %c2 : index")
    first, second = "%low", "%high"
elif shape == "overlapping":
    print("%c1 = arith.constant 1 : index\n%next = arith.addi %forwards, %c1 : index")
    first = "%next"
print(f"""%a = tensor.extract_slice %t[{first}] [2] [1] : {WHOLE} to {PART}
%b = tensor.extract_slice %t[{second}] [2] [1] : {WHOLE} to {PART}
%new = linalg.fill ins(%x : i32) outs(%a : {PART}) -> {PART}
%y = tensor.extract %b[%c0] : {PART}
vector.print %y : i32
%r = tensor.insert_slice %new into %t[{first}] [2] [1] : {PART} into {WHOLE}
return %r : {WHOLE}
}}
func.func @main() {{
%c0 = arith.constant 0 : index
%x = arith.constant 9 : i32
%zeros = memref.alloca() : memref<index>
memref.store %c0, %zeros[] : memref<index>
%t = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : {WHOLE}
%r = call @f(%t, %zeros, %x) : ({WHOLE}, memref<index>, i32) -> {WHOLE}
%y = tensor.extract %r[%c0] : {WHOLE}
vector.print %y : i32
return
}}""")
