// The generator's less common statements on tensors. Each belongs to a feature.
#include "tests/differential/generator/generator.h"

static const Var *bind(Generator *g, Text name, Shape shape) {
  return declare(g, var_named(g, name, shape));
}

// It cannot be put back, since its elements would all go to one place.
static const Var *write_broadcast(Generator *g, const Var *subject) {
  Shape shape = {1, {2 + below(g, 3)}};
  Text offset = index_up_to(g, subject->shape.sizes[0] - 1), stride = chance(g, 50) ? "0" : "%c0";
  const Var *source = chance(g, 50) ? subject : fresh_tensor(g, subject->shape);
  const Var *slice =
      bind(g,
           assign(g, "tensor.extract_slice %s[%s] [%d] [%s] : %s to %s", source->name, offset,
                  shape.sizes[0], stride, source->type, tensor_type(g, shape)),
           shape);
  const Var *result = updated_meanwhile(g, slice);
  observe(g, element_of(g, result));
  return result;
}

// Layouts

static const Var *write_reversal(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  return bind(g,
              assign(g, "tensor.extract_slice %s[%d] [%s%d] [-1] : %s to %s", subject->name,
                     shape.sizes[0] - 1, shape.hidden[0] ? "%c" : "", shape.sizes[0], subject->type,
                     subject->type),
              shape);
}

// No view can be cut from such a buffer.
static const Var *write_unstrided(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  const Var *source = converted(g, subject, shape);
  Text type = text(g, "memref<%dxi32, affine_map<(i) -> ((i + 1) mod %d)>>", shape.sizes[0],
                   shape.sizes[0]);
  Text name =
      SNIPPET(g,
              "%_m = memref.alloc() : $2\n"
              "bufferization.materialize_in_destination $0 in writable %_m : ($1, $2) -> ()\n"
              "%_r = bufferization.to_tensor %_m restrict writable : $2 to $1",
              source->name, source->type, type);
  const Var *result = (chance(g, 40) ? write_forall : updated_meanwhile)(g, bind(g, name, shape));
  observe(g, element_of(g, result));
  return result;
}

// Loops

// Gives $0 of type $1 another name. $2 is an older tensor of that type.
static const char *const detours[] = {
    "%_a, %_b, %_r = scf.for %_i = %c0 to %c2 step %c1 iter_args(%_x = $0, %_y = $2, %_z = $2) -> "
    "($1, $1, $1) {\nscf.yield %_z, %_x, %_y : $1, $1, $1\n}",

    "%_n, %_r = scf.while (%_i = %c0, %_x = $2) : (index, $1) -> (index, $1) {\n"
    "%_more = arith.cmpi eq, %_i, %c0 : index\nscf.condition(%_more) %_i, %_x : index, $1\n"
    "} do {\n^bb0(%_j: index, %_y: $1):\nscf.yield %c1, $0 : index, $1\n}",

    "%_r = scf.execute_region -> $1 {\ncf.br ^head(%c0, $2 : index, $1)\n"
    "^head(%_i: index, %_x: $1):\n%_more = arith.cmpi eq, %_i, %c0 : index\n"
    "cf.cond_br %_more, ^head(%c1, $0 : index, $1), ^done\n^done:\nscf.yield %_x : $1\n}",
};

// The first value is copied back, so allocations may leave the loop. That of the second may not,
// since the next iteration reads it after it has made its own.
static const Var *write_handed_on(Generator *g, const Var *subject) {
  Shape fixed = static_shape(subject->shape), hidden = fixed;
  hidden.hidden[0] = true;
  const Var *first = converted(g, subject, fixed), *second = value_of(g, hidden);
  const Var *copied = new_var(g, fixed), *kept = new_var(g, hidden), *result = new_var(g, hidden);
  Text counter = new_name(g);
  SNIPPET(g, "%_c, $0 = scf.for $1 = %c0 to %c3 step %c1 iter_args($2 = $3, $5 = $6) -> ($4, $7) {",
          result->name, counter, copied->name, first->name, first->type, kept->name, second->name,
          second->type);
  Scope outer = enter(g, true, true);
  declare_counter(g, counter, 2);
  Text step = assign(g, "arith.index_cast %s : index to i32", counter);
  const Var *made = bind(g, assign(g, "tensor.splat %s : %s", step, first->type), fixed);
  made = converted(g, chance(g, 50) ? updated(g, made) : made, hidden);
  observe(g, element_of(g, kept));
  Text next =
      SNIPPET(g, detours[below(g, COUNT_OF(detours))], made->name, made->type, second->name);
  SNIPPET(g, "%_new = tensor.splat $0 : $1\nscf.yield %_new, $2 : $1, $3\n}", element_of(g, copied),
          first->type, next, made->type);
  g->scope = outer;
  return converted(g, declare(g, result), subject->shape);
}

