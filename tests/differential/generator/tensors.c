// The generator's statements that make, view, update and read tensors.
#include "tests/differential/generator/generator.h"

// New tensors

static Text fill_text(Generator *g, const Var *destination) {
  return text(g, "linalg.fill ins(%s : i32) outs(%s : %s) -> %s", any_scalar(g), destination->name,
              destination->type, destination->type);
}

static const Var *bind(Generator *g, const Var *var, Text op) {
  line(g, "%s = %s", var->name, op);
  return declare(g, var);
}

static const Var *bind_like(Generator *g, const Var *model, Text op) {
  return bind(g, var_like(g, model), op);
}

static const Var *bind_new(Generator *g, Shape shape, Text op) {
  return bind(g, new_var(g, shape), op);
}

// The region of a tensor.generate or tensor.pad, after its opening brace.
static void write_element_region(Generator *g, Shape shape) {
  Scope outer = g->scope;
  Text row = new_name(g), column = new_name(g);
  line(g, shape.rank == 2 ? "^bb0(%s: index, %s: index):" : "^bb0(%s: index):", row, column);
  declare_counter(g, row, shape.sizes[0] - 1);
  Text element = NULL;
  if (g->scope.tensors && chance(g, 50))
    element = element_of(g, any_tensor(g));
  else
    element = chance(g, 50) ? any_scalar(g) : assign(g, "arith.index_cast %s : index to i32", row);
  line(g, "tensor.yield %s : i32", element);
  g->scope = outer;
}

const Var *fresh_tensor(Generator *g, Shape shape) {
  Text type = tensor_type(g, shape), sizes = hidden_sizes(g, shape);
  int kind = below(g, 10);
  if (kind < 4) {
    Text op = chance(g, 80) ? "tensor.empty" : "bufferization.alloc_tensor";
    const Var *empty = bind_new(g, shape, text(g, "%s(%s) : %s", op, sizes, type));
    return kind ? bind_like(g, empty, fill_text(g, empty)) : empty;
  }
  if (kind == 4)
    return bind_new(g, shape,
                    text(g, "tensor.splat %s%s : %s", any_scalar(g),
                         *sizes ? text(g, "[%s]", sizes) : "", type));
  if (kind == 5) {
    const Var *var = new_var(g, shape);
    line(g, "%s = tensor.generate %s {", var->name, sizes);
    write_element_region(g, shape);
    line(g, "} : %s", type);
    return declare(g, var);
  }
  Shape fixed = static_shape(shape);
  int count = shape.sizes[0] * (shape.rank == 2 ? shape.sizes[1] : 1);
  Text op = NULL;
  if (kind < 8 && count <= 4) {
    op = text(g, "tensor.from_elements %s", any_scalar(g));
    while (--count)
      op = text(g, "%s, %s", op, any_scalar(g));
  } else {
    op = text(g, "arith.constant %s", dense_literal(g, shape));
  }
  const Var *var = bind_new(g, fixed, text(g, "%s : %s", op, tensor_type(g, fixed)));
  if (kind == 8)
    var = bind_like(g, var,
                    text(g, "bufferization.alloc_tensor() copy(%s) : %s", var->name, var->type));
  return converted(g, var, shape);
}

static const Var *write_fresh(Generator *g, const Var *subject) {
  return fresh_tensor(g, chance(g, 50) ? subject->shape : random_shape(g));
}

static const Var *write_copy(Generator *g, const Var *subject) {
  return bind_like(
      g, subject,
      text(g, "bufferization.alloc_tensor() copy(%s) : %s", subject->name, subject->type));
}

static const Var *write_pad(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  int room = MAX_SIZE - shape.sizes[0], low = room > 0 && chance(g, 60);
  int high = room > 1 && chance(g, 60);
  Text prefix = shape.hidden[0] ? "%c" : "", rest = shape.rank == 2 ? ", 0" : "";
  shape.sizes[0] += low + high;
  const Var *var = new_var(g, shape);
  line(g, "%s = tensor.pad %s low[%s%d%s] high[%d%s] {", var->name, subject->name, prefix, low,
       rest, high, rest);
  write_element_region(g, shape);
  line(g, "} : %s to %s", subject->type, var->type);
  return declare(g, var);
}

