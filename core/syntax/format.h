// The interpreter of a row's `format`, which both reads and prints. See docs/op-rows.md.
#ifndef BUFD_CORE_SYNTAX_FORMAT_H
#define BUFD_CORE_SYNTAX_FORMAT_H

#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

// Both start after the op's name. Reading ends by calling the row's `complete`.
void format_parse(Parser *parser, OpState *state);
void format_print(Printer *printer, const Op *op);

// False if the format has no `attr-dict`, and the op has something that only that could show.
bool format_can_show(Context *ctx, const Op *op);

// [%a, 4]: values and integers mixed, where `statics` has DYNAMIC for each value. `brackets` is
// "[]" or "()". Reading appends the values to `names` and returns an i64 dense array.
const Attr *parse_mixed_list(Parser *parser, const char *brackets, OperandNames *names);
void print_mixed_list(Printer *printer, const char *brackets, const Op *op, Span values,
                      const Attr *statics);

// [1, 2], as a dense array of integers of this width.
const Attr *parse_int_list(Parser *parser, uint32_t width);
void print_int_list(Printer *printer, const Attr *array);

#endif
