// A constant whose elements are all the same is a broadcast of one scalar.
#include "core/buffers/emit.h"
#include "core/dialects/linalg/linalg.h"
#include "core/ir/signature.h"
#include "core/syntax/dense.h"

enum { MOST_RESHAPES = 8 };

static const Attr *splat_of(Context *ctx, const Value *tensor) {
  if (!type_is_tensor(tensor->type) || !type_has_static_shape(tensor->type))
    return NULL;
  for (int steps = 0; steps < MOST_RESHAPES && tensor->op && tensor->op->operand_count &&
                      (op_operand_marks(tensor->op, 0) & MARK_RESHAPED);
       steps++)
    tensor = op_operand(tensor->op, 0);
  const Attr *constant = value_constant(tensor);
  const Attr *splat = attr_is(constant, ATTR_DENSE) ? dense_splat(ctx, constant) : NULL;
  return splat && splat->type->signedness == SIGNLESS ? splat : NULL;
}

void linalg_fold_splat_inputs(Context *ctx, Op *op) {
  if (!op_is(op, "linalg.generic") || op_property(op, "library_call"))
    return;
  ArenaMark mark = arena_mark(&ctx->scratch);
  LoopNest loops = linalg_loops(ctx, op);
  uint32_t inputs = op_marked_operands(op, MARK_INIT).first;
  const Attr **splats = ARENA_ARRAY(&ctx->scratch, const Attr *, op->operand_count);
  bool *has_size = ARENA_ARRAY(&ctx->scratch, bool, loops.loop_count), folds = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    splats[i] = i < inputs ? splat_of(ctx, op_operand(op, i)) : NULL;
    folds |= splats[i] != NULL;
    for (uint32_t dim = 0; !splats[i] && dim < loops.maps[i]->count; dim++)
      if (loops.maps[i]->exprs[dim]->kind == AFFINE_DIM)
        has_size[loops.maps[i]->exprs[dim]->value] = true;
  }
  for (uint32_t loop = 0; loop < loops.loop_count; loop++)
    folds &= has_size[loop];
  if (folds) {
    Builder builder = builder_before(ctx, op_outside_seals(op));
    const Attr **maps = arena_copy(&ctx->scratch, loops.maps, op->operand_count * sizeof(Attr *));
    for (uint32_t i = 0; i < inputs; i++) {
      if (!splats[i])
        continue;
      use_set(&op->operands[i], emit_constant(&builder, splats[i]));
      maps[i] = affine_map(ctx, loops.loop_count, 0, NULL, 0);
    }
    op_set_property(ctx, op, "indexing_maps", attr_array(ctx, maps, op->operand_count));
  }
  arena_rewind(&ctx->scratch, mark);
}
