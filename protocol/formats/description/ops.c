#include "protocol/formats/description/ops.h"

#include "core/dialects/common/described_checks.h"
#include "core/dialects/common/function.h"
#include "core/ir/build.h"
#include "core/ir/signature_parts.h"
#include "core/syntax/admission.h"
#include "core/syntax/format_elements.h"
#include "protocol/formats/description/groups.h"

typedef enum Key {
  NAME,
  KIND,
  SUMMARY,
  PROPERTIES,
  OPERANDS,
  RESULTS,
  REGIONS,
  TERMINATOR,
  BOUNDS,
  PURE,
  MAY_TRAP,
  WAITS,
  ANY_LAYOUT,
  FORMAT,
  BECOMES,
  BUFFERIZE,
  OUTLINE,
  OPERAND_SIZES,
  RESULT_SIZES,
  KEY_COUNT
} Key;

static const char *const keys[KEY_COUNT] = {
    "name",       "kind",      "summary", "properties",    "operands",    "results",    "regions",
    "terminator", "bounds",    "pure",    "may_trap",      "waits",       "any_layout", "format",
    "becomes",    "bufferize", "outline", "operand_sizes", "result_sizes"};

#define KEY(key) (1U << (key))
enum {
  COMMON_KEYS = KEY(NAME) | KEY(KIND) | KEY(SUMMARY) | KEY(PROPERTIES),
  FLOW_KEYS = KEY(OPERANDS) | KEY(TERMINATOR) | KEY(PURE) | KEY(MAY_TRAP) | KEY(FORMAT) |
              KEY(BECOMES) | KEY(OUTLINE),
  PLAIN_KEYS = FLOW_KEYS | KEY(RESULTS) | KEY(REGIONS) | KEY(BUFFERIZE) | KEY(WAITS) |
               KEY(ANY_LAYOUT) | KEY(OPERAND_SIZES) | KEY(RESULT_SIZES),
};

// What an op of one kind may say, and what its row has anyway. Passes add and drop the values that
// control flow hands on, so those groups take any number of any type, and come last.
typedef struct Kind {
  const char *name;
  unsigned keys;
  OpRow row;
} Kind;

#define FLOW(region_flow, more_traits)                                                             \
  .results = "results:any*", .flow = (region_flow), .traits = OP_SINGLE_BLOCK | (more_traits),     \
  .buffers = &described_flow_buffers
#define LOOP(region_flow) .operands = "inits:any* init", FLOW(region_flow, OP_MAY_TRAP)

static const Kind kinds[] = {
    {"plain", PLAIN_KEYS, {.buffers = &described_buffers}},
    {"payload",
     PLAIN_KEYS,
     {.traits = OP_SINGLE_BLOCK, .flow = FLOW_PAYLOAD, .buffers = &described_buffers}},
    {"for", FLOW_KEYS | KEY(BOUNDS), {LOOP(FLOW_FOR), .regions = "body"}},
    {"while", FLOW_KEYS, {LOOP(FLOW_WHILE), .regions = "before, after"}},
    {"branch", FLOW_KEYS | KEY(REGIONS), {FLOW(FLOW_BRANCH, 0)}},
    {"once", FLOW_KEYS, {FLOW(FLOW_ONCE, 0), .regions = "body"}},
    {"yield",
     KEY(OPERANDS) | KEY(FORMAT) | KEY(BECOMES),
     {.operands = "values:any* yield",
      .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE,
      .buffers = &described_flow_buffers}},
    {"function",
     KEY(TERMINATOR),
     {FUNCTION_LIKE("", OP_AFFINE_SCOPE | OP_ALLOCA_SCOPE), .buffers = &described_flow_buffers}},
    {"call",
     KEY(FORMAT) | KEY(BECOMES),
     {.operands = "arguments:any*",
      .results = "results:any*",
      .properties = "callee:symbol, " SIGNATURE_ATTRS_PROPERTIES,
      .traits = OP_CALL,
      .verify_symbols = verify_described_call,
      .buffers = &described_flow_buffers}},
    {"symbol_table",
     KEY(FORMAT),
     {.properties = "sym_name:name?, sym_visibility:string?",
      .regions = "body",
      .traits = OP_SYMBOL_TABLE | OP_SYMBOL | OP_ISOLATED | OP_AFFINE_SCOPE | OP_SINGLE_BLOCK |
                OP_NO_TERMINATOR | OP_GRAPH_REGIONS}},
};

// Passes count on a terminator to tell where control leaves a block, and to put frees before. So
// the blocks of an op that has none get this one, which no output shows.
static const DescribedOp no_roles;
static const OpRow block_end = {"end of block",
                                .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE,
                                .verify = verify_described,
                                .is_unwritten = true,
                                .buffers = &described_flow_buffers,
                                .details = &no_roles};

