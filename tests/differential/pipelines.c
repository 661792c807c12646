#include "tests/differential/pipelines.h"

#include "core/support/writer.h"
#include "tests/differential/random.h"

#define BUFFERIZE(options) "one-shot-bufferize{bufferize-function-boundaries " options "}"
#define IDENTITY "function-boundary-type-conversion=identity-layout-map "
#define DYNAMIC_LAYOUT "function-boundary-type-conversion=fully-dynamic-layout-map "
#define LOOP_ALLOCS "allow-return-allocs-from-loops "
#define CLEAN_UP "canonicalize,cse,symbol-dce"
#define DEALLOCATE ",buffer-deallocation-pipeline"
#define HOIST ",func.func(buffer-hoisting,buffer-loop-hoisting)"
#define PROMOTE ",func.func(promote-buffers-to-stack)"
#define FREE_EARLY ",func.func(optimize-allocation-liveness)"
#define OUT_PARAMS(options) ",buffer-results-to-out-params{" options "}"
#define IN_PLACE "hoist-static-allocs hoist-dynamic-allocs modify-public-functions"
#define DROP_RESULTS ",drop-equivalent-buffer-results"
#define PLAN ",plan-buffers"
#define ARENA ",plan-buffers{arena}"
#define ACROSS_CALLS ",plan-buffers{across-calls}"
#define OUTLINE "func.func(func-outline-computation-leaf{named-ops dedupe keep-name})"

const char *const fixed_pipelines[] = {
    BUFFERIZE(""),
    BUFFERIZE(IDENTITY),
    BUFFERIZE(DYNAMIC_LAYOUT),
    BUFFERIZE(LOOP_ALLOCS),
    BUFFERIZE(LOOP_ALLOCS IDENTITY),
    BUFFERIZE(LOOP_ALLOCS DYNAMIC_LAYOUT),
    BUFFERIZE("analysis-heuristic=top-down"),
    BUFFERIZE("analysis-heuristic=top-down " LOOP_ALLOCS IDENTITY),
    BUFFERIZE("analysis-heuristic=bottom-up-from-terminators"),
    BUFFERIZE("analysis-fuzzer-seed=1"),
    BUFFERIZE("analysis-fuzzer-seed=23 " IDENTITY),
    BUFFERIZE("analysis-fuzzer-seed=59 " LOOP_ALLOCS),
    BUFFERIZE("copy-before-write"),
    "one-shot-bufferize{allow-unknown-ops dialect-filter=tensor,bufferization}," BUFFERIZE(""),
    "one-shot-bufferize{allow-unknown-ops dialect-filter=linalg,scf,vector}," BUFFERIZE(""),
    "one-shot-bufferize{allow-unknown-ops}," BUFFERIZE(""),
    "eliminate-empty-tensors," BUFFERIZE(""),
    "eliminate-empty-tensors,empty-tensor-to-alloc-tensor," BUFFERIZE(LOOP_ALLOCS IDENTITY),
    BUFFERIZE("") DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS IDENTITY) DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS "copy-before-write") DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "{private-function-dynamic-ownership}",
    CLEAN_UP "," BUFFERIZE(LOOP_ALLOCS),
    BUFFERIZE(LOOP_ALLOCS) "," CLEAN_UP,
    "convert-elementwise-to-linalg,linalg-generalize-named-ops,cse,canonicalize,"
    "eliminate-empty-tensors," BUFFERIZE(LOOP_ALLOCS IDENTITY) "," CLEAN_UP DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "," CLEAN_UP,
    BUFFERIZE(LOOP_ALLOCS) HOIST DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS IDENTITY) PROMOTE DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE HOIST FREE_EARLY PROMOTE,
    BUFFERIZE(LOOP_ALLOCS) ",ownership-based-buffer-deallocation,"
                           "buffer-deallocation-simplification,convert-bufferization-to-memref",
    BUFFERIZE(LOOP_ALLOCS) OUT_PARAMS("") DEALLOCATE,
    BUFFERIZE(IDENTITY) DROP_RESULTS OUT_PARAMS(IN_PLACE) DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE OUT_PARAMS(IN_PLACE),
    BUFFERIZE(IDENTITY) DEALLOCATE OUT_PARAMS("") DROP_RESULTS,
    OUTLINE
    ",eliminate-empty-tensors," BUFFERIZE(IDENTITY) ",canonicalize,cse" HOIST OUT_PARAMS(IN_PLACE)
        DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) "," OUTLINE DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "," OUTLINE,
    BUFFERIZE(LOOP_ALLOCS) DEALLOCATE ARENA,
    BUFFERIZE(IDENTITY) ARENA ",cse" DEALLOCATE,
    BUFFERIZE("") PLAN,
    BUFFERIZE("copy-before-write") PLAN DEALLOCATE,
    BUFFERIZE(LOOP_ALLOCS IDENTITY) PLAN DEALLOCATE,
    BUFFERIZE("") DEALLOCATE PLAN,
    BUFFERIZE(LOOP_ALLOCS "copy-before-write") DEALLOCATE PLAN,
    BUFFERIZE(LOOP_ALLOCS) ARENA DEALLOCATE,
    "convert-elementwise-to-linalg,cse," BUFFERIZE(LOOP_ALLOCS) DEALLOCATE ARENA,
    BUFFERIZE(LOOP_ALLOCS) ACROSS_CALLS DEALLOCATE,
    OUTLINE "," BUFFERIZE("") DROP_RESULTS OUT_PARAMS(IN_PLACE) DEALLOCATE ACROSS_CALLS,
    "outline-and-bufferize",
    "outline-and-bufferize{" IDENTITY "}",
};

