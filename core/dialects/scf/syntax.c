#include "core/dialects/scf/syntax.h"
#include "core/dialects/common/assignments.h"
#include "core/dialects/common/function.h"
#include "core/ir/signature.h"
#include "core/syntax/format.h"

static void print_body(Printer *printer, const char *before, const Region *region) {
  print_text(printer, before);
  print_region(printer, region, REGION_HIDE_ARGUMENTS | REGION_HIDE_BARE_TERMINATOR);
}

static void print_operand(Printer *printer, const char *before, const Op *op, uint32_t index) {
  print_text(printer, before);
  print_value(printer, op_operand(op, index));
}

// What stands before the lower bounds, the upper bounds and the steps of a loop.
static const char *const bound_tokens[] = {"=", "to", "step"};
static const char *const spaced_bound_tokens[] = {" = ", " to ", " step "};

// scf.execute_region -> i32 no_inline { ... }

void scf_parse_execute_region(Parser *parser, OpState *state) {
  parse_arrow_results(parser, state);
  if (parser_accept(parser, "no_inline"))
    state_set(state, "no_inline", attr_unit(state->ctx));
  parse_region(parser, state, NULL, 0);
  parse_attr_dict(parser, state);
}

void scf_print_execute_region(Printer *printer, const Op *op) {
  print_short_arrow_results(printer, op);
  print_text(printer, op_property(op, "no_inline") ? " no_inline " : " ");
  print_region(printer, op->regions[0], REGION_PLAIN);
  print_attr_dict(printer, op, ELIDE("no_inline"));
}

// scf.for unsigned %i = %lower to %upper step %step iter_args(%a = %b) -> (f32) : i32 { ... }

void scf_parse_for(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  if (parser_accept(parser, "unsigned"))
    state_set(state, "unsignedCmp", attr_unit(ctx));
  ArgumentDecls arguments = {0};
  ArgumentDecl variable = {.name = parse_operand(parser)};
  VEC_PUSH(&ctx->scratch, &arguments, variable);
  OperandName bounds[COUNT_OF(bound_tokens)];
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    parser_expect(parser, bound_tokens[i]);
    bounds[i] = parse_operand(parser);
  }
  OperandNames inits = {0};
  if (parser_accept(parser, "iter_args")) {
    parse_assignments(parser, &arguments, &inits);
    parser_expect(parser, "->");
    parse_result_types(parser, &state->results);
  }
  const Type *type = parser_accept(parser, ":") ? parse_type(parser) : type_index(ctx);
  arguments.items[0].type = type;
  for (size_t i = 0; i < COUNT_OF(bounds); i++)
    state_add_operand(state, resolve_operand(parser, bounds[i], type));
  resolve_assignments(parser, state, &arguments, &inits, TYPES_OF(state->results));
  parse_region(parser, state, arguments.items, arguments.count);
  parse_attr_dict(parser, state);
}

void scf_print_for(Printer *printer, const Op *op) {
  const Value *variable = block_argument(op_body(op, 0), 0);
  print_text(printer, op_property(op, "unsignedCmp") ? " unsigned " : " ");
  print_value(printer, variable);
  for (uint32_t i = 0; i < COUNT_OF(bound_tokens); i++)
    print_operand(printer, spaced_bound_tokens[i], op, i);
  if (op->result_count) {
    print_text(printer, " iter_args");
    print_assignments(printer, op, op_operand_group(op, "initArgs"));
    print_arrow_results(printer, op);
  }
  if (variable->type->kind != TYPE_INDEX) {
    print_text(printer, "  : "); // Two spaces, as mlir-opt has it.
    print_type(printer, variable->type);
  }
  print_body(printer, " ", op->regions[0]);
  print_attr_dict(printer, op, ELIDE("unsignedCmp"));
}

// scf.forall (%i, %j) in (4, %n) shared_outs(%a = %b) -> (tensor<4xf32>) { ... }
// scf.forall (%i) = (1) to (%n) step (2) { ... }

const ForallBound forall_bounds[FORALL_BOUND_COUNT] = {
    {"dynamicLowerBound", "staticLowerBound"},
    {"dynamicUpperBound", "staticUpperBound"},
    {"dynamicStep", "staticStep"},
};

static void parse_forall_bound(Parser *parser, OpState *state, size_t bound) {
  OperandNames names = {0};
  state_set(state, forall_bounds[bound].statics, parse_mixed_list(parser, "()", &names));
  resolve_group_as(parser, state, &names, type_index(state->ctx));
}

