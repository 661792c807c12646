// The verifier's checks of one op against its row. They look no deeper than the op's own blocks.
#ifndef BUFD_CORE_IR_VERIFY_SIGNATURE_H
#define BUFD_CORE_IR_VERIFY_SIGNATURE_H

#include "core/ir/op.h"

// The row's strings: numbers and types of operands and results, properties, regions, successors.
void verify_signature(Context *ctx, const Op *op);

// The signature, and then the row's `verify`. For a pass that must know at once whether an op that
// it has made or changed has its row's form.
void verify_form(Context *ctx, const Op *op);

// The row's traits, `parents` and `terminator`. The signature holds by then.
void verify_traits(Context *ctx, const Op *op);

#endif
