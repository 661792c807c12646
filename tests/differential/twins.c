#include "tests/differential/twins.h"

#include "core/ir/verify.h"
#include "core/ir/walk.h"
#include "core/passes/pipeline.h"
#include "protocol/formats/description/description.h"
#include "protocol/formats/json.h"

static const char description[] =
    "{\"version\": 1, \"dialect\": \"twin\", \"ops\": ["
    "{\"name\": \"twin.insert\", \"pure\": true, \"becomes\": \"memref.store\","
    " \"operands\": [{\"name\": \"scalar\"},"
    "  {\"name\": \"dest\", \"reads\": false, \"destination_of\": \"result\"},"
    "  {\"name\": \"indices\", \"count\": \"variadic\"}],"
    " \"results\": [{\"name\": \"result\"}]},"
    "{\"name\": \"twin.for\", \"kind\": \"for\", \"pure\": true, \"becomes\": \"scf.for\","
    " \"operands\": [{\"name\": \"from\"}, {\"name\": \"to\"}, {\"name\": \"step\"}],"
    " \"bounds\": {\"lower\": \"from\", \"upper\": \"to\"}},"
    "{\"name\": \"twin.yield\", \"kind\": \"yield\", \"becomes\": \"scf.yield\"}]}";

typedef struct Compiling {
  Context ctx;
  Str program, error, output;
  const char *passes;
  bool with_twins;
  uint32_t twins;
} Compiling;

static bool gives_tensor(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_tensor(op->results[i].type))
      return true;
  return false;
}

static uint32_t put_twins(Context *ctx, Op *root) {
  uint32_t count = 0;
  WALK_OPS (op, ctx, root) {
    if (op_is(op, "tensor.insert")) {
      op->info = op_info(ctx, str("twin.insert"));
      count++;
    } else if (op_is(op, "scf.for") && gives_tensor(op)) {
      op->info = op_info(ctx, str("twin.for"));
      op_body(op, 0)->last->info = op_info(ctx, str("twin.yield"));
      count++;
    }
  }
  return count;
}

static void compile(void *data) {
  Compiling *job = data;
  Context *ctx = &job->ctx;
  descriptions_load(ctx, &(DescriptionSource){str("twins"), str(description)}, 1);
  Module *module = parse_module(ctx, job->program, 1);
  if (job->with_twins)
    job->twins = put_twins(ctx, module->root);
  verify(ctx, module->root);
  Pipeline pipeline = {.known = pass_table};
  pipeline_parse(ctx, &pipeline, str(job->passes));
  pipeline_run(ctx, &pipeline, module->root, &(RunOptions){.verify_each = true});
  Writer out = {&ctx->arena};
  print_module(ctx, &out, module, (PrintOptions){0});
  job->output = writer_result(&out);
}

static Str first_difference(Arena *arena, Str built_in, Str described) {
  for (uint32_t line = 1; built_in.length || described.length; line++) {
    Str right = str_split(&built_in, '\n'), given = str_split(&described, '\n');
    if (!str_equal(right, given))
      return str_format(arena, "line %u is '%.*s' in place of '%.*s'", line, STR_ARG(given),
                        STR_ARG(right));
  }
  return str("");
}

TwinTrial run_twin_trial(Arena *arena, Str program, const TestedPipeline *pipeline) {
  if (!str_starts_with(str(pipeline->passes), "one-shot-bufferize{bufferize-function-boundaries"))
    return (TwinTrial){0};
  json_install_hooks();
  Compiling jobs[2];
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    jobs[i] = (Compiling){.program = program, .passes = pipeline->passes, .with_twins = i};
    trial_context_init(&jobs[i].ctx, arena->pool, &jobs[i].error);
    if (guard_run(&jobs[i].ctx.guard, compile, &jobs[i]) != STOP_NONE && !jobs[i].error.length)
      jobs[i].error = str("stopped");
  }
  Str error = jobs[0].error.length ? jobs[0].error : jobs[1].error;
  TwinTrial trial = {jobs[1].twins, error.length
                                        ? str_copy(arena, error)
                                        : first_difference(arena, jobs[0].output, jobs[1].output)};
  for (size_t i = 0; i < COUNT_OF(jobs); i++)
    context_release(&jobs[i].ctx);
  return trial;
}