// Destinations

static Text give_constant(Generator *g, const Action *action) {
  return assign(g, "arith.constant %s : %s", dense_literal(g, action->detail->shape),
                action->result_type);
}

static const Var *write_materialization(Generator *g, const Var *subject) {
  const Var *source = converted(g, subject, static_shape(subject->shape));
  Text constant = perform_in_callee(g, (Action){give_constant, source->type, .detail = source});
  Text name = SNIPPET(g, "%_r = bufferization.materialize_in_destination $0 in $2 : ($1, $1) -> $1",
                      source->name, source->type, constant);
  return bind(g, name, source->shape);
}

// The insertion never runs, as the empty tensor has another size than the slice.
static const Var *write_guarded_insertion(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  const Var *whole = converted(g, subject, shape);
  Text size = text(g, "%d", shape.sizes[0]), scalar = any_scalar(g);
  Text name = SNIPPET(g,
                      "%_e = tensor.empty() : tensor<9xi32>\n"
                      "%_f = linalg.fill ins($3 : i32) outs(%_e : tensor<9xi32>) -> tensor<9xi32>\n"
                      "%_d = tensor.cast %_f : tensor<9xi32> to tensor<?xi32>\n"
                      "%_n = tensor.dim %_d, %c0 : tensor<?xi32>\n"
                      "%_fits = arith.cmpi eq, %_n, %c$2 : index\n"
                      "%_r = scf.if %_fits -> $1 {\n"
                      "%_s = tensor.cast %_d : tensor<?xi32> to $1\n"
                      "%_i = tensor.insert_slice %_s into $0[0] [$2] [1] : $1 into $1\n"
                      "scf.yield %_i : $1\n"
                      "} else {\n"
                      "scf.yield $0 : $1\n"
                      "}",
                      whole->name, whole->type, size, scalar);
  return bind(g, name, shape);
}

// Reshapes

static Text flatten(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text size = text(g, "%%c%d", action->detail->shape.sizes[0]);
  if (chance(g, 60))
    return SNIPPET(g,
                   "%_shape = tensor.from_elements $1 : tensor<1xindex>\n"
                   "%_r = tensor.reshape $0(%_shape) : (tensor<*xi32>, tensor<1xindex>) -> $2",
                   operands[0]->name, size, action->result_type);
  return SNIPPET(g,
                 "%_shape = tensor.splat $1[%c1] : tensor<?xindex>\n"
                 "%_u = tensor.reshape $0(%_shape) : (tensor<*xi32>, tensor<?xindex>) -> "
                 "tensor<*xi32>\n"
                 "%_r = tensor.cast %_u : tensor<*xi32> to $2",
                 operands[0]->name, size, action->result_type);
}

// The source is often a slice, whose rows do not follow each other.
static const Var *write_unranked_reshape(Generator *g, const Var *subject) {
  Shape part = static_shape(subject->shape);
  for (int dim = 0; dim < part.rank; dim++)
    part.sizes[dim] = part.sizes[dim] > 2 ? 2 : part.sizes[dim];
  const Var *source = converted(g, subject, part);
  const Var *flat = new_var(g, (Shape){1, {part.sizes[0] * (part.rank == 2 ? part.sizes[1] : 1)}});
  Text unranked = assign(g, "tensor.cast %s : %s to tensor<*xi32>", source->name, source->type);
  Action action = {flatten, flat->type, true, {1, {other_var(g, unranked, "tensor<*xi32>")}}, flat};
  const Var *result =
      bind(g, chance(g, 60) ? perform_in_callee(g, action) : perform(g, action), flat->shape);
  observe(g, element_of(g, result));
  return result;
}

// Payloads

#define OVER_OUTPUT                                                                                \
  "linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = [\"parallel\"]} "

