#include "protocol/formats/module_json.h"

#include "core/ir/operand_groups.h"
#include "core/ir/signature_parts.h"
#include "core/ir/spelling.h"
#include "core/support/number.h"
#include "core/syntax/admission.h"
#include "core/syntax/text.h"
#include "protocol/formats/json_node.h"

#include <assert.h>

// Longer texts are parsed each time: they seldom repeat, and hashing them would cost as much.
enum { LONGEST_KEPT_TEXT = 4096 };

// How far the nodes of a usual op reach: up to its results, and in all.
enum { RESULTS_END_BYTES = 512, OP_END_BYTES = 1536 };

// A name's meaning. Until its op is made, a result's value is NULL or a stand-in of its type.
typedef struct Binding {
  const Type *type;
  Value *value;
} Binding;

// The names of one region. All are declared before any op in it is read, so order does not matter.
typedef struct Scope {
  struct Scope *outer;
  StrMap values, blocks;
  VEC(Binding *) results; // Of all its ops, in order.
  uint32_t results_made;
} Scope;

typedef struct Decoder {
  Context *ctx;
  Scope *scope;
  StrMap types, attrs; // By their text.
  const Attr *unknown_loc;
} Decoder;

// Strings

// The bytes that a string or key of `node` stands for. They end in NUL, and last as long as
// the context.
static Str decode_bytes(JsonNode *node, const char *text) {
  const char *mark = strchrnul(text, MODULE_JSON_BYTE_MARK);
  if (!*mark)
    return (Str){text, (size_t)(mark - text)};
  char *bytes = arena_alloc(&node->ctx->arena, strlen(text) + 1, 1);
  size_t length = 0;
  for (; *text; text++) {
    if (*text != MODULE_JSON_BYTE_MARK) {
      bytes[length++] = *text;
      continue;
    }
    if (hex_digit_value(text[1]) < 0 || hex_digit_value(text[2]) < 0)
      json_fail(node, "'\\u001a' must be followed by two hexadecimal digits");
    bytes[length++] = (char)(hex_digit_value(text[1]) * 16 + hex_digit_value(text[2]));
    text += 2;
  }
  return (Str){bytes, length};
}

static Str read_string(JsonNode *node) {
  json_expect(node, cJSON_String);
  return decode_bytes(node, node->json->valuestring);
}

static Str read_required(JsonNode *node, const char *key) {
  json_require(node, key);
  return read_string(node);
}

// Types, attributes and locations

static const Type *read_type(Decoder *decoder, JsonNode *node) {
  Context *ctx = decoder->ctx;
  Str text = read_required(node, "type");
  const Type *type = str_map_get(&decoder->types, text);
  if (!type) {
    type = parse_type_text(ctx, text, json_loc(node));
    *str_map_slot(&ctx->scratch, &decoder->types, text) = (void *)type;
  }
  return type;
}

static const Attr *read_attr(Decoder *decoder, JsonNode *node) {
  Context *ctx = decoder->ctx;
  Str text = read_string(node);
  if (text.length > LONGEST_KEPT_TEXT)
    return parse_attr_text(ctx, text, json_loc(node));
  const Attr *attr = str_map_get(&decoder->attrs, text);
  if (!attr) {
    attr = parse_attr_text(ctx, text, json_loc(node));
    *str_map_slot(&ctx->scratch, &decoder->attrs, text) = (void *)attr;
  }
  return attr;
}

// NULL if the object is absent or empty.
static const Attr *read_dict(Decoder *decoder, JsonNode *node) {
  NamedAttr storage[8];
  NamedAttrVec entries = VEC_ON(storage);
  FOR_EACH_JSON (member, node, cJSON_Object) {
    NamedAttr entry = {decode_bytes(&member, member.json->string), read_attr(decoder, &member)};
    if (!entry.name.length)
      json_fail(&member, "an attribute needs a name");
    VEC_PUSH(&decoder->ctx->scratch, &entries, entry);
  }
  const NamedAttr *repeated = named_attrs_sort(decoder->ctx, entries.items, entries.count);
  if (repeated)
    json_fail(node, "the key '%.*s' is repeated", STR_ARG(repeated->name));
  return entries.count ? attr_dict(decoder->ctx, entries.items, entries.count) : NULL;
}

