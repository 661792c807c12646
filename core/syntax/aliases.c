#include "core/syntax/aliases.h"

// In the order in which aliases of one depth are defined.
typedef enum AliasKind {
  ALIAS_NONE,
  ALIAS_TUPLE,
  ALIAS_DISTINCT,
  ALIAS_LOC,
  ALIAS_MAP,
  ALIAS_SET,
  ALIAS_KIND_COUNT
} AliasKind;

static const char *const alias_stems[ALIAS_KIND_COUNT] = {[ALIAS_TUPLE] = "!tuple",
                                                          [ALIAS_DISTINCT] = "#distinct",
                                                          [ALIAS_LOC] = "#loc",
                                                          [ALIAS_MAP] = "#map",
                                                          [ALIAS_SET] = "#set"};

enum { LONGEST_TUPLE_IN_PLACE = 16, LONGEST_KEPT_CONSTANT = 256 };

struct Mention {
  const Type *type; // One of these two.
  const Attr *attr;
  Str text; // Empty until it is first printed.
  AliasKind alias;
  uint32_t depth; // How many levels lie above the deepest alias in it; 0 if there is none.
  uint32_t order, number;
  uint32_t distinct_number; // From 1.
  bool visited, pinned, named, settled;
};

static Mention *add_mention(Aliases *aliases, MentionTable *table, uint32_t id) {
  if (id >= table->capacity) {
    uint32_t capacity = id + id / 2 + 64;
    Mention **grown = ARENA_ARRAY(aliases->arena, Mention *, capacity);
    if (table->capacity)
      memcpy(grown, table->by_id, table->capacity * sizeof *grown);
    *table = (MentionTable){grown, capacity};
  }
  table->by_id[id] = ARENA_NEW(aliases->arena, Mention);
  return table->by_id[id];
}

static inline Mention *mention_at(Aliases *aliases, MentionTable *table, uint32_t id) {
  return id < table->capacity && table->by_id[id] ? table->by_id[id]
                                                  : add_mention(aliases, table, id);
}

// Collecting. Each type and attribute is entered at most twice: as deferrable, and as not.

static bool enter(Aliases *aliases, Mention *mention, AliasKind alias, bool deferrable) {
  guard_poll(&aliases->ctx->guard);
  if (mention->visited && (deferrable || mention->pinned))
    return false;
  if (!mention->visited && alias != ALIAS_NONE) {
    mention->alias = alias;
    mention->depth = 1;
    mention->order = aliases->named.count;
    VEC_PUSH(aliases->arena, &aliases->named, mention);
  }
  mention->visited = mention->settled = true;
  mention->pinned = !deferrable;
  return true;
}

static void include(Mention *parent, const Mention *child) {
  if (child->depth && child->depth >= parent->depth)
    parent->depth = child->depth + 1;
}

static void inspect_dialect_text(Aliases *aliases, Str text) {
  Guard *guard = &aliases->ctx->guard;
  aliases->hides_resources |= str_find(guard, text, "dense_resource") != NULL;
  aliases->hides_distinct |= str_find(guard, text, "distinct") != NULL;
}

static const Mention *visit_attr(Aliases *aliases, const Attr *attr, bool deferrable);

static const Mention *visit_type(Aliases *aliases, const Type *type, bool deferrable) {
  Mention *mention = mention_at(aliases, &aliases->types, type->id);
  bool long_tuple = type->kind == TYPE_TUPLE && type->inputs.count > LONGEST_TUPLE_IN_PLACE;
  if (!enter(aliases, mention, long_tuple ? ALIAS_TUPLE : ALIAS_NONE, deferrable))
    return mention;
  mention->type = type;
  if (type->kind == TYPE_DIALECT)
    inspect_dialect_text(aliases, type->text);
  if (type->element)
    include(mention, visit_type(aliases, type->element, deferrable));
  const Attr *parameters[] = {type->encoding, type->layout, type->memory_space};
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    if (parameters[i])
      include(mention, visit_attr(aliases, parameters[i], deferrable));
  for (uint32_t i = 0; i < type->inputs.count; i++)
    include(mention, visit_type(aliases, type->inputs.items[i], deferrable));
  for (uint32_t i = 0; i < type->results.count; i++)
    include(mention, visit_type(aliases, type->results.items[i], deferrable));
  return mention;
}