// The two linalg.index ops look alike, but count different loops.
static const Var *write_nested_index(Generator *g, const Var *subject) {
  Shape pair = {1, {2}};
  Text outer = new_name(g), inner = new_name(g), first = any_scalar(g), second = any_scalar(g);
  bool swaps = chance(g, 50);
  (void)subject;
  Text name = SNIPPET(g,
                      "%_e = tensor.empty() : $0\n"
                      "%_r = " OVER_OUTPUT "outs(%_e : $0) {\n"
                      "^bb0(%_o: i32):\n"
                      "$1 = linalg.index 0 : index\n"
                      "%_f = tensor.empty() : $0\n"
                      "%_row = " OVER_OUTPUT "outs(%_f : $0) {\n"
                      "^bb0(%_p: i32):\n"
                      "$2 = linalg.index 0 : index\n"
                      "%_t = tensor.from_elements $5, $6 : $0\n"
                      "%_s = tensor.extract_slice %_t[$3] [1] [1] : $0 to tensor<1xi32>\n"
                      "%_u = tensor.insert_slice %_s into %_t[$4] [1] [1] : tensor<1xi32> into $0\n"
                      "%_x = tensor.extract %_u[$4] : $0\n"
                      "linalg.yield %_x : i32\n"
                      "} -> $0\n"
                      "%_other = arith.subi %c1, $1 : index\n"
                      "%_y = tensor.extract %_row[%_other] : $0\n"
                      "linalg.yield %_y : i32\n"
                      "} -> $0",
                      tensor_type(g, pair), outer, inner, swaps ? outer : inner,
                      swaps ? inner : outer, first, second);
  const Var *result = bind(g, name, pair);
  observe(g, element_of(g, result));
  return result;
}

// Each run of the payload stores the same, so their order does not matter.
static const Var *write_changing_payload(Generator *g, const Var *subject) {
  int global = below(g, MAX_GLOBALS);
  bool stores = !g->scope.pure && g->globals[global].rank == 1 && chance(g, 60);
  Shape shape = stores ? g->globals[global] : subject->shape;
  const Var *other = value_of(g, shape), *result = new_var(g, shape);
  if (stores)
    subject = bind(g, assign(g, "ml_program.global_load @g%d : %s", global, other->type), shape);
  Text element = new_name(g);
  SNIPPET(g,
          "$0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], "
          "iterator_types = [\"parallel\"]} ins($1 : $2) outs($3 : $2) {\n^bb0($4: i32, %_o: i32):",
          result->name, subject->name, subject->type, chance(g, 50) ? subject->name : other->name,
          element);
  Scope outer = enter(g, true, true);
  freeze(g);
  g->scope.pure = true;
  if (stores)
    line(g, "ml_program.global_store @g%d = %s : %s", global, other->name, other->type);
  else
    element = combined(g, element, element_of(g, updated(g, subject)));
  line(g, "linalg.yield %s : i32\n} -> %s", element, result->type);
  g->scope = outer;
  observe(g, element_of(g, result));
  return declare(g, result);
}

// The region is undefined or has an effect where the source lies, and does not run there.
static const Var *write_guarded_pad(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  if ((shape.sizes[0] += 2) > MAX_SIZE)
    return subject;
  const Var *result = new_var(g, shape), *log = NULL;
  if (has(g, HAS(BUFFERS)) && chance(g, 50))
    log = new_buffer(g, shape);
  Text at = new_name(g);
  line(g, "%s = tensor.pad %s low[1] high[1] {\n^bb0(%s: index):", result->name, subject->name, at);
  Text element = any_scalar(g);
  if (log)
    line(g, "memref.store %s, %s[%s] : %s", element, log->name, at, log->type);
  else
    element = SNIPPET(g,
                      "%_d = arith.subi $0, %c1 : index\n"
                      "%_e = arith.index_cast %_d : index to i32\n"
                      "%_r = arith.divsi $1, %_e : i32",
                      at, element);
  line(g, "tensor.yield %s : i32\n} : %s to %s", element, subject->type, result->type);
  if (log)
    observe_buffer(g, log);
  observe(g, element_of(g, result));
  return declare(g, result);
}

// Gathers and scatters

