// Vector ops that rearrange elements, take them out or put them in.
#include "core/dialects/shaped.h"
#include "core/dialects/vector/vector.h"

#include <inttypes.h>

// A position that selects nothing, and gives poison.
enum { POISON_POSITION = -1 };

// How many results vector.to_elements may have when the text does not name them.
enum { UNNAMED_RESULT_LIMIT = 1 << 16 };

void vector_verify_broadcast(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  if (!type_is_vector(source)) {
    vector_require_type(ctx, op, "a scalar source", source, result->element);
    return;
  }
  check_same_element(ctx, op, source, result);
  bool fits = source->rank <= result->rank;
  for (int32_t dim = 0; fits && dim < source->rank; dim++) {
    int32_t to = result->rank - source->rank + dim;
    bool scalable = vector_dim_is_scalable(source, dim);
    fits =
        (source->shape[dim] == 1 && !scalable) ||
        (source->shape[dim] == result->shape[to] && scalable == vector_dim_is_scalable(result, to));
  }
  REQUIRE(ctx, op, fits, "cannot stretch '%s' to '%s'", type_text(ctx, source),
          type_text(ctx, result));
}

static const Type *shuffled_type(Context *ctx, const Type *source, const Attr *mask) {
  VectorDims dims = {0};
  vector_dims_add(ctx, &dims, mask->count, false);
  vector_dims_copy_from(ctx, &dims, source, 1);
  return vector_dims_type(ctx, &dims, source->element);
}

void vector_complete_shuffle(Context *ctx, OpState *state) {
  const Type *source = state->operands.items[0]->type;
  const Attr *mask = state_get(state, "mask");
  // The verifier refuses what does not fit, whatever its result.
  bool fits = type_is_vector(source) && mask->count > 0;
  state_add_result(state, fits ? shuffled_type(ctx, source, mask) : source);
}

void vector_verify_shuffle(Context *ctx, const Op *op) {
  const Type *first = op_operand_type(op, 0), *second = op_operand_type(op, 1);
  const Attr *mask = op_property(op, "mask");
  vector_require_fixed(ctx, op, "operands", first);
  vector_require_fixed(ctx, op, "operands", second);
  REQUIRE(ctx, op, mask->count > 0, "needs a mask that is not empty");
  const Type *expected = shuffled_type(ctx, first, mask);
  REQUIRE(ctx, op, first->rank == second->rank && shuffled_type(ctx, second, mask) == expected,
          "needs operands that differ only in their first size");
  vector_require_type(ctx, op, "a result", op->results[0].type, expected);
  uint64_t rows = first->rank ? (uint64_t)first->shape[0] + (uint64_t)second->shape[0] : 2;
  for (uint32_t i = 0; i < mask->count; i++)
    REQUIRE(ctx, op, mask->ints[i] == POISON_POSITION || (uint64_t)mask->ints[i] < rows,
            "selects row %" PRId64 " of %" PRIu64, mask->ints[i], rows);
}

// Whether `whole` is `half` with its last dimension twice as long.
static bool is_doubled(Context *ctx, const Type *half, const Type *whole) {
  VectorDims dims = {0};
  vector_dims_copy_from(ctx, &dims, half, 0);
  if (dims.sizes.count == 0)
    vector_dims_add(ctx, &dims, 1, false);
  VEC_LAST(&dims.sizes) = size_multiply(VEC_LAST(&dims.sizes), 2);
  return vector_dims_type(ctx, &dims, half->element) == whole;
}

void vector_verify_interleave(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, is_doubled(ctx, op_operand_type(op, 0), op->results[0].type),
          "needs a result whose last dimension is twice that of its operands");
}

void vector_verify_deinterleave(Context *ctx, const Op *op) {
  vector_require_dims(ctx, op, "results", op->results[0].type);
  REQUIRE(ctx, op, is_doubled(ctx, op->results[0].type, op_operand_type(op, 0)),
          "needs results whose last dimension is half that of its source");
}

// Returns how many dimensions of `vector` the position fixes.
static int32_t verify_position(Context *ctx, const Op *op, const Type *vector) {
  const Attr *position = op_property(op, "static_position");
  REQUIRE(ctx, op, position->count <= (uint32_t)vector->rank,
          "has a position of %u entries in '%s'", position->count, type_text(ctx, vector));
  for (uint32_t dim = 0; dim < position->count; dim++) {
    int64_t at = position->ints[dim];
    REQUIRE(ctx, op, at == DYNAMIC || (at >= POISON_POSITION && at < vector->shape[dim]),
            "has position %" PRId64 " outside dimension %u of '%s'", at, dim,
            type_text(ctx, vector));
  }
  check_mixed_list(ctx, op, "dynamic_position", "static_position", (int32_t)position->count);
  return (int32_t)position->count;
}

