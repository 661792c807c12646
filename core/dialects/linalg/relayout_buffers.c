// linalg.pack and linalg.unpack take only tensors, so on buffers each becomes a linalg.generic that
// loops over the destination and fetches every element from the source.
#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/dialects/linalg/structured.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <assert.h>

typedef struct Relayout {
  Context *ctx;
  Value *source, *destination;
  const Attr *tiled;        // The plain dimension of each tile.
  const AffineExpr **tiles; // The size of each tile: a constant, or one of `symbols`.
  ValueVec symbols;
  uint32_t *outer;          // For each plain dimension, the packed one that counts its tiles.
  const AffineExpr **index; // Into the source, from the indices of the destination.
  Value *padding;           // NULL unless an index can lie outside the source.
  Value **limits;           // The source's size, for each dimension where that can happen.
} Relayout;

static Relayout relayout_of(Context *ctx, const Op *op, uint32_t plain_operand) {
  Arena *arena = &ctx->scratch;
  Relayout relayout = {ctx, op_operand(op, 0), op_operand(op, 1),
                       op_property(op, "inner_dims_pos")};
  const Index *sizes = mixed_indices(ctx, op, op_operand_group(op, "inner_tiles"),
                                     op_property(op, "static_inner_tiles"));
  assert(relayout.tiled);
  relayout.tiles = ARENA_ARRAY(arena, const AffineExpr *, relayout.tiled->count);
  for (uint32_t i = 0; i < relayout.tiled->count; i++) {
    relayout.tiles[i] = sizes[i].value ? affine_symbol(ctx, relayout.symbols.count)
                                       : affine_constant(ctx, sizes[i].constant);
    if (sizes[i].value)
      VEC_PUSH(arena, &relayout.symbols, sizes[i].value);
  }
  const Attr *order = op_property(op, "outer_dims_perm");
  uint32_t rank = linalg_rank(op_operand_type(op, plain_operand));
  relayout.outer = ARENA_ARRAY(arena, uint32_t, rank);
  for (uint32_t i = 0; i < rank; i++)
    relayout.outer[order && order->count ? order->ints[i] : i] = i;
  relayout.index = ARENA_ARRAY(arena, const AffineExpr *, linalg_rank(relayout.source->type));
  return relayout;
}

// Nothing here is negative. affine.apply would not do: a tile size need not be a valid symbol.
static Value *emit_expression(const Relayout *relayout, Builder *body, const AffineExpr *expr) {
  static const char *const names[] = {[AFFINE_ADD] = "arith.addi",
                                      [AFFINE_MUL] = "arith.muli",
                                      [AFFINE_MOD] = "arith.remui",
                                      [AFFINE_FLOORDIV] = "arith.divui"};
  if (expr->kind == AFFINE_CONSTANT)
    return emit_index(body, expr->value);
  if (expr->kind == AFFINE_SYMBOL)
    return relayout->symbols.items[expr->value];
  if (expr->kind == AFFINE_DIM)
    return linalg_build_index(body, expr->value);
  Value *lhs = emit_expression(relayout, body, expr->lhs);
  Value *rhs = emit_expression(relayout, body, expr->rhs);
  return emit_arith(body, names[expr->kind], lhs, rhs);
}

static Value *emit_fetch(const Relayout *relayout, Builder *body) {
  uint32_t rank = linalg_rank(relayout->source->type);
  Value **indices = ARENA_ARRAY(&body->ctx->scratch, Value *, rank), *inside = NULL;
  for (uint32_t dim = 0; dim < rank; dim++)
    indices[dim] = emit_expression(relayout, body, relayout->index[dim]);
  if (!relayout->padding)
    return emit_load(body, relayout->source, indices);
  for (uint32_t dim = 0; dim < rank; dim++)
    if (relayout->limits[dim])
      inside =
          emit_and(body, inside, emit_compare(body, CMP_ULT, indices[dim], relayout->limits[dim]));
  Op *branch = emit_load_if(body, inside, relayout->source, indices);
  build_op(&(Builder){body->ctx, op_body(branch, 1), NULL, body->loc}, "scf.yield",
           &relayout->padding, 1, NULL);
  return branch->results;
}

