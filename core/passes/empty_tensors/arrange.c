#include "core/passes/empty_tensors/arrange.h"

#include "core/bufferize/emit.h"
#include "core/passes/empty_tensors/chains.h"
#include "core/support/sweep.h"

// The op before `op` in a chain of ops of its kind, or NULL. Nothing else sees what that one gives.
typedef Op *Previous(const Op *op, const void *data);

static Op *only_feeder(const Op *op, uint32_t operand) {
  const Value *value = op_operand(op, operand);
  return value->op && value->op->info == op->info && value->op->block == op->block &&
                 value_has_one_use(value) && !op_has(op_parent(op), OP_GRAPH_REGIONS)
             ? value->op
             : NULL;
}

// Lists the chain that ends in `op`, from last to first. It is empty if `op` ends none.
static void find_chain(Context *ctx, Op *op, Previous *previous, const void *data, OpVec *chain) {
  chain->count = 0;
  if (!op->result_count || !previous(op, data) ||
      (op->results->uses && op->results->uses->op->info == op->info &&
       previous(op->results->uses->op, data) == op))
    return;
  for (; op; op = previous(op, data)) {
    guard_poll(&ctx->guard);
    VEC_PUSH(&ctx->scratch, chain, op);
  }
}

static bool is_plain(const Type *type) {
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC || type->shape[dim] == 0)
      return false;
  return !type->encoding;
}

static bool is_plain_concat(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (!is_plain(op_operand_type(op, i)))
      return false;
  return is_plain(op->results->type);
}

static Op *previous_concat(const Op *op, const void *data) {
  (void)data;
  Op *previous = only_feeder(op, 0);
  return previous && op_property(previous, "dim")->value == op_property(op, "dim")->value &&
                 is_plain_concat(previous) && is_plain_concat(op)
             ? previous
             : NULL;
}

static void expand_chain(Context *ctx, const OpVec *chain) {
  Op *last = chain->items[0], *first = chain->items[chain->count - 1];
  const Type *type = last->results->type;
  uint32_t rank = (uint32_t)type->rank;
  int64_t along = op_property(last, "dim")->value;
  Index *indices = ARENA_ARRAY(&ctx->scratch, Index, 3 * (size_t)rank);
  Slice slice = {rank, indices, indices + rank, indices + 2 * rank};
  Builder builder = builder_before(ctx, first);
  Value *whole = build_op(&builder, "tensor.empty", NULL, 0, type)->results;
  SWEEP_BACK (link, &ctx->guard, *chain) {
    Op *concat = chain->items[link];
    builder = builder_before(ctx, concat);
    for (uint32_t i = concat != first; i < concat->operand_count; i++) {
      guard_poll(&ctx->guard);
      for (uint32_t dim = 0; dim < rank; dim++) {
        slice.sizes[dim].constant = op_operand_type(concat, i)->shape[dim];
        slice.strides[dim].constant = 1;
      }
      whole = emit_insert_slice(&builder, op_operand(concat, i), whole, &slice);
      slice.offsets[along].constant += slice.sizes[along].constant;
    }
  }
  value_replace_uses(last->results, whole);
  SWEEP (i, &ctx->guard, *chain)
    op_erase(chain->items[i]);
}

bool expand_concat_chains(Context *ctx, const OpVec *concats) {
  OpVec chain = {0};
  bool changed = false;
  SWEEP (i, &ctx->guard, *concats) {
    if (!concats->items[i]->block)
      continue;
    find_chain(ctx, concats->items[i], previous_concat, NULL, &chain);
    if (chain.count)
      expand_chain(ctx, &chain);
    changed |= chain.count > 0;
  }
  return changed;
}

// What one insertion puts where.
typedef struct Part {
  Value *source;
  const Attr *properties, *attributes, *offsets, *sizes;
  Loc loc;
  uint32_t start; // The first op that computes the source.
} Part;