void vector_verify_extract(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  VectorDims dims = {0};
  vector_dims_copy_from(ctx, &dims, source, verify_position(ctx, op, source));
  // One element may also come out as a vector of one.
  if (dims.sizes.count == 0 && type_is_vector(result) && result->rank == 1)
    vector_dims_add(ctx, &dims, 1, vector_dim_is_scalable(result, 0));
  vector_require_type(ctx, op, "a result", result,
                      vector_dims_type_or_scalar(ctx, &dims, source->element));
}

void vector_verify_insert(Context *ctx, const Op *op) {
  const Type *value = op_operand_type(op, 0), *dest = op_operand_type(op, 1);
  int32_t rank = dest->rank - verify_position(ctx, op, dest);
  if (rank == 0) {
    vector_require_type(ctx, op, "a value", value, dest->element);
    return;
  }
  REQUIRE(ctx, op, type_is_vector(value) && value->rank == rank,
          "needs a vector of rank %d at this position, not '%s'", rank, type_text(ctx, value));
  check_same_element(ctx, op, value, dest);
}

void vector_parse_to_elements(Parser *parser, OpState *state) {
  OperandName source = parse_operand(parser);
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  const Type *type = parse_type(parser);
  if (!type_is_vector(type))
    fail_at(state->ctx, DIAG_SYNTAX, state->loc, "expected a vector type");
  state_add_operand(state, resolve_operand(parser, source, type));
  int64_t count = type_element_count(type);
  if (count == DYNAMIC || (count > UNNAMED_RESULT_LIMIT && count != parser_named_results(parser)))
    fail_at(state->ctx, DIAG_SYNTAX, state->loc, "expected a result for each element of '%s'",
            type_text(state->ctx, type));
  limit_implied_results(state, (uint64_t)count, 1);
  for (int64_t i = 0; i < count; i++) {
    guard_poll(&state->ctx->guard);
    state_add_result(state, type->element);
  }
}

void vector_print_to_elements(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_attr_dict(printer, op, NULL);
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
}

void vector_verify_to_elements(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  REQUIRE(ctx, op, type_element_count(source) == op->result_count,
          "needs a result for each element of '%s'", type_text(ctx, source));
}

void vector_verify_from_elements(Context *ctx, const Op *op) {
  const Type *result = op->results[0].type;
  vector_require_fixed(ctx, op, "a result", result);
  REQUIRE(ctx, op, type_element_count(result) == op->operand_count,
          "needs an operand for each element of '%s'", type_text(ctx, result));
}

static void verify_scalable_part(Context *ctx, const Op *op, const Type *part, const Type *whole) {
  REQUIRE(ctx, op, part->rank == 1 && whole->rank == 1, "needs vectors of rank 1");
  REQUIRE(ctx, op, whole->scalable, "needs a scalable vector, not '%s'", type_text(ctx, whole));
  check_same_element(ctx, op, part, whole);
  REQUIRE(ctx, op, (uint64_t)op_property(op, "pos")->value % (uint64_t)part->shape[0] == 0,
          "needs a position that is a multiple of %" PRId64, part->shape[0]);
}

void vector_verify_scalable_insert(Context *ctx, const Op *op) {
  verify_scalable_part(ctx, op, op_operand_type(op, 0), op_operand_type(op, 1));
}

void vector_verify_scalable_extract(Context *ctx, const Op *op) {
  verify_scalable_part(ctx, op, op->results[0].type, op_operand_type(op, 0));
}

static void verify_unit_strides(Context *ctx, const Op *op, uint32_t count) {
  const Attr *strides = op_property(op, "strides");
  REQUIRE(ctx, op, strides->count == count, "needs %u strides, but has %u", count, strides->count);
  for (uint32_t i = 0; i < count; i++)
    REQUIRE(ctx, op, strides->items[i]->value == 1, "needs strides of 1");
}

static void verify_slice_dim(Context *ctx, const Op *op, const Type *whole, uint32_t dim,
                             int64_t size) {
  int64_t offset = op_property(op, "offsets")->items[dim]->value;
  REQUIRE(ctx, op, offset >= 0 && size >= 1 && size <= whole->shape[dim] - offset,
          "has a slice that does not lie within dimension %u of '%s'", dim, type_text(ctx, whole));
}

