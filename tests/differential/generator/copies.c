// Programs that are on buffers from the start, and dense in copies, fills, views and reuse.
#include "tests/differential/generator/features.h"

#include "tests/differential/random.h"

#include "core/support/vec.h"
#include "core/support/writer.h"

#include <stdarg.h>

// Tiles have two rows of four, a sheet has four rows, and a strip is a flattened tile.
typedef enum Shape { TILE, SHEET, STRIP, SHAPE_COUNT } Shape;

static const char *const plain_types[] = {"memref<2x4xi32>", "memref<4x4xi32>", "memref<8xi32>"};
#define ANY_TILE "memref<2x4xi32, strided<[?, ?], offset: ?>>"
#define ANY_LENGTH "memref<?xi32>"

enum { MOST_BUFFERS = 256, MOST_DEPTH = 2, KERNELS = 3 };

typedef struct Buffer {
  int name;
  Shape shape;
  const char *type;
  bool is_constant, is_allocation;
  bool is_shifted; // It starts at an odd row, so it may partly overlap another.
} Buffer;

typedef struct Program {
  Arena *arena;
  Writer out;
  uint64_t random;
  int names, depth;
  bool frees, has_dynamic_sizes;
  int kernels; // Those written so far, which may be called.
  bool takes_any_tile[KERNELS];
  Buffer visible[MOST_BUFFERS];
  int count;
} Program;

static int below(Program *p, int limit) {
  return (int)random_below(&p->random, (uint32_t)limit);
}

__attribute__((format(printf, 2, 3))) static void line(Program *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_text(&p->out, str_vformat(p->arena, format, arguments).data);
  va_end(arguments);
  write_char(&p->out, '\n');
}

static Buffer define(Program *p, Buffer buffer) {
  buffer.name = p->names++;
  if (p->count < MOST_BUFFERS)
    p->visible[p->count++] = buffer;
  return buffer;
}

static Buffer define_view(Program *p, Buffer of, Shape shape, const char *type) {
  return define(p, (Buffer){0, shape, type, of.is_constant, false, of.is_shifted});
}

static void fill(Program *p, Buffer target) {
  line(p, "linalg.fill ins(%%k%d : i32) outs(%%b%d : %s)", below(p, 4), target.name, target.type);
}

static Buffer allocate(Program *p, Shape shape) {
  Buffer buffer = define(p, (Buffer){0, shape, plain_types[shape], .is_allocation = true});
  if (!p->has_dynamic_sizes || below(p, 8) == 0) {
    line(p, "%%b%d = memref.alloc() : %s", buffer.name, buffer.type);
    return buffer;
  }
  static const char *const views[SHAPE_COUNT] = {"[2, 4], strides: [4, 1]",
                                                 "[4, 4], strides: [4, 1]", "[8], strides: [1]"};
  int columns = (shape == SHEET ? 8 : 4) + below(p, 2);
  line(p, "%%d%d = memref.alloc(%%i%d) : memref<?x%dxi32>", buffer.name, below(p, 8) ? 2 : 3,
       columns);
  line(p,
       "%%b%d = memref.reinterpret_cast %%d%d to offset: [0], sizes: %s : memref<?x%dxi32> to %s",
       buffer.name, buffer.name, views[shape], columns, buffer.type);
  return buffer;
}

// Mostly a recent one, so that buffers die.
static Buffer pick(Program *p, Shape shape, bool writable) {
  for (int i = p->count; i-- > 0;) {
    Buffer buffer = p->visible[i];
    if (buffer.shape == shape && !(writable && buffer.is_constant) && below(p, 5) < 2)
      return buffer;
  }
  Buffer buffer = allocate(p, shape);
  fill(p, buffer);
  return buffer;
}

static Shape some_shape(Program *p) {
  return below(p, 3) ? TILE : (Shape)below(p, SHAPE_COUNT);
}

static Buffer destination(Program *p, Shape shape) {
  return below(p, 2) ? allocate(p, shape) : pick(p, shape, true);
}

