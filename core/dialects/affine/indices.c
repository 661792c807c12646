// Affine ops that compute indices.
#include "core/dialects/affine/affine.h"
#include "core/dialects/common/assignments.h"
#include "core/dialects/shaped.h"

static const Attr *parse_map(Parser *parser, OpState *state) {
  Loc loc = parser_loc(parser);
  const Attr *map = parse_attribute(parser, NULL);
  if (map->kind != ATTR_AFFINE_MAP)
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected an affine map");
  state_set(state, "map", map);
  state_add_result(state, type_index(state->ctx));
  return map;
}

void affine_parse_apply(Parser *parser, OpState *state) {
  affine_parse_map_operands(parser, state, parse_map(parser, state));
  parse_attr_dict(parser, state);
}

// Unlike affine.apply, these may put any of their operands in either pair of brackets.
void affine_parse_min_max(Parser *parser, OpState *state) {
  parse_map(parser, state);
  affine_parse_map_operands(parser, state, NULL);
  parse_attr_dict(parser, state);
}

static uint32_t list_apply_map(const Op *op, AppliedMap *maps) {
  maps[0] = affine_applied_map(op, "map", 0);
  return 1;
}

const OperandRule affine_apply_rule = {NO_DIM_AS_SYMBOL, list_apply_map};

void affine_print_apply(Printer *printer, const Op *op) {
  print_text(printer, " ");
  affine_print_applied_map(printer, op, affine_applied_map(op, "map", 0));
  print_attr_dict(printer, op, ELIDE("map"));
}

void affine_verify_apply(Context *ctx, const Op *op) {
  const Attr *map = op_property(op, "map");
  affine_require_inputs(ctx, op, "its map", map, op->operand_count);
  REQUIRE(ctx, op, map->count == 1, "needs a map with one result");
}

void affine_verify_min_max(Context *ctx, const Op *op) {
  const Attr *map = op_property(op, "map");
  affine_require_inputs(ctx, op, "its map", map, op->operand_count);
  REQUIRE(ctx, op, map->count > 0, "needs a map with at least one result");
}

// affine.linearize_index and affine.delinearize_index

// From the basis to the end.
static void parse_basis(Parser *parser, OpState *state) {
  OperandNames names = {0};
  state_set(state, "static_basis", parse_mixed_list(parser, "()", &names));
  resolve_group_as(parser, state, &names, type_index(state->ctx));
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  parse_type_list(parser, &state->results);
}

static void print_basis(Printer *printer, const Op *op, const char *const *elided) {
  print_mixed_list(printer, "()", op, op_operand_group(op, "dynamic_basis"),
                   op_property(op, "static_basis"));
  print_attr_dict(printer, op, elided);
  print_text(printer, " : ");
  print_op_result_types(printer, op);
}

// The outermost index may have no bound.
static const Attr *verify_basis(Context *ctx, const Op *op, uint32_t indices) {
  const Attr *basis = op_property(op, "static_basis");
  REQUIRE(ctx, op, indices == basis->count || indices == basis->count + 1,
          "needs %u or %u indices for its basis, but has %u", basis->count, basis->count + 1,
          indices);
  check_mixed_list(ctx, op, "dynamic_basis", "static_basis", (int32_t)basis->count);
  return basis;
}

void affine_parse_delinearize(Parser *parser, OpState *state) {
  state_add_operand(state, resolve_operand(parser, parse_operand(parser), type_index(state->ctx)));
  parser_expect(parser, "into");
  parse_basis(parser, state);
}

void affine_print_delinearize(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_text(printer, " into ");
  print_basis(printer, op, ELIDE("static_basis"));
}

void affine_verify_delinearize(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->result_count > 0, "needs at least one result");
  const Attr *basis = verify_basis(ctx, op, op->result_count);
  for (uint32_t i = 0; i < basis->count; i++)
    REQUIRE(ctx, op, basis->ints[i] > 0 || basis->ints[i] == DYNAMIC, "needs a positive basis");
}

void affine_parse_linearize(Parser *parser, OpState *state) {
  if (parser_accept(parser, "disjoint"))
    state_set(state, "disjoint", attr_unit(state->ctx));
  OperandNames indices = parse_operands_in(parser, "[", "]");
  resolve_group_as(parser, state, &indices, type_index(state->ctx));
  parser_expect(parser, "by");
  parse_basis(parser, state);
}

void affine_print_linearize(Printer *printer, const Op *op) {
  const Attr *disjoint = op_property(op, "disjoint");
  print_text(printer, disjoint->kind == ATTR_UNIT || disjoint->value ? " disjoint [" : " [");
  print_operands(printer, op, op_operand_group(op, "multi_index"));
  print_text(printer, "] by ");
  print_basis(printer, op, ELIDE("disjoint", "operandSegmentSizes", "static_basis"));
}

void affine_verify_linearize(Context *ctx, const Op *op) {
  // In generic form MLIR writes this flag as a unit when it is set, and as false when it is not.
  const Attr *disjoint = op_property(op, "disjoint");
  REQUIRE(ctx, op,
          disjoint->kind == ATTR_UNIT ||
              (disjoint->kind == ATTR_INTEGER && type_is_signless(disjoint->type, 1)),
          "needs 'disjoint' to be a unit or a boolean");
  verify_basis(ctx, op, op_operand_group(op, "multi_index").count);
}
