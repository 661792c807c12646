// RUN: bufd-opt %s --emit=json | sed -E 's/("version": ?)1/\101./' >%t; grep 01 %t
// RUN: diff <(bufd-opt %t --emit=mlir) <(bufd-opt %s)

func.func private @f()
