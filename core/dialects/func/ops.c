#include "core/dialects/buffer_models.h"
#include "core/dialects/common/assignments.h"
#include "core/dialects/common/checks.h"
#include "core/dialects/common/function.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"

// The type of the function that a property names. `role` is what a message calls it.
static const Type *referenced_type(Context *ctx, const Op *op, SymbolTables *tables,
                                   const char *property, const char *role) {
  const Attr *reference = op_property(op, property);
  const Op *function = symbol_resolve(tables, op, reference);
  REQUIRE(ctx, op, function, "cannot find %s '%.*s' in symbol table", role,
          STR_ARG(reference->text));
  REQUIRE(ctx, op, op_is(function, "func.func"), "refers to '%.*s', which is not a 'func.func'",
          STR_ARG(reference->text));
  return function_type(function);
}

static void verify_call(Context *ctx, const Op *op, SymbolTables *tables) {
  require_call_types(ctx, op, 0, referenced_type(ctx, op, tables, "callee", "callee"));
}

static void verify_call_indirect(Context *ctx, const Op *op) {
  require_call_types(ctx, op, 1, op_operand_type(op, 0));
}

static void verify_constant(Context *ctx, const Op *op, SymbolTables *tables) {
  const Type *type = referenced_type(ctx, op, tables, "value", "function");
  REQUIRE(ctx, op, op->results[0].type == type, "must have the function's type, '%s'",
          type_text(ctx, type));
}

static void parse_call_indirect(Parser *parser, OpState *state) {
  OperandName callee = parse_operand(parser);
  OperandNames arguments = parse_operands_in(parser, "(", ")");
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  const Type *type = parse_function_type(parser, state);
  state_add_operand(state, resolve_operand(parser, callee, type));
  resolve_group(parser, state, &arguments, type->inputs);
}

static void print_call_indirect(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_operands_in(printer, "(", op, (Span){1, op->operand_count - 1}, ")");
  print_attr_dict(printer, op, NULL);
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
}

static const OpRow rows[] = {
    {"func.func", FUNCTION_LIKE(", no_inline:unit", OP_AFFINE_SCOPE | OP_ALLOCA_SCOPE),
     .default_dialect = "func", .buffers = &control_flow_buffers},
    {"func.return", RETURN_LIKE("operands"), .parents = "func.func",
     .verify = verify_function_return, .buffers = &control_flow_buffers},
    {"func.call", .operands = "operands:any*", .results = "results:any*",
     .properties = "callee:flat_symbol, no_inline:unit, " SIGNATURE_ATTRS_PROPERTIES,
     .format = "$callee ( $operands ) attr-dict : signature($operands,$results)", .traits = OP_CALL,
     .verify_symbols = verify_call, .buffers = &control_flow_buffers},
    {"func.call_indirect", .traits = OP_INDIRECT_CALL,
     .operands = "callee:function, callee_operands:any*", .results = "results:any*",
     .properties = SIGNATURE_ATTRS_PROPERTIES, .parse = parse_call_indirect,
     .print = print_call_indirect, .verify = verify_call_indirect},
    {"func.constant", .results = "result:any", .properties = "value:flat_symbol",
     .format = "attr-dict $value : type($result)", .traits = OP_PURE | OP_CONSTANT,
     .result_name = "f", .verify_symbols = verify_constant},
};

const Dialect func_dialect = {"func", rows, COUNT_OF(rows)};
