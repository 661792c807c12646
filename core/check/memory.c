// Storage and views, and every check on an access.
#include "core/check/machine.h"
#include "core/ir/layout.h"
#include "core/ir/spelling.h"

// Each buffer has a range of addresses of this many bits to itself.
enum { RANGE_BITS = 28 };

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

// Allocations

// As MLIR's lowering to LLVM lays it out. A buffer is two pointers, an offset, sizes and strides.
int64_t element_bytes(const Type *element) {
  if (type_is_memref(element))
    return element->rank == UNRANKED ? 16 : 8 * (3 + 2 * element->rank);
  int64_t bytes = 1;
  while (8 * bytes < (element->width ? element->width : 64))
    bytes *= 2;
  return bytes;
}

static void assign_address(Machine *m, Storage *storage) {
  uint32_t range = m->addresses.count;
  if (storage->home == HOME_HEAP && m->free_addresses.count)
    m->addresses.items[range = VEC_POP(&m->free_addresses)] = storage;
  else
    VEC_PUSH(m->arena, &m->addresses, storage);
  storage->address = (int64_t)(range + 1) << RANGE_BITS;
}

static Storage *storage_new(Machine *m, Home home, const Type *element, int64_t count) {
  EXPECT(m, element->kind != TYPE_VECTOR && element->kind != TYPE_COMPLEX,
         "has elements that cannot be interpreted");
  EXPECT(m, count >= 0 && count <= MAX_CELLS, "has a size that is negative or too large");
  Storage *storage = ARENA_NEW(m->arena, Storage);
  *storage = (Storage){home, .allocated_by = m->op, .cell_bytes = element_bytes(element),
                       .count = count, .cells = ARENA_ARRAY(m->arena, Cell, (size_t)count)};
  if (home == HOME_VALUE)
    return storage;
  VEC_PUSH(m->arena, &m->buffers, storage);
  assign_address(m, storage);
  if (home == HOME_STACK)
    VEC_PUSH(m->arena, &m->frame->stack, storage);
  if (home == HOME_HEAP) {
    m->observed.allocations++;
    m->live_bytes += storage->heap_bytes = (uint64_t)(count * storage->cell_bytes);
    if (m->live_bytes > m->observed.peak_bytes)
      m->observed.peak_bytes = m->live_bytes;
  }
  return storage;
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
    EXPECT(m, sizes[dim] >= 0 && count >= 0, "has a size that is negative or too large");
    view->sizes[dim] = sizes[dim];
    view->strides[dim] = layout && layout->ints[dim] != DYNAMIC ? layout->ints[dim] : count;
    count = sizes[dim] && count ? size_add(count, size_multiply(sizes[dim] - 1, view->strides[dim]))
                                : 0;
  }
  view->storage = storage_new(m, home, type->element, size_add(count, view->offset));
  return view;
}

View *view_of_constant(Machine *m, Home home, const Attr *dense) {
  EXPECT(m, dense->kind == ATTR_DENSE, "has a constant that is not dense");
  View *view = view_new(m, home, dense->type, dense->type->rank, dense->type->shape);
  const Attr *const *elements = m->rules->host->dense_elements(m->ctx, dense, MAX_CELLS);
  EXPECT(m, elements && dense->type->element->kind != TYPE_FLOAT,
         "has a constant that cannot be interpreted");
  for (int64_t i = 0; i < view->storage->count; i++)
    view->storage->cells[i].datum = known(elements[i]->value);
  return view;
}

View *view_clone(Machine *m, Home home, const Type *type, const View *view) {
  View *clone = view_new(m, home, type, view->rank, view->sizes);
  view_copy(m, view, clone);
  return clone;
}

const View *new_result(Machine *m, const Op *op, Home home, uint32_t next) {
  const Type *type = op->results->type;
  int64_t sizes[MAX_RANK] = {0};
  for (int32_t dim = 0; dim < type->rank && dim < MAX_RANK; dim++)
    sizes[dim] = type->shape[dim] == DYNAMIC ? int_operand(m, op, next++) : type->shape[dim];
  const View *view = view_new(m, home, type, type->rank, sizes);
  give(m, op, view);
  return view;
}

const View *destination(Machine *m, const Op *op, uint32_t operand) {
  const Type *type = op_operand_type(op, operand);
  const View *view = view_operand(m, op, operand);
  return type_is_tensor(type) ? view_clone(m, HOME_VALUE, type, view) : view;
}

// Any view of an allocation frees it, as the descriptor keeps the allocated pointer.
void view_free(Machine *m, const View *view) {
  Storage *storage = view->storage;
  EXPECT(m, storage->home == HOME_HEAP, "frees what is not a heap allocation");
  EXPECT(m, !storage->freed, "frees a buffer twice");
  storage->freed = true;
  m->live_bytes -= storage->heap_bytes;
  if (m->reuses_addresses)
    VEC_PUSH(m->arena, &m->free_addresses, (uint32_t)(storage->address >> RANGE_BITS) - 1);
}

void release_stack(Machine *m, uint32_t kept) {
  while (m->frame->stack.count > kept)
    VEC_POP(&m->frame->stack)->freed = true;
}

