// What the files of the interpreter share. Tensors, vectors and memrefs are all views of storage.
// That of a tensor or vector is never written once it has been made.
#ifndef BUFD_CORE_CHECK_MACHINE_H
#define BUFD_CORE_CHECK_MACHINE_H

#include "core/check/interpret.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/symbols.h"

enum { MAX_RANK = 6, MAX_PASSED = 64, MAX_CELLS = 1 << 16 };
enum { MAX_DEPTH = 64 }; // Of calls and tasks.

typedef struct View View;
typedef struct Task Task;

// A value. A float is only its bits, and a pointer its address. A function, a token or another
// handle is a position in Machine.handles. A buffer that is undefined has no view.
typedef struct Datum {
  Number number;
  const View *view;
} Datum;

// Values on their way. They are all read before any is defined, since a loop may swap them.
struct Passed {
  Datum items[MAX_PASSED];
  uint32_t count;
};

// One element of an allocation.
typedef struct Cell {
  Datum datum;
  uint32_t read_at, written_at; // Positions in Machine.epochs.
} Cell;

typedef enum Home {
  HOME_VALUE,
  HOME_HEAP,
  HOME_STACK,
  HOME_GLOBAL,
  HOME_BORROWED, // The buffer of a tensor, which the program neither allocates nor frees.
} Home;

typedef struct Storage {
  Home home;
  bool constant, freed, held; // Unknown code or a global holds it, so it is no leak.
  const Op *allocated_by;
  int64_t address, cell_bytes, count;
  uint64_t heap_bytes; // More than its cells, if a realloc has shrunk it.
  Cell *cells;
} Storage;

// One call, or one run of a task.
typedef struct Frame {
  Datum *values; // By id.
  uint32_t value_count, steps;
  VEC(Storage *) stack;
  bool running;
} Frame;

struct View {
  Storage *storage;
  // Where the aligned pointer is, and the width of an element, in cells. Only a view of bytes has
  // other values than 0 and 1.
  int64_t base, scale;
  int32_t rank;
  int64_t offset, sizes[MAX_RANK], strides[MAX_RANK];
  const Frame *lent_to; // Must not be written while this call runs.
};

// A running parallel loop. Its earlier iterations ran from `started` to just before `iteration`.
typedef struct Parallel {
  const struct Parallel *outer;
  uint32_t started, iteration;
  const View **results;
} Parallel;

// A list of the spin locks that are held.
typedef struct Lock {
  const Cell *word;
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
  Frame *frame;    // The values as they were at the start.
  Datum *results;  // Once it has run.
  const Cell *tag; // Of a DMA transfer.
  bool has_run, is_awaited;

  uint32_t id;
  IndexVec ordered; // A vector clock: for each task, its last epoch that happens before this one.
};

struct Machine {
  Context *ctx;
  Arena *arena;
  Op *root;
  const Rules *rules;
  Observed observed;
  SymbolTables symbols;
  PtrMap semantics, globals, frame_sizes;
  VEC(void *) handles;
  void *host_state;

  const Op *op; // The one that is running.
  Frame *frame;
  uint32_t depth;
  const int64_t *loop_indices; // Of the linalg op that is running.
  const View *mask;            // Of the vector.mask that is running.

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
};

typedef struct Semantics {
  const char *name;
  void (*run)(Machine *m, const Op *op);
  // In place of `run`, for an op that computes each element of its result from those of at most
  // three operands.
  Number (*compute)(Machine *m, const Op *op, const Number *operands);
} Semantics;

// Each ends with a row that has no name.
extern const Semantics scalar_semantics[], shaped_semantics[], tensor_semantics[],
    buffer_semantics[], vector_semantics[], control_semantics[], parallel_semantics[],
    task_semantics[];

#define EXPECT(m, condition, ...) REQUIRE((m)->ctx, (m)->op, condition, __VA_ARGS__)

// machine.c

static inline Datum known(int64_t value) {
  return (Datum){.number = {value, true}};
}
static inline Datum *datum_of(const Machine *m, const Value *value) {
  return &m->frame->values[value->id];
}
static inline Datum datum_operand(const Machine *m, const Op *op, uint32_t operand) {
  return *datum_of(m, op_operand(op, operand));
}

