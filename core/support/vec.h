// Growable arrays on an arena. A zeroed vector is empty. Growth moves the items, and the macros
// evaluate `vec` more than once.
#ifndef BUFD_CORE_SUPPORT_VEC_H
#define BUFD_CORE_SUPPORT_VEC_H

#include "core/support/arena.h"

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *items;                                                                                      \
    uint32_t count, capacity;                                                                      \
  }

// An initialiser that starts a vector on a local array, so that short ones allocate nothing.
#define VEC_ON(array)                                                                              \
  { (array), 0, COUNT_OF(array) }

// Gives an empty vector room for `most` items, which spares a long one the copies of growing.
#define VEC_RESERVE(arena, vec, most)                                                              \
  ((vec)->items = arena_alloc_raw(arena, (most) * sizeof *(vec)->items), (vec)->capacity = (most))

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size);

// The item is the last argument, and may be a compound literal.
#define VEC_PUSH(arena, vec, ...)                                                                  \
  do {                                                                                             \
    if ((vec)->count == (vec)->capacity)                                                           \
      (vec)->items = vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items);        \
    (vec)->items[(vec)->count] = (__VA_ARGS__);                                                    \
    (vec)->count++;                                                                                \
  } while (0)

// `items + n` for an array that is NULL while it is empty, since C forbids adding even 0 to NULL.
#define ITEMS_AFTER(items, n) ((n) ? (items) + (n) : (items))
#define VEC_END(vec) ITEMS_AFTER((vec)->items, (vec)->count)
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_POP(vec) ((vec)->items[--(vec)->count])

typedef VEC(int64_t) IntVec;
typedef VEC(uint32_t) IndexVec;

#endif
