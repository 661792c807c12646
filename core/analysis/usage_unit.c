// An allocation is held until its owner releases it, and then by that owner's heirs. One with no
// owner is held to the end, and is left to the caller. The peak is the highest sum of those ranges.
#include "core/analysis/usage_unit.h"

#include "core/analysis/lifetimes.h"
#include "core/analysis/releases.h"
#include "core/buffers/overwriting.h"
#include "core/ir/handoff.h"
#include "core/support/bulk.h"

// How a block runs, in one run of its function.
typedef struct Scope {
  bool repeats, is_parallel;
  bool stack_grows;   // It repeats within what its stack allocations last for.
  uint32_t stack_end; // Where they end.
  bool has_entries;   // The ops in it may be functions of a dialect that is not known.
} Scope;

typedef struct Owned {
  const BufferNode *node;
  BufferUsage buffer;
} Owned;

typedef struct Meter {
  Context *ctx;
  Usage *usage;
  const PtrMap *callees;
  const DataLayout *layout;
  const Order *order;
  const Lifetimes *lifetimes;
  Releases releases;
  Scope *scopes;    // By block id.
  int64_t *bytes;   // By node index: the largest allocation that it may own.
  uint32_t *arenas; // By node index: its index among the arenas, plus one.
  PtrMap globals;   // Likewise, for each global that is an arena.
  PtrMap counted;   // The usages of callees whose global arenas are in `static_bytes`.
  VEC(Owned) owned;
} Meter;

// Figures count positions in steps of one op.
static uint32_t step_of(Position position) {
  return position / MOMENTS_PER_OP - 1;
}

static uint32_t step_at(const Meter *meter, const Op *op) {
  return step_of(op_interval(meter->order, op).start);
}

static uint32_t clamp(uint32_t step, uint32_t first, uint32_t last) {
  return step < first ? first : step > last ? last : step;
}

static bool is_in_loop(const Meter *meter, const Block *block) {
  return meter->scopes[block->id].repeats || meter->scopes[block->id].is_parallel;
}

static void doubt(const Meter *meter, DoubtKind kind, const Op *op) {
  Doubt *known = &meter->usage->doubt;
  if (!known->op || known->is_inherited || (kind == DOUBT_TENSORS && known->kind != kind))
    *known = (Doubt){op, kind};
}

// Arenas

static bool is_fixed_view(const DataLayout *layout, const Op *op, int64_t *offset) {
  Span shift = op_marked_operands(op, MARK_SHIFT);
  return shift.count && op_is_view(op) && value_constant_int(op_operand(op, shift.first), offset) &&
         buffer_content_bytes(layout, op->results->type) != BYTES_UNKNOWN;
}

bool value_is_arena(const DataLayout *layout, const Value *value) {
  bool has_views = false;
  if (!value_is_allocation(value) || buffer_content_bytes(layout, value->type) == BYTES_UNKNOWN)
    return false;
  FOR_EACH_USE (use, value) {
    int64_t offset = 0;
    if (is_fixed_view(layout, use->op, &offset))
      has_views = true;
    else if (!op_only_frees(use->op))
      return false;
  }
  return has_views;
}

// Buffers

// Fills in the live range, within the range for which the buffer is held.
static void find_uses(const Meter *meter, const Value *value, BufferUsage *buffer) {
  const Lifetime *lifetime = lifetime_of(meter->lifetimes, value);
  Interval range = live_range_of(meter->lifetimes, lifetime);
  bool has_contents =
      buffer->source != BUFFER_ALLOCATED || (op_result_marks(value->op, value->index) & MARK_WRITE);
  buffer->in_loop = is_in_loop(meter, value_block(value));
  buffer->first_use =
      clamp(has_contents ? 0 : step_of(range.start), buffer->allocated, buffer->freed);
  buffer->last_use = clamp(lifetime_escapes(lifetime) ? buffer->freed : step_of(range.end),
                           buffer->first_use, buffer->freed);
  buffer->escapes = lifetime_escapes(lifetime) &&
                    (buffer->freed == meter->usage->end || (lifetime->node->fates & FATE_RETURNED));
}

