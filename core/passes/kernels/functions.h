// Making the private functions of outline-kernels.
#ifndef BUFD_CORE_PASSES_KERNELS_FUNCTIONS_H
#define BUFD_CORE_PASSES_KERNELS_FUNCTIONS_H

#include "core/ir/build.h"
#include "core/ir/symbols.h"

// Marks a function that the pass has made, so that a second run leaves it alone.
#define KERNEL_ATTRIBUTE "bufd.kernel"

// A function with no name yet, which takes over `body`, a detached block that has its return. It is
// put before `neighbour`.
Op *build_private_function(Context *ctx, Block *body, Op *neighbour, Loc loc);

// Gives it its name, made of `stem`, and the type that its body now has.
void finish_private_function(SymbolTables *tables, Op *function, const char *stem);

#endif
