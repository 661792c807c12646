// Turns a row's strings into a Signature.
#include "core/ir/signature_parts.h"

// Marks that only say how groups are sized. They lie above those of signature.h.
enum { MARK_EQUAL = 1 << 29, MARK_SIZED = 1 << 30 };

static const struct {
  const char *name;
  Marks mark;
} mark_names[] = {
    {"read", MARK_READ},
    {"write", MARK_WRITE},
    {"overwrite", MARK_WRITE | MARK_OVERWRITE},
    {"elementwise", MARK_ELEMENTWISE},
    {"copied", MARK_READ | MARK_ELEMENTWISE | MARK_COPIED},
    {"free", MARK_FREE},
    {"stored", MARK_STORED},
    {"exposed", MARK_EXPOSED},
    {"async", MARK_ASYNC},
    {"atomic", MARK_ATOMIC},
    {"widened", MARK_WIDENED},
    {"kept", MARK_KEPT},
    {"borrowed", MARK_BORROWED},
    {"viewed", MARK_VIEWED},
    {"same", MARK_VIEWED | MARK_SAME},
    {"reshaped", MARK_VIEWED | MARK_RESHAPED},
    {"sliced", MARK_VIEWED | MARK_SLICED},
    {"shift", MARK_SHIFT},
    {"alloc", MARK_ALLOC},
    {"stack", MARK_STACK},
    {"loaded", MARK_LOADED},
    {"global", MARK_GLOBAL},
    {"measured", MARK_MEASURED},
    {"init", MARK_INIT},
    {"yield", MARK_YIELD},
    {"equal", MARK_EQUAL},
    {"sized", MARK_SIZED},
};

static const struct {
  const char *name, *field;
  size_t offset;
} roles[] = {
    [ROLE_OPERAND] = {"operand", "operands", offsetof(OpRow, operands)},
    [ROLE_RESULT] = {"result", "results", offsetof(OpRow, results)},
    [ROLE_PROPERTY] = {"property", "properties", offsetof(OpRow, properties)},
    [ROLE_REGION] = {"region", "regions", offsetof(OpRow, regions)},
    [ROLE_SUCCESSOR] = {"successor", "successors", offsetof(OpRow, successors)},
};

const char *role_name(Role role) {
  return roles[role].name;
}

static RowReader reader_for(Context *ctx, const OpRow *row, Role role) {
  const char *const *text = (const char *const *)((const char *)row + roles[role].offset);
  return row_reader(ctx, row, roles[role].field, *text);
}

static Arity read_arity(RowReader *reader) {
  if (row_accept(reader, "?"))
    return ARITY_OPTIONAL;
  return row_accept(reader, "*") ? ARITY_VARIADIC : ARITY_ONE;
}

static Marks mark_named(RowReader *reader, Str word) {
  for (size_t i = 0; i < COUNT_OF(mark_names); i++)
    if (str_is(word, mark_names[i].name))
      return mark_names[i].mark;
  row_fail(reader, "unknown mark '%.*s'", STR_ARG(word));
}

static void read_group(RowReader *reader, Part *group) {
  row_expect(reader, ":");
  group->constraint = constraint_read(reader);
  group->arity = read_arity(reader);
  for (Str word = row_optional_word(reader); word.length; word = row_optional_word(reader))
    group->marks |= mark_named(reader, word);
}

static void read_property(RowReader *reader, Part *property) {
  row_expect(reader, ":");
  property->kind = property_kind_read(reader);
  if (row_accept(reader, "?") || property->kind->form == PROPERTY_UNIT)
    property->arity = ARITY_OPTIONAL;
  else if (row_accept(reader, "="))
    property->fallback = property_default_read(reader, property->kind);
}

static void read_region_or_successor(RowReader *reader, Part *part) {
  part->arity = read_arity(reader);
  if (part->arity == ARITY_VARIADIC && !row_at_end(reader))
    row_fail(reader, "only the last may end in '*'");
  if (part->arity == ARITY_OPTIONAL && part->role == ROLE_SUCCESSOR)
    row_fail(reader, "a successor cannot be optional");
}

static void read_part(RowReader *reader, Role role, Parts *parts) {
  Arena *arena = &reader->ctx->arena;
  Part part = {.name = str_copy(arena, row_word(reader)), .role = role, .index = parts->count};
  if (parts_find(parts, part.name))
    row_fail(reader, "'%s' is declared twice", part.name.data);
  if (parts->count == MAX_PARTS)
    row_fail(reader, "there may be at most %d", MAX_PARTS);
  if (role <= ROLE_RESULT)
    read_group(reader, &part);
  else if (role == ROLE_PROPERTY)
    read_property(reader, &part);
  else
    read_region_or_successor(reader, &part);
  parts->variable_count += part.arity != ARITY_ONE;
  parts->marks |= part.marks;
  part.marks &= ~(Marks)(MARK_EQUAL | MARK_SIZED);
  VEC_PUSH(arena, parts, part);
}

static void read_parts(RowReader reader, Role role, Parts *parts) {
  for (bool first = true; !row_at_end(&reader); first = false) {
    if (!first)
      row_expect(&reader, ",");
    read_part(&reader, role, parts);
  }
}

static void link_sources(const RowReader *reader, const Signature *signature, Part *group,
                         Constraint *constraint) {
  for (; constraint; constraint = constraint->next) {
    link_sources(reader, signature, group, constraint->inner);
    if (!constraint->derivation)
      continue;
    constraint->source = signature_find(signature, constraint->source_name);
    if (!constraint->source || constraint->source == group ||
        constraint->source->role > ROLE_PROPERTY)
      row_fail(reader, "'%s' takes its type from '%.*s', which is no other group or property",
               group->name.data, STR_ARG(constraint->source_name));
    group->is_derived = true;
  }
}

static bool needs_segment_sizes(const Parts *groups) {
  return (groups->marks & MARK_SIZED) ||
         (groups->variable_count > 1 && !(groups->marks & MARK_EQUAL));
}

const Signature *signature_compile(Context *ctx, const OpRow *row) {
  Signature *signature = ARENA_NEW(&ctx->arena, Signature);
  signature->memo = ARENA_NEW(&ctx->arena, SignatureMemo);
  Parts *parts = signature->parts;
  for (Role role = 0; role < ROLE_COUNT; role++)
    read_parts(reader_for(ctx, row, role), role, &parts[role]);

  // operandSegmentSizes comes last, where signature_complete expects it.
  signature->has_result_sizes = needs_segment_sizes(&parts[ROLE_RESULT]);
  if (signature->has_result_sizes)
    read_parts(row_reader(ctx, row, "properties", RESULT_SEGMENT_SIZES ":ints32"), ROLE_PROPERTY,
               &parts[ROLE_PROPERTY]);
  signature->has_segment_sizes = needs_segment_sizes(&parts[ROLE_OPERAND]);
  if (signature->has_segment_sizes)
    read_parts(row_reader(ctx, row, "properties", SEGMENT_SIZES ":ints32"), ROLE_PROPERTY,
               &parts[ROLE_PROPERTY]);

  for (Role role = ROLE_OPERAND; role <= ROLE_RESULT; role++) {
    RowReader reader = reader_for(ctx, row, role);
    for (uint32_t i = 0; i < parts[role].count; i++)
      link_sources(&reader, signature, &parts[role].items[i], parts[role].items[i].constraint);
  }
  return signature;
}
