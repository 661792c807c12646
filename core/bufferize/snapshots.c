// A copy only moves a tensor to a buffer of its own, so the tensors that need one can be found when
// all else is decided.
#include "core/bufferize/snapshots.h"

#include "core/bufferize/classes.h"
#include "core/bufferize/last_uses.h"
#include "core/bufferize/model.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

BufferHold buffer_hold(const Lifetimes *lifetimes, const Value *buffer) {
  const Lifetime *lifetime = lifetime_of(lifetimes, buffer);
  Fates fates = lifetime->node->fates;
  if (fates & (FATES_OUTLIVING | FATE_UNFINISHED))
    return (BufferHold){0, LAST_POSITION, FATE_ESCAPED};
  return (BufferHold){
      fates & FATE_DETACHED ? 0 : position_before_carrying(lifetimes->order, lifetime->first_alias),
      live_range_of(lifetimes, lifetime).end,
      (fates & FATE_DETACHED) | (fates & (FATE_LENT | FATE_SHARED) ? FATE_LENT : 0)};
}

Interval extent_until(const Order *order, const Op *op, Position end) {
  Interval extent = op_interval(order, op);
  const Cycle *cycle = block_order(order, op->block)->cycle;
  while (cycle->depth && cycle->interval.end <= end) {
    extent = cycle->interval;
    cycle = cycle->skip->depth && cycle->skip->interval.end <= end ? cycle->skip : cycle->outer;
  }
  return extent;
}

// Where the stack that it is on ends, or LAST_POSITION. That of a loop may end in each iteration.
static Position stack_end(const Order *order, const BufferNode *node) {
  if (!(node->origins & ORIGIN_STACK))
    return LAST_POSITION;
  const Region *region = value_block(node->viewed->value)->region;
  while (region->op != order->root && !op_has(region->op, OP_ALLOCA_SCOPE) &&
         !op_is_sequential_loop(region->op))
    region = region->op->block->region;
  return region_interval(order, region).end;
}

static bool is_returned_itself(const BufferNode *buffer) {
  return class_of_node(buffer)->class_fates & FATE_RETURNED;
}

// At a lock or a barrier, the other iterations of a parallel loop may run any part of its body.
// They cannot reach a buffer that this iteration has allocated.
static Interval with_other_iterations(const BufferGraph *graph, const BufferNode *buffer,
                                      Interval used) {
  const Order *order = graph->order;
  if (!last_position_in(&graph->unknown_accesses, used))
    return used;
  const Value *viewed = buffer->viewed->value;
  const Block *own = viewed && value_is_allocation(viewed) ? value_block(viewed) : NULL;
  for (const Op *op = order_op_at(order, used.start); op != order->root; op = op_parent(op)) {
    Interval all = op_interval(order, op);
    if (op->region_count && !op_runs_regions_once(op) && !op_is_sequential_loop(op))
      used = (Interval){all.start, position_later(used.end, all.end)};
    if (op->block == own)
      break;
  }
  return used;
}

Change buffer_change(BufferGraph *graph, const BufferNode *buffer, Demand demand) {
  Interval used = with_other_iterations(graph, buffer, demand.used);
  const Op *write = graph_last_write(graph, buffer, used, demand.aliases);
  if (write && write == demand.conversion) {
    Interval before = {used.start, op_interval(graph->order, write).start - 1};
    write = graph_last_write(graph, buffer, before, demand.aliases);
  }
  const BufferNode *leader = class_of_node(buffer);
  bool callers_have_it =
      (leader->class_origins & ORIGINS_OUTSIDE) || is_returned_itself(buffer) ||
      (node_is_let_out(buffer) && (leader->class_fates & (FATE_ESCAPED | FATE_KEPT_BY_CALLER)));
  return (Change){write || demand.used.end > stack_end(graph->order, buffer) ||
                      (demand.outlives_call && callers_have_it),
                  write};
}

typedef struct ClassUse {
  Position last;
  bool is_returned;
  const Tensor *snapshot; // The first in the class.
} ClassUse;

static bool is_converted(const Tensor *snapshot) {
  return snapshot->step->model->traits & MODEL_CONVERTS;
}

