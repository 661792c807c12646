// The generator's branches, loops, calls and functions.
#include "tests/differential/generator/generator.h"

// Groups of values

typedef enum Listing { NAMES, TYPES, DECLARATIONS, TYPED } Listing;

static Text list(Generator *g, const Group *group, Listing listing) {
  if (listing == TYPED)
    return text(g, "%s : %s", list(g, group, NAMES), list(g, group, TYPES));
  Text result = "";
  for (int i = 0; i < group->count; i++)
    result =
        text(g, "%s%s%s%s%s", result, i ? ", " : "", listing == TYPES ? "" : group->items[i]->name,
             listing == DECLARATIONS ? ": " : "", listing == NAMES ? "" : group->items[i]->type);
  return result;
}

static Text assignments(Generator *g, const Group *arguments, const Group *values) {
  Text result = "";
  for (int i = 0; i < values->count; i++)
    result = text(g, "%s%s%s = %s", result, i ? ", " : "", arguments->items[i]->name,
                  values->items[i]->name);
  return result;
}

// The subject and a few others. Those of a dynamic shape may change their size on the way.
static Group group_around(Generator *g, const Var *subject) {
  Group group = {1 + below(g, MAX_GROUP), {subject}};
  for (int i = 1; i < group.count; i++) {
    const Var *var = chance(g, 60) ? value_of(g, subject->shape) : any_value(g);
    if (var->shape.form == TENSOR && chance(g, g->hidden_percent)) {
      Var *loose = ARENA_NEW(g->arena, Var);
      *loose = *converted(g, var, loosened(var->shape));
      *loose = (Var){loose->name, loose->type, loosened(var->shape)};
      var = loose;
    }
    group.items[i] = var;
  }
  return group;
}

static Group group_like(Generator *g, const Group *models) {
  Group group = *models;
  for (int i = 0; i < group.count; i++)
    group.items[i] = var_like(g, models->items[i]);
  return group;
}

static const Var *declare_group(Generator *g, const Group *group) {
  for (int i = group->count; i-- > 0;)
    declare(g, group->items[i]);
  return group->items[0];
}

// Values of the shapes of `wanted`: often those of `given`, updated or moved along by one.
static Group next_values(Generator *g, const Group *wanted, const Group *given) {
  Group next = *wanted;
  int shift = chance(g, 25);
  for (int i = 0; i < next.count; i++) {
    Shape shape = wanted->items[i]->shape;
    const Var *var = given->count ? given->items[(i + shift) % given->count] : NULL;
    if (!var || !shape_fits(shape, var->shape) || chance(g, 25))
      var = value_of(g, shape);
    if (chance(g, 60) && !shape.unique)
      var = updated(g, var);
    next.items[i] = converted(g, var, shape);
  }
  write_statements(g, chance(g, 30));
  return next;
}

static Group write_body(Generator *g, const Group *wanted, const Group *given) {
  write_statements(g, below(g, 3));
  return next_values(g, wanted, given);
}

Scope enter(Generator *g, bool new_region, bool loop) {
  Scope outer = g->scope;
  g->scope.depth++;
  g->scope.loops += loop;
  if (new_region) {
    g->scope.exit = NULL;
    g->scope.must_finish = false;
  }
  return outer;
}

// Branches

// Ends in `closing`.
static void write_arm(Generator *g, const Group *values, Text dialect, Text closing) {
  Scope outer = enter(g, true, false);
  Group yielded = write_body(g, values, values);
  line(g, "%s.yield %s\n%s", dialect, list(g, &yielded, TYPED), closing);
  g->scope = outer;
}

static const Var *write_if(Generator *g, const Var *subject) {
  Group values = group_around(g, subject), results = group_like(g, &values);
  bool affine = chance(g, 15);
  Text head = affine ? text(g, "affine.if affine_set<()[n] : (n - %d >= 0)>()[%%n]", below(g, 3))
                     : text(g, "scf.if %s", any_condition(g));
  line(g, "%s = %s -> (%s) {", list(g, &results, NAMES), head, list(g, &results, TYPES));
  write_arm(g, &values, affine ? "affine" : "scf", "} else {");
  write_arm(g, &values, affine ? "affine" : "scf", "}");
  return declare_group(g, &results);
}

