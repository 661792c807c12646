// The generator's statements in which tensors meet buffers, frees and functions with no body.
#include "tests/differential/generator/generator.h"

static void observe_tensor(Generator *g, const Var *tensor) {
  if (g->scope.pure)
    observe(g, element_of(g, tensor));
  else
    write_print(g, tensor);
}

static Shape tensor_shape(Shape buffer) {
  return (Shape){1, {buffer.sizes[0]}, {buffer.hidden[0]}};
}

// The name of the detail is the op's flags.

static Text to_tensor(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  return assign(g, "bufferization.to_tensor %s %s : %s to %s", operands[0]->name,
                action->detail->name, operands[0]->type, action->result_type);
}

static Text to_buffer(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  return assign(g, "bufferization.to_buffer %s %s : %s to %s", operands[0]->name,
                action->detail->name, operands[0]->type, action->result_type);
}

static const Var *snapshot(Generator *g, const Var *buffer, Text flags) {
  Shape shape = tensor_shape(buffer->shape);
  Action action = {to_tensor, tensor_type(g, shape), true, {1, {buffer}}, other_var(g, flags, "")};
  return declare(g, var_named(g, perform(g, action), shape));
}

// The tensor keeps its value when the buffer is written, and stays in scope when that is freed.
static const Var *write_snapshot(Generator *g, const Var *subject) {
  const Var *tensor = snapshot(g, subject, "");
  if (!(subject->shape.roots & READ_ONLY) && chance(g, 50)) {
    fill_buffer(g, subject, any_scalar(g));
    observe_tensor(g, tensor);
  }
  return subject;
}

// No other tensor may lie in the buffer, so that is never put in scope.
static const Var *write_restricted(Generator *g, const Var *subject) {
  const Var *buffer = begin_temporary(g, subject->shape);
  initialize(g, buffer);
  const Var *tensor = snapshot(g, buffer, chance(g, 60) ? "restrict writable" : "restrict");
  if (chance(g, 50))
    tensor = updated_meanwhile(g, tensor);
  if (chance(g, 40)) {
    fill_buffer(g, buffer, any_scalar(g));
    observe_buffer(g, buffer);
  }
  if (buffer->shape.roots)
    end_temporary(g, buffer);
  write_decoy(g, buffer->shape);
  observe_tensor(g, tensor);
  return subject;
}

static const Var *write_to_buffer(Generator *g, const Var *subject) {
  Shape shape = plain_shape(subject->shape);
  shape.form = chance(g, 50) ? PLAIN : STRIDED;
  shape.roots = chance(g, 50) ? READ_ONLY : 0;
  const Var *flags = other_var(g, shape.roots ? "read_only" : "", "");
  Action action = {to_buffer, buffer_type(g, shape), false, {1, {subject}}, flags};
  const Var *buffer = declare(g, var_named(g, perform(g, action), shape));
  if (chance(g, 40))
    return subject;
  const Var *next = updated_meanwhile(g, chance(g, 50) ? subject : buffer);
  observe_buffer(g, buffer);
  next = next->shape.form == TENSOR ? next : subject;
  observe_tensor(g, next);
  return next;
}

static Shape read_only_shape(Shape shape) {
  shape = plain_shape(shape);
  shape.roots = READ_ONLY;
  return shape;
}

static Text round_trip(Generator *g, const Action *action) {
  const Var *buffer = action->operands.items[0];
  return SNIPPET(g,
                 "%_t = bufferization.to_tensor $0 $2 : $1 to $3\n"
                 "%_r = bufferization.to_buffer %_t read_only : $3 to $4",
                 buffer->name, buffer->type, action->detail->name,
                 tensor_type(g, tensor_shape(buffer->shape)), action->result_type);
}

static Text overwrite(Generator *g, const Action *action) {
  fill_buffer(g, action->operands.items[0], any_scalar(g));
  return NULL;
}

// The second buffer keeps its contents when the first is written, even if a callee made it.
static const Var *write_round_trip(Generator *g, const Var *subject) {
  const Var *buffer = begin_temporary(g, subject->shape);
  initialize(g, buffer);
  Shape shape = read_only_shape(buffer->shape);
  const Var *flags = other_var(g, chance(g, 60) ? "restrict" : "", "");
  Text name = perform(g, (Action){round_trip, buffer_type(g, shape), false, {1, {buffer}}, flags});
  if (chance(g, 70))
    perform(g, (Action){overwrite, NULL, true, {1, {buffer}}});
  if (buffer->shape.roots)
    end_temporary(g, buffer);
  observe_buffer(g, var_named(g, name, shape));
  return subject;
}

