#include "core/buffers/usage.h"

#include "core/buffers/hooks.h"
#include "core/buffers/live_ranges.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/support/sweep.h"

// What is known of the place of an op, by its id.
typedef struct Setting {
  uint32_t function; // One more than the index of its Usage, or 0.
  bool in_loop;
} Setting;

typedef struct Meter {
  Context *ctx;
  const Sites *sites;
  LiveRanges ranges;
  bool *is_arena; // By op id.
} Meter;

static uint32_t origin_of(const Meter *meter, const Usage *usage) {
  return meter->sites->before[usage->function->id];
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

static bool is_identity_generic(const Op *op) {
  const Attr *maps = op_property(op, "indexing_maps");
  const Block *payload = op_body(op, 0);
  return maps->items[0] == maps->items[1] && payload->first == payload->last &&
         payload->last->operand_count == 1 &&
         op_operand(payload->last, 0) == block_argument(payload, 0);
}

static bool is_copy(Context *ctx, const Op *op) {
  if (!op->operand_count || !type_is_buffer(op_operand_type(op, 0)))
    return false;
  if (op_is(op, "bufferization.clone"))
    return true;
  if (op->operand_count != 2 || op->result_count || !type_is_buffer(op_operand_type(op, 1)))
    return false;
  if (op_has(op, OP_STRUCTURED))
    return op_is(op, "linalg.copy") || (op_is(op, "linalg.generic") && is_identity_generic(op));
  if (op_is(op, "memref.copy"))
    return true;
  if (!(op_operand_marks(op, 1) & MARK_WRITE))
    return false;
  ChosenOp chosen =
      hooks_choose_op(ctx, op->loc, ACTION_COPY, op_operand_type(op, 0), op_operand_type(op, 1));
  return chosen.info && op_is(op, chosen.info->name.data);
}

static void add_copy(const Meter *meter, Usage *usage, Op *op, bool in_loop) {
  int64_t bytes = buffer_content_bytes(op_operand_type(op, 0));
  if (bytes == BYTES_UNKNOWN)
    bytes = buffer_content_bytes(op->result_count ? op->results->type : op_operand_type(op, 1));
  VEC_PUSH(&meter->ctx->scratch, &usage->copies,
           (CopyUsage){op, bytes, in_loop, meter->sites->before[op->id] - origin_of(meter, usage)});
  usage->bytes_copied = bytes_add(usage->bytes_copied, bytes);
  usage->unknown_sizes += bytes == BYTES_UNKNOWN;
}

// Buffers

// The last position at which the allocation may be freed, or 0 if none is seen.
static uint32_t last_free(const Meter *meter, const Value *allocation) {
  const Lifetime *lifetime = lifetime_of(meter->ranges.lifetimes, allocation);
  if (lifetime->frees.count)
    return meter->sites->before[VEC_LAST(&lifetime->frees)->id];
  if (!lifetime->facts[BUFFER_FREED_ELSEWHERE] || lifetime->facts[BUFFER_RETURNED])
    return 0;
  return position_later(lifetime->facts[BUFFER_LAST_USE],
                        live_range_of(&meter->ranges, allocation).last);
}

// Whether the block that allocates it is certain to free it, whatever its aliases seem to do.
static bool is_freed_in_block(const Lifetime *lifetime, const Op *allocation) {
  return lifetime->frees.count == 1 && lifetime->frees.items[0]->block == allocation->block;
}

static void add_buffer(const Meter *meter, Usage *usage, Value *value, bool in_loop) {
  Op *op = value->op;
  const Lifetime *lifetime = lifetime_of(meter->ranges.lifetimes, value);
  Value *allocation = value_is_allocation(value) ? value : op_operand(op, 0);
  uint32_t origin = origin_of(meter, usage), end = origin + usage->end;
  uint32_t allocated = meter->sites->before[op->id], freed = last_free(meter, allocation);
  LiveRange range = live_range_of(&meter->ranges, value);
  if (op_result_marks(op, value->index) & MARK_WRITE && allocated < range.first)
    range.first = allocated;
  bool is_bounded = is_freed_in_block(lifetime, op);
  if (lifetime_escapes(lifetime))
    range.last =
        freed && !lifetime->facts[BUFFER_RETURNED] ? position_later(range.last, freed) : end;
  if (is_bounded && range.last > freed)
    range = (LiveRange){range.first < freed ? range.first : freed, freed};
  BufferUsage buffer = {
      .op = op,
      .value = value,
      .bytes = buffer_type_bytes(meter->ctx, value->type),
      .memory_space = value->type->memory_space,
      .in_loop = in_loop,
      .is_on_stack = op_result_marks(allocation->op, allocation->index) & MARK_STACK,
      .escapes = lifetime_escapes(lifetime) && !is_bounded,
      .allocated = (range.first < allocated ? range.first : allocated) - origin,
      .freed = (freed ? position_later(freed, range.last) : end) - origin,
      .first_use = range.first - origin,
      .last_use = range.last - origin,
  };
  if (allocation != value && is_fixed_view(op, &buffer.offset))
    buffer.arena = allocation->op;
  VEC_PUSH(&meter->ctx->scratch, &usage->buffers, buffer);
  usage->unknown_sizes += buffer.bytes == BYTES_UNKNOWN;
}

static void add_arena(const Meter *meter, Usage *usage, const Value *value, bool in_loop) {
  uint32_t origin = origin_of(meter, usage), freed = last_free(meter, value);
  meter->is_arena[value->op->id] = true;
  VEC_PUSH(&meter->ctx->scratch, &usage->arenas,
           (ArenaUsage){value->op, buffer_content_bytes(value->type), value->type->memory_space,
                        meter->sites->before[value->op->id] - origin,
                        freed > origin ? freed - origin : usage->end, in_loop});
}

static void measure_op(const Meter *meter, Usage *usage, Op *op, bool in_loop) {
  if (is_copy(meter->ctx, op))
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
    peak.op = op_at_position(meter->sites, origin_of(meter, usage) + peak.position);
  return peak;
}

static bool repeats(const Sites *sites, const Op *op) {
  RegionFlow flow = op_flow(op_parent(op));
  return site_of(sites, op)->loop || flow == FLOW_PARALLEL || flow == FLOW_PAYLOAD;
}

UsageVec usage_of_functions(Context *ctx, Op *root) {
  const Lifetimes *lifetimes = lifetimes_of(ctx, root);
  const Sites *sites = lifetimes->sites;
  Meter meter = {ctx, sites, live_ranges_of(ctx, lifetimes),
                 ARENA_ARRAY(&ctx->scratch, bool, sites->counts.ops)};
  Setting *settings = ARENA_ARRAY(&ctx->scratch, Setting, sites->counts.ops);
  UsageVec all = {0};
  SWEEP (i, &ctx->guard, sites->ops) {
    Op *op = sites->ops.items[i];
    Setting *setting = &settings[op->id];
    *setting = settings[op_parent(op)->id];
    setting->in_loop |= repeats(sites, op);
    if (op_has(op, OP_FUNCTION) && op_body(op, 0) && op_contains(root, op)) {
      VEC_PUSH(&ctx->scratch, &all, (Usage){op, sites->after[op->id] - sites->before[op->id]});
      *setting = (Setting){all.count};
    } else if (all.items && setting->function) {
      measure_op(&meter, &all.items[setting->function - 1], op, setting->in_loop);
    }
  }
  for (uint32_t i = 0; i < all.count; i++) {
    if (!all.items[i].buffers.count)
      continue;
    all.items[i].peak = find_peak(&meter, &all.items[i], true);
    all.items[i].lower_bound = find_peak(&meter, &all.items[i], false);
  }
  return all;
}
