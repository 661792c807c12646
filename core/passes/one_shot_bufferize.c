#include "core/bufferize/bufferize.h"
#include "core/ir/report.h"
#include "core/passes/pass.h"

#define FIELD(name) offsetof(BufferizeOptions, name)
#define LAYOUTS "infer-layout-map|identity-layout-map|fully-dynamic-layout-map"

static const PassOption options[] = {
    {"allow-return-allocs-from-loops", OPTION_BOOL, FIELD(allocs_from_loops),
     .summary = "Let a loop hand a buffer that it allocated to its next iteration"},
    {"allow-unknown-ops", OPTION_BOOL, FIELD(allow_unknown_ops),
     .summary = "Leave ops that have no form on buffers as they are"},
    {"analysis-fuzzer-seed", OPTION_INTEGER, FIELD(shuffle_seed), "0",
     .summary = "Unless 0, shuffle the order of decisions with this seed"},
    {"analysis-heuristic", OPTION_CHOICE, FIELD(heuristic), "bottom-up",
     "bottom-up|top-down|bottom-up-from-terminators|fuzzer", "The order of decisions"},
    {"buffer-alignment", OPTION_INTEGER, FIELD(alignment), "64",
     .summary = "The alignment of new buffers and globals, in bytes; 0 for none"},
    {"bufferize-function-boundaries", OPTION_BOOL, FIELD(function_boundaries),
     .summary = "Also change signatures, calls and returns"},
    {"check-parallel-regions", OPTION_BOOL, FIELD(check_parallel_regions), "true",
     .summary = "Give parallel iterations their own copy of a buffer that they all write"},
    {"copy-before-write", OPTION_BOOL, FIELD(copy_before_write),
     .summary = "Copy before every write"},
    {"dialect-filter", OPTION_LIST, FIELD(dialect_filter),
     .summary = "Bufferize only the ops of these dialects"},
    {"dump-alias-sets", OPTION_BOOL, FIELD(dump_alias_sets),
     .summary = "With test-analysis-only, name the tensors that may share each buffer"},
    {"function-boundary-type-conversion", OPTION_CHOICE, FIELD(boundary_layout), "infer-layout-map",
     LAYOUTS, "The layout of arguments and results"},
    {"must-infer-memory-space", OPTION_BOOL, FIELD(must_infer_memory_space),
     .summary = "Fail where a buffer would get the default memory space"},
    {"no-analysis-func-filter", OPTION_LIST, FIELD(unanalyzed_functions),
     .summary = "Copy before every write in these functions"},
    {"op-filter", OPTION_LIST, FIELD(op_filter),
     .summary = "Bufferize these ops, and never those written as -name"},
    {"print-conflicts", OPTION_BOOL, FIELD(print_conflicts),
     .summary = "With test-analysis-only, label the cause of each copy"},
    {"test-analysis-only", OPTION_BOOL, FIELD(analysis_only),
     .summary = "Annotate the decisions, and rewrite nothing"},
    {"unknown-type-conversion", OPTION_CHOICE, FIELD(unknown_layout), "fully-dynamic-layout-map",
     LAYOUTS, "The layout of tensors that come from ops which stay on tensors"},
    {"use-encoding-for-memory-space", OPTION_BOOL, FIELD(encoding_is_memory_space),
     .summary = "Take a tensor's encoding as its memory space"},
};

static void check_op_filter(Context *ctx, Str entry) {
  Str name = str_drop(entry, str_starts_with(entry, "-")), rest = name;
  const Dialect *dialect = dialect_named(ctx, str_split(&rest, '.'));
  if (!rest.length || (dialect && (op_info(ctx, name)->row->traits & OP_UNKNOWN)))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0},
            "Invalid option: 'op-filter' names '%.*s', which is no op", STR_ARG(name));
}

static void check_options(Context *ctx, const BufferizeOptions *chosen) {
  const struct {
    bool applies;
    const char *message;
  } faults[] = {
      {chosen->unknown_layout == LAYOUT_INFER,
       "'infer-layout-map' is not a valid value for 'unknown-type-conversion'"},
      {chosen->must_infer_memory_space && chosen->encoding_is_memory_space,
       "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' can be set"},
      {chosen->copy_before_write && chosen->analysis_only,
       "'copy-before-write' cannot be used with 'test-analysis-only'"},
      {chosen->print_conflicts && !chosen->analysis_only,
       "'print-conflicts' requires 'test-analysis-only'"},
      {chosen->dump_alias_sets && !chosen->analysis_only,
       "'dump-alias-sets' requires 'test-analysis-only'"},
      {(chosen->alignment & (chosen->alignment - 1)) != 0,
       "'buffer-alignment' must be 0 or a power of two"},
  };
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    if (faults[i].applies)
      fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "Invalid option: %s", faults[i].message);
  for (uint32_t i = 0; i < chosen->op_filter.count; i++)
    check_op_filter(ctx, chosen->op_filter.items[i]);
}

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  check_options(ctx, chosen);
  bufferize(ctx, roots, count, chosen);
}

const Pass one_shot_bufferize_pass = {
    .name = "one-shot-bufferize",
    .summary = "Turn tensors into buffers, copying only where values would be lost",
    PASS_OPTIONS(options, BufferizeOptions),
    .run_together = run,
};
