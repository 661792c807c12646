// Turns a row's `format` into elements, and works out their spacing and the types left unsaid.
#include "core/ir/spelling.h"
#include "core/syntax/format_elements.h"

static const Part all_groups[] = {
    {{"operands", sizeof "operands" - 1}, ROLE_OPERAND, ARITY_VARIADIC, ALL_GROUPS},
    {{"results", sizeof "results" - 1}, ROLE_RESULT, ARITY_VARIADIC, ALL_GROUPS},
};

// What came last, as far as spacing cares.
typedef enum Spacing { AFTER_WORD, AFTER_PUNCTUATION, NO_SPACE, FORCED_SPACE } Spacing;

// A bit for each part of a role.
typedef uint32_t PartSet;

typedef struct Compiler {
  RowReader reader;
  const Signature *signature;
  Format *format;
  Spacing spacing;
  IndexVec open_groups;
  PartSet shown[ROLE_COUNT];
  PartSet typed[ROLE_RESULT + 1];
} Compiler;

static PartSet set_of(const Part *part) {
  return part->index == ALL_GROUPS ? ~(PartSet)0 : (PartSet)1 << part->index;
}

// Variables

#define ROLE_BIT(role) (1U << (role))
enum { GROUP_ROLES = ROLE_BIT(ROLE_OPERAND) | ROLE_BIT(ROLE_RESULT) };

static const Part *read_variable(Compiler *compiler, unsigned roles) {
  RowReader *reader = &compiler->reader;
  row_expect(reader, "$");
  Str name = row_word(reader);
  for (Role role = 0; role < ROLE_COUNT; role++) {
    const Part *part = parts_find(&compiler->signature->parts[role], name);
    if (part && (roles & ROLE_BIT(role)))
      return part;
  }
  for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++)
    if (str_equal(name, all_groups[role].name) && (roles & ROLE_BIT(role)))
      return &all_groups[role];
  row_fail(reader, "'$%.*s' names nothing that can stand there", STR_ARG(name));
}

static const Part *read_shown(Compiler *compiler, unsigned roles) {
  const Part *part = read_variable(compiler, roles);
  PartSet *shown = &compiler->shown[part->role];
  if (*shown & set_of(part))
    row_fail(&compiler->reader, "'$%s' appears twice", part->name.data);
  if (part->role >= ROLE_REGION && *shown > set_of(part))
    row_fail(&compiler->reader, "'$%s' is out of order", part->name.data);
  if (part->index == ALL_GROUPS && compiler->signature->has_segment_sizes)
    row_fail(&compiler->reader, "'$operands' does not say where each group ends");
  *shown |= set_of(part);
  if (part->role == ROLE_PROPERTY)
    VEC_PUSH(&compiler->reader.ctx->arena, &compiler->format->elided, part->name.data);
  if (part->role == ROLE_REGION)
    compiler->format->region_count = part->index + (part->arity != ARITY_VARIADIC);
  return part;
}

static const Part *read_typed(Compiler *compiler) {
  const Part *group = read_variable(compiler, GROUP_ROLES);
  if (compiler->typed[group->role] & set_of(group))
    row_fail(&compiler->reader, "the type of '$%s' appears twice", group->name.data);
  compiler->typed[group->role] |= set_of(group);
  return group;
}

// Elements

static bool read_directive(Compiler *compiler, Element *element) {
  RowReader *reader = &compiler->reader;
  if (row_accept(reader, "type(")) {
    *element = (Element){ELEMENT_TYPES, .part = read_typed(compiler)};
  } else if (row_accept(reader, "signature(")) {
    *element = (Element){ELEMENT_SIGNATURE, .part = read_typed(compiler)};
    row_expect(reader, ",");
    element->second = read_typed(compiler);
  } else if (row_accept(reader, "mixed(")) {
    *element = (Element){ELEMENT_MIXED, .part = read_shown(compiler, ROLE_BIT(ROLE_OPERAND))};
    row_expect(reader, ",");
    element->second = read_shown(compiler, ROLE_BIT(ROLE_PROPERTY));
    const PropertyKind *kind = element->second->kind;
    if (kind->form != PROPERTY_INTS || kind->type->width != 64)
      row_fail(reader, "mixed() needs '$%s' to be ints64", element->second->name.data);
  } else if (row_accept(reader, "bare(")) {
    *element = (Element){ELEMENT_BARE, .part = read_shown(compiler, ROLE_BIT(ROLE_PROPERTY))};
    if (element->part->kind->keywords.count == 0)
      row_fail(reader, "bare() needs '$%s' to have keywords", element->part->name.data);
  } else if (row_accept(reader, "full(")) {
    *element = (Element){ELEMENT_FULL, .part = read_shown(compiler, ROLE_BIT(ROLE_PROPERTY))};
  } else {
    return false;
  }
  row_expect(reader, ")");
  return true;
}

