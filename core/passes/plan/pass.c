#include "core/passes/pass.h"

typedef struct Options {
  bool arena;
  int64_t max_bytes;
} Options;

static void run(Context *ctx, Op *const *functions, uint32_t count, const void *options) {
  (void)ctx, (void)functions, (void)count, (void)options;
  // Copies go first, since that shortens lifetimes.

  // Then memory.
}

static const PassOption option_table[] = {
    {"arena", OPTION_BOOL, offsetof(Options, arena),
     .summary = "Pack static temporaries into one allocation for each memory space"},
    {"max-bytes", OPTION_INTEGER, offsetof(Options, max_bytes), "9223372036854775807",
     .summary = "Fail if an arena needs more bytes than this; implies arena"},
};

const Pass plan_buffers_pass = {
    .name = "plan-buffers",
    .summary = "Remove copies, reuse dead buffers and pack temporaries",
    .anchor = "func.func",
    .options = option_table,
    .option_count = COUNT_OF(option_table),
    .options_size = sizeof(Options),
    .run_together = run,
};