Number wrapped(const Type *scalar, Number number);        // To the width of the type.
void define(Machine *m, const Value *value, Datum datum); // Checks a view against the type.
void give(Machine *m, const Op *op, const View *view);    // Defines the result, if there is one.

// These fail on a value that is undefined.
const View *view_of(Machine *m, const Value *value);
const View *view_operand(Machine *m, const Op *op, uint32_t operand);
int64_t int_operand(Machine *m, const Op *op, uint32_t operand);
void int_operands(Machine *m, const Op *op, Span span, int64_t *values);
void mixed_operands(Machine *m, const Op *op, const char *group, const char *property,
                    int64_t *values);
int64_t apply_map(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands);

// The indices of an access, whose operands start at `first`. `map` may be NULL. Returns the operand
// that follows them.
uint32_t access_indices(Machine *m, const Op *op, uint32_t first, const Attr *map, int64_t *at);

Datum handle_new(Machine *m, void *object);
void *handle_operand(Machine *m, const Op *op, uint32_t operand);

void take(Machine *m, Passed *passed, const Op *op, Span span);
void take_from(Machine *m, Passed *passed, const Op *op, uint32_t first);
void pass_to_block(Machine *m, const Passed *passed, const Block *block); // Its last arguments.
void pass_to_results(Machine *m, const Passed *passed, const Op *op);

void run_op(Machine *m, const Op *op);

// Its entry arguments must have been defined. Returns the terminator that left it.
const Op *run_region(Machine *m, const Region *region);
void run_once(Machine *m, const Op *op, uint32_t region);

// Replaces the arguments by the results.
void call_function(Machine *m, Op *function, Passed *values);

// memory.c

int64_t element_bytes(const Type *element);
View *view_new(Machine *m, Home home, const Type *type, int32_t rank, const int64_t *sizes);
View *view_of_constant(Machine *m, Home home, const Attr *dense);
View *view_of_address(Machine *m, int64_t address, const Type *element); // Of rank 0.
View *view_alias(Machine *m, const View *view);
View *view_clone(Machine *m, Home home, const Type *type, const View *view);
View *view_reshaped(Machine *m, const View *view, int32_t rank, const int64_t *sizes);
int64_t view_address(const View *view); // The aligned pointer.
void view_check_type(Machine *m, const View *view, const Type *type);
void view_copy(Machine *m, const View *from, const View *to);
void view_fill(Machine *m, const View *view, Datum datum);
Cell *view_cell(Machine *m, const View *view, const int64_t *at); // The element's first.
Datum view_load(Machine *m, const View *view, const int64_t *at);
void view_store(Machine *m, const View *view, const int64_t *at, Datum datum);
void view_free(Machine *m, const View *view);
void release_stack(Machine *m, uint32_t kept); // Ends the frame's allocations but the first few.
void count_leaks(Machine *m);

// The op's result, whose dynamic sizes are the operands from `next` on.
const View *new_result(Machine *m, const Op *op, Home home, uint32_t next);

// The buffer that the op writes, or a copy if the operand is a tensor.
const View *destination(Machine *m, const Op *op, uint32_t operand);

int64_t point_count(int32_t rank, const int64_t *sizes);
void point_at(int64_t position, int32_t rank, const int64_t *sizes, int64_t *at);
bool point_next(int32_t rank, const int64_t *sizes, int64_t *at);

// In row-major order. `at` is an array of indices.
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name.
#define FOR_EACH_POINT(at, rank, sizes)                                                            \
  for (int64_t at[MAX_RANK] = {0}, at##_more = point_count(rank, sizes); at##_more;                \
       at##_more = point_next(rank, sizes, at))
// NOLINTEND(bugprone-macro-parentheses)

// races.c

uint32_t epoch_begin(Machine *m);
bool note_read(Machine *m, Cell *cell); // False for a race that the rules allow.
void note_write(Machine *m, Cell *cell);
void order_after(Machine *m, Task *later, const Task *earlier); // After all that it has done.

// Accesses under one lock do not race. Atomic ones are all under the lock whose word is NULL.
void lock_take(Machine *m, const Cell *word);
void lock_release(Machine *m, const Cell *word); // Does nothing if it is not held.

// run_buffer.c

const View *global_view(Machine *m, const Op *global);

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