// Moves `text`, which ends in NUL, past the digits and the byte after them, which must be `end`.
static bool read_position_number(const char **text, char end, uint32_t *number) {
  const char *start = *text, *at = start;
  uint64_t value = 0;
  for (; is_digit(*at) && value <= UINT32_MAX; at++)
    value = value * 10 + (uint64_t)(*at - '0');
  *number = (uint32_t)value;
  *text = at + 1;
  return at > start && *at == end && value <= UINT32_MAX;
}

// `node` is the "loc" member of `owner`.
static Loc read_loc(Decoder *decoder, JsonNode *owner, JsonNode *node) {
  Loc loc = json_loc(owner);
  loc.attr = decoder->unknown_loc;
  if (!node->json)
    return loc;
  Str text = read_string(node);
  if (str_starts_with(text, "loc")) {
    loc.attr = read_attr(decoder, node);
    return loc;
  }
  Context *ctx = decoder->ctx;
  const char *at = text.data;
  LineAndColumn origin;
  if (!read_position_number(&at, ':', &origin.line) ||
      !read_position_number(&at, '\0', &origin.column) || at <= text.data + text.length)
    json_fail(node, "expected \"LINE:COLUMN\" or \"loc(...)\"");
  if (!ctx->origin_file.data)
    json_fail(node, "a line and column need the key 'file' at the top of the document");
  VEC_PUSH(&ctx->arena, &ctx->origins, origin);
  return (Loc){.line = loc.line, .column = ctx->origins.count};
}

// Names

static void declare(JsonNode *name, StrMap *names, void *meaning) {
  if (!name->json)
    return;
  Str text = read_string(name);
  void **slot = str_map_slot(&name->ctx->scratch, names, text);
  if (*slot)
    json_fail(name, "'%.*s' is defined twice in one region", STR_ARG(text));
  *slot = meaning;
}

// A result or, if there is a `block`, an argument of it.
static Binding *declare_value(Decoder *decoder, JsonNode *node, Block *block) {
  enum { NAME, TYPE, LOC, KEY_COUNT };
  static const char *const keys[] = {"name", "type", "loc"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, block ? KEY_COUNT : LOC);
  Binding *binding = ARENA_NEW(&decoder->ctx->scratch, Binding);
  binding->type = read_type(decoder, &members[TYPE]);
  if (block)
    binding->value = block_add_argument(decoder->ctx, block, binding->type,
                                        read_loc(decoder, node, &members[LOC]));
  declare(&members[NAME], &decoder->scope->values, binding);
  return binding;
}

// The tree of a large module is far larger than the cache. An op's nodes follow its own in memory,
// so the first `bytes` of the next op can be fetched while this one is read.
static void prefetch_next(const JsonNode *op, size_t bytes) {
  enum { CACHE_LINE_BYTES = 64 };
  for (size_t at = 0; op->json->next && at < bytes; at += CACHE_LINE_BYTES)
    __builtin_prefetch((const char *)op->json->next + at);
}

static void declare_results(Decoder *decoder, JsonNode *ops) {
  FOR_EACH_JSON (op, ops, cJSON_Array) {
    prefetch_next(&op, RESULTS_END_BYTES);
    JsonNode results = json_member(&op, "results");
    FOR_EACH_JSON (result, &results, cJSON_Array) {
      Binding *binding = declare_value(decoder, &result, NULL);
      VEC_PUSH(&decoder->ctx->scratch, &decoder->scope->results, binding);
    }
  }
}

static Value *read_operand(Decoder *decoder, JsonNode *node) {
  Str name = read_string(node);
  for (const Scope *scope = decoder->scope; scope; scope = scope->outer) {
    Binding *binding = str_map_get(&scope->values, name);
    if (!binding)
      continue;
    if (!binding->value)
      binding->value =
          block_add_argument(decoder->ctx, block_new(decoder->ctx), binding->type, json_loc(node));
    return binding->value;
  }
  json_fail(node, "no value is named '%.*s' in this region or one around it", STR_ARG(name));
}

static Block *read_successor(Decoder *decoder, JsonNode *node) {
  Str name = read_string(node);
  Block *block = str_map_get(&decoder->scope->blocks, name);
  if (!block)
    json_fail(node, "no block is named '%.*s' in this region", STR_ARG(name));
  return block;
}

// Ops

