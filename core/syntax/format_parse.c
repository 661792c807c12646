// Reads an op as its format says.
#include "core/syntax/format.h"

#include "core/ir/report.h"
#include "core/syntax/format_elements.h"
#include "core/syntax/reader.h"

// Names and types gather in two lists, in the order of the text, and become operands and results
// at the end.
typedef struct Reading {
  Parser *parser;
  OpState *state;
  Context *ctx;
  const Signature *signature;
  OperandNames names;
  TypeVec types;
  Span name_spans[ALL_GROUPS + 1];
  Span type_spans[ROLE_RESULT + 1][ALL_GROUPS + 1];
} Reading;

#define FAIL(reading, ...) fail_at((reading)->ctx, DIAG_SYNTAX, (reading)->state->loc, __VA_ARGS__)

// Lists

// An op may end with an optional operand. A line that starts with "%a, %b:2 =" is the next op.
static bool at_optional_operand(const Parser *parser) {
  if (!parser_at_operand(parser))
    return false;
  const char *at = parser->cursor.line_start;
  while (*at == ' ' || *at == '\t')
    at++;
  if (at != parser->cursor.at)
    return true;
  while (at < parser->end && (continues_identifier(*at) || (*at && strchr("%-,: \t", *at))))
    at++;
  return byte_at(parser, at) != '=';
}

static int64_t parse_bool(Parser *parser) {
  if (parser_accept(parser, "true"))
    return 1;
  if (!parser_accept(parser, "false"))
    parser_fail(parser, "expected 'true' or 'false'");
  return 0;
}

static int64_t parse_sized_integer(Parser *parser, uint32_t width) {
  if (width == 1 && !parser_at_integer(parser))
    return parse_bool(parser);
  Loc loc = parser_loc(parser);
  int64_t value = parse_integer(parser);
  if (width < 64 && (value < -(INT64_C(1) << (width - 1)) || value >= INT64_C(1) << width))
    fail_at(parser_context(parser), DIAG_SYNTAX, loc, "this integer does not fit in i%u", width);
  return attr_integer(parser_context(parser), type_integer(parser_context(parser), width), value)
      ->value;
}

static int64_t parse_mixed_item(Parser *parser, OperandNames *names) {
  Context *ctx = parser_context(parser);
  if (parser_at_operand(parser)) {
    OperandName name = parse_operand(parser);
    VEC_PUSH(&ctx->scratch, names, name);
    return DYNAMIC;
  }
  if (!parser_at_integer(parser))
    parser_fail(parser, "expected a value or an integer");
  Loc loc = parser_loc(parser);
  int64_t value = parse_integer(parser);
  if (value == DYNAMIC)
    fail_at(ctx, DIAG_SYNTAX, loc, "this integer is reserved to mark dynamic entries");
  return value;
}

// Values may be mixed in unless `names` is NULL.
static const Attr *parse_list(Parser *parser, const char *brackets, uint32_t width,
                              OperandNames *names) {
  Context *ctx = parser_context(parser);
  const char open[] = {brackets[0], '\0'};
  const char close[] = {brackets[1], '\0'};
  int64_t storage[8];
  IntVec values = VEC_ON(storage);
  parser_expect(parser, open);
  if (!parser_accept(parser, close)) {
    do {
      guard_poll(&ctx->guard);
      int64_t value = names         ? parse_mixed_item(parser, names)
                      : width == 64 ? parse_integer(parser)
                                    : parse_sized_integer(parser, width);
      VEC_PUSH(&ctx->scratch, &values, value);
    } while (parser_accept(parser, ","));
    parser_expect(parser, close);
  }
  return attr_int_array(ctx, width, values.items, values.count);
}

const Attr *parse_mixed_list(Parser *parser, const char *brackets, OperandNames *names) {
  return parse_list(parser, brackets, 64, names);
}

const Attr *parse_int_list(Parser *parser, uint32_t width) {
  return parse_list(parser, "[]", width, NULL);
}

