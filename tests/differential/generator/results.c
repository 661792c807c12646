// The generator's results that are neither plainly new nor plainly a view: those that only some
// paths have, that the program frees itself, or whose layout its callers count on.
#include "tests/differential/generator/generator.h"

static const Var *flag(Generator *g, Text name) {
  return other_var(g, name, "i1");
}

static void free_buffer(Generator *g, const Var *buffer) {
  line(g, "memref.dealloc %s : %s", buffer->name, buffer->type);
}

// Buffers that may not be there

static Text make_unless_failed(Generator *g, const Action *action) {
  Text type = action->result_type;
  Text result = SNIPPET(g, "%_r = scf.if $0 -> ($1) {", action->operands.items[0]->name, type);
  for (int fails = 0; fails < 2; fails++) {
    Scope outer = enter(g, true, false);
    bool is_poison = fails && !(has(g, HAS(FREES)) && chance(g, 50));
    const Var *made = is_poison ? other_var(g, assign(g, "ub.poison : %s", type), type)
                                : new_buffer(g, action->detail->shape);
    if (fails && !is_poison)
      free_buffer(g, made);
    line(g, "scf.yield %s : %s\n%s", made->name, type, fails ? "}" : "} else {");
    g->scope = outer;
  }
  return result;
}

static Text load_unless_failed(Generator *g, const Action *action) {
  Text slot = assign(g, "memref.alloca() : memref<%s>", action->result_type);
  line(g, "scf.if %s {", action->operands.items[0]->name);
  Scope outer = enter(g, true, false);
  SNIPPET(g, "memref.store $0, $2[] : memref<$1>\n}", new_buffer(g, action->detail->shape)->name,
          action->result_type, slot);
  g->scope = outer;
  return assign(g, "memref.load %s[] : memref<%s>", slot, action->result_type);
}

static const Var *write_optional_result(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape)), *ok = flag(g, any_condition(g));
  bool loads = has(g, HAS(BOXES)) && chance(g, 30);
  Action action = {
      loads ? load_unless_failed : make_unless_failed, model->type, false, {1, {ok}}, model};
  const Var *result = var_named(g, perform(g, action), model->shape);
  // Under the very same condition, scf.if would show more of the frees than its twin can.
  SNIPPET(g, "%_ok = arith.andi $0, $0 : i1\nscf.if %_ok {", ok->name);
  Scope outer = enter(g, true, false);
  observe_buffer(g, result);
  if (has(g, HAS(FREES)) && !loads && chance(g, 50))
    free_buffer(g, result);
  line(g, "}");
  g->scope = outer;
  return subject;
}

// The first iteration has no earlier buffer to choose.
static Text carry_from(Generator *g, const Action *action) {
  const Var *first = action->operands.items[0], *carried = var_like(g, first);
  Text counter = new_name(g);
  Text result =
      SNIPPET(g, "%_r = scf.for $3 = %c0 to %c$4 step %c1 iter_args($2 = $0) -> ($1) {",
              first->name, first->type, carried->name, counter, chance(g, 50) ? "1" : "3");
  Scope outer = enter(g, true, true);
  SNIPPET(g,
          "%_keeps = arith.cmpi eq, $3, %c2 : index\n"
          "%_next = arith.select %_keeps, $2, $0 : $1\nscf.yield %_next : $1\n}",
          new_buffer(g, action->detail->shape)->name, first->type, carried->name, counter);
  g->scope = outer;
  return result;
}

static const Var *write_optional_operand(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape));
  const Var *none = other_var(g, assign(g, "ub.poison : %s", model->type), model->type);
  Action action = {carry_from, model->type, false, {1, {none}}, model};
  const Var *last = var_named(g, perform(g, action), model->shape);
  observe_buffer(g, last);
  return declare(g, last);
}

// Frees that only the program can account for

static Text replace_if(Generator *g, const Action *action) {
  const Var *old = action->operands.items[0];
  write_decoy(g, old->shape);
  Text result = SNIPPET(g, "%_r = scf.if $0 -> ($1) {", action->operands.items[1]->name, old->type);
  Scope outer = enter(g, true, false);
  free_buffer(g, old);
  SNIPPET(g, "scf.yield $2 : $1\n} else {\nscf.yield $0 : $1\n}", old->name, old->type,
          new_buffer(g, old->shape)->name);
  g->scope = outer;
  return result;
}

