// vector.transfer_read and vector.transfer_write.
#include "core/dialects/common/assignments.h"
#include "core/dialects/shaped.h"
#include "core/dialects/vector/vector.h"

static bool is_broadcast(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT && expr->value == 0;
}

// How many dimensions of the vector come from dimensions of the base, and not from its elements.
static int32_t transfer_rank(const Type *base, const Type *vector) {
  return vector->rank - (type_is_vector(base->element) ? base->element->rank : 0);
}

// The default map, which selects the last dimensions of the base.
static const Attr *minor_identity(Context *ctx, uint32_t dims, uint32_t count) {
  const AffineExpr **results = ARENA_ARRAY(&ctx->scratch, const AffineExpr *, count);
  for (uint32_t i = 0; i < count; i++)
    results[i] = affine_dim(ctx, dims - count + i);
  return affine_map(ctx, dims, 0, results, count);
}

static bool is_minor_identity(const Attr *map) {
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i]->kind != AFFINE_DIM || map->exprs[i]->value + map->count - i != map->dims)
      return false;
  return true;
}

// Checks the map, for an op that is being read or verified. For each dimension of the base, returns
// one more than the dimension of the vector that runs along it, or 0.
static uint32_t *invert_map(Context *ctx, const OpInfo *info, Loc loc, const Attr *map,
                            const Type *base, const Type *vector) {
  int32_t rank = transfer_rank(base, vector);
  if (rank < 0)
    fail_at(ctx, DIAG_INVALID_IR, loc,
            "'%s' op has a vector of lower rank than the elements of '%s'", info->name.data,
            type_text(ctx, base));
  if (!attr_is(map, ATTR_AFFINE_MAP) || map->symbols || map->dims != (uint32_t)base->rank ||
      map->count != (uint32_t)rank)
    fail_at(ctx, DIAG_INVALID_IR, loc,
            "'%s' op needs a 'permutation_map' with %d dimensions, no symbols and %d results",
            info->name.data, base->rank, rank);
  uint32_t *inverse = ARENA_ARRAY(&ctx->scratch, uint32_t, map->dims);
  for (uint32_t i = 0; i < map->count; i++) {
    const AffineExpr *expr = map->exprs[i];
    if (is_broadcast(expr))
      continue;
    if (expr->kind != AFFINE_DIM || inverse[expr->value])
      fail_at(ctx, DIAG_INVALID_IR, loc,
              "'%s' op needs each result of 'permutation_map' to be 0 or a different dimension",
              info->name.data);
    inverse[expr->value] = i + 1;
  }
  return inverse;
}

// A mask has the dimensions that are not broadcast, in the order that they have in the base.
static const Type *mask_type(Context *ctx, const uint32_t *inverse, const Type *base,
                             const Type *vector) {
  VectorDims dims = {0};
  for (int32_t dim = 0; dim < base->rank; dim++)
    if (inverse[dim])
      vector_dims_copy(ctx, &dims, vector, inverse[dim] - 1);
  if (dims.sizes.count == 0)
    vector_dims_add(ctx, &dims, 1, false);
  return vector_dims_type(ctx, &dims, type_integer(ctx, 1));
}

const Type *vector_transfer_mask_type(Context *ctx, const Op *op) {
  const Type *base = op_named_operand(op, "base")->type, *vector = vector_accessed_type(op);
  const Attr *map = op_property(op, "permutation_map");
  return mask_type(ctx, invert_map(ctx, op->info, op->loc, map, base, vector), base, vector);
}

// Checks

static void verify_transfer(Context *ctx, const Op *op, const Type *base, const Type *vector) {
  const Attr *map = op_property(op, "permutation_map");
  check_indices(ctx, op, "indices", base);
  const uint32_t *inverse = invert_map(ctx, op->info, op->loc, map, base, vector);
  REQUIRE(ctx, op, op_property(op, "in_bounds")->count == map->count,
          "needs %u entries in 'in_bounds'", map->count);
  int64_t row_bits = vector_row_bits(vector), element_bits = vector_row_bits(base->element);
  REQUIRE(ctx, op, element_bits <= 0 || row_bits == DYNAMIC || row_bits % element_bits == 0,
          "needs a row of '%s' to hold a whole number of '%s'", type_text(ctx, vector),
          type_text(ctx, base->element));
  const Value *mask = op_named_operand(op, "mask");
  if (mask) {
    REQUIRE(ctx, op, !type_is_vector(base->element), "cannot mask elements that are vectors");
    vector_require_type(ctx, op, "a mask", mask->type, mask_type(ctx, inverse, base, vector));
  }
}

void vector_verify_transfer_read(Context *ctx, const Op *op) {
  const Type *base = op_operand_type(op, 0);
  verify_transfer(ctx, op, base, op->results[0].type);
  REQUIRE(ctx, op, base->element->kind != TYPE_COMPLEX && !type_is_memref(base->element),
          "cannot pad a vector with '%s'", type_text(ctx, base->element));
}

void vector_verify_transfer_write(Context *ctx, const Op *op) {
  const Type *base = op_operand_type(op, 1);
  verify_transfer(ctx, op, base, op_operand_type(op, 0));
  const Attr *map = op_property(op, "permutation_map");
  for (uint32_t i = 0; i < map->count; i++)
    REQUIRE(ctx, op, !is_broadcast(map->exprs[i]), "cannot write a broadcast dimension");
  REQUIRE(ctx, op, op->result_count == type_is_tensor(base),
          "needs a result if it writes a tensor, and none if it writes a memref");
  if (op->result_count)
    vector_require_type(ctx, op, "a result", op->results[0].type, base);
}

