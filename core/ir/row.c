#include "core/ir/row.h"

#include "core/ir/signature_parts.h"

static const OpRow unknown_row = {.name = "", .traits = OP_UNKNOWN};
static const OpRow unknown_constant_row = {.name = "", .traits = OP_UNKNOWN | OP_PURE};
static const Signature unknown_signature;

const Dialect *dialect_named(const Context *ctx, Str name) {
  for (const Dialect *const *dialect = ctx->dialects; dialect && *dialect; dialect++)
    if (str_is(name, (*dialect)->name))
      return *dialect;
  return NULL;
}

// These need no row, but taking them all for tasks would keep each buffer that a loop gives them.
static RegionTiming timing_of(Str name) {
  static const char joined[] =
      "gpu.launch omp.critical omp.distribute omp.loop omp.loop_nest omp.masked omp.master "
      "omp.ordered.region omp.section omp.sections omp.simd omp.single omp.wsloop";
  static const char *const names[] = {[TIMING_JOINED] = joined,
                                      [TIMING_JOINS_TASKS] = "omp.parallel omp.taskgroup omp.teams",
                                      [TIMING_LATER] = "omp.task",
                                      [TIMING_FUTURE] = "async.execute",
                                      [TIMING_TASK_WAIT] = "omp.barrier omp.taskwait"};
  for (RegionTiming timing = TIMING_JOINED; timing < COUNT_OF(names); timing++)
    if (str_is_among(name, names[timing]))
      return timing;
  return TIMING_UNKNOWN;
}

const OpInfo *op_info_of_row(Context *ctx, Str name, const OpRow *row) {
  OpInfo *info = ARENA_NEW(&ctx->arena, OpInfo);
  *info = (OpInfo){name, row,
                   row->traits & OP_UNKNOWN ? &unknown_signature : signature_compile(ctx, row),
                   .timing = timing_of(name)};
  ctx->marks |=
      info->signature->parts[ROLE_OPERAND].marks | info->signature->parts[ROLE_RESULT].marks;
  ctx->traits |= row->traits;
  return info;
}

// `name` lasts as long as the context.
static const OpInfo *make_info(Context *ctx, Str name) {
  Str rest = name;
  const Dialect *dialect = dialect_named(ctx, str_split(&rest, '.'));
  for (size_t i = 0; dialect && i < dialect->old_name_count; i++)
    if (str_is(name, dialect->old_names[i].old_name))
      return op_info(ctx, str(dialect->old_names[i].name));

  for (size_t i = 0; dialect && i < dialect->row_count; i++)
    if (str_is(name, dialect->rows[i].name))
      return op_info_of_row(ctx, name, &dialect->rows[i]);
  // Lowerings leave these behind unused, and count on a later pass to erase them.
  bool is_constant =
      str_is_among(name, "llvm.mlir.constant llvm.mlir.poison llvm.mlir.undef llvm.mlir.zero "
                         "shape.const_shape shape.const_size tosa.const tosa.const_shape");
  return op_info_of_row(ctx, name, is_constant ? &unknown_constant_row : &unknown_row);
}

const OpInfo *op_info(Context *ctx, Str name) {
  const OpInfo *info = str_map_get(&ctx->op_infos, name);
  if (!info) {
    Str key = str_copy(&ctx->arena, name);
    info = make_info(ctx, key);
    *str_map_slot(&ctx->arena, &ctx->op_infos, key) = (void *)info;
  }
  return info;
}
