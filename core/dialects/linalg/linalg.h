// What passes ask of OP_STRUCTURED ops. Operands are the inputs, then the `init` group.
#ifndef BUFD_CORE_DIALECTS_LINALG_LINALG_H
#define BUFD_CORE_DIALECTS_LINALG_LINALG_H

#include "core/ir/build.h"

typedef struct LoopNest {
  const Attr *const *maps; // An ATTR_AFFINE_MAP for each operand.
  const bool *is_reduction;
  uint32_t loop_count;
} LoopNest;

// The arrays last at least until the scratch arena is rewound.
LoopNest linalg_loops(Context *ctx, const Op *op);

// The payload's argument for an operand, or NULL if it has none.
Value *linalg_payload_argument(const Op *op, uint32_t operand);

// Whether running the loops stores to every element of an output that has this map.
bool linalg_writes_every_element(Context *ctx, const Op *op, const Attr *map, const Type *output);

// The columns `refine_effects` and `filler` of their rows.
void linalg_refine_effects(Context *ctx, const Op *op, Marks *operands);
Value *linalg_filler(const Op *op);

// Whether it is linalg.fill or linalg.broadcast, or has a payload of its own that does the same.
bool linalg_fills_or_broadcasts(Context *ctx, const Op *op);

// Whether the op can keep its name with `map` for this input in its `indexing_maps` property.
bool linalg_takes_map(Context *ctx, const Op *op, uint32_t input, const Attr *map);

// Replaces a named op by a linalg.generic with the same operands, loops and payload.
Op *linalg_generalize(Context *ctx, Op *op);

// Gives a linalg.generic a scalar for each input that is a splat constant, unless only those give a
// loop its size. Other ops are left alone.
void linalg_fold_splat_inputs(Context *ctx, Op *op);

// A linalg.generic with a map for each operand and no reduction. The last `init_count` operands are
// the inits. Gives a builder for its payload, which has its arguments and no ops.
Builder linalg_begin_parallel(Builder *builder, ValueVec operands, uint32_t init_count,
                              const Attr *const *maps);
// One that visits each position of its inits once, and its shaped inputs with them.
Builder linalg_begin_elementwise(Builder *builder, ValueVec operands, uint32_t init_count);

// Ends such a payload with a copy of the OP_ELEMENTWISE `op` on its first arguments, and a yield.
void linalg_yield_scalar_form(Builder *payload, const Op *op);

// The position of a payload along one of its loops.
Value *linalg_build_index(Builder *payload, int64_t loop);

#endif
