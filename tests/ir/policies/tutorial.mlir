// The tutorial shows the example files as they are, and its command prints what it says.
// RUN: /usr/bin/jsonschema -i docs/examples/accelerator.json protocol/schemas/dialect.schema.json
// RUN: tests/code-blocks docs/accelerator.md mlir | diff - docs/examples/accelerator.mlir
// RUN: tests/code-blocks docs/accelerator.md json | sed 's/^ *//' > %t && test -s %t
// RUN: not grep -vxFf <(sed 's/^ *//' docs/examples/accelerator.json) %t
// RUN: tests/code-blocks docs/accelerator.md sh > %t.sh
// RUN: bash %t.sh | sed '$d' | diff - <(tests/code-blocks docs/accelerator.md text)

// Its last advice holds.
// RUN: sed -n '1,6p;9p' docs/examples/accelerator.mlir > %t.mlir && sed -n '7,8p;10,$p' docs/examples/accelerator.mlir >> %t.mlir
// RUN: sed 's|docs/examples/accelerator.mlir|%t.mlir|' %t.sh | bash | FileCheck %s --implicit-check-not=npu.dma --implicit-check-not=npu.reserve
// CHECK: npu.reserve
// CHECK-COUNT-2: npu.dma
// CHECK-NEXT: npu.relu_in_place
// CHECK-NEXT: npu.dma
