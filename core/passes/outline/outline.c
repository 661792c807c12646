#include "core/passes/outline/outline.h"

#include "core/ir/walk.h"

void outline_add_input(Outline *outline, Value *input, const Type *type, Loc loc) {
  Context *ctx = outline->ctx;
  VEC_PUSH(&ctx->scratch, &outline->inputs, input);
  *ptr_map_slot(&ctx->scratch, &outline->mapping, input) =
      block_add_argument(ctx, outline->body, type, loc);
}

void outline_clone(Outline *outline, const Op *op) {
  op_insert(outline->body, NULL, op_clone(outline->ctx, op, &outline->mapping));
}

void outline_move(Outline *outline, Op *op) {
  op_move(outline->body, NULL, op);
  WALK_OPS (nested, outline->ctx, op)
    for (uint32_t i = 0; i < nested->operand_count; i++) {
      Value *replacement = ptr_map_get(&outline->mapping, op_operand(nested, i));
      if (replacement)
        use_set(&nested->operands[i], replacement);
    }
}

Outlined outline_finish(const Outline *outline, Builder *caller, Op *neighbour) {
  ValueVec outputs = outline->outputs;
  OpState state;
  build_begin(caller, &state, "func.call");
  state_add_group(&state, outline->inputs.items, outline->inputs.count);
  for (uint32_t i = 0; i < outputs.count; i++)
    state_add_result(&state, outputs.items[i]->type);
  Op *call = build_end(caller, &state);
  for (uint32_t i = 0; i < outputs.count; i++)
    value_replace_uses(outputs.items[i], &call->results[i]);

  Builder inside = {outline->ctx, outline->body, NULL, caller->loc};
  build_op(&inside, "func.return", outputs.items, outputs.count, NULL);
  Builder outside = {outline->ctx, neighbour->block, neighbour, caller->loc};
  build_begin(&outside, &state, "func.func");
  state_add_body(&state, outline->body);
  return (Outlined){build_end(&outside, &state), call};
}

void declare_outlined(SymbolTables *tables, Op *function, Str wanted) {
  Context *ctx = tables->ctx;
  const Block *body = op_body(function, 0);
  const Type *type =
      type_function(ctx, block_argument_types(ctx, body), op_operand_types(ctx, body->last));
  Str name = symbol_unused_name(tables, op_parent(function), wanted);
  op_set_property(ctx, function, "sym_name", attr_string(ctx, name));
  op_set_property(ctx, function, "function_type", attr_type(ctx, type));
  symbol_add(tables, function);
}

void set_callee(Context *ctx, Op *call, const Op *function) {
  op_set_property(ctx, call, "callee", attr_symbol(ctx, symbol_name(function)->text));
}
