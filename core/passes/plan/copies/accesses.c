#include "core/passes/plan/copies/accesses.h"

#include "core/buffers/emit.h"
#include "core/buffers/overwriting.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/layout.h"
#include "core/ir/signature.h"
#include "core/passes/plan/copies/callees.h"
#include "core/passes/plan/copies/nests.h"
#include "core/passes/plan/copies/search.h"
#include "core/support/sweep.h"

// Values

static const Window *window_of_value(const void *data, const Value *value) {
  return type_is_buffer(value->type) ? view_of(data, value)->window : NULL;
}

static const Window *own_window(const Accesses *accesses, const Value *value) {
  return window_root(accesses->ctx, WINDOW_ANY, LAST_POSITION, value->type);
}

static bool type_shows_distinct_elements(Context *ctx, const Type *type) {
  if (!type_is_memref(type) || type->rank == UNRANKED || !type->layout)
    return type_is_memref(type) && type->rank != UNRANKED;
  const Attr *strides = memref_strides(ctx, type);
  if (!strides || strides->count == 1)
    return strides && strides->ints[0] != 0 && strides->ints[0] != DYNAMIC;
  const Attr *from_start = attr_strided(ctx, strides->ints, strides->count, 0);
  return memref_extent(ctx, type_with_layout(ctx, type, from_start)) != DYNAMIC;
}

static View view_through(Accesses *accesses, const Op *op) {
  Value *parent = op_operand(op, 0);
  const View *source = view_of(accesses, parent);
  const Type *type = op->results->type;
  Marks kind = op_operand_marks(op, 0);
  const Slice *slice = kind & MARK_SLICED ? slice_of_op(accesses->ctx, op) : NULL;
  View view = {source->storage ? source->storage : &accesses->outside};
  bool repeats = slice && slice_may_repeat(slice);
  view.may_repeat = repeats || source->may_repeat;
  if (!source->window || !type_is_memref(type) || op->result_count > 1 ||
      !(kind & (MARK_SAME | MARK_RESHAPED | MARK_SLICED)) || repeats ||
      type->element != parent->type->element || type->memory_space != parent->type->memory_space ||
      !op->info->row->view_type) {
    view.window = own_window(accesses, op->results);
    view.is_distinct = type_shows_distinct_elements(accesses->ctx, type);
    return view;
  }
  view.window = slice ? window_sliced(accesses->windows, source->window, parent->type, slice)
                      : source->window;
  if ((kind & MARK_RESHAPED) || (slice && type->rank != parent->type->rank))
    view.window = window_reshaped(accesses->windows, view.window, type);
  view.parent = parent;
  view.is_whole = source->is_whole && !slice;
  view.is_plain = source->is_plain;
  view.is_distinct = source->is_distinct || type_shows_distinct_elements(accesses->ctx, type);
  return view;
}

void accesses_add_view(Accesses *accesses, Op *op) {
  order_adopt(accesses->order, op);
  View view = view_through(accesses, op);
  op->results->id = accesses->views.count;
  VEC_PUSH(&accesses->ctx->scratch, &accesses->views, view);
}

// One whose contents are undefined, and which another of its kind can stand for.
static bool is_plain_allocation(Context *ctx, const Op *op) {
  const Type *type = op->results->type;
  return op_only_allocates(op) && type_is_memref(type) && type->rank != UNRANKED && !type->layout &&
         !type_is_buffer(type->element) && op->operand_count == type_dynamic_dims(type) &&
         (op_result_marks(op, 0) == MARK_STACK || op_is_allocation(ctx, op));
}

static bool is_in_opaque_op(const Accesses *accesses, const Op *op) {
  do
    op = op_parent(op);
  while (op != accesses->function && !op_is_opaque(accesses->graph, op));
  return op != accesses->function;
}