static void fill_forall_bound(OpState *state, size_t bound, uint32_t rank, int64_t value) {
  int64_t *values = ARENA_ARRAY(&state->ctx->scratch, int64_t, rank);
  for (uint32_t i = 0; i < rank; i++)
    values[i] = value;
  state_set(state, forall_bounds[bound].statics, attr_int_array(state->ctx, 64, values, rank));
  state_add_group(state, NULL, 0);
}

void scf_parse_forall(Parser *parser, OpState *state) {
  ArgumentDecls arguments = {0};
  parse_induction_variables(parser, &arguments);
  if (parser_accept(parser, "in")) {
    fill_forall_bound(state, FORALL_LOWER, arguments.count, 0);
    parse_forall_bound(parser, state, FORALL_UPPER);
    fill_forall_bound(state, FORALL_STEP, arguments.count, 1);
  } else {
    for (size_t bound = 0; bound < FORALL_BOUND_COUNT; bound++) {
      parser_expect(parser, bound_tokens[bound]);
      parse_forall_bound(parser, state, bound);
    }
  }
  OperandNames outputs = {0};
  if (parser_accept(parser, "shared_outs")) {
    parse_assignments(parser, &arguments, &outputs);
    parse_arrow_results(parser, state);
  }
  resolve_assignments(parser, state, &arguments, &outputs, TYPES_OF(state->results));
  parse_region(parser, state, arguments.items, arguments.count);
  parse_attr_dict(parser, state);
}

// Whether every entry of the list is `wanted`, as a number or as the value of a constant.
static bool forall_bound_is(const Op *op, size_t bound, int64_t wanted) {
  const Attr *statics = op_property(op, forall_bounds[bound].statics);
  uint32_t operand = op_operand_group(op, forall_bounds[bound].operands).first;
  for (uint32_t i = 0; i < statics->count; i++)
    if (statics->ints[i] == DYNAMIC ? !value_is_int(op_operand(op, operand++), wanted)
                                    : statics->ints[i] != wanted)
      return false;
  return true;
}

static void print_forall_bound(Printer *printer, const char *before, const Op *op, size_t bound) {
  print_text(printer, before);
  print_mixed_list(printer, "()", op, op_operand_group(op, forall_bounds[bound].operands),
                   op_property(op, forall_bounds[bound].statics));
}

void scf_print_forall(Printer *printer, const Op *op) {
  const Block *body = op_body(op, 0);
  print_text(printer, " ");
  print_induction_variables(printer, body, body->arguments.count - op->result_count);
  if (forall_bound_is(op, FORALL_LOWER, 0) && forall_bound_is(op, FORALL_STEP, 1))
    print_forall_bound(printer, " in ", op, FORALL_UPPER);
  else
    for (size_t bound = 0; bound < FORALL_BOUND_COUNT; bound++)
      print_forall_bound(printer, spaced_bound_tokens[bound], op, bound);
  if (op->result_count) {
    print_text(printer, " shared_outs");
    print_assignments(printer, op, op_operand_group(op, "outputs"));
    print_arrow_results(printer, op);
  }
  print_text(printer, " ");
  print_region(printer, op->regions[0],
               REGION_HIDE_ARGUMENTS | (op->result_count ? 0 : REGION_HIDE_BARE_TERMINATOR));
  print_attr_dict(
      printer, op,
      ELIDE("staticLowerBound", "staticUpperBound", "staticStep", "operandSegmentSizes"));
}

// scf.if %condition -> (f32) { ... } else { ... }

void scf_parse_if(Parser *parser, OpState *state) {
  OperandName condition = parse_operand(parser);
  state_add_operand(state, resolve_operand(parser, condition, type_integer(state->ctx, 1)));
  parse_branches(parser, state);
}

void scf_print_if(Printer *printer, const Op *op) {
  print_operand(printer, " ", op, 0);
  print_arrow_results(printer, op);
  print_body(printer, " ", op->regions[0]);
  if (op_body(op, 1))
    print_body(printer, " else ", op->regions[1]);
  print_attr_dict(printer, op, NULL);
}

// scf.index_switch %index -> f32 case 1 { ... } default { ... }

