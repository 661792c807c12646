#include "core/passes/empty_tensors/schedule.h"

#include "core/ir/dominance.h"
#include "core/ir/edit.h"
#include "core/ir/effects.h"
#include "core/passes/tensor_sharing.h"

// Ops that are put into a gap leave SPARE_SHARES of it for those that come later.
enum { GAP_BITS = 32, SPARE_SHARES = 4 };

// An op pays for this many steps, and as many for each of its operands and results.
enum { STEPS_FOR_EACH_OP = 16 };

// An op that says `restrict` has its buffer to itself, so it reaches no other such buffer.
static bool may_access_restricted(const Op *op) {
  Effects harmless = EFFECT_ALLOCATE | (op_has(op, OP_STATED_MEMORY) ? EFFECT_UNKNOWN : 0);
  return (op_own_effects(op) & ~harmless) && !(op_has(op, OP_PURE) && op_property(op, "restrict"));
}

Schedule schedule_of(Context *ctx, Op *root) {
  Schedule schedule = {.ctx = ctx};
  Slot slot = {0};
  VEC_PUSH(&ctx->scratch, &schedule.slots, slot);
  WALK_OPS (op, ctx, root) {
    slot.position = (uint64_t)op->id << GAP_BITS;
    VEC_PUSH(&ctx->scratch, &schedule.slots, slot);
    if (op_own_effects(op)) {
      slot.effects++;
      slot.accesses += may_access_restricted(op);
    }
  }
  return schedule;
}

static Slot *slot_of(const Schedule *schedule, const Op *op) {
  return &schedule->slots.items[op->id];
}

bool schedule_spend(Schedule *schedule, const Op *op) {
  guard_poll(&schedule->ctx->guard);
  uint32_t *spent = &slot_of(schedule, op)->spent;
  if (schedule->free_steps)
    schedule->free_steps--;
  else if (*spent / STEPS_FOR_EACH_OP <= op->operand_count + op->result_count)
    ++*spent;
  else
    schedule->met_bound = true;
  return !schedule->met_bound;
}

bool schedule_has_access_between(const Schedule *schedule, const Op *first, const Op *last) {
  return slot_of(schedule, first)->accesses != slot_of(schedule, last)->accesses;
}

static bool comes_before(const Schedule *schedule, const Op *a, const Op *b) {
  return slot_of(schedule, a)->position < slot_of(schedule, b)->position;
}

static bool is_available(Schedule *schedule, const Value *value, Op *point) {
  const Block *block = value_block(value);
  point = op_ancestor_in_region(point, block->region);
  if (!point)
    return false;
  if (point->block == block)
    return !value->op || comes_before(schedule, value->op, point);
  void **graph = ptr_map_slot(&schedule->ctx->scratch, &schedule->graphs, block->region);
  if (!*graph)
    *graph = flow_graph(schedule->ctx, block->region);
  return flow_dominates(flow_node(*graph, block), flow_node(*graph, point->block));
}

typedef struct Move {
  Op *op;
  uint64_t position;
} Move;

// One attempt to move ops up to just before `anchor`, which is `point` or holds it.
typedef struct Hoist {
  Schedule *schedule;
  Op *point, *anchor;
  VEC(Move) moves;
} Hoist;

static bool is_moving(const Hoist *hoist, const Op *op) {
  return slot_of(hoist->schedule, op)->attempt == hoist->schedule->attempt;
}

static bool want(Hoist *hoist, const Value *value) {
  Schedule *schedule = hoist->schedule;
  Op *op = value->op;
  if (!hoist->anchor || !op || op->block != hoist->anchor->block || op == hoist->anchor)
    return is_available(schedule, value, hoist->point);
  if (comes_before(schedule, hoist->anchor, op) && !is_moving(hoist, op)) {
    Slot *slot = slot_of(schedule, op);
    slot->attempt = schedule->attempt;
    VEC_PUSH(&schedule->ctx->scratch, &hoist->moves, (Move){op, slot->position});
  }
  return true;
}

static bool want_operands(Hoist *hoist, Op *moved) {
  Schedule *schedule = hoist->schedule;
  // An effect on the way, such as an assertion, may be what keeps an op from trapping.
  bool is_guarded = slot_of(schedule, moved)->effects != slot_of(schedule, hoist->anchor)->effects;
  WALK_OPS (op, schedule->ctx, moved) {
    if (!schedule_spend(schedule, op) || op_own_effects(op) || op_materializes(op) ||
        op_frees_tensor(op) || (is_guarded && op_has(op, OP_MAY_TRAP)))
      return false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
      const Value *value = op_operand(op, i);
      if (!schedule_spend(schedule, op) ||
          (value_block(value) == moved->block && !want(hoist, value)))
        return false;
    }
  }
  return true;
}