// What the last return gives is held to the very end.
static uint32_t release_step(const Meter *meter, const BufferNode *node) {
  Position until = meter->releases.of_node[node->index].until;
  const OpVec *returns = &meter->lifetimes->graph->returns;
  return returns->count && until == op_interval(meter->order, VEC_LAST(returns)).start
             ? meter->usage->end
             : step_of(until);
}

// Memory that an op allocates, or that a call returns.
static BufferUsage new_buffer(Meter *meter, const Value *value, BufferSource source,
                              int64_t bytes) {
  Op *op = value->op;
  Usage *usage = meter->usage;
  const Scope *scope = &meter->scopes[op->block->id];
  const BufferNode *node = lifetime_of(meter->lifetimes, value)->node;
  bool is_on_stack = op_result_marks(op, value->index) & MARK_STACK;
  bool is_owned = !is_on_stack && meter->releases.of_node[node->index].is_owner;
  // During a call, its results are part of the callee's peak.
  BufferUsage buffer = {op,
                        value->type,
                        bytes,
                        source,
                        .is_on_stack = is_on_stack,
                        .allocated = step_at(meter, op) + (source == BUFFER_RETURNED)};
  buffer.freed = is_on_stack ? scope->stack_end : is_owned ? release_step(meter, node) : usage->end;
  find_uses(meter, value, &buffer);

  usage->unknown_sizes += bytes == BYTES_UNKNOWN;
  if (bytes == BYTES_UNKNOWN)
    doubt(meter, DOUBT_SIZE, op);
  else if (bytes && scope->is_parallel)
    doubt(meter, DOUBT_PARALLEL, op);
  else if (bytes && (is_on_stack ? scope->stack_grows : scope->repeats && !is_owned))
    doubt(meter, is_on_stack ? DOUBT_STACK : DOUBT_LOOP, op);

  if (is_owned && bytes > 0) {
    meter->bytes[node->index] = bytes;
    VEC_PUSH(&meter->ctx->scratch, &meter->owned, (Owned){node, buffer});
  } else if (!is_owned && !is_on_stack) {
    usage->left = bytes_add(usage->left, bytes);
  }
  return buffer;
}

static uint32_t *arena_of(const Meter *meter, const Value *value) {
  return &meter->arenas[lifetime_of(meter->lifetimes, value)->node->index];
}

static void add_allocation(Meter *meter, const Value *value) {
  Usage *usage = meter->usage;
  bool is_arena = value->op->result_count == 1 && value_is_arena(meter->layout, value);
  BufferUsage buffer = new_buffer(meter, value, BUFFER_ALLOCATED,
                                  buffer_type_bytes(meter->ctx, meter->layout, value->type));
  usage->allocations += !buffer.is_on_stack;
  VEC_PUSH(&meter->ctx->arena, is_arena ? &usage->arenas : &usage->buffers, buffer);
  *arena_of(meter, value) = is_arena ? usage->arenas.count : 0;
}

static void add_packed(const Meter *meter, Op *view, uint32_t number) {
  const BufferUsage *arena = &meter->usage->arenas.items[number - 1];
  const Type *type = view->results->type;
  BufferUsage buffer = {view,
                        type,
                        buffer_content_bytes(meter->layout, type),
                        .is_on_stack = arena->is_on_stack,
                        .allocated = clamp(step_at(meter, view), 0, arena->freed),
                        .freed = arena->freed,
                        .arena = number};
  is_fixed_view(meter->layout, view, &buffer.offset);
  find_uses(meter, view->results, &buffer);
  VEC_PUSH(&meter->ctx->arena, &meter->usage->buffers, buffer);
}

// The arena is there for the whole run. Gives its bytes.
static int64_t add_lasting_arena(const Meter *meter, const Value *value, BufferSource source) {
  Usage *usage = meter->usage;
  int64_t bytes = buffer_content_bytes(meter->layout, value->type);
  VEC_PUSH(&meter->ctx->arena, &usage->arenas,
           (BufferUsage){value->op ? value->op : usage->unit, value->type, bytes, source,
                         .allocated = 1, .freed = usage->end});
  *arena_of(meter, value) = usage->arenas.count;
  return bytes;
}

