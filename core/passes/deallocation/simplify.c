// Splits each bufferization.dealloc into groups of operands that may alias, and settles what needs
// no comparison at run time.
#include "core/buffers/lifetimes.h"
#include "core/ir/signature.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/pass.h"

// All the operands of one op that are views of one value.
typedef struct Entry {
  const Lifetime *lifetime;
  Value *freed, *condition; // NULL if it is not freed.
  Value *retained;          // NULL if it is not retained.
  Value *owned;             // What the results for it become.
  uint32_t group;
  struct Entry *next; // In its group.
} Entry;

typedef struct Simplifier {
  const Lifetimes *lifetimes;
  Builder builder;
  VEC(Entry *) entries;
  PtrMap by_base;
} Simplifier;

static Entry *entry_of(Simplifier *simplifier, const Value *buffer) {
  Arena *scratch = &simplifier->builder.ctx->scratch;
  const Value *base = lifetime_of(simplifier->lifetimes, buffer)->base;
  void **slot = ptr_map_slot(scratch, &simplifier->by_base, base);
  if (!*slot) {
    Entry *entry = *slot = ARENA_NEW(scratch, Entry);
    entry->lifetime = lifetime_of(simplifier->lifetimes, base);
    VEC_PUSH(scratch, &simplifier->entries, entry);
  }
  return *slot;
}

// Before a conditional branch, ownership is joined with the branch's condition.
static bool never_holds(const Value *condition) {
  const Op *op = condition->op;
  return condition_is_false(condition) ||
         (op && op_is(op, "arith.andi") &&
          (condition_is_false(op_operand(op, 0)) || condition_is_false(op_operand(op, 1))));
}

static void add_freed(Simplifier *simplifier, Value *buffer, Value *condition) {
  if (never_holds(condition))
    return;
  Entry *entry = entry_of(simplifier, buffer);
  if (!entry->freed)
    entry->freed = value_is_allocation(entry->lifetime->base) ? entry->lifetime->base : buffer;
  entry->condition = condition_or(&simplifier->builder, entry->condition, condition);
}

static int compare_origins(const void *a, const void *b) {
  uint32_t left = (*(Entry *const *)a)->lifetime->facts[BUFFER_FIRST_ORIGIN];
  uint32_t right = (*(Entry *const *)b)->lifetime->facts[BUFFER_FIRST_ORIGIN];
  return (left > right) - (left < right);
}

// Overlapping ranges of origins form a group, and all groups with a foreign member are group 0.
// Gives the first entry of each group.
static Entry **form_groups(const Simplifier *simplifier) {
  Arena *scratch = &simplifier->builder.ctx->scratch;
  uint32_t count = simplifier->entries.count;
  Entry **sorted = arena_copy(scratch, simplifier->entries.items, count * sizeof(Entry *));
  bool *is_foreign = ARENA_ARRAY(scratch, bool, count + 1);
  bulk_sort(scratch, sorted, count, sizeof(Entry *), compare_origins);
  for (uint32_t i = 0, group = 0, reach = 0; i < count; i++) {
    const uint32_t *facts = sorted[i]->lifetime->facts;
    group += facts[BUFFER_FIRST_ORIGIN] > reach;
    reach = facts[BUFFER_LAST_ORIGIN] > reach ? facts[BUFFER_LAST_ORIGIN] : reach;
    sorted[i]->group = group;
    is_foreign[group] |= facts[BUFFER_FOREIGN] != 0;
  }
  Entry **heads = ARENA_ARRAY(scratch, Entry *, count + 1);
  for (uint32_t i = count; i-- > 0;) {
    Entry *entry = simplifier->entries.items[i];
    entry->group = is_foreign[entry->group] ? 0 : entry->group;
    entry->next = heads[entry->group];
    heads[entry->group] = entry;
  }
  return heads;
}

// A buffer that is retained is never freed. If the group retains no other, all that is left of it
// is its condition.
static void settle_retained(Entry *group) {
  Entry *only = NULL;
  for (Entry *entry = group; entry; entry = entry->next) {
    if (entry->retained && only)
      return;
    only = entry->retained ? entry : only;
  }
  if (only && only->freed) {
    only->owned = only->condition;
    only->freed = NULL;
  }
}

static void emit_group(Builder *builder, Entry *group, const Attr *attributes) {
  settle_retained(group);
  OpState state;
  build_begin(builder, &state, "bufferization.dealloc");
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->freed)
      state_extend_group(&state, entry->freed);
  if (!state.operands.count)
    return;
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->freed)
      state_extend_group(&state, entry->condition);
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->retained) {
      state_extend_group(&state, entry->retained);
      state_add_result(&state, type_integer(builder->ctx, 1));
    }
  state_set_all(&state, attributes);
  Value *result = build_end(builder, &state)->results;
  for (Entry *entry = group; entry; entry = entry->next)
    if (entry->retained)
      entry->owned = condition_or(builder, entry->owned, result++);
}

static void erase_if_unused_view(Op *op) {
  if (!op || !op->block || !op_has(op, OP_PURE) || !op_marked_operands(op, MARK_VIEWED).count)
    return;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].uses)
      return;
  op_erase(op);
}

static void simplify(Context *ctx, const Lifetimes *lifetimes, Op *dealloc) {
  Span buffers = op_operand_group(dealloc, "memrefs");
  Span conditions = op_operand_group(dealloc, "conditions");
  Span retained = op_operand_group(dealloc, "retained");
  Simplifier simplifier = {lifetimes, builder_before(ctx, dealloc)};
  Op **definers = ARENA_ARRAY(&ctx->scratch, Op *, buffers.count);
  for (uint32_t i = 0; i < buffers.count; i++) {
    Value *buffer = op_operand(dealloc, buffers.first + i);
    definers[i] = buffer->op;
    add_freed(&simplifier, buffer, op_operand(dealloc, conditions.first + i));
  }
  for (uint32_t i = 0; i < retained.count; i++) {
    Value *buffer = op_operand(dealloc, retained.first + i);
    Entry *entry = entry_of(&simplifier, buffer);
    entry->retained = entry->retained ? entry->retained : buffer;
  }
  Entry **heads = form_groups(&simplifier);
  for (uint32_t i = 0; i < simplifier.entries.count; i++) {
    guard_poll(&ctx->guard);
    Entry *entry = simplifier.entries.items[i];
    if (heads[entry->group] == entry)
      emit_group(&simplifier.builder, entry, dealloc->attributes);
  }
  for (uint32_t i = 0; i < retained.count; i++)
    replace_with_condition(&simplifier.builder, &dealloc->results[i],
                           entry_of(&simplifier, op_operand(dealloc, retained.first + i))->owned);
  op_erase(dealloc);
  for (uint32_t i = 0; i < buffers.count; i++)
    erase_if_unused_view(definers[i]);
}

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)options;
  const OpInfo *dealloc = op_info(ctx, str("bufferization.dealloc"));
  OpVec found = {0};
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, roots[i])
      if (op->info == dealloc && op != roots[i])
        VEC_PUSH(&ctx->scratch, &found, op);
  const Lifetimes *lifetimes = found.count ? lifetimes_of(ctx, roots[0]) : NULL;
  for (uint32_t i = 0; i < found.count; i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    simplify(ctx, lifetimes, found.items[i]);
    arena_rewind(&ctx->scratch, mark);
  }
}

const Pass buffer_deallocation_simplification_pass = {
    .name = "buffer-deallocation-simplification",
    .summary = "Spare bufferization.dealloc the comparisons that can be decided at compile time",
    .run_together = run,
};
