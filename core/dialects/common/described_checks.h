// The checks of an op from a dialect description. They hold it to what its row's traits and flow
// promise to the passes, since a description has no code of its own.
#ifndef BUFD_CORE_DIALECTS_COMMON_DESCRIBED_CHECKS_H
#define BUFD_CORE_DIALECTS_COMMON_DESCRIBED_CHECKS_H

#include "core/ir/op.h"

void verify_described(Context *ctx, const Op *op);
void verify_described_call(Context *ctx, const Op *op, SymbolTables *tables);

#endif