static Buffer take_tile(Program *p, bool writable) {
  Buffer sheet = pick(p, SHEET, writable);
  int row = below(p, 5) ? 2 * below(p, 2) : 1;
  const char *type =
      str_format(p->arena, "memref<2x4xi32, strided<[4, 1], offset: %d>>", 4 * row).data;
  sheet.is_shifted = row == 1;
  Buffer tile = define_view(p, sheet, TILE, type);
  line(p, "%%b%d = memref.subview %%b%d[%d, 0] [2, 4] [1, 1] : %s to %s", tile.name, sheet.name,
       row, sheet.type, type);
  return tile;
}

static Buffer cast_to_any(Program *p, Buffer tile) {
  Buffer cast = define_view(p, tile, TILE, ANY_TILE);
  line(p, "%%b%d = memref.cast %%b%d : %s to " ANY_TILE, cast.name, tile.name, tile.type);
  return cast;
}

static Buffer cast_tile(Program *p, bool writable) {
  return cast_to_any(p, pick(p, TILE, writable));
}

static void add_view(Program *p) {
  Buffer source = pick(p, below(p, 2) ? TILE : STRIP, false);
  if (source.type != plain_types[source.shape]) {
    take_tile(p, false);
    return;
  }
  Shape shape = source.shape == TILE ? STRIP : TILE;
  Buffer view = define_view(p, source, shape, plain_types[shape]);
  line(p, "%%b%d = memref.%s_shape %%b%d [[0, 1]] %s : %s into %s", view.name,
       shape == TILE ? "expand" : "collapse", source.name,
       shape == TILE ? "output_shape [2, 4]" : "", source.type, view.type);
}

static void add_fill(Program *p) {
  fill(p, destination(p, some_shape(p)));
}

static void copy(Program *p, Buffer source, Buffer target) {
  if (source.is_shifted == target.is_shifted || source.is_allocation || target.is_allocation)
    line(p, "memref.copy %%b%d, %%b%d : %s to %s", source.name, target.name, source.type,
         target.type);
}

static void add_copy(Program *p) {
  Buffer source = pick(p, some_shape(p), false);
  copy(p, source, destination(p, source.shape));
}

static void add_copy_to_slice(Program *p) {
  Buffer source = pick(p, TILE, false);
  if (below(p, 3) == 0)
    fill(p, allocate(p, SHEET));
  copy(p, source, take_tile(p, true));
}

static void elementwise(Program *p, Buffer a, Buffer b, Buffer target) {
  line(p, "linalg.%s ins(%%b%d, %%b%d : %s, %s) outs(%%b%d : %s)", below(p, 2) ? "add" : "sub",
       a.name, b.name, a.type, b.type, target.name, target.type);
}

static void add_elementwise(Program *p) {
  Buffer a = pick(p, some_shape(p), false), b = pick(p, a.shape, false);
  elementwise(p, a, b, destination(p, a.shape));
}

// The cast back holds for the temporary, and would not for the slice that it is copied to.
static void add_cast_back(Program *p) {
  Buffer source = pick(p, TILE, false), target = cast_to_any(p, take_tile(p, true));
  Buffer temporary = allocate(p, TILE), any = cast_to_any(p, temporary);
  Buffer back = define_view(p, any, TILE, temporary.type);
  line(p, "%%b%d = memref.cast %%b%d : " ANY_TILE " to %s", back.name, any.name, back.type);
  elementwise(p, source, source, back);
  copy(p, temporary, target);
}

static const int sizes[SHAPE_COUNT][2] = {{2, 4}, {4, 4}, {8}};

