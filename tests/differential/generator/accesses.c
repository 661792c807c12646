// The generator's less common ops on buffers, so that a wrong row for any of them shows.
#include "tests/differential/generator/generator.h"

// In all of these, $0 is a PLAIN buffer of at least two elements, $1 its type, $2 a number and $3
// its size. Each starts with these vectors.
#define PAIR "vector<2xi32>"
#define VECTORS                                                                                    \
  "%_v = arith.constant dense<[71, 72]> : " PAIR "\n"                                              \
  "%_mask = arith.constant dense<[false, true]> : vector<2xi1>\n"                                  \
  "%_at = arith.constant dense<[1, 0]> : " PAIR "\n"
#define MASKED ": $1, vector<2xi1>, " PAIR
#define INDEXED ": $1, " PAIR ", vector<2xi1>, " PAIR
#define PRINT "\nvector.print %_x : " PAIR

static const Text reads[] = {
    "%_x = vector.load $0[%c0] : $1, " PAIR PRINT,
    "%_x = affine.vector_load $0[0] : $1, " PAIR PRINT,
    VECTORS "%_x = vector.maskedload $0[%c0], %_mask, %_v " MASKED " into " PAIR PRINT,
    VECTORS "%_x = vector.expandload $0[%c0], %_mask, %_v " MASKED " into " PAIR PRINT,
    VECTORS "%_x = vector.gather $0[%c0] [%_at], %_mask, %_v " INDEXED " into " PAIR PRINT,
    "memref.prefetch $0[%c0], read, locality<3>, data : $1",
    "affine.prefetch $0[0], read, locality<3>, data : $1",
    "%_x = memref.rank $0 : $1\n%_one = arith.cmpi eq, %_x, %c1 : index\n"
    "cf.assert %_one, \"rank\"",
};

static const Text writes[] = {
    VECTORS "vector.store %_v, $0[%c0] : $1, " PAIR,
    VECTORS "affine.vector_store %_v, $0[0] : $1, " PAIR,
    VECTORS "vector.maskedstore $0[%c0], %_mask, %_v " MASKED,
    VECTORS "vector.compressstore $0[%c0], %_mask, %_v " MASKED,
    VECTORS "vector.scatter $0[%c0] [%_at], %_mask, %_v " INDEXED,
    VECTORS "vector.transfer_write %_v, $0[%c0] : " PAIR ", $1",
    "%_x = memref.atomic_rmw addi $2, $0[%c1] : (i32, $1) -> i32",
    "%_x = memref.generic_atomic_rmw $0[%c1] : $1 {\n^bb0(%_old: i32):\n"
    "%_new = arith.addi %_old, $2 : i32\nmemref.atomic_yield %_new : i32\n}",
};

// Each gives the same buffer, with the same type, as %_r. $4 is the size as the type has it, and $5
// the same as an operand.
static const Text views[] = {
    "%_r = memref.assume_alignment $0, 4 : $1",
    "%_r = memref.distinct_objects $0 : $1",
    "%_far = memref.memory_space_cast $0 : $1 to memref<$4xi32, 1>\n"
    "%_r = memref.memory_space_cast %_far : memref<$4xi32, 1> to $1",
    "%_row = memref.expand_shape $0 [[0, 1]] output_shape [1, $5] : $1 into memref<1x$4xi32>\n"
    "%_r = memref.collapse_shape %_row [[0, 1]] : memref<1x$4xi32> into $1",
    "%_row = memref.expand_shape $0 [[0, 1]] output_shape [1, $5] : $1 into memref<1x$4xi32>\n"
    "%_column = memref.transpose %_row (i, j) -> (j, i) : memref<1x$4xi32> to "
    "memref<$4x1xi32, strided<[1, $4]>>\n"
    "%_r = memref.reinterpret_cast %_column to offset: [0], sizes: [$5], strides: [1] : "
    "memref<$4x1xi32, strided<[1, $4]>> to $1",
    "%_base, %_offset, %_size, %_stride = memref.extract_strided_metadata $0 : $1 -> "
    "memref<i32>, index, index, index\n"
    "%_r = memref.reinterpret_cast %_base to offset: [0], sizes: [$5], strides: [1] : "
    "memref<i32> to $1",
    "%_shape = memref.alloca() : memref<1xindex>\n"
    "memref.store $3, %_shape[%c0] : memref<1xindex>\n"
    "%_r = memref.reshape $0(%_shape) : ($1, memref<1xindex>) -> $1",
    "%_r = memref.alloca_scope -> ($1) {\n"
    "%_scratch = memref.alloca() : memref<i32>\n"
    "memref.store $2, %_scratch[] : memref<i32>\n"
    "memref.alloca_scope.return $0 : $1\n}",
};