// Two different coordinates of one dimension, or of both.
static const Var *two_coordinates(Generator *g, Shape shape, int dim, bool both) {
  int size = shape.sizes[dim], first = below(g, size);
  int second = (first + 1 + below(g, size - 1)) % size;
  if (!both && chance(g, 50))
    return other_var(
        g, assign(g, "tensor.from_elements %%c%d, %%c%d : tensor<2x1xindex>", first, second),
        "tensor<2x1xindex>");
  Text type = text(g, "tensor<2x%dx%s>", 1 + both, chance(g, 50) ? "index" : "i32");
  Text rest = both ? text(g, ", %d", below(g, shape.sizes[1])) : "";
  return other_var(
      g, assign(g, "arith.constant dense<[[%d%s], [%d%s]]> : %s", first, rest, second, rest, type),
      type);
}

static const Var *write_gather_or_scatter(Generator *g, const Var *subject) {
  Shape whole = subject->shape;
  bool both = whole.rank == 2 && chance(g, 30);
  int dim = both ? 0 : below(g, whole.rank);
  if (whole.sizes[dim] < 2)
    return subject;
  Shape part = {1, {2}};
  if (whole.rank == 2 && !both)
    part = (Shape){2, {2, whole.sizes[!dim]}, {false, whole.hidden[!dim]}};
  else if (whole.rank == 1 && chance(g, 50))
    part = (Shape){2, {2, 1}};
  const Var *indices = two_coordinates(g, whole, dim, both);
  Text dims = both ? "0, 1" : dim ? "1" : "0", type = tensor_type(g, part);
  const Var *moved = NULL;
  if (chance(g, 60))
    moved = bind(g,
                 SNIPPET(g, "%_r = tensor.gather $0[$2] gather_dims([$4]) : ($1, $3) -> $5",
                         subject->name, subject->type, indices->name, indices->type, dims, type),
                 part);
  if (moved && chance(g, 50)) {
    observe(g, element_of(g, moved));
    return subject;
  }
  moved = value_of(g, part);
  return bind(g,
              SNIPPET(g,
                      "%_r = tensor.scatter $6 into $0[$2] scatter_dims([$4]) unique : "
                      "($5, $1, $3) -> $1",
                      subject->name, subject->type, indices->name, indices->type, dims, type,
                      moved->name),
              whole);
}

// Elementwise ops

// To another element type and back, perhaps with an element moved in between.
static const Var *there_and_back(Generator *g, const Var *subject, Text op, Text element) {
  Text type = shaped_type(g, "tensor", subject->shape, element);
  Text other = assign(g, "%s %s : %s to %s", op, subject->name, subject->type, type);
  if (chance(g, 50)) {
    Text from = indices_in(g, subject->shape);
    other = SNIPPET(g, "%_x = tensor.extract $0[$2] : $1\n%_r = tensor.insert %_x into $0[$3] : $1",
                    other, type, from, indices_in(g, subject->shape));
  }
  return bind(g, assign(g, "%s %s : %s to %s", op, other, type, subject->type), subject->shape);
}

static const Var *write_bitcast(Generator *g, const Var *subject) {
  return there_and_back(g, subject, "tensor.bitcast", chance(g, 50) ? "f32" : "ui32");
}

static const Var *write_index_cast(Generator *g, const Var *subject) {
  return there_and_back(g, subject, "arith.index_cast", "index");
}

static const Var *write_poison(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  const Var *poison = bind(g, assign(g, "ub.poison : %s", tensor_type(g, shape)), shape);
  const Var *result = updated_meanwhile(g, poison);
  return converted(g, result, subject->shape);
}

static const Var *write_masked_select(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  const Var *other = value_of(g, shape);
  Text mask_type = shaped_type(g, "tensor", shape, "i1");
  Text mask = SNIPPET(g,
                      "%_r = tensor.generate $0 {\n"
                      "^bb0(%_i: index$2):\n"
                      "%_b = arith.cmpi ult, %_i, $3 : index\n"
                      "tensor.yield %_b : i1\n"
                      "} : $1",
                      hidden_sizes(g, shape), mask_type,
                      shape.rank == 2 ? text(g, ", %%j%d: index", g->names) : "",
                      index_up_to(g, shape.sizes[0]));
  return bind(g,
              assign(g, "arith.select %s, %s, %s : %s, %s", mask, subject->name, other->name,
                     mask_type, subject->type),
              shape);
}

// Repetition

