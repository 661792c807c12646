#include "core/ir/type.h"

#include "core/ir/float_literal.h"
#include "core/ir/intern.h"
#include "core/ir/spelling.h"
#include "core/support/writer.h"

static size_t dim_count(const Type *type) {
  return type->rank > 0 ? (size_t)type->rank : 0;
}

static size_t list_bytes(Types types) {
  return types.count * sizeof(const Type *);
}

bool types_equal(Types a, Types b) {
  return a.count == b.count && same_array(a.items, b.items, list_bytes(a));
}

bool type_same_shape(const Type *a, const Type *b) {
  return a->rank == b->rank && same_array(a->shape, b->shape, dim_count(a) * sizeof(int64_t)) &&
         same_array(a->scalable, b->scalable, dim_count(a));
}

static uint64_t hash_type(Context *ctx, const Type *type) {
  uint64_t hash = hash_mix(type->kind + 16 * type->signedness, (uint64_t)type->width << 8);
  hash = hash_mix(hash, (uintptr_t)type->element + (uint32_t)type->rank);
  for (size_t dim = 0; dim < dim_count(type); dim++)
    hash = hash_mix(hash, (uint64_t)type->shape[dim] + (type->shape[dim] == DYNAMIC));
  hash = hash_pointer(hash_pointer(hash, type->encoding), type->layout);
  hash = hash_pointer(hash, type->memory_space);
  hash = hash_array(hash, type->scalable, dim_count(type));
  hash = hash_array(hash, type->inputs.items, list_bytes(type->inputs));
  hash = hash_array(hash, type->results.items, list_bytes(type->results));
  return hash_text(ctx, hash, type->text);
}

static bool same_type(const void *item, const void *key) {
  const Type *a = item, *b = key;
  return a->kind == b->kind && a->width == b->width && a->signedness == b->signedness &&
         a->element == b->element && a->encoding == b->encoding && a->layout == b->layout &&
         a->memory_space == b->memory_space && type_same_shape(a, b) &&
         types_equal(a->inputs, b->inputs) && types_equal(a->results, b->results) &&
         str_equal(a->text, b->text);
}

static void drop_defaults(Type *type) {
  if (attr_is(type->layout, ATTR_AFFINE_MAP) && type->layout->dims == dim_count(type) &&
      affine_map_is_identity(type->layout))
    type->layout = NULL;
  const Attr *space = type->memory_space;
  if (attr_is(space, ATTR_INTEGER) && space->value == 0 && space->text.length == 0)
    type->memory_space = NULL;
  if (type->scalable && !memchr(type->scalable, true, dim_count(type)))
    type->scalable = NULL;
}

static Types keep_list(Context *ctx, Types types, uint32_t *depth) {
  for (uint32_t i = 0; i < types.count; i++)
    deepen(ctx, depth, types.items[i]->depth);
  return (Types){keep_array(ctx, types.items, list_bytes(types)), types.count};
}

static const TypePair *find_pair(const Context *ctx, const Type *type, bool by_buffer) {
  Str parameters = type->text, name = str_split(&parameters, '<');
  for (uint32_t i = 0; type->kind == TYPE_DIALECT && i < ctx->type_pairs.count; i++) {
    const TypePair *pair = &ctx->type_pairs.items[i];
    if (str_equal(name, by_buffer ? pair->buffer : pair->tensor))
      return pair;
  }
  return NULL;
}

const Type *type_paired_buffer(Context *ctx, const Type *tensor_like) {
  const TypePair *pair = find_pair(ctx, tensor_like, false);
  Writer text = {.arena = &ctx->scratch};
  write_str(&text, pair->buffer);
  write_str(&text, str_drop(tensor_like->text, pair->tensor.length));
  return type_intern(ctx, &(Type){.kind = TYPE_DIALECT, .text = writer_result(&text)});
}

const Type *type_intern(Context *ctx, const Type *description) {
  Type key = *description;
  drop_defaults(&key);
  uint64_t hash = hash_type(ctx, &key);
  const Type *known = hash_set_find(&ctx->types, hash, same_type, &key);
  if (known)
    return known;
  key.id = ctx->types.count;
  key.depth = 1;
  key.is_tensor_like = key.kind == TYPE_TENSOR || find_pair(ctx, &key, false);
  key.is_buffer = key.kind == TYPE_MEMREF || find_pair(ctx, &key, true);
  deepen(ctx, &key.depth, DEPTH_OF(key.element));
  deepen(ctx, &key.depth, DEPTH_OF(key.encoding));
  deepen(ctx, &key.depth, DEPTH_OF(key.layout));
  deepen(ctx, &key.depth, DEPTH_OF(key.memory_space));
  key.inputs = keep_list(ctx, key.inputs, &key.depth);
  key.results = keep_list(ctx, key.results, &key.depth);
  key.shape = arena_copy(&ctx->arena, key.shape, dim_count(&key) * sizeof(int64_t));
  key.scalable = keep_array(ctx, key.scalable, dim_count(&key));
  key.text = str_copy(&ctx->arena, key.text);
  Type *type = arena_copy(&ctx->arena, &key, sizeof key);
  hash_set_add(&ctx->arena, &ctx->types, hash, type);
  return type;
}