const size_t fixed_pipeline_count = COUNT_OF(fixed_pipelines);

// Stages

StrVec pipeline_stages(Arena *arena, Str passes) {
  StrVec stages = {0};
  int depth = 0;
  for (size_t start = 0, at = 0; at <= passes.length; at++) {
    int c = at < passes.length ? passes.data[at] : ',';
    depth += (c == '(' || c == '{') - (c == ')' || c == '}');
    if (c != ',' || (depth > 0 && at < passes.length))
      continue;
    if (at > start)
      VEC_PUSH(arena, &stages, str_copy(arena, (Str){passes.data + start, at - start}));
    start = at + 1;
  }
  return stages;
}

Str pipeline_of_stages(Arena *arena, const Str *stages, uint32_t count) {
  Writer out = {arena};
  for (uint32_t i = 0; i < count; i++) {
    write_text(&out, i ? "," : "");
    write_str(&out, stages[i]);
  }
  return str_copy(arena, writer_result(&out));
}

Str stage_pass(Str stage) {
  const char *name = stage.data;
  while (name[strcspn(name, "({,)")] == '(')
    name = strchr(name, '(') + 1;
  return (Str){name, strcspn(name, "{,)")};
}

static bool mentions(Str stage, const char *word) {
  return strstr(stage.data, word) != NULL;
}

static bool deallocates(Str stage) {
  return mentions(stage, "buffer-deallocation-pipeline") || mentions(stage, "ownership-based");
}

Promises pipeline_promises(const StrVec *stages, bool has_tensors, bool lacks_frees) {
  Promises promises = {.adds_no_leak = !has_tensors};
  // A buffer that a remaining tensor stands for cannot be freed, and a later run cannot tell why.
  bool freed_too_soon = false;
  for (uint32_t i = 0; i < stages->count; i++) {
    Str stage = stages->items[i];
    if (mentions(stage, "outline-and-bufferize")) {
      has_tensors = false;
      promises.frees_all = !freed_too_soon;
    } else if (mentions(stage, "one-shot-bufferize")) {
      bool filters = mentions(stage, "dialect-filter") || mentions(stage, "op-filter");
      has_tensors &= filters || !mentions(stage, "bufferize-function-boundaries");
      promises.racy_copies |= filters;
    } else if (deallocates(stage)) {
      freed_too_soon |= has_tensors;
      promises.frees_all = !freed_too_soon;
    } else if (mentions(stage, "emit-deallocs=false")) {
      promises.frees_all = promises.adds_no_leak = false;
    } else if (mentions(stage, "buffer-results-to-out-params") ||
               (lacks_frees && mentions(stage, "buffer-hoisting"))) {
      promises.adds_no_leak = false;
    }
  }
  promises.ends_in_frees =
      promises.frees_all && str_is(stage_pass(VEC_LAST(stages)), "buffer-deallocation-pipeline");
  return promises;
}

