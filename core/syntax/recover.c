#include "core/syntax/recover.h"

#include "core/ir/stand_in.h"
#include "core/ir/symbols.h"

// How many times over the text may be read by ops that run past their end and fail.
enum { MOST_REREADINGS = 64 };

// Each line of a long list of operands is tried as the start of results, so that search needs an
// end.
enum { MOST_RESULT_LINES = 64 };

typedef struct ReadRegion {
  Region *region;
  Cursor end;
  Loc after_brace;
} ReadRegion;

// An op, a block header, or an item at the top level.
typedef struct Statement {
  Parser *parser;
  Region *region;
  Block *block;

  Cursor start;
  Str name; // Of an op.
  bool is_stepped_over;
  size_t indentation;
  Loc end; // Just after its last token.
  OperandNames results;
  OperandNames unbound; // Names that are not in scope: presumably arguments of its regions.
  uint32_t error;       // Its number among those held, from 1, or 0 if it has none.
  Str symbol;
  bool holds_symbols;
  OpState stand_in;
} Statement;

// Guessing where things start

static const char *skip_bytes(const Parser *parser, const char *at, const char *set) {
  while (byte_at(parser, at) && strchr(set, *at))
    at++;
  return at;
}

static size_t line_indentation(const Parser *parser) {
  return (size_t)(skip_bytes(parser, parser->cursor.line_start, " \t") - parser->cursor.line_start);
}

static bool starts_line(const Parser *parser) {
  return parser->cursor.line_start + line_indentation(parser) == parser->cursor.at;
}

// Never fails, and is not empty before the end of the text.
static Str peek_token(const Parser *parser) {
  const char *start = parser->cursor.at, *at = start + 1;
  if (at_end(parser))
    return (Str){start, 0};
  if (*start == '"' || (*start == '@' && byte_at(parser, at) == '"')) {
    for (at += *start == '@'; at < parser->end && *at != '"' && *at != '\n'; at++)
      at += *at == '\\' && (byte_at(parser, at + 1) == '"' || byte_at(parser, at + 1) == '\\');
    at += byte_at(parser, at) == '"';
  } else if (strchr("%^#!@", *start)) {
    at += sigil_name_at(parser, start).length;
  } else if (parser_at_keyword(parser)) {
    return peek_keyword(parser);
  }
  return (Str){start, (size_t)(at - start)};
}

// They go on in the next line only after a comma or before the '='.
static const char *skip_result_names(const Parser *parser) {
  const char *at = parser->cursor.at;
  for (int lines = 1; byte_at(parser, at) == '%' && lines <= MOST_RESULT_LINES;) {
    at = skip_bytes(parser, at + 1 + sigil_name_at(parser, at).length, " \t:0123456789");
    const char *next = skip_bytes(parser, at, " \t\r\n");
    if (byte_at(parser, next) == ',')
      next = skip_bytes(parser, next, " \t\r\n,");
    else if (byte_at(parser, next) != '=')
      continue;
    lines += memchr(at, '\n', (size_t)(next - at)) != NULL;
    at = next;
  }
  return at;
}

static bool at_result_names(const Parser *parser) {
  const char *at = skip_result_names(parser);
  return at != parser->cursor.at && byte_at(parser, at) == '=' &&
         byte_at(parser, skip_bytes(parser, at + 1, " \t")) != '%';
}

// The token that should be the name of the op at the cursor.
static Str peek_op_name(Parser *parser) {
  Cursor start = parser->cursor;
  const char *sign = skip_result_names(parser);
  if (sign != start.at && byte_at(parser, sign) == '=')
    advance_to(parser, sign + 1);
  Str name = peek_token(parser);
  parser->cursor = start;
  return name;
}

