#include "core/analysis/usage.h"

#include "core/analysis/lifetimes.h"
#include "core/buffers/overwriting.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/support/sweep.h"

typedef struct Meter {
  Context *ctx;
  const Order *order;
  const Lifetimes *lifetimes;
  bool *is_arena; // By op id.
} Meter;

// Figures count positions in steps of one op.
static uint32_t step_of(Position position) {
  return position / MOMENTS_PER_OP - 1;
}

static uint32_t step_at(const Meter *meter, const Op *op) {
  return step_of(op_interval(meter->order, op).start);
}

static Interval live_steps(const Meter *meter, const Lifetime *lifetime) {
  Interval range = live_range_of(meter->lifetimes, lifetime);
  return (Interval){step_of(range.start), step_of(range.end)};
}

static bool is_fixed_view(const Op *op, int64_t *offset) {
  return op_is(op, "memref.view") && value_constant_int(op_operand(op, 1), offset) &&
         buffer_content_bytes(op->results->type) != BYTES_UNKNOWN;
}

bool value_is_arena(const Value *value) {
  bool has_views = false;
  if (!value_is_allocation(value) || buffer_content_bytes(value->type) == BYTES_UNKNOWN)
    return false;
  FOR_EACH_USE (use, value) {
    int64_t offset = 0;
    if (is_fixed_view(use->op, &offset))
      has_views = true;
    else if (!op_only_frees(use->op))
      return false;
  }
  return has_views;
}

// Copies

static void add_copy(const Meter *meter, Usage *usage, Op *op, bool in_loop) {
  int64_t bytes = buffer_content_bytes(op_operand_type(op, 0));
  if (bytes == BYTES_UNKNOWN)
    bytes = buffer_content_bytes(op->result_count ? op->results->type : op_operand_type(op, 1));
  VEC_PUSH(&meter->ctx->scratch, &usage->copies,
           (CopyUsage){op, bytes, in_loop, step_at(meter, op)});
  usage->bytes_copied = bytes_add(usage->bytes_copied, bytes);
  usage->unknown_sizes += bytes == BYTES_UNKNOWN;
}

// Buffers

// The last position at which the allocation may be freed, or 0 if none is seen.
static uint32_t last_free(const Meter *meter, const Value *allocation) {
  const Lifetime *lifetime = lifetime_of(meter->lifetimes, allocation);
  OpVec frees = lifetime_frees(lifetime);
  if (frees.count)
    return step_at(meter, VEC_LAST(&frees));
  if (!lifetime->family || (lifetime->node->fates & FATE_RETURNED))
    return 0;
  return position_later(step_of(lifetime->last_use), live_steps(meter, lifetime).end);
}

// Whether the block that allocates it is certain to free it, whatever its aliases seem to do.
static bool is_freed_in_block(const Lifetime *lifetime, const Op *allocation) {
  return lifetime_frees(lifetime).count == 1 &&
         lifetime_frees(lifetime).items[0]->block == allocation->block;
}

static void add_buffer(const Meter *meter, Usage *usage, Value *value, bool in_loop) {
  Op *op = value->op;
  const Lifetime *lifetime = lifetime_of(meter->lifetimes, value);
  Value *allocation = value_is_allocation(value) ? value : op_operand(op, 0);
  uint32_t end = usage->end;
  uint32_t allocated = step_at(meter, op), freed = last_free(meter, allocation);
  Interval range = live_steps(meter, lifetime);
  if (op_result_marks(op, value->index) & MARK_WRITE && allocated < range.start)
    range.start = allocated;
  bool is_bounded = is_freed_in_block(lifetime, op);
  if (lifetime_escapes(lifetime))
    range.end =
        freed && !(lifetime->node->fates & FATE_RETURNED) ? position_later(range.end, freed) : end;
  if (is_bounded && range.end > freed)
    range = (Interval){range.start < freed ? range.start : freed, freed};
  BufferUsage buffer = {
      .op = op,
      .value = value,
      .bytes = buffer_type_bytes(meter->ctx, value->type),
      .memory_space = value->type->memory_space,
      .in_loop = in_loop,
      .is_on_stack = op_result_marks(allocation->op, allocation->index) & MARK_STACK,
      .escapes = lifetime_escapes(lifetime) && !is_bounded,
      .allocated = (range.start < allocated ? range.start : allocated),
      .freed = (freed ? position_later(freed, range.end) : end),
      .first_use = range.start,
      .last_use = range.end,
  };
  if (allocation != value && is_fixed_view(op, &buffer.offset))
    buffer.arena = allocation->op;
  VEC_PUSH(&meter->ctx->scratch, &usage->buffers, buffer);
  usage->unknown_sizes += buffer.bytes == BYTES_UNKNOWN;
}

