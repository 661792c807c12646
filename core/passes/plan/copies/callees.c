#include "core/passes/plan/copies/callees.h"

#include "core/passes/plan/copies/views.h"

const CalleeAccesses *accesses_of_callee(const CallPlan *calls, const Op *op) {
  const PlannedFunction *callee = planned_callee(calls, op);
  return callee ? callee->accesses : NULL;
}

bool use_takes_any_view(const CallPlan *calls, const Use *use) {
  const CalleeAccesses *callee = accesses_of_callee(calls, use->op);
  if (callee)
    return callee->arguments[use_index(use)].takes_any_view;
  return op_has(use->op, OP_ANY_LAYOUT) && !op_property(use->op, "alignment") &&
         !op_property(use->op, "library_call");
}

static bool takes_any_view(const Accesses *accesses, const Value *argument) {
  const Value *room[8];
  VEC(const Value *) pending = VEC_ON(room);
  VEC_PUSH(&accesses->ctx->scratch, &pending, argument);
  while (pending.count) {
    const Value *value = VEC_POP(&pending);
    Marks harmless =
        MARK_SLICED | (type_fixes_strides(value->type) ? MARK_SAME | MARK_RESHAPED : 0);
    FOR_EACH_USE (use, value) {
      guard_poll(&accesses->ctx->guard);
      const Op *op = use->op;
      Marks marks = op_operand_marks(op, use_index(use));
      bool is_fine = op_is_view(op)
                         ? (marks & harmless) && view_of(accesses, op->results)->parent == value &&
                               !op_property(op, "alignment")
                         : (marks & MARK_MEASURED) || use_takes_any_view(accesses->calls, use);
      if (!is_fine)
        return false;
      if (op_is_view(op))
        VEC_PUSH(&accesses->ctx->scratch, &pending, op->results);
    }
  }
  return true;
}

// The index of the argument that the access is to some part of, or NO_INDEX.
static int32_t argument_under(const Accesses *accesses, const MemoryAccess *access) {
  const Value *value = access->use ? accessed_value(access) : NULL;
  while (value && view_of(accesses, value)->parent)
    value = view_of(accesses, value)->parent;
  return value && !value->op && value_block(value) == op_body(accesses->function, 0)
             ? (int32_t)value->index
             : NO_INDEX;
}

// The first access to the target has to overwrite it, as a fill does before a reduction. Any
// other must follow that op, since its payload would still see the old contents.
static const MemoryAccess *find_overwrite(const Accesses *accesses) {
  const MemoryAccess *write = accesses->outside.first;
  while (write && !(write->flags & MEMORY_WRITES))
    write = write->next;
  if (!write || !write->overwrite || write->op->block != op_body(accesses->function, 0) ||
      accessed_value(write)->op)
    return NULL;
  int32_t target = argument_under(accesses, write);
  for (const MemoryAccess *access = accesses->outside.first; access; access = access->next) {
    guard_poll(&accesses->ctx->guard);
    bool is_later = access == write || start_of(accesses, access->op) > end_of(accesses, write->op);
    int32_t argument = argument_under(accesses, access);
    if (argument == NO_INDEX || (argument == target ? !is_later : access->flags & MEMORY_WRITES))
      return NULL;
  }
  return write;
}

// An attribute such as llvm.noalias or llvm.align is a promise that the caller has to keep.
static bool has_promises(const Op *function, uint32_t argument) {
  const Attr *list = op_property(function, "arg_attrs");
  const Attr *dict = list && argument < list->count ? list->items[argument] : NULL;
  for (uint32_t i = 0; dict && i < dict->count; i++)
    if (!str_starts_with(dict->entries[i].name, "bufferiz"))
      return true;
  return false;
}

const CalleeAccesses *describe_callee(const CallPlan *calls, Op *function) {
  Context *ctx = calls->summaries->ctx;
  const Accesses *accesses = accesses_of(calls, function);
  ValueVec arguments = op_body(function, 0)->arguments;
  CalleeAccesses *callee = ARENA_NEW(&ctx->arena, CalleeAccesses);
  const MemoryAccess *write = find_overwrite(accesses);
  *callee = (CalleeAccesses){write ? argument_under(accesses, write) : NO_INDEX,
                             ARENA_ARRAY(&ctx->arena, CalleeArgument, arguments.count)};
  for (uint32_t i = 0; i < arguments.count; i++)
    callee->arguments[i].takes_any_view = type_is_memref(arguments.items[i]->type) &&
                                          !has_promises(function, i) &&
                                          takes_any_view(accesses, arguments.items[i]);
  if (!write || has_promises(function, (uint32_t)callee->target))
    return callee;
  // An argument that the op does not read may have other sizes than the target.
  for (const MemoryAccess *access = accesses->outside.first; access != write;
       access = access->next) {
    int32_t argument = argument_under(accesses, access);
    callee->arguments[argument].is_in_step = !has_promises(function, (uint32_t)argument);
  }
  for (const MemoryAccess *access = accesses->outside.first; access; access = access->next)
    if (access->op != write->op || !(access->flags & MEMORY_IN_STEP) || accessed_value(access)->op)
      callee->arguments[argument_under(accesses, access)].is_in_step = false;
  return callee;
}
