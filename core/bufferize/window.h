// A window names the part of a buffer that a tensor occupies, as a path of slices and reshapes from
// a root. Windows are found before any decision, as if nothing were copied. A copy only moves a
// tensor to a buffer of its own, so what windows say holds under any decisions: tensors with one
// window coincide or do not overlap at all, and disjoint windows never overlap.
#ifndef BUFD_CORE_BUFFERIZE_WINDOW_H
#define BUFD_CORE_BUFFERIZE_WINDOW_H

#include "core/bufferize/timeline.h"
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
  const Type *type;       // Of the first tensor that had it, if any.
  const void *siblings;   // Roots that share this, if it is not NULL, do not overlap.
  const struct Key *keys; // Of a slice: offsets, then sizes, then strides.
  const Slice *slice;     // Of a slice: that of the first access that had it.
  const struct Box *box;  // Of a slice, once it has been compared with another.
  Time birth;             // Of a root.
  bool is_fixed;          // Of a slice: all keys are constants.
  const char *size_names; // The address of one is the name of a dynamic size.
} Window;

Window *window_root(Context *ctx, WindowKind kind, Time birth);
bool window_within(const Window *inner, const Window *outer);

// They hold the same elements in the same order, or none in common.
bool windows_aligned(const Window *a, const Window *b);

// An index that is defined after `stable` may be another number in each of the two. It reads the
// IR, so it cannot be asked during the rewrite.
typedef struct WindowFinder WindowFinder;
bool windows_disjoint(WindowFinder *finder, const Window *a, const Window *b, Time stable);

#endif