// Reading

// What both ops spell alike.
typedef struct TransferText {
  OperandName base, mask;
  OperandNames indices;
  bool masked;
  const Type *base_type, *vector_type;
} TransferText;

static void parse_base(Parser *parser, TransferText *text) {
  text->base = parse_operand(parser);
  text->indices = parse_operands_in(parser, "[", "]");
}

static void add_defaults(OpState *state, const TransferText *text) {
  Context *ctx = state->ctx;
  int32_t rank = transfer_rank(text->base_type, text->vector_type);
  if (rank < 0)
    rank = 0; // The verifier refuses it.
  if (!state_get(state, "permutation_map")) {
    if (rank > text->base_type->rank)
      fail_at(ctx, DIAG_SYNTAX, state->loc,
              "a vector of higher rank than its base needs a 'permutation_map'");
    state_set(state, "permutation_map",
              minor_identity(ctx, (uint32_t)text->base_type->rank, (uint32_t)rank));
  }
  if (!state_get(state, "in_bounds")) {
    const Attr **flags = ARENA_ARRAY(&ctx->scratch, const Attr *, (size_t)rank);
    for (int32_t i = 0; i < rank; i++)
      flags[i] = attr_bool(ctx, false);
    state_set(state, "in_bounds", attr_array(ctx, flags, (uint32_t)rank));
  }
}

// From the mask to the end. `first` and `second` are the two types of `text`, in the op's order.
static void parse_ending(Parser *parser, OpState *state, TransferText *text, const Type **first,
                         const Type **second) {
  text->masked = parser_accept(parser, ",");
  if (text->masked)
    text->mask = parse_operand(parser);
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  Loc loc = parser_loc(parser);
  *first = parse_type(parser);
  parser_expect(parser, ",");
  *second = parse_type(parser);
  const Type *base = text->base_type;
  if (!(type_is_memref(base) || type_is_tensor(base)) || base->rank == UNRANKED)
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected a ranked memref or tensor, not '%s'",
            type_text(state->ctx, base));
  if (!type_is_vector(text->vector_type))
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected a vector, not '%s'",
            type_text(state->ctx, text->vector_type));
  add_defaults(state, text);
}

static void add_base(Parser *parser, OpState *state, const TransferText *text) {
  state_add_operand(state, resolve_operand(parser, text->base, text->base_type));
  resolve_group_as(parser, state, &text->indices, type_index(state->ctx));
}

static void add_mask(Parser *parser, OpState *state, const TransferText *text) {
  Value *mask = NULL;
  if (text->masked) {
    const Type *base = text->base_type, *vector = text->vector_type;
    const uint32_t *inverse = invert_map(state->ctx, state->info, state->loc,
                                         state_get(state, "permutation_map"), base, vector);
    mask = resolve_operand(parser, text->mask, mask_type(state->ctx, inverse, base, vector));
  }
  state_add_operand(state, mask);
}

void vector_parse_transfer_read(Parser *parser, OpState *state) {
  TransferText text = {0};
  parse_base(parser, &text);
  parser_expect(parser, ",");
  OperandName padding = parse_operand(parser);
  parse_ending(parser, state, &text, &text.base_type, &text.vector_type);
  add_base(parser, state, &text);
  state_add_operand(state, resolve_operand(parser, padding, text.base_type->element));
  add_mask(parser, state, &text);
  state_add_result(state, text.vector_type);
}

void vector_parse_transfer_write(Parser *parser, OpState *state) {
  TransferText text = {0};
  OperandName vector = parse_operand(parser);
  parser_expect(parser, ",");
  parse_base(parser, &text);
  parse_ending(parser, state, &text, &text.vector_type, &text.base_type);
  state_add_operand(state, resolve_operand(parser, vector, text.vector_type));
  add_base(parser, state, &text);
  add_mask(parser, state, &text);
  if (type_is_tensor(text.base_type))
    state_add_result(state, text.base_type);
}

// Printing

static bool any_in_bounds(const Attr *flags) {
  for (uint32_t i = 0; i < flags->count; i++)
    if (flags->items[i]->value)
      return true;
  return false;
}

void vector_print_transfer(Printer *printer, const Op *op) {
  Span indices = op_operand_group(op, "indices");
  print_text(printer, " ");
  print_operands(printer, op, (Span){0, indices.first});
  print_operands_in(printer, "[", op, indices, "]");
  for (uint32_t i = indices.first + indices.count; i < op->operand_count; i++) {
    print_text(printer, ", ");
    print_value(printer, op_operand(op, i));
  }
  const char *elided[4] = {"operandSegmentSizes"};
  size_t count = 1;
  if (is_minor_identity(op_property(op, "permutation_map")))
    elided[count++] = "permutation_map";
  if (!any_in_bounds(op_property(op, "in_bounds")))
    elided[count] = "in_bounds";
  print_attr_dict(printer, op, elided);
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
  print_text(printer, ", ");
  // A read ends with its vector, and a write with its base.
  print_type(printer,
             op_is(op, "vector.transfer_read") ? op->results[0].type : op_operand_type(op, 1));
}
