// What the files of the interpreter share.
#ifndef BUFD_CORE_CHECK_MACHINE_H
#define BUFD_CORE_CHECK_MACHINE_H

#include "core/check/memory.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/symbols.h"

enum { MAX_DEPTH = 64 }; // Of calls and tasks.
#define MAX_RUN_BYTES ((size_t)768 << 20)

typedef struct Task Task;
typedef struct Summary Summary;

// Values on their way. They are all read before any is defined, since a loop may swap them. It
// starts as zero, and must not be copied.
struct Passed {
  Datum *items;
  uint32_t count, capacity;
  Datum few[4];
};

// One call, or one run of a task.
struct Frame {
  Datum *values; // By id.
  uint32_t value_count;
  VEC(Storage *) stack;
  bool running;
  bool is_behind_call; // It, or a function that led to it, is never inlined.
  bool is_collector;
};

// Where two flaws meet, the later in this list is kept.
typedef enum Flaw {
  FLAW_NONE,
  FLAW_OTHER_CONTENTS,
  FLAW_OVERLAP,
  FLAW_NEVER_WRITTEN,
  FLAW_NEW_COMPUTATION,
} Flaw;

// How a number of the original came about: a step on two others, or with no kind just the two.
typedef struct Derivation {
  uint64_t kind;
  uint32_t from[2];
} Derivation;

// Where a number comes from. For one that was never written, the writer is the allocation.
typedef struct Origin {
  Flaw flaw;
  const Op *reader, *writer;
  uint32_t number;
} Origin;

// A running parallel loop. Its earlier iterations ran from `started` to just before `iteration`.
typedef struct Parallel {
  const struct Parallel *outer;
  uint32_t started, iteration;
  const View **results;
} Parallel;

// A list of the spin locks that are held.
typedef struct Lock {
  int64_t word; // Its address.
  const struct Lock *outer;
} Lock;

// A stretch of the run in which one task runs one iteration under the same locks.
typedef struct Epoch {
  uint32_t task;
  const Lock *locks;
} Epoch;

typedef VEC(Task *) TaskVec;

// Work that runs at some time between the op that starts it and one that waits for it. The program
// itself is task 0.
struct Task {
  const Op *op;
  void (*run)(Machine *m, Task *task); // NULL for a token that only joins others.
  TaskVec dependencies, children;
  Frame *frame;   // The values as they were at the start.
  Datum *results; // Once it has run.
  int64_t tag;    // The address of that of a DMA transfer.
  bool has_run, is_awaited;

  uint32_t id;
  IndexVec ordered; // A vector clock: for each task, its last epoch that happens before this one.
};

struct Machine {
  Context *ctx;
  Arena *arena;
  Op *root;
  const Rules *rules;
  Observed *observed;
  SymbolTables symbols;
  PtrMap semantics, globals, frame_sizes, constants, summarizable;
  PtrMap complex_parts; // By term.
  VEC(void *) handles;
  void *host_state;
  size_t most_bytes; // Of the job.
  uint32_t observed_count, opaque_count;

  const Op *op; // The one that is running.
  Frame *frame;
  uint32_t depth;
  const Number *loop_indices; // Of the linalg op that is running.
  const View *mask;           // Of the vector.mask that is running.

  VEC(Storage *) buffers;   // All but those of values, in order.
  VEC(Storage *) addresses; // The last to have each.
  IndexVec free_addresses;
  bool reuses_addresses;
  uint64_t live_bytes;

  Task *task;
  TaskVec tasks, transfers; // The second has the DMA transfers that nothing has waited for.
  const Parallel *parallel;
  const Lock *locks;
  VEC(Epoch) epochs;
  bool is_reducing; // The reductions of a parallel loop exclude each other, so they never race.

  Summary *summary; // Of the op or loop nest that is being summarized.
  uint64_t context; // A hash of the loops of the op that is running.
  VEC(Origin) origins;
  HashSet origin_set, kinds;
  const Op *wrong_guess; // What the original does not compute has chosen a branch or an index.

  // Room that box.c and layers.c use again and again.
  struct {
    BoxVec pending, inside, outside, spare;
    PieceVec sought, pieces;
  } boxes;
};

typedef struct Semantics {
  const char *name;
  void (*run)(Machine *m, const Op *op);
  // In place of `run`, for an op that computes each element of its result from those of at most
  // three operands. It gives only the value.
  int64_t (*compute)(Machine *m, const Op *op, const Number *operands);
} Semantics;

// Each ends with a row that has no name.
extern const Semantics scalar_semantics[], float_semantics[], shaped_semantics[],
    structured_semantics[], tensor_semantics[], buffer_semantics[], vector_semantics[],
    control_semantics[], parallel_semantics[], task_semantics[], part_semantics[];

