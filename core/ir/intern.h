// What the interning of types and of attributes share.
#ifndef BUFD_CORE_IR_INTERN_H
#define BUFD_CORE_IR_INTERN_H

#include "core/ir/attr.h"

// Arrays that a description leaves out are NULL, and stay so.
static inline uint64_t hash_array(uint64_t hash, const void *items, size_t bytes) {
  return items && bytes ? hash_bytes(hash, items, bytes) : hash;
}
static inline uint64_t hash_text(Context *ctx, uint64_t hash, Str text) {
  for (; text.length > BULK_PIECE_BYTES; text = str_drop(text, BULK_PIECE_BYTES)) {
    guard_poll(&ctx->guard);
    hash = hash_bytes(hash, text.data, BULK_PIECE_BYTES);
  }
  return hash_array(hash, text.data, text.length);
}
static inline bool same_array(const void *a, const void *b, size_t bytes) {
  return bytes == 0 || a == b || (a && b && memcmp(a, b, bytes) == 0);
}
static inline const void *keep_array(Context *ctx, const void *items, size_t bytes) {
  return items ? arena_copy(&ctx->arena, items, bytes) : NULL;
}

// Makes `*depth` exceed that of a part. Aliases can nest without the reader
// recursing, so the limit is enforced here too.
static inline void deepen(Context *ctx, uint32_t *depth, uint32_t part_depth) {
  if (part_depth >= ctx->guard.nesting_limit)
    context_too_deep(ctx, ctx->reading);
  if (part_depth >= *depth)
    *depth = part_depth + 1;
}
#define DEPTH_OF(part) ((part) ? (part)->depth : 0)

#endif
