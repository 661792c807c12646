#include "core/passes/kernels/functions.h"

Op *build_private_function(Context *ctx, Block *body, Op *neighbour, Loc loc) {
  Builder builder = {ctx, neighbour->block, neighbour, loc};
  OpState state;
  build_begin(&builder, &state, "func.func");
  state_add_body(&state, body);
  return build_end(&builder, &state);
}

void finish_private_function(SymbolTables *tables, Op *function, const char *stem) {
  Context *ctx = tables->ctx;
  const Block *body = op_body(function, 0);
  const Type *type =
      type_function(ctx, block_argument_types(ctx, body), op_operand_types(ctx, body->last));
  Str name = symbol_unused_name(tables, op_parent(function), str(stem));
  op_set_property(ctx, function, "sym_name", attr_string(ctx, name));
  op_set_property(ctx, function, "function_type", attr_type(ctx, type));
  op_set_property(ctx, function, "sym_visibility", attr_string(ctx, str("private")));
  op_set_attribute(ctx, function, KERNEL_ATTRIBUTE, attr_unit(ctx));
  // MLIR's inliner heeds the first of these, and LLVM's only the second.
  op_set_property(ctx, function, "no_inline", attr_unit(ctx));
  const Attr *noinline = attr_string(ctx, str("noinline"));
  op_set_attribute(ctx, function, "passthrough", attr_array(ctx, &noinline, 1));
  // Being private does not keep a symbol out of the object file, where two models would clash.
  op_set_attribute(ctx, function, "llvm.linkage",
                   attr_dialect(ctx, "llvm.linkage", str("internal")));
  symbol_add(tables, function);
}