static void add_workspaces(const Meter *meter) {
  Usage *usage = meter->usage;
  const Block *entry = op_body(usage->unit, 0);
  for (uint32_t i = 0; i < entry->arguments.count; i++) {
    const Value *argument = block_argument(entry, i);
    if (function_argument_attr(usage->unit, i, WORKSPACE_ATTRIBUTE) &&
        type_is_memref(argument->type) &&
        buffer_content_bytes(meter->layout, argument->type) != BYTES_UNKNOWN)
      usage->workspace_bytes =
          bytes_add(usage->workspace_bytes, add_lasting_arena(meter, argument, BUFFER_WORKSPACE));
  }
}

// A global that has no views is itself the buffer, each time that it is named.
static void add_global(Meter *meter, const Value *value) {
  Op *op = value->op;
  const Op *global = op_named_global(&meter->lifetimes->graph->summaries->symbols, op);
  if (!global || !op_attribute(global, ARENA_ATTRIBUTE) ||
      buffer_content_bytes(meter->layout, value->type) == BYTES_UNKNOWN)
    return;
  void **known = ptr_map_slot(&meter->ctx->scratch, &meter->globals, global);
  if (!*known) {
    meter->usage->global_bytes =
        bytes_add(meter->usage->global_bytes, add_lasting_arena(meter, value, BUFFER_GLOBAL));
    *known = arena_copy(&meter->ctx->scratch, arena_of(meter, value), sizeof(uint32_t));
  }
  uint32_t number = *(const uint32_t *)*known;
  bool has_views = false;
  int64_t offset = 0;
  FOR_EACH_USE (use, value)
    has_views |= is_fixed_view(meter->layout, use->op, &offset);
  *arena_of(meter, value) = has_views ? number : 0;
  if (!has_views)
    add_packed(meter, op, number);
}

static int compare_owned(const void *a, const void *b) {
  const Owned *left = a, *right = b;
  if (left->buffer.bytes != right->buffer.bytes)
    return left->buffer.bytes > right->buffer.bytes ? -1 : 1;
  return (left->node->index > right->node->index) - (left->node->index < right->node->index);
}

// The largest allocation goes first, so each heir is visited once.
static void add_heirs(Meter *meter) {
  Arena *scratch = &meter->ctx->scratch;
  bulk_sort(scratch, meter->owned.items, meter->owned.count, sizeof(Owned), compare_owned);
  VEC(const BufferNode *) pending = {0};
  for (uint32_t i = 0; i < meter->owned.count; i++) {
    BufferUsage buffer = meter->owned.items[i].buffer;
    buffer.source = BUFFER_HANDED_ON;
    VEC_PUSH(scratch, &pending, meter->owned.items[i].node);
    while (pending.count) {
      guard_poll(scratch->guard);
      BufferNodeVec heirs = meter->releases.of_node[VEC_POP(&pending)->index].heirs;
      for (uint32_t k = 0; k < heirs.count; k++) {
        const BufferNode *heir = heirs.items[k];
        if (meter->bytes[heir->index])
          continue;
        meter->bytes[heir->index] = buffer.bytes;
        buffer.allocated = step_of(heir->defined);
        buffer.freed = position_later(buffer.allocated, release_step(meter, heir));
        find_uses(meter, heir->value, &buffer);
        VEC_PUSH(&meter->ctx->arena, &meter->usage->buffers, buffer);
        VEC_PUSH(scratch, &pending, heir);
      }
    }
  }
}

// Calls

static const BufferNode *root_of(const Meter *meter, const Value *value) {
  return type_is_buffer(value->type)
             ? meter->releases.roots[lifetime_of(meter->lifetimes, value)->node->index]
             : NULL;
}

