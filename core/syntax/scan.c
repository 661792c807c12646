// Tokens: white space, punctuation, keywords, numbers and strings.
#include "core/support/number.h"
#include "core/syntax/reader.h"

enum { LONGEST_TOKEN_SHOWN = 40, LONGEST_REMEMBERED_TEXT = 320 };

void parser_init(Parser *parser, Context *ctx, Arena *tables, Str text, uint32_t first_line) {
  const char *start = text.length ? text.data : "";
  *parser = (Parser){.ctx = ctx,
                     .tables = tables,
                     .cursor = {start, start, first_line},
                     .end = start + text.length};
  skip_trivia(parser);
}

Context *parser_context(const Parser *parser) {
  return parser->ctx;
}

Loc parser_loc(const Parser *parser) {
  if (parser->fixed_loc)
    return *parser->fixed_loc;
  const Cursor *cursor = &parser->cursor;
  return (Loc){NULL, cursor->line, (uint32_t)(cursor->at - cursor->line_start) + 1};
}

void parser_fail(Parser *parser, const char *format, ...) {
  FORMAT_ARGUMENTS(message, &parser->ctx->scratch, format);
  SYNTAX_ERROR(parser, parser_loc(parser), "%s", message.data);
}

void fail_expected(Parser *parser, const char *what) {
  if (at_end(parser))
    parser_fail(parser, "expected %s, but the input ends", what);
  unsigned char c = (unsigned char)peek(parser);
  if (c < ' ' || c > '~')
    parser_fail(parser, "expected %s, but found the byte 0x%02X", what, c);
  int length = 1;
  if (continues_identifier((char)c) || strchr("%^#!@", c))
    while (length < LONGEST_TOKEN_SHOWN && continues_identifier(peek_ahead(parser, (size_t)length)))
      length++;
  parser_fail(parser, "expected %s, but found '%.*s'", what, length, parser->cursor.at);
}

void skip_trivia(Parser *parser) {
  const char *at = parser->cursor.at, *end = parser->end;
  while (at < end) {
    if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\0') {
      at++;
    } else if (*at == '\n') {
      guard_poll(&parser->ctx->guard);
      parser->cursor.line++;
      parser->cursor.line_start = ++at;
    } else if (*at == '/' && byte_at(parser, at + 1) == '/') {
      while (at < end && *at != '\n' && *at != '\r')
        bulk_poll(&parser->ctx->guard, (uintptr_t)at++);
    } else {
      break;
    }
  }
  parser->cursor.at = at;
}

void advance_over_lines(Parser *parser, const char *to) {
  for (const char *at = parser->cursor.at; (at = memchr(at, '\n', (size_t)(to - at)));) {
    guard_poll(&parser->ctx->guard);
    parser->cursor.line++;
    parser->cursor.line_start = ++at;
  }
  advance_to(parser, to);
}

// The end of `token` if it is next, or NULL.
static const char *match(const Parser *parser, const char *token) {
  const char *at = parser->cursor.at;
  for (const char *wanted = token; *wanted; wanted++, at++)
    if (byte_at(parser, at) != *wanted)
      return NULL;
  char next = byte_at(parser, at);
  if (starts_identifier(token[0]) && continues_identifier(next))
    return NULL;
  return token[0] == '-' && !token[1] && next == '>' ? NULL : at;
}

bool parser_at(const Parser *parser, const char *token) {
  return match(parser, token) != NULL;
}

bool parser_accept(Parser *parser, const char *token) {
  const char *end = match(parser, token);
  if (end)
    advance_to(parser, end);
  return end != NULL;
}

void parser_expect(Parser *parser, const char *token) {
  if (!parser_accept(parser, token))
    fail_expected(parser, str_format(&parser->ctx->scratch, "'%s'", token).data);
}

bool parser_at_operand(const Parser *parser) {
  return peek(parser) == '%';
}

bool parser_at_keyword(const Parser *parser) {
  return starts_identifier(peek(parser));
}

bool parser_at_integer(const Parser *parser) {
  return is_digit(peek_ahead(parser, peek(parser) == '-'));
}

bool parser_at_string(const Parser *parser) {
  return peek(parser) == '"';
}

bool parser_at_symbol(const Parser *parser) {
  return peek(parser) == '@';
}

