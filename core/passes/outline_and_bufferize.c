// outline-and-bufferize. See docs/passes/outline-and-bufferize.md.
#include "core/passes/pass.h"

#include <inttypes.h>

#define LAYOUTS "infer-layout-map|identity-layout-map|fully-dynamic-layout-map"

typedef struct Options {
  int boundary_layout;
  int64_t max_bytes;
} Options;

static Str expand(Arena *arena, const void *chosen) {
  const Options *options = chosen;
  Str layouts = str(LAYOUTS), layout = {0};
  for (int i = 0; i <= options->boundary_layout; i++)
    layout = str_split(&layouts, '|');
  const char *keep = str_is(layout, "infer-layout-map") ? "{keep-result-layouts}" : "";
  return str_format(
      arena,
      "convert-elementwise-to-linalg%s,fold-transposes-and-broadcasts%s,reorder-for-memory,"
      "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
      " function-boundary-type-conversion=%.*s},"
      "inline-private-functions,symbol-dce,drop-equivalent-buffer-results,"
      "buffer-results-to-out-params{hoist-static-allocs hoist-dynamic-allocs},"
      "canonicalize,cse,buffer-deallocation-pipeline,"
      "plan-buffers{across-calls max-bytes=%" PRId64 "},"
      "canonicalize,cse,outline-kernels,cse,symbol-dce",
      keep, keep, STR_ARG(layout), options->max_bytes);
}

static const PassOption option_rows[] = {
    {"function-boundary-type-conversion", OPTION_CHOICE, offsetof(Options, boundary_layout),
     "infer-layout-map", LAYOUTS, "The layout of arguments and results"},
    {"max-bytes", OPTION_INTEGER, offsetof(Options, max_bytes), "9223372036854775807",
     .summary = "Fail unless each arena fits in this and holds every temporary"},
};

const Pass outline_and_bufferize_pass = {
    .name = "outline-and-bufferize",
    .summary = "Take linalg on tensors to shared kernels on planned buffers",
    .anchor = "builtin.module",
    PASS_OPTIONS(option_rows, Options),
    .expand = expand,
};
