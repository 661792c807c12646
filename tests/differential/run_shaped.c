// The interpreter's ops on tensors, memrefs and vectors. An op on tensors shares its function with
// its twin on memrefs, and differs only in that it updates a copy.
#include "core/dialects/linalg/linalg.h"
#include "core/ir/layout.h"
#include "tests/differential/machine.h"

static const View *destination(Machine *m, const Op *op, uint32_t operand) {
  const Type *type = op_operand_type(op, operand);
  const View *view = view_operand(m, op, operand);
  return type_is_tensor(type) ? view_clone(m, HOME_VALUE, type, view) : view;
}

static Number number_operand(Machine *m, const Op *op, uint32_t operand) {
  return datum_of(m, op_operand(op, operand))->number;
}

// New storage

static Home home_of_result(const Op *op) {
  Marks marks = op_result_marks(op, 0);
  if (marks & MARK_STACK)
    return HOME_STACK;
  return marks & MARK_ALLOC ? HOME_HEAP : HOME_VALUE;
}

// Its dynamic sizes are the operands from `next` on.
static const View *new_result(Machine *m, const Op *op, uint32_t next) {
  const Type *type = op->results->type;
  int64_t sizes[MAX_RANK] = {0};
  for (int32_t dim = 0; dim < type->rank && dim < MAX_RANK; dim++)
    sizes[dim] = type->shape[dim] == DYNAMIC ? int_operand(m, op, next++) : type->shape[dim];
  const View *view = view_new(m, home_of_result(op), type, type->rank, sizes);
  give(m, op, view);
  return view;
}

static void run_alloc(Machine *m, const Op *op) {
  new_result(m, op, 0);
}

static void run_clone(Machine *m, const Op *op) {
  View *clone = view_clone(m, home_of_result(op), op->results->type, view_operand(m, op, 0));
  clone->storage->constant = op_property(op, "read_only") != NULL;
  give(m, op, clone);
}

static void run_alloc_tensor(Machine *m, const Op *op) {
  (op_named_operand(op, "copy") ? run_clone : run_alloc)(m, op);
}

static void run_dealloc(Machine *m, const Op *op) {
  view_free(m, view_operand(m, op, 0));
}

static void run_splat(Machine *m, const Op *op) {
  const View *view = new_result(m, op, 1);
  FOR_EACH_POINT (at, view->rank, view->sizes)
    view_store(m, view, at, number_operand(m, op, 0));
}

static void run_from_elements(Machine *m, const Op *op) {
  const View *view = new_result(m, op, 0);
  uint32_t next = 0;
  FOR_EACH_POINT (at, view->rank, view->sizes)
    view_store(m, view, at, number_operand(m, op, next++));
}

static void generate_into(Machine *m, const Op *op, const View *view) {
  FOR_EACH_POINT (at, view->rank, view->sizes) {
    for (int32_t dim = 0; dim < view->rank; dim++)
      define(m, block_argument(op_body(op, 0), (uint32_t)dim), known(at[dim]));
    view_store(m, view, at, number_operand(m, run_region(m, op->regions[0]), 0));
  }
}