// Opens the loops of the counter %cNAME_DIM, and tells how many there are.
static int open_counter(Program *p, int name, int dim, int size) {
  int tile = 2 + below(p, 3);
  switch (below(p, 16)) {
  case 0:
    line(p, "affine.for %%c%d_%d = 0 to %d {", name, dim, size - 1);
    return 1;
  case 1:
    line(p, "affine.for %%c%d_%d = 0 to %d step 2 {", name, dim, size);
    return 1;
  case 2:
    line(p, "affine.for %%t%d_%d = 0 to 2 {", name, dim);
    line(p, "affine.for %%c%d_%d = 0 to %d {", name, dim, size);
    return 2;
  case 3:
  case 4:
  case 5:
  case 6:
    line(p, "affine.for %%t%d_%d = 0 to %d step %d {", name, dim, size, tile);
    line(p, "affine.for %%c%d_%d = affine_map<(t) -> (t)>(%%t%d_%d)", name, dim, name, dim);
    line(p, "  to min affine_map<(t) -> (t + %d, %d)>(%%t%d_%d) {",
         below(p, 3) ? tile : tile - 1 + 2 * below(p, 2), size, name, dim);
    return 2;
  default:
    line(p, "affine.for %%c%d_%d = 0 to %d {", name, dim, size);
    return 1;
  }
}

static const char *subscripts(Program *p, int name, Shape shape, bool in_order) {
  if (shape == STRIP)
    return str_format(p->arena, "%s%%c%d_0", in_order ? "" : "7 - ", name).data;
  if (shape == SHEET && !in_order)
    return str_format(p->arena, "%%c%d_1, %%c%d_0", name, name).data;
  return str_format(p->arena, "%%c%d_0, %s%%c%d_1", name, in_order ? "" : "3 - ", name).data;
}

// Affine loops that fill the target, copy one source, or add two. Some miss elements or repeat
// them.
static void nest(Program *p, Buffer target, const Buffer *sources, int count) {
  int name = p->names++, loops = 0;
  // Loops that skip elements must leave none undefined.
  if (target.is_allocation)
    fill(p, target);
  for (int dim = 0; dim < 2 && sizes[target.shape][dim]; dim++)
    loops += open_counter(p, name, dim, sizes[target.shape][dim]);
  for (int i = 0; i < count; i++)
    line(p, "%%v%d_%d = affine.load %%b%d[%s] : %s", name, i + 1, sources[i].name,
         subscripts(p, name, target.shape, below(p, 5)), sources[i].type);
  if (count == 2)
    line(p, "%%v%d_3 = arith.addi %%v%d_1, %%v%d_2 : i32", name, name, name);
  line(p, "affine.store %s, %%b%d[%s] : %s",
       count ? str_format(p->arena, "%%v%d_%d", name, 2 * count - 1).data : "%k2", target.name,
       subscripts(p, name, target.shape, true), target.type);
  while (loops--)
    line(p, "}");
}

static void add_nest(Program *p) {
  Shape shape = some_shape(p);
  Buffer sources[2];
  int count = below(p, 3);
  for (int i = 0; i < count; i++)
    sources[i] = pick(p, shape, false);
  nest(p, destination(p, shape), sources, count);
}

// It may read out of step, load for itself, and read its output.
static void generic(Program *p, Buffer a, const Buffer *loaded, Buffer target) {
  line(p,
       "linalg.generic {indexing_maps = [affine_map<(i, j) -> (%s, j)>, affine_map<(i, j) -> (i, "
       "j)>], iterator_types = [\"parallel\", \"parallel\"]} ins(%%b%d : %s) outs(%%b%d : %s) {",
       below(p, 2) ? "i" : "0", a.name, a.type, target.name, target.type);
  line(p, "^bb0(%%in: i32, %%out: i32):\n%%j = linalg.index 1 : index");
  line(p, "%%at = arith.index_cast %%j : index to i32");
  if (loaded)
    line(p, "%%x = memref.load %%b%d[%%i0, %%i1] : %s", loaded->name, loaded->type);
  else
    line(p, "%%x = arith.addi %%at, %s : i32", target.is_allocation ? "%k1" : "%out");
  line(p, "%%y = arith.addi %%in, %%x : i32\nlinalg.yield %%y : i32\n}");
}