static void add_operand_group(Decoder *decoder, OpState *state, JsonNode *names) {
  state_add_group(state, NULL, 0);
  FOR_EACH_JSON (name, names, cJSON_Array)
    state_extend_group(state, read_operand(decoder, &name));
}

// Where something else decides how the operands divide, it must agree with the groups as given.
static void check_group_sizes(OpState *state, JsonNode *node) {
  if (state->info->signature->has_segment_sizes && !state_get(state, SEGMENT_SIZES))
    return;
  int64_t given[MAX_PARTS];
  size_t bytes = state->group_sizes.count * sizeof *given;
  memcpy(given, state->group_sizes.items, bytes);
  if (!state_infer_groups(state) || memcmp(given, state->group_sizes.items, bytes) != 0)
    json_fail(node, "these groups must have %s",
              state->info->signature->has_segment_sizes ? "the sizes in '" SEGMENT_SIZES "'"
                                                        : "one size");
}

static void read_operands(Decoder *decoder, OpState *state, JsonNode *node) {
  const Parts *groups = &state->info->signature->parts[ROLE_OPERAND];
  if (!cJSON_IsObject(node->json) || groups->count == 0) {
    add_operand_group(decoder, state, node);
    return;
  }
  const char *keys[MAX_PARTS];
  JsonNode members[MAX_PARTS];
  for (uint32_t i = 0; i < groups->count; i++)
    keys[i] = groups->items[i].name.data;
  json_members(node, keys, members, groups->count);
  for (uint32_t i = 0; i < groups->count; i++) {
    add_operand_group(decoder, state, &members[i]);
    Arity arity = groups->items[i].arity;
    int64_t size = VEC_LAST(&state->group_sizes);
    if ((arity == ARITY_ONE && size != 1) || (arity == ARITY_OPTIONAL && size > 1))
      json_fail(&members[i], "the group '%s' takes %s one operand", keys[i],
                arity == ARITY_ONE ? "exactly" : "at most");
  }
  check_group_sizes(state, node);
}

// A known op's go into the state. An unknown op's are returned, and may be any attribute.
static const Attr *read_properties(Decoder *decoder, OpState *state, JsonNode *node) {
  const Attr *properties =
      cJSON_IsString(node->json) ? read_attr(decoder, node) : read_dict(decoder, node);
  if (!properties || state->info->row->traits & OP_UNKNOWN)
    return properties;
  if (properties->kind != ATTR_DICT)
    json_fail(node, "the properties of '%s' must be a dictionary", state->info->name.data);
  for (uint32_t i = 0; i < properties->count; i++)
    if (!op_info_has_property(state->info, properties->entries[i].name))
      json_fail(node, "'%s' has no property '%.*s'", state->info->name.data,
                STR_ARG(properties->entries[i].name));
  state_set_all(state, properties);
  return NULL;
}

// As in text, an attribute that has the name of a property is that property.
static void read_attributes(Decoder *decoder, OpState *state, JsonNode *node) {
  const Attr *attributes = read_dict(decoder, node);
  for (uint32_t i = 0; attributes && i < state->properties.count; i++)
    if (dict_find(attributes, state->properties.items[i].name))
      json_fail(node, "'%.*s' is also among the properties",
                STR_ARG(state->properties.items[i].name));
  state_set_all(state, attributes);
}

// Adds what a writer may leave out: the sizes of operand groups, a payload, and empty regions.
static void complete_op(OpState *state, JsonNode *operands) {
  const OpRow *row = state->info->row;
  const Signature *signature = state->info->signature;
  bool lacks_sizes = signature->has_segment_sizes && !state_get(state, SEGMENT_SIZES);
  bool lacks_payload = row->traits & OP_STRUCTURED && row->complete && !state->regions.count;
  bool is_grouped = cJSON_IsObject(operands->json) ||
                    ((lacks_sizes || lacks_payload) && state_infer_groups(state));
  if (!is_grouped && (lacks_sizes || lacks_payload))
    json_fail(operands,
              "cannot share these operands among the groups of '%s'; give them as an object "
              "with a list for each group",
              state->info->name.data);
  if (lacks_payload)
    row->complete(state->ctx, state);
  const Parts *regions = &signature->parts[ROLE_REGION];
  while (state->regions.count < regions->count &&
         regions->items[state->regions.count].arity != ARITY_VARIADIC)
    state_add_region(state, region_new(state->ctx));
}

