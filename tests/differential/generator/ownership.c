// Programs that pass buffers through frees, boxes and callees with no regard for who owns what.
// Every condition is known here and hidden from the passes, so the generator can follow which
// allocation each name has, and use only those that are still allocated.
#include "tests/differential/generator/generator.h"

enum { MOST_NAMES = 32 };

static const char prelude[] =
    "!m = memref<4xi32>\n!box = memref<!m>\n"
    "func.func private @new(%k: i32) -> !m {\n%m = memref.alloc() : !m\n"
    "linalg.fill ins(%k : i32) outs(%m : !m)\nreturn %m : !m\n}\n"
    "func.func private @same(%m: !m) -> !m {\nreturn %m : !m\n}\n"
    "func.func private @new_or(%m: !m, %c: i1, %k: i32) -> !m {\n%n = call @new(%k) : (i32) -> !m\n"
    "%r = arith.select %c, %n, %m : !m\nreturn %r : !m\n}\n"
    "func.func private @new_or_return(%m: !m, %c: i1, %k: i32) -> !m {\n"
    "%n = call @new(%k) : (i32) -> !m\ncf.cond_br %c, ^new, ^old\n"
    "^new:\nreturn %n : !m\n^old:\nreturn %m : !m\n}\n"
    "func.func private @one_or_two_returns(%c: i1, %k: i32) -> (!m, !m) {\n"
    "%a = call @new(%k) : (i32) -> !m\ncf.cond_br %c, ^two, ^one\n^two:\n"
    "%b = call @new(%k) : (i32) -> !m\nreturn %a, %b : !m, !m\n^one:\nreturn %a, %a : !m, !m\n}\n"
    "func.func private @get(%b: !box) -> !m {\n%m = memref.load %b[] : !box\nreturn %m : !m\n}\n"
    "func.func private @put(%m: !m, %b: !box) {\nmemref.store %m, %b[] : !box\nreturn\n}\n"
    "func.func private @fill(%b: !box, %k: i32) {\n%m = call @new(%k) : (i32) -> !m\n"
    "memref.store %m, %b[] : !box\nreturn\n}\n"
    "func.func private @free_if(%m: !m, %c: i1) {\nscf.if %c {\nmemref.dealloc %m : !m\n}\n"
    "return\n}\n"
    "func.func private @destroy(%b: !box) {\n%m = memref.load %b[] : !box\n"
    "memref.dealloc %m : !m\nreturn\n}\n"
    "memref.global \"private\" @kept : !box = uninitialized\n"
    "memref.global \"private\" @slot0 : !box = uninitialized\n"
    "memref.global \"private\" @slot1 : !box = uninitialized\n"
    "memref.global \"private\" @shifted : !box = uninitialized\n"
    "func.func private @fill_shifted(%b: !box, %k: i32) {\n%c16 = arith.constant 16 : index\n"
    "%y = memref.alloc() : memref<64xi8>\n%m = memref.view %y[%c16][] : memref<64xi8> to !m\n"
    "linalg.fill ins(%k : i32) outs(%m : !m)\nmemref.store %m, %b[] : !box\nreturn\n}\n"
    "func.func private @set_shifted(%k: i32) {\n%b = memref.get_global @shifted : !box\n"
    "call @fill_shifted(%b, %k) : (!box, i32) -> ()\nreturn\n}\n"
    "func.func private @print_shifted() {\n%b = memref.get_global @shifted : !box\n"
    "%m = memref.load %b[] : !box\n%x = affine.load %m[0] : !m\nvector.print %x : i32\nreturn\n}\n"
    "func.func private @latest() -> !m {\n%b = memref.get_global @slot0 : !box\n"
    "%m = memref.load %b[] : !box\nreturn %m : !m\n}\n"
    "func.func private @set_latest(%m: !m) {\n%b = memref.get_global @slot0 : !box\n"
    "memref.store %m, %b[] : !box\nreturn\n}\n"
    "func.func private @new_latest(%k: i32) {\n%m = call @new(%k) : (i32) -> !m\n"
    "call @set_latest(%m) : (!m) -> ()\nreturn\n}\n"
    "func.func private @free_by_global(%m: !m) {\n%b = memref.get_global @kept : !box\n"
    "call @put(%m, %b) : (!m, !box) -> ()\ncall @destroy_kept() : () -> ()\nreturn\n}\n"
    "func.func private @destroy_kept() {\n%b = memref.get_global @kept : !box\n"
    "%m = memref.load %b[] : !box\nmemref.dealloc %m : !m\nreturn\n}\n"
    "func.func private @leave_freed(%b: !box) {\n%m = memref.alloc() : !m\n"
    "memref.store %m, %b[] : !box\nmemref.dealloc %m : !m\nreturn\n}\n"
    "func.func private @one_or_two(%c: i1, %k: i32) -> (!m, !m) {\n"
    "%a = call @new(%k) : (i32) -> !m\n%b = scf.if %c -> !m {\n"
    "%n = func.call @new(%k) : (i32) -> !m\nscf.yield %n : !m\n} else {\nscf.yield %a : !m\n}\n"
    "return %a, %b : !m, !m\n}\n"
    "func.func private @renew_in(%b: !box, %c: i1) {\n%m = memref.load %b[] : !box\n"
    "%r = call @renew(%m, %c) : (!m, i1) -> !m\nmemref.store %r, %b[] : !box\nreturn\n}";

