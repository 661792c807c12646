#include "core/dialects/buffer_models.h"
#include "core/dialects/common/function.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"

// ml_program.global private mutable @name(dense<0> : tensor<4xi32>) : tensor<?xi32>

static void parse_global(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  if (!parse_visibility(parser, state))
    parser_fail(parser, "expected 'public', 'private' or 'nested'");
  if (parser_accept(parser, "mutable"))
    state_set(state, "is_mutable", attr_unit(ctx));
  state_set(state, "sym_name", attr_string(ctx, parse_symbol_name(parser)));
  if (parser_accept(parser, "(")) {
    state_set(state, "value", parse_attribute(parser, NULL));
    parser_expect(parser, ")");
  }
  parser_expect(parser, ":");
  state_set(state, "type", attr_type(ctx, parse_type(parser)));
  parse_attr_dict(parser, state);
}

static void print_global(Printer *printer, const Op *op) {
  const Attr *visibility = op_property(op, "sym_visibility"), *value = op_property(op, "value");
  print_text(printer, " ");
  print_text(printer, visibility ? visibility->text.data : "public");
  print_text(printer, op_property(op, "is_mutable") ? " mutable " : " ");
  print_symbol_name(printer, symbol_name(op)->text);
  if (value) {
    print_text(printer, "(");
    print_attr(printer, value);
    print_text(printer, ")");
  }
  print_text(printer, " : ");
  print_type(printer, op_property(op, "type")->type);
  print_attr_dict(printer, op, ELIDE("sym_visibility", "is_mutable", "sym_name", "value", "type"));
}

static void verify_global(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_property(op, "is_mutable") || op_property(op, "value"),
          "is not mutable, so it needs an initial value");
}

// Loads and stores

// Tells whether the global is mutable.
static bool verify_access(Context *ctx, const Op *op, SymbolTables *tables, const Type *type) {
  const Op *global = symbol_global_of(tables, op);
  REQUIRE(ctx, op, global, "cannot find global '%s' in symbol table",
          attr_text(ctx, op_property(op, "global")));
  const Type *declared = op_property(global, "type")->type;
  REQUIRE(ctx, op, type == declared, "uses type '%s' for a global of type '%s'",
          type_text(ctx, type), type_text(ctx, declared));
  return op_property(global, "is_mutable") != NULL;
}

static void verify_load(Context *ctx, const Op *op, SymbolTables *tables) {
  verify_access(ctx, op, tables, op->results[0].type);
}

static void verify_load_const(Context *ctx, const Op *op, SymbolTables *tables) {
  REQUIRE(ctx, op, !verify_access(ctx, op, tables, op->results[0].type),
          "cannot load a mutable global as a constant");
}

static void verify_store(Context *ctx, const Op *op, SymbolTables *tables) {
  REQUIRE(ctx, op, verify_access(ctx, op, tables, op_operand_type(op, 0)),
          "cannot store to a global that is not mutable");
}

static Str name_load(Context *ctx, const Op *op, uint32_t result) {
  (void)ctx;
  (void)result;
  const Attr *reference = op_property(op, "global");
  return reference->count ? reference->items[reference->count - 1]->text : reference->text;
}

// Tokens, which order the loads and stores of a graph

static const Type *token_type(Context *ctx) {
  return type_intern(ctx, &(Type){.kind = TYPE_DIALECT, .text = str("ml_program.token")});
}

// The last result is a token, and so are the operands that are consumed.
static void verify_tokens(Context *ctx, const Op *op) {
  const Type *token = token_type(ctx);
  bool all_tokens = op->results[op->result_count - 1].type == token;
  Span consumed = op->operand_count ? op_operand_group(op, "consumeTokens") : (Span){0};
  for (uint32_t i = 0; i < consumed.count; i++)
    all_tokens &= op_operand_type(op, consumed.first + i) == token;
  REQUIRE(ctx, op, all_tokens, "can consume and produce only '!ml_program.token'");
}

static void complete_token(Context *ctx, OpState *state) {
  state_add_result(state, token_type(ctx));
}

static bool is_graph_store(const OpInfo *info) {
  return str_is(info->name, "ml_program.global_store_graph");
}

