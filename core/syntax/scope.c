// The names of values and blocks. One table serves all regions: a region logs what it binds and
// undoes that when it ends, so a lookup is one probe however deep the nesting.
#include "core/syntax/reader.h"

// A use that precedes its definition, and the value that it holds until then.
typedef struct ForwardUse {
  Value placeholder;
  OperandName name;
  struct ForwardUse *next; // With the same name.
  bool resolved;
} ForwardUse;

typedef struct Definition {
  Value *values; // NULL if the name is not in scope.
  uint32_t count, isolation;
} Definition;

typedef struct Binding {
  Str name;
  Definition definition;
  ForwardUse *forward_uses;
} Binding;

typedef struct Shadowed {
  Binding *binding;
  Definition definition;
} Shadowed;

typedef struct Label {
  Str name;
  Loc first_use;
  Block *block;
  void **top;         // Where the innermost label of this name is kept.
  struct Label *next; // The one that this hides, or the next that is free.
  uint32_t depth;
  bool defined;
} Label;

static bool binding_has_name(const void *binding, const void *name) {
  return str_equal(((const Binding *)binding)->name, *(const Str *)name);
}

static Binding *binding_of(Parser *parser, Str name) {
  uint64_t hash = hash_bytes(0, name.data, name.length);
  Binding *binding = hash_set_find(&parser->scopes.values, hash, binding_has_name, &name);
  if (!binding) {
    binding = ARENA_NEW(parser->tables, Binding);
    binding->name = name;
    hash_set_add(parser->tables, &parser->scopes.values, hash, binding);
  }
  return binding;
}

static Value *select_value(Parser *parser, Definition definition, OperandName name,
                           const Type *type) {
  if (name.result >= definition.count)
    SYNTAX_ERROR(parser, name.loc, "'%%%.*s' has no result #%u", STR_ARG(name.name), name.result);
  Value *value = &definition.values[name.result];
  if (value->type != type) {
    Context *ctx = parser->ctx;
    Diagnostic *error = report_new(
        ctx, SEVERITY_ERROR, DIAG_SYNTAX, name.loc, "'%%%.*s' is used as '%s', but has type '%s'",
        STR_ARG(name.name), type_text(ctx, type), type_text(ctx, value->type));
    report_note(ctx, error, value_loc(value), "it is defined here");
    report_fail(ctx, error);
  }
  return value;
}

Value *resolve_operand(Parser *parser, OperandName name, const Type *type) {
  Binding *binding = binding_of(parser, name.name);
  if (binding->definition.values)
    return select_value(parser, binding->definition, name, type);
  ForwardUse *use = ARENA_NEW(parser->tables, ForwardUse);
  *use = (ForwardUse){.placeholder.type = type, .name = name, .next = binding->forward_uses};
  binding->forward_uses = use;
  VEC_PUSH(parser->tables, &parser->scopes.forward_uses, use);
  return &use->placeholder;
}

void define_values(Parser *parser, OperandName name, Value *values, uint32_t count) {
  Scopes *scopes = &parser->scopes;
  Binding *binding = binding_of(parser, name.name);
  Definition earlier = binding->definition;
  if (earlier.values && earlier.isolation == scopes->isolation) {
    Diagnostic *error = report_new(parser->ctx, SEVERITY_ERROR, DIAG_SYNTAX, name.loc,
                                   "'%%%.*s' is defined twice", STR_ARG(name.name));
    report_note(parser->ctx, error, value_loc(earlier.values), "the first definition is here");
    report_fail(parser->ctx, error);
  }
  VEC_PUSH(parser->tables, &scopes->shadowed, (Shadowed){binding, earlier});
  binding->definition = (Definition){values, count, scopes->isolation};
  for (ForwardUse *use = binding->forward_uses; use; use = use->next) {
    value_replace_uses(&use->placeholder,
                       select_value(parser, binding->definition, use->name, use->placeholder.type));
    use->resolved = true;
  }
  binding->forward_uses = NULL;
}

static Label *parse_label(Parser *parser) {
  Scopes *scopes = &parser->scopes;
  Str name = parser_at_successor(parser) ? sigil_name_at(parser, parser->cursor.at) : (Str){0};
  if (!name.length)
    fail_expected(parser, "a block, as in ^name");
  Loc loc = parser_loc(parser);
  advance(parser, name.length + 1);
  void **top = str_map_slot(parser->tables, &scopes->label_tops, name);
  Label *label = *top;
  if (label && label->depth == scopes->depth)
    return label;
  label = scopes->free_labels ? scopes->free_labels : ARENA_NEW(parser->tables, Label);
  scopes->free_labels = label->next;
  *label = (Label){name, loc, .top = top, .next = *top, .depth = scopes->depth};
  *top = label;
  VEC_PUSH(parser->tables, &scopes->labels, label);
  return label;
}

Block *parse_successor(Parser *parser) {
  Label *label = parse_label(parser);
  if (!label->block)
    label->block = block_new(parser->ctx);
  return label->block;
}

Block *define_label(Parser *parser) {
  Loc loc = parser_loc(parser);
  Label *label = parse_label(parser);
  if (label->defined)
    SYNTAX_ERROR(parser, loc, "block '^%.*s' is defined twice", STR_ARG(label->name));
  label->defined = true;
  if (!label->block)
    label->block = block_new(parser->ctx);
  return label->block;
}

ScopeMark scope_open(Parser *parser, bool isolated) {
  Scopes *scopes = &parser->scopes;
  scopes->depth++;
  scopes->isolation += isolated;
  return (ScopeMark){scopes->shadowed.count, scopes->forward_uses.count, scopes->labels.count,
                     isolated};
}

void scope_close(Parser *parser, ScopeMark mark) {
  Scopes *scopes = &parser->scopes;
  for (uint32_t i = mark.labels; i < scopes->labels.count; i++) {
    guard_poll(&parser->ctx->guard);
    Label *label = scopes->labels.items[i];
    if (!label->defined)
      SYNTAX_ERROR(parser, label->first_use, "block '^%.*s' is not defined in this region",
                   STR_ARG(label->name));
    *label->top = label->next;
    label->next = scopes->free_labels;
    scopes->free_labels = label;
  }
  scopes->labels.count = mark.labels;
  while (scopes->shadowed.count > mark.shadowed) {
    guard_poll(&parser->ctx->guard);
    Shadowed shadowed = VEC_POP(&scopes->shadowed);
    shadowed.binding->definition = shadowed.definition;
  }
  scopes->depth--;
  if (!mark.isolated)
    return;
  scopes->isolation--;
  for (uint32_t i = mark.forward_uses; i < scopes->forward_uses.count; i++) {
    // A placeholder gains a use after it is resolved if an op's region defines the op's operand.
    const ForwardUse *use = scopes->forward_uses.items[i];
    if (!use->resolved || use->placeholder.uses)
      SYNTAX_ERROR(parser, use->name.loc, "value '%%%.*s' is not defined in this scope",
                   STR_ARG(use->name.name));
  }
  scopes->forward_uses.count = mark.forward_uses;
}
