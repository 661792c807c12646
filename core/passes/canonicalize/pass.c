#include "core/passes/pass.h"

#include "core/ir/report.h"
#include "core/ir/rewriter.h"
#include "core/passes/canonicalize/canonicalize.h"

#include <errno.h>
#include <stdlib.h>

typedef struct Options {
  StrVec disable_patterns, enable_patterns;
  Str max_iterations, max_rewrites;
  int region_simplify;
  bool test_convergence, top_down;
} Options;

enum { REGIONS_DISABLED };

#define FIELD(name) offsetof(Options, name)

static const PassOption options[] = {
    {"disable-patterns", OPTION_LIST, FIELD(disable_patterns),
     .summary = "Has no effect: MLIR's labels name no pattern here"},
    {"enable-patterns", OPTION_LIST, FIELD(enable_patterns),
     .summary = "Has no effect: MLIR's labels name no pattern here"},
    {"max-iterations", OPTION_STRING, FIELD(max_iterations), "10",
     .summary = "The most rounds of folding and erasing; -1 for no limit"},
    {"max-num-rewrites", OPTION_STRING, FIELD(max_rewrites), "-1",
     .summary = "The most folds in a round; -1 for no limit"},
    {"region-simplify", OPTION_CHOICE, FIELD(region_simplify), "normal",
     "disabled|normal|aggressive", "Whether to join blocks and drop their arguments"},
    {"test-convergence", OPTION_BOOL, FIELD(test_convergence),
     .summary = "Fail if the limits end the pass early"},
    {"top-down", OPTION_BOOL, FIELD(top_down), "true",
     .summary = "Has no effect: ops are always visited from the top"},
};

static uint64_t read_limit(Context *ctx, const char *name, Str text) {
  char *end = NULL;
  errno = 0;
  long long limit = strtoll(str_copy(&ctx->scratch, text).data, &end, 10);
  if (!text.length || *end || errno || limit < -1)
    fail_at(ctx, DIAG_PIPELINE, (Loc){0},
            "option '%s' of 'canonicalize' needs a count or -1, not '%.*s'", name, STR_ARG(text));
  return (uint64_t)limit;
}

// The worklist follows each change to its end. Only what it cannot see, a block or a cycle that has
// gone, calls for another round.
static void run(Context *ctx, Op *root, const void *data) {
  const Options *given = data;
  uint64_t rounds = read_limit(ctx, "max-iterations", given->max_iterations);
  uint64_t rewrites = read_limit(ctx, "max-num-rewrites", given->max_rewrites);
  bool blocks = given->region_simplify != REGIONS_DISABLED, unfinished = true;
  if (given->disable_patterns.count || given->enable_patterns.count)
    report_emit(ctx,
                report_new(ctx, SEVERITY_WARNING, DIAG_PIPELINE, root->loc,
                           "'canonicalize' has no pattern labels, so it applies all patterns"));
  simplify_blocks(ctx, root, blocks);
  for (; unfinished && rounds > 0; rounds--) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    uint64_t budget = rewrites;
    rewrite_all(ctx, root, &budget);
    arena_rewind(&ctx->scratch, mark);
    unfinished = rewrites > 0 && budget == 0;
    unfinished |= rewrites > 0 && fold_round_trips(ctx, root);
    unfinished |= simplify_blocks(ctx, root, blocks);
    unfinished |= erase_dead_code(ctx, root, blocks);
    arena_rewind(&ctx->scratch, mark);
  }
  if (unfinished && given->test_convergence)
    fail_op(ctx, DIAG_PIPELINE, root, "was still changing when 'canonicalize' reached its limits");
}

const Pass canonicalize_pass = {
    .name = "canonicalize",
    .summary = "Fold constants, casts and trivial control flow, and erase dead code",
    PASS_OPTIONS(options, Options),
    .run = run,
};
