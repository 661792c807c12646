// The compiler as a library: a job runs in the calling process, with the caller's hooks.
// docs/embedding.md is its manual. Link with -lbufd-embed, -lcjson and -lm.
//
// There is nothing to set up. A job runs on the calling thread, and any number may run at once.
// Its result does not depend on the locale. Callbacks run in the locale that the thread had.
#ifndef BUFD_H
#define BUFD_H

#include "core/bufd_hooks.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum bufd_form { BUFD_AS_MLIR, BUFD_AS_GENERIC_MLIR, BUFD_AS_JSON } bufd_form;

typedef struct bufd_description {
  const char *name; // For diagnostics. May be NULL.
  const char *json;
} bufd_description;

// No string is NULL. They last until the callback returns.
typedef struct bufd_diagnostic {
  const char *severity; // "error", "warning", "remark", or "note" on the one before it.
  const char *code;     // As in the daemon's protocol.
  const char *message;
  const char *file, *json_path; // Empty if unknown.
  uint32_t line, column;        // From 1, or 0 if unknown.
} bufd_diagnostic;

// All of it is borrowed until bufd_run returns. Any member may be zero.
typedef struct bufd_job {
  const char *name; // Of the source, for diagnostics.
  const char *source;
  size_t source_length; // 0 for a source that ends with NUL.
  bufd_form source_form, output_form;
  const char *pipeline; // As in "builtin.module(cse,canonicalize)".

  const bufd_hooks *hooks; // Asked before the descriptions.
  const bufd_description *descriptions;
  size_t description_count;

  bool allow_unregistered_dialects;
  bool verify_each;
  size_t byte_limit; // 0 for that of bufd-opt.

  void *data; // The first argument of the two below.
  // Gets the result in pieces, which count only if the job ends with BUFD_RUN_COMPILED.
  void (*on_output)(void *data, const char *bytes, size_t length);
  void (*on_diagnostic)(void *data, const bufd_diagnostic *diagnostic);
} bufd_job;

typedef enum bufd_outcome {
  BUFD_RUN_COMPILED,
  BUFD_RUN_FAILED, // A diagnostic has said why.
  BUFD_RUN_OUT_OF_MEMORY,
} bufd_outcome;

// Callbacks must return: they may not throw or jump out. They may run other jobs.
bufd_outcome bufd_run(const bufd_job *job);

#ifdef __cplusplus
}
#endif

#endif
