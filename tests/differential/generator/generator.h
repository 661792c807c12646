// What the files of the generator share. So that a seed gives one program under every compiler, no
// call has two arguments that draw random numbers or write text.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATOR_GENERATOR_H

#include "core/support/writer.h"
#include "tests/differential/random.h"

enum { MAX_SIZE = 8, MAX_GROUP = 3, MAX_FUNCTIONS = 4, MAX_GLOBALS = 2, MAX_FUEL = 2 };
enum { MAX_IN_SCOPE = 512 };

typedef const char *Text;

// Of a tensor of i32, of rank 1 or 2.
typedef struct Shape {
  int rank, sizes[2];
  bool hidden[2]; // The type has a '?' there.
  bool loose;     // All sizes are hidden, and may be larger at run time.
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
} Function;

// Where the next statement goes. Restoring a copy forgets the values defined since.
typedef struct Scope {
  uint32_t tensors, scalars, counters;
  int depth, loops;
  bool pure;
  Text exit; // The op that leaves the region, if the region may have several blocks.
  const Group *exit_values;
} Scope;

typedef struct Generator Generator;

typedef struct Statement {
  // Writes ops that use `subject`. An UPDATES statement returns a tensor of the subject's type.
  const Var *(*write)(Generator *g, const Var *subject);
  int weight;
  enum {
    UPDATES = 1 << 0,
    EXACT = 1 << 1,  // The subject must not be loose.
    NESTS = 1 << 2,  // Holds statements.
    BLOCKS = 1 << 3, // Adds blocks to the region.
    EFFECT = 1 << 4,
  } traits;
} Statement;

// Each ends with a row of weight 0.
extern const Statement data_statements[], control_statements[];

struct Generator {
  Arena *arena;
  Writer out;
  uint64_t random;
  int names, budget;
  int matrix_percent, hidden_percent;
  VEC(const Statement *) menu; // Each as often as its weight in this program.
  const Var **tensors;
  Text *scalars;
  Counter *counters;
  Scope scope;
  Function functions[MAX_FUNCTIONS]; // The first is @main.
  int function_count, current, recursions;
  Shape globals[MAX_GLOBALS];
};

int below(Generator *g, int limit);
bool chance(Generator *g, int percent);
Text text(Generator *g, const char *format, ...) PRINTF_LIKE(2);
void line(Generator *g, const char *format, ...) PRINTF_LIKE(2);
Text new_name(Generator *g);

// Writes "%name = ..." and returns the name.
Text assign(Generator *g, const char *format, ...) PRINTF_LIKE(2);

Shape random_shape(Generator *g);
Shape static_shape(Shape shape);
Shape loosened(Shape shape);
Text shaped_type(Generator *g, Text kind, Shape shape, Text element);
Text tensor_type(Generator *g, Shape shape);
Text hidden_sizes(Generator *g, Shape shape);
Text dense_literal(Generator *g, Shape shape);

// A tensor that is not yet in scope; `declare` puts it there. `like` keeps the slice it came from.
Var *new_var(Generator *g, Shape shape);
Var *var_like(Generator *g, const Var *model);
const Var *declare(Generator *g, const Var *var);
void declare_scalar(Generator *g, Text name);
void declare_counter(Generator *g, Text name, int max);

// Values for operands. These may write ops, so they come before the line that uses them.
const Var *any_tensor(Generator *g);
const Var *tensor_of(Generator *g, Shape shape);
const Var *converted(Generator *g, const Var *var, Shape shape); // `var` is at least as large.
const Var *fresh_tensor(Generator *g, Shape shape);
Text any_scalar(Generator *g);
Text index_up_to(Generator *g, int max);
Text indices_in(Generator *g, Shape shape);
Text any_condition(Generator *g);

// "[offsets] [sizes] [strides]" of a part that fits in the whole.
bool shape_fits(Shape part, Shape whole);
Text random_slice(Generator *g, Shape part, Shape whole);
const Var *extract_slice(Generator *g, const Var *whole, Shape part, Text slice);

void write_statements(Generator *g, int count);
const Var *updated(Generator *g, const Var *subject);
const Var *write_print(Generator *g, const Var *subject);
void write_function(Generator *g, int index);

#endif
