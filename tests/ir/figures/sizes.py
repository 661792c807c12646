#!/usr/bin/env python3
"""usage: sizes.py BUFD_OPT
Compares bufd's size of each element, under each data layout, with what MLIR's lowering allocates.
"""
import json
import re
import subprocess
import sys

ELEMENTS = """index i1 i4 i16 i24 i32 i48 i64 i128 f8E5M2 bf16 f32 f64 f80 f128 complex<f32>
    complex<i24> vector<i1> vector<3xi1> vector<8xi1> vector<9xi1> vector<2x16xi1> vector<3x3xi1>
    vector<8xi4> vector<5xi24> vector<3xf32> vector<3xindex> vector<3xf80> vector<2xi8>
    memref<f32> memref<2x2xf32> memref<*xf32>""".split()
PAIR = "dense<[{0}, {0}]> : vector<2xi64>".format
SPEC = "dlti.dl_spec = #dlti.dl_spec<{}>".format
LAYOUTS = [
    "",
    SPEC("#dlti.dl_entry<index, 32>"),
    SPEC('"dlti.endianness" = "little", index = 16 : i32'),
    SPEC(f"index = 128 : i64, i128 = {PAIR(128)}"),
    SPEC(f"i1 = {PAIR(32)}, i32 = {PAIR(64)}, f16 = {PAIR(64)}, f64 = {PAIR(128)}"),
    SPEC("index = 32, !llvm.ptr = dense<32> : vector<4xi64>"),
    'llvm.data_layout = "e-p:32:32-i32:64-i64:64-v16:64-f80:32"',
    'llvm.data_layout = "e-p:64:128"',
    SPEC("!llvm.ptr = dense<[32, 128, 128, 32]> : vector<4xi64>"),
]
LOWER = ["mlir-opt", "--finalize-memref-to-llvm", "--convert-func-to-llvm"]


def run(command, text):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def module(layout, count):
    functions = "".join(
        f"func.func @f{i}() {{ %a = memref.alloc() : memref<{count}x{element}>\nreturn }}\n"
        for i, element in enumerate(ELEMENTS)
    )
    return f"module attributes {{{layout}}} {{\n{functions}}}"


def allocated(layout, count):
    code = run(["mlir-translate", "--mlir-to-llvmir"], run(LOWER, module(layout, count)))
    return [int(size) for size in re.findall(r"call ptr @malloc\(i\d+ (\d+)\)", code)]


def main():
    wrong = 0
    for layout in LAYOUTS:
        # The difference leaves out the padding that the lowering adds to align the buffer.
        real = [two - one for one, two in zip(allocated(layout, 1), allocated(layout, 2))]
        command = [sys.argv[1], "--in-process", "--stats-json=-", "-o", "/dev/null"]
        functions = json.loads(run(command, module(layout, 1)))["functions"]
        for element, size, function in zip(ELEMENTS, real, functions, strict=True):
            if function["peak_bytes"] != size:
                print(f"{element} under {{{layout}}}: {function['peak_bytes']}, not {size}")
                wrong += 1
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
