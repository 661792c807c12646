#include "core/analysis/slices.h"

#include "core/analysis/box.h"
#include "core/ir/effects.h"
#include "core/support/sweep.h"

// A window has ranges in this many of the bases above it.
enum { BASES_WITH_RANGES = 4 };

// What is said of a slice up to this rank fits on the stack.
enum { USUAL_RANK = 6 };

typedef struct Key {
  int64_t constant;
  const void *name; // Of what is added to that, or NULL.
} Key;

// The normal form of a scalar, which is built once for each value.
typedef struct Form {
  Linear linear;
  Key key;
} Form;

struct WindowFinder {
  Context *ctx;
  const Order *order;
  WindowOfValue *window_of;
  const void *data;
  HashSet windows, computations, axes;
  SumTable sums;
  Form **forms;           // By value id.
  VEC(Window *) children; // All but the roots, each after its parent.
  bool is_numbered;
};

WindowFinder *window_finder(const Order *order, WindowOfValue *window_of, const void *data) {
  Arena *scratch = &order->ctx->scratch;
  WindowFinder *finder = ARENA_NEW(scratch, WindowFinder);
  *finder = (WindowFinder){
      order->ctx,        order,
      window_of,         data,
      .sums = {scratch}, .forms = ARENA_ARRAY(scratch, Form *, order->counts.values)};
  return finder;
}

Window *window_root(Context *ctx, WindowKind kind, Position birth, const Type *type) {
  Window *window = ARENA_NEW(&ctx->scratch, Window);
  *window = (Window){
      .kind = kind, .root = window, .skip = window, .whole = window, .type = type, .birth = birth};
  return window;
}

static const Window *ancestor_at(const Window *window, uint32_t depth) {
  while (window->depth > depth)
    window = window->skip->depth >= depth ? window->skip : window->parent;
  return window;
}

