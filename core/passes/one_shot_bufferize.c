#include "core/bufferize/bufferize.h"
#include "core/passes/pass.h"

#define FIELD(name) offsetof(BufferizeOptions, name)
#define LAYOUTS "infer-layout-map|identity-layout-map|fully-dynamic-layout-map"

static const PassOption options[] = {
    {"allow-return-allocs-from-loops", OPTION_BOOL, FIELD(allocs_from_loops),
     .summary = "Let a loop hand a buffer that it allocated to its next iteration"},
    {"buffer-alignment", OPTION_INTEGER, FIELD(alignment), "64",
     .summary = "The alignment of new buffers and globals, in bytes; 0 for none"},
    {"bufferize-function-boundaries", OPTION_BOOL, FIELD(function_boundaries),
     .summary = "Also change signatures, calls and returns"},
    {"function-boundary-type-conversion", OPTION_CHOICE, FIELD(boundary_layout), "infer-layout-map",
     LAYOUTS, "The layout of arguments and results"},
    {"unknown-type-conversion", OPTION_CHOICE, FIELD(unknown_layout), "fully-dynamic-layout-map",
     LAYOUTS, "The layout of tensors that come from ops which stay on tensors"},
};

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  bufferize(ctx, roots, count, chosen);
}

const Pass one_shot_bufferize_pass = {
    .name = "one-shot-bufferize",
    .summary = "Turn tensors into buffers, copying only where values would be lost",
    .options = options,
    .option_count = COUNT_OF(options),
    .options_size = sizeof(BufferizeOptions),
    .run_together = run,
};
