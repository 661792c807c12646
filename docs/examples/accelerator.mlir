!host = tensor<256xf32>
!local = tensor<256xf32, #npu.local>

func.func private @activate(%input: !host, %active: !host, %saved: !host) -> (!host, !host) {
  %empty = tensor.empty() : !local
  %tile = npu.transfer %input to %empty : !host to !local
  %positive = npu.relu %tile : !local
  %0 = npu.transfer %positive to %active : !local to !host
  %1 = npu.transfer %tile to %saved : !local to !host
  return %0, %1 : !host, !host
}
