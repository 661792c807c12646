// Pass pipelines: building one, from text or pass by pass, and running it on a module.
//
// Nesting is flattened as it is read. Each pass runs on all the ops that it is nested on before
// the next pass starts, so it also sees ops that the pass before it has made.
#ifndef BUFD_CORE_PASSES_PIPELINE_H
#define BUFD_CORE_PASSES_PIPELINE_H

#include "core/passes/dumps.h"
#include "core/passes/pass.h"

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

// A pass as the text of a pipeline gives it, whether or not bufd has it.
typedef struct WrittenPass {
  Str name, options; // The options are without their braces.
  const Nest *nest;  // Passes between the same parentheses share one.
} WrittenPass;

typedef VEC(WrittenPass) WrittenPasses;

// Reads `builtin.module(func.func(a{x=1}),b)`, or the same without its root.
WrittenPasses pipeline_read(Context *ctx, Str text);
void pipeline_add_written(Context *ctx, Pipeline *pipeline, const WrittenPass *written);
// Both of those.
void pipeline_parse(Context *ctx, Pipeline *pipeline, Str text);

// Text from which pipeline_read gives these passes again, if it is put in `builtin.module(...)`.
Str pipeline_write(Arena *arena, WrittenPasses passes);

typedef struct RunOptions {
  bool verify_each;
  Dumps *dumps;                                   // May be NULL.
  void (*on_stage)(void *data, const char *name); // Called as each stage starts. May be NULL.
  void *data;
} RunOptions;

// `root` is a valid builtin.module. An error that a pass reports stops the job after that pass.
void pipeline_run(Context *ctx, const Pipeline *pipeline, Op *root, const RunOptions *options);

// What follows nearest_hint for a name that bufd lacks: how to have another tool take it.
const char *fallback_hint(const Nearest *nearest);

#endif
