// What the files of the generator share. So that a seed gives one program under every compiler, no
// call has two arguments that draw random numbers or write text.
//
// A tensor is a value, so any may be used anywhere. Most buffers are like that too: nothing frees
// them, so they may flow through branches, loops, calls and boxes, and alias each other at will.
// The others have `roots`, which keep programs well defined in the way that lifetimes in types do.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H

#include "core/support/writer.h"
#include "tests/differential/generator/features.h"
#include "tests/differential/random.h"

enum { MAX_SIZE = 8, MAX_GROUP = 3, MAX_FUNCTIONS = 4, MAX_GLOBALS = 2, MAX_FUEL = 2 };
enum { MAX_IN_SCOPE = 512 };

typedef const char *Text;

typedef enum Form {
  TENSOR,
  PLAIN,   // A memref with no layout. Two of one size are the same or do not overlap.
  STRIDED, // One with a fully dynamic layout.
} Form;

// A bit for each buffer on the stack, or freed by the program, that a value may be. The bit is new
// where that buffer is made, so no result or carried value of an op around it has the bit, and a
// value can only become one that has all its bits.
typedef uint64_t Roots;
enum {
  READ_ONLY = 1 << 0,
  PARAMETER = 1 << 1, // Stands for the roots of what the caller passed.
  EXHAUSTED = 1 << 2, // Given when the others have run out. It is dead from the start.
  FIRST_ROOT = 1 << 3,
};

// Of a tensor of i32, of rank 1 or 2, or of a buffer of rank 1.
typedef struct Shape {
  int rank, sizes[2];
  bool hidden[2]; // The type has a '?' there.
  bool loose;     // All sizes are hidden, and may be larger at run time.

  Form form;
  int boxes;   // How many memrefs are around the buffer. Each slot of a box is always filled.
  bool unique; // Only a new buffer will do, as for the result of a public function.
  Roots roots;
  Roots holds; // The roots of what a box may hold.
} Shape;

typedef struct Var {
  Text name, type;
  Shape shape;
  // Set for a slice, and for what has been computed from one.
  const struct Var *whole;
  Text slice;
} Var;

typedef struct Group {
  int count;
  const Var *items[MAX_GROUP];
} Group;

typedef struct Counter {
  Text name;
  int max;
} Counter;

typedef struct Function {
  Group arguments, results;
  bool pure; // Prints nothing and stores to no global.
  enum { EITHER, PRIVATE, PUBLIC } visibility;
} Function;

// Where the next statement goes. Restoring a copy forgets the values defined since.
typedef struct Scope {
  uint32_t tensors, buffers, scalars, counters;
  uint32_t frozen; // This many buffers are read-only, since other code runs at the same time.
  int depth, loops;
  bool pure;
  bool must_finish; // A free or a wait is still to come, so no block may leave the region.
  Text exit;        // The op that leaves the region, if the region may have several blocks.
  const Group *exit_values;
} Scope;

typedef struct Generator Generator;

typedef struct Statement {
  // Writes ops that use `subject`. An UPDATES statement returns a tensor of the subject's type.
  // One on a buffer may return any buffer, or NULL.
  const Var *(*write)(Generator *g, const Var *subject);
  int weight;
  enum {
    UPDATES = 1 << 0,
    EXACT = 1 << 1,  // The subject must not be loose.
    NESTS = 1 << 2,  // Holds statements.
    BLOCKS = 1 << 3, // Adds blocks to the region.
    EFFECT = 1 << 4,
    WRITES = 1 << 5,     // The subject must not be read-only.
    CONTIGUOUS = 1 << 6, // It must be PLAIN.
    OF_RANK_1 = 1 << 7,  // It must have one dimension, and not be loose.
    ALLOCATES = 1 << 8,  // Makes a buffer that it does not free.
  } traits;
  enum { ON_TENSOR, ON_BUFFER, ON_BOX, ON_ANY } subject;
  Features needs;
} Statement;

// Each ends with a row of weight 0.
extern const Statement tensor_statements[], control_statements[], rare_tensor_statements[],
    buffer_statements[], access_statements[], escape_statements[], free_statements[],
    object_statements[], result_statements[], conversion_statements[], parallel_statements[],
    task_statements[], dma_statements[], in_place_statements[], crowd_statements[];

struct Generator {
  Arena *arena;
  Writer out;
  uint64_t random;
  Features features;
  Writer symbols;   // Functions and globals that statements ask for. They end the module.
  StrMap externals; // By kind and signature.
  int names, budget;
  int matrix_percent, hidden_percent;
  VEC(const Statement *) menu; // Each as often as its weight in this program.
  const Var **tensors, **buffers;
  Text *scalars;
  Counter *counters;
  Scope scope;
  Function functions[MAX_FUNCTIONS]; // The first is @main.
  int function_count, current, recursions;
  Shape globals[MAX_GLOBALS];
  Roots next_root, dead; // Of the current function.
  Shape boxed;           // What the innermost box holds.
  int box_slots;         // 0 for boxes of rank 0.
};

// generate.c

static inline bool has(const Generator *g, Features all) {
  return (g->features & all) == all;
}

int below(Generator *g, int limit);
bool chance(Generator *g, int percent);
Text text(Generator *g, const char *format, ...) PRINTF_LIKE(2);
void line(Generator *g, const char *format, ...) PRINTF_LIKE(2);
Text new_name(Generator *g);

// Writes "%name = ..." and returns the name.
Text assign(Generator *g, const char *format, ...) PRINTF_LIKE(2);

