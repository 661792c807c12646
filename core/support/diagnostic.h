// A diagnostic as it leaves the compiler: plain data that names no IR object.
#ifndef BUFD_CORE_SUPPORT_DIAGNOSTIC_H
#define BUFD_CORE_SUPPORT_DIAGNOSTIC_H

#include "core/support/str.h"

#include <stdint.h>

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_REMARK, SEVERITY_NOTE } Severity;

// The second column is what clients see, so it never changes.
#define DIAGNOSTIC_CODES(X)                                                                        \
  X(DIAG_SYNTAX, "syntax")                                                                         \
  X(DIAG_UNKNOWN_OP, "unknown-op")                                                                 \
  X(DIAG_JSON_MODULE, "json-module")                                                               \
  X(DIAG_INVALID_IR, "invalid-ir")                                                                 \
  X(DIAG_OP_ROW, "op-row")                                                                         \
  X(DIAG_DESCRIPTION, "description")                                                               \
  X(DIAG_PIPELINE, "pipeline")                                                                     \
  X(DIAG_BUFFERIZE, "bufferize")                                                                   \
  X(DIAG_POLICY, "policy")                                                                         \
  X(DIAG_OUTLINE, "outline")                                                                       \
  X(DIAG_COPY, "copy")                                                                             \
  X(DIAG_ALLOCATION, "allocation")                                                                 \
  X(DIAG_BUFFER_TYPE, "buffer-type")                                                               \
  X(DIAG_BUDGET, "budget")                                                                         \
  X(DIAG_EXPECTATION, "expectation")                                                               \
  X(DIAG_CHECK, "check")                                                                           \
  X(DIAG_UNDECIDED, "undecided")                                                                   \
  X(DIAG_FALLBACK, "fallback")                                                                     \
  X(DIAG_LIMIT, "limit")

typedef enum DiagnosticCode {
#define X(code, name) code,
  DIAGNOSTIC_CODES(X)
#undef X
} DiagnosticCode;

// How an error starts when a pass fails only because bufd does not know an op. Clients go by these
// words to give the pass to a fallback tool.
#define NOT_BUFFERIZED "op was not bufferized: "
#define NOT_DEALLOCATED "op was not deallocated: "
// These words mark a conflict in the program itself, which a fallback tool could only overlook.
#define MUST_BE_IN_PLACE "must write its destination in place"

typedef struct Place {
  Str file;              // Empty when unknown.
  uint32_t line, column; // From 1, the column in bytes; 0 when unknown.
  Str json_path;         // Empty unless it is in a JSON module or a description.
} Place;

// What a note of an explanation points at.
typedef enum NoteRole { ROLE_NONE, ROLE_DEFINITION, ROLE_WRITE, ROLE_READ, ROLE_FIX } NoteRole;

// What an explanation says, for programs. See docs/explain.md.
typedef struct BufferFacts {
  Str type;
  Str function;  // Empty outside any.
  int64_t bytes; // Negative when unknown.

  // Of a copy or an allocation.
  const char *cause;
  bool in_loop;

  // Of a value, for which `cause` is NULL.
  bool is_argument;
  uint32_t index; // Among its op's results or its block's arguments.
} BufferFacts;

typedef struct Diagnostic {
  Severity severity;
  DiagnosticCode code;
  Place place;
  Str message;
  VEC(struct Diagnostic) notes;
  const BufferFacts *buffer; // NULL unless it is an explanation.
  NoteRole role;
} Diagnostic;

// The diagnostic is valid until the job ends. A sink may stop the job.
typedef void DiagnosticSink(void *data, const Diagnostic *diagnostic);

const char *severity_name(Severity severity);
const char *diagnostic_code_name(DiagnosticCode code);
const char *note_role_name(NoteRole role); // NULL for ROLE_NONE.

#endif