// Results that are certain to lie in one allocation count once.
static void add_results(Meter *meter, Op *call, const int64_t *result_bytes) {
  int64_t *bytes = ARENA_ARRAY(&meter->ctx->scratch, int64_t, call->result_count);
  for (uint32_t i = 0; i < call->result_count; i++) {
    const BufferNode *root = root_of(meter, &call->results[i]);
    int64_t *shared = &bytes[root && root->op == call ? root->value->index : i];
    if (root && *shared != BYTES_UNKNOWN)
      *shared =
          result_bytes[i] == BYTES_UNKNOWN ? BYTES_UNKNOWN : bytes_max(*shared, result_bytes[i]);
  }
  for (uint32_t i = 0; i < call->result_count; i++)
    if (bytes[i])
      VEC_PUSH(&meter->ctx->arena, &meter->usage->buffers,
               new_buffer(meter, &call->results[i], BUFFER_RETURNED, bytes[i]));
}

static void add_call(Meter *meter, Op *op, const Callee *callee) {
  Usage *usage = meter->usage;
  const Usage *inner = callee->usage;
  const Scope *scope = &meter->scopes[op->block->id];
  if (inner->doubt.op && !usage->doubt.op)
    usage->doubt = (Doubt){inner->doubt.op, inner->doubt.kind, true};
  if (inner->static_bytes && !ptr_map_get(&meter->counted, inner)) {
    *ptr_map_slot(&meter->ctx->scratch, &meter->counted, inner) = op;
    usage->static_bytes = bytes_add(usage->static_bytes, inner->static_bytes);
  }
  // The caller has counted the workspaces that it passes.
  int64_t passed = callee->is_called ? inner->workspace_bytes : 0;
  if (inner->peak.bytes > passed) {
    VEC_PUSH(&meter->ctx->arena, &usage->calls,
             (CallUsage){op, inner->unit, step_at(meter, op),
                         bytes_max(inner->peak.bytes - passed - inner->static_bytes, 0),
                         bytes_max(inner->lower_bound.bytes - passed, 0), inner->left});
    usage->left = bytes_add(usage->left, inner->left);
    if (!callee->is_called || scope->is_parallel)
      doubt(meter, callee->is_called ? DOUBT_PARALLEL : DOUBT_CALLBACK, op);
    else if (inner->left && scope->repeats)
      doubt(meter, DOUBT_LOOP, op);
  }
  if (callee->is_called)
    add_results(meter, op, inner->result_bytes);
}

// The global arenas of callees take room before and after their calls too. Two callees may lead to
// the same one, so the sum stops at the size of all that there are.
static void add_globals_of_callees(const Meter *meter, int64_t all_globals) {
  Usage *usage = meter->usage;
  int64_t others = all_globals - usage->global_bytes;
  int64_t bytes = usage->static_bytes < others ? usage->static_bytes : others;
  usage->static_bytes = usage->global_bytes + bytes_max(bytes, 0);
  if (bytes <= 0)
    return;
  const Type *type = type_memref(meter->ctx, 1, &bytes, type_integer(meter->ctx, 8), NULL, NULL);
  VEC_PUSH(
      &meter->ctx->arena, &usage->arenas,
      (BufferUsage){usage->unit, type, bytes, BUFFER_GLOBAL, .allocated = 1, .freed = usage->end});
}

static PtrMap operands_freed_by_callees(const Meter *meter, const BufferGraph *graph) {
  PtrMap freed = {0};
  for (uint32_t i = 0; i < graph->calls.count; i++) {
    Op *call = graph->calls.items[i];
    for (const Callee *at = ptr_map_get(meter->callees, call); at; at = at->next)
      for (uint32_t k = 0; at->is_called && at->usage->frees_argument && k < call->operand_count;
           k++)
        if (at->usage->frees_argument[k])
          *ptr_map_slot(&meter->ctx->scratch, &freed, &call->operands[k]) = call;
  }
  return freed;
}

static void describe_for_callers(const Meter *meter) {
  Usage *usage = meter->usage;
  const Type *type = function_type(usage->unit);
  usage->result_bytes = ARENA_ARRAY(&meter->ctx->arena, int64_t, type->results.count);
  usage->frees_argument = ARENA_ARRAY(&meter->ctx->arena, bool, type->inputs.count);
  const OpVec *returns = &meter->lifetimes->graph->returns;
  for (uint32_t r = 0; r < returns->count; r++)
    for (uint32_t i = 0; i < type->results.count; i++) {
      const BufferNode *root = root_of(meter, op_operand(returns->items[r], i));
      if (root)
        usage->result_bytes[i] = bytes_max(usage->result_bytes[i], meter->bytes[root->index]);
    }
  for (uint32_t i = 0; i < type->inputs.count; i++) {
    const BufferNode *node = root_of(meter, block_argument(op_body(usage->unit, 0), i));

    usage->frees_argument[i] = node && argument_is_consumed(&meter->releases, node);
  }
}

