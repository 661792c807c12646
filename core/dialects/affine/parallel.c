// affine.parallel. Each side of its bounds is one map, whose results fall into a group for each
// loop: a lower bound is the largest of its group, and an upper bound the smallest.
#include "core/dialects/affine/affine.h"
#include "core/dialects/common/assignments.h"
#include "core/syntax/dense.h"

typedef struct BoundSide {
  const char *map, *groups, *combiner, *opening;
} BoundSide;

static const BoundSide sides[] = {
    {"lowerBoundsMap", "lowerBoundsGroups", "max", " = ("},
    {"upperBoundsMap", "upperBoundsGroups", "min", " to ("},
};

typedef enum Reducible {
  ANY_TYPE,
  FLOATS,
  INTEGERS,
  SIGNED_INTEGERS,
  UNSIGNED_INTEGERS,
} Reducible;

// A reduction is stored as its position here.
static const struct {
  const char *name;
  Reducible takes;
} reductions[] = {
    {"addf", FLOATS},          {"addi", INTEGERS},          {"andi", INTEGERS},
    {"assign", ANY_TYPE},      {"maximumf", FLOATS},        {"maxnumf", FLOATS},
    {"maxs", SIGNED_INTEGERS}, {"maxu", UNSIGNED_INTEGERS}, {"minimumf", FLOATS},
    {"minnumf", FLOATS},       {"mins", SIGNED_INTEGERS},   {"minu", UNSIGNED_INTEGERS},
    {"mulf", FLOATS},          {"muli", INTEGERS},          {"ori", INTEGERS},
    {"xori", INTEGERS},
};

static uint32_t list_sides(const Op *op, AppliedMap *maps) {
  const Attr *lower = op_property(op, sides[0].map);
  maps[0] = (AppliedMap){lower, 0};
  maps[1] = affine_applied_map(op, sides[1].map, (uint32_t)affine_input_count(lower));
  return COUNT_OF(sides);
}

const OperandRule affine_parallel_rule = {DIMS_AND_SYMBOLS, list_sides};

// NULL unless the property is a constant with an i32 for each loop.
static const Attr *const *group_sizes(Context *ctx, const Op *op, const BoundSide *side) {
  const Attr *groups = op_property(op, side->groups);
  uint32_t loops = op_body(op, 0)->arguments.count;
  if (groups->kind != ATTR_DENSE || !type_is_signless(groups->type->element, 32) ||
      type_element_count(groups->type) != loops)
    return NULL;
  return dense_elements(ctx, groups, loops);
}

// Checks

static bool is_reducible(const Type *type, Reducible takes) {
  bool is_integer = type->kind == TYPE_INTEGER;
  const bool fits[] = {
      [ANY_TYPE] = true,
      [FLOATS] = type->kind == TYPE_FLOAT,
      [INTEGERS] = is_integer,
      [SIGNED_INTEGERS] = is_integer && type->signedness == SIGNED,
      [UNSIGNED_INTEGERS] = is_integer && type->signedness == UNSIGNED,
  };
  return fits[takes];
}

static void verify_side(Context *ctx, const Op *op, const BoundSide *side, uint32_t loops) {
  const Attr *const *sizes = group_sizes(ctx, op, side);
  REQUIRE(ctx, op, sizes, "needs an i32 in '%s' for each of its %u loops", side->groups, loops);
  int64_t total = 0;
  for (uint32_t i = 0; i < loops; i++) {
    REQUIRE(ctx, op, sizes[i]->value > 0, "has an empty bound for loop %u", i);
    total += sizes[i]->value;
  }
  REQUIRE(ctx, op, total == op_property(op, side->map)->count,
          "needs '%s' to add up to the results of '%s'", side->groups, side->map);
}

void affine_verify_parallel(Context *ctx, const Op *op) {
  const Block *body = op_body(op, 0);
  uint32_t loops = body->arguments.count;
  for (uint32_t i = 0; i < loops; i++)
    REQUIRE(ctx, op, block_argument(body, i)->type->kind == TYPE_INDEX,
            "needs a body that takes only indices");
  REQUIRE(ctx, op, op_property(op, "steps")->count == loops,
          "needs a step for each of its %u loops", loops);
  uint64_t inputs = 0;
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    verify_side(ctx, op, &sides[i], loops);
    inputs += affine_input_count(op_property(op, sides[i].map));
  }
  REQUIRE(ctx, op, inputs == op->operand_count, "needs an operand for each input of its bounds");
  const Attr *kinds = op_property(op, "reductions");
  REQUIRE(ctx, op, kinds->count == op->result_count, "needs a reduction for each result");
  for (uint32_t i = 0; i < kinds->count; i++) {
    uint64_t kind = (uint64_t)kinds->items[i]->value;
    REQUIRE(ctx, op, kind < COUNT_OF(reductions), "has an unknown reduction for result %u", i);
    REQUIRE(ctx, op, is_reducible(op->results[i].type, reductions[kind].takes),
            "cannot reduce '%s' with \"%s\"", type_text(ctx, op->results[i].type),
            reductions[kind].name);
  }
}

