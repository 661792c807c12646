// The generator's statements after which a buffer can be reached in another way than by its name:
// through a box, a global, an address, unknown code, or a view that a callee returns.
#include "tests/differential/generator/generator.h"

// The subject, or a new buffer like it. Nothing else uses that, so it looks dead once it has
// escaped.
static const Var *escaping(Generator *g, const Var *subject) {
  return has(g, HAS(ALL_FREES)) || chance(g, 50) ? subject : new_buffer(g, subject->shape);
}

static void write_gap(Generator *g, const Var *escaped) {
  write_decoy(g, escaped->shape);
  write_meanwhile(g);
}

// Writes through one name and reads through the other, where it may.
static void write_and_read(Generator *g, const Var *a, const Var *b) {
  bool first = chance(g, 50);
  if (!((a->shape.roots | b->shape.roots) & READ_ONLY))
    fill_buffer(g, first ? a : b, any_scalar(g));
  observe_buffer(g, first ? b : a);
}

// Boxes

static Text put_in_box(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  store_in_box(g, operands[1], operands[0]);
  return NULL;
}

static Text take_from_box(Generator *g, const Action *action) {
  return load_from_box(g, action->operands.items[0])->name;
}

static const Var *new_content(Generator *g, const Var *box) {
  Shape shape = content_shape(g, box->shape);
  return converted(g, new_buffer(g, shape), shape);
}

static Text make_in_box(Generator *g, const Action *action) {
  const Var *box = action->operands.items[0], *content = new_content(g, box);
  store_in_box(g, content, box);
  return action->result_type ? content->name : NULL;
}

static const Var *write_box_store(Generator *g, const Var *box) {
  const Var *value =
      chance(g, 50) ? value_of(g, content_shape(g, box->shape)) : new_content(g, box);
  perform(g, (Action){put_in_box, NULL, true, {2, {box, value}}});
  write_decoy(g, value->shape);
  return box;
}

static const Var *write_box_load(Generator *g, const Var *box) {
  Shape shape = content_shape(g, box->shape);
  Text name = perform(g, (Action){take_from_box, buffer_type(g, shape), false, {1, {box}}});
  const Var *content = declare(g, var_named(g, name, shape));
  if (chance(g, 50))
    observe_buffer(g, content);
  return box;
}

// The buffer is made where it is stored, and may also be the result. A caller from outside could
// not free one that is only stored.
static const Var *write_make_in_box(Generator *g, const Var *box) {
  Shape shape = content_shape(g, box->shape);
  Text type = chance(g, 60) ? buffer_type(g, shape) : NULL;
  Text name = perform(g, (Action){make_in_box, type, type && !shape.boxes, {1, {box}}});
  if (name && !shape.boxes)
    write_and_read(g, var_named(g, name, shape), load_from_box(g, box));
  write_decoy(g, shape);
  observe_buffer(g, box);
  return box;
}

static const Var *write_box_copy(Generator *g, const Var *box) {
  const Var *source = value_of(g, box->shape);
  if (chance(g, 50))
    SNIPPET(g, "memref.copy $0, $2 : $1 to $1", source->name, box->type, box->name);
  else
    return declare(g, var_named(g,
                                assign(g, "bufferization.clone %s : %s to %s", source->name,
                                       box->type, box->type),
                                box->shape));
  return box;
}

// Each iteration replaces what the box holds by a new buffer that it computes from the old one.
static const Var *write_box_loop(Generator *g, const Var *box) {
  if (box->shape.boxes > 1)
    return box;
  line(g, "scf.for %s = %%c0 to %%c%d step %%c1 {", new_name(g), below(g, 4));
  Scope outer = enter(g, true, true);
  const Var *old = load_from_box(g, box), *next = new_content(g, box);
  bool is_conditional = chance(g, 30);
  if (is_conditional)
    line(g, "scf.if %s {", any_condition(g));
  store_in_box(g, next, box);
  if (is_conditional)
    line(g, "}");
  SNIPPET(g, "linalg.add ins($0, $2 : $1, $1) outs($2 : $1)", old->name, old->type, next->name);
  line(g, "}");
  g->scope = outer;
  observe_buffer(g, box);
  return box;
}

// From a buffer to a box that may hold it, so that buffers with roots get into boxes too.
static const Var *write_boxing(Generator *g, const Var *subject) {
  Shape shape = plain_shape(g->boxed);
  shape.boxes = 1;
  shape.holds = subject->shape.roots;
  const Var *box = value_of(g, shape);
  Shape content = content_shape(g, shape);
  if (shape_fits(content, subject->shape))
    perform(g, (Action){put_in_box, NULL, true, {2, {box, converted(g, subject, content)}}});
  write_meanwhile(g);
  return declare(g, load_from_box(g, box));
}

