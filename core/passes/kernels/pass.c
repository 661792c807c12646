// outline-kernels. See docs/passes/outline-kernels.md.
#include "core/passes/pass.h"

#include "core/passes/function_filter.h"
#include "core/passes/kernels/sequences.h"
#include "core/passes/kernels/share.h"

typedef struct Options {
  FunctionFilter filter;
  int64_t tiny;
  bool sequences;
} Options;

static void run(Context *ctx, Op *const *functions, uint32_t count, const void *chosen) {
  const Options *options = chosen;
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, functions, count);
  Op *root = functions[0];
  while (op_parent(root))
    root = op_parent(root);
  bool on_heap = arenas_are_on_heap(ctx, root);
  // All sites are found first, since a function that has lost some cannot be summarized.
  Sites *sites = ARENA_ARRAY(&ctx->scratch, Sites, count);
  for (uint32_t i = 0; i < count; i++)
    if (op_body(functions[i], 0) && !op_attribute(functions[i], KERNEL_ATTRIBUTE) &&
        function_is_selected(ctx, "outline-kernels", &options->filter, functions[i], true))
      sites[i] = find_sites(&summaries, functions[i], options->tiny, on_heap);
  SymbolTables tables = {.ctx = ctx};
  share_sites(&tables, functions, sites, count);
  for (uint32_t i = 0; options->sequences && i < count; i++)
    if (sites[i].count)
      sites[i] = find_sequences(&tables, functions[i]);
  if (options->sequences)
    share_sites(&tables, functions, sites, count);
}

#define FIELD(name) offsetof(Options, name)

static const PassOption option_rows[] = {
    EXCEPT_OPTION(FIELD(filter)),
    ONLY_OPTION(FIELD(filter)),
    {"sequences", OPTION_BOOL, FIELD(sequences), "true",
     .summary = "Also share the runs of calls that repeat"},
    {"tiny", OPTION_INTEGER, FIELD(tiny), "4",
     .summary = "Leave an op in place if none of its buffers has more elements"},
};

const Pass outline_kernels_pass = {
    .name = "outline-kernels",
    .summary = "Move computations on buffers into private functions that equal ones share",
    .anchor = "func.func",
    PASS_OPTIONS(option_rows, Options),
    .run_together = run,
};