static View define_view(Accesses *accesses, const BufferNode *node) {
  Arena *scratch = &accesses->ctx->scratch;
  Op *op = node->op;
  if (op && op_is_view(op) && node->value == op->results)
    return view_through(accesses, op);
  View view = {&accesses->outside, .window = own_window(accesses, node->value),
               .is_distinct = type_shows_distinct_elements(accesses->ctx, node->value->type)};
  const Op *global = op && (node->origins & ORIGIN_CONSTANT)
                         ? op_named_global(&accesses->graph->summaries->symbols, op)
                         : NULL;
  const Attr *constant = global ? op_property(global, "initial_value") : NULL;
  view.is_whole = op && node->is_new && is_plain_allocation(accesses->ctx, op) &&
                  !is_in_opaque_op(accesses, op);
  view.is_plain = view.is_whole || constant;
  if (view.is_plain)
    view.storage =
        arena_copy(scratch, &(Storage){.allocation = constant ? NULL : op, .constant = constant},
                   sizeof(Storage));
  if (view.is_whole)
    VEC_PUSH(scratch, &accesses->allocations, view.storage);
  return view;
}

bool views_are_same(const Accesses *accesses, const Value *a, const Value *b) {
  return a == b || (view_of(accesses, a)->window == view_of(accesses, b)->window &&
                    a->type->rank == b->type->rank);
}

// In a buffer with unknown strides, two indices may name one element.
bool views_are_disjoint(const Accesses *accesses, const Value *a, const Value *b) {
  const View *first = view_of(accesses, a), *second = view_of(accesses, b);
  return first->is_plain && second->is_plain &&
         windows_disjoint(accesses->windows, first->window, second->window, LAST_POSITION);
}

// Escapes

bool op_is_opaque(const BufferGraph *graph, const Op *op) {
  if (!op->region_count)
    return false;
  return op_flow(op) == FLOW_UNKNOWN || op_has(op, OP_ISOLATED) ||
         (op_flow(op) == FLOW_PARALLEL &&
          last_position_in(&graph->unknown_accesses, op_interval(graph->order, op)));
}

static void escape(const Accesses *accesses, const BufferNode *node, Op *op) {
  Storage *storage = node->value && op ? view_of(accesses, node->value)->storage : NULL;
  if (!storage || !storage->allocation)
    return;
  Block *home = storage->allocation->block;
  Op *at = op_ancestor_in(op, home);
  at = at ? at : home->last;
  if (!storage->escape || start_of(accesses, at) < start_of(accesses, storage->escape))
    storage->escape = at;
}

// Beyond the escapes that the graph has, there are the uses and views that this stage cannot
// follow.
static void find_escapes(Accesses *accesses) {
  const BufferGraph *graph = accesses->graph;
  SWEEP (i, &accesses->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    escape(accesses, node, node->first_escape);
    for (const Edge *edge = node->targets; edge && node->value; edge = edge->next_target)
      if (edge->kind == EDGE_VIEW &&
          view_of(accesses, edge->to->value)->storage != view_of(accesses, node->value)->storage)
        escape(accesses, node, edge->to->op);
  }
}

// Lists

void access_link(MemoryAccess *access, Storage *storage, MemoryAccess *after) {
  MemoryAccess **from = after ? &after->next : &storage->first;
  storage->fuel += access->storage ? 0 : FUEL_PER_ACCESS;
  access->storage = storage;
  access->prev = after;
  access->next = *from;
  *(access->next ? &access->next->prev : &storage->last) = access;
  *from = access;
  search_add(access);
}

void access_unlink(MemoryAccess *access) {
  Storage *storage = access->storage;
  *(access->prev ? &access->prev->next : &storage->first) = access->next;
  *(access->next ? &access->next->prev : &storage->last) = access->prev;
  search_remove(access);
  storage->has_lost_accesses = true;
}

static void append_unnamed(Accesses *accesses, Storage *storage, Op *op, MemoryAccessFlags flags) {
  MemoryAccess *access = ARENA_NEW(&accesses->ctx->scratch, MemoryAccess);
  *access = (MemoryAccess){.op = op, .flags = flags};
  access_link(access, storage, storage->last);
}

static Storage *storage_at(Accesses *accesses, const Value *value, const Op *op) {
  Storage *storage = view_of(accesses, value)->storage;
  bool has_escaped = storage && storage->escape &&
                     (start_of(accesses, op) >= start_of(accesses, storage->escape) ||
                      start_of(accesses, op) < start_of(accesses, storage->allocation));
  return !storage || has_escaped ? &accesses->outside : storage;
}

// What ops do

