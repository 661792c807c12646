// Why an op that copies or allocates is there. Causes are kept beside the IR and never change it.
// A job records none unless causes_begin was called. docs/explain.md lists them for users.
#ifndef BUFD_CORE_IR_CAUSE_H
#define BUFD_CORE_IR_CAUSE_H

#include "core/ir/op.h"

// The second column is what clients see, so it never changes.
#define CAUSE_KINDS(X)                                                                             \
  X(CAUSE_INPUT, "input")                                                                          \
  X(CAUSE_CONFLICT, "conflict")                                                                    \
  X(CAUSE_READ_ONLY, "read-only")                                                                  \
  X(CAUSE_PARALLEL, "parallel")                                                                    \
  X(CAUSE_ESCAPE, "escape")                                                                        \
  X(CAUSE_ANALYSIS_LIMIT, "analysis-limit")                                                        \
  X(CAUSE_COPY_BEFORE_WRITE, "copy-before-write")                                                  \
  X(CAUSE_LAYOUT, "layout")                                                                        \
  X(CAUSE_LOOP_CARRIED, "loop-carried")                                                            \
  X(CAUSE_NEW_TENSOR, "new-tensor")                                                                \
  X(CAUSE_SLICE, "slice")                                                                          \
  X(CAUSE_REQUESTED, "requested")                                                                  \
  X(CAUSE_RETURNED, "returned")                                                                    \
  X(CAUSE_OUT_PARAM, "out-param")                                                                  \
  X(CAUSE_ARENA, "arena")                                                                          \
  X(CAUSE_POOL, "pool")                                                                            \
  X(CAUSE_PASS, "pass")

typedef enum CauseKind {
#define X(kind, name) kind,
  CAUSE_KINDS(X)
#undef X
} CauseKind;

typedef struct CauseNote {
  NoteRole role;
  Loc loc;
  Str message;
} CauseNote;

// On the main arena. A copy and the allocation that it fills share one.
typedef struct Cause {
  CauseKind kind;
  Str reason; // A clause that can follow "because".
  VEC(CauseNote) notes;
  bool fix_is_for_allocation; // Otherwise a note with ROLE_FIX speaks of the copy.
} Cause;

const char *cause_kind_name(CauseKind kind);

// Starts recording. What `root` holds now is the input.
void causes_begin(Context *ctx, Op *root);

// Ops in `root` that still have no cause get the pass that has just run.
void causes_end_pass(Context *ctx, Op *root, const char *pass);

// NULL unless the job records. Between passes, every op has one.
const Cause *cause_of(const Context *ctx, const Op *op);

// NULL unless the job records, and then nothing is formatted. Put it in Builder.cause.
Cause *cause_new(Context *ctx, CauseKind kind, const char *format, ...) PRINTF_LIKE(3);

// These do nothing with a NULL cause.
void cause_note(Context *ctx, Cause *cause, NoteRole role, Loc loc, const char *format, ...)
    PRINTF_LIKE(5);
void cause_set(Context *ctx, const Op *op, const Cause *cause);

#endif