static Text write_lines(Generator *g, Text lines, const Var *buffer) {
  int size = buffer->shape.sizes[0];
  bool hidden = buffer->shape.hidden[0];
  return SNIPPET(g, lines, buffer->name, buffer->type, any_scalar(g), text(g, "%%c%d", size),
                 hidden ? "?" : text(g, "%d", size), text(g, "%s%d", hidden ? "%c" : "", size));
}

static const Var *write_read(Generator *g, const Var *subject) {
  if (subject->shape.sizes[0] > 1)
    write_lines(g, reads[below(g, COUNT_OF(reads))], subject);
  return subject;
}

static const Var *write_write(Generator *g, const Var *subject) {
  if (subject->shape.sizes[0] > 1)
    write_lines(g, writes[below(g, COUNT_OF(writes))], subject);
  return subject;
}

static const Var *write_view(Generator *g, const Var *subject) {
  Text name = write_lines(g, views[below(g, COUNT_OF(views))], subject);
  return declare(g, var_named(g, name, subject->shape));
}

static const Var *write_clone(Generator *g, const Var *subject) {
  Text name = SNIPPET(g, "%_r = bufferization.clone $0 : $1 to $1", subject->name, subject->type);
  return declare(g, var_named(g, name, plain_shape(subject->shape)));
}

// Its callers are not all known, so it only reads and writes its argument.
static const Var *write_indirect_call(Generator *g, const Var *subject) {
  Text name = new_symbol(g, "pointed"), parameter = new_name(g);
  Helper *helper = begin_helper(g);
  SNIPPET(g, "linalg.add ins($0, $0 : $1, $1) outs($0 : $1)\nreturn", parameter, subject->type);
  end_helper(g, helper, text(g, "private %s(%s: %s)", name, parameter, subject->type));
  SNIPPET(g, "%_f = func.constant $2 : ($1) -> ()\nfunc.call_indirect %_f($0) : ($1) -> ()",
          subject->name, subject->type, name);
  return subject;
}

// The function is also called directly, by code that could tell a clone of its result.
static const Var *write_addressed_view(Generator *g, const Var *subject) {
  Text name = new_symbol(g, "pointed"), parameter = new_name(g), type = subject->type;
  Helper *helper = begin_helper(g);
  line(g, "return %s : %s", parameter, type);
  end_helper(g, helper, text(g, "private %s(%s: %s) -> %s", name, parameter, type, type));
  Text same = SNIPPET(g, "%_f = func.constant $2 : ($1) -> $1\n%_r = func.call $2($0) : ($1) -> $1",
                      subject->name, type, name);
  fill_buffer(g, var_named(g, same, subject->shape), any_scalar(g));
  observe_buffer(g, subject);
  return subject;
}

const Statement access_statements[] = {
    {write_addressed_view, 1, WRITES, ON_BUFFER},
    {write_read, 6, CONTIGUOUS | EFFECT, ON_BUFFER},
    {write_write, 6, CONTIGUOUS | WRITES, ON_BUFFER},
    {write_view, 8, CONTIGUOUS, ON_BUFFER},
    {write_clone, 2, CONTIGUOUS, ON_BUFFER},
    {write_indirect_call, 1, WRITES, ON_BUFFER},
    {NULL},
};
