// A window names the part of a buffer that a tensor or a view occupies, as a path of slices and
// reshapes from a root. Equal paths give one window, also where equal pure ops compute their
// offsets. All is on the scratch arena.
#ifndef BUFD_CORE_ANALYSIS_SLICES_H
#define BUFD_CORE_ANALYSIS_SLICES_H

#include "core/analysis/order.h"
#include "core/buffers/slice.h"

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
  const struct Window
      *whole;             // Itself, unless it is a reshape: the same elements in the same order.
  const Type *type;       // Gives its shape. May be NULL for a root.
  const void *siblings;   // Roots that share this, if it is not NULL, do not overlap.
  const struct Key *keys; // Of a slice: offsets, then sizes, then strides.
  const Slice *slice;     // Of a slice: the first that had it.
  const struct Box *box;  // Of a slice, once it has been compared with another.
  Position birth;         // Of a root.
  bool is_fixed;          // Of a slice: all keys are constants.
  const char *size_names; // The address of one is the name of a dynamic size.
} Window;

// A longer path should start again from a root of its own.
enum { WINDOW_DEPTH = 32 };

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

// Whether two of its elements may be one in memory, as they are with a stride of 0.
bool slice_may_repeat(const Slice *slice);

#endif
