// Runs integer programs on tensors, on buffers, or on both, and checks every access and free. It
// shares no analysis with the passes, and includes only core/ir and core/support.
#ifndef BUFD_CORE_CHECK_INTERPRET_H
#define BUFD_CORE_CHECK_INTERPRET_H

#include "core/ir/op.h"

typedef struct Machine Machine;
typedef struct Passed Passed;

typedef struct Number {
  int64_t value;
  bool defined;
} Number;

// What the interpreter needs from layers that it may not include.
typedef struct Host {
  const Attr *const *(*dense_elements)(Context *ctx, const Attr *dense, int64_t limit);
  const Attr *const *(*indexing_maps)(Context *ctx, const Op *structured); // One for each operand.

  // Stands in for a function with no body, and replaces the arguments by the results. False if it
  // does not know the function. May be NULL.
  bool (*call_external)(Machine *m, const Op *function, Passed *values);
} Host;

// When tasks and DMA transfers run.
typedef enum Schedule {
  SCHEDULE_EARLY, // As they are started. Only this one looks for races.
  SCHEDULE_LATE,  // When something waits for them.
  SCHEDULE_COUNT,
} Schedule;

typedef struct Rules {
  const Host *host;
  Schedule schedule;
  bool racy_copies; // A memref.copy may read what runs at the same time writes, and gets no value.

  // After a `to_tensor restrict writable` the buffer is undefined. This holds for what a user
  // writes. A partial bufferization may keep the op and go on reading the buffer.
  bool tensors_take_buffers;

  // Remembers which arguments are read-only, by the name of their function, since bufferizing drops
  // that attribute. It starts empty, and runs in one context may share it. May be NULL.
  PtrMap *argument_attrs;
} Rules;

typedef struct Observed {
  VEC(Number) printed; // Each element that vector.print was given.
  uint32_t tasks;      // With none, the schedule makes no difference.

  // Of the heap. A buffer that a global or unknown code still holds at the end is no leak.
  uint64_t allocations, leaks, peak_bytes;
  const Op *first_leak; // The op that allocated it.
} Observed;

// Runs @main of a valid module, and stops the job with an error at the first fault. The result is
// on the context's arena.
Observed interpret(Context *ctx, Op *root, const Rules *rules);

#endif
