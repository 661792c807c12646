#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/dialects/linalg/linalg.h"
#include "core/ir/signature.h"

bool linalg_writes_every_element(Context *ctx, const Op *op, const Attr *map, const Type *output) {
  bool room[16] = {false};
  bool *used = map->dims <= COUNT_OF(room) ? room : ARENA_ARRAY(&ctx->scratch, bool, map->dims);
  uint32_t used_count = 0;
  for (uint32_t i = 0; i < map->count; i++) {
    const AffineExpr *expr = map->exprs[i];
    if (expr->kind == AFFINE_CONSTANT && output->shape[i] == 1)
      continue;
    if (expr->kind != AFFINE_DIM || used[expr->value])
      return false;
    used[expr->value] = true;
    used_count++;
  }
  // The other loops might not run at all.
  for (uint32_t i = 0; used_count < map->dims && i < op->operand_count; i++)
    if (type_is_shaped(op_operand_type(op, i)) && type_element_count(op_operand_type(op, i)) <= 0)
      return false;
  return true;
}

static void describe_structured(Unit *unit, Step *step) {
  Context *ctx = unit->ctx;
  const Op *op = step->op;
  LoopNest loops = linalg_loops(ctx, op);
  uint32_t first_init = op_marked_operands(op, MARK_INIT).first, result = 0;
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    uint32_t operand = use_index(access->use);
    const Attr *map = loops.maps[operand];
    const Value *element = linalg_payload_argument(op, operand);
    access->flags = element && element->uses ? ACCESS_READS : 0;
    if (operand >= first_init) {
      bool keeps =
          !access->flags && !linalg_writes_every_element(ctx, op, map, access->tensor->type);
      step_update(unit, step, operand, result++, keeps ? ACCESS_KEEPS : access->flags);
    }
    if (affine_map_is_permutation(ctx, map))
      access->pattern = map;
  }
}

const BufferModel linalg_structured_buffers = {.describe = describe_structured,
                                               .rewrite = rewrite_in_place};

static void describe_softmax(Unit *unit, Step *step) {
  if (step_access(step, 1))
    step_update(unit, step, 1, 0, 0);
}

const BufferModel linalg_softmax_buffers = {.describe = describe_softmax,
                                            .rewrite = rewrite_in_place};
