// Reading ops, blocks and regions.
#include "core/ir/signature.h"
#include "core/ir/stand_in.h"
#include "core/syntax/admission.h"
#include "core/syntax/format.h"
#include "core/syntax/recover.h"

// Operands

static OperandName parse_value_name(Parser *parser) {
  OperandName name = {.loc = parser_loc(parser)};
  if (parser_at_operand(parser))
    name.name = sigil_name_at(parser, parser->cursor.at);
  if (!name.name.length)
    fail_expected(parser, "a value, as in %name");
  advance(parser, name.name.length + 1);
  return name;
}

OperandName parse_operand(Parser *parser) {
  OperandName name = parse_value_name(parser);
  if (peek(parser) == '#' && is_digit(peek_ahead(parser, 1))) {
    parser->cursor.at++;
    name.result = parse_uint32(parser, "a result number");
  }
  return name;
}

void parse_operand_list(Parser *parser, OperandNames *names) {
  if (!parser_at_operand(parser))
    return;
  do {
    OperandName name = parse_operand(parser);
    VEC_PUSH(&parser->ctx->scratch, names, name);
  } while (accept_char(parser, ','));
}

static void require_type_for_each(Parser *parser, const OpState *state, const OperandNames *names,
                                  Types types) {
  if (names->count != types.count)
    SYNTAX_ERROR(parser, names->count ? names->items[0].loc : state->loc,
                 "the numbers of operands (%u) and of their types (%u) differ", names->count,
                 types.count);
}

void resolve_group(Parser *parser, OpState *state, const OperandNames *names, Types types) {
  require_type_for_each(parser, state, names, types);
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < names->count; i++)
    state_extend_group(state, resolve_operand(parser, names->items[i], types.items[i]));
}

void resolve_group_as(Parser *parser, OpState *state, const OperandNames *names, const Type *type) {
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < names->count; i++)
    state_extend_group(state, resolve_operand(parser, names->items[i], type));
}

uint32_t parser_named_results(const Parser *parser) {
  return parser->named_results;
}

void limit_implied_results(const OpState *state, uint64_t count, uint32_t operand_count) {
  enum { MOST_RESULTS = 1 << 17 };
  uint32_t most = operand_count > MOST_RESULTS ? operand_count : MOST_RESULTS;
  if (count > most)
    fail_at(state->ctx, DIAG_LIMIT, state->loc, "this op may have at most %u results", most);
}

// Blocks and regions

static void add_argument(Parser *parser, Block *block, const ArgumentDecl *argument) {
  if (argument->name.result)
    MILD_ERROR(parser, argument->name.loc, "an argument's name cannot have a result number");
  Loc loc = argument->name.loc;
  loc.attr = argument->loc.attr;
  define_values(parser, argument->name, block_add_argument(parser->ctx, block, argument->type, loc),
                1);
}

Block *parse_block_header(Parser *parser, Region *region) {
  Block *block = define_label(parser);
  block_insert(region, NULL, block);
  if (peek(parser) == '(')
    FOR_EACH_ITEM (parser, "()") {
      ArgumentDecl argument = {.name = parse_value_name(parser)};
      announce_value(parser, argument.name.name);
      expect_char(parser, ':');
      argument.type = parse_type(parser);
      argument.loc = parse_trailing_location(parser, argument.name.loc);
      add_argument(parser, block, &argument);
    }
  expect_char(parser, ':');
  return block;
}

static Block *append_block(Context *ctx, Region *region) {
  Block *block = block_new(ctx);
  block_insert(region, NULL, block);
  return block;
}

static void parse_to_closing_brace(Parser *parser, Region *region, Block *block) {
  while (!accept_char(parser, '}')) {
    if (parser_at_successor(parser))
      block = parse_block_header(parser, region);
    else if (at_end(parser))
      fail_expected(parser, "'}' to end the region");
    else
      parse_op_into(parser, block);
  }
}

