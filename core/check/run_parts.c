// The interpreter's ops that only move the lanes of vectors or the parts of complex numbers.
#include "core/check/machine.h"

// Vectors

// The part at the op's position. False if that is outside, which gives poison.
static bool find_part(Machine *m, const Op *op, const View *whole, View *part) {
  int64_t at[MAX_RANK] = {0};
  mixed_operands(m, op, "dynamic_position", "static_position", at);
  int32_t dropped = (int32_t)op_property(op, "static_position")->count;
  *part = *whole;
  part->rank = 0;
  for (int32_t dim = 0; dim < whole->rank; dim++) {
    if (at[dim] < 0 || at[dim] >= whole->sizes[dim])
      return false;
    part->offset += at[dim] * whole->strides[dim];
    part->sizes[part->rank] = whole->sizes[dim];
    part->strides[part->rank] = whole->strides[dim];
    part->rank += dim >= dropped;
  }
  return true;
}

static void run_extract(Machine *m, const Op *op) {
  View part;
  if (!find_part(m, op, view_operand(m, op, 0), &part))
    define(m, op->results, (Datum){0});
  else if (type_is_shaped(op->results->type))
    give(m, op,
         view_reshaped(m, view_alias(m, &part), op->results->type->rank, op->results->type->shape));
  else
    define(m, op->results, view_load(m, &part, (int64_t[MAX_RANK]){0}));
}

static void run_insert(Machine *m, const Op *op) {
  View part, *whole = view_clone(m, HOME_VALUE, op->results->type, view_operand(m, op, 1));
  Datum given = datum_operand(m, op, 0);
  if (!find_part(m, op, whole, &part))
    view_fill(m, whole, (Datum){0});
  else if (given.view)
    view_copy(m, view_reshaped(m, given.view, part.rank, part.sizes), &part);
  else
    view_fill(m, &part, given);
  give(m, op, whole);
}

static void run_to_elements(Machine *m, const Op *op) {
  const View *vector = view_operand(m, op, 0);
  uint32_t next = 0;
  FOR_EACH_POINT (lane, vector->rank, vector->sizes)
    define(m, &op->results[next++], view_load(m, vector, lane));
}

// The lanes of every vector are contiguous.
static void run_shape_cast(Machine *m, const Op *op) {
  const Type *type = op->results->type;
  give(m, op, view_reshaped(m, view_operand(m, op, 0), type->rank, type->shape));
}

static void run_transpose(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0), *vector = new_result(m, op, HOME_VALUE, 0);
  View turned = *source;
  for (int32_t dim = 0; dim < source->rank; dim++) {
    turned.sizes[dim] = vector->sizes[dim];
    turned.strides[dim] = source->strides[op_property(op, "permutation")->ints[dim]];
  }
  view_copy(m, &turned, vector);
}

// Complex numbers. They are opaque, but the machine remembers the parts of those that it has made.

static const void *key_of(Number number) {
  return (const void *)(uintptr_t)number.term; // NOLINT(*-int-to-ptr)
}

static void give_complex(Machine *m, const Op *op, const Number *parts) {
  Number in[] = {softened(parts[0]), softened(parts[1])};
  Number number = derive(m, mix(24, op->results->type->id), in, 2, true);
  if (number.defined && !number.varies && !ptr_map_get(&m->complex_parts, key_of(number)))
    *ptr_map_slot(m->arena, &m->complex_parts, key_of(number)) =
        arena_copy(m->arena, in, sizeof in);
  define(m, op->results, (Datum){with_stand_in(op->results->type, number)});
}

static void run_create(Machine *m, const Op *op) {
  give_complex(m, op, (Number[]){datum_operand(m, op, 0).number, datum_operand(m, op, 1).number});
}

static void run_constant(Machine *m, const Op *op) {
  const Attr *const *parts = op_property(op, "value")->items;
  give_complex(m, op, (Number[]){number_of_attr(parts[0]), number_of_attr(parts[1])});
}

static void run_part(Machine *m, const Op *op) {
  Number whole = datum_operand(m, op, 0).number;
  const Number *parts = whole.defined && whole.term && !whole.varies
                            ? ptr_map_get(&m->complex_parts, key_of(whole))
                            : NULL;
  Number part = parts
                    ? parts[op_is(op, "complex.im")]
                    : with_stand_in(op->results->type, derive(m, op_kind(m, op), &whole, 1, true));
  part.origin = parts ? whole.origin : part.origin;
  define(m, op->results, (Datum){part});
}

// Rows

// Lanes are not followed in a summary, nor at a position that is not known.
static bool is_opaque_here(Machine *m, const Op *op) {
  Span positions =
      op_property(op, "static_position") ? op_operand_group(op, "dynamic_position") : (Span){0};
  for (uint32_t i = 0; i < positions.count; i++) {
    Number position = datum_operand(m, op, positions.first + i).number;
    if (position.term || !position.defined)
      return true;
  }
  return m->summary != NULL;
}

#define LANE_MOVES(X) X(extract) X(insert) X(shape_cast) X(to_elements) X(transpose)

#define X(name)                                                                                    \
  static void move_##name(Machine *m, const Op *op) {                                              \
    (is_opaque_here(m, op) ? run_opaque_op : run_##name)(m, op);                                   \
  }
LANE_MOVES(X)
#undef X

#define X(name) {"vector." #name, move_##name},
const Semantics part_semantics[] = {
    {"complex.constant", run_constant},
    {"complex.create", run_create},
    {"complex.im", run_part},
    {"complex.re", run_part},
    LANE_MOVES(X){NULL},
};
#undef X

bool moves_parts(const Op *op) {
  const Semantics *row = part_semantics;
  while (row->name && !op_is(op, row->name))
    row++;
  return row->name != NULL;
}