// Drawing

typedef enum Subject { ON_ANY, ON_TENSORS, ON_BUFFERS } Subject;

typedef struct DrawnPass {
  const char *name;
  int weight;
  Subject subject; // Where it has none, it is drawn less often.
  bool nests;      // It may also run on each function by itself.
  // Separated by spaces. Of the choices that '|' separates, one is taken; an empty one gives none.
  const char *options;
} DrawnPass;

#define BUFFERIZE_OPTIONS                                                                          \
  "|allow-return-allocs-from-loops "                                                               \
  "||function-boundary-type-conversion=identity-layout-map|"                                       \
  "function-boundary-type-conversion=fully-dynamic-layout-map "                                    \
  "|||unknown-type-conversion=identity-layout-map "                                                \
  "||||analysis-heuristic=top-down|analysis-heuristic=bottom-up-from-terminators|"                 \
  "analysis-fuzzer-seed=1|analysis-fuzzer-seed=23 "                                                \
  "||||||||copy-before-write|no-analysis-func-filter=main "                                        \
  "|||||buffer-alignment=0"
#define OWNERSHIP_OPTIONS "||private-function-dynamic-ownership"

static const DrawnPass whole_bufferization = {
    "one-shot-bufferize", .options = "bufferize-function-boundaries " BUFFERIZE_OPTIONS};

static const DrawnPass drawn_passes[] = {
    {"buffer-deallocation-pipeline", 24, ON_BUFFERS, .options = OWNERSHIP_OPTIONS},
    {"buffer-deallocation-simplification", 2, ON_BUFFERS, true},
    {"buffer-hoisting", 6, ON_BUFFERS},
    {"buffer-loop-hoisting", 6, ON_BUFFERS},
    {"buffer-results-to-out-params", 10, ON_BUFFERS,
     .options = "|hoist-static-allocs |hoist-dynamic-allocs |modify-public-functions "
                "|||add-result-attr ||||except=f1"},
    {"bufferization-lower-deallocations", 3, ON_BUFFERS, true},
    {"canonicalize", 10, ON_ANY, true,
     "||||region-simplify=disabled |||||max-iterations=1|max-num-rewrites=5"},
    {"convert-bufferization-to-memref", 3, ON_BUFFERS, true},
    {"convert-elementwise-to-linalg", 3, ON_TENSORS, true, "||keep-result-layouts"},
    {"cse", 8, ON_ANY, true},
    {"drop-equivalent-buffer-results", 5, ON_BUFFERS},
    {"eliminate-empty-tensors", 10, ON_TENSORS, true},
    {"empty-tensor-to-alloc-tensor", 3, ON_TENSORS, true},
    {"expand-realloc", 3, ON_BUFFERS, true, "|||emit-deallocs=false"},
    {"fold-transposes-and-broadcasts", 6, ON_TENSORS, true, "||keep-result-layouts"},
    {"func-outline-computation-leaf", 6, ON_ANY,
     .options = "keep-name|keep-name|except=main |named-ops |dedupe"},
    {"func-remove-outlined-function-wrappers", 1},
    {"inline-private-functions", 5, ON_ANY, .options = "|max-ops=0"},
    {"linalg-generalize-named-ops", 3, ON_ANY, true},
    {"one-shot-bufferize", 8, ON_TENSORS,
     .options =
         "allow-unknown-ops ||dialect-filter=tensor,bufferization|"
         "dialect-filter=linalg,scf,vector|op-filter=-tensor.insert_slice " BUFFERIZE_OPTIONS},
    {"optimize-allocation-liveness", 5, ON_BUFFERS},
    {"outline-and-bufferize", 3, ON_TENSORS, .options = "|" IDENTITY},
    {"outline-kernels", 10, ON_BUFFERS,
     .options = "tiny=0|tiny=0| ||||except=f1 |||sequences=false"},
    {"ownership-based-buffer-deallocation", 6, ON_BUFFERS, .options = OWNERSHIP_OPTIONS},
    {"plan-buffers", 20, ON_BUFFERS,
     .options = "||||||arena|arena|across-calls|across-calls|across-calls|arena-in=global|"
                "arena-in=argument|arena-in=typed-globals"},
    {"promote-buffers-to-stack", 6, ON_BUFFERS,
     .options = "||max-alloc-size-in-bytes=16 |||max-rank-of-allocated-memref=2"},
    {"reorder-for-memory", 6, ON_TENSORS, true},
    {"symbol-dce", 3},
};

