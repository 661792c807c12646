#include "core/passes/rename.h"

#include "core/ir/walk.h"

// Aliases let a small text describe a huge tree of attributes, so each is rewritten only once for
// each place from which names are looked up.
typedef struct Rewrite {
  const Attr *result;
  const void *viewpoint; // NULL if the attribute holds no reference, and so never changes.
} Rewrite;

void rename_symbol(Renaming *renaming, Op *symbol, Str name) {
  Context *ctx = renaming->tables.ctx;
  symbol_add(&renaming->tables, symbol); // Tables are built lazily, and must see the old name.
  op_set_property(ctx, symbol, "sym_name", attr_string(ctx, name));
  symbol_add(&renaming->tables, symbol);
  // A reference from further out has to name each table on the way in.
  for (Op *scope = op_parent(symbol); scope; scope = symbol_name(scope) ? op_parent(scope) : NULL) {
    void **known = ptr_map_slot(&ctx->scratch, &renaming->is_scope, scope);
    if (*known)
      break;
    *known = scope;
    VEC_PUSH(&ctx->scratch, &renaming->scopes, scope);
  }
}

// The attributes of a symbol table may also refer to what it holds.
static const Op *resolve(Renaming *renaming, const Op *user, const Attr *reference) {
  const Op *symbol = symbol_resolve(&renaming->tables, user, reference);
  if (symbol || !op_has(user, OP_SYMBOL_TABLE) || !op_body(user, 0)->first)
    return symbol;
  return symbol_resolve(&renaming->tables, op_body(user, 0)->first, reference);
}

static const Attr *rewrite_reference(Renaming *renaming, const Op *user, const Attr *reference) {
  Context *ctx = renaming->tables.ctx;
  const Op *symbol = resolve(renaming, user, reference);
  const Attr *leaf = reference->count ? reference->items[reference->count - 1] : reference;
  if (!symbol || str_equal(symbol_name(symbol)->text, leaf->text))
    return reference;
  leaf = attr_symbol(ctx, symbol_name(symbol)->text);
  if (reference->count == 0)
    return leaf;
  const Attr **path = arena_copy(&ctx->scratch, reference->items, reference->count * sizeof *path);
  path[reference->count - 1] = leaf;
  Attr renamed = *reference;
  renamed.items = path;
  return attr_intern(ctx, &renamed);
}

// Ops that have the same one resolve every name alike.
static const void *viewpoint_of(const Op *user) {
  return op_has(user, OP_SYMBOL_TABLE) || !user->block ? (const void *)user : user->block->region;
}

static Rewrite rewrite(Renaming *renaming, const Op *user, const Attr *attr);

static Rewrite rewrite_members(Renaming *renaming, const Op *user, const Attr *attr) {
  Context *ctx = renaming->tables.ctx;
  const void *viewpoint = NULL;
  NamedAttr *entries = NULL;
  const Attr **items = NULL;
  for (uint32_t i = 0; i < attr->count; i++) {
    const Attr *member = attr->kind == ATTR_DICT ? attr->entries[i].value : attr->items[i];
    Rewrite outcome = rewrite(renaming, user, member);
    if (outcome.viewpoint)
      viewpoint = outcome.viewpoint;
    if (outcome.result == member)
      continue;
    if (attr->kind == ATTR_DICT) {
      if (!entries)
        entries = arena_copy(&ctx->scratch, attr->entries, attr->count * sizeof *entries);
      entries[i].value = outcome.result;
    } else {
      if (!items)
        items = arena_copy(&ctx->scratch, attr->items, attr->count * sizeof *items);
      items[i] = outcome.result;
    }
  }
  if (!entries && !items)
    return (Rewrite){attr, viewpoint};
  Attr changed = *attr;
  changed.entries = entries;
  changed.items = items;
  return (Rewrite){attr_intern(ctx, &changed), viewpoint};
}

static Rewrite rewrite(Renaming *renaming, const Op *user, const Attr *attr) {
  Context *ctx = renaming->tables.ctx;
  if (attr_is(attr, ATTR_SYMBOL))
    return (Rewrite){rewrite_reference(renaming, user, attr), viewpoint_of(user)};
  if (!attr_is(attr, ATTR_DICT) && !attr_is(attr, ATTR_ARRAY) && !attr_is(attr, ATTR_DISTINCT))
    return (Rewrite){attr};
  Rewrite *known = ptr_map_get(&renaming->rewrites, attr);
  if (!known) {
    known = ARENA_NEW(&ctx->scratch, Rewrite);
    *ptr_map_slot(&ctx->scratch, &renaming->rewrites, attr) = known;
  } else if (!known->viewpoint || known->viewpoint == viewpoint_of(user)) {
    return *known;
  }
  guard_poll(&ctx->guard);
  *known = rewrite_members(renaming, user, attr);
  return *known;
}

void rename_references(Renaming *renaming) {
  Context *ctx = renaming->tables.ctx;
  for (uint32_t i = 0; i < renaming->scopes.count; i++) {
    Op *scope = renaming->scopes.items[i];
    for (Op *op = scope; op;) {
      // A renamed symbol may hide a global of its name, which such an op would pass over.
      if (!symbol_global_of(&renaming->tables, op))
        op->properties = rewrite(renaming, op, op->properties).result;
      op->attributes = rewrite(renaming, op, op->attributes).result;
      // Nothing in an inner table can refer to a symbol outside it.
      bool closed = op != scope && op_has(op, OP_SYMBOL_TABLE);
      op = closed ? walk_skip(ctx, scope, op) : walk_next(ctx, scope, op);
    }
  }
}
