// The interpreter's ops that make new tensors, and those between tensors and buffers.
#include "core/check/machine.h"

static void run_empty(Machine *m, const Op *op) {
  new_result(m, op, HOME_VALUE, 0);
}

static void run_snapshot(Machine *m, const Op *op) {
  give(m, op, view_clone(m, HOME_VALUE, op->results->type, view_operand(m, op, 0)));
}

static void run_alloc_tensor(Machine *m, const Op *op) {
  (op_named_operand(op, "copy") ? run_snapshot : run_empty)(m, op);
}

// A tensor is a value, so there is nothing to free until it has a buffer.
static void run_dealloc_tensor(Machine *m, const Op *op) {
  view_operand(m, op, 0);
}

static void run_to_tensor(Machine *m, const Op *op) {
  run_snapshot(m, op);
  if (m->rules->tensors_take_buffers && op_property(op, "restrict") && op_property(op, "writable"))
    view_fill(m, view_operand(m, op, 0), (Datum){0});
}

static void run_to_buffer(Machine *m, const Op *op) {
  View *buffer = view_clone(m, HOME_BORROWED, op->results->type, view_operand(m, op, 0));
  buffer->storage->constant = op_property(op, "read_only") != NULL;
  give(m, op, buffer);
}

static void run_splat(Machine *m, const Op *op) {
  view_fill(m, new_result(m, op, HOME_VALUE, 1), datum_operand(m, op, 0));
}

static void run_from_elements(Machine *m, const Op *op) {
  const View *view = new_result(m, op, HOME_VALUE, 0);
  uint32_t next = 0;
  FOR_EACH_POINT (at, view->rank, view->sizes)
    view_store(m, view, at, datum_operand(m, op, next++));
}

static void run_generate(Machine *m, const Op *op) {
  generate_elements(m, op, new_result(m, op, HOME_VALUE, 0), NULL, NULL);
}

static void copy_to_corner(Machine *m, const View *part, const View *whole, const int64_t *corner) {
  View *target = view_alias(m, whole);
  for (int32_t dim = 0; dim < whole->rank; dim++) {
    EXPECT(m, corner[dim] >= 0 && corner[dim] <= whole->sizes[dim] - part->sizes[dim],
           "goes out of bounds");
    target->offset += corner[dim] * whole->strides[dim];
    target->sizes[dim] = part->sizes[dim];
  }
  view_copy(m, part, target);
}

static void run_pad(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0);
  int64_t low[MAX_RANK] = {0}, sizes[MAX_RANK] = {0};
  mixed_operands(m, op, "low", "static_low", low);
  mixed_operands(m, op, "high", "static_high", sizes);
  for (int32_t dim = 0; dim < source->rank; dim++)
    sizes[dim] = size_add(sizes[dim], size_add(low[dim], source->sizes[dim]));
  const View *view = view_new(m, HOME_VALUE, op->results->type, source->rank, sizes);
  generate_elements(m, op, view, source, low);
  copy_to_corner(m, source, view, low);
  give(m, op, view);
}

static void run_concat(Machine *m, const Op *op) {
  int64_t along = op_property(op, "dim")->value, corner[MAX_RANK] = {0};
  View shape = *view_operand(m, op, 0);
  for (uint32_t i = 1; i < op->operand_count; i++)
    shape.sizes[along] += view_operand(m, op, i)->sizes[along];
  const View *view = view_new(m, HOME_VALUE, op->results->type, shape.rank, shape.sizes);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    copy_to_corner(m, view_operand(m, op, i), view, corner);
    corner[along] += view_operand(m, op, i)->sizes[along];
  }
  give(m, op, view);
}

// The place in `whole` of an element of what is gathered or scattered. The leading indices of that
// choose a row of `indices`, which gives the listed dimensions. The others are the remaining ones,
// and include the listed dimensions, with a size of 1, unless the type has dropped them.
static void indexed_place(Machine *m, const Op *op, const Attr *dims, const View *whole,
                          const View *part, const int64_t *at, int64_t *place) {
  const Value *list = op_operand(op, op->operand_count - 1);
  const View *indices = view_of(m, list);
  int32_t batch = indices->rank - 1, next = batch;
  bool keeps_dims = part->rank == batch + whole->rank;
  int64_t row[MAX_RANK] = {0};
  memcpy(row, at, (size_t)batch * sizeof *at);
  for (int32_t dim = 0; dim < whole->rank; dim++) {
    if (row[batch] == dims->count || dims->ints[row[batch]] != dim) {
      place[dim] = at[next++];
      continue;
    }
    Number index = view_load(m, indices, row).number;
    place[dim] = int_of(m, wrapped(list->type->element, index));
    row[batch]++;
    next += keeps_dims;
  }
}

