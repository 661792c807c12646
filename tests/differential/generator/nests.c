// Programs that move buffers between boxes, boxes of boxes and globals, with calls between any two
// steps. What is plain within one function must then pass through summaries. Every box is set when
// it is made and nothing in use is freed, so any order of statements is valid.
#include "tests/differential/generator/generator.h"

#include <assert.h>

// A level is how many loads lead to numbers.
enum { LEVELS = 3, MOST_VALUES = 48, MOST_CALLEES = 12, MOST_PASSED = 3, MOST_DEPTH = 4 };

static const Text types[LEVELS] = {"!m", "!box", "!boxes"};

typedef struct Named {
  Text text;
  int level;
} Named;

typedef struct Nameds {
  Named items[MOST_VALUES];
  int count;
} Nameds;

typedef struct Callee {
  Text name, type;
  Nameds arguments, results;
} Callee;

typedef struct Nest {
  Generator *g;
  Nameds scope;
  Callee callees[MOST_CALLEES];
  int callee_count, started; // Those that are finished, and all.
  int depth, views;
  int levels, global_levels; // There are values and globals of the levels below these.
} Nest;

static Text keep(Nest *n, Text value, int level) {
  if (n->scope.count < MOST_VALUES)
    n->scope.items[n->scope.count++] = (Named){value, level};
  return value;
}

static Text number(Nest *n) {
  return assign(n->g, "arith.constant %d : i32", below(n->g, 100));
}

static Text condition(Nest *n) {
  return chance(n->g, 50) ? "%true" : "%false";
}

// NULL if there is none.
static Text find(Nest *n, int level) {
  for (int i = 0, count = n->scope.count, first = count ? below(n->g, count) : 0; i < count; i++)
    if (n->scope.items[(first + i) % count].level == level)
      return n->scope.items[(first + i) % count].text;
  return NULL;
}

static Text any(Nest *n, int level);

static Text fresh(Nest *n, int level) {
  static const Text shifted_views[] = {
      "%_y = memref.alloc() : memref<32xi8>\n%_r = memref.view %_y[%c16][] : memref<32xi8> to !m",
      "%_y = memref.alloc() : memref<32xi8>\n"
      "%_t = memref.view %_y[%c16][%c16] : memref<32xi8> to memref<?xi8>\n"
      "%_r = memref.view %_t[%c0][] : memref<?xi8> to !m"};
  Generator *g = n->g;
  Text inner = level ? any(n, level - 1) : number(n);
  Text value =
      !level && chance(g, 10)
          ? SNIPPET(g, shifted_views[chance(g, 30)], "")
          : assign(g, "memref.alloc%s() : %s", !n->depth && chance(g, 40) ? "a" : "", types[level]);
  SNIPPET(g, level ? "memref.store $0, $1[] : $2" : "linalg.fill ins($0 : i32) outs($1 : !m)",
          inner, value, types[level]);
  return keep(n, value, level);
}

static Text load(Nest *n, Text box, int level) {
  assert(level > 0 && level < LEVELS);
  return assign(n->g, "memref.load %s[] : %s", box, types[level]);
}

static Text global(Nest *n, int level) {
  return assign(n->g, "memref.get_global @g%d_%d : %s", level, chance(n->g, 20), types[level]);
}

// What is nested in the latest values comes up most, so that steps form chains.
static Text any(Nest *n, int level) {
  const Named *last = n->scope.count ? &n->scope.items[n->scope.count - 1] : NULL;
  if (last && last->level > level && chance(n->g, 50)) {
    Text value = last->text;
    for (int at = last->level; at > level; at--)
      value = load(n, value, at);
    return value;
  }
  Text found = chance(n->g, 70) ? find(n, level) : NULL;
  if (found)
    return found;
  return level < n->global_levels && chance(n->g, 50) ? global(n, level) : fresh(n, level);
}

static void print(Nest *n, Text value, int level) {
  for (; level; level--)
    value = load(n, value, level);
  SNIPPET(n->g, "%_x = affine.load $0[0] : !m\nvector.print %_x : i32", value);
}

static void write_steps(Nest *n, int count);

