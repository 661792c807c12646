// Whether a value is a valid affine symbol or dimension depends on the ops that compute it, so a
// pass can make an affine op invalid without touching it. In a nested region, for example, the size
// of a memref.alloc is a symbol and that of a memref.alloca is not. Passes need not think of this:
// the pipeline repairs such ops after each of them.
#ifndef BUFD_CORE_DIALECTS_AFFINE_REPAIR_H
#define BUFD_CORE_DIALECTS_AFFINE_REPAIR_H

#include "core/ir/op.h"

// Replaces each `dim` that spoils an affine op's operand by the size itself, where a type or an
// operand gives that. An affine op that is still invalid then becomes its scf or memref equivalent.
void affine_repair(Context *ctx, Op *root);

#endif
