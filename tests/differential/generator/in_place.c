// Shapes that need no copy or no allocation, with the changes that would make that wrong.
#include "tests/differential/generator/generator.h"

static const Var *bind(Generator *g, Text name, Shape shape) {
  return declare(g, var_named(g, name, shape));
}

static Text number(Generator *g, int value) {
  return text(g, "%d", value);
}

// What stands between the load and the store may load, store or call.
static const Var *write_global_update(Generator *g, const Var *subject) {
  (void)subject;
  int global = below(g, MAX_GLOBALS);
  Shape shape = g->globals[global];
  Text load = text(g, "ml_program.global_load @g%d : %s", global, tensor_type(g, shape));
  const Var *var = bind(g, assign(g, "%s", load), shape);
  for (int updates = 1 + below(g, 2); updates > 0; updates--)
    var = updated_meanwhile(g, var);
  if (chance(g, 25))
    observe(g, element_of(g, bind(g, assign(g, "%s", load), shape)));
  if (chance(g, 30))
    write_meanwhile(g);
  var = converted(g, var, shape);
  line(g, "ml_program.global_store @g%d = %s : %s", global, var->name, var->type);
  observe(g, element_of(g, chance(g, 50) ? var : bind(g, assign(g, "%s", load), shape)));
  return var;
}

// The tiles may overlap, or be read from another place than they are put. `shifts` is NULL, or has
// two indices of at most 1, which move the tile that is read and the one that is written.
static const Var *write_tiles(Generator *g, const Var *subject, const Text *shifts) {
  Shape shape = static_shape(subject->shape), part = {1, {1 + below(g, 2)}};
  const Var *init = converted(g, subject, shape);
  int last = shape.sizes[0] - part.sizes[0] - (shifts != NULL);
  if (last < 0)
    return subject;
  part.hidden[0] = chance(g, 30);
  Text size =
      part.hidden[0]
          ? SNIPPET(g, "%_all = arith.constant -1 : index\n%_r = arith.minui %_all, %c$0 : index",
                    number(g, part.sizes[0]))
          : number(g, part.sizes[0]);
  Text counter = new_name(g), carried = new_name(g), result = new_name(g);
  line(g, "%s = scf.for %s = %%c0 to %%c%d step %%c%d iter_args(%s = %s) -> %s {", result, counter,
       last + 1, 1 + below(g, 2), carried, init->name, init->type);
  Scope outer = enter(g, true, true);
  declare_counter(g, counter, last);
  Text from = shifts ? assign(g, "arith.addi %s, %s : index", counter, shifts[0]) : counter;
  Text to = shifts ? assign(g, "arith.addi %s, %s : index", counter, shifts[1]) : counter;
  from = chance(g, 85) ? from : "0";
  const Var *tile = bind(g,
                         assign(g, "tensor.extract_slice %s[%s] [%s] [1] : %s to %s", init->name,
                                from, size, init->type, tensor_type(g, part)),
                         part);
  tile = converted(g, updated_meanwhile(g, tile), part);
  Text next = assign(g, "tensor.insert_slice %s into %s[%s] [%s] [1] : %s into %s", tile->name,
                     carried, to, size, tile->type, init->type);
  if (chance(g, 15))
    next = assign(g, "tensor.insert %%pad into %s[%%c%d] : %s", next, last, init->type);
  line(g, "scf.yield %s : %s\n}", next, init->type);
  g->scope = outer;
  return converted(g, bind(g, result, shape), subject->shape);
}

static const Var *write_tiles_of_init(Generator *g, const Var *subject) {
  return write_tiles(g, subject, NULL);
}

// The two linalg.index look alike, but only the inner one comes to be 1.
static const Var *write_tiles_in_payloads(Generator *g, const Var *subject) {
  Text shifts[2], results[2];
  for (int i = 0; i < 2; i++) {
    shifts[i] = new_name(g);
    results[i] = SNIPPET(
        g,
        "%_e = tensor.empty() : tensor<$0xi32>\n"
        "%_r = linalg.map outs(%_e : tensor<$0xi32>) (%_o: i32) {\n$1 = linalg.index 0 : index",
        number(g, i + 1), shifts[i]);
  }
  Scope outer = enter(g, true, true);
  freeze(g);
  g->scope.pure = true;
  Text element = element_of(g, write_tiles(g, subject, shifts));
  g->scope = outer;
  for (int i = 2; i-- > 0;)
    element = SNIPPET(g, "linalg.yield $0 : i32\n}\n%_r = tensor.extract $1[%c$2] : tensor<$3xi32>",
                      element, results[i], number(g, i), number(g, i + 1));
  observe(g, element);
  return subject;
}

static const Var *padded_part(Generator *g, const Var *whole, Shape shape) {
  int low = below(g, 2);
  return bind(g,
              SNIPPET(g,
                      "%_s = tensor.extract_slice $0[0] [1] [1] : $1 to tensor<1xi32>\n"
                      "%_r = tensor.pad %_s low[$2] high[$3] {\n^bb0(%_i: index):\n"
                      "tensor.yield %pad : i32\n} : tensor<1xi32> to $4",
                      whole->name, whole->type, number(g, low), number(g, 1 - low),
                      tensor_type(g, shape)),
              shape);
}