// Writes lines in which $0 to $9 stand for the texts, and names that start with %_ are new. Returns
// the name that %_r has.
#define SNIPPET(g, lines, ...) write_snippet(g, lines, (const Text[]){__VA_ARGS__})
Text write_snippet(Generator *g, Text lines, const Text *texts);

Shape random_shape(Generator *g);
Shape static_shape(Shape shape);
Shape loosened(Shape shape);
Text shaped_type(Generator *g, Text kind, Shape shape, Text element);
Text tensor_type(Generator *g, Shape shape);
Text hidden_sizes(Generator *g, Shape shape);
Text dense_literal(Generator *g, Shape shape);

// A value that is not yet in scope; `declare` puts it there. `like` keeps the slice it came from.
Var *new_var(Generator *g, Shape shape);
Var *var_like(Generator *g, const Var *model);
Var *var_named(Generator *g, Text name, Shape shape);
const Var *other_var(Generator *g, Text name, Text type); // Only for operands of a helper.
const Var *declare(Generator *g, const Var *var);
void declare_scalar(Generator *g, Text name);
void declare_counter(Generator *g, Text name, int max);

// Values for operands. These may write ops, so they come before the line that uses them.
const Var *any_tensor(Generator *g);
const Var *any_value(Generator *g);
const Var *value_of(Generator *g, Shape shape);
const Var *converted(Generator *g, const Var *var, Shape shape); // `var` is at least as large.
const Var *fresh_tensor(Generator *g, Shape shape);
Text any_scalar(Generator *g);
Text index_up_to(Generator *g, int max);
Text indices_in(Generator *g, Shape shape);
Text any_condition(Generator *g);
Text element_of(Generator *g, const Var *var); // Of a tensor, a buffer or what a box holds.
Text combined(Generator *g, Text a, Text b);
int recent_or_old(Generator *g, uint32_t count);

// Prints the i32 where that is allowed, and otherwise leaves it for later statements.
void observe(Generator *g, Text scalar);

// "[offsets] [sizes] [strides]" of a part that fits in the whole.
bool shape_fits(Shape part, Shape whole);
Text random_slice(Generator *g, Shape part, Shape whole);
const Var *extract_slice(Generator *g, const Var *whole, Shape part, Text slice);

void write_statements(Generator *g, int count);
const Var *updated(Generator *g, const Var *subject);
const Var *write_print(Generator *g, const Var *subject);

// Writes some statements that stand between an op and the one that must follow it.
void write_meanwhile(Generator *g);
const Var *updated_meanwhile(Generator *g, const Var *subject);

// control.c

// Returns the scope to go back to.
Scope enter(Generator *g, bool new_region, bool loop);
const Var *write_forall(Generator *g, const Var *subject);
void write_function(Generator *g, int index);

// buffers.c

Text buffer_type(Generator *g, Shape shape);
Shape random_buffer_shape(Generator *g);
Shape plain_shape(Shape shape); // Of a new buffer of that size.
Shape content_shape(Generator *g, Shape box);
Roots new_root(Generator *g);
bool is_usable(const Generator *g, const Var *buffer);

const Var *any_buffer(Generator *g); // Or a box.
const Var *buffer_of(Generator *g, Shape shape);
bool buffer_fits(Shape wanted, Shape given);
const Var *converted_buffer(Generator *g, const Var *var, Shape shape);

// These are not put in scope. The first has no contents, and the others have some.
Var *allocate(Generator *g, Text op, Shape shape);
Var *new_buffer(Generator *g, Shape shape);
void initialize(Generator *g, const Var *buffer);

// A new buffer with no contents. Ending it frees it, or else puts it in scope.
const Var *begin_temporary(Generator *g, Shape shape);
const Var *end_temporary(Generator *g, const Var *temporary);

void fill_buffer(Generator *g, const Var *buffer, Text scalar);
void observe_buffer(Generator *g, const Var *buffer); // Every element.
Text box_slot(Generator *g);
const Var *load_from_box(Generator *g, const Var *box); // Not put in scope.
void store_in_box(Generator *g, const Var *value, const Var *box);

// Allocates, writes and reads a buffer that could take the place of a dead one of that shape.
void write_decoy(Generator *g, Shape shape);

// From here to the end of the scope, the buffers that there are so far may only be read.
void freeze(Generator *g);

// helpers.c

// Something that a statement does, in place or in a function of its own.
typedef struct Action {
  Text (*write)(Generator *g, const struct Action *action); // Returns the result's name.
  Text result_type;                                         // NULL for none.
  bool may_be_public;
  Group operands;
  const Var *detail; // For `write` alone, such as a shape. It is not passed to a function.
} Action;

// The first calls a new function if the program has callees, and the second always. That may call
// further ones or itself, and hides where its buffers come from.
Text perform(Generator *g, Action action);
Text perform_in_callee(Generator *g, Action action);

// The same buffer under another name, by way of selects, loops, casts, calls or a box.
const Var *disguised(Generator *g, const Var *buffer);
Text opaque_true(Generator *g);

// Between the two, text goes into a function that has %n and the constants, and nothing in scope.
// `head` is what follows "func.func".
typedef struct Helper Helper;
Helper *begin_helper(Generator *g);
void end_helper(Generator *g, const Helper *helper, Text head);
Text new_symbol(Generator *g, Text stem);
void write_symbol(Generator *g, Text definition);

// The name of a function in host.c, declared with this signature.
Text external(Generator *g, Text kind, Text signature);

#endif