// The caller knows that it gets its buffer back, and goes on with both names.
static const Var *write_given_back(Generator *g, const Var *subject) {
  const Var *old = new_buffer(g, subject->shape);
  const Var *never = flag(g, assign(g, "arith.cmpi slt, %%n, %%c0 : index"));
  Text name = perform(g, (Action){replace_if, old->type, false, {2, {old, never}}});
  const Var *same = var_named(g, name, old->shape);
  if (chance(g, 50))
    fill_buffer(g, same, any_scalar(g));
  observe_buffer(g, same);
  observe_buffer(g, old);
  if (chance(g, 70))
    free_buffer(g, chance(g, 50) ? old : same);
  return subject;
}

static Text copy_if(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  return SNIPPET(g,
                 "%_r = scf.if $2 -> ($1) {\n%_copy = bufferization.clone $0 : $1 to $1\n"
                 "scf.yield %_copy : $1\n} else {\nscf.yield $0 : $1\n}",
                 operands[0]->name, operands[0]->type, operands[1]->name);
}

static Text free_if(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  SNIPPET(g, "scf.if $2 {\nmemref.dealloc $0 : $1\n}", operands[0]->name, operands[0]->type,
          operands[1]->name);
  return NULL;
}

static Text are_apart(Generator *g, const Var *a, const Var *b) {
  return SNIPPET(g,
                 "%_a = memref.extract_aligned_pointer_as_index $0 : $1 -> index\n"
                 "%_b = memref.extract_aligned_pointer_as_index $2 : $1 -> index\n"
                 "%_r = arith.cmpi ne, %_a, %_b : index",
                 a->name, a->type, b->name);
}

// The program has an ownership flag of its own, or compares addresses.
static const Var *write_own_flag(Generator *g, const Var *subject) {
  const Var *source = new_buffer(g, subject->shape), *owns = flag(g, any_condition(g));
  Text name = perform(g, (Action){copy_if, source->type, false, {2, {source, owns}}});
  const Var *result = var_named(g, name, source->shape);
  observe_buffer(g, result);
  if (chance(g, 30))
    owns = flag(g, are_apart(g, source, result));
  perform(g, (Action){free_if, NULL, false, {2, {result, owns}}});
  observe_buffer(g, source);
  return subject;
}

// The results may be one allocation, and the program frees one of them.
static const Var *write_one_of_two(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape)), *results[2];
  Text name = new_symbol(g, "pair"), type = model->type;
  Helper *helper = begin_helper(g);
  Action second = {.operands = {2, {new_buffer(g, model->shape)}}};
  second.operands.items[1] = flag(g, any_condition(g));
  line(g, "return %s, %s : %s, %s", second.operands.items[0]->name, copy_if(g, &second), type,
       type);
  end_helper(g, helper, text(g, "private %s(%%n: index) -> (%s, %s)", name, type, type));
  for (int i = 0; i < 2; i++)
    results[i] = var_like(g, model);
  line(g, "%s, %s = func.call %s(%s) : (index) -> (%s, %s)", results[0]->name, results[1]->name,
       name, index_up_to(g, MAX_FUEL), type, type);
  if (chance(g, 50))
    fill_buffer(g, results[0], any_scalar(g));
  observe_buffer(g, results[1]);
  free_buffer(g, results[below(g, 2)]);
  return subject;
}

// A function with no body gives a new buffer or its operand.
static const Var *write_freed_external(Generator *g, const Var *subject) {
  const Var *source = new_buffer(g, subject->shape);
  Text signature = text(g, "(%s) -> (%s)", source->type, source->type);
  Text callee = external(g, chance(g, 50) ? "copy" : "same", signature);
  const Var *result = var_named(
      g, assign(g, "func.call %s(%s) : %s", callee, source->name, signature), source->shape);
  observe_buffer(g, result);
  free_buffer(g, result);
  return subject;
}

