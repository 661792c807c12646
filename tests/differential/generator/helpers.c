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

// What a call passes, or a function takes, as text.
typedef struct Arguments {
  Text names, types, parameters;
} Arguments;

static void add_argument(Generator *g, Arguments *list, Text name, Text type) {
  *list = (Arguments){text(g, "%s, %s", list->names, name), text(g, "%s, %s", list->types, type),
                      text(g, "%s, %s: %s", list->parameters, name, type)};
}

static Arguments arguments_of(Generator *g, Text fuel, const Action *action) {
  Arguments list = {fuel, "index", text(g, "%s: index", fuel)};
  for (int i = 0; i < action->operands.count; i++)
    add_argument(g, &list, action->operands.items[i]->name, action->operands.items[i]->type);
  return list;
}

static Action with_parameters(Generator *g, Action action) {
  for (int i = 0; i < action.operands.count; i++)
    action.operands.items[i] = var_like(g, action.operands.items[i]);
  return action;
}

static Text head_of(Generator *g, Text name, Arguments list, Text result_type) {
  return text(g, "%s(%s) -> (%s)", name, list.parameters, result_type ? result_type : "");
}

// `callee` is a symbol, or a value of a function type.
static Text write_call(Generator *g, Text callee, Arguments list, Text result_type) {
  Text call = text(g, "func.call%s %s(%s) : (%s) -> (%s)", *callee == '%' ? "_indirect" : "",
                   callee, list.names, list.types, result_type ? result_type : "");
  if (result_type)
    return assign(g, "%s", call);
  line(g, "%s", call);
  return NULL;
}

static Text call_helper(Generator *g, Text name, Text fuel, const Action *action) {
  return write_call(g, name, arguments_of(g, fuel, action), action->result_type);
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

// The first operand goes round a ring of arguments, one step with each recursive call, and the
// action happens when it is back in its place.
static Text perform_after_rotation(Generator *g, Action action) {
  enum { LONGEST = MAX_SIZE + 1 };
  int steps = 1 + below(g, LONGEST);
  Text name = new_symbol(g, "rotate"), left = new_name(g), type = action.operands.items[0]->type;
  Action inner = with_parameters(g, action), next = inner;
  Helper *helper = begin_helper(g);
  const Var *ring[LONGEST + 1] = {inner.operands.items[0]};
  for (int i = 1; i <= steps; i++)
    ring[i] = var_like(g, ring[0]);
  next.operands.items[0] = ring[1];
  Arguments taken = arguments_of(g, "%n", &inner), passed = arguments_of(g, "%n", &next);
  for (int i = 1; i <= steps; i++) {
    add_argument(g, &taken, ring[i]->name, type);
    add_argument(g, &passed, ring[(i + 1) % (steps + 1)]->name, type);
  }
  add_argument(g, &taken, left, "index");
  add_argument(g, &passed, assign(g, "arith.subi %s, %%c1 : index", left), "index");
  SNIPPET(g, "%_go = arith.cmpi ne, $0, %c0 : index\ncf.cond_br %_go, ^on, ^act\n^on:", left);
  leave_with(g, "return", write_call(g, name, passed, action.result_type), action.result_type);
  line(g, "^act:");
  leave_with(g, "return", perform_here(g, inner), action.result_type);
  end_helper(g, helper, text(g, "private %s", head_of(g, name, taken, action.result_type)));

  const Var *first = action.operands.items[0];
  Var *other = var_like(g, first);
  other->name = never_chosen(g, first);
  action.operands.items[0] = other;
  Arguments given = arguments_of(g, "%n", &action);
  for (int i = 1; i <= steps; i++)
    add_argument(g, &given, i < steps ? other->name : first->name, type);
  add_argument(g, &given, text(g, "%%c%d", steps), "index");
  return write_call(g, name, given, action.result_type);
}

// A function value that is the helper, or else may be another function that calls it.
static Text address_of(Generator *g, Text name, const Action *action) {
  Action inner = with_parameters(g, *action);
  Arguments list = arguments_of(g, "%n", &inner);
  Text type = text(g, "(%s) -> (%s)", list.types, action->result_type ? action->result_type : "");
  // Bufferizing leaves the tensors of a function whose address is taken.
  if (strstr(type, "tensor"))
    return name;
  Text direct = assign(g, "func.constant %s : %s", name, type);
  if (chance(g, 30))
    return direct;
  Text second = new_symbol(g, "forward");
  Helper *helper = begin_helper(g);
  leave_with(g, "return", call_helper(g, name, "%n", &inner), action->result_type);
  end_helper(g, helper, text(g, "private %s", head_of(g, second, list, action->result_type)));
  Text other = assign(g, "func.constant %s : %s", second, type), condition = any_condition(g);
  return SNIPPET(g, choices[below(g, COUNT_OF(choices))], direct, type, other, condition);
}

Text perform_in_callee(Generator *g, Action action) {
  Text name = new_symbol(g, "helper");
  Helper *helper = begin_helper(g);
  Action inner = with_parameters(g, action);
  int kind = has(g, HAS(CALLEES)) ? below(g, 10) : 9;
  bool can_rotate = inner.operands.count && inner.operands.items[0]->shape.form != TENSOR;
  Text result = kind < 2                  ? perform_at_bottom(g, name, inner)
                : kind == 2               ? perform_in_callee(g, inner)
                : kind == 3 && can_rotate ? perform_after_rotation(g, inner)
                                          : perform_here(g, inner);
  leave_with(g, "return", result, action.result_type);
  bool is_public = action.may_be_public && has(g, HAS(PUBLIC)) && chance(g, 70);
  end_helper(g, helper,
             text(g, "%s%s", is_public ? "" : "private ",
                  head_of(g, name, arguments_of(g, "%n", &inner), action.result_type)));
  action = with_disguises(g, action);
  Text callee = has(g, HAS(INDIRECT)) && chance(g, 50) ? address_of(g, name, &action) : name;
  return call_helper(g, callee, index_up_to(g, MAX_FUEL), &action);
}

Text perform(Generator *g, Action action) {
  return has(g, HAS(CALLEES)) && chance(g, 65) ? perform_in_callee(g, action)
                                               : perform_here(g, action);
}