// The first is for a fault of the program, and the second for what the interpreter cannot do.
#define EXPECT(m, condition, ...)                                                                  \
  do {                                                                                             \
    if (!(condition))                                                                              \
      report_fail((m)->ctx, fault_new(m, DIAG_CHECK, (m)->op, __VA_ARGS__));                       \
  } while (0)
#define SUPPORT(m, condition, ...)                                                                 \
  do {                                                                                             \
    if (!(condition))                                                                              \
      report_fail((m)->ctx, fault_new(m, DIAG_UNDECIDED, (m)->op, __VA_ARGS__));                   \
  } while (0)

// machine.c

Diagnostic *fault_new(Machine *m, DiagnosticCode code, const Op *op, const char *format, ...)
    PRINTF_LIKE(4);

// A fault of the running op, with a note at another unless that is NULL.
_Noreturn void fail_with_note(Machine *m, const char *message, const Op *other, const char *note);

_Noreturn void run_out_of_work(Machine *m);

static inline void spend(Machine *m, uint64_t work) {
  guard_poll(&m->ctx->guard);
  m->observed->work += work;
  if (m->observed->work > m->rules->most_work || m->ctx->guard.bytes > m->most_bytes)
    run_out_of_work(m);
}

// The first gives up at once if so many points would be too much work. The second counts them as
// spared.
void afford(Machine *m, int64_t points, int64_t work_each);
void spare(Machine *m, int64_t points, int64_t work_each);

void spend_on_elements(Machine *m, int64_t count); // Before an array of them is allocated.

static inline Datum known(int64_t value) {
  return (Datum){.number = {value, true}};
}
static inline Datum *datum_of(const Machine *m, const Value *value) {
  return &m->frame->values[value->id];
}
static inline Datum datum_operand(const Machine *m, const Op *op, uint32_t operand) {
  return *datum_of(m, op_operand(op, operand));
}

Datum as_type(Machine *m, const Type *type, Datum datum); // A vector always has a view.
void define(Machine *m, const Value *value, Datum datum); // Checks a view against the type.
void give(Machine *m, const Op *op, const View *view);    // Defines the result, if there is one.

// These fail on a value that is undefined.
const View *view_of(Machine *m, const Value *value);
const View *view_operand(Machine *m, const Op *op, uint32_t operand);
int64_t int_of(Machine *m, Number number);
int64_t int_operand(Machine *m, const Op *op, uint32_t operand);
void int_operands(Machine *m, const Op *op, Span span, int64_t *values);
void mixed_operands(Machine *m, const Op *op, const char *group, const char *property,
                    int64_t *values);
int64_t apply_map(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands);

// Like apply_map, for operands that may vary.
Number map_number(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands);

// The least or the greatest of a map's results.
Number map_bound(Machine *m, const Op *op, const Attr *map, Span operands, bool is_least);

// The indices of an access, whose operands start at `first`. `map` may be NULL. Returns the operand
// that follows them.
uint32_t access_indices(Machine *m, const Op *op, uint32_t first, const Attr *map, int64_t *at);

Datum handle_new(Machine *m, void *object);
void *handle_operand(Machine *m, const Op *op, uint32_t operand);

void passed_resize(Machine *m, Passed *passed, uint32_t count); // The items are lost.
void take(Machine *m, Passed *passed, const Op *op, Span span);
void take_from(Machine *m, Passed *passed, const Op *op, uint32_t first);
void pass_to_block(Machine *m, const Passed *passed, const Block *block); // Its last arguments.
void pass_to_results(Machine *m, const Passed *passed, const Op *op);

const Semantics *semantics_of(Machine *m, const Op *op);
void run_op(Machine *m, const Op *op);

// Its entry arguments must have been defined. Returns the terminator that left it.
const Op *run_region(Machine *m, const Region *region);
void run_once(Machine *m, const Op *op, uint32_t region);

// Replaces the arguments by the results. Gives the terminator, or NULL if there is no body.
const Op *call_function(Machine *m, Op *function, Passed *values);

// As the original has it, if the rules remember that. NULL if there is none.
const Attr *argument_attribute(Machine *m, const Op *function, uint32_t argument, const char *name);

static inline bool is_lent(const View *view) {
  return view->lent_to && view->lent_to->running;
}

// compute.c

// A hash of what the op computes, which is the same on scalars, tensors and buffers.
uint64_t op_kind(Machine *m, const Op *op);

// All but the value of a number that is made from these. It has a term if one of them has, or if it
// `is_opaque`.
Number derive(Machine *m, uint64_t kind, const Number *in, uint32_t count, bool is_opaque);

Number select_number(Machine *m, const Number *in);          // From a condition and two choices.
Number compute_number(Machine *m, const Op *op, Number *in); // One element. It may change `in`.
void run_elementwise(Machine *m, const Op *op);

// trace.c. Origins are 0 unless the run is traced.

// A set of hashes alone. It grows on the context's arena.
bool has_hash(const HashSet *set, uint64_t hash);
void add_hash(Machine *m, HashSet *set, uint64_t hash);