// $0 is its visibility.
static const char renew_function[] =
    "func.func $0 @renew(%m: !m, %c: i1) -> !m {\n%r = scf.if %c -> !m {\n"
    "%n = memref.alloc() : !m\nmemref.copy %m, %n : !m to !m\nmemref.dealloc %m : !m\n"
    "scf.yield %n : !m\n} else {\nscf.yield %m : !m\n}\nreturn %r : !m\n}";

// The same with two returns.
static const char branching_renew_function[] =
    "func.func $0 @renew(%m: !m, %c: i1) -> !m {\ncf.cond_br %c, ^new, ^same\n^new:\n"
    "%n = memref.alloc() : !m\nmemref.copy %m, %n : !m to !m\nmemref.dealloc %m : !m\n"
    "return %n : !m\n^same:\nreturn %m : !m\n}";

// It keeps the free in @renew from being erased.
static const char manual_function[] =
    "func.func private @manual(%c: i1) {\n"
    "%m = memref.alloc() {bufferization.manual_deallocation} : !m\n"
    "%r = call @renew(%m, %c) : (!m, i1) -> !m\nmemref.dealloc %r : !m\nreturn\n}";

// A buffer with its allocation, or a box with that of the buffer in it.
typedef struct Name {
  Text text;
  int allocation;
} Name;

typedef struct Names {
  Name items[MOST_NAMES];
  int count;
} Names;

typedef struct Model {
  Generator *g;
  Names buffers, boxes;
  uint64_t freed; // By allocation.
  int allocations;
  Name *latest; // Stands for @slot0, which the function itself never names. NULL while it is unset.
  Name *slot;   // Likewise @slot1, which is among the boxes.

  // For the statement in hand. Both of the first are in use, or else NULL.
  Name *buffer, *box;
  bool holds;
  Text condition, number;
} Model;

static bool is_live(const Model *m, int allocation) {
  return !(m->freed >> allocation & 1);
}

static Name *any_live(Model *m, Names *names) {
  for (int i = 0, first = names->count ? below(m->g, names->count) : 0; i < names->count; i++)
    if (is_live(m, names->items[(first + i) % names->count].allocation))
      return &names->items[(first + i) % names->count];
  return NULL;
}

static void add(Names *names, Text text, int allocation) {
  names->items[names->count++] = (Name){text, allocation};
}

static void free_if_it_holds(Model *m, int allocation) {
  m->freed |= (uint64_t)m->holds << allocation;
}

static int renewed(Model *m, int allocation) {
  free_if_it_holds(m, allocation);
  return m->holds ? m->allocations++ : allocation;
}

static void print(Model *m, Text buffer) {
  SNIPPET(m->g, "%_x = memref.load $0[%c0] : !m\nvector.print %_x : i32", buffer);
}

static void write_new(Model *m) {
  Text lines = chance(m->g, 50)
                   ? "%_r = func.call @new($0) : (i32) -> !m"
                   : "%_r = memref.alloc() : !m\nlinalg.fill ins($0 : i32) outs(%_r : !m)";
  add(&m->buffers, SNIPPET(m->g, lines, m->number), m->allocations++);
}

static void write_pair(Model *m) {
  Text pair = new_name(m->g);
  SNIPPET(m->g, "$0:2 = func.call @one_or_two$3($1, $2) : (i1, i32) -> (!m, !m)", pair,
          m->condition, m->number, chance(m->g, 30) ? "_returns" : "");
  add(&m->buffers, text(m->g, "%s#0", pair), m->allocations);
  m->allocations += m->holds;
  add(&m->buffers, text(m->g, "%s#1", pair), m->allocations++);
}