// @name = %value ordering(%a, %b -> !ml_program.token) : i32, where a load has no `= %value`.
static void parse_graph_access(Parser *parser, OpState *state) {
  bool is_store = is_graph_store(state->info);
  state_set(state, "global", parse_attribute(parser, type_none(state->ctx)));
  OperandName value = {0};
  if (is_store) {
    parser_expect(parser, "=");
    value = parse_operand(parser);
  }
  OperandNames consumed = {0};
  parser_expect(parser, "ordering");
  parser_expect(parser, "(");
  if (parser_accept(parser, "("))
    parser_expect(parser, ")");
  else
    parse_operand_list(parser, &consumed);
  parser_expect(parser, "->");
  const Type *produced = parse_type(parser);
  parser_expect(parser, ")");
  parser_expect(parser, ":");
  const Type *type = parse_type(parser);
  parse_attr_dict(parser, state);

  if (is_store)
    state_add_operand(state, resolve_operand(parser, value, type));
  else
    state_add_result(state, type);
  resolve_group_as(parser, state, &consumed, token_type(state->ctx));
  state_add_result(state, produced);
}

static void print_graph_access(Printer *printer, const Op *op) {
  bool is_store = is_graph_store(op->info);
  const Value *value = is_store ? op_operand(op, 0) : &op->results[0];
  print_text(printer, " ");
  print_attr(printer, op_property(op, "global"));
  if (is_store) {
    print_text(printer, " = ");
    print_value(printer, value);
  }
  Span consumed = op_operand_group(op, "consumeTokens");
  print_text(printer, consumed.count ? " ordering(" : " ordering(()");
  print_operands(printer, op, consumed);
  print_text(printer, " -> !ml_program.token) : ");
  print_type(printer, value->type);
  print_attr_dict(printer, op, ELIDE("global"));
}

#define LOAD                                                                                       \
  .results = "result:any", .properties = "global:symbol",                                          \
  .format = "$global : type($result) attr-dict", .name_result = name_load,                         \
  .buffers = &ml_global_load_buffers
#define GRAPH_ACCESS                                                                               \
  .properties = "global:symbol", .parse = parse_graph_access, .print = print_graph_access,         \
  .verify = verify_tokens

static const OpRow rows[] = {
    {"ml_program.func", FUNCTION_LIKE("", 0)},
    {"ml_program.return", RETURN_LIKE("operands"), .parents = "ml_program.func",
     .verify = verify_function_return},
    {"ml_program.subgraph", FUNCTION_LIKE("", OP_SINGLE_BLOCK | OP_GRAPH_REGIONS)},
    {"ml_program.output", RETURN_LIKE("operands"), .parents = "ml_program.subgraph",
     .verify = verify_function_return},

    {"ml_program.global",
     .properties = "sym_name:name, type:type, is_mutable:unit, value:any?, sym_visibility:string?",
     .traits = OP_SYMBOL | OP_GLOBAL, .parse = parse_global, .print = print_global,
     .verify = verify_global, .buffers = &ml_global_buffers},
    {"ml_program.global_load", .traits = OP_STATED_MEMORY, LOAD, .verify_symbols = verify_load},
    {"ml_program.global_load_const", LOAD, .traits = OP_PURE, .verify_symbols = verify_load_const},
    {"ml_program.global_store", .traits = OP_STATED_MEMORY, .operands = "value:any stored",
     .properties = "global:symbol", .format = "$global = $value : type($value) attr-dict",
     .verify_symbols = verify_store, .buffers = &ml_global_store_buffers},

    {"ml_program.token", .results = "token:any", .format = "attr-dict", .traits = OP_PURE,
     .complete = complete_token, .verify = verify_tokens},
    {"ml_program.global_load_graph", .traits = OP_STATED_MEMORY, .operands = "consumeTokens:any*",
     .results = "result:any, produceToken:any", GRAPH_ACCESS, .verify_symbols = verify_load,
     RESULT_NAMES("result", "produceToken")},
    {"ml_program.global_store_graph", .traits = OP_STATED_MEMORY,
     .operands = "value:any stored, consumeTokens:any*", .results = "produceToken:any",
     GRAPH_ACCESS, .verify_symbols = verify_store},
};

const Dialect ml_program_dialect = {"ml_program", rows, COUNT_OF(rows)};