static Text read_after_write(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Shape shape = tensor_shape(operands[0]->shape);
  Text tensor = assign(g, "bufferization.to_tensor %s restrict : %s to %s", operands[0]->name,
                       operands[0]->type, tensor_type(g, shape));
  fill_buffer(g, operands[1], any_scalar(g));
  return element_of(g, var_named(g, tensor, shape));
}

// `restrict` rules out other tensors in the buffer, and no other names for it.
static const Var *write_two_names(Generator *g, const Var *subject) {
  const Var *buffer = begin_temporary(g, subject->shape);
  initialize(g, buffer);
  observe(g, perform(g, (Action){read_after_write, "i32", true, {2, {buffer, buffer}}}));
  if (buffer->shape.roots)
    end_temporary(g, buffer);
  return subject;
}

// The name of the detail is that of the global.
static Text buffer_of_global(Generator *g, const Action *action) {
  return SNIPPET(g,
                 "%_t = ml_program.global_load $0 : tensor<4xi32>\n"
                 "%_r = bufferization.to_buffer %_t read_only : tensor<4xi32> to memref<4xi32>",
                 action->detail->name);
}

static const Var *write_buffer_of_global(Generator *g, const Var *subject) {
  Text global = new_symbol(g, "state");
  write_symbol(g, text(g,
                       "ml_program.global private mutable %s(dense<[4, 3, 2, 1]> : tensor<4xi32>) "
                       ": tensor<4xi32>",
                       global));
  Shape shape = {1, {4}};
  Text name =
      perform(g, (Action){buffer_of_global, "memref<4xi32>", false, {0}, other_var(g, global, "")});
  line(g, "ml_program.global_store %s = %s : tensor<4xi32>", global, fresh_tensor(g, shape)->name);
  observe_buffer(g, var_named(g, name, read_only_shape(shape)));
  return subject;
}

static Text make_and_box(Generator *g, const Action *action) {
  const Var *tensor = fresh_tensor(g, (Shape){1, {4}});
  SNIPPET(g,
          "%_m = bufferization.to_buffer $0 read_only : tensor<4xi32> to memref<4xi32>\n"
          "memref.store %_m, $1[] : memref<memref<4xi32>>",
          tensor->name, action->operands.items[0]->name);
  return tensor->name;
}

// A callee returns a tensor whose buffer it has let out, so updating the tensor must not show
// there.
static const Var *write_boxed_result(Generator *g, const Var *subject) {
  Shape shape = {1, {4}};
  const Var *box =
      other_var(g, assign(g, "memref.alloca() : memref<memref<4xi32>>"), "memref<memref<4xi32>>");
  Text name = perform_in_callee(g, (Action){make_and_box, "tensor<4xi32>", false, {1, {box}}});
  observe_tensor(g, updated_meanwhile(g, declare(g, var_named(g, name, shape))));
  Text buffer = assign(g, "memref.load %s[] : %s", box->name, box->type);
  observe_buffer(g, var_named(g, buffer, read_only_shape(shape)));
  return subject;
}

// cse makes one destination of the two, which may have contents that are needed afterwards.
static const Var *write_materialize_twice(Generator *g, const Var *subject) {
  const Var *results[2];
  Text filler = chance(g, 50) ? any_scalar(g) : NULL;
  for (int i = 0; i < 2; i++) {
    Text source = i ? value_of(g, subject->shape)->name : subject->name;
    Text name = assign(g, "tensor.empty(%s) : %s", hidden_sizes(g, subject->shape), subject->type);
    if (filler)
      name = SNIPPET(g, "%_r = linalg.fill ins($0 : i32) outs($1 : $2) -> $2", filler, name,
                     subject->type);
    if (!filler || !i)
      name = SNIPPET(g, "%_r = bufferization.materialize_in_destination $0 in $1 : ($2, $2) -> $2",
                     source, name, subject->type);
    results[i] = var_named(g, name, subject->shape);
  }
  observe_tensor(g, results[0]);
  observe_tensor(g, results[1]);
  return subject;
}

static const Var *write_materialize(Generator *g, const Var *subject) {
  const Var *tensor = value_of(g, tensor_shape(subject->shape));
  SNIPPET(g, "bufferization.materialize_in_destination $0 in writable $2 : ($1, $3) -> ()",
          tensor->name, tensor->type, subject->name, subject->type);
  return subject;
}