static Str peek_token(const RowReader *reader) {
  return (Str){reader->at, strcspn(reader->at, " \t\r\n")};
}

static bool accept_token(RowReader *reader, const char *token) {
  return str_is(peek_token(reader), token) && row_accept(reader, token);
}

static bool is_one_of(Str text, const char *characters) {
  return text.length == 1 && strchr(characters, text.data[0]);
}

static Element read_element(Compiler *compiler) {
  static const ElementKind kinds[] = {[ROLE_OPERAND] = ELEMENT_OPERANDS,
                                      [ROLE_PROPERTY] = ELEMENT_PROPERTY,
                                      [ROLE_REGION] = ELEMENT_REGION,
                                      [ROLE_SUCCESSOR] = ELEMENT_SUCCESSOR};
  RowReader *reader = &compiler->reader;
  Element element;
  if (read_directive(compiler, &element))
    return element;
  if (*reader->at == '$') {
    const Part *part = read_shown(compiler, ~ROLE_BIT(ROLE_RESULT));
    return (Element){kinds[part->role], .part = part};
  }
  if (accept_token(reader, "attr-dict"))
    return (Element){ELEMENT_ATTR_DICT};
  if (accept_token(reader, "attr-dict-keyword"))
    return (Element){ELEMENT_ATTR_DICT_KEYWORD};

  Str token = peek_token(reader);
  bool valid = starts_identifier(token.data[0]) ? row_word(reader).length == token.length
                                                : is_one_of(token, "()[]<>{},:=?*+-|") ||
                                                      str_is(token, "->") || str_is(token, "...");
  if (!valid)
    row_fail(reader, "'%.*s' is no keyword, punctuation or directive", STR_ARG(token));
  reader->at = token.data + token.length;
  return (Element){ELEMENT_LITERAL, .text = str_copy(&reader->ctx->arena, token)};
}

static void set_spacing(Compiler *compiler, Element *element) {
  if (element_is_unit(element))
    return;
  Spacing before = compiler->spacing;
  Str text = element->text;
  bool opens = is_one_of(text, "([<");
  bool clings = is_one_of(text, ",)]>") || (opens && before == AFTER_WORD);
  // A dictionary brings its own space, since it may be empty.
  bool is_dict = element->kind == ELEMENT_ATTR_DICT || element->kind == ELEMENT_ATTR_DICT_KEYWORD;
  compiler->format->has_attr_dict |= is_dict;
  element->space_before = !is_dict && (before == FORCED_SPACE || (before != NO_SPACE && !clings));
  if (opens)
    compiler->spacing = NO_SPACE;
  else
    compiler->spacing =
        text.length && !starts_identifier(text.data[0]) ? AFTER_PUNCTUATION : AFTER_WORD;
}

static void close_optional_group(Compiler *compiler) {
  if (compiler->open_groups.count == 0)
    row_fail(&compiler->reader, "')?' closes no group");
  uint32_t start = VEC_POP(&compiler->open_groups);
  Element *group = &compiler->format->elements.items[start];
  group->length = compiler->format->elements.count - start - 1;
  for (uint32_t i = group->length; i > 0; i--) {
    if (group[i].part)
      group->first_variable = i;
    if (!element_is_unit(&group[i]))
      group->first_token = i;
  }
  if (!group->first_variable)
    row_fail(&compiler->reader, "an optional group needs a variable");
  if (!group->first_token || group[group->first_token].kind >= ELEMENT_ATTR_DICT)
    row_fail(&compiler->reader, "an optional group must start with something that is always there");
}

