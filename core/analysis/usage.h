// What buffer IR allocates and copies. Measuring takes near-linear time, changes nothing but ids
// (see ir_number), and puts its results on the main arena.
//
// A peak is a bound on all that one run of a function holds at once, with its callees, unless it
// comes with a doubt. Counts of copies and allocations describe the function's own text, where an
// op counts once however often it runs. An unknown size counts as 0, and sums stop at INT64_MAX.
#ifndef BUFD_CORE_ANALYSIS_USAGE_H
#define BUFD_CORE_ANALYSIS_USAGE_H

#include "core/buffers/bytes.h"

// plan-buffers leaves these on an arena that is a global, and on one that is an argument. The
// second gives the alignment that callers have to provide.
#define ARENA_ATTRIBUTE "bufd.arena"
#define WORKSPACE_ATTRIBUTE "bufd.workspace"

typedef enum BufferSource {
  BUFFER_ALLOCATED, // By `op`, or packed into an arena.
  BUFFER_RETURNED,  // By the call `op`.
  BUFFER_HANDED_ON, // To a result or a block argument. It is the largest that may arrive there.
  BUFFER_GLOBAL, // An arena that `op` is the first to name, or all those of the callees. It is held
                 // throughout.
  BUFFER_WORKSPACE, // An arena that is an argument of the function `op`. It is held throughout.
} BufferSource;

// Positions grow along the function, from 1 to Usage.end. Ranges include both their ends.
typedef struct BufferUsage {
  Op *op;
  const Type *type;
  int64_t bytes; // Or BYTES_UNKNOWN.
  BufferSource source;
  bool in_loop, is_on_stack;
  bool escapes; // Returned or captured, and not freed, so it is live for as long as it is held.

  uint32_t allocated, freed;    // `freed` is the end unless it is freed or handed on on all paths.
  uint32_t first_use, last_use; // Its live range. A use in an inner loop lasts for all that loop.

  uint32_t arena; // The index of the arena that it was packed into, plus one. Or 0.
  int64_t offset; // In the arena.
} BufferUsage;

typedef VEC(BufferUsage) BufferUsageVec;

typedef struct CopyUsage {
  Op *op;
  const Type *type;
  int64_t bytes; // Or BYTES_UNKNOWN.
  bool in_loop;
  uint32_t position;
} CopyUsage;

// An op that runs code which allocates.
typedef struct CallUsage {
  Op *op;
  const Op *callee; // NULL for an indirect call.
  uint32_t position;
  int64_t peak, lower_bound; // The callee's beyond its workspaces. They count at this position.
  int64_t left;              // Counts from the next one to the end.
} CallUsage;

typedef struct Peak {
  int64_t bytes;
  uint32_t position; // The first at which it is reached, or 0 if `bytes` is.
  Op *op;            // At that position, or NULL.
} Peak;

// Why a function may hold more than its peak: a name for programs, and a clause about an op.
#define DOUBTS(X)                                                                                  \
  X(TENSORS, "tensors", "this op is still on tensors, and only buffers can be counted")            \
  X(SIZE, "unknown-size", "the size of this buffer is not known before the program runs")          \
  X(LOOP, "loop", "this allocates in a loop, and not every path is seen to free that")             \
  X(STACK, "stack-in-loop",                                                                        \
    "this allocates on the stack in a loop, with no 'memref.alloca_scope' around it")              \
  X(PARALLEL, "parallel", "this allocates in a region that may run many times at once")            \
  X(RECURSION, "recursion", "this call is recursive, and each level may hold more memory")         \
  X(UNKNOWN_OP, "unknown-op", "this op gives a buffer, and no description says where from")        \
  X(CALLBACK, "callback", "this lets unknown code run a function that allocates")

#define X(kind, name, reason) DOUBT_##kind,
typedef enum DoubtKind { DOUBTS(X) } DoubtKind;
#undef X

typedef struct Doubt {
  const Op *op; // NULL if there is no doubt.
  DoubtKind kind;
  bool is_inherited; // It is some callee's own.
} Doubt;

typedef struct Usage {
  Op *unit; // A function, or an op such as a module that has code outside its functions.
  uint32_t end;

  // Each list is in the order of its ops, but buffers that were handed on come last. An arena is an
  // allocation that is used only through views at fixed offsets, and each view is a buffer.
  BufferUsageVec buffers, arenas;
  VEC(CopyUsage) copies;
  VEC(CallUsage) calls;

  uint32_t allocations;   // On the heap. An arena is one, and its views are none.
  uint32_t unknown_sizes; // Its own buffers and copies that the sums leave out.
  int64_t bytes_copied;
  int64_t global_bytes, workspace_bytes; // Of its own arenas that are not allocated.
  Peak peak;                             // The most bytes that are allocated and not yet freed.
  Peak lower_bound;                      // The most bytes live at once.
  Doubt doubt; // Tensors, or else the first of its own, or else the first of a callee's.

  // What a call of it changes.
  int64_t static_bytes;  // The part of its peak that is in global arenas, its callees' too.
  int64_t left;          // Bytes that it may neither free nor return.
  int64_t *result_bytes; // The allocation that each result may bring.
  bool *frees_argument;  // On every path. May be NULL.
} Usage;

typedef VEC(Usage) UsageVec;

// One for each function with a body in the module `root`, and for each other op that is isolated
// from above and has something to count, in the order of the text.
UsageVec usage_of_module(Context *ctx, Op *root);

const char *doubt_name(DoubtKind kind);
const char *doubt_reason(DoubtKind kind);

static inline bool buffer_is_live_at(const BufferUsage *buffer, uint32_t position) {
  return buffer->first_use <= position && position <= buffer->last_use;
}

// Whether the value is an allocation that Usage.arenas would have.
bool value_is_arena(const DataLayout *layout, const Value *value);

#endif
