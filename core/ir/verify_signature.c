#include "core/ir/verify_signature.h"

#include "core/ir/report.h"
#include "core/ir/signature_parts.h"
#include "core/ir/spelling.h"

// A value that is being checked, and where the groups of its op lie.
typedef struct Subject {
  const Op *op;
  Span spans[ROLE_RESULT + 1][MAX_PARTS];
  const Part *group;
  uint32_t position; // In the group.
} Subject;

static const Type *value_type(const Op *op, Role role, uint32_t index) {
  return role == ROLE_OPERAND ? op_operand_type(op, index) : op->results[index].type;
}

static const Type *source_type(const void *data, const Part *source) {
  const Subject *subject = data;
  if (source->role == ROLE_PROPERTY) {
    const Attr *value = dict_find(subject->op->properties, source->name);
    return value ? value->type : NULL;
  }
  Span span = subject->spans[source->role][source->index];
  uint32_t position = part_follows(subject->group, source) ? subject->position : 0;
  return position < span.count ? value_type(subject->op, source->role, span.first + position)
                               : NULL;
}

static _Noreturn void fail_count(Context *ctx, const Op *op, Role role, const char *bound,
                                 uint32_t wanted, uint32_t count) {
  INVALID_OP(ctx, op, "needs %s%u %s%s, but has %u", bound, wanted, role_name(role), plural(wanted),
             count);
}

static _Noreturn void fail_group_sizes(Context *ctx, const Op *op, Role role) {
  const Signature *signature = op->info->signature;
  const Parts *groups = &signature->parts[role];
  uint32_t count = role == ROLE_OPERAND ? op->operand_count : op->result_count;
  uint32_t single_count = groups->count - groups->variable_count;
  const char *sizes = signature_sizes_name(signature, role);
  if (sizes) {
    Writer names = {.arena = &ctx->scratch};
    for (uint32_t i = 0; i < groups->count; i++) {
      static const char *const suffixes[] = {"", "?", "*"};
      write_text(&names, i ? ", " : "");
      write_str(&names, groups->items[i].name);
      write_text(&names, suffixes[groups->items[i].arity]);
    }
    INVALID_OP(ctx, op, "has %s %s, which does not split %u %s%s into (%s)", sizes,
               attr_text(ctx, op_property(op, sizes)), count, role_name(role), plural(count),
               writer_result(&names).data);
  }
  if (groups->variable_count == 0)
    fail_count(ctx, op, role, "", single_count, count);
  if (count < single_count)
    fail_count(ctx, op, role, "at least ", single_count, count);
  if ((count - single_count) % groups->variable_count == 0)
    fail_count(ctx, op, role, "at most ", groups->count, count);
  INVALID_OP(ctx, op, "has %u %ss, which its groups cannot share equally", count, role_name(role));
}

static void check_properties(Context *ctx, const Op *op) {
  const Signature *signature = op->info->signature;
  const Attr *dict = op->properties;
  if (dict && dict == signature->memo->properties)
    return;
  REQUIRE(ctx, op, !dict || dict->kind == ATTR_DICT, "needs a dictionary of properties");
  const Parts *properties = &signature->parts[ROLE_PROPERTY];
  uint32_t found = 0;
  for (uint32_t i = 0; i < properties->count; i++) {
    const Part *property = &properties->items[i];
    const Attr *value = dict_find(dict, property->name);
    if (!value) {
      REQUIRE(ctx, op, property->arity == ARITY_OPTIONAL, "needs the property '%s'",
              property->name.data);
      continue;
    }
    found++;
    REQUIRE(ctx, op, property_canonical(ctx, property->kind, value) == value,
            "property '%s' must be %s, but is %s", property->name.data,
            property_kind_text(ctx, property->kind), attr_text(ctx, value));
  }
  for (uint32_t i = 0; dict && found < dict->count && i < dict->count; i++)
    REQUIRE(ctx, op, parts_find(properties, dict->entries[i].name), "has no property named '%.*s'",
            STR_ARG(dict->entries[i].name));
  signature->memo->properties = dict;
}

static void check_group(Context *ctx, Subject *subject, const Part *group) {
  const Op *op = subject->op;
  Span span = subject->spans[group->role][group->index];
  const Part *source = group->constraint->source;
  if (source && part_follows(group, source)) {
    uint32_t wanted = subject->spans[source->role][source->index].count;
    REQUIRE(ctx, op, span.count == wanted, "needs %u %s%s in '%s' to match '%s', but has %u",
            wanted, role_name(group->role), plural(wanted), group->name.data, source->name.data,
            span.count);
  }
  const Type **passed = &op->info->signature->memo->types[group->role][group->index];
  TypeSources sources = {source_type, subject};
  subject->group = group;
  for (uint32_t i = 0; i < span.count; i++) {
    const Type *type = value_type(op, group->role, span.first + i);
    if (type == *passed)
      continue;
    subject->position = i;
    REQUIRE(ctx, op, constraint_accepts(ctx, group->constraint, type, &sources),
            "%s #%u ('%s') must be %s, but is '%s'", role_name(group->role), span.first + i,
            group->name.data, constraint_text(ctx, group->constraint, &sources),
            type_text(ctx, type));
    if (!group->is_derived)
      *passed = type;
  }
}

static void check_groups(Context *ctx, const Op *op) {
  Subject subject;
  subject.op = op;
  for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++)
    if (!op_group_spans(op, role, subject.spans[role]))
      fail_group_sizes(ctx, op, role);
  // Derived types come second, so that a fault is blamed on its origin.
  for (int derived = 0; derived <= 1; derived++) {
    for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++) {
      const Parts *groups = &op->info->signature->parts[role];
      for (uint32_t i = 0; i < groups->count; i++)
        if (groups->items[i].is_derived == derived)
          check_group(ctx, &subject, &groups->items[i]);
    }
  }
}

static void check_count(Context *ctx, const Op *op, Role role, uint32_t count) {
  const Parts *parts = &op->info->signature->parts[role];
  bool open = parts->count && VEC_LAST(parts).arity == ARITY_VARIADIC;
  uint32_t wanted = parts->count - open;
  if (open ? count < wanted : count != wanted)
    fail_count(ctx, op, role, open ? "at least " : "", wanted, count);
}

void verify_signature(Context *ctx, const Op *op) {
  check_properties(ctx, op);
  check_groups(ctx, op);
  check_count(ctx, op, ROLE_SUCCESSOR, op->successor_count);
  check_count(ctx, op, ROLE_REGION, op->region_count);
  const Parts *regions = &op->info->signature->parts[ROLE_REGION];
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Part *region = i < regions->count ? &regions->items[i] : &VEC_LAST(regions);
    REQUIRE(ctx, op, op_body(op, i) || region->arity == ARITY_OPTIONAL,
            "region #%u ('%s') needs a block", i, region->name.data);
  }
}

void verify_form(Context *ctx, const Op *op) {
  verify_signature(ctx, op);
  if (op->info->row->verify)
    op->info->row->verify(ctx, op);
}