// Properties

static const Keyword *parse_known_keyword(Parser *parser, const PropertyKind *kind) {
  Context *ctx = parser_context(parser);
  Loc loc = parser_loc(parser);
  const Keyword *keyword = NULL;
  if (parser_at_keyword(parser))
    keyword = property_keyword(kind, parse_keyword(parser));
  else if (parser_at_string(parser))
    keyword = property_keyword(kind, parse_string(parser));
  if (!keyword)
    fail_at(ctx, DIAG_SYNTAX, loc, "expected one of: %s", property_keywords_text(ctx, kind));
  return keyword;
}

static const Attr *parse_bare(Parser *parser, const PropertyKind *kind) {
  if (kind->form != PROPERTY_FLAGS)
    return parse_known_keyword(parser, kind)->attr;
  uint64_t bits = 0;
  do
    bits |= property_flag_bits(kind, parse_known_keyword(parser, kind));
  while (parser_accept(parser, ","));
  return property_flags(parser_context(parser), kind, bits);
}

static const Attr *parse_property(Parser *parser, const PropertyKind *kind) {
  Context *ctx = parser_context(parser);
  if (kind->attr_name && parser_accept(parser, "<")) {
    const Attr *value = parse_bare(parser, kind);
    parser_expect(parser, ">");
    return value;
  }
  switch (kind->form) {
  case PROPERTY_UNIT:
    return attr_unit(ctx);
  case PROPERTY_INTEGER:
    return parse_attribute(parser, kind->type);
  case PROPERTY_STRING: // A colon after it belongs to the format.
    return parser_at_string(parser) ? attr_string(ctx, parse_string(parser))
                                    : parse_attribute(parser, NULL);
  case PROPERTY_NAME:
    return attr_string(ctx, parse_symbol_name(parser));
  case PROPERTY_INTS:
    return parse_int_list(parser, kind->type->width);
  case PROPERTY_ENUM:
    return parse_bare(parser, kind);
  default:
    return parse_attribute(parser, NULL);
  }
}

static bool at_known_keyword(const Parser *parser, const PropertyKind *kind) {
  for (uint32_t i = 0; i < kind->keywords.count; i++)
    if (parser_at(parser, kind->keywords.items[i].name.data))
      return true;
  return false;
}

static bool at_property(const Parser *parser, const PropertyKind *kind) {
  switch (kind->form) {
  case PROPERTY_UNIT:
    return true;
  case PROPERTY_INTEGER:
    return parser_at_integer(parser) || parser_at(parser, "true") || parser_at(parser, "false");
  case PROPERTY_STRING:
    return parser_at_string(parser);
  case PROPERTY_TYPE:
    return parser_at_type(parser);
  case PROPERTY_NAME:
  case PROPERTY_SYMBOL:
  case PROPERTY_FLAT_SYMBOL:
    return parser_at_symbol(parser);
  case PROPERTY_ARRAY:
  case PROPERTY_INTS:
    return parser_at(parser, "[");
  case PROPERTY_DICT:
    return parser_at(parser, "{");
  case PROPERTY_ENUM:
    return at_known_keyword(parser, kind);
  case PROPERTY_DIALECT_ENUM:
  case PROPERTY_FLAGS:
    return parser_at(parser, "<");
  default:
    return parser_at_attribute(parser);
  }
}

// Elements

static bool at_element(const Parser *parser, const Element *element) {
  switch (element->kind) {
  case ELEMENT_LITERAL:
    return parser_at(parser, element->text.data);
  case ELEMENT_OPERANDS:
    return at_optional_operand(parser);
  case ELEMENT_TYPES:
    return parser_at_type(parser);
  case ELEMENT_SIGNATURE:
    return parser_at(parser, "(");
  case ELEMENT_MIXED:
    return parser_at(parser, "[");
  case ELEMENT_PROPERTY:
    return at_property(parser, element->part->kind);
  case ELEMENT_BARE:
    return at_known_keyword(parser, element->part->kind);
  case ELEMENT_FULL:
    return parser_at_attribute(parser);
  case ELEMENT_REGION:
    return parser_at(parser, "{");
  case ELEMENT_SUCCESSOR:
    return parser_at_successor(parser);
  default:
    return false;
  }
}