static void write_filled_box(Model *m) {
  Text lines = "%_r = memref.alloca() : !box\nfunc.call @fill(%_r, $0) : (!box, i32) -> ()";
  add(&m->boxes, SNIPPET(m->g, lines, m->number), m->allocations++);
}

static void write_renewal(Model *m) {
  Text lines = chance(m->g, 80)
                   ? "%_r = func.call @renew($0, $1) : (!m, i1) -> !m"
                   : "%_r = scf.for %_i = %c0 to %c9 step %c1 iter_args(%_m = $0) -> !m {\n"
                     "%_n = func.call @renew(%_m, $1) : (!m, i1) -> !m\nscf.yield %_n : !m\n}";
  Text result = SNIPPET(m->g, lines, m->buffer->text, m->condition);
  add(&m->buffers, result, renewed(m, m->buffer->allocation));
}

static void write_alias(Model *m) {
  const Name *other = any_live(m, &m->buffers);
  if (chance(m->g, 50))
    add(&m->buffers, SNIPPET(m->g, "%_r = func.call @same($0) : (!m) -> !m", other->text),
        other->allocation);
  else
    add(&m->buffers,
        SNIPPET(m->g, "%_r = arith.select $0, $1, $2 : !m", m->condition, m->buffer->text,
                other->text),
        (m->holds ? m->buffer : other)->allocation);
}

// No op of the function is seen to free it.
static void write_freed(Model *m) {
  Text lines = chance(m->g, 50)
                   ? "%_r = memref.alloc() : !m\nfunc.call @free_by_global(%_r) : (!m) -> ()"
                   : "%_b = memref.alloca() : !box\nfunc.call @leave_freed(%_b) : (!box) -> ()\n"
                     "%_r = memref.load %_b[] : !box";
  add(&m->buffers, SNIPPET(m->g, lines, ""), m->allocations);
  m->freed |= (uint64_t)1 << m->allocations++;
}

// The other buffer may be freed already, and the new one may have its address.
static void write_new_or_old(Model *m) {
  const Name *old = &m->buffers.items[below(m->g, m->buffers.count)];
  Text lines = chance(m->g, 50) ? "%_r = func.call @new_or$3($0, $1, $2) : (!m, i1, i32) -> !m"
                                : "%_r = scf.execute_region -> !m {\n"
                                  "%_n = func.call @new($2) : (i32) -> !m\n"
                                  "%_s = arith.select $1, %_n, $0 : !m\nscf.yield %_s : !m\n}";
  Text variant = chance(m->g, 30) ? "_return" : "";
  add(&m->buffers, SNIPPET(m->g, lines, old->text, m->condition, m->number, variant),
      m->holds ? m->allocations++ : old->allocation);
}

static void write_free(Model *m) {
  SNIPPET(m->g,
          chance(m->g, 50)               ? "func.call @free_if($0, $1) : (!m, i1) -> ()"
          : m->holds && chance(m->g, 40) ? "memref.dealloc $0 : !m"
                                         : "scf.if $1 {\nmemref.dealloc $0 : !m\n}",
          m->buffer->text, m->condition);
  free_if_it_holds(m, m->buffer->allocation);
}

// One iteration gives the buffer a new name, and the next may free it under the old one.
static void write_late_free(Model *m) {
  Text lines = "%_z = memref.alloc() : !m\n"
               "%_r = scf.for %_i = %c0 to %c2 step %c1 iter_args(%_m = %_z) -> !m {\n"
               "%_first = arith.cmpi eq, %_i, %c0 : index\n%_n = scf.if %_first -> !m {\n"
               "scf.yield $0 : !m\n} else {\nscf.if $1 {\nmemref.dealloc $0 : !m\n}\n"
               "scf.yield %_m : !m\n}\nscf.yield %_n : !m\n}";
  add(&m->buffers, SNIPPET(m->g, lines, m->buffer->text, m->condition), m->buffer->allocation);
  free_if_it_holds(m, m->buffer->allocation);
}

static void write_store(Model *m) {
  bool is_new = chance(m->g, 40);
  if (is_new)
    add(&m->boxes, assign(m->g, "memref.alloca() : !box"), 0);
  Name *box = &m->boxes.items[is_new ? m->boxes.count - 1 : below(m->g, m->boxes.count)];
  SNIPPET(m->g,
          chance(m->g, 50) ? "memref.store $0, $1[] : !box"
                           : "func.call @put($0, $1) : (!m, !box) -> ()",
          m->buffer->text, box->text);
  box->allocation = m->buffer->allocation;
}

static void set_latest(Model *m, int allocation) {
  m->latest = m->latest ? m->latest : ARENA_NEW(m->g->arena, Name);
  m->latest->allocation = allocation;
}