static const Var *write_concat(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  int dim = below(g, shape.rank);
  if ((shape.sizes[dim] *= 2) > MAX_SIZE)
    return subject;
  const Var *other = value_of(g, subject->shape);
  return bind_new(g, shape,
                  text(g, "tensor.concat dim(%d) %s, %s : (%s, %s) -> %s", dim, subject->name,
                       other->name, subject->type, other->type, tensor_type(g, shape)));
}

// Elements

static const Var *write_insert(Generator *g, const Var *subject) {
  Text scalar = any_scalar(g);
  return bind_like(g, subject,
                   text(g, "tensor.insert %s into %s[%s] : %s", scalar, subject->name,
                        indices_in(g, subject->shape), subject->type));
}

static const Var *write_extract(Generator *g, const Var *subject) {
  Text element = element_of(g, subject);
  declare_scalar(g, element);
  if (!g->scope.pure && chance(g, 70))
    line(g, "vector.print %s : i32", element);
  return subject;
}

static Text origin(Shape shape) {
  return shape.rank == 2 ? "%c0, %c0" : "%c0";
}

const Var *write_print(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  if (subject->shape.loose) {
    shape.sizes[0] = MAX_SIZE;
    line(g, "vector.print %s : index",
         assign(g, "tensor.dim %s, %%c0 : %s", subject->name, subject->type));
  }
  Text type = shaped_type(g, "vector", shape, "i32");
  line(g, "vector.print %s : %s",
       assign(g, "vector.transfer_read %s[%s], %%pad : %s, %s", subject->name, origin(shape),
              subject->type, type),
       type);
  return subject;
}

// Slices

static Shape random_part(Generator *g, Shape whole) {
  Shape part = {.rank = whole.rank == 2 && chance(g, 30) ? 1 : whole.rank};
  for (int dim = 0; dim < part.rank; dim++) {
    int size = whole.sizes[dim];
    part.sizes[dim] = chance(g, 50) ? (size + 1) / 2 : 1 + below(g, size);
    part.hidden[dim] = chance(g, g->hidden_percent);
  }
  return part;
}

static const Var *write_extract_slice(Generator *g, const Var *subject) {
  Shape part = random_part(g, subject->shape);
  return extract_slice(g, subject, part, random_slice(g, part, subject->shape));
}

static const Var *insert_slice(Generator *g, const Var *part, const Var *whole, Text slice) {
  return bind_like(g, whole,
                   text(g, "tensor.insert_slice %s into %s%s : %s into %s", part->name, whole->name,
                        slice, part->type, whole->type));
}

static const Var *write_insert_slice(Generator *g, const Var *subject) {
  const Var *part = any_tensor(g);
  if (part->shape.loose || !shape_fits(part->shape, subject->shape))
    part = value_of(g, random_part(g, subject->shape));
  return insert_slice(g, part, subject, random_slice(g, part->shape, subject->shape));
}

// Puts a slice back where it came from, or nearly: elsewhere, or into another tensor.
static const Var *put_back(Generator *g, const Var *part, const Var *slice) {
  const Var *whole = slice->whole;
  part = converted(g, part, slice->shape);
  if (chance(g, 20))
    whole = chance(g, 50) ? value_of(g, whole->shape) : updated(g, whole);
  return insert_slice(g, part, whole,
                      chance(g, 80) ? slice->slice : random_slice(g, part->shape, whole->shape));
}

static const Var *write_put_back(Generator *g, const Var *subject) {
  for (int tries = 0; tries < 4 && !subject->whole; tries++)
    subject = any_tensor(g);
  bool same_type = subject->whole && !subject->shape.hidden[0] && !subject->shape.hidden[1] &&
                   !strstr(strchr(subject->slice, ']'), "%");
  return same_type ? put_back(g, subject, subject) : subject;
}

static const Var *write_tile(Generator *g, const Var *subject) {
  const Var *slice = write_extract_slice(g, subject), *part = slice;
  g->scope.depth++;
  for (int updates = below(g, 3); updates > 0; updates--)
    part = updated(g, part);
  write_statements(g, below(g, 2));
  const Var *result = put_back(g, part, slice);
  g->scope.depth--;
  return result;
}