static void run_generate(Machine *m, const Op *op) {
  generate_into(m, op, new_result(m, op, 0));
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
  generate_into(m, op, view);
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

// Globals

static const View *global_of(Machine *m, const Op *user, const char *property) {
  Op *global = symbol_resolve(&m->symbols, user, op_property(user, property));
  View *view = ptr_map_get(&m->globals, global);
  if (view)
    return view;
  bool is_buffer = op_is(global, "memref.global");
  const Attr *value = op_property(global, is_buffer ? "initial_value" : "value");
  const Type *type = op_property(global, "type")->type;
  view = attr_is(value, ATTR_DENSE) ? view_of_constant(m, HOME_GLOBAL, value)
                                    : view_new(m, HOME_GLOBAL, type, type->rank, type->shape);
  view->storage->constant = op_property(global, "constant") != NULL;
  return *ptr_map_slot(m->arena, &m->globals, global) = view;
}

static void run_get_global(Machine *m, const Op *op) {
  give(m, op, global_of(m, op, "name"));
}

static void run_global_load(Machine *m, const Op *op) {
  give(m, op, view_clone(m, HOME_VALUE, op->results->type, global_of(m, op, "global")));
}

static void run_global_store(Machine *m, const Op *op) {
  view_copy(m, view_operand(m, op, 0), global_of(m, op, "global"));
}

// Elements

static void run_load(Machine *m, const Op *op) {
  int64_t at[MAX_RANK] = {0};
  int_operands(m, op, (Span){1, op->operand_count - 1}, at);
  define(m, op->results, (Datum){view_load(m, view_operand(m, op, 0), at)});
}

static void run_store(Machine *m, const Op *op) {
  int64_t at[MAX_RANK] = {0};
  int_operands(m, op, (Span){2, op->operand_count - 2}, at);
  const View *view = destination(m, op, 1);
  view_store(m, view, at, number_operand(m, op, 0));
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
    int64_t last = offsets[dim] + (sizes[dim] - 1) * strides[dim];
    EXPECT(m, offsets[dim] >= 0 && sizes[dim] >= 0 && (!sizes[dim] || last < whole->sizes[dim]),
           "takes a slice that goes out of bounds");
    view->offset += offsets[dim] * whole->strides[dim];
    if (dropped[dim])
      continue;
    view->sizes[view->rank] = sizes[dim];
    view->strides[view->rank++] = strides[dim] * whole->strides[dim];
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
  EXPECT(m, !shared->op && value_block(shared) == op_body(loop, 0), "needs a shared tensor");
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

static void run_reshape(Machine *m, const Op *op) {
  const View *shape = view_operand(m, op, 1);
  int64_t sizes[MAX_RANK] = {0};
  for (int64_t dim = 0; dim < shape->sizes[0] && dim < MAX_RANK; dim++)
    sizes[dim] = view_load(m, shape, &dim).value;
  give_reshaped(m, op, (int32_t)shape->sizes[0], sizes);
}

static void run_reinterpret_cast(Machine *m, const Op *op) {
  View *view = view_alias(m, view_operand(m, op, 0));
  view->rank = op->results->type->rank;
  mixed_operands(m, op, "offsets", "static_offsets", &view->offset);
  mixed_operands(m, op, "sizes", "static_sizes", view->sizes);
  mixed_operands(m, op, "strides", "static_strides", view->strides);
  give(m, op, view);
}

// An element lives in the cell of its first byte.
static void run_view(Machine *m, const Op *op) {
  const View *bytes = view_operand(m, op, 0);
  View *view = view_alias(m, new_result(m, op, 2));
  view->storage = bytes->storage;
  view->lent_to = bytes->lent_to;
  view->base = bytes->base + int_operand(m, op, 1);
  view->scale = element_bytes(op->results->type);
  give(m, op, view);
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

static void run_metadata(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 0);
  View *base = view_alias(m, view);
  base->rank = 0;
  base->offset = 0;
  give(m, op, base);
  define(m, &op->results[1], known(view->offset));
  for (int32_t dim = 0; dim < view->rank; dim++) {
    define(m, &op->results[2 + dim], known(view->sizes[dim]));
    define(m, &op->results[2 + view->rank + dim], known(view->strides[dim]));
  }
}

static void run_pointer(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 0);
  define(m, op->results, known(view->storage->address + view->base));
}

// Structured ops

static void map_point(Machine *m, const Attr *map, const int64_t *loops, int64_t *at) {
  for (uint32_t i = 0; i < map->count; i++)
    EXPECT(m, affine_evaluate(map->exprs[i], loops, NULL, &at[i]), "has a map with no value");
}

static void run_structured(Machine *m, const Op *op) {
  LoopNest nest = linalg_loops(m->ctx, op);
  EXPECT(m, nest.loop_count <= MAX_RANK, "has too many loops to interpret");
  uint32_t first_init = op_marked_operands(op, MARK_INIT).first;
  const View **views = ARENA_ARRAY(m->arena, const View *, op->operand_count);
  int64_t trips[MAX_RANK] = {0}, at[MAX_RANK] = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    views[i] = i < first_init ? view_operand(m, op, i) : destination(m, op, i);
    for (uint32_t dim = 0; views[i] && dim < nest.maps[i]->count; dim++) {
      const AffineExpr *expr = nest.maps[i]->exprs[dim];
      if (expr->kind != AFFINE_DIM)
        continue;
      EXPECT(m, !trips[expr->value] || trips[expr->value] == views[i]->sizes[dim],
             "has operands whose sizes disagree");
      trips[expr->value] = views[i]->sizes[dim];
    }
  }
  const int64_t *outer_indices = m->loop_indices;
  FOR_EACH_POINT (loops, (int32_t)nest.loop_count, trips) {
    for (uint32_t i = 0; i < op->operand_count; i++) {
      const Value *argument = linalg_payload_argument(op, i);
      if (!argument || !argument->uses)
        continue;
      map_point(m, nest.maps[i], loops, at);
      define(m, argument,
             (Datum){views[i] ? view_load(m, views[i], at) : number_operand(m, op, i)});
    }
    m->loop_indices = loops;
    const Op *yield = run_region(m, op->regions[0]);
    for (uint32_t i = first_init; i < op->operand_count; i++) {
      map_point(m, nest.maps[i], loops, at);
      view_store(m, views[i], at, number_operand(m, yield, i - first_init));
    }
  }
  m->loop_indices = outer_indices;
  for (uint32_t i = 0; i < op->result_count; i++)
    define(m, &op->results[i], (Datum){.view = views[first_init + i]});
}

