// Storage and views, and every check on an access.
#include "core/ir/layout.h"
#include "core/ir/spelling.h"
#include "core/syntax/dense.h"
#include "tests/differential/machine.h"

enum { MAX_CELLS = 1 << 16 };

int64_t point_count(int32_t rank, const int64_t *sizes) {
  int64_t count = 1;
  for (int32_t dim = 0; dim < rank; dim++)
    count = size_multiply(count, sizes[dim]);
  return count;
}

void point_at(int64_t position, int32_t rank, const int64_t *sizes, int64_t *at) {
  for (int32_t dim = rank; dim-- > 0; position /= sizes[dim])
    at[dim] = position % sizes[dim];
}

bool point_next(int32_t rank, const int64_t *sizes, int64_t *at) {
  for (int32_t dim = rank; dim-- > 0; at[dim] = 0)
    if (++at[dim] < sizes[dim])
      return true;
  return false;
}

int64_t element_bytes(const Type *shaped) {
  return shaped->element->kind == TYPE_INDEX ? 8 : (shaped->element->width + 7) / 8;
}

View *view_alias(Machine *m, const View *view) {
  return arena_copy(m->arena, view, sizeof *view);
}

// Rows follow each other, except where the layout of a memref says otherwise.
View *view_new(Machine *m, Home home, const Type *type, int32_t rank, const int64_t *sizes) {
  EXPECT(m, rank <= MAX_RANK, "has too many dimensions to interpret");
  const Attr *layout = type->layout ? memref_strides(m->ctx, type) : NULL;
  View *view = view_alias(m, &(View){.scale = 1, .rank = rank});
  view->offset = layout && layout->value != DYNAMIC ? layout->value : 0;
  int64_t count = 1;
  for (int32_t dim = rank; dim-- > 0;) {
    EXPECT(m, sizes[dim] >= 0 && sizes[dim] <= MAX_CELLS && count <= MAX_CELLS,
           "has a size that is negative or too large");
    view->sizes[dim] = sizes[dim];
    view->strides[dim] = layout && layout->ints[dim] != DYNAMIC ? layout->ints[dim] : count;
    count = sizes[dim] && count ? count + (sizes[dim] - 1) * view->strides[dim] : 0;
  }
  count += view->offset;
  Storage *storage = view->storage = ARENA_NEW(m->arena, Storage);
  *storage = (Storage){home, .address = m->next_address += 8 * MAX_CELLS,
                       .bytes = count * element_bytes(type), .count = count,
                       .cells = ARENA_ARRAY(m->arena, Cell, (size_t)count)};
  if (home == HOME_STACK)
    VEC_PUSH(m->arena, &m->frame->stack, storage);
  if (home == HOME_HEAP) {
    m->observed.allocations++;
    m->observed.leaks++;
    m->live_bytes += (uint64_t)storage->bytes;
    if (m->live_bytes > m->observed.peak_bytes)
      m->observed.peak_bytes = m->live_bytes;
  }
  return view;
}

View *view_of_constant(Machine *m, Home home, const Attr *dense) {
  EXPECT(m, dense->kind == ATTR_DENSE, "has a constant that is not dense");
  View *view = view_new(m, home, dense->type, dense->type->rank, dense->type->shape);
  const Attr *const *elements = dense_elements(m->ctx, dense, MAX_CELLS);
  EXPECT(m, elements, "has a constant that cannot be interpreted");
  for (int64_t i = 0; i < view->storage->count; i++)
    view->storage->cells[i].number = (Number){elements[i]->value, true};
  return view;
}

View *view_clone(Machine *m, Home home, const Type *type, const View *view) {
  View *clone = view_new(m, home, type, view->rank, view->sizes);
  view_copy(m, view, clone);
  return clone;
}

void view_free(Machine *m, const View *view) {
  Storage *storage = view->storage;
  EXPECT(m, storage->home == HOME_HEAP, "frees what is not a heap allocation");
  EXPECT(m, !storage->freed, "frees a buffer twice");
  storage->freed = true;
  m->observed.leaks--;
  m->live_bytes -= (uint64_t)storage->bytes;
}

// The stride of a unit dimension places no element, so it may be anything.
void view_check_type(Machine *m, const View *view, const Type *type) {
  if (type->rank == UNRANKED)
    return;
  bool fits = type->rank == view->rank;
  for (int32_t dim = 0; fits && dim < view->rank; dim++)
    fits = type->shape[dim] == DYNAMIC || type->shape[dim] == view->sizes[dim];
  if (fits && type_is_memref(type) && point_count(view->rank, view->sizes)) {
    const Attr *layout = type->layout ? memref_strides(m->ctx, type) : NULL;
    int64_t offset = layout ? layout->value : 0, dense = 1;
    fits = offset == DYNAMIC || offset == view->offset;
    for (int32_t dim = view->rank; dim-- > 0; dense *= view->sizes[dim]) {
      int64_t stride = layout ? layout->ints[dim] : dense;
      fits &= stride == DYNAMIC || stride == view->strides[dim] || view->sizes[dim] == 1;
    }
  }
  EXPECT(m, fits, "gives a value that does not have its type, '%s'", type_text(m->ctx, type));
}

