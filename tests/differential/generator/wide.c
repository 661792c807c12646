// Programs in which hundreds of parts of one tensor are live at once, or as many arms update it, so
// that the passes search their indexes and not only their lists. Most parts are disjoint and most
// reads are in time. The few that are not must each be found among all the others.
#include "tests/differential/generator/features.h"

#include "core/support/vec.h"
#include "core/support/writer.h"
#include "tests/differential/random.h"

#include <stdarg.h>

enum { COLUMNS = 4, MOST_NESTED = 40 };

#define PART "tensor<2x2xi8>"

typedef const char *Text;

typedef struct Program {
  Arena *arena;
  Writer out;
  uint64_t random;
  int names, count;
  int slips; // In a thousand: how often a choice is made that causes a conflict.
  bool has_globals;
  Text type;
  TextVec wholes, parts; // Those that may be read from here on.
} Program;

static int below(Program *p, int limit) {
  return (int)random_below(&p->random, (uint32_t)limit);
}

static bool slips(Program *p) {
  return below(p, 1000) < p->slips;
}

PRINTF_LIKE(2) static void line(Program *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_str(&p->out, str_vformat(p->arena, format, arguments));
  va_end(arguments);
  write_text(&p->out, "\n");
}

PRINTF_LIKE(2) static Text assign(Program *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Text op = str_vformat(p->arena, format, arguments).data;
  va_end(arguments);
  Text name = str_format(p->arena, "%%v%d", p->names++).data;
  line(p, "%s = %s", name, op);
  return name;
}

static Text any_of(Program *p, const TextVec *texts) {
  return texts->items[below(p, (int)texts->count)];
}

static int *order_of_parts(Program *p) {
  int *order = ARENA_ARRAY(p->arena, int, (size_t)p->count), how = below(p, 3);
  for (int i = 0; i < p->count; i++) {
    int other = how == 0 ? below(p, i + 1) : i;
    order[i] = order[other];
    order[other] = how == 1 ? p->count - 1 - i : i;
  }
  return order;
}

static Text height_type(Program *p, int rows) {
  return str_format(p->arena, "tensor<%dx%dxi8>", rows, COLUMNS).data;
}

static void print_tensor(Program *p, Text tensor, Text type) {
  Text vector = str_format(p->arena, "vector%s", type + strlen("tensor")).data;
  line(p, "vector.print %s : %s",
       assign(p, "vector.transfer_read %s[%%c0, %%c0], %%pad : %s, %s", tensor, type, vector),
       vector);
}

static void maybe_read_late(Program *p) {
  if (p->parts.count && slips(p))
    print_tensor(p, any_of(p, &p->parts), PART);
  if (slips(p))
    print_tensor(p, any_of(p, &p->wholes), p->type);
}

static Text changed(Program *p, Text tensor, Text type) {
  Text number = assign(p, "arith.constant %d : i8", p->names % 127);
  return assign(p, "tensor.insert %s into %s[%%c%d, %%c1] : %s", number, tensor, below(p, 2), type);
}

static Text computed(Program *p, Text source) {
  Text empty = assign(p, "tensor.empty() : " PART);
  return assign(p, "linalg.add ins(%s, %%part : " PART ", " PART ") outs(%s : " PART ") -> " PART,
                source, empty);
}

// The parts tile the tensor, in blocks or in rows that interleave. An offset is a constant, or the
// last one plus a constant. The first may be a sum of many unknowns, which are all 0.
static Text *slices_of_parts(Program *p) {
  Text *slices = ARENA_ARRAY(p->arena, Text, (size_t)p->count), cursor = "%i";
  bool interleaves = below(p, 3) == 0, has_cursor = below(p, 2);
  int pairs = p->count / 2, step = interleaves ? 1 : 2;
  Text unknown = "%i";
  for (int left = has_cursor ? below(p, 12) : 0; left > 0; left--) {
    unknown = assign(p, "arith.muli %s, %%i : index", unknown);
    cursor = assign(p, "arith.%s %s, %s : index", below(p, 2) ? "addi" : "subi", cursor, unknown);
  }
  for (int i = 0; i < p->count; i++) {
    if (has_cursor && i && i % 2 == 0)
      cursor = assign(p, "arith.addi %s, %%c%d : index", cursor, step);
    Text row = has_cursor ? cursor : str_format(p->arena, "%d", i / 2 * step).data;
    if (slips(p))
      row = str_format(p->arena, "%d", below(p, pairs)).data;
    slices[i] = str_format(p->arena, "[%s, %d] [2, 2] [%d, 1]", row, slips(p) ? 1 : i % 2 * 2,
                           interleaves ? pairs : 1)
                    .data;
  }
  return slices;
}