// A global's buffer, or a new one. The detail has the global's name and type.
static Text cached_or_new(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  const Var *global = action->detail;
  Text result = SNIPPET(g, "%_r = scf.if $0 -> ($1) {", operands[0]->name, action->result_type);
  Scope outer = enter(g, true, false);
  SNIPPET(g,
          "%_g = memref.get_global $0 : $1\n%_m = memref.load %_g[] : $1\nscf.yield %_m : $2\n"
          "} else {",
          global->name, global->type, action->result_type);
  line(g, "scf.yield %s : %s\n}", new_buffer(g, global->shape)->name, action->result_type);
  g->scope = outer;
  return result;
}

// It runs at most once, so the global holds the buffer to the end.
static const Var *write_cache(Generator *g, const Var *subject) {
  if (g->current || g->scope.loops)
    return subject;
  const Var *cached = new_buffer(g, subject->shape);
  Var global = {new_symbol(g, "cache"), text(g, "memref<%s>", cached->type), cached->shape};
  write_symbol(
      g, text(g, "memref.global \"private\" %s : %s = uninitialized", global.name, global.type));
  SNIPPET(g, "%_g = memref.get_global $1 : $2\nmemref.store $0, %_g[] : $2", cached->name,
          global.name, global.type);
  Action action = {cached_or_new, cached->type, true, {1, {flag(g, any_condition(g))}}, &global};
  const Var *result = var_named(g, perform(g, action), cached->shape);
  if (chance(g, 60))
    fill_buffer(g, result, any_scalar(g));
  observe_buffer(g, result);
  observe_buffer(g, cached);
  return subject;
}

// Layouts

#define WHOLE "memref<4xi32>"
#define ANY "memref<2xi32, strided<[?], offset: ?>>"
#define ODD "memref<2xi32, strided<[2], offset: 1>>"
#define REVERSED "memref<4xi32, strided<[-1], offset: 3>>"
#define METADATA                                                                                   \
  "%_base, %_offset, %_size, %_stride = memref.extract_strided_metadata $0 : " ANY                 \
  " -> memref<i32>, index, index, index\n"

// A callee makes the view of $0. Its caller computes a number from that, which a copy would change.
static const struct Dependence {
  Text type, view, number;
} dependences[] = {
#define ODD_ELEMENTS                                                                               \
  ANY, "%_odd = memref.subview $0[1] [2] [2] : " WHOLE " to " ODD "\n"                             \
       "%_r = memref.cast %_odd : " ODD " to " ANY
    {ODD_ELEMENTS, METADATA "%_r = arith.index_cast %_stride : index to i32"},
    {ODD_ELEMENTS, METADATA "%_r = memref.load %_base[] : memref<i32>"},
    {ODD_ELEMENTS,
     "%_odd = memref.cast $0 : " ANY " to " ODD "\n%_r = memref.load %_odd[%c1] : " ODD},
    {ODD_ELEMENTS,
     "%_all = memref.reinterpret_cast $0 to offset: [0], sizes: [4], strides: [1] : " ANY
     " to " WHOLE "\n%_r = memref.load %_all[%c2] : " WHOLE},
    {ANY,
     "%_r = memref.reinterpret_cast $0 to offset: [%c1], sizes: [2], strides: [%c0] : " WHOLE
     " to " ANY,
     "memref.store %pad, $0[%c0] : " ANY "\n%_r = memref.load $0[%c1] : " ANY},
    {REVERSED,
     "%_r = memref.reinterpret_cast $0 to offset: [3], sizes: [4], strides: [-1] : " WHOLE
     " to " REVERSED,
     "%_r = memref.load $0[%c0] : " REVERSED},
};

// The detail's name has the ops.
static Text write_ops(Generator *g, const Action *action) {
  return SNIPPET(g, action->detail->name, action->operands.items[0]->name);
}

static const Var *write_counted_layout(Generator *g, const Var *subject) {
  const struct Dependence *kind = &dependences[below(g, COUNT_OF(dependences))];
  const Var *whole = new_buffer(g, (Shape){1, {4}});
  Action view = {write_ops, kind->type, false, {1, {whole}}, other_var(g, kind->view, "")};
  const Var *result = other_var(g, perform_in_callee(g, view), kind->type);
  observe(
      g,
      perform(g, (Action){write_ops, "i32", true, {1, {result}}, other_var(g, kind->number, "")}));
  return subject;
}

static Text pass_on(Generator *g, const Action *action) {
  (void)g;
  return action->operands.items[0]->name;
}

