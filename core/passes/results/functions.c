// Collects functions and their users, and takes results out of signatures and calls.
#include "core/passes/results/functions.h"

#include "core/buffers/emit.h"
#include "core/ir/layout.h"
#include "core/ir/references.h"

static void add_function(Functions *functions, Op *op) {
  Arena *arena = &functions->ctx->scratch;
  const Type *type = function_type(op);
  Function *function = ARENA_NEW(arena, Function);
  *function = (Function){op, type, .results = ARENA_ARRAY(arena, Result, type->results.count)};
  FOR_EACH_BLOCK (block, op->regions[0]) {
    guard_poll(arena->guard);
    if (block->last && op_has(block->last, OP_RETURN_LIKE) &&
        block->last->operand_count == type->results.count)
      VEC_PUSH(arena, &function->returns, block->last);
  }
  VEC_PUSH(arena, &functions->all, function);
  *ptr_map_slot(arena, &functions->by_op, op) = function;
}

static void note_reference(void *data, const Op *user, Op *symbol) {
  Function *function = function_of(data, symbol);
  if (function && !function->other_user)
    function->other_user = user;
}

// An attribute that a known op merely carries says nothing of how a function is called.
static void find_users(Functions *functions, Op *root) {
  Context *ctx = functions->ctx;
  ReferenceSearch search = {{ctx}, note_reference, functions};
  WALK_OPS (op, ctx, root) {
    const Op *callee = op_has(op, OP_CALL) ? call_callee(&functions->summaries.symbols, op) : NULL;
    Function *function = callee ? function_of(functions, callee) : NULL;
    if (function) {
      VEC_PUSH(&ctx->scratch, &function->calls, op);
      VEC_PUSH(&ctx->scratch, &functions->calls, op);
      *ptr_map_slot(&ctx->scratch, &functions->by_op, op) = function;
    } else if (op_has(op, OP_UNKNOWN) || (op->properties && !op_has(op, OP_SYMBOL))) {
      find_references(&search, op, op);
    }
  }
}

static bool can_stand_for(Context *ctx, const Type *from, const Type *to) {
  return from == to ||
         (type_is_memref(from) && type_is_memref(to) && memref_cast_is_legal(ctx, from, to));
}

static void find_twins(Context *ctx, const Function *function) {
  for (uint32_t i = 0; i < function->summary->result_count; i++) {
    const ResultSummary *summary = &function->summary->results[i];
    Types others =
        summary->same.kind == TWIN_ARGUMENT ? function->type->inputs : function->type->results;
    if (summary->same.kind != TWIN_NONE &&
        can_stand_for(ctx, others.items[summary->same.index], function->type->results.items[i]))
      function->results[i].twin = summary->same;
    else if (summary->group != (int32_t)i)
      function->results[i].shares_with_result =
          function->results[summary->group].shares_with_result = true;
  }
}

bool functions_collect(Functions *functions, Context *ctx, Op *root, IsCandidate *is_candidate,
                       const void *options) {
  *functions = (Functions){ctx, summaries_new(ctx)};
  WALK_OPS (op, ctx, root)
    if (op_has(op, OP_FUNCTION))
      add_function(functions, op);
  bool has_work = false;
  for (uint32_t i = 0; !has_work && i < functions->all.count; i++)
    has_work = type_returns_buffers(functions->all.items[i]->type) &&
               is_candidate(ctx, functions->all.items[i]->op, options);
  if (!has_work)
    return false;
  find_users(functions, root);
  functions->groups = call_groups(&functions->summaries.symbols, &root, 1);
  summarize_callees(&functions->summaries, &root, 1);
  for (uint32_t i = 0; i < functions->all.count; i++) {
    Function *function = functions->all.items[i];
    if (!op_body(function->op, 0) || !type_returns_buffers(function->type))
      continue;
    if (!summary_of(&functions->summaries, function->op))
      summarize_group(&functions->summaries, &(CallGroup){&function->op, 1});
    function->summary = summary_of(&functions->summaries, function->op);
    find_twins(ctx, function);
  }
  return true;
}

// Calls

// A call's attributes are not verified, so the list may be short.
static const Attr *attrs_at(Context *ctx, const Attr *list, uint32_t index) {
  return list && index < list->count ? list->items[index] : attr_dict(ctx, NULL, 0);
}

