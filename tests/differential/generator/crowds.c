// Many tensors at once: with many ways out of the blocks that hold them, or in many selects.
#include "tests/differential/generator/generator.h"

// With this many tensors and exits, deallocation shares the clean-up.
enum { CROWD = 104 };

typedef struct Crowd {
  Generator *g;
  Text prefix, type, first;
} Crowd;

static Text member(const Crowd *crowd, int index) {
  return index < 0 ? crowd->first : text(crowd->g, "%s_%d", crowd->prefix, index);
}

// A new tensor that depends on an older one. Some are an older one on some paths.
static void write_member(const Crowd *crowd, int index, int loan_percent) {
  Generator *g = crowd->g;
  Text made = SNIPPET(g,
                      "%_x = tensor.extract $0[%c0] : $1\n%_y = arith.addi %_x, %pad : i32\n"
                      "%_r = tensor.splat %_y : $1",
                      member(crowd, index - 1), crowd->type);
  Text name = member(crowd, index), older = member(crowd, below(g, index + 1) - 1);
  if (!chance(g, loan_percent)) {
    line(g, "%s = tensor.cast %s : %s to %s", name, made, crowd->type, crowd->type);
    return;
  }
  Text condition = any_condition(g);
  if (chance(g, 70))
    line(g, "%s = arith.select %s, %s, %s : %s", name, condition, made, older, crowd->type);
  else
    line(g, "%s = scf.if %s -> %s {\nscf.yield %s : %s\n} else {\nscf.yield %s : %s\n}", name,
         condition, crowd->type, made, crowd->type, older, crowd->type);
}

static void read_members(const Crowd *crowd, int count, int percent) {
  for (int i = 0; i < count; i++)
    if (chance(crowd->g, percent))
      observe(crowd->g,
              assign(crowd->g, "tensor.extract %s[%%c0] : %s", member(crowd, i), crowd->type));
}

// An edge that leaves with one of the first `count`. It may go by a block, which `blocks` gains.
static Text exit_edge(const Crowd *crowd, int count, Text *blocks) {
  Generator *g = crowd->g;
  Text value = member(crowd, chance(g, 50) ? count - 1 : below(g, count + 1) - 1);
  Text name = crowd->prefix + 1;
  int kind = below(g, 4), label = g->names++;
  if (kind == 0)
    return text(g, "^%s_done(%s : %s)", name, value, crowd->type);
  if (kind == 1)
    return text(g, "^%s_again(%s : %s)", name, value, crowd->type);
  Text end = kind == 2 ? text(g, "scf.yield %s : %s", value, crowd->type)
                       : text(g, "cf.br ^%s_done(%s : %s)", name, value, crowd->type);
  *blocks = text(g, "%s^b%d:\n%s\n", *blocks, label, end);
  return text(g, "^b%d", label);
}

// Each round makes the tensors and leaves at the exit that its number picks.
static const Var *write_exits(Generator *g, const Var *subject) {
  if (g->scope.loops || g->current)
    return subject;
  Shape shape = static_shape(subject->shape);
  const Var *init = converted(g, subject, shape);
  Crowd crowd = {g, new_name(g), init->type, new_name(g)};
  Text name = crowd.prefix + 1, result = new_name(g), round = new_name(g), blocks = "";
  int loan_percent = chance(g, 50) ? 0 : 1 + below(g, 30);
  bool is_switch = chance(g, 30);
  line(g, "%s = scf.execute_region -> %s {\ncf.br ^%s_head(%%c0, %s : index, %s)", result,
       crowd.type, name, init->name, crowd.type);
  line(g, "^%s_head(%s: index, %s: %s):", name, round, crowd.first, crowd.type);
  Scope outer = enter(g, true, true);
  Text stride = text(g, "%d", 1 + below(g, 40));
  Text stop = SNIPPET(g,
                      "%_a = arith.constant $1 : index\n%_b = arith.constant $2 : index\n"
                      "%_c = arith.muli $0, %_a : index\n%_d = arith.subi %_b, %_c : index\n"
                      "%_r = arith.index_cast %_d : index to i32",
                      round, stride, text(g, "%d", below(g, CROWD + 30)));
  for (int i = 0; i < CROWD; i++) {
    write_member(&crowd, i, loan_percent);
    if (is_switch)
      continue;
    Text leaves =
        assign(g, "arith.cmpi eq, %s, %s : i32", stop, assign(g, "arith.constant %d : i32", i));
    line(g, "cf.cond_br %s, %s, ^%s_%d\n^%s_%d:", leaves, exit_edge(&crowd, i + 1, &blocks), name,
         i, name, i);
    read_members(&crowd, i, 1);
  }
  read_members(&crowd, CROWD, is_switch ? 10 : 100);
  Text cases = text(g, "default: %s", exit_edge(&crowd, CROWD, &blocks));
  for (int i = 0; is_switch && i < CROWD; i++)
    cases = text(g, "%s, %d: ^%s_done(%s : %s)", cases, i, name, member(&crowd, i), crowd.type);
  line(g, "cf.switch %s : i32, [%s]\n%s", stop, cases, blocks);
  SNIPPET(g,
          "^$0_again(%_t: $1):\n%_next = arith.addi $2, %c1 : index\n"
          "%_more = arith.cmpi slt, $2, %c2 : index\n"
          "cf.cond_br %_more, ^$0_head(%_next, %_t : index, $1), ^$0_done(%_t : $1)\n"
          "^$0_done(%_u: $1):\nscf.yield %_u : $1\n}",
          name, crowd.type, round);
  g->scope = outer;
  return converted(g, declare(g, var_named(g, result, shape)), subject->shape);
}

// A loop carries some tensors, and selects each next one among new ones, old ones and other
// selects.
static const Var *write_selects(Generator *g, const Var *subject) {
  Shape shape = static_shape(subject->shape);
  const Var *init = converted(g, subject, shape);
  Crowd crowd = {g, new_name(g), init->type, init->name};
  int count = 2 + below(g, 11);
  Text results = new_name(g), carried = "", types = "", yielded = "";
  for (int i = 0; i < count; i++) {
    write_member(&crowd, i, 10);
    Text comma = i ? ", " : "";
    carried = text(g, "%s%s%s = %s", carried, comma, member(&crowd, count + i), member(&crowd, i));
    types = text(g, "%s%s%s", types, comma, crowd.type);
    yielded = text(g, "%s%s%s", yielded, comma, member(&crowd, 2 * count + i));
  }
  Text counter = new_name(g), trips = index_up_to(g, 3);
  line(g, "%s:%d = scf.for %s = %%c0 to %s step %%c1 iter_args(%s) -> (%s) {", results, count,
       counter, trips, carried, types);
  Scope outer = enter(g, true, true);
  declare_counter(g, counter, 2);
  for (int i = 0; i < count; i++)
    write_member(&crowd, 2 * count + i, 85);
  line(g, "scf.yield %s : %s\n}", yielded, types);
  g->scope = outer;
  for (int i = 1; i < count; i++)
    observe(g, assign(g, "tensor.extract %s#%d[%%c0] : %s", results, i, crowd.type));
  return converted(g, declare(g, var_named(g, text(g, "%s#0", results), shape)), subject->shape);
}

const Statement crowd_statements[] = {
    {write_exits, 2, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR},
    {write_selects, 6, UPDATES | OF_RANK_1 | NESTS, ON_TENSOR},
    {NULL},
};
