// RUN: bufd-opt %s --dialect-file=tests/ir/safety/effects.json --allow-unregistered-dialect --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>

// A wait that names nothing ends only the transfers of its own dialect.
// CHECK-LABEL: @two_kinds_of_wait
// CHECK: %[[MOVED:.*]] = memref.alloc
// CHECK: %[[SENT:.*]] = memref.alloc
// CHECK: "fx.sync"
// CHECK-NEXT: memref.dealloc %[[SENT]]
// CHECK-NEXT: memref.dma_wait
// CHECK-NEXT: memref.dealloc %[[MOVED]]
func.func @two_kinds_of_wait(%i: index, %to: memref<4xi32, 1>, %tag: memref<1xi32>) {
  %moved = memref.alloc() : !m
  %sent = memref.alloc() : !m
  memref.dma_start %moved[%i], %to[%i], %i, %tag[%i] : !m, memref<4xi32, 1>, memref<1xi32>
  "fx.send"(%sent) : (!m) -> ()
  "fx.sync"() : () -> ()
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// The loop reads its source in every iteration, so the first may not free it.
// CHECK-LABEL: @source_is_also_carried
// CHECK: %[[SOURCE:.*]] = memref.alloc
// CHECK: "fx.each"(%[[SOURCE]], %[[SOURCE]], %false)
// CHECK: memref.dealloc %[[SOURCE]]
func.func @source_is_also_carried() {
  %a = memref.alloc() : !m
  %last = "fx.each"(%a, %a) ({
  ^bb0(%element: i32, %previous: !m):
    %next = memref.alloc() : !m
    "fx.yield"(%next) : (!m) -> ()
  }) : (!m, !m) -> !m
  return
}

// The result owns the allocation only if their addresses turn out to be equal.
// CHECK-LABEL: @may_be_another_buffer
// CHECK: "fx.or_default"
// CHECK: arith.cmpi eq
func.func @may_be_another_buffer(%c: i1, %other: !m, %i: index) -> i32 {
  %r = scf.if %c -> !m {
    %a = memref.alloc() : !m
    %chosen = "fx.or_default"(%a) : (!m) -> !m
    scf.yield %chosen : !m
  } else {
    scf.yield %other : !m
  }
  %x = memref.load %r[%i] : !m
  return %x : i32
}

// Nothing says that the view keeps its pointer, so its address could not tell who owns it.
// CHECK-LABEL: @may_be_shifted
// CHECK: {bufd.pool}
// CHECK: "fx.tail"
func.func @may_be_shifted(%c: i1, %other: !m, %i: index) -> i32 {
  %r = scf.if %c -> !m {
    %a = memref.alloc() : memref<8xi32>
    %tail = "fx.tail"(%a) : (memref<8xi32>) -> !m
    %chosen = arith.select %c, %tail, %other : !m
    scf.yield %chosen : !m
  } else {
    scf.yield %other : !m
  }
  %x = memref.load %r[%i] : !m
  return %x : i32
}

func.func private @carve(%bytes: memref<64xi8>, %i: index) -> memref<!m> {
  %box = "fx.carve"(%bytes, %i) : (memref<64xi8>, index) -> memref<!m>
  return %box : memref<!m>
}

// The box may lie in the bytes.
// CHECK-LABEL: @box_in_bytes
// CHECK-NOT: memref.dealloc
// CHECK: memref.store
// CHECK: memref.dealloc
func.func @box_in_bytes(%m: !m, %i: index) {
  %bytes = memref.alloc() : memref<64xi8>
  %box = call @carve(%bytes, %i) : (memref<64xi8>, index) -> memref<!m>
  memref.store %m, %box[] : memref<!m>
  return
}

// An operand that is only read cannot be where the other is stored.
// CHECK-LABEL: @stored_elsewhere
// CHECK: "fx.register"(%{{.*}}, %[[SETTINGS:.*]]) :
// CHECK-NEXT: memref.dealloc %[[SETTINGS]]
// CHECK-NEXT: return
func.func @stored_elsewhere() {
  %a = memref.alloc() : !m
  %settings = memref.alloc() : !m
  "fx.register"(%a, %settings) : (!m, !m) -> ()
  return
}

// CHECK-LABEL: @payload_yields_its_argument
// CHECK: %[[ROW:.*]] = "fx.rows"
// CHECK-NOT: memref.dealloc
// CHECK: memref.load %[[ROW]]
// CHECK: memref.dealloc
func.func @payload_yields_its_argument(%i: index) -> i32 {
  %a = memref.alloc() : !m
  %r = "fx.rows"(%a) ({
  ^bb0(%row: !m):
    "fx.yield"(%row) : (!m) -> ()
  }) : (!m) -> !m
  %x = memref.load %r[%i] : !m
  return %x : i32
}

// The cast's type would choose another op to free it.
// CHECK-LABEL: @freed_in_its_own_space
// CHECK: memref.load %{{.*}} : memref<4xi32>
// CHECK: "fx.free"
func.func @freed_in_its_own_space(%c: i1, %other: !m, %i: index) -> i32 {
  %r = scf.if %c -> !m {
    %a = "fx.alloc"() : () -> memref<4xi32, 3>
    %cast = memref.memory_space_cast %a : memref<4xi32, 3> to !m
    scf.yield %cast : !m
  } else {
    scf.yield %other : !m
  }
  %x = memref.load %r[%i] : !m
  return %x : i32
}

// A transfer with a token may still end at a wait that names none, and its results last as long.
// CHECK-LABEL: @fence_after_posts
// CHECK: "fx.post"
// CHECK-NOT: memref.dealloc {{.*}} : memref<4xi32>
// CHECK: "fx.sync"
// CHECK: memref.dealloc {{.*}} : memref<i32>
func.func @fence_after_posts(%n: index) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() : !m
    %token, %reply = "fx.post"(%a) : (!m) -> (!fx.token, !m)
  }
  "fx.sync"() : () -> ()
  return
}

func.func private @enqueue(%ring: memref<8xi64>, %item: !m) {
  "fx.put"(%item, %ring) : (!m, memref<8xi64>) -> ()
  return
}

// The type of the ring does not say that it holds buffers.
// CHECK-LABEL: @ring_of_words
// CHECK: %[[ITEM:.*]] = memref.alloc() : memref<4xi32>
// CHECK: memref.load
// CHECK: memref.dealloc %[[ITEM]]
func.func @ring_of_words(%i: index) -> i32 {
  %ring = memref.alloc() : memref<8xi64>
  %a = memref.alloc() : !m
  call @enqueue(%ring, %a) : (memref<8xi64>, !m) -> ()
  %b = "fx.get"(%ring) : (memref<8xi64>) -> !m
  %x = memref.load %b[%i] : !m
  return %x : i32
}

// A pool frees with the op that the policy names for the buffer's own type.
// CHECK-LABEL: @pooled_by_rank
// CHECK: "fx.free_cube"
func.func @pooled_by_rank(%n: index) {
  %box = memref.alloc(%n) : memref<?xmemref<2x2x2xi32>>
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() : memref<2x2x2xi32>
    memref.store %a, %box[%i] : memref<?xmemref<2x2x2xi32>>
  }
  %last = memref.load %box[%n] : memref<?xmemref<2x2x2xi32>>
  %x = memref.load %last[%n, %n, %n] : memref<2x2x2xi32>
  return
}
