#include "core/ir/signature_parts.h"

#include "core/ir/build.h"

#include <assert.h>

const Part *parts_find(const Parts *parts, Str name) {
  for (uint32_t i = 0; i < parts->count; i++)
    if (str_equal(parts->items[i].name, name))
      return &parts->items[i];
  return NULL;
}

const Part *signature_find(const Signature *signature, Str name) {
  const Part *part = NULL;
  for (Role role = 0; role < ROLE_COUNT && !part; role++)
    part = parts_find(&signature->parts[role], name);
  return part;
}

// Where groups lie

static bool size_fits(Arity arity, int64_t size) {
  return size == 1 || (size == 0 && arity != ARITY_ONE) || (size > 1 && arity == ARITY_VARIADIC);
}

bool parts_share(const Parts *groups, uint32_t total, Span *spans) {
  uint32_t single_count = groups->count - groups->variable_count;
  if (total < single_count)
    return false;
  uint32_t share = total - single_count;
  if (groups->variable_count > 1)
    share /= groups->variable_count;
  uint32_t first = 0;
  for (uint32_t i = 0; i < groups->count; i++) {
    Arity arity = groups->items[i].arity;
    spans[i] = (Span){first, arity == ARITY_ONE ? 1 : share};
    if (!size_fits(arity, spans[i].count))
      return false;
    first += spans[i].count;
  }
  return first == total;
}

bool parts_split(const Parts *groups, const Attr *sizes, Span *spans) {
  if (!attr_is(sizes, ATTR_DENSE_ARRAY) || sizes->count != groups->count || !sizes->ints)
    return false;
  uint32_t first = 0;
  for (uint32_t i = 0; i < groups->count; i++) {
    int64_t size = sizes->ints[i];
    if (!size_fits(groups->items[i].arity, size) || size > UINT32_MAX - first)
      return false;
    spans[i] = (Span){first, (uint32_t)size};
    first += (uint32_t)size;
  }
  return true;
}

// In `room`, or in the memo until the next op of its kind is asked about. NULL if they do not fit.
static const Span *find_spans(const Op *op, Role role, Span *room) {
  const Signature *signature = op->info->signature;
  const Parts *groups = &signature->parts[role];
  uint32_t total = role == ROLE_RESULT ? op->result_count : op->operand_count;
  const char *sizes = signature_sizes_name(signature, role);
  if (!sizes)
    return parts_share(groups, total, room) ? room : NULL;
  const Attr **grouped = &signature->memo->grouped[role];
  Span *spans = signature->memo->groups[role];
  if (*grouped != op->properties)
    *grouped = parts_split(groups, op_property(op, sizes), spans) ? op->properties : NULL;
  Span last = spans[groups->count - 1];
  return *grouped && last.first + last.count == total ? spans : NULL;
}

bool op_group_spans(const Op *op, Role role, Span *spans) {
  const Span *found = find_spans(op, role, spans);
  for (uint32_t i = 0; found && found != spans && i < op->info->signature->parts[role].count; i++)
    spans[i] = found[i];
  return found != NULL;
}

// Empty for a malformed op, since one op's check may look at another before that is verified.
static Span group_span(const Op *op, const Part *group) {
  assert(group && "the row declares no such group");
  Span room[MAX_PARTS];
  const Span *spans = find_spans(op, group->role, room);
  return spans ? spans[group->index] : (Span){0};
}

Span op_operand_group(const Op *op, const char *name) {
  return group_span(op, parts_find(&op->info->signature->parts[ROLE_OPERAND], str(name)));
}

Span op_result_group(const Op *op, const char *name) {
  return group_span(op, parts_find(&op->info->signature->parts[ROLE_RESULT], str(name)));
}

Value *op_named_operand(const Op *op, const char *name) {
  Span span = op_operand_group(op, name);
  return span.count ? op_operand(op, span.first) : NULL;
}

Span op_marked_operands(const Op *op, Marks mark) {
  const Parts *groups = &op->info->signature->parts[ROLE_OPERAND];
  for (uint32_t i = 0; (groups->marks & mark) && i < groups->count; i++)
    if (groups->items[i].marks & mark)
      return group_span(op, &groups->items[i]);
  return (Span){op->operand_count, 0};
}

static Marks marks_at(const Op *op, Role role, uint32_t position) {
  const Parts *groups = &op->info->signature->parts[role];
  if (!groups->variable_count)
    return position < groups->count ? groups->items[position].marks : 0;
  Span room[MAX_PARTS];
  const Span *spans = groups->marks ? find_spans(op, role, room) : NULL;
  for (uint32_t i = 0; spans && i < groups->count; i++)
    if (position < spans[i].first + spans[i].count)
      return groups->items[i].marks;
  return 0;
}

Marks op_operand_marks(const Op *op, uint32_t operand) {
  return marks_at(op, ROLE_OPERAND, operand);
}

Marks op_result_marks(const Op *op, uint32_t result) {
  return marks_at(op, ROLE_RESULT, result);
}

// Properties

bool op_info_has_property(const OpInfo *info, Str name) {
  return parts_find(&info->signature->parts[ROLE_PROPERTY], name) != NULL;
}

const Attr *op_info_property_default(const OpInfo *info, Str name) {
  const Part *property = parts_find(&info->signature->parts[ROLE_PROPERTY], name);
  return property ? property->fallback : NULL;
}

static const Attr *segment_sizes_for(OpState *state) {
  static const char old_spelling[] = "operand_segment_sizes";
  const Attr *given = state_get(state, old_spelling);
  if (given) {
    state_set(state, old_spelling, NULL);
    return given;
  }
  const IntVec *sizes = &state->group_sizes;
  if (sizes->count != state->info->signature->parts[ROLE_OPERAND].count)
    return NULL;
  return attr_int_array(state->ctx, 32, sizes->items, sizes->count);
}

void signature_complete(OpState *state) {
  Context *ctx = state->ctx;
  const Signature *signature = state->info->signature;
  const Parts *properties = &signature->parts[ROLE_PROPERTY];
  for (uint32_t i = 0; i < properties->count; i++) {
    const Part *property = &properties->items[i];
    bool is_sizes = signature->has_segment_sizes && i + 1 == properties->count;
    if (!is_sizes && !property->fallback && !property_has_spellings(property->kind))
      continue;
    NamedAttr *entry = named_attrs_find(&state->properties, property->name);
    if (entry) {
      // A value of the wrong kind stays, for the verifier to report.
      const Attr *canonical = property_canonical(ctx, property->kind, entry->value);
      if (canonical)
        entry->value = canonical;
      continue;
    }
    const Attr *value = is_sizes ? segment_sizes_for(state) : property->fallback;
    if (value)
      VEC_PUSH(&ctx->scratch, &state->properties, (NamedAttr){property->name, value});
  }
}
