#include "protocol/formats/description/mismatch.h"

#include "protocol/formats/description/conversions.h"
#include "protocol/formats/description/reader.h"
#include "protocol/formats/description/type_patterns.h"

typedef enum Winner { WINS_FULLY_DYNAMIC, WINS_FIRST, WINS_WITH_LAYOUT, WINS_LEAST } Winner;

typedef struct MismatchRule {
  Winner winner;
  TypePart part;
  VEC(Phrase) order; // Empty for the order of the text.
} MismatchRule;

static MismatchRule read_rule(JsonNode *node) {
  static const char *const winners[] = {BUFD_LAYOUT_FULLY_DYNAMIC, "first", "has-layout"};
  if (!cJSON_IsObject(node->json))
    return (MismatchRule){(Winner)description_choice(node, winners, COUNT_OF(winners))};
  enum { LEAST, ORDER, KEY_COUNT };
  static const char *const keys[] = {"least", "order"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  json_require(&members[LEAST], "least");
  MismatchRule rule = {WINS_LEAST, type_part_read(&members[LEAST])};
  FOR_EACH_JSON (pattern, &members[ORDER], cJSON_Array) {
    require_few_rules(&pattern);
    VEC_PUSH(&node->ctx->arena, &rule.order, pattern_read(&pattern, &(Scope){0}));
  }
  if (members[ORDER].json && rule.order.count == 0)
    json_fail(&members[ORDER], "list a pattern, or leave 'order' out for the order of the text");
  return rule;
}

MismatchRules mismatch_read(JsonNode *node) {
  MismatchRules rules = {0};
  if (node->json && !cJSON_IsArray(node->json)) {
    VEC_PUSH(&node->ctx->arena, &rules, read_rule(node));
    return rules;
  }
  FOR_EACH_JSON (rule, node, cJSON_Array) {
    require_few_rules(&rule);
    VEC_PUSH(&node->ctx->arena, &rules, read_rule(&rule));
  }
  return rules;
}

// A quote is less than any byte, so that strings in attributes compare as their contents do.
static int compare_text(Str a, Str b) {
  for (size_t i = 0; i < a.length && i < b.length; i++)
    if (a.data[i] != b.data[i] && (a.data[i] == '"' || b.data[i] == '"'))
      return a.data[i] == '"' ? -1 : 1;
    else if (a.data[i] != b.data[i])
      break;
  return str_compare(a, b);
}

// Negative if the first wins, positive if the second does.
static int compare(const MismatchRule *rule, const bufd_type *first, const bufd_type *second) {
  if (rule->winner == WINS_FIRST)
    return -1;
  if (rule->winner == WINS_WITH_LAYOUT)
    return (*second->layout != '\0') - (*first->layout != '\0');
  Str a = type_part(first, rule->part), b = type_part(second, rule->part);
  if (rule->order.count == 0)
    return a.length && b.length ? compare_text(a, b) : 0;
  Bindings unused;
  for (uint32_t i = 0; i < rule->order.count; i++) {
    bool has_a = phrase_matches(&rule->order.items[i], a, &unused),
         has_b = phrase_matches(&rule->order.items[i], b, &unused);
    if (has_a || has_b)
      return has_b - has_a;
  }
  return 0;
}

const char *mismatch_resolve(const MismatchRules *rules, const bufd_type *first,
                             const bufd_type *second) {
  for (uint32_t i = 0; i < rules->count; i++) {
    if (rules->items[i].winner == WINS_FULLY_DYNAMIC)
      return BUFD_LAYOUT_FULLY_DYNAMIC;
    int order = compare(&rules->items[i], first, second);
    if (order != 0)
      return order < 0 ? first->text : second->text;
  }
  return NULL;
}