static const Var *write_index_switch(Generator *g, const Var *subject) {
  Group values = group_around(g, subject), results = group_like(g, &values);
  line(g, "%s = scf.index_switch %s -> %s\ncase 0 {", list(g, &results, NAMES), index_up_to(g, 2),
       list(g, &results, TYPES));
  write_arm(g, &values, "scf", "}\ncase 1 {");
  write_arm(g, &values, "scf", "}\ndefault {");
  write_arm(g, &values, "scf", "}");
  return declare_group(g, &results);
}

static void write_exit(Generator *g, const Group *given) {
  Group values = next_values(g, g->scope.exit_values, given);
  line(g, "%s %s", g->scope.exit, values.count ? list(g, &values, TYPED) : "");
}

static const Var *write_execute_region(Generator *g, const Var *subject) {
  Group values = group_around(g, subject), results = group_like(g, &values);
  line(g, "%s = scf.execute_region -> (%s) {", list(g, &results, NAMES), list(g, &results, TYPES));
  Scope outer = enter(g, true, false);
  g->scope.exit = "scf.yield";
  g->scope.exit_values = &values;
  write_statements(g, 1 + below(g, 3));
  write_exit(g, &values);
  line(g, "}");
  g->scope = outer;
  return declare_group(g, &results);
}

// Loops

static int any_trip_count(Generator *g) {
  return chance(g, 12) ? 0 : 1 + below(g, 3);
}

static const Var *write_for(Generator *g, const Var *subject) {
  Group inits = group_around(g, subject), carried = group_like(g, &inits);
  Group results = group_like(g, &inits);
  Text counter = new_name(g), dialect = chance(g, 15) ? "affine" : "scf";
  int trips = any_trip_count(g);
  Text bound = chance(g, 25) ? index_up_to(g, trips) : text(g, "%%c%d", trips);
  line(g, "%s = %s.for %s = %s iter_args(%s) -> (%s) {", list(g, &results, NAMES), dialect, counter,
       *dialect == 'a' ? text(g, "0 to %d", trips) : text(g, "%%c0 to %s step %%c1", bound),
       assignments(g, &carried, &inits), list(g, &results, TYPES));
  Scope outer = enter(g, true, true);
  declare_counter(g, counter, trips ? trips - 1 : 0);
  declare_group(g, &carried);
  Group yielded = write_body(g, &carried, &carried);
  line(g, "%s.yield %s\n}", dialect, list(g, &yielded, TYPED));
  g->scope = outer;
  return declare_group(g, &results);
}

static const Var *write_while(Generator *g, const Var *subject) {
  Group inits = group_around(g, subject);
  Group leaving = chance(g, 70) ? inits : group_around(g, subject);
  Group before = group_like(g, &inits), after = group_like(g, &leaving);
  Group results = group_like(g, &leaving);
  Text counter = new_name(g), last = new_name(g);
  int trips = any_trip_count(g);
  line(g, "%s, %s = scf.while (%s = %%c0, %s) : (index, %s) -> (index, %s) {", last,
       list(g, &results, NAMES), counter, assignments(g, &before, &inits), list(g, &inits, TYPES),
       list(g, &results, TYPES));
  Scope outer = enter(g, true, true), inner = g->scope;
  declare_counter(g, counter, trips);
  declare_group(g, &before);
  Group passed = write_body(g, &after, &before);
  line(g, "scf.condition(%s) %s, %s : index, %s",
       assign(g, "arith.cmpi slt, %s, %%c%d : index", counter, trips), counter,
       list(g, &passed, NAMES), list(g, &passed, TYPES));
  g->scope = inner;
  line(g, "} do {\n^bb0(%s: index, %s):", counter, list(g, &after, DECLARATIONS));
  declare_counter(g, counter, trips);
  declare_group(g, &after);
  passed = write_body(g, &before, &after);
  line(g, "scf.yield %s, %s : index, %s\n}", assign(g, "arith.addi %s, %%c1 : index", counter),
       list(g, &passed, NAMES), list(g, &passed, TYPES));
  g->scope = outer;
  return declare_group(g, &results);
}