static bool seems_to_start_op(Parser *parser) {
  Str token = peek_token(parser);
  char next = byte_at(parser, skip_bytes(parser, token.data + token.length, " \t"));
  if (parser_at_string(parser))
    return next == '(';
  if (peek(parser) == '#' || peek(parser) == '!')
    return next == '=';
  if (!parser_at_keyword(parser))
    return at_result_names(parser) || parser_at(parser, "{-#");
  if (next == '=' || next == ',' || next == '}')
    return false;
  return memchr(token.data, '.', token.length) || str_is(token, "return") ||
         str_is(token, "call") || str_is(token, "module");
}

static bool seems_to_open_region(Parser *parser) {
  Cursor brace = parser->cursor;
  advance(parser, 1);
  bool opens =
      parser_at_operand(parser) || parser_at_successor(parser) || seems_to_start_op(parser);
  // On the brace's line, a keyword is more likely to be the key of a dictionary.
  opens &= !parser_at_keyword(parser) || parser->cursor.line != brace.line;
  parser->cursor = brace;
  return opens;
}

// Skipping what could not be read

// Gives the place after its '}'.
static Loc salvage_region(Statement *statement, Cursor brace) {
  Parser *parser = statement->parser;
  Context *ctx = parser->ctx;
  Region *region = region_new(ctx);
  Block *block = parser_at_successor(parser) ? NULL : block_new(ctx);
  if (block)
    block_insert(region, NULL, block);
  const char *outer_dialect = parser->default_dialect;
  parser->default_dialect = "func";
  context_enter(ctx, parser_loc(parser));
  ScopeMark scope = scope_open(parser, statement->symbol.length > 0);
  for (uint32_t i = 0; i < statement->unbound.count; i++)
    define_lost_values(parser, statement->unbound.items[i]);
  statement->unbound.count = 0;
  bool in_unknown_op = parser->recovery->in_unknown_op;
  parser->recovery->in_unknown_op |= statement->is_stepped_over;
  Loc end = recover_region(parser, brace, region, block, statement->holds_symbols);
  parser->recovery->in_unknown_op = in_unknown_op;
  scope_close(parser, scope);
  context_leave(ctx);
  parser->default_dialect = outer_dialect;
  state_add_region(&statement->stand_in, region);
  return end;
}

// The cursor is at a '{'. False if that opens no region.
static bool take_region(Statement *statement) {
  Parser *parser = statement->parser;
  Cursor brace = parser->cursor;
  const ReadRegion *read = ptr_map_get(&parser->recovery->read_regions, brace.at);
  if (read) {
    parser->cursor = read->end;
    statement->end = read->after_brace;
    state_add_region(&statement->stand_in, read->region);
  } else if (seems_to_open_region(parser)) {
    advance(parser, 1);
    statement->end = salvage_region(statement, brace);
  } else {
    return false;
  }
  return true;
}

static void take_token(Statement *statement, bool among_results) {
  Parser *parser = statement->parser;
  Str token = peek_token(parser);
  OperandName name = {str_drop(token, 1), .loc = parser_loc(parser)};
  if (parser_at_operand(parser) && name.name.length) {
    if (among_results)
      VEC_PUSH(&parser->ctx->scratch, &statement->results, name);
    else if (!mention_value(parser, name.name))
      VEC_PUSH(&parser->ctx->scratch, &statement->unbound, name);
  } else if (parser_at_successor(parser) && name.name.length && token.data != statement->start.at) {
    mention_label(parser, name.name);
  } else if (parser_at_symbol(parser) && parser->recovery->among_symbols &&
             !statement->symbol.data && !statement->results.count) {
    bool quoted = name.name.length >= 2 && name.name.data[0] == '"';
    statement->symbol = quoted ? (Str){name.name.data + 1, name.name.length - 2} : name.name;
  }
  statement->end = name.loc;
  statement->end.column += (uint32_t)token.length;
  advance(parser, token.length);
}

