#include "protocol/formats/description/type_patterns.h"

#include "protocol/formats/description/reader.h"

#include <ctype.h>
#include <limits.h>

enum { MAX_PHRASE_BYTES = 4096, KEY_RANK = PART_COUNT, KEY_COUNT };

static const char *const keys[KEY_COUNT] = {"type",   "shape",        "element", "encoding",
                                            "layout", "memory_space", "rank"};

TypePart type_part_read(JsonNode *node) {
  return (TypePart)description_choice(node, keys, PART_COUNT);
}

Str type_part(const bufd_type *type, TypePart part) {
  const char *parts[PART_COUNT] = {type->text,     type->shape,  type->element,
                                   type->encoding, type->layout, type->memory_space};
  return str(parts[part]);
}

Bindings bindings_for(const bufd_type *type) {
  Bindings bindings = {0};
  for (TypePart part = 0; part < PART_COUNT; part++)
    bindings.values[part] = type_part(type, part);
  return bindings;
}

// MAX_VARIABLES if there is none of that name.
static uint32_t find_variable(const Scope *scope, Str name) {
  for (uint32_t i = 0; i < PART_COUNT + scope->count; i++)
    if (str_equal(name, i < PART_COUNT ? str(keys[i]) : scope->names[i - PART_COUNT]))
      return i;
  return MAX_VARIABLES;
}

// `*text` is just past a '$', and is left just past the name.
static Str take_name(JsonNode *node, const char **text) {
  bool is_braced = **text == '{';
  Str name = {*text + is_braced, 0};
  while (isalnum((unsigned char)name.data[name.length]) || name.data[name.length] == '_')
    name.length++;
  if (name.length == 0 || (is_braced && name.data[name.length] != '}'))
    json_fail(node, "a '$' starts $name or ${name}; write '$$' for the sign itself");
  *text = name.data + name.length + is_braced;
  return name;
}

// Leaves the name of each piece's variable in `names`.
static Phrase split(JsonNode *node, StrVec *names) {
  Context *ctx = node->ctx;
  Phrase phrase = {0};
  const char *text = description_text(node);
  if (!text)
    return phrase;
  if (strlen(text) > MAX_PHRASE_BYTES)
    json_fail(node, "a pattern or template may have at most %d bytes", MAX_PHRASE_BYTES);
  char *literal = arena_alloc_raw(&ctx->arena, strlen(text) + 1), *end = literal;
  while (*text) {
    char c = *text++;
    if (c != '$' || *text == '$') {
      text += c == '$';
      *end++ = c;
      continue;
    }
    VEC_PUSH(&ctx->scratch, names, take_name(node, &text));
    VEC_PUSH(&ctx->arena, &phrase, (Piece){{literal, (size_t)(end - literal)}});
    literal = end;
  }
  *end = '\0';
  VEC_PUSH(&ctx->arena, &phrase, (Piece){str(literal)});
  return phrase;
}

Phrase pattern_read(JsonNode *node, Scope *scope) {
  StrVec names = {0};
  Phrase pattern = split(node, &names);
  for (uint32_t i = 0; i < names.count; i++) {
    Str name = names.items[i];
    if (i > 0 && pattern.items[i].literal.length == 0)
      json_fail(node, "nothing tells where '$%.*s' starts: put text between two variables",
                STR_ARG(name));
    if (find_variable(scope, name) != MAX_VARIABLES)
      json_fail(node, "'$%.*s' already has a meaning in this rule; choose another name",
                STR_ARG(name));
    if (scope->count == COUNT_OF(scope->names))
      json_fail(node, "a rule may have at most %zu variables", COUNT_OF(scope->names));
    pattern.items[i].variable = PART_COUNT + scope->count;
    scope->names[scope->count++] = name;
  }
  return pattern;
}

Phrase template_read(JsonNode *node, const Scope *scope) {
  StrVec names = {0};
  Phrase template = split(node, &names);
  for (uint32_t i = 0; i < names.count; i++) {
    template.items[i].variable = find_variable(scope, names.items[i]);
    if (template.items[i].variable == MAX_VARIABLES)
      json_fail(node, "'$%.*s' is no part of a type, and no pattern of this rule has it",
                STR_ARG(names.items[i]));
  }
  return template;
}

// Each variable takes the least that it can, which never spoils a match, so nothing is tried twice.
bool phrase_matches(const Phrase *pattern, Str text, Bindings *bindings) {
  if (pattern->count <= 1)
    return pattern->count == 0 || str_equal(text, pattern->items->literal);
  Str head = pattern->items->literal, tail = VEC_LAST(pattern).literal;
  if (text.length <= head.length + tail.length || !str_equal((Str){text.data, head.length}, head) ||
      !str_equal(str_drop(text, text.length - tail.length), tail))
    return false;
  text = (Str){text.data + head.length, text.length - head.length - tail.length};
  for (uint32_t i = 0; i + 2 < pattern->count; i++) {
    Str next = pattern->items[i + 1].literal;
    const char *end = memmem(text.data + 1, text.length - 1, next.data, next.length);
    if (!end || end + next.length == text.data + text.length)
      return false;
    bindings->values[pattern->items[i].variable] = (Str){text.data, (size_t)(end - text.data)};
    text = str_drop(text, (size_t)(end - text.data) + next.length);
  }
  bindings->values[pattern->items[pattern->count - 2].variable] = text;
  return true;
}

const char *phrase_fill(Context *ctx, const Phrase *template, const Bindings *bindings) {
  if (template->count <= 1)
    return phrase_constant(template);
  Writer out = {.arena = &ctx->arena};
  for (uint32_t i = 0; i < template->count; i++) {
    write_str(&out, template->items[i].literal);
    if (i + 1 < template->count)
      write_str(&out, bindings->values[template->items[i].variable]);
  }
  return writer_result(&out).data;
}

const char *phrase_constant(const Phrase *phrase) {
  return phrase->count == 1 ? phrase->items->literal.data : NULL;
}

static void read_rank(JsonNode *node, TypePattern *pattern) {
  const char *word = cJSON_GetStringValue(node->json);
  double number = cJSON_IsNumber(node->json) ? node->json->valuedouble : -1;
  if (word && str_is(str(word), "ranked"))
    pattern->greatest_rank = INT_MAX;
  else if (word && str_is(str(word), "unranked"))
    pattern->least_rank = pattern->greatest_rank = BUFD_UNRANKED;
  else if (number >= 0 && number <= INT_MAX && number == (int)number)
    pattern->least_rank = pattern->greatest_rank = (int)number;
  else
    json_fail(node, "a rank is a whole number from 0, \"ranked\" or \"unranked\"");
}

TypePattern type_pattern_read(JsonNode *node, Scope *scope) {
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  TypePattern pattern = {.limits_rank = members[KEY_RANK].json != NULL};
  for (TypePart part = 0; part < PART_COUNT; part++)
    pattern.parts[part] = pattern_read(&members[part], scope);
  if (pattern.limits_rank)
    read_rank(&members[KEY_RANK], &pattern);
  return pattern;
}

bool type_pattern_matches(const TypePattern *pattern, const bufd_type *type, Bindings *bindings) {
  for (TypePart part = 0; part < PART_COUNT; part++)
    if (pattern->parts[part].count &&
        !phrase_matches(&pattern->parts[part], type_part(type, part), bindings))
      return false;
  return !pattern->limits_rank ||
         (type->rank >= pattern->least_rank && type->rank <= pattern->greatest_rank);
}
