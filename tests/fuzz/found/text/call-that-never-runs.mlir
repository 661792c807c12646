func.func private @same(%m: memref<i32>) -> memref<i32> {
  return %m : memref<i32>
}
func.func @f(%m: memref<i32>, %x: i32) -> i32 {
  %r = call @same(%m) : (memref<i32>) -> memref<i32>
  memref.store %x, %r[] : memref<i32>
  %y = memref.load %m[] : memref<i32>
  return %y : i32
^never:
  affine.for %i = 0 to 2 {
    %s = func.call @same(%m) : (memref<i32>) -> memref<i32>
  }
  return %x : i32
}