static void read_operands(Reading *reading, const Element *element) {
  Parser *parser = reading->parser;
  const Part *group = element->part;
  uint32_t first = reading->names.count;
  if (element->kind == ELEMENT_MIXED) {
    state_set(reading->state, element->second->name.data,
              parse_mixed_list(parser, "[]", &reading->names));
  } else if (group->arity == ARITY_VARIADIC) {
    parse_operand_list(parser, &reading->names);
  } else if (group->arity == ARITY_ONE || at_optional_operand(parser)) {
    OperandName name = parse_operand(parser);
    VEC_PUSH(&reading->ctx->scratch, &reading->names, name);
  }
  reading->name_spans[group->index] = (Span){first, reading->names.count - first};
}

static void give_types_since(Reading *reading, const Part *group, uint32_t first) {
  reading->type_spans[group->role][group->index] = (Span){first, reading->types.count - first};
}

static void read_types(Reading *reading, const Part *group) {
  uint32_t first = reading->types.count;
  if (group->arity != ARITY_ONE && !parser_at_type(reading->parser))
    return;
  if (group->arity == ARITY_VARIADIC) {
    parse_type_list(reading->parser, &reading->types);
  } else {
    const Type *type = parse_type(reading->parser);
    VEC_PUSH(&reading->ctx->scratch, &reading->types, type);
  }
  give_types_since(reading, group, first);
}

static void give_types(Reading *reading, const Part *group, Types types) {
  uint32_t first = reading->types.count;
  for (uint32_t i = 0; i < types.count; i++)
    VEC_PUSH(&reading->ctx->scratch, &reading->types, types.items[i]);
  give_types_since(reading, group, first);
}

static void read_signature(Reading *reading, const Element *element) {
  Loc loc = parser_loc(reading->parser);
  const Type *type = parse_type(reading->parser);
  if (type->kind != TYPE_FUNCTION)
    fail_at(reading->ctx, DIAG_SYNTAX, loc, "expected a function type");
  give_types(reading, element->part, type->inputs);
  give_types(reading, element->second, type->results);
}

// An optional property needs no optional group around it, unless a keyword has announced it.
static void read_property(Reading *reading, const Element *element, bool announced) {
  Parser *parser = reading->parser;
  const Part *property = element->part;
  bool optional = property->arity == ARITY_OPTIONAL || property->fallback;
  if (optional && !announced && !at_element(parser, element))
    return;
  const Attr *value = element->kind == ELEMENT_BARE   ? parse_bare(parser, property->kind)
                      : element->kind == ELEMENT_FULL ? parse_attribute(parser, NULL)
                                                      : parse_property(parser, property->kind);
  state_set(reading->state, property->name.data, value);
}

static void add_empty_regions(OpState *state, uint32_t count) {
  while (state->regions.count < count)
    state_add_region(state, region_new(state->ctx));
}

static void read_regions_or_successors(Reading *reading, const Element *element) {
  Parser *parser = reading->parser;
  bool variadic = element->part->arity == ARITY_VARIADIC;
  if (variadic && !at_element(parser, element))
    return;
  if (element->kind == ELEMENT_REGION)
    add_empty_regions(reading->state, element->part->index);
  do {
    if (element->kind == ELEMENT_REGION)
      parse_region(parser, reading->state, NULL, 0);
    else
      state_add_successor(reading->state, parse_successor(parser));
  } while (variadic && parser_accept(parser, ","));
}

