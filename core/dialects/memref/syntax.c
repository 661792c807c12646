#include "core/dialects/memref/syntax.h"

#include "core/dialects/common/assignments.h"

// (-> types)? region attr-dict
void parse_memref_alloca_scope(Parser *parser, OpState *state) {
  parse_arrow_results(parser, state);
  parse_region(parser, state, NULL, 0);
  parse_attr_dict(parser, state);
}

void print_memref_alloca_scope(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_arrow_results(printer, op);
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_HIDE_BARE_TERMINATOR);
  print_attr_dict(printer, op, NULL);
}

// %buffer[%i, %j]
typedef struct Access {
  OperandName buffer;
  OperandNames indices;
} Access;

static Access parse_access(Parser *parser) {
  Access access = {.buffer = parse_operand(parser)};
  access.indices = parse_operands_in(parser, "[", "]");
  return access;
}

// Returns the position of the operand that follows the indices.
static uint32_t print_access(Printer *printer, const Op *op, uint32_t buffer) {
  Span indices = {buffer + 1, (uint32_t)op_operand_type(op, buffer)->rank};
  print_value(printer, op_operand(op, buffer));
  print_operands_in(printer, "[", op, indices, "]");
  return indices.first + indices.count;
}

// access, access, %count, access (, %stride, %count)? attr-dict : type, type, type
void parse_memref_dma_start(Parser *parser, OpState *state) {
  Context *ctx = parser_context(parser);
  Access accesses[DMA_BUFFER_COUNT];
  accesses[DMA_SOURCE] = parse_access(parser);
  parser_expect(parser, ",");
  accesses[DMA_TARGET] = parse_access(parser);
  parser_expect(parser, ",");
  OperandName count = parse_operand(parser);
  VEC_PUSH(&ctx->scratch, &accesses[DMA_TARGET].indices, count);
  parser_expect(parser, ",");
  accesses[DMA_TAG] = parse_access(parser);
  if (parser_accept(parser, ","))
    parse_operand_list(parser, &accesses[DMA_TAG].indices);
  parse_attr_dict(parser, state);
  state_add_group(state, NULL, 0);
  for (int at = 0; at < DMA_BUFFER_COUNT; at++) {
    const Access *access = &accesses[at];
    parser_expect(parser, at == 0 ? ":" : ",");
    state_extend_group(state, resolve_operand(parser, access->buffer, parse_type(parser)));
    for (uint32_t i = 0; i < access->indices.count; i++)
      state_extend_group(state, resolve_operand(parser, access->indices.items[i], type_index(ctx)));
  }
}

void print_memref_dma_start(Printer *printer, const Op *op) {
  print_text(printer, " ");
  uint32_t target = print_access(printer, op, 0);
  print_text(printer, ", ");
  uint32_t count = print_access(printer, op, target), tag = count + 1;
  print_text(printer, ", ");
  print_value(printer, op_operand(op, count));
  print_text(printer, ", ");
  for (uint32_t i = print_access(printer, op, tag); i < op->operand_count; i++) {
    print_text(printer, ", ");
    print_value(printer, op_operand(op, i));
  }
  print_attr_dict(printer, op, NULL);
  print_text(printer, " : ");
  const Type *types[] = {op_operand_type(op, 0), op_operand_type(op, target),
                         op_operand_type(op, tag)};
  print_types(printer, (Types){types, COUNT_OF(types)});
}

// "visibility"? constant? @name : type (= (uninitialized | elements))? attr-dict
void parse_memref_global(Parser *parser, OpState *state) {
  Context *ctx = parser_context(parser);
  if (parser_at_string(parser))
    state_set(state, "sym_visibility", attr_string(ctx, parse_string(parser)));
  if (parser_accept(parser, "constant"))
    state_set(state, "constant", attr_unit(ctx));
  state_set(state, "sym_name", attr_string(ctx, parse_symbol_name(parser)));
  parser_expect(parser, ":");
  const Type *type = parse_type(parser);
  state_set(state, "type", attr_type(ctx, type));
  if (parser_accept(parser, "=")) {
    if (!type_is_memref(type) || !type_has_static_shape(type))
      parser_fail(parser, "a global with a value needs a memref type of static shape");
    const Type *tensor = type_tensor(ctx, type->rank, type->shape, type->element);
    state_set(state, "initial_value",
              parser_accept(parser, "uninitialized") ? attr_unit(ctx)
                                                     : parse_attribute(parser, tensor));
  }
  parse_attr_dict(parser, state);
}