// Reading

// The dimensions or the symbols of a side, which all its groups share.
typedef struct SharedInputs {
  const AffineExpr *(*make)(Context *ctx, uint32_t position);
  ValueVec values;
  PtrMap exprs; // By value.
} SharedInputs;

// What each of one group's inputs is in the side's map.
static const AffineExpr **share_inputs(Parser *parser, SharedInputs *shared,
                                       const OperandNames *names) {
  Context *ctx = parser_context(parser);
  const AffineExpr **exprs = ARENA_ARRAY(&ctx->scratch, const AffineExpr *, names->count);
  for (uint32_t i = 0; i < names->count; i++) {
    Value *value = resolve_operand(parser, names->items[i], type_index(ctx));
    void **slot = ptr_map_slot(&ctx->scratch, &shared->exprs, value);
    if (!*slot) {
      *slot = (void *)shared->make(ctx, shared->values.count);
      VEC_PUSH(&ctx->scratch, &shared->values, value);
    }
    exprs[i] = *slot;
  }
  return exprs;
}

static const AffineExpr *substitute(Context *ctx, const AffineExpr *expr, const AffineExpr **dims,
                                    const AffineExpr **symbols) {
  switch (expr->kind) {
  case AFFINE_CONSTANT:
    return expr;
  case AFFINE_DIM:
    return dims[expr->value];
  case AFFINE_SYMBOL:
    return symbols[expr->value];
  default:
    return affine_binary(ctx, expr->kind, substitute(ctx, expr->lhs, dims, symbols),
                         substitute(ctx, expr->rhs, dims, symbols));
  }
}

// Steps through `(a, b)`, whose '(' has been read. False once it has read the ')'.
static bool next_item(Parser *parser, uint32_t items_so_far) {
  if (parser_accept(parser, ")"))
    return false;
  if (items_so_far)
    parser_expect(parser, ",");
  return true;
}

static InlineMap parse_group(Parser *parser, const BoundSide *side) {
  InlineMap group = {0};
  if (parser_accept(parser, side->combiner)) {
    parser_expect(parser, "(");
    affine_parse_exprs(parser, &group, ")");
  } else {
    const AffineExpr *expr = parse_affine_expr_of_values(parser, &group.dims, &group.symbols);
    VEC_PUSH(&parser_context(parser)->scratch, &group.results, expr);
  }
  return group;
}

static void parse_side(Parser *parser, OpState *state, const BoundSide *side) {
  Context *ctx = state->ctx;
  SharedInputs dims = {affine_dim}, symbols = {affine_symbol};
  AffineExprVec results = {0};
  AttrVec sizes = {0};
  parser_expect(parser, "(");
  while (next_item(parser, sizes.count)) {
    InlineMap group = parse_group(parser, side);
    const AffineExpr **group_dims = share_inputs(parser, &dims, &group.dims);
    const AffineExpr **group_symbols = share_inputs(parser, &symbols, &group.symbols);
    for (uint32_t i = 0; i < group.results.count; i++)
      VEC_PUSH(&ctx->scratch, &results,
               substitute(ctx, group.results.items[i], group_dims, group_symbols));
    VEC_PUSH(&ctx->scratch, &sizes, attr_integer(ctx, type_integer(ctx, 32), group.results.count));
  }
  for (uint32_t i = 0; i < dims.values.count; i++)
    state_extend_group(state, dims.values.items[i]);
  for (uint32_t i = 0; i < symbols.values.count; i++)
    state_extend_group(state, symbols.values.items[i]);
  state_set(state, side->map,
            affine_map(ctx, dims.values.count, symbols.values.count, results.items, results.count));
  const Type *type = type_tensor(ctx, 1, &(int64_t){sizes.count}, type_integer(ctx, 32));
  state_set(state, side->groups, attr_dense(ctx, type, sizes.items, sizes.count));
}