// Slices at small distances from one offset, which may or may not overlap. All are taken before any
// is updated or put back.
static const Var *write_neighbours(Generator *g, const Var *subject) {
  Shape part = static_shape(subject->shape);
  int length = part.sizes[0];
  part.sizes[0] = 1 + below(g, (length + 2) / 3);
  int stride = 1 + (2 * part.sizes[0] <= length && chance(g, 30));
  int room = length - 1 - (part.sizes[0] - 1) * stride, spread = room - below(g, room / 2 + 1);
  Text base = index_up_to(g, room - spread);
  Group slices = {2 + below(g, 2)};
  for (int i = 0; i < slices.count; i++) {
    Text offset = assign(g, "arith.addi %s, %%c%d : index", base, below(g, spread + 1));
    Text slice = part.rank == 1 ? text(g, "[%s] [%d] [%d]", offset, part.sizes[0], stride)
                                : text(g, "[%s, 0] [%d, %d] [%d, 1]", offset, part.sizes[0],
                                       part.sizes[1], stride);
    slices.items[i] = extract_slice(g, subject, part, slice);
  }
  Group parts = slices;
  g->scope.depth++;
  for (int i = 0; i < parts.count; i++)
    if (chance(g, 70))
      parts.items[i] = updated(g, parts.items[i]);
  g->scope.depth--;
  for (int i = 0; i < parts.count; i++)
    subject = insert_slice(g, converted(g, parts.items[i], part), subject, slices.items[i]->slice);
  return subject;
}

// Other views

static const Var *write_cast(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  for (int dim = 0; dim < shape.rank; dim++)
    shape.hidden[dim] = chance(g, 50);
  if (chance(g, 60))
    return converted(g, subject, shape);
  Text unranked = assign(g, "tensor.cast %s : %s to tensor<*xi32>", subject->name, subject->type);
  if (chance(g, 40)) {
    const Var *other = value_of(g, shape);
    Text second = assign(g, "tensor.cast %s : %s to tensor<*xi32>", other->name, other->type);
    unranked =
        assign(g, "arith.select %s, %s, %s : tensor<*xi32>", any_condition(g), unranked, second);
  }
  return bind_new(g, shape,
                  text(g, "tensor.cast %s : tensor<*xi32> to %s", unranked, tensor_type(g, shape)));
}

// To the other rank. A size is hidden in `to` if and only if one is in the source.
static const Var *reshaped(Generator *g, const Var *from, Shape to) {
  Text type = tensor_type(g, to), op = NULL;
  if (chance(g, 20)) {
    Text sizes = to.rank == 2 ? text(g, "%%c%d, %%c%d", to.sizes[0], to.sizes[1])
                              : text(g, "%%c%d", to.sizes[0]);
    Text shape = assign(g, "tensor.from_elements %s : tensor<%dxindex>", sizes, to.rank);
    op = text(g, "tensor.reshape %s(%s) : (%s, tensor<%dxindex>) -> %s", from->name, shape,
              from->type, to.rank, type);
  } else if (to.rank == 1) {
    op = text(g, "tensor.collapse_shape %s [[0, 1]] : %s into %s", from->name, from->type, type);
  } else {
    op = text(g, "tensor.expand_shape %s [[0, 1]] output_shape [%s%d, %s%d] : %s into %s",
              from->name, to.hidden[0] ? "%c" : "", to.sizes[0], to.hidden[1] ? "%c" : "",
              to.sizes[1], from->type, type);
  }
  return bind_new(g, to, op);
}

static const Var *write_reshape(Generator *g, const Var *subject) {
  Shape from = subject->shape;
  Shape to = {1, {from.sizes[0] * from.sizes[1]}, {from.hidden[0] || from.hidden[1]}};
  if (from.rank == 1) {
    int rows = from.sizes[0] % 2 == 0 && chance(g, 70) ? 2 : chance(g, 50) ? 1 : from.sizes[0];
    to = (Shape){2, {rows, from.sizes[0] / rows}, {from.hidden[0]}};
  }
  if (to.sizes[0] > MAX_SIZE)
    return subject;
  const Var *view = reshaped(g, subject, to);
  return chance(g, 50) ? subject : reshaped(g, updated(g, view), from);
}

static const Var *write_select(Generator *g, const Var *subject) {
  const Var *other = value_of(g, subject->shape);
  return bind_like(g, subject,
                   text(g, "arith.select %s, %s, %s : %s", any_condition(g), subject->name,
                        other->name, subject->type));
}

