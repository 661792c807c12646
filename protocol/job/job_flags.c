#include "protocol/job/job_flags.h"

#define FLAG(name, field, summary)                                                                 \
  { name, offsetof(JobOptions, field), summary }
#define BUDGET(name, field, summary)                                                               \
  { name, offsetof(JobOptions, field), summary, true }

const JobFlag job_flags[] = {
    FLAG("allow-unregistered-dialect", allow_unregistered_dialect,
         "Accept ops of dialects that bufd does not know"),
    FLAG("split-input-file", split_input_file, "Compile each part between '// -----' by itself"),
    FLAG("verify-diagnostics", verify_diagnostics,
         "Check diagnostics against 'expected-error {{...}}' comments"),
    FLAG("verify-each", verify_each, "Verify the module after each pass"),
    FLAG("recover", recover, "Go on after a mistake in the input, to report the next"),
    FLAG("mlir-print-debuginfo", print_debuginfo, "Print locations"),
    FLAG("mlir-print-local-scope", print_local_scope, "Print attributes in place, with no aliases"),
    FLAG("mlir-print-ir-after-all", print_ir_after_all,
         "Print the IR to standard error after each pass"),
    FLAG("mlir-timing", timing, "Print the time of each stage to standard error"),
    FLAG("explain", explain, "Give a remark with the cause of each copy and allocation"),
    FLAG("explain-types", explain_types, "Give a remark with the buffer type of each tensor"),
    FLAG("stats", stats, "Give the copies and memory of each function"),
    FLAG("stats-details", stats_details, "List each buffer and copy in the JSON statistics"),
    BUDGET("max-copies", max_copies, "Fail if the module has more than N copies"),
    BUDGET("max-peak-bytes", max_peak_bytes,
           "Fail if a function may hold more than N bytes at once"),
    {0},
};