static AliasKind alias_kind(const Attr *attr) {
  switch (attr->kind) {
  case ATTR_AFFINE_MAP:
    return ALIAS_MAP;
  case ATTR_INTEGER_SET:
    return ALIAS_SET;
  case ATTR_DISTINCT:
    return attr->items[0]->kind == ATTR_UNIT ? ALIAS_NONE : ALIAS_DISTINCT;
  default:
    return attr_is_location(attr) ? ALIAS_LOC : ALIAS_NONE;
  }
}

static const Mention *visit_attr(Aliases *aliases, const Attr *attr, bool deferrable) {
  Mention *mention = mention_at(aliases, &aliases->attrs, attr->id);
  if (!enter(aliases, mention, alias_kind(attr), deferrable))
    return mention;
  mention->attr = attr;
  if (attr->kind == ATTR_RESOURCE)
    VEC_PUSH(aliases->arena, &aliases->resources, attr);
  if (attr->kind == ATTR_DIALECT)
    inspect_dialect_text(aliases, attr->text);
  if (attr->metadata)
    include(mention, visit_attr(aliases, attr->metadata, deferrable));
  for (uint32_t i = 0; attr->items && i < attr->count; i++)
    include(mention, visit_attr(aliases, attr->items[i], deferrable));
  for (uint32_t i = 0; attr->entries && i < attr->count; i++)
    include(mention, visit_attr(aliases, attr->entries[i].value, deferrable));
  if (attr->type)
    include(mention, visit_type(aliases, attr->type, deferrable));
  return mention;
}

void mention_type(Aliases *aliases, const Type *type) {
  visit_type(aliases, type, false);
}

void mention_attr(Aliases *aliases, const Attr *attr, bool deferrable) {
  visit_attr(aliases, attr, deferrable);
}

bool type_is_settled(Aliases *aliases, const Type *type) {
  bool scalar = type->depth == 1 && type->kind != TYPE_DIALECT;
  return scalar || mention_at(aliases, &aliases->types, type->id)->settled;
}

// Custom forms leave out some attributes and take others apart, so these are never mentioned.
bool attr_is_settled(Aliases *aliases, const Attr *attr) {
  if (!attr)
    return true;
  Mention *mention = mention_at(aliases, &aliases->attrs, attr->id);
  if (mention->settled)
    return true;
  if (alias_kind(attr) != ALIAS_NONE || attr->kind == ATTR_RESOURCE)
    return false;
  if (attr->kind == ATTR_DIALECT)
    inspect_dialect_text(aliases, attr->text);
  bool settled = !attr->type || type_is_settled(aliases, attr->type);
  for (uint32_t i = 0; settled && attr->items && i < attr->count; i++)
    settled = attr_is_settled(aliases, attr->items[i]);
  for (uint32_t i = 0; settled && attr->entries && i < attr->count; i++)
    settled = attr_is_settled(aliases, attr->entries[i].value);
  mention->settled = settled;
  return settled;
}

void mention_without_aliases(Aliases *aliases, const Attr *attr) {
  VEC_PUSH(aliases->arena, &aliases->unaliased, attr);
}

