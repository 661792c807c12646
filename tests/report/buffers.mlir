// Buffer IR whose figures can be worked out by hand.

// Peak: %a and %b, 6144 bytes. %c comes when %b has gone, and %a and %c are in use together.
func.func @separate(%x: memref<1024xf32>, %y: memref<16xf32>, %v: f32) {
  %a = memref.alloc() : memref<1024xf32>
  %b = memref.alloc() : memref<512xf32>
  linalg.fill ins(%v : f32) outs(%b : memref<512xf32>)
  memref.dealloc %b : memref<512xf32>
  memref.copy %x, %a : memref<1024xf32> to memref<1024xf32>
  %c = memref.alloc() : memref<16xf32>
  memref.copy %y, %c : memref<16xf32> to memref<16xf32>
  linalg.fill ins(%v : f32) outs(%a : memref<1024xf32>)
  memref.dealloc %a : memref<1024xf32>
  memref.dealloc %c : memref<16xf32>
  return
}

// %reused takes the place of %low.
func.func @packed(%x: memref<256xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1024 = arith.constant 1024 : index
  %arena = memref.alloc() : memref<1536xi8>
  %low = memref.view %arena[%c0][] : memref<1536xi8> to memref<256xf32>
  %high = memref.view %arena[%c1024][] : memref<1536xi8> to memref<128xf32>
  %reused = memref.view %arena[%c0][] : memref<1536xi8> to memref<64xf32>
  linalg.fill ins(%v : f32) outs(%high : memref<128xf32>)
  memref.copy %x, %low : memref<256xf32> to memref<256xf32>
  linalg.fill ins(%v : f32) outs(%high : memref<128xf32>)
  linalg.fill ins(%v : f32) outs(%reused : memref<64xf32>)
  memref.dealloc %arena : memref<1536xi8>
  return
}

func.func @dynamic(%x: memref<?xf32>, %y: memref<?xf32>) {
  memref.copy %x, %y : memref<?xf32> to memref<?xf32>
  return
}
