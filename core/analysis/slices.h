// A window names the part of a buffer that a tensor or a view occupies, as a path of slices and
// reshapes from a root. Equal paths give one window, also where their offsets are the same sum of
// the results of equal pure ops. All is on the scratch arena.
#ifndef BUFD_CORE_ANALYSIS_SLICES_H
#define BUFD_CORE_ANALYSIS_SLICES_H

#include "core/analysis/order.h"
#include "core/buffers/slice.h"
#include "core/support/range_index.h"

typedef enum WindowKind {
  WINDOW_BUFFER, // A root that no other buffer root overlaps.
  WINDOW_ANY,    // A root that may overlap whatever existed when it was defined.
  WINDOW_SLICE,
  WINDOW_RESHAPE,
} WindowKind;

typedef struct Window {
  WindowKind kind;
  uint32_t depth;
  const struct Window *parent, *root;
  const struct Window *skip; // Somewhere above, so that a search takes logarithmic time.
  const struct Window
      *whole;             // Itself, unless it is a reshape: the same elements in the same order.
  const Type *type;       // Gives its shape. May be NULL for a root.
  const void *siblings;   // Roots that share this, if it is not NULL, do not overlap.
  const struct Key *keys; // Of a slice: offsets, then sizes, then strides.
  const Slice *slice;     // Of a slice: the first that had it.
  const struct Box *box;  // Of a slice, once it has been compared with another.
  Position birth;         // Of a root. Bufferizing gives the others that of their first tensor.
  uint32_t base_depth;    // Once it has been compared: of the base of its box, or of its parent's.
  uint32_t place, below;  // See window_subtree.
  bool has_base_depth;
  bool is_fixed;          // Of a slice: all keys are constants.
  const char *size_names; // The address of one is the name of a dynamic size.
} Window;

// The window of a shaped value, or NULL. It gives names to the sizes that ops ask for.
typedef const Window *WindowOfValue(const void *data, const Value *value);
typedef struct WindowFinder WindowFinder;
WindowFinder *window_finder(const Order *order, WindowOfValue *window_of, const void *data);

Window *window_root(Context *ctx, WindowKind kind, Position birth, const Type *type);

// `type` is that of the value which is sliced. A slice of everything gives `parent`.
const Window *window_sliced(WindowFinder *finder, const Window *parent, const Type *type,
                            const Slice *slice);
const Window *window_reshaped(WindowFinder *finder, const Window *source, const Type *type);

bool window_within(const Window *inner, const Window *outer);

// They hold the same elements in the same order, or none in common.
bool windows_aligned(const Window *a, const Window *b);

// An index that is defined after `stable` may be another number in each of the two. It reads the
// ops that compute offsets, so they must still be there.
bool windows_disjoint(WindowFinder *finder, const Window *a, const Window *b, Position stable);

// Of two that are not known to be disjoint: whether a sum in their offsets took too much work.
bool windows_met_bound(WindowFinder *finder, const Window *a, const Window *b);

// A caller may add ranges on the axes below OWN_AXES to those of a window, one on each.
enum { OWN_AXES = 4 };

// Starts `ranges` with where the window lies. If the ranges of two windows are apart, so are the
// windows. `stable` is as above, and need be given for only one of the two.
void window_ranges(WindowFinder *finder, const Window *window, Position stable, Ranges *ranges);

// The window and all that are within it, in a numbering of the windows of its root. No window may
// be made after the first call.
Range window_subtree(WindowFinder *finder, const Window *window);

// Whether two of its elements may be one in memory, as they are with a stride of 0.
bool slice_may_repeat(const Slice *slice);

#endif
