#include "core/analysis/slices.h"

#include "core/analysis/box.h"
#include "core/ir/effects.h"

// Deeper index arithmetic is not compared.
enum { INDEX_DEPTH = 8 };

// What is said of a slice up to this rank fits on the stack.
enum { USUAL_RANK = 6 };

typedef struct Key {
  int64_t constant;
  const void *name; // NULL for a constant.
} Key;

struct WindowFinder {
  Context *ctx;
  const Order *order;
  WindowOfValue *window_of;
  const void *data;
  HashSet windows, computations;
  const void **names; // By value id.
  PtrMap linears;     // By value.
  unsigned linear_depth;
};

WindowFinder *window_finder(const Order *order, WindowOfValue *window_of, const void *data) {
  Arena *scratch = &order->ctx->scratch;
  WindowFinder *finder = ARENA_NEW(scratch, WindowFinder);
  *finder = (WindowFinder){order->ctx, order, window_of, data,
                           .names = ARENA_ARRAY(scratch, const void *, order->counts.values)};
  return finder;
}

Window *window_root(Context *ctx, WindowKind kind, Position birth, const Type *type) {
  Window *window = ARENA_NEW(&ctx->scratch, Window);
  *window = (Window){.kind = kind, .root = window, .whole = window, .type = type, .birth = birth};
  return window;
}

static const Window *ancestor_at(const Window *window, uint32_t depth) {
  while (window->depth > depth)
    window = window->parent;
  return window;
}

bool window_within(const Window *inner, const Window *outer) {
  return ancestor_at(inner, outer->whole->depth) == outer->whole;
}

static bool same_key(Key a, Key b) {
  return a.name == b.name && a.constant == b.constant;
}

static bool is_constant(Key key, int64_t constant) {
  return same_key(key, (Key){constant});
}

bool windows_aligned(const Window *a, const Window *b) {
  a = a->whole;
  b = b->whole;
  if (a == b || a->kind != WINDOW_SLICE || b->kind != WINDOW_SLICE)
    return a == b;
  uint32_t rank = a->slice->rank;
  for (uint32_t dim = 0; a->parent == b->parent && rank == b->slice->rank; dim++) {
    if (dim == rank)
      return true;
    const Key *x = &a->keys[dim], *y = &b->keys[dim];
    if (!same_key(x[rank], y[rank]) ||
        !(is_constant(x[rank], 1) || (same_key(*x, *y) && same_key(x[2 * rank], y[2 * rank]))))
      break;
  }
  return false;
}

static Key size_key(WindowFinder *finder, const Window *of, const Type *type, int64_t dim) {
  if (type->shape[dim] != DYNAMIC)
    return (Key){type->shape[dim]};
  // Values that share a window have one rank, unless one of them is unranked and so never asks.
  Window *window = (Window *)of;
  if (window->type->rank != type->rank)
    return (Key){0, ARENA_NEW(&finder->ctx->scratch, char)};
  if (!window->size_names)
    window->size_names = ARENA_ARRAY(&finder->ctx->scratch, char, (size_t)type->rank);
  return (Key){0, &window->size_names[dim]};
}

typedef struct Computation {
  const Op *op;
  Key operands[];
} Computation;

// With no operands, an op such as linalg.index means something else in each payload.
static const Block *scope_of(const Op *op) {
  return op->operand_count ? NULL : op->block;
}

static bool same_computation(const void *item, const void *key) {
  const Computation *a = item, *b = key;
  return a->op->info == b->op->info && a->op->properties == b->op->properties &&
         a->op->attributes == b->op->attributes && a->op->results->type == b->op->results->type &&
         a->op->operand_count == b->op->operand_count && scope_of(a->op) == scope_of(b->op) &&
         memcmp(a->operands, b->operands, a->op->operand_count * sizeof(Key)) == 0;
}

static bool is_scalar_function(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (type_is_shaped(type) || type_is_buffer(type) || type_is_tensor_like(type))
      return false;
  }
  return op->result_count == 1 && op->region_count == 0 && !op_own_effects(op);
}

