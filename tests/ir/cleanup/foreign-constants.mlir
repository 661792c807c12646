// RUN: for pass in canonicalize cse empty-tensor-to-alloc-tensor; do bufd-opt %s --$pass | grep -c tosa.const | grep -x 1 || exit; done
// RUN: bufd-opt %s --one-shot-bufferize

// Lowering TOSA leaves constants that nothing uses.
func.func @leftovers() -> !tosa.shape<1> {
  %used = "tosa.const_shape"() <{values = dense<2> : tensor<1xindex>}> : () -> !tosa.shape<1>
  %data = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %shape = "tosa.const_shape"() <{values = dense<1> : tensor<1xindex>}> : () -> !tosa.shape<1>
  return %used : !tosa.shape<1>
}