static bool inserts_new_part(const Op *op, Use *const *starts) {
  if (!op_is(op, "tensor.insert_slice") || op->operand_count != 2)
    return false;
  const Attr *strides = op_property(op, "static_strides");
  for (uint32_t dim = 0; dim < strides->count; dim++)
    if (strides->ints[dim] != 1)
      return false;
  const Op *source = op_operand(op, 0)->op, *empty = chain_start(starts, op->operands)->value->op;
  return empty && op_has(empty, OP_EMPTY) && source && source != empty &&
         source->block == op->block && source->id < op->id;
}

static Op *previous_insertion(const Op *op, const void *starts) {
  Op *previous = inserts_new_part(op, starts) ? only_feeder(op, 1) : NULL;
  return previous && inserts_new_part(previous, starts) ? previous : NULL;
}

// The first dimension in which two parts differ, or their rank.
static uint32_t first_difference(const Part *a, const Part *b) {
  uint32_t dim = 0;
  while (dim < a->offsets->count && a->offsets->ints[dim] == b->offsets->ints[dim] &&
         a->sizes->ints[dim] == b->sizes->ints[dim])
    dim++;
  return dim;
}

static int compare_places(const void *first, const void *second) {
  const Part *a = first, *b = second;
  uint32_t dim = first_difference(a, b);
  if (dim == a->offsets->count)
    return 0;
  if (a->offsets->ints[dim] != b->offsets->ints[dim])
    return a->offsets->ints[dim] < b->offsets->ints[dim] ? -1 : 1;
  return a->sizes->ints[dim] < b->sizes->ints[dim] ? -1 : 1;
}

static int compare_starts(const void *a, const void *b) {
  uint32_t x = ((const Part *)a)->start, y = ((const Part *)b)->start;
  return (x > y) - (x < y);
}

// Sorts the parts by time, and tells whether they are disjoint and computed one after another.
// Comparing neighbours finds them disjoint if they are rows that are each cut in the same manner.
static bool sort_parts(Context *ctx, Part *parts, uint32_t count) {
  bulk_sort(&ctx->scratch, parts, count, sizeof *parts, compare_places);
  for (const Part *a = parts, *b = a + 1; b < parts + count; a++, b++) {
    uint32_t dim = first_difference(a, b);
    int64_t end =
        dim < a->offsets->count ? size_add(a->offsets->ints[dim], a->sizes->ints[dim]) : DYNAMIC;
    if (end == DYNAMIC || end > b->offsets->ints[dim])
      return false;
  }
  bulk_sort(&ctx->scratch, parts, count, sizeof *parts, compare_starts);
  for (uint32_t i = 1; i < count; i++)
    if (parts[i - 1].source->op->id >= parts[i].start)
      return false;
  return true;
}

// The nth source to be computed is ready for the nth insertion, since n sources were before that.
static void sort_chain(Context *ctx, const OpVec *chain, Use *const *starts) {
  Part *parts = ARENA_ARRAY(&ctx->scratch, Part, chain->count);
  SWEEP (i, &ctx->guard, *chain) {
    const Op *op = chain->items[i];
    parts[i] = (Part){op_operand(op, 0),
                      op->properties,
                      op->attributes,
                      op_property(op, "static_offsets"),
                      op_property(op, "static_sizes"),
                      op->loc,
                      chain_start(starts, op->operands)->op->id};
  }
  if (!sort_parts(ctx, parts, chain->count))
    return;
  SWEEP (i, &ctx->guard, *chain) {
    Op *op = chain->items[chain->count - 1 - i];
    use_set(op->operands, parts[i].source);
    op->properties = parts[i].properties;
    op->attributes = parts[i].attributes;
    op->loc = parts[i].loc;
  }
}

void sort_insertions(Context *ctx, const OpVec *insertions, Use *const *starts) {
  OpVec chain = {0};
  SWEEP (i, &ctx->guard, *insertions) {
    find_chain(ctx, insertions->items[i], previous_insertion, starts, &chain);
    if (chain.count)
      sort_chain(ctx, &chain, starts);
  }
}