// A chain of updates that nothing else uses, and whose end is freed. Reading an older link forces a
// copy, which is the compiler's to free.
static const Var *write_freed_chain(Generator *g, const Var *subject) {
  static const Text links[] = {
      "%_r = tensor.insert $2 into $0[%c0] : $1",
      "%_r = tensor.insert $2 into $0[%c0] : $1\n%_old = tensor.extract $0[%c0] : $1\n"
      "vector.print %_old : i32",
      "%_r = scf.for %_i = %c0 to %n step %c1 iter_args(%_t = $0) -> ($1) {\n"
      "%_u = tensor.insert $2 into %_t[%c0] : $1\nscf.yield %_u : $1\n}",
      "%_r = scf.for %_i = %c0 to %c2 step %c1 iter_args(%_t = $0) -> ($1) {\n"
      "%_u = tensor.insert $2 into %_t[%c0] : $1\n%_old = tensor.extract %_t[%c0] : $1\n"
      "vector.print %_old : i32\nscf.yield %_u : $1\n}",
      "%_go = arith.cmpi eq, %n, %c1 : index\n%_r = scf.if %_go -> ($1) {\n"
      "%_u = tensor.insert $2 into $0[%c0] : $1\nscf.yield %_u : $1\n"
      "} else {\nscf.yield $0 : $1\n}",
  };
  Text type = subject->type, op = chance(g, 50) ? "tensor.empty" : "bufferization.alloc_tensor";
  Text link = SNIPPET(g, "%_e = $0($1) : $2\n%_r = linalg.fill ins($3 : i32) outs(%_e : $2) -> $2",
                      op, hidden_sizes(g, subject->shape), type, any_scalar(g));
  for (int count = below(g, 3); count > 0; count--) {
    Text scalar = any_scalar(g);
    link = SNIPPET(g, links[below(g, COUNT_OF(links))], link, type, scalar);
  }
  write_meanwhile(g);
  write_print(g, var_named(g, link, subject->shape));
  line(g, "bufferization.dealloc_tensor %s : %s", link, type);
  return subject;
}

// Functions with no body

static const Var *write_external_call(Generator *g, const Var *subject) {
  static const Text kinds[] = {"same", "same", "copy", "bump"};
  int kind = below(g, COUNT_OF(kinds));
  Text access = kind < 3 && chance(g, 70) ? " {bufferization.access = \"read\"}" : "";
  Text callee =
      external(g, kinds[kind], text(g, "(%s%s) -> %s", subject->type, access, subject->type));
  Text name =
      SNIPPET(g, "%_r = func.call $2($0) : ($1) -> $1", subject->name, subject->type, callee);
  const Var *result = declare(g, var_named(g, name, subject->shape));
  if (chance(g, 50))
    return result;
  const Var *next = updated_meanwhile(g, chance(g, 50) ? result : subject);
  observe_tensor(g, chance(g, 50) ? result : subject);
  return next;
}

static const Var *write_external_snapshot(Generator *g, const Var *subject) {
  Shape shape = tensor_shape(subject->shape);
  Text signature = text(g, "(%s) -> %s", subject->type, tensor_type(g, shape));
  Text name =
      assign(g, "func.call %s(%s) : %s", external(g, "same", signature), subject->name, signature);
  fill_buffer(g, subject, any_scalar(g));
  observe_tensor(g, var_named(g, name, shape));
  return subject;
}

static Text lend(Generator *g, const Action *action) {
  const Var *tensor = action->operands.items[0];
  Text callee =
      external(g, "keep", text(g, "(%s {bufferization.access = \"read\"})", tensor->type));
  line(g, "func.call %s(%s) : (%s) -> ()", callee, tensor->name, tensor->type);
  return NULL;
}

// Unknown code reads a tensor that it has kept, after an update of that.
static const Var *write_loan(Generator *g, const Var *subject) {
  const Var *tensor = declare(g, fresh_tensor(g, subject->shape));
  perform(g, (Action){lend, NULL, true, {1, {tensor}}});
  observe_tensor(g, updated_meanwhile(g, tensor));
  observe(g, assign(g, "func.call %s() : () -> i32", external(g, "read", "() -> i32")));
  line(g, "func.call %s() : () -> ()", external(g, "release", "()"));
  return subject;
}

static Text export_number(Generator *g, const Action *action) {
  (void)action;
  Text callee = external(g, "export", "(i32)");
  line(g, "func.call %s(%s) : (i32) -> ()", callee, any_scalar(g));
  return NULL;
}

