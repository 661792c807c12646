#include "protocol/formats/description/groups.h"

#include "core/ir/signature_parts.h"

// Operands and results start with the same keys.
enum { NAME, TYPE, COUNT, SUMMARY, FIRST_ROLE };

typedef enum Origin { UNSTATED, NEW, UNINITIALIZED, EXISTING, READ_ONLY, LOADED } Origin;

typedef struct Result {
  const char *name, *count;
  Origin origin;
  const char *passed_as, *sizes;
  uint32_t source_count;
  bool has_destination, may_be_other;
} Result;

typedef struct Groups {
  Context *ctx;
  OpRow *row;
  DescribedOp *described;
  GroupRules rules;
  bool frees, has_choice, has_copied;
  VEC(Result) results;
  VEC(DescribedOperands) operands;
  VEC(const char *) operand_texts;
} Groups;

const char *description_count(JsonNode *count) {
  static const char *const choices[] = {"one", "optional", "variadic"};
  static const char *const suffixes[] = {"", "?", "*"};
  return suffixes[description_choice(count, choices, COUNT_OF(choices))];
}

const char *description_join(Context *ctx, const char *first, const char *second) {
  if (!first || !second)
    return first ? first : second;
  return str_format(&ctx->arena, "%s, %s", first, second).data;
}

static const char *read_constraint(const Groups *groups, JsonNode *type) {
  const char *text = description_text(type);
  if (!text)
    return "any";
  description_blame(type);
  RowReader reader = row_reader(groups->ctx, groups->row, "type", text);
  constraint_read(&reader);
  if (!row_at_end(&reader))
    json_fail(type, "expected the end of the constraint before '%.24s'", reader.at);
  return text;
}

static void read_members(const Groups *groups, JsonNode *node, const char *const *keys,
                         JsonNode *members, size_t count) {
  if (node->index == MAX_PARTS)
    json_fail(node, "there may be at most %d", MAX_PARTS);
  json_members(node, keys, members, count);
  json_require(&members[NAME], "name");
  description_text(&members[SUMMARY]);
  for (size_t i = FIRST_ROLE; i < count && !groups->rules.has_roles; i++)
    if (members[i].json)
      json_fail(&members[i], "the operands of control flow have no '%s'", keys[i]);
}

static const char *group_text(const Groups *groups, JsonNode *members, const char *marks,
                              GroupSizes sizes) {
  static const char *const sizes_marks[] = {"", " equal", " sized"};
  const char *name = description_word(&members[NAME]);
  const char *constraint = read_constraint(groups, &members[TYPE]);
  return str_format(&groups->ctx->arena, "%s:%s%s%s%s", name, constraint,
                    description_count(&members[COUNT]), marks, sizes_marks[sizes])
      .data;
}

static void require_way_to_lose(const Groups *groups, JsonNode *node, const Result *result) {
  if (!groups->described->becomes && !*result->count)
    json_fail(node,
              "on buffers the op loses '%s': make that optional, or say what the op 'becomes'",
              result->name);
}

static void read_result(Groups *groups, JsonNode *node) {
  enum { BUFFER = FIRST_ROLE, PASSED_AS, SIZES, KEY_COUNT };
  static const char *const keys[] = {"name",   "type",      "count", "summary",
                                     "buffer", "passed_as", "sizes"};
  static const char *const origins[] = {NULL,       "new",       "uninitialized",
                                        "existing", "read_only", "loaded"};
  static const char *const marks[] = {"", " alloc write", " alloc", "", "", " loaded"};
  JsonNode members[KEY_COUNT];
  read_members(groups, node, keys, members, KEY_COUNT);
  Result result = {description_word(&members[NAME]), description_count(&members[COUNT]),
                   (Origin)description_choice(&members[BUFFER], origins, COUNT_OF(origins)),
                   description_word(&members[PASSED_AS]), description_word(&members[SIZES])};
  if (result.sizes && !result.passed_as)
    json_fail(&members[SIZES], "only a result that is 'passed_as' an operand needs sizes");
  if (result.passed_as) {
    if (result.origin != UNSTATED && result.origin != NEW)
      json_fail(&members[BUFFER], "a result that is 'passed_as' an operand has a 'new' buffer");
    require_way_to_lose(groups, &members[PASSED_AS], &result);
    result.origin = NEW;
  }
  GroupSizes sizes = groups->rules.result_sizes ? groups->rules.result_sizes : SIZES_EQUAL;
  groups->row->results = description_join(groups->ctx, groups->row->results,
                                          group_text(groups, members, marks[result.origin], sizes));
  VEC_PUSH(&groups->ctx->scratch, &groups->results, result);
}