// Whether the op copies the whole snapshot back to where it already is.
static bool puts_back(const Access *access, const Tensor *snapshot) {
  const Op *op = access->step->op;
  return (access->step->model->traits & MODEL_ASKS_FOR_COPY) && op->operand_count == 2 &&
         is_converted(snapshot) && op_operand(op, 1) == op_operand(snapshot->step->op, 0) &&
         access->tensor->window->whole == snapshot->window;
}

// Every access counts as a use of the class's memory, unless it is known to need only the sizes.
static bool needs_only_sizes(const Access *access) {
  if (access->in_place)
    return !access->flags && !access->target && (access->step->traits & OP_PURE);
  return !access_needs_contents(access);
}

// The last position at which the access may use that memory.
static Position end_of_use(const Unit *unit, const Access *access, const Tensor *snapshot) {
  const Step *step = access->step;
  Position defined = access->tensor->time;
  if (access->flags & ACCESS_REPEATS) {
    Position before_loop = position_before_carrying(unit->order, access->target->time);
    defined = before_loop < defined ? before_loop : defined;
  }
  Interval extent = order_extent(unit->order, step->op, defined);
  bool is_done_before = (step->model && puts_back(access, snapshot)) ||
                        ((access->flags & ACCESS_ENTERS) && !access->in_place);
  return is_done_before && extent.start == step->interval.start ? extent.start - 1 : extent.end;
}

static void note_access(const Unit *unit, ClassUse *usage, const Access *access) {
  const Tensor *tensor = access->tensor;
  const Step *step = access->step;
  usage->last = position_later(usage->last, access->held.end);
  usage->is_returned |= access->use && step->model && unit_returns_at(unit, step->op);
  // An op that stays on tensors goes on using the conversion itself.
  bool uses_conversion = !step->model && tensor == usage->snapshot && is_converted(tensor);
  if (tensor->value && !uses_conversion && !needs_only_sizes(access))
    usage->last = position_later(usage->last, end_of_use(unit, access, usage->snapshot));
}

static void take_snapshot(Unit *unit, Tensor *tensor, const Op *change) {
  Context *ctx = unit->ctx;
  tensor->is_snapshot = true;
  bool is_freed = class_of(tensor)->fates & FATE_FREED;
  Cause *cause = cause_new(ctx, CAUSE_CONFLICT, "the buffer that this tensor comes from %s",
                           is_freed ? "may still be the program's when the tensor is freed"
                           : change ? "may change while the tensor is needed"
                                    : "ends while the tensor is needed");
  if (change)
    cause_note(ctx, cause, ROLE_WRITE, change->loc, "the buffer may be written or freed here");
  cause_note(ctx, cause, ROLE_FIX, (change ? change : tensor->step->op)->loc,
             "to avoid the copy, %s",
             is_freed ? "free the buffer and not the tensor" : "finish with the tensor first");
  if (cause)
    *ptr_map_slot(&ctx->scratch, &unit->causes, tensor) = cause;
}

// Freeing the tensor frees the buffer, so the conversion must be the last that the program does
// with one that is its own. Nothing can change the buffer after that.
static void check_freed(Unit *unit, const LastUses *last_uses, Tensor *snapshot) {
  const Op *op = snapshot->step->op;
  const BufferGraph *graph = unit_lifetimes(unit)->graph;
  if (!is_converted(snapshot) || !is_given_up(unit->program, graph, last_uses, op->operands))
    take_snapshot(unit, snapshot, NULL);
  else if (buffer_node(graph, op_operand(op, 0))->origins & ORIGIN_ARGUMENT)
    class_of(snapshot)->origins |= ORIGIN_MEMORY | ORIGIN_ARGUMENT;
}

// What one result needs of its op's buffers, either up to the op or from the op on.
typedef struct Need {
  Tensor *tensor;
  Demand demand;
  Origins origins; // With ORIGIN_ARGUMENT, it may lie in what the operands lead to.
  bool is_returned;
  bool is_earlier; // It is the part up to the op.
  Origins shared;  // As callers are told.
} Need;

typedef VEC(Need) NeedVec;

