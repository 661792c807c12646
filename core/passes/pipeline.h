// Pass pipelines: building one, from text or pass by pass, and running it on a module.
//
// Nesting is flattened as it is read. Each pass runs on all the ops that it is nested on before
// the next pass starts, so it also sees ops that the pass before it has made.
#ifndef BUFD_CORE_PASSES_PIPELINE_H
#define BUFD_CORE_PASSES_PIPELINE_H

#include "core/passes/pass.h"
#include "core/syntax/text.h"

// Picks, among the children of the ops that `outer` picks, those of one name. NULL picks the root.
typedef struct Nest {
  const struct Nest *outer;
  Str op_name; // Empty for any op that is isolated from above.
} Nest;

typedef struct PipelineStep {
  const Pass *pass;
  void *options;
  const Nest *nest;
} PipelineStep;

// Initialise with `known`; the rest starts as zero. It lives on the context's arena, borrows the
// text that it was read from, and refers to no IR, so it can run on many modules.
typedef struct Pipeline {
  const Pass *const *known; // The passes that may be named, such as pass_table. Ends with NULL.
  VEC(PipelineStep) steps;
} Pipeline;

// Appends a pass with its default options. A pass for another op than the module is nested on
// that op implicitly. The step is valid until the next one is added.
PipelineStep *pipeline_add(Context *ctx, Pipeline *pipeline, const Nest *nest, Str pass_name);

// Appends the passes of `builtin.module(func.func(a{x=1}),b)`, or of the same without its root.
void pipeline_parse(Context *ctx, Pipeline *pipeline, Str text);

typedef struct RunOptions {
  bool verify_each;
  Writer *dump; // Gets the IR after each pass. May be NULL, and must not be on the scratch arena.
  PrintOptions dump_style;
  void (*on_stage)(void *data, const char *name); // Called as each stage starts. May be NULL.
  void *data;
} RunOptions;

// `root` is a valid builtin.module. An error that a pass reports stops the job after that pass.
void pipeline_run(Context *ctx, const Pipeline *pipeline, Op *root, const RunOptions *options);

// What follows nearest_hint for a pass that bufd lacks: how to run it with mlir-opt.
const char *pipe_hint(Arena *arena, const Nearest *nearest);

#endif