static void add_arena(const Meter *meter, Usage *usage, const Value *value, bool in_loop) {
  uint32_t freed = last_free(meter, value);
  meter->is_arena[value->op->id] = true;
  VEC_PUSH(&meter->ctx->scratch, &usage->arenas,
           (ArenaUsage){value->op, buffer_content_bytes(value->type), value->type->memory_space,
                        step_at(meter, value->op), freed ? freed : usage->end, in_loop});
}

static void measure_op(const Meter *meter, Usage *usage, Op *op, bool in_loop) {
  if (op_is_copy(meter->ctx, op))
    add_copy(meter, usage, op, in_loop);
  for (uint32_t i = 0; i < op->result_count; i++) {
    Value *result = &op->results[i];
    if (!type_is_buffer(result->type))
      continue;
    const Op *source = op->operand_count ? op_operand(op, 0)->op : NULL;
    usage->allocations += (op_result_marks(op, i) & MARK_ALLOC) != 0;
    if (op->result_count == 1 && value_is_arena(result))
      add_arena(meter, usage, result, in_loop);
    else if (value_is_allocation(result) || (source && meter->is_arena[source->id]))
      add_buffer(meter, usage, result, in_loop);
  }
}

// Peaks

// Holds any sum of sizes, so that what is added can be taken away again.
__extension__ typedef __int128 Total __attribute__((aligned(ARENA_ALIGNMENT)));

static void hold(Total *changes, int64_t bytes, uint32_t first, uint32_t last) {
  if (bytes == BYTES_UNKNOWN)
    return;
  changes[first] += bytes;
  changes[last + 1] -= bytes;
}

static Peak find_peak(const Meter *meter, const Usage *usage, bool as_allocated) {
  Arena *scratch = &meter->ctx->scratch;
  ArenaMark mark = arena_mark(scratch);
  Total *changes = ARENA_ARRAY(scratch, Total, usage->end + 2), held = 0, most = 0;
  for (uint32_t i = 0; i < usage->buffers.count; i++) {
    const BufferUsage *buffer = &usage->buffers.items[i];
    if (!as_allocated)
      hold(changes, buffer->bytes, buffer->first_use, buffer->last_use);
    else if (!buffer->arena)
      hold(changes, buffer->bytes, buffer->allocated, buffer->freed);
  }
  for (uint32_t i = 0; as_allocated && i < usage->arenas.count; i++) {
    const ArenaUsage *arena = &usage->arenas.items[i];
    hold(changes, arena->bytes, arena->allocated, arena->freed);
  }
  Peak peak = {0};
  for (uint32_t position = 0; position <= usage->end; position++) {
    held += changes[position];
    if (held > most) {
      most = held;
      peak.position = position;
    }
  }
  arena_rewind(scratch, mark);
  peak.bytes = most > INT64_MAX ? INT64_MAX : (int64_t)most;
  if (most)
    peak.op = order_op_at(meter->order, (peak.position + 1) * MOMENTS_PER_OP);
  return peak;
}

static Usage measure_function(Summaries *summaries, Op *function) {
  Context *ctx = summaries->ctx;
  Order *order = order_of(ctx, function, UNREACHABLE_LAST);
  Meter meter = {ctx, order, lifetimes_of(buffer_graph(summaries, order)),
                 ARENA_ARRAY(&ctx->scratch, bool, order->counts.ops)};
  Usage usage = {function, step_of(op_interval(order, function).end)};
  for (uint32_t step = 1; step < usage.end; step++) {
    guard_poll(&ctx->guard);
    Op *op = order_op_at(order, (step + 1) * MOMENTS_PER_OP);
    if (step_at(&meter, op) == step)
      measure_op(&meter, &usage, op, block_order(order, op->block)->cycle->depth);
  }
  if (usage.buffers.count) {
    usage.peak = find_peak(&meter, &usage, true);
    usage.lower_bound = find_peak(&meter, &usage, false);
  }
  return usage;
}

UsageVec usage_of_functions(Context *ctx, Op *root) {
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, root);
  OpVec units = units_in(ctx, &root, 1);
  UsageVec all = {0};
  for (uint32_t i = 0; i < units.count; i++)
    if (op_has(units.items[i], OP_FUNCTION))
      VEC_PUSH(&ctx->scratch, &all, measure_function(&summaries, units.items[i]));
  return all;
}
