// A collector marks the addresses that it finds, as rows of the ledger.
//
// A view with a byte shift has an address somewhere in its allocation, and no op tells which that
// is. So a marker can also work by range. It then marks the aligned block of 1, 16, 256, ... bytes
// that an address lies in, for each of those widths, and looks for an allocation by the widest
// blocks that make it up. Both take time logarithmic in the allocation's size.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_MARKER_H
#define BUFD_CORE_PASSES_DEALLOCATION_MARKER_H

#include "core/ir/build.h"

typedef struct Marker {
  const Op *ledger;
  bool by_range;
} Marker;

void emit_mark(Builder *builder, Marker marker, Value *buffer, bool is_marked);

// Whether a marked buffer lies in the allocation, which may be freed. By range, its type and sizes
// must show all of it.
Value *emit_is_marked(Builder *builder, Marker marker, Value *allocation);

#endif
