// The interpreter's ops that have a form on tensors and one on memrefs. The two share a function,
// and differ only in that the one on tensors updates a copy.
#include "core/check/machine.h"
#include "core/ir/layout.h"

// Elements

static void run_load(Machine *m, const Op *op) {
  if (m->summary) {
    define(m, op->results, (Datum){summary_load(m, op, 1, 1)});
    return;
  }
  int64_t at[MAX_RANK] = {0};
  access_indices(m, op, 1, op_property(op, "map"), at);
  define(m, op->results, view_load(m, view_operand(m, op, 0), at));
}

static void run_store(Machine *m, const Op *op) {
  int64_t at[MAX_RANK] = {0};
  const View *view = destination(m, op, 1);
  if (m->summary) {
    summary_store(m, op, 2, view, datum_operand(m, op, 0));
  } else {
    access_indices(m, op, 2, op_property(op, "map"), at);
    view_store(m, view, at, datum_operand(m, op, 0));
  }
  give(m, op, view);
}

static void run_copy(Machine *m, const Op *op) {
  const View *view = destination(m, op, 1);
  view_copy(m, view_operand(m, op, 0), view);
  give(m, op, view);
}

// Views

static const View *slice_of(Machine *m, const Op *op, const View *whole, const Type *part) {
  int64_t offsets[MAX_RANK] = {0}, sizes[MAX_RANK] = {0}, strides[MAX_RANK] = {0};
  mixed_operands(m, op, "offsets", "static_offsets", offsets);
  mixed_operands(m, op, "sizes", "static_sizes", sizes);
  mixed_operands(m, op, "strides", "static_strides", strides);
  bool dropped[MAX_RANK] = {0};
  shape_dropped_dims(op_property(op, "static_sizes")->ints, whole->rank, part, dropped);
  View *view = view_alias(m, whole);
  view->rank = 0;
  for (int32_t dim = 0; dim < whole->rank; dim++) {
    int64_t last = size_add(offsets[dim], size_multiply(size_add(sizes[dim], -1), strides[dim]));
    EXPECT(m,
           offsets[dim] >= 0 && sizes[dim] >= 0 &&
               (!sizes[dim] ||
                (last >= 0 && last < whole->sizes[dim] && offsets[dim] < whole->sizes[dim])),
           "takes a slice that goes out of bounds");
    view->offset = size_add(view->offset, size_multiply(offsets[dim], whole->strides[dim]));
    if (dropped[dim])
      continue;
    view->sizes[view->rank] = sizes[dim];
    view->strides[view->rank++] = size_multiply(strides[dim], whole->strides[dim]);
  }
  return view;
}

static void run_slice(Machine *m, const Op *op) {
  give(m, op, slice_of(m, op, view_operand(m, op, 0), op->results->type));
}

static void run_insert_slice(Machine *m, const Op *op) {
  const View *view = destination(m, op, 1);
  view_copy(m, view_operand(m, op, 0), slice_of(m, op, view, op_operand_type(op, 0)));
  give(m, op, view);
}

static void run_parallel_insert_slice(Machine *m, const Op *op) {
  const Op *loop = op_parent(op_parent(op));
  const Value *shared = op_operand(op, 1);
  EXPECT(m, m->parallel && !shared->op && value_block(shared) == op_body(loop, 0),
         "needs a shared tensor");
  uint32_t result = shared->index + loop->result_count - op_body(loop, 0)->arguments.count;
  view_copy(m, view_operand(m, op, 0),
            slice_of(m, op, m->parallel->results[result], op_operand_type(op, 0)));
}

static void give_reshaped(Machine *m, const Op *op, int32_t rank, const int64_t *sizes) {
  give(m, op, view_reshaped(m, destination(m, op, 0), rank, sizes));
}

static void run_expand(Machine *m, const Op *op) {
  int64_t sizes[MAX_RANK] = {0};
  mixed_operands(m, op, "output_shape", "static_output_shape", sizes);
  give_reshaped(m, op, op->results->type->rank, sizes);
}

static void run_collapse(Machine *m, const Op *op) {
  const Attr *groups = op_property(op, "reassociation");
  const int64_t *next = view_operand(m, op, 0)->sizes;
  int64_t sizes[MAX_RANK] = {0};
  for (uint32_t i = 0; i < groups->count; next += groups->items[i++]->count)
    sizes[i] = point_count((int32_t)groups->items[i]->count, next);
  give_reshaped(m, op, (int32_t)groups->count, sizes);
}

static int64_t loaded_size(Machine *m, const Op *op, const View *shape, int64_t dim) {
  Number size = view_load(m, shape, (int64_t[MAX_RANK]){dim}).number;
  return int_of(m, wrapped(op_operand_type(op, 1)->element, size));
}

static void run_reshape(Machine *m, const Op *op) {
  const View *shape = view_operand(m, op, 1);
  int64_t sizes[MAX_RANK] = {0};
  for (int64_t dim = 0; dim < shape->sizes[0] && dim < MAX_RANK; dim++)
    sizes[dim] = loaded_size(m, op, shape, dim);
  give_reshaped(m, op, (int32_t)(shape->sizes[0] > MAX_RANK ? MAX_RANK + 1 : shape->sizes[0]),
                sizes);
}

static void run_dim(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 0);
  int64_t dim = int_operand(m, op, 1);
  EXPECT(m, dim >= 0 && dim < view->rank, "asks for a dimension that is out of bounds");
  define(m, op->results, known(view->sizes[dim]));
}

static void run_rank(Machine *m, const Op *op) {
  define(m, op->results, known(view_operand(m, op, 0)->rank));
}

const Semantics shaped_semantics[] = {
    {"affine.load", run_load},
    {"affine.store", run_store},
    {"bufferization.materialize_in_destination", run_copy},
    {"memref.collapse_shape", run_collapse},
    {"memref.copy", run_copy},
    {"memref.dim", run_dim},
    {"memref.expand_shape", run_expand},
    {"memref.load", run_load},
    {"memref.rank", run_rank},
    {"memref.reshape", run_reshape},
    {"memref.store", run_store},
    {"memref.subview", run_slice},
    {"tensor.collapse_shape", run_collapse},
    {"tensor.dim", run_dim},
    {"tensor.expand_shape", run_expand},
    {"tensor.extract", run_load},
    {"tensor.extract_slice", run_slice},
    {"tensor.insert", run_store},
    {"tensor.insert_slice", run_insert_slice},
    {"tensor.parallel_insert_slice", run_parallel_insert_slice},
    {"tensor.rank", run_rank},
    {"tensor.reshape", run_reshape},
    {NULL},
};
