#include "tests/differential/trial.h"

#include "core/dialects/dialects.h"
#include "core/ir/report.h"
#include "core/ir/verify.h"
#include "core/passes/pipeline.h"

#include <inttypes.h>

static void keep_first_error(void *data, const Diagnostic *diagnostic) {
  Str *message = data;
  if (diagnostic->severity == SEVERITY_ERROR && !message->length)
    *message = diagnostic->message;
}

void trial_context_init(Context *ctx, ChunkPool *pool, Str *message) {
  context_init(ctx, pool);
  ctx->dialects = builtin_dialects;
  ctx->diagnostic_sink = keep_first_error;
  ctx->diagnostic_data = message;
}

typedef struct Running {
  Context ctx;
  Str program;
  const TestedPipeline *pipeline;
  Trial trial;
} Running;

static void compare(Context *ctx, const Op *root, const Observed *expected,
                    const Observed *actual) {
  REQUIRE(ctx, root, expected->printed.count == actual->printed.count,
          "prints %u numbers in place of %u", actual->printed.count, expected->printed.count);
  for (uint32_t i = 0; i < expected->printed.count; i++) {
    Number right = expected->printed.items[i], given = actual->printed.items[i];
    REQUIRE(ctx, root, !right.defined || given.defined,
            "prints an undefined value in place of %" PRId64 ", as number %u", right.value, i + 1);
    REQUIRE(ctx, root, !right.defined || right.value == given.value,
            "prints %" PRId64 " in place of %" PRId64 ", as number %u", given.value, right.value,
            i + 1);
  }
}

static void run_passes(Context *ctx, Op *root, const char *passes) {
  Pipeline pipeline = {.known = pass_table};
  pipeline_parse(ctx, &pipeline, str(passes));
  pipeline_run(ctx, &pipeline, root, &(RunOptions){.verify_each = true});
}

static Str text_of(Context *ctx, Op *root) {
  Writer out = {&ctx->arena};
  print_op_alone(ctx, &out, root, (PrintOptions){0});
  return writer_result(&out);
}

static void deallocate_again(Context *ctx, Op *root, const char *passes) {
  const char *comma = strrchr(passes, ','), *last = comma ? comma + 1 : passes;
  if (!str_starts_with(str(last), "buffer-deallocation-pipeline"))
    return;
  Str before = text_of(ctx, root);
  run_passes(ctx, root, last);
  REQUIRE(ctx, root, str_equal(before, text_of(ctx, root)), "is changed by a second '%s'", last);
}

// The verdict is set before each stage, and stands if that stage stops the job.
static void run_stages(void *data) {
  Running *running = data;
  Context *ctx = &running->ctx;
  Trial *trial = &running->trial;
  Rules rules = {.racy_copies = running->pipeline->racy_copies};

  trial->verdict = VERDICT_BAD_PROGRAM;
  Op *root = parse_module(ctx, running->program, 1)->root;
  verify(ctx, root);
  if (ctx->error_count)
    return;
  trial->expected = interpret(ctx, root, &rules);

  trial->verdict = VERDICT_NOT_COMPILED;
  run_passes(ctx, root, running->pipeline->passes);
  if (ctx->error_count)
    return;

  trial->verdict = VERDICT_FAULT;
  trial->actual = interpret(ctx, root, &rules);

  trial->verdict = VERDICT_WRONG_VALUE;
  compare(ctx, root, &trial->expected, &trial->actual);

  trial->verdict = VERDICT_LEAK;
  REQUIRE(ctx, root, !running->pipeline->frees || !trial->actual.leaks,
          "leaks %" PRIu64 " of %" PRIu64 " allocations", trial->actual.leaks,
          trial->actual.allocations);

  trial->verdict = VERDICT_UNSETTLED;
  deallocate_again(ctx, root, running->pipeline->passes);
  trial->verdict = VERDICT_PASSED;
}

static void move_to(Arena *arena, Observed *observed) {
  observed->printed.items =
      arena_copy(arena, observed->printed.items, observed->printed.count * sizeof(Number));
  observed->printed.capacity = observed->printed.count;
}

Trial run_trial(Arena *arena, Str program, const TestedPipeline *pipeline) {
  Running running = {.program = program, .pipeline = pipeline, .trial.message = str("")};
  Trial *trial = &running.trial;
  trial_context_init(&running.ctx, arena->pool, &trial->message);
  guard_run(&running.ctx.guard, run_stages, &running);
  trial->message = str_copy(arena, trial->message);
  move_to(arena, &trial->expected);
  move_to(arena, &trial->actual);
  context_release(&running.ctx);
  return *trial;
}
