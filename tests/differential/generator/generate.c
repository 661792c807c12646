// The generator's names, types and scopes, and how it chooses operands and statements.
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

Text write_snippet(Generator *g, Text lines, const Text *texts) {
  Text prefix = text(g, "%%s%d", g->names++);
  for (const char *at = lines; *at; at++) {
    if (at[0] == '$')
      write_text(&g->out, texts[*++at - '0']);
    else if (at[0] == '%' && at[1] == '_' && at++)
      write_text(&g->out, prefix);
    else
      write_char(&g->out, *at);
  }
  write_char(&g->out, '\n');
  return text(g, "%sr", prefix);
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

Var *var_named(Generator *g, Text name, Shape shape) {
  Var *var = ARENA_NEW(g->arena, Var);
  *var = (Var){name, shape.form == TENSOR ? tensor_type(g, shape) : buffer_type(g, shape), shape};
  return var;
}

Var *new_var(Generator *g, Shape shape) {
  return var_named(g, new_name(g), shape);
}

const Var *other_var(Generator *g, Text name, Text type) {
  return arena_copy(g->arena, &(Var){name, type}, sizeof(Var));
}

Var *var_like(Generator *g, const Var *model) {
  Var *var = arena_copy(g->arena, model, sizeof *model);
  var->name = new_name(g);
  return var;
}

const Var *declare(Generator *g, const Var *var) {
  uint32_t *count = var->shape.form == TENSOR ? &g->scope.tensors : &g->scope.buffers;
  if (*count < MAX_IN_SCOPE)
    (var->shape.form == TENSOR ? g->tensors : g->buffers)[(*count)++] = var;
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
int recent_or_old(Generator *g, uint32_t count) {
  return (int)count - 1 - below(g, count > 3 && chance(g, 50) ? 3 : (int)count);
}

const Var *any_tensor(Generator *g) {
  return g->scope.tensors ? g->tensors[recent_or_old(g, g->scope.tensors)]
                          : fresh_tensor(g, random_shape(g));
}

const Var *any_value(Generator *g) {
  bool is_buffer = has(g, HAS(BUFFERS)) && (!has(g, HAS(TENSORS)) || chance(g, 55));
  return is_buffer ? any_buffer(g) : any_tensor(g);
}

static bool same_sizes(Shape a, Shape b) {
  return a.rank == b.rank && a.sizes[0] == b.sizes[0] && (a.rank == 1 || a.sizes[1] == b.sizes[1]);
}

bool shape_fits(Shape part, Shape whole) {
  if (part.form != TENSOR || whole.form != TENSOR)
    return buffer_fits(part, whole);
  if (part.rank < whole.rank)
    return part.sizes[0] <= whole.sizes[0] || part.sizes[0] <= whole.sizes[1];
  return part.rank == whole.rank && part.sizes[0] <= whole.sizes[0] &&
         (part.rank == 1 || part.sizes[1] <= whole.sizes[1]);
}

const Var *converted(Generator *g, const Var *var, Shape shape) {
  if (shape.form != TENSOR)
    return converted_buffer(g, var, shape);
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

const Var *value_of(Generator *g, Shape shape) {
  if (shape.form != TENSOR)
    return buffer_of(g, shape);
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

Text element_of(Generator *g, const Var *var) {
  while (var->shape.boxes)
    var = load_from_box(g, var);
  return assign(g, "%s %s[%s] : %s", var->shape.form == TENSOR ? "tensor.extract" : "memref.load",
                var->name, indices_in(g, var->shape), var->type);
}

Text combined(Generator *g, Text a, Text b) {
  return assign(g, "arith.subi %s, %s : i32", assign(g, "arith.addi %s, %s : i32", a, a), b);
}

void observe(Generator *g, Text scalar) {
  if (g->scope.pure)
    declare_scalar(g, scalar);
  else
    line(g, "vector.print %s : i32", scalar);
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

static bool suits(const Statement *statement, Shape shape, unsigned wanted) {
  if (shape.form == TENSOR)
    return (statement->subject == ON_TENSOR || statement->subject == ON_ANY) &&
           (statement->traits & wanted) == wanted;
  return statement->subject == ON_ANY || statement->subject == (shape.boxes ? ON_BOX : ON_BUFFER);
}

// The subject, or else a value like it that the statement can take.
static const Var *adapted(Generator *g, const Statement *statement, const Var *subject) {
  Shape shape = subject->shape;
  shape.loose &= !(statement->traits & (EXACT | OF_RANK_1));
  if (shape.form == TENSOR && (statement->traits & OF_RANK_1))
    shape = (Shape){1, {shape.sizes[shape.rank - 1]}, {shape.hidden[shape.rank - 1]}};
  if (shape.form == TENSOR)
    return statement->traits & (EXACT | OF_RANK_1) ? converted(g, subject, shape) : subject;
  if (statement->traits & WRITES)
    shape.roots &= ~(Roots)READ_ONLY;
  if (statement->traits & CONTIGUOUS)
    shape.form = PLAIN;
  return shape_fits(shape, subject->shape) ? subject : value_of(g, shape);
}

// Returns NULL if no statement that has the wanted traits is allowed here.
static const Var *write_statement(Generator *g, const Var *subject, unsigned wanted) {
  unsigned barred = (g->scope.depth >= MAX_DEPTH || g->budget <= 0 ? NESTS : 0U) |
                    (g->scope.exit ? 0U : BLOCKS) | (g->scope.pure ? EFFECT : 0U);
  for (int tries = 0; tries < 16; tries++) {
    const Statement *statement = g->menu.items[below(g, (int)g->menu.count)];
    if ((statement->traits & barred) || !suits(statement, subject->shape, wanted))
      continue;
    g->budget--;
    const Var *result = statement->write(g, adapted(g, statement, subject));
    if (subject->shape.form == TENSOR && !(statement->traits & OF_RANK_1))
      return result;
    bool can_follow =
        wanted && result && is_usable(g, result) && shape_fits(subject->shape, result->shape);
    return can_follow ? converted(g, result, subject->shape) : NULL;
  }
  return NULL;
}

void write_statements(Generator *g, int count) {
  for (int i = 0; i < count && g->budget > 0; i++)
    write_statement(g, any_value(g), 0);
}

void write_meanwhile(Generator *g) {
  bool must_finish = g->scope.must_finish;
  g->scope.must_finish = true;
  g->scope.depth++;
  write_statements(g, below(g, 3));
  g->scope.depth--;
  g->scope.must_finish = must_finish;
}

const Var *updated(Generator *g, const Var *subject) {
  const Var *result = write_statement(g, subject, UPDATES);
  return result ? result : subject;
}

const Var *updated_meanwhile(Generator *g, const Var *subject) {
  bool must_finish = g->scope.must_finish;
  g->scope.must_finish = true;
  g->scope.depth++;
  const Var *result = updated(g, subject);
  g->scope.depth--;
  g->scope.must_finish = must_finish;
  return result;
}

// Programs

// Each program leaves out about half of the common kinds of statement, so that rare mixes come up.
static void choose_menu(Generator *g) {
  const struct {
    const Statement *rows;
    Features needs;
    bool are_common;
  } tables[] = {
      {tensor_statements, HAS(TENSORS), true},
      {control_statements, 0, true},
      {buffer_statements, HAS(BUFFERS), true},
      {rare_tensor_statements, HAS(TENSORS)},
      {access_statements, HAS(ACCESSES)},
      {escape_statements, HAS(BUFFERS)},
      {free_statements, HAS(BUFFERS)},
      {object_statements, HAS(BUFFERS)},
      {result_statements, HAS(BUFFERS)},
      {conversion_statements, HAS(TENSORS)},
      {parallel_statements, HAS(PARALLEL)},
      {task_statements, HAS(BUFFERS)},
      {dma_statements, HAS(DMA)},
      {in_place_statements, HAS(IN_PLACE)},
      {crowd_statements, HAS(CROWDS)},
  };
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const Statement *row = tables[i].rows; row->weight; row++) {
      if (!has(g, tables[i].needs | row->needs) ||
          (row->subject == ON_TENSOR && !has(g, HAS(TENSORS))) ||
          ((row->traits & ALLOCATES) && has(g, HAS(ALL_FREES))))
        continue;
      bool is_certain =
          !tables[i].are_common || row->needs || (row == tables[i].rows && tables[i].needs);
      for (int n = is_certain || chance(g, 50) ? row->weight : 0; n > 0; n--)
        VEC_PUSH(g->arena, &g->menu, row);
    }
}

static Shape random_parameter(Generator *g) {
  if (!has(g, HAS(BUFFERS)) || (has(g, HAS(TENSORS)) && chance(g, 50)))
    return random_shape(g);
  Shape shape = random_buffer_shape(g);
  shape.roots = PARAMETER;
  shape.holds = shape.boxes ? PARAMETER : 0;
  return shape;
}

static Group random_group(Generator *g, const Group *models) {
  Group group = {1 + below(g, MAX_GROUP)};
  for (int i = 0; i < group.count; i++) {
    Shape shape = models && chance(g, 70) ? models->items[below(g, models->count)]->shape
                                          : random_parameter(g);
    bool loosens = chance(g, g->hidden_percent / 2) && shape.form == TENSOR;
    group.items[i] = new_var(g, loosens ? loosened(shape) : shape);
  }
  return group;
}

// In at least that many boxes.
static bool has_buffers(const Group *group, int boxes) {
  for (int i = 0; i < MAX_GROUP && group->items[i]; i++)
    if (group->items[i]->shape.form != TENSOR && group->items[i]->shape.boxes >= boxes)
      return true;
  return false;
}

// A caller from outside frees each result of a public function, and knows of no other buffer that
// the function allocates. So such a function returns only new buffers, and gets no boxes.
static void choose_visibility(Generator *g, Function *function) {
  bool has_boxes = has_buffers(&function->arguments, 1) || has_buffers(&function->results, 1);
  if (!has_boxes && !has_buffers(&function->results, 0))
    return;
  function->visibility = has_boxes || has(g, HAS(ALL_FREES)) || chance(g, 75) ? PRIVATE : PUBLIC;
  for (int i = 0; i < function->results.count && function->visibility == PUBLIC; i++) {
    Shape shape = function->results.items[i]->shape;
    shape.unique = shape.form != TENSOR;
    function->results.items[i] = new_var(g, shape);
  }
}

static void write_tensor_globals(Generator *g) {
  for (int i = 0; i < MAX_GLOBALS; i++) {
    g->globals[i] = static_shape(random_shape(g));
    Text type = tensor_type(g, g->globals[i]);
    line(g, "ml_program.global private mutable @g%d(%s : %s) : %s", i,
         dense_literal(g, g->globals[i]), type, type);
  }
}

Str generate_with(Arena *arena, uint64_t seed, Features features) {
  if (features & HAS(COPIES))
    return generate_copies(arena, seed);
  if (features & HAS(WIDE))
    return generate_wide(arena, seed);
  if (features & HAS(MIXTURES))
    return generate_mixture(arena, seed);
  if (features & HAS(OWNERSHIP))
    return generate_ownership(arena, seed);
  if (features & HAS(NESTS))
    return generate_nests(arena, seed, features);
  Generator generator = {arena, {arena}, hash_mix(1, seed), features, {arena}}, *g = &generator;
  g->tensors = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->tensors);
  g->buffers = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->buffers);
  g->scalars = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->scalars);
  g->counters = arena_alloc_raw(arena, MAX_IN_SCOPE * sizeof *g->counters);
  g->matrix_percent = 35 * below(g, 3);
  g->hidden_percent = chance(g, 40) ? 35 : 0;
  choose_menu(g);
  if (has(g, HAS(TENSORS)))
    write_tensor_globals(g);
  if (has(g, HAS(BOXES))) {
    g->boxed = random_buffer_shape(g);
    g->box_slots = below(g, 3);
  }
  g->function_count = 1 + below(g, MAX_FUNCTIONS - has(g, HAS(BUFFERS)));
  for (int i = 1; i < g->function_count; i++) {
    Function *function = &g->functions[i];
    function->arguments = random_group(g, i > 1 ? &g->functions[i - 1].arguments : NULL);
    function->results = random_group(g, &function->arguments);
    function->pure = chance(g, 30);
    choose_visibility(g, function);
  }
  for (int i = 0; i < g->function_count; i++)
    write_function(g, i);
  write_str(&g->out, writer_result(&g->symbols));
  return writer_result(&g->out);
}

Str generate_program(Arena *arena, uint64_t seed) {
  return generate_with(arena, seed, HAS(TENSORS));
}
