// Small functions that statements ask for, and ways to hide which buffer a value is. With these, a
// statement that frees, stores or exposes a buffer also does so in callees, through loops, selects
// and recursion.
#include "tests/differential/generator/generator.h"

struct Helper {
  Writer out;
  Scope scope;
  const Var **tensors, **buffers;
  Text *scalars;
  Counter *counters;
  Roots dead;
};

Text new_symbol(Generator *g, Text stem) {
  return text(g, "@%s%d", stem, g->names++);
}

void write_symbol(Generator *g, Text definition) {
  write_text(&g->symbols, definition);
  write_char(&g->symbols, '\n');
}

Text external(Generator *g, Text kind, Text signature) {
  void **name = str_map_slot(g->arena, &g->externals, str(text(g, "%s%s", kind, signature)));
  if (!*name) {
    *name = (void *)new_symbol(g, text(g, "extern_%s", kind));
    write_symbol(g, text(g, "func.func private %s%s", (Text)*name, signature));
  }
  return *name;
}

Helper *begin_helper(Generator *g) {
  Helper *helper = ARENA_NEW(g->arena, Helper);
  *helper = (Helper){g->out, g->scope, g->tensors, g->buffers, g->scalars, g->counters, g->dead};
  g->out = (Writer){g->arena};
  g->scope = (Scope){.pure = g->scope.pure};
  g->tensors = arena_alloc_raw(g->arena, MAX_IN_SCOPE * sizeof *g->tensors);
  g->buffers = arena_alloc_raw(g->arena, MAX_IN_SCOPE * sizeof *g->buffers);
  g->scalars = arena_alloc_raw(g->arena, MAX_IN_SCOPE * sizeof *g->scalars);
  g->counters = arena_alloc_raw(g->arena, MAX_IN_SCOPE * sizeof *g->counters);
  declare_counter(g, "%n", MAX_FUEL);
  return helper;
}

void end_helper(Generator *g, const Helper *helper, Text head) {
  Text body = writer_result(&g->out).data;
  write_symbol(g, text(g, "func.func %s {", head));
  for (int i = 0; i <= MAX_SIZE + 1; i++)
    if (strstr(body, text(g, "%%c%d", i)))
      write_symbol(g, text(g, "%%c%d = arith.constant %d : index", i, i));
  if (strstr(body, "%pad"))
    write_symbol(g, "%pad = arith.constant -1 : i32");
  write_symbol(g, text(g, "%s}", body));
  g->out = helper->out;
  g->scope = helper->scope;
  g->tensors = helper->tensors;
  g->buffers = helper->buffers;
  g->scalars = helper->scalars;
  g->counters = helper->counters;
  g->dead = helper->dead;
}

// Disguises

Text opaque_true(Generator *g) {
  return assign(g, "arith.cmpi sge, %%n, %%c0 : index");
}

// A buffer of the same type that is never chosen. It is on the stack, so nothing has to free it.
static Text never_chosen(Generator *g, const Var *like) {
  if (like->shape.boxes || !strchr(like->type, '?'))
    return assign(g, "memref.alloca() : %s", like->type);
  const Var *plain = allocate(g, "memref.alloca", plain_shape(like->shape));
  return like->shape.form == PLAIN
             ? plain->name
             : assign(g, "memref.cast %s : %s to %s", plain->name, plain->type, like->type);
}

static Text write_identity(Generator *g, const Action *action) {
  (void)g;
  return action->operands.items[0]->name;
}

// In these, $0 is the buffer, $1 its type, and $2 another that is not chosen if $3 is true.
static const Text choices[] = {
    "%_r = arith.select $3, $0, $2 : $1",

    "%_r = scf.if $3 -> ($1) {\nscf.yield $0 : $1\n} else {\nscf.yield $2 : $1\n}",

    "%_x, %_r = scf.for %_i = %c0 to %c3 step %c1 iter_args(%_a = $0, %_b = $2) -> ($1, $1) {\n"
    "scf.yield %_b, %_a : $1, $1\n}",

    "%_r = scf.for %_i = %c0 to %n step %c1 iter_args(%_a = $0) -> ($1) {\n"
    "%_b = arith.select $3, %_a, $2 : $1\nscf.yield %_b : $1\n}",

    "%_x, %_r = scf.while (%_go = $3, %_a = $2) : (i1, $1) -> (i1, $1) {\n"
    "scf.condition(%_go) %_go, %_a : i1, $1\n"
    "} do {\n^bb0(%_went: i1, %_b: $1):\n"
    "%_stop = arith.xori %_went, %_went : i1\nscf.yield %_stop, $0 : i1, $1\n}",
};

