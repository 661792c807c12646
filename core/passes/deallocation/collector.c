#include "core/passes/deallocation/collector.h"

#include "core/analysis/buffer_graph.h"
#include "core/passes/deallocation/ledger.h"
#include "core/passes/deallocation/runtime.h"
#include "core/support/sweep.h"

// The words of its state. INNER_SLOTS counts the elements that the latest scan found in boxes.
enum { RUNNING, CREDIT, HAS_SLOTS, HAS_LISTS, INNER_SLOTS, GIVEN_OUT };

// A call that may make garbage pays for the scan of this many elements. Larger globals are scanned
// less often, so that a call takes amortised constant time.
enum { CREDIT_PER_CALL = 1024 };

static Pool pool_of(Builder *builder, const Collector *collector, const Op *global, Value *lock) {
  Value *list = emit_global_buffer(builder, global);
  return (Pool){list->type->element->element, list, lock, collector->ledger};
}

Pool emit_collector_pool(Builder *builder, Collector *collector, const Ledger *ledger,
                         const Type *entry, bool is_sheltered) {
  Context *ctx = builder->ctx;
  Builder outside = builder_before(ctx, collector->globals.items[0]);
  collector->ledger = ledger;
  if (!collector->lock)
    collector->lock =
        emit_runtime_global(collector->symbols, &outside, "collector_lock", "memref<i32>");
  void **list = ptr_map_slot(&ctx->arena, &collector->by_entry[is_sheltered], entry);
  if (!*list) {
    *list = emit_private_global(&outside, collector->symbols, str("collector_pool"),
                                pool_list_type(ctx, entry), attr_unit(ctx));
    op_set_attribute(ctx, *list, COLLECTOR_ATTRIBUTE, attr_unit(ctx));
    VEC_PUSH(&ctx->arena, &collector->lists, *list);
  }
  return pool_of(builder, collector, *list, emit_global_buffer(builder, collector->lock));
}

static Value *emit_increase(Builder *builder, Value *state, int64_t word, Value *step) {
  Value *sum = emit_arith(builder, "arith.addi", emit_read(builder, state, word), step);
  emit_write(builder, state, word, sum);
  return sum;
}

// A builder for what runs only if the word is 0, and sets it.
static Builder emit_once(Builder *builder, Value *state, int64_t word) {
  Builder once =
      emit_guarded(builder, emit_is(builder, emit_read(builder, state, word), CMP_EQ, 0));
  emit_write(&once, state, word, emit_index(&once, 1));
  return once;
}

// A builder in loops over all elements, with their indices.
static Builder emit_each_slot(Builder builder, Value *slots, Value ***indices) {
  *indices = ARENA_ARRAY(&builder.ctx->scratch, Value *, (size_t)slots->type->rank);
  for (int32_t dim = 0; dim < slots->type->rank; dim++)
    builder = emit_counted_loop(
        &builder, emit_index_value(&builder, emit_size(&builder, slots, dim)), &(*indices)[dim]);
  return builder;
}

// An unranked buffer has its address in a descriptor on some stack.
bool takes_placeholders(Context *ctx, const Type *box) {
  return type_is_memref(box) && box->rank != UNRANKED && type_is_memref(box->element) &&
         box->element->rank != UNRANKED && memref_strides(ctx, box->element);
}

void emit_placeholders(Builder builder, Builder entry, Value *box) {
  Value *placeholder = emit_placeholder(&entry, box->type->element), **indices = NULL;
  if (has_static_gaps(builder.ctx, box->type))
    box = emit_list_entry(&builder, box, pool_entry_type(builder.ctx, box, true));
  Builder each = emit_each_slot(builder, box, &indices);
  emit_store(&each, placeholder, box, indices);
}

static void emit_enter(Builder *builder, const Collector *collector, Value *state) {
  emit_increase(builder, state, RUNNING, emit_index(builder, 1));
  Builder first = emit_once(builder, state, HAS_SLOTS);
  SWEEP (i, &builder->ctx->guard, collector->filled)
    emit_placeholders(first, first, emit_global_buffer(&first, collector->filled.items[i]));
  first = emit_once(builder, state, HAS_LISTS);
  for (uint32_t i = 0; i < collector->lists.count; i++)
    emit_pool_start(&first, pool_of(&first, collector, collector->lists.items[i], NULL));
}

static Value *emit_entries(Builder *builder, const Op *list) {
  return emit_load(builder, emit_global_buffer(builder, list), NULL);
}

static void emit_marks(Builder builder, const Collector *collector, Value *slots, bool are_marked) {
  Value **indices = NULL;
  guard_poll(&builder.ctx->guard);
  Builder each = emit_each_slot(builder, slots, &indices);
  emit_ledger_mark(&each, collector->ledger, emit_load(&each, slots, indices), are_marked);
}

// Marks all that the globals lead to and sweeps each pool, or else takes the marks away again. Only
// boxes of a higher level can hold a pool's entries, so the highest comes first.
static void emit_scan(Builder *builder, const Collector *collector, Value *state, bool sweeps) {
  for (uint32_t i = 0; i < collector->globals.count; i++)
    emit_marks(*builder, collector, emit_global_buffer(builder, collector->globals.items[i]),
               sweeps);
  for (uint32_t level = collector->levels + 1; level-- > 0;)
    for (uint32_t i = 0; i < collector->lists.count; i++) {
      const Op *list = collector->lists.items[i];
      uint32_t own = levels_of_buffers(op_property(list, "type")->type->element->element);
      if ((own < collector->levels ? own : collector->levels) != level)
        continue;
      if (sweeps)
        emit_pool_sweep(builder, pool_of(builder, collector, list, NULL));
      if (!level || level == collector->levels)
        continue;
      Value *entries = emit_entries(builder, list), **indices = NULL;
      Builder each = emit_each_slot(*builder, entries, &indices);
      Value *box = emit_load(&each, entries, indices);
      emit_marks(each, collector, box, sweeps);
      if (sweeps)
        emit_increase(&each, state, INNER_SLOTS,
                      emit_index_value(&each, emit_element_count(&each, box)));
    }
}