// The walk

static void add_copy(const Meter *meter, Op *op) {
  Usage *usage = meter->usage;
  Copying copy = op_copying(meter->ctx, meter->layout, op);
  if (!copy.type)
    return;
  VEC_PUSH(
      &meter->ctx->arena, &usage->copies,
      (CopyUsage){op, copy.type, copy.bytes, is_in_loop(meter, op->block), step_at(meter, op)});
  usage->bytes_copied = bytes_add(usage->bytes_copied, copy.bytes);
  usage->unknown_sizes += copy.bytes == BYTES_UNKNOWN;
}

// Bufferizing may yet add a copy for a tensor that an op takes. A function may return one, and a
// buffer of one that nothing writes needs no copy.
static void measure_operands(const Meter *meter, const Op *op) {
  if (op_has(op, OP_RETURN_LIKE) ||
      (op_has(op, OP_PURE) && op->operand_count == 1 && op_property(op, "read_only")))
    return;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_tensor_like(op_operand_type(op, i)))
      doubt(meter, DOUBT_TENSORS, op);
}

static void measure_result(Meter *meter, const Value *result) {
  Op *op = result->op;
  // A tensor that only stands for a buffer, as at the edge of a function, is no work left undone.
  if (type_is_tensor_like(result->type) &&
      !(op->operand_count && (op_operand_marks(op, 0) & MARK_EXPOSED)))
    doubt(meter, DOUBT_TENSORS, op);
  if (!type_is_buffer(result->type))
    return;
  const BufferNode *node = lifetime_of(meter->lifetimes, result)->node;
  uint32_t arena = op->operand_count && type_is_buffer(op_operand_type(op, 0))
                       ? *arena_of(meter, op_operand(op, 0))
                       : 0;
  int64_t offset = 0;
  if (value_is_allocation(result))
    add_allocation(meter, result);
  else if (arena && is_fixed_view(meter->layout, op, &offset))
    add_packed(meter, op, arena);
  else if (op_result_marks(op, result->index) & MARK_GLOBAL)
    add_global(meter, result);
  else if (op_is_unknown_code(op) && op_flow(op) == FLOW_UNKNOWN && node->viewed == node &&
           (node->origins & ORIGINS_UNSTATED) && !op_result_marks(op, result->index))
    doubt(meter, DOUBT_UNKNOWN_OP, op);
}

// Lowering a loop to branches loses its scope, so only an op that runs once bounds the stack.
static Scope scope_within(const Meter *meter, const Op *op) {
  Scope scope = meter->scopes[op->block->id];
  uint32_t end = step_of(op_interval(meter->order, op).end);
  if (scope.has_entries && op_has_unknown_regions(op) &&
      (op_parent(op) == meter->order->root || symbol_name(op)))
    return (Scope){.stack_end = end, .has_entries = true};
  scope.has_entries = false;
  scope.is_parallel |= !op_runs_regions_once(op) && !op_is_sequential_loop(op);
  if (op_runs_regions_once(op) && op_has(op, OP_ALLOCA_SCOPE)) {
    scope.stack_grows = false;
    scope.stack_end = end;
  }
  return scope;
}

