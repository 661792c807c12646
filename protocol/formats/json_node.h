// Strict reading of a JSON document. Every fault stops the job with the JSON path of its place.
#ifndef BUFD_PROTOCOL_FORMATS_JSON_NODE_H
#define BUFD_PROTOCOL_FORMATS_JSON_NODE_H

#include "core/ir/context.h"
#include "protocol/formats/json.h"

// A value, or the absence of one, and the way to it. Nodes live on the stack, and a node's parent
// must outlive it.
typedef struct JsonNode {
  Context *ctx;
  const cJSON *json; // NULL for a member that is left out, and past the last child.
  struct JsonNode *parent;
  uint32_t index;    // Among the parent's children.
  uint32_t position; // What Context.json_path knows it by; 0 until json_loc is called.
} JsonNode;

// Sets Context.json_path for the paths in `document`, which must outlive the context.
JsonNode json_root(Context *ctx, const cJSON *document);

// A location without an attribute. That of an absent member is its parent's.
Loc json_loc(JsonNode *node);

_Noreturn void json_fail(JsonNode *node, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void json_fail_type(JsonNode *node, int type);

enum { JSON_TYPE_BITS = 0xFF }; // cJSON keeps flags above them.

// `node` is absent, or is of this type: cJSON_Array, cJSON_Object or cJSON_String.
static inline void json_expect(JsonNode *node, int type) {
  if (node->json && (node->json->type & JSON_TYPE_BITS) != type)
    json_fail_type(node, type);
}

// `node` is a member named `key` that must not be left out.
void json_require(JsonNode *node, const char *key);

// One member of an object, with no look at the others.
JsonNode json_member(JsonNode *object, const char *key);

// Fills `members` in the order of `keys`. Other keys and repeated ones are refused.
void json_members(JsonNode *object, const char *const *keys, JsonNode *members, size_t count);

// The children of an array or object. An absent one has none.
static inline JsonNode json_first(JsonNode *node, int type) {
  json_expect(node, type);
  return (JsonNode){node->ctx, node->json ? node->json->child : NULL, node};
}
static inline void json_advance(JsonNode *node) {
  guard_poll(&node->ctx->guard);
  *node = (JsonNode){node->ctx, node->json->next, node->parent, node->index + 1};
}

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a name.
#define FOR_EACH_JSON(child, node, type)                                                           \
  for (JsonNode child = json_first(node, type); child.json; json_advance(&child))
// NOLINTEND(bugprone-macro-parentheses)

#endif