// An op that is cut short fails on the text at the cursor or after it, which is not at fault.
static void blame_statement(Statement *statement) {
  Parser *parser = statement->parser;
  Loc next = parser_loc(parser);
  if (!statement->error)
    return;
  Diagnostic *error = &parser->recovery->held.items[statement->error - 1];
  statement->error = 0;
  Place *place = &error->place;
  if (statement->end.line >= next.line || place->line < next.line)
    return;
  const char *found = strstr(error->message.data, ", but ");
  if (found && place->line == next.line && place->column == next.column &&
      str_starts_with(error->message, "expected "))
    error->message = str_copy(&parser->ctx->arena,
                              (Str){error->message.data, (size_t)(found - error->message.data)});
  else
    error->message = str("expected more of this op");
  error->code = DIAG_SYNTAX;
  place->line = statement->end.line;
  place->column = statement->end.column;
}

static void skip_statement(Statement *statement) {
  Parser *parser = statement->parser;
  const Recovery *recovery = parser->recovery;
  bool among_results = parser_at_operand(parser);
  const char *sign = at_result_names(parser) ? skip_result_names(parser) : parser->cursor.at;
  int64_t brackets = 0, braces = 0;
  while (!at_end(parser)) {
    guard_poll(&parser->ctx->guard);
    char c = peek(parser);
    bool may_end = parser->cursor.at > sign && parser->cursor.at >= recovery->read_to;
    if (may_end && c == '}' && braces <= 0 && (brackets <= 0 || starts_line(parser)))
      return;
    if (may_end && parser->cursor.line != statement->end.line && starts_line(parser)) {
      size_t indentation = line_indentation(parser);
      bool deeper = indentation > statement->indentation;
      if ((c == '}' && indentation < statement->indentation) || (c == '^' && !deeper))
        return;
      bool starts_op = seems_to_start_op(parser);
      if (recovery->trusts_indentation && deeper && *statement->start.at != '^' &&
          (starts_op || c == '^')) {
        blame_statement(statement);
        statement->end = salvage_region(statement, (Cursor){0}); // Its '{' is missing.
        continue;
      }
      if (starts_op && (!deeper || brackets + braces <= 0 || *statement->start.at == '^'))
        return;
    }
    if (c == '{' && take_region(statement))
      continue;
    among_results &= c == '%' || c == ',' || c == ':' || is_digit(c);
    brackets += (c == '(' || c == '[') - (c == ')' || c == ']');
    braces += (c == '{') - (c == '}' && braces > 0);
    take_token(statement, among_results);
  }
}

static void note_symbol(Parser *parser, const char *start, Str name, OpTraits traits) {
  if (name.length || traits & OP_SYMBOL_TABLE)
    VEC_PUSH(parser->tables, &parser->recovery->index.symbols,
             (SymbolExtent){{start, (size_t)(parser->cursor.at - start)}, name, traits});
}

static void leave_stand_in(Statement *statement) {
  Parser *parser = statement->parser;
  Context *ctx = parser->ctx;
  Op *op = op_create(&statement->stand_in);
  if (statement->symbol.length)
    op_set_attribute(ctx, op, "sym_name", attr_string(ctx, statement->symbol));
  const Op *last = statement->block->last;
  if (!last || !op_has(last, OP_TERMINATOR | OP_RETURN_LIKE))
    op_insert(statement->block, NULL, op);
  for (uint32_t i = 0; i < statement->results.count; i++)
    define_lost_values(parser, statement->results.items[i]);
  for (uint32_t i = 0; !statement->symbol.length && i < statement->unbound.count; i++)
    mention_value_later(parser, statement->unbound.items[i]);
  OpTraits traits = op->region_count ? OP_FUNCTION : 0;
  note_symbol(parser, statement->start.at, statement->symbol,
              statement->holds_symbols ? OP_SYMBOL_TABLE : traits);
}

