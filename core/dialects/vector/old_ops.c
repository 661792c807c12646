// Ops of MLIR 19 to 21 that are gone from MLIR 22. Each is read as the op that replaced it.
#include "core/dialects/vector/vector.h"

void vector_refuse_old_op(Context *ctx, const Op *op) {
  INVALID_OP(ctx, op, "is gone from MLIR 22, and is read only in custom form; use '%s'",
             (const char *)op->info->row->details);
}

// Reads `attr-dict : type`, and turns the state into the op that the row's `details` names.
static const Type *parse_ending(Parser *parser, OpState *state) {
  state->info = op_info(state->ctx, str(state->info->row->details));
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  Loc loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if (!type_is_vector(type))
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected a vector type");
  return type;
}

void vector_parse_splat(Parser *parser, OpState *state) {
  OperandName scalar = parse_operand(parser);
  const Type *type = parse_ending(parser, state);
  state_add_operand(state, resolve_operand(parser, scalar, type->element));
  state_add_result(state, type);
}

// Reads `[%i : type]` or `[]`, which gives NULL.
static Value *parse_position(Parser *parser) {
  parser_expect(parser, "[");
  if (parser_accept(parser, "]"))
    return NULL;
  OperandName name = parse_operand(parser);
  parser_expect(parser, ":");
  Value *position = resolve_operand(parser, name, parse_type(parser));
  parser_expect(parser, "]");
  return position;
}

static void add_position(OpState *state, Value *position) {
  const int64_t dynamic = DYNAMIC;
  state_add_operand(state, position);
  state_set(state, "static_position", attr_int_array(state->ctx, 64, &dynamic, position != NULL));
}

void vector_parse_extractelement(Parser *parser, OpState *state) {
  OperandName source = parse_operand(parser);
  Value *position = parse_position(parser);
  const Type *type = parse_ending(parser, state);
  state_add_operand(state, resolve_operand(parser, source, type));
  add_position(state, position);
  state_add_result(state, type->element);
}

void vector_parse_insertelement(Parser *parser, OpState *state) {
  OperandName scalar = parse_operand(parser);
  parser_expect(parser, ",");
  OperandName dest = parse_operand(parser);
  Value *position = parse_position(parser);
  const Type *type = parse_ending(parser, state);
  state_add_operand(state, resolve_operand(parser, scalar, type->element));
  state_add_operand(state, resolve_operand(parser, dest, type));
  add_position(state, position);
  state_add_result(state, type);
}
