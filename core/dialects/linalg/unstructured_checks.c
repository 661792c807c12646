// The checks of the linalg ops that have no payload.
#include "core/dialects/linalg/structured.h"

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

static void check_same_element(Context *ctx, const Op *op) {
  const Type *input = op_operand_type(op, 0), *init = op_operand_type(op, 1);
  REQUIRE(ctx, op, input->element == init->element, "needs '%s' and '%s' to have one element type",
          type_text(ctx, input), type_text(ctx, init));
}

static void check_shape(Context *ctx, const Op *op, const Type *type, int32_t rank,
                        const int64_t *shape) {
  Type expected = {.kind = TYPE_TENSOR, .rank = rank, .shape = shape, .element = type->element};
  REQUIRE(ctx, op, type_compatible_shape(type, &expected),
          "has '%s' where it needs the shape of '%s'", type_text(ctx, type),
          type_text(ctx, type_intern(ctx, &expected)));
}

void linalg_verify_softmax(Context *ctx, const Op *op) {
  const Type *input = op_operand_type(op, 0), *output = op_operand_type(op, 1);
  linalg_check_results(ctx, op);
  check_same_element(ctx, op);
  int64_t dimension = op_property(op, "dimension")->value;
  REQUIRE(ctx, op, dimension >= 0 && dimension < input->rank,
          "has no dimension %" PRId64 " in '%s'", dimension, type_text(ctx, input));
  check_shape(ctx, op, output, input->rank, input->shape);
}

// The size of each tile, where a constant operand counts as static.
static const int64_t *tile_sizes(Context *ctx, const Op *op) {
  const Attr *statics = op_property(op, "static_inner_tiles");
  Span operands = op_operand_group(op, "inner_tiles");
  uint32_t dynamic = count_dynamic(statics->ints, statics->count);
  REQUIRE(ctx, op, dynamic == operands.count, "has %u operand(s) for %u dynamic tile size(s)",
          operands.count, dynamic);

  int64_t *sizes = ARENA_ARRAY(&ctx->scratch, int64_t, statics->count);
  for (uint32_t i = 0, next = operands.first; i < statics->count; i++) {
    sizes[i] = statics->ints[i];
    if (sizes[i] == DYNAMIC && !value_constant_int(op_operand(op, next++), &sizes[i]))
      sizes[i] = DYNAMIC;
    REQUIRE(ctx, op, sizes[i] > 0 || sizes[i] == DYNAMIC, "has a tile of size %" PRId64, sizes[i]);
  }
  return sizes;
}

static void check_tiling(Context *ctx, const Op *op, const Type *plain, const Type *packed,
                         bool needs_full_tiles) {
  uint32_t rank = (uint32_t)plain->rank;
  const Attr *tiled = op_property(op, "inner_dims_pos"),
             *order = op_property(op, "outer_dims_perm");
  const Attr *statics = op_property(op, "static_inner_tiles");
  const int64_t *sizes = tile_sizes(ctx, op);
  linalg_check_dimensions(ctx, op, "inner_dims_pos", rank);
  linalg_check_dimensions(ctx, op, "outer_dims_perm", rank);
  bool permuted = order && order->count;
  REQUIRE(ctx, op, !permuted || order->count == rank,
          "needs 'outer_dims_perm' to be empty or to list all %u dimensions", rank);
  REQUIRE(ctx, op, statics->count == tiled->count, "has %u tile size(s) for %u tiled dimension(s)",
          statics->count, tiled->count);
  REQUIRE(ctx, op, (uint32_t)packed->rank == rank + tiled->count,
          "needs a packed type of rank %u, not '%s'", rank + tiled->count, type_text(ctx, packed));

  // For each plain dimension, the packed one that counts its tiles.
  uint32_t *outer = ARENA_ARRAY(&ctx->scratch, uint32_t, rank);
  int64_t *shape = ARENA_ARRAY(&ctx->scratch, int64_t, rank + tiled->count);
  for (uint32_t i = 0; i < rank; i++) {
    int64_t dim = permuted ? order->ints[i] : i;
    outer[dim] = i;
    shape[i] = plain->shape[dim];
  }
  for (uint32_t i = 0; i < tiled->count; i++) {
    int64_t size = plain->shape[tiled->ints[i]], tile = statics->ints[i];
    uint32_t at = outer[tiled->ints[i]];
    REQUIRE(ctx, op, packed->shape[rank + i] == tile,
            "needs dimension %u of '%s' to be the size of tile #%u", rank + i,
            type_text(ctx, packed), i);
    shape[rank + i] = tile;
    shape[at] = size == DYNAMIC || tile == DYNAMIC ? DYNAMIC : size / tile + (size % tile != 0);
    int64_t divisor = sizes[i] == DYNAMIC ? packed->shape[at] : sizes[i];
    REQUIRE(ctx, op, !needs_full_tiles || size == DYNAMIC || divisor <= 0 || size % divisor == 0,
            "needs a padding value, since its tiles do not divide dimension %" PRId64 " of '%s'",
            tiled->ints[i], type_text(ctx, plain));
  }
  check_shape(ctx, op, packed, packed->rank, shape);
}

