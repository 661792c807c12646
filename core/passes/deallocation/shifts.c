// Whether a ledger can follow the module's views with byte shifts, as ledger.h describes. It then
// has to be told the true size of every allocation that such a view may lie in.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/ir/signature_parts.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/lower.h"
#include "core/passes/deallocation/pool_code.h"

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
  pass->has_stray_shifts = pass->has_empty_shifts;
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
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)) &&
        !(only_others && type_is_bytes(op_operand_type(op, i))) && op_may_view(op, i))
      return true;
  return false;
}

static bool is_clone(const Op *op) {
  return op_is(op, "bufferization.clone");
}

// No description says which operands or attributes are sizes. So another op must go by its type
// alone, and take the longer one.
static bool can_be_padded(Context *ctx, const Op *op) {
  if (op_is_allocation(ctx, op))
    return true;
  if (!op_only_allocates(op) || op_result_marks(op, 0) != MARK_ALLOC || op->operand_count ||
      !op_is_as_chosen(op, (ChosenOp){op->info}))
    return false;
  const Type *type = op->results->type;
  const Parts *results = &op->info->signature->parts[ROLE_RESULT];
  int64_t count = size_add(type_element_count(type), 1);
  return count != DYNAMIC && results->count == 1 && !results->items->is_derived &&
         constraint_accepts(ctx, results->items->constraint,
                            type_memref(ctx, 1, &count, type->element, NULL, type->memory_space),
                            NULL);
}

// Whether the new bytes that an op gives in this type are all of their allocation, which can be
// padded if need be. What a callee returns with a layout is in a pool, or else is a clone.
static bool shows_allocation(const Deallocation *pass, const Op *op, const Type *type) {
  Context *ctx = pass->ctx;
  if (op_has(op, OP_CALL | OP_INDIRECT_CALL))
    return type->rank != UNRANKED && memref_strides(ctx, type) &&
           cast_is_certain(ctx, type_with_layout(ctx, type, NULL), type);
  return type_shows_extent(type) &&
         (!pass->has_empty_shifts || can_be_padded(ctx, op) || is_clone(op));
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
    if ((summary || (marks & MARK_ALLOC)) && type_is_bytes(type) &&
        !shows_allocation(pass, op, type))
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

static bool may_carry_bytes(const Type *type) {
  return type_holds_buffers(type) ? may_carry_bytes(type->element) : type_is_bytes(type);
}

static bool is_box_of_bytes(const Type *type) {
  return type_holds_buffers(type) && may_carry_bytes(type);
}

static bool any_type_is(Types types, bool (*test)(const Type *)) {
  for (uint32_t i = 0; i < types.count; i++)
    if (test(types.items[i]))
      return true;
  return false;
}

// Whether bytes that other code has allocated, and so has not padded, may come in by way of the op.
static bool admits_foreign_bytes(Deallocation *pass, const Op *op) {
  if (contract_of(pass, op))
    return is_called_from_outside(pass, op) &&
           (any_type_is(function_type(op)->inputs, may_carry_bytes) ||
            any_type_is(function_type(op)->results, is_box_of_bytes));
  const Op *global = op_named_global(&pass->summaries.symbols, op);
  if (global)
    return !ptr_map_get(&pass->summaries.scanned, global) && is_box_of_bytes(op->results->type);
  if (op_has(op, OP_CALL | OP_INDIRECT_CALL) ? calls_our_own(pass, op)
                                             : !op_is_unknown_code(op) || op_is_sequential_loop(op))
    return false;
  bool carries = op_has_unknown_regions(op);
  for (uint32_t i = 0; i < op->operand_count; i++)
    carries |= may_carry_bytes(op_operand_type(op, i));
  for (uint32_t i = 0; i < op->result_count; i++)
    carries |= may_carry_bytes(op->results[i].type);
  return carries;
}

bool follow_shifts(Deallocation *pass, Op *module) {
  if (!pass->has_shifts || !(pass->scanned.count || module_frees(&pass->summaries, module)))
    return false;
  bool has_foreign = false;
  WALK_OPS (op, pass->ctx, module) {
    if (hides_extent(pass, op))
      return false;
    has_foreign = has_foreign || (pass->has_empty_shifts && admits_foreign_bytes(pass, op));
    for (uint32_t i = 0; i < op->result_count; i++)
      if (has_other_address(pass->ctx, &op->results[i]))
        return false;
  }
  pass->has_stray_shifts = has_foreign;
  return pass->summaries.follows_shifts = true;
}

// A memref.view keeps the buffer's sizes valid as affine symbols, but takes only signless bytes.
static void pad_allocation(Context *ctx, Op *op) {
  const Type *type = op->results->type;
  Builder builder = builder_before(ctx, op);
  Index count = emit_sum(&builder, emit_element_count(&builder, op->results), (Index){1});
  Value **operands = ARENA_ARRAY(&ctx->scratch, Value *, op->operand_count + 2);
  operands[0] = emit_flat_buffer(&builder, op, count);
  for (uint32_t i = 0; i < op->operand_count; i++)
    operands[i + 2] = op_operand(op, i);
  if (type_is_signless(type->element, 8)) {
    operands[1] = emit_index(&builder, 0);
    op_replace(op, build_op(&builder, "memref.view", operands, op->operand_count + 2, type));
  } else {
    op_replace(op, emit_contiguous_view(&builder, operands[0], type, operands + 2)->op);
  }
}

static bool gives_plain_bytes(const Op *op) {
  return op->result_count == 1 && type_is_bytes(op->results->type) &&
         type_shows_extent(op->results->type);
}

bool pad_bytes(Context *ctx, Op *function) {
  bool any = false;
  for (Op *op = function, *next = NULL; op; op = next) {
    next = walk_next(ctx, function, op);
    if (gives_plain_bytes(op) && is_clone(op))
      lower_clone(ctx, op);
  }
  for (Op *op = function, *next = NULL; op; op = next) {
    next = walk_next(ctx, function, op);
    if (gives_plain_bytes(op) && can_be_padded(ctx, op)) {
      pad_allocation(ctx, op);
      any = true;
    }
  }
  return any;
}