uint32_t trace_origin(Machine *m, Flaw flaw, const Op *reader, const Op *writer);
Origin origin_of(const Machine *m, uint32_t origin);
uint32_t trace_choose(Machine *m, uint32_t a, uint32_t b);
Number trace_read(Machine *m, Number number, const Storage *storage, const Op *writer);
uint32_t trace_step(Machine *m, uint64_t kind, const Number *in, uint32_t count, Number result);

void trace_kind(Machine *m, uint64_t kind); // Of a step whose result needs no origin.

// Whether this run has taken every kind of step that went into a number of the original's.
bool trace_has_kinds_of(Machine *m, Number original);

// observe.c

typedef enum Observing {
  OBSERVE_CONTENTS,
  OBSERVE_IF_VALID, // A buffer that the original has freed, or never defined, is left out.
  OBSERVE_NOTHING,  // Only that the run has come so far.
} Observing;

// Of `seen`, `what`, `label` and `is_written` count. Gives the last as the original had it.
bool observe_datum(Machine *m, Observation seen, const Type *type, Datum datum, Observing how);
void check_guess(Machine *m, Number opaque);
Shape view_shape(const View *view); // It may be NULL.

// summary.c

// The iterations of a loop. A bound that varies leaves the count at -1.
typedef struct Range {
  int64_t from, step, count;
  Number bounds; // Stands for all three.
} Range;

// Whether the op's regions may run on numbers that vary: they only compute and load, and store if
// it is a loop.
bool is_summarizable(Machine *m, const Op *op);

// Between these, ops run once for all iterations.
void summary_begin(Machine *m);
void summary_end(Machine *m);
Number summary_index(Machine *m, Range range);         // Enters a loop. Its count is not 0.
bool summary_has_loaded(Machine *m, const View *view); // From any part of it.

// `first` is the operand after the view. A load takes `lanes` elements along the last dimension.
Number summary_load(Machine *m, const Op *op, uint32_t first, int64_t lanes);
void summary_store(Machine *m, const Op *op, uint32_t first, const View *view, Datum datum);

// False, having done nothing, if the loop or the branch is to be run as usual.
bool summarize_loop(Machine *m, const Op *op, const Number *from_to_step);
bool summarize_branch(Machine *m, const Op *op, Number condition);

// run_structured.c

// Computes the elements of the view with the op's region, which is given their positions. If
// `skipped` is not NULL, the part with its sizes at `corner` may be left out.
void generate_elements(Machine *m, const Op *op, const View *view, const View *skipped,
                       const int64_t *corner);
void summarize_elementwise(Machine *m, const Op *op, const View *result);
uint64_t elementwise_context(const View *result); // For Machine.context.

// run_opaque.c

void run_opaque_op(Machine *m, const Op *op);
void call_opaque_function(Machine *m, const Op *function, Passed *values);

// races.c

uint32_t epoch_begin(Machine *m);
void order_after(Machine *m, Task *later, const Task *earlier); // After all that it has done.

// Globals are also read and written before and after any function runs.
static inline bool is_collecting(const Machine *m) {
  return m->frame && m->frame->is_collector;
}

// Unless this holds, accesses need not be noted.
bool may_race(const Machine *m, const Storage *storage, bool writes);

// Whether a read of what was written in that epoch is a race that the rules allow. The two
// functions after it then give false.
bool is_allowed_race(const Machine *m, uint32_t written_at);
bool note_access(Machine *m, Cell *cell, bool writes);
bool check_box_race(Machine *m, const Storage *storage, const Box *box, int64_t width, bool writes);
void note_box_read(Machine *m, Storage *storage, const Box *box, int64_t width);

// Accesses under one lock do not race. Atomic ones are all under the lock whose word is 0.
void lock_take(Machine *m, int64_t word);
void lock_release(Machine *m, int64_t word); // Does nothing if it is not held.

// run_scalar.c

// The value of an integer that has the type of the op's first operand.
int64_t as_signed(const Op *op, Number number);
uint64_t as_unsigned(const Op *op, Number number);

// run_buffer.c

const View *global_view(Machine *m, const Op *global);

// run_parts.c

bool moves_parts(const Op *op);

// run_parallel.c

// Runs the op's region once for each of `count` iterations, in a shuffled order. `enter` defines
// the arguments, and `leave`, which may be NULL, gets the terminator.
typedef struct Iterations {
  int64_t count;
  void (*enter)(Machine *m, const Op *op, int64_t iteration, void *data);
  void (*leave)(Machine *m, const Op *terminator, void *data);
  void *data;
  const View **results;
} Iterations;

void run_iterations(Machine *m, const Op *op, const Iterations *iterations);

// run_task.c

void tasks_begin(Machine *m);
void tasks_end(Machine *m); // Fails if one was never waited for.

#endif