// An iteration sees only its own tile of each shared tensor, so there is no race.
const Var *write_forall(Generator *g, const Var *subject) {
  Group inits = {1, {subject}};
  if (chance(g, 30))
    inits.items[inits.count++] = value_of(g, subject->shape);
  Group shared = group_like(g, &inits), results = group_like(g, &inits), tiles = inits;
  Shape tile = static_shape(subject->shape);
  tile.sizes[0] = tile.sizes[0] % 2 == 0 && chance(g, 60) ? 2 : 1;
  int trips = subject->shape.sizes[0] / tile.sizes[0];
  bool interleaved = chance(g, 20);
  Text counter = new_name(g);
  line(g, "%s = scf.forall (%s) in (%d) shared_outs(%s) -> (%s) {", list(g, &results, NAMES),
       counter, trips - chance(g, 15), assignments(g, &shared, &inits), list(g, &results, TYPES));
  Scope outer = enter(g, true, true);
  freeze(g);
  declare_counter(g, counter, trips - 1);
  Text offset = assign(g, "affine.apply affine_map<(i) -> (i * %d)>(%s)",
                       interleaved ? 1 : tile.sizes[0], counter);
  int stride = interleaved ? trips : 1;
  Text slice = tile.rank == 1 ? text(g, "[%s] [%d] [%d]", offset, tile.sizes[0], stride)
                              : text(g, "[%s, 0] [%d, %d] [%d, 1]", offset, tile.sizes[0],
                                     tile.sizes[1], stride);
  for (int i = 0; i < tiles.count; i++) {
    const Var *from = chance(g, 85) ? shared.items[i] : inits.items[i];
    tiles.items[i] = new_var(g, tile);
    line(g, "%s = tensor.extract_slice %s%s : %s to %s", tiles.items[i]->name, from->name, slice,
         from->type, tiles.items[i]->type);
  }
  declare_group(g, &tiles);
  tiles = write_body(g, &tiles, &tiles);
  line(g, "scf.forall.in_parallel {");
  for (int i = 0; i < tiles.count; i++)
    line(g, "tensor.parallel_insert_slice %s into %s%s : %s into %s", tiles.items[i]->name,
         shared.items[i]->name, slice, tiles.items[i]->type, shared.items[i]->type);
  line(g, "}\n}");
  g->scope = outer;
  return declare_group(g, &results);
}

// Blocks

static Text new_label(Generator *g) {
  return text(g, "^b%d", g->names++);
}

// Each edge goes straight to the join, or to a block that joins or leaves the region.
static const Var *write_diamond(Generator *g, const Var *subject) {
  Group values = group_around(g, subject), results = group_like(g, &values);
  int count = 2 + chance(g, 30);
  Text join = new_label(g), labels[3], edges[3];
  g->scope.depth++;
  for (int i = 0; i < count; i++) {
    labels[i] = chance(g, 25) ? join : new_label(g);
    Group passed = chance(g, 50) ? values : next_values(g, &values, &values);
    edges[i] = text(g, "%s(%s)", labels[i], list(g, &passed, TYPED));
  }
  g->scope.depth--;
  if (count == 2)
    line(g, "cf.cond_br %s, %s, %s", any_condition(g), edges[0], edges[1]);
  else
    line(g, "cf.switch %s : i32, [default: %s, 0: %s, 1: %s]",
         assign(g, "arith.index_cast %s : index to i32", index_up_to(g, 2)), edges[0], edges[1],
         edges[2]);
  for (int i = 0; i < count; i++) {
    if (labels[i] == join)
      continue;
    Scope outer = enter(g, false, false);
    Group arguments = group_like(g, &values);
    line(g, "%s(%s):", labels[i], list(g, &arguments, DECLARATIONS));
    declare_group(g, &arguments);
    if (i > 0 && g->scope.exit_values->count && !g->scope.must_finish && chance(g, 30)) {
      write_exit(g, &arguments);
    } else {
      Group passed = write_body(g, &values, &arguments);
      line(g, "cf.br %s(%s)", join, list(g, &passed, TYPED));
    }
    g->scope = outer;
  }
  line(g, "%s(%s):", join, list(g, &results, DECLARATIONS));
  return declare_group(g, &results);
}

static Text edge(Generator *g, Text label, Text counter, const Group *values) {
  return text(g, "%s(%s, %s : index, %s)", label, counter, list(g, values, NAMES),
              list(g, values, TYPES));
}

