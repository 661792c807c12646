// Runs programs on tensors, on buffers, or on both, and checks every access and free. It shares no
// analysis with the passes, and includes only core/ir and core/support. docs/check.md has the
// method.
#ifndef BUFD_CORE_CHECK_INTERPRET_H
#define BUFD_CORE_CHECK_INTERPRET_H

#include "core/check/host.h"
#include "core/check/number.h"

enum { MAX_RANK = 12 };

// An op or a loop nest of up to so many points is always computed, and a view of up to so many
// elements is accessed one element at a time.
enum { SMALL = 64 };

// When tasks and DMA transfers run.
typedef enum Schedule {
  SCHEDULE_EARLY, // As they are started. Only this one looks for races.
  SCHEDULE_LATE,  // When something waits for them.
  SCHEDULE_COUNT,
} Schedule;

typedef struct Shape {
  int32_t rank;
  int64_t sizes[MAX_RANK];
} Shape;

// One argument of the function under test.
typedef struct Argument {
  Shape shape;
  int64_t value; // Of an integer.
} Argument;

// Where a result of the original function is to be found after a call.
typedef struct ResultPlace {
  enum { IN_RESULT, IN_OUT_PARAMETER, IN_ARGUMENT } kind;
  uint32_t index; // Among the results for the first kind, and otherwise among the arguments.
} ResultPlace;

// A call from outside the module.
typedef struct Entry {
  Op *function;
  const Op *original;         // The function that it is compared with, or itself.
  const Argument *arguments;  // One for each of the original's.
  const ResultPlace *results; // Likewise. NULL if they are simply the function's results.
  OpVec globals;              // Those whose final contents are observed.
  uint64_t seed;
} Entry;

// Something that can be seen from outside: a printed value, a result, the final contents of an
// argument or a global, or an operand that unknown code is given.
typedef struct Observation {
  const Op *op;
  const char *what; // For messages, as "result 0".
  uint64_t label;   // Observations that correspond have the same.
  Shape shape;
  Span numbers;    // In Observed.numbers: each element, or one fingerprint. None if it is invalid.
  bool is_written; // Unknown code was taken to write to it.
} Observation;

typedef struct Guess {
  const Op *op;
  uint64_t term;
} Guess;

typedef struct Observed {
  VEC(Observation) observations;
  VEC(Number) numbers;
  Shape *result_shapes;
  HashSet accumulations; // See run_structured.c.
  const Op *doubt;       // An observation that may be partly undefined, and so cannot be compared.
  uint32_t tasks;        // With none, the schedule makes no difference.

  // Of the heap. A buffer that a global, the caller or unknown code holds at the end is no leak.
  uint64_t allocations, leaks, peak_bytes;
  const Op *first_leak; // The op that allocated it.

  uint64_t work;   // Roughly the ops run and the elements accessed.
  uint64_t spared; // The further work that summaries have stood for.
  bool is_out_of_work;
  bool has_guessed;   // The stand-in for an opaque number has chosen a branch, a size or an index.
  VEC(Guess) guesses; // Each such number, once.
  HashSet guessed;    // Their terms.
  bool has_run_unknown; // An op that bufd knows nothing of.

  // If the run was stopped by a difference from Rules.expected.
  const Observation *unmet;
  bool is_uncertain; // Only terms differ, and different terms may stand for equal numbers.
} Observed;

// What the original computes, for finding where the other program first departs from that. It
// starts as zero, and a run of the original fills it.
typedef struct Trace {
  HashSet steps;
  VEC(struct Derivation) derivations;
} Trace;

typedef struct Rules {
  const CheckHost *host;
  uint64_t most_work;
  Schedule schedule;
  bool racy_copies; // A memref.copy may read what runs at the same time writes, and gets no value.

  // After a `to_tensor restrict writable` the buffer is undefined. This holds for what a user
  // writes. A partial bufferization may keep the op and go on reading the buffer.
  bool tensors_take_buffers;

  // Remembers which arguments are read-only, by the name of their function, since bufferizing drops
  // that attribute. It starts empty, and runs in one context may share it. May be NULL.
  PtrMap *argument_attrs;

  // Large ops and loop nests give fingerprints, and are not computed. Nor are the large constants
  // that are keys of the map decoded.
  bool summarizes;
  const PtrMap *opaque_constants;

  // Each of these may be NULL.
  const Entry *entry;       // By default @main, with no arguments.
  const Observed *expected; // What a run of the original has shown. A difference is a fault.
  Trace *trace;
  PtrMap *reached; // Gets each block that runs as a key.
} Rules;

// Whether plan-buffers has added this argument, for an arena.
bool is_workspace(const Op *function, uint32_t argument);

// The first op of one run that went by the stand-in for a number that the other never went by.
const Op *unshared_guess(const Observed *observed, const Observed *other);

// Runs a valid module. Stops the job at the first fault with an error that has the code DIAG_CHECK,
// or DIAG_UNDECIDED if the interpreter cannot go on. Either way `observed` holds what was seen, on
// the context's arena.
void interpret(Context *ctx, Op *root, const Rules *rules, Observed *observed);

#endif
