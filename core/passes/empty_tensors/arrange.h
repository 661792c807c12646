// Puts ops that gather parts into a form in which each part can be computed in its destination.
#ifndef BUFD_CORE_PASSES_EMPTY_TENSORS_ARRANGE_H
#define BUFD_CORE_PASSES_EMPTY_TENSORS_ARRANGE_H

#include "core/ir/walk.h"

// Each concat of a chain would copy all that came before, so the chain becomes one tensor:
//
//   %ab = tensor.concat dim(0) %a, %b            %w0 = tensor.empty()
//   %abc = tensor.concat dim(0) %ab, %c          %w1 = tensor.insert_slice %a into %w0[0] ...
//
// `concats` are in the order of a walk. Tells whether anything changed.
bool expand_concat_chains(Context *ctx, const OpVec *concats);

// A part can be computed in place only once the insertions before its own have run. Insertions into
// disjoint slices commute, so a chain of them is given its parts in the order in which those are
// computed. Ops keep their places and numbers, and `starts`, from chain_starts, stays true.
void sort_insertions(Context *ctx, const OpVec *insertions, Use *const *starts);

#endif