// The two have one root.
static const Window *common_ancestor(const Window *a, const Window *b) {
  a = ancestor_at(a, b->depth);
  b = ancestor_at(b, a->depth);
  while (a != b) {
    bool skips = a->skip != b->skip;
    a = skips ? a->skip : a->parent;
    b = skips ? b->skip : b->parent;
  }
  return a;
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
  for (uint32_t i = 0; i < a->op->operand_count && i < b->op->operand_count; i++)
    if (op_operand_type(a->op, i) != op_operand_type(b->op, i))
      return false;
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

static Form form_of_unknown(WindowFinder *finder, const Value *value, Key key) {
  if (!key.name)
    return (Form){{key.constant}, key};
  return (Form){linear_unknown(&finder->sums, key.name, value_position(finder->order, value)), key};
}

// Of a constant, or of a value that find_forms has reached.
static Form known_form(const WindowFinder *finder, const Value *value) {
  int64_t number = 0;
  return value_constant_int(value, &number) ? (Form){{number}, {number}}
                                            : *finder->forms[value->id];
}

static Linear known_linear(void *finder, const Value *value) {
  return known_form(finder, value).linear;
}

static Key key_of_linear(const Linear *linear) {
  return (Key){linear->constant, linear_name(linear)};
}

// Tiling repeats the arithmetic for an offset, so equal computations get one name.
static Key key_of_computation(WindowFinder *finder, const Op *op) {
  size_t bytes = op->operand_count * sizeof(Key);
  Computation *computation = arena_alloc(&finder->ctx->scratch, 1, sizeof(Computation) + bytes);
  computation->op = op;
  for (uint32_t i = 0; i < op->operand_count; i++)
    computation->operands[i] = known_form(finder, op_operand(op, i)).key;
  uint64_t hash =
      hash_pointer(hash_pointer(hash_pointer(0, op->info), op->properties), scope_of(op));
  hash = hash_bytes(hash, computation->operands, bytes);
  const Computation *known =
      hash_set_find(&finder->computations, hash, same_computation, computation);
  if (!known)
    hash_set_add(&finder->ctx->scratch, &finder->computations, hash, computation);
  return (Key){0, known ? known : computation};
}

// What is not linear is an unknown of its own. So is a sum of narrow integers, which may wrap.
static Form form_of_function(WindowFinder *finder, const Op *op) {
  Linear linear = op->results->type->kind == TYPE_INDEX
                      ? linear_of_op(&finder->sums, op, known_linear, finder)
                      : (Linear){DYNAMIC};
  if (linear.constant != DYNAMIC)
    return (Form){linear, key_of_linear(&linear)};
  Form form = form_of_unknown(finder, op->results, key_of_computation(finder, op));
  form.linear.met_bound = linear.met_bound;
  return form;
}

static Key key_of_leaf(WindowFinder *finder, const Value *value) {
  const Op *op = value->op;
  const Window *measured =
      !op || op_measured_dim(op) < 0 ? NULL : finder->window_of(finder->data, op_operand(op, 0));
  return measured ? size_key(finder, measured, op_operand_type(op, 0), op_measured_dim(op))
                  : (Key){0, value};
}

// Operands first, and with no recursion, since each offset of a long program may be the last plus a
// constant. A value has no linear form while its operands are visited, which ends a cycle in a
// graph.
static void find_forms(WindowFinder *finder, const Value *start) {
  typedef struct Visit {
    const Value *value;
    bool has_operands;
  } Visit;
  Arena *arena = &finder->ctx->scratch;
  Visit room[32];
  VEC(Visit) pending = VEC_ON(room);
  VEC_PUSH(arena, &pending, (Visit){start});
  while (pending.count) {
    guard_poll(&finder->ctx->guard);
    Visit visit = VEC_POP(&pending);
    const Op *op = visit.value->op;
    Form **form = &finder->forms[visit.value->id];
    int64_t number = 0;
    if (visit.has_operands) {
      **form = form_of_function(finder, op);
    } else if (!*form && !value_constant_int(visit.value, &number)) {
      *form = ARENA_NEW(arena, Form);
      if (!op || !is_scalar_function(op)) {
        **form = form_of_unknown(finder, visit.value, key_of_leaf(finder, visit.value));
        continue;
      }
      **form = (Form){{DYNAMIC}, {0, visit.value}};
      VEC_PUSH(arena, &pending, (Visit){visit.value, true});
      for (uint32_t i = 0; i < op->operand_count; i++)
        VEC_PUSH(arena, &pending, (Visit){op_operand(op, i)});
    }
  }
}

static Key key_of_index(WindowFinder *finder, Index index) {
  if (!index.value)
    return (Key){index.constant};
  find_forms(finder, index.value);
  return known_form(finder, index.value).key;
}

static const Box *new_box(WindowFinder *finder, const Window *window) {
  const Slice *slice = window->slice;
  const Index *indices[] = {slice->offsets, slice->sizes, slice->strides};
  Linear room[3 * USUAL_RANK];
  size_t count = 3 * (size_t)slice->rank;
  Linear *parts =
      count <= COUNT_OF(room) ? room : ARENA_ARRAY(&finder->ctx->scratch, Linear, count);
  for (size_t i = 0; i < count; i++) {
    Index index = indices[i / slice->rank][i % slice->rank];
    parts[i] = index.value ? known_linear(finder, index.value) : (Linear){index.constant};
  }
  return box_of_slice(&finder->sums, window->parent, slice->rank, parts);
}

// For the window and all above it. Few slices are ever compared, so boxes are made on demand.
static void find_boxes(WindowFinder *finder, const Window *window) {
  Window *room[8];
  VEC(Window *) path = VEC_ON(room);
  for (; window->parent && !window->has_base_depth; window = window->parent)
    VEC_PUSH(&finder->ctx->scratch, &path, (Window *)window);
  while (path.count) {
    guard_poll(&finder->ctx->guard);
    Window *next = VEC_POP(&path);
    next->box = next->kind == WINDOW_SLICE ? new_box(finder, next) : NULL;
    next->base_depth = next->box ? next->box->base->depth : next->parent->base_depth;
    next->has_base_depth = true;
  }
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
  find_boxes(finder, window);
  while (window->base_depth > common->depth)
    window = window->skip->base_depth > common->depth ? window->skip : window->parent;
  return window->whole->depth > common->depth ? window->whole->box : NULL;
}

// The boxes that could tell two windows of one root apart, if there are any.
static bool find_rival_boxes(WindowFinder *finder, const Window *a, const Window *b,
                             const Box *boxes[2]) {
  const Window *common = common_ancestor(a, b);
  if (common == a || common == b)
    return false;
  boxes[0] = box_under(finder, a, common);
  boxes[1] = box_under(finder, b, common);
  return boxes[0] && boxes[1];
}

bool windows_disjoint(WindowFinder *finder, const Window *a, const Window *b, Position stable) {
  if (a->root != b->root)
    return roots_disjoint(a->root, b->root);
  const Box *boxes[2];
  return find_rival_boxes(finder, a, b, boxes) && boxes_disjoint(boxes[0], boxes[1], stable);
}

bool windows_met_bound(WindowFinder *finder, const Window *a, const Window *b) {
  const Box *boxes[2];
  return a->root == b->root && find_rival_boxes(finder, a, b, boxes) &&
         (box_met_bound(boxes[0]) || box_met_bound(boxes[1]));
}

// Ranges

typedef enum AxisKind {
  AXIS_BIRTH,   // When the buffer may have been allocated.
  AXIS_ROOT,    // Tells apart the buffer roots, or the siblings that are its owner.
  AXIS_SUBTREE, // Of a root. See window_subtree.
  AXIS_DIM,     // A position in a base, less the unknowns that are named.
  AXIS_RESIDUE, // The same, modulo a step.
} AxisKind;

typedef struct Axis {
  AxisKind kind;
  const void *owner, *unknowns;
  uint32_t dim;
  int64_t step;
  uint32_t number;
} Axis;

static bool same_axis(const void *item, const void *key) {
  const Axis *a = item, *b = key;
  return a->kind == b->kind && a->owner == b->owner && a->unknowns == b->unknowns &&
         a->dim == b->dim && a->step == b->step;
}

static uint32_t axis_number(WindowFinder *finder, Axis axis) {
  uint64_t hash = hash_pointer(hash_pointer(axis.kind, axis.owner), axis.unknowns);
  hash = hash_mix(hash_mix(hash, axis.dim), (uint64_t)axis.step);
  const Axis *known = hash_set_find(&finder->axes, hash, same_axis, &axis);
  if (known)
    return known->number;
  Arena *arena = &finder->ctx->scratch;
  axis.number = OWN_AXES + finder->axes.count;
  hash_set_add(arena, &finder->axes, hash, arena_copy(arena, &axis, sizeof axis));
  return axis.number;
}

// To leave one out only makes the window seem larger.
static void add_range(WindowFinder *finder, Ranges *ranges, Axis axis, int64_t low, int64_t high) {
  if (ranges->count < MOST_RANGES - OWN_AXES)
    ranges_add(ranges, axis_number(finder, axis), low, high);
}

static bool is_comparable(const Linear *linear, Position stable) {
  return linear->constant != DYNAMIC && (!linear->sum || linear->birth <= stable);
}

// Ends with different unknowns, as those of `[%i] [%n]`, each bound one side of an axis.
static void add_extent(WindowFinder *finder, Ranges *ranges, const Box *box, uint32_t dim,
                       Position stable) {
  const Extent *extent = &box->extents[dim];
  if (!is_comparable(&extent->first, stable))
    return;
  Key first = key_of_linear(&extent->first);
  if (extent->step > 1) {
    int64_t residue = first.constant % extent->step;
    residue += residue < 0 ? extent->step : 0;
    add_range(finder, ranges, (Axis){AXIS_RESIDUE, box->base, first.name, dim, extent->step},
              residue, residue);
  }
  Key last = is_comparable(&extent->last, stable) ? key_of_linear(&extent->last)
                                                  : (Key){INT64_MAX, first.name};
  add_range(finder, ranges, (Axis){AXIS_DIM, box->base, first.name, dim}, first.constant,
            first.name == last.name ? last.constant : INT64_MAX);
  if (first.name != last.name)
    add_range(finder, ranges, (Axis){AXIS_DIM, box->base, last.name, dim}, INT64_MIN,
              last.constant);
}

// Outer bases and constant offsets come first, since they tell the most windows apart.
void window_ranges(WindowFinder *finder, const Window *window, Position stable, Ranges *ranges) {
  const Window *root = window->root;
  bool is_buffer = root->kind == WINDOW_BUFFER;
  ranges->count = 0;
  add_range(finder, ranges, (Axis){AXIS_BIRTH}, is_buffer ? root->birth : 0, root->birth);
  if (is_buffer || root->siblings) {
    uint32_t name = axis_number(finder, (Axis){AXIS_SUBTREE, root});
    add_range(finder, ranges, (Axis){AXIS_ROOT, is_buffer ? NULL : root->siblings}, name, name);
  }
  find_boxes(finder, window);
  const Box *boxes[BASES_WITH_RANGES];
  uint32_t count = 0;
  for (const Box *box = window->whole->box; box && count < BASES_WITH_RANGES;
       box = box->base->whole->box)
    boxes[count++] = box;
  while (count--)
    for (int has_unknowns = 0; has_unknowns < 2; has_unknowns++)
      for (uint32_t dim = 0; dim < boxes[count]->rank; dim++)
        if ((boxes[count]->extents[dim].first.sum != NULL) == has_unknowns)
          add_extent(finder, ranges, boxes[count], dim, stable);
}

// Backwards, each window takes the next places among those below its parent. Forwards, those
// become places below the root.
static void number_windows(WindowFinder *finder) {
  SWEEP_BACK (i, &finder->ctx->guard, finder->children) {
    Window *window = finder->children.items[i], *parent = (Window *)window->parent;
    window->place = parent->below + 1;
    parent->below += window->below + 1;
  }
  SWEEP (i, &finder->ctx->guard, finder->children)
    finder->children.items[i]->place += finder->children.items[i]->parent->place;
  finder->is_numbered = true;
}

Range window_subtree(WindowFinder *finder, const Window *window) {
  if (!finder->is_numbered)
    number_windows(finder);
  window = window->whole;
  return (Range){window->place, window->place + window->below,
                 axis_number(finder, (Axis){AXIS_SUBTREE, window->root})};
}

// Making windows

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
  const Window *up = child.parent->skip;
  window->skip =
      child.parent->depth - up->depth == up->depth - up->skip->depth ? up->skip : child.parent;
  VEC_PUSH(&finder->ctx->scratch, &finder->children, window);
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
      Key key = key_of_index(finder, parts[part][dim]);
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
