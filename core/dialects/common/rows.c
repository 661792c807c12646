#include "core/dialects/common/rows.h"
#include "core/ir/spelling.h"

Str name_result_from_details(Context *ctx, const Op *op, uint32_t result) {
  (void)ctx;
  const char *const *names = op->info->row->details;
  return str(names[result]);
}

Str integer_constant_name(Context *ctx, const char *prefix, const Attr *integer) {
  if (type_is_signless(integer->type, 1))
    return str(integer->value ? "true" : "false");
  char buffer[48];
  Writer name = {.arena = &ctx->scratch, .data = buffer, .capacity = sizeof buffer};
  write_text(&name, prefix);
  if (integer->text.length)
    write_str(&name, integer->text);
  else
    write_int(&name, integer->value);
  if (integer->type->kind == TYPE_INTEGER) {
    write_char(&name, '_');
    spell_type(ctx, &name, integer->type);
  }
  return str_copy(&ctx->scratch, (Str){name.data, name.length});
}