// Linalg

static const Var *write_fill(Generator *g, const Var *subject) {
  return bind_like(g, subject, fill_text(g, subject));
}

typedef struct Indexed {
  const Var *var;
  Text map; // Its results, in i and j.
} Indexed;

// The first of `outs` results is returned. A second loop that is a reduction accumulates.
static const Var *write_generic(Generator *g, const Indexed *operands, int ins, int outs, int loops,
                                bool reduces) {
  Text maps = "", names[2] = {"", ""}, types[2] = {"", ""}, arguments = "", results = "";
  Text elements[4] = {0};
  const Var *values[2] = {0};
  for (int i = 0; i < ins + outs; i++) {
    int is_out = i >= ins;
    Text comma = i ? ", " : "", inner_comma = i && i != ins ? ", " : "";
    maps = text(g, "%s%saffine_map<(%s) -> (%s)>", maps, comma, loops == 2 ? "i, j" : "i",
                operands[i].map);
    names[is_out] = text(g, "%s%s%s", names[is_out], inner_comma, operands[i].var->name);
    types[is_out] = text(g, "%s%s%s", types[is_out], inner_comma, operands[i].var->type);
    elements[i] = new_name(g);
    arguments = text(g, "%s%s%s: i32", arguments, comma, elements[i]);
    if (is_out) {
      values[i - ins] = var_like(g, operands[i].var);
      results = text(g, "%s%s%s", results, inner_comma, values[i - ins]->name);
    }
  }
  Text second = reduces ? ", \"reduction\"" : ", \"parallel\"";
  line(g,
       "%s = linalg.generic {indexing_maps = [%s], iterator_types = [\"parallel\"%s]} "
       "ins(%s : %s) outs(%s : %s) {\n^bb0(%s):",
       results, maps, loops == 2 ? second : "", names[0], types[0], names[1], types[1], arguments);
  Text yields[2] = {0};
  for (int out = 0; out < outs; out++) {
    yields[out] = elements[below(g, ins)];
    if (chance(g, 70))
      yields[out] = combined(g, yields[out], elements[below(g, ins + outs)]);
    if (chance(g, 20))
      yields[out] = combined(g, yields[out], element_of(g, any_tensor(g)));
    if (reduces && chance(g, 80))
      yields[out] = assign(g, "arith.addi %s, %s : i32", yields[out], elements[ins + out]);
  }
  line(g, outs == 2 ? "linalg.yield %s, %s : i32, i32" : "linalg.yield %s : i32", yields[0],
       yields[1]);
  line(g, "} -> (%s)", types[1]);
  for (int out = outs; out-- > 0;)
    declare(g, values[out]);
  return values[0];
}

static Shape transposed(Shape shape) {
  return (Shape){2, {shape.sizes[1], shape.sizes[0]}, {shape.hidden[1], shape.hidden[0]}};
}

// An operand for loops of this shape: aligned, or else transposed, reversed or broadcast.
static Indexed operand_over(Generator *g, Shape loops, bool is_input) {
  int kind = below(g, 10);
  if (loops.rank == 2 && kind < 2)
    return (Indexed){value_of(g, transposed(loops)), "j, i"};
  if (loops.rank == 2 && kind == 2 && is_input)
    return (Indexed){value_of(g, (Shape){1, {loops.sizes[1]}}), "j"};
  if (loops.rank == 1 && kind < 2 && is_input)
    return (Indexed){value_of(g, loops), kind ? text(g, "%d - i", loops.sizes[0] - 1) : "0"};
  return (Indexed){value_of(g, loops), loops.rank == 2 ? "i, j" : "i"};
}

static const Var *write_elementwise(Generator *g, const Var *subject) {
  Shape loops = subject->shape;
  int ins = 1 + below(g, 2), outs = 1 + chance(g, 25);
  Indexed operands[4], aligned = {subject, loops.rank == 2 ? "i, j" : "i"};
  for (int i = 0; i < ins + outs; i++)
    operands[i] = i == ins || chance(g, 20) ? aligned : operand_over(g, loops, i < ins);
  return write_generic(g, operands, ins, outs, loops.rank, false);
}