const Var *disguised(Generator *g, const Var *buffer) {
  Text name = NULL;
  int kind = below(g, 10);
  if (kind < 2 && has(g, HAS(BOXES))) {
    name = SNIPPET(g,
                   "%_box = memref.alloca() : memref<$1>\n"
                   "memref.store $0, %_box[] : memref<$1>\n"
                   "%_r = memref.load %_box[] : memref<$1>",
                   buffer->name, buffer->type);
  } else if (kind == 2 && has(g, HAS(CALLEES))) {
    name = perform_in_callee(g, (Action){write_identity, buffer->type, false, {1, {buffer}}});
  } else if (kind == 3 && !buffer->shape.boxes && strstr(buffer->type, "xi32")) {
    name = SNIPPET(g,
                   "%_u = memref.cast $0 : $1 to memref<*xi32>\n"
                   "%_r = memref.cast %_u : memref<*xi32> to $1",
                   buffer->name, buffer->type);
  } else {
    Text other = never_chosen(g, buffer), condition = opaque_true(g);
    name = SNIPPET(g, choices[below(g, COUNT_OF(choices))], buffer->name, buffer->type, other,
                   condition);
  }
  Var *var = var_like(g, buffer);
  var->name = name;
  return var;
}

// Actions

static Action with_disguises(Generator *g, Action action) {
  for (int i = 0; i < action.operands.count; i++)
    if (action.operands.items[i]->shape.form != TENSOR && chance(g, 25))
      action.operands.items[i] = disguised(g, action.operands.items[i]);
  return action;
}

static Text call_helper(Generator *g, Text name, Text fuel, const Action *action) {
  Text names = fuel, types = "index";
  for (int i = 0; i < action->operands.count; i++) {
    names = text(g, "%s, %s", names, action->operands.items[i]->name);
    types = text(g, "%s, %s", types, action->operands.items[i]->type);
  }
  if (action->result_type)
    return assign(g, "func.call %s(%s) : (%s) -> %s", name, names, types, action->result_type);
  line(g, "func.call %s(%s) : (%s) -> ()", name, names, types);
  return NULL;
}

static Text perform_here(Generator *g, Action action) {
  action = with_disguises(g, action);
  return action.write(g, &action);
}

static void leave_with(Generator *g, Text op, Text result, Text type) {
  line(g, "%s", result ? text(g, "%s %s : %s", op, result, type) : op);
}

// The function calls itself until %n is 0, and only then acts.
static Text perform_at_bottom(Generator *g, Text name, Action action) {
  Text result = action.result_type ? new_name(g) : NULL;
  Text deeper = assign(g, "arith.cmpi sgt, %%n, %%c0 : index");
  line(g, "%s",
       result ? text(g, "%s = scf.if %s -> (%s) {", result, deeper, action.result_type)
              : text(g, "scf.if %s {", deeper));
  Scope outer = enter(g, true, false);
  Action passed = with_disguises(g, action);
  Text fuel = assign(g, "arith.subi %%n, %%c1 : index");
  leave_with(g, "scf.yield", call_helper(g, name, fuel, &passed), action.result_type);
  line(g, "} else {");
  g->scope = outer;
  leave_with(g, "scf.yield", perform_here(g, action), action.result_type);
  line(g, "}");
  g->scope = outer;
  return result;
}

Text perform_in_callee(Generator *g, Action action) {
  Text name = new_symbol(g, "helper"), parameters = "%n: index";
  Helper *helper = begin_helper(g);
  Action inner = action;
  for (int i = 0; i < action.operands.count; i++) {
    const Var *parameter = inner.operands.items[i] = var_like(g, action.operands.items[i]);
    parameters = text(g, "%s, %s: %s", parameters, parameter->name, parameter->type);
  }
  int kind = has(g, HAS(CALLEES)) ? below(g, 10) : 9;
  Text result = kind < 2    ? perform_at_bottom(g, name, inner)
                : kind == 2 ? perform_in_callee(g, inner)
                            : perform_here(g, inner);
  leave_with(g, "return", result, action.result_type);
  bool is_public = action.may_be_public && has(g, HAS(PUBLIC)) && chance(g, 70);
  end_helper(g, helper,
             text(g, "%s%s(%s) -> (%s)", is_public ? "" : "private ", name, parameters,
                  result ? action.result_type : ""));
  action = with_disguises(g, action);
  return call_helper(g, name, index_up_to(g, MAX_FUEL), &action);
}

Text perform(Generator *g, Action action) {
  return has(g, HAS(CALLEES)) && chance(g, 65) ? perform_in_callee(g, action)
                                               : perform_here(g, action);
}
