// Reading loc(...).
#include "core/ir/walk.h"
#include "core/syntax/recover.h"

// Stands in for an alias that is defined further down. It is not interned.
typedef struct DeferredLocation {
  Attr attr; // An unknown location whose text is the alias's name.
  Loc use;
} DeferredLocation;

static const Attr *parse_instance(Parser *parser);

static const Attr *unknown_location(Context *ctx) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_LOC_UNKNOWN});
}

static const Attr *require_location(Parser *parser, Loc loc, const Attr *attr) {
  if (!attr_is_location(attr))
    SYNTAX_ERROR(parser, loc, "expected a location, but found %s", attr_text(parser->ctx, attr));
  return attr;
}

static const Attr *parse_file_range(Parser *parser, Str file) {
  int64_t numbers[4] = {parse_uint32(parser, "a line number")};
  uint32_t count = 2;
  if (accept_char(parser, ':')) {
    numbers[1] = parse_uint32(parser, "a column number");
    if (parser_accept(parser, "to")) {
      numbers[2] = peek(parser) == ':' ? numbers[0] : parse_uint32(parser, "a line number");
      expect_char(parser, ':');
      numbers[3] = parse_uint32(parser, "a column number");
      count = numbers[2] == numbers[0] && numbers[3] == numbers[1] ? 2 : 4;
    }
  }
  return attr_intern(parser->ctx,
                     &(Attr){.kind = ATTR_LOC_FILE, .text = file, .ints = numbers, .count = count});
}

static const Attr *parse_file_or_name(Parser *parser) {
  Str text = parse_string(parser);
  if (accept_char(parser, ':'))
    return parse_file_range(parser, text);
  Attr name = {.kind = ATTR_LOC_NAME, .text = text};
  const Attr *child = peek(parser) == '(' ? parse_location(parser) : NULL;
  if (child && child->kind != ATTR_LOC_UNKNOWN) {
    name.items = &child;
    name.count = 1;
  }
  return attr_intern(parser->ctx, &name);
}

static const Attr *parse_callsite(Parser *parser) {
  const Attr *ends[2];
  expect_char(parser, '(');
  ends[0] = parse_instance(parser);
  parser_expect(parser, "at");
  ends[1] = parse_instance(parser);
  expect_char(parser, ')');
  return attr_intern(parser->ctx, &(Attr){.kind = ATTR_LOC_CALLSITE, .items = ends, .count = 2});
}

static void add_part(Arena *arena, AttrVec *parts, PtrMap *seen, const Attr *part) {
  void **slot = ptr_map_slot(arena, seen, part);
  if (!*slot)
    VEC_PUSH(arena, parts, part);
  *slot = parts;
}

// As in MLIR, repeats and unknown parts go, and fused parts with the same metadata are opened.
static const Attr *parse_fused(Parser *parser) {
  Context *ctx = parser->ctx;
  const Attr *metadata = NULL;
  if (accept_char(parser, '<')) {
    bool outer = parser->in_metadata;
    parser->in_metadata = true;
    metadata = parse_attribute(parser, NULL);
    parser->in_metadata = outer;
    expect_char(parser, '>');
  }
  AttrVec parts = {0};
  PtrMap seen = {0};
  FOR_EACH_ITEM (parser, "[]") {
    const Attr *part = parse_instance(parser);
    if (part->kind == ATTR_LOC_FUSED && part->metadata == metadata)
      for (uint32_t i = 0; i < part->count; i++)
        add_part(&ctx->scratch, &parts, &seen, part->items[i]);
    else if (part->kind != ATTR_LOC_UNKNOWN)
      add_part(&ctx->scratch, &parts, &seen, part);
  }
  if (!parts.count)
    add_part(&ctx->scratch, &parts, &seen, unknown_location(ctx));
  if (parts.count == 1 && !metadata)
    return parts.items[0];
  return attr_intern(ctx, &(Attr){.kind = ATTR_LOC_FUSED,
                                  .items = parts.items,
                                  .count = parts.count,
                                  .metadata = metadata});
}

static const Attr *parse_instance(Parser *parser) {
  Loc loc = parser_loc(parser);
  const Attr *location = NULL;
  context_enter(parser->ctx, loc);
  if (peek(parser) == '#')
    location = require_location(parser, loc, parse_attribute(parser, NULL));
  else if (parser_at_string(parser))
    location = parse_file_or_name(parser);
  else if (parser_accept(parser, "unknown"))
    location = unknown_location(parser->ctx);
  else if (parser_accept(parser, "callsite"))
    location = parse_callsite(parser);
  else if (parser_accept(parser, "fused"))
    location = parse_fused(parser);
  else
    fail_expected(parser, "a location");
  context_leave(parser->ctx);
  return location;
}

const Attr *parse_location(Parser *parser) {
  expect_char(parser, '(');
  const Attr *location = parse_instance(parser);
  expect_char(parser, ')');
  return location;
}

// Ops are made with the stand-in, so it must last as long as they do.
static const Attr *defer(Parser *parser, Str alias) {
  void **slot = str_map_slot(parser->tables, &parser->deferred_locations, alias);
  if (!*slot) {
    DeferredLocation *deferred = ARENA_NEW(&parser->ctx->arena, DeferredLocation);
    *deferred = (DeferredLocation){{.kind = ATTR_LOC_UNKNOWN, .text = alias}, parser_loc(parser)};
    *slot = deferred;
  }
  advance(parser, alias.length + 1);
  return *slot;
}

Loc parse_trailing_location(Parser *parser, Loc fallback) {
  if (peek(parser) != 'l' || !parser_at(parser, "loc"))
    return fallback;
  Loc loc = fallback.line ? fallback : parser_loc(parser);
  parser_expect(parser, "loc");
  expect_char(parser, '(');
  Str alias = peek(parser) == '#' ? peek_alias(parser) : (Str){0};
  bool deferred = alias.length && !attr_alias_named(parser, alias);
  loc.attr = deferred ? defer(parser, alias) : parse_instance(parser);
  expect_char(parser, ')');
  return loc;
}

static Loc resolve(Parser *parser, Loc loc) {
  if (!attr_is(loc.attr, ATTR_LOC_UNKNOWN) || !loc.attr->text.length)
    return loc;
  const DeferredLocation *deferred = (const DeferredLocation *)loc.attr;
  const Attr *attr = attr_alias_named(parser, deferred->attr.text);
  if (!attr && parser->recovery)
    recover_missing_alias(parser,
                          (Str){deferred->attr.text.data - 1, deferred->attr.text.length + 1});
  if (!attr)
    SYNTAX_ERROR(parser, deferred->use, "location alias '#%.*s' is never defined",
                 STR_ARG(deferred->attr.text));
  loc.attr = require_location(parser, deferred->use, attr);
  use_deferred_alias(parser, deferred->attr.text, deferred->use);
  return loc;
}

void resolve_deferred_locations(Parser *parser, Op *root) {
  if (!parser->deferred_locations.entries.count)
    return;
  WALK_OPS (op, parser->ctx, root) {
    op->loc = resolve(parser, op->loc);
    for (uint32_t region = 0; region < op->region_count; region++)
      FOR_EACH_BLOCK (block, op->regions[region])
        for (uint32_t i = 0; i < block->arguments.count; i++) {
          Value *argument = block_argument(block, i);
          argument_set_loc(argument, resolve(parser, value_loc(argument)));
        }
  }
}