void count_leaks(Machine *m) {
  VEC(Storage *) reached = {0};
  for (uint32_t i = 0; i < m->buffers.count; i++)
    if (m->buffers.items[i]->held || m->buffers.items[i]->home == HOME_GLOBAL)
      VEC_PUSH(m->arena, &reached, m->buffers.items[i]);
  while (reached.count) {
    const Storage *holder = VEC_POP(&reached);
    for (int64_t i = 0; i < holder->count && !holder->freed; i++) {
      const View *view = holder->cells[i].datum.view;
      if (!view || view->storage->held)
        continue;
      view->storage->held = true;
      VEC_PUSH(m->arena, &reached, view->storage);
    }
  }
  for (uint32_t i = m->buffers.count; i-- > 0;) {
    const Storage *storage = m->buffers.items[i];
    if (storage->home != HOME_HEAP || storage->freed || storage->held)
      continue;
    m->observed.leaks++;
    m->observed.first_leak = storage->allocated_by;
  }
}

// Views

int64_t view_address(const View *view) {
  return view->storage->address + view->base * view->storage->cell_bytes;
}

View *view_of_address(Machine *m, int64_t address, const Type *element) {
  int64_t range = (address >> RANGE_BITS) - 1, bytes = element_bytes(element);
  EXPECT(m, range >= 0 && range < m->addresses.count, "uses an address that no buffer has");
  Storage *storage = m->addresses.items[range];
  int64_t offset = address - storage->address, cell = storage->cell_bytes;
  EXPECT(m, offset % cell == 0 && (bytes == cell || cell == 1),
         "is interpreted only on whole elements");
  return view_alias(m, &(View){storage, offset / cell, bytes / cell});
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

// Accesses

Cell *view_cell(Machine *m, const View *view, const int64_t *at) {
  EXPECT(m, !view->storage->freed, "uses a buffer after it was freed");
  for (int32_t dim = 0; dim < view->rank; dim++)
    EXPECT(m, at[dim] >= 0 && at[dim] < view->sizes[dim], "goes out of bounds");
  int64_t index = view->base + view->scale * offset_of(view, at);
  EXPECT(m, index >= 0 && index + view->scale <= view->storage->count,
         "goes out of bounds of the allocation");
  return &view->storage->cells[index];
}

// An element of a view of bytes lies in several cells, lowest byte first, so views that overlap
// spoil each other's values as they would on a machine. The bytes of a buffer are numbered, so that
// a load can tell whether it is still whole.
static Datum byte_of(Datum element, int64_t byte) {
  if (element.view)
    return (Datum){{byte, false}, element.view};
  return (Datum){
      {byte < 8 ? (element.number.value >> 8 * byte) & 0xFF : 0, element.number.defined}};
}

static Datum joined_bytes(const Cell *cells, int64_t count) {
  Datum element = {{0, true}, cells->datum.view};
  uint64_t bits = 0;
  for (int64_t byte = 0; byte < count; byte++) {
    Datum part = cells[byte].datum;
    element.number.defined &= part.number.defined;
    if (part.view != element.view || part.number.value != byte)
      element.view = NULL;
    if (byte < 8)
      bits |= ((uint64_t)part.number.value & 0xFF) << 8 * byte;
  }
  element.number.value = (int64_t)bits;
  return element;
}

Datum view_load(Machine *m, const View *view, const int64_t *at) {
  Cell *cells = view_cell(m, view, at);
  for (int64_t i = 0; i < view->scale; i++)
    if (!note_read(m, &cells[i]))
      return (Datum){0};
  return view->scale == 1 ? cells->datum : joined_bytes(cells, view->scale);
}

void view_store(Machine *m, const View *view, const int64_t *at, Datum datum) {
  Cell *cells = view_cell(m, view, at);
  EXPECT(m, !view->storage->constant, "writes to a constant");
  EXPECT(m, !view->lent_to || !view->lent_to->running, "writes to a read-only argument");
  for (int64_t i = 0; i < view->scale; i++) {
    note_write(m, &cells[i]);
    cells[i].datum = view->scale == 1 ? datum : byte_of(datum, i);
  }
}

void view_fill(Machine *m, const View *view, Datum datum) {
  FOR_EACH_POINT (at, view->rank, view->sizes)
    view_store(m, view, at, datum);
}

static bool partly_overlap(Machine *m, const View *a, const View *b) {
  if (a->storage != b->storage)
    return false;
  const Cell *cells = a->storage->cells;
  ArenaMark mark = arena_mark(m->arena);
  bool *in_a = ARENA_ARRAY(m->arena, bool, (size_t)a->storage->count), same = true, meet = false;
  FOR_EACH_POINT (at, a->rank, a->sizes)
    memset(&in_a[view_cell(m, a, at) - cells], true, (size_t)a->scale);
  FOR_EACH_POINT (at, a->rank, a->sizes) {
    meet |= memchr(&in_a[view_cell(m, b, at) - cells], true, (size_t)b->scale) != NULL;
    same &= view_cell(m, a, at) == view_cell(m, b, at);
  }
  arena_rewind(m->arena, mark);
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
