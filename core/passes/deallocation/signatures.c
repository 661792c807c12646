// Gives functions the signatures that their contracts call for. If code outside the module may call
// one, its body moves to a private function first:
//
//   func.func @tail(%m) { ...; return %view }
//
//   func.func private @tail_body(%m) { ...; return %view }      // for the calls in the module
//   func.func @tail(%m) { %v = call @tail_body(%m); return %v }  // goes on to clone %v
#include "core/passes/deallocation/planner.h"

#include "core/ir/edit.h"
#include "core/ir/walk.h"
#include "core/support/sweep.h"

static void name_privately(Deallocation *pass, Op *function, Str wanted) {
  Context *ctx = pass->ctx;
  Str name = symbol_unused_name(&pass->summaries.symbols, op_parent(function), wanted);
  op_set_property(ctx, function, "sym_name", attr_string(ctx, name));
  op_set_property(ctx, function, "sym_visibility", attr_string(ctx, str("private")));
  op_set_attribute(ctx, function, "llvm.emit_c_interface", NULL);
  symbol_add(&pass->summaries.symbols, function);
}

// Roots all lie at one depth, so none holds a function at that depth. The last root stays last.
static void include_in_roots(Deallocation *pass, Op *function) {
  Op *last = VEC_LAST(&pass->roots);
  const Op *a = last, *b = function;
  for (; a && b; b = op_parent(b))
    a = op_parent(a);
  if (a || b)
    return;
  VEC_PUSH(&pass->ctx->arena, &pass->roots, function);
  if (pass->roots.count > 2) {
    VEC_LAST(&pass->roots) = last;
    pass->roots.items[pass->roots.count - 2] = function;
  }
}

void add_private_function(Deallocation *pass, Op *function, Str wanted) {
  name_privately(pass, function, wanted);
  include_in_roots(pass, function);
}

// The function keeps its body under a new name, and a new one takes its place. Gives its call.
static Op *add_wrapper(Deallocation *pass, Op *function) {
  Context *ctx = pass->ctx;
  const Type *type = function_type(function);
  Block *body = block_new(ctx);
  Builder builder = {ctx, body, NULL, function->loc};
  Op *exit = op_body(function, 0)->last;
  FOR_EACH_BLOCK (block, function->regions[0])
    exit = op_has(block->last, OP_RETURN_LIKE) ? block->last : exit;
  Str name = symbol_unused_name(
      &pass->summaries.symbols, op_parent(function),
      str_format(&ctx->scratch, "%.*s_body", STR_ARG(symbol_name(function)->text)));

  OpState state;
  state_init(&state, ctx, contract_of(pass, function)->call->info, function->loc);
  state_set_all(&state, contract_of(pass, function)->call->properties);

  state_set(&state, "callee", attr_symbol(ctx, name));
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    state_extend_group(&state, block_add_argument(ctx, body, type->inputs.items[i], function->loc));
  for (uint32_t i = 0; i < type->results.count; i++)
    state_add_result(&state, type->results.items[i]);
  Op *call = build_end(&builder, &state);
  state_init(&state, ctx, exit->info, function->loc);
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < call->result_count; i++)
    state_extend_group(&state, &call->results[i]);
  build_end(&builder, &state);

  state_init(&state, ctx, function->info, function->loc);
  state_set_all(&state, function->properties);
  state_set_all(&state, function->attributes);
  state_add_body(&state, body);
  builder = builder_after(ctx, function);
  Op *wrapper = build_end(&builder, &state);

  symbol_remove(&pass->summaries.symbols, function);
  name_privately(pass, function, name);
  symbol_add(&pass->summaries.symbols, wrapper);
  include_in_roots(pass, wrapper);
  Contract *inner = contract_of(pass, function);
  add_function(pass, wrapper)->is_addressed = inner->is_addressed;
  inner->is_addressed = false;
  void **own_results = ptr_map_slot(&ctx->arena, &pass->own_results, function),
       *moved = *own_results;
  *own_results = NULL;
  *ptr_map_slot(&ctx->arena, &pass->own_results, wrapper) = moved;
  return call;
}

// The reference with another last name.
static const Attr *renamed(Context *ctx, const Attr *reference, Str name) {
  if (!reference->count)
    return attr_symbol(ctx, name);
  const Attr **path =
      arena_copy(&ctx->scratch, reference->items, reference->count * sizeof(Attr *));
  path[reference->count - 1] = attr_symbol(ctx, name);
  Attr changed = *reference;
  changed.items = path;
  return attr_intern(ctx, &changed);
}