static void add_generic(Program *p) {
  Buffer a = pick(p, TILE, false), b = pick(p, TILE, false);
  Buffer target = destination(p, TILE);
  generic(p, a, below(p, 3) ? NULL : &b, target);
}

// A kernel may copy one operand to another, so they must not partly overlap.
static void call_kernel(Program *p, Buffer a, Buffer b, Buffer target) {
  if (!p->kernels || a.is_shifted || b.is_shifted || target.is_shifted) {
    elementwise(p, a, b, target);
    return;
  }
  int kernel = below(p, p->kernels);
  Buffer operands[] = {a, b, target};
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    if (p->takes_any_tile[kernel]) {
      operands[i] = cast_to_any(p, operands[i]);
    } else if (operands[i].type != plain_types[TILE]) {
      elementwise(p, a, b, target);
      return;
    }
  line(p, "func.call @kernel%d(%%b%d, %%b%d, %%b%d) : (%s, %s, %s) -> ()", kernel, operands[0].name,
       operands[1].name, operands[2].name, operands[0].type, operands[1].type, operands[2].type);
}

static void add_call(Program *p) {
  Buffer a = pick(p, TILE, false), b = pick(p, TILE, false);
  call_kernel(p, a, b, destination(p, TILE));
}

// The two buffers have one type, and often different lengths.
static void add_call_of_refill(Program *p) {
  int names[2];
  for (int i = 0; i < 2; i++) {
    int name = names[i] = p->names++, length = 1 + below(p, 3);
    line(p, "%%b%d = memref.alloc(%%i%d) : " ANY_LENGTH, name, length);
    if (i)
      line(p, "func.call @refill(%%b%d, %%b%d) : (" ANY_LENGTH ", " ANY_LENGTH ") -> ()", names[0],
           name);
    else
      fill(p, (Buffer){name, .type = ANY_LENGTH});
    line(p, "%%s%d = memref.load %%b%d[%%i%d] : " ANY_LENGTH "\nvector.print %%s%d : i32", name,
         name, length - 1, name);
  }
  for (int i = 0; p->frees && i < 2; i++)
    line(p, "memref.dealloc %%b%d : " ANY_LENGTH, names[i]);
}

static const char *some_indices(Program *p, Buffer buffer) {
  int column = below(p, 4);
  if (buffer.shape == STRIP)
    return str_format(p->arena, "%%i%d", column).data;
  return str_format(p->arena, "%%i%d, %%i%d", below(p, buffer.shape == TILE ? 2 : 4), column).data;
}

static void add_store(Program *p) {
  Buffer buffer = pick(p, some_shape(p), true);
  const char *indices = some_indices(p, buffer);
  line(p, "memref.store %%k%d, %%b%d[%s] : %s", below(p, 4), buffer.name, indices, buffer.type);
}

static void print(Program *p, Buffer buffer) {
  for (int i = 0; i < 3; i++) {
    int name = p->names++;
    line(p, "%%s%d = memref.load %%b%d[%s] : %s\nvector.print %%s%d : i32", name, buffer.name,
         some_indices(p, buffer), buffer.type, name);
  }
}

// The temporary is written backwards, and may be read forwards in the same loop.
static void add_reversing_nest(Program *p) {
  static const char backwards[] = "memref<8xi32, strided<[-1], offset: 7>>";
  Buffer strip = pick(p, STRIP, true), temporary = allocate(p, STRIP);
  int name = p->names++;
  line(p, "%%b%d = memref.subview %%b%d[7] [8] [-1] : %s to %s", name, temporary.name,
       temporary.type, backwards);
  line(p, "affine.for %%c%d = 0 to 8 {\n%%v = affine.load %%b%d[%%c%d] : %s", name, strip.name,
       name, strip.type);
  line(p, "affine.store %%v, %%b%d[%%c%d] : %s", name, name, backwards);
  if (below(p, 2))
    line(p, "%%last = affine.load %%b%d[7] : %s", temporary.name, temporary.type);
  line(p, "}");
  copy(p, temporary, strip);
  print(p, strip);
}