static Result *result_named(const Groups *groups, JsonNode *node) {
  const char *name = description_word(node);
  for (uint32_t i = 0; i < groups->results.count; i++)
    if (strcmp(groups->results.items[i].name, name) == 0)
      return &groups->results.items[i];
  json_fail(node, "the op has no result named '%s'", name);
}

static void tie_to_result(const Groups *groups, JsonNode *node, DescribedOperands *operands) {
  Result *result = result_named(groups, node);
  if (result->origin != UNSTATED && result->origin != READ_ONLY)
    json_fail(node, "the result '%s' has a buffer of its own", result->name);
  if (result->has_destination || (operands->is_destination && result->source_count))
    json_fail(node, "the result '%s' has a destination, so it aliases nothing else", result->name);
  if (operands->aliasing == ALIASES_PART && *result->count == '*')
    json_fail(node, "the result '%s' is variadic, but 'may_alias' names one value", result->name);
  if (operands->is_destination)
    require_way_to_lose(groups, node, result);
  result->source_count++;
  result->has_destination = operands->is_destination;
  operands->results = result->name;
}

static void read_operand(Groups *groups, JsonNode *node) {
  enum {
    DESTINATION_OF = FIRST_ROLE,
    EQUIVALENT_TO,
    VIEWED_BY,
    MAY_ALIAS,

    READS,
    WRITES,
    OVERWRITES,
    ELEMENTWISE,
    FREES,
    COPIED,
    STORED,
    EXPOSED,
    ASYNC,
    KEEPS,
    SHIFTS,
    LAYOUT,
    KEY_COUNT
  };
  static const char *const keys[] = {"name",           "type",          "count",      "summary",
                                     "destination_of", "equivalent_to", "viewed_by",  "may_alias",
                                     "reads",          "writes",        "overwrites", "elementwise",
                                     "frees",          "copied",        "stored",     "exposed",
                                     "async",          "keeps",         "shifts",     "layout"};
  static const char *const layouts[] = {NULL, "contiguous", "identity"};
  JsonNode members[KEY_COUNT];
  read_members(groups, node, keys, members, KEY_COUNT);
  DescribedOperands operands = {description_word(&members[NAME])};
  for (size_t key = DESTINATION_OF; key <= MAY_ALIAS; key++) {
    if (!members[key].json)
      continue;
    if (operands.results)
      json_fail(&members[key],
                "give one of 'destination_of', 'equivalent_to', 'viewed_by' and 'may_alias'");
    operands.aliasing = key >= VIEWED_BY ? ALIASES_PART : ALIASES_EQUIVALENT;
    groups->has_choice |= key == MAY_ALIAS;
    operands.is_destination = key == DESTINATION_OF;
    tie_to_result(groups, &members[key], &operands);
    result_named(groups, &members[key])->may_be_other |= key == MAY_ALIAS;
  }
  operands.keeps = !description_flag(&members[OVERWRITES], false);
  bool must_write = operands.is_destination || !operands.keeps;
  operands.reads = description_flag(&members[READS], true);
  operands.writes = description_flag(&members[WRITES], must_write);
  operands.elementwise = description_flag(&members[ELEMENTWISE], false);
  operands.layout = (LayoutNeed)description_choice(&members[LAYOUT], layouts, COUNT_OF(layouts));
  if (operands.layout && (groups->row->traits & OP_ANY_LAYOUT))
    json_fail(&members[LAYOUT], "an op that takes 'any_layout' cannot ask for one");
  if (must_write && !operands.writes)
    json_fail(&members[WRITES], "a destination, or what the op overwrites, is written");
  bool is_viewed = members[VIEWED_BY].json || members[MAY_ALIAS].json;
  if (members[SHIFTS].json && !is_viewed)
    json_fail(&members[SHIFTS], "only an operand with 'viewed_by' or 'may_alias' can be shifted");

  const struct {
    bool applies;
    const char *mark;
  } marks[] = {
      {operands.reads, " read"},
      {operands.writes, operands.keeps ? " write" : " overwrite"},
      {operands.elementwise, " elementwise"},
      {description_flag(&members[FREES], false), " free"},
      {description_flag(&members[COPIED], false), " copied"},
      {description_flag(&members[STORED], false), " stored"},
      {description_flag(&members[EXPOSED], false), " exposed widened"},
      {description_flag(&members[ASYNC], false), " async"},
      {members[KEEPS].json, description_flag(&members[KEEPS], false) ? " kept" : " borrowed"},
      {is_viewed && description_flag(&members[SHIFTS], true), " shift"},
  };
  const char *text = "";
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (marks[i].applies)
      text = str_format(&groups->ctx->scratch, "%s%s", text, marks[i].mark).data;
  if (description_flag(&members[COPIED], false) &&
      (groups->has_copied || *description_count(&members[COUNT])))
    json_fail(&members[COPIED], "an op copies just one operand, with each element in its place");
  groups->has_copied |= description_flag(&members[COPIED], false);
  groups->frees |= description_flag(&members[FREES], false);
  VEC_PUSH(&groups->ctx->scratch, &groups->operand_texts,
           group_text(groups, members, text, groups->rules.operand_sizes));
  VEC_PUSH(&groups->ctx->arena, &groups->operands, operands);
}

