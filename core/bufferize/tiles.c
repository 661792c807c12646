// An iteration that replaces one tile of a tensor finds that tile as the loop was given it, if no
// other iteration has the same one. So it may read the tile from either, and only one of the two
// lets the loop work in the buffer of its init:
//
//   scf.for %i = ... step %c4 iter_args(%o = %init) {
//     %tile = tensor.extract_slice %init[%i] [4] [1]        // comes to read %o
//     ...
//     %next = tensor.insert_slice %new into %o[%i] [4] [1]
//     scf.yield %next
//   }
#include "core/analysis/linear.h"
#include "core/analysis/ranges.h"
#include "core/bufferize/model.h"
#include "core/ir/edit.h"
#include "core/ir/effects.h"
#include "core/ir/equivalence.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"

enum { OFFSET_DEPTH = 4, OFFSET_OPERANDS = 4, NEST_DEPTH = 8 };

typedef struct Counter {
  const Value *value;
  Index step;
} Counter;

// Tiling computes an offset once for the read, and again for the write. With no operands, an op
// such as linalg.index means something else in each payload.
static bool is_same_value(const Value *a, const Value *b, int depth) {
  const Op *x = a->op, *y = b->op;
  if (a == b || !x || !y || !depth)
    return a == b;
  if (x->region_count || x->operand_count > OFFSET_OPERANDS ||
      x->operand_count != y->operand_count || a->index != b->index || op_own_effects(x) ||
      !ops_have_same_form(x, y))
    return false;
  if (!x->operand_count)
    return x->block == y->block || op_has(x, OP_CONSTANT);
  for (uint32_t i = 0; i < x->operand_count; i++)
    if (!is_same_value(op_operand(x, i), op_operand(y, i), depth - 1))
      return false;
  return true;
}

static bool are_equal(const Index *a, const Index *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    int64_t constant = index_constant(a[i]);
    if (constant != index_constant(b[i]) ||
        (constant == DYNAMIC && !is_same_value(a[i].value, b[i].value, OFFSET_DEPTH)))
      return false;
  }
  return true;
}

static bool is_same_slice(const Slice *a, const Slice *b) {
  return are_equal(a->offsets, b->offsets, a->rank) && are_equal(a->sizes, b->sizes, a->rank) &&
         are_equal(a->strides, b->strides, a->rank);
}

// Looks for how an offset depends on one counter of a loop.
typedef struct Slope {
  SumTable sums;
  const Value *counter;
  int depth; // How many more ops may be looked through.
} Slope;

// An unknown is born at 1 if it may change with the counter in some other way, and otherwise at 0.
static Linear linear_of(void *data, const Value *value) {
  Slope *slope = data;
  int64_t constant = 0;
  if (value_constant_int(value, &constant))
    return (Linear){constant};
  Linear form = {DYNAMIC};
  if (value->op && slope->depth) {
    slope->depth--;
    form = linear_of_op(&slope->sums, value->op, linear_of, slope);
    slope->depth++;
  }
  if (form.constant != DYNAMIC)
    return form;
  const Block *body = value_block(slope->counter), *block = value_block(value);
  return linear_unknown(&slope->sums, value,
                        value != slope->counter &&
                            (block == body || op_ancestor_in(block_parent(block), body)));
}

// How far the offset moves when the counter grows by 1, or 0 if more of the loop goes into it.
static int64_t slope_of(Context *ctx, Index offset, Counter counter) {
  if (offset.constant != DYNAMIC)
    return 0;
  Slope slope = {{&ctx->scratch}, counter.value, OFFSET_DEPTH};
  Linear form = linear_of(&slope, offset.value), unknown = linear_of(&slope, counter.value);
  return form.birth ? 0 : linear_factor(&form, &unknown);
}

// A last tile that is cut short has the least of two sizes. To minui, a negative one is large.
static bool is_at_most(Index size, Index limit, bool looks_inside) {
  int64_t number = index_constant(size), most = index_constant(limit);
  if (number != DYNAMIC)
    return most != DYNAMIC && number >= 0 && number <= most;
  const Op *op = size.value->op;
  if (size.value == limit.value || !op || !looks_inside)
    return size.value == limit.value;
  if (op_is(op, "arith.minsi") || op_is(op, "arith.minui"))
    return is_at_most((Index){DYNAMIC, op_operand(op, 0)}, limit, false) ||
           is_at_most((Index){DYNAMIC, op_operand(op, 1)}, limit, false);
  const Attr *map = op_is(op, "affine.min") ? op_property(op, "map") : NULL;
  for (uint32_t i = 0; map && i < map->count; i++) {
    const AffineExpr *expr = map->exprs[i];
    Index bound = {expr->value};
    if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL)
      bound = (Index){DYNAMIC, op_operand(op, (uint32_t)expr->value +
                                                  (expr->kind == AFFINE_DIM ? 0 : map->dims))};
    else if (expr->kind != AFFINE_CONSTANT)
      continue;
    if (is_at_most(bound, limit, false))
      return true;
  }
  return false;
}

