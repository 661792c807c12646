// A copy only moves a tensor to a buffer of its own, so the tensors that need one can be found when
// all else is decided.
#include "core/bufferize/snapshots.h"

#include "core/bufferize/classes.h"
#include "core/bufferize/model.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// The results of an op with more operands are tested together, which keeps the time linear.
enum { OPERANDS_FOR_EACH_RESULT = 16 };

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

// Where the stack that it is on ends, or LAST_POSITION.
static Position stack_end(const Order *order, const BufferNode *node) {
  if (!(node->origins & ORIGIN_STACK))
    return LAST_POSITION;
  const Op *scope = block_parent(value_block(node->viewed->value));
  while (scope != order->root && !op_has(scope, OP_ALLOCA_SCOPE))
    scope = op_parent(scope);
  return op_interval(order, scope).end;
}

static bool is_returned_itself(const BufferNode *buffer) {
  return class_of_node(buffer)->class_fates & FATE_RETURNED;
}

Change buffer_change(BufferGraph *graph, const BufferNode *buffer, Demand demand) {
  const Op *write = graph_last_write(graph, buffer, demand.used, demand.aliases);
  if (write && write == demand.conversion) {
    Interval before = {demand.used.start, op_interval(graph->order, write).start - 1};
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
  Position first_carried; // Where the earliest loop that carries the class starts.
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

static void note_access(const Unit *unit, ClassUse *usage, const Access *access) {
  const Tensor *tensor = access->tensor;
  if (access->flags & ACCESS_REPEATS) {
    Position start = position_before_carrying(unit->order, access->target->time);
    usage->first_carried = start < usage->first_carried ? start : usage->first_carried;
  }
  usage->is_returned |=
      access->use && access->step->model && unit_returns_at(unit, access->step->op);
  bool is_used =
      access_needs_contents(access) || (access->in_place && (access->flags & ACCESS_WRITES));
  // An op that stays on tensors goes on using the conversion itself.
  if (!is_used || !access->use ||
      (!access->step->model && tensor == usage->snapshot && is_converted(tensor)))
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

// What some results of one op need together.
typedef struct Snapshots {
  Demand demand;
  Origins origins; // With ORIGIN_ARGUMENT, they may lie in what the operands lead to.
  bool is_returned;
  Origins shared; // As callers are told.
} Snapshots;

static void add_demand(const Unit *unit, Snapshots *all, const Tensor *tensor,
                       const ClassUse *usage) {
  const Step *step = tensor->step;
  Interval extent = order_extent(unit->order, step->op, usage->first_carried);
  Position start = extent.start < step->interval.start ? extent.start : tensor->time;
  Interval *used = &all->demand.used;
  *used = (Interval){start < used->start ? start : used->start,
                     position_later(used->end, position_later(usage->last, extent.end))};
  all->demand.outlives_call |= (class_of(tensor)->fates & (FATE_ESCAPED | FATE_DETACHED)) ||
                               (usage->is_returned && (class_of(tensor)->fates & FATE_LENT));
  all->is_returned |= usage->is_returned;
  all->origins |=
      step->callee ? step->callee->summary->results[tensor->value->index].origins : ORIGIN_ARGUMENT;
}

// A returned tensor may stay in a buffer that callers can tell from the call.
static Change change_of(BufferGraph *graph, const BufferNode *buffer, Snapshots *all) {
  Origins from = class_of_node(buffer)->class_origins;
  bool is_hidden = (from & ORIGINS_OUTSIDE & ~(Origins)ORIGIN_ARGUMENT) ||
                   (class_of_node(buffer)->class_fates & FATE_ESCAPED) ||
                   (!(from & ORIGIN_ARGUMENT) && node_is_let_out(buffer));
  all->shared |= (from & ORIGIN_ARGUMENT) | (is_hidden ? ORIGIN_GLOBAL : 0);
  Change change = buffer_change(graph, buffer, all->demand);
  change.is_possible |= all->is_returned && !(from & ORIGINS_OUTSIDE) &&
                        ((from & ORIGIN_STACK) || is_returned_itself(buffer));
  return change;
}

static Change find_change(BufferGraph *graph, const Op *op, Snapshots *all) {
  Change change = {0};
  all->shared = all->origins & ORIGIN_GLOBAL;
  if (all->shared) {
    change.write = graph_last_write(graph, NULL, all->demand.used, ALIASES_ALL);
    change.is_possible = change.write || all->demand.outlives_call;
  }
  for (uint32_t i = 0; (all->origins & ORIGIN_ARGUMENT) && i < op->operand_count; i++) {
    const BufferNode *buffer =
        type_is_buffer(op_operand_type(op, i)) ? buffer_node(graph, op_operand(op, i)) : NULL;
    if (buffer && !change.is_possible)
      change = change_of(graph, buffer, all);
    // The graph cannot tell when the stack of a buffer that another holds ends.
    const BufferNode *held = buffer ? class_of_node(buffer)->contents : NULL;
    if (held && !change.is_possible)
      change = change_of(graph, held, all);
    change.is_possible |= held && (class_of_node(held)->class_origins & ORIGIN_STACK);
  }
  return change;
}

static void check_snapshots(Unit *unit, const PtrMap *usages, Tensor **tensors, uint32_t count) {
  const Op *op = tensors[0]->step->op;
  bool converts = is_converted(tensors[0]);
  Snapshots all = {
      {{LAST_POSITION, 0},
       .aliases = converts && op_property(op, "restrict") ? ALIASES_RESTRICTED : ALIASES_ALL,
       .conversion = converts ? op : NULL}};
  for (uint32_t i = 0; i < count; i++) {
    const ClassUse *usage = ptr_map_get(usages, class_of(tensors[i]));
    if (usage->last)
      add_demand(unit, &all, tensors[i], usage);
  }
  if (!all.origins)
    return;
  Change change = find_change(unit_lifetimes(unit)->graph, op, &all);
  for (uint32_t i = 0; i < count; i++) {
    if (change.is_possible)
      take_snapshot(unit, tensors[i], change.write);
    else if (all.shared)
      class_of(tensors[i])->origins |= ORIGIN_MEMORY | all.shared;
  }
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
      *slot = arena_copy(scratch, &(ClassUse){LAST_POSITION, .snapshot = snapshots[i]},
                         sizeof(ClassUse));
  }
  SWEEP (i, scratch->guard, unit->accesses) {
    ClassUse *usage = ptr_map_get(&usages, class_of(unit->accesses.items[i]->tensor));
    if (usage)
      note_access(unit, usage, unit->accesses.items[i]);
  }
  for (uint32_t first = 0, end = 1; first < unit->snapshots.count; first = end++) {
    guard_poll(scratch->guard);
    const Step *step = snapshots[first]->step;
    while (step->op->operand_count > OPERANDS_FOR_EACH_RESULT && end < unit->snapshots.count &&
           snapshots[end]->step == step)
      end++;
    check_snapshots(unit, &usages, snapshots + first, end - first);
  }
}