// A global that holds a buffer. The detail has its name and type.

static Text put_in_global(Generator *g, const Action *action) {
  SNIPPET(g, "%_g = memref.get_global $1 : $2\nmemref.store $0, %_g[] : $2",
          action->operands.items[0]->name, action->detail->name, action->detail->type);
  return NULL;
}

static Text take_from_global(Generator *g, const Action *action) {
  return SNIPPET(g, "%_g = memref.get_global $0 : $1\n%_r = memref.load %_g[] : $1",
                 action->detail->name, action->detail->type);
}

// It runs at most once, since what is loaded may go where no collector could follow it.
static const Var *write_global_box(Generator *g, const Var *subject) {
  if (g->current || g->scope.loops)
    return subject;
  const Var *value = new_buffer(g, subject->shape);
  const Var *global = other_var(g, new_symbol(g, "slot"), text(g, "memref<%s>", value->type));
  write_symbol(
      g, text(g, "memref.global \"private\" %s : %s = uninitialized", global->name, global->type));
  perform(g, (Action){put_in_global, NULL, true, {1, {value}}, global});
  write_gap(g, value);
  const Var *loaded =
      var_named(g, perform(g, (Action){take_from_global, value->type, false, .detail = global}),
                value->shape);
  observe_buffer(g, loaded);
  return declare(g, loaded);
}

// Addresses

static Text take_address(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  return SNIPPET(g,
                 "%_p = memref.extract_aligned_pointer_as_index $0 : $1 -> index\n"
                 "%_r = arith.index_cast %_p : index to i64",
                 operands[0]->name, operands[0]->type);
}

static Text load_through(Generator *g, Text pointer) {
  return assign(g, "\"llvm.load\"(%s) : (!llvm.ptr) -> i32", pointer);
}

// The address after a trip through a task's value or a reduction, or else as it is.
static Text carried_address(Generator *g, Text address) {
  static const Text
      reduced = "%_r = scf.parallel (%_i) = (%c0) to (%c1) step (%c1) init ($0) -> i64 {\n"
                "scf.reduce($0 : i64) {\n^bb0(%_x: i64, %_y: i64):\n"
                "scf.reduce.return %_y : i64\n}\n}",
      awaited = "%_v:2 = \"async.execute\"() <{operandSegmentSizes = array<i32: 0, 0>}> ({\n"
                "\"async.yield\"($0) : (i64) -> ()\n}) : () -> (!async.token, !async.value<i64>)\n"
                "%_r = \"async.await\"(%_v#1) : (!async.value<i64>) -> i64";
  if (!has(g, HAS(ASYNC)) && !has(g, HAS(PARALLEL)))
    return address;
  return SNIPPET(g, has(g, HAS(ASYNC)) ? awaited : reduced, address);
}

static const Var *write_address(Generator *g, const Var *subject) {
  const Var *buffer = escaping(g, subject);
  Text address = perform(g, (Action){take_address, "i64", true, {1, {buffer}}});
  address = carried_address(g, address);
  write_gap(g, buffer);
  Text pointer = SNIPPET(g,
                         "%_o = arith.constant $1 : i64\n"
                         "%_a = arith.addi $0, %_o : i64\n"
                         "%_r = \"llvm.inttoptr\"(%_a) : (i64) -> !llvm.ptr",
                         address, text(g, "%d", 4 * below(g, buffer->shape.sizes[0])));
  if (!(buffer->shape.roots & READ_ONLY) && chance(g, 40)) {
    line(g, "\"llvm.store\"(%s, %s) : (i32, !llvm.ptr) -> ()", any_scalar(g), pointer);
    observe_buffer(g, buffer);
  }
  observe(g, load_through(g, pointer));
  return subject;
}

// Functions with no body

static Text call_external(Generator *g, Text kind, Text argument, Text type, Text result_type) {
  Text signature = text(g, "(%s) -> (%s)", type, result_type);
  Text call = text(g, "func.call %s(%s) : %s", external(g, kind, signature), argument, signature);
  if (*result_type)
    return assign(g, "%s", call);
  line(g, "%s", call);
  return NULL;
}

