"""Prints an op that fills many slices of one tensor, of which only the first and last overlap."""
OFFSETS = [119, *range(0, 120, 2)]
PART, WHOLE = "tensor<2xi32>", "tensor<128xi32>"


def each(text: str) -> str:
    return ", ".join(text.replace("#N", str(n)) for n in range(len(OFFSETS)))


print(f"func.func @f(%t: {WHOLE}, %x: i32) -> ({each(PART)}) {{")
for n, offset in enumerate(OFFSETS):
    print(f"%s{n} = tensor.extract_slice %t[{offset}] [2] [1] : {WHOLE} to {PART}")
print(f"{each('%r#N')} = linalg.generic {{indexing_maps = [{each('affine_map<(i) -> (i)>')}],")
print(f"iterator_types = [\"parallel\"]}} outs({each('%s#N')} : {each(PART)}) {{")
print(f"^bb0({each('%old#N: i32')}):\nlinalg.yield {each('%x')} : {each('i32')}")
print(f"}} -> ({each(PART)})\nreturn {each('%r#N')} : {each(PART)}\n}}")
