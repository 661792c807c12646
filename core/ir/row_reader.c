#include "core/ir/row_reader.h"

#include "core/ir/report.h"

#include <ctype.h>

enum { MAX_DEPTH = 8, MAX_WIDTH = 9999 };

RowReader row_reader(Context *ctx, const OpRow *row, const char *field, const char *text) {
  return (RowReader){ctx, row, field, text ? text : ""};
}

void row_fail(const RowReader *reader, const char *format, ...) {
  FORMAT_ARGUMENTS(fault, &reader->ctx->scratch, format);
  fail_at(reader->ctx, DIAG_OP_ROW, (Loc){0}, "in the %s of '%s': %s", reader->field,
          reader->row->name, fault.data);
}

bool row_at_end(RowReader *reader) {
  if ((unsigned char)*reader->at <= ' ')
    reader->at += strspn(reader->at, " \t\r\n");
  return *reader->at == '\0';
}

static _Noreturn void fail_expecting(RowReader *reader, const char *quote, const char *wanted) {
  if (row_at_end(reader))
    row_fail(reader, "expected %s%s%s at the end", quote, wanted, quote);
  row_fail(reader, "expected %s%s%s before '%.24s'", quote, wanted, quote, reader->at);
}

bool row_accept(RowReader *reader, const char *token) {
  if (row_at_end(reader))
    return false;
  const char *at = reader->at;
  while (*token)
    if (*at++ != *token++)
      return false;
  reader->at = at;
  return true;
}

void row_expect(RowReader *reader, const char *token) {
  if (!row_accept(reader, token))
    fail_expecting(reader, "'", token);
}

Str row_optional_word(RowReader *reader) {
  row_at_end(reader);
  const char *start = reader->at;
  while (isalnum((unsigned char)*reader->at) || *reader->at == '_' || *reader->at == '.')
    reader->at++;
  return (Str){start, (size_t)(reader->at - start)};
}

Str row_word(RowReader *reader) {
  Str word = row_optional_word(reader);
  if (word.length == 0)
    fail_expecting(reader, "", "a name");
  return word;
}

void row_open_angle(RowReader *reader) {
  row_expect(reader, "<");
  if (++reader->depth > MAX_DEPTH)
    row_fail(reader, "brackets nest more than %d deep", MAX_DEPTH);
}

void row_close_angle(RowReader *reader) {
  row_expect(reader, ">");
  reader->depth--;
}

const Type *row_scalar_type(Context *ctx, Str word) {
  const Type *type = type_scalar_named(ctx, word);
  return type && type->width <= MAX_WIDTH ? type : NULL;
}
