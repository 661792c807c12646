// Pools the temporaries of a block whose sizes are multiples of one number that is known at run
// time. They are packed as if that number were 1, and the offsets are then multiplied by it:
//
//   %a = memref.alloc(%n) : memref<?x64xi32>      %pool = memref.alloc(320 * %n) : memref<?xi8>
//   %b = memref.alloc(%n) : memref<?x64xi8>       %a = memref.view %pool[0][%n]
//   memref.dealloc %a                             %b = memref.view %pool[256 * %n][%n]
//   %c = memref.alloc(%n) : memref<?x32xi32>      %c = memref.view %pool[0][%n]
//
// A pool must not raise the peak, whatever the sizes turn out to be. Buffers of its own family can
// be compared by their factors, but all other memory cannot. So the block is cut into stretches in
// which other memory first only grows and then only shrinks. What the family holds while other
// memory is at its highest is the limit for the whole stretch.
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/passes/plan/arenas.h"
#include "core/support/bulk.h"
#include "core/support/sweep.h"

// How often buffers that do not fit in one pool are divided: at first where the most is held, and
// then in halves, since the next fullest moment tends to lie just beside the last.
enum { SPLITS_AT_FULLEST = 3, MOST_SPLITS = 10 };

// Keeps sums far from overflow.
static const int64_t LARGEST_FACTOR = INT64_C(1) << 31;

// How many allocations and frees a block has had. An op that may do both counts as one of each.
typedef struct Clock {
  uint32_t allocations, frees;
} Clock;

typedef struct Member {
  const Allocation *allocation;
  struct SizeFamily *family;
  int64_t factor;  // Its bytes, if each dynamic size is 1.
  Op *death;       // NULL if it cannot be pooled.
  Interval events; // Its allocation and its free, among the family's.
} Member;

typedef struct Event {
  Member *member;
  bool is_free;
  Clock others; // What other memory has done since the family's last event.
  int64_t held; // The sum of the family's factors after it.
} Event;

// The allocations of one block and memory space that have the same values for dynamic sizes.
typedef struct SizeFamily {
  PtrMap longer; // By value: the family that has one more size.
  VEC(Event) events;
  Clock seen;
} SizeFamily;

typedef struct Pooler {
  Context *ctx;
  const MemoryPlan *plan;
  PtrMap members; // By allocation.
} Pooler;

typedef struct Members {
  Member **items;
  uint32_t count;
} Members;

// Rewriting

static Value *emit_with(Builder *builder, const char *name, Value *lhs, int64_t rhs) {
  return emit_arith(builder, name, lhs, emit_index(builder, rhs));
}

static Value *emit_scaled(Builder *builder, Value *unit, int64_t factor, int64_t added) {
  Value *product = factor == 1 ? unit : emit_with(builder, "arith.muli", unit, factor);
  return added ? emit_with(builder, "arith.addi", product, added) : product;
}

// An offset that is not a multiple of the alignment is rounded up at run time, and all that lie
// above it make room for that. Gives the bytes that this adds.
static int64_t emit_offsets(Builder *builder, Value *unit, const PackedItem *items, uint32_t count,
                            int64_t alignment, Value **offsets) {
  Arena *scratch = &builder->ctx->scratch;
  Keyed *placed = ARENA_ARRAY(scratch, Keyed, count);
  for (uint32_t i = 0; i < count; i++)
    placed[i] = (Keyed){items[i].offset, i};
  sort_keyed(builder->ctx, placed, count);
  int64_t padding = 0;
  Value *value = NULL;
  for (uint32_t i = 0; i < count; i++) {
    guard_poll(scratch->guard);
    int64_t offset = placed[i].key;
    if (!i || offset != placed[i - 1].key) {
      int64_t slack = offset % alignment ? alignment - 1 : 0;
      value = offset ? emit_scaled(builder, unit, offset, padding + slack) : emit_index(builder, 0);
      value = slack ? emit_with(builder, "arith.andi", value, -alignment) : value;
      padding += slack ? alignment : 0;
    }
    offsets[placed[i].index] = value;
  }
  return padding;
}

static void replace_by_view(Context *ctx, const Member *member, Value *pool, Value *offset) {
  Op *op = member->allocation->op;
  Builder builder = builder_before(ctx, op);
  ValueVec operands = {0};
  VEC_PUSH(&ctx->scratch, &operands, pool);
  VEC_PUSH(&ctx->scratch, &operands, offset);
  for (uint32_t i = 0; i < op->operand_count; i++)
    VEC_PUSH(&ctx->scratch, &operands, op_operand(op, i));
  erase_frees(lifetime_frees(member->allocation->lifetime));
  op_replace(op,
             build_op(&builder, "memref.view", operands.items, operands.count, op->results->type));
}