static const Attr *parse_steps(Parser *parser, uint32_t loops) {
  Context *ctx = parser_context(parser);
  AttrVec steps = {0};
  if (parser_accept(parser, "step")) {
    Loc loc = parser_loc(parser);
    InlineMap written = {0};
    parser_expect(parser, "(");
    affine_parse_exprs(parser, &written, ")");
    for (uint32_t i = 0; i < written.results.count; i++) {
      if (written.results.items[i]->kind != AFFINE_CONSTANT)
        fail_at(ctx, DIAG_SYNTAX, loc, "expected constant steps");
      VEC_PUSH(&ctx->scratch, &steps, attr_i64(ctx, written.results.items[i]->value));
    }
  } else {
    while (steps.count < loops)
      VEC_PUSH(&ctx->scratch, &steps, attr_i64(ctx, 1));
  }
  return attr_array(ctx, steps.items, steps.count);
}

static const Attr *parse_reduction(Parser *parser) {
  Loc loc = parser_loc(parser);
  Str name = parse_string(parser);
  for (size_t kind = 0; kind < COUNT_OF(reductions); kind++)
    if (str_is(name, reductions[kind].name))
      return attr_i64(parser_context(parser), (int64_t)kind);
  fail_at(parser_context(parser), DIAG_SYNTAX, loc, "expected a reduction, such as \"addf\"");
}

void affine_parse_parallel(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  ArgumentDecls counters = {0};
  parse_induction_variables(parser, &counters);
  state_add_group(state, NULL, 0);
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    parser_expect(parser, i == 0 ? "=" : "to");
    parse_side(parser, state, &sides[i]);
  }
  state_set(state, "steps", parse_steps(parser, counters.count));
  AttrVec kinds = {0};
  if (parser_accept(parser, "reduce")) {
    parser_expect(parser, "(");
    while (next_item(parser, kinds.count))
      VEC_PUSH(&ctx->scratch, &kinds, parse_reduction(parser));
  }
  state_set(state, "reductions", attr_array(ctx, kinds.items, kinds.count));
  parse_arrow_results(parser, state);
  parse_region(parser, state, counters.items, counters.count);
  parse_attr_dict(parser, state);
}

// Printing

static void print_side(Printer *printer, const Op *op, const BoundSide *side, AppliedMap applied) {
  const Attr *const *sizes = group_sizes(printer_context(printer), op, side);
  print_text(printer, side->opening);
  Span group = {0};
  for (uint32_t loop = 0; loop < op_body(op, 0)->arguments.count; loop++) {
    group = (Span){group.first + group.count, (uint32_t)sizes[loop]->value};
    if (loop > 0)
      print_text(printer, ", ");
    if (group.count > 1) {
      print_text(printer, side->combiner);
      print_text(printer, "(");
    }
    affine_print_exprs(printer, op, applied, group);
    if (group.count > 1)
      print_text(printer, ")");
  }
  print_text(printer, ")");
}

static void print_steps(Printer *printer, const Attr *steps) {
  bool all_one = true;
  for (uint32_t i = 0; i < steps->count; i++)
    all_one &= steps->items[i]->value == 1;
  if (all_one)
    return;
  for (uint32_t i = 0; i < steps->count; i++) {
    print_text(printer, i == 0 ? " step (" : ", ");
    print_int(printer, steps->items[i]->value);
  }
  print_text(printer, ")");
}

static void print_reductions(Printer *printer, const Op *op) {
  const Attr *kinds = op_property(op, "reductions");
  for (uint32_t i = 0; i < kinds->count; i++) {
    print_text(printer, i == 0 ? " reduce (" : ", ");
    print_string(printer, str(reductions[kinds->items[i]->value].name));
  }
  print_text(printer, ")");
  print_arrow_results(printer, op);
}

void affine_print_parallel(Printer *printer, const Op *op) {
  const Block *body = op_body(op, 0);
  print_text(printer, " ");
  print_induction_variables(printer, body, body->arguments.count);
  AppliedMap maps[MAX_APPLIED_MAPS];
  list_sides(op, maps);
  for (size_t i = 0; i < COUNT_OF(sides); i++)
    print_side(printer, op, &sides[i], maps[i]);
  print_steps(printer, op_property(op, "steps"));
  if (op->result_count)
    print_reductions(printer, op);
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS | REGION_HIDE_BARE_TERMINATOR);
  print_attr_dict(printer, op,
                  ELIDE("lowerBoundsGroups", "lowerBoundsMap", "reductions", "steps",
                        "upperBoundsGroups", "upperBoundsMap"));
}