static void add_needs(const Unit *unit, NeedVec *needs, Tensor *tensor, const ClassUse *usage) {
  const Step *step = tensor->step;
  Interval extent = extent_until(unit->order, step->op, usage->last);
  bool converts = is_converted(tensor);
  Fates fates = class_of(tensor)->fates;
  Need need = {
      tensor,
      {{tensor->time, position_later(usage->last, extent.end)},
       (fates & (FATE_ESCAPED | FATE_DETACHED)) || (usage->is_returned && (fates & FATE_LENT)),
       converts && op_property(step->op, "restrict") ? ALIASES_RESTRICTED : ALIASES_ALL,
       converts ? step->op : NULL},
      step->callee ? step->callee->summary->results[tensor->value->index].origins : ORIGIN_ARGUMENT,
      usage->is_returned};
  need.origins &= ORIGIN_ARGUMENT | ORIGIN_GLOBAL;
  need.origins |= tensor->may_be_global ? ORIGIN_GLOBAL : 0;
  VEC_PUSH(&unit->ctx->scratch, needs, need);
  need.demand.used = (Interval){extent.start, tensor->time};
  need.is_earlier = true;
  if (extent.start < step->interval.start)
    VEC_PUSH(&unit->ctx->scratch, needs, need);
}

// What is known of the unit's buffers.
typedef struct Buffers {
  BufferGraph *graph;
  IndexVec handovers;
  LastUses last_uses;
  bool stores_tensors; // To globals, where the graph sees no write.
} Buffers;

// Callers take a buffer that the function has made to be apart from all else, and may free it if
// the tensor is writable. So nothing else may need it then, not even another result of the tensor's
// op. One on the stack is gone.
static bool may_be_returned_in(const BufferNode *buffer, bool is_last_use, const Tensor *tensor) {
  const BufferNode *leader = class_of_node(buffer);
  Origins made = leader->class_origins &
                 ~(Origins)(ORIGIN_ARGUMENT | ORIGIN_GLOBAL | ORIGIN_CONSTANT | ORIGIN_BORROWED);
  bool is_used_later = !is_last_use || tensor->step->result_count > 1;
  return !made || !((made & ORIGIN_STACK) || is_returned_itself(buffer) ||
                    (is_used_later && !tensor->read_only));
}

static Change change_of(BufferGraph *graph, const BufferNode *buffer, bool is_last_use,
                        Need *need) {
  Origins from = class_of_node(buffer)->class_origins;
  bool is_hidden = (from & ORIGINS_OUTSIDE & ~(Origins)ORIGIN_ARGUMENT) ||
                   (class_of_node(buffer)->class_fates & FATE_ESCAPED) ||
                   (!(from & ORIGIN_ARGUMENT) && node_is_let_out(buffer));
  need->shared |= (from & ORIGIN_ARGUMENT) | (is_hidden ? ORIGIN_GLOBAL : 0);
  Change change = buffer_change(graph, buffer, need->demand);
  change.is_possible |= need->is_returned && !may_be_returned_in(buffer, is_last_use, need->tensor);
  return change;
}

static Change find_change(const Buffers *buffers, Need *need) {
  BufferGraph *graph = buffers->graph;
  const Op *op = need->tensor->step->op;
  Position handover = last_position_in(&buffers->handovers, need->demand.used);
  if (handover)
    return (Change){true, order_op_at(graph->order, handover)};
  Change change = {0};
  need->shared = need->origins & ORIGIN_GLOBAL;
  if (need->shared) {
    change.write = graph_last_write(graph, NULL, need->demand.used, ALIASES_ALL);
    change.is_possible = change.write || need->demand.outlives_call || buffers->stores_tensors;
  }
  for (uint32_t i = 0; (need->origins & ORIGIN_ARGUMENT) && i < op->operand_count; i++) {
    const BufferNode *buffer =
        type_is_buffer(op_operand_type(op, i)) ? buffer_node(graph, op_operand(op, i)) : NULL;
    if (buffer && !change.is_possible)
      change = change_of(graph, buffer, ptr_map_get(&buffers->last_uses.operands, &op->operands[i]),
                         need);
    const BufferNode *held = buffer ? class_of_node(buffer)->contents : NULL;
    if (held && !change.is_possible)
      change = change_of(graph, held, false, need);
  }
  return change;
}

// Needs of one kind differ only in how far from the op they reach.
static uint64_t kind_of(const Need *need) {
  return (uint64_t)need->origins << 4 | (uint64_t)need->tensor->read_only << 3 |
         (uint64_t)need->is_returned << 2 | (uint64_t)need->is_earlier << 1 |
         need->demand.outlives_call;
}

