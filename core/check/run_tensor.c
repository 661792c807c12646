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

static void generate_element(Machine *m, const Op *op, const View *view, const int64_t *at) {
  for (int32_t dim = 0; dim < view->rank; dim++)
    define(m, block_argument(op_body(op, 0), (uint32_t)dim), known(at[dim]));
  view_store(m, view, at, datum_operand(m, run_region(m, op->regions[0]), 0));
}

static void run_generate(Machine *m, const Op *op) {
  const View *view = new_result(m, op, HOME_VALUE, 0);
  FOR_EACH_POINT (at, view->rank, view->sizes)
    generate_element(m, op, view, at);
}

static void copy_to_corner(Machine *m, const View *part, const View *whole, const int64_t *corner) {
  View *target = view_alias(m, whole);
  for (int32_t dim = 0; dim < whole->rank; dim++) {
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
    sizes[dim] += low[dim] + source->sizes[dim];
  const View *view = view_new(m, HOME_VALUE, op->results->type, source->rank, sizes);
  FOR_EACH_POINT (at, view->rank, view->sizes) {
    bool is_padding = false;
    for (int32_t dim = 0; dim < view->rank; dim++)
      is_padding |= at[dim] < low[dim] || at[dim] >= low[dim] + source->sizes[dim];
    if (is_padding)
      generate_element(m, op, view, at);
  }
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
    EXPECT(m, index.defined, "depends on an undefined value");
    place[dim] = wrapped(list->type->element, index).value;
    row[batch]++;
    next += keeps_dims;
  }
}

static void run_gather(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0), *indices = view_operand(m, op, 1);
  const Attr *dims = op_property(op, "gather_dims");
  int32_t rank = indices->rank - 1;
  EXPECT(m, op->results->type->rank <= MAX_RANK, "has too many dimensions to interpret");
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
  int64_t place[MAX_RANK] = {0};
  FOR_EACH_POINT (at, source->rank, source->sizes) {
    indexed_place(m, op, op_property(op, "scatter_dims"), view, source, at, place);
    view_store(m, view, place, view_load(m, source, at));
  }
  give(m, op, view);
}

static const View *named_global(Machine *m, const Op *op) {
  const Op *global = symbol_resolve(&m->symbols, op, op_property(op, "global"));
  EXPECT(m, global, "is interpreted only with a global of its own module");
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
    {"ml_program.global_load", run_global_load},
    {"ml_program.global_store", run_global_store},
    {"tensor.concat", run_concat},
    {"tensor.empty", run_empty},
    {"tensor.from_elements", run_from_elements},
    {"tensor.gather", run_gather},
    {"tensor.generate", run_generate},
    {"tensor.pad", run_pad},
    {"tensor.scatter", run_scatter},
    {"tensor.splat", run_splat},
    {NULL},
};
