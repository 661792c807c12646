#include "core/ir/spelling.h"

#include "core/ir/report.h"
#include "core/support/utf8.h"

enum { MESSAGE_TEXT_BYTES = 400 };

void spell_string(Writer *out, Str text) {
  write_char(out, '"');
  size_t plain = 0;
  for (size_t i = 0; i < text.length; i++) {
    bulk_poll(out->arena->guard, i + 1);
    unsigned char c = (unsigned char)text.data[i];
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
      continue;
    write_str(out, (Str){text.data + plain, i - plain});
    plain = i + 1;
    const char escape[] = {'\\', "0123456789ABCDEF"[c >> 4], "0123456789ABCDEF"[c & 15]};
    write_str(out, c == '\\' ? str("\\\\") : (Str){escape, sizeof escape});
  }
  if (plain < text.length)
    write_str(out, str_drop(text, plain));
  write_char(out, '"');
}

bool is_identifier(Str name) {
  for (size_t i = 1; i < name.length; i++)
    if (!continues_identifier(name.data[i]))
      return false;
  return name.length && starts_identifier(name.data[0]);
}

void spell_name(Writer *out, Str name) {
  if (is_identifier(name))
    write_str(out, name);
  else
    spell_string(out, name);
}

// Shared parts can make the text exponentially longer than the IR, so every step asks this.
static bool gives_up(Speller *speller) {
  guard_poll(&speller->ctx->guard);
  return speller->limit && speller->out->length > speller->limit;
}

static void separate(Speller *speller, uint32_t index) {
  if (index)
    write_text(speller->out, ", ");
}

static Str clipped(const Speller *speller, Str text) {
  return speller->limit && text.length > speller->limit ? (Str){text.data, speller->limit} : text;
}

static void spell_size(Writer *out, int64_t size) {
  if (size == DYNAMIC)
    write_char(out, '?');
  else
    write_int(out, size);
}

// Affine expressions

static void spell_expr(Speller *speller, const AffineExpr *expr, bool bracket);

static bool is_negative_constant(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT && expr->value < 0 && expr->value != INT64_MIN;
}

static void spell_sum(Speller *speller, const AffineExpr *lhs, const AffineExpr *rhs) {
  Writer *out = speller->out;
  spell_expr(speller, lhs, false);
  if (rhs->kind == AFFINE_MUL && is_negative_constant(rhs->rhs)) {
    int64_t factor = -rhs->rhs->value;
    write_text(out, " - ");
    spell_expr(speller, rhs->lhs, factor != 1 || rhs->lhs->kind == AFFINE_ADD);
    if (factor != 1) {
      write_text(out, " * ");
      write_int(out, factor);
    }
  } else if (is_negative_constant(rhs)) {
    write_text(out, " - ");
    write_int(out, -rhs->value);
  } else {
    write_text(out, " + ");
    spell_expr(speller, rhs, false);
  }
}

static void spell_expr(Speller *speller, const AffineExpr *expr, bool bracket) {
  static const char *const operators[] = {[AFFINE_MUL] = " * ",
                                          [AFFINE_MOD] = " mod ",
                                          [AFFINE_FLOORDIV] = " floordiv ",
                                          [AFFINE_CEILDIV] = " ceildiv "};
  Writer *out = speller->out;
  if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL) {
    if (speller->hooks.affine_leaf) {
      speller->hooks.affine_leaf(speller->data, out, expr);
      return;
    }
    write_char(out, expr->kind == AFFINE_DIM ? 'd' : 's');
  }
  if (expr->kind == AFFINE_CONSTANT && expr->value == INT64_MIN) {
    write_text(out, "(-9223372036854775807 - 1)"); // mlir-opt refuses it as one number.
    return;
  }
  if (expr->kind < AFFINE_ADD) {
    write_int(out, expr->value);
    return;
  }
  if (gives_up(speller))
    return;
  if (bracket)
    write_char(out, '(');
  if (expr->kind == AFFINE_ADD) {
    spell_sum(speller, expr->lhs, expr->rhs);
  } else if (expr->kind == AFFINE_MUL && expr->rhs->kind == AFFINE_CONSTANT &&
             expr->rhs->value == -1) {
    write_char(out, '-');
    spell_expr(speller, expr->lhs, true);
  } else {
    spell_expr(speller, expr->lhs, true);
    write_text(out, operators[expr->kind]);
    spell_expr(speller, expr->rhs, true);
  }
  if (bracket)
    write_char(out, ')');
}

void speller_affine_expr(Speller *speller, const AffineExpr *expr) {
  spell_expr(speller, expr, false);
}

