// The interpreter's ops on vectors.
#include "core/check/machine.h"

// `mask` may be NULL.
static bool is_active(Machine *m, const View *mask, const int64_t *lane) {
  return !mask || int_of(m, view_load(m, mask, lane).number);
}

// Where a lane of a transfer lies in `base`. False if it is masked off or allowed to lie outside.
static bool place_lane(Machine *m, const Op *op, const View *base, const int64_t *lane,
                       int64_t *at) {
  const Attr *map = op_property(op, "permutation_map"), *in_bounds = op_property(op, "in_bounds");
  SUPPORT(m, !type_is_shaped(op_named_operand(op, "base")->type->element),
          "is interpreted only on scalar elements");
  const Value *own_mask = op_named_operand(op, "mask");
  const View *mask = own_mask ? view_of(m, own_mask) : m->mask;
  int_operands(m, op, op_operand_group(op, "indices"), at);
  bool active = is_active(m, mask, lane);
  for (uint32_t i = 0; i < map->count; i++) {
    int64_t dim = map->exprs[i]->value;
    bool is_dim = map->exprs[i]->kind == AFFINE_DIM;
    SUPPORT(m, !mask || (is_dim && dim == map->dims - map->count + i),
            "is interpreted with a mask only if it does not permute");
    if (!is_dim)
      continue;
    at[dim] = size_add(at[dim], lane[i]);
    active &= in_bounds->items[i]->value || at[dim] < base->sizes[dim];
  }
  spend(m, 4); // Also for a lane that goes on to access nothing.
  return active;
}

static void run_transfer_read(Machine *m, const Op *op) {
  const View *base = view_operand(m, op, 0), *vector = new_result(m, op, HOME_VALUE, 0);
  Datum padding = *datum_of(m, op_named_operand(op, "padding"));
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

// The sizes of the part that is set are operands, or else a property.
static void run_create_mask(Machine *m, const Op *op) {
  const View *mask = new_result(m, op, HOME_VALUE, 0);
  const Attr *sizes = op_property(op, "mask_dim_sizes");
  FOR_EACH_POINT (lane, mask->rank, mask->sizes) {
    bool set = true;
    for (uint32_t dim = 0; dim < (sizes ? sizes->count : op->operand_count); dim++)
      set &= lane[dim] < (sizes ? sizes->ints[dim] : int_operand(m, op, dim));
    view_store(m, mask, lane, known(set));
  }
}

static void run_broadcast(Machine *m, const Op *op) {
  const View *vector = new_result(m, op, HOME_VALUE, 0), *source = datum_operand(m, op, 0).view;
  if (!source) {
    view_fill(m, vector, datum_operand(m, op, 0));
    return;
  }
  View repeated = *vector;
  repeated.storage = source->storage;
  for (int32_t dim = 0, own = source->rank - vector->rank; dim < vector->rank; dim++, own++)
    repeated.strides[dim] = own >= 0 && source->sizes[own] > 1 ? source->strides[own] : 0;
  view_copy(m, &repeated, vector);
}

static void run_mask(Machine *m, const Op *op) {
  const Op *masked = op_body(op, 0)->first;
  SUPPORT(m, !masked->next || str_starts_with(masked->info->name, "vector.transfer_"),
          "is interpreted only around a transfer");
  m->mask = view_operand(m, op, 0);
  run_once(m, op, 0);
  m->mask = NULL;
}

// The other loads and stores

// How the lanes of a vector lie along the last dimension, from the op's indices on.
typedef enum Spacing { CONSECUTIVE, COMPRESSED, INDEXED } Spacing;

// The operands that follow the indices are, as far as the op has them: the offsets of the lanes,
// the mask, and the vector to store or the one that gives the inactive lanes.
static void access_lanes(Machine *m, const Op *op, uint32_t base, Spacing spacing, bool stores) {
  const View *view = stores ? destination(m, op, base) : view_operand(m, op, base);
  if (m->summary) {
    const View *lanes = new_result(m, op, HOME_VALUE, 0);
    view_write_opaque(m, lanes, op->results->type->element,
                      summary_load(m, op, 1, view_count(lanes)));
    return;
  }
  int64_t at[MAX_RANK] = {0};
  uint32_t next = access_indices(m, op, base + 1, op_property(op, "map"), at);
  const View *offsets = spacing == INDEXED ? view_operand(m, op, next++) : NULL;
  const View *mask = next < op->operand_count ? view_operand(m, op, next++) : NULL;
  const View *given = mask || stores ? view_operand(m, op, mask ? next : 0) : NULL;
  const View *vector = stores ? given : new_result(m, op, HOME_VALUE, 0);
  SUPPORT(
      m, vector->rank == 1 && view->rank > 0 && !type_is_shaped(op_operand_type(op, base)->element),
      "is interpreted only on vectors of rank 1 and buffers of scalars");
  int64_t *last = &at[view->rank - 1], start = *last, active = 0;
  FOR_EACH_POINT (lane, 1, vector->sizes) {
    if (!is_active(m, mask, lane)) {
      if (!stores)
        view_store(m, vector, lane, view_load(m, given, lane));
      continue;
    }
    *last = size_add(start, offsets                 ? int_of(m, view_load(m, offsets, lane).number)
                            : spacing == COMPRESSED ? active++
                                                    : lane[0]);
    if (stores)
      view_store(m, view, at, view_load(m, vector, lane));
    else
      view_store(m, vector, lane, view_load(m, view, at));
  }
  if (stores)
    give(m, op, view);
}

// The name, the operand that is the buffer, the spacing, and whether it stores.
#define LANE_ACCESSES(X)                                                                           \
  X(load, 0, CONSECUTIVE, false)                                                                   \
  X(store, 1, CONSECUTIVE, true)                                                                   \
  X(maskedload, 0, CONSECUTIVE, false)                                                             \
  X(maskedstore, 0, CONSECUTIVE, true)                                                             \
  X(expandload, 0, COMPRESSED, false)                                                              \
  X(compressstore, 0, COMPRESSED, true)                                                            \
  X(gather, 0, INDEXED, false)                                                                     \
  X(scatter, 0, INDEXED, true)

#define X(name, base, spacing, stores)                                                             \
  static void run_##name(Machine *m, const Op *op) {                                               \
    access_lanes(m, op, base, spacing, stores);                                                    \
  }
LANE_ACCESSES(X)
#undef X

#define X(name, base, spacing, stores) {"vector." #name, run_##name},
const Semantics vector_semantics[] = {
    {"affine.vector_load", run_load},
    {"affine.vector_store", run_store},
    {"vector.broadcast", run_broadcast},
    {"vector.constant_mask", run_create_mask},
    {"vector.create_mask", run_create_mask},
    {"vector.mask", run_mask},
    {"vector.transfer_read", run_transfer_read},
    {"vector.transfer_write", run_transfer_write},
    LANE_ACCESSES(X){NULL},
};
#undef X