// Each part is taken or computed, updated and inserted. The three stages overlap by chance.
static Text write_parts(Program *p, Text whole) {
  Text *slices = slices_of_parts(p), *parts = ARENA_ARRAY(p->arena, Text, (size_t)p->count);
  const int *taken = order_of_parts(p), *put = below(p, 2) ? taken : order_of_parts(p);
  int lead = put == taken ? 1 + below(p, p->count) : p->count, new_percent = 50 * below(p, 3);
  Text first = whole, last = "%part";
  for (int i = 0; i < p->count + lead; i++) {
    if (i >= lead) {
      int at = put[i - lead];
      Text part = below(p, 8) ? changed(p, parts[at], PART) : parts[at];
      whole = assign(p, "tensor.insert_slice %s into %s%s : " PART " into %s", part, whole,
                     slices[at], p->type);
      VEC_PUSH(p->arena, &p->wholes, whole);
    }
    if (i < p->count) {
      int at = taken[i];
      if (below(p, 100) < new_percent)
        parts[at] = last = computed(p, below(p, 2) ? last : "%part");
      else
        parts[at] = assign(p, "tensor.extract_slice %s%s : %s to " PART, slips(p) ? whole : first,
                           slices[at], p->type);
      VEC_PUSH(p->arena, &p->parts, parts[at]);
      if (below(p, 2))
        parts[at] = changed(p, parts[at], PART);
    }
    maybe_read_late(p);
  }
  return whole;
}

static Text write_nested(Program *p, Text whole, int rows, int depth) {
  Text type = height_type(p, rows);
  if (rows == 2 || depth == MOST_NESTED)
    return changed(p, whole, type);
  Text inner = height_type(p, rows - 1);
  int from = below(p, 2), to = slips(p) ? 1 - from : from;
  Text part = assign(p, "tensor.extract_slice %s[%d, 0] [%d, %d] [1, 1] : %s to %s", whole, from,
                     rows - 1, COLUMNS, type, inner);
  part = write_nested(p, below(p, 2) ? changed(p, part, inner) : part, rows - 1, depth + 1);
  if (slips(p))
    print_tensor(p, whole, type);
  return assign(p, "tensor.insert_slice %s into %s[%d, 0] [%d, %d] [1, 1] : %s into %s", part,
                whole, to, rows - 1, COLUMNS, inner, type);
}

static Text write_slices_of_slices(Program *p, Text whole) {
  return write_nested(p, whole, p->count, 0);
}

static Text write_arm(Program *p, Text whole) {
  Text result = below(p, 8) ? changed(p, whole, p->type) : whole;
  maybe_read_late(p);
  return result;
}

static Text write_cases(Program *p, Text whole) {
  Text which = assign(p, "arith.constant %d : index", below(p, p->count));
  Text result = assign(p, "scf.index_switch %s -> %s",
                       assign(p, "arith.addi %s, %%i : index", which), p->type);
  for (int i = 0; i <= p->count; i++) {
    line(p, i < p->count ? "case %d {" : "default {", i);
    line(p, "scf.yield %s : %s\n}", write_arm(p, whole), p->type);
  }
  return result;
}

// An arm may go on into any later one. It may also go back to an earlier one, once.
static Text write_jumps(Program *p, Text whole) {
  int label = p->names++, chosen = below(p, p->count);
  Text which = assign(p, "arith.addi %s, %%k : i32", assign(p, "arith.constant %d : i32", chosen));
  line(p, "cf.switch %s : i32, [default: ^b%d_0(%%true : i1)", which, label);
  for (int i = 1; i < p->count; i++)
    line(p, ", %d: ^b%d_%d(%%true : i1)", i, label, i);
  line(p, "]");
  for (int i = 0; i < p->count; i++) {
    line(p, "^b%d_%d(%%first%d_%d: i1):", label, i, label, i);
    Text result = changed(p, whole, p->type);
    print_tensor(
        p, assign(p, "tensor.extract_slice %s[0, 0] [2, 2] [1, 1] : %s to " PART, result, p->type),
        PART);
    if (slips(p) || (i == chosen && below(p, 2)))
      line(p, "cf.cond_br %%first%d_%d, ^b%d_%d(%%false : i1), ^b%d(%s : %s)", label, i, label,
           1 + below(p, p->count - 1), label, result, p->type);
    else
      line(p, "cf.br ^b%d(%s : %s)", label, result, p->type);
  }
  line(p, "^b%d(%%v%d: %s):", label, label, p->type);
  return str_format(p->arena, "%%v%d", label).data;
}

static Text write_rotation(Program *p, Text whole) {
  int count = p->count;
  Text *inits = ARENA_ARRAY(p->arena, Text, (size_t)count), last = "%part";
  for (int i = 0; i < count; i++)
    inits[i] = last = slips(p) ? last : computed(p, last);
  int loop = p->names++, shift = 1 + below(p, 3);
  line(p, "%%v%d:%d = scf.for %%j%d = %%i to %%c2 step %%c1 iter_args(", loop, count, loop);
  for (int i = 0; i < count; i++)
    line(p, "%s%%a%d_%d = %s", i ? ", " : "", loop, i, inits[i]);
  Text types = PART;
  for (int i = 1; i < count; i++)
    types = str_format(p->arena, "%s, " PART, types).data;
  line(p, ") -> (%s) {", types);
  for (int i = 0; i < count; i++) {
    Text carried = str_format(p->arena, "%%a%d_%d", loop, i).data;
    inits[i] = below(p, 3) ? changed(p, carried, PART) : carried;
    if (slips(p))
      print_tensor(p, carried, PART);
  }
  line(p, "scf.yield");
  for (int i = 0; i < count; i++)
    line(p, "%s%s", i ? ", " : "", inits[slips(p) ? below(p, count) : (i + shift) % count]);
  line(p, ": %s\n}", types);
  for (int i = 0; i < count; i++)
    whole =
        assign(p, "tensor.insert_slice %%v%d#%d into %s[%d, %d] [2, 2] [1, 1] : " PART " into %s",
               loop, i, whole, i / 2 * 2, i % 2 * 2, p->type);
  return whole;
}