// Tiling repeats the arithmetic for an offset, so equal computations get one name.
static Key value_key(WindowFinder *finder, const Value *value, unsigned depth) {
  int64_t number = 0;
  if (value_constant_int(value, &number))
    return (Key){number};
  const Op *op = value->op;
  const void **name = &finder->names[value->id];
  if (*name || !op || depth == INDEX_DEPTH)
    return (Key){0, *name ? *name : value};
  const Window *measured =
      op_measured_dim(op) < 0 ? NULL : finder->window_of(finder->data, op_operand(op, 0));
  if (measured)
    return size_key(finder, measured, op_operand_type(op, 0), op_measured_dim(op));
  *name = value;
  if (is_scalar_function(op)) {
    size_t bytes = op->operand_count * sizeof(Key);
    Computation *computation = arena_alloc(&finder->ctx->scratch, 1, sizeof(Computation) + bytes);
    computation->op = op;
    for (uint32_t i = 0; i < op->operand_count; i++)
      computation->operands[i] = value_key(finder, op_operand(op, i), depth + 1);
    uint64_t hash =
        hash_pointer(hash_pointer(hash_pointer(0, op->info), op->properties), scope_of(op));
    hash = hash_bytes(hash, computation->operands, bytes);
    const Computation *known =
        hash_set_find(&finder->computations, hash, same_computation, computation);
    if (!known)
      hash_set_add(&finder->ctx->scratch, &finder->computations, hash, computation);
    *name = known ? known : computation;
  }
  return (Key){0, *name};
}

// What is not linear is an unknown of its own.
static Linear linear_of(void *data, const Value *value) {
  WindowFinder *finder = data;
  const Linear *known = ptr_map_get(&finder->linears, value);
  if (known)
    return *known;
  Key key = value_key(finder, value, 0);
  if (!key.name)
    return (Linear){key.constant};
  Linear linear = {DYNAMIC};
  if (value->op && finder->linear_depth < INDEX_DEPTH) {
    finder->linear_depth++;
    linear = linear_of_op(value->op, linear_of, finder);
    finder->linear_depth--;
  }
  if (linear.constant == DYNAMIC) {
    linear = (Linear){0, 1, value_position(finder->order, value), {{key.name, 1}}};
  }
  Arena *arena = &finder->ctx->scratch;
  *ptr_map_slot(arena, &finder->linears, value) = arena_copy(arena, &linear, sizeof linear);
  return linear;
}

// NULL unless the window is a slice. Few slices are ever compared, so boxes are made on demand.
static const Box *box_of(WindowFinder *finder, const Window *window) {
  if (window->box || window->kind != WINDOW_SLICE)
    return window->box;
  box_of(finder, window->parent->whole);
  const Slice *slice = window->slice;
  const Index *indices[] = {slice->offsets, slice->sizes, slice->strides};
  Linear room[3 * USUAL_RANK];
  size_t count = 3 * (size_t)slice->rank;
  Linear *parts =
      count <= COUNT_OF(room) ? room : ARENA_ARRAY(&finder->ctx->scratch, Linear, count);
  for (size_t i = 0; i < count; i++) {
    Index index = indices[i / slice->rank][i % slice->rank];
    parts[i] = index.value ? linear_of(finder, index.value) : (Linear){index.constant};
  }
  return ((Window *)window)->box = box_of_slice(finder->ctx, window->parent, slice->rank, parts);
}

static bool roots_disjoint(const Window *a, const Window *b) {
  if (a->kind == b->kind)
    return a->kind == WINDOW_BUFFER || (a->siblings && a->siblings == b->siblings);
  // A buffer that is allocated after a tensor was defined cannot be that tensor's.
  return a->kind == WINDOW_BUFFER ? a->birth > b->birth : b->birth > a->birth;
}

// The narrowest box around `window` whose base is no deeper than `common`, if there is one below
// it.
static const Box *box_under(WindowFinder *finder, const Window *window, const Window *common) {
  for (; window != common; window = window->parent)
    if (box_of(finder, window) && window->box->base->depth <= common->depth)
      return window->box;
  return NULL;
}