// Starts a block of a loop, and returns what it hands on.
static Group write_loop_block(Generator *g, Text label, Text counter, int max, const Group *like) {
  Group arguments = group_like(g, like);
  line(g, "%s(%s: index, %s):", label, counter, list(g, &arguments, DECLARATIONS));
  declare_counter(g, counter, max);
  declare_group(g, &arguments);
  g->scope.depth++;
  g->scope.loops++;
  Group next = write_body(g, like, &arguments);
  g->scope.depth--;
  g->scope.loops--;
  return next;
}

// A head that may leave, and a latch. An irreducible loop can be entered at either.
static const Var *write_block_loop(Generator *g, const Var *subject) {
  Group inits = group_around(g, subject);
  Text head = new_label(g), latch = new_label(g), done = new_label(g);
  Text counter = new_name(g), latch_counter = new_name(g);
  int trips = any_trip_count(g);
  bool irreducible = chance(g, 15);
  if (irreducible)
    line(g, "cf.cond_br %s, %s, %s", any_condition(g), edge(g, head, "%c0", &inits),
         edge(g, latch, "%c0", &inits));
  else
    line(g, "cf.br %s", edge(g, head, "%c0", &inits));
  Scope before = g->scope;
  Group passed = write_loop_block(g, head, counter, trips + 1, &inits);
  line(g, "cf.cond_br %s, %s, %s", assign(g, "arith.cmpi slt, %s, %%c%d : index", counter, trips),
       edge(g, latch, counter, &passed), done);
  Scope after = g->scope;
  // The latch's values take the places of the head's, which are in scope after the loop.
  Generator kept = *g;
  if (irreducible) {
    g->scope = before;
    g->tensors = arena_copy(g->arena, g->tensors, MAX_IN_SCOPE * sizeof *g->tensors);
    g->buffers = arena_copy(g->arena, g->buffers, MAX_IN_SCOPE * sizeof *g->buffers);
    g->scalars = arena_copy(g->arena, g->scalars, MAX_IN_SCOPE * sizeof *g->scalars);
    g->counters = arena_copy(g->arena, g->counters, MAX_IN_SCOPE * sizeof *g->counters);
  }
  Group next = write_loop_block(g, latch, latch_counter, trips, &inits);
  line(g, "cf.br %s\n%s:",
       edge(g, head, assign(g, "arith.addi %s, %%c1 : index", latch_counter), &next), done);
  g->tensors = kept.tensors;
  g->buffers = kept.buffers;
  g->scalars = kept.scalars;
  g->counters = kept.counters;
  g->scope = after;
  return passed.items[0];
}

// Functions

// A callee's arguments or results as one call sees them. The call lends it the subject's roots.
static Group at_call(Generator *g, const Group *declared, const Var *subject) {
  Roots lent = subject->shape.boxes ? subject->shape.holds : subject->shape.roots;
  lent = lent & READ_ONLY ? 0 : lent;
  Group group = *declared;
  for (int i = 0; i < group.count; i++) {
    Shape shape = group.items[i]->shape;
    shape.roots = shape.form != TENSOR && !shape.unique ? lent : 0;
    shape.holds = shape.boxes ? lent : 0;
    shape.unique = false;
    group.items[i] = var_named(g, group.items[i]->name, shape);
  }
  return group;
}

static Group emit_call(Generator *g, int callee, Text fuel, const Var *subject) {
  const Function *function = &g->functions[callee];
  Group arguments = at_call(g, &function->arguments, subject);
  Group results = at_call(g, &function->results, subject);
  results = group_like(g, &results);
  for (int i = 0; i < arguments.count; i++) {
    Shape shape = arguments.items[i]->shape;
    arguments.items[i] = shape_fits(shape, subject->shape) && chance(g, 50)
                             ? converted(g, subject, shape)
                             : value_of(g, shape);
  }
  line(g, "%s = func.call @f%d(%s, %s) : (index, %s) -> (%s)", list(g, &results, NAMES), callee,
       fuel, list(g, &arguments, NAMES), list(g, &arguments, TYPES), list(g, &results, TYPES));
  declare_group(g, &results);
  return results;
}

