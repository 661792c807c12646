// Which slices of a tensor are about to be replaced, so that nothing needs what they hold.
//
//   %a = tensor.insert_slice %x into %t[0] [4] [1]     // This use of %t needs neither [0] [4]
//   %b = tensor.insert_slice %y into %a[4] [4] [1]     // nor, if %a has no other use, [4] [4].
//
// The insertions of a chain are indexed when they are first asked about.
#ifndef BUFD_CORE_BUFFERIZE_INSERTIONS_H
#define BUFD_CORE_BUFFERIZE_INSERTIONS_H

#include "core/bufferize/unit.h"

// Whether the use, or one that follows it in a chain, replaces all of the window. If a loop repeats
// the use, only slices at constant offsets count.
bool chain_replaces(Unit *unit, const Access *use, const Window *window, bool repeated);

// Of the windows that the chain replaces, the one that has most others within it, or NULL.
const Window *chain_widest_window(Unit *unit, const Access *use, bool repeated);

// Whether each iteration of a parallel loop ends by replacing the window in its shared tensor.
bool iteration_replaces(Unit *unit, const Tensor *shared, const Window *window);

#endif
