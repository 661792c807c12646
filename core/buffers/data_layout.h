// What the modules around an op say of its target, in a #dlti.dl_spec or in llvm.data_layout.
// Layouts are read once, and are on the main arena.
#ifndef BUFD_CORE_BUFFERS_DATA_LAYOUT_H
#define BUFD_CORE_BUFFERS_DATA_LAYOUT_H

#include "core/ir/op.h"

// The letters are those of LLVM's layout strings, which have none for the last two.
typedef enum LayoutKind {
  LAYOUT_INTEGER = 'i',
  LAYOUT_FLOAT = 'f',
  LAYOUT_VECTOR = 'v',
  LAYOUT_POINTER = 'p',
  LAYOUT_POINTER_ALIGNMENT = 'P',
  LAYOUT_INDEX = 'x',
} LayoutKind;

// For a pointer, `key` is the address space and `bits` the width or the alignment. For `index` they
// are 0 and the width. For the others, they are the width and the alignment.
typedef struct LayoutEntry {
  LayoutKind kind;
  int64_t key, bits;
} LayoutEntry;

typedef struct DataLayout {
  VEC(LayoutEntry) entries; // A few dozen at most. No two have the same kind and key.
  bool is_unreadable;       // No size can be told.
} DataLayout;

// An inner module's entries replace an outer one's. Takes time linear in the depth of the op.
const DataLayout *data_layout_at(Context *ctx, const Op *op);

// The `bits` of an entry, or `fallback` if there is none.
int64_t data_layout_bits(const DataLayout *layout, LayoutKind kind, int64_t key, int64_t fallback);

#endif