static void add_overwrite(Accesses *accesses, Overwrite found) {
  Arena *scratch = &accesses->ctx->scratch;
  found.target->flags |= MEMORY_DISCARDS;
  found.target->overwrite = arena_copy(scratch, &found, sizeof found);
  VEC_PUSH(scratch, &accesses->overwrites, found.target->overwrite);
}

static void describe_overwrite(Accesses *accesses, Op *op, MemoryAccess *operands) {
  Context *ctx = accesses->ctx;
  Marks *marks = ARENA_ARRAY(&ctx->scratch, Marks, op->operand_count);
  Overwriting found = op_overwriting(ctx, op, marks);
  if (!found.target || !type_is_memref(found.target->value->type) ||
      (found.is_copy && !type_is_memref(op_operand_type(op, 0))))
    return;
  MemoryAccess *target = &operands[use_index(found.target)];
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (operands[i].storage && &operands[i] != target &&
        (marks[i] & marks[use_index(found.target)] & MARK_ELEMENTWISE) &&
        (found.is_copy || type_same_shape(op_operand_type(op, i), found.target->value->type)))
      operands[i].flags |= MEMORY_IN_STEP;
  bool is_copy = found.is_copy && !view_of(accesses, found.target->value)->may_repeat;
  add_overwrite(accesses,
                (Overwrite){op, target, operands, op->operand_count, is_copy, found.filler});
}

// The summary has the last word on which operands are written.
static void describe_call(Accesses *accesses, Op *op, MemoryAccess *operands) {
  const CalleeAccesses *callee = accesses_of_callee(accesses->calls, op);
  if (!callee || callee->target == NO_INDEX)
    return;
  MemoryAccess *target = &operands[callee->target];
  for (MemoryAccess *access = operands; access != ITEMS_AFTER(operands, op->operand_count);
       access++)
    if (((access->flags & MEMORY_WRITES) != 0) != (access == target))
      return;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (operands[i].storage && callee->arguments[i].is_in_step)
      operands[i].flags |= MEMORY_IN_STEP;
  add_overwrite(accesses, (Overwrite){op, target, operands, op->operand_count});
}

// The uses are those of the nest's loads and of its store, in order.
static void record_nest(Accesses *accesses, Op *nest, Op *store, const BufferUse *uses,
                        uint32_t count) {
  MemoryAccess *all = ARENA_ARRAY(&accesses->ctx->scratch, MemoryAccess, count), *next = all;
  bool has_stored = false;
  for (const BufferUse *use = uses; use != ITEMS_AFTER(uses, count); use++) {
    has_stored |= use->op == store;
    if (use->op != store)
      *next++ = (MemoryAccess){
          .op = nest,
          .use = use->op->operands,
          .flags = !has_stored && nest_load_is_aligned(use->op, store) ? MEMORY_IN_STEP : 0};
  }
  *next = (MemoryAccess){.op = nest, .use = &store->operands[1], .flags = MEMORY_WRITES};
  for (MemoryAccess *access = all; access <= next; access++) {
    Storage *storage = storage_at(accesses, accessed_value(access), nest);
    access_link(access, storage, storage->last);
  }
  Value *stored = op_operand(store, 0);
  // Unlike a copy, a nest may write a buffer that overlaps itself. That then holds other values.
  bool is_copy = count == 2 && view_of(accesses, accessed_value(next))->is_distinct &&
                 (all->flags & MEMORY_IN_STEP) && stored->op == all->use->op &&
                 value_has_one_use(stored);
  // A fill may be repeated for each copy of it. Only dead code can make one large.
  bool is_fill =
      count == 1 && !is_defined_in(stored, nest) && nest->last_id - nest->id < SEARCH_LIMIT;
  add_overwrite(accesses, (Overwrite){nest, next, all, count, is_copy, is_fill ? stored : NULL});
}