static const Var *write_reduction(Generator *g, const Var *subject) {
  if (subject->shape.rank == 2)
    return write_elementwise(g, subject);
  Shape loops = {2, {subject->shape.sizes[0], 2 + 2 * below(g, 2)}};
  Indexed operands[3] = {{value_of(g, loops), "i, j"}, [2] = {subject, "i"}};
  operands[1] = chance(g, 30) ? operands[2] : operand_over(g, loops, true);
  return write_generic(g, operands, 2, 1, 2, true);
}

// Writes only some elements: a diagonal, a row, a prefix or every other one.
static const Var *write_partial(Generator *g, const Var *subject) {
  Shape shape = subject->shape;
  int length = (shape.sizes[0] + 1) / 2;
  Text map = chance(g, 50) ? "i * 2" : text(g, "i + %d", shape.sizes[0] - length);
  if (shape.rank == 2) {
    length = shape.sizes[1];
    map = shape.sizes[0] == length && chance(g, 50) ? "i, i" : "0, i";
  }
  Indexed operands[] = {{value_of(g, (Shape){1, {length}}), "i"}, {subject, map}};
  return write_generic(g, operands, 1, 1, 1, false);
}

static const Var *write_named(Generator *g, const Var *subject) {
  Shape shape = subject->shape, left = shape, right = shape;
  Text outs = text(g, "outs(%s : %s)", subject->name, subject->type), name = "add";
  int kind = below(g, 2 + 2 * (shape.rank - 1));
  if (kind == 3) {
    name = "matmul";
    left.sizes[1] = right.sizes[0] = shape.sizes[below(g, 2)];
  }
  const Var *a = value_of(g, kind == 2 ? transposed(shape) : left);
  if (kind == 2)
    return bind_like(
        g, subject,
        text(g, "linalg.transpose ins(%s : %s) %s permutation = [1, 0]", a->name, a->type, outs));
  if (kind == 1)
    return bind_like(
        g, subject,
        text(g, "linalg.copy ins(%s : %s) %s -> %s", a->name, a->type, outs, subject->type));
  const Var *b = value_of(g, right);
  return bind_like(g, subject,
                   text(g, "linalg.%s ins(%s, %s : %s, %s) %s -> %s", name, a->name, b->name,
                        a->type, b->type, outs, subject->type));
}

// A transpose or a broadcast of this shape. No other statement can pick it, so its readers are few.
static Text rearranged(Generator *g, Shape shape, const Var **source) {
  Text type = tensor_type(g, shape);
  Text init = shape.hidden[0] || shape.hidden[1] || chance(g, 20)
                  ? value_of(g, shape)->name
                  : assign(g, "tensor.empty() : %s", type);
  int kept = below(g, 4);
  *source = value_of(g, kept < 2 ? (Shape){1, {shape.sizes[kept]}, {shape.hidden[kept]}}
                                 : transposed(shape));
  Text operands =
      text(g, "ins(%s : %s) outs(%s : %s)", (*source)->name, (*source)->type, init, type);
  Text value = kept < 2 ? assign(g, "linalg.broadcast %s dimensions = [%d]", operands, 1 - kept)
                        : assign(g, "linalg.transpose %s permutation = [1, 0]", operands);
  if (shape.hidden[0] || shape.hidden[1] || chance(g, 60))
    return value;
  Text sizes = text(g, "%d, 1, %d", shape.sizes[0], shape.sizes[1]);
  Text wide = text(g, "tensor<%dx1x%dxi32>", shape.sizes[0], shape.sizes[1]);
  value = assign(g, "tensor.expand_shape %s [[0, 1], [2]] output_shape [%s] : %s into %s", value,
                 sizes, type, wide);
  return assign(g, "tensor.collapse_shape %s [[0], [1, 2]] : %s into %s", value, wide, type);
}

