// RUN: tests/round-trip %s
// The payloads of named ops, which the generic form shows, for each kind of element.

!i1 = memref<4xi1>
!i8 = memref<4xi8>
!i32 = memref<4xi32>
!index = memref<4xindex>
!f16 = memref<4xf16>
!f32 = memref<4xf32>
!f64 = memref<4xf64>
!c32 = memref<4xcomplex<f32>>
!c64 = memref<4xcomplex<f64>>
!u8 = memref<4xui8>
#unsigned = #linalg.type_fn<cast_unsigned>

func.func @conversions(%u8: !u8, %i1: !i1, %i8: !i8, %i32: !i32, %index: !index, %f32: !f32,
                       %f16: !f16, %f64: !f64, %c32: !c32, %c64: !c64) {
  linalg.copy ins(%u8 : !u8) outs(%u8 : !u8)
  linalg.copy ins(%i1 : !i1) outs(%i8 : !i8)
  linalg.copy ins(%i32 : !i32) outs(%i8 : !i8)
  linalg.copy ins(%i32 : !i32) outs(%i1 : !i1)
  linalg.copy ins(%index : !index) outs(%i32 : !i32)
  linalg.copy ins(%i32 : !i32) outs(%f32 : !f32)
  linalg.copy ins(%f32 : !f32) outs(%i32 : !i32)
  linalg.copy ins(%f16 : !f16) outs(%f32 : !f32)
  linalg.copy ins(%f64 : !f64) outs(%f32 : !f32)
  linalg.copy ins(%i32 : !i32) outs(%c32 : !c32)
  linalg.copy ins(%f16 : !f16) outs(%c32 : !c32)
  linalg.copy ins(%f32 : !f32) outs(%c32 : !c32)
  linalg.copy ins(%c32 : !c32) outs(%c64 : !c64)
  linalg.copy ins(%c64 : !c64) outs(%c32 : !c32)
  linalg.copy {cast = #unsigned} ins(%i8 : !i8) outs(%i32 : !i32)
  linalg.copy {cast = #unsigned} ins(%i32 : !i32) outs(%i8 : !i8)
  linalg.copy {cast = #unsigned} ins(%i8 : !i8) outs(%f32 : !f32)
  linalg.copy {cast = #unsigned} ins(%f32 : !f32) outs(%i8 : !i8)
  linalg.copy {cast = #unsigned} ins(%i8 : !i8) outs(%c32 : !c32)
  return
}

func.func @arithmetic(%i1: !i1, %i8: !i8, %c32: !c32, %index: !index, %f16: !f16, %f32: !f32) {
  linalg.add ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1)
  linalg.add ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.add ins(%c32, %c32 : !c32, !c32) outs(%c32 : !c32)
  linalg.sub ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.sub ins(%c32, %c32 : !c32, !c32) outs(%c32 : !c32)
  linalg.mul ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1)
  linalg.mul ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.mul ins(%c32, %c32 : !c32, !c32) outs(%c32 : !c32)
  linalg.div ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.div ins(%c32, %c32 : !c32, !c32) outs(%c32 : !c32)
  linalg.max ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1)
  linalg.max ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.min ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1)
  linalg.min ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.select ins(%i1, %i1, %i1 : !i1, !i1, !i1) outs(%i1 : !i1)
  linalg.select ins(%i1, %index, %index : !i1, !index, !index) outs(%index : !index)
  linalg.select ins(%i1, %c32, %c32 : !i1, !c32, !c32) outs(%c32 : !c32)
  linalg.reciprocal ins(%f16 : !f16) outs(%f16 : !f16)
  linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned>
      ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned>
      ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.elementwise kind=#linalg.elementwise_kind<div_unsigned>
      ins(%i8, %i8 : !i8, !i8) outs(%i8 : !i8)
  linalg.elementwise kind=#linalg.elementwise_kind<select>
      ins(%i1, %f32, %f32 : !i1, !f32, !f32) outs(%f32 : !f32)
  return
}

func.func @products(%i1: memref<4x4xi1>, %i8: memref<4x4xi8>, %i32: memref<4x4xi32>,
                    %f16: memref<4x4xf16>, %f32: memref<4x4xf32>, %c32: memref<4x4xcomplex<f32>>) {
  linalg.matmul ins(%i1, %i1 : memref<4x4xi1>, memref<4x4xi1>)
      outs(%i1 : memref<4x4xi1>)
  linalg.matmul ins(%i8, %i8 : memref<4x4xi8>, memref<4x4xi8>)
      outs(%i32 : memref<4x4xi32>)
  linalg.matmul {cast = #unsigned} ins(%i8, %i8 : memref<4x4xi8>, memref<4x4xi8>)
      outs(%i32 : memref<4x4xi32>)
  linalg.matmul ins(%f16, %i8 : memref<4x4xf16>, memref<4x4xi8>)
      outs(%f32 : memref<4x4xf32>)
  linalg.matmul ins(%c32, %c32 : memref<4x4xcomplex<f32>>, memref<4x4xcomplex<f32>>)
      outs(%c32 : memref<4x4xcomplex<f32>>)
  return
}