// The target goes last, so that the other operands' accesses do not see it discarded.
static void record_uses(Accesses *accesses, Op *op, const BufferUse *uses, uint32_t count) {
  Arena *scratch = &accesses->ctx->scratch;
  MemoryAccess *operands = NULL;
  for (Marks writes = 0; writes <= MARK_WRITE; writes += MARK_WRITE)
    for (const BufferUse *use = uses; use != ITEMS_AFTER(uses, count); use++) {
      if (!use->operand || !(use->marks & (MARK_READ | MARK_WRITE | MARK_FREE)) ||
          (use->marks & MARK_WRITE) != writes)
        continue;
      Storage *storage = storage_at(accesses, use->operand->value, op);
      if ((use->marks & MARK_FREE) && storage->allocation) {
        VEC_PUSH(scratch, &storage->frees, op);
      } else if (use->marks & MARK_FREE) {
        append_unnamed(accesses, &accesses->outside, op, MEMORY_WRITES);
      } else {
        operands = operands ? operands : ARENA_ARRAY(scratch, MemoryAccess, op->operand_count);
        MemoryAccess *access = &operands[use_index(use->operand)];
        *access = (MemoryAccess){
            .op = op, .use = use->operand, .flags = use->marks & MARK_WRITE ? MEMORY_WRITES : 0};
        access_link(access, storage, storage->last);
      }
    }
  if (operands && op_has(op, OP_PURE))
    describe_overwrite(accesses, op, operands);
  else if (operands)
    describe_call(accesses, op, operands);
}

// A tensor may stand for a buffer that has not been found yet.
static bool reaches_outside(const Accesses *accesses, const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_tensor_like(op_operand_type(op, i)))
      return true;
  const Summary *callee = summary_of_call(accesses->graph->summaries, op);
  return callee
             ? callee->effects || callee->contents
             : op_is_opaque(accesses->graph, op) || op_is_unknown_code(op) || op_has(op, OP_WAITS);
}

// Calls `visit` for each op in order, with its uses. An opaque op has all the uses that are in it,
// and with `joins_nests` so has a loop nest that overwrites a buffer.
typedef void OpVisitor(Accesses *accesses, Op *op, const BufferUse *uses, uint32_t count);

static void visit_ops(Accesses *accesses, OpVisitor *visit, bool joins_nests) {
  const BufferGraph *graph = accesses->graph;
  Interval all = op_interval(accesses->order, accesses->function);
  uint32_t next = 0;
  for (Position at = all.start + MOMENTS_PER_OP; at < all.end; at += MOMENTS_PER_OP) {
    guard_poll(&accesses->ctx->guard);
    Op *op = order_op_at(accesses->order, at);
    if (start_of(accesses, op) != at)
      continue;
    if (op_is_opaque(accesses->graph, op) || (joins_nests && nest_store(accesses->ctx, op)))
      at = end_of(accesses, op) - MOMENT_RESULT;
    uint32_t first = next;
    while (next < graph->buffer_use_count && start_of(accesses, graph->uses.items[next].op) <= at)
      next++;
    visit(accesses, op, graph->uses.items + first, next - first);
  }
}

static void find_unclear_uses(Accesses *accesses, Op *op, const BufferUse *uses, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (op_is_opaque(accesses->graph, op) ||
        (op_has(op, OP_CALL) && (uses[i].node->fates & FATE_WIDENED)) ||
        ((uses[i].marks & MARK_FREE) && !op_only_frees(op)) ||
        (uses[i].operand && !op_has(op, OP_CALL) &&
         !op_only_accesses(op, use_index(uses[i].operand))))
      escape(accesses, uses[i].node, op);
}

static void record_op(Accesses *accesses, Op *op, const BufferUse *uses, uint32_t count) {
  Storage *made = op->result_count ? view_of(accesses, op->results)->storage : NULL;
  if (made && made->allocation == op)
    append_unnamed(accesses, made, op, MEMORY_WRITES | MEMORY_DISCARDS);
  // Outside memory gains the allocations that escape, so nothing may move across that point.
  if (reaches_outside(accesses, op) || accesses->is_escape[op->id])
    append_unnamed(accesses, &accesses->outside, op, MEMORY_WRITES);
  if (op_is_opaque(accesses->graph, op))
    return;
  Op *store = count ? nest_store(accesses->ctx, op) : NULL;
  if (store)
    record_nest(accesses, op, store, uses, count);
  else
    record_uses(accesses, op, uses, count);
}

