// Vector ops that make masks, and vector.mask, which applies one to the op in its region.
#include "core/dialects/common/assignments.h"
#include "core/dialects/common/checks.h"
#include "core/dialects/vector/vector.h"

// A vector of rank 0 has one size all the same.
static void verify_size_count(Context *ctx, const Op *op, uint32_t count) {
  const Type *mask = op->results[0].type;
  uint32_t expected = mask->rank ? (uint32_t)mask->rank : 1;
  REQUIRE(ctx, op, count == expected, "needs %u sizes for '%s', but has %u", expected,
          type_text(ctx, mask), count);
}

void vector_verify_create_mask(Context *ctx, const Op *op) {
  verify_size_count(ctx, op, op->operand_count);
}

void vector_verify_constant_mask(Context *ctx, const Op *op) {
  const Type *mask = op->results[0].type;
  const Attr *sizes = op_property(op, "mask_dim_sizes");
  verify_size_count(ctx, op, sizes->count);
  for (uint32_t dim = 0; dim < sizes->count; dim++) {
    int64_t size = sizes->ints[dim], all = mask->rank ? mask->shape[dim] : 1;
    REQUIRE(ctx, op, size >= 0 && size <= all, "has a size that does not fit dimension %u", dim);
    REQUIRE(ctx, op, !vector_dim_is_scalable(mask, dim) || size == 0 || size == all,
            "must set all or none of the scalable dimension %u", dim);
    REQUIRE(ctx, op, (size == 0) == (sizes->ints[0] == 0), "needs all sizes to be 0 if one is");
  }
}

// vector.mask

static const Type *mask_like_source(Context *ctx, const Op *op) {
  return type_with_element(ctx, op_operand_type(op, 0), type_integer(ctx, 1));
}

static const Type *mask_like_result(Context *ctx, const Op *op) {
  return type_with_element(ctx, op->results[0].type, type_integer(ctx, 1));
}

typedef struct Maskable {
  const char *name;
  VectorMaskType *mask_type;
  bool takes_passthru;
} Maskable;

static const Maskable maskables[] = {
    {"vector.transfer_read", vector_transfer_mask_type, .takes_passthru = true},
    {"vector.transfer_write", vector_transfer_mask_type},
    {"vector.contract", vector_contract_mask_type},
    {"vector.gather", mask_like_result},
    {"vector.multi_reduction", mask_like_source},
    {"vector.outerproduct", mask_like_result},
    {"vector.reduction", mask_like_source},
};

static const Maskable *find_maskable(Context *ctx, const Op *op, const Op *masked) {
  for (size_t i = 0; i < COUNT_OF(maskables); i++)
    if (op_is(masked, maskables[i].name))
      return &maskables[i];
  INVALID_OP(ctx, op, "cannot mask '%s'", masked->info->name.data);
}

static void verify_masked_op(Context *ctx, const Op *op, const Op *masked) {
  const Op *yield = masked->next;
  bool yields_results = yield->operand_count == masked->result_count;
  for (uint32_t i = 0; yields_results && i < masked->result_count; i++)
    yields_results = op_operand(yield, i) == &masked->results[i];
  REQUIRE(ctx, op, yields_results, "must yield exactly the results of the op that it masks");
  if (op_has(masked, OP_UNKNOWN))
    return;
  const Maskable *maskable = find_maskable(ctx, op, masked);
  vector_require_type(ctx, op, "a mask", op_operand_type(op, 0), maskable->mask_type(ctx, masked));
  const Value *passthru = op_named_operand(op, "passthru");
  if (passthru) {
    REQUIRE(ctx, op, maskable->takes_passthru, "takes no pass-through value for '%s'",
            maskable->name);
    vector_require_type(ctx, op, "a pass-through value", passthru->type, masked->results[0].type);
  }
}

void vector_verify_mask(Context *ctx, const Op *op) {
  const Block *body = op_body(op, 0);
  const Op *yield = body->last;
  vector_require_dims(ctx, op, "a mask", op_operand_type(op, 0));
  REQUIRE(ctx, op, body->arguments.count == 0, "needs a region with no arguments");
  REQUIRE(ctx, op, !yield->prev || !yield->prev->prev, "can mask only one op");
  require_same_types(ctx, op, operands_from(yield, 0, "yielded value"), results_of(op, "result"));
  if (yield->prev)
    verify_masked_op(ctx, op, yield->prev);
}

// The custom form leaves out the yield that hands on the masked op's results.
static void yield_masked_results(Context *ctx, const Block *body) {
  Op *yield = body->last, *masked = yield->prev;
  if (!masked || !op_is(yield, "vector.yield") || yield->operand_count)
    return;
  Value **results = ARENA_ARRAY(&ctx->scratch, Value *, masked->result_count);
  for (uint32_t i = 0; i < masked->result_count; i++)
    results[i] = &masked->results[i];
  op_set_operands(ctx, yield, results, masked->result_count);
}

void vector_parse_mask(Parser *parser, OpState *state) {
  OperandName mask = parse_operand(parser), passthru = {0};
  bool has_passthru = parser_accept(parser, ",");
  if (has_passthru)
    passthru = parse_operand(parser);
  const Block *body = parse_region(parser, state, NULL, 0)->first;
  if (body->last)
    yield_masked_results(state->ctx, body);
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  state_add_operand(state, resolve_operand(parser, mask, parse_type(parser)));
  parse_arrow_results(parser, state);
  if (has_passthru && state->results.count == 0)
    fail_at(state->ctx, DIAG_SYNTAX, passthru.loc, "a pass-through value needs a result");
  state_add_operand(state, has_passthru ? resolve_operand(parser, passthru, state->results.items[0])
                                        : NULL);
}

// With no names for its results.
static void print_masked_op(Printer *printer, const Op *masked) {
  const OpRow *row = masked->info->row;
  if (op_has(masked, OP_UNKNOWN)) {
    print_generic_op(printer, masked);
    return;
  }
  print_text(printer, row->name);
  (row->print ? row->print : format_print)(printer, masked);
}

void vector_print_mask(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_operands(printer, op, (Span){0, op->operand_count});
  print_text(printer, " { ");
  print_masked_op(printer, op_body(op, 0)->first);
  print_text(printer, " }");
  print_attr_dict(printer, op, NULL);
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
  print_short_arrow_results(printer, op);
}
