// The decisions that a program which embeds bufd, or a dialect description, can take over.
//
// A job has a list of hook sets. Each question goes to them in order until one answers, and bufd's
// own choice, as the pass's options set it, comes last. Any callback may be NULL.
//
// Types and attributes are strings in MLIR syntax. Strings that a callback is given last until the
// job ends. Those that it gives back must stay valid until the set is next called, and a fault in
// one is reported as an error of the job. Callbacks run on the job's thread, and must give the same
// answer to the same question, since answers are remembered.
#ifndef BUFD_HOOKS_H
#define BUFD_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum bufd_verdict { BUFD_NO_OPINION, BUFD_YES, BUFD_NO } bufd_verdict;

enum { BUFD_UNRANKED = -1, BUFD_NOT_SHAPED = -2 };

// A tensor or buffer type. A part that it lacks is the empty string.
typedef struct bufd_type {
  const char *text;
  const char *shape; // As "4x?x", or "*x" when unranked.
  const char *element;
  const char *encoding;
  const char *layout;
  const char *memory_space; // For a tensor, the one that its buffer would get.
  int rank;
} bufd_type;

// Where a tensor is when its buffer type does not follow from another buffer's.
typedef enum bufd_place {
  BUFD_PLACE_UNKNOWN_OP, // It comes from an op that stays on tensors, or is a view of unknown
                         // layout.
  BUFD_PLACE_ARGUMENT,
  BUFD_PLACE_RESULT,
  BUFD_PLACE_ALLOCATION, // A new buffer or a copy, whose layout is the identity if that will do.
  BUFD_PLACE_CONSTANT,   // A global, for which only the memory space counts.
} bufd_place;

#define BUFD_LAYOUT_IDENTITY "identity"
#define BUFD_LAYOUT_FULLY_DYNAMIC "fully-dynamic"

// A callback sets the members that it has an answer for; an earlier answer for a member stands.
typedef struct bufd_conversion {
  const char *type;         // The whole buffer type, unless a layout or memory space came earlier.
  const char *layout;       // An attribute, or one of the two above.
  const char *memory_space; // An attribute, or the empty string for the default space.
} bufd_conversion;

// An op to create. A NULL name is no answer.
typedef struct bufd_op {
  const char *name;
  const char *attributes; // A dictionary, or NULL.
} bufd_op;

typedef struct bufd_hooks {
  void *data; // The first argument of each callback.

  // Whether a pass with `only` and `except` options takes a function, whatever those say.
  bufd_verdict (*filter_function)(void *data, const char *pass, const char *function);

  // Whether one-shot-bufferize takes the ops of this name, whatever its filters say.
  bufd_verdict (*filter_op)(void *data, const char *op);

  void (*convert_type)(void *data, const bufd_type *tensor, bufd_place place,
                       bufd_conversion *conversion);

  // The type that two branches are to agree on: the text of either or of another, or
  // BUFD_LAYOUT_FULLY_DYNAMIC. NULL is no answer.
  const char *(*resolve_mismatch)(void *data, const bufd_type *first, const bufd_type *second);

  // (buffer) -> buffer: the same memory. Between strided memrefs, bufd judges whether a cast is
  // valid; between other types, an answer says that it is. No cast changes a memory space.
  bufd_op (*cast)(void *data, const bufd_type *from, const bufd_type *to);
  // (an index for each dynamic dimension) -> buffer.
  bufd_op (*allocate)(void *data, const bufd_type *buffer);
  // (source, target) -> ().
  bufd_op (*copy)(void *data, const bufd_type *source, const bufd_type *target);
  // (buffer) -> ().
  bufd_op (*free)(void *data, const bufd_type *buffer);
  // (buffer) -> index, equal for two buffers exactly if they are one allocation. Deallocation needs
  // it only where control flow leaves that open.
  bufd_op (*address)(void *data, const bufd_type *buffer);

  // The names of other dialects' attributes that are layouts, as "my.tiled", ending with NULL. In
  // memref<4xf32, #my.tiled<2>> nothing else tells a layout from a memory space. May be NULL.
  const char *const *layout_attributes;

  const char *default_memory_space;  // An attribute. NULL is no answer.
  int64_t alignment;                 // Of new buffers, in bytes: a power of two. 0 is no answer.
  bufd_verdict infer_result_layouts; // BUFD_NO keeps the declared result types.
} bufd_hooks;

#ifdef __cplusplus
}
#endif

#endif