// Loops may write a buffer whose rows overlap, which no other op may.
static void add_overlapping_nest(Program *p) {
  Buffer a = pick(p, TILE, false), strip = allocate(p, STRIP);
  fill(p, strip);
  int stride = below(p, 3);
  Buffer rows = {p->names++, TILE,
                 str_format(p->arena, "memref<2x4xi32, strided<[%d, 1]>>", stride).data};
  line(p,
       "%%b%d = memref.reinterpret_cast %%b%d to offset: [0], sizes: [2, 4], strides: [%d, 1] : %s "
       "to %s",
       rows.name, strip.name, stride, strip.type, rows.type);
  Buffer temporary = allocate(p, TILE);
  generic(p, a, NULL, temporary);
  print(p, temporary);
  nest(p, rows, &temporary, 1);
  print(p, strip);
}

static void add_print(Program *p) {
  print(p, pick(p, some_shape(p), false));
}

static void add_global(Program *p) {
  static const char *const names[] = {"variable", "splat", "table"};
  int which = below(p, COUNT_OF(names));
  Buffer buffer = define(p, (Buffer){0, TILE, plain_types[TILE], .is_constant = which > 0});
  line(p, "%%b%d = memref.get_global @%s : %s", buffer.name, names[which], buffer.type);
}

// A call that writes its argument, or a select.
static void add_escape(Program *p) {
  Buffer a = cast_tile(p, true), b = cast_tile(p, true);
  if (a.is_shifted != b.is_shifted || below(p, 2)) {
    line(p, "func.call @bump(%%b%d) : (" ANY_TILE ") -> ()", a.name);
    return;
  }
  int name = define_view(p, a, TILE, ANY_TILE).name;
  line(p, "%%b%d = arith.select %%p%d, %%b%d, %%b%d : " ANY_TILE, name, below(p, 2), a.name,
       b.name);
}

static void add_statements(Program *p, int count);

static void add_block(Program *p, int count) {
  int outer = p->count;
  p->depth++;
  add_statements(p, count);
  p->depth--;
  for (int i = outer; p->frees && i < p->count; i++)
    if (p->visible[i].is_allocation)
      line(p, "memref.dealloc %%b%d : %s", p->visible[i].name, p->visible[i].type);
  p->count = outer;
}

static void add_control(Program *p) {
  if (p->depth > MOST_DEPTH)
    return;
  if (below(p, 2))
    line(p, "scf.for %%n%d = %%i0 to %%i%d step %%i1 {", p->names++, below(p, 4));
  else
    line(p, "scf.if %%p%d {", below(p, 2));
  add_block(p, 1 + below(p, 5));
  line(p, "}");
}

// A loop that makes a new value from the old one, and copies it back or hands it on.
static void add_recurrence(Program *p) {
  Buffer first = pick(p, TILE, true);
  if (p->depth > MOST_DEPTH || first.type != plain_types[TILE])
    return;
  bool hands_on = !p->frees && below(p, 2);
  int outer = p->count, result = p->names++;
  Buffer old = hands_on ? define_view(p, first, TILE, first.type) : first;
  if (hands_on)
    line(p, "%%b%d = scf.for %%n%d = %%i0 to %%i%d step %%i1 iter_args(%%b%d = %%b%d) -> %s {",
         result, result, below(p, 4), old.name, first.name, first.type);
  else
    line(p, "scf.for %%n%d = %%i0 to %%i%d step %%i1 {", result, below(p, 4));
  Buffer next = allocate(p, TILE);
  line(p, "linalg.add ins(%%b%d, %%b%d : %s, %s) outs(%%b%d : %s)", old.name, old.name, old.type,
       old.type, next.name, next.type);
  add_block(p, below(p, 4));
  if (hands_on)
    line(p, "scf.yield %%b%d : %s", next.name, next.type);
  else
    copy(p, next, old);
  if (p->frees)
    line(p, "memref.dealloc %%b%d : %s", next.name, next.type);
  line(p, "}");
  p->count = outer;
  if (hands_on && p->count < MOST_BUFFERS)
    p->visible[p->count++] = (Buffer){result, TILE, first.type};
}

