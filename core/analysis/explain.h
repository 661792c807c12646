// Remarks that tell users about buffers. docs/explain.md is their manual.
#ifndef BUFD_CORE_ANALYSIS_EXPLAIN_H
#define BUFD_CORE_ANALYSIS_EXPLAIN_H

#include "core/analysis/usage.h"

// One for each copy and allocation in the functions, in the order of the ops. The job
// must have recorded causes.
void explain_buffers(Context *ctx, UsageVec usages);

// Says that a tensor in `scope` becomes a buffer of this type.
void explain_buffer_type(Context *ctx, const Op *scope, const Value *tensor, const Type *type);

#endif