Accesses *accesses_of(const CallPlan *calls, Op *function) {
  Summaries *summaries = calls->summaries;
  Context *ctx = summaries->ctx;
  Order *order = order_of(ctx, function, UNREACHABLE_LAST);
  Accesses *accesses = ARENA_NEW(&ctx->scratch, Accesses);
  *accesses = (Accesses){ctx,
                         function,
                         order,
                         buffer_graph(summaries, order),
                         window_finder(order, window_of_value, accesses),
                         calls};
  accesses->views.items = ARENA_ARRAY(&ctx->scratch, View, order->counts.values);
  accesses->views.count = accesses->views.capacity = order->counts.values;
  SWEEP (i, &ctx->guard, accesses->graph->defined) {
    const BufferNode *node = accesses->graph->defined.items[i];
    if (node->value)
      accesses->views.items[node->value->id] = define_view(accesses, node);
  }
  find_escapes(accesses);
  visit_ops(accesses, find_unclear_uses, false);
  accesses->is_escape = ARENA_ARRAY(&ctx->scratch, bool, order->counts.ops);
  for (uint32_t i = 0; i < accesses->allocations.count; i++)
    if (accesses->allocations.items[i]->escape)
      accesses->is_escape[accesses->allocations.items[i]->escape->id] = true;
  visit_ops(accesses, record_op, true);
  for (uint32_t i = 0; i < accesses->allocations.count; i++) {
    Storage *storage = accesses->allocations.items[i];
    if (storage->escape)
      append_unnamed(accesses, storage, storage->escape, MEMORY_WRITES);
  }
  return accesses;
}

// Questions

bool access_only_discards(const Accesses *accesses, const MemoryAccess *access) {
  const Op *op = access->op, *next = access->next ? access->next->op : NULL;
  return (access->flags & MEMORY_DISCARDS) && !(access->prev && access->prev->op == op) &&
         !(next && (next == op || (start_of(accesses, next) > start_of(accesses, op) &&
                                   start_of(accesses, next) <= end_of(accesses, op))));
}

bool access_starts_afresh(const Accesses *accesses, const MemoryAccess *access,
                          const Block *block) {
  return access->storage->allocation && access->op->block == block &&
         access_only_discards(accesses, access) &&
         (!access->use || view_of(accesses, accessed_value(access))->is_whole);
}

// After its last access, only another run of the block can reach the storage.
bool is_dead_after(const Accesses *accesses, const MemoryAccess *access, const Block *block) {
  return access_starts_afresh(accesses, access->next ? access->next : access->storage->first,
                              block);
}

// Erasing

static void erase_and_orphan(Accesses *accesses, Op *op) {
  push_inputs(accesses->ctx, op, &accesses->orphans);
  op_erase(op);
}

void overwrite_erase(Accesses *accesses, Overwrite *overwrite) {
  for (uint32_t i = 0; i < overwrite->access_count; i++)
    if (overwrite->accesses[i].storage)
      access_unlink(&overwrite->accesses[i]);
  erase_and_orphan(accesses, overwrite->op);
  overwrite->op = NULL;
}

// If so, its views become orphans.
static bool is_only_freed(Accesses *accesses, const Storage *storage) {
  ValueVec *orphans = &accesses->orphans;
  uint32_t first = orphans->count;
  VEC_PUSH(&accesses->ctx->scratch, orphans, storage->allocation->results);
  for (uint32_t next = first; next < orphans->count; next++)
    FOR_EACH_USE (use, orphans->items[next]) {
      if (!op_is_view(use->op) && !op_only_frees(use->op)) {
        orphans->count = first;
        return false;
      }
      for (uint32_t i = 0; i < use->op->result_count; i++)
        VEC_PUSH(&accesses->ctx->scratch, orphans, &use->op->results[i]);
    }
  return true;
}

void accesses_sweep(Accesses *accesses) {
  for (uint32_t i = 0; i < accesses->allocations.count; i++) {
    const Storage *storage = accesses->allocations.items[i];
    if (storage->has_lost_accesses && storage->first == storage->last &&
        is_only_freed(accesses, storage))
      for (uint32_t k = 0; k < storage->frees.count; k++)
        erase_and_orphan(accesses, storage->frees.items[k]);
  }
  while (accesses->orphans.count) {
    guard_poll(&accesses->ctx->guard);
    Op *op = VEC_POP(&accesses->orphans)->op;
    if (op && op->block && !op->region_count && op_is_unused(op))
      erase_and_orphan(accesses, op);
  }
}
