// The order of decisions. It changes where the copies are, and never the values.
#include "core/bufferize/classes.h"

// From the op that ends last to the one that ends first, so that a loop goes before its body. The
// operands of one op stay in order.
static void add_bottom_up(Unit *unit, AccessVec *order) {
  Access *const *accesses = unit->accesses.items;
  for (uint32_t end = unit->accesses.count, first = end; end > 0; end = first) {
    guard_poll(&unit->ctx->guard);
    while (first > 0 && accesses[first - 1]->step == accesses[end - 1]->step)
      first--;
    for (uint32_t i = first; i < end; i++)
      VEC_PUSH(&unit->ctx->scratch, order, accesses[i]);
  }
}

static void add_step(Unit *unit, AccessVec *order, const Step *step) {
  for (uint32_t i = 0; i < step->access_count; i++)
    VEC_PUSH(&unit->ctx->scratch, order, &step->accesses[i]);
}

// The ops through which a buffer reaches a terminator, from the terminator backwards.
static void add_from_terminators(Unit *unit, AccessVec *order) {
  bool *seen = ARENA_ARRAY(&unit->ctx->scratch, bool, unit->order->counts.ops);
  for (uint32_t i = 0, next = 0; i < unit->steps.count; i++) {
    guard_poll(&unit->ctx->guard);
    const Step *terminator = unit->steps.items[i];
    if (!op_has(terminator->op, OP_RETURN_LIKE | OP_IN_TERMINATOR))
      continue;
    for (add_step(unit, order, terminator); next < order->count; next++) {
      const Access *access = order->items[next];
      const Step *producer = access->tensor->step;
      if (!producer || seen[producer->op->id] || (!access->target && access->step != terminator))
        continue;
      seen[producer->op->id] = true;
      add_step(unit, order, producer);
    }
  }
}

static void shuffle(AccessVec *order, uint64_t seed) {
  for (uint32_t left = order->count; left > 1; left--) {
    uint32_t chosen = (uint32_t)(hash_mix(hash_mix(hash_mix(0, seed), left), 0) % left);
    Access *access = order->items[chosen];
    order->items[chosen] = order->items[left - 1];
    order->items[left - 1] = access;
  }
}

AccessVec decision_order(Unit *unit) {
  const BufferizeOptions *options = unit->options;
  AccessVec order = {0};
  VEC_RESERVE(&unit->ctx->scratch, &order, unit->accesses.count);
  for (uint32_t i = 0; options->heuristic == HEURISTIC_TOP_DOWN && i < unit->steps.count; i++)
    add_step(unit, &order, unit->steps.items[i]);
  if (options->heuristic == HEURISTIC_FROM_TERMINATORS)
    add_from_terminators(unit, &order);
  add_bottom_up(unit, &order);
  if (options->shuffle_seed || options->heuristic == HEURISTIC_FUZZER)
    shuffle(&order, (uint64_t)options->shuffle_seed);
  return order;
}
