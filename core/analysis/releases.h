// Shows that buffers are freed on every path. Lifetimes say which ops may free a buffer; a bound on
// memory needs those that must.
//
//   %r:2 = scf.for ... iter_args(%old = %init, %owned = %false) {
//     %new = memref.alloc()                     // %new owns it, until the yield.
//     scf.if %owned { memref.dealloc %old }     // %old owns one if %owned is true.
//     scf.yield %new, %true
//   }
//   scf.if %r#1 { memref.dealloc %r#0 }         // %r#0 owns one if %r#1 is true.
//
// A value is an owner if each path from its definition frees it, returns it or hands it to another
// owner, before it is defined again. So an owner holds one allocation at a time, however often it
// is defined. The search has a linear budget of steps, and what it cannot finish is no owner.
#ifndef BUFD_CORE_ANALYSIS_RELEASES_H
#define BUFD_CORE_ANALYSIS_RELEASES_H

#include "core/analysis/buffer_graph.h"

typedef struct Owner {
  bool is_owner;
  const Value *flag;   // If set, it owns nothing while this is false.
  Position until;      // The last at which it may hold an allocation.
  BufferNodeVec heirs; // The owners that it hands that to.
} Owner;

typedef struct Releases {
  BufferNode **roots; // By node index. Only a root can be an owner, and it stands for its views.
  Owner *of_node;     // By index.
} Releases;

// Whether the function frees this argument on every path.
static inline bool argument_is_consumed(const Releases *releases, const BufferNode *node) {
  const Owner *owner = &releases->of_node[node->index];
  return owner->is_owner && !owner->flag && !(node->fates & FATE_RETURNED);
}

// `freeing` has the operands of calls whose callees are certain to free them. The result is on the
// scratch arena. A free with one of the `ignored` marks does not count.
Releases find_releases(BufferGraph *graph, const PtrMap *freeing, Marks ignored);

#endif