static void end_blocks(Context *ctx, OpState *state) {
  OpInfo *info = (OpInfo *)state->info; // It belongs to this job.
  if (!info->cache)
    info->cache = (OpInfo *)op_info_of_row(ctx, str(block_end.name), &block_end);
  for (uint32_t i = 0; i < state->regions.count; i++) {
    Block *body = state->regions.items[i]->first;
    if (!body || (body->last && !op_if_written(body->last)))
      continue;
    OpState end;
    state_init(&end, ctx, info->cache, state->loc);
    op_insert(body, NULL, op_create(&end));
  }
}

// With no terminator, control flow has nothing to hand values on with.
static OpRow row_of_kind(const Kind *kind, JsonNode *terminator) {
  OpRow row = kind->row;
  if (!cJSON_IsFalse(terminator->json)) {
    row.terminator = description_dotted_name(terminator, "");
    if (row.terminator && (row.traits & OP_FUNCTION))
      json_fail(terminator, "a function's 'terminator' can only be false");
    return row;
  }
  if (row.flow == FLOW_WHILE)
    json_fail(terminator, "a 'while' needs a terminator to tell when it ends");
  row.operands = row.results = NULL;
  row.traits |= OP_NO_TERMINATOR | OP_SINGLE_BLOCK;
  row.upgrade = end_blocks;
  return row;
}

static GroupSizes read_group_sizes(JsonNode *node, JsonNode *groups) {
  static const char *const choices[] = {NULL, "equal", "listed"};
  GroupSizes sizes = (GroupSizes)description_choice(node, choices, COUNT_OF(choices));
  if (sizes && !(groups->json && groups->json->child))
    json_fail(node, "the op has no such groups");
  return sizes;
}

static const Kind *read_kind(JsonNode *members) {
  const char *names[COUNT_OF(kinds)];
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    names[i] = kinds[i].name;
  const Kind *kind = &kinds[description_choice(&members[KIND], names, COUNT_OF(kinds))];
  for (Key key = 0; key < KEY_COUNT; key++)
    if (members[key].json && !((kind->keys | COMMON_KEYS) & KEY(key)))
      json_fail(&members[key], "an op of the kind '%s' has no '%s'", kind->name, keys[key]);
  return kind;
}

static void read_properties(JsonNode *properties, OpRow *row, GroupRules rules) {
  Context *ctx = properties->ctx;
  FOR_EACH_JSON (property, properties, cJSON_Object) {
    if (property.index == MAX_PARTS)
      json_fail(&property, "there may be at most %d", MAX_PARTS);
    const char *name = property.json->string;
    const char *text = str_format(&ctx->arena, "%s:%s", name, description_text(&property)).data;
    description_blame(&property);
    const Signature *alone = signature_compile(ctx, &(OpRow){row->name, .properties = text});
    const Parts *parts = &alone->parts[ROLE_PROPERTY];
    if (parts->count != 1 || !str_is(parts->items->name, name) || strcmp(name, SEGMENT_SIZES) == 0)
      json_fail(&property, "expected one property, other than " SEGMENT_SIZES ", and its kind");
    if (rules.result_sizes == SIZES_LISTED && strcmp(name, RESULT_SEGMENT_SIZES) == 0)
      json_fail(&property, "'result_sizes' brings this property with it");
    row->properties = description_join(ctx, row->properties, text);
  }
}

static void read_regions(JsonNode *regions, OpRow *row) {
  enum { REGION_NAME, REGION_COUNT };
  static const char *const region_keys[] = {"name", "count"};
  Context *ctx = regions->ctx;
  FOR_EACH_JSON (region, regions, cJSON_Array) {
    if (region.index == MAX_PARTS)
      json_fail(&region, "there may be at most %d", MAX_PARTS);
    JsonNode members[COUNT_OF(region_keys)];
    json_members(&region, region_keys, members, COUNT_OF(region_keys));
    json_require(&members[REGION_NAME], "name");
    const char *name = description_word(&members[REGION_NAME]);
    Str text = str_format(&ctx->arena, "%s%s", name, description_count(&members[REGION_COUNT]));
    row->regions = description_join(ctx, row->regions, text.data);
  }
  if (row->flow != FLOW_UNKNOWN && !row->regions)
    json_fail(regions, "an op of this kind needs 'regions'");
  if (row->upgrade == end_blocks && !row->regions)
    json_fail(regions, "an op with no terminator needs 'regions'");
}

static const char *operand_named(JsonNode *node, const DescribedOp *described) {
  const char *name = description_word(node);
  for (uint32_t i = 0; i < described->operand_count; i++)
    if (strcmp(described->operands[i].group, name) == 0)
      return name;
  json_fail(node, "the op has no operand named '%s'", name);
}

