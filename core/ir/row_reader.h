// Reads one of a row's strings. Spaces between tokens are skipped, and a fault stops the job with
// a diagnostic that names the op.
#ifndef BUFD_CORE_IR_ROW_READER_H
#define BUFD_CORE_IR_ROW_READER_H

#include "core/ir/row.h"

typedef struct RowReader {
  Context *ctx;
  const OpRow *row;
  const char *field; // Which string, for messages.
  const char *at;
  unsigned depth;
} RowReader;

// A NULL `text` reads as empty.
RowReader row_reader(Context *ctx, const OpRow *row, const char *field, const char *text);

_Noreturn void row_fail(const RowReader *reader, const char *format, ...) PRINTF_LIKE(2);

bool row_at_end(RowReader *reader);
bool row_accept(RowReader *reader, const char *token);
void row_expect(RowReader *reader, const char *token);

// Letters, digits, '_' and '.', borrowed from the row. The first may be empty.
Str row_optional_word(RowReader *reader);
Str row_word(RowReader *reader);

// "<" and ">" around something that may nest. These keep the depth small.
void row_open_angle(RowReader *reader);
void row_close_angle(RowReader *reader);

// index, i32, ui8, f16 and so on. NULL for any other word.
const Type *row_scalar_type(Context *ctx, Str word);

#endif
