#include "core/support/slab.h"

// Pieces double, so that a small function wastes little. AddressSanitizer needs one for each
// object.
#ifdef ARENA_POISONS
enum { LARGEST_PIECE_BYTES = 0 };
#else
enum { LARGEST_PIECE_BYTES = 32 << 10 };
#endif

void slab_grow(Arena *arena, Slab *slab, size_t bytes) {
  size_t usual = slab->taken > LARGEST_PIECE_BYTES ? LARGEST_PIECE_BYTES : slab->taken;
  size_t room = bytes > usual ? bytes : usual;
  *slab = (Slab){arena_alloc_raw(arena, room), room, slab->taken + room};
}