// A while loop that copies in its test or after it. The source may be read when it has ended.
static void add_while_recurrence(Program *p) {
  Buffer old = allocate(p, TILE), next = allocate(p, TILE);
  fill(p, old);
  int name = p->names++;
  bool copies_in_test = below(p, 2);
  line(p, "%%w%d = scf.while (%%n%d = %%i0) : (index) -> index {", name, name);
  generic(p, old, &old, next);
  if (copies_in_test)
    copy(p, next, old);
  line(p, "%%more%d = arith.cmpi ult, %%n%d, %%i%d : index", name, name, below(p, 4));
  line(p, "scf.condition(%%more%d) %%n%d : index\n} do {\n^bb0(%%m%d: index):", name, name, name);
  if (!copies_in_test)
    copy(p, next, old);
  line(p, "%%up%d = arith.addi %%m%d, %%i1 : index\nscf.yield %%up%d : index\n}", name, name, name);
  print(p, below(p, 3) ? next : old);
}

// A loop that copies back, and frees the target in its last iteration.
static void add_freeing_recurrence(Program *p) {
  if (!p->frees || p->has_dynamic_sizes)
    return;
  int outer = p->count, name = p->names++, trips = 1 + below(p, 3);
  Buffer old = allocate(p, TILE);
  fill(p, old);
  line(p, "scf.for %%n%d = %%i0 to %%i%d step %%i1 {", name, trips);
  Buffer next = allocate(p, TILE);
  generic(p, old, &old, next);
  print(p, next);
  copy(p, next, old);
  line(p, "memref.dealloc %%b%d : %s", next.name, next.type);
  line(p, "%%last%d = arith.cmpi eq, %%n%d, %%i%d : index", name, name, trips - 1);
  line(p, "scf.if %%last%d {\nmemref.dealloc %%b%d : %s\n}\n}", name, old.name, old.type);
  p->count = outer;
}

static void add_statements(Program *p, int count) {
  static const struct {
    void (*add)(Program *p);
    int weight;
  } kinds[] = {{add_copy, 14},
               {add_nest, 14},
               {add_overlapping_nest, 1},
               {add_reversing_nest, 1},
               {add_copy_to_slice, 10},
               {add_elementwise, 10},
               {add_generic, 8},
               {add_fill, 6},
               {add_view, 8},
               {add_store, 5},
               {add_print, 10},
               {add_global, 4},
               {add_escape, 2},
               {add_control, 6},
               {add_recurrence, 3},
               {add_call, 15},
               {add_call_of_refill, 1},
               {add_cast_back, 2},
               {add_while_recurrence, 2},
               {add_freeing_recurrence, 1}};
  while (count-- > 0) {
    size_t kind = 0;
    for (int roll = below(p, 123); roll >= kinds[kind].weight; kind++)
      roll -= kinds[kind].weight;
    kinds[kind].add(p);
  }
  add_print(p);
}

static void add_constants(Program *p) {
  for (int i = 0; i < 4; i++)
    line(p, "%%i%d = arith.constant %d : index\n%%k%d = arith.constant %d : i32", i, i, i,
         7 * i + 3);
  line(p, "%%p0 = arith.constant false\n%%p1 = arith.constant true");
}