static void run_gather(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0), *indices = view_operand(m, op, 1);
  const Attr *dims = op_property(op, "gather_dims");
  int32_t rank = indices->rank - 1;
  SUPPORT(m, op->results->type->rank <= MAX_RANK, "has too many dimensions to interpret");
  bool keeps_dims = op->results->type->rank == rank + source->rank;
  int64_t sizes[MAX_RANK] = {0}, place[MAX_RANK] = {0};
  memcpy(sizes, indices->sizes, (size_t)rank * sizeof *sizes);
  for (uint32_t dim = 0, listed = 0; dim < (uint32_t)source->rank; dim++) {
    bool is_listed = listed < dims->count && dims->ints[listed] == dim;
    listed += is_listed;
    if (!is_listed || keeps_dims)
      sizes[rank++] = is_listed ? 1 : source->sizes[dim];
  }
  const View *view = view_new(m, HOME_VALUE, op->results->type, rank, sizes);
  FOR_EACH_POINT (at, rank, sizes) {
    indexed_place(m, op, dims, source, view, at, place);
    view_store(m, view, at, view_load(m, source, place));
  }
  give(m, op, view);
}

static void run_scatter(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0), *view = destination(m, op, 1);
  const View *written = view_new(m, HOME_VALUE, op->results->type, view->rank, view->sizes);
  int64_t place[MAX_RANK] = {0};
  FOR_EACH_POINT (at, source->rank, source->sizes) {
    indexed_place(m, op, op_property(op, "scatter_dims"), view, source, at, place);
    EXPECT(m, !view_load(m, written, place).number.defined, "is given indices that are not unique");
    view_store(m, written, place, known(true));
    view_store(m, view, place, view_load(m, source, at));
  }
  give(m, op, view);
}

// Packing

// The tiled tensor as a view of `plain`, which is padded to whole tiles. With no `plain`, gives the
// sizes that it must have.
static View tiles_of(const Op *op, const View *tiled, const View *plain) {
  const Attr *order = op_property(op, "outer_dims_perm"), *cut = op_property(op, "inner_dims_pos");
  int32_t rank = tiled->rank - (int32_t)cut->count;
  int64_t tiles[MAX_RANK] = {0};
  View view = plain ? *plain : (View){.rank = rank};
  for (int32_t i = 0; i < (int32_t)cut->count; i++) {
    tiles[cut->ints[i]] = tiled->sizes[rank + i];
    view.strides[rank + i] = plain ? plain->strides[cut->ints[i]] : 0;
  }
  for (int32_t i = 0; i < rank; i++) {
    int64_t dim = order && order->count ? order->ints[i] : i, tile = tiles[dim] ? tiles[dim] : 1;
    view.sizes[dim] = size_multiply(tiled->sizes[i], tile);
    view.strides[i] = plain ? size_multiply(plain->strides[dim], tile) : 0;
  }
  if (plain) {
    view.rank = tiled->rank;
    memcpy(view.sizes, tiled->sizes, sizeof view.sizes);
  }
  return view;
}

static void run_pack(Machine *m, const Op *op) {
  const View *tiled = destination(m, op, 1);
  View shape = tiles_of(op, tiled, NULL);
  const View *padded = view_new(m, HOME_VALUE, op_operand_type(op, 0), shape.rank, shape.sizes);
  const Value *padding = op_named_operand(op, "padding_value");
  if (padding)
    view_fill(m, padded, *datum_of(m, padding));
  copy_to_corner(m, view_operand(m, op, 0), padded, (int64_t[MAX_RANK]){0});
  View tiles = tiles_of(op, tiled, padded);
  view_copy(m, &tiles, tiled);
  give(m, op, tiled);
}

static void run_unpack(Machine *m, const Op *op) {
  const View *tiled = view_operand(m, op, 0), *result = view_operand(m, op, 1);
  View shape = tiles_of(op, tiled, NULL);
  View *padded = view_new(m, HOME_VALUE, op->results->type, shape.rank, shape.sizes);
  View tiles = tiles_of(op, tiled, padded);
  view_copy(m, tiled, &tiles);
  for (int32_t dim = 0; dim < padded->rank; dim++) {
    EXPECT(m, result->sizes[dim] <= padded->sizes[dim], "goes out of bounds");
    padded->sizes[dim] = result->sizes[dim];
  }
  give(m, op, padded);
}

// Globals

static const View *named_global(Machine *m, const Op *op) {
  const Op *global = symbol_global_of(&m->symbols, op);
  SUPPORT(m, global, "is interpreted only with a global of its own module");
  return global_view(m, global);
}

static void run_global_load(Machine *m, const Op *op) {
  give(m, op, view_clone(m, HOME_VALUE, op->results->type, named_global(m, op)));
}

static void run_global_store(Machine *m, const Op *op) {
  view_copy(m, view_operand(m, op, 0), named_global(m, op));
}

const Semantics tensor_semantics[] = {
    {"bufferization.alloc_tensor", run_alloc_tensor},
    {"bufferization.dealloc_tensor", run_dealloc_tensor},
    {"bufferization.to_buffer", run_to_buffer},
    {"bufferization.to_tensor", run_to_tensor},
    {"linalg.pack", run_pack},
    {"linalg.unpack", run_unpack},
    {"ml_program.global_load", run_global_load},
    {"ml_program.global_load_const", run_global_load},
    {"ml_program.global_store", run_global_store},
    {"tensor.concat", run_concat},
    {"tensor.empty", run_empty},
    {"tensor.from_elements", run_from_elements},
    {"tensor.gather", run_gather},
    {"tensor.generate", run_generate},
    {"tensor.pad", run_pad},
    {"tensor.scatter", run_scatter},
    {"tensor.splat", run_splat},
    {"vector.from_elements", run_from_elements},
    {NULL},
};
