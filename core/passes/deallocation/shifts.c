// Whether a ledger can follow the module's views with byte shifts, as ledger.h describes. It then
// has to be told the true size of every allocation that such a view may lie in.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/hooks.h"
#include "core/ir/handoff.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/pool_code.h"
#include "core/support/sweep.h"

static bool may_be_empty(const Type *type) {
  return !type_is_memref(type) || type->rank == UNRANKED || !type_has_static_shape(type) ||
         !type_element_count(type);
}

void find_shifts(Deallocation *pass, Op *module) {
  if (!(pass->ctx->marks & MARK_SHIFT))
    return;
  WALK_OPS (op, pass->ctx, module) {
    if (!op_shifts_view(op))
      continue;
    pass->has_shifts = true;
    for (uint32_t i = 0; i < op->result_count; i++)
      pass->has_empty_shifts |= may_be_empty(op->results[i].type);
  }
}

bool may_return_part_of_bytes(const Summary *summary, const Op *call) {
  for (uint32_t i = 0; i < summary->result_count; i++)
    if ((summary->results[i].origins & ORIGIN_HEAP) &&
        ((summary->results[i].origins & ORIGIN_SHIFTED) || type_is_bytes(call->results[i].type)))
      return true;
  return false;
}

// Whether a result may be a view of an operand that is a buffer, and with `only_others` no bytes.
static bool may_view_operand(const Op *op, bool only_others) {
  if (op_has(op, OP_CALL | OP_INDIRECT_CALL) || op_runs_regions_once(op) ||
      op_is_sequential_loop(op))
    return false;
  bool has_views = op_marked_operands(op, MARK_VIEWED).count;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)) &&
        !(only_others && type_is_bytes(op_operand_type(op, i))) &&
        (!has_views || (op_operand_marks(op, i) & MARK_VIEWED)))
      return true;
  return false;
}

// Whether it may give bytes, or a view of some, whose allocation no pool would know the size of.
static bool hides_extent(Deallocation *pass, const Op *op) {
  const Summary *summary = summary_of_call(&pass->summaries, op);
  if (summary && !calls_our_own(pass, op) && may_return_part_of_bytes(summary, op))
    return true;
  bool gives_view = false, gives_bytes = false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Type *type = op->results[i].type;
    if (!type_is_memref(type))
      continue;
    Marks marks = op_result_marks(op, i);
    if ((summary || (marks & MARK_ALLOC)) && type_is_bytes(type) && !type_shows_extent(type))
      return true;
    bool is_view = !(marks & (MARK_ALLOC | MARK_STACK | MARK_LOADED));
    gives_view |= is_view;
    gives_bytes |= is_view && type_is_bytes(type);
  }
  return gives_view && (op_is_unknown_code(op)
                            ? may_view_operand(op, false)
                            : (gives_bytes || op_shifts_view(op)) && may_view_operand(op, true));
}

// What a policy gives for a buffer only identifies its allocation, and counts no bytes.
static bool has_other_address(Context *ctx, const Value *value) {
  return ctx->hooks.count && type_is_memref(value->type) &&
         hooks_choose_op(ctx, value_loc(value), ACTION_ADDRESS, value->type, NULL).info;
}

// Whether the program may free a buffer by another address than that of its allocation.
static bool may_free_views(Deallocation *pass) {
  Fates fates = 0;
  SWEEP (i, &pass->ctx->guard, pass->functions) {
    ArenaMark mark = arena_mark(&pass->ctx->scratch);
    fates |= graph_of_function(pass, pass->functions.items[i])->all_fates;
    arena_rewind(&pass->ctx->scratch, mark);
  }
  return fates & (FATE_FREED_INDIRECTLY | FATE_FREED_SHIFTED);
}

bool follow_shifts(Deallocation *pass, Op *module) {
  if (!pass->has_shifts || !(pass->scanned.count || module_frees(&pass->summaries, module)))
    return false;
  WALK_OPS (op, pass->ctx, module) {
    if (hides_extent(pass, op))
      return false;
    for (uint32_t i = 0; i < op->result_count; i++)
      if (has_other_address(pass->ctx, &op->results[i]))
        return false;
  }
  // A scan can keep both of the allocations that an empty view may be of, but a free has to tell.
  pass->summaries.follows_shifts = !(pass->has_empty_shifts && may_free_views(pass));
  return pass->summaries.follows_shifts;
}