static void read_bounds(JsonNode *bounds, DescribedOp *described, OpRow *row) {
  enum { LOWER, UPPER, STEP };
  static const char *const parts[] = {"lower", "upper", "step"};
  JsonNode members[COUNT_OF(parts)];
  json_members(bounds, parts, members, COUNT_OF(parts));
  json_require(&members[LOWER], parts[LOWER]);
  json_require(&members[UPPER], parts[UPPER]);
  row->lower_bound = operand_named(&members[LOWER], described);
  row->upper_bound = operand_named(&members[UPPER], described);
  row->step = members[STEP].json ? operand_named(&members[STEP], described) : NULL;
}

static OpTraits read_traits(JsonNode *members) {
  enum { UNSTATED, NODE, CLONE };
  static const char *const choices[] = {NULL, "node", "clone"};
  bool is_pure = description_flag(&members[PURE], false);
  size_t outline = description_choice(&members[OUTLINE], choices, COUNT_OF(choices));
  if (outline == CLONE && !is_pure)
    json_fail(&members[OUTLINE], "only an op that is 'pure' can be cloned");
  return (is_pure ? OP_PURE : 0) | (description_flag(&members[MAY_TRAP], false) ? OP_MAY_TRAP : 0) |
         (description_flag(&members[WAITS], false) ? OP_WAITS : 0) |
         (description_flag(&members[ANY_LAYOUT], false) ? OP_ANY_LAYOUT : 0) |
         (outline == NODE ? OP_OUTLINE_NODE : 0);
}

OpRow description_read_op(JsonNode *op, const char *dialect) {
  Context *ctx = op->ctx;
  JsonNode members[KEY_COUNT];
  json_members(op, keys, members, KEY_COUNT);
  json_require(&members[NAME], "name");
  description_text(&members[SUMMARY]);
  const Kind *kind = read_kind(members);
  DescribedOp *described = ARENA_NEW(&ctx->arena, DescribedOp);
  described->becomes = description_dotted_name(&members[BECOMES], "");

  OpRow row = row_of_kind(kind, &members[TERMINATOR]);
  row.name = description_dotted_name(&members[NAME], "");
  description_require_dialect(&members[NAME], row.name, dialect);
  row.traits |= read_traits(members);
  GroupRules rules = {row.buffers == &described_buffers,
                      read_group_sizes(&members[OPERAND_SIZES], &members[OPERANDS]),
                      read_group_sizes(&members[RESULT_SIZES], &members[RESULTS])};
  const char *brought = row.operands;
  row.operands = NULL;
  description_read_groups(&members[OPERANDS], &members[RESULTS], rules, &row, described);
  row.operands = description_join(ctx, row.operands, brought);
  read_properties(&members[PROPERTIES], &row, rules);
  read_regions(&members[REGIONS], &row);
  if (members[BOUNDS].json)
    read_bounds(&members[BOUNDS], described, &row);
  row.format = description_text(&members[FORMAT]);
  if (!description_flag(&members[BUFFERIZE], true))
    row.buffers = NULL;
  row.verify = verify_described;
  row.details = described;
  return row;
}

static void check_becomes(JsonNode *node, const OpRow *row) {
  const OpTraits shape = OP_TERMINATOR | OP_CALL | OP_FUNCTION | OP_SYMBOL_TABLE;
  const char *becomes = description_text(node);
  description_blame(node);
  const OpRow *target = op_info(node->ctx, str(becomes))->row;
  if (target->traits & OP_UNKNOWN) {
    if (!op_name_is_admitted(node->ctx, str(becomes)))
      json_fail(node, "no dialect has the op '%s'", becomes);
  } else if ((target->traits ^ row->traits) & shape) {
    json_fail(node, "'%s' is an op of another kind", becomes);
  } else if ((target->upgrade == end_blocks) != (row->upgrade == end_blocks)) {
    json_fail(node, "either both ops or neither must have \"terminator\": false");
  }
}

void description_check_op(JsonNode *op) {
  Context *ctx = op->ctx;
  JsonNode members[KEY_COUNT];
  json_members(op, keys, members, KEY_COUNT);
  description_blame(op);
  const OpInfo *info = op_info(ctx, str(description_text(&members[NAME])));
  const OpRow *row = info->row;
  if (row->format) {
    description_blame(&members[FORMAT]);
    format_of(ctx, info);
  }
  if (row->terminator) {
    description_blame(&members[TERMINATOR]);
    const OpRow *last = op_info(ctx, str(row->terminator))->row;
    if (last->verify != verify_described || !(last->traits & OP_RETURN_LIKE))
      json_fail(&members[TERMINATOR], "'%s' is not described as a 'yield'", row->terminator);
  }
  if (members[BECOMES].json)
    check_becomes(&members[BECOMES], row);
  description_check_results(&members[RESULTS], info);
}