// Reads a transpose or a broadcast, whose source may have been updated since.
static const Var *write_rearranged_read(Generator *g, const Var *subject) {
  if (subject->shape.rank != 2)
    return write_named(g, subject);
  Shape shapes[2] = {subject->shape, subject->shape};
  bool multiplies = chance(g, 50);
  if (multiplies) {
    shapes[0].sizes[1] = shapes[1].sizes[0] = subject->shape.sizes[below(g, 2)];
    shapes[0].hidden[1] = shapes[1].hidden[0] = chance(g, 20);
  }
  const Var *source = NULL;
  Text inputs[2];
  for (int i = 0; i < 2; i++)
    inputs[i] = chance(g, 70) ? rearranged(g, shapes[i], &source) : value_of(g, shapes[i])->name;
  if (source && chance(g, 30))
    updated(g, source);
  Text init = !multiplies && chance(g, 30) ? inputs[0] : subject->name;
  return bind_like(g, subject,
                   text(g, "linalg.%s ins(%s, %s : %s, %s) outs(%s : %s) -> %s",
                        multiplies ? "matmul" : "sub", inputs[0], inputs[1],
                        tensor_type(g, shapes[0]), tensor_type(g, shapes[1]), init, subject->type,
                        subject->type));
}

// Vectors

static Text any_mask(Generator *g, Shape shape) {
  Shape bounds = {shape.rank, {shape.sizes[0] + 1, shape.sizes[1] + 1}};
  Text sizes = indices_in(g, bounds);
  return assign(g, "vector.create_mask %s : %s", sizes, shaped_type(g, "vector", shape, "i1"));
}

static const Var *write_transfer(Generator *g, const Var *subject) {
  Shape shape = static_shape(chance(g, 50) ? subject->shape : random_part(g, subject->shape));
  Text type = shaped_type(g, "vector", shape, "i32");
  const Var *source = value_of(g, shape);
  Text mask = chance(g, 20) ? text(g, ", %s", any_mask(g, shape)) : "";
  Text vector = assign(g, "vector.transfer_read %s[%s], %%pad%s : %s, %s", source->name,
                       origin(shape), mask, source->type, type);
  Text at = chance(g, 60) ? origin(subject->shape) : indices_in(g, subject->shape);
  int masking = below(g, 5);
  mask = masking < 2 ? any_mask(g, shape) : "";
  Text op = text(g, "vector.transfer_write %s, %s[%s]%s%s : %s, %s", vector, subject->name, at,
                 masking == 0 ? ", " : "", masking == 0 ? mask : "", type, subject->type);
  if (masking == 1)
    op = text(g, "vector.mask %s { %s } : %s -> %s", mask, op,
              shaped_type(g, "vector", shape, "i1"), subject->type);
  return bind_like(g, subject, op);
}

// Globals

static const Var *write_global_load(Generator *g, const Var *subject) {
  (void)subject;
  int global = below(g, MAX_GLOBALS);
  return bind_new(
      g, g->globals[global],
      text(g, "ml_program.global_load @g%d : %s", global, tensor_type(g, g->globals[global])));
}

static const Var *write_global_store(Generator *g, const Var *subject) {
  int global = below(g, MAX_GLOBALS);
  Shape shape = g->globals[global];
  const Var *var =
      shape_fits(shape, subject->shape) ? converted(g, subject, shape) : value_of(g, shape);
  line(g, "ml_program.global_store @g%d = %s : %s", global, var->name, var->type);
  return var;
}

static const Var *write_global_access(Generator *g, const Var *subject) {
  return (g->scope.pure || chance(g, 55) ? write_global_load : write_global_store)(g, subject);
}

const Statement tensor_statements[] = {
    {write_insert, 4, UPDATES}, // The first is in every program.
    {write_extract, 3},
    {write_print, 3, EFFECT},
    {write_fresh, 2, EXACT},
    {write_copy, 1, UPDATES},
    {write_pad, 1, EXACT},
    {write_concat, 1, EXACT},
    {write_extract_slice, 4},
    {write_insert_slice, 4, UPDATES},
    {write_put_back, 3, NESTS},
    {write_tile, 6, UPDATES | NESTS},
    {write_neighbours, 6, UPDATES | NESTS},
    {write_cast, 2, EXACT},
    {write_reshape, 3, UPDATES | EXACT | NESTS},
    {write_select, 2, UPDATES},
    {write_fill, 3, UPDATES},
    {write_elementwise, 4, UPDATES | EXACT},
    {write_reduction, 1, UPDATES | EXACT},
    {write_partial, 1, UPDATES | EXACT},
    {write_named, 2, UPDATES | EXACT},
    {write_rearranged_read, 3, EXACT | NESTS},
    {write_transfer, 2, UPDATES},
    {write_global_access, 5},
    {NULL},
};
