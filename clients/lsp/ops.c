// The ops of a document, and what their rows say of them.
#include "clients/lsp/names.h"
#include "core/dialects/dialects.h"
#include "core/ir/spelling.h"

static void write_field(Writer *out, const char *label, const char *text) {
  if (text && text[0])
    write_str(out, str_format(out->arena, "%s%s: %s", out->length ? "\n" : "", label, text));
}

Str describe_row(Arena *arena, const OpRow *row) {
  Writer out = {.arena = arena};
  write_field(&out, "operands", row->operands ? row->operands : "none");
  write_field(&out, "results", row->results);
  write_field(&out, "properties", row->properties);
  write_field(&out, "regions", row->regions);
  write_field(&out, "successors", row->successors);
  write_field(&out, "syntax", row->format);
  return writer_result(&out);
}

// `row` may be NULL.
static const OpKind *kind_named(Names *names, Str name, const OpRow *row) {
  OpKind *kind = str_map_get(&names->kinds_by_name, name);
  if (kind)
    return kind;
  kind = ARENA_NEW(names->arena, OpKind);
  kind->name = str_copy(names->arena, name);
  if (row && !(row->traits & OP_UNKNOWN))
    kind->description = describe_row(names->arena, row);
  *str_map_slot(names->arena, &names->kinds_by_name, kind->name) = kind;
  VEC_PUSH(names->arena, &names->kinds, kind);
  return kind;
}

// Descriptions add their dialects after the built-in ones.
static void add_described_kinds(Names *names, const Context *ctx) {
  const Dialect *const *dialect = ctx->dialects;
  for (const Dialect *const *builtin = builtin_dialects; *builtin; builtin++)
    dialect++;
  for (; *dialect; dialect++)
    for (size_t i = 0; i < (*dialect)->row_count; i++)
      if (!(*dialect)->rows[i].is_unwritten)
        kind_named(names, str((*dialect)->rows[i].name), &(*dialect)->rows[i]);
}

static const char *type_of(Names *names, Context *ctx, const Op *op) {
  enum { MOST_TYPES = 16 };
  Writer out = {.arena = names->arena};
  for (int results = 0; results <= 1; results++) {
    uint32_t count = results ? op->result_count : op->operand_count;
    bool is_bare = results && count == 1;
    write_text(&out, is_bare ? " -> " : results ? " -> (" : "(");
    for (uint32_t i = 0; i < count && i <= MOST_TYPES; i++) {
      write_text(&out, i ? ", " : "");
      write_text(&out, i == MOST_TYPES ? "..."
                                       : type_text(ctx, results ? op->results[i].type
                                                                : op_operand_type(op, i)));
    }
    write_text(&out, is_bare ? "" : ")");
  }
  return writer_result(&out).data;
}

static bool is_movable(const Op *op) {
  if (!op_has(op, OP_PURE | OP_STRUCTURED | OP_RETURN_LIKE))
    return false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return false;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_buffer(op->results[i].type))
      return false;
  return true;
}

static Extent extent_of(const Names *names, Str text) {
  uint32_t start = (uint32_t)(text.data - names->lines->text.data);
  return (Extent){start, start + (uint32_t)text.length};
}

void names_add_ops(Names *names, Context *ctx, const TextIndex *index) {
  add_described_kinds(names, ctx);
  PtrMap first_ops = {0}; // By block. The place of that op is the block's number.
  for (uint32_t i = 0; i < index->ops.count; i++) {
    guard_poll(&ctx->guard);
    const OpExtent *found = &index->ops.items[i];
    void **first = ptr_map_slot(&ctx->scratch, &first_ops, found->block);
    *first = *first ? *first : (void *)found;
    PlacedOp op = {extent_of(names, found->text), extent_of(names, found->name),
                   .block = extent_of(names, ((const OpExtent *)*first)->text).start,
                   .is_stepped_over = found->is_stepped_over};
    if (found->op) {
      op.kind = kind_named(names, found->op->info->name, found->op->info->row);
      op.type = names->is_detailed ? type_of(names, ctx, found->op) : NULL;
      op.is_movable = is_movable(found->op);
    } else if (found->is_stepped_over) {
      op.kind = kind_named(names, found->name, NULL);
    }
    VEC_PUSH(names->arena, &names->ops, op);
  }
}

const PlacedOp *op_named_at(const Names *names, uint32_t offset) {
  for (uint32_t i = 0; i < names->ops.count; i++)
    if (names->ops.items[i].name.start <= offset && offset <= names->ops.items[i].name.end)
      return &names->ops.items[i];
  return NULL;
}