static int compare_aliases(const void *left, const void *right) {
  const Mention *a = *(const Mention *const *)left, *b = *(const Mention *const *)right;
  if (a->depth != b->depth)
    return a->depth < b->depth ? -1 : 1;
  if (a->alias != b->alias)
    return a->alias < b->alias ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

static bool is_kept(Aliases *aliases, AliasKind kind, uint32_t number) {
  if (!aliases->kept)
    return false;
  // With a precision of 0, the number 0 has no digits.
  return dict_find(aliases->kept, str_format(aliases->arena, "%s%.0u", alias_stems[kind], number));
}

void finish_mentions(Aliases *aliases, bool with_aliases) {
  if (aliases->kept) {
    mention_without_aliases(aliases, aliases->kept);
    aliases->hides_distinct = true;
  }
  uint32_t wanted = with_aliases ? aliases->named.count : 0;
  for (uint32_t i = 0; i < aliases->unaliased.count; i++)
    mention_attr(aliases, aliases->unaliased.items[i], false);
  aliases->named.count = wanted;
  bulk_sort(aliases->arena, aliases->named.items, aliases->named.count, sizeof(Mention *),
            compare_aliases);
  uint32_t counts[ALIAS_KIND_COUNT] = {0};
  for (uint32_t i = 0; i < aliases->named.count; i++) {
    Mention *mention = aliases->named.items[i];
    do
      mention->number = counts[mention->alias]++;
    while (is_kept(aliases, mention->alias, mention->number));
    mention->named = true;
  }
}

// Writing

static bool write_alias(Writer *out, const Mention *mention) {
  if (!mention->named)
    return false;
  write_text(out, alias_stems[mention->alias]);
  if (mention->number)
    write_uint(out, mention->number);
  return true;
}

static bool write_type_alias(void *data, Writer *out, const Type *type) {
  Aliases *aliases = data;
  return type->kind == TYPE_TUPLE &&
         write_alias(out, mention_at(aliases, &aliases->types, type->id));
}

static bool write_attr_alias(void *data, Writer *out, const Attr *attr) {
  Aliases *aliases = data;
  return alias_kind(attr) != ALIAS_NONE &&
         write_alias(out, mention_at(aliases, &aliases->attrs, attr->id));
}

static int64_t distinct_number(void *data, const Attr *distinct) {
  Aliases *aliases = data;
  if (aliases->hides_distinct)
    return distinct->value;
  Mention *mention = mention_at(aliases, &aliases->attrs, distinct->id);
  if (!mention->distinct_number)
    mention->distinct_number = ++aliases->distinct_count;
  return mention->distinct_number - 1;
}

static Speller speller_on(Aliases *aliases, Writer *out) {
  return (Speller){aliases->ctx,
                   out,
                   {write_type_alias, write_attr_alias, distinct_number},
                   aliases,
                   .elements = aliases->elements};
}

// Text is drafted on the arena, not streamed, so that the budget bounds what sharing expands to.
static Speller begin_draft(Aliases *aliases) {
  aliases->draft.arena = aliases->arena;
  aliases->draft.length = 0;
  return speller_on(aliases, &aliases->draft);
}

static Str drafted(const Aliases *aliases) {
  return (Str){aliases->draft.data, aliases->draft.length};
}

void write_alias_definitions(Aliases *aliases, Writer *out, bool deferred) {
  for (uint32_t i = 0; !deferred && aliases->kept && i < aliases->kept->count; i++) {
    write_str(out, aliases->kept->entries[i].name);
    write_text(out, " = ");
    spell_attr(aliases->ctx, out, aliases->kept->entries[i].value);
    write_char(out, '\n');
  }
  for (uint32_t i = 0; i < aliases->named.count; i++) {
    const Mention *mention = aliases->named.items[i];
    if (mention->pinned == deferred || !write_alias(out, mention))
      continue;
    Speller speller = begin_draft(aliases);
    if (mention->type)
      speller_type_definition(&speller, mention->type);
    else
      speller_attr_definition(&speller, mention->attr, SUFFIX_ALWAYS);
    write_text(out, " = ");
    write_str(out, drafted(aliases));
    write_char(out, '\n');
  }
}

void write_type(Aliases *aliases, Writer *out, const Type *type) {
  Mention *mention = mention_at(aliases, &aliases->types, type->id);
  if (!mention->text.length) {
    Speller speller = begin_draft(aliases);
    speller_type(&speller, type);
    mention->text = str_copy(aliases->arena, drafted(aliases));
  }
  write_str(out, mention->text);
}

void write_attr(Aliases *aliases, Writer *out, const Attr *attr, TypeSuffix suffix) {
  if (attr->text.length > LONGEST_KEPT_CONSTANT || (attr->type && suffix != SUFFIX_ALWAYS)) {
    Speller speller = speller_on(aliases, out);
    speller_attr(&speller, attr, suffix);
    return;
  }
  Mention *mention = mention_at(aliases, &aliases->attrs, attr->id);
  if (!mention->text.length) {
    Speller speller = begin_draft(aliases);
    speller_attr(&speller, attr, SUFFIX_ALWAYS);
    mention->text = str_copy(aliases->arena, drafted(aliases));
  }
  write_str(out, mention->text);
}

void write_location(Aliases *aliases, Writer *out, const Attr *location, bool may_be_alias) {
  const Mention *mention = mention_at(aliases, &aliases->attrs, location->id);
  if (may_be_alias && mention->named) {
    write_text(out, "loc(");
    write_alias(out, mention);
    write_char(out, ')');
    return;
  }
  Speller speller = begin_draft(aliases);
  speller_attr_definition(&speller, location, SUFFIX_ALWAYS);
  write_str(out, drafted(aliases));
}
