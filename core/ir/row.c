#include "core/ir/row.h"

#include "core/ir/signature_parts.h"

static const OpRow unknown_row = {.name = "", .traits = OP_UNKNOWN};
static const Signature unknown_signature;

const Dialect *dialect_named(const Context *ctx, Str name) {
  for (const Dialect *const *dialect = ctx->dialects; dialect && *dialect; dialect++)
    if (str_is(name, (*dialect)->name))
      return *dialect;
  return NULL;
}

static OpInfo *find_or_make_info(Context *ctx, Str name);

// `name` lasts as long as the context.
static OpInfo *make_info(Context *ctx, Str name) {
  Str rest = name;
  const Dialect *dialect = dialect_named(ctx, str_split(&rest, '.'));
  for (size_t i = 0; dialect && i < dialect->old_name_count; i++)
    if (str_is(name, dialect->old_names[i].old_name))
      return find_or_make_info(ctx, str(dialect->old_names[i].name));

  OpInfo *info = ARENA_NEW(&ctx->arena, OpInfo);
  *info = (OpInfo){name, &unknown_row, &unknown_signature};
  for (size_t i = 0; dialect && i < dialect->row_count; i++) {
    if (str_is(name, dialect->rows[i].name)) {
      info->row = &dialect->rows[i];
      info->signature = signature_compile(ctx, info->row);
      ctx->marks |=
          info->signature->parts[ROLE_OPERAND].marks | info->signature->parts[ROLE_RESULT].marks;
      break;
    }
  }
  ctx->traits |= info->row->traits;
  return info;
}

static OpInfo *find_or_make_info(Context *ctx, Str name) {
  OpInfo *info = str_map_get(&ctx->op_infos, name);
  if (!info) {
    Str key = str_copy(&ctx->arena, name);
    info = make_info(ctx, key);
    *str_map_slot(&ctx->arena, &ctx->op_infos, key) = info;
  }
  return info;
}

const OpInfo *op_info(Context *ctx, Str name) {
  return find_or_make_info(ctx, name);
}