static Region *read_region(Decoder *decoder, JsonNode *node);

static Op *read_op(Decoder *decoder, JsonNode *node) {
  enum { OP, RESULTS, OPERANDS, PROPERTIES, LOC, ATTRIBUTES, REGIONS, SUCCESSORS, KEY_COUNT };
  static const char *const keys[] = {"op",  "results",    "operands", "properties",
                                     "loc", "attributes", "regions",  "successors"};
  Context *ctx = decoder->ctx;
  Scope *scope = decoder->scope;
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  Loc loc = read_loc(decoder, node, &members[LOC]);
  const OpInfo *info = op_info(ctx, read_required(&members[OP], "op"));
  admit_op(ctx, info, loc);
  OpState state;
  state_init(&state, ctx, info, loc);

  uint32_t first_result = scope->results_made;
  FOR_EACH_JSON (result, &members[RESULTS], cJSON_Array) {
    assert(scope->results.items && "declare_results has seen the same list");
    state_add_result(&state, scope->results.items[scope->results_made++]->type);
  }
  FOR_EACH_JSON (successor, &members[SUCCESSORS], cJSON_Array)
    state_add_successor(&state, read_successor(decoder, &successor));
  const Attr *opaque_properties = read_properties(decoder, &state, &members[PROPERTIES]);
  read_attributes(decoder, &state, &members[ATTRIBUTES]);
  read_operands(decoder, &state, &members[OPERANDS]);
  FOR_EACH_JSON (region, &members[REGIONS], cJSON_Array)
    state_add_region(&state, read_region(decoder, &region));
  complete_op(&state, &members[OPERANDS]);

  Op *op = op_create(&state);
  if (opaque_properties)
    op->properties = opaque_properties;
  for (uint32_t i = first_result; i < scope->results_made; i++) {
    Binding *binding = scope->results.items[i];
    Value *result = &op->results[i - first_result];
    if (binding->value)
      value_replace_uses(binding->value, result);
    binding->value = result;
  }
  return op;
}

static void read_ops(Decoder *decoder, JsonNode *ops, Block *block) {
  FOR_EACH_JSON (op, ops, cJSON_Array) {
    prefetch_next(&op, OP_END_BYTES);
    op_insert(block, NULL, read_op(decoder, &op));
  }
}

