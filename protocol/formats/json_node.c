#include "protocol/formats/json_node.h"

#include "core/ir/report.h"

#include <ctype.h>

// The last step of a path. A position is an index into the steps, and 0 is not used.
typedef struct Step {
  const char *key; // NULL in an array.
  uint32_t parent, index;
} Step;

typedef VEC(Step) Steps;

enum { ROOT_POSITION = 1 };

static bool is_identifier(const char *key) {
  for (const char *at = key; *at; at++)
    if (!isalnum((unsigned char)*at) && *at != '_')
      return false;
  return *key && !isdigit((unsigned char)*key);
}

static void write_path(Writer *out, const Steps *steps, uint32_t position) {
  if (position == ROOT_POSITION) {
    write_char(out, '$');
    return;
  }
  const Step *step = &steps->items[position];
  write_path(out, steps, step->parent);
  if (step->key && is_identifier(step->key)) {
    write_char(out, '.');
    write_text(out, step->key);
    return;
  }
  write_char(out, '[');
  if (step->key)
    json_write_string(out, str(step->key));
  else
    write_uint(out, step->index);
  write_char(out, ']');
}

static Str path_of(Context *ctx, uint32_t position) {
  Writer out = {&ctx->scratch};
  write_path(&out, ctx->json_path_data, position);
  return writer_result(&out);
}

JsonNode json_root(Context *ctx, const cJSON *document) {
  Steps *steps = ARENA_NEW(&ctx->arena, Steps);
  while (steps->count <= ROOT_POSITION)
    VEC_PUSH(&ctx->arena, steps, (Step){0});
  ctx->json_path = path_of;
  ctx->json_path_data = steps;
  return (JsonNode){ctx, document, .position = ROOT_POSITION};
}

Loc json_loc(JsonNode *node) {
  if (!node->position) {
    node->position = json_loc(node->parent).line;
    if (node->json) {
      Steps *steps = node->ctx->json_path_data;
      VEC_PUSH(&node->ctx->arena, steps, (Step){node->json->string, node->position, node->index});
      node->position = steps->count - 1;
    }
  }
  return (Loc){.line = node->position};
}

void json_fail(JsonNode *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str message = str_vformat(&node->ctx->scratch, format, arguments);
  va_end(arguments);
  fail_at(node->ctx, DIAG_JSON_MODULE, json_loc(node), "%s", message.data);
}

static const char *type_name(int type) {
  switch (type & JSON_TYPE_BITS) {
  case cJSON_Array:
    return "an array";
  case cJSON_Object:
    return "an object";
  case cJSON_String:
    return "a string";
  case cJSON_Number:
    return "a number";
  case cJSON_NULL:
    return "null";
  default:
    return "a boolean";
  }
}

void json_fail_type(JsonNode *node, int type) {
  json_fail(node, "expected %s, but found %s", type_name(type), type_name(node->json->type));
}

void json_require(JsonNode *node, const char *key) {
  if (!node->json)
    json_fail(node, "the key '%s' is missing", key);
}

// Keys are so short that a call of strcmp would cost more than the comparison.
static inline bool same_key(const char *a, const char *b) {
  for (; *a == *b; a++, b++)
    if (!*a)
      return true;
  return false;
}

JsonNode json_member(JsonNode *object, const char *key) {
  JsonNode member = json_first(object, cJSON_Object);
  while (member.json && !same_key(member.json->string, key))
    json_advance(&member);
  return member;
}

static _Noreturn void refuse_key(JsonNode *member, const char *const *keys, size_t count) {
  Writer known = {&member->ctx->scratch};
  Nearest nearest = {.word = {member->json->string, strnlen(member->json->string, 64)}};
  for (size_t i = 0; i < count; i++) {
    nearest_offer(&nearest, keys[i]);
    write_text(&known, i ? ", " : "");
    write_text(&known, keys[i]);
  }
  json_fail(member, "unknown key; the keys here are: %s%s", writer_result(&known).data,
            nearest_is_close(&nearest) ? nearest_hint(&member->ctx->scratch, &nearest, "") : "");
}

void json_members(JsonNode *object, const char *const *keys, JsonNode *members, size_t count) {
  for (size_t i = 0; i < count; i++)
    members[i] = (JsonNode){object->ctx, NULL, object};
  FOR_EACH_JSON (member, object, cJSON_Object) {
    const char *key = member.json->string;
    size_t at = 0;
    while (at < count && !same_key(keys[at], key))
      at++;
    if (at == count)
      refuse_key(&member, keys, count);
    if (members[at].json)
      json_fail(&member, "the key is repeated");
    members[at] = member;
  }
}