void scf_parse_index_switch(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  OperandName index = parse_operand(parser);
  state_add_operand(state, resolve_operand(parser, index, type_index(ctx)));
  parse_attr_dict(parser, state);
  if (parser_accept(parser, "->"))
    parse_type_list(parser, &state->results);
  IntVec cases = {0};
  while (parser_accept(parser, "case")) {
    VEC_PUSH(&ctx->scratch, &cases, parse_integer(parser));
    parse_region(parser, state, NULL, 0);
  }
  state_set(state, "cases", attr_int_array(ctx, 64, cases.items, cases.count));

  // The default is written last, and is region 0.
  parser_expect(parser, "default");
  Region *fallback = parse_region(parser, state, NULL, 0);
  memmove(state->regions.items + 1, state->regions.items, cases.count * sizeof(Region *));
  state->regions.items[0] = fallback;
}

void scf_print_index_switch(Printer *printer, const Op *op) {
  print_operand(printer, " ", op, 0);
  print_attr_dict(printer, op, ELIDE("cases"));
  print_text(printer, op->result_count ? " -> " : "");
  print_op_result_types(printer, op);
  print_text(printer, " ");
  const Attr *cases = op_property(op, "cases");
  for (uint32_t i = 0; i < cases->count; i++) {
    print_newline(printer, 0);
    print_text(printer, "case ");
    print_int(printer, cases->ints[i]);
    print_text(printer, " ");
    print_region(printer, op->regions[i + 1], REGION_PLAIN);
  }
  print_newline(printer, 0);
  print_body(printer, "default ", op->regions[0]);
}

// scf.parallel (%i) = (%lower) to (%upper) step (%step) init (%zero) -> f32 { ... }

void scf_parse_parallel(Parser *parser, OpState *state) {
  ArgumentDecls arguments = {0};
  parse_induction_variables(parser, &arguments);
  for (size_t i = 0; i < COUNT_OF(bound_tokens); i++) {
    parser_expect(parser, bound_tokens[i]);
    OperandNames bounds = parse_operands_in(parser, "(", ")");
    resolve_group_as(parser, state, &bounds, type_index(state->ctx));
  }
  OperandNames inits = {0};
  if (parser_accept(parser, "init"))
    inits = parse_operands_in(parser, "(", ")");
  parse_arrow_results(parser, state);
  resolve_group(parser, state, &inits, TYPES_OF(state->results));
  parse_region(parser, state, arguments.items, arguments.count);
  parse_attr_dict(parser, state);
}

void scf_print_parallel(Printer *printer, const Op *op) {
  uint32_t rank = op_body(op, 0)->arguments.count;
  print_text(printer, " ");
  print_induction_variables(printer, op_body(op, 0), rank);
  for (uint32_t i = 0; i < COUNT_OF(bound_tokens); i++) {
    print_text(printer, spaced_bound_tokens[i]);
    print_operands_in(printer, "(", op, (Span){i * rank, rank}, ")");
  }
  if (op->result_count)
    print_operands_in(printer, " init (", op, op_operand_group(op, "initVals"), ")");
  print_short_arrow_results(printer, op);
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS);
  print_attr_dict(printer, op, ELIDE("operandSegmentSizes"));
}

// scf.while (%a = %b) : (f32) -> f32 { ... } do { ... }

void scf_parse_while(Parser *parser, OpState *state) {
  ArgumentDecls arguments = {0};
  OperandNames inits = {0};
  if (parser_at(parser, "("))
    parse_assignments(parser, &arguments, &inits);
  parser_expect(parser, ":");
  const Type *type = parse_function_type(parser, state);
  resolve_assignments(parser, state, &arguments, &inits, type->inputs);
  parse_region(parser, state, arguments.items, arguments.count);
  parser_expect(parser, "do");
  parse_region(parser, state, NULL, 0);
  parse_attr_dict_with_keyword(parser, state);
}

void scf_print_while(Printer *printer, const Op *op) {
  Span inits = {0, op->operand_count};
  if (inits.count) {
    print_text(printer, " ");
    print_assignments(printer, op, inits);
  }
  print_text(printer, " : (");
  print_operand_types(printer, op, inits);
  print_text(printer, op->result_count ? ")" : ") -> ()");
  print_short_arrow_results(printer, op);
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS);
  print_text(printer, " do ");
  print_region(printer, op->regions[1], REGION_PLAIN);
  print_attr_dict_with_keyword(printer, op, NULL);
}