static void verify_whole_if_scalable(Context *ctx, const Op *op, const Type *whole, uint32_t dim,
                                     int64_t size) {
  REQUIRE(ctx, op, !vector_dim_is_scalable(whole, dim) || size == whole->shape[dim],
          "needs a slice that holds all of the scalable dimension %u", dim);
}

void vector_verify_insert_strided_slice(Context *ctx, const Op *op) {
  const Type *slice = op_operand_type(op, 0), *dest = op_operand_type(op, 1);
  vector_require_dims(ctx, op, "a slice", slice);
  check_same_element(ctx, op, slice, dest);
  REQUIRE(ctx, op, slice->rank <= dest->rank, "has a slice of higher rank than its destination");
  uint32_t rank = (uint32_t)dest->rank, leading = rank - (uint32_t)slice->rank;
  REQUIRE(ctx, op, op_property(op, "offsets")->count == rank, "needs %u offsets", rank);
  verify_unit_strides(ctx, op, rank - leading);
  for (uint32_t dim = 0; dim < leading; dim++)
    verify_slice_dim(ctx, op, dest, dim, 1);
  for (uint32_t dim = leading; dim < rank; dim++) {
    verify_slice_dim(ctx, op, dest, dim, slice->shape[dim - leading]);
    REQUIRE(ctx, op,
            vector_dim_is_scalable(slice, dim - leading) == vector_dim_is_scalable(dest, dim),
            "needs a slice that is scalable exactly where its destination is");
    verify_whole_if_scalable(ctx, op, dest, dim, slice->shape[dim - leading]);
  }
}

void vector_verify_extract_strided_slice(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  const Attr *sizes = op_property(op, "sizes");
  vector_require_dims(ctx, op, "a source", source);
  REQUIRE(ctx, op, sizes->count <= (uint32_t)source->rank, "has more sizes than dimensions");
  REQUIRE(ctx, op, op_property(op, "offsets")->count == sizes->count, "needs %u offsets",
          sizes->count);
  verify_unit_strides(ctx, op, sizes->count);
  VectorDims dims = {0};
  for (uint32_t dim = 0; dim < sizes->count; dim++) {
    int64_t size = sizes->items[dim]->value;
    verify_slice_dim(ctx, op, source, dim, size);
    verify_whole_if_scalable(ctx, op, source, dim, size);
    vector_dims_add(ctx, &dims, size, vector_dim_is_scalable(source, dim));
  }
  vector_dims_copy_from(ctx, &dims, source, sizes->count);
  vector_require_type(ctx, op, "a result", op->results[0].type,
                      vector_dims_type(ctx, &dims, source->element));
}

void vector_verify_shape_cast(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  check_same_element(ctx, op, source, result);
  REQUIRE(ctx, op, type_element_count(source) == type_element_count(result),
          "cannot change the number of elements");
  REQUIRE(ctx, op, vector_scalable_count(source) == vector_scalable_count(result),
          "cannot change the number of scalable dimensions");
}

void vector_verify_bitcast(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  bool fits = source->rank == result->rank;
  for (int32_t dim = 0; fits && dim < source->rank - 1; dim++)
    fits = source->shape[dim] == result->shape[dim];
  REQUIRE(ctx, op, fits, "can change only the size of the last dimension");
  int64_t from = vector_row_bits(source), to = vector_row_bits(result);
  REQUIRE(ctx, op, from == to || from == 0 || to == 0,
          "cannot change the number of bits in the last dimension");
}

void vector_verify_transpose(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  const Attr *permutation = op_property(op, "permutation");
  check_same_element(ctx, op, source, result);
  REQUIRE(ctx, op, source->rank == result->rank && permutation->count == (uint32_t)source->rank,
          "needs a result and a permutation of rank %d", source->rank);
  bool *seen = ARENA_ARRAY(&ctx->scratch, bool, permutation->count);
  for (uint32_t dim = 0; dim < permutation->count; dim++) {
    int64_t from = permutation->ints[dim];
    REQUIRE(ctx, op, from >= 0 && from < source->rank && !seen[from],
            "needs a permutation that names each dimension once");
    seen[from] = true;
    REQUIRE(ctx, op, result->shape[dim] == source->shape[from],
            "needs size %" PRId64 " in dimension %u of its result", source->shape[from], dim);
  }
}

void vector_verify_step(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->results[0].type->rank == 1, "needs a result of rank 1");
}