// The callee is in the symbol table of the one that it replaces.
static void redirect_call(Context *ctx, Op *call, const Op *callee) {
  op_set_property(ctx, call, "callee",
                  renamed(ctx, op_property(call, "callee"), symbol_name(callee)->text));
}

static PtrMap find_reached(Deallocation *pass, OpVec pending, const PtrMap *passing) {
  Arena *scratch = &pass->ctx->scratch;
  PtrMap reached = {0};
  while (pending.count) {
    Op *function = VEC_POP(&pending);
    if (ptr_map_get(&reached, function))
      continue;
    *ptr_map_slot(scratch, &reached, function) = function;
    WALK_OPS (op, pass->ctx, function)
      if (ptr_map_get(passing, op))
        VEC_PUSH(scratch, &pending, callee_of(pass, op));
  }
  return reached;
}

bool call_copies(Deallocation *pass, OpVec open, const PtrMap *passing, const char *suffix) {
  Context *ctx = pass->ctx;
  PtrMap originals = find_reached(pass, open, passing);
  PtrMap copies = {0};
  // Each copy joins the list, so that its own calls are visited too.
  for (uint32_t i = 0; originals.count && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    WALK_OPS (op, ctx, function) {
      Op *callee = callee_of(pass, op);
      if (!callee || !ptr_map_get(&originals, callee) ||
          (ptr_map_get(&originals, function) && ptr_map_get(passing, op)))
        continue;
      void **copy = ptr_map_slot(&ctx->scratch, &copies, callee);
      if (!*copy) {
        *copy = op_clone(ctx, callee, &(PtrMap){0});
        op_insert(callee->block, callee->next, *copy);
        add_private_function(
            pass, *copy,
            str_format(&ctx->scratch, "%.*s_%s", STR_ARG(symbol_name(callee)->text), suffix));
        VEC_PUSH(&ctx->arena, &pass->functions, *copy);
      }
      redirect_call(ctx, op, *copy);
    }
  }
  return copies.count;
}

void add_wrappers(Planner *planner) {
  Deallocation *pass = planner->pass;
  Op **callees = ARENA_ARRAY(&planner->ctx->scratch, Op *, planner->calls.count);
  uint32_t call_count = planner->calls.count;
  for (uint32_t i = 0; i < call_count; i++)
    callees[i] = callee_of(pass, planner->calls.items[i]);
  for (uint32_t i = 0, count = pass->functions.count; i < count; i++) {
    Op *function = pass->functions.items[i];
    if (needs_wrapper(pass, function)) {
      Op *call = add_wrapper(pass, function);
      VEC_PUSH(&planner->ctx->scratch, &planner->calls, call);
    }
  }
  for (uint32_t i = 0; i < call_count; i++)
    if (contract_of(pass, callees[i])->keeps_views)
      redirect_call(planner->ctx, planner->calls.items[i], callees[i]);
}

// Adds a flag to the results for each buffer among them, on a function or a call of it.
static Types add_flag_types(Context *ctx, Op *op, Types results) {
  TypeVec flags = {0};
  for (uint32_t i = 0; i < results.count; i++)
    if (type_is_buffer(results.items[i]))
      VEC_PUSH(&ctx->scratch, &flags, type_integer(ctx, 1));
  signature_append(ctx, op, SIGNATURE_RESULTS, TYPES_OF(flags), NULL);
  return TYPES_OF(flags);
}

bool may_or_may_not_own(const Summary *summary) {
  const Origins both = ORIGIN_HEAP | ORIGIN_BORROWED;
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    if ((summary->results[i].origins & both) == both && !summary->results[i].is_pooled)
      return true;
  return false;
}

// A tensor that became a buffer later would have no flag.
bool can_return_flags(const Deallocation *pass, const Op *function) {
  return !is_called_from_outside(pass, function) && !type_returns_tensors(function_type(function));
}

void return_flags(Planner *planner) {
  Deallocation *pass = planner->pass;
  Context *ctx = planner->ctx;
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Contract *contract = contract_of(pass, function);
    if (!can_return_flags(pass, function) || op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE) ||
        !(planner->all_return_flags ||
          (contract->keeps_views && may_or_may_not_own(summary_of(&pass->summaries, function)))) ||
        !add_flag_types(ctx, function, function_type(function)->results).count)
      continue;
    contract->gains_flags = contract->keeps_views = true;
    op_set_attribute(ctx, function, RETURNS_OWNERSHIP_ATTRIBUTE, attr_unit(ctx));
  }
  SWEEP (i, &ctx->guard, planner->calls) {
    Op *call = planner->calls.items[i];
    if (contract_of(pass, callee_of(pass, call))->gains_flags)
      op_append_results(ctx, call, add_flag_types(ctx, call, op_result_types(ctx, call)));
  }
}