// Whether an op that has failed with `error` may be right, in a syntax that bufd does not have.
static bool may_have_unknown_syntax(const Statement *statement, const Diagnostic *error) {
  const Parser *parser = statement->parser;
  Str name = statement->name, rest = name, dialect = str_split(&rest, '.');
  if (!name.length || !starts_identifier(name.data[0]))
    return false;
  // An unknown op decides which dialect's name the ops in it may leave out.
  if (dialect.length == name.length)
    return parser->recovery->in_unknown_op;
  const Dialect *known = dialect_named(parser->ctx, dialect);
  return error->code == DIAG_UNKNOWN_OP && (!known || known->is_open);
}

static bool names_module(Str name) {
  const char *dot = name.length ? memrchr(name.data, '.', name.length) : NULL;
  return str_is(dot ? str_drop(name, (size_t)(dot + 1 - name.data)) : name, "module");
}

// Gives false, with the cursor after the statement, if it could not be read.
static bool attempt(Statement *statement, void (*read)(void *), void *data) {
  Parser *parser = statement->parser;
  Context *ctx = parser->ctx;
  Recovery *recovery = parser->recovery;
  guard_poll(&ctx->guard);
  statement->start = parser->cursor;
  statement->indentation = recovery->indentation = line_indentation(parser);
  const char *dialect = parser->default_dialect;
  uint32_t forward_uses = parser->scopes.forward_uses.count, held = recovery->held.count;
  if (guard_try(&ctx->guard, read, data))
    return true;

  statement->error = recovery->held.count > held ? recovery->held.count : 0;
  if (ctx->index_sink && statement->error &&
      may_have_unknown_syntax(statement, &VEC_LAST(&recovery->held))) {
    statement->is_stepped_over = recovery->has_stepped_over = true;
    statement->error = 0;
    recovery->held.count = held;
  }
  const char *failed_at = parser->cursor.at;
  abandon_forward_uses(parser, forward_uses);
  parser->default_dialect = dialect;
  parser->expansion = NULL;
  parser->in_metadata = false;
  parser->cursor = statement->start;
  statement->holds_symbols = names_module(statement->name);
  stand_in_begin(&statement->stand_in, ctx, parser_loc(parser));
  skip_statement(statement);
  blame_statement(statement);
  if (failed_at > parser->cursor.at)
    recovery->bytes_read_twice += (size_t)(failed_at - parser->cursor.at);
  if (recovery->bytes_read_twice / MOST_REREADINGS > parser->input_length)
    advance_over_lines(parser, parser->end);
  return false;
}

// A mistake in a function's header can leave a whole declaration before it.
static bool continues_header(const Statement *statement) {
  Parser *parser = statement->parser;
  if (at_end(parser) || peek(parser) == '}' || parser_at(parser, "{-#"))
    return false;
  if (starts_line(parser) && parser->recovery->trusts_indentation &&
      line_indentation(parser) > statement->indentation)
    return true;
  if (parser_at_keyword(parser))
    return !starts_line(parser) && !seems_to_start_op(parser);
  return !strchr("%\"#!^", peek(parser));
}

static void read_op(void *data) {
  Statement *statement = data;
  parse_op_into(statement->parser, statement->block);
  const Op *op = statement->block->last;
  if (op_has(op, OP_FUNCTION) && op->region_count && !op_body(op, 0) && continues_header(statement))
    fail_expected(statement->parser, "the function's body");
}

static bool recover_op(Parser *parser, Block *block) {
  ArenaMark mark = arena_mark(&parser->ctx->scratch);
  Statement statement = {parser, .block = block, .name = peek_op_name(parser)};
  const Op *before = block->last;
  bool read = attempt(&statement, read_op, &statement);
  if (read) {
    const Attr *name = symbol_name(block->last);
    note_symbol(parser, statement.start.at, name ? name->text : (Str){0},
                block->last->info->row->traits);
  } else {
    if (block->last != before)
      op_detach(block->last);
    leave_stand_in(&statement);
  }
  Str text = {statement.start.at, (size_t)(parser->cursor.at - statement.start.at)};
  VEC_PUSH(parser->tables, &parser->recovery->index.ops,
           (OpExtent){text, statement.name, block, read ? block->last : NULL,
                      statement.is_stepped_over});
  arena_rewind(&parser->ctx->scratch, mark);
  return read;
}