static void write_new_latest(Model *m) {
  SNIPPET(m->g, "func.call @new_latest($0) : (i32) -> ()", m->number);
  set_latest(m, m->allocations++);
}

static void write_store_to_latest(Model *m) {
  SNIPPET(m->g, "func.call @set_latest($0) : (!m) -> ()", m->buffer->text);
  set_latest(m, m->buffer->allocation);
}

static void write_load_of_latest(Model *m) {
  if (m->latest && is_live(m, m->latest->allocation))
    add(&m->buffers, assign(m->g, "func.call @latest() : () -> !m"), m->latest->allocation);
}

static void write_filled_global(Model *m) {
  if (!m->slot) {
    add(&m->boxes, assign(m->g, "memref.get_global @slot1 : !box"), 0);
    m->slot = &m->boxes.items[m->boxes.count - 1];
  }
  SNIPPET(m->g, "func.call @fill($0, $1) : (!box, i32) -> ()", m->slot->text, m->number);
  m->slot->allocation = m->allocations++;
}

static void write_use(Model *m) {
  print(m, m->buffer->text);
}

static void write_load(Model *m) {
  Text lines = chance(m->g, 50) ? "%_r = memref.load $0[] : !box"
                                : "%_r = func.call @get($0) : (!box) -> !m";
  add(&m->buffers, SNIPPET(m->g, lines, m->box->text), m->box->allocation);
}

static void write_destruction(Model *m) {
  SNIPPET(m->g, "scf.if $1 {\nfunc.call @destroy($0) : (!box) -> ()\n}", m->box->text,
          m->condition);
  free_if_it_holds(m, m->box->allocation);
}

static void write_renewal_in_box(Model *m) {
  SNIPPET(m->g, "func.call @renew_in($0, $1) : (!box, i1) -> ()", m->box->text, m->condition);
  m->box->allocation = renewed(m, m->box->allocation);
}

static void write_statement(Model *m) {
  static const struct {
    void (*write)(Model *);
    bool needs_buffer, needs_box;
  } rows[] = {
      {write_new},
      {write_new},
      {write_pair},
      {write_freed},
      {write_new_or_old},
      {write_new_or_old},
      {write_filled_box},
      {write_renewal, true},
      {write_renewal, true},
      {write_renewal, true},
      {write_alias, true},
      {write_free, true},
      {write_free, true},
      {write_store, true},
      {write_store, true},
      {write_late_free, true},
      {write_use, true},
      {write_new_latest},
      {write_store_to_latest, true},
      {write_load_of_latest},
      {write_filled_global},
      {write_load, false, true},
      {write_load, false, true},
      {write_destruction, false, true},
      {write_renewal_in_box, false, true},
  };
  m->buffer = any_live(m, &m->buffers);
  m->box = any_live(m, &m->boxes);
  m->holds = chance(m->g, 35);
  m->condition = m->holds ? "%true" : "%false";
  m->number = assign(m->g, "arith.constant %d : i32", 10 + m->allocations);
  int row = below(m->g, COUNT_OF(rows));
  if ((m->buffer || !rows[row].needs_buffer) && (m->box || !rows[row].needs_box))
    rows[row].write(m);
}

// It prints all that it can still reach, and may free each of those once.
static void write_main(Model *m, const Name *result) {
  Generator *g = m->g;
  line(g, "func.func @main() {\n%%c0 = arith.constant 0 : index\n%%k = arith.constant 1 : i32\n"
          "%%true = arith.constant true\n%%false = arith.constant false\n"
          "%%given = call @new(%%k) : (i32) -> !m\n%%held = call @new(%%k) : (i32) -> !m\n"
          "%%box = memref.alloca() : !box\nmemref.store %%held, %%box[] : !box");
  bool has_shifted = chance(g, 20);
  for (int left = has_shifted ? 1 + below(g, 2) : 0; left > 0; left--)
    line(g, "call @set_shifted(%%k) : (i32) -> ()");
  line(g, "%scall @work(%%given, %%box, %%true, %%false) : (!m, !box, i1, i1) -> (%s)",
       result ? "%result = " : "", result ? "!m" : "");
  line(g, "%%left = memref.load %%box[] : !box");
  Names reached = {{{"%given", 0}, {"%held", 1}, {"%left", m->boxes.items[0].allocation}}, 3};
  if (result)
    add(&reached, "%result", result->allocation);
  if (m->latest && is_live(m, m->latest->allocation) && chance(g, 50))
    add(&reached, assign(g, "call @latest() : () -> !m"), m->latest->allocation);
  // The result may be what the global lets go of here.
  if (chance(g, 30))
    line(g, "call @new_latest(%%k) : (i32) -> ()");
  for (int i = 0; i < reached.count; i++)
    if (is_live(m, reached.items[i].allocation))
      print(m, reached.items[i].text);
  m->holds = chance(g, 50);
  for (int i = 0; m->holds && i < reached.count; i++) {
    if (is_live(m, reached.items[i].allocation))
      line(g, "memref.dealloc %s : !m", reached.items[i].text);
    free_if_it_holds(m, reached.items[i].allocation);
  }
  line(g, "%sreturn\n}", has_shifted ? "call @print_shifted() : () -> ()\n" : "");
}