static void spell_variables(Speller *speller, const char *brackets, char letter, uint32_t count) {
  write_char(speller->out, brackets[0]);
  for (uint32_t i = 0; i < count; i++) {
    separate(speller, i);
    write_char(speller->out, letter);
    write_uint(speller->out, i);
  }
  write_char(speller->out, brackets[1]);
}

static void spell_map_or_set(Speller *speller, const Attr *attr) {
  bool set = attr->kind == ATTR_INTEGER_SET;
  write_text(speller->out, set ? "affine_set<" : "affine_map<");
  spell_variables(speller, "()", 'd', attr->dims);
  if (attr->symbols)
    spell_variables(speller, "[]", 's', attr->symbols);
  write_text(speller->out, set ? " : (" : " -> (");
  for (uint32_t i = 0; i < attr->count; i++) {
    separate(speller, i);
    spell_expr(speller, attr->exprs[i], false);
    if (set)
      write_text(speller->out, attr->ints[i] ? " == 0" : " >= 0");
  }
  write_text(speller->out, ")>");
}

// Types

static void spell_types(Speller *speller, const char *open, Types types, const char *close) {
  write_text(speller->out, open);
  for (uint32_t i = 0; i < types.count; i++) {
    separate(speller, i);
    speller_type(speller, types.items[i]);
  }
  write_text(speller->out, close);
}

static void spell_parameter(Speller *speller, const Attr *attr, TypeSuffix suffix) {
  if (!attr)
    return;
  write_text(speller->out, ", ");
  speller_attr(speller, attr, suffix);
}

static void spell_shaped(Speller *speller, const char *open, const Type *type) {
  Writer *out = speller->out;
  write_text(out, open);
  if (type->rank == UNRANKED)
    write_text(out, "*x");
  for (int32_t i = 0; i < type->rank; i++) {
    bool scalable = type->scalable && type->scalable[i];
    if (scalable)
      write_char(out, '[');
    spell_size(out, type->shape[i]);
    write_text(out, scalable ? "]x" : "x");
  }
  speller_type(speller, type->element);
  spell_parameter(speller, type->encoding, SUFFIX_ALWAYS);
  spell_parameter(speller, type->layout, SUFFIX_UNLESS_DEFAULT);
  spell_parameter(speller, type->memory_space, SUFFIX_UNLESS_DEFAULT);
  write_char(out, '>');
}

void speller_type_definition(Speller *speller, const Type *type) {
  static const char *const prefixes[] = {[SIGNLESS] = "i", [SIGNED] = "si", [UNSIGNED] = "ui"};
  Writer *out = speller->out;
  switch (type->kind) {
  case TYPE_INTEGER:
    write_text(out, prefixes[type->signedness]);
    write_uint(out, type->width);
    break;
  case TYPE_INDEX:
    write_text(out, "index");
    break;
  case TYPE_FLOAT:
    write_str(out, type->text);
    break;
  case TYPE_NONE:
    write_text(out, "none");
    break;
  case TYPE_COMPLEX:
    spell_types(speller, "complex<", (Types){&type->element, 1}, ">");
    break;
  case TYPE_VECTOR:
    spell_shaped(speller, "vector<", type);
    break;
  case TYPE_TENSOR:
    spell_shaped(speller, "tensor<", type);
    break;
  case TYPE_MEMREF:
    spell_shaped(speller, "memref<", type);
    break;
  case TYPE_TUPLE:
    spell_types(speller, "tuple<", type->inputs, ">");
    break;
  case TYPE_FUNCTION:
    spell_types(speller, "(", type->inputs, ") -> ");
    if (type->results.count == 1 && type->results.items[0]->kind != TYPE_FUNCTION)
      speller_type(speller, type->results.items[0]);
    else
      spell_types(speller, "(", type->results, ")");
    break;
  case TYPE_DIALECT:
    write_char(out, '!');
    write_str(out, clipped(speller, type->text));
    break;
  }
}

void speller_type(Speller *speller, const Type *type) {
  if (gives_up(speller))
    return;
  if (!speller->hooks.type_alias || !speller->hooks.type_alias(speller->data, speller->out, type))
    speller_type_definition(speller, type);
}

// Attributes

static bool spell_attr_alias(Speller *speller, const Attr *attr) {
  return speller->hooks.attr_alias && speller->hooks.attr_alias(speller->data, speller->out, attr);
}

static void spell_location(Speller *speller, const Attr *location);

static void spell_inner_location(Speller *speller, const char *before, const Attr *location) {
  write_text(speller->out, before);
  if (gives_up(speller) || spell_attr_alias(speller, location))
    return;
  if (speller->ctx->vast_locations && !speller->limit)
    report_fail(speller->ctx, speller->ctx->vast_locations);
  spell_location(speller, location);
}