bool parser_at_successor(const Parser *parser) {
  return peek(parser) == '^';
}

Str peek_keyword(const Parser *parser) {
  const char *start = parser->cursor.at, *at = start;
  if (parser_at_keyword(parser))
    while (at < parser->end && continues_identifier(*at))
      at++;
  return (Str){start, (size_t)(at - start)};
}

Str parse_keyword(Parser *parser) {
  Str keyword = peek_keyword(parser);
  if (!keyword.length)
    fail_expected(parser, "a keyword");
  advance(parser, keyword.length);
  return keyword;
}

static const char *skip_digits(const Parser *parser, const char *at) {
  while (at < parser->end && is_digit(*at))
    at++;
  return at;
}

Str sigil_name_at(const Parser *parser, const char *sigil) {
  const char *start = sigil + 1, *at = skip_digits(parser, start);
  if (at == start)
    while (at < parser->end && (continues_identifier(*at) || *at == '-'))
      at++;
  return (Str){start, (size_t)(at - start)};
}

// Numbers

Number scan_number(Parser *parser) {
  Number number = {.negative = accept_char(parser, '-')};
  const char *start = parser->cursor.at, *at = skip_digits(parser, start);
  if (at == start)
    fail_expected(parser, "a number");
  if (*start == '0' && peek_ahead(parser, 1) == 'x' &&
      hex_digit_value(peek_ahead(parser, 2)) >= 0) {
    number.is_hex = true;
    for (at = start + 2; hex_digit_value(byte_at(parser, at)) >= 0;)
      at++;
  } else if (byte_at(parser, at) == '.') {
    number.is_float = true;
    at = skip_digits(parser, at + 1);
    if ((byte_at(parser, at) | 0x20) == 'e') {
      char sign = byte_at(parser, at + 1);
      const char *exponent = at + 1 + (sign == '+' || sign == '-');
      if (is_digit(byte_at(parser, exponent)))
        at = skip_digits(parser, exponent);
    }
  }
  number.text = (Str){start, (size_t)(at - start)};
  advance_to(parser, at);
  return number;
}

int64_t parse_integer(Parser *parser) {
  Loc loc = parser_loc(parser);
  if (!is_digit(peek(parser)) && peek(parser) != '-')
    fail_expected(parser, "an integer");
  Number number = scan_number(parser);
  if (number.is_float)
    SYNTAX_ERROR(parser, loc, "expected an integer, but found a floating-point number");
  uint64_t value = 0;
  if (!number_parse(number.text, (uint64_t)INT64_MAX + number.negative, &value))
    SYNTAX_ERROR(parser, loc, "integer does not fit in 64 bits");
  return (int64_t)(number.negative ? -value : value);
}

uint32_t parse_uint32(Parser *parser, const char *what) {
  Loc loc = parser_loc(parser);
  if (!is_digit(peek(parser)))
    fail_expected(parser, what);
  int64_t value = parse_integer(parser);
  if (value > UINT32_MAX)
    SYNTAX_ERROR(parser, loc, "%s must fit in 32 bits", what);
  return (uint32_t)value;
}

static unsigned char is_not_hex(char c) {
  return ((unsigned char)(c - '0') > 9) & ((unsigned char)((c | 0x20) - 'a') > 5);
}

static const char *skip_hex_digits(Guard *guard, const char *at, const char *end) {
  enum { STRIDE = 256 }; // A loop of fixed length without branches, which compilers vectorize.
  for (; end - at >= STRIDE; at += STRIDE) {
    guard_poll(guard);
    unsigned char bad = 0;
    for (size_t i = 0; i < STRIDE; i++)
      bad |= is_not_hex(at[i]);
    if (bad)
      break;
  }
  while (at < end && !is_not_hex(*at))
    at++;
  return at;
}

Str peek_hex_string(Parser *parser) {
  const char *start = parser->cursor.at;
  if (parser->last_hex_string.data == start)
    return parser->last_hex_string;
  if (!parser_at(parser, "\"0x"))
    return (Str){0};
  const char *quote = skip_hex_digits(&parser->ctx->guard, start + 3, parser->end);
  if (byte_at(parser, quote) != '"' || (quote - start - 3) % 2)
    return (Str){0};
  parser->last_hex_string = (Str){start, (size_t)(quote + 1 - start)};
  return parser->last_hex_string;
}

