// What a description says of an operand's buffer holds while the operand is still a tensor.
// RUN: bufd-opt --dialect-file=tests/ir/described/port.json %s --cse --canonicalize --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' | FileCheck %s
!t = tensor<2xf32>
!m = memref<2xf32>

// CHECK-LABEL: func @freed_after_update
// CHECK:         memref.copy %arg0, %[[NEW:.*]] :
// CHECK:         memref.dealloc %arg0
// CHECK:         return %[[NEW]]
func.func @freed_after_update(%t: !t, %x: f32) -> !t {
  %i = arith.constant 0 : index
  %next = tensor.insert %x into %t[%i] : !t
  "port.release"(%t) : (!t) -> ()
  return %next : !t
}

// An op that only frees goes, and one that also reads gets a copy.
// CHECK-LABEL: func @freed_constant
// CHECK-NOT:     memref.dealloc
// CHECK:         %[[COPY:.*]] = memref.alloc
// CHECK:         "port.consume"(%[[COPY]])
func.func @freed_constant() {
  %t = arith.constant dense<1.0> : !t
  "port.release"(%t) : (!t) -> ()
  "port.consume"(%t) : (!t) -> ()
  return
}

// CHECK-LABEL: func @in_flight
// CHECK:         "port.send"(%[[SENT:.*]]) :
// CHECK:         memref.copy %[[SENT]], %[[NEW:.*]] :
// CHECK:         memref.store %arg0, %[[NEW]]
func.func @in_flight(%x: f32) -> !t {
  %i = arith.constant 0 : index
  %t = tensor.from_elements %x, %x : !t
  "port.send"(%t) : (!t) -> ()
  %next = tensor.insert %x into %t[%i] : !t
  "port.flush"() : () -> ()
  return %next : !t
}

// CHECK-LABEL: func @finished
// CHECK-NOT:     memref.copy
func.func @finished(%x: f32) -> !t {
  %i = arith.constant 0 : index
  %t = tensor.from_elements %x, %x : !t
  "port.send"(%t) : (!t) -> ()
  "port.log"(%t) : (!t) -> ()
  "port.flush"() : () -> ()
  %next = tensor.insert %x into %t[%i] : !t
  return %next : !t
}

// CHECK-LABEL: func @kept
// CHECK-COUNT-4: memref.copy
// CHECK-NOT:     memref.copy
func.func @kept(%a: !t, %b: !t, %c: !t, %d: !t, %x: f32) -> (!t, !t, !t, !t, index) {
  %i = arith.constant 0 : index
  "port.watch"(%a) : (!t) -> ()
  "port.publish"(%b) : (!t) -> ()
  %address = "port.address"(%c) : (!t) -> index
  %edited = "port.edit"(%d) : (!t) -> !t
  %next_a = tensor.insert %x into %a[%i] : !t
  %next_b = tensor.insert %x into %b[%i] : !t
  %next_c = tensor.insert %x into %c[%i] : !t
  %next_d = tensor.insert %x into %edited[%i] : !t
  return %next_a, %next_b, %next_c, %next_d, %address : !t, !t, !t, !t, index
}

// CHECK-LABEL: func @tensor_of_buffer
// CHECK:         memref.copy %{{.*}}, %[[OLD:.*]] :
// CHECK:         memref.store %arg1, %arg0
// CHECK:         memref.load %[[OLD]]
func.func @tensor_of_buffer(%m: !m, %x: f32) -> f32 {
  %i = arith.constant 0 : index
  %t = "port.alias"(%m) : (!m) -> !t
  memref.store %x, %m[%i] : !m
  %old = tensor.extract %t[%i] : !t
  return %old : f32
}

// CHECK-LABEL: func @tensor_from_box
// CHECK:         "port.fetch"
// CHECK:         memref.copy %{{.*}}, %[[OLD:.*]] :
// CHECK:         memref.load %[[OLD]]
func.func @tensor_from_box(%x: f32) -> f32 {
  %i = arith.constant 0 : index
  %m = memref.alloc() : !m
  %box = memref.alloca() : memref<!m>
  memref.store %m, %box[] : memref<!m>
  %t = "port.fetch"(%box) : (memref<!m>) -> !t
  memref.store %x, %m[%i] : !m
  %old = tensor.extract %t[%i] : !t
  return %old : f32
}

// CHECK-LABEL: func @buffer_of_tensor
// CHECK:         memref.copy %arg0, %[[COPY:.*]] :
// CHECK:         memref.cast %[[COPY]]
// CHECK:         memref.load %arg0
func.func @buffer_of_tensor(%t: !t, %x: f32) -> (f32, !m) {
  %i = arith.constant 0 : index
  %m = "port.alias"(%t) : (!t) -> !m
  memref.store %x, %m[%i] : !m
  %old = tensor.extract %t[%i] : !t
  return %old, %m : f32, !m
}

// CHECK-LABEL: func @only_read
// CHECK-NOT:     memref.copy
func.func @only_read(%t: !t, %given: !m) -> (f32, f32, f32) {
  %i = arith.constant 0 : index
  %m = "port.show"(%t) : (!t) -> !m
  %of_given = "port.alias"(%given) : (!m) -> !t
  %a = memref.load %m[%i] : !m
  %b = tensor.extract %t[%i] : !t
  %c = tensor.extract %of_given[%i] : !t
  return %a, %b, %c : f32, f32, f32
}