static void make_pool(const Pooler *pooler, Members members, const PackedItem *items,
                      int64_t factor, const Member *last) {
  Context *ctx = pooler->ctx;
  Op *first = members.items[0]->allocation->op;
  int64_t alignment = 1;
  bool is_deallocated = false;
  for (uint32_t i = 0; i < members.count; i++) {
    const Allocation *allocation = members.items[i]->allocation;
    alignment = bytes_max(alignment, member_alignment(pooler->plan, allocation->op));
    is_deallocated |= allocation->release != NULL;
  }
  Builder builder = builder_before(ctx, first);
  Value *unit = op_operand(first, 0);
  for (uint32_t i = 1; i < first->operand_count; i++)
    unit = emit_arith(&builder, "arith.muli", unit, op_operand(first, i));
  Value **offsets = ARENA_ARRAY(&ctx->scratch, Value *, members.count);
  int64_t padding = emit_offsets(&builder, unit, items, members.count, alignment, offsets);
  Value *size = emit_scaled(&builder, unit, factor, padding);
  builder.cause = cause_new(ctx, CAUSE_ARENA, "it is a pool that holds %u buffers of dynamic size",
                            members.count);
  Value *pool = emit_arena(&builder, arena_type(ctx, DYNAMIC, first->results->type->memory_space),
                           size, alignment);
  builder = builder_after(ctx, last->death);
  emit_free(&builder, pool);
  if (!is_deallocated)
    hide_from_deallocation(ctx, pool);
  for (uint32_t i = 0; i < members.count; i++) {
    guard_poll(&ctx->guard);
    replace_by_view(ctx, members.items[i], pool, offsets[i]);
  }
}

// Choosing

// Where one pool for them all would pass the limit, the members that are live at one moment stay
// outside, and those before and after it are tried by themselves.
static void pool_members(const Pooler *pooler, Members members, int64_t limit, int splits) {
  if (members.count < 2)
    return;
  Arena *scratch = &pooler->ctx->scratch;
  const Event *events = members.items[0]->family->events.items;
  uint32_t start = members.items[0]->events.start;
  const Member *last = members.items[0];
  for (uint32_t i = 0; i < members.count; i++)
    last = members.items[i]->events.end > last->events.end ? members.items[i] : last;
  PackedItem *items = ARENA_ARRAY(scratch, PackedItem, members.count);
  int64_t *changes = ARENA_ARRAY(scratch, int64_t, last->events.end - start + 1);
  for (uint32_t i = 0; i < members.count; i++) {
    const Member *member = members.items[i];
    Interval range = {member->events.start - start, member->events.end - start};
    items[i] = (PackedItem){member->factor, 1, range};
    changes[range.start] += member->factor;
    changes[range.end] -= member->factor;
  }
  int64_t factor = pack_items(pooler->ctx, items, members.count), pooled = 0, beside = 0;
  uint32_t fullest = start;
  for (uint32_t at = start; at < last->events.end; at++) {
    pooled += changes[at - start];
    beside = bytes_max(beside, events[at].held - pooled);
    fullest = events[at].held > events[fullest].held ? at : fullest;
  }
  if (bytes_add(factor, beside) <= limit) {
    make_pool(pooler, members, items, factor, last);
    return;
  }
  if (splits == MOST_SPLITS)
    return;
  uint32_t cut = splits < SPLITS_AT_FULLEST ? fullest : start + (last->events.end - start) / 2;
  Members before = {members.items}, after = {VEC_END(&members)};
  while (after.items > members.items && after.items[-1]->events.start > cut)
    after = (Members){after.items - 1, after.count + 1};
  for (Member **member = members.items; member < after.items; member++)
    if ((*member)->events.end <= cut)
      before.items[before.count++] = *member;
  pool_members(pooler, before, limit, splits + 1);
  pool_members(pooler, after, limit, splits + 1);
}

// Pools the members that live within the stretch which starts at this event. Gives the next one.
static uint32_t pool_stretch(const Pooler *pooler, const SizeFamily *family, uint32_t start) {
  const Event *events = family->events.items;
  int64_t limit = events[start].held;
  bool shrinks = false;
  uint32_t end = start + 1;
  for (; end < family->events.count; end++) {
    const Event *event = &events[end];
    shrinks |= event->others.frees > 0;
    if (shrinks && event->others.allocations)
      break;
    if (event->others.allocations)
      limit = events[end - 1].held;
    if (!shrinks)
      limit = bytes_max(limit, event->held);
  }
  Members members = {ARENA_ARRAY(&pooler->ctx->scratch, Member *, end - start)};
  for (uint32_t at = start; at < end; at++) {
    guard_poll(&pooler->ctx->guard);
    Member *member = events[at].member;
    if (!events[at].is_free && member->death && member->events.end < end)
      members.items[members.count++] = member;
  }
  pool_members(pooler, members, limit, 0);
  return end;
}

// Families

static int compare_values(const void *a, const void *b) {
  uint32_t left = (*(Value *const *)a)->id, right = (*(Value *const *)b)->id;
  return (left > right) - (left < right);
}

