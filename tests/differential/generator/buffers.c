// The generator's buffers: how it makes, picks and converts them, and the common statements on
// them. Two buffers may partly overlap, so an op that reads one and writes another has a new one on
// one side, unless both are PLAIN.
#include "tests/differential/generator/generator.h"

#define ANY_LAYOUT "strided<[?], offset: ?>"

// Shapes

static Text type_with_layout(Generator *g, Shape shape, Text layout) {
  return shaped_type(g, "memref", shape, layout ? text(g, "i32, %s", layout) : "i32");
}

Text buffer_type(Generator *g, Shape shape) {
  if (!shape.boxes)
    return type_with_layout(g, shape, shape.form == STRIDED ? ANY_LAYOUT : NULL);
  Text content = buffer_type(g, content_shape(g, shape));
  return g->box_slots ? text(g, "memref<%dx%s>", g->box_slots, content)
                      : text(g, "memref<%s>", content);
}

static Shape box_shape(Generator *g, int boxes) {
  Shape shape = plain_shape(g->boxed);
  shape.boxes = boxes;
  return shape;
}

Shape random_buffer_shape(Generator *g) {
  static const int sizes[] = {4, 4, 4, 4, 4, 2, 2, 3, 8};
  if (g->boxed.rank && chance(g, 60))
    return chance(g, 50) ? g->boxed : box_shape(g, 1 + chance(g, 20));
  Shape shape = {1, {sizes[below(g, COUNT_OF(sizes))]}};
  shape.hidden[0] = chance(g, g->hidden_percent);
  shape.form = chance(g, 30) ? STRIDED : PLAIN;
  return shape;
}

Shape plain_shape(Shape shape) {
  return (Shape){1, {shape.sizes[0]}, {shape.hidden[0]}, .form = PLAIN};
}

Shape content_shape(Generator *g, Shape box) {
  Shape shape = box.boxes > 1 ? box_shape(g, box.boxes - 1) : g->boxed;
  shape.roots = box.holds;
  shape.holds = shape.boxes ? box.holds : 0;
  return shape;
}

Roots new_root(Generator *g) {
  Roots root = g->next_root;
  g->next_root <<= 1;
  return root ? root : EXHAUSTED;
}

bool is_usable(const Generator *g, const Var *buffer) {
  return !((buffer->shape.roots | buffer->shape.holds) & g->dead);
}

// What a box may hold must be the same, or a store through one name would surprise the other.
bool buffer_fits(Shape wanted, Shape given) {
  if (wanted.form == TENSOR || given.form == TENSOR || wanted.unique ||
      wanted.boxes != given.boxes || wanted.holds != given.holds || (given.roots & ~wanted.roots))
    return false;
  return wanted.form == PLAIN ? given.form == PLAIN && given.sizes[0] == wanted.sizes[0]
                              : given.sizes[0] >= wanted.sizes[0];
}

// New buffers

Var *allocate(Generator *g, Text op, Shape shape) {
  Var *var = new_var(g, shape);
  line(g, "%s = %s(%s) : %s", var->name, op, shape.boxes ? "" : hidden_sizes(g, shape), var->type);
  return var;
}

void fill_buffer(Generator *g, const Var *buffer, Text scalar) {
  line(g, "linalg.fill ins(%s : i32) outs(%s : %s)", scalar, buffer->name, buffer->type);
}

static Text size_of(Generator *g, const Var *buffer) {
  return text(g, "%%c%d", buffer->shape.sizes[0]);
}

void initialize(Generator *g, const Var *buffer) {
  if (buffer->shape.boxes) {
    for (int slot = 0; slot == 0 || slot < g->box_slots; slot++) {
      const Var *content = value_of(g, content_shape(g, buffer->shape));
      line(g, "memref.store %s, %s[%s] : %s", content->name, buffer->name,
           g->box_slots ? text(g, "%%c%d", slot) : "", buffer->type);
    }
  } else if (chance(g, 60)) {
    fill_buffer(g, buffer, any_scalar(g));
  } else {
    SNIPPET(g,
            "scf.for %_i = %c0 to $2 step %c1 {\n"
            "%_x = arith.index_cast %_i : index to i32\n"
            "%_y = arith.addi %_x, $3 : i32\n"
            "memref.store %_y, $0[%_i] : $1\n"
            "}",
            buffer->name, buffer->type, size_of(g, buffer), any_scalar(g));
  }
}

