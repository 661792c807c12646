// Simplifying the casts, sizes and reshapes of tensors and memrefs.
#include "core/buffers/buffer_type.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/destination.h"
#include "core/ir/layout.h"
#include "core/ir/signature.h"

static bool is_cast(const Op *op) {
  return op && op->info->row->simplify == simplify_cast;
}

// Whether `from` is ranked, and has every size that `to` has.
static bool knows_sizes_of(const Type *from, const Type *to) {
  for (int32_t dim = 0; dim < to->rank && dim < from->rank; dim++)
    if (to->shape[dim] != DYNAMIC && to->shape[dim] != from->shape[dim])
      return false;
  return from->rank != UNRANKED && (to->rank == UNRANKED || to->rank == from->rank);
}

Value *before_widening(Context *ctx, Value *value) {
  if (!is_cast(value->op))
    return value;
  const Type *from = op_operand_type(value->op, 0), *to = value->type;
  bool widens = knows_sizes_of(from, to) && (type_is_memref(to) ? cast_is_certain(ctx, from, to)
                                                                : from->encoding == to->encoding);
  return widens ? op_operand(value->op, 0) : value;
}

bool absorb_casts(Rewriter *rewriter, Op *op) {
  Trial trial = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Value *source = before_widening(rewriter->ctx, op_operand(op, i));
    if (source == op_operand(op, i))
      continue;
    if (!trial.op)
      trial = rewrite_begin(rewriter, op);
    use_set(&op->operands[i], source);
  }
  if (!trial.op)
    return false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Use *destination = tensor_destination(&op->results[i]);
    if (destination)
      op->results[i].type = destination->value->type;
  }
  return rewrite_commit(rewriter, &trial);
}

bool simplify_cast(Rewriter *rewriter, Op *op) {
  Value *source = op_operand(op, 0);
  if (source->type == op->results->type)
    return rewrite_replace(rewriter, op, source);
  if (!is_cast(source->op))
    return false;
  Value *first = op_operand(source->op, 0);
  if (first->type == op->results->type)
    return rewrite_replace(rewriter, op, first);
  // The middle type stays if it alone states a size.
  const Type *middle = source->type, *last = op->results->type;
  for (int32_t dim = 0; dim < middle->rank; dim++)
    if (middle->shape[dim] != DYNAMIC &&
        (first->type->rank == UNRANKED || first->type->shape[dim] == DYNAMIC) &&
        (last->rank == UNRANKED || last->shape[dim] == DYNAMIC))
      return false;
  Trial trial = rewrite_begin(rewriter, op);
  use_set(op->operands, first);
  return rewrite_commit(rewriter, &trial);
}

// Sizes

static Value *step_to_shape_source(Rewriter *rewriter, Value *value) {
  Value *known = ptr_map_get(&rewriter->shape_sources, value);
  if (known && value_block(known) && value_block(known)->region)
    return known;
  const Use *earlier = is_cast(value->op) ? value->op->operands : tensor_destination(value);
  Value *source = earlier ? earlier->value : NULL;
  return source && source->type->rank > 0 && knows_sizes_of(source->type, value->type) ? source
                                                                                       : NULL;
}

// The earliest value with the same sizes. Paths are shortened, so that a chain is walked once.
static Value *shape_source(Rewriter *rewriter, Value *value) {
  Value *source = value;
  for (Value *next; (next = step_to_shape_source(rewriter, source)); source = next)
    guard_poll(&rewriter->ctx->guard);
  while (value != source) {
    Value *next = step_to_shape_source(rewriter, value);
    *ptr_map_slot(&rewriter->ctx->scratch, &rewriter->shape_sources, value) = source;
    value = next;
  }
  return source;
}

// The operands that give the dynamic sizes of a value. Empty if its op does not list them all.
static Span size_operands(const Value *value) {
  const char *group = value->op ? value->op->info->row->sizes : NULL;
  Span sizes = group ? op_operand_group(value->op, group) : (Span){0};
  return sizes.count == type_dynamic_dims(value->type) ? sizes : (Span){0};
}

const Use *size_operand(const Value *shaped, int64_t dim) {
  Span sizes = size_operands(shaped);
  for (int64_t earlier = 0; earlier < dim; earlier++)
    sizes.first += shaped->type->shape[earlier] == DYNAMIC;
  return sizes.count && shaped->type->shape[dim] == DYNAMIC ? &shaped->op->operands[sizes.first]
                                                            : NULL;
}

