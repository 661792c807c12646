// Tests whether one module does what another did, by running both on the same made-up inputs.
// docs/check.md says what agreement shows, and what it does not.
#ifndef BUFD_CORE_CHECK_CHECK_H
#define BUFD_CORE_CHECK_CHECK_H

#include "core/check/host.h"
#include "core/ir/module.h"

// A valid module, with what the context needs to point into the input that it was read from.
typedef struct CheckedModule {
  Op *root;
  Str name, origin_file;
  Str (*json_path)(Context *ctx, uint32_t position);
  void *json_path_data;
  LineAndColumn *origins;
  uint32_t origin_count;
  const Resource *resources;
  uint32_t resource_count;
} CheckedModule;

// For the module that the context has just read. Leaves the context ready to read another.
CheckedModule checked_module(Context *ctx, const Module *module);

typedef enum Agreement { CHECK_AGREES, CHECK_UNDECIDED, CHECK_DIFFERS } Agreement;

// Whether the second module is meant to free what it allocates. If unknown, its frees tell.
typedef enum Deallocation {
  DEALLOCATION_UNKNOWN,
  DEALLOCATION_NOT_RUN,
  DEALLOCATION_RUN
} Deallocation;

typedef struct CheckOptions {
  const CheckHost *host;
  uint64_t first_seed;
  uint32_t seeds; // How many to try for each function. With 0 that depends on their cost.
  Deallocation deallocation;
} CheckOptions;

typedef struct CheckResult {
  Agreement agreement;
  uint32_t functions, inputs; // That agree.
  uint32_t summarized;        // Those of the inputs that were compared by fingerprints.
} CheckResult;

// Both modules are in this context. Emits an error for each function that differs and a warning for
// each that it cannot decide, or else a remark on the blocks that never ran. It leaves the context
// pointing into `after`. Changes only ids.
CheckResult check_modules(Context *ctx, const CheckedModule *before, const CheckedModule *after,
                          const CheckOptions *options);

#endif