// The source is an input where an indexing map can say it all. Otherwise the payload loads from it.
static void emit_relayout(const Relayout *relayout, Builder *builder) {
  Context *ctx = relayout->ctx;
  bool is_mapped = !relayout->padding && !relayout->symbols.count;
  uint32_t loops = linalg_rank(relayout->destination->type);
  const Attr *maps[2];
  ValueVec operands = {0};
  if (is_mapped) {
    maps[0] = affine_map(ctx, loops, 0, relayout->index, linalg_rank(relayout->source->type));
    VEC_PUSH(&ctx->scratch, &operands, relayout->source);
  }
  maps[operands.count] = affine_identity_map(ctx, loops);
  VEC_PUSH(&ctx->scratch, &operands, relayout->destination);

  Builder body = linalg_begin_parallel(builder, operands, 1, maps);
  Value *element = is_mapped ? block_argument(body.block, 0) : emit_fetch(relayout, &body);
  build_op(&body, "linalg.yield", &element, 1, NULL);
}

// MLIR's verifier lets the two differ, though neither op converts anything.
static void describe_relayout(Unit *unit, Step *step) {
  const Type *from = op_operand_type(step->op, 0)->element,
             *to = op_operand_type(step->op, 1)->element;
  if (from != to)
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op, "cannot change the element type from %s to %s",
            type_text(unit->ctx, from), type_text(unit->ctx, to));
  step_update(unit, step, 1, 0, 0);
}

static bool tiles_are_full(int64_t size, const AffineExpr *tile) {
  return tile->kind == AFFINE_CONSTANT && size != DYNAMIC && size % tile->value == 0;
}

static void rewrite_pack(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  Relayout pack = relayout_of(ctx, step->op, 0);
  Value *padding = op_named_operand(step->op, "padding_value");
  uint32_t rank = linalg_rank(pack.source->type);
  pack.limits = ARENA_ARRAY(&ctx->scratch, Value *, rank);
  for (uint32_t dim = 0; dim < rank; dim++)
    pack.index[dim] = affine_dim(ctx, pack.outer[dim]);
  for (uint32_t i = 0; i < pack.tiled->count; i++) {
    int32_t dim = (int32_t)pack.tiled->ints[i];
    const AffineExpr *start = affine_binary(ctx, AFFINE_MUL, pack.index[dim], pack.tiles[i]);
    pack.index[dim] = affine_binary(ctx, AFFINE_ADD, start, affine_dim(ctx, rank + i));
    if (padding && !tiles_are_full(pack.source->type->shape[dim], pack.tiles[i])) {
      pack.padding = padding;
      pack.limits[dim] = emit_index_value(builder, emit_size(builder, pack.source, dim));
    }
  }
  emit_relayout(&pack, builder);
  rewrite_to(unit, step, pack.destination);
}

const BufferModel linalg_pack_buffers = {.describe = describe_relayout, .rewrite = rewrite_pack};

static void rewrite_unpack(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  Relayout unpack = relayout_of(ctx, step->op, 1);
  uint32_t rank = linalg_rank(unpack.destination->type);
  for (uint32_t dim = 0; dim < rank; dim++)
    unpack.index[unpack.outer[dim]] = affine_dim(ctx, dim);
  for (uint32_t i = 0; i < unpack.tiled->count; i++) {
    const AffineExpr **outer = &unpack.index[unpack.outer[unpack.tiled->ints[i]]];
    unpack.index[rank + i] = affine_binary(ctx, AFFINE_MOD, *outer, unpack.tiles[i]);
    *outer = affine_binary(ctx, AFFINE_FLOORDIV, *outer, unpack.tiles[i]);
  }
  emit_relayout(&unpack, builder);
  rewrite_to(unit, step, unpack.destination);
}

const BufferModel linalg_unpack_buffers = {.describe = describe_relayout,
                                           .rewrite = rewrite_unpack};