Var *new_buffer(Generator *g, Shape shape) {
  Shape whole = shape.boxes ? shape : plain_shape(shape);
  whole.roots = 0;
  Var *var = allocate(g, "memref.alloc", whole);
  initialize(g, var);
  return var;
}

static const Var *new_global(Generator *g, Shape shape, bool is_constant) {
  shape = plain_shape(shape);
  shape.hidden[0] = false;
  shape.roots = is_constant ? READ_ONLY : 0;
  Text name = new_symbol(g, "global"), type = buffer_type(g, shape);
  write_symbol(g, text(g, "memref.global \"private\" %s%s : %s = %s",
                       is_constant ? "constant " : "", name, type, dense_literal(g, shape)));
  return var_named(g, assign(g, "memref.get_global %s : %s", name, type), shape);
}

static Text write_new(Generator *g, const Action *action) {
  return new_buffer(g, action->detail->shape)->name;
}

// A program that frees everything has only globals for buffers that may go anywhere.
static const Var *fresh_buffer(Generator *g, Shape shape) {
  Shape whole = shape.boxes ? shape : plain_shape(shape);
  whole.roots = 0;
  if (shape.form == STRIDED && chance(g, 40))
    whole.sizes[0] = shape.sizes[0] > 4 ? MAX_SIZE : 2 * shape.sizes[0];
  const Var *var = NULL;
  if (has(g, HAS(ALL_FREES))) {
    var = new_global(g, whole, false);
  } else if (!shape.boxes && chance(g, 15)) {
    Action action = {write_new, buffer_type(g, whole), true, .detail = new_var(g, whole)};
    var = var_named(g, perform(g, action), whole);
  } else {
    var = new_buffer(g, whole);
  }
  return converted_buffer(g, declare(g, var), shape);
}

const Var *begin_temporary(Generator *g, Shape shape) {
  shape = plain_shape(shape);
  if (has(g, HAS(ALL_FREES)) || (has(g, HAS(FREES)) && chance(g, 40)))
    shape.roots = new_root(g);
  return allocate(g, "memref.alloc", shape);
}

const Var *end_temporary(Generator *g, const Var *temporary) {
  if (!temporary->shape.roots)
    return declare(g, temporary);
  line(g, "memref.dealloc %s : %s", temporary->name, temporary->type);
  g->dead |= temporary->shape.roots;
  return NULL;
}

// Picking and converting

void freeze(Generator *g) {
  g->scope.frozen = g->scope.buffers;
  g->scope.pure = true;
}

// NULL if the one that it picks is dead.
static const Var *pick_buffer(Generator *g) {
  int position = recent_or_old(g, g->scope.buffers);
  const Var *var = g->buffers[position];
  if (!is_usable(g, var))
    return NULL;
  if ((uint32_t)position >= g->scope.frozen)
    return var;
  Shape shape = var->shape;
  shape.roots |= READ_ONLY;
  shape.holds |= shape.boxes ? READ_ONLY : 0;
  return var_named(g, var->name, shape);
}

const Var *any_buffer(Generator *g) {
  for (int tries = 0; g->scope.buffers && tries < 4; tries++) {
    const Var *var = pick_buffer(g);
    if (var)
      return var;
  }
  return fresh_buffer(g, random_buffer_shape(g));
}

const Var *buffer_of(Generator *g, Shape shape) {
  for (int tries = 0; g->scope.buffers && tries < 4; tries++) {
    const Var *var = pick_buffer(g);
    if (var && buffer_fits(shape, var->shape))
      return converted_buffer(g, var, shape);
  }
  return fresh_buffer(g, shape);
}

