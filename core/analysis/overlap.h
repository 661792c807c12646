// Whether two buffers that are in use at the same time may share a byte. Unlike the classes of the
// buffer graph, this tells apart the views of an arena:
//
//   %a = memref.view %arena[%c0][] : memref<64xi8> to memref<4xf32>     // bytes 0 to 16
//   %b = memref.view %arena[%c16][] : memref<64xi8> to memref<4xf32>    // bytes 16 to 32
#ifndef BUFD_CORE_ANALYSIS_OVERLAP_H
#define BUFD_CORE_ANALYSIS_OVERLAP_H

#include "core/analysis/buffer_graph.h"

// Lives on the scratch arena, and lasts as long as the graph.
typedef struct Overlaps {
  const BufferGraph *graph;
  BufferNode **roots; // By node index: what slices, reshapes and casts lead back to.
} Overlaps;

Overlaps overlaps_of(const BufferGraph *graph);

// Whether a write to `written` may change `other`. Takes constant time.
bool write_may_reach(const Overlaps *overlaps, const Value *written, const Value *other);

#endif
