#include "core/syntax/admission.h"

#include "core/ir/report.h"

// What `mlir-opt --show-dialects` lists, less its dialects for tests.
static const char *const mlir_dialects[] = {"acc",
                                            "affine",
                                            "amdgpu",
                                            "amx",
                                            "arith",
                                            "arm_neon",
                                            "arm_sme",
                                            "arm_sve",
                                            "async",
                                            "bufferization",
                                            "builtin",
                                            "cf",
                                            "complex",
                                            "dlti",
                                            "emitc",
                                            "func",
                                            "gpu",
                                            "index",
                                            "irdl",
                                            "linalg",
                                            "llvm",
                                            "math",
                                            "memref",
                                            "ml_program",
                                            "mpi",
                                            "nvgpu",
                                            "nvvm",
                                            "omp",
                                            "pdl",
                                            "pdl_interp",
                                            "ptr",
                                            "quant",
                                            "rocdl",
                                            "scf",
                                            "shape",
                                            "shard",
                                            "smt",
                                            "sparse_tensor",
                                            "spirv",
                                            "tensor",
                                            "test",
                                            "test_dyn",
                                            "test_irdl_to_cpp",
                                            "tosa",
                                            "transform",
                                            "ub",
                                            "vector",
                                            "wasmssa",
                                            "x86vector",
                                            "xegpu",
                                            "xevm"};

enum { CLOSE_DISTANCE = 2, LONGEST_NAME_SHOWN = 100 };

static Str dialect_prefix(Str name) {
  size_t length = 0;
  while (length < name.length && name.data[length] != '.' && name.data[length] != '<')
    length++;
  return (Str){name.data, length};
}

static bool is_mlir_dialect(Str dialect) {
  for (size_t i = 0; i < COUNT_OF(mlir_dialects); i++)
    if (dialect.length && dialect.data[0] == mlir_dialects[i][0] &&
        str_is(dialect, mlir_dialects[i]))
      return true;
  return false;
}

bool dialect_is_registered(const Context *ctx, Str name) {
  Str dialect = dialect_prefix(name);
  return is_mlir_dialect(dialect) || dialect_named(ctx, dialect) != NULL;
}

bool op_may_be_known_elsewhere(const Op *op) {
  Str dialect = dialect_prefix(op->info->name);
  return op_has(op, OP_UNKNOWN) &&
         (!is_mlir_dialect(dialect) || str_is_among(dialect, "linalg shape sparse_tensor test"));
}

bool memref_admits_element(const Type *element) {
  Str text = element->text;
  return element->kind != TYPE_DIALECT || !is_mlir_dialect(dialect_prefix(text)) ||
         str_starts_with(text, "ptr.ptr<") || str_is(text, "llvm.ppc_fp128") ||
         str_starts_with(text, "test.");
}

const char *op_name_suggestion(Context *ctx, Str name) {
  if (name.length > LONGEST_NAME_SHOWN)
    return "";
  Nearest nearest = {.word = name};
  for (const Dialect *const *dialect = ctx->dialects; *dialect; dialect++)
    for (size_t i = 0; i < (*dialect)->row_count; i++)
      nearest_offer(&nearest, (*dialect)->rows[i].name);
  bool has_no_rows = !dialect_named(ctx, dialect_prefix(name));
  return has_no_rows && nearest.distance > CLOSE_DISTANCE
             ? ""
             : nearest_hint(&ctx->scratch, &nearest, "");
}

bool op_name_is_admitted(const Context *ctx, Str name) {
  const Dialect *dialect = dialect_named(ctx, dialect_prefix(name));
  for (size_t i = 0; dialect && i < dialect->row_count; i++)
    if (str_is(name, dialect->rows[i].name))
      return true;
  return ctx->allow_unregistered || (dialect ? dialect->is_open : dialect_is_registered(ctx, name));
}

void admit_op(Context *ctx, const OpInfo *info, Loc loc) {
  if (!(info->row->traits & OP_UNKNOWN))
    return;
  Str name = info->name, dialect = dialect_prefix(name);
  if (!name.length || memchr(name.data, '\0', name.length))
    fail_at(ctx, DIAG_SYNTAX, loc, "an op's name cannot be empty or hold a NUL");
  if (op_name_is_admitted(ctx, name))
    return;
  if (dialect_named(ctx, dialect))
    fail_at(ctx, DIAG_UNKNOWN_OP, loc, "dialect '%.*s' has no op '%s'%s", STR_ARG(dialect),
            name.data, op_name_suggestion(ctx, name));
  fail_at(ctx, DIAG_UNKNOWN_OP, loc,
          "op '%s' is of an unregistered dialect, which needs --allow-unregistered-dialect "
          "or a --fallback tool%s",
          name.data, op_name_suggestion(ctx, name));
}

void admit_dialect_text(Context *ctx, char sigil, Str text, Loc loc) {
  if (!ctx->allow_unregistered && !dialect_is_registered(ctx, text))
    fail_at(ctx, DIAG_SYNTAX, loc,
            "%s '%c%.*s' is of an unregistered dialect, which needs --allow-unregistered-dialect "
            "or a --fallback tool",
            sigil == '!' ? "type" : "attribute", sigil, STR_ARG(dialect_prefix(text)));
}
