// What the files of the interpreter share. Tensors, vectors and memrefs are all views of storage.
// That of a tensor or vector is never written once it has been made.
#ifndef BUFD_TESTS_DIFFERENTIAL_MACHINE_H
#define BUFD_TESTS_DIFFERENTIAL_MACHINE_H

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/symbols.h"
#include "tests/differential/interpret.h"

enum { MAX_RANK = 6 };

typedef struct Cell {
  Number number;
  uint32_t read_at, written_at; // See Machine.clock.
} Cell;

typedef enum Home { HOME_VALUE, HOME_HEAP, HOME_STACK, HOME_GLOBAL } Home;

typedef struct Storage {
  Home home;
  bool constant, freed;
  int64_t address, bytes, count;
  Cell *cells;
} Storage;

typedef struct Frame {
  struct Datum *values; // By id.
  VEC(Storage *) stack;
  uint32_t steps;
  bool running;
} Frame;

typedef struct View {
  Storage *storage;
  int64_t base, scale; // In cells. Only memref.view makes them other than 0 and 1.
  int32_t rank;
  int64_t offset, sizes[MAX_RANK], strides[MAX_RANK];
  const Frame *lent_to; // Must not be written while this call runs.
} View;

typedef struct Datum {
  Number number;
  const View *view; // NULL for a scalar.
} Datum;

// A running scf.forall. Its earlier iterations ran from `started` to just before `iteration`.
typedef struct Parallel {
  const struct Parallel *outer;
  uint32_t started, iteration;
  const View **results;
} Parallel;

typedef struct Machine {
  Context *ctx;
  Arena *arena;
  SymbolTables symbols;
  PtrMap semantics, globals, frame_sizes;
  Rules *rules;
  const Op *op; // The one that is running.
  Frame *frame;
  const Parallel *parallel;
  const int64_t *loop_indices; // Of the linalg op that is running.
  const View *mask;            // Of the vector.mask that is running.
  uint32_t clock;              // Ticks with each parallel iteration.
  uint32_t depth;
  uint64_t random, live_bytes;
  int64_t next_address;
  Observed observed;
} Machine;

typedef struct Semantics {
  const char *name;
  void (*run)(Machine *m, const Op *op);
  int64_t (*compute)(int64_t a, int64_t b); // In place of `run`, for an op on two integers.
} Semantics;

// Each ends with a row that has no name.
extern const Semantics scalar_semantics[], shaped_semantics[], control_semantics[];

#define EXPECT(m, condition, ...) REQUIRE((m)->ctx, (m)->op, condition, __VA_ARGS__)

// run_control.c

Datum *datum_of(Machine *m, const Value *value);
void define(Machine *m, const Value *value, Datum datum); // Checks a view against the type.
void give(Machine *m, const Op *op, const View *view);    // Defines the result, if there is one.
const View *view_operand(Machine *m, const Op *op, uint32_t operand);
int64_t int_operand(Machine *m, const Op *op, uint32_t operand); // It must be defined.
void int_operands(Machine *m, const Op *op, Span span, int64_t *values);
void mixed_operands(Machine *m, const Op *op, const char *group, const char *property,
                    int64_t *values);
int64_t apply_map(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands);

// Its entry arguments must have been defined. Returns the terminator that left it.
const Op *run_region(Machine *m, const Region *region);
void run_once(Machine *m, const Op *op, uint32_t region);

static inline Datum known(int64_t value) {
  return (Datum){.number = {value, true}};
}

// memory.c

int64_t element_bytes(const Type *shaped);
View *view_new(Machine *m, Home home, const Type *type, int32_t rank, const int64_t *sizes);
View *view_of_constant(Machine *m, Home home, const Attr *dense);
View *view_alias(Machine *m, const View *view);
View *view_clone(Machine *m, Home home, const Type *type, const View *view);
View *view_reshaped(Machine *m, const View *view, int32_t rank, const int64_t *sizes);
void view_check_type(Machine *m, const View *view, const Type *type);
void view_free(Machine *m, const View *view);
void view_copy(Machine *m, const View *from, const View *to);
Number view_load(Machine *m, const View *view, const int64_t *at);
void view_store(Machine *m, const View *view, const int64_t *at, Number number);

int64_t point_count(int32_t rank, const int64_t *sizes);
void point_at(int64_t position, int32_t rank, const int64_t *sizes, int64_t *at);
bool point_next(int32_t rank, const int64_t *sizes, int64_t *at);

// In row-major order. `at` is an array of indices.
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name.
#define FOR_EACH_POINT(at, rank, sizes)                                                            \
  for (int64_t at[MAX_RANK] = {0}, at##_more = point_count(rank, sizes); at##_more;                \
       at##_more = point_next(rank, sizes, at))
// NOLINTEND(bugprone-macro-parentheses)

#endif
