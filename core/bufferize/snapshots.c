// A tensor that is made from a buffer is the contents that the buffer had then:
//
//   %t = bufferization.to_tensor %m
//   memref.store %x, %m[%i]
//   %y = tensor.extract %t[%i]        // the old element
//
// So it can stay in that buffer only if nothing writes or frees the buffer while its class is in
// use. A copy only moves a tensor to a buffer of its own, so this can wait until all else is
// decided.
#include "core/bufferize/classes.h"
#include "core/bufferize/model.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

typedef struct ClassUse {
  Position first_carried,
      last;               // The first is where the earliest loop that carries the class starts.
  const Tensor *snapshot; // The first in the class.
} ClassUse;

// Whether the op copies the whole snapshot back to where it already is.
static bool puts_back(const Access *access, const Tensor *snapshot) {
  const Op *op = access->step->op;
  return (access->step->model->traits & MODEL_ASKS_FOR_COPY) && op->operand_count == 2 &&
         !op_has(snapshot->step->op, OP_CALL) &&
         op_operand(op, 1) == op_operand(snapshot->step->op, 0) &&
         access->tensor->window->whole == snapshot->window;
}

static void note_access(const Unit *unit, ClassUse *usage, const Access *access) {
  const Tensor *tensor = access->tensor;
  if (access->flags & ACCESS_REPEATS) {
    Position start = position_before_carrying(unit->order, access->target->time);
    usage->first_carried = start < usage->first_carried ? start : usage->first_carried;
  }
  bool is_used =
      access_needs_contents(access) || (access->in_place && (access->flags & ACCESS_WRITES));
  // An op that stays on tensors goes on using the conversion itself.
  if (!is_used || !access->use ||
      (!access->step->model && tensor == usage->snapshot && !op_has(tensor->step->op, OP_CALL)))
    return;
  Interval extent = order_extent(unit->order, access->step->op, tensor->time);
  bool is_put_back = access->step->model && extent.start == access->step->interval.start &&
                     puts_back(access, usage->snapshot);
  bool only_enters =
      (access->flags & ACCESS_ENTERS) && extent.start == access->step->interval.start;
  usage->last =
      position_later(usage->last, is_put_back || only_enters ? extent.start - 1 : extent.end);
  if (access->in_place && (access->flags & ACCESSES_HOLDING))
    usage->last = position_later(usage->last, access->held_until);
}

// Where the stack that it is on ends, or LAST_POSITION.
static Position stack_end(const Order *order, const BufferNode *node) {
  if (!(node->origins & ORIGIN_STACK))
    return LAST_POSITION;
  const Op *scope = block_parent(value_block(node->viewed->value));
  while (scope != order->root && !op_has(scope, OP_ALLOCA_SCOPE))
    scope = op_parent(scope);
  return op_interval(order, scope).end;
}

static bool reaches_caller_as_buffer(const BufferNode *node) {
  const BufferNode *leader = class_of_node(node);
  return (leader->class_fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) ||
         (leader->class_origins & ORIGIN_MEMORY);
}

static void take_snapshot(Unit *unit, Tensor *tensor, const Op *change) {
  Context *ctx = unit->ctx;
  tensor->is_snapshot = true;
  Cause *cause = cause_new(ctx, CAUSE_CONFLICT,
                           "the buffer that this tensor comes from %s while the tensor is needed",
                           change ? "may change" : "ends");
  if (change)
    cause_note(ctx, cause, ROLE_WRITE, change->loc, "the buffer may be written or freed here");
  cause_note(ctx, cause, ROLE_FIX, (change ? change : tensor->step->op)->loc,
             "to avoid the copy, finish with the tensor first");
  if (cause)
    *ptr_map_slot(&ctx->scratch, &unit->causes, tensor) = cause;
}

static void check_snapshot(Unit *unit, Tensor *tensor, const ClassUse *usage, bool is_returned) {
  BufferGraph *graph = unit_lifetimes(unit)->graph;
  const Step *step = tensor->step;
  const Cycle *cycle =
      order_cycle_after(block_order(unit->order, step->block), usage->first_carried);
  Interval used = {cycle ? cycle->interval.start : tensor->time,
                   position_later(usage->last, cycle ? cycle->interval.end : 0)};
  Origins origins =
      step->callee ? step->callee->summary->results[tensor->value->index].origins : ORIGIN_ARGUMENT;
  Aliases aliases = op_property(step->op, "restrict") ? ALIASES_RESTRICTED : ALIASES_ALL;
  Origins shared = origins & ORIGIN_GLOBAL;
  const Op *change = shared ? graph_last_write(graph, NULL, used, ALIASES_ALL) : NULL;
  bool ends = false;
  for (uint32_t i = 0; (origins & ORIGIN_ARGUMENT) && !change && i < step->op->operand_count; i++) {
    const BufferNode *node = type_is_buffer(op_operand_type(step->op, i))
                                 ? buffer_node(graph, op_operand(step->op, i))
                                 : NULL;
    if (!node)
      continue;
    change = graph_last_write(graph, node, used, aliases);
    // A writable tensor counts as a write to its own buffer.
    if (change == step->op && !step->callee)
      change =
          graph_last_write(graph, node, (Interval){used.start, step->interval.start - 1}, aliases);
    ends |= (is_returned ? LAST_POSITION - 1 : used.end) > stack_end(unit->order, node);
    Origins from = class_of_node(node)->class_origins;
    bool is_hidden = (from & (ORIGIN_GLOBAL | ORIGINS_UNSTATED | ORIGIN_MEMORY)) ||
                     (class_of_node(node)->class_fates & FATE_ESCAPED);
    shared |= (from & ORIGIN_ARGUMENT) | (is_hidden ? ORIGIN_GLOBAL : 0);
    // A new buffer that is returned or stored beside the tensor is the caller's to write.
    ends |= is_returned && !(from & ORIGINS_OUTSIDE) && reaches_caller_as_buffer(node);
  }
  if (change || ends)
    take_snapshot(unit, tensor, change);
  else if (shared)
    class_of(tensor)->origins |= ORIGIN_MEMORY | shared;
}

void unit_find_snapshots(Unit *unit) {
  Arena *scratch = &unit->ctx->scratch;
  if (!unit->snapshots.count)
    return;
  PtrMap usages = {0}, returned = {0}; // By class.
  SWEEP (i, scratch->guard, unit->snapshots) {
    void **slot = ptr_map_slot(scratch, &usages, class_of(unit->snapshots.items[i]));
    if (!*slot)
      *slot = arena_copy(scratch, &(ClassUse){LAST_POSITION, 0, unit->snapshots.items[i]},
                         sizeof(ClassUse));
  }
  SWEEP (i, scratch->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    ClassUse *usage = ptr_map_get(&usages, class_of(access->tensor));
    if (usage)
      note_access(unit, usage, access);
    if (usage && access->use && access->step->model && unit_returns_at(unit, access->step->op))
      *ptr_map_slot(scratch, &returned, class_of(access->tensor)) = usage;
  }
  SWEEP (i, scratch->guard, unit->snapshots) {
    Tensor *tensor = unit->snapshots.items[i];
    const ClassUse *usage = ptr_map_get(&usages, class_of(tensor));
    if (usage->last)
      check_snapshot(unit, tensor, usage, ptr_map_get(&returned, class_of(tensor)));
  }
}