bool windows_disjoint(WindowFinder *finder, const Window *a, const Window *b, Position stable) {
  if (a->root != b->root)
    return roots_disjoint(a->root, b->root);
  const Window *common = ancestor_at(a, b->depth);
  for (const Window *other = ancestor_at(b, a->depth); common != other; other = other->parent)
    common = common->parent;
  if (common == a || common == b)
    return false;
  const Box *first = box_under(finder, a, common), *second = box_under(finder, b, common);
  return first && second && boxes_disjoint(first, second, stable);
}

static size_t key_bytes(const Slice *slice) {
  return sizeof(Key) * 3 * slice->rank;
}

static bool same_window(const void *item, const void *key) {
  const Window *a = item, *b = key;
  if (a->parent != b->parent || a->kind != b->kind)
    return false;
  if (a->kind != WINDOW_SLICE)
    return type_same_shape(a->type, b->type);
  return a->slice->rank == b->slice->rank && memcmp(a->keys, b->keys, key_bytes(a->slice)) == 0;
}

static Window *new_child(WindowFinder *finder, Window child) {
  Window *window = arena_copy(&finder->ctx->scratch, &child, sizeof child);
  window->root = child.parent->root;
  window->depth = child.parent->depth + 1;
  window->whole = child.kind == WINDOW_RESHAPE ? child.parent : window;
  return window;
}

static Window *shared_child(WindowFinder *finder, Window child, const void *bytes, size_t length) {
  uint64_t hash = hash_bytes(hash_pointer(0, child.parent), bytes, length);
  Window *window = hash_set_find(&finder->windows, hash, same_window, &child);
  if (!window) {
    window = new_child(finder, child);
    hash_set_add(&finder->ctx->scratch, &finder->windows, hash, window);
  }
  return window;
}

const Window *window_reshaped(WindowFinder *finder, const Window *source, const Type *type) {
  Window child = {.kind = WINDOW_RESHAPE, .parent = source->whole, .type = type};
  if (!type_has_static_shape(type))
    return new_child(finder, child);
  if (type_same_shape(child.parent->type, type))
    return child.parent;
  return shared_child(finder, child, type->shape, (size_t)type->rank * sizeof(int64_t));
}

const Window *window_sliced(WindowFinder *finder, const Window *parent, const Type *type,
                            const Slice *slice) {
  uint32_t rank = slice->rank;
  const Index *parts[] = {slice->offsets, slice->sizes, slice->strides};
  Arena *arena = &finder->ctx->scratch;
  Key room[3 * USUAL_RANK];
  Key *keys = rank <= USUAL_RANK ? room : arena_alloc_raw(arena, key_bytes(slice));
  bool is_fixed = true, is_all = true;
  for (uint32_t dim = 0; dim < rank; dim++) {
    for (uint32_t part = 0; part < 3; part++) {
      Index index = parts[part][dim];
      Key key = index.value ? value_key(finder, index.value, 0) : (Key){index.constant};
      keys[part * rank + dim] = key;
      is_fixed &= !key.name;
    }
    Key size = keys[rank + dim], all = size_key(finder, parent, type, dim);
    is_all &=
        is_constant(keys[dim], 0) && is_constant(keys[2 * rank + dim], 1) && same_key(size, all);
  }
  if (is_all)
    return parent;
  Window child = {
      .kind = WINDOW_SLICE, .parent = parent, .keys = keys, .slice = slice, .is_fixed = is_fixed};
  Window *window = shared_child(finder, child, keys, key_bytes(slice));
  if (!window->type) {
    window->keys = arena_copy(arena, keys, key_bytes(slice));
    window->type = type_tensor(finder->ctx, (int32_t)rank,
                               index_constants(finder->ctx, slice->sizes, rank), type->element);
  }
  return window;
}

bool slice_may_repeat(const Slice *slice) {
  for (uint32_t dim = 0; dim < slice->rank; dim++) {
    int64_t size = slice->sizes[dim].constant, stride = slice->strides[dim].constant;
    if (slice->strides[dim].value && !value_constant_int(slice->strides[dim].value, &stride))
      stride = 0;
    if (stride == 0 && (size == DYNAMIC || size > 1))
      return true;
  }
  return false;
}