bool simplify_dim(Rewriter *rewriter, Op *op) {
  Value *source = shape_source(rewriter, op_operand(op, 0));
  const Type *type = source->type;
  int64_t dim = 0;
  if (value_constant_int(op_operand(op, 1), &dim) && dim >= 0 && dim < type->rank) {
    if (type->shape[dim] != DYNAMIC)
      return rewrite_replace(rewriter, op,
                             integer_constant(rewriter, op, op->results->type, type->shape[dim]));
    const Use *size = size_operand(source, dim);
    if (size)
      return rewrite_replace(rewriter, op, size->value);
  }
  if (source == op_operand(op, 0))
    return false;
  Trial trial = rewrite_begin(rewriter, op);
  use_set(op->operands, source);
  return rewrite_commit(rewriter, &trial);
}

bool simplify_rank(Rewriter *rewriter, Op *op) {
  int32_t rank = before_widening(rewriter->ctx, op_operand(op, 0))->type->rank;
  return rank != UNRANKED &&
         rewrite_replace(rewriter, op, integer_constant(rewriter, op, op->results->type, rank));
}

bool simplify_sizes(Rewriter *rewriter, Op *op) {
  Context *ctx = rewriter->ctx;
  Span sizes = size_operands(op->results);
  if (sizes.count == 0)
    return false;
  Type type = *op->results->type;
  int64_t *shape = arena_copy(&ctx->scratch, type.shape, (size_t)type.rank * sizeof *shape);
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, op->operand_count), any = false;
  for (uint32_t dim = 0, operand = sizes.first; dim < (uint32_t)type.rank; dim++) {
    if (shape[dim] != DYNAMIC)
      continue;
    int64_t size = 0;
    if (value_constant_int(op_operand(op, operand), &size) && size >= 0) {
      shape[dim] = size;
      any = dropped[operand] = true;
    }
    operand++;
  }
  if (!any)
    return false;
  Trial trial = rewrite_begin(rewriter, op);
  op_drop_operands(ctx, op, dropped);
  type.shape = shape;
  op->results->type = type_intern(ctx, &type);
  return rewrite_commit(rewriter, &trial);
}

// Reshapes

// What the op gives back: its source, or the source of an `inverse` op with the same groups.
static Value *unreshaped(const Op *op, Simplify *inverse) {
  Value *source = op_operand(op, 0);
  if (source->type == op->results->type)
    return source;
  const Op *first = source->op;
  bool undoes = first && first->info->row->simplify == inverse &&
                op_operand_type(first, 0) == op->results->type &&
                op_property(first, "reassociation") == op_property(op, "reassociation");
  return undoes ? op_operand(first, 0) : NULL;
}

static const Type *collapsed_type(Context *ctx, const Op *op, const Type *source) {
  const Attr *groups = op_property(op, "reassociation");
  if (type_is_memref(source))
    return memref_collapsed_type(ctx, source, groups, true);
  Type type = *op->results->type;
  const Type *plain = buffer_type_like(ctx, source, source);
  type.shape = memref_collapsed_type(ctx, plain, groups, true)->shape;
  return type_intern(ctx, &type);
}

static bool reshape_from(Rewriter *rewriter, Op *op, Value *source, const Type *result) {
  Trial trial = rewrite_begin(rewriter, op);
  use_set(op->operands, source);
  op->results->type = result;
  return rewrite_commit(rewriter, &trial);
}

bool simplify_collapse_shape(Rewriter *rewriter, Op *op) {
  Value *same = unreshaped(op, simplify_expand_shape);
  if (same)
    return rewrite_replace(rewriter, op, same);
  Value *source = before_widening(rewriter->ctx, op_operand(op, 0));
  return source != op_operand(op, 0) &&
         reshape_from(rewriter, op, source, collapsed_type(rewriter->ctx, op, source->type));
}

// Two dynamic sizes in a group could be split in another way than they were joined.
static bool splits_one_way(const Op *op) {
  const Attr *groups = op_property(op, "reassociation");
  for (uint32_t i = 0; i < groups->count; i++) {
    uint32_t dynamic = 0;
    for (uint32_t j = 0; j < groups->items[i]->count; j++) {
      int64_t size = op->results->type->shape[groups->items[i]->items[j]->value];
      dynamic += size == DYNAMIC || size == 0;
    }
    if (dynamic > 1)
      return false;
  }
  return true;
}

bool simplify_expand_shape(Rewriter *rewriter, Op *op) {
  Context *ctx = rewriter->ctx;
  Value *same = unreshaped(op, simplify_collapse_shape);
  if (same && splits_one_way(op))
    return rewrite_replace(rewriter, op, same);
  Value *source = before_widening(ctx, op_operand(op, 0));
  return source != op_operand(op, 0) && type_is_memref(source->type) &&
         reshape_from(rewriter, op, source,
                      memref_expanded_type(ctx, source->type, op_property(op, "reassociation"),
                                           op->results->type));
}