// Passes take a result with no such mark for any operand or any other buffer, which is true but
// says less.
static void set_operands(const Groups *groups) {
  uint32_t sources = 0;
  for (const Result *result = groups->results.items; result != VEC_END(&groups->results); result++)
    if (result->origin != NEW && result->origin != UNINITIALIZED && result->origin != LOADED)
      sources += result->source_count == 1 ? 1 : 2;
  bool has_one_source = sources == 1 && !groups->frees && !groups->has_choice;
  // Passes take an op's only result for the one that is the same, though that may be left out.
  bool has_one_result = groups->results.count == 1;
  for (uint32_t i = 0; i < groups->operands.count; i++) {
    const char *text = groups->operand_texts.items[i];
    const DescribedOperands *operands = &groups->operands.items[i];
    if (has_one_source && operands->results)
      text =
          str_format(&groups->ctx->arena, "%s %s", text,
                     has_one_result && operands->aliasing == ALIASES_EQUIVALENT ? "same" : "viewed")
              .data;
    groups->row->operands = description_join(groups->ctx, groups->row->operands, text);
  }
}

void description_read_groups(JsonNode *operands, JsonNode *results, GroupRules rules, OpRow *row,
                             DescribedOp *described) {
  Groups groups = {operands->ctx, row, described, rules};
  FOR_EACH_JSON (result, results, cJSON_Array)
    read_result(&groups, &result);
  FOR_EACH_JSON (operand, operands, cJSON_Array)
    read_operand(&groups, &operand);
  set_operands(&groups);

  DescribedResults *roles = ARENA_ARRAY(&groups.ctx->arena, DescribedResults, groups.results.count);
  for (uint32_t i = 0; i < groups.results.count; i++) {
    const Result *result = &groups.results.items[i];
    bool is_unknown = result->origin == UNSTATED && !result->source_count;
    roles[i] = (DescribedResults){result->name,
                                  .existing = result->origin == EXISTING,
                                  .read_only = result->origin >= READ_ONLY || is_unknown,
                                  .may_be_other = result->may_be_other,
                                  .undefined = result->origin == UNINITIALIZED,
                                  .passed_as = result->passed_as,
                                  .sizes = result->sizes};
  }
  described->operands = groups.operands.items;
  described->operand_count = groups.operands.count;
  described->results = roles;
  described->result_count = groups.results.count;
}

static uint32_t count_unpassed(const DescribedOp *described, const Parts *operands) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < operands->count; i++)
    count += !described_results_passed_as(described, operands->items[i].name);
  return count;
}

static void check_passing(JsonNode *node, const OpInfo *info, const DescribedResults *results) {
  const DescribedOp *described = info->row->details;
  const OpInfo *form = described_form_on_buffers(node->ctx, info);
  const Parts *own = &info->signature->parts[ROLE_OPERAND];
  const Parts *taken = &form->signature->parts[ROLE_OPERAND];
  Str name = str(results->passed_as);
  const Part *group = parts_find(taken, name), *own_group = parts_find(own, name);
  if (!group && described->becomes && form == info)
    json_fail(node, "describe '%s' too, with an operand named '%s'", described->becomes, name.data);
  if (!group)
    json_fail(node, "'%s' has no operand named '%s'", form->name.data, name.data);
  if (described_results_passed_as(described, name) != results)
    json_fail(node, "another result is passed as '%s'", name.data);
  if (!(group->marks & MARK_WRITE))
    json_fail(node, "'%s' does not say that it writes '%s'", form->name.data, name.data);
  if (own_group && own_group->arity == ARITY_ONE)
    json_fail(node, "on tensors the op lacks the operand '%s': make that optional", name.data);
  if (count_unpassed(described, taken) != count_unpassed(described, own))
    json_fail(node, "'%s' must have the operands of '%s', besides the results that it is passed",
              form->name.data, info->name.data);
}

void description_check_results(JsonNode *results, const OpInfo *info) {
  const DescribedOp *described = info->row->details;
  FOR_EACH_JSON (result, results, cJSON_Array) {
    const DescribedResults *roles = &described->results[result.index];
    JsonNode passed_as = json_member(&result, "passed_as"), sizes = json_member(&result, "sizes");
    if (roles->passed_as)
      check_passing(&passed_as, info, roles);
    if (roles->sizes && !parts_find(&info->signature->parts[ROLE_OPERAND], str(roles->sizes)))
      json_fail(&sizes, "the op has no operand named '%s'", roles->sizes);
  }
}