// The box and the bytes are one allocation, though no type shows it. Only the box is used.
static void write_box_in_bytes(Nest *n) {
  Generator *g = n->g;
  Text element = any(n, 0), callee = text(g, "@view%d", n->views++);
  write_symbol(
      g, text(g,
              "func.func private %s(%%a: memref<64xi8>, %%b: memref<64xi8>, %%c: i1) -> !box {\n"
              "%%c0 = arith.constant 0 : index\n%%y = arith.select %%c, %%a, %%b : memref<64xi8>\n"
              "%%r = memref.view %%y[%%c0][] : memref<64xi8> to !box\nreturn %%r : !box\n}",
              callee));
  keep(n,
       SNIPPET(g,
               "%_a = memref.alloc() : memref<64xi8>\n%_b = memref.alloc() : memref<64xi8>\n"
               "%_r = func.call $0(%_a, %_b, $1) : (memref<64xi8>, memref<64xi8>, i1) -> !box\n"
               "memref.store $2, %_r[] : !box",
               callee, condition(n), element),
       1);
}

static void write_new(Nest *n, int level) {
  if (level == 1 && (n->g->features & HAS(LOST_GLOBALS)) && chance(n->g, 50))
    write_box_in_bytes(n);
  else
    fresh(n, level);
}

static void write_global(Nest *n, int level) {
  level %= n->global_levels;
  keep(n, global(n, level), level);
}

static void write_store(Nest *n, int level) {
  Text target = any(n, level), element = level ? any(n, level - 1) : number(n);
  SNIPPET(n->g, level ? "memref.store $0, $1[] : $2" : "linalg.fill ins($0 : i32) outs($1 : !m)",
          element, target, types[level]);
}

static void write_load(Nest *n, int level) {
  level = level ? level : 1;
  keep(n, load(n, any(n, level), level), level - 1);
}

static void write_use(Nest *n, int level) {
  print(n, any(n, level), level);
}

// The temporary is there for passes to forward across what lies between.
static void write_copy(Nest *n, int level) {
  Text source = any(n, level), target = any(n, level);
  Text between = assign(n->g, "memref.alloc() : %s", types[level]);
  if (level || chance(n->g, 50))
    SNIPPET(n->g, "memref.copy $0, $1 : $2 to $2", source, between, types[level]);
  else
    SNIPPET(n->g, "linalg.fill ins($0 : i32) outs($1 : !m)", number(n), between);
  write_steps(n, below(n->g, 2));
  SNIPPET(n->g, "memref.copy $0, $1 : $2 to $2", between, target, types[level]);
}

static void write_select(Nest *n, int level) {
  Text first = any(n, level), second = any(n, level);
  keep(n, assign(n->g, "arith.select %s, %s, %s : %s", condition(n), first, second, types[level]),
       level);
}

static void write_region(Nest *n, int level, Text terminator) {
  int outer = n->scope.count;
  n->depth++;
  write_steps(n, n->depth < MOST_DEPTH ? 1 + below(n->g, 2) : 0);
  line(n->g, "scf.yield %s : %s\n%s", any(n, level), types[level], terminator);
  n->depth--;
  n->scope.count = outer;
}

static void write_branch(Nest *n, int level) {
  Text result = assign(n->g, "scf.if %s -> %s {", condition(n), types[level]);
  write_region(n, level, "} else {");
  write_region(n, level, "}");
  keep(n, result, level);
}

static void write_loop(Nest *n, int level) {
  Text init = any(n, level), counter = new_name(n->g), carried = new_name(n->g);
  Text result = assign(n->g, "scf.for %s = %%c0 to %%c16 step %%c8 iter_args(%s = %s) -> %s {",
                       counter, carried, init, types[level]);
  int outer = n->scope.count;
  keep(n, carried, level);
  write_region(n, level, "}");
  n->scope.count = outer;
  keep(n, result, level);
}

typedef enum Part { NAMES = 1, TYPES = 2 } Part;

