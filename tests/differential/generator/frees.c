// The generator's buffers that the program frees itself. Each has one owner at a time, which is
// handed from op to op and freed in the block where it began. Other statements only borrow it.
#include "tests/differential/generator/generator.h"

static Text dealloc(Generator *g, const Action *action) {
  const Var *buffer = action->operands.items[0];
  Text last = action->result_type ? element_of(g, buffer) : NULL;
  int kind = below(g, 10);
  if (kind == 0)
    SNIPPET(g, "scf.if $2 {\nmemref.dealloc $0 : $1\n} else {\nmemref.dealloc $0 : $1\n}",
            buffer->name, buffer->type, any_condition(g));
  else if (kind == 1)
    SNIPPET(g, "bufferization.dealloc ($0 : $1) if ($2)", buffer->name, buffer->type,
            opaque_true(g));
  else if (kind == 2)
    SNIPPET(g,
            "%_base, %_offset, %_size, %_stride = memref.extract_strided_metadata $0 : $1 -> "
            "memref<i32>, index, index, index\n"
            "memref.dealloc %_base : memref<i32>",
            buffer->name, buffer->type);
  else
    line(g, "memref.dealloc %s : %s", buffer->name, buffer->type);
  return last;
}

// Ways to hand on the ownership. Each frees its operand unless it returns it.

static Text replace(Generator *g, const Action *action) {
  Text type = action->result_type;
  const Var *old = action->operands.items[0], *next = allocate(g, "memref.alloc", old->shape);
  SNIPPET(g,
          chance(g, 50) ? "memref.copy $0, $2 : $1 to $1"
                        : "linalg.add ins($0, $0 : $1, $1) outs($2 : $1)",
          old->name, type, next->name);
  line(g, "memref.dealloc %s : %s", old->name, type);
  return next->name;
}

// The detail has the new size.
static Text reallocate(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text size = hidden_sizes(g, action->detail->shape);
  return assign(g, "memref.realloc %s%s : %s to %s", operands[0]->name,
                *size ? text(g, "(%s)", size) : "", operands[0]->type, action->result_type);
}

static Text replace_once(Generator *g, const Var *old) {
  if (has(g, HAS(REALLOC)) && chance(g, 50))
    return perform(g, (Action){reallocate, old->type, false, {1, {old}}, old});
  return perform(g, (Action){replace, old->type, true, {1, {old}}});
}

static Text replace_in_loop(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text type = action->result_type;
  const Var *carried = var_like(g, operands[0]);
  Text bound = index_up_to(g, 3);
  Text result = SNIPPET(g, "%_r = scf.for %_i = %c0 to $3 step %c1 iter_args($2 = $0) -> ($1) {",
                        operands[0]->name, type, carried->name, bound);
  Scope outer = enter(g, true, true);
  line(g, "scf.yield %s : %s\n}", replace_once(g, carried), type);
  g->scope = outer;
  return result;
}

static Text replace_perhaps(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text type = action->result_type;
  Text result = SNIPPET(g, "%_r = scf.if $0 -> ($1) {", any_condition(g), type);
  Scope outer = enter(g, true, false);
  SNIPPET(g, "scf.yield $2 : $1\n} else {\nscf.yield $0 : $1\n}", operands[0]->name, type,
          replace_once(g, operands[0]));
  g->scope = outer;
  return result;
}

static Text keep_one_of_two(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text other = new_buffer(g, operands[0]->shape)->name;
  return SNIPPET(g,
                 "%_r = arith.select $3, $0, $2 : $1\n"
                 "%_loser = arith.select $3, $2, $0 : $1\n"
                 "memref.dealloc %_loser : $1",
                 operands[0]->name, action->result_type, other, any_condition(g));
}

static Shape resized(Generator *g, Shape shape, bool grows) {
  int size = shape.sizes[0];
  shape = plain_shape(shape);
  shape.sizes[0] = grows ? size + 1 + below(g, MAX_SIZE - size) : 1 + below(g, size);
  return shape;
}

// The old owner, and all that was borrowed from it, are dead afterwards.
static const Var *hand_on(Generator *g, const Var *owner) {
  static Text (*const ways[])(Generator *, const Action *) = {replace_in_loop, replace_perhaps,
                                                              keep_one_of_two};
  Shape shape = owner->shape;
  Text name = NULL;
  if (has(g, HAS(REALLOC)) && chance(g, 50)) {
    bool grows = shape.sizes[0] < MAX_SIZE && chance(g, 70);
    const Var *model = new_var(g, shape = resized(g, shape, grows));
    name = perform(g, (Action){reallocate, model->type, grows, {1, {owner}}, model});
  } else if (chance(g, 25)) {
    name = replace_once(g, owner);
  } else {
    name = perform(g, (Action){ways[below(g, COUNT_OF(ways))], owner->type, false, {1, {owner}}});
  }
  g->dead |= owner->shape.roots;
  shape.roots = new_root(g);
  return var_named(g, name, shape);
}