#define SHIFTED_VIEW                                                                               \
  "%sc = arith.constant 48 : index\n%sy = memref.alloc() : memref<64xi8>\n"                        \
  "%sv = memref.view %sy[%sc][] : memref<64xi8> to !m\n"

// By way of bytes with a layout, and of a view that could be empty as far as its type shows.
static const char sized_view_functions[] =
    "!any_bytes = memref<?xi8, strided<[?], offset: ?>>\n"
    "func.func private @new_bytes(%n: index) -> !any_bytes {\n"
    "%y = memref.alloc(%n) : memref<?xi8>\n%r = memref.cast %y : memref<?xi8> to !any_bytes\n"
    "return %r : !any_bytes\n}\n"
    "func.func private @new_view() -> !m {\n"
    "%c16 = arith.constant 16 : index\n%c32 = arith.constant 32 : index\n"
    "%c48 = arith.constant 48 : index\n%a = call @new_bytes(%c48) : (index) -> !any_bytes\n"
    "%y = memref.cast %a : !any_bytes to memref<?xi8>\n"
    "%t = memref.view %y[%c16][%c32] : memref<?xi8> to memref<?xi8>\n"
    "%v = memref.view %t[%c16][] : memref<?xi8> to !m\nreturn %v : !m\n}\n";

// Makes some of the program's allocations views with a byte shift, its own or a callee's.
static Str with_shifts(Generator *g, Text program) {
  static const char plain[] = "memref.alloc() : !m";
  static const Text forms[] = {plain, "func.call @new_view() : () -> !m",
                               "scf.execute_region -> !m {\n" SHIFTED_VIEW "scf.yield %sv : !m\n}"};
  Writer out = {g->arena};
  for (Text at; (at = strstr(program, plain)); program = at + strlen(plain)) {
    write_str(&out, (Str){program, (size_t)(at - program)});
    write_text(&out, forms[below(g, COUNT_OF(forms))]);
  }
  write_text(&out, program);
  write_text(&out, chance(g, 50) ? sized_view_functions
                                 : "func.func private @new_view() -> !m {\n" SHIFTED_VIEW
                                   "return %sv : !m\n}\n");
  return writer_result(&out);
}

Str generate_ownership(Arena *arena, uint64_t seed) {
  Generator generator = {arena, {arena}, hash_mix(9, seed)}, *g = &generator;
  Model model = {g, {{{"%given", 0}}, 1}, {{{"%box", 1}}, 1}, .allocations = 2}, *m = &model;
  for (int left = 3 + below(g, 8); left > 0; left--)
    write_statement(m);
  const Name *last = any_live(m, &m->buffers);
  if (last)
    print(m, last->text);
  // It may be freed, as after a failure.
  const Name *result = chance(g, 20)   ? &m->buffers.items[below(g, m->buffers.count)]
                       : chance(g, 60) ? any_live(m, &m->buffers)
                                       : NULL;
  Text body = writer_result(&g->out).data;

  g->out = (Writer){arena};
  line(g, "%s", prelude);
  Text renew = chance(g, 70) ? renew_function : branching_renew_function;
  SNIPPET(g, renew, chance(g, 60) ? "" : "private");
  if (chance(g, 60))
    line(g, "%s", manual_function);
  line(g, "func.func %s @work(%%given: !m, %%box: !box, %%true: i1, %%false: i1) -> (%s) {",
       chance(g, 30) ? "" : "private", result ? "!m" : "");
  line(g,
       "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
       "%%c2 = arith.constant 2 : index\n%%c9 = arith.constant 9 : index\n%s",
       body);
  line(g, "%s\n}", result ? text(g, "return %s : !m", result->text) : "return");
  write_main(m, result);
  return chance(g, 25) ? with_shifts(g, writer_result(&g->out).data) : writer_result(&g->out);
}