static SizeFamily *family_under(Arena *scratch, PtrMap *families, const void *key) {
  void **slot = ptr_map_slot(scratch, families, key);
  if (!*slot)
    *slot = ARENA_NEW(scratch, SizeFamily);
  return *slot;
}

// NULL if its size is static, or is no known multiple of its dynamic sizes.
static Member *describe_member(const Pooler *pooler, PtrMap *families,
                               const Allocation *allocation) {
  Context *ctx = pooler->ctx;
  const Op *op = allocation->op;
  const Type *type = op->results->type;
  if (!op->operand_count || !type_is_memref(type) || type->rank == UNRANKED || type->layout ||
      op->operand_count != type_dynamic_dims(type) || !op_is_allocation(ctx, op))
    return NULL;
  int64_t factor = member_element_bytes(pooler->plan, type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    factor = type->shape[dim] == DYNAMIC ? factor : bytes_multiply(factor, type->shape[dim]);
  if (factor <= 0 || factor > LARGEST_FACTOR)
    return NULL;

  const Type *pool = arena_type(ctx, DYNAMIC, type->memory_space);
  Value **sizes = op_operand_values(ctx, op).items;
  bulk_sort(&ctx->scratch, sizes, op->operand_count, sizeof(Value *), compare_values);
  SizeFamily *family = family_under(&ctx->scratch, families, pool);
  for (uint32_t i = 0; i < op->operand_count; i++)
    family = family_under(&ctx->scratch, &family->longer, sizes[i]);
  Op *death = allocation_death(allocation);
  bool can_pool = death && death->next && !type_is_buffer(type->element) &&
                  has_usual_ops(pooler->plan, allocation, pool);
  Member member = {allocation, family, factor, can_pool ? death : NULL};
  return arena_copy(&ctx->scratch, &member, sizeof member);
}

// `member` is NULL for other memory.
static void tick(const Pooler *pooler, Clock *clock, Member *member, bool is_free) {
  Clock before = *clock;
  *(is_free ? &clock->frees : &clock->allocations) += 1;
  if (!member)
    return;
  SizeFamily *family = member->family;
  int64_t held = family->events.count ? VEC_LAST(&family->events).held : 0;
  Clock others = {before.allocations - family->seen.allocations, before.frees - family->seen.frees};
  *(is_free ? &member->events.end : &member->events.start) = family->events.count;
  VEC_PUSH(&pooler->ctx->scratch, &family->events,
           (Event){member, is_free, others, held + (is_free ? -member->factor : member->factor)});
  family->seen = *clock;
}

// Each tells whether anything in there may allocate or free.
static bool pool_in_regions(Pooler *pooler, const Op *holder);

static bool pool_in_block(Pooler *pooler, Block *block) {
  Arena *scratch = &pooler->ctx->scratch;
  const MemoryPlan *plan = pooler->plan;
  PtrMap by_sizes = {0};
  VEC(SizeFamily *) families = {0};
  Clock clock = {0};
  FOR_EACH_OP (op, block) {
    guard_poll(scratch->guard);
    const Allocation *allocation = plan->of_op[op->id];
    if (allocation) {
      Member *member = describe_member(pooler, &by_sizes, allocation);
      if (member)
        *ptr_map_slot(scratch, &pooler->members, allocation) = member;
      if (member && !member->family->events.count)
        VEC_PUSH(scratch, &families, member->family);
      tick(pooler, &clock, member, false);
    } else if (!plan->dying[op->id] || !op_only_frees(op)) {
      Effects effects = heap_effects(plan->calls, op);
      if (!op_has(op, OP_ISOLATED) && pool_in_regions(pooler, op))
        effects = EFFECT_ALLOCATE | EFFECT_FREE;
      clock.allocations += (effects & EFFECT_ALLOCATE) != 0;
      clock.frees += (effects & EFFECT_FREE) != 0;
    }
    for (const Allocation *dying = plan->dying[op->id]; dying; dying = dying->next_dying)
      tick(pooler, &clock, ptr_map_get(&pooler->members, dying), true);
  }
  SWEEP (i, scratch->guard, families)
    for (uint32_t at = 0; at < families.items[i]->events.count;)
      at = pool_stretch(pooler, families.items[i], at);
  return clock.allocations || clock.frees;
}

static bool pool_in_regions(Pooler *pooler, const Op *holder) {
  bool uses_heap = false;
  for (uint32_t i = 0; i < holder->region_count; i++)
    FOR_EACH_BLOCK (block, holder->regions[i])
      uses_heap |= pool_in_block(pooler, block);
  return uses_heap;
}

void pool_dynamic_buffers(const MemoryPlan *plan, Op *function, AllocationVec allocations) {
  note_deaths(plan, allocations);
  pool_in_regions(&(Pooler){plan->ctx, plan}, function);
}