static Region *parse_blocks(Parser *parser, OpState *state, const ArgumentDecl *arguments,
                            uint32_t count) {
  Context *ctx = parser->ctx;
  const OpRow *row = state->info->row;
  Region *region = region_new(ctx);
  const char *outer_dialect = parser->default_dialect;
  uint32_t named_results = parser->named_results;
  if (row->default_dialect)
    parser->default_dialect = row->default_dialect;
  context_enter(ctx, parser_loc(parser));
  Cursor brace = parser->cursor;
  expect_char(parser, '{');
  if (count && parser_at_successor(parser))
    parser_fail(parser, "the entry block cannot have a label, since the op names its arguments");

  ScopeMark scope = scope_open(parser, row->traits & OP_ISOLATED);
  Block *block = NULL;
  if (count || (peek(parser) != '}' && !parser_at_successor(parser)))
    block = append_block(ctx, region);
  for (uint32_t i = 0; i < count; i++)
    add_argument(parser, block, &arguments[i]);
  if (parser->recovery)
    recover_region(parser, brace, region, block, row->traits & OP_SYMBOL_TABLE);
  else
    parse_to_closing_brace(parser, region, block);

  scope_close(parser, scope);
  context_leave(ctx);
  parser->default_dialect = outer_dialect;
  parser->named_results = named_results;
  state_add_region(state, region);
  return region;
}

static void add_terminator(Context *ctx, Block *block, const char *name, Loc loc) {
  Builder builder = {.ctx = ctx, .block = block, .loc = loc};
  OpState state;
  build_begin(&builder, &state, name);
  const char *regions = state.info->row->regions;
  if (regions && !strchr(regions, '*'))
    state_add_body(&state, block_new(ctx));
  build_end(&builder, &state);
}

Region *parse_region(Parser *parser, OpState *state, const ArgumentDecl *arguments,
                     uint32_t count) {
  const OpRow *row = state->info->row;
  Region *region = parse_blocks(parser, state, arguments, count);
  if (!region->first && (row->terminator || row->traits & OP_NO_TERMINATOR))
    append_block(parser->ctx, region);
  if (row->terminator)
    FOR_EACH_BLOCK (block, region)
      if (!block->last || !(op_has(block->last, OP_TERMINATOR) || op_is_stand_in(block->last)))
        add_terminator(parser->ctx, block, row->terminator, state->loc);
  return region;
}

// Generic form

// As in mlir-opt, an op that has properties ignores those that it does not declare.
static void set_declared_properties(Parser *parser, OpState *state, const Attr *properties,
                                    Loc loc) {
  const OpInfo *info = state->info;
  if (properties->kind != ATTR_DICT)
    SYNTAX_ERROR(parser, loc, "the properties of '%s' must be a dictionary", info->name.data);
  for (uint32_t i = 0; i < properties->count; i++) {
    NamedAttr entry = properties->entries[i];
    if (str_is(entry.name, "operand_segment_sizes"))
      entry.name = str("operandSegmentSizes");
    if (op_info_has_property(info, entry.name))
      state_set(state, entry.name.data, entry.value);
    else if (!info->row->properties && !op_info_has_property(info, str("operandSegmentSizes")))
      SYNTAX_ERROR(parser, loc, "'%s' has no properties", info->name.data);
  }
}

static void parse_generic_signature(Parser *parser, OpState *state, const OperandNames *operands) {
  expect_char(parser, ':');
  Loc loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if (type->kind != TYPE_FUNCTION)
    SYNTAX_ERROR(parser, loc, "expected a function type, as in (i32) -> i32");
  require_type_for_each(parser, state, operands, type->inputs);
  // The operands are not one group: operandSegmentSizes says how they divide.
  for (uint32_t i = 0; i < operands->count; i++) {
    Value *operand = resolve_operand(parser, operands->items[i], type->inputs.items[i]);
    VEC_PUSH(&parser->ctx->scratch, &state->operands, operand);
  }
  for (uint32_t i = 0; i < type->results.count; i++)
    state_add_result(state, type->results.items[i]);
}

