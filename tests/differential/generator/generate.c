// The generator's names, types and scopes, and how it chooses operands and statements.
#include "tests/differential/generator/features.h"

#include "tests/differential/generator/generator.h"

enum { MAX_DEPTH = 3 };

int below(Generator *g, int limit) {
  return (int)random_below(&g->random, (uint32_t)limit);
}

bool chance(Generator *g, int percent) {
  return below(g, 100) < percent;
}

#define FORMATTED(result, g, format)                                                               \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  Text result = str_vformat((g)->arena, format, arguments).data;                                   \
  va_end(arguments)

Text text(Generator *g, const char *format, ...) {
  FORMATTED(result, g, format);
  return result;
}

void line(Generator *g, const char *format, ...) {
  FORMATTED(result, g, format);
  write_text(&g->out, result);
  write_char(&g->out, '\n');
}

Text new_name(Generator *g) {
  return text(g, "%%v%d", g->names++);
}

Text assign(Generator *g, const char *format, ...) {
  FORMATTED(op, g, format);
  Text name = new_name(g);
  line(g, "%s = %s", name, op);
  return name;
}

// Shapes

Shape random_shape(Generator *g) {
  static const int sizes[] = {4, 4, 4, 4, 2, 2, 3, 8};
  Shape shape = {.rank = 1 + chance(g, g->matrix_percent)};
  for (int dim = 0; dim < shape.rank; dim++) {
    shape.sizes[dim] = sizes[below(g, (int)COUNT_OF(sizes) + 1 - shape.rank)];
    shape.hidden[dim] = chance(g, g->hidden_percent);
  }
  return shape;
}

Shape static_shape(Shape shape) {
  return (Shape){shape.rank, {shape.sizes[0], shape.sizes[1]}};
}

Shape loosened(Shape shape) {
  return (Shape){shape.rank, {shape.sizes[0], shape.sizes[1]}, {true, shape.rank == 2}, true};
}

Text shaped_type(Generator *g, Text kind, Shape shape, Text element) {
  char sizes[] = "?x?x";
  for (int dim = 0; dim < shape.rank; dim++)
    if (!shape.hidden[dim])
      sizes[2 * dim] = (char)('0' + shape.sizes[dim]);
  return text(g, "%s<%.*s%s>", kind, 2 * shape.rank, sizes, element);
}

Text tensor_type(Generator *g, Shape shape) {
  return shaped_type(g, "tensor", shape, "i32");
}

static Text joined(Generator *g, Text list, Text item) {
  return *list ? text(g, "%s, %s", list, item) : item;
}

Text hidden_sizes(Generator *g, Shape shape) {
  Text list = "";
  for (int dim = 0; dim < shape.rank; dim++)
    if (shape.hidden[dim])
      list = joined(g, list, text(g, "%%c%d", shape.sizes[dim]));
  return list;
}

Text dense_literal(Generator *g, Shape shape) {
  // Few starts, so that equal constants meet.
  int next = 100 * (1 + below(g, 6));
  if (chance(g, 15))
    return text(g, "dense<%d>", next);
  Writer out = {g->arena};
  for (int row = 0; row < (shape.rank == 2 ? shape.sizes[0] : 1); row++) {
    for (int column = 0; column < shape.sizes[shape.rank - 1]; column++) {
      write_text(&out, column ? ", " : row ? "], [" : "[");
      write_int(&out, next++);
    }
  }
  return text(g, shape.rank == 2 ? "dense<[%s]]>" : "dense<%s]>", writer_result(&out).data);
}

// Scopes

Var *new_var(Generator *g, Shape shape) {
  Var *var = ARENA_NEW(g->arena, Var);
  *var = (Var){new_name(g), tensor_type(g, shape), shape};
  return var;
}

Var *var_like(Generator *g, const Var *model) {
  Var *var = arena_copy(g->arena, model, sizeof *model);
  var->name = new_name(g);
  return var;
}

const Var *declare(Generator *g, const Var *var) {
  if (g->scope.tensors < MAX_IN_SCOPE)
    g->tensors[g->scope.tensors++] = var;
  return var;
}

void declare_scalar(Generator *g, Text name) {
  if (g->scope.scalars < MAX_IN_SCOPE)
    g->scalars[g->scope.scalars++] = name;
}

