#include "protocol/formats/description/conversions.h"

#include "core/buffers/answers.h"
#include "protocol/formats/description/reader.h"
#include "protocol/formats/description/type_patterns.h"

typedef struct ConversionRule {
  unsigned places; // A bit for each bufd_place.
  TypePattern when;
  Phrase type, layout, memory_space;
} ConversionRule;

void require_few_rules(JsonNode *rule) {
  if (rule->index == MAX_RULES)
    json_fail(rule, "a list may have at most %d rules", MAX_RULES);
}

static unsigned read_place(JsonNode *node) {
  static const char *const names[] = {[BUFD_PLACE_UNKNOWN_OP] = "unknown-op",
                                      [BUFD_PLACE_ARGUMENT] = "argument",
                                      [BUFD_PLACE_RESULT] = "result",
                                      [BUFD_PLACE_ALLOCATION] = "allocation",
                                      [BUFD_PLACE_CONSTANT] = "constant"};
  return 1U << description_choice(node, names, COUNT_OF(names));
}

static unsigned read_places(JsonNode *node) {
  if (!cJSON_IsArray(node->json))
    return node->json ? read_place(node) : ~0U;
  unsigned places = 0;
  FOR_EACH_JSON (place, node, cJSON_Array)
    places |= read_place(&place);
  if (!places)
    json_fail(node, "name a place, or leave 'place' out for a rule that holds everywhere");
  return places;
}

static void note_layout(Context *ctx, const Phrase *layout, LayoutNames *layouts) {
  Str start = layout->count ? layout->items->literal : str("");
  if (!str_starts_with(start, "#"))
    return;
  start = str_drop(start, 1);
  VEC_PUSH(&ctx->arena, layouts, str_copy(&ctx->arena, str_split(&start, '<')).data);
}

// An answer with variables can be judged only once it is filled in.
static void check_constant(JsonNode *node, const Phrase *answer, AnswerKind kind) {
  if (phrase_constant(answer))
    answer_check(node->ctx, json_loc(node), kind, phrase_constant(answer));
}

static ConversionRule read_rule(JsonNode *node) {
  enum { PLACE, WHEN, TYPE, LAYOUT, MEMORY_SPACE, SUMMARY, KEY_COUNT };
  static const char *const keys[] = {"place", "when", "type", "layout", "memory_space", "summary"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  description_text(&members[SUMMARY]);
  Scope scope = {0};
  ConversionRule rule = {read_places(&members[PLACE])};
  rule.when = type_pattern_read(&members[WHEN], &scope);
  rule.type = template_read(&members[TYPE], &scope);
  rule.layout = template_read(&members[LAYOUT], &scope);
  rule.memory_space = template_read(&members[MEMORY_SPACE], &scope);
  if ((rule.type.count > 0) == (rule.layout.count || rule.memory_space.count))
    json_fail(node, "a rule gives a whole 'type', or else a 'layout', a 'memory_space' or both");
  check_constant(&members[TYPE], &rule.type, ANSWER_TYPE);
  check_constant(&members[LAYOUT], &rule.layout, ANSWER_LAYOUT);
  check_constant(&members[MEMORY_SPACE], &rule.memory_space, ANSWER_MEMORY_SPACE);
  return rule;
}

Conversions conversions_read(JsonNode *list, LayoutNames *layouts) {
  Context *ctx = list->ctx;
  Conversions rules = {0};
  FOR_EACH_JSON (node, list, cJSON_Array) {
    require_few_rules(&node);
    VEC_PUSH(&ctx->arena, &rules, read_rule(&node));
    note_layout(ctx, &VEC_LAST(&rules).layout, layouts);
  }
  return rules;
}

void conversions_apply(Context *ctx, const Conversions *rules, const bufd_type *tensor,
                       bufd_place place, bufd_conversion *conversion) {
  Bindings bindings = bindings_for(tensor);
  for (uint32_t i = 0; i < rules->count && !conversion->type; i++) {
    const ConversionRule *rule = &rules->items[i];
    guard_poll(&ctx->guard);
    if (!(rule->places & (1U << place)) || !type_pattern_matches(&rule->when, tensor, &bindings))
      continue;
    if (!conversion->layout && !conversion->memory_space)
      conversion->type = phrase_fill(ctx, &rule->type, &bindings);
    // A dialect's own type has no such parts, and may yet meet a rule that gives a whole type.
    if (tensor->rank == BUFD_NOT_SHAPED)
      continue;
    if (!conversion->layout && tensor->rank != BUFD_UNRANKED)
      conversion->layout = phrase_fill(ctx, &rule->layout, &bindings);
    if (!conversion->memory_space)
      conversion->memory_space = phrase_fill(ctx, &rule->memory_space, &bindings);
  }
}
