// affine.for, affine.if and affine.yield.
#include "core/dialects/affine/affine.h"
#include "core/dialects/common/assignments.h"
#include "core/dialects/common/checks.h"

// affine.for

typedef struct BoundKind {
  const char *property, *group, *combiner, *description;
} BoundKind;

static const BoundKind bounds[] = {
    {"lowerBoundMap", "lowerBoundOperands", "max", "its lower bound"},
    {"upperBoundMap", "upperBoundOperands", "min", "its upper bound"},
};

static uint32_t list_bounds(const Op *op, AppliedMap *maps) {
  for (size_t i = 0; i < COUNT_OF(bounds); i++)
    maps[i] =
        affine_applied_map(op, bounds[i].property, op_operand_group(op, bounds[i].group).first);
  return COUNT_OF(bounds);
}

const OperandRule affine_for_rule = {DIMS_AND_SYMBOLS, list_bounds};

// Adds the bound's operands as a group, and returns its map.
static const Attr *parse_bound(Parser *parser, OpState *state, const BoundKind *kind) {
  Context *ctx = state->ctx;
  bool combines = parser_accept(parser, kind->combiner);
  if (parser_at_operand(parser)) {
    state_add_operand(state, resolve_operand(parser, parse_operand(parser), type_index(ctx)));
    const AffineExpr *symbol = affine_symbol(ctx, 0);
    return affine_map(ctx, 0, 1, &symbol, 1);
  }
  Loc loc = parser_loc(parser);
  const Attr *bound = parse_attribute(parser, type_index(ctx));
  if (bound->kind == ATTR_INTEGER && bound->text.length == 0) {
    state_add_operand(state, NULL);
    const AffineExpr *constant = affine_constant(ctx, bound->value);
    return affine_map(ctx, 0, 0, &constant, 1);
  }
  if (bound->kind != ATTR_AFFINE_MAP)
    fail_at(ctx, DIAG_SYNTAX, loc, "expected an integer, a value or an affine map as a bound");
  if (bound->count > 1 && !combines)
    fail_at(ctx, DIAG_SYNTAX, loc, "expected '%s' before a bound with several results",
            kind->combiner);
  affine_parse_map_operands(parser, state, bound);
  return bound;
}

void affine_parse_for(Parser *parser, OpState *state) {
  ArgumentDecl storage[4] = {{.name = parse_operand(parser), .type = type_index(state->ctx)}};
  ArgumentDecls arguments = VEC_ON(storage);
  arguments.count = 1;
  storage[0].loc = parse_trailing_location(parser, storage[0].loc);
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    parser_expect(parser, i == 0 ? "=" : "to");
    state_set(state, bounds[i].property, parse_bound(parser, state, &bounds[i]));
  }
  int64_t step = parser_accept(parser, "step") ? parse_integer(parser) : 1;
  state_set(state, "step", attr_index(state->ctx, step));
  OperandNames inits = {0};
  if (parser_accept(parser, "iter_args")) {
    parse_assignments(parser, &arguments, &inits);
    parse_arrow_results(parser, state);
  }
  resolve_assignments(parser, state, &arguments, &inits, TYPES_OF(state->results));
  parse_region(parser, state, arguments.items, arguments.count);
  parse_attr_dict(parser, state);
}

static void print_bound(Printer *printer, const Op *op, AppliedMap bound, const BoundKind *kind) {
  const Attr *map = bound.map;
  if (map->count > 1) {
    print_text(printer, kind->combiner);
    print_text(printer, " ");
    affine_print_applied_map(printer, op, bound);
  } else if (affine_input_count(map) == 0 && map->exprs[0]->kind == AFFINE_CONSTANT) {
    print_int(printer, map->exprs[0]->value);
  } else if (affine_input_count(map) == 1 && map->exprs[0]->kind == AFFINE_SYMBOL) {
    print_value(printer, op_operand(op, bound.first));
  } else {
    affine_print_applied_map(printer, op, bound);
  }
}

void affine_print_for(Printer *printer, const Op *op) {
  const Block *body = op_body(op, 0);
  AppliedMap maps[MAX_APPLIED_MAPS];
  list_bounds(op, maps);
  print_text(printer, " ");
  print_value(printer, block_argument(body, 0));
  print_trailing_location(printer, value_loc(block_argument(body, 0)));
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    print_text(printer, i == 0 ? " = " : " to ");
    print_bound(printer, op, maps[i], &bounds[i]);
  }
  int64_t step = op_property(op, "step")->value;
  if (step != 1) {
    print_text(printer, " step ");
    print_int(printer, step);
  }
  if (op->result_count) {
    print_text(printer, " iter_args");
    print_assignments(printer, op, op_operand_group(op, "inits"));
    print_arrow_results(printer, op);
  }
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS | REGION_HIDE_BARE_TERMINATOR);
  print_attr_dict(printer, op,
                  ELIDE("lowerBoundMap", "operandSegmentSizes", "step", "upperBoundMap"));
}

void affine_verify_for(Context *ctx, const Op *op) {
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    const Attr *map = op_property(op, bounds[i].property);
    REQUIRE(ctx, op, map->count > 0, "needs at least one result in %s", bounds[i].description);
    affine_require_inputs(ctx, op, bounds[i].description, map,
                          op_operand_group(op, bounds[i].group).count);
  }
  REQUIRE(ctx, op, op_property(op, "step")->value >= 0, "cannot have a negative step");
  const Block *body = op_body(op, 0);
  REQUIRE(ctx, op, body->arguments.count && block_argument(body, 0)->type->kind == TYPE_INDEX,
          "needs a body whose first argument is an index");
  require_same_types(ctx, op, arguments_from(body, 1, "loop-carried argument"),
                     results_of(op, "result"));
}

// affine.if

static uint32_t list_condition(const Op *op, AppliedMap *maps) {
  maps[0] = affine_applied_map(op, "condition", 0);
  return 1;
}

const OperandRule affine_if_rule = {DIMS_AND_SYMBOLS, list_condition};

void affine_parse_if(Parser *parser, OpState *state) {
  Loc loc = parser_loc(parser);
  const Attr *condition = parse_attribute(parser, NULL);
  if (condition->kind != ATTR_INTEGER_SET)
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected an integer set");
  state_set(state, "condition", condition);
  affine_parse_map_operands(parser, state, condition);
  parse_branches(parser, state);
}

void affine_print_if(Printer *printer, const Op *op) {
  print_text(printer, " ");
  affine_print_applied_map(printer, op, affine_applied_map(op, "condition", 0));
  print_short_arrow_results(printer, op);
  for (uint32_t i = 0; i < op->region_count && op_body(op, i); i++) {
    print_text(printer, i == 0 ? " " : " else ");
    print_region(printer, op->regions[i], REGION_HIDE_BARE_TERMINATOR);
  }
  print_attr_dict(printer, op, ELIDE("condition"));
}

void affine_verify_if(Context *ctx, const Op *op) {
  affine_require_inputs(ctx, op, "its condition", op_property(op, "condition"), op->operand_count);
  REQUIRE(ctx, op, op->result_count == 0 || op_body(op, 1), "needs an 'else' to have results");
  for (uint32_t i = 0; i < op->region_count && op_body(op, i); i++)
    REQUIRE(ctx, op, op_body(op, i)->arguments.count == 0, "needs regions with no arguments");
}

// affine.yield

void affine_verify_yield(Context *ctx, const Op *op) {
  require_same_types(ctx, op, operands_from(op, 0, "yielded value"),
                     results_of(op_parent(op), "parent result"));
}
