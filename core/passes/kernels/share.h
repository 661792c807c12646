// Turns sites into calls, with one kernel for all the sites that differ only in what they are
// given.
//
//   linalg.fill ins(%zero) outs(%a : memref<8xf32>)           call @fill(%zero, %a_cast)
//   linalg.fill ins(%one) outs(%b : memref<8xf32, offset 8>)  call @fill(%one, %b_cast)
//
// Each site is first moved into a draft, a function whose arguments have the most general layouts.
// Equal drafts become one kernel, whose arguments then get the layouts that all its sites allow.
#ifndef BUFD_CORE_PASSES_KERNELS_SHARE_H
#define BUFD_CORE_PASSES_KERNELS_SHARE_H

#include "core/passes/kernels/sites.h"

// `sites` has those of each function.
void share_sites(SymbolTables *tables, Op *const *functions, const Sites *sites, uint32_t count);

#endif
