// Reading a whole file: aliases, ops and resources.
#include "core/support/utf8.h"
#include "core/syntax/reader.h"
#include "core/syntax/text.h"

typedef struct FileReader {
  Parser parser;
  Module *module;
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

static void read_file(void *data) {
  FileReader *reader = data;
  Parser *parser = &reader->parser;
  Context *ctx = parser->ctx;
  // With a chunk in hand, rewinding after each op does not free one and take it again.
  arena_alloc_raw(&ctx->scratch, 1);
  Region *top = region_new(ctx);
  block_insert(top, NULL, block_new(ctx));
  ScopeMark scope = scope_open(parser, true);
  while (!at_end(parser)) {
    guard_poll(&ctx->guard);
    if (peek(parser) == '#' || peek(parser) == '!')
      parse_alias_definition(parser);
    else if (parser_accept(parser, "{-#"))
      parse_file_metadata(parser, reader->module);
    else
      parse_op_into(parser, top->first);
  }
  scope_close(parser, scope);
  reader->module->root = module_root_of(ctx, top, (Loc){0});
  reader->module->aliases = referred_aliases(parser);
  resolve_deferred_locations(parser, reader->module->root);
}

Module *parse_module(Context *ctx, Str source, uint32_t first_line) {
  Arena tables = {.guard = &ctx->guard, .pool = ctx->arena.pool};
  FileReader reader = {.module = ARENA_NEW(&ctx->arena, Module)};
  parser_init(&reader.parser, ctx, &tables, utf8_skip_bom(source), first_line);
  reader.parser.remembers_text = true;
  reader.parser.input_length = source.length;
  reader.parser.default_dialect = "builtin";
  StopReason reason = guard_run(&ctx->guard, read_file, &reader);
  arena_release(&tables);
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