static void measure_regions(Meter *meter, const Op *holder, Scope around) {
  for (uint32_t i = 0; i < holder->region_count; i++)
    FOR_EACH_BLOCK_IN_ORDER(at, meter->order, holder->regions[i]) {
      Scope *scope = &meter->scopes[at->block->id];
      *scope = around;
      if (at->loop || (at->is_irregular && at->cycle->region == holder->regions[i]))
        scope->repeats = scope->stack_grows = true;
      FOR_EACH_OP (op, at->block) {
        guard_poll(&meter->ctx->guard);
        add_copy(meter, op);
        measure_operands(meter, op);
        for (const Callee *callee = ptr_map_get(meter->callees, op); callee; callee = callee->next)
          add_call(meter, op, callee);
        for (uint32_t k = 0; k < op->result_count; k++)
          measure_result(meter, &op->results[k]);
        if (!op->region_count || op_has(op, OP_ISOLATED))
          continue;
        Scope inside = scope_within(meter, op);
        if (!inside.has_entries && op_has_unknown_regions(op) && op_gives_buffers_to_regions(op))
          doubt(meter, DOUBT_UNKNOWN_OP, op);
        measure_regions(meter, op, inside);
      }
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

static Peak find_peak(const Meter *meter, bool as_allocated) {
  const Usage *usage = meter->usage;
  Total *changes = ARENA_ARRAY(&meter->ctx->scratch, Total, usage->end + 2), held = 0, most = 0;
  for (uint32_t i = 0; i < usage->buffers.count; i++) {
    const BufferUsage *buffer = &usage->buffers.items[i];
    if (!as_allocated)
      hold(changes, buffer->bytes, buffer->first_use, buffer->last_use);
    else if (!buffer->arena)
      hold(changes, buffer->bytes, buffer->allocated, buffer->freed);
  }
  for (uint32_t i = 0; as_allocated && i < usage->arenas.count; i++) {
    const BufferUsage *arena = &usage->arenas.items[i];
    hold(changes, arena->bytes, arena->allocated, arena->freed);
  }
  for (uint32_t i = 0; i < usage->calls.count; i++) {
    const CallUsage *call = &usage->calls.items[i];
    hold(changes, as_allocated ? call->peak : call->lower_bound, call->position, call->position);
    hold(changes, as_allocated ? call->left : 0, call->position + 1, usage->end);
  }
  Peak peak = {0};
  for (uint32_t position = 0; position <= usage->end; position++) {
    held += changes[position];
    if (held > most) {
      most = held;
      peak.position = position;
    }
  }
  peak.bytes = most > INT64_MAX ? INT64_MAX : (int64_t)most;
  if (most)
    peak.op = order_op_at(meter->order, (peak.position + 1) * MOMENTS_PER_OP);
  return peak;
}

Usage usage_of_unit(Summaries *summaries, Op *unit, const PtrMap *callees, int64_t all_globals) {
  Context *ctx = summaries->ctx;
  Arena *scratch = &ctx->scratch;
  ArenaMark mark = arena_mark(scratch);
  Order *order = order_of(ctx, unit, UNREACHABLE_LAST);
  BufferGraph *graph = buffer_graph(summaries, order);
  Usage usage = {unit, step_of(op_interval(order, unit).end)};
  Meter meter = {ctx,
                 &usage,
                 callees,
                 data_layout_at(ctx, unit),
                 order,
                 lifetimes_of(graph),
                 .scopes = ARENA_ARRAY(scratch, Scope, order->counts.blocks),
                 .bytes = ARENA_ARRAY(scratch, int64_t, graph->nodes.count),
                 .arenas = ARENA_ARRAY(scratch, uint32_t, graph->nodes.count)};
  PtrMap freed = operands_freed_by_callees(&meter, graph);
  // An op that goes on using a buffer frees it only later.
  meter.releases = find_releases(graph, &freed, MARK_ASYNC);
  if (op_has(unit, OP_FUNCTION))
    add_workspaces(&meter);
  measure_regions(&meter, unit,
                  (Scope){.stack_end = usage.end, .has_entries = op_has(unit, OP_SYMBOL_TABLE)});
  add_heirs(&meter);
  add_globals_of_callees(&meter, all_globals);
  if (op_has(unit, OP_FUNCTION))
    describe_for_callers(&meter);
  if (usage.buffers.count || usage.arenas.count || usage.calls.count) {
    usage.peak = find_peak(&meter, true);
    usage.lower_bound = find_peak(&meter, false);
    // Views of an arena may overlap while they all seem to be in use.
    if (usage.lower_bound.bytes > usage.peak.bytes)
      usage.lower_bound.bytes = usage.peak.bytes;
  }
  arena_rewind(scratch, mark);
  return usage;
}
