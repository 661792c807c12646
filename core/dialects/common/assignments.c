#include "core/dialects/common/assignments.h"

void parse_induction_variables(Parser *parser, ArgumentDecls *arguments) {
  Context *ctx = parser_context(parser);
  parser_expect(parser, "(");
  if (parser_accept(parser, ")"))
    return;
  do {
    ArgumentDecl variable = {.name = parse_operand(parser), .type = type_index(ctx)};
    variable.loc = parse_trailing_location(parser, variable.loc);
    VEC_PUSH(&ctx->scratch, arguments, variable);
  } while (parser_accept(parser, ","));
  parser_expect(parser, ")");
}

void print_induction_variables(Printer *printer, const Block *body, uint32_t count) {
  print_text(printer, "(");
  for (uint32_t i = 0; i < count; i++) {
    print_text(printer, i ? ", " : "");
    print_value(printer, block_argument(body, i));
  }
  print_text(printer, ")");
}

OperandNames parse_operands_in(Parser *parser, const char *open, const char *close) {
  OperandNames names = {0};
  parser_expect(parser, open);
  parse_operand_list(parser, &names);
  parser_expect(parser, close);
  return names;
}

void print_operands_in(Printer *printer, const char *open, const Op *op, Span operands,
                       const char *close) {
  print_text(printer, open);
  print_operands(printer, op, operands);
  print_text(printer, close);
}

void parse_assignments(Parser *parser, ArgumentDecls *arguments, OperandNames *inits) {
  Arena *scratch = &parser_context(parser)->scratch;
  parser_expect(parser, "(");
  if (parser_accept(parser, ")"))
    return;
  do {
    ArgumentDecl argument = {.name = parse_operand(parser)};
    argument.loc = parse_trailing_location(parser, argument.loc);
    VEC_PUSH(scratch, arguments, argument);
    parser_expect(parser, "=");
    VEC_PUSH(scratch, inits, parse_operand(parser));
  } while (parser_accept(parser, ","));
  parser_expect(parser, ")");
}

void resolve_assignments(Parser *parser, OpState *state, ArgumentDecls *arguments,
                         const OperandNames *inits, Types types) {
  if (types.count != inits->count)
    parser_fail(parser, "expected a type for each of the %u initial values, but found %u",
                inits->count, types.count);
  resolve_group(parser, state, inits, types);
  for (uint32_t i = 0; i < types.count; i++)
    arguments->items[arguments->count - types.count + i].type = types.items[i];
}

void print_assignments(Printer *printer, const Op *op, Span inits) {
  const Block *body = op_body(op, 0);
  print_text(printer, "(");
  for (uint32_t i = 0; i < inits.count; i++) {
    print_text(printer, i ? ", " : "");
    print_value(printer, block_argument(body, body->arguments.count - inits.count + i));
    print_text(printer, " = ");
    print_value(printer, op_operand(op, inits.first + i));
  }
  print_text(printer, ")");
}

void parse_arrow_results(Parser *parser, OpState *state) {
  if (parser_accept(parser, "->"))
    parse_result_types(parser, &state->results);
}

void print_op_result_types(Printer *printer, const Op *op) {
  print_types(printer, op_result_types(printer_context(printer), op));
}

void print_arrow_results(Printer *printer, const Op *op) {
  if (op->result_count == 0)
    return;
  print_text(printer, " -> (");
  print_op_result_types(printer, op);
  print_text(printer, ")");
}

void print_short_arrow_results(Printer *printer, const Op *op) {
  if (op->result_count == 0)
    return;
  print_text(printer, " -> ");
  print_result_types(printer, op_result_types(printer_context(printer), op));
}

void parse_branches(Parser *parser, OpState *state) {
  parse_arrow_results(parser, state);
  parse_region(parser, state, NULL, 0);
  if (parser_accept(parser, "else"))
    parse_region(parser, state, NULL, 0);
  else
    state_add_region(state, region_new(state->ctx));
  parse_attr_dict(parser, state);
}