// A call to the same or an earlier function uses up fuel, which is the argument %n.
static const Var *write_call(Generator *g, const Var *subject) {
  int callee = 1 + below(g, g->function_count - 1);
  if (callee >= g->function_count || (g->scope.pure && !g->functions[callee].pure) ||
      g->scope.loops > (g->current == 0) + (callee > g->current))
    return subject;
  if (callee > g->current) {
    Group results = emit_call(g, callee, g->current ? "%n" : index_up_to(g, MAX_FUEL), subject);
    const Var *result = results.items[below(g, results.count)];
    return shape_fits(subject->shape, result->shape) ? converted(g, result, subject->shape)
                                                     : subject;
  }
  if (g->recursions++ > 0)
    return subject;
  Group wanted = at_call(g, &g->functions[callee].results, subject);
  Group results = group_like(g, &wanted);
  line(g, "%s = scf.if %s -> (%s) {", list(g, &results, NAMES),
       assign(g, "arith.cmpi sgt, %%n, %%c0 : index"), list(g, &results, TYPES));
  for (int arm = 0; arm < 2; arm++) {
    Scope outer = enter(g, true, false);
    Group given = {1, {subject}};
    if (arm == 0)
      given = emit_call(g, callee, assign(g, "arith.subi %%n, %%c1 : index"), subject);
    given = next_values(g, &wanted, &given);
    line(g, "scf.yield %s\n%s", list(g, &given, TYPED), arm ? "}" : "} else {");
    g->scope = outer;
  }
  declare_group(g, &results);
  return subject;
}

static void write_signature(Generator *g, int index) {
  const Function *function = &g->functions[index];
  Text arguments = "%n: index";
  for (int i = 0; i < function->arguments.count; i++)
    arguments = text(g, "%s, %s: %s%s", arguments, function->arguments.items[i]->name,
                     function->arguments.items[i]->type,
                     function->arguments.items[i]->shape.form == TENSOR && chance(g, 15)
                         ? " {bufferization.writable = false}"
                         : "");
  bool is_private =
      function->visibility == EITHER ? chance(g, 70) : function->visibility == PRIVATE;
  line(g, "func.func %s@f%d(%s) -> (%s) {", is_private ? "private " : "", index, arguments,
       list(g, &function->results, TYPES));
}

void write_function(Generator *g, int index) {
  const Function *function = &g->functions[index];
  g->scope = (Scope){.pure = function->pure, .exit = "return", .exit_values = &function->results};
  g->current = index;
  g->recursions = 0;
  g->next_root = FIRST_ROOT;
  g->dead = EXHAUSTED;
  // A statement on buffers is longer, and one that fails would hide the others.
  g->budget = index ? 2 + below(g, 10) : 4 + below(g, 24);
  g->budget = has(g, HAS(BUFFERS)) ? 1 + g->budget * 2 / 3 : g->budget;
  if (index)
    write_signature(g, index);
  else
    line(g, "func.func @main() {\n%%n = arith.constant %d : index", below(g, MAX_FUEL + 1));
  for (int i = 0; i <= MAX_SIZE + 1; i++)
    line(g, "%%c%d = arith.constant %d : index", i, i);
  line(g, "%%pad = arith.constant -1 : i32");
  declare_counter(g, "%n", MAX_FUEL);
  declare_group(g, &function->arguments);
  write_statements(g, g->budget / 2);
  for (int callee = index + 1; callee < g->function_count; callee++)
    if (index == 0 || (chance(g, 30) && (!function->pure || g->functions[callee].pure)))
      emit_call(g, callee, "%n", any_value(g));
  write_statements(g, g->budget);
  g->budget = 2;
  for (int prints = index ? 0 : 1 + below(g, 5); prints > 0; prints--) {
    const Var *var = any_value(g);
    if (var->shape.form == TENSOR)
      write_print(g, var);
    else
      observe_buffer(g, var);
  }
  write_exit(g, &function->arguments);
  line(g, "}");
}

const Statement control_statements[] = {
    {write_if, 3, UPDATES | NESTS, ON_ANY},
    {write_index_switch, 1, UPDATES | NESTS, ON_ANY},
    {write_execute_region, 1, UPDATES | NESTS, ON_ANY},
    {write_for, 5, UPDATES | NESTS, ON_ANY},
    {write_while, 2, UPDATES | NESTS, ON_ANY},
    {write_forall, 2, UPDATES | NESTS | EXACT},
    {write_diamond, 2, UPDATES | NESTS | BLOCKS, ON_ANY},
    {write_block_loop, 2, UPDATES | NESTS | BLOCKS, ON_ANY},
    {write_call, 5, UPDATES | NESTS, ON_ANY},
    {NULL},
};
