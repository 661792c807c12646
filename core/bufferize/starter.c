#include "core/bufferize/starter.h"

#include "core/ir/signature_parts.h"
#include "core/support/writer.h"

#include <ctype.h>

// Such a name needs no escapes.
static bool is_plain(Str name) {
  for (size_t i = 0; i < name.length; i++)
    if (!isalnum((unsigned char)name.data[i]) && name.data[i] != '_' && name.data[i] != '.')
      return false;
  return name.length && !isdigit((unsigned char)name.data[0]);
}

// `roles` goes to the tensors. Too many for a row become one group.
static void write_groups(Writer *out, const char *noun, Types types, const char *roles) {
  bool is_one = types.count > MAX_PARTS;
  write_str(out, str_format(out->arena, ", \"%ss\": [", noun));
  for (uint32_t i = 0; i < (is_one ? 1 : types.count); i++)
    write_str(out, str_format(out->arena, "%s{\"name\": \"%s%u\"%s%s}", i ? ", " : "", noun, i,
                              is_one ? ", \"count\": \"variadic\"" : "",
                              is_one || type_is_tensor_like(types.items[i]) ? roles : ""));
  write_char(out, ']');
}

static void write_properties(Writer *out, const Attr *properties) {
  write_text(out, ", \"properties\": {");
  for (uint32_t i = 0, written = 0; i < properties->count; i++) {
    Str name = properties->entries[i].name;
    if (is_plain(name) && !str_is(name, SEGMENT_SIZES))
      write_str(
          out, str_format(out->arena, "%s\"%.*s\": \"any\"", written++ ? ", " : "", STR_ARG(name)));
  }
  write_char(out, '}');
}

// An unknown op at the end of a block is taken for a terminator.
static bool lacks_terminator(const Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Block *body = op_body(op, i);
    if (body && !(body->last && op_has(body->last, OP_TERMINATOR | OP_UNKNOWN)))
      return true;
  }
  return false;
}

const char *starter_description(Context *ctx, const Op *op) {
  Str rest = op->info->name, prefix = str_split(&rest, '.');
  const Dialect *dialect = dialect_named(ctx, prefix);
  if (!op_has(op, OP_UNKNOWN) || op->successor_count || !is_plain(op->info->name) ||
      !prefix.length || !rest.length || (dialect && !dialect->is_open))
    return NULL;
  Writer out = {&ctx->scratch};
  write_str(&out, str_format(out.arena,
                             "{\"version\": 1, \"dialect\": \"%.*s\", \"ops\": [{\"name\": \"%s\"",
                             STR_ARG(prefix), op->info->name.data));
  write_groups(&out, "operand", op_operand_types(ctx, op), ", \"reads\": true, \"writes\": false");
  write_groups(&out, "result", op_result_types(ctx, op), ", \"buffer\": \"new\"");
  if (attr_is(op->properties, ATTR_DICT))
    write_properties(&out, op->properties);
  if (op->region_count)
    write_text(&out, ", \"regions\": [{\"name\": \"regions\", \"count\": \"variadic\"}]");
  if (lacks_terminator(op))
    write_text(&out, ", \"terminator\": false");
  write_text(&out, "}]}");
  return writer_result(&out).data;
}
