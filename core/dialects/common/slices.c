// Simplifying the ops that take a slice of a tensor or a memref, or insert one.
#include "core/buffers/slice.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/layout.h"
#include "core/ir/signature.h"

static bool same_indices(const Index *a, const Index *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (a[i].constant != b[i].constant || a[i].value != b[i].value)
      return false;
  return true;
}

static bool same_slice(Context *ctx, const Slice *a, const Op *other) {
  const Slice *b = slice_of_op(ctx, other);
  return a->rank == b->rank && same_indices(a->offsets, b->offsets, a->rank) &&
         same_indices(a->sizes, b->sizes, a->rank) && same_indices(a->strides, b->strides, a->rank);
}

static bool covers(const Slice *slice, const Type *whole, const Type *part) {
  for (uint32_t dim = 0; dim < slice->rank; dim++)
    if (slice->offsets[dim].constant != 0 || slice->strides[dim].constant != 1 ||
        whole->shape[dim] == DYNAMIC || slice->sizes[dim].constant != whole->shape[dim])
      return false;
  return whole->rank == part->rank;
}

static bool can_be_static(Index index, int64_t least, int64_t *constant) {
  return index.value && value_constant_int(index.value, constant) && *constant >= least;
}

// MLIR refuses a static stride of 0 in a layout, so only positive ones are made static.
enum { LEAST_EXTENT = 0, LEAST_STRIDE = 1 };

static bool has_constant_operand(const Slice *slice) {
  int64_t constant = 0;
  for (uint32_t dim = 0; dim < slice->rank; dim++)
    if (can_be_static(slice->offsets[dim], LEAST_EXTENT, &constant) ||
        can_be_static(slice->sizes[dim], LEAST_EXTENT, &constant) ||
        can_be_static(slice->strides[dim], LEAST_STRIDE, &constant))
      return true;
  return false;
}

// Moves constant operands into the op's properties, and into `slice`.
static void make_static(Context *ctx, Op *op, Slice *slice) {
  const struct {
    const char *property;
    Index *indices;
    int64_t least;
  } lists[] = {{"static_offsets", slice->offsets, LEAST_EXTENT},
               {"static_sizes", slice->sizes, LEAST_EXTENT},
               {"static_strides", slice->strides, LEAST_STRIDE}};
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, op->operand_count);
  uint32_t operand = op_operand_group(op, "offsets").first;
  for (size_t list = 0; list < COUNT_OF(lists); list++) {
    Index *indices = lists[list].indices;
    for (uint32_t dim = 0; dim < slice->rank; dim++) {
      int64_t constant = 0;
      if (!indices[dim].value)
        continue;
      dropped[operand] = can_be_static(indices[dim], lists[list].least, &constant);
      if (dropped[operand++])
        indices[dim] = (Index){constant};
    }
    op_set_property(
        ctx, op, lists[list].property,
        attr_int_array(ctx, 64, index_constants(ctx, indices, slice->rank), slice->rank));
  }
  op_drop_operands(ctx, op, dropped);
}

// For each dimension of `part`, that of the slice. Strides tell unit dimensions of a memref apart.
static const uint32_t *kept_dims(Context *ctx, const Slice *slice, const Type *whole,
                                 const Type *part) {
  const Attr *all = type_is_memref(part) ? subview_type(ctx, whole, slice, NULL)->layout : NULL;
  const Attr *some = all ? memref_strides(ctx, part) : NULL;
  uint32_t *kept = ARENA_ARRAY(&ctx->scratch, uint32_t, (size_t)part->rank);
  int32_t count = 0;
  for (uint32_t dim = 0; dim < slice->rank && count < part->rank; dim++)
    if (slice->sizes[dim].constant == part->shape[count] &&
        (!all || all->ints[dim] == some->ints[count]))
      kept[count++] = dim;
  return kept;
}

static const Type *part_type(Context *ctx, const Slice *slice, const Type *whole, const Type *old,
                             const uint32_t *kept) {
  const Attr *all = type_is_memref(old) ? subview_type(ctx, whole, slice, NULL)->layout : NULL;
  uint32_t rank = (uint32_t)old->rank;
  int64_t *shape = ARENA_ARRAY(&ctx->scratch, int64_t, rank),
          *strides = ARENA_ARRAY(&ctx->scratch, int64_t, rank);
  for (uint32_t dim = 0; dim < rank; dim++) {
    shape[dim] = slice->sizes[kept[dim]].constant;
    strides[dim] = all ? all->ints[kept[dim]] : 0;
  }
  Type type = *old;
  type.shape = shape;
  type.layout = all ? attr_strided(ctx, strides, rank, all->value) : NULL;
  return type_intern(ctx, &type);
}

bool simplify_slice(Rewriter *rewriter, Op *op) {
  Context *ctx = rewriter->ctx;
  Value *whole = op_operand(op, 0), *source = before_widening(ctx, whole);
  const Type *part = op->results->type;
  Slice *slice = slice_of_op(ctx, op);
  if (covers(slice, whole->type, part) && cast_is_legal(ctx, whole->type, part)) {
    Builder builder = rewrite_builder(rewriter, op);
    return rewrite_replace(rewriter, op, build_cast(&builder, whole, part));
  }
  if (whole->op && whole->op->info->row->simplify == simplify_insert_slice &&
      op_operand_type(whole->op, 0) == part && same_slice(ctx, slice, whole->op))
    return rewrite_replace(rewriter, op, op_operand(whole->op, 0));
  if (source == whole && !has_constant_operand(slice))
    return false;
  const uint32_t *kept = kept_dims(ctx, slice, whole->type, part);
  Trial trial = rewrite_begin(rewriter, op);
  use_set(op->operands, source);
  make_static(ctx, op, slice);
  op->results->type = part_type(ctx, slice, source->type, part, kept);
  return rewrite_commit(rewriter, &trial);
}

static bool make_insertion_static(Rewriter *rewriter, Op *op, Slice *slice) {
  Context *ctx = rewriter->ctx;
  Value *part = op_operand(op, 0);
  const Type *whole = op_operand_type(op, 1);
  const uint32_t *kept = kept_dims(ctx, slice, whole, part->type);
  Trial trial = rewrite_begin(rewriter, op);
  make_static(ctx, op, slice);
  Builder builder = rewrite_builder(rewriter, op);
  Value *cast = build_cast(&builder, part, part_type(ctx, slice, whole, part->type, kept));
  use_set(op->operands, cast);
  if (rewrite_commit(rewriter, &trial))
    return true;
  if (cast != part)
    op_erase(cast->op);
  return false;
}

bool simplify_insert_slice(Rewriter *rewriter, Op *op) {
  Context *ctx = rewriter->ctx;
  Value *part = op_operand(op, 0), *whole = op_operand(op, 1);
  Slice *slice = slice_of_op(ctx, op);
  if (op->result_count && part->type == whole->type && covers(slice, whole->type, part->type))
    return rewrite_replace(rewriter, op, part);
  if (op->result_count && part->op && part->op->info->row->simplify == simplify_slice &&
      op_operand(part->op, 0) == whole && same_slice(ctx, slice, part->op))
    return rewrite_replace(rewriter, op, whole);
  if (has_constant_operand(slice))
    return make_insertion_static(rewriter, op, slice);
  Value *destination = before_widening(ctx, whole);
  if (destination == whole || op->result_count == 0)
    return false;
  Trial trial = rewrite_begin(rewriter, op);
  use_set(&op->operands[1], destination);
  op->results->type = destination->type;
  return rewrite_commit(rewriter, &trial);
}