// Strings

static _Noreturn void fail_in_string(Parser *parser, const char *at, const char *message) {
  parser->cursor.at = at;
  parser_fail(parser, "%s", message);
}

const char *string_end(Parser *parser, const char *quote) {
  for (const char *at = quote + 1;; at++) {
    bulk_poll(&parser->ctx->guard, (size_t)(at - quote));
    if (at == parser->end || *at == '\n' || *at == '\v' || *at == '\f')
      fail_in_string(parser, quote, "string is not closed on its line");
    if (*at == '"')
      return at + 1;
    if (*at != '\\')
      continue;
    char next = byte_at(parser, at + 1);
    if (next != '"' && next != '\\' && next != 'n' && next != 't' &&
        (hex_digit_value(next) < 0 || hex_digit_value(byte_at(parser, at + 2)) < 0))
      fail_in_string(parser, at, "unknown escape in a string");
    guard_poll(&parser->ctx->guard);
    at++;
  }
}

static Str unescape(Arena *arena, Str text) {
  char *bytes = arena_alloc_raw(arena, text.length);
  size_t length = 0;
  for (size_t i = 0; i < text.length; i++) {
    bulk_poll(arena->guard, length);
    char c = text.data[i];
    if (c == '\\') {
      c = text.data[++i];
      if (hex_digit_value(c) >= 0)
        c = (char)(hex_digit_value(c) * 16 + hex_digit_value(text.data[++i]));
      else if (c == 'n' || c == 't')
        c = c == 'n' ? '\n' : '\t';
    }
    bytes[length++] = c;
  }
  return (Str){bytes, length};
}

Str parse_string(Parser *parser) {
  if (!parser_at_string(parser))
    fail_expected(parser, "a string");
  const char *start = parser->cursor.at, *end = string_end(parser, start);
  Str text = {start + 1, (size_t)(end - start) - 2};
  advance_to(parser, end);
  return memchr(text.data, '\\', text.length) ? unescape(&parser->ctx->scratch, text) : text;
}

Str parse_name(Parser *parser, const char *what) {
  if (parser_at_string(parser))
    return parse_string(parser);
  if (!parser_at_keyword(parser))
    fail_expected(parser, what);
  return parse_keyword(parser);
}

Str parse_symbol_name(Parser *parser) {
  if (!parser_at_symbol(parser))
    fail_expected(parser, "a symbol name, as in @name");
  parser->cursor.at++;
  return parse_name(parser, "a name after '@'");
}

Str peek_bracketed(const Parser *parser) {
  enum { PLAIN, OPEN, CLOSE, QUOTE, GIVE_UP };
  static const unsigned char roles[256] = {
      ['<'] = OPEN,  ['{'] = OPEN,     ['>'] = CLOSE,    ['}'] = CLOSE,
      ['"'] = QUOTE, ['\n'] = GIVE_UP, ['\\'] = GIVE_UP, ['/'] = GIVE_UP};
  // In the definition of an alias, each alias must be met to be measured.
  if (!parser->remembers_text || parser->expansion)
    return (Str){0};
  const char *text = parser->cursor.at;
  size_t limit = (size_t)(parser->end - text);
  if (limit > LONGEST_REMEMBERED_TEXT)
    limit = LONGEST_REMEMBERED_TEXT;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < limit; i++) {
    unsigned char role = roles[(unsigned char)text[i]];
    if (role == PLAIN)
      continue;
    if (role == GIVE_UP)
      break;
    if (role == QUOTE)
      quoted = !quoted;
    else if (!quoted && role == OPEN)
      depth++;
    else if (!quoted && i && text[i - 1] != '-' && --depth <= 0)
      return (Str){text, i + 1};
  }
  return (Str){0};
}

void remember_text(Parser *parser, StrMap *meanings, Str text, const void *meaning) {
  Cursor after_reading = parser->cursor;
  advance_to(parser, text.data + text.length);
  if (parser->cursor.at == after_reading.at)
    *str_map_slot(parser->tables, meanings, text) = (void *)meaning;
  parser->cursor = after_reading;
}
