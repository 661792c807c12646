"""usage: many-globals.py SHAPE COUNT. Prints a program that updates each of many globals."""
import sys

shape, count = sys.argv[1], int(sys.argv[2])
T = "tensor<2xi32>"
CONSTANTS = "%c0 = arith.constant 0 : index\n%x = arith.constant 5 : i32"
LOAD = f"%old#N = ml_program.global_load @g#N : {T}"
UPDATE = (f"%a#N = tensor.extract %old#N[%c0] : {T}\n%b#N = arith.addi %a#N, %x : i32\n"
          f"%new#N = tensor.insert %b#N into %old#N[%c0] : {T}")
STORE = f"ml_program.global_store @g#N = %new#N : {T}"
SHOW = f"%y#N = tensor.extract %old#N[%c0] : {T}\nvector.print %y#N : i32"


def each(*texts: str) -> str:
    return "\n".join(text.replace("#N", str(n)) for n in range(count) for text in texts)


def function(name: str, *body: str) -> str:
    return "\n".join([f"func.func @{name}() {{", CONSTANTS, *body, "return\n}"])


def calls(name: str, times: int = 1) -> str:
    return f"call @{name}() : () -> ()\n" * times


print(each(f"ml_program.global private mutable @g#N(dense<#N> : {T}) : {T}"))
print(f"ml_program.global private mutable @gown(dense<0> : {T}) : {T}")
print(function("all", each(LOAD), each(UPDATE), each(STORE)))
print(function("show", each(LOAD, SHOW)))
# The global of `own` is updated around calls that store to others. In `stale`, one stores to it.
own = [text.replace("#N", "own") for text in (LOAD, UPDATE, STORE)]
if shape == "layers":
    print(each(function("layer#N", LOAD, UPDATE, STORE)))
    body = [*own[:2], each(calls("layer#N")), calls("all"), own[2]]
elif shape == "stale":
    body = [each(LOAD), calls("all"), SHOW.replace("#N", str(count - 1))]
elif shape == "often":
    body = [*own[:2], calls("all", 100), own[2]]
else:
    print("func.func private @unknown()")
    body = [each(LOAD, UPDATE, STORE, calls("unknown"))]
print(function("work", *body))
print(function("main", calls("work"), calls("show")))