// Runs of ops that repeat, as the layers of a model do, with a rare change or a read in between.
static const Var *write_layers(Generator *g, const Var *subject) {
  enum { MOST_STEPS = 9, HISTORY = 3 };
  static const Text names[] = {"add", "sub", "mul", "max"};
  Shape shape = static_shape(subject->shape);
  const Var *values[HISTORY + 1]; // The latest results, and then the weight.
  for (int i = 0; i < HISTORY; i++)
    values[i] = converted(g, subject, shape);
  int steps[MOST_STEPS], step_count = MOST_STEPS - below(g, 3);
  for (int i = 0; i < step_count; i++)
    steps[i] = below(g, 1 << 6);
  for (int layers = 4 + below(g, 3); layers > 0; layers--) {
    values[HISTORY] = value_of(g, shape);
    for (int i = 0; i < step_count; i++) {
      int step = chance(g, 2) ? below(g, 1 << 6) : steps[i];
      Text result = SNIPPET(g,
                            "%_e = tensor.empty() : $0\n"
                            "%_r = linalg.$1 ins($2, $3 : $0, $0) outs(%_e : $0) -> $0",
                            values[0]->type, names[step & 3], values[step >> 2 & 1]->name,
                            values[step >> 4]->name);
      for (int older = HISTORY - 1; older > 0; older--)
        values[older] = values[older - 1];
      values[0] = var_named(g, result, shape);
      if (chance(g, 3))
        observe(g, element_of(g, values[0]));
    }
  }
  return converted(g, declare(g, values[0]), subject->shape);
}

// Loops that give scalars, each of which starts from the last one's.
static const Var *write_chained_sums(Generator *g, const Var *subject) {
  Text sum = any_scalar(g);
  for (int loops = 2 + below(g, 2); loops > 0; loops--)
    sum = SNIPPET(g,
                  "%_n = tensor.dim $0, %c0 : $1\n"
                  "%_r = scf.for %_i = %c0 to %_n step %c1 iter_args(%_s = $2) -> i32 {\n"
                  "%_x = tensor.extract $0[%_i] : $1\n"
                  "%_y = arith.addi %_s, %_x : i32\n"
                  "scf.yield %_y : i32\n"
                  "}",
                  subject->name, subject->type, sum);
  observe(g, sum);
  return subject;
}

const Statement rare_tensor_statements[] = {
    {write_broadcast, 10, OF_RANK_1 | NESTS, ON_TENSOR, HAS(ZERO_STRIDES)},
    {write_unranked_reshape, 10, EXACT, ON_TENSOR, HAS(UNRANKED_RESHAPES)},
    {write_nested_index, 6, 0, ON_TENSOR, HAS(NESTED_INDEX)},
    {write_changing_payload, 8, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR, HAS(PAYLOAD_WRITES)},
    {write_handed_on, 8, UPDATES | EXACT | NESTS, ON_TENSOR, HAS(HANDED_ON)},
    {write_reversal, 6, UPDATES | OF_RANK_1, ON_TENSOR, HAS(LAYOUTS)},
    {write_unstrided, 8, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR, HAS(LAYOUTS)},
    {write_materialization, 6, UPDATES | OF_RANK_1, ON_TENSOR, HAS(DESTINATIONS)},
    {write_guarded_insertion, 6, UPDATES | OF_RANK_1, ON_TENSOR, HAS(DESTINATIONS)},
    {write_guarded_pad, 8, OF_RANK_1, ON_TENSOR, HAS(PAD_EFFECTS)},
    {write_layers, 6, UPDATES | EXACT, ON_TENSOR, HAS(LAYERS)},
    {write_chained_sums, 3, OF_RANK_1, ON_TENSOR, HAS(LAYERS)},
    {write_gather_or_scatter, 12, UPDATES | EXACT, ON_TENSOR, HAS(GATHER)},
    {write_bitcast, 10, UPDATES | EXACT, ON_TENSOR, HAS(BITCAST)},
    {write_index_cast, 10, UPDATES | EXACT, ON_TENSOR, HAS(INDEX_CAST)},
    {write_poison, 6, UPDATES | EXACT | NESTS, ON_TENSOR, HAS(POISON)},
    {write_masked_select, 10, UPDATES | EXACT, ON_TENSOR, HAS(TENSOR_SELECT)},
    {NULL},
};