static void lend_for_a_while(Generator *g, const Var *owner) {
  declare(g, owner);
  write_meanwhile(g);
  if (chance(g, 50))
    observe_buffer(g, owner);
}

static Text dealloc_perhaps(Generator *g, const Action *action) {
  line(g, "scf.if %s {", any_condition(g));
  Scope outer = enter(g, true, false);
  perform(g, (Action){dealloc, NULL, true, action->operands});
  g->scope = outer;
  line(g, "}");
  return NULL;
}

static const Var *write_owned(Generator *g, const Var *subject) {
  bool is_partial = has(g, HAS(SOME_FREES)) && chance(g, 60);
  Var *first = new_buffer(g, subject->shape);
  first->shape.roots = new_root(g);
  const Var *owner = first;
  lend_for_a_while(g, owner);
  for (int steps = below(g, 3); steps > 0; steps--) {
    owner = hand_on(g, owner);
    lend_for_a_while(g, owner);
  }
  Text last = NULL;
  if (!is_partial)
    last = perform(g, (Action){dealloc, chance(g, 50) ? "i32" : NULL, true, {1, {owner}}});
  else if (chance(g, 70))
    perform(g, (Action){dealloc_perhaps, NULL, true, {1, {owner}}});
  g->dead |= owner->shape.roots;
  if (last)
    observe(g, last);
  return subject;
}

// The old buffer is freed on every path, and the new one is left to the compiler.
static const Var *write_growth(Generator *g, const Var *subject) {
  if (subject->shape.sizes[0] == MAX_SIZE)
    return subject;
  const Var *old = new_buffer(g, subject->shape), *model = new_var(g, resized(g, old->shape, true));
  const Var *grown = var_named(
      g, perform(g, (Action){reallocate, model->type, true, {1, {old}}, model}), model->shape);
  observe_buffer(g, grown);
  return declare(g, grown);
}

static Text free_contents(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  SNIPPET(g,
          "scf.for %_i = %c0 to %c2 step %c1 {\n"
          "%_m = memref.load $0[%_i] : $1\n"
          "memref.dealloc %_m : $2\n"
          "}\n"
          "memref.dealloc $0 : $1",
          operands[0]->name, operands[0]->type, action->detail->type);
  return NULL;
}

// A box that owns what it holds.
static const Var *write_owned_list(Generator *g, const Var *subject) {
  Shape shape = plain_shape(subject->shape);
  const Var *model = new_var(g, shape);
  Text type = text(g, "memref<2x%s>", model->type), counter = new_name(g);
  const Var *list = other_var(g, assign(g, "memref.alloc() : %s", type), type);
  line(g, "scf.for %s = %%c0 to %%c2 step %%c1 {", counter);
  Scope outer = enter(g, true, true);
  line(g, "memref.store %s, %s[%s] : %s\n}", new_buffer(g, shape)->name, list->name, counter, type);
  g->scope = outer;
  shape.roots = new_root(g);
  Text borrowed = assign(g, "memref.load %s[%s] : %s", list->name, index_up_to(g, 1), type);
  lend_for_a_while(g, var_named(g, borrowed, shape));
  perform(g, (Action){free_contents, NULL, true, {1, {list}}, model});
  g->dead |= shape.roots;
  return subject;
}

// It frees only what its last iteration allocates, which is all when it has one.
static Text step_once(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  const Var *init = operands[0], *carried = var_like(g, init);
  Text last = SNIPPET(g, "%_r = scf.for %_i = %c0 to $3 step %c1 iter_args($2 = $0) -> ($1) {",
                      init->name, init->type, carried->name, operands[1]->name);
  const Var *next = allocate(g, "memref.alloc", init->shape);
  SNIPPET(g, "linalg.add ins($0, $0 : $1, $1) outs($2 : $1)\nscf.yield $2 : $1\n}", carried->name,
          init->type, next->name);
  return dealloc(
      g, &(Action){NULL, action->result_type, .operands = {1, {var_named(g, last, init->shape)}}});
}

// What the loop starts with is on the stack, since it seems to reach the free.
static const Var *write_single_step(Generator *g, const Var *subject) {
  const Var *init = allocate(g, "memref.alloca", plain_shape(subject->shape));
  initialize(g, init);
  Group operands = {2, {init, other_var(g, "%c1", "index")}};
  observe(g, perform_in_callee(g, (Action){step_once, "i32", true, operands}));
  return subject;
}

const Statement free_statements[] = {
    {write_owned, 14, NESTS, ON_BUFFER, HAS(FREES)},
    {write_single_step, 1, 0, ON_BUFFER, HAS(FREES)},
    {write_owned_list, 4, NESTS, ON_BUFFER, HAS(FREES) | HAS(BOXES)},
    {write_owned, 6, NESTS, ON_BUFFER, HAS(REALLOC)},
    {write_growth, 5, ALLOCATES, ON_BUFFER, HAS(REALLOC)},
    {NULL},
};
