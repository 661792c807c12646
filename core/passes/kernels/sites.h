// Which ops of a function on buffers are worth a call, and what each would be passed.
#ifndef BUFD_CORE_PASSES_KERNELS_SITES_H
#define BUFD_CORE_PASSES_KERNELS_SITES_H

#include "core/analysis/summaries.h"

// Marks a function that the pass has made, so that a second run leaves it alone.
#define KERNEL_ATTRIBUTE "bufd.kernel"

typedef struct Input {
  const Use *use; // Not the value, which is replaced if another site gives it.
  bool is_written;
  bool takes_any_layout;
} Input;

// Ops of one block that are to become a call, in the place of the last. Only it may have results.
typedef struct Site {
  OpVec ops;
  VEC(Input) inputs; // In the order first met.
  OpVec cloned;      // The constants and views that the function makes for itself, in that order.
  bool writes_apart; // No input that it writes overlaps another.
} Site;

typedef VEC(Site) Sites;

// Whether all that it and the ops in it do is to compute, and to read, write and view the buffers
// that they are given. None may be a copy: each stays in sight of statistics and budgets.
bool op_can_be_shared(Context *ctx, Op *root);

// Whether the value is from outside an op that is numbered.
bool op_captures(const Op *root, const Value *value);

// Whether no arena in the op is a global, or comes from the callers of a public function.
bool arenas_are_on_heap(Context *ctx, Op *root);

// Sites of one op each. In the order of the text, on the scratch arena. Ops on at most `tiny`
// elements are left out.
Sites find_sites(Summaries *summaries, Op *function, int64_t tiny, bool workspaces_are_on_heap);

#endif
