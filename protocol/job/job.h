// One compile job, from input to output: decode, verify, passes, encode. The daemon's workers and
// `bufd-opt --in-process` both come through here, so they give the same bytes.
//
// A job runs on the calling thread and shares nothing with other jobs.
#ifndef BUFD_PROTOCOL_JOB_JOB_H
#define BUFD_PROTOCOL_JOB_JOB_H

#include "core/check/check.h"
#include "core/ir/context.h"
#include "core/passes/dumps.h"
#include "core/support/writer.h"
#include "protocol/formats/description/description.h"
#include "protocol/job/flag.h"

struct cJSON;

typedef enum InputForm { INPUT_MLIR, INPUT_JSON } InputForm;
typedef enum EmitForm { EMIT_AS_INPUT, EMIT_MLIR, EMIT_GENERIC, EMIT_JSON } EmitForm;

#define SPLIT_MARKER "// -----"

// What the driver's flags set. On the wire each has the name of its flag. Strings may be NULL.
typedef struct JobOptions {
  bool allow_unregistered_dialect;
  const char *split_input_file, *output_split_marker;
  const char *verify_diagnostics;
  bool verify_each, check;
  bool recover;
  bool refuse_undescribed_ops, print_for_tool;
  bool print_debuginfo;
  bool print_local_scope;
  Bound elide_elements, elide_resources;
  DumpOptions dumps;
  bool timing;
  bool explain, explain_types;
  bool stats, stats_details;
  Bound max_copies, max_peak_bytes;
} JobOptions;

extern const Flag job_flags[];

static inline bool job_wants_stats(const JobOptions *options) {
  return options->stats || options->stats_details || options->max_copies.given ||
         options->max_peak_bytes.given;
}

// The module that the input of a job is to be checked against. It does not go over the wire.
typedef struct JobOriginal {
  Str name;
  InputForm form;
  Str input;
  bool points_into_inputs; // Findings do, whatever a loc(...) says.
  uint64_t first_seed;     // These two are as in CheckOptions.
  uint32_t seeds;
  CheckResult result; // The job sets it, if it can read both modules.
} JobOriginal;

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
  JobOriginal *original; // If it is set, the job ends with that check and has no output.
} JobRequest;

static inline bool job_reads_json(const JobRequest *request) {
  return request->module || request->form == INPUT_JSON;
}
static inline bool job_splits(const JobRequest *request) {
  return request->options.split_input_file && !job_reads_json(request);
}
static inline bool job_emits_json(const JobRequest *request) {
  return request->emit == EMIT_JSON || (request->emit == EMIT_AS_INPUT && job_reads_json(request));
}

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

#define BYTECODE_START "ML\xEFR"

// What `input` is and what to do about it, if it is not text that a job can read. Otherwise NULL.
const char *job_other_format(Str input);

// Runs the job in a context on which the caller has set limits, and which it releases afterwards.
// Output counts only if the result is STOP_NONE, except that split input also gives the parts that
// compiled with STOP_ERROR.
StopReason job_run(Context *ctx, const JobRequest *request, const JobSink *sink);

#endif
