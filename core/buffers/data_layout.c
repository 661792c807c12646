#include "core/buffers/data_layout.h"

enum { MOST_ENTRIES = 64, LARGEST_NUMBER = 1 << 24 };

static LayoutEntry *find_entry(const DataLayout *layout, LayoutKind kind, int64_t key) {
  for (uint32_t i = 0; i < layout->entries.count; i++)
    if (layout->entries.items[i].kind == kind && layout->entries.items[i].key == key)
      return &layout->entries.items[i];
  return NULL;
}

int64_t data_layout_bits(const DataLayout *layout, LayoutKind kind, int64_t key, int64_t fallback) {
  const LayoutEntry *entry = find_entry(layout, kind, key);
  return entry ? entry->bits : fallback;
}

static bool is_digit_at(Str text, size_t at) {
  return at < text.length && text.data[at] >= '0' && text.data[at] <= '9';
}

// 0 if there is none.
static int64_t first_number(Str text) {
  int64_t number = 0;
  size_t at = 0;
  while (at < text.length && !is_digit_at(text, at))
    at++;
  for (; is_digit_at(text, at) && number <= LARGEST_NUMBER; at++)
    number = 10 * number + (text.data[at] - '0');
  return number;
}

static void add_entry(Context *ctx, DataLayout *layout, LayoutKind kind, Str key, Str value) {
  LayoutEntry entry = {kind, first_number(key), first_number(value)};
  LayoutEntry *old = find_entry(layout, kind, entry.key);
  bool is_width =
      kind == LAYOUT_POINTER || kind == LAYOUT_POINTER_ALIGNMENT || kind == LAYOUT_INDEX;
  if (!entry.bits || entry.bits > LARGEST_NUMBER ||
      (!is_width && (entry.bits < 8 || (entry.bits & (entry.bits - 1)))) ||
      layout->entries.count == MOST_ENTRIES)
    layout->is_unreadable = true;
  else if (old)
    *old = entry;
  else
    VEC_PUSH(&ctx->arena, &layout->entries, entry);
}

// The alignment follows the width, as in "64:128" or "dense<[64, 128, 128]>", or else equals it.
static void add_pointer(Context *ctx, DataLayout *layout, Str key, Str value) {
  add_entry(ctx, layout, LAYOUT_POINTER, key, value);
  Str rest = value;
  str_split(&rest, is_digit_at(value, 0) ? ':' : ',');
  add_entry(ctx, layout, LAYOUT_POINTER_ALIGNMENT, key, first_number(rest) ? rest : value);
}

// Like str_split, but it passes over strings and what is in brackets.
static Str split_outside_brackets(Context *ctx, Str *rest, char separator) {
  size_t at = 0;
  bool in_string = false;
  for (int64_t depth = 0; at < rest->length && (in_string || depth || rest->data[at] != separator);
       at++) {
    guard_poll(&ctx->guard);
    char c = rest->data[at];
    if (in_string && c == '\\' && at + 1 < rest->length)
      at++;
    else if (c == '"')
      in_string = !in_string;
    else if (!in_string)
      depth += (c == '<' || c == '[') - (c == ']' || (c == '>' && at && rest->data[at - 1] != '-'));
  }
  Str first = str_trim((Str){rest->data, at});
  *rest = str_drop(*rest, at + (at < rest->length));
  return first;
}

// An entry is `KEY = VALUE` or `#dlti.dl_entry<KEY, VALUE>`.
static void read_spec(Context *ctx, DataLayout *layout, Str rest) {
  while (rest.length) {
    Str value = split_outside_brackets(ctx, &rest, ',');
    bool is_attribute = str_starts_with(value, "#dlti");
    if (str_starts_with(value, "#dlti<"))
      str_split(&value, '<');
    if (is_attribute)
      str_split(&value, '<');
    Str key = split_outside_brackets(ctx, &value, is_attribute ? ',' : '=');
    if (str_is(key, "index"))
      add_entry(ctx, layout, LAYOUT_INDEX, key, value);
    else if (str_starts_with(key, "!llvm.ptr"))
      add_pointer(ctx, layout, key, value);
    else if (is_digit_at(key, 1) && (*key.data == LAYOUT_INTEGER || *key.data == LAYOUT_FLOAT))
      add_entry(ctx, layout, (LayoutKind)*key.data, key, value);
  }
}

// Such as "e-p:32:32-i64:64-v128:64".
static void read_llvm_string(Context *ctx, DataLayout *layout, Str rest) {
  while (rest.length) {
    guard_poll(&ctx->guard);
    Str value = str_split(&rest, '-'), key = str_split(&value, ':');
    if (key.length && *key.data == LAYOUT_POINTER)
      add_pointer(ctx, layout, key, value);
    else if (key.length && *key.data == 'a')
      layout->is_unreadable |= first_number(str_split(&value, ':')) > 8; // It pads every struct.
    else if (key.length && *key.data && strchr("ifv", *key.data))
      add_entry(ctx, layout, (LayoutKind)*key.data, key, value);
  }
}

const DataLayout *data_layout_at(Context *ctx, const Op *op) {
  static const DataLayout unstated = {0};
  while (op && !(op->attributes && op->region_count && op_has(op, OP_SYMBOL_TABLE | OP_UNKNOWN)))
    op = op_parent(op);
  const DataLayout *known = op ? ptr_map_get(&ctx->data_layouts, op) : &unstated;
  if (known)
    return known;
  const DataLayout *outer = data_layout_at(ctx, op_parent(op));
  DataLayout *layout = ARENA_NEW(&ctx->arena, DataLayout);
  layout->is_unreadable = outer->is_unreadable;
  for (uint32_t i = 0; i < outer->entries.count; i++)
    VEC_PUSH(&ctx->arena, &layout->entries, outer->entries.items[i]);
  // MLIR finds the specification by its kind, whatever it is called.
  Str spec;
  for (uint32_t i = 0; i < op->attributes->count; i++)
    if (attr_is_dialect(op->attributes->entries[i].value, "dlti.dl_spec", &spec))
      read_spec(ctx, layout, spec);
  const Attr *string = op_attribute(op, "llvm.data_layout");
  if (attr_is(string, ATTR_STRING))
    read_llvm_string(ctx, layout, string->text);
  return *ptr_map_slot(&ctx->arena, &ctx->data_layouts, op) = layout;
}