// A slice of a PLAIN buffer often has a static layout at first, which is then cast away.
static Text write_subview(Generator *g, const Var *whole, Shape part, int stride) {
  int room = whole->shape.sizes[0] - 1 - (part.sizes[0] - 1) * stride, offset = below(g, room + 1);
  Text size = text(g, "%s%d", part.hidden[0] ? "%c" : "", part.sizes[0]);
  Text type = buffer_type(g, part);
  if (chance(g, 40))
    return assign(g, "memref.subview %s[%s] [%s] [%%c%d] : %s to %s", whole->name,
                  index_up_to(g, room), size, stride, whole->type, type);
  Text layout = text(g, "strided<[%d], offset: %d>", stride, offset);
  if (whole->shape.form == STRIDED)
    layout = stride ? ANY_LAYOUT : "strided<[0], offset: ?>";
  Text exact = type_with_layout(g, part, layout);
  Text view = assign(g, "memref.subview %s[%d] [%s] [%d] : %s to %s", whole->name, offset, size,
                     stride, whole->type, exact);
  return strcmp(exact, type) == 0 ? view
                                  : assign(g, "memref.cast %s : %s to %s", view, exact, type);
}

const Var *converted_buffer(Generator *g, const Var *var, Shape shape) {
  shape.roots = var->shape.roots;
  shape.unique = false;
  Text type = buffer_type(g, shape), name = NULL;
  if (shape.sizes[0] < var->shape.sizes[0])
    name = write_subview(g, var, shape,
                         1 + (2 * shape.sizes[0] - 2 < var->shape.sizes[0] && chance(g, 30)));
  else if (strcmp(type, var->type) != 0)
    name = assign(g, "memref.cast %s : %s to %s", var->name, var->type, type);
  return name ? declare(g, var_named(g, name, shape)) : var;
}

// Boxes

Text box_slot(Generator *g) {
  return g->box_slots ? index_up_to(g, g->box_slots - 1) : "";
}

static Text constant_slot(Generator *g) {
  return g->box_slots ? text(g, "%d", below(g, g->box_slots)) : "";
}

const Var *load_from_box(Generator *g, const Var *box) {
  bool is_affine = chance(g, 25);
  Text slot = is_affine ? constant_slot(g) : box_slot(g);
  return var_named(
      g,
      assign(g, "%s.load %s[%s] : %s", is_affine ? "affine" : "memref", box->name, slot, box->type),
      content_shape(g, box->shape));
}

void store_in_box(Generator *g, const Var *value, const Var *box) {
  bool is_affine = chance(g, 25);
  Text slot = is_affine ? constant_slot(g) : box_slot(g);
  line(g, "%s.store %s, %s[%s] : %s", is_affine ? "affine" : "memref", value->name, box->name, slot,
       box->type);
}

// Reading

void observe_buffer(Generator *g, const Var *buffer) {
  while (buffer->shape.boxes)
    buffer = load_from_box(g, buffer);
  if (g->scope.pure)
    observe(g, element_of(g, buffer));
  else if (chance(g, 50))
    SNIPPET(g,
            "scf.for %_i = %c0 to $2 step %c1 {\n"
            "%_x = memref.load $0[%_i] : $1\n"
            "vector.print %_x : i32\n"
            "}",
            buffer->name, buffer->type, size_of(g, buffer));
  else
    SNIPPET(g, "%_v = vector.transfer_read $0[%c0], %pad : $1, $2\nvector.print %_v : $2",
            buffer->name, buffer->type,
            shaped_type(g, "vector", static_shape(buffer->shape), "i32"));
}

void write_decoy(Generator *g, Shape shape) {
  if (chance(g, 40))
    return;
  const Var *decoy = begin_temporary(g, shape);
  fill_buffer(g, decoy, any_scalar(g));
  observe(g, element_of(g, decoy));
  if (decoy->shape.roots)
    end_temporary(g, decoy);
}

// Statements

static const Var *write_store(Generator *g, const Var *subject) {
  Text scalar = any_scalar(g);
  if (chance(g, 25))
    line(g, "affine.store %s, %s[%d] : %s", scalar, subject->name,
         below(g, subject->shape.sizes[0]), subject->type);
  else
    line(g, "memref.store %s, %s[%s] : %s", scalar, subject->name, indices_in(g, subject->shape),
         subject->type);
  return subject;
}

