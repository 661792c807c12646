// The names of values and blocks. One table serves all regions: a region logs what it binds and
// undoes that when it ends, so a lookup is one probe however deep the nesting.
#include "core/ir/stand_in.h"
#include "core/syntax/recover.h"

// A use that precedes its definition, and the value that it holds until then.
typedef struct ForwardUse {
  Value placeholder;
  OperandName name;
  struct ForwardUse *next; // With the same name.
  bool resolved, abandoned;
} ForwardUse;

typedef struct Definition {
  const char *name; // Where it stands in the text. NULL if it is not in scope.
  Value *values;    // NULL if they could not be read.
  uint32_t count, isolation;
} Definition;

typedef struct Binding {
  Str name;
  Definition definition;
  ForwardUse *forward_uses;
  const Type *misused_as; // So that one wrong definition gets one error.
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
  const char *definition; // Where its name stands. NULL until then.
  StrVec early_uses;      // For the index.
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

void announce_value(const Parser *parser, Str name) {
  enum { CACHED_SLOTS = 1 << 15 };
  const HashSet *values = &parser->scopes.values;
  if (values->capacity > CACHED_SLOTS)
    __builtin_prefetch(hash_set_home(values, hash_bytes(0, name.data, name.length)));
}

static void mention(Parser *parser, NameMention mention) {
  if (parser->recovery)
    VEC_PUSH(parser->tables, &parser->recovery->index.mentions, mention);
}

static void report_misuse(Parser *parser, OperandName name, const Type *type, const Value *value) {
  Context *ctx = parser->ctx;
  Diagnostic *error = report_new(ctx, SEVERITY_ERROR, DIAG_SYNTAX, name.loc,
                                 "'%%%.*s' is used as '%s', but has type '%s'", STR_ARG(name.name),
                                 type_text(ctx, type), type_text(ctx, value->type));
  report_note(ctx, error, value_loc(value), "it is defined here");
  parser_report(parser, error);
}

static Value *select_value(Parser *parser, Binding *binding, OperandName name, const Type *type) {
  const Definition *definition = &binding->definition;
  mention(parser, (NameMention){name.name, definition->name});
  if (name.result < definition->count) {
    Value *value = &definition->values[name.result];
    if (value->type == type)
      return value;
    if (binding->misused_as != type)
      report_misuse(parser, name, type, value);
    binding->misused_as = type;
  } else if (definition->values) {
    MILD_ERROR(parser, name.loc, "'%%%.*s' has no result #%u", STR_ARG(name.name), name.result);
  }
  return stand_in_value(parser->ctx, type, name.loc);
}

static ForwardUse *add_forward_use(Parser *parser, Binding *binding, OperandName name,
                                   const Type *type) {
  ForwardUse *use = ARENA_NEW(parser->tables, ForwardUse);
  *use = (ForwardUse){.placeholder.type = type, .name = name, .next = binding->forward_uses};
  binding->forward_uses = use;
  VEC_PUSH(parser->tables, &parser->scopes.forward_uses, use);
  return use;
}

Value *resolve_operand(Parser *parser, OperandName name, const Type *type) {
  Binding *binding = binding_of(parser, name.name);
  if (binding->definition.name)
    return select_value(parser, binding, name, type);
  return &add_forward_use(parser, binding, name, type)->placeholder;
}

void define_values(Parser *parser, OperandName name, Value *values, uint32_t count) {
  Scopes *scopes = &parser->scopes;
  Binding *binding = binding_of(parser, name.name);
  Definition earlier = binding->definition;
  if (values && earlier.values && earlier.isolation == scopes->isolation) {
    Diagnostic *error = report_new(parser->ctx, SEVERITY_ERROR, DIAG_SYNTAX, name.loc,
                                   "'%%%.*s' is defined twice", STR_ARG(name.name));
    report_note(parser->ctx, error, value_loc(earlier.values), "the first definition is here");
    parser_report(parser, error);
    values = NULL, count = 0; // A use could mean either.
  }
  VEC_PUSH(parser->tables, &scopes->shadowed, (Shadowed){binding, earlier});
  binding->definition = (Definition){name.name.data, values, count, scopes->isolation};
  binding->misused_as = NULL;
  mention(parser, (NameMention){name.name, name.name.data, values, count, {parser->cursor.at}});
  for (ForwardUse *use = binding->forward_uses; use; use = use->next) {
    if (!use->abandoned)
      value_replace_uses(&use->placeholder,
                         select_value(parser, binding, use->name, use->placeholder.type));
    else if (!use->resolved)
      mention(parser, (NameMention){use->name.name, name.name.data});
    use->resolved = true;
  }
  binding->forward_uses = NULL;
}

void define_lost_values(Parser *parser, OperandName name) {
  const Definition *earlier = &binding_of(parser, name.name)->definition;
  if (earlier->name && !earlier->values)
    mention_value(parser, name.name);
  else
    define_values(parser, name, NULL, 0);
}

bool mention_value(Parser *parser, Str name) {
  const char *definition = binding_of(parser, name)->definition.name;
  if (definition)
    mention(parser, (NameMention){name, definition});
  return definition != NULL;
}

void mention_value_later(Parser *parser, OperandName name) {
  add_forward_use(parser, binding_of(parser, name.name), name, NULL)->abandoned = true;
}

void abandon_forward_uses(Parser *parser, uint32_t first) {
  for (uint32_t i = first; i < parser->scopes.forward_uses.count; i++) {
    ForwardUse *use = parser->scopes.forward_uses.items[i];
    use->abandoned |= !use->placeholder.uses;
  }
}

// The first use of a name gets the error.
static void report_undefined(Parser *parser, ForwardUse *use) {
  Binding *binding = binding_of(parser, use->name.name);
  if (use->resolved || binding->forward_uses)
    MILD_ERROR(parser, use->name.loc, "value '%%%.*s' is not defined in this scope",
               STR_ARG(use->name.name));
  binding->forward_uses = NULL;
  value_replace_uses(&use->placeholder,
                     stand_in_value(parser->ctx, use->placeholder.type, use->name.loc));
}

static void mention_use_of(Parser *parser, Label *label, Str name) {
  if (label->definition)
    mention(parser, (NameMention){name, label->definition});
  else if (parser->recovery)
    VEC_PUSH(parser->tables, &label->early_uses, name);
}

static Label *label_named(Parser *parser, Str name, Loc loc) {
  Scopes *scopes = &parser->scopes;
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

void mention_label(Parser *parser, Str name) {
  mention_use_of(parser, label_named(parser, name, parser_loc(parser)), name);
}

static Label *parse_label(Parser *parser, Str *name) {
  *name = parser_at_successor(parser) ? sigil_name_at(parser, parser->cursor.at) : (Str){0};
  if (!name->length)
    fail_expected(parser, "a block, as in ^name");
  Label *label = label_named(parser, *name, parser_loc(parser));
  advance(parser, name->length + 1);
  if (!label->block)
    label->block = block_new(parser->ctx);
  return label;
}

Block *parse_successor(Parser *parser) {
  Str name;
  Label *label = parse_label(parser, &name);
  mention_use_of(parser, label, name);
  return label->block;
}

Block *define_label(Parser *parser) {
  Loc loc = parser_loc(parser);
  Str name;
  Label *label = parse_label(parser, &name);
  if (label->definition)
    SYNTAX_ERROR(parser, loc, "block '^%.*s' is defined twice", STR_ARG(name));
  label->definition = name.data;
  mention_use_of(parser, label, name);
  for (uint32_t i = 0; i < label->early_uses.count; i++)
    mention_use_of(parser, label, label->early_uses.items[i]);
  return label->block;
}

ScopeMark scope_open(Parser *parser, bool isolated) {
  Scopes *scopes = &parser->scopes;
  scopes->depth++;
  scopes->isolation += isolated;
  return (ScopeMark){
      scopes->shadowed.count, scopes->forward_uses.count,
      scopes->labels.count,   isolated,
      parser->cursor.at,      parser->recovery ? parser->recovery->index.mentions.count : 0};
}

// A value's scope starts after its definition, and a label's is its whole region.
static void index_scopes(const Parser *parser, ScopeMark mark) {
  const TextIndex *index = &parser->recovery->index;
  for (uint32_t i = mark.mentions; i < index->mentions.count; i++) {
    NameMention *found = &index->mentions.items[i];
    if (found->name.data != found->definition || found->scope.length)
      continue;
    const char *start = found->scope.data ? found->scope.data : mark.start;
    found->scope = (Str){start, (size_t)(parser->cursor.at - start)};
  }
}

void scope_close(Parser *parser, ScopeMark mark) {
  Scopes *scopes = &parser->scopes;
  if (parser->recovery)
    index_scopes(parser, mark);
  for (uint32_t i = mark.labels; i < scopes->labels.count; i++) {
    guard_poll(&parser->ctx->guard);
    Label *label = scopes->labels.items[i];
    if (!label->definition && label->block)
      MILD_ERROR(parser, label->first_use, "block '^%.*s' is not defined in this region",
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
    ForwardUse *use = scopes->forward_uses.items[i];
    if (!use->abandoned && (!use->resolved || use->placeholder.uses))
      report_undefined(parser, use);
    use->resolved |= use->abandoned; // The same name in a later function is another value.
  }
  scopes->forward_uses.count = mark.forward_uses;
}