// The tensor that was loaded keeps its value when unknown code stores to the global.
static const Var *write_export(Generator *g, const Var *subject) {
  void **defined = str_map_slot(g->arena, &g->externals, str("@exported"));
  if (!*defined)
    write_symbol(g, "ml_program.global public mutable @exported(dense<[1, 2, 3, 4]> : "
                    "tensor<4xi32>) : tensor<4xi32>");
  *defined = g;
  const Var *loaded =
      declare(g, var_named(g, assign(g, "ml_program.global_load @exported : tensor<4xi32>"),
                           (Shape){1, {4}}));
  perform(g, (Action){export_number, NULL, true});
  write_print(g, loaded);
  return subject;
}

static Text list_address(Generator *g, const Action *action) {
  return SNIPPET(g,
                 "%_p = memref.extract_aligned_pointer_as_index $0 : memref<i32> -> index\n"
                 "%_r = tensor.from_elements %_p : tensor<1xindex>",
                 action->operands.items[0]->name);
}

static Text copy_table(Generator *g, const Action *action) {
  return SNIPPET(g,
                 "%_e = tensor.empty() : $1\n"
                 "%_r = linalg.copy ins($0 : $1) outs(%_e : $1) -> $1",
                 action->operands.items[0]->name, action->result_type);
}

static Text store_through_table(Generator *g, const Action *action) {
  Text pointer = SNIPPET(g,
                         "%_p = tensor.extract $0[%c0] : tensor<1xindex>\n"
                         "%_b = arith.index_cast %_p : index to i64\n"
                         "%_r = \"llvm.inttoptr\"(%_b) : (i64) -> !llvm.ptr",
                         action->operands.items[0]->name);
  line(g, "\"llvm.store\"(%s, %s) : (i32, !llvm.ptr) -> ()", any_scalar(g), pointer);
  return NULL;
}

// A tensor keeps its value when its buffer is written through an address from another tensor.
static const Var *write_table_of_addresses(Generator *g, const Var *subject) {
  Text type = "tensor<1xindex>";
  const Var *cell = other_var(g, assign(g, "memref.alloca() : memref<i32>"), "memref<i32>");
  line(g, "memref.store %s, %s[] : memref<i32>", any_scalar(g), cell->name);
  const Var *table =
      other_var(g, perform(g, (Action){list_address, type, false, {1, {cell}}}), type);
  if (chance(g, 60))
    table = other_var(g, perform(g, (Action){copy_table, type, false, {1, {table}}}), type);
  Text tensor = assign(g, "bufferization.to_tensor %s : memref<i32> to tensor<i32>", cell->name);
  perform(g, (Action){store_through_table, NULL, false, {1, {table}}});
  observe(g, assign(g, "tensor.extract %s[] : tensor<i32>", tensor));
  observe(g, assign(g, "memref.load %s[] : memref<i32>", cell->name));
  return subject;
}

const Statement conversion_statements[] = {
    {write_snapshot, 10, 0, ON_BUFFER, HAS(CONVERSIONS)},
    {write_restricted, 5, NESTS, ON_BUFFER, HAS(CONVERSIONS)},
    {write_round_trip, 5, 0, ON_BUFFER, HAS(CONVERSIONS)},
    {write_two_names, 2, 0, ON_BUFFER, HAS(CONVERSIONS)},
    {write_buffer_of_global, 2, EFFECT, ON_TENSOR, HAS(CONVERSIONS)},
    {write_boxed_result, 3, NESTS, ON_TENSOR, HAS(CONVERSIONS)},
    {write_materialize_twice, 2, EXACT, ON_TENSOR, HAS(CONVERSIONS)},
    {write_external_snapshot, 4, WRITES | CONTIGUOUS, ON_BUFFER, HAS(CONVERSIONS) | HAS(EXTERNALS)},
    {write_table_of_addresses, 3, EFFECT, ON_TENSOR, HAS(CONVERSIONS) | HAS(ADDRESSES)},
    {write_loan, 4, OF_RANK_1 | NESTS | EFFECT, ON_TENSOR, HAS(EXTERNALS)},
    {write_materialize, 3, WRITES, ON_BUFFER, HAS(CONVERSIONS)},
    {write_to_buffer, 14, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR, HAS(CONVERSIONS)},
    {write_freed_chain, 10, OF_RANK_1 | NESTS | EFFECT, ON_TENSOR, HAS(DEALLOC_TENSOR)},
    {write_external_call, 10, UPDATES | NESTS, ON_TENSOR, HAS(EXTERNALS)},
    {write_export, 3, EFFECT, ON_TENSOR, HAS(EXTERNALS)},
    {NULL},
};