void declare_counter(Generator *g, Text name, int max) {
  if (g->scope.counters < MAX_IN_SCOPE)
    g->counters[g->scope.counters++] = (Counter){name, max};
}

// Operands

// As often one of the last few as any.
static int recent_or_old(Generator *g, uint32_t count) {
  return (int)count - 1 - below(g, count > 3 && chance(g, 50) ? 3 : (int)count);
}

const Var *any_tensor(Generator *g) {
  return g->scope.tensors ? g->tensors[recent_or_old(g, g->scope.tensors)]
                          : fresh_tensor(g, random_shape(g));
}

static bool same_sizes(Shape a, Shape b) {
  return a.rank == b.rank && a.sizes[0] == b.sizes[0] && (a.rank == 1 || a.sizes[1] == b.sizes[1]);
}

bool shape_fits(Shape part, Shape whole) {
  if (part.rank < whole.rank)
    return part.sizes[0] <= whole.sizes[0] || part.sizes[0] <= whole.sizes[1];
  return part.rank == whole.rank && part.sizes[0] <= whole.sizes[0] &&
         (part.rank == 1 || part.sizes[1] <= whole.sizes[1]);
}

const Var *converted(Generator *g, const Var *var, Shape shape) {
  bool whole = shape.loose ? var->shape.rank == shape.rank
                           : !var->shape.loose && same_sizes(var->shape, shape);
  if (!whole) {
    shape.loose = false;
    return extract_slice(g, var, shape, random_slice(g, shape, var->shape));
  }
  Text type = tensor_type(g, shape);
  if (strcmp(type, var->type) == 0)
    return var;
  Var *cast = var_like(g, var);
  cast->type = type;
  memcpy(cast->shape.hidden, shape.hidden, sizeof shape.hidden);
  line(g, "%s = tensor.cast %s : %s to %s", cast->name, var->name, var->type, type);
  return declare(g, cast);
}

const Var *tensor_of(Generator *g, Shape shape) {
  for (int tries = 0; g->scope.tensors && tries < 7; tries++) {
    const Var *var = any_tensor(g);
    if (tries < 4 && !shape.loose ? same_sizes(shape, var->shape) : shape_fits(shape, var->shape))
      return converted(g, var, shape);
  }
  shape.loose = false;
  return fresh_tensor(g, shape);
}

Text any_scalar(Generator *g) {
  if (g->scope.scalars && chance(g, 50))
    return g->scalars[recent_or_old(g, g->scope.scalars)];
  return assign(g, "arith.constant %d : i32", 1 + below(g, 99));
}

Text index_up_to(Generator *g, int max) {
  if (chance(g, 50))
    return text(g, "%%c%d", below(g, max + 1));
  Counter counter = g->counters[recent_or_old(g, g->scope.counters)];
  if (counter.max < max && chance(g, 30))
    return assign(g, "arith.addi %s, %%c1 : index", counter.name);
  if (counter.max <= max)
    return counter.name;
  return assign(g, "arith.remsi %s, %%c%d : index", counter.name, max + 1);
}

Text indices_in(Generator *g, Shape shape) {
  Text list = "";
  for (int dim = 0; dim < shape.rank; dim++)
    list = joined(g, list, index_up_to(g, shape.sizes[dim] - 1));
  return list;
}

Text any_condition(Generator *g) {
  Text counter = g->counters[recent_or_old(g, g->scope.counters)].name;
  Text predicate = chance(g, 50) ? "eq" : "ne";
  return assign(g, "arith.cmpi %s, %s, %%c%d : index", predicate, counter, below(g, 2));
}

Text random_slice(Generator *g, Shape part, Shape whole) {
  if (part.rank < whole.rank) {
    int kept = below(g, 2);
    kept = part.sizes[0] <= whole.sizes[kept] ? kept : !kept;
    Shape full = {2, {1, 1}};
    full.sizes[kept] = part.sizes[0];
    full.hidden[kept] = part.hidden[0];
    part = full;
  }
  Text offsets = "", sizes = "", strides = "";
  for (int dim = 0; dim < whole.rank; dim++) {
    int size = part.sizes[dim], stride = 1 + (2 * size - 2 < whole.sizes[dim] && chance(g, 25));
    int room = whole.sizes[dim] - 1 - (size - 1) * stride;
    offsets = joined(g, offsets,
                     chance(g, 35) ? index_up_to(g, room) : text(g, "%d", below(g, room + 1)));
    sizes = joined(g, sizes, text(g, "%s%d", part.hidden[dim] ? "%c" : "", size));
    strides = joined(g, strides, text(g, "%s%d", chance(g, 8) ? "%c" : "", stride));
  }
  return text(g, "[%s] [%s] [%s]", offsets, sizes, strides);
}

