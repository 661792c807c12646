// Turns one node into a function and a call.
#ifndef BUFD_CORE_PASSES_OUTLINE_EXTRACT_H
#define BUFD_CORE_PASSES_OUTLINE_EXTRACT_H

#include "core/passes/outline/body.h"

typedef struct Extracted {
  Op *function, *call;
} Extracted;

// The function is detached. The nodes that dominate this one must have been extracted, since
// they decide which reshapes stay. Producers are cloned, so their originals may be left dead.
Extracted extract_node(const Body *body, Op *node, Str name);

#endif