static Text listed(Nest *n, const Nameds *values, Part parts) {
  Text list = "";
  for (int i = 0; i < values->count; i++)
    list = text(n->g, "%s%s%s%s%s", list, i ? ", " : "", parts & NAMES ? values->items[i].text : "",
                parts == (NAMES | TYPES) ? ": " : "",
                parts & TYPES ? types[values->items[i].level] : "");
  return list;
}

static void write_constants(Nest *n) {
  line(n->g, "%%true = arith.constant true\n%%false = arith.constant false\n"
             "%%c0 = arith.constant 0 : index\n%%c8 = arith.constant 8 : index\n%%c16 = "
             "arith.constant 16 : index");
}

static const Callee *new_callee(Nest *n) {
  Generator *g = n->g;
  Callee callee = {text(g, "@f%d", n->started++)};
  for (int left = below(g, MOST_PASSED + 1); left > 0; left--)
    callee.arguments.items[callee.arguments.count++] = (Named){new_name(g), below(g, n->levels)};
  Writer caller = g->out;
  Nameds outer = n->scope;
  g->out = (Writer){g->arena};
  n->scope = callee.arguments;
  n->depth++;
  write_constants(n);
  write_steps(n, below(g, 4));
  for (int left = below(g, MOST_PASSED); left > 0; left--) {
    int level = below(g, n->levels);
    callee.results.items[callee.results.count++] = (Named){any(n, level), level};
  }
  Text results = listed(n, &callee.results, TYPES);
  callee.type = text(g, "(%s) -> (%s)", listed(n, &callee.arguments, TYPES), results);
  write_symbol(g, text(g, "func.func %s %s(%s) -> (%s) {\n%sreturn %s%s%s\n}",
                       chance(g, 20) ? "" : "private", callee.name,
                       listed(n, &callee.arguments, NAMES | TYPES), results,
                       writer_result(&g->out).data, listed(n, &callee.results, NAMES),
                       *results ? " : " : "", results));
  n->depth--;
  n->scope = outer;
  g->out = caller;
  n->callees[n->callee_count] = callee;
  return &n->callees[n->callee_count++];
}

static void write_call(Nest *n, int level) {
  Generator *g = n->g;
  bool is_new =
      n->started < MOST_CALLEES && n->depth < MOST_DEPTH && (!n->callee_count || chance(g, 75));
  if (!is_new && !n->callee_count) {
    write_use(n, level);
    return;
  }
  const Callee *callee = is_new ? new_callee(n) : &n->callees[below(g, n->callee_count)];
  Nameds operands = callee->arguments;
  for (int i = 0; i < operands.count; i++)
    operands.items[i].text = any(n, operands.items[i].level);
  Text target = chance(g, 10) ? text(g, "_indirect %s",
                                     assign(g, "func.constant %s : %s", callee->name, callee->type))
                              : text(g, " %s", callee->name);
  Text result = new_name(g);
  line(g, "%sfunc.call%s(%s) : %s",
       callee->results.count ? text(g, "%s:%d = ", result, callee->results.count) : "", target,
       listed(n, &operands, NAMES), callee->type);
  // The next step is likely to look into what the call has touched.
  if (operands.count && chance(g, 50))
    keep(n, operands.items[0].text, operands.items[0].level);
  for (int i = 0; i < callee->results.count; i++)
    keep(n, text(g, "%s#%d", result, i), callee->results.items[i].level);
  if (chance(g, 50))
    (chance(g, 50) ? write_store : write_use)(n, below(g, 2));
}

static void write_steps(Nest *n, int count) {
  static void (*const rows[])(Nest *, int) = {
      write_new,  write_global, write_copy, write_store, write_store, write_store,  write_load,
      write_load, write_load,   write_use,  write_use,   write_copy,  write_select, write_branch,
      write_loop, write_call,   write_call, write_call,  write_call,  write_call};
  for (; count > 0; count--) {
    int row = below(n->g, COUNT_OF(rows));
    rows[row](n, below(n->g, n->levels));
  }
}

