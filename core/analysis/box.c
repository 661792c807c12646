#include "core/analysis/box.h"

#include "core/support/number.h"

static Extent whole_dimension(void) {
  return (Extent){.last = {DYNAMIC}, .step = 1, .is_exact = true};
}

static Extent narrowed(SumTable *sums, Extent outer, const Linear *offset, const Linear *size,
                       const Linear *stride) {
  bool is_single = !size->sum && size->constant == 1;
  int64_t step = is_single ? 0 : stride->sum ? DYNAMIC : stride->constant;
  if (!outer.is_exact || step < 0 || size_multiply(step, outer.step) == DYNAMIC) {
    outer.is_exact = false;
    return outer;
  }
  Extent inner = {linear_add(sums, outer.first, offset, outer.step), .step = step * outer.step,
                  .is_exact = true};
  Linear steps = linear_add(sums, (Linear){-1}, size, 1);
  inner.last = linear_add(sums, inner.first, &steps, inner.step);
  return inner;
}

// Pairs the dimensions of a reshaped slice with those of its base, if only unit dimensions differ.
// The number of elements settles one dynamic size, but not two.
static bool match_dimensions(const Window *reshape, int32_t *base_dims) {
  const Type *from = reshape->parent->type, *to = reshape->type;
  int32_t next = 0;
  for (int32_t dim = 0; dim < to->rank; dim++) {
    base_dims[dim] = -1;
    if (to->shape[dim] == 1)
      continue;
    while (next < from->rank && from->shape[next] == 1)
      next++;
    if (next == from->rank || from->shape[next] != to->shape[dim])
      return false;
    base_dims[dim] = reshape->parent->box->base_dims[next++];
  }
  while (next < from->rank && from->shape[next] == 1)
    next++;
  return next == from->rank && type_dynamic_dims(to) <= 1;
}

const Box *box_of_slice(SumTable *sums, const Window *parent, uint32_t rank, const Linear *parts) {
  Box *box = ARENA_NEW(sums->arena, Box);
  box->base_dims = ARENA_ARRAY(sums->arena, int32_t, rank);
  const Box *outer = parent->whole->box;
  if (outer && parent->type->rank == (int32_t)rank && parent == parent->whole)
    box->base_dims = outer->base_dims;
  else if (outer &&
           (parent->type->rank != (int32_t)rank || !match_dimensions(parent, box->base_dims)))
    outer = NULL;
  box->base = outer ? outer->base : parent;
  box->rank = outer ? outer->rank : rank;
  box->extents = ARENA_ARRAY(sums->arena, Extent, box->rank);
  for (uint32_t dim = 0; dim < box->rank; dim++)
    box->extents[dim] = outer ? outer->extents[dim] : whole_dimension();
  for (uint32_t dim = 0; dim < rank; dim++) {
    if (!outer)
      box->base_dims[dim] = (int32_t)dim;
    if (box->base_dims[dim] < 0)
      continue;
    Extent *extent = &box->extents[box->base_dims[dim]];
    *extent = narrowed(sums, *extent, &parts[dim], &parts[rank + dim], &parts[2 * rank + dim]);
  }
  return box;
}

bool box_met_bound(const Box *box) {
  for (uint32_t dim = 0; box && dim < box->rank; dim++)
    if (box->extents[dim].last.met_bound)
      return true;
  return false;
}

static bool extents_disjoint(const Extent *a, const Extent *b, Position stable) {
  if (linear_difference(&a->first, &b->last, stable) > 0 ||
      linear_difference(&b->first, &a->last, stable) > 0)
    return true;
  int64_t period = (int64_t)greatest_common_divisor((uint64_t)a->step, (uint64_t)b->step);
  int64_t apart = period > 1 ? linear_difference(&a->first, &b->first, stable) : DYNAMIC;
  return apart != DYNAMIC && apart % period != 0;
}

bool boxes_disjoint(const Box *a, const Box *b, Position stable) {
  for (uint32_t dim = 0; a->base == b->base && a->rank == b->rank && dim < a->rank; dim++)
    if (extents_disjoint(&a->extents[dim], &b->extents[dim], stable))
      return true;
  return false;
}