static void spell_file_range(Writer *out, const Attr *location) {
  const int64_t *numbers = location->ints;
  spell_string(out, location->text);
  write_char(out, ':');
  write_int(out, numbers[0]);
  write_char(out, ':');
  write_int(out, numbers[1]);
  if (location->count == 2)
    return;
  write_text(out, " to ");
  if (numbers[2] != numbers[0])
    write_int(out, numbers[2]);
  write_char(out, ':');
  write_int(out, numbers[3]);
}

static void spell_location(Speller *speller, const Attr *location) {
  Writer *out = speller->out;
  switch (location->kind) {
  case ATTR_LOC_FILE:
    spell_file_range(out, location);
    break;
  case ATTR_LOC_NAME:
    spell_string(out, location->text);
    if (location->count) {
      spell_inner_location(speller, "(", location->items[0]);
      write_char(out, ')');
    }
    break;
  case ATTR_LOC_CALLSITE:
    spell_inner_location(speller, "callsite(", location->items[0]);
    spell_inner_location(speller, " at ", location->items[1]);
    write_char(out, ')');
    break;
  case ATTR_LOC_FUSED:
    write_text(out, "fused");
    if (location->metadata) {
      write_char(out, '<');
      speller_attr(speller, location->metadata, SUFFIX_ALWAYS);
      write_char(out, '>');
    }
    write_char(out, '[');
    for (uint32_t i = 0; i < location->count; i++)
      spell_inner_location(speller, i ? ", " : "", location->items[i]);
    write_char(out, ']');
    break;
  default:
    write_text(out, "unknown");
  }
}

static void spell_integer(Writer *out, const Type *type, int64_t value) {
  if (type_is_signless(type, 1))
    write_text(out, value ? "true" : "false");
  else if (type->signedness == UNSIGNED)
    write_uint(out, (uint64_t)value);
  else
    write_int(out, value);
}

static void spell_dict(Speller *speller, const Attr *dict) {
  write_char(speller->out, '{');
  for (uint32_t i = 0; i < dict->count; i++) {
    guard_poll(&speller->ctx->guard);
    separate(speller, i);
    spell_name(speller->out, dict->entries[i].name);
    if (dict->entries[i].value->kind != ATTR_UNIT) {
      write_text(speller->out, " = ");
      speller_attr(speller, dict->entries[i].value, SUFFIX_ALWAYS);
    }
  }
  write_char(speller->out, '}');
}

static void spell_dense_array(Speller *speller, const Attr *array) {
  write_text(speller->out, "array<");
  speller_type(speller, array->type);
  for (uint32_t i = 0; i < array->count; i++) {
    guard_poll(&speller->ctx->guard);
    write_text(speller->out, i ? ", " : ": ");
    if (array->ints)
      spell_integer(speller->out, array->type, array->ints[i]);
    else
      speller_attr(speller, array->items[i], SUFFIX_NEVER);
  }
  write_char(speller->out, '>');
}

static void spell_strided(Speller *speller, const Attr *layout) {
  Writer *out = speller->out;
  write_text(out, "strided<[");
  for (uint32_t i = 0; i < layout->count; i++) {
    separate(speller, i);
    spell_size(out, layout->ints[i]);
  }
  write_char(out, ']');
  if (layout->value) {
    write_text(out, ", offset: ");
    spell_size(out, layout->value);
  }
  write_char(out, '>');
}

static void spell_distinct(Speller *speller, const Attr *attr) {
  write_text(speller->out, "distinct[");
  write_int(speller->out, speller->hooks.distinct_number
                              ? speller->hooks.distinct_number(speller->data, attr)
                              : attr->value);
  write_text(speller->out, "]<");
  if (attr->items[0]->kind != ATTR_UNIT)
    speller_attr(speller, attr->items[0], SUFFIX_ALWAYS);
  write_char(speller->out, '>');
}

// How many numbers the indices of a sparse constant hold. They are its first list.
static uint64_t count_indices(Str text) {
  uint64_t count = 1;
  for (size_t at = 1, depth = 1; depth > 0 && at < text.length; at++) {
    depth = depth + (text.data[at] == '[') - (text.data[at] == ']');
    count += text.data[at] == ',';
  }
  return count;
}

// The reader gives a splat the text of one element.
static bool is_elided(const Speller *speller, const Attr *constant) {
  bool is_list = str_starts_with(constant->text, "[");
  bool is_hex =
      str_starts_with(constant->text, "\"0x") && constant->type->element->kind != TYPE_DIALECT;
  if (!speller->elements.given || !(is_list || is_hex))
    return false;
  return bound_is_passed(speller->elements, is_list && constant->kind == ATTR_SPARSE
                                                ? count_indices(constant->text)
                                                : (uint64_t)type_element_count(constant->type));
}

