// Making diagnostics about IR. Messages follow mlir-opt's style: lower case, no full stop.
#ifndef BUFD_CORE_IR_REPORT_H
#define BUFD_CORE_IR_REPORT_H

#include "core/ir/context.h"
#include "core/ir/op.h"

// The first file position in the location's loc(...), or else its place in the input.
Place loc_place(Context *ctx, Loc loc);

// What has no loc(...) of its own is at its place in the text, and a root that the reader added is
// at line 0.
const Attr *loc_as_attr(Context *ctx, Loc loc, bool is_root);

// Where a byte of a text is, if the text starts at `first_line`.
Loc loc_of_offset(Context *ctx, Str text, uint32_t first_line, size_t offset);

// For a diagnostic with notes, or one that does not stop the job: make it, add notes, then emit.
Diagnostic *report_new(Context *ctx, Severity severity, DiagnosticCode code, Loc loc,
                       const char *format, ...) PRINTF_LIKE(5);
void report_note(Context *ctx, Diagnostic *diagnostic, Loc loc, const char *format, ...)
    PRINTF_LIKE(4);
void report_emit(Context *ctx, const Diagnostic *diagnostic);
_Noreturn void report_fail(Context *ctx, const Diagnostic *diagnostic);

// guard_run, with the diagnostics of `body` going to `sink` alone and its errors not counted. Both
// are given `data`, and `sink` may be NULL.
StopReason report_diverted(Context *ctx, void (*body)(void *), DiagnosticSink *sink, void *data);

// These emit an error and stop with STOP_ERROR. The last two start the message with "'name' op ".
_Noreturn void fail_at(Context *ctx, DiagnosticCode code, Loc loc, const char *format, ...)
    PRINTF_LIKE(4);
_Noreturn void fail_op(Context *ctx, DiagnosticCode code, const Op *op, const char *format, ...)
    PRINTF_LIKE(4);
#define INVALID_OP(ctx, op, ...) fail_op(ctx, DIAG_INVALID_IR, op, __VA_ARGS__)

// What a row's check is made of.
#define REQUIRE(ctx, op, condition, ...)                                                           \
  do {                                                                                             \
    if (!(condition))                                                                              \
      INVALID_OP(ctx, op, __VA_ARGS__);                                                            \
  } while (0)

// The location as a file, a line and a column, if it says just that.
bool loc_plain_place(const Context *ctx, Loc loc, Place *place);

#endif
