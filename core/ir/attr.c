#include "core/ir/attr.h"

#include "core/ir/intern.h"
#include "core/support/writer.h"

#include <stdlib.h>

static uint64_t hash_attr(Context *ctx, const Attr *attr) {
  uint64_t hash = hash_mix(attr->kind + 32 * (uint64_t)attr->dims, (uint64_t)attr->symbols << 16);
  hash = hash_mix(hash_pointer(hash, attr->type), (uint64_t)attr->value);
  hash = hash_pointer(hash, attr->metadata);
  hash = hash_text(ctx, hash, attr->text);
  hash = hash_array(hash, attr->items, attr->count * sizeof *attr->items);
  hash = hash_array(hash, attr->exprs, attr->count * sizeof *attr->exprs);
  hash = hash_array(hash, attr->ints, attr->count * sizeof *attr->ints);
  for (uint32_t i = 0; attr->entries && i < attr->count; i++) {
    guard_poll(&ctx->guard);
    Str name = attr->entries[i].name;
    hash = hash_bytes(hash_pointer(hash, attr->entries[i].value), name.data, name.length);
  }
  return hash;
}

static bool same_attr(const void *item, const void *key) {
  const Attr *a = item, *b = key;
  if (a->kind != b->kind || a->count != b->count || a->type != b->type || a->value != b->value ||
      a->dims != b->dims || a->symbols != b->symbols || a->metadata != b->metadata)
    return false;
  for (uint32_t i = 0; a->kind == ATTR_DICT && i < a->count; i++)
    if (a->entries[i].value != b->entries[i].value ||
        !str_equal(a->entries[i].name, b->entries[i].name))
      return false;
  return str_equal(a->text, b->text) &&
         same_array(a->items, b->items, a->count * sizeof *a->items) &&
         same_array(a->ints, b->ints, a->count * sizeof *a->ints) &&
         same_array(a->exprs, b->exprs, a->count * sizeof *a->exprs);
}

static const NamedAttr *keep_entries(Context *ctx, Attr *dict) {
  NamedAttr *entries = ARENA_ARRAY(&ctx->arena, NamedAttr, dict->count);
  for (uint32_t i = 0; i < dict->count; i++) {
    entries[i] = (NamedAttr){str_copy(&ctx->arena, dict->entries[i].name), dict->entries[i].value};
    deepen(ctx, &dict->depth, entries[i].value->depth);
  }
  return entries;
}

const Attr *attr_intern(Context *ctx, const Attr *description) {
  uint64_t hash = hash_attr(ctx, description);
  const Attr *known = hash_set_find(&ctx->attrs, hash, same_attr, description);
  if (known)
    return known;
  Attr *attr = arena_copy(&ctx->arena, description, sizeof *description);
  attr->id = ctx->attrs.count;
  attr->depth = 1;
  deepen(ctx, &attr->depth, DEPTH_OF(attr->type));
  deepen(ctx, &attr->depth, DEPTH_OF(attr->metadata));
  for (uint32_t i = 0; attr->items && i < attr->count; i++)
    deepen(ctx, &attr->depth, attr->items[i]->depth);
  if (attr->kind == ATTR_DICT)
    attr->entries = keep_entries(ctx, attr);
  if (attr->kind != ATTR_DENSE && attr->kind != ATTR_SPARSE)
    attr->text = str_copy(&ctx->arena, attr->text);
  attr->items = keep_array(ctx, attr->items, attr->count * sizeof *attr->items);
  attr->ints = keep_array(ctx, attr->ints, attr->count * sizeof *attr->ints);
  attr->exprs = keep_array(ctx, attr->exprs, attr->count * sizeof *attr->exprs);
  hash_set_add(&ctx->arena, &ctx->attrs, hash, attr);
  return attr;
}

const Attr *attr_file_location(Context *ctx, Str file, int64_t line, int64_t column) {
  const int64_t numbers[] = {line, column};
  return attr_intern(ctx, &(Attr){ATTR_LOC_FILE, COUNT_OF(numbers), .text = file, .ints = numbers});
}

const Attr *attr_unit(Context *ctx) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_UNIT});
}

const Attr *attr_integer(Context *ctx, const Type *type, int64_t value) {
  if (type->kind == TYPE_INTEGER && type->width < 64) {
    uint64_t mask = ((uint64_t)1 << type->width) - 1;
    uint64_t bits = (uint64_t)value & mask;
    bool has_sign = type->signedness == SIGNED || (type->signedness == SIGNLESS && type->width > 1);
    value = (int64_t)(has_sign && bits > mask / 2 ? bits | ~mask : bits);
  }
  return attr_intern(ctx, &(Attr){.kind = ATTR_INTEGER, .type = type, .value = value});
}