void linalg_verify_pack(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  const Value *padding = op_named_operand(op, "padding_value");
  REQUIRE(ctx, op, !padding || padding->type == source->element,
          "cannot pad '%s' with a value of type '%s'", type_text(ctx, source),
          type_text(ctx, padding->type));
  check_tiling(ctx, op, source, op_operand_type(op, 1), !padding);
}

void linalg_verify_unpack(Context *ctx, const Op *op) {
  check_tiling(ctx, op, op_operand_type(op, 1), op_operand_type(op, 0), false);
}

// F(m, r) computes m outputs of a filter of size r from a tile of m + r - 1 inputs.
typedef struct Winograd {
  int64_t m, r, tile;
} Winograd;

static Winograd check_winograd(Context *ctx, const Op *op, int32_t input_rank,
                               int32_t output_rank) {
  static const Winograd variants[] = {{2, 3, 4}, {4, 3, 6}, {2, 5, 6}};
  REQUIRE(ctx, op,
          op_operand_type(op, 0)->rank == input_rank && op_operand_type(op, 1)->rank == output_rank,
          "needs an input of rank %d and an output of rank %d", input_rank, output_rank);
  check_same_element(ctx, op);
  linalg_check_results(ctx, op);
  return variants[op_property(op, "fmr")->value];
}

// FxHxWxC to tile x tile x C x F. An axis of size 1 is not transformed, here or below.
void linalg_verify_winograd_filter(Context *ctx, const Op *op) {
  Winograd winograd = check_winograd(ctx, op, 4, 4);
  const int64_t *filter = op_operand_type(op, 0)->shape;
  int64_t shape[] = {1, 1, filter[3], filter[0]};
  for (int axis = 0; axis < 2; axis++) {
    REQUIRE(ctx, op, filter[1 + axis] == winograd.r || filter[1 + axis] == 1,
            "needs a filter whose height and width are %" PRId64 " or 1", winograd.r);
    if (filter[1 + axis] != 1)
      shape[axis] = winograd.tile;
  }
  REQUIRE(ctx, op, filter[1] != 1 || filter[2] != 1, "has nothing to transform in a 1x1 filter");
  check_shape(ctx, op, op_operand_type(op, 1), 4, shape);
}

// NxHxWxC to tile x tile x tiles x tiles x N x C.
void linalg_verify_winograd_input(Context *ctx, const Op *op) {
  Winograd winograd = check_winograd(ctx, op, 4, 6);
  const int64_t *input = op_operand_type(op, 0)->shape;
  const Type *output = op_operand_type(op, 1);
  int64_t shape[] = {winograd.tile, winograd.tile, input[1], input[2], input[0], input[3]};
  for (int axis = 0; axis < 2; axis++) {
    int64_t size = input[1 + axis];
    if (size == DYNAMIC)
      continue;
    if (output->shape[axis] == 1)
      shape[axis] = 1;
    else
      shape[2 + axis] = (size - (winograd.r - 1)) / winograd.m;
  }
  check_shape(ctx, op, output, 6, shape);
}

// tile x tile x tiles x tiles x N x F to NxHxWxF.
void linalg_verify_winograd_output(Context *ctx, const Op *op) {
  Winograd winograd = check_winograd(ctx, op, 6, 4);
  const int64_t *value = op_operand_type(op, 0)->shape;
  int64_t shape[] = {value[4], DYNAMIC, DYNAMIC, value[5]};
  for (int axis = 0; axis < 2; axis++) {
    if (value[axis] == DYNAMIC || value[2 + axis] == DYNAMIC)
      continue;
    REQUIRE(ctx, op, value[axis] == winograd.tile || value[axis] == 1,
            "needs tiles whose height and width are %" PRId64 " or 1", winograd.tile);
    shape[1 + axis] = size_multiply(value[2 + axis], value[axis] == 1 ? 1 : winograd.m);
  }
  check_shape(ctx, op, op_operand_type(op, 1), 4, shape);
}