static int compare_needs(const void *first, const void *second) {
  const Need *a = first, *b = second;
  if (kind_of(a) != kind_of(b))
    return kind_of(a) < kind_of(b) ? -1 : 1;
  Position x = a->demand.used.end - a->demand.used.start;
  Position y = b->demand.used.end - b->demand.used.start;
  return (x > y) - (x < y);
}

// Each test looks at all operands. A change that harms one need harms the longer ones of its kind
// too, so a binary search finds them all.
static void check_needs(Unit *unit, const Buffers *buffers, Need *needs, uint32_t count) {
  uint32_t safe = 0, harmed = count;
  const Op *write = NULL;
  while (safe < harmed) {
    uint32_t middle = safe + (harmed - safe) / 2;
    Change change = find_change(buffers, &needs[middle]);
    write = change.is_possible ? change.write : write;
    harmed = change.is_possible ? middle : harmed;
    safe = change.is_possible ? safe : middle + 1;
  }
  for (uint32_t i = 0; i < safe; i++)
    needs[i].shared = needs[safe - 1].shared;
  for (uint32_t i = safe; i < count; i++)
    take_snapshot(unit, needs[i].tensor, write);
}

// The needs are those of one op.
static void check_snapshots(Unit *unit, const Buffers *buffers, const NeedVec *all) {
  Need *needs = all->items;
  bulk_sort(&unit->ctx->scratch, needs, all->count, sizeof *needs, compare_needs);
  for (uint32_t first = 0, end = 1; first < all->count; first = end++) {
    while (end < all->count && kind_of(&needs[end]) == kind_of(&needs[first]))
      end++;
    check_needs(unit, buffers, needs + first, end - first);
  }
  for (uint32_t i = 0; i < all->count; i++)
    if (needs[i].shared && !needs[i].tensor->is_snapshot)
      class_of(needs[i].tensor)->origins |= ORIGIN_MEMORY | needs[i].shared;
}

// The calls that give a buffer of the program's as a tensor which may then be written. Their
// callees no longer have the conversions, so the buffer graph sees no write.
static IndexVec find_handovers(Unit *unit, const PtrMap *usages) {
  IndexVec handovers = {0};
  SWEEP (i, &unit->ctx->guard, unit->snapshots) {
    const Tensor *tensor = unit->snapshots.items[i];
    const ClassUse *usage = ptr_map_get(usages, class_of(tensor));
    if (tensor->step->callee && !tensor->read_only &&
        (usage->is_returned || (class_of(tensor)->fates & FATE_WRITTEN)))
      VEC_PUSH(&unit->ctx->scratch, &handovers, tensor->step->interval.start);
  }
  return handovers;
}

void unit_find_snapshots(Unit *unit) {
  Arena *scratch = &unit->ctx->scratch;
  Tensor **snapshots = unit->snapshots.items;
  if (!unit->snapshots.count)
    return;
  PtrMap usages = {0}; // By class.
  SWEEP (i, scratch->guard, unit->snapshots) {
    void **slot = ptr_map_slot(scratch, &usages, class_of(snapshots[i]));
    if (!*slot)
      *slot = arena_copy(scratch, &(ClassUse){.snapshot = snapshots[i]}, sizeof(ClassUse));
  }
  bool stores_tensors = false;
  SWEEP (i, scratch->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    ClassUse *usage = ptr_map_get(&usages, class_of(access->tensor));
    if (usage)
      note_access(unit, usage, access);
    stores_tensors |=
        (access->flags & ACCESS_STORES) && step_model_has(access->step, MODEL_NAMES_GLOBAL);
  }
  BufferGraph *graph = unit_lifetimes(unit)->graph;
  Buffers buffers = {graph, find_handovers(unit, &usages), last_uses_of_classes(graph),
                     stores_tensors};
  NeedVec needs = {0};
  SWEEP (i, scratch->guard, unit->snapshots) {
    const ClassUse *usage = ptr_map_get(&usages, class_of(snapshots[i]));
    if (class_of(snapshots[i])->fates & FATE_FREED)
      check_freed(unit, &buffers.last_uses, snapshots[i]);
    else if (usage->last)
      add_needs(unit, &needs, snapshots[i], usage);
    if (needs.count &&
        (i + 1 == unit->snapshots.count || snapshots[i + 1]->step != snapshots[i]->step)) {
      check_snapshots(unit, &buffers, &needs);
      needs.count = 0;
    }
  }
}
