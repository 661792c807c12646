#include "protocol/formats/description/policies.h"

#include "core/buffers/answers.h"
#include "core/buffers/hooks.h"
#include "protocol/formats/description/conversions.h"
#include "protocol/formats/description/mismatch.h"
#include "protocol/formats/description/reader.h"
#include "protocol/formats/description/type_patterns.h"

enum { ACTION_COUNT = ACTION_ADDRESS + 1, MAX_ALIGNMENT = 1 << 30 };

// Which op does an action. One on a single buffer has no `to`.
typedef struct OpRule {
  TypePattern from, to;
  const char *name;
  Phrase attributes;
} OpRule;

typedef VEC(OpRule) OpRules;

typedef struct Policies {
  Context *ctx;
  Conversions conversions;
  MismatchRules mismatch;
  OpRules ops[ACTION_COUNT];
} Policies;

// The hooks

static void convert_type(void *data, const bufd_type *tensor, bufd_place place,
                         bufd_conversion *conversion) {
  const Policies *policies = data;
  conversions_apply(policies->ctx, &policies->conversions, tensor, place, conversion);
}

static const char *resolve_mismatch(void *data, const bufd_type *first, const bufd_type *second) {
  const Policies *policies = data;
  return mismatch_resolve(&policies->mismatch, first, second);
}

static bufd_op choose_op(const Policies *policies, BufferAction action, const bufd_type *from,
                         const bufd_type *to) {
  Bindings bindings = bindings_for(from);
  for (uint32_t i = 0; i < policies->ops[action].count; i++) {
    const OpRule *rule = &policies->ops[action].items[i];
    guard_poll(&policies->ctx->guard);
    if (type_pattern_matches(&rule->from, from, &bindings) &&
        (!to || type_pattern_matches(&rule->to, to, &bindings)))
      return (bufd_op){rule->name, phrase_fill(policies->ctx, &rule->attributes, &bindings)};
  }
  return (bufd_op){0};
}

static bufd_op choose_cast(void *data, const bufd_type *from, const bufd_type *to) {
  return choose_op(data, ACTION_CAST, from, to);
}

static bufd_op choose_copy(void *data, const bufd_type *source, const bufd_type *target) {
  return choose_op(data, ACTION_COPY, source, target);
}

static bufd_op choose_allocate(void *data, const bufd_type *buffer) {
  return choose_op(data, ACTION_ALLOCATE, buffer, NULL);
}

static bufd_op choose_free(void *data, const bufd_type *buffer) {
  return choose_op(data, ACTION_FREE, buffer, NULL);
}

static bufd_op choose_address(void *data, const bufd_type *buffer) {
  return choose_op(data, ACTION_ADDRESS, buffer, NULL);
}

// Reading

static OpRule read_op_rule(JsonNode *node, BufferAction action) {
  enum { OP, ATTRIBUTES, SUMMARY, FROM, TO, KEY_COUNT };
  bool has_two = action == ACTION_CAST || action == ACTION_COPY;
  const char *const keys[] = {"op", "attributes", "summary", has_two ? "from" : "when", "to"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, has_two ? KEY_COUNT : TO);
  description_text(&members[SUMMARY]);
  json_require(&members[OP], "op");
  Scope scope = {0};
  OpRule rule = {.name = description_dotted_name(&members[OP], "")};
  rule.from = type_pattern_read(&members[FROM], &scope);
  if (has_two)
    rule.to = type_pattern_read(&members[TO], &scope);
  rule.attributes = template_read(&members[ATTRIBUTES], &scope);
  if (phrase_constant(&rule.attributes))
    answer_check(node->ctx, json_loc(&members[ATTRIBUTES]), ANSWER_ATTRIBUTES,
                 phrase_constant(&rule.attributes));
  return rule;
}

static OpRules read_op_rules(JsonNode *list, BufferAction action) {
  Arena *arena = &list->ctx->arena;
  OpRules rules = {0};
  if (cJSON_IsString(list->json)) {
    VEC_PUSH(arena, &rules, (OpRule){.name = description_dotted_name(list, "")});
    return rules;
  }
  FOR_EACH_JSON (node, list, cJSON_Array) {
    require_few_rules(&node);
    VEC_PUSH(arena, &rules, read_op_rule(&node, action));
  }
  return rules;
}

static int64_t read_alignment(JsonNode *node) {
  if (!node->json)
    return 0;
  for (int64_t power = 1; cJSON_IsNumber(node->json) && power <= MAX_ALIGNMENT; power *= 2)
    if (node->json->valuedouble == (double)power)
      return power;
  json_fail(node, "an alignment is a power of two, from 1 to %d", MAX_ALIGNMENT);
}

static const char *read_memory_space(JsonNode *node) {
  const char *text = description_text(node);
  if (text)
    answer_check(node->ctx, json_loc(node), ANSWER_MEMORY_SPACE, text);
  return text;
}

static bufd_verdict read_verdict(JsonNode *node) {
  if (!node->json)
    return BUFD_NO_OPINION;
  return description_flag(node, false) ? BUFD_YES : BUFD_NO;
}

void description_read_policies(Context *ctx, JsonNode *description) {
  JsonNode conversions = json_member(description, "conversions"),
           node = json_member(description, "policies");
  if (!conversions.json && !node.json)
    return;
  enum { MISMATCH = ACTION_COUNT, LAYOUTS, MEMORY_SPACE, ALIGNMENT, INFER, KEY_COUNT };
  static const char *const keys[] = {
      [ACTION_CAST] = "cast",       [ACTION_ALLOCATE] = "allocate",
      [ACTION_COPY] = "copy",       [ACTION_FREE] = "free",
      [ACTION_ADDRESS] = "address", [MISMATCH] = "mismatch",
      [LAYOUTS] = "layouts",        [MEMORY_SPACE] = "default_memory_space",
      [ALIGNMENT] = "alignment",    [INFER] = "infer_result_layouts"};
  JsonNode members[KEY_COUNT];
  json_members(&node, keys, members, KEY_COUNT);

  Policies *policies = ARENA_NEW(&ctx->arena, Policies);
  LayoutNames layouts = {0};
  policies->ctx = ctx;
  policies->conversions = conversions_read(&conversions, &layouts);
  policies->mismatch = mismatch_read(&members[MISMATCH]);
  for (int action = 0; action < ACTION_COUNT; action++)
    policies->ops[action] = read_op_rules(&members[action], (BufferAction)action);
  FOR_EACH_JSON (layout, &members[LAYOUTS], cJSON_Array) {
    require_few_rules(&layout);
    VEC_PUSH(&ctx->arena, &layouts, description_dotted_name(&layout, "#"));
  }
  VEC_PUSH(&ctx->arena, &layouts, NULL);

  bufd_hooks *hooks = ARENA_NEW(&ctx->arena, bufd_hooks);
  *hooks = (bufd_hooks){.data = policies,
                        .convert_type = convert_type,
                        .resolve_mismatch = resolve_mismatch,
                        .cast = choose_cast,
                        .allocate = choose_allocate,
                        .copy = choose_copy,
                        .free = choose_free,
                        .address = choose_address,
                        .layout_attributes = layouts.items};
  hooks->default_memory_space = read_memory_space(&members[MEMORY_SPACE]);
  hooks->alignment = read_alignment(&members[ALIGNMENT]);
  hooks->infer_result_layouts = read_verdict(&members[INFER]);
  VEC_PUSH(&ctx->arena, &ctx->hooks, hooks);
}
