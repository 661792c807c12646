#include "core/ir/operand_groups.h"

#include "core/ir/signature_parts.h"

enum { UNDECIDED = -1 };

static const Attr *static_entries(const OpState *state, Str group) {
  static const char prefix[] = "static_";
  for (uint32_t i = 0; i < state->properties.count; i++) {
    const NamedAttr *entry = &state->properties.items[i];
    if (str_starts_with(entry->name, prefix) &&
        str_equal(str_drop(entry->name, strlen(prefix)), group) &&
        entry->value->kind == ATTR_DENSE_ARRAY && (entry->value->ints || !entry->value->count))
      return entry->value;
  }
  return NULL;
}

static int64_t implied_size(const OpState *state, const Part *group) {
  if (group->arity == ARITY_ONE)
    return 1;
  const Attr *entries = static_entries(state, group->name);
  if (entries)
    return count_dynamic(entries->ints, entries->count);
  if (!(group->marks & MARK_INIT))
    return UNDECIDED;
  if (state->results.count || !(state->info->row->traits & OP_STRUCTURED))
    return state->results.count;
  return state->regions.count ? UNDECIDED : 1;
}

static bool infer_sizes(const OpState *state, const Parts *groups, int64_t *sizes) {
  int64_t rest = state->operands.count;
  uint32_t undecided = 0;
  for (uint32_t i = 0; i < groups->count; i++) {
    sizes[i] = implied_size(state, &groups->items[i]);
    if (sizes[i] == UNDECIDED)
      undecided++;
    else
      rest -= sizes[i];
  }
  for (uint32_t i = 0; i < groups->count; i++)
    if (sizes[i] == UNDECIDED)
      sizes[i] = rest;
  return rest == 0 || (rest > 0 && undecided == 1);
}

bool state_infer_groups(OpState *state) {
  const Signature *signature = state->info->signature;
  const Parts *groups = &signature->parts[ROLE_OPERAND];
  const Attr *given = state_get(state, SEGMENT_SIZES);
  if (signature->has_segment_sizes && !given) {
    int64_t sizes[MAX_PARTS];
    if (!infer_sizes(state, groups, sizes))
      return false;
    given = attr_int_array(state->ctx, 32, sizes, groups->count);
  }

  // The verifier's own reading of the sizes decides whether they fit.
  NamedAttr entry = {str(SEGMENT_SIZES), given};
  const Op outline = {.info = state->info,
                      .properties = given ? attr_dict(state->ctx, &entry, 1) : NULL,
                      .operand_count = state->operands.count};
  Span spans[MAX_PARTS];
  if (!op_group_spans(&outline, ROLE_OPERAND, spans))
    return false;
  state->group_sizes.count = 0;
  for (uint32_t i = 0; i < groups->count; i++)
    VEC_PUSH(&state->ctx->scratch, &state->group_sizes, spans[i].count);
  return true;
}