void print_memref_global(Printer *printer, const Op *op) {
  const Attr *visibility = op_property(op, "sym_visibility");
  const Attr *value = op_property(op, "initial_value");
  if (visibility) {
    print_text(printer, " ");
    print_string(printer, visibility->text);
  }
  print_text(printer, op_property(op, "constant") ? " constant " : " ");
  print_symbol_name(printer, op_property(op, "sym_name")->text);
  print_text(printer, " : ");
  print_type(printer, op_property(op, "type")->type);
  if (attr_is(value, ATTR_UNIT)) {
    print_text(printer, " = uninitialized");
  } else if (value) {
    print_text(printer, " = ");
    print_attr_without_type(printer, value);
  }
  print_attr_dict(printer, op,
                  ELIDE("sym_visibility", "constant", "sym_name", "type", "initial_value"));
}

static const Attr *parse_choice(Parser *parser, const char *if_true, const char *if_false) {
  parser_expect(parser, ",");
  bool choice = parser_accept(parser, if_true);
  if (!choice && !parser_accept(parser, if_false))
    parser_fail(parser, "expected '%s' or '%s'", if_true, if_false);
  return attr_bool(parser_context(parser), choice);
}

void parse_prefetch_hints(Parser *parser, OpState *state) {
  state_set(state, "isWrite", parse_choice(parser, "write", "read"));
  parser_expect(parser, ",");
  parser_expect(parser, "locality");
  parser_expect(parser, "<");
  state_set(state, "localityHint", parse_attribute(parser, type_integer(state->ctx, 32)));
  parser_expect(parser, ">");
  state_set(state, "isDataCache", parse_choice(parser, "data", "instr"));
}

void print_prefetch_hints(Printer *printer, const Op *op) {
  print_text(printer, op_property(op, "isWrite")->value ? ", write" : ", read");
  print_text(printer, ", locality<");
  print_int(printer, op_property(op, "localityHint")->value);
  print_text(printer, op_property(op, "isDataCache")->value ? ">, data" : ">, instr");
}

// access hints attr-dict : type
void parse_memref_prefetch(Parser *parser, OpState *state) {
  Access access = parse_access(parser);
  parse_prefetch_hints(parser, state);
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  state_add_operand(state, resolve_operand(parser, access.buffer, parse_type(parser)));
  resolve_group_as(parser, state, &access.indices, type_index(state->ctx));
}

void print_memref_prefetch(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_access(printer, op, 0);
  print_prefetch_hints(printer, op);
  print_attr_dict(printer, op, ELIDE("isWrite", "localityHint", "isDataCache"));
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
}

// (i, j) -> (j, i)
static const Attr *parse_permutation(Parser *parser) {
  Context *ctx = parser_context(parser);
  StrMap dims = {0};
  uint32_t rank = 0;
  parser_expect(parser, "(");
  for (; !parser_accept(parser, ")"); rank++) {
    if (rank)
      parser_expect(parser, ",");
    *str_map_slot(&ctx->scratch, &dims, parse_keyword(parser)) = (void *)affine_dim(ctx, rank);
  }
  parser_expect(parser, "->");
  parser_expect(parser, "(");
  AffineExprVec results = {0};
  while (!parser_accept(parser, ")")) {
    if (results.count)
      parser_expect(parser, ",");
    Str name = parse_keyword(parser);
    const AffineExpr *dim = str_map_get(&dims, name);
    if (!dim)
      parser_fail(parser, "the permutation has no dimension '%.*s'", STR_ARG(name));
    VEC_PUSH(&ctx->scratch, &results, dim);
  }
  return affine_map(ctx, rank, 0, results.items, results.count);
}

// %in permutation attr-dict : type to type
void parse_memref_transpose(Parser *parser, OpState *state) {
  OperandName source = parse_operand(parser);
  state_set(state, "permutation", parse_permutation(parser));
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  state_add_operand(state, resolve_operand(parser, source, parse_type(parser)));
  parser_expect(parser, "to");
  state_add_result(state, parse_type(parser));
}

static void print_dims(Printer *printer, const Attr *map) {
  print_text(printer, "(");
  for (uint32_t i = 0; i < map->count; i++) {
    print_text(printer, i ? ", d" : "d");
    print_int(printer, map->exprs[i]->value);
  }
  print_text(printer, ")");
}

void print_memref_transpose(Printer *printer, const Op *op) {
  const Attr *permutation = op_property(op, "permutation");
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_text(printer, " ");
  print_dims(printer, affine_identity_map(printer_context(printer), permutation->dims));
  print_text(printer, " -> ");
  print_dims(printer, permutation);
  print_attr_dict(printer, op, ELIDE("permutation"));
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
  print_text(printer, " to ");
  print_type(printer, op->results[0].type);
}
