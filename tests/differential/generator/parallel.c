// The generator's scf.parallel loops, and its parallel loops on buffers. An iteration may read all
// that is outside, and writes only its own buffers and its own element of a new one. Reductions
// add, so the order of the iterations does not matter.
#include "tests/differential/generator/generator.h"

// Returns the scope to go back to.
static Scope enter_iteration(Generator *g, Text counter, int trips) {
  Scope outer = enter(g, true, true);
  freeze(g);
  declare_counter(g, counter, trips - 1);
  write_statements(g, below(g, 3));
  return outer;
}

static const Var *write_map(Generator *g, const Var *subject) {
  static const Text heads[] = {"scf.parallel ($0) = (%c0) to (%c$1) step (%c1) {",
                               "scf.forall ($0) in ($1) {", "affine.parallel ($0) = (0) to ($1) {"};
  const Var *out = begin_temporary(g, subject->shape);
  int trips = out->shape.sizes[0];
  Text counter = new_name(g);
  SNIPPET(g, heads[below(g, COUNT_OF(heads))], counter, text(g, "%d", trips));
  Scope outer = enter_iteration(g, counter, trips);
  Text element = element_of(g, subject);
  element = combined(g, element, element_of(g, any_value(g)));
  line(g, "memref.store %s, %s[%s] : %s\n}", element, out->name, counter, out->type);
  g->scope = outer;
  observe_buffer(g, out);
  return end_temporary(g, out);
}

// Starts the loop, and returns the scope to go back to.
static Scope begin_reduction(Generator *g, const Var *result, const Var *init) {
  Text counter = new_name(g);
  int trips = 1 + below(g, 3);
  line(g, "%s = scf.parallel (%s) = (%%c0) to (%%c%d) step (%%c1) init (%s) -> %s {", result->name,
       counter, trips, init->name, init->type);
  return enter_iteration(g, counter, trips);
}

static Group begin_combiner(Generator *g, const Var *part) {
  Group sides = {2, {var_like(g, part)}};
  sides.items[1] = var_like(g, part);
  SNIPPET(g, "scf.reduce($0 : $1) {\n^bb0($2: $1, $3: $1):", part->name, part->type,
          sides.items[0]->name, sides.items[1]->name);
  return sides;
}

// Adding into one side is allowed only where nothing else can see either.
static const Var *write_buffer_reduction(Generator *g, const Var *subject) {
  bool in_place = chance(g, 40);
  const Var *init = in_place ? new_buffer(g, subject->shape) : subject;
  const Var *result = var_like(g, init);
  Scope outer = begin_reduction(g, result, init);
  Shape shape = init->shape;
  shape.roots |= READ_ONLY;
  Group sides = begin_combiner(g, in_place || chance(g, 60) ? new_buffer(g, shape) : subject);
  const Var *sum =
      in_place ? sides.items[below(g, 2)] : allocate(g, "memref.alloc", plain_shape(shape));
  SNIPPET(g, "linalg.add ins($0, $2 : $1, $1) outs($3 : $1)\nscf.reduce.return $3 : $1\n}\n}",
          sides.items[0]->name, init->type, sides.items[1]->name, sum->name);
  g->scope = outer;
  observe_buffer(g, result);
  return declare(g, result);
}

static const Var *write_tensor_reduction(Generator *g, const Var *subject) {
  const Var *result = new_var(g, subject->shape);
  Scope outer = begin_reduction(g, result, subject);
  const Var *part = updated(g, value_of(g, subject->shape));
  Group sides = begin_combiner(g, converted(g, part, subject->shape));
  Text into = chance(g, 70) ? sides.items[below(g, 2)]->name
                            : assign(g, "tensor.empty(%s) : %s", hidden_sizes(g, subject->shape),
                                     subject->type);
  SNIPPET(g,
          "%_sum = linalg.add ins($0, $2 : $1, $1) outs($3 : $1) -> $1\n"
          "scf.reduce.return %_sum : $1\n}\n}",
          sides.items[0]->name, subject->type, sides.items[1]->name, into);
  g->scope = outer;
  return declare(g, result);
}

// The result is longer than the init. All the pieces are one, so their order does not matter.
static const Var *write_concatenation(Generator *g, const Var *subject) {
  const Var *piece = converted(g, subject, loosened(subject->shape));
  Text size = SNIPPET(g,
                      "%_all = scf.parallel (%_i) = (%c0) to (%c2) step (%c1) init ($0) -> $1 {\n"
                      "scf.reduce($0 : $1) {\n"
                      "^bb0(%_a: $1, %_b: $1):\n"
                      "%_both = tensor.concat dim(0) %_a, %_b : ($1, $1) -> $1\n"
                      "scf.reduce.return %_both : $1\n"
                      "}\n"
                      "}\n"
                      "%_size = tensor.dim %_all, %c0 : $1\n"
                      "%_r = arith.index_cast %_size : index to i32",
                      piece->name, piece->type);
  observe(g, size);
  return subject;
}

const Statement parallel_statements[] = {
    {write_map, 6, NESTS, ON_BUFFER, HAS(BUFFERS)},
    {write_buffer_reduction, 6, NESTS | CONTIGUOUS, ON_BUFFER, HAS(BUFFERS)},
    {write_tensor_reduction, 8, UPDATES | NESTS | EXACT},
    {write_concatenation, 2, OF_RANK_1},
    {NULL},
};