const Attr *attr_bool(Context *ctx, bool value) {
  return attr_integer(ctx, type_integer(ctx, 1), value);
}

const Attr *attr_i64(Context *ctx, int64_t value) {
  return attr_integer(ctx, type_integer(ctx, 64), value);
}

const Attr *attr_index(Context *ctx, int64_t value) {
  return attr_integer(ctx, type_index(ctx), value);
}

const Attr *attr_string(Context *ctx, Str text) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_STRING, .text = text});
}

const Attr *attr_type(Context *ctx, const Type *type) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_TYPE, .type = type});
}

const Attr *attr_symbol(Context *ctx, Str name) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_SYMBOL, .text = name});
}

const Attr *attr_array(Context *ctx, const Attr *const *items, uint32_t count) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_ARRAY, .items = items, .count = count});
}

const Attr *attr_int_array(Context *ctx, uint32_t width, const int64_t *values, uint32_t count) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_DENSE_ARRAY,
                                  .type = type_integer(ctx, width),
                                  .ints = values,
                                  .count = count});
}

const Attr *attr_strided(Context *ctx, const int64_t *strides, uint32_t rank, int64_t offset) {
  return attr_intern(
      ctx, &(Attr){.kind = ATTR_STRIDED, .ints = strides, .count = rank, .value = offset});
}

const Attr *attr_dialect(Context *ctx, const char *name, Str body) {
  char room[96];
  Writer text = {.arena = &ctx->scratch, .data = room, .capacity = sizeof room};
  write_text(&text, name);
  write_char(&text, '<');
  write_str(&text, body);
  write_char(&text, '>');
  return attr_intern(ctx, &(Attr){.kind = ATTR_DIALECT, .text = writer_result(&text)});
}

bool attr_is_dialect(const Attr *attr, const char *name, Str *body) {
  if (!attr_is(attr, ATTR_DIALECT) || !str_starts_with(attr->text, name))
    return false;
  Str rest = str_drop(attr->text, strlen(name));
  if (rest.length < 2 || rest.data[0] != '<' || rest.data[rest.length - 1] != '>')
    return false;
  if (body)
    *body = (Str){rest.data + 1, rest.length - 2};
  return true;
}

static int compare_names(const void *a, const void *b) {
  return str_compare(((const NamedAttr *)a)->name, ((const NamedAttr *)b)->name);
}

static const NamedAttr *first_out_of_order(Context *ctx, const NamedAttr *entries, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    guard_poll(&ctx->guard);
    if (compare_names(&entries[i - 1], &entries[i]) >= 0)
      return &entries[i];
  }
  return NULL;
}

const NamedAttr *named_attrs_sort(Context *ctx, NamedAttr *entries, uint32_t count) {
  if (!first_out_of_order(ctx, entries, count))
    return NULL;
  bulk_sort(&ctx->scratch, entries, count, sizeof *entries, compare_names);
  return first_out_of_order(ctx, entries, count);
}

const Attr *attr_dict(Context *ctx, NamedAttr *entries, uint32_t count) {
  named_attrs_sort(ctx, entries, count);
  return attr_intern(ctx, &(Attr){.kind = ATTR_DICT, .entries = entries, .count = count});
}

const Attr *dict_find(const Attr *dict, Str name) {
  if (!dict)
    return NULL;
  // Lengths alone tell most names apart, so a scan beats bisection on an op's few properties.
  if (dict->count <= 16) {
    for (uint32_t i = 0; i < dict->count; i++)
      if (str_equal(dict->entries[i].name, name))
        return dict->entries[i].value;
    return NULL;
  }
  NamedAttr key = {name};
  const NamedAttr *found = bsearch(&key, dict->entries, dict->count, sizeof key, compare_names);
  return found ? found->value : NULL;
}

const Attr *dict_with(Context *ctx, const Attr *dict, Str name, const Attr *value) {
  if (dict_find(dict, name) == value)
    return dict && dict->count ? dict : NULL;
  NamedAttr room[8];
  NamedAttrVec entries = VEC_ON(room);
  for (uint32_t i = 0; dict && i < dict->count; i++)
    if (!str_equal(dict->entries[i].name, name))
      VEC_PUSH(&ctx->scratch, &entries, dict->entries[i]);
  if (value)
    VEC_PUSH(&ctx->scratch, &entries, (NamedAttr){name, value});
  return entries.count ? attr_dict(ctx, entries.items, entries.count) : NULL;
}

bool attr_can_fill(const Attr *value, const Type *shaped) {
  bool has_elements = value->kind == ATTR_DENSE || value->kind == ATTR_SPARSE ||
                      value->kind == ATTR_RESOURCE || value->kind == ATTR_DIALECT;
  return has_elements && value->type && type_is_tensor(value->type) &&
         value->type->element == shaped->element && type_same_shape(value->type, shaped);
}
