#include "core/bufferize/box.h"
#include "core/bufferize/model.h"

// Longer paths start again from a root of their own, and deeper index arithmetic is not compared.
enum { WINDOW_DEPTH = 32, INDEX_DEPTH = 8, SWEEPS = 8 };

// What is said of a slice up to this rank fits on the stack.
enum { USUAL_RANK = 6 };

typedef struct Key {
  int64_t constant;
  const void *name; // NULL for a constant.
} Key;

struct WindowFinder {
  Unit *unit;
  Context *ctx;
  HashSet windows, computations;
  const void **names; // By value id.
  PtrMap linears;     // By value.
  unsigned linear_depth;
};

Window *window_root(Context *ctx, WindowKind kind, Time birth) {
  Window *window = ARENA_NEW(&ctx->scratch, Window);
  *window = (Window){.kind = kind, .root = window, .whole = window, .birth = birth};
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

static Key size_key(WindowFinder *finder, const Tensor *tensor, int64_t dim) {
  if (tensor->type->shape[dim] != DYNAMIC)
    return (Key){tensor->type->shape[dim]};
  // Tensors that share a window have one rank, unless one of them is unranked and so never asks.
  Window *window = (Window *)tensor->window;
  if (window->type->rank != tensor->type->rank)
    return (Key){0, ARENA_NEW(&finder->ctx->scratch, char)};
  if (!window->size_names)
    window->size_names = ARENA_ARRAY(&finder->ctx->scratch, char, (size_t)tensor->type->rank);
  return (Key){0, &window->size_names[dim]};
}

typedef struct Computation {
  const Op *op;
  Key operands[];
} Computation;

static bool same_computation(const void *item, const void *key) {
  const Computation *a = item, *b = key;
  return a->op->info == b->op->info && a->op->properties == b->op->properties &&
         a->op->results->type == b->op->results->type &&
         a->op->operand_count == b->op->operand_count &&
         memcmp(a->operands, b->operands, a->op->operand_count * sizeof(Key)) == 0;
}

static bool is_scalar_function(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_shaped(op_operand_type(op, i)))
      return false;
  return op_has(op, OP_PURE) && op->result_count == 1 && op->region_count == 0;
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
  const BufferModel *model = op->info->row->buffers;
  if (model && (model->traits & MODEL_GIVES_SIZE) &&
      value_constant_int(op_operand(op, 1), &number)) {
    const Tensor *tensor = unit_tensor(finder->unit, op_operand(op, 0));
    if (tensor && tensor->window && number >= 0 && number < tensor->type->rank)
      return size_key(finder, tensor, number);
  }
  *name = value;
  if (is_scalar_function(op)) {
    size_t bytes = op->operand_count * sizeof(Key);
    Computation *computation = arena_alloc(&finder->ctx->scratch, 1, sizeof(Computation) + bytes);
    computation->op = op;
    for (uint32_t i = 0; i < op->operand_count; i++)
      computation->operands[i] = value_key(finder, op_operand(op, i), depth + 1);
    uint64_t hash = hash_pointer(hash_pointer(0, op->info), op->properties);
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
    const Timeline *timeline = &finder->unit->timeline;
    Time birth = value->op ? timeline->ops[value->op->id].end
                           : timeline->blocks[value_block(value)->id].interval.start;
    linear = (Linear){0, 1, birth, {{key.name, 1}}};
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

bool windows_disjoint(WindowFinder *finder, const Window *a, const Window *b, Time stable) {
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

static const Window *reshaped(WindowFinder *finder, const Window *source, const Type *type) {
  Window child = {.kind = WINDOW_RESHAPE, .parent = source->whole, .type = type};
  if (!type_has_static_shape(type))
    return new_child(finder, child);
  if (type_same_shape(child.parent->type, type))
    return child.parent;
  return shared_child(finder, child, type->shape, (size_t)type->rank * sizeof(int64_t));
}

static const Window *sliced(WindowFinder *finder, const Tensor *tensor, const Slice *slice) {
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
    Key size = keys[rank + dim], all = size_key(finder, tensor, dim);
    is_all &=
        is_constant(keys[dim], 0) && is_constant(keys[2 * rank + dim], 1) && same_key(size, all);
  }
  if (is_all)
    return tensor->window;
  Window child = {.kind = WINDOW_SLICE,
                  .parent = tensor->window,
                  .keys = keys,
                  .slice = slice,
                  .is_fixed = is_fixed};
  Window *window = shared_child(finder, child, keys, key_bytes(slice));
  if (!window->type) {
    window->keys = arena_copy(arena, keys, key_bytes(slice));
    window->type =
        type_tensor(finder->ctx, (int32_t)rank, index_constants(finder->ctx, slice->sizes, rank),
                    tensor->type->element);
  }
  return window;
}

static const Window *access_window(WindowFinder *finder, Access *access) {
  access->window =
      access->slice ? sliced(finder, access->tensor, access->slice) : access->tensor->window;
  return access->window;
}

static const Window *own_root(WindowFinder *finder, const Tensor *tensor, WindowKind kind,
                              Time birth) {
  Window *window = window_root(finder->ctx, kind, birth);
  window->type = tensor->type;
  return window;
}

// What all sources agree on, or NULL. Until a loop is seen to drift, its way back is ignored.
static const Window *agreed_window(const Tensor *tensor) {
  const Window *agreed = NULL;
  for (const Access *source = tensor->sources; source; source = source->next_source) {
    if (source->flags & ACCESS_REPEATS)
      continue;
    if (agreed && source->tensor->window != agreed)
      return NULL;
    agreed = source->tensor->window;
  }
  return tensor->drifts ? NULL : agreed;
}

static const Window *window_of(WindowFinder *finder, const Tensor *tensor) {
  const Window *window = NULL;
  switch (tensor->definition) {
  case DEFINED_FRESH:
    return own_root(finder, tensor, WINDOW_BUFFER, tensor->time);
  case DEFINED_OUTSIDE:
    return own_root(finder, tensor, WINDOW_BUFFER, 0);
  case DEFINED_TWIN:
    return tensor->twin->window;
  case DEFINED_SAME:
    return tensor->sources->tensor->window;
  case DEFINED_PASSED:
    return tensor->passed->tensor->window;
  case DEFINED_RESHAPED:
    window = reshaped(finder, tensor->sources->tensor->window, tensor->type);
    break;
  case DEFINED_SLICED:
    window = access_window(finder, tensor->sources);
    if (tensor->type->rank != tensor->sources->tensor->type->rank)
      window = reshaped(finder, window, tensor->type);
    break;
  case DEFINED_JOINED:
    window = agreed_window(tensor);
    break;
  case DEFINED_UNKNOWN:
    break;
  }
  return window && window->depth < WINDOW_DEPTH
             ? window
             : own_root(finder, tensor, WINDOW_ANY, tensor->time);
}

// Marks the loops that come back with another window, and tells whether there were any.
static bool find_drift(Unit *unit, bool give_up) {
  if (!(unit->all_flags & ACCESS_REPEATS))
    return false;
  bool found = false;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    Tensor *carried = access->target;
    if ((access->flags & ACCESS_REPEATS) && !carried->drifts &&
        (give_up || access->tensor->window != carried->window))
      found = carried->drifts = true;
  }
  return found;
}

void unit_find_windows(Unit *unit) {
  Context *ctx = unit->ctx;
  WindowFinder *finder = unit->windows = ARENA_NEW(&ctx->scratch, WindowFinder);
  unsigned sweep = 0;
  do {
    *finder = (WindowFinder){.unit = unit, .ctx = ctx};
    finder->names = ARENA_ARRAY(&ctx->scratch, const void *, unit->timeline.counts.values);
    SWEEP (i, &ctx->guard, unit->tensors)
      unit->tensors.items[i]->window = window_of(finder, unit->tensors.items[i]);
  } while (find_drift(unit, ++sweep == SWEEPS));
  SWEEP (i, &ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (!access->target || access->target->definition != DEFINED_SLICED)
      access_window(finder, access);
  }
}
