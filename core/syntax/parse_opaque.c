// Reading the types and attributes of dialects, which are kept as text. Stray bytes are escaped, so
// that it prints as UTF-8. Aliases in it are expanded if mlir-opt would resolve them; in the text
// of an unregistered dialect they stay as written, and the module keeps their definitions.
#include "core/support/utf8.h"
#include "core/syntax/admission.h"
#include "core/syntax/reader.h"

// Copies the string at the cursor, and leaves the cursor right after it.
static void copy_string(Parser *parser, Writer *out) {
  const char *start = parser->cursor.at;
  parser->cursor.at = string_end(parser, start);
  for (Str rest = {start, (size_t)(parser->cursor.at - start)}; rest.length;) {
    guard_poll(&parser->ctx->guard);
    unsigned char c = (unsigned char)rest.data[0];
    size_t length = c >= 0x80 ? utf8_character_length(rest) : c != 0;
    if (length)
      write_str(out, (Str){rest.data, length});
    else
      write_str(out, str_format(&parser->ctx->scratch, "\\%02X", c));
    rest = str_drop(rest, length ? length : 1);
  }
}

Str parse_quoted_text(Parser *parser, Arena *arena) {
  Writer out = {.arena = arena};
  copy_string(parser, &out);
  skip_trivia(parser);
  return writer_result(&out);
}

static bool expand_alias(Parser *parser, Writer *out, bool registered) {
  if (!registered) {
    refer_to_alias(parser);
    return false;
  }
  const void *meaning = use_alias(parser, true);
  if (!meaning)
    return false;
  if (peek(parser) == '!')
    spell_type(parser->ctx, out, meaning);
  else
    spell_attr(parser->ctx, out, meaning);
  parser->cursor.at += peek_alias(parser).length + 1;
  return true;
}

// How many bytes at the cursor to copy as they are. `open` holds the closing brackets to come.
typedef VEC(char) Brackets;
static size_t step_over(Parser *parser, Brackets *open) {
  static const char openers[] = "<([{", closers[] = ">)]}";
  char c = peek(parser);
  size_t length = 1;
  if (c & 0x80)
    length =
        utf8_character_length((Str){parser->cursor.at, (size_t)(parser->end - parser->cursor.at)});
  if (c == '-' && peek_ahead(parser, 1) == '>')
    return 2;
  if (c == '>' && VEC_LAST(open) != '>' && peek_ahead(parser, 1) == '=')
    return 2;
  if (c == '<' && open->count && peek_ahead(parser, 1) == '=')
    return 2;
  if (!c || !length || (strchr(closers, c) && c != VEC_LAST(open)))
    fail_expected(parser, (const char[]){'\'', VEC_LAST(open), '\'', '\0'});
  if (strchr(openers, c))
    VEC_PUSH(&parser->ctx->scratch, open, closers[strchr(openers, c) - openers]);
  else if (strchr(closers, c))
    open->count--;
  return length;
}

// Copies <...>, with line breaks as a file without carriage returns has them.
static void copy_body(Parser *parser, Writer *out, bool registered) {
  char storage[16] = {'>'};
  Brackets open = {storage, 1, sizeof storage};
  write_char(out, *parser->cursor.at++);
  while (open.count) {
    guard_poll(&parser->ctx->guard);
    char c = peek(parser);
    if (c == '"') {
      copy_string(parser, out);
    } else if (c == '\r' && peek_ahead(parser, 1) == '\n') {
      parser->cursor.at++;
    } else if (c == '\n') {
      write_char(out, c);
      parser->cursor.line++;
      parser->cursor.line_start = ++parser->cursor.at;
    } else if ((c != '#' && c != '!') || !expand_alias(parser, out, registered)) {
      size_t length = step_over(parser, &open);
      write_str(out, (Str){parser->cursor.at, length});
      parser->cursor.at += length;
    }
  }
}

// Turns d<name> into d.name, and d<name<...>> into d.name<...>.
static void prefer_dotted_form(Writer *text, size_t dialect_length) {
  char *body = text->data + dialect_length + 1, *last = text->data + text->length - 1, *at = body;
  if (!is_letter(*body))
    return;
  while (continues_identifier(*at) && *at != '$')
    at++;
  for (int depth = 0; at < last && (depth || *at == '<'); at++) {
    if (*at == '"')
      return;
    depth += (*at == '<') - (*at == '>' && at[-1] != '-');
    if (!depth && at + 1 < last)
      return;
  }
  if (at == last) {
    body[-1] = '.';
    text->length--;
  }
}

Str parse_dialect_text(Parser *parser) {
  Loc loc = parser_loc(parser);
  char sigil = peek(parser);
  Str text = sigil_name_at(parser, parser->cursor.at);
  if (!text.length || !starts_identifier(text.data[0]))
    parser_fail(parser, "expected the name of a dialect or an alias after '%c'", sigil);
  admit_dialect_text(parser->ctx, sigil, text, loc);
  parser->cursor.at = text.data + text.length;
  if (peek(parser) == '<') {
    Writer out = {.arena = &parser->ctx->scratch};
    write_str(&out, text);
    copy_body(parser, &out, dialect_is_registered(parser->ctx, text));
    if (!memchr(text.data, '.', text.length))
      prefer_dotted_form(&out, text.length);
    text = writer_result(&out);
  }
  skip_trivia(parser);
  return text;
}
