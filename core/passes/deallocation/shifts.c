// Whether a ledger can follow the module's views with byte shifts, as ledger.h describes. It then
// has to be told the true size of every allocation that such a view may lie in.
#include "core/passes/deallocation/deallocation.h"

#include "core/ir/walk.h"
#include "core/passes/deallocation/pool_code.h"

bool may_return_part_of_bytes(const Summary *summary, const Op *call) {
  for (uint32_t i = 0; i < summary->result_count; i++)
    if ((summary->results[i].origins & ORIGIN_HEAP) &&
        ((summary->results[i].origins & ORIGIN_SHIFTED) || type_is_bytes(call->results[i].type)))
      return true;
  return false;
}

// Whether it may give bytes, or a view of some, whose allocation no pool would know the size of.
static bool hides_extent(Deallocation *pass, const Op *op) {
  const Summary *summary = summary_of_call(&pass->summaries, op);
  if (summary && !calls_our_own(pass, op) && may_return_part_of_bytes(summary, op))
    return true;
  bool takes_buffer = false, takes_bytes = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    takes_buffer |= type_is_buffer(op_operand_type(op, i));
    takes_bytes |= type_is_bytes(op_operand_type(op, i));
  }
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Type *type = op->results[i].type;
    if (!type_is_memref(type))
      continue;
    Marks marks = op_result_marks(op, i);
    bool may_be_view =
        !summary && takes_buffer && !(marks & (MARK_ALLOC | MARK_STACK | MARK_LOADED));
    if ((summary || (marks & MARK_ALLOC)) && type_is_bytes(type) && !type_shows_extent(type))
      return true;
    if (may_be_view &&
        (op_is_unknown_code(op) || (!takes_bytes && (type_is_bytes(type) || op_shifts_view(op)))))
      return true;
  }
  return false;
}

bool has_shifts_to_follow(Deallocation *pass, Op *module) {
  if (!(pass->ctx->marks & MARK_SHIFT) ||
      !(pass->scanned.count || module_frees(&pass->summaries, module)))
    return false;
  WALK_OPS (op, pass->ctx, module)
    if (op_shifts_view(op))
      return true;
  return false;
}

static bool may_be_empty(const Type *type) {
  return !type_is_memref(type) || type->rank == UNRANKED || !type_has_static_shape(type) ||
         !type_element_count(type);
}

bool follow_shifts(Deallocation *pass, Op *module) {
  bool has_empty = false;
  WALK_OPS (op, pass->ctx, module) {
    if (hides_extent(pass, op))
      return false;
    for (uint32_t i = 0; i < op->result_count && op_shifts_view(op); i++)
      has_empty |= may_be_empty(op->results[i].type);
  }
  pass->has_empty_shifts = has_empty;
  return pass->summaries.follows_shifts = true;
}