static const Var *write_load(Generator *g, const Var *subject) {
  Text element = element_of(g, subject);
  declare_scalar(g, element);
  observe(g, element);
  return subject;
}

static const Var *write_observe(Generator *g, const Var *subject) {
  observe_buffer(g, subject);
  return subject;
}

static const Var *write_fill(Generator *g, const Var *subject) {
  fill_buffer(g, subject, any_scalar(g));
  return subject;
}

static const Var *write_fresh(Generator *g, const Var *subject) {
  return fresh_buffer(g, chance(g, 50) ? subject->shape : random_buffer_shape(g));
}

static const Var *write_stack(Generator *g, const Var *subject) {
  Shape shape = subject->shape.boxes ? subject->shape : plain_shape(subject->shape);
  shape.roots = new_root(g);
  const Var *var = allocate(g, "memref.alloca", shape);
  initialize(g, var);
  return declare(g, var);
}

static void copy(Generator *g, const Var *from, const Var *to) {
  if (chance(g, 80))
    SNIPPET(g, "memref.copy $0, $2 : $1 to $3", from->name, from->type, to->name, to->type);
  else
    SNIPPET(g, "linalg.copy ins($0 : $1) outs($2 : $3)", from->name, from->type, to->name,
            to->type);
}

// Of the subject's size, with any roots that the subject has, and any layout.
static const Var *writable_like(Generator *g, const Var *subject, Form form) {
  Shape shape = subject->shape;
  shape.roots &= ~(Roots)READ_ONLY;
  shape.form = form;
  return value_of(g, shape);
}

// Computes a new buffer from the subject, and then perhaps copies that somewhere.
static const Var *write_computation(Generator *g, const Var *subject) {
  const Var *other = value_of(g, subject->shape), *made = begin_temporary(g, subject->shape);
  int kind = below(g, 4);
  if (kind < 2) {
    copy(g, subject, made);
  } else if (kind == 2) {
    SNIPPET(g, "linalg.add ins($0, $2 : $1, $3) outs($4 : $5)", subject->name, subject->type,
            other->name, other->type, made->name, made->type);
  } else {
    Text in = new_name(g), map = chance(g, 70) ? "i" : text(g, "%d - i", made->shape.sizes[0] - 1);
    SNIPPET(g,
            "linalg.generic {indexing_maps = [affine_map<(i) -> ($5)>, affine_map<(i) -> (i)>], "
            "iterator_types = [\"parallel\"]} ins($0 : $1) outs($2 : $3) {\n"
            "^bb0($4: i32, %_out: i32):",
            subject->name, subject->type, made->name, made->type, in, map);
    line(g, "linalg.yield %s : i32\n}", combined(g, in, element_of(g, other)));
  }
  if (chance(g, 30))
    write_store(g, made);
  if (chance(g, 40))
    write_meanwhile(g);
  if (chance(g, 40))
    copy(g, made, writable_like(g, subject, chance(g, 50) ? PLAIN : STRIDED));
  else if (made->shape.roots)
    observe_buffer(g, made);
  return end_temporary(g, made);
}

static const Var *write_direct_copy(Generator *g, const Var *subject) {
  const Var *target = writable_like(g, subject, PLAIN);
  copy(g, subject, target);
  return target;
}

static const Var *write_in_place(Generator *g, const Var *subject) {
  SNIPPET(g,
          "linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = "
          "[\"parallel\"]} outs($0 : $1) {\n"
          "^bb0(%_x: i32):\n"
          "%_y = arith.addi %_x, $2 : i32\n"
          "linalg.yield %_y : i32\n"
          "}",
          subject->name, subject->type, any_scalar(g));
  return subject;
}

static const Var *write_view(Generator *g, const Var *subject) {
  Shape part = subject->shape;
  part.form = STRIDED;
  part.sizes[0] = chance(g, 50) ? (part.sizes[0] + 1) / 2 : 1 + below(g, part.sizes[0]);
  part.hidden[0] = chance(g, g->hidden_percent);
  return converted(g, subject, part);
}