static Value *emit_entry_count(Builder *builder, const Collector *collector) {
  Index count = {0};
  for (uint32_t i = 0; i < collector->lists.count; i++)
    count = emit_sum(builder, count,
                     emit_size(builder, emit_entries(builder, collector->lists.items[i]), 0));
  return count.value;
}

// It is also due when at least half of the entries must be garbage.
static Value *emit_scan_is_due(Builder *builder, const Collector *collector, Value *state,
                               Value *credit) {
  int64_t slots = 0;
  for (uint32_t i = 0; i < collector->globals.count; i++)
    slots += type_element_count(op_property(collector->globals.items[i], "type")->type);
  if (collector->levels == 1 && slots <= CREDIT_PER_CALL)
    return emit_is(builder, credit, CMP_UGE, slots);
  Value *cost = emit_with(builder, "arith.addi", emit_read(builder, state, INNER_SLOTS), slots);
  Value *is_paid = emit_compare(builder, CMP_UGE, credit, cost);
  Value *limit = emit_arith(builder, "arith.addi", cost, cost);
  return emit_arith(builder, "arith.ori", is_paid,
                    emit_compare(builder, CMP_UGE, emit_entry_count(builder, collector), limit));
}

// Other code may free what it was given, and the row of that would mislead the ledger once its
// address is used again.
static void emit_forgetting(Builder *builder, const Collector *collector, Value *state) {
  Value *count = emit_increase(builder, state, GIVEN_OUT, block_argument(builder->block, 1));
  Builder after = emit_guarded(builder, emit_is(builder, count, CMP_NE, 0));
  for (uint32_t i = 0; i < collector->lists.count; i++) {
    const Op *list = collector->lists.items[i];
    if (collector->forgets_all ||
        ptr_map_get(&collector->by_entry[false],
                    op_property(list, "type")->type->element->element) == list)
      emit_pool_forget(&after, pool_of(&after, collector, list, NULL));
  }
}

// Its arguments are the credit and, if any function gives buffers out, a 1 for one that does. With
// no entries, it holds no memory.
static void emit_leave(Builder *builder, const Collector *collector, Value *state) {
  Value *credit = emit_increase(builder, state, CREDIT, block_argument(builder->block, 0));
  if (collector->may_give_out)
    emit_forgetting(builder, collector, state);
  Value *running = emit_increase(builder, state, RUNNING, emit_index(builder, -1));
  // In here `running` is 0, which serves to clear other words too.
  Builder last = emit_guarded(builder, emit_is(builder, running, CMP_EQ, 0));

  Builder scan = emit_guarded(&last, emit_scan_is_due(&last, collector, state, credit));
  emit_write(&scan, state, CREDIT, running);
  emit_write(&scan, state, INNER_SLOTS, running);
  emit_scan(&scan, collector, state, true);
  emit_scan(&scan, collector, state, false);

  Builder empty =
      emit_guarded(&last, emit_is(&last, emit_entry_count(&last, collector), CMP_EQ, 0));
  emit_write(&empty, state, HAS_LISTS, running);
  for (uint32_t i = 0; i < collector->lists.count; i++)
    emit_free(&empty, emit_entries(&empty, collector->lists.items[i]));
}

static Op *emit_locked_function(const Collector *collector, const Op *state, bool leaves) {
  Context *ctx = collector->symbols->ctx;
  Builder outside = builder_before(ctx, collector->globals.items[0]);
  Builder body = {ctx, block_new(ctx), NULL, outside.loc};
  for (int i = 0; leaves && i < 1 + collector->may_give_out; i++)
    block_add_argument(ctx, body.block, type_index(ctx), body.loc);
  Value *lock = emit_global_buffer(&body, collector->lock);
  emit_acquire(&body, lock);
  (leaves ? emit_leave : emit_enter)(&body, collector, emit_global_buffer(&body, state));
  emit_release(&body, lock);
  Op *function = emit_runtime_function(
      collector->symbols, &outside, leaves ? "collector_leave" : "collector_enter", &body, NULL, 0);
  op_set_attribute(ctx, function, COLLECTOR_ATTRIBUTE, attr_unit(ctx));
  return function;
}

void emit_collector_enter(Collector *collector, Op *function) {
  Context *ctx = collector->symbols->ctx;
  if (!collector->enter) {
    Builder outside = builder_before(ctx, collector->globals.items[0]);
    Op *state =
        emit_runtime_global(collector->symbols, &outside, "collector_state", "memref<6xindex>");
    collector->enter = emit_locked_function(collector, state, false);
    collector->leave = emit_locked_function(collector, state, true);
  }
  Builder builder = builder_before(ctx, op_body(function, 0)->first);
  emit_runtime_call(&builder, collector->enter, NULL, 0);
}

void emit_collector_leave(const Collector *collector, Op *function, bool makes_garbage,
                          bool gives_out) {
  FOR_EACH_BLOCK (block, function->regions[0]) {
    if (!op_has(block->last, OP_RETURN_LIKE))
      continue;
    Builder builder = builder_before(collector->symbols->ctx, block->last);
    Value *operands[2] = {emit_index(&builder, makes_garbage ? CREDIT_PER_CALL : 0)};
    if (collector->may_give_out)
      operands[1] = emit_index(&builder, gives_out);
    emit_runtime_call(&builder, collector->leave, operands, 1 + collector->may_give_out);
  }
}
