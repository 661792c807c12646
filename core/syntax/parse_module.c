// Reading a whole file: aliases, ops and resources.
#include "core/support/utf8.h"
#include "core/syntax/recover.h"
#include "core/syntax/text.h"

typedef struct FileReader {
  Context *ctx;
  Str source;
  uint32_t first_line;
  Arena tables;
  Parser parser;
  Recovery recovery;
  Module *module;
  Block *top;
} FileReader;

static Str parse_resource_value(Parser *parser, bool must_be_blob) {
  Str hex = peek_hex_string(parser);
  if (hex.length && (!must_be_blob || blob_has_alignment(hex_string_digits(hex)))) {
    advance(parser, hex.length);
    return hex;
  }
  if (must_be_blob)
    parser_fail(parser, "expected a blob: a string of \"0x\", an alignment of four bytes that is "
                        "a power of two, and the data, all in hexadecimal");
  if (parser_at(parser, "true") || parser_at(parser, "false"))
    return parse_keyword(parser);
  if (!parser_at_string(parser))
    fail_expected(parser, "a string, true or false");
  return parse_quoted_text(parser, &parser->ctx->arena);
}

static void parse_resource_group(Parser *parser, Module *module, bool external) {
  Arena *arena = &parser->ctx->arena;
  Resource resource = {.external = external};
  resource.group = str_copy(arena, parse_name(parser, "the name of a group of resources"));
  expect_char(parser, ':');
  FOR_EACH_ITEM (parser, "{}") {
    resource.key = str_copy(arena, parse_name(parser, "the key of a resource"));
    expect_char(parser, ':');
    resource.value = parse_resource_value(parser, !external && str_is(resource.group, "builtin"));
    VEC_PUSH(arena, &module->resources, resource);
  }
}

static void parse_file_metadata(Parser *parser, Module *module) {
  if (parser_accept(parser, "#-}"))
    return;
  do {
    bool external = parser_accept(parser, "external_resources");
    if (!external && !parser_accept(parser, "dialect_resources"))
      fail_expected(parser, "'dialect_resources' or 'external_resources'");
    expect_char(parser, ':');
    FOR_EACH_ITEM (parser, "{}")
      parse_resource_group(parser, module, external);
  } while (accept_char(parser, ','));
  parser_expect(parser, "#-}");
}

static void read_top_level(void *data) {
  FileReader *reader = data;
  Parser *parser = &reader->parser;
  guard_poll(&parser->ctx->guard);
  if (peek(parser) == '#' || peek(parser) == '!')
    parse_alias_definition(parser);
  else if (parser_accept(parser, "{-#"))
    parse_file_metadata(parser, reader->module);
  else
    parse_op_into(parser, reader->top);
}

static void settle_aliases(void *data) {
  FileReader *reader = data;
  reader->module->aliases = referred_aliases(&reader->parser);
  resolve_deferred_locations(&reader->parser, reader->module->root);
}

static void read_text(FileReader *reader, Recovery *recovery) {
  Parser *parser = &reader->parser;
  Context *ctx = reader->ctx;
  parser_init(parser, ctx, &reader->tables, utf8_skip_bom(reader->source), reader->first_line);
  ctx->distinct_attrs = (PtrMap){0};
  parser->remembers_text = true;
  parser->input_length = reader->source.length;
  parser->default_dialect = "builtin";
  parser->recovery = recovery;
  // With a chunk in hand, rewinding after each op does not free one and take it again.
  arena_alloc_raw(&ctx->scratch, 1);
  Region *top = region_new(ctx);
  reader->module = ARENA_NEW(&ctx->arena, Module);
  reader->top = block_new(ctx);
  block_insert(top, NULL, reader->top);
  ScopeMark scope = scope_open(parser, true);
  while (!at_end(parser))
    if (recovery)
      recover_top_level(parser, reader->top, read_top_level, reader);
    else
      read_top_level(reader);
  scope_close(parser, scope);
  reader->module->root = module_root_of(ctx, top, (Loc){0});
  if (!guard_try(&ctx->guard, settle_aliases, reader) && !recovery)
    guard_stop(&ctx->guard, STOP_ERROR);
}

static void read_strictly(void *data) {
  read_text(data, NULL);
}

static void hold(void *data, const Diagnostic *diagnostic) {
  FileReader *reader = data;
  VEC_PUSH(&reader->ctx->arena, &reader->recovery.held, *diagnostic);
}

static void read_until_balanced(void *data) {
  FileReader *reader = data;
  read_text(reader, &reader->recovery);
  if (!reader->recovery.is_unbalanced)
    return;
  reader->recovery = (Recovery){.trusts_indentation = true};
  read_text(reader, &reader->recovery);
}

static void read_with_recovery(void *data) {
  FileReader *reader = data;
  Context *ctx = reader->ctx;
  Recovery *recovery = &reader->recovery;
  StopReason reason = report_diverted(ctx, read_until_balanced, hold, reader);
  ctx->error_count += recovery->has_stepped_over; // No pass may meet a stand-in.
  for (uint32_t i = 0; i < recovery->held.count; i++)
    report_emit(ctx, &recovery->held.items[i]);
  if (reason != STOP_NONE)
    guard_stop(&ctx->guard, reason);
  recovery->index.text = reader->source;
  if (ctx->index_sink)
    ctx->index_sink(ctx->index_data, &recovery->index);
}

Module *parse_module(Context *ctx, Str source, uint32_t first_line) {
  FileReader reader = {ctx, source, first_line, {.guard = &ctx->guard, .pool = ctx->arena.pool}};
  StopReason reason =
      guard_run(&ctx->guard, ctx->recovers ? read_with_recovery : read_strictly, &reader);
  arena_release(&reader.tables);
  if (reason != STOP_NONE)
    guard_stop(&ctx->guard, reason);
  return reader.module;
}

static void expect_end(Parser *parser) {
  if (!at_end(parser))
    fail_expected(parser, "nothing more");
}

const Type *parse_type_text(Context *ctx, Str text, Loc where) {
  Parser parser;
  parser_init(&parser, ctx, &ctx->scratch, text, 1);
  parser.fixed_loc = &where;
  const Type *type = parse_type(&parser);
  expect_end(&parser);
  return type;
}

const Attr *parse_attr_text(Context *ctx, Str text, Loc where) {
  Parser parser;
  parser_init(&parser, ctx, &ctx->scratch, text, 1);
  parser.fixed_loc = &where;
  const Attr *attr = parse_attribute(&parser, NULL);
  expect_end(&parser);
  return attr;
}