// The parts may come from the tensor that the loop carries, or from the one that it was given.
static Text write_parts_in_loop(Program *p, Text whole) {
  uint32_t wholes = p->wholes.count, parts = p->parts.count;
  int loop = p->names++;
  Text result = assign(p, "scf.for %%j%d = %%i to %%c2 step %%c1 iter_args(%%a%d = %s) -> (%s) {",
                       loop, loop, whole, p->type);
  Text next = write_parts(p, below(p, 4) ? str_format(p->arena, "%%a%d", loop).data : whole);
  print_tensor(p, next, p->type);
  line(p, "scf.yield %s : %s\n}", next, p->type);
  p->wholes.count = wholes;
  p->parts.count = parts;
  return result;
}

static Text loaded(Program *p, int global) {
  return assign(p, "ml_program.global_load @g%d : " PART, global);
}

// Each global is loaded, updated and stored back, and the stages overlap as those of parts do.
static Text write_globals(Program *p, Text whole) {
  Text *parts = ARENA_ARRAY(p->arena, Text, (size_t)p->count);
  const int *order = order_of_parts(p);
  int lead = 1 + below(p, p->count);
  p->has_globals = true;
  for (int i = 0; i < p->count + lead; i++) {
    if (i >= lead)
      line(p, "ml_program.global_store @g%d = %s : " PART,
           slips(p) ? below(p, p->count) : order[i - lead], parts[i - lead]);
    if (i < p->count) {
      Text old = loaded(p, order[i]);
      VEC_PUSH(p->arena, &p->parts, old);
      parts[i] = changed(p, old, PART);
    }
    if (slips(p))
      line(p, "func.call @half%d() : () -> ()", below(p, 2));
    if (slips(p))
      print_tensor(p, loaded(p, below(p, p->count)), PART);
    maybe_read_late(p);
  }
  for (int i = 0; i < p->count; i++)
    print_tensor(p, loaded(p, i), PART);
  return whole;
}

// The globals, and two functions that each update half of them.
static void define_globals(Program *p) {
  for (int i = 0; i < p->count; i++)
    line(p, "ml_program.global private mutable @g%d(dense<%d> : " PART ") : " PART, i, i % 127);
  for (int half = 0; half < 2; half++) {
    line(p, "func.func private @half%d() {", half);
    line(p, "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index");
    for (int i = half; i < p->count; i += 2)
      line(p, "ml_program.global_store @g%d = %s : " PART, i, changed(p, loaded(p, i), PART));
    line(p, "return\n}");
  }
}

Str generate_wide(Arena *arena, uint64_t seed) {
  static Text (*const stages[])(Program *, Text) = {
      write_parts, write_parts, write_parts,    write_parts_in_loop, write_slices_of_slices,
      write_cases, write_jumps, write_rotation, write_globals,
  };
  Program *p = ARENA_NEW(arena, Program);
  *p = (Program){arena, {arena}, hash_mix(7, seed)};
  p->count = 2 * (below(p, 8) ? 20 + below(p, 30) : 130 + below(p, 30));
  p->slips = below(p, 4) * 400 / p->count;
  p->type = height_type(p, p->count);
  line(p, "func.func private @work(%%i: index, %%k: i32) {");
  for (int i = 0; i < 3; i++)
    line(p, "%%c%d = arith.constant %d : index", i, i);
  line(p, "%%true = arith.constant true\n%%false = arith.constant false");
  line(p, "%%pad = arith.constant 0 : i8");
  line(p, "%%part = arith.constant dense<[[1, 2], [3, 4]]> : " PART);
  Text whole = assign(p,
                      "tensor.generate {\n^bb0(%%row: index, %%column: index):\n"
                      "%%number = arith.index_cast %%row : index to i8\n"
                      "tensor.yield %%number : i8\n} : %s",
                      p->type);
  for (int left = 1 + below(p, 2); left > 0; left--) {
    VEC_PUSH(arena, &p->wholes, whole);
    whole = stages[below(p, COUNT_OF(stages))](p, whole);
  }
  print_tensor(p, whole, p->type);
  line(p, "return\n}\nfunc.func @main() {");
  line(p, "%%i = arith.constant 0 : index\n%%k = arith.constant 0 : i32");
  line(p, "call @work(%%i, %%k) : (index, i32) -> ()\nreturn\n}");
  if (p->has_globals)
    define_globals(p);
  return writer_result(&p->out);
}
