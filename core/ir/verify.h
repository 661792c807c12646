// The verifier. What it accepts, passes may rely on without checking.
#ifndef BUFD_CORE_IR_VERIFY_H
#define BUFD_CORE_IR_VERIFY_H

#include "core/ir/op.h"

// Checks structure, dominance, symbols and each op's row, and stops the job on a fault. If the
// context `recovers`, each op gets its own error, and stand-ins are let pass.
void verify(Context *ctx, Op *root);

#endif
