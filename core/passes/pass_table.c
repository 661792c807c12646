#include "core/passes/pass.h"

// One row for each pass, sorted by name: X(name) stands for `const Pass name_pass`.
#define PASSES(X)                                                                                  \
  X(buffer_deallocation_pipeline)                                                                  \
  X(buffer_deallocation_simplification)                                                            \
  X(buffer_hoisting)                                                                               \
  X(buffer_loop_hoisting)                                                                          \
  X(buffer_results_to_out_params)                                                                  \
  X(bufferization_lower_deallocations)                                                             \
  X(canonicalize)                                                                                  \
  X(convert_bufferization_to_memref)                                                               \
  X(convert_elementwise_to_linalg)                                                                 \
  X(cse)                                                                                           \
  X(drop_equivalent_buffer_results)                                                                \
  X(eliminate_empty_tensors)                                                                       \
  X(empty_tensor_to_alloc_tensor)                                                                  \
  X(expand_realloc)                                                                                \
  X(fold_transposes_and_broadcasts)                                                                \
  X(func_outline_computation_leaf)                                                                 \
  X(func_remove_outlined_function_wrappers)                                                        \
  X(inline_private_functions)                                                                      \
  X(linalg_generalize_named_ops)                                                                   \
  X(one_shot_bufferize)                                                                            \
  X(optimize_allocation_liveness)                                                                  \
  X(outline_and_bufferize)                                                                         \
  X(outline_kernels)                                                                               \
  X(ownership_based_buffer_deallocation)                                                           \
  X(plan_buffers)                                                                                  \
  X(promote_buffers_to_stack)                                                                      \
  X(reorder_for_memory)                                                                            \
  X(symbol_dce)

#define X(name) extern const Pass name##_pass;
PASSES(X)
#undef X

#define X(name) &name##_pass,
const Pass *const pass_table[] = {PASSES(X) NULL};
#undef X

const Pass *pass_named(Str name) {
  const Pass *const *pass = pass_table;
  while (*pass && !str_is(name, (*pass)->name))
    pass++;
  return *pass;
}
