#include "tests/differential/trial.h"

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
#define OUTLINE "func.func(func-outline-computation-leaf{named-ops dedupe keep-name})"

const TestedPipeline tested_pipelines[] = {
    {BUFFERIZE("")},
    {BUFFERIZE(IDENTITY)},
    {BUFFERIZE(DYNAMIC_LAYOUT)},
    {BUFFERIZE(LOOP_ALLOCS)},
    {BUFFERIZE(LOOP_ALLOCS IDENTITY)},
    {BUFFERIZE(LOOP_ALLOCS DYNAMIC_LAYOUT)},
    {BUFFERIZE("analysis-heuristic=top-down")},
    {BUFFERIZE("analysis-heuristic=top-down " LOOP_ALLOCS IDENTITY)},
    {BUFFERIZE("analysis-heuristic=bottom-up-from-terminators")},
    {BUFFERIZE("analysis-fuzzer-seed=1")},
    {BUFFERIZE("analysis-fuzzer-seed=23 " IDENTITY)},
    {BUFFERIZE("analysis-fuzzer-seed=59 " LOOP_ALLOCS)},
    {BUFFERIZE("copy-before-write")},
    {"one-shot-bufferize{allow-unknown-ops dialect-filter=tensor,bufferization}," BUFFERIZE(""),
     .racy_copies = true},
    {"one-shot-bufferize{allow-unknown-ops dialect-filter=linalg,scf,vector}," BUFFERIZE(""),
     .racy_copies = true},
    {"one-shot-bufferize{allow-unknown-ops}," BUFFERIZE("")},
    {"eliminate-empty-tensors," BUFFERIZE("")},
    {"eliminate-empty-tensors,empty-tensor-to-alloc-tensor," BUFFERIZE(LOOP_ALLOCS IDENTITY)},
    {BUFFERIZE("") DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS IDENTITY) DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS "copy-before-write") DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "{private-function-dynamic-ownership}", true},
    {CLEAN_UP "," BUFFERIZE(LOOP_ALLOCS)},
    {BUFFERIZE(LOOP_ALLOCS) "," CLEAN_UP},
    {"convert-elementwise-to-linalg,linalg-generalize-named-ops,cse,canonicalize,"
     "eliminate-empty-tensors," BUFFERIZE(LOOP_ALLOCS IDENTITY) "," CLEAN_UP DEALLOCATE,
     true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "," CLEAN_UP, true},
    {BUFFERIZE(LOOP_ALLOCS) HOIST DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS IDENTITY) PROMOTE DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE HOIST FREE_EARLY PROMOTE, true},
    {BUFFERIZE(LOOP_ALLOCS) ",ownership-based-buffer-deallocation,"
                            "buffer-deallocation-simplification,convert-bufferization-to-memref",
     true},
    {BUFFERIZE(LOOP_ALLOCS) OUT_PARAMS("") DEALLOCATE, true},
    {BUFFERIZE(IDENTITY) DROP_RESULTS OUT_PARAMS(IN_PLACE) DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE OUT_PARAMS(IN_PLACE), true},
    {BUFFERIZE(IDENTITY) DEALLOCATE OUT_PARAMS("") DROP_RESULTS, true},
    {OUTLINE ",eliminate-empty-tensors," BUFFERIZE(IDENTITY) ",canonicalize,cse" HOIST OUT_PARAMS(
         IN_PLACE) DEALLOCATE,
     true},
    {BUFFERIZE(LOOP_ALLOCS) "," OUTLINE DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE "," OUTLINE, true},
    {BUFFERIZE(LOOP_ALLOCS) DEALLOCATE ARENA, true},
    {BUFFERIZE(IDENTITY) ARENA ",cse" DEALLOCATE, true},
    {BUFFERIZE("") PLAN},
    {BUFFERIZE("copy-before-write") PLAN DEALLOCATE, true},
    {BUFFERIZE(LOOP_ALLOCS IDENTITY) PLAN DEALLOCATE, true},
    {BUFFERIZE("") DEALLOCATE PLAN, true},
    {BUFFERIZE(LOOP_ALLOCS "copy-before-write") DEALLOCATE PLAN, true},
    {BUFFERIZE(LOOP_ALLOCS) ARENA DEALLOCATE, true},
    {"convert-elementwise-to-linalg,cse," BUFFERIZE(LOOP_ALLOCS) DEALLOCATE ARENA, true},
};

const size_t tested_pipeline_count = COUNT_OF(tested_pipelines);