// From its quoted name on. The op is detached.
static Op *parse_generic_op(Parser *parser) {
  Context *ctx = parser->ctx;
  Loc loc = parser_loc(parser);
  const OpInfo *info = op_info(ctx, parse_string(parser));
  admit_op(ctx, info, loc);
  OpState state;
  state_init(&state, ctx, info, loc);

  OperandName storage[8];
  OperandNames operands = VEC_ON(storage);
  expect_char(parser, '(');
  parse_operand_list(parser, &operands);
  expect_char(parser, ')');
  if (peek(parser) == '[')
    FOR_EACH_ITEM (parser, "[]")
      state_add_successor(&state, parse_successor(parser));
  const Attr *opaque_properties = NULL;
  if (accept_char(parser, '<')) {
    Loc properties_loc = parser_loc(parser);
    const Attr *properties = parse_attribute(parser, NULL);
    expect_char(parser, '>');
    if (!(info->row->traits & OP_UNKNOWN))
      set_declared_properties(parser, &state, properties, properties_loc);
    else if (properties->kind != ATTR_DICT || properties->count)
      opaque_properties = properties;
  }
  if (peek(parser) == '(')
    FOR_EACH_ITEM (parser, "()")
      parse_blocks(parser, &state, NULL, 0);
  parse_attr_dict(parser, &state);
  parse_generic_signature(parser, &state, &operands);
  state.loc = parse_trailing_location(parser, loc);

  Op *op = op_create(&state);
  if (opaque_properties)
    op->properties = opaque_properties;
  return op;
}

// Custom form

static const OpInfo *op_in_dialect(Context *ctx, const char *dialect, Str name) {
  size_t prefix = strlen(dialect), length = prefix + 1 + name.length;
  char *full = arena_alloc_raw(&ctx->scratch, length);
  memcpy(mempcpy(mempcpy(full, dialect, prefix), ".", 1), name.data, name.length);
  return op_info(ctx, (Str){full, length});
}

static const OpInfo *find_custom_op(Parser *parser, Str name) {
  Context *ctx = parser->ctx;
  bool qualified = memchr(name.data, '.', name.length);
  const OpInfo *info =
      qualified ? op_info(ctx, name) : op_in_dialect(ctx, parser->default_dialect, name);
  if (info->row->parse || info->row->format)
    return info;
  const OpInfo *builtin = qualified ? info : op_in_dialect(ctx, "builtin", name);
  if (builtin->row->parse || builtin->row->format)
    return builtin;
  bool unknown = info->row->traits & OP_UNKNOWN;
  fail_at(ctx, DIAG_UNKNOWN_OP, parser_loc(parser),
          "custom op '%.*s' is unknown, but any op can be read in generic form, which "
          "mlir-opt --mlir-print-op-generic prints, or with --fallback=mlir-opt%s",
          STR_ARG(name), unknown ? op_name_suggestion(ctx, info->name) : "");
}

static Op *parse_custom_op(Parser *parser) {
  Str name = peek_keyword(parser);
  if (!name.length)
    fail_expected(parser, "an op");
  OpState state;
  state_init(&state, parser->ctx, find_custom_op(parser, name), parser_loc(parser));
  advance(parser, name.length);
  if (state.info->row->parse)
    state.info->row->parse(parser, &state);
  else
    format_parse(parser, &state);
  state.loc = parse_trailing_location(parser, state.loc);
  return op_create(&state);
}

// Reads `%a, %b:2 =`. Each name's `result` is the number of results that it stands for.
static uint32_t parse_result_names(Parser *parser, OperandNames *names) {
  uint32_t total = 0;
  do {
    OperandName name = parse_value_name(parser);
    announce_value(parser, name.name);
    name.result = accept_char(parser, ':') ? parse_uint32(parser, "a number of results") : 1;
    if (!name.result || __builtin_add_overflow(total, name.result, &total))
      SYNTAX_ERROR(parser, name.loc, "a name cannot stand for %u results", name.result);
    VEC_PUSH(&parser->ctx->scratch, names, name);
  } while (accept_char(parser, ','));
  expect_char(parser, '=');
  return total;
}

void parse_op_into(Parser *parser, Block *block) {
  Context *ctx = parser->ctx;
  guard_poll(&ctx->guard);
  ArenaMark mark = arena_mark(&ctx->scratch);
  OperandName storage[2];
  OperandNames names = VEC_ON(storage);
  uint32_t named = parser_at_operand(parser) ? parse_result_names(parser, &names) : 0;
  parser->named_results = named;
  Op *op = parser_at_string(parser) ? parse_generic_op(parser) : parse_custom_op(parser);
  op_insert(block, NULL, op);
  if (named && named != op->result_count)
    SYNTAX_ERROR(parser, names.items[0].loc,
                 "the numbers of names (%u) and of the op's results (%u) differ", named,
                 op->result_count);
  for (uint32_t i = 0, first = 0; i < names.count; first += names.items[i++].result)
    define_values(parser, names.items[i], &op->results[first], names.items[i].result);
  arena_rewind(&ctx->scratch, mark);
}