static Text compare(Generator *g, const Action *action) {
  return assign(g, "arith.extui %s : i1 to i32",
                are_apart(g, action->operands.items[0], action->operands.items[1]));
}

static const Var *write_compared_address(Generator *g, const Var *subject) {
  const Var *source = chance(g, 50) ? subject : new_buffer(g, subject->shape);
  Action action = {chance(g, 50) ? pass_on : copy_if,
                   source->type,
                   false,
                   {2, {source, flag(g, any_condition(g))}}};
  const Var *result = var_named(g, perform_in_callee(g, action), source->shape);
  observe(g, perform(g, (Action){compare, "i32", true, {2, {source, result}}}));
  return subject;
}

// A copy of the result would read the elements that other iterations write.
static const Var *write_parallel_view(Generator *g, const Var *subject) {
  const Var *whole = new_buffer(g, subject->shape);
  Text counter = new_name(g);
  line(g, "scf.parallel (%s) = (%%c0) to (%%c%d) step (%%c1) {", counter, whole->shape.sizes[0]);
  Scope outer = enter(g, true, true);
  SNIPPET(g,
          "%_x = memref.load $3[$2] : $1\n%_y = arith.addi %_x, %_x : i32\n"
          "memref.store %_y, $0[$2] : $1\n}",
          whole->name, whole->type, counter,
          perform_in_callee(g, (Action){pass_on, whole->type, false, {1, {whole}}}));
  g->scope = outer;
  observe_buffer(g, whole);
  return subject;
}

// The size is negative where the allocation does not run.
static const Var *write_guarded_size(Generator *g, const Var *subject) {
  static const Text forms[] = {
      "%_x = scf.for %_i = %c0 to %n step %c1 iter_args(%_s = $0) -> (i32) {\n"
      "%_a = memref.alloc($1) : memref<?xi32>\n"
      "linalg.fill ins(%_s : i32) outs(%_a : memref<?xi32>)\n"
      "%_e = memref.load %_a[%c0] : memref<?xi32>\nscf.yield %_e : i32\n}\n"
      "%_r = arith.addi %_x, $0 : i32",

      "%_other = memref.alloca(%c1) : memref<?xi32>\n"
      "%_runs = arith.cmpi sgt, %n, %c0 : index\n"
      "%_m = scf.if %_runs -> (memref<?xi32>) {\n"
      "%_a = memref.alloc($1) : memref<?xi32>\nscf.yield %_a : memref<?xi32>\n"
      "} else {\nscf.yield %_other : memref<?xi32>\n}\n"
      "memref.store $0, %_m[%c0] : memref<?xi32>\n%_r = memref.load %_m[%c0] : memref<?xi32>",
  };
  Text size =
      SNIPPET(g, "%_twice = arith.addi %n, %n : index\n%_r = arith.subi %_twice, %c1 : index", "");
  Text scalar = any_scalar(g);
  observe(g, SNIPPET(g, forms[below(g, COUNT_OF(forms))], scalar, size));
  return subject;
}

const Statement result_statements[] = {
    {write_optional_result, 2, ALLOCATES, ON_BUFFER, HAS(CALLEES)},
    {write_optional_operand, 1, ALLOCATES, ON_BUFFER},
    {write_given_back, 3, ALLOCATES, ON_BUFFER, HAS(SOME_FREES)},
    {write_own_flag, 3, ALLOCATES, ON_BUFFER, HAS(SOME_FREES)},
    {write_one_of_two, 2, ALLOCATES, ON_BUFFER, HAS(SOME_FREES)},
    {write_freed_external, 2, ALLOCATES, ON_BUFFER, HAS(FREES) | HAS(EXTERNALS)},
    {write_cache, 3, ALLOCATES | EFFECT, ON_BUFFER, HAS(BOXES) | HAS(GLOBALS)},
    {write_counted_layout, 2, ALLOCATES, ON_BUFFER, HAS(CALLEES)},
    {write_compared_address, 3, ALLOCATES | CONTIGUOUS, ON_BUFFER, HAS(CALLEES) | HAS(ADDRESSES)},
    {write_parallel_view, 2, ALLOCATES, ON_BUFFER, HAS(CALLEES) | HAS(PARALLEL)},
    {write_guarded_size, 2, ALLOCATES, ON_BUFFER, HAS(ACCESSES)},
    {NULL},
};