// A mixed list that the text leaves out is empty.
static void skip_optional_group(Reading *reading, const Element *group) {
  for (uint32_t i = 1; i <= group->length; i++) {
    const Part *statics = group[i].second;
    if (group[i].kind == ELEMENT_MIXED && statics->arity == ARITY_ONE &&
        !state_get(reading->state, statics->name.data))
      state_set(reading->state, statics->name.data, attr_int_array(reading->ctx, 64, NULL, 0));
  }
}

static void read_elements(Reading *reading, const Format *format) {
  Parser *parser = reading->parser;
  const Element *announced = NULL;
  for (uint32_t i = 0; i < format->elements.count; i++) {
    const Element *element = &format->elements.items[i];
    switch (element->kind) {
    case ELEMENT_LITERAL:
      parser_expect(parser, element->text.data);
      break;
    case ELEMENT_OPERANDS:
    case ELEMENT_MIXED:
      read_operands(reading, element);
      break;
    case ELEMENT_TYPES:
      read_types(reading, element->part);
      break;
    case ELEMENT_SIGNATURE:
      read_signature(reading, element);
      break;
    case ELEMENT_PROPERTY:
    case ELEMENT_BARE:
    case ELEMENT_FULL:
      read_property(reading, element, element == announced);
      break;
    case ELEMENT_REGION:
    case ELEMENT_SUCCESSOR:
      read_regions_or_successors(reading, element);
      break;
    case ELEMENT_ATTR_DICT:
      parse_attr_dict(parser, reading->state);
      break;
    case ELEMENT_ATTR_DICT_KEYWORD:
      parse_attr_dict_with_keyword(parser, reading->state);
      break;
    case ELEMENT_OPTIONAL:
      if (at_element(parser, element + element->first_token)) {
        announced = element + element->first_variable;
      } else {
        skip_optional_group(reading, element);
        i += element->length;
      }
      break;
    }
  }
}

// From names and types to operands and results

// Shares what `$operands` or `$results` read among the groups.
static void share_among_groups(Reading *reading, Role role, Span *spans) {
  Span all = spans[ALL_GROUPS];
  const Parts *groups = &reading->signature->parts[role];
  if (all.count == 0)
    return;
  const char *sizes = signature_sizes_name(reading->signature, role);
  if (sizes && (!parts_split(groups, state_get(reading->state, sizes), spans) ||
                spans[groups->count - 1].first + spans[groups->count - 1].count != all.count))
    FAIL(reading, "'%s' needs a '%s' that splits its %u %ss", reading->state->info->name.data,
         sizes, all.count, role_name(role));
  if (!sizes && !parts_share(groups, all.count, spans))
    FAIL(reading, "'%s' cannot have %u %ss", reading->state->info->name.data, all.count,
         role_name(role));
  for (uint32_t i = 0; i < groups->count; i++)
    spans[i].first += all.first;
}

// Gives each operand group as many of the types of `$operands` as it has names.
static void share_operand_types(Reading *reading) {
  Span all = reading->type_spans[ROLE_OPERAND][ALL_GROUPS];
  if (all.count == 0)
    return;
  if (all.count != reading->names.count)
    FAIL(reading, "'%s' has %u operands, but %u types for them", reading->state->info->name.data,
         reading->names.count, all.count);
  for (uint32_t i = 0; i < reading->signature->parts[ROLE_OPERAND].count; i++) {
    reading->type_spans[ROLE_OPERAND][i] = (Span){all.first, reading->name_spans[i].count};
    all.first += reading->name_spans[i].count;
  }
}

static uint32_t inferred_count(const Reading *reading, const Inference *inference) {
  const Part *group = inference->group;
  const Part *source = inference->source;
  if (group->role == ROLE_OPERAND)
    return reading->name_spans[group->index].count;
  if (group->arity == ARITY_ONE)
    return 1;
  if (source && source->role != ROLE_PROPERTY && source->arity == group->arity)
    return reading->type_spans[source->role][source->index].count;
  // Only the names before the op tell how many results it has.
  const Parts *results = &reading->signature->parts[ROLE_RESULT];
  Span spans[MAX_PARTS];
  limit_implied_results(reading->state, parser_named_results(reading->parser),
                        reading->names.count);
  return parts_share(results, parser_named_results(reading->parser), spans)
             ? spans[group->index].count
             : 0;
}