typedef struct Drawing {
  Arena *arena;
  uint64_t random;
  StrVec stages;
  bool has_tensors, main_is_wrapper;
} Drawing;

static Str one_of(Drawing *drawing, Str choices) {
  uint32_t count = 1;
  for (size_t i = 0; i < choices.length; i++)
    count += choices.data[i] == '|';
  for (uint32_t skipped = random_below(&drawing->random, count); skipped > 0; skipped--)
    str_split(&choices, '|');
  return str_split(&choices, '|');
}

static void add_pass(Drawing *drawing, const DrawnPass *pass) {
  Arena *arena = drawing->arena;
  Str stage = str(pass->name);
  bool has_options = false;
  for (Str rest = str(pass->options ? pass->options : ""); rest.length;) {
    Str option = one_of(drawing, str_split(&rest, ' '));
    if (option.length)
      stage = str_format(arena, "%s%c%.*s", stage.data, has_options ? ' ' : '{', STR_ARG(option));
    has_options |= option.length > 0;
  }
  bool nested = pass->nests && random_below(&drawing->random, 4) == 0;
  stage = str_format(arena, "%s%s%s%s", nested ? "func.func(" : "", stage.data,
                     has_options ? "}" : "", nested ? ")" : "");
  drawing->main_is_wrapper |= mentions(stage, "keep-name");
  VEC_PUSH(arena, &drawing->stages, stage);
}

static uint32_t weight_now(const Drawing *drawing, const DrawnPass *pass) {
  if (drawing->main_is_wrapper && mentions(str(pass->name), "remove-outlined"))
    return 0;
  bool is_idle = pass->subject == (drawing->has_tensors ? ON_BUFFERS : ON_TENSORS);
  return (uint32_t)pass->weight * (is_idle ? 1 : 16);
}

static void add_passes(Drawing *drawing, uint32_t count) {
  while (count-- > 0) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(drawn_passes); i++)
      total += weight_now(drawing, &drawn_passes[i]);
    const DrawnPass *pass = drawn_passes;
    for (uint32_t roll = random_below(&drawing->random, total); roll >= weight_now(drawing, pass);)
      roll -= weight_now(drawing, pass++);
    add_pass(drawing, pass);
  }
}

// Every pass may come anywhere. A program with tensors is bufferized whole at some point, and a
// third of the pipelines end by deallocating, so that leaks are often checked.
Str draw_pipeline(Arena *arena, uint64_t seed, bool has_tensors) {
  Drawing drawing = {arena, hash_mix(2, seed), .has_tensors = has_tensors};
  if (has_tensors) {
    add_passes(&drawing,
               random_below(&drawing.random, 2) ? 0 : 1 + random_below(&drawing.random, 3));
    add_pass(&drawing, &whole_bufferization);
    drawing.has_tensors = false;
  }
  add_passes(&drawing, random_below(&drawing.random, 5));
  if (random_below(&drawing.random, 3) == 0 || !drawing.stages.count)
    add_pass(&drawing, &drawn_passes[0]);
  return pipeline_of_stages(arena, drawing.stages.items, drawing.stages.count);
}