static const Var *write_external_call(Generator *g, const Var *subject) {
  int kind = below(g, subject->shape.roots & READ_ONLY ? 3 : 4);
  if (kind == 0) {
    observe(g, call_external(g, "sum", subject->name, subject->type, "i32"));
    return subject;
  }
  Text callee = kind == 1 ? "copy" : kind == 2 ? "same" : "bump";
  Shape shape = subject->shape;
  shape.roots = kind == 1 ? 0 : shape.roots;
  const Var *result =
      var_named(g, call_external(g, callee, subject->name, subject->type, subject->type), shape);
  if (chance(g, 40))
    write_and_read(g, subject, result);
  return declare(g, result);
}

static Text lend(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  return call_external(g, "keep", operands[0]->name, operands[0]->type, "");
}

static Text read_lent(Generator *g, const Action *action) {
  return call_external(g, "read", "", "", action->result_type);
}

// The later calls are all in the region that defines the buffer, or in one around the first call.
static const Var *write_lending(Generator *g, const Var *subject) {
  const Var *buffer = escaping(g, subject);
  bool is_nested = chance(g, 20);
  if (is_nested)
    line(g, "scf.if %s {", opaque_true(g));
  Scope outer = enter(g, true, false);
  perform(g, (Action){lend, NULL, true, {1, {buffer}}});
  g->scope = outer;
  if (is_nested)
    line(g, "}");
  write_gap(g, buffer);
  if (!(buffer->shape.roots & READ_ONLY) && chance(g, 50)) {
    if (chance(g, 50))
      fill_buffer(g, buffer, any_scalar(g));
    else
      call_external(g, "write", any_scalar(g), "i32", "");
    if (chance(g, 50))
      observe_buffer(g, buffer);
  }
  observe(g, perform(g, (Action){read_lent, "i32", true}));
  call_external(g, "release", "", "", "");
  return subject;
}

static Text make_and_lend(Generator *g, const Action *action) {
  const Var *made = new_buffer(g, action->detail->shape);
  perform(g, (Action){lend, NULL, true, {1, {made}}});
  return made->name;
}

// Unknown code has the very buffer that the callee returns.
static const Var *write_lent_result(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape));
  Text name = perform_in_callee(g, (Action){make_and_lend, model->type, true, .detail = model});
  const Var *result = var_named(g, name, model->shape);
  write_gap(g, result);
  if (chance(g, 50))
    fill_buffer(g, result, any_scalar(g));
  else
    call_external(g, "write", any_scalar(g), "i32", "");
  observe_buffer(g, result);
  observe(g, call_external(g, "read", "", "", "i32"));
  call_external(g, "release", "", "", "");
  return subject;
}

// The handle leaves the region that allocates its buffer.
static const Var *write_handle(Generator *g, const Var *subject) {
  Text handle = new_name(g);
  line(g, "%s = scf.execute_region -> !llvm.ptr {", handle);
  Scope outer = enter(g, true, false);
  const Var *buffer = escaping(g, subject);
  line(g, "scf.yield %s : !llvm.ptr\n}",
       call_external(g, "address", buffer->name, buffer->type, "!llvm.ptr"));
  g->scope = outer;
  write_gap(g, buffer);
  observe(g, load_through(g, handle));
  return subject;
}

// Views that callees return

static Text take_view(Generator *g, const Action *action) {
  return converted(g, action->operands.items[0], action->detail->shape)->name;
}

static const Var *half_of(Generator *g, const Var *whole) {
  Shape part = whole->shape;
  part.form = STRIDED;
  part.sizes[0] = (part.sizes[0] + 1) / 2;
  return new_var(g, part);
}

static const Var *write_returned_view(Generator *g, const Var *subject) {
  const Var *part = half_of(g, subject);
  Text name = perform_in_callee(g, (Action){take_view, part->type, false, {1, {subject}}, part});
  const Var *view = declare(g, var_named(g, name, part->shape));
  // Another name of the subject may see the write, too.
  write_and_read(g, view, chance(g, 50) ? subject : value_of(g, subject->shape));
  return subject;
}

// A public function returns a clone in place of a view. Mostly nobody can tell, and otherwise it is
// plain to see, so that deallocation refuses.
static const Var *write_public_view(Generator *g, const Var *subject) {
  const Var *whole = new_buffer(g, subject->shape), *parameter = var_like(g, whole);
  const Var *part = half_of(g, whole);
  Text name = new_symbol(g, "view");
  Helper *helper = begin_helper(g);
  line(g, "return %s : %s", converted(g, parameter, part->shape)->name, part->type);
  end_helper(
      g, helper,
      text(g, "%s(%%n: index, %s: %s) -> %s", name, parameter->name, whole->type, part->type));
  line(g, "%s = func.call %s(%%n, %s) : (index, %s) -> %s", part->name, name, whole->name,
       whole->type, part->type);
  if (chance(g, 15))
    write_and_read(g, whole, part);
  else
    observe_buffer(g, part);
  return subject;
}