const Var *extract_slice(Generator *g, const Var *whole, Shape part, Text slice) {
  Var *var = new_var(g, part);
  var->whole = whole;
  var->slice = slice;
  line(g, "%s = tensor.extract_slice %s%s : %s to %s", var->name, whole->name, slice, whole->type,
       var->type);
  return declare(g, var);
}

// Statements

// Returns NULL if no statement that has the wanted traits is allowed here.
static const Var *write_statement(Generator *g, const Var *subject, unsigned wanted) {
  unsigned barred = (g->scope.depth >= MAX_DEPTH || g->budget <= 0 ? NESTS : 0U) |
                    (g->scope.exit ? 0U : BLOCKS) | (g->scope.pure ? EFFECT : 0U);
  for (int tries = 0; tries < 16; tries++) {
    const Statement *statement = g->menu.items[below(g, (int)g->menu.count)];
    if ((statement->traits & barred) || (statement->traits & wanted) != wanted)
      continue;
    g->budget--;
    Shape exact = subject->shape;
    exact.loose = false;
    return statement->write(g, statement->traits & EXACT ? converted(g, subject, exact) : subject);
  }
  return NULL;
}

void write_statements(Generator *g, int count) {
  for (int i = 0; i < count && g->budget > 0; i++)
    write_statement(g, any_tensor(g), 0);
}

const Var *updated(Generator *g, const Var *subject) {
  const Var *result = write_statement(g, subject, UPDATES);
  return result ? result : subject;
}

// Each program leaves out about half of the kinds of statement, so that rare mixes come up.
static void choose_menu(Generator *g) {
  const Statement *const tables[] = {data_statements, control_statements};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const Statement *row = tables[i]; row->weight; row++)
      for (int n = row == data_statements || chance(g, 50) ? row->weight : 0; n > 0; n--)
        VEC_PUSH(g->arena, &g->menu, row);
}

static Group random_group(Generator *g, const Group *models) {
  Group group = {1 + below(g, MAX_GROUP)};
  for (int i = 0; i < group.count; i++) {
    Shape shape =
        models && chance(g, 70) ? models->items[below(g, models->count)]->shape : random_shape(g);
    group.items[i] = new_var(g, chance(g, g->hidden_percent / 2) ? loosened(shape) : shape);
  }
  return group;
}

Str generate_program(Arena *arena, uint64_t seed) {
  Generator generator = {arena, {arena}, hash_mix(1, seed)}, *g = &generator;
  g->tensors = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->tensors);
  g->scalars = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->scalars);
  g->counters = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->counters);
  g->matrix_percent = 35 * below(g, 3);
  g->hidden_percent = chance(g, 40) ? 35 : 0;
  choose_menu(g);
  for (int i = 0; i < MAX_GLOBALS; i++) {
    g->globals[i] = static_shape(random_shape(g));
    Text type = tensor_type(g, g->globals[i]);
    line(g, "ml_program.global private mutable @g%d(%s : %s) : %s", i,
         dense_literal(g, g->globals[i]), type, type);
  }
  g->function_count = 1 + below(g, MAX_FUNCTIONS);
  for (int i = 1; i < g->function_count; i++) {
    Function *function = &g->functions[i];
    function->arguments = random_group(g, i > 1 ? &g->functions[i - 1].arguments : NULL);
    function->results = random_group(g, &function->arguments);
    function->pure = chance(g, 30);
  }
  for (int i = 0; i < g->function_count; i++)
    write_function(g, i);
  return writer_result(&g->out);
}

Str generate_with(Arena *arena, uint64_t seed, Features features) {
  return (features & HAS(COPIES) ? generate_copies : generate_program)(arena, seed);
}