static const Type *source_type(const Reading *reading, const Inference *inference,
                               uint32_t position) {
  const Part *source = inference->source;
  if (source->role == ROLE_PROPERTY) {
    const Attr *value = state_get(reading->state, source->name.data);
    return value ? value->type : NULL;
  }
  Span span = reading->type_spans[source->role][source->index];
  if (!part_follows(inference->group, source))
    position = 0;
  return position < span.count ? reading->types.items[span.first + position] : NULL;
}

static void infer_types(Reading *reading, const Inference *inference) {
  uint32_t first = reading->types.count;
  uint32_t count = inferred_count(reading, inference);
  for (uint32_t i = 0; i < count; i++) {
    const Type *type = inference->fixed;
    if (!type)
      type = derive_type(reading->ctx, inference->derivation, source_type(reading, inference, i));
    if (!type)
      FAIL(reading, "'%s' cannot tell the type of '%s' from its '%s'",
           reading->state->info->name.data, inference->group->name.data,
           inference->source->name.data);
    VEC_PUSH(&reading->ctx->scratch, &reading->types, type);
  }
  give_types_since(reading, inference->group, first);
}

static void add_operands_and_results(Reading *reading) {
  OpState *state = reading->state;
  const Parts *operands = &reading->signature->parts[ROLE_OPERAND];
  for (uint32_t i = 0; i < operands->count; i++) {
    Span names = reading->name_spans[i];
    Span types = reading->type_spans[ROLE_OPERAND][i];
    if (names.count != types.count)
      FAIL(reading, "'%s' has %u values in '%s', but %u types for them", state->info->name.data,
           names.count, operands->items[i].name.data, types.count);
    resolve_group(
        reading->parser, state,
        &(OperandNames){ITEMS_AFTER(reading->names.items, names.first), names.count, names.count},
        (Types){ITEMS_AFTER(reading->types.items, types.first), types.count});
  }
  for (uint32_t i = 0; i < reading->signature->parts[ROLE_RESULT].count; i++) {
    Span types = reading->type_spans[ROLE_RESULT][i];
    for (uint32_t j = 0; j < types.count; j++)
      state_add_result(state, reading->types.items[types.first + j]);
  }
}

static void set_result_sizes(const Reading *reading) {
  int64_t sizes[MAX_PARTS];
  uint32_t count = reading->signature->parts[ROLE_RESULT].count;
  for (uint32_t i = 0; i < count; i++)
    sizes[i] = reading->type_spans[ROLE_RESULT][i].count;
  state_set(reading->state, RESULT_SEGMENT_SIZES, attr_int_array(reading->ctx, 32, sizes, count));
}

void format_parse(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  const Format *format = format_of(ctx, state->info);
  OperandName name_storage[8];
  const Type *type_storage[16];
  Reading reading = {
      parser, state, ctx, state->info->signature, VEC_ON(name_storage), VEC_ON(type_storage)};
  read_elements(&reading, format);
  add_empty_regions(state, format->region_count);

  share_among_groups(&reading, ROLE_OPERAND, reading.name_spans);
  share_among_groups(&reading, ROLE_RESULT, reading.type_spans[ROLE_RESULT]);
  share_operand_types(&reading);
  for (uint32_t i = 0; i < format->inferences.count; i++)
    infer_types(&reading, &format->inferences.items[i]);
  add_operands_and_results(&reading);
  if (format->gives_result_sizes)
    set_result_sizes(&reading);
  if (state->info->row->complete)
    state->info->row->complete(ctx, state);
}
