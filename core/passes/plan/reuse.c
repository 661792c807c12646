// One scan of each block, with a pool of dead buffers. An allocation takes one of its kind from the
// pool. If there is none, the oldest are dropped until the live and the pooled bytes together are
// no more than were live at some earlier point. A dropped buffer keeps its own free, so the peak
// never rises. Anything else that may allocate empties the pool, since its size is not known.
#include "core/buffers/bytes.h"
#include "core/ir/effects.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/memory.h"

// Sizes are compared both ways, since an allocator may or may not pay for alignment.
typedef struct Cost {
  int64_t bytes, padded;
} Cost;

typedef struct Dead {
  Allocation *allocation; // NULL once it has left the pool.
  struct Dead *same_type; // The next older one.
} Dead;

typedef struct Pool {
  const MemoryPlan *plan;
  VEC(Dead *) dead; // Oldest first.
  uint32_t oldest;
  PtrMap newest_of_type;
  const Attr *memory_space;
  Cost pooled;
  bool holds_unknown; // Then nothing may be allocated while it stays in the pool.
  Cost room;          // How far the live bytes are below the most that they have been.
} Pool;

// Keeps sums far from overflow.
static const int64_t LARGEST_COST = INT64_C(1) << 40;

// False, with a cost of nothing, if the size is not known.
static bool cost_of(const Pool *pool, const Op *op, Cost *cost) {
  int64_t bytes = op->results->type->layout
                      ? BYTES_UNKNOWN
                      : buffer_content_bytes(pool->plan->layout, op->results->type);
  int64_t padded = bytes_add(bytes, asked_alignment(op));
  bool is_known = bytes != BYTES_UNKNOWN && padded < LARGEST_COST;
  *cost = is_known ? (Cost){bytes, padded} : (Cost){0};
  return is_known;
}

static void add_cost(Cost *total, Cost cost) {
  *total = (Cost){bytes_add(total->bytes, cost.bytes), bytes_add(total->padded, cost.padded)};
}

static void subtract_cost(Cost *total, Cost cost) {
  total->bytes -= cost.bytes < total->bytes ? cost.bytes : total->bytes;
  total->padded -= cost.padded < total->padded ? cost.padded : total->padded;
}

static void leave_pool(Pool *pool, Dead *dead) {
  Cost cost;
  if (dead->allocation && cost_of(pool, dead->allocation->op, &cost))
    subtract_cost(&pool->pooled, cost);
  dead->allocation = NULL;
}

static void empty_pool(Pool *pool) {
  while (pool->oldest < pool->dead.count)
    leave_pool(pool, pool->dead.items[pool->oldest++]);
  pool->room = pool->pooled = (Cost){0};
  pool->holds_unknown = false;
}

// The bytes of one space are no room for another.
static void enter_space(Pool *pool, const Op *op) {
  if (pool->memory_space != op->results->type->memory_space)
    empty_pool(pool);
  pool->memory_space = op->results->type->memory_space;
}

static void add_dead(Pool *pool, Allocation *allocation) {
  Arena *scratch = &pool->plan->ctx->scratch;
  enter_space(pool, allocation->op);
  Cost cost;
  pool->holds_unknown |= !cost_of(pool, allocation->op, &cost);
  add_cost(&pool->pooled, cost);
  add_cost(&pool->room, cost);
  void **newest = ptr_map_slot(scratch, &pool->newest_of_type, allocation->op->results->type);
  Dead *dead = ARENA_NEW(scratch, Dead);
  *dead = (Dead){allocation, *newest};
  *newest = dead;
  VEC_PUSH(scratch, &pool->dead, dead);
}

static bool take_over(Pool *pool, Allocation *allocation) {
  Op *op = allocation->op;
  Dead *dead = ptr_map_get(&pool->newest_of_type, op->results->type);
  // What two buffers of buffers hold could no longer be told apart if they were one.
  if (!dead || !dead->allocation || !allocations_are_alike(dead->allocation->op, op) ||
      type_holds_buffers(op->results->type))
    return false;
  *ptr_map_slot(&pool->plan->ctx->scratch, &pool->newest_of_type, op->results->type) =
      dead->same_type;
  if (dead->allocation->release)
    op_erase(dead->allocation->release);
  allocation->op = dead->allocation->op;
  value_replace_uses(op->results, allocation->op->results);
  leave_pool(pool, dead);
  raise_alignment(pool->plan->ctx, allocation->op, op);
  op_erase(op);
  return true;
}

static void allocate(Pool *pool, Allocation *allocation) {
  enter_space(pool, allocation->op);
  Cost cost;
  bool is_known = cost_of(pool, allocation->op, &cost);
  bool is_reused = take_over(pool, allocation);
  subtract_cost(&pool->room, cost);
  if (!is_reused && (!is_known || pool->holds_unknown))
    empty_pool(pool);
  while (pool->pooled.bytes > pool->room.bytes || pool->pooled.padded > pool->room.padded)
    leave_pool(pool, pool->dead.items[pool->oldest++]);
}

// Tells whether anything in the op's regions may allocate.
static bool reuse_in_regions(const MemoryPlan *plan, Op *holder);

static bool reuse_in_block(const MemoryPlan *plan, Block *block) {
  Pool pool = {plan};
  bool allocates = false;
  FOR_EACH_OP_SAFE (op, block) {
    guard_poll(&plan->ctx->guard);
    if (plan->of_op[op->id]) {
      allocate(&pool, plan->of_op[op->id]);
      allocates = true;
    } else if (op_has(op, OP_ISOLATED) || reuse_in_regions(plan, op) ||
               (heap_effects(plan->calls, op) & EFFECT_ALLOCATE)) {
      empty_pool(&pool);
      allocates = true;
    }
    for (Allocation *dying = plan->dying[op->id]; dying; dying = dying->next_dying)
      add_dead(&pool, dying);
  }
  return allocates;
}

static bool reuse_in_regions(const MemoryPlan *plan, Op *holder) {
  bool allocates = false;
  for (uint32_t i = 0; i < holder->region_count; i++)
    FOR_EACH_BLOCK (block, holder->regions[i])
      allocates |= reuse_in_block(plan, block);
  return allocates;
}

void reuse_dead_buffers(const MemoryPlan *plan, Op *function, AllocationVec allocations) {
  note_deaths(plan, allocations);
  if (allocations.count > 1)
    reuse_in_regions(plan, function);
}