static bool has_type_suffix(const Attr *attr, TypeSuffix suffix) {
  if (suffix == SUFFIX_NEVER || !attr->type || attr->kind == ATTR_TYPE ||
      attr->kind == ATTR_DENSE_ARRAY)
    return false;
  bool optional = suffix == SUFFIX_UNLESS_DEFAULT;
  if (attr->kind == ATTR_INTEGER)
    return !type_is_signless(attr->type, 1) && !(optional && type_is_signless(attr->type, 64));
  if (attr->kind == ATTR_FLOAT)
    return !optional || attr->type->width != 64 || str_starts_with(attr->text, "0x");
  return attr->type->kind != TYPE_NONE;
}

void speller_attr_definition(Speller *speller, const Attr *attr, TypeSuffix suffix) {
  Writer *out = speller->out;
  switch (attr->kind) {
  case ATTR_UNIT:
    write_text(out, "unit");
    break;
  case ATTR_INTEGER:
  case ATTR_FLOAT:
    if (attr->text.length)
      write_str(out, attr->text);
    else
      spell_integer(out, attr->type, attr->value);
    break;
  case ATTR_STRING:
    spell_string(out, clipped(speller, attr->text));
    break;
  case ATTR_TYPE:
    speller_type(speller, attr->type);
    break;
  case ATTR_SYMBOL:
    write_char(out, '@');
    spell_name(out, attr->text);
    for (uint32_t i = 0; i < attr->count; i++) {
      write_text(out, "::@");
      spell_name(out, attr->items[i]->text);
    }
    break;
  case ATTR_ARRAY:
    write_char(out, '[');
    for (uint32_t i = 0; i < attr->count; i++) {
      separate(speller, i);
      speller_attr(speller, attr->items[i], SUFFIX_UNLESS_DEFAULT);
    }
    write_char(out, ']');
    break;
  case ATTR_DICT:
    spell_dict(speller, attr);
    break;
  case ATTR_DENSE_ARRAY:
    spell_dense_array(speller, attr);
    break;
  case ATTR_DENSE:
  case ATTR_SPARSE:
    if (is_elided(speller, attr)) {
      write_text(out, "dense_resource<__elided__>");
      break;
    }
    write_text(out, attr->kind == ATTR_DENSE ? "dense<" : "sparse<");
    write_str(out, clipped(speller, attr->text));
    write_char(out, '>');
    break;
  case ATTR_RESOURCE:
    write_text(out, "dense_resource<");
    spell_name(out, attr->text);
    write_char(out, '>');
    break;
  case ATTR_AFFINE_MAP:
  case ATTR_INTEGER_SET:
    spell_map_or_set(speller, attr);
    break;
  case ATTR_STRIDED:
    spell_strided(speller, attr);
    break;
  case ATTR_DISTINCT:
    spell_distinct(speller, attr);
    break;
  case ATTR_DIALECT:
    write_char(out, '#');
    write_str(out, clipped(speller, attr->text));
    break;
  default:
    write_text(out, "loc(");
    spell_location(speller, attr);
    write_char(out, ')');
  }
  if (has_type_suffix(attr, suffix)) {
    write_text(out, " : ");
    speller_type(speller, attr->type);
  }
}

void speller_attr(Speller *speller, const Attr *attr, TypeSuffix suffix) {
  if (!gives_up(speller) && !spell_attr_alias(speller, attr))
    speller_attr_definition(speller, attr, suffix);
}

void spell_type(Context *ctx, Writer *out, const Type *type) {
  speller_type(&(Speller){.ctx = ctx, .out = out}, type);
}

void spell_attr(Context *ctx, Writer *out, const Attr *attr) {
  speller_attr(&(Speller){.ctx = ctx, .out = out}, attr, SUFFIX_ALWAYS);
}

static const char *message_text(Writer *out) {
  if (out->length > MESSAGE_TEXT_BYTES) {
    out->length = MESSAGE_TEXT_BYTES;
    while (utf8_is_continuation(out->data[out->length]))
      out->length--;
    write_text(out, "...");
  }
  return writer_result(out).data;
}

const char *type_text(Context *ctx, const Type *type) {
  Writer out = {.arena = &ctx->scratch};
  speller_type(&(Speller){.ctx = ctx, .out = &out, .limit = MESSAGE_TEXT_BYTES}, type);
  return message_text(&out);
}

const char *attr_text(Context *ctx, const Attr *attr) {
  Writer out = {.arena = &ctx->scratch};
  speller_attr(&(Speller){.ctx = ctx, .out = &out, .limit = MESSAGE_TEXT_BYTES}, attr,
               SUFFIX_ALWAYS);
  return message_text(&out);
}
