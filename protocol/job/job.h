// One compile job, from input to output: decode, verify, passes, encode. The daemon's workers and
// `bufd-opt --in-process` both come through here, so they give the same bytes.
//
// A job runs on the calling thread and shares nothing with other jobs.
#ifndef BUFD_PROTOCOL_JOB_JOB_H
#define BUFD_PROTOCOL_JOB_JOB_H

#include "core/ir/context.h"
#include "core/support/writer.h"
#include "protocol/formats/description/description.h"

struct cJSON;

typedef enum InputForm { INPUT_MLIR, INPUT_JSON } InputForm;
typedef enum EmitForm { EMIT_AS_INPUT, EMIT_MLIR, EMIT_GENERIC, EMIT_JSON } EmitForm;

// The most that a budget or a statistic can be: JSON readers keep 15 digits exactly.
#define LARGEST_FIGURE UINT64_C(999999999999999)
#define FIGURE_RULE "a whole number of at most 15 digits"

typedef struct Budget {
  bool given;
  uint64_t most;
} Budget;

// What the driver's flags set. On the wire each has the name of its flag.
typedef struct JobOptions {
  bool allow_unregistered_dialect;
  bool split_input_file;
  bool verify_diagnostics;
  bool verify_each;
  bool recover;
  bool print_debuginfo;
  bool print_local_scope;
  bool print_ir_after_all;
  bool timing;
  bool explain, explain_types;
  bool stats, stats_details;
  Budget max_copies, max_peak_bytes;
} JobOptions;

// All of it is borrowed, and must outlive the context.
typedef struct JobRequest {
  Str name;
  InputForm form;
  Str input;
  const struct cJSON *module; // A JSON module that is already parsed, in place of `input`.
  Str pipeline;
  const struct cJSON *pass_list; // A list of {"pass", "options"}, in place of `pipeline`.
  EmitForm emit;
  JobOptions options;
  const DescriptionSource *dialects;
  size_t dialect_count;
} JobRequest;

// Called on the job's thread as things arise. Each may stop the job through the context's guard.
// They must keep nothing on the context's arenas, which are rewound as the job goes on.
typedef struct JobSink {
  void *data;
  DiagnosticSink *diagnostic;
  WriterSink *output; // If NULL, the module is not encoded.
  WriterSink *log;    // IR dumps and timing reports: what mlir-opt writes to standard error.
  void (*progress)(void *data, const char *stage); // May be NULL.
  // Pieces of a JSON list: see protocol/job/stats.h. Called only if the options ask for statistics
  // and a module gets through its passes. The list is whole if the job ends with STOP_NONE or
  // STOP_ERROR.
  void (*stats)(void *data, Str piece);
} JobSink;

// Runs the job in a context on which the caller has set limits, and which it releases afterwards.
// Output counts only if the result is STOP_NONE, except that split input also gives the parts that
// compiled with STOP_ERROR.
StopReason job_run(Context *ctx, const JobRequest *request, const JobSink *sink);

#endif