static void read_header(void *data) {
  Statement *statement = data;
  parse_block_header(statement->parser, statement->region);
}

static Block *recover_header(Parser *parser, Region *region) {
  Statement statement = {parser, region};
  const Block *before = region->last;
  if (attempt(&statement, read_header, &statement))
    return region->last;
  if (region->last == before)
    block_insert(region, NULL, block_new(parser->ctx));
  stand_in_for_header(parser->ctx, region->last, statement.stand_in.loc);
  for (uint32_t i = 0; i < statement.unbound.count; i++)
    define_lost_values(parser, statement.unbound.items[i]);
  return region->last;
}

// Regions

static void skip_stray_brace(Parser *parser, bool is_explained) {
  parser->recovery->is_unbalanced = true;
  if (!is_explained)
    MILD_ERROR(parser, parser_loc(parser), "this '}' closes no region");
  advance(parser, 1);
}

// Whether the cursor's line is indented as if the region of an op at `outer` had ended.
static bool is_outdented(const Parser *parser, size_t outer) {
  bool may_align = peek(parser) == '}' || parser_at_successor(parser);
  return starts_line(parser) && line_indentation(parser) + may_align <= outer;
}

Loc recover_region(Parser *parser, Cursor brace, Region *region, Block *block, bool holds_symbols) {
  Recovery *recovery = parser->recovery;
  size_t outer = recovery->indentation;
  bool among_symbols = recovery->among_symbols, by_indentation = false, was_read = true;
  Loc end;
  for (bool first = true;;) {
    end = parser_loc(parser);
    recovery->among_symbols = holds_symbols;
    if (first && !parser_at_successor(parser) && peek(parser) != '}') {
      by_indentation = recovery->trusts_indentation && line_indentation(parser) > outer;
      first = false;
    }
    if (at_end(parser) || (by_indentation && is_outdented(parser, outer))) {
      recovery->is_unbalanced = true;
      if (brace.at && !recovery->has_reported_end)
        MILD_ERROR(parser, (Loc){NULL, brace.line, (uint32_t)(brace.at - brace.line_start) + 1},
                   "this '{' has no '}'");
      recovery->has_reported_end = at_end(parser);
      break;
    }
    if (by_indentation && peek(parser) == '}' && starts_line(parser) &&
        line_indentation(parser) > outer)
      skip_stray_brace(parser, !was_read);
    else if (accept_char(parser, '}'))
      break;
    else if (parser_at_successor(parser))
      block = recover_header(parser, region);
    else
      was_read = recover_op(parser, block);
  }
  end.column++;
  recovery->indentation = outer;
  recovery->among_symbols = among_symbols;
  recovery->read_to = parser->cursor.at;
  if (brace.at)
    *ptr_map_slot(parser->tables, &recovery->read_regions, brace.at) =
        arena_copy(parser->tables, &(ReadRegion){region, parser->cursor, end}, sizeof(ReadRegion));
  return end;
}

// The top level

void recover_missing_alias(Parser *parser, Str name_with_sigil) {
  void **lost = str_map_slot(parser->tables, &parser->recovery->lost_aliases, name_with_sigil);
  if (*lost)
    guard_stop(&parser->ctx->guard, STOP_ERROR);
  *lost = parser;
}

void recover_top_level(Parser *parser, Block *block, void (*read)(void *), void *data) {
  parser->recovery->among_symbols = true;
  Str token = peek_token(parser);
  if (peek(parser) == '}')
    skip_stray_brace(parser, op_is_stand_in(block->last));
  else if (peek(parser) != '#' && peek(parser) != '!' && !parser_at(parser, "{-#"))
    recover_op(parser, block);
  else if (!attempt(&(Statement){parser}, read, data))
    *str_map_slot(parser->tables, &parser->recovery->lost_aliases, token) = parser;
}
