#include "tests/differential/trial.h"

#include "core/dialects/dialects.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/verify.h"
#include "core/ir/walk.h"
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

static void run_and_compare(Running *running, Op *root, const char *passes, bool frees) {
  Context *ctx = &running->ctx;
  Trial *trial = &running->trial;
  trial->verdict = VERDICT_NOT_COMPILED;
  run_passes(ctx, root, passes);
  REQUIRE(ctx, root, !ctx->error_count, "is not compiled");

  trial->verdict = VERDICT_FAULT;
  trial->actual = interpret(ctx, root, &(Rules){.racy_copies = running->pipeline->racy_copies});

  trial->verdict = VERDICT_WRONG_VALUE;
  compare(ctx, root, &trial->expected, &trial->actual);

  trial->verdict = VERDICT_LEAK;
  REQUIRE(ctx, root, !frees || !trial->actual.leaks, "leaks %" PRIu64 " of %" PRIu64 " allocations",
          trial->actual.leaks, trial->actual.allocations);
}

// Whether the buffer or a view of it goes anywhere but into reads and writes.
static bool is_handed_on(const Value *buffer) {
  for (const Use *use = buffer->uses; use; use = use->next) {
    if (op_handoff_count(use->op) || op_has(use->op, OP_TERMINATOR | OP_CALL))
      return true;
    for (uint32_t i = 0; i < use->op->result_count; i++)
      if (type_is_buffer(use->op->results[i].type) &&
          (!op_marked_operands(use->op, MARK_VIEWED).count || is_handed_on(&use->op->results[i])))
        return true;
  }
  return false;
}

static bool is_only_free_of_temporary(const Op *op) {
  const Value *buffer = op_operand(op, 0);
  return buffer->op && op_is(buffer->op, "memref.alloc") && buffer->op->block == op->block &&
         !op_attribute(buffer->op, "bufferization.manual_deallocation") && !is_handed_on(buffer);
}

static void erase_every_other_free(Context *ctx, Op *root, bool only_of_temporaries) {
  OpVec frees = {0};
  WALK_OPS (op, ctx, root)
    if (op_is(op, "memref.dealloc") && (!only_of_temporaries || is_only_free_of_temporary(op)))
      VEC_PUSH(&ctx->arena, &frees, op);
  for (uint32_t i = 0; i < frees.count; i += 2)
    op_erase(frees.items[i]);
}

// A second run changes nothing. One on a program that has lost some frees brings back those of
// temporaries. Other buffers may then be freed on just some paths, so they can leak but not dangle.
static void deallocate_again(Running *running, Op *root) {
  Context *ctx = &running->ctx;
  const char *passes = running->pipeline->passes;
  const char *comma = strrchr(passes, ','), *last = comma ? comma + 1 : passes;
  if (!str_starts_with(str(last), "buffer-deallocation-pipeline"))
    return;
  running->trial.verdict = VERDICT_UNSETTLED;
  Str before = text_of(ctx, root);
  run_passes(ctx, root, last);
  REQUIRE(ctx, root, str_equal(before, text_of(ctx, root)), "is changed by a second '%s'", last);

  Observed first = running->trial.actual;
  erase_every_other_free(ctx, root, true);
  run_and_compare(running, root, last, running->pipeline->frees);
  erase_every_other_free(ctx, root, false);
  run_and_compare(running, root, last, false);
  running->trial.actual = first;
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

  run_and_compare(running, root, running->pipeline->passes, running->pipeline->frees);
  deallocate_again(running, root);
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