static int64_t offset_of(const View *view, const int64_t *at) {
  int64_t offset = view->offset;
  for (int32_t dim = 0; dim < view->rank; dim++)
    offset += at[dim] * view->strides[dim];
  return offset;
}

static int64_t offset_of_position(const View *view, int64_t position) {
  int64_t at[MAX_RANK] = {0};
  point_at(position, view->rank, view->sizes, at);
  return offset_of(view, at);
}

View *view_reshaped(Machine *m, const View *view, int32_t rank, const int64_t *sizes) {
  int64_t count = point_count(view->rank, view->sizes), step = 1, position = 0;
  EXPECT(m, rank <= MAX_RANK && count == point_count(rank, sizes),
         "changes the number of elements");
  View *result = view_alias(m, view);
  result->rank = rank;
  for (int32_t dim = rank; dim-- > 0; step *= sizes[dim]) {
    result->sizes[dim] = sizes[dim];
    result->strides[dim] = step < count ? offset_of_position(view, step) - view->offset : step;
  }
  FOR_EACH_POINT (at, rank, sizes)
    EXPECT(m, offset_of(result, at) == offset_of_position(view, position++),
           "reshapes a view that is not contiguous");
  return result;
}

static Cell *cell_at(Machine *m, const View *view, const int64_t *at) {
  EXPECT(m, !view->storage->freed, "uses a buffer after it was freed");
  for (int32_t dim = 0; dim < view->rank; dim++)
    EXPECT(m, at[dim] >= 0 && at[dim] < view->sizes[dim], "goes out of bounds");
  int64_t index = view->base + view->scale * offset_of(view, at);
  EXPECT(m, index >= 0 && index + view->scale <= view->storage->count,
         "goes out of bounds of the allocation");
  return &view->storage->cells[index];
}

static bool in_other_iteration(const Machine *m, uint32_t time) {
  for (const Parallel *loop = m->parallel; loop; loop = loop->outer)
    if (time >= loop->started && time < loop->iteration)
      return true;
  return false;
}

Number view_load(Machine *m, const View *view, const int64_t *at) {
  Cell *cell = cell_at(m, view, at);
  if (m->rules->racy_copies && op_is(m->op, "memref.copy"))
    return in_other_iteration(m, cell->written_at) ? (Number){0} : cell->number;
  EXPECT(m, !in_other_iteration(m, cell->written_at), "reads what a parallel iteration writes");
  if (!in_other_iteration(m, cell->read_at))
    cell->read_at = m->clock;
  return cell->number;
}

void view_store(Machine *m, const View *view, const int64_t *at, Number number) {
  Cell *cell = cell_at(m, view, at);
  EXPECT(m, !view->storage->constant, "writes to a constant");
  EXPECT(m, !view->lent_to || !view->lent_to->running, "writes to a read-only argument");
  EXPECT(m, !in_other_iteration(m, cell->written_at), "writes what a parallel iteration writes");
  EXPECT(m, !in_other_iteration(m, cell->read_at), "writes what a parallel iteration reads");
  cell->number = number;
  cell->written_at = m->clock;
}

static bool partly_overlap(Machine *m, const View *a, const View *b) {
  if (a->storage != b->storage)
    return false;
  bool *in_a = ARENA_ARRAY(m->arena, bool, (size_t)a->storage->count), same = true, meet = false;
  FOR_EACH_POINT (at, a->rank, a->sizes)
    in_a[cell_at(m, a, at) - a->storage->cells] = true;
  FOR_EACH_POINT (at, a->rank, a->sizes) {
    meet |= in_a[cell_at(m, b, at) - a->storage->cells];
    same &= cell_at(m, a, at) == cell_at(m, b, at);
  }
  return meet && !same;
}

void view_copy(Machine *m, const View *from, const View *to) {
  EXPECT(m,
         from->rank == to->rank &&
             memcmp(from->sizes, to->sizes, (size_t)to->rank * sizeof *to->sizes) == 0,
         "copies between different shapes");
  EXPECT(m, !partly_overlap(m, from, to), "copies between views that partly overlap");
  FOR_EACH_POINT (at, from->rank, from->sizes)
    view_store(m, to, at, view_load(m, from, at));
}