static bool separates_tiles(Context *ctx, Counter counter, const Slice *tile) {
  for (uint32_t dim = 0; dim < tile->rank; dim++) {
    int64_t slope = slope_of(ctx, tile->offsets[dim], counter);
    Index distance =
        slope == 1 ? counter.step : (Index){size_multiply(index_constant(counter.step), slope)};
    if (slope > 0 && (distance.constant != DYNAMIC || distance.value) &&
        index_constant(tile->strides[dim]) == 1 && is_at_most(tile->sizes[dim], distance, true))
      return true;
  }
  return false;
}

static bool has_tile_for_each_iteration(Context *ctx, const Op *loop, const Slice *tile) {
  LoopRangeVec ranges = loop_ranges(ctx, loop);
  for (uint32_t i = 0; i < ranges.count; i++)
    if (!separates_tiles(ctx, (Counter){block_argument(op_body(loop, 0), i), ranges.items[i].step},
                         tile))
      return false;
  return ranges.count > 0;
}

// Of a value that a loop carries or shares, which result it becomes. Otherwise NO_INDEX.
static int32_t carried_position(const Value *value) {
  const Block *body = value_block(value);
  const Op *loop = block_parent(body);
  if (value->op || (op_flow(loop) != FLOW_FOR && op_flow(loop) != FLOW_PARALLEL))
    return NO_INDEX;
  uint32_t counters = body->arguments.count - loop->result_count;
  return value->index < counters ? NO_INDEX : (int32_t)(value->index - counters);
}

typedef struct Tile {
  Op *insertion;
  const Slice *slice;
} Tile;

// Maps to the insertion each init that has the same tile as its destination. Those are the inits of
// the loops around it, as long as they change the tensor in no other way.
static void note_insertion(Context *ctx, PtrMap *tiles, Op *insertion) {
  Value *carried = op_operand(insertion, 1);
  Op *writer = insertion;
  Tile *tile = NULL;
  for (uint32_t depth = 0, result = 0; depth < NEST_DEPTH; depth++) {
    int32_t position = carried_position(carried);
    if (position == NO_INDEX)
      return;
    const Block *body = value_block(carried);
    Op *loop = block_parent(body);
    if (op_outside_seals(writer)->block != body ||
        (op_flow(loop) == FLOW_FOR &&
         op_operand(body->last, (uint32_t)position) != &writer->results[result]) ||
        (op_flow(loop) == FLOW_PARALLEL && !op_has(writer, OP_IN_TERMINATOR)))
      return;
    if (!tile)
      tile =
          arena_copy(&ctx->scratch, &(Tile){insertion, slice_of_op(ctx, insertion)}, sizeof *tile);
    if (!has_tile_for_each_iteration(ctx, loop, tile->slice))
      return;
    result = (uint32_t)position;
    carried = op_operand(loop, op_marked_operands(loop, MARK_INIT).first + result);
    *ptr_map_slot(&ctx->scratch, tiles, carried) = tile;
    writer = loop;
  }
}

// A second insertion into a shared tensor could reach the tile of another iteration.
static void note_parallel_insertions(Context *ctx, PtrMap *tiles, const Block *block) {
  PtrMap last = {0}, first = {0};
  FOR_EACH_OP (op, block) {
    if (!op_has(op, OP_INSERTS))
      return;
    void **slot = ptr_map_slot(&ctx->scratch, &first, op_operand(op, 1));
    *slot = *slot ? *slot : op;
    *ptr_map_slot(&ctx->scratch, &last, op_operand(op, 1)) = op;
  }
  FOR_EACH_OP (op, block)
    if (ptr_map_get(&first, op_operand(op, 1)) == ptr_map_get(&last, op_operand(op, 1)))
      note_insertion(ctx, tiles, op);
}

// If the init is copied for the loop anyway, a second use of the tile could only add a copy.
static bool may_pay(const Value *init, const Value *carried) {
  return value_has_one_use(carried) || !init->uses->next || !init->uses->next->next;
}

void read_tiles_from_carried(Context *ctx, Op *loop) {
  if (!loop->result_count)
    return;
  const Block *body = op_body(loop, 0);
  ArenaMark mark = arena_mark(&ctx->scratch);
  PtrMap tiles = {0};
  if (op_flow(loop) == FLOW_PARALLEL)
    note_parallel_insertions(ctx, &tiles, op_body(body->last, 0));
  FOR_EACH_OP (op, body)
    if (op_has(op, OP_INSERTS) && op->result_count)
      note_insertion(ctx, &tiles, op);
  for (Op *op = body->first; tiles.count && op; op = op->next) {
    const Tile *tile =
        op_is(op, "tensor.extract_slice") ? ptr_map_get(&tiles, op_operand(op, 0)) : NULL;
    Value *carried = tile ? op_operand(tile->insertion, 1) : NULL;
    if (tile && is_same_slice(tile->slice, slice_of_op(ctx, op)) &&
        may_pay(op_operand(op, 0), carried))
      use_set(op->operands, carried);
  }
  arena_rewind(&ctx->scratch, mark);
}