static void set_attrs(Context *ctx, Op *op, const char *name, const AttrVec *dicts) {
  bool any = false;
  for (uint32_t i = 0; i < dicts->count; i++)
    any |= dicts->items[i]->count > 0;
  op_set_property(ctx, op, name, any ? attr_array(ctx, dicts->items, dicts->count) : NULL);
}

// Of a function or a call.
static void move_attrs(Context *ctx, Op *op, const Function *function, bool to_arguments,
                       const char *mark) {
  const Attr *old_arguments = op_property(op, "arg_attrs");
  const Attr *old_results = op_property(op, "res_attrs");
  if (!old_arguments && !old_results && !mark)
    return;
  AttrVec arguments = {0}, results = {0};
  for (uint32_t i = 0; i < function->type->inputs.count; i++)
    VEC_PUSH(&ctx->scratch, &arguments, attrs_at(ctx, old_arguments, i));
  for (uint32_t i = 0; i < function->type->results.count; i++) {
    const Attr *dict = attrs_at(ctx, old_results, i);
    if (!function->results[i].is_removed)
      VEC_PUSH(&ctx->scratch, &results, dict);
    else if (to_arguments)
      VEC_PUSH(&ctx->scratch, &arguments,
               mark ? dict_with(ctx, dict, str(mark), attr_unit(ctx)) : dict);
  }
  set_attrs(ctx, op, "arg_attrs", &arguments);
  set_attrs(ctx, op, "res_attrs", &results);
}

static Op *build_call(Builder *builder, const Op *call, const Function *callee,
                      Value *const *buffers) {
  OpState state;
  state_init(&state, builder->ctx, call->info, call->loc);
  state_add_operands_of(&state, call, (Span){0, call->operand_count});
  for (uint32_t i = 0; i < call->result_count; i++) {
    if (buffers && buffers[i])
      state_extend_group(&state, buffers[i]);
    if (!callee->results[i].is_removed)
      state_add_result(&state, call->results[i].type);
  }
  state_set_all(&state, call->properties);
  Op *built = build_end(builder, &state);
  built->attributes = call->attributes;
  move_attrs(builder->ctx, built, callee, buffers != NULL, NULL);
  return built;
}

Op *remove_call_results(Functions *functions, Op *call, Value *const *buffers) {
  Context *ctx = functions->ctx;
  guard_poll(&ctx->guard);
  const Function *callee = function_of(functions, call);
  Builder builder = builder_before(ctx, call);
  Op *built = build_call(&builder, call, callee, buffers);
  for (uint32_t i = 0, kept = 0; i < call->result_count; i++) {
    const Result *result = &callee->results[i];
    Value *old = &call->results[i], *value = buffers ? buffers[i] : NULL;
    if (!result->is_removed)
      value = &built->results[kept++];
    else if (result->twin.kind == TWIN_ARGUMENT)
      value = op_operand(call, result->twin.index);
    else if (result->twin.kind == TWIN_RESULT)
      value = emit_cast(&builder,
                        ptr_map_get(&functions->replacements, &call->results[result->twin.index]),
                        call->results[result->twin.index].type);
    *ptr_map_slot(&ctx->scratch, &functions->replacements, old) = value;
    if (old->uses)
      value_replace_uses(old, emit_cast(&builder, value, old->type));
  }
  op_erase(call);
  return built;
}

// Functions

void remove_function_results(Context *ctx, const Function *function, bool to_arguments,
                             const char *mark) {
  const Type *type = function->type;
  TypeVec inputs = {0}, results = {0};
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, type->results.count);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    VEC_PUSH(&ctx->scratch, &inputs, type->inputs.items[i]);
  for (uint32_t i = 0; i < type->results.count; i++) {
    dropped[i] = function->results[i].is_removed;
    if (!dropped[i])
      VEC_PUSH(&ctx->scratch, &results, type->results.items[i]);
    else if (to_arguments)
      VEC_PUSH(&ctx->scratch, &inputs, type->results.items[i]);
  }
  op_set_property(ctx, function->op, "function_type",
                  attr_type(ctx, type_function(ctx, TYPES_OF(inputs), TYPES_OF(results))));
  move_attrs(ctx, function->op, function, to_arguments, mark);

  for (uint32_t r = 0; r < function->returns.count; r++)
    op_drop_operands(ctx, function->returns.items[r], dropped);
}
