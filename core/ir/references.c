#include "core/ir/references.h"

#include "core/ir/spelling.h"

// Some ops, and any unknown one, may look past the nearest table.
static void follow(ReferenceSearch *search, const Op *user, const Attr *reference) {
  for (const Op *from = user; from; from = symbol_table_around(from)) {
    Op *symbol = symbol_resolve(&search->tables, from, reference);
    if (symbol) {
      search->found(search->data, user, symbol);
      return;
    }
  }
}

// An attribute of another dialect is text, in which each @name or @"name" may be a reference.
static void follow_text(ReferenceSearch *search, const Op *user, Str text) {
  AttrVec path = {0};
  for (str_split(&text, '@'); text.length; str_split(&text, '@')) {
    Str name = {text.data, 0};
    if (text.data[0] == '"') {
      text = str_drop(text, 1);
      name = str_split(&text, '"');
    } else {
      while (name.length < text.length &&
             (continues_identifier(text.data[name.length]) || text.data[name.length] == '-'))
        name.length++;
      text = str_drop(text, name.length);
    }
    VEC_PUSH(&search->tables.ctx->scratch, &path, attr_symbol(search->tables.ctx, name));
    if (str_starts_with(text, "::@"))
      continue;
    follow(
        search, user,
        &(Attr){ATTR_SYMBOL, path.count - 1, .text = path.items[0]->text, .items = path.items + 1});
    path.count = 0;
  }
}

static void follow_attr(ReferenceSearch *search, const Op *user, const Attr *attr) {
  if (attr_is(attr, ATTR_SYMBOL))
    follow(search, user, attr);
  if (!attr_is(attr, ATTR_DICT) && !attr_is(attr, ATTR_ARRAY) && !attr_is(attr, ATTR_DISTINCT) &&
      !attr_is(attr, ATTR_DIALECT))
    return;
  guard_poll(&search->tables.ctx->guard);
  void **seen = ptr_map_slot(&search->tables.ctx->scratch, &search->seen, attr);
  void *place = user->block ? (void *)user->block : search;
  if (*seen == place)
    return;
  *seen = place;
  if (attr->kind == ATTR_DIALECT)
    follow_text(search, user, attr->text);
  for (uint32_t i = 0; i < attr->count; i++)
    follow_attr(search, user, attr->kind == ATTR_DICT ? attr->entries[i].value : attr->items[i]);
}

void find_references(ReferenceSearch *search, const Op *holder, const Op *user) {
  Op *global = symbol_global_of(&search->tables, holder);
  if (global)
    search->found(search->data, user, global);
  follow_attr(search, user, holder->properties);
  follow_attr(search, user, holder->attributes);
}