// For the time between two calls, a global holds a buffer that is unset, or that the second frees.
static void write_interval(Nest *n) {
  static const Text unset_boxes[] = {
      "%_r = memref.alloca() : !box",
      "%_y = memref.alloca() : memref<64xi8>\n%_r = memref.view %_y[%c0][] : memref<64xi8> to !box",
      "%_y = memref.alloca() : memref<2x!m, strided<[2]>>\n"
      "%_r = memref.reinterpret_cast %_y to offset: [1], sizes: [], strides: [] "
      ": memref<2x!m, strided<[2]>> to memref<!m, strided<[], offset: 1>>"};
  Generator *g = n->g;
  int kind = below(g, 2 * COUNT_OF(unset_boxes));
  line(g, "func.func private @open() {\n%%g = memref.get_global @g1_0 : !box");
  write_constants(n);
  if (kind < (int)COUNT_OF(unset_boxes))
    SNIPPET(g, "memref.copy $0, %g : $1 to !box", SNIPPET(g, unset_boxes[kind], ""),
            kind == 2 ? "memref<!m, strided<[], offset: 1>>" : "!box");
  else
    SNIPPET(g,
            "%_y = memref.alloc() : memref<32xi8>\n"
            "%_r = memref.view %_y[$0][] : memref<32xi8> to !m\nmemref.store %_r, %g[] : !box",
            chance(g, 70) ? "%c16" : "%c0");
  line(g, "return\n}\nfunc.func private @close() {\n%%g = memref.get_global @g1_0 : !box");
  if (kind >= (int)COUNT_OF(unset_boxes))
    line(g, "%%old = memref.load %%g[] : !box\nmemref.dealloc %%old : !m");
  line(g, "%%m = memref.get_global @g0_0 : !m\nmemref.store %%m, %%g[] : !box\nreturn\n}");
}

Str generate_nests(Arena *arena, uint64_t seed, Features features) {
  Generator generator = {arena, {arena}, hash_mix(10, seed), features, {arena}}, *g = &generator;
  Nest *n = ARENA_NEW(arena, Nest);
  *n = (Nest){g, .levels = LEVELS - chance(g, 50)};
  n->global_levels = !(features & HAS(NESTED_GLOBALS)) ? 1 : chance(g, 50) ? 2 : n->levels;
  line(g, "!m = memref<4xi32>\n!box = memref<!m>\n!boxes = memref<!box>");
  for (int i = 0; i < 2 * n->global_levels; i++)
    line(g, "memref.global %s @g%d_%d : %s = %s",
         (i < 2 || (features & HAS(LOST_GLOBALS))) && chance(g, 10) ? "" : "\"private\"", i / 2,
         i % 2, types[i / 2], i < 2 ? "dense<1>" : "uninitialized");
  // @main itself names no global, so a collector runs between its calls.
  line(g, "func.func private @start() {");
  write_constants(n);
  n->depth = 1;
  for (int i = 2; i < 2 * n->global_levels; i++, n->scope.count = 0) {
    Text element = fresh(n, i / 2 - 1);
    SNIPPET(g, "%_g = memref.get_global $0 : $1\nmemref.store $2, %_g[] : $1",
            text(g, "@g%d_%d", i / 2, i % 2), types[i / 2], element);
  }
  n->depth = 0;
  line(g, "return\n}");
  bool has_interval = (features & HAS(LOST_GLOBALS)) && chance(g, 30);
  if (has_interval)
    write_interval(n);
  line(g, "func.func @main() {\ncall @start() : () -> ()%s",
       has_interval ? "\ncall @open() : () -> ()\ncall @close() : () -> ()" : "");
  write_constants(n);
  bool only_calls = chance(g, 50);
  for (int left = 3 + below(g, 6); left > 0; left--)
    if (only_calls)
      write_call(n, 0);
    else
      write_steps(n, 1);
  for (int i = 0; i < n->scope.count; i++)
    if (chance(g, 50))
      print(n, n->scope.items[i].text, n->scope.items[i].level);
  line(g, "call @finish() : () -> ()\nreturn\n}\nfunc.func private @finish() {");
  for (int i = 0; i < 2 * n->global_levels; i++)
    print(n, assign(g, "memref.get_global @g%d_%d : %s", i / 2, i % 2, types[i / 2]), i / 2);
  line(g, "return\n}\n%s", writer_result(&g->symbols).data);
  return writer_result(&g->out);
}