static const Var *write_part_from_branch(Generator *g, const Var *subject) {
  Shape part = {1, {2}};
  if (subject->shape.sizes[0] < 2)
    return subject;
  Text slice = random_slice(g, part, subject->shape), type = tensor_type(g, part);
  Text condition = any_condition(g), chosen = new_name(g);
  line(g, "%s = scf.if %s -> %s {", chosen, condition, type);
  for (int arm = 0; arm < 2; arm++) {
    Scope outer = enter(g, true, false);
    const Var *made = chance(g, 30) ? padded_part(g, subject, part) : fresh_tensor(g, part);
    made = converted(g, chance(g, 30) ? updated_meanwhile(g, made) : made, part);
    line(g, "scf.yield %s : %s\n%s", made->name, type, arm ? "}" : "} else {");
    g->scope = outer;
  }
  return bind(g,
              assign(g, "tensor.insert_slice %s into %s%s : %s into %s", chosen, subject->name,
                     slice, type, subject->type),
              subject->shape);
}

static const Var *write_covering_insert(Generator *g, const Var *subject) {
  Text scalar = any_scalar(g);
  observe(g, SNIPPET(g,
                     "%_s = tensor.extract_slice $0[0] [1] [1] : $1 to tensor<1xi32>\n"
                     "%_t = tensor.insert $2 into %_s[%c0] : tensor<1xi32>\n"
                     "%_new = tensor.extract %_t[%c0] : tensor<1xi32>\n"
                     "%_old = tensor.extract %_s[%c0] : tensor<1xi32>\n"
                     "%_r = arith.subi %_new, %_old : i32",
                     subject->name, subject->type, scalar));
  return subject;
}

// Each next value needs all of the last, so it cannot be computed in the same buffer.
static const Var *write_computing_test(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  const Var *init = converted(g, subject, shape);
  Text trips = index_up_to(g, 3);
  Text result = SNIPPET(
      g,
      "%_n, %_r = scf.while (%_i = %c0, %_old = $0) : (index, $1) -> (index, $1) {\n"
      "%_new = tensor.generate {\n^bb0(%_k: index):\n%_from = arith.subi %c$2, %_k : index\n"
      "%_x = tensor.extract %_old[%_from] : $1\n%_y = arith.addi %_x, %pad : i32\n"
      "tensor.yield %_y : i32\n} : $1\n"
      "%_more = arith.cmpi slt, %_i, $3 : index\nscf.condition(%_more) %_i, %_new : index, $1\n"
      "} do {\n^bb0(%_j: index, %_seen: $1):\n%_next = arith.addi %_j, %c1 : index\n"
      "scf.yield %_next, %_seen : index, $1\n}",
      init->name, init->type, number(g, shape.sizes[0] - 1), trips);
  return converted(g, bind(g, result, shape), subject->shape);
}

// In each, $0 is an i32 and $1 a bound.
static const char *const scratch_buffers[] = {
    "%_r = scf.for %_i = %c0 to $1 step %c1 iter_args(%_a = $0) -> i32 {\n"
    "%_b = scf.execute_region -> i32 {\n%_m = memref.alloc() : memref<i32>\n"
    "memref.store %_a, %_m[] : memref<i32>\n%_x = memref.load %_m[] : memref<i32>\n"
    "%_y = arith.addi %_x, %pad : i32\nscf.yield %_y : i32\n}\nscf.yield %_b : i32\n}",

    "%_n, %_last = scf.while (%_i = %c0, %_a = $0) : (index, i32) -> (index, memref<i32>) {\n"
    "%_m = memref.alloc() : memref<i32>\nmemref.store %_a, %_m[] : memref<i32>\n"
    "%_more = arith.cmpi slt, %_i, $1 : index\n"
    "scf.condition(%_more) %_i, %_m : index, memref<i32>\n"
    "} do {\n^bb0(%_j: index, %_seen: memref<i32>):\n%_x = memref.load %_seen[] : memref<i32>\n"
    "%_y = arith.addi %_x, %pad : i32\n%_next = arith.addi %_j, %c1 : index\n"
    "scf.yield %_next, %_y : index, i32\n}\n%_r = memref.load %_last[] : memref<i32>",

    "%_out = memref.alloc() : memref<3xi32>\nscf.forall (%_i) in (3) {\n"
    "%_m = memref.alloc() : memref<i32>\n%_x = arith.index_cast %_i : index to i32\n"
    "%_y = arith.addi %_x, $0 : i32\nmemref.store %_y, %_m[] : memref<i32>\n"
    "%_z = memref.load %_m[] : memref<i32>\nmemref.store %_z, %_out[%_i] : memref<3xi32>\n}\n"
    "%_r = memref.load %_out[$1] : memref<3xi32>",
};

static const Var *write_scratch_buffer(Generator *g, const Var *subject) {
  Text scalar = any_scalar(g), bound = index_up_to(g, 2);
  Text lines = scratch_buffers[below(g, COUNT_OF(scratch_buffers))];
  observe(g, SNIPPET(g, lines, scalar, bound));
  return subject;
}

const Statement in_place_statements[] = {
    {write_global_update, 8, EFFECT | NESTS, ON_TENSOR},
    {write_tiles_of_init, 6, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR},
    {write_tiles_in_payloads, 3, OF_RANK_1 | NESTS, ON_TENSOR},
    {write_part_from_branch, 6, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR},
    {write_covering_insert, 2, OF_RANK_1, ON_TENSOR},
    {write_computing_test, 4, UPDATES | OF_RANK_1, ON_TENSOR},
    {write_scratch_buffer, 4, ALLOCATES, ON_TENSOR},
    {NULL},
};