const Type *type_index(Context *ctx) {
  if (!ctx->index_type)
    ctx->index_type = type_intern(ctx, &(Type){.kind = TYPE_INDEX});
  return ctx->index_type;
}

const Type *type_none(Context *ctx) {
  return type_intern(ctx, &(Type){.kind = TYPE_NONE});
}

const Type *type_integer(Context *ctx, uint32_t width) {
  const Type *uncached = NULL;
  const Type **slot = width < COUNT_OF(ctx->integer_types) ? &ctx->integer_types[width] : &uncached;
  if (!*slot)
    *slot = type_intern(ctx, &(Type){.kind = TYPE_INTEGER, .width = width});
  return *slot;
}

const Type *type_float(Context *ctx, Str keyword) {
  uint32_t width = float_width(keyword);
  return width ? type_intern(ctx, &(Type){.kind = TYPE_FLOAT, .width = width, .text = keyword})
               : NULL;
}

static bool describe_integer(Str keyword, Type *type) {
  *type = (Type){.kind = TYPE_INTEGER};
  if (str_starts_with(keyword, "si") || str_starts_with(keyword, "ui")) {
    type->signedness = keyword.data[0] == 's' ? SIGNED : UNSIGNED;
    keyword = str_drop(keyword, 1);
  }
  if (keyword.length < 2 || keyword.data[0] != 'i')
    return false;
  for (size_t i = 1; i < keyword.length; i++) {
    if (!is_digit(keyword.data[i]))
      return false;
    if (type->width <= WIDEST_INTEGER)
      type->width = type->width * 10 + (uint32_t)(keyword.data[i] - '0');
  }
  return true;
}

const Type *type_scalar_named(Context *ctx, Str keyword) {
  Type integer;
  if (describe_integer(keyword, &integer))
    return type_intern(ctx, &integer);
  return str_is(keyword, "index") ? type_index(ctx) : type_float(ctx, keyword);
}

const Type *type_vector(Context *ctx, int32_t rank, const int64_t *shape, const Type *element) {
  return type_intern(
      ctx, &(Type){.kind = TYPE_VECTOR, .rank = rank, .shape = shape, .element = element});
}

const Type *type_tensor(Context *ctx, int32_t rank, const int64_t *shape, const Type *element) {
  return type_intern(
      ctx, &(Type){.kind = TYPE_TENSOR, .rank = rank, .shape = shape, .element = element});
}

const Type *type_memref(Context *ctx, int32_t rank, const int64_t *shape, const Type *element,
                        const Attr *layout, const Attr *memory_space) {
  return type_intern(ctx, &(Type){.kind = TYPE_MEMREF,
                                  .rank = rank,
                                  .shape = shape,
                                  .element = element,
                                  .layout = layout,
                                  .memory_space = memory_space});
}

const Type *type_function(Context *ctx, Types inputs, Types results) {
  return type_intern(ctx, &(Type){.kind = TYPE_FUNCTION, .inputs = inputs, .results = results});
}

const Type *type_with_element(Context *ctx, const Type *type, const Type *element) {
  if (!type_is_shaped(type))
    return element;
  Type changed = *type;
  changed.element = element;
  return type_intern(ctx, &changed);
}

const Type *type_with_layout(Context *ctx, const Type *memref, const Attr *layout) {
  if (memref->layout == layout)
    return memref;
  Type changed = *memref;
  changed.layout = layout;
  return type_intern(ctx, &changed);
}

uint32_t type_dynamic_dims(const Type *shaped) {
  return count_dynamic(shaped->shape, dim_count(shaped));
}

bool type_has_static_shape(const Type *shaped) {
  return shaped->rank != UNRANKED && type_dynamic_dims(shaped) == 0;
}

int64_t type_element_count(const Type *shaped) {
  if (!type_has_static_shape(shaped))
    return DYNAMIC;
  int64_t count = 1;
  for (size_t dim = 0; dim < dim_count(shaped); dim++) {
    if (shaped->shape[dim] == 0)
      return 0;
    count = size_multiply(count, shaped->shape[dim]);
  }
  return count;
}

bool type_compatible_shape(const Type *a, const Type *b) {
  if (a->rank == UNRANKED || b->rank == UNRANKED)
    return true;
  if (a->rank != b->rank)
    return false;
  for (size_t dim = 0; dim < dim_count(a); dim++)
    if (a->shape[dim] != b->shape[dim] && a->shape[dim] != DYNAMIC && b->shape[dim] != DYNAMIC)
      return false;
  return true;
}

int64_t size_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  return a == DYNAMIC || b == DYNAMIC || __builtin_add_overflow(a, b, &sum) ? DYNAMIC : sum;
}

int64_t size_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  return a == DYNAMIC || b == DYNAMIC || __builtin_mul_overflow(a, b, &product) ? DYNAMIC : product;
}