// Updating a tensor ahead of an op that still uses it would cost a copy of all of it.
static bool overtakes_no_user(Hoist *hoist, const Op *moved) {
  for (uint32_t i = 0; i < moved->operand_count; i++) {
    const Value *init = op_operand(moved, i);
    if (!type_is_tensor_like(init->type) ||
        !(op_operand_marks(moved, i) & (MARK_INIT | MARK_WRITE)) ||
        (init->op && op_has(init->op, OP_EMPTY)))
      continue;
    FOR_EACH_USE (use, init) {
      const Op *user = op_ancestor_in_region(use->op, moved->block->region);
      if (!schedule_spend(hoist->schedule, use->op) ||
          (user && user->block == moved->block && !is_moving(hoist, user) &&
           !comes_before(hoist->schedule, user, hoist->anchor) &&
           comes_before(hoist->schedule, user, moved)))
        return false;
    }
  }
  return true;
}

static uint64_t position_after(const Schedule *schedule, const Op *previous) {
  return previous ? slot_of(schedule, previous)->position : 0;
}

// How far apart `count` ops can be put between two others. If they do not fit, the ops from `next`
// on are spread out, up to one that is so far away that this is seldom needed again.
static uint64_t spacing(Schedule *schedule, const Op *previous, const Op *next, uint64_t count) {
  uint64_t base = position_after(schedule, previous), shares = count + SPARE_SHARES, gaps = 1;
  const Op *end = next;
  for (; end && (slot_of(schedule, end)->position - base) / gaps / gaps < shares; end = end->next)
    gaps++;
  uint64_t gap = end ? (slot_of(schedule, end)->position - base) / gaps : (uint64_t)1 << GAP_BITS;
  for (const Op *op = next; op != end; op = op->next)
    slot_of(schedule, op)->position = base += gap;
  return gap / shares;
}

static void settle(Schedule *schedule, const Op *op, const Op *next, uint64_t distance) {
  Slot *slot = slot_of(schedule, op);
  slot->effects = slot_of(schedule, next)->effects;
  slot->accesses = slot_of(schedule, next)->accesses;
  slot->position = position_after(schedule, op->prev) + distance;
}

static int compare_moves(const void *a, const void *b) {
  uint64_t x = ((const Move *)a)->position, y = ((const Move *)b)->position;
  return (x > y) - (x < y);
}

bool schedule_provide(Schedule *schedule, const Op *op, Op *point, const Block *within) {
  Move storage[8];
  Hoist hoist = {schedule, point, op_ancestor_in_region(point, within->region), VEC_ON(storage)};
  if (hoist.anchor && hoist.anchor->block != within)
    hoist.anchor = NULL;
  schedule->attempt++;
  for (uint32_t i = 1; i < op->operand_count; i++)
    if (!want(&hoist, op_operand(op, i)))
      return false;
  if (!hoist.anchor || !hoist.moves.count)
    return true;
  for (uint32_t i = 0; i < hoist.moves.count; i++)
    if (!want_operands(&hoist, hoist.moves.items[i].op))
      return false;
  for (uint32_t i = 0; i < hoist.moves.count; i++)
    if (!overtakes_no_user(&hoist, hoist.moves.items[i].op))
      return false;
  uint64_t distance = spacing(schedule, hoist.anchor->prev, hoist.anchor, hoist.moves.count);
  bulk_sort(&schedule->ctx->scratch, hoist.moves.items, hoist.moves.count, sizeof(Move),
            compare_moves);
  for (uint32_t i = 0; i < hoist.moves.count; i++) {
    Op *moved = hoist.moves.items[i].op;
    op_move(hoist.anchor->block, hoist.anchor, moved);
    settle(schedule, moved, hoist.anchor, distance);
  }
  return true;
}

void schedule_adopt(Schedule *schedule, Op *point) {
  Op *first = point;
  uint32_t count = 0;
  for (; first->prev && !first->prev->id; count++)
    first = first->prev;
  uint64_t distance = spacing(schedule, first->prev, point, count);
  for (Op *op = first; op != point; op = op->next) {
    op->id = schedule->slots.count;
    VEC_PUSH(&schedule->ctx->scratch, &schedule->slots, (Slot){0});
    settle(schedule, op, point, distance);
  }
}
