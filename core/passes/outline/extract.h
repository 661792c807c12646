// Turns one node into a function and a call.
#ifndef BUFD_CORE_PASSES_OUTLINE_EXTRACT_H
#define BUFD_CORE_PASSES_OUTLINE_EXTRACT_H

#include "core/passes/outline/body.h"
#include "core/passes/outline/outline.h"

// The nodes that dominate this one must have been extracted, since they decide which reshapes stay.
// Producers are cloned, so their originals may be left dead.
Outlined extract_node(const Body *body, Op *node);

#endif