// Vectors

// Where a lane of a transfer lies in `base`. False if it is masked off or allowed to lie outside.
static bool place_lane(Machine *m, const Op *op, const View *base, const int64_t *lane,
                       int64_t *at) {
  const Attr *map = op_property(op, "permutation_map"), *in_bounds = op_property(op, "in_bounds");
  const Value *own_mask = op_named_operand(op, "mask");
  const View *mask = own_mask ? datum_of(m, own_mask)->view : m->mask;
  int_operands(m, op, op_operand_group(op, "indices"), at);
  bool active = !mask || view_load(m, mask, lane).value;
  for (uint32_t i = 0; i < map->count; i++) {
    int64_t dim = map->exprs[i]->value;
    bool is_dim = map->exprs[i]->kind == AFFINE_DIM;
    EXPECT(m, !mask || (is_dim && dim == map->dims - map->count + i),
           "is interpreted with a mask only if it does not permute");
    if (!is_dim)
      continue;
    at[dim] += lane[i];
    active &= in_bounds->items[i]->value || at[dim] < base->sizes[dim];
  }
  return active;
}

static void run_transfer_read(Machine *m, const Op *op) {
  const View *base = view_operand(m, op, 0), *vector = new_result(m, op, 0);
  Number padding = datum_of(m, op_named_operand(op, "padding"))->number;
  int64_t at[MAX_RANK] = {0};
  FOR_EACH_POINT (lane, vector->rank, vector->sizes)
    view_store(m, vector, lane,
               place_lane(m, op, base, lane, at) ? view_load(m, base, at) : padding);
}

static void run_transfer_write(Machine *m, const Op *op) {
  const View *vector = view_operand(m, op, 0), *base = destination(m, op, 1);
  int64_t at[MAX_RANK] = {0};
  FOR_EACH_POINT (lane, vector->rank, vector->sizes)
    if (place_lane(m, op, base, lane, at))
      view_store(m, base, at, view_load(m, vector, lane));
  give(m, op, base);
}

static void run_create_mask(Machine *m, const Op *op) {
  const View *mask = new_result(m, op, 0);
  FOR_EACH_POINT (lane, mask->rank, mask->sizes) {
    bool set = true;
    for (uint32_t dim = 0; dim < op->operand_count; dim++)
      set &= lane[dim] < int_operand(m, op, dim);
    view_store(m, mask, lane, known(set).number);
  }
}

static void run_mask(Machine *m, const Op *op) {
  m->mask = view_operand(m, op, 0);
  run_once(m, op, 0);
  m->mask = NULL;
}

const Semantics shaped_semantics[] = {
    {"bufferization.alloc_tensor", run_alloc_tensor},
    {"bufferization.clone", run_clone},
    {"bufferization.materialize_in_destination", run_copy},
    {"bufferization.to_buffer", run_clone},
    {"bufferization.to_tensor", run_clone},
    {"linalg.generic", run_structured}, // And every other structured op.
    {"memref.alloc", run_alloc},
    {"memref.alloca", run_alloc},
    {"memref.collapse_shape", run_collapse},
    {"memref.copy", run_copy},
    {"memref.dealloc", run_dealloc},
    {"memref.dim", run_dim},
    {"memref.expand_shape", run_expand},
    {"memref.extract_aligned_pointer_as_index", run_pointer},
    {"memref.extract_strided_metadata", run_metadata},
    {"memref.get_global", run_get_global},
    {"memref.load", run_load},
    {"memref.rank", run_rank},
    {"memref.reinterpret_cast", run_reinterpret_cast},
    {"memref.reshape", run_reshape},
    {"memref.store", run_store},
    {"memref.subview", run_slice},
    {"memref.view", run_view},
    {"ml_program.global_load", run_global_load},
    {"ml_program.global_store", run_global_store},
    {"tensor.collapse_shape", run_collapse},
    {"tensor.concat", run_concat},
    {"tensor.dim", run_dim},
    {"tensor.empty", run_alloc},
    {"tensor.expand_shape", run_expand},
    {"tensor.extract", run_load},
    {"tensor.extract_slice", run_slice},
    {"tensor.from_elements", run_from_elements},
    {"tensor.generate", run_generate},
    {"tensor.insert", run_store},
    {"tensor.insert_slice", run_insert_slice},
    {"tensor.pad", run_pad},
    {"tensor.parallel_insert_slice", run_parallel_insert_slice},
    {"tensor.rank", run_rank},
    {"tensor.reshape", run_reshape},
    {"tensor.splat", run_splat},
    {"vector.create_mask", run_create_mask},
    {"vector.mask", run_mask},
    {"vector.transfer_read", run_transfer_read},
    {"vector.transfer_write", run_transfer_write},
    {NULL},
};