static Block *declare_block(Decoder *decoder, JsonNode *node) {
  enum { NAME, ARGUMENTS, OPS, KEY_COUNT };
  static const char *const keys[] = {"name", "arguments", "ops"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  Block *block = block_new(decoder->ctx);
  declare(&members[NAME], &decoder->scope->blocks, block);
  FOR_EACH_JSON (argument, &members[ARGUMENTS], cJSON_Array)
    declare_value(decoder, &argument, block);
  declare_results(decoder, &members[OPS]);
  return block;
}

static Region *read_region(Decoder *decoder, JsonNode *node) {
  static const char *const keys[] = {"blocks"};
  Context *ctx = decoder->ctx;
  JsonNode blocks;
  json_members(node, keys, &blocks, COUNT_OF(keys));
  context_enter(ctx, json_loc(node));
  Binding *storage[8];
  Scope scope = {decoder->scope, .results = VEC_ON(storage)};
  decoder->scope = &scope;

  Region *region = region_new(ctx);
  FOR_EACH_JSON (item, &blocks, cJSON_Array)
    block_insert(region, NULL, declare_block(decoder, &item));
  JsonNode item = json_first(&blocks, cJSON_Array);
  FOR_EACH_BLOCK (block, region) {
    JsonNode ops = json_member(&item, "ops");
    read_ops(decoder, &ops, block);
    json_advance(&item);
  }

  decoder->scope = scope.outer;
  context_leave(ctx);
  return region;
}

// The document

static void check_version(JsonNode *document) {
  JsonNode version = json_member(document, "version");
  json_require(&version, "version");
  double number = cJSON_IsNumber(version.json) ? version.json->valuedouble : 0;
  if (number >= MODULE_JSON_VERSION + 1)
    json_fail(&version, "the module has format version %g, but this bufd reads only up to %d",
              number, MODULE_JSON_VERSION);
  if (number < 1 || number != version.json->valueint)
    json_fail(&version, "expected a format version, such as %d", MODULE_JSON_VERSION);
}

static Op *read_root(Decoder *decoder, JsonNode *ops) {
  Context *ctx = decoder->ctx;
  Scope scope = {0};
  Block *body = block_new(ctx);
  decoder->scope = &scope;
  declare_results(decoder, ops);
  read_ops(decoder, ops, body);
  decoder->scope = NULL;

  Region *top = region_new(ctx);
  block_insert(top, NULL, body);
  return module_root_of(ctx, top, (Loc){decoder->unknown_loc, json_loc(ops).line});
}

static bool is_blob(Str text) {
  if (!str_starts_with(text, "\"0x"))
    return false;
  Str digits = str_drop(text, strlen("\"0x"));
  digits.length = strspn(digits.data, "0123456789abcdefABCDEF");
  return digits.length % 2 == 0 && digits.data + digits.length == text.data + text.length - 1 &&
         digits.data[digits.length] == '"' && blob_has_alignment(digits);
}

// The value is printed as it stands, so it must be exactly one token.
static void check_resource_value(JsonNode *node, const Resource *resource) {
  Str text = resource->value;
  if (is_blob(text))
    return;
  if (!resource->external && str_is(resource->group, "builtin"))
    json_fail(node, "expected a blob: in quotes, 0x, an alignment of four bytes that is a power "
                    "of two, and the data, all in hexadecimal");
  if (str_is(text, "true") || str_is(text, "false"))
    return;
  size_t end = 1;
  while (end < text.length && text.data[end] != '"')
    end += text.data[end] == '\\' ? 2 : 1;
  if (!str_starts_with(text, "\"") || end + 1 != text.length)
    json_fail(node, "expected a string in quotes, true or false");
  parse_attr_text(node->ctx, text, json_loc(node)); // For its escapes.
}

static Resource read_resource(JsonNode *node) {
  enum { DIALECT, EXTERNAL, KEY, VALUE, KEY_COUNT };
  static const char *const keys[] = {"dialect", "external", "key", "value"};
  JsonNode members[KEY_COUNT];
  json_members(node, keys, members, KEY_COUNT);
  Resource resource = {.external = members[EXTERNAL].json != NULL};
  if (resource.external == (members[DIALECT].json != NULL))
    json_fail(node, "a resource needs one of the keys 'dialect' and 'external'");
  resource.group = read_string(&members[resource.external ? EXTERNAL : DIALECT]);
  resource.key = read_required(&members[KEY], "key");
  resource.value = read_required(&members[VALUE], "value");
  check_resource_value(&members[VALUE], &resource);
  return resource;
}

static const Attr *read_aliases(Decoder *decoder, JsonNode *node) {
  const Attr *aliases = read_dict(decoder, node);
  for (uint32_t i = 0; aliases && i < aliases->count; i++) {
    NamedAttr alias = aliases->entries[i];
    if (!is_alias_name(alias.name) || (alias.name.data[0] == '!' && alias.value->kind != ATTR_TYPE))
      json_fail(node, "expected keys such as '#name', or '!name' for a type");
  }
  return aliases;
}

Module *module_from_json(Context *ctx, const cJSON *document) {
  enum { SCHEMA, VERSION, SOURCE_FILE, OPS, ALIASES, RESOURCES, KEY_COUNT };
  static const char *const keys[] = {"$schema", "version", "file", "ops", "aliases", "resources"};
  JsonNode root = json_root(ctx, document), members[KEY_COUNT];
  check_version(&root); // First, since a newer format will have keys that this one lacks.
  json_members(&root, keys, members, KEY_COUNT);
  json_expect(&members[SCHEMA], cJSON_String);

  ctx->distinct_attrs = (PtrMap){0};
  Decoder decoder = {ctx, .unknown_loc = attr_intern(ctx, &(Attr){.kind = ATTR_LOC_UNKNOWN})};
  if (members[SOURCE_FILE].json)
    ctx->origin_file = read_string(&members[SOURCE_FILE]);
  Module *module = ARENA_NEW(&ctx->arena, Module);
  module->root = read_root(&decoder, &members[OPS]);
  module->aliases = read_aliases(&decoder, &members[ALIASES]);
  FOR_EACH_JSON (item, &members[RESOURCES], cJSON_Array) {
    Resource resource = read_resource(&item);
    VEC_PUSH(&ctx->arena, &module->resources, resource);
  }
  return module;
}
