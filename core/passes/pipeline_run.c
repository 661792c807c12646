#include "core/dialects/affine/repair.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/symbols.h"
#include "core/ir/verify.h"
#include "core/passes/pipeline.h"

static bool nest_picks(Context *ctx, const Nest *nest, const Op *op) {
  // A fallback tool would pick its own functions and modules, which bufd can only tell by their
  // form.
  if (nest->op_name.length == 0)
    return op_has(op, OP_ISOLATED) || (ctx->refuses_undescribed && op_has(op, OP_UNKNOWN) &&
                                       op->region_count > 0 && symbol_name(op));
  if (!str_equal(op->info->name, nest->op_name))
    return false;
  if (!op_has(op, OP_ISOLATED | OP_UNKNOWN))
    fail_op(ctx, DIAG_PIPELINE, op, "is not isolated from above, so no pass can be nested on it");
  return true;
}

// On the scratch arena, in order.
static OpVec find_roots(Context *ctx, const Nest *nest, Op *root) {
  OpVec roots = {0};
  if (!nest) {
    VEC_PUSH(&ctx->scratch, &roots, root);
    return roots;
  }
  OpVec parents = find_roots(ctx, nest->outer, root);
  for (uint32_t i = 0; i < parents.count; i++)
    for (uint32_t region = 0; region < parents.items[i]->region_count; region++)
      FOR_EACH_BLOCK (block, parents.items[i]->regions[region])
        FOR_EACH_OP (op, block) {
          guard_poll(&ctx->guard);
          if (nest_picks(ctx, nest, op))
            VEC_PUSH(&ctx->scratch, &roots, op);
        }
  return roots;
}

static void run_step(Context *ctx, const PipelineStep *step, Op *root) {
  OpVec roots = find_roots(ctx, step->nest, root);
  ArenaMark mark = arena_mark(&ctx->scratch);
  if (step->pass->run_together && roots.count)
    step->pass->run_together(ctx, roots.items, roots.count, step->options);
  for (uint32_t i = 0; step->pass->run && i < roots.count; i++) {
    guard_poll(&ctx->guard);
    step->pass->run(ctx, roots.items[i], step->options);
    arena_rewind(&ctx->scratch, mark);
  }
  arena_rewind(&ctx->scratch, mark);
}

static void begin_stage(const RunOptions *options, const char *name) {
  if (options->on_stage)
    options->on_stage(options->data, name);
}

typedef struct StepRun {
  Context *ctx;
  const PipelineStep *step;
  Op *root;
  const RunOptions *options;
} StepRun;

static void run_and_check(void *data) {
  const StepRun *run = data;
  Context *ctx = run->ctx;
  unsigned earlier_errors = ctx->error_count;
  begin_stage(run->options, run->step->pass->name);
  run_step(ctx, run->step, run->root);
  affine_repair(ctx, run->root);
  causes_end_pass(ctx, run->root, run->step->pass->name);
  if (ctx->error_count > earlier_errors)
    guard_stop(&ctx->guard, STOP_ERROR);
  if (run->options->verify_each) {
    begin_stage(run->options, "verify");
    verify(ctx, run->root);
  }
}

// The parts run as passes of their own, so that dumps, timings and causes name them.
static void run_parts(const StepRun *run) {
  Context *ctx = run->ctx;
  const PipelineStep *step = run->step;
  WrittenPasses passes = pipeline_read(ctx, step->pass->expand(&ctx->arena, step->options));
  Pipeline parts = {pass_table};
  for (uint32_t i = 0; i < passes.count; i++) {
    passes.items[i].nest = step->nest;
    pipeline_add_written(ctx, &parts, &passes.items[i]);
  }
  pipeline_run(ctx, &parts, run->root, run->options);
}

static OpVec dumped_ops(const StepRun *run) {
  bool whole = run->options->dumps->options->module_scope;
  return find_roots(run->ctx, whole ? NULL : run->step->nest, run->root);
}

static void run_with_dumps(StepRun *run) {
  Context *ctx = run->ctx;
  Dumps *dumps = run->options->dumps;
  const char *name = run->step->pass->name;
  begin_stage(run->options, "dump");
  dump_before(ctx, dumps, name, dumped_ops(run));
  if (!guard_try(&ctx->guard, run_and_check, run)) {
    dump_failure(dumps, name);
    guard_stop(&ctx->guard, STOP_ERROR);
  }
  begin_stage(run->options, "dump");
  dump_after(ctx, dumps, name, dumped_ops(run));
}

void pipeline_run(Context *ctx, const Pipeline *pipeline, Op *root, const RunOptions *options) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  for (uint32_t i = 0; i < pipeline->steps.count; i++) {
    StepRun run = {ctx, &pipeline->steps.items[i], root, options};
    if (run.step->pass->expand)
      run_parts(&run);
    else if (options->dumps)
      run_with_dumps(&run);
    else
      run_and_check(&run);
    arena_rewind(&ctx->scratch, mark);
  }
}
