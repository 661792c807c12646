// No call in the module gives a global's buffer out, so old buffers are freed. Once an outside caller
// may have one, none is.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: bufd-opt %t.once --buffer-deallocation-pipeline | diff - %t.once
// RUN: FileCheck %s <%t.once
// RUN: for caller in lent cloned adopted; do (sed '/^}/d; s/@main/@inside/' %t.once; sed -n "s|^// CALLER: *||p" %s | sed "s/@CHOSEN/@$caller/"; echo '}') >%t && differential --file %t --passes symbol-dce | grep '0 failed, 0 refused' || exit 1; done

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @latest : !box = uninitialized
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update(%k: i32) {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @lend(%box: !box) {
  %latest = memref.get_global @latest : !box
  memref.copy %latest, %box : !box to !box
  return
}

func.func @give() -> !box {
  %latest = memref.get_global @latest : !box
  return %latest : !box
}

// CHECK-LABEL: func.func @address
// CHECK: %[[STOPS:.*]] = arith.constant 1 : index
// CHECK-NEXT: call @collector_leave(%{{.*}}, %[[STOPS]])
func.func @address() -> index {
  %latest = memref.get_global @latest : !box
  %m = memref.load %latest[] : !box
  %address = memref.extract_aligned_pointer_as_index %m : !m -> index
  return %address : index
}

func.func @adopt(%box: !box) {
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  return
}

func.func @fill_adopted() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %latest = memref.get_global @latest : !box
  memref.copy %latest, %box : !box to !box
  return
}

func.func @main() {
  %k = arith.constant 1 : i32
  call @update(%k) : (i32) -> ()
  call @update(%k) : (i32) -> ()
  return
}

// CALLER: func.func @lent(%box: memref<memref<4xi32>>) {
// CALLER:   call @lend(%box) : (memref<memref<4xi32>>) -> ()
// CALLER:   return
// CALLER: }
// CALLER: func.func @cloned(%box: memref<memref<4xi32>>) {
// CALLER:   %clone = call @give() : () -> memref<memref<4xi32>>
// CALLER:   memref.copy %clone, %box : memref<memref<4xi32>> to memref<memref<4xi32>>
// CALLER:   memref.dealloc %clone : memref<memref<4xi32>>
// CALLER:   return
// CALLER: }
// CALLER: func.func @adopted(%box: memref<memref<4xi32>>) {
// CALLER:   call @adopt(%box) : (memref<memref<4xi32>>) -> ()
// CALLER:   call @fill_adopted() : () -> ()
// CALLER:   return
// CALLER: }
// CALLER: func.func @main() {
// CALLER:   %box = memref.alloca() : memref<memref<4xi32>>
// CALLER:   call @inside() : () -> ()
// CALLER:   call @CHOSEN(%box) : (memref<memref<4xi32>>) -> ()
// CALLER:   call @inside() : () -> ()
// CALLER:   %m = memref.load %box[] : memref<memref<4xi32>>
// CALLER:   %x = affine.load %m[0] : memref<4xi32>
// CALLER:   vector.print %x : i32
// CALLER:   return
// CALLER: }
