"""Prints a function in which one tensor passes the analysis's bound on work, and one does not."""
WHOLE, PART, OTHER = "tensor<4xf32>", "tensor<2xf32>", "tensor<200xi32>"
NAMES, SLICES = range(2500), range(200)

print(f"func.func @f(%t: {WHOLE}, %other: {OTHER}, %x: i32, %i: index) {{")
for n in SLICES:
    print(f"%s{n} = tensor.extract_slice %other[{n}] [1] [1] : {OTHER} to tensor<1xi32>")
    print(f"%u{n} = tensor.insert %x into %s{n}[%i] : tensor<1xi32>")
for n in SLICES:
    print(f"tensor.extract %u{n}[%i] : tensor<1xi32>")
print(f"%part = tensor.extract_slice %t[0] [2] [1] : {WHOLE} to {PART}")
for n in NAMES:
    print(f"%name{n} = tensor.cast %t : {WHOLE} to {WHOLE}")
for n in NAMES:
    print(f"tensor.insert_slice %part into %t[0] [2] [1] : {PART} into {WHOLE}")
for n in NAMES:
    print(f"tensor.extract %name{n}[%i] : {WHOLE}")
print("return\n}")