static void read_elements(Compiler *compiler) {
  RowReader *reader = &compiler->reader;
  Context *ctx = reader->ctx;
  Format *format = compiler->format;
  while (!row_at_end(reader)) {
    guard_poll(&ctx->guard);
    if (accept_token(reader, "~")) {
      compiler->spacing = NO_SPACE;
    } else if (accept_token(reader, "_")) {
      compiler->spacing = FORCED_SPACE;
    } else if (accept_token(reader, "(?")) {
      VEC_PUSH(&ctx->scratch, &compiler->open_groups, format->elements.count);
      VEC_PUSH(&ctx->arena, &format->elements, (Element){ELEMENT_OPTIONAL});
    } else if (accept_token(reader, ")?")) {
      close_optional_group(compiler);
    } else {
      Element element = read_element(compiler);
      if (element_is_unit(&element) && compiler->open_groups.count == 0)
        row_fail(reader, "the unit property '$%s' must be in an optional group",
                 element.part->name.data);
      set_spacing(compiler, &element);
      VEC_PUSH(&ctx->arena, &format->elements, element);
    }
  }
  if (compiler->open_groups.count)
    row_fail(reader, "an optional group is not closed");
}

// Types that the text leaves out

static bool is_typed(const Compiler *compiler, const Part *part) {
  return part->role == ROLE_PROPERTY || (compiler->typed[part->role] & set_of(part));
}

static bool add_inference(Compiler *compiler, Inference inference) {
  if (is_typed(compiler, inference.group) ||
      (inference.source && !is_typed(compiler, inference.source)))
    return false;
  // The names before the op cannot tell how many results each of its sized groups has.
  const Part *group = inference.group, *source = inference.source;
  if (group->role == ROLE_RESULT && group->arity != ARITY_ONE &&
      compiler->signature->has_result_sizes &&
      !(source && source->role != ROLE_PROPERTY && source->arity == group->arity))
    return false;
  compiler->typed[inference.group->role] |= set_of(inference.group);
  VEC_PUSH(&compiler->reader.ctx->arena, &compiler->format->inferences, inference);
  return true;
}

static bool infer_with(Compiler *compiler, const Part *group) {
  const Constraint *constraint = group->constraint;
  const Part *source = constraint->source;
  if (constraint->next || (!constraint->fixed && !source))
    return false;
  if (add_inference(compiler,
                    (Inference){group, constraint->fixed, constraint->derivation, source}))
    return true;
  // Equality also works backwards.
  return source && constraint->derivation == DERIVE_SAME &&
         (group->arity == ARITY_ONE || part_follows(group, source)) &&
         add_inference(compiler, (Inference){source, NULL, DERIVE_SAME, group});
}

static void plan_inferences(Compiler *compiler) {
  for (bool progress = true; progress;) {
    progress = false;
    for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++) {
      const Parts *groups = &compiler->signature->parts[role];
      for (uint32_t i = 0; i < groups->count; i++)
        progress |= infer_with(compiler, &groups->items[i]);
    }
  }
}

static void check_nothing_is_lost(Compiler *compiler) {
  const RowReader *reader = &compiler->reader;
  for (Role role = 0; role < ROLE_COUNT; role++) {
    // A row's `complete` may add anything but an operand's type.
    bool may_be_added = reader->row->complete != NULL;
    const Parts *parts = &compiler->signature->parts[role];
    for (uint32_t i = 0; i < parts->count && role != ROLE_PROPERTY; i++) {
      const Part *part = &parts->items[i];
      bool shown = compiler->shown[role] & set_of(part);
      if (role != ROLE_RESULT && !shown && !may_be_added)
        row_fail(reader, "the %s '$%s' does not appear", role_name(role), part->name.data);
      if (role <= ROLE_RESULT && !is_typed(compiler, part) && (shown || !may_be_added))
        row_fail(reader, "nothing gives the type of '$%s'", part->name.data);
    }
  }
}

const Format *format_of(Context *ctx, const OpInfo *info) {
  if (info->format)
    return info->format;
  Format *format = ARENA_NEW(&ctx->arena, Format);
  Compiler compiler = {row_reader(ctx, info->row, "format", info->row->format), info->signature,
                       format};
  read_elements(&compiler);
  plan_inferences(&compiler);
  check_nothing_is_lost(&compiler);
  if (info->signature->has_segment_sizes)
    VEC_PUSH(&ctx->arena, &format->elided, SEGMENT_SIZES);
  format->gives_result_sizes =
      info->signature->has_result_sizes && compiler.typed[ROLE_RESULT] != ~(PartSet)0;
  if (format->gives_result_sizes)
    VEC_PUSH(&ctx->arena, &format->elided, RESULT_SEGMENT_SIZES);
  VEC_PUSH(&ctx->arena, &format->elided, NULL);
  ((OpInfo *)info)->format = format; // The info belongs to this job.
  return format;
}
