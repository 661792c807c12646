#include "core/dialects/shaped.h"

#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

void check_same_element(Context *ctx, const Op *op, const Type *a, const Type *b) {
  REQUIRE(ctx, op, a->element == b->element, "needs one element type in '%s' and '%s'",
          type_text(ctx, a), type_text(ctx, b));
}

void check_compatible(Context *ctx, const Op *op, const Type *a, const Type *b) {
  check_same_element(ctx, op, a, b);
  REQUIRE(ctx, op, type_compatible_shape(a, b), "needs compatible shapes, but has '%s' and '%s'",
          type_text(ctx, a), type_text(ctx, b));
}

void check_indices(Context *ctx, const Op *op, const char *group, const Type *type) {
  uint32_t count = op_operand_group(op, group).count;
  REQUIRE(ctx, op, count == (uint32_t)type->rank, "has %u indices for '%s', whose rank is %d",
          count, type_text(ctx, type), type->rank);
}

void check_dynamic_sizes(Context *ctx, const Op *op) {
  const Type *type = op->results[0].type;
  uint32_t count = op_operand_group(op, op->info->row->sizes).count;
  REQUIRE(ctx, op, count == type_dynamic_dims(type), "has %u dynamic sizes, but '%s' needs %u",
          count, type_text(ctx, type), type_dynamic_dims(type));
}

void check_alignment(Context *ctx, const Op *op) {
  const Attr *alignment = op_property(op, "alignment");
  REQUIRE(ctx, op,
          !alignment || (alignment->value > 0 && (alignment->value & (alignment->value - 1)) == 0),
          "needs an alignment that is a power of two");
}

const int64_t *check_mixed_list(Context *ctx, const Op *op, const char *group, const char *property,
                                int32_t count) {
  const Attr *list = op_property(op, property);
  REQUIRE(ctx, op, list->count == (uint32_t)count, "needs %d entries in '%s', but has %u", count,
          group, list->count);
  uint32_t dynamic = count_dynamic(list->ints, list->count);
  uint32_t values = op_operand_group(op, group).count;
  REQUIRE(ctx, op, dynamic == values, "has %u dynamic entries in '%s', but %u values for them",
          dynamic, property, values);
  return list->ints;
}

static const int64_t *check_extents(Context *ctx, const Op *op, const char *group,
                                    const char *property, int32_t count) {
  const int64_t *entries = check_mixed_list(ctx, op, group, property, count);
  for (int32_t i = 0; i < count; i++)
    REQUIRE(ctx, op, entries[i] >= 0 || entries[i] == DYNAMIC,
            "has the negative entry %" PRId64 " in '%s'", entries[i], group);
  return entries;
}

StaticSlice check_slice_lists(Context *ctx, const Op *op, int32_t offset_count, int32_t rank) {
  StaticSlice slice;
  slice.offsets = check_extents(ctx, op, "offsets", "static_offsets", offset_count);
  slice.sizes = check_extents(ctx, op, "sizes", "static_sizes", rank);
  slice.strides = check_mixed_list(ctx, op, "strides", "static_strides", rank);
  return slice;
}

bool slice_may_fit(int64_t offset, int64_t size, int64_t stride, int64_t extent) {
  if (extent == DYNAMIC || offset == DYNAMIC)
    return true;
  if (offset >= extent)
    return false;
  if (size == DYNAMIC || size == 0 || stride <= 0)
    return true;
  return size - 1 <= (extent - 1 - offset) / stride;
}

StaticSlice check_slice(Context *ctx, const Op *op, const Type *whole, const Type *part) {
  StaticSlice slice = check_slice_lists(ctx, op, whole->rank, whole->rank);
  check_same_element(ctx, op, whole, part);
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, (size_t)whole->rank);
  REQUIRE(ctx, op, shape_dropped_dims(slice.sizes, whole->rank, part, dropped),
          "has sizes that do not give the shape of '%s', even without unit dimensions",
          type_text(ctx, part));
  for (int32_t dim = 0; dim < whole->rank; dim++)
    REQUIRE(
        ctx, op,
        slice_may_fit(slice.offsets[dim], slice.sizes[dim], slice.strides[dim], whole->shape[dim]),
        "has a slice that runs out of dimension %d of '%s'", dim, type_text(ctx, whole));
  return slice;
}

void check_dim_op(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_operand_type(op, 0)->rank != 0, "needs a source that has dimensions");
}

void check_reshape_op(Context *ctx, const Op *op) {
  const Type *shape = op_operand_type(op, 1), *result = op->results[0].type;
  check_same_element(ctx, op, op_operand_type(op, 0), result);
  REQUIRE(ctx, op, shape->rank == 1, "needs a shape operand of rank 1");
  REQUIRE(ctx, op, result->rank == UNRANKED || shape->shape[0] == result->rank,
          "needs a shape operand with %d elements, one for each dimension of the result",
          result->rank);
}

static void check_reassociation(Context *ctx, const Op *op, const Type *collapsed,
                                const Type *expanded) {
  const Attr *groups = op_property(op, "reassociation");
  check_same_element(ctx, op, collapsed, expanded);
  REQUIRE(ctx, op, groups->count == (uint32_t)collapsed->rank,
          "needs one group for each dimension of '%s', but has %u", type_text(ctx, collapsed),
          groups->count);
  if (groups->count == 0) {
    for (int32_t dim = 0; dim < expanded->rank; dim++)
      REQUIRE(ctx, op,
              expanded->shape[dim] == 1 ||
                  (expanded->shape[dim] == DYNAMIC && type_is_tensor(expanded)),
              "can only pair rank 0 with unit dimensions, not with '%s'", type_text(ctx, expanded));
    return;
  }
  int32_t next = 0;
  for (uint32_t at = 0; at < groups->count; at++) {
    const Attr *group = groups->items[at];
    REQUIRE(ctx, op, group->count > 0, "has an empty group");
    int64_t size = 1;
    bool dynamic = false;
    for (uint32_t i = 0; i < group->count; i++, next++) {
      REQUIRE(ctx, op, group->items[i]->value == next && next < expanded->rank,
              "needs groups that list the dimensions of '%s' in order", type_text(ctx, expanded));
      dynamic |= expanded->shape[next] == DYNAMIC;
      size = size_multiply(size, expanded->shape[next]);
    }
    REQUIRE(ctx, op, size == collapsed->shape[at] && dynamic == (size == DYNAMIC),
            "needs dimension %u of '%s' to be the product of its group in '%s'", at,
            type_text(ctx, collapsed), type_text(ctx, expanded));
  }
  REQUIRE(ctx, op, next == expanded->rank, "leaves dimension %d of '%s' out of its groups", next,
          type_text(ctx, expanded));
}

void check_collapse_shape_op(Context *ctx, const Op *op) {
  check_reassociation(ctx, op, op->results[0].type, op_operand_type(op, 0));
}

void check_expand_shape_op(Context *ctx, const Op *op) {
  const Type *result = op->results[0].type;
  check_reassociation(ctx, op, op_operand_type(op, 0), result);
  check_mixed_list(ctx, op, "output_shape", "static_output_shape", result->rank);
}