static Text copy_unless_unique(Generator *g, const Action *action) {
  const Var *const *operands = action->operands.items;
  Text type = action->result_type;
  Text result = new_name(g);
  line(g, "%s = scf.if %s -> (%s) {", result, operands[1]->name, type);
  for (int arm = 0, copying = below(g, 2); arm < 2; arm++) {
    Text name = operands[0]->name;
    if (arm == copying && chance(g, 30)) {
      name = assign(g, "bufferization.clone %s : %s to %s", name, type, type);
    } else if (arm == copying) {
      name = allocate(g, "memref.alloc", plain_shape(operands[0]->shape))->name;
      line(g, "memref.copy %s, %s : %s to %s", operands[0]->name, name, type, type);
    }
    line(g, "scf.yield %s : %s\n%s", name, type, arm ? "}" : "} else {");
  }
  return result;
}

// It has the form of what deallocation adds before a return.
static const Var *write_copy_on_write(Generator *g, const Var *subject) {
  Action action = {copy_unless_unique,
                   subject->type,
                   false,
                   {2, {subject, other_var(g, any_condition(g), "i1")}}};
  Text name = chance(g, 80) ? perform_in_callee(g, action) : perform(g, action);
  const Var *own = declare(g, var_named(g, name, subject->shape));
  write_and_read(g, own, subject);
  return own;
}

// Shifted views. Shifts are multiples of the largest size, so views of one size are the same or do
// not overlap.

#define POOL "memref<96xi8>"

static const Var *new_pool(Generator *g) {
  Text name = assign(g, "memref.alloc() : " POOL);
  return arena_copy(g->arena, &(Var){name, POOL, {.form = PLAIN}}, sizeof(Var));
}

static Text view_in_pool(Generator *g, const Action *action) {
  Text shift = chance(g, 60) ? assign(g, "arith.constant %d : index", 32 * below(g, 3))
                             : assign(g, "affine.apply affine_map<()[i] -> (i * 32)>()[%%n]");
  return assign(g, "memref.view %s[%s][%s] : " POOL " to %s", action->operands.items[0]->name,
                shift, hidden_sizes(g, action->detail->shape), action->result_type);
}

static Group two_views(Generator *g, const Var *model) {
  const Var *first = new_pool(g), *other = new_pool(g);
  Var *second = var_like(g, first);
  line(g, "%s = arith.select %s, %s, %s : " POOL, second->name, any_condition(g), first->name,
       other->name);
  Group views = {2};
  for (int i = 0; i < views.count; i++) {
    Action action = {view_in_pool, model->type, false, {1, {i ? second : first}}, model};
    views.items[i] = var_named(g, perform(g, action), model->shape);
    initialize(g, views.items[i]);
  }
  return views;
}

static const Var *write_shifted_views(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape));
  Group views = {2, {model, var_like(g, model)}};
  if (chance(g, 60)) {
    views = two_views(g, model);
  } else {
    Text name = new_symbol(g, "views"), type = model->type;
    Helper *helper = begin_helper(g);
    Group made = two_views(g, model);
    line(g, "return %s, %s : %s, %s", made.items[0]->name, made.items[1]->name, type, type);
    Text visibility = has(g, HAS(PUBLIC)) && chance(g, 50) ? "" : "private ";
    end_helper(g, helper, text(g, "%s%s(%%n: index) -> (%s, %s)", visibility, name, type, type));
    line(g, "%s, %s = func.call %s(%s) : (index) -> (%s, %s)", views.items[0]->name,
         views.items[1]->name, name, index_up_to(g, MAX_FUEL), type, type);
  }
  if (chance(g, 50))
    write_and_read(g, views.items[0], views.items[1]);
  declare(g, views.items[0]);
  return declare(g, views.items[1]);
}

// Bytes that hold a buffer. The detail has its type.

static Text slot_in_bytes(Generator *g, const Action *action) {
  return assign(g, "memref.view %s[%%c0][] : " POOL " to memref<1x%s>",
                action->operands.items[0]->name, action->detail->type);
}

