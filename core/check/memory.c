// Allocations and views.
#include "core/check/machine.h"
#include "core/ir/layout.h"
#include "core/ir/spelling.h"

// Each buffer has a range of addresses of this many bits to itself.
enum { RANGE_BITS = 39, MOST_BUFFERS = 1 << 23 };
enum { MOST_ELEMENT_BYTES = 1 << 12 };

static uint32_t range_of(const Storage *storage) {
  return (uint32_t)(storage->address >> RANGE_BITS) - 1;
}

int64_t point_count(int32_t rank, const int64_t *sizes) {
  int64_t count = 1;
  for (int32_t dim = 0; dim < rank; dim++)
    count = sizes[dim] && count ? size_multiply(count, sizes[dim]) : 0;
  return count < 0 ? INT64_MAX : count;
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
// A vector is an array of rows, whose bits are packed and then padded to a power of two.
int64_t element_bytes(const Type *element) {
  if (type_is_memref(element))
    return element->rank == UNRANKED ? 16 : 8 * (3 + 2 * element->rank);
  if (element->kind == TYPE_COMPLEX)
    return 2 * element_bytes(element->element);
  int32_t rank = element->kind == TYPE_VECTOR ? element->rank : 0;
  uint32_t width = type_element_or_self(element)->width;
  int64_t bytes = 1,
          bits =
              point_count(2, (int64_t[]){width ? width : 64, rank ? element->shape[rank - 1] : 1});
  while (8 * bytes < bits && bytes < MOST_ELEMENT_BYTES)
    bytes *= 2;
  bytes = point_count(2, (int64_t[]){bytes, rank ? point_count(rank - 1, element->shape) : 1});
  return bytes > 0 && bytes < MOST_ELEMENT_BYTES ? bytes : MOST_ELEMENT_BYTES;
}

static void assign_address(Machine *m, Storage *storage) {
  uint32_t range = m->addresses.count;
  SUPPORT(m, range < MOST_BUFFERS, "allocates too many buffers to interpret");
  if (storage->home == HOME_HEAP && m->free_addresses.count)
    m->addresses.items[range = VEC_POP(&m->free_addresses)] = storage;
  else
    VEC_PUSH(m->arena, &m->addresses, storage);
  storage->address = (int64_t)(range + 1) << RANGE_BITS;
}

static Storage *storage_new(Machine *m, Home home, const Type *element, int64_t count) {
  int64_t cell_bytes = element_bytes(element);
  SUPPORT(m, count >= 0 && count <= MAX_EXTENT / cell_bytes && cell_bytes < MOST_ELEMENT_BYTES,
          "has a size or a layout that cannot be interpreted");
  Storage *storage = ARENA_NEW(m->arena, Storage);
  *storage = (Storage){home, .allocated_by = m->op, .cell_bytes = cell_bytes, .count = count};
  if (home == HOME_VALUE)
    return storage;
  VEC_PUSH(m->arena, &m->buffers, storage);
  assign_address(m, storage);
  if (home == HOME_STACK)
    VEC_PUSH(m->arena, &m->frame->stack, storage);
  if (home == HOME_HEAP) {
    m->observed->allocations++;
    m->live_bytes += storage->heap_bytes = (uint64_t)(count * storage->cell_bytes);
    if (m->live_bytes > m->observed->peak_bytes)
      m->observed->peak_bytes = m->live_bytes;
  }
  return storage;
}

View *view_alias(Machine *m, const View *view) {
  return arena_copy(m->arena, view, sizeof *view);
}

// Rows follow each other, except where the layout of a memref says otherwise.
View *view_new(Machine *m, Home home, const Type *type, int32_t rank, const int64_t *sizes) {
  SUPPORT(m, type_is_shaped(type) && rank >= 0 && rank <= MAX_RANK && !type->scalable,
          "has a shape that cannot be interpreted");
  const Attr *layout = type->layout ? memref_strides(m->ctx, type) : NULL;
  View *view = view_alias(m, &(View){.scale = 1, .rank = rank});
  view->offset = layout && layout->value != DYNAMIC ? layout->value : 0;
  int64_t count = 1;
  for (int32_t dim = rank; dim-- > 0;) {
    EXPECT(m, sizes[dim] >= 0, "has a size that is negative");
    SUPPORT(m, count >= 0 && sizes[dim] <= MAX_EXTENT,
            "has a size or a layout that cannot be interpreted");
    view->sizes[dim] = sizes[dim];
    view->strides[dim] = layout && layout->ints[dim] != DYNAMIC ? layout->ints[dim] : count;
    count = sizes[dim] && count ? size_add(count, size_multiply(sizes[dim] - 1, view->strides[dim]))
                                : 0;
  }
  view->storage = storage_new(m, home, type->element, size_add(count, view->offset));
  return view;
}

// What is not decoded is opaque, and the same wherever its text is.
static Source source_of_constant(Machine *m, const Attr *value) {
  const Rules *rules = m->rules;
  const Type *element = value->type->element;
  int64_t count = type_element_count(value->type);
  const Attr *splat = rules->host->dense_splat(m->ctx, value);
  if (splat)
    return (Source){SOURCE_UNIFORM, {number_of_attr(splat)}};
  if (value->kind == ATTR_DENSE && rules->summarizes &&
      ptr_map_get(rules->opaque_constants, value)) {
    spare(m, count, 2);
    return (Source){SOURCE_OPAQUE, {opaque_number(mix(9, value->id))}, element};
  }
  const Attr *const *elements = NULL;
  if (value->kind == ATTR_DENSE) {
    spend_on_elements(m, size_multiply(count, 2));
    elements = rules->host->dense_elements(m->ctx, value, count);
  }
  if (!elements)
    return (Source){SOURCE_OPAQUE,
                    {opaque_number(hash_bytes(9, value->text.data, value->text.length))},
                    element};
  Datum *items = ARENA_ARRAY(m->arena, Datum, (size_t)count);
  for (int64_t i = 0; i < count; i++)
    items[i].number = number_of_attr(elements[i]);
  return (Source){SOURCE_ARRAY, .items = items, .count = count};
}

View *view_of_constant(Machine *m, Home home, const Attr *value) {
  const Type *type = value->type;
  SUPPORT(m, type && type_is_shaped(type) && type_has_static_shape(type),
          "has a constant that cannot be interpreted");
  View *view = view_new(m, home, type, type->rank, type->shape);
  Source *source = ptr_map_get(&m->constants, value);
  if (!source) {
    Source made = source_of_constant(m, value);
    source = *ptr_map_slot(m->arena, &m->constants, value) =
        arena_copy(m->arena, &made, sizeof made);
  }
  view_write(m, view, *source);
  return view;
}

// A large tensor that is cloned whole shares its layers, so an update of one tile costs only that.
View *view_clone(Machine *m, Home home, const Type *type, const View *view) {
  View *clone = view_new(m, home, type, view->rank, view->sizes), moved = *view;
  moved.storage = clone->storage;
  if (home == HOME_VALUE && view->storage->home == HOME_VALUE && view_count(view) > SMALL &&
      view->storage->count == clone->storage->count && views_coincide(&moved, clone)) {
    flush_cells(m, view->storage);
    clone->storage->layers = view->storage->layers;
  } else {
    view_copy(m, view, clone);
  }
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
  if (storage->home != HOME_HEAP)
    fail_with_note(m, "frees what is not a heap allocation", storage->allocated_by,
                   "it comes from here");
  if (storage->freed)
    fail_with_note(m, "frees a buffer twice", storage->freed_by, "first freed here");
  storage->freed_by = m->op;
  storage->freed = true;
  m->live_bytes -= storage->heap_bytes;
  if (m->reuses_addresses)
    VEC_PUSH(m->arena, &m->free_addresses, range_of(storage));
}

void release_stack(Machine *m, uint32_t kept) {
  while (m->frame->stack.count > kept)
    VEC_POP(&m->frame->stack)->freed = true;
}

typedef VEC(Storage *) StorageVec;

static void hold(Machine *m, StorageVec *reached, const View *view) {
  if (!view || view->storage->held)
    return;
  view->storage->held = true;
  VEC_PUSH(m->arena, reached, view->storage);
}

static void hold_contents(Machine *m, StorageVec *reached, const Storage *holder) {
  for (uint32_t i = 0; i < holder->pages.count; i++)
    for (int64_t cell = 0; cell < holder->pages.items[i]->count; cell++)
      hold(m, reached, holder->pages.items[i]->cells[cell].datum.view);
  if (holder->cell_bytes != 1 && holder->cell_bytes < 16) // No room for a buffer.
    return;
  for (const Layer *layer = holder->layers; layer; layer = layer->older) {
    spend(m, (uint64_t)layer->source->count / 16);
    hold(m, reached, layer->source->datum.view);
    for (int64_t i = 0; i < layer->source->count; i++)
      hold(m, reached, layer->source->items[i].view);
  }
}

// A collector's list is in use, but what only that leads to is garbage which it has missed.
static bool is_collectors_list(const Storage *storage) {
  return storage->home == HOME_GLOBAL && storage->allocated_by &&
         op_attribute(storage->allocated_by, "bufd.collector");
}

void count_leaks(Machine *m) {
  StorageVec reached = {0}, lists = {0};
  // No collector can tell a freed buffer that a global still holds from a new one at its address.
  bool *is_stale = ARENA_ARRAY(m->arena, bool, m->addresses.count);
  for (uint32_t i = 0; i < m->buffers.count; i++) {
    Storage *storage = m->buffers.items[i];
    if (is_collectors_list(storage))
      VEC_PUSH(m->arena, &lists, storage);
    else if (storage->held || storage->home == HOME_GLOBAL)
      VEC_PUSH(m->arena, &reached, storage);
  }
  for (uint32_t i = 0; i < lists.count; i++)
    hold_contents(m, &(StorageVec){0}, lists.items[i]);
  while (reached.count) {
    const Storage *holder = VEC_POP(&reached);
    if (!holder->freed)
      hold_contents(m, &reached, holder);
    else if (lists.count)
      is_stale[range_of(holder)] = true;
  }
  for (uint32_t i = m->buffers.count; i-- > 0;) {
    const Storage *storage = m->buffers.items[i];
    if (storage->home != HOME_HEAP || storage->freed || storage->held ||
        is_stale[range_of(storage)])
      continue;
    m->observed->leaks++;
    m->observed->first_leak = storage->allocated_by;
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
  SUPPORT(m, offset % cell == 0 && (bytes == cell || cell == 1),
          "is interpreted only on whole elements");
  return view_alias(m, &(View){storage, offset / cell, bytes / cell});
}

static bool is_within(int64_t value, int64_t limit) {
  return value >= -limit && value <= limit;
}

// The stride of a unit dimension places no element, so it may be anything.
void view_check_type(Machine *m, const View *view, const Type *type) {
  bool is_modest = is_within(view->offset, MAX_EXTENT);
  for (int32_t dim = 0; dim < view->rank; dim++) {
    EXPECT(m, view->sizes[dim] >= 0, "has a size that is negative");
    is_modest &= view->sizes[dim] <= MAX_EXTENT && is_within(view->strides[dim], MAX_EXTENT) &&
                 is_within(size_multiply(view->sizes[dim], view->strides[dim]), 4 * MAX_EXTENT);
  }
  SUPPORT(m, is_modest && view_count(view) <= MAX_EXTENT,
          "gives a view that is too large to interpret");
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

void view_check_live(Machine *m, const View *view) {
  const Storage *storage = view->storage;
  if (storage->freed)
    fail_with_note(m, "uses a buffer after it was freed",
                   storage->freed_by ? storage->freed_by : storage->allocated_by,
                   storage->freed_by ? "freed here" : "allocated here, in a scope that has ended");
}

void view_check_writable(Machine *m, const View *view) {
  if (view->storage->constant)
    fail_with_note(m, "writes to a constant", view->storage->allocated_by, "it comes from here");
  EXPECT(m, !is_lent(view), "writes to a read-only argument");
}

// From the last dimension back, each new one is cut from a run of evenly spaced elements.
View *view_reshaped(Machine *m, const View *view, int32_t rank, const int64_t *sizes) {
  SUPPORT(m, rank <= MAX_RANK, "has too many dimensions to interpret");
  int64_t count = view_count(view), run = 1, stride = 1;
  EXPECT(m, count == point_count(rank, sizes), "changes the number of elements");
  View *result = view_alias(m, view);
  result->rank = rank;
  for (int32_t dim = rank, old = view->rank; dim-- > 0;) {
    EXPECT(m, sizes[dim] >= 0, "has a size that is negative");
    while (count && run % sizes[dim]) {
      int64_t size = view->sizes[--old];
      stride = run == 1 && size > 1 ? view->strides[old] : stride;
      EXPECT(m, size == 1 || view->strides[old] == stride * run,
             "reshapes a view that is not contiguous");
      run *= size;
    }
    result->sizes[dim] = sizes[dim];
    result->strides[dim] = stride;
    run /= count ? sizes[dim] : 1;
    stride *= count ? sizes[dim] : 1;
  }
  return result;
}
