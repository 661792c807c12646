// One-Shot Bufferize: decides which tensors can share a buffer, then rewrites ops onto buffers.
// docs/analysis.md explains the method.
#ifndef BUFD_CORE_BUFFERIZE_BUFFERIZE_H
#define BUFD_CORE_BUFFERIZE_BUFFERIZE_H

#include "core/ir/op.h"

typedef enum LayoutChoice { LAYOUT_INFER, LAYOUT_IDENTITY, LAYOUT_FULLY_DYNAMIC } LayoutChoice;

typedef enum Heuristic {
  HEURISTIC_BOTTOM_UP,
  HEURISTIC_TOP_DOWN,
  HEURISTIC_FROM_TERMINATORS,
  HEURISTIC_FUZZER,
} Heuristic;

// docs/passes/one-shot-bufferize.md gives their meanings.
typedef struct BufferizeOptions {
  // What is bufferized.
  bool function_boundaries, allow_unknown_ops;
  StrVec dialect_filter, op_filter;

  // How it is decided.
  bool allocs_from_loops, check_parallel_regions, copy_before_write;
  StrVec unanalyzed_functions;
  int heuristic; // A Heuristic.
  int64_t shuffle_seed;

  // The buffers that come of it.
  int boundary_layout, unknown_layout; // Each a LayoutChoice.
  bool must_infer_memory_space, encoding_is_memory_space;
  int64_t alignment;

  // Annotations in place of the rewrite.
  bool analysis_only, print_conflicts, dump_alias_sets;
} BufferizeOptions;

// Bufferizes all that is in `roots`. Globals for constants go into the
// nearest symbol table, which may lie outside them.
void bufferize(Context *ctx, Op *const *roots, uint32_t count, const BufferizeOptions *options);

#endif