// It writes its last argument. Most wrap one op or two, and some have temporaries and do more.
static void add_kernel(Program *p) {
  p->takes_any_tile[p->kernels] = below(p, 2);
  const char *type = p->takes_any_tile[p->kernels] ? ANY_TILE : plain_types[TILE];
  Buffer in[2];
  for (int i = 0; i < 2; i++)
    in[i] = define(p, (Buffer){0, TILE, type, .is_constant = true});
  Buffer out = define(p, (Buffer){0, TILE, type});
  line(p, "func.func private @kernel%d(%%b%d: %s, %%b%d: %s, %%b%d: %s) {", p->kernels, in[0].name,
       type, in[1].name, type, out.name, type);
  add_constants(p);
  for (int step = 0, steps = below(p, 3) ? 1 : 2; step < steps; step++) {
    Buffer source = below(p, step ? 2 : 8) ? in[0] : out;
    int kind = below(p, 9);
    if (kind == 0)
      generic(p, source, below(p, 3) ? NULL : &in[1], out);
    else if (kind == 1)
      nest(p, out, in, below(p, 3));
    else if (kind == 2)
      call_kernel(p, source, in[1], out);
    else if (kind == 3)
      add_block(p, 1 + below(p, 4));
    else if (kind == 4)
      generic(p, source, &out, out);
    else
      elementwise(p, source, in[below(p, 2)], out);
  }
  line(p, "return\n}");
  p->count = 0;
  p->kernels++;
}

// It overwrites its second argument, after a read of the first that planning may remove.
static void add_refill(Program *p) {
  line(p, "func.func private @refill(%%in: " ANY_LENGTH ", %%out: " ANY_LENGTH ") {");
  add_constants(p);
  line(p, "%%length = memref.dim %%in, %%i0 : " ANY_LENGTH);
  line(p, "%%unread = memref.alloc(%%length) : " ANY_LENGTH);
  line(p, "memref.copy %%in, %%unread : " ANY_LENGTH " to " ANY_LENGTH);
  if (p->frees)
    line(p, "memref.dealloc %%unread : " ANY_LENGTH);
  line(p, "linalg.fill ins(%%k%d : i32) outs(%%out : " ANY_LENGTH ")\nreturn\n}", below(p, 4));
}

// The two arguments of @work may be each other, and the variable.
static void add_main(Program *p) {
  line(p, "func.func @main() {");
  add_constants(p);
  line(p, "%%g = memref.get_global @variable : %s", plain_types[TILE]);
  line(p, "%%a = memref.alloca() : %s", plain_types[TILE]);
  line(p, "linalg.fill ins(%%k1 : i32) outs(%%a : %s)", plain_types[TILE]);
  char first = "ag"[below(p, 2)], second = "ag"[below(p, 2)];
  line(p, "call @work(%%%c, %%%c) : (%s, %s) -> ()", first, second, plain_types[TILE],
       plain_types[TILE]);
  for (int i = 0; i < 4; i++)
    line(p, "%%s%d = memref.load %%%c[%%i%d, %%i%d] : %s\nvector.print %%s%d : i32", i, "ag"[i % 2],
         i / 2, i, plain_types[TILE], i);
  line(p, "return\n}");
}

Str generate_copies(Arena *arena, uint64_t seed) {
  Program *p = ARENA_NEW(arena, Program);
  *p = (Program){arena, {arena}, seed, .frees = seed % 2};
  p->has_dynamic_sizes = below(p, 6) == 0;
  const char *tile = plain_types[TILE];
  line(p, "memref.global @variable : %s = dense<[[1, 2, 3, 4], [5, 6, 7, 8]]>", tile);
  line(p, "memref.global constant @table : %s = dense<[[9, 7, 5, 3], [8, 6, 4, 2]]>", tile);
  line(p, "memref.global constant @splat : %s = dense<11>", tile);
  line(p, "func.func @bump(%%m: " ANY_TILE ") {");
  line(p, "linalg.add ins(%%m, %%m : " ANY_TILE ", " ANY_TILE ") outs(%%m : " ANY_TILE ")");
  line(p, "return\n}");
  add_refill(p);
  while (p->kernels < KERNELS)
    add_kernel(p);
  int first = define(p, (Buffer){0, TILE, tile}).name;
  int second = define(p, (Buffer){0, TILE, tile}).name;
  line(p, "func.func @work(%%b%d: %s, %%b%d: %s) {", first, tile, second, tile);
  add_constants(p);
  add_block(p, 3 + below(p, 20));
  line(p, "return\n}");
  add_main(p);
  return writer_result(&p->out);
}