static Text put_in_bytes(Generator *g, const Action *action) {
  SNIPPET(g, "memref.store $0, $2[%c0] : memref<1x$1>", action->operands.items[1]->name,
          action->detail->type, slot_in_bytes(g, action));
  return NULL;
}

static Text take_from_bytes(Generator *g, const Action *action) {
  return SNIPPET(g, "%_r = memref.load $0[%c0] : memref<1x$1>", slot_in_bytes(g, action),
                 action->detail->type);
}

static const Var *write_bytes_as_box(Generator *g, const Var *subject) {
  const Var *bytes = new_pool(g), *value = new_buffer(g, subject->shape);
  perform(g, (Action){put_in_bytes, NULL, true, {2, {bytes, value}}, value});
  write_decoy(g, value->shape);
  Text loaded = perform(g, (Action){take_from_bytes, value->type, false, {1, {bytes}}, value});
  observe_buffer(g, var_named(g, loaded, value->shape));
  return subject;
}

// A box leaves a region as a reduction or as the value of a task, and its buffer is read when the
// box is dead.
static const Var *write_yielded_box(Generator *g, const Var *subject) {
  static const Text
      reduced = "%_out = scf.parallel (%_i) = (%c0) to (%c1) step (%c1) init ($0) -> $1 {\n"
                "scf.reduce($0 : $1) {\n^bb0(%_x: $1, %_y: $1):\n"
                "%_new = bufferization.clone %_y : $1 to $1\n"
                "scf.reduce.return %_new : $1\n}\n}\n"
                "%_r = memref.load %_out[] : $1",
      awaited = "%_v:2 = \"async.execute\"() <{operandSegmentSizes = array<i32: 0, 0>}> ({\n"
                "\"async.yield\"($0) : ($1) -> ()\n}) : () -> (!async.token, !async.value<$1>)\n"
                "%_out = \"async.await\"(%_v#1) : (!async.value<$1>) -> $1\n"
                "%_r = memref.load %_out[] : $1";
  const Var *held = allocate(g, "memref.alloc", plain_shape(subject->shape));
  fill_buffer(g, held, any_scalar(g));
  Text type = text(g, "memref<%s>", held->type), box = assign(g, "memref.alloc() : %s", type);
  line(g, "memref.store %s, %s[] : %s", held->name, box, type);
  Text loaded = SNIPPET(g, has(g, HAS(ASYNC)) ? awaited : reduced, box, type);
  write_decoy(g, held->shape);
  observe_buffer(g, var_named(g, loaded, held->shape));
  return subject;
}

const Statement escape_statements[] = {
    {write_yielded_box, 2, NESTS | ALLOCATES, ON_BUFFER, HAS(BOXES)},
    {write_bytes_as_box, 3, 0, ON_BUFFER, HAS(BOXES) | HAS(SHIFTS)},
    {write_box_store, 6, WRITES, ON_BOX, HAS(BOXES)},
    {write_box_load, 6, 0, ON_BOX, HAS(BOXES)},
    {write_make_in_box, 3, WRITES, ON_BOX, HAS(BOXES)},
    {write_box_copy, 1, WRITES, ON_BOX, HAS(BOXES)},
    {write_box_loop, 2, WRITES, ON_BOX, HAS(BOXES)},
    {write_boxing, 8, NESTS, ON_BUFFER, HAS(BOXES)},
    {write_global_box, 3, NESTS | EFFECT, ON_BUFFER, HAS(BOXES) | HAS(GLOBALS)},
    {write_address, 10, NESTS | CONTIGUOUS, ON_BUFFER, HAS(ADDRESSES)},
    {write_external_call, 6, 0, ON_BUFFER, HAS(EXTERNALS)},
    {write_lending, 6, NESTS | EFFECT, ON_BUFFER, HAS(EXTERNALS)},
    {write_lent_result, 3, NESTS | EFFECT | ALLOCATES, ON_BUFFER, HAS(EXTERNALS)},
    {write_handle, 2, NESTS | CONTIGUOUS, ON_BUFFER, HAS(EXTERNALS)},
    {write_returned_view, 3, 0, ON_BUFFER, HAS(CALLEES)},
    {write_public_view, 4, 0, ON_BUFFER, HAS(PUBLIC_VIEWS)},
    {write_copy_on_write, 8, CONTIGUOUS, ON_BUFFER, HAS(COPY_ON_WRITE)},
    {write_shifted_views, 8, 0, ON_BUFFER, HAS(SHIFTS)},
    {NULL},
};
