// The generator's objects: boxes that own their buffers, as a C struct does. Functions make them,
// replace their buffers and destroy them, and any free may be left out on some paths.
#include "tests/differential/generator/generator.h"

// In these, the first operand is the object, and the detail is like the buffers in it.

static Text fill_slots(Generator *g, const Action *action) {
  const Var *object = action->operands.items[0];
  Text slot = new_name(g);
  line(g, "scf.for %s = %%c0 to %%c2 step %%c1 {", slot);
  Scope outer = enter(g, true, true);
  Text buffer = new_buffer(g, action->detail->shape)->name;
  SNIPPET(g, "memref.store $0, $1[$2] : $3\n}", buffer, object->name, slot, object->type);
  g->scope = outer;
  return NULL;
}

static Text construct(Generator *g, const Action *action) {
  Text type = action->result_type;
  const Var *object = other_var(g, assign(g, "memref.alloc() : %s", type), type);
  fill_slots(g, &(Action){.operands = {1, {object}}, .detail = action->detail});
  return object->name;
}

static Text free_operand(Generator *g, const Action *action) {
  const Var *buffer = action->operands.items[0];
  line(g, "memref.dealloc %s : %s", buffer->name, buffer->type);
  return NULL;
}

// The function value passes through a public function, so the call stays indirect.
static void free_by_callback(Generator *g, const Var *buffer) {
  Text release = new_symbol(g, "release"), keep = new_symbol(g, "keep");
  Text pick = new_symbol(g, "pick"), type = text(g, "(%s) -> ()", buffer->type);
  write_symbol(g, text(g, "func.func private %s(%%m: %s) {\nmemref.dealloc %%m : %s\nreturn\n}",
                       release, buffer->type, buffer->type));
  write_symbol(g, text(g, "func.func private %s(%%m: %s) {\nreturn\n}", keep, buffer->type));
  write_symbol(
      g, text(g, "func.func %s(%%f: %s) -> (%s) {\nreturn %%f : %s\n}", pick, type, type, type));
  SNIPPET(g,
          "%_a = func.constant $0 : $3\n%_b = func.constant $1 : $3\n"
          "%_f = arith.select $5, %_a, %_b : $3\n"
          "%_g = func.call $2(%_f) : ($3) -> ($3)\n"
          "func.call_indirect %_g($4) : $3",
          release, keep, pick, type, buffer->name, any_condition(g));
}

static void release(Generator *g, const Var *buffer) {
  int kind = has(g, HAS(SOME_FREES)) ? below(g, 5) : 4;
  if (kind == 0)
    return;
  if (kind == 1 && has(g, HAS(INDIRECT))) {
    free_by_callback(g, buffer);
    return;
  }
  line(g, "scf.if %s {", kind <= 2 ? any_condition(g) : opaque_true(g));
  Scope outer = enter(g, true, false);
  perform(g, (Action){free_operand, NULL, true, {1, {buffer}}});
  g->scope = outer;
  line(g, "}");
}

static const Var *buffer_in(Generator *g, const Action *action, Text slot) {
  const Var *object = action->operands.items[0];
  return var_named(g, assign(g, "memref.load %s[%s] : %s", object->name, slot, object->type),
                   action->detail->shape);
}

static Text renew(Generator *g, const Action *action) {
  const Var *old = action->operands.items[0];
  if (has(g, HAS(REALLOC)) && chance(g, 50)) {
    Text size = hidden_sizes(g, old->shape);
    return assign(g, "memref.realloc %s%s : %s to %s", old->name,
                  *size ? text(g, "(%s)", size) : "", old->type, old->type);
  }
  const Var *next = allocate(g, "memref.alloc", old->shape);
  SNIPPET(g, "linalg.add ins($0, $0 : $1, $1) outs($2 : $1)", old->name, old->type, next->name);
  release(g, old);
  return next->name;
}

static Text replace_slot(Generator *g, const Action *action) {
  const Var *object = action->operands.items[0];
  line(g, "scf.for %s = %%c0 to %s step %%c1 {", new_name(g),
       chance(g, 50) ? "%c1" : text(g, "%%c%d", 2 + below(g, MAX_SIZE - 1)));
  Scope outer = enter(g, true, true);
  Text slot = index_up_to(g, 1);
  const Var *old = buffer_in(g, action, slot);
  Text next = perform(g, (Action){renew, old->type, false, {1, {old}}});
  SNIPPET(g, "memref.store $0, $1[$2] : $3\n}", next, object->name, slot, object->type);
  g->scope = outer;
  return NULL;
}

static Text destroy(Generator *g, const Action *action) {
  release(g, buffer_in(g, action, "%c0"));
  release(g, buffer_in(g, action, "%c1"));
  return NULL;
}

static const Var *write_object(Generator *g, const Var *subject) {
  const Var *model = new_var(g, plain_shape(subject->shape));
  Text type = text(g, "memref<2x%s>", model->type);
  bool is_returned = chance(g, 50);
  Text name = is_returned ? perform(g, (Action){construct, type, true, .detail = model})
                          : assign(g, "memref.alloca() : %s", type);
  Action action = {fill_slots, NULL, true, {1, {other_var(g, name, type)}}, model};
  if (!is_returned)
    perform(g, action);
  action.write = replace_slot;
  for (int steps = below(g, 3); steps > 0; steps--) {
    perform(g, action);
    write_meanwhile(g);
  }
  observe_buffer(g, buffer_in(g, &action, index_up_to(g, 1)));
  action.write = destroy;
  perform(g, action);
  if (is_returned)
    line(g, "memref.dealloc %s : %s", name, type);
  return subject;
}

const Statement object_statements[] = {
    {write_object, 5, NESTS, ON_BUFFER, HAS(FREES) | HAS(BOXES)},
    {NULL},
};