// All its elements are one, so it is only read.
static const Var *write_broadcast(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  shape.form = STRIDED;
  shape.roots |= READ_ONLY;
  const Var *source =
      subject->shape.form == PLAIN && chance(g, 50) ? new_buffer(g, shape) : subject;
  const Var *view = var_named(g, write_subview(g, source, shape, 0), shape);
  const Var *dense = begin_temporary(g, shape);
  copy(g, view, dense);
  write_store(g, dense);
  observe_buffer(g, dense);
  end_temporary(g, dense);
  return source == subject ? declare(g, view) : NULL;
}

static const Var *write_select(Generator *g, const Var *subject) {
  const Var *other = value_of(g, subject->shape);
  return declare(g, var_named(g,
                              assign(g, "arith.select %s, %s, %s : %s", any_condition(g),
                                     subject->name, other->name, subject->type),
                              subject->shape));
}

static const Var *write_disguise(Generator *g, const Var *subject) {
  return declare(g, disguised(g, subject));
}

// The size of an allocation is a valid affine symbol even where the allocation is nested.
static const Var *write_affine_loop(Generator *g, const Var *subject) {
  const Var *made = begin_temporary(g, subject->shape);
  SNIPPET(g,
          "%_n = memref.dim $2, %c0 : $3\n"
          "affine.for %_i = 0 to %_n {\n"
          "%_x = affine.load $0[%_i] : $1\n"
          "affine.store %_x, $2[%_i] : $3\n"
          "}",
          subject->name, subject->type, made->name, made->type);
  observe(g, element_of(g, made));
  return end_temporary(g, made);
}

static const Var *write_constant(Generator *g, const Var *subject) {
  return declare(g, new_global(g, subject->shape, true));
}

// All functions share two, and the second is public.
static const Var *write_global(Generator *g, const Var *subject) {
  (void)subject;
  Shape shape = {1, {4}, .form = PLAIN, .roots = g->scope.pure ? READ_ONLY : 0};
  Text name = chance(g, 50) ? "@inner" : "@outer";
  void **defined = str_map_slot(g->arena, &g->externals, str(name));
  if (!*defined)
    write_symbol(g, text(g, "memref.global %s%s : memref<4xi32> = %s",
                         name[1] == 'i' ? "\"private\" " : "", name, dense_literal(g, shape)));
  *defined = g;
  return declare(g, var_named(g, assign(g, "memref.get_global %s : memref<4xi32>", name), shape));
}

const Statement buffer_statements[] = {
    {write_store, 5, WRITES, ON_BUFFER}, // The first is in every program.
    {write_load, 4, 0, ON_BUFFER},
    {write_observe, 4, 0, ON_BUFFER},
    {write_fill, 2, WRITES, ON_BUFFER},
    {write_fresh, 4, 0, ON_BUFFER},
    {write_stack, 2, 0, ON_BUFFER},
    {write_computation, 8, NESTS, ON_BUFFER},
    {write_direct_copy, 3, CONTIGUOUS, ON_BUFFER},
    {write_in_place, 2, WRITES, ON_BUFFER},
    {write_view, 4, 0, ON_BUFFER},
    {write_select, 3, 0, ON_BUFFER},
    {write_disguise, 2, 0, ON_BUFFER},
    {write_affine_loop, 1, 0, ON_BUFFER},
    {write_constant, 1, 0, ON_BUFFER},
    {write_global, 8, 0, ON_BUFFER, HAS(GLOBALS)},
    {write_broadcast, 8, ALLOCATES, ON_BUFFER, HAS(ZERO_STRIDES)},
    {write_observe, 4, 0, ON_BOX, HAS(BOXES)},
    {write_fresh, 2, 0, ON_BOX, HAS(BOXES)},
    {write_stack, 2, 0, ON_BOX, HAS(BOXES)},
    {write_select, 2, 0, ON_BOX, HAS(BOXES)},
    {NULL},
};
