// By MLIR's contract a caller frees every result, so a function clones what it does not own. That
// changes the program where a caller could tell the clone from the original, and it cannot free
// what a function leaves in its caller's memory. Such a function gets a contract of its own. If
// code outside the module may call it, its body moves to a private function first:
//
//   func.func @tail(%m) { ...; return %view }
//
//   func.func private @tail_body(%m) { ...; return %view }      // for the calls in the module
//   func.func @tail(%m) { %v = call @tail_body(%m); return %v }  // goes on to clone %v
#include "core/passes/deallocation/deallocation.h"

#include "core/analysis/sharing.h"
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/edit.h"
#include "core/ir/references.h"
#include "core/ir/report.h"
#include "core/passes/canonicalize/canonicalize.h"
#include "core/passes/deallocation/hand_over.h"
#include "core/support/sweep.h"

typedef struct Planner {
  Deallocation *pass;
  Context *ctx;
  Op *module; // The outermost op.
  CallGroups groups;
  OpVec calls;          // Direct ones, from one of the functions to another.
  PtrMap lending_types; // Of the functions whose address is taken, and that clone a result.

  // Some function has a buffer that a clone could not stand for. It could reach any result.
  bool has_odd_buffers;
} Planner;

static void summarize_all(Deallocation *pass) {
  summarize_callees(&pass->summaries, pass->roots.items, pass->roots.count);
}

static Op *callee_of(Deallocation *pass, const Op *call) {
  return op_has(call, OP_CALL) ? call_callee(&pass->summaries.symbols, call) : NULL;
}

static Contract *add_function(Deallocation *pass, Op *function) {
  Arena *arena = &pass->ctx->arena;
  VEC_PUSH(arena, &pass->functions, function);
  return *ptr_map_slot(arena, &pass->contracts, function) = ARENA_NEW(arena, Contract);
}

static void find_functions(Planner *planner, Op *const *roots, uint32_t count) {
  Deallocation *pass = planner->pass;
  planner->groups = call_groups(&pass->summaries.symbols, roots, count);
  for (uint32_t g = 0; g < planner->groups.count; g++)
    for (uint32_t i = 0; i < planner->groups.items[g].count; i++) {
      Op *function = planner->groups.items[g].functions[i];
      if (op_body(function, 0))
        add_function(pass, function)->keeps_views =
            op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE);
    }
}

// No clone could have a layout that reaches below offset 0, for one.
static bool can_clone_results(Context *ctx, const Op *function) {
  Types results = function_type(function)->results;
  for (uint32_t i = 0; i < results.count; i++)
    if (type_is_memref(results.items[i]) && !buffer_type_can_be_allocated(ctx, results.items[i]))
      return false;
  return true;
}

// What a deallocated function returns without owning it, an earlier run chose not to clone.
static void find_given_contracts(const Deallocation *pass) {
  for (uint32_t i = 0; i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    Contract *contract = contract_of(pass, function);
    contract->keeps_views |=
        !is_called_from_outside(pass, function) &&
        (op_attribute(function, DEALLOCATED_ATTRIBUTE) || !can_clone_results(pass->ctx, function));
  }
}

static void note_unknown_caller(void *pass, const Op *user, Op *symbol) {
  (void)user;
  if (contract_of(pass, symbol))
    contract_of(pass, symbol)->is_addressed = true;
}

// A call from code that this pass leaves alone counts as an address that is taken: it keeps to
// MLIR's contract.
static void find_calls(Planner *planner) {
  Deallocation *pass = planner->pass;
  ReferenceSearch references = {{planner->ctx}, note_unknown_caller, pass};
  // Each function's graph would erase dead blocks later, with the calls that are listed here.
  SWEEP (i, &planner->ctx->guard, pass->functions) {
    ArenaMark mark = arena_mark(&planner->ctx->scratch);
    simplify_blocks(planner->ctx, pass->functions.items[i], false);
    arena_rewind(&planner->ctx->scratch, mark);
  }
  WALK_OPS (op, planner->ctx, planner->module) {
    Contract *contract = contract_of(
        pass, op_has(op, OP_CALL) ? callee_of(pass, op)
                                  : function_addressed_by(&pass->summaries.symbols, op));

    if (contract && op_has(op, OP_CALL) && contract_of(pass, unit_around(op))) {
      contract->call = op;
      VEC_PUSH(&planner->ctx->scratch, &planner->calls, op);
    } else if (contract) {
      contract->is_addressed = true;
    }
    if (op_has(op, OP_INDIRECT_CALL))
      *ptr_map_slot(&planner->ctx->arena, &pass->indirect_types, op_operand_type(op, 0)) = op;
    if (op_has(op, OP_UNKNOWN))
      find_references(&references, op, op);
  }
}

// What callers need

static void find_odd_buffers(Planner *planner, Op *function) {
  ArenaMark mark = arena_mark(&planner->ctx->scratch);
  BufferGraph *graph = graph_of_function(planner->pass, function);
  const Lifetimes *lifetimes = graph->all_origins & ORIGIN_STACK ? lifetimes_of(graph) : NULL;
  SWEEP (i, &planner->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    bool is_result = node->value && node->op;
    planner->has_odd_buffers |=
        node_may_be_unset(node) || (is_result && node_may_be_irregular(planner->ctx, node)) ||
        (is_result && lifetimes && node_outlives_its_scope(lifetimes, node));
  }
  arena_rewind(&planner->ctx->scratch, mark);
}

static bool demand_views(Planner *planner, BufferGraph *graph, const Op *call, const bool *shown,
                         Callers callers) {
  const Op *callee = callee_of(planner->pass, call);
  Contract *contract = contract_of(planner->pass, callee);
  const Summary *summary = summary_of_call(&planner->pass->summaries, call);
  bool changed = false;
  for (uint32_t i = 0; i < call->result_count; i++) {
    const ResultSummary *result = &summary->results[i];
    if (!type_is_buffer(call->results[i].type))
      continue;
    bool is_widened = node_is_widened(buffer_node(graph, &call->results[i]), callers);
    changed |= contract && add_flag(&contract->is_widened, is_widened);
    if (!(result->origins & ORIGIN_BORROWED))
      continue;
    changed |= contract && (is_widened || planner->has_odd_buffers) &&
               type_is_memref(call->results[i].type) && add_flag(&contract->keeps_views, true);
    if (!shown[call->results[i].id] || !result_may_share(result))
      continue;
    if (!callee && ptr_map_get(&planner->lending_types, op_operand_type(call, 0)))
      fail_op(planner->ctx, DIAG_BUFFERIZE, call,
              "may call a function that must clone result #%u, since its address is taken, but a "
              "clone would change a value here",
              i);
    if (contract && symbol_is_public(callee) && result->base.kind == TWIN_ARGUMENT)
      refuse_plain_dependence(graph, callee, &call->results[i],
                              op_operand(call, result->base.index));
    changed |= contract && add_flag(&contract->keeps_views, true);
  }
  return changed;
}

static bool needs_wrapper(const Deallocation *pass, const Op *function) {
  const Contract *contract = contract_of(pass, function);
  return contract->keeps_views && contract->call && is_called_from_outside(pass, function);
}

static bool pools_results(const Summary *summary) {
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    if (summary->results[i].is_pooled)
      return true;
  return false;
}

// Tells whether the function asks anything new of its callees.
static bool make_demands(Planner *planner, Op *function) {
  Deallocation *pass = planner->pass;
  ArenaMark mark = arena_mark(&planner->ctx->scratch);
  BufferGraph *graph = graph_of_function(pass, function);
  Contract *own = contract_of(pass, function);
  // Its wrapper will be one more caller.
  own->takes_pools |=
      needs_wrapper(pass, function) && pools_results(summary_of(&pass->summaries, function));
  Callers callers = {own->call || own->is_addressed, own->is_widened};
  const bool *shown = graph->calls.count ? find_shown_sharing(lifetimes_of(graph), callers) : NULL;
  bool changed = false;
  for (uint32_t i = 0; shown && i < graph->calls.count; i++)
    changed |= demand_views(planner, graph, graph->calls.items[i], shown, callers);
  for (uint32_t i = 0; i < graph->leftovers.count; i++) {
    Contract *callee = contract_of(pass, callee_of(pass, graph->leftovers.items[i]->op));
    if (callee && leftover_can_be_pooled(graph->leftovers.items[i], own)) {
      changed |= add_flag(&callee->takes_pools, true);
      callee->keeps_views = true;
    }
  }

  arena_rewind(&planner->ctx->scratch, mark);
  return changed;
}

// In a cycle of calls, what is asked of one function is granted by all that could.
static void spread_demands(const Deallocation *pass, const CallGroup *cycle) {
  Contract all = {0};
  for (int sweep = 0; sweep < 2; sweep++)
    for (uint32_t i = 0; i < cycle->count; i++) {
      Contract *contract = contract_of(pass, cycle->functions[i]);
      const Summary *summary = summary_of(&pass->summaries, cycle->functions[i]);
      contract->is_widened = all.is_widened |= contract->is_widened;
      all.takes_pools |= contract->takes_pools;
      contract->takes_pools |= all.takes_pools && summary->leftovers;
      contract->keeps_views |= contract->takes_pools;
    }
}

static void visit_callers_first(Planner *planner) {
  for (uint32_t g = planner->groups.count; g-- > 0;) {
    const CallGroup *group = &planner->groups.items[g];
    for (bool changed = op_body(group->functions[0], 0); changed;) {
      changed = false;
      if (group->is_cycle)
        spread_demands(planner->pass, group);
      for (uint32_t i = 0; i < group->count; i++)
        changed |= make_demands(planner, group->functions[i]) && group->is_cycle;
    }
  }
}

static bool returns_its_stack(Deallocation *pass, const Op *function) {
  const Summary *summary = summary_of(&pass->summaries, function);
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    if (summary->results[i].origins & ORIGIN_STACK)
      return contract_of(pass, function)->keeps_views;
  return false;
}

static void find_demands(Planner *planner) {
  Deallocation *pass = planner->pass;
  planner->has_odd_buffers = pass->has_stale;
  for (uint32_t i = 0; !planner->has_odd_buffers && i < pass->functions.count; i++)
    find_odd_buffers(planner, pass->functions.items[i]);
  visit_callers_first(planner);
  SWEEP (i, &planner->ctx->guard, pass->functions)
    if (add_flag(&planner->has_odd_buffers, returns_its_stack(pass, pass->functions.items[i])))
      visit_callers_first(planner);
}

// Signatures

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
  *add_function(pass, wrapper) =
      (Contract){.is_addressed = inner->is_addressed, .own_results = inner->own_results};
  inner->is_addressed = false;
  inner->own_results = NULL;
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

void redirect_call(Context *ctx, Op *call, const Op *callee) {
  op_set_property(ctx, call, "callee",
                  renamed(ctx, op_property(call, "callee"), symbol_name(callee)->text));
}

static void add_wrappers(Planner *planner) {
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

// Whether only a flag could tell a caller if it must free some result.
static bool may_or_may_not_own(const Summary *summary) {
  const Origins both = ORIGIN_HEAP | ORIGIN_BORROWED;
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    if ((summary->results[i].origins & both) == both && !summary->results[i].is_pooled)
      return true;
  return false;
}

// A tensor that became a buffer later would have no flag.
static bool can_return_flags(const Deallocation *pass, const Op *function) {
  return !is_called_from_outside(pass, function) && !type_returns_tensors(function_type(function));
}

static void return_flags(Planner *planner, bool to_all) {
  Deallocation *pass = planner->pass;
  Context *ctx = planner->ctx;
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Contract *contract = contract_of(pass, function);
    if (!can_return_flags(pass, function) || op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE) ||
        !(to_all ||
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

// As the functions will be.
static void summarize_contracts(Deallocation *pass, bool all_keep_views) {
  pass->summaries.cloning = pass->summaries.pooling = (PtrMap){0};
  for (uint32_t i = 0; i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    const Contract *contract = contract_of(pass, function);
    if (contract->takes_pools)
      *ptr_map_slot(&pass->ctx->arena, &pass->summaries.pooling, function) = function;

    if (!contract->keeps_views && !(all_keep_views && can_return_flags(pass, function)))
      *ptr_map_slot(&pass->ctx->arena, &pass->summaries.cloning, function) = function;
  }
  summarize_all(pass);
}

// A function's results depend on those of its callees, so each is summarized again before its
// callers are looked at.
static bool disown_all_results(const Planner *planner) {
  enum { EXACT_ROUNDS = 2 };
  Deallocation *pass = planner->pass;
  bool any = false;
  for (uint32_t g = 0; g < planner->groups.count; g++) {
    const CallGroup *group = &planner->groups.items[g];
    for (unsigned round = 0, changed = op_body(group->functions[0], 0) != NULL; changed; round++) {
      if (any && summary_of(&pass->summaries, group->functions[0]))
        summarize_group(&pass->summaries, group);
      changed = false;
      for (uint32_t i = 0; i < group->count; i++) {
        Op *function = group->functions[i];
        bool lacks_flags = type_returns_tensors(function_type(function)) &&
                           may_or_may_not_own(summary_of(&pass->summaries, function));
        changed |= disown_results(pass, function, lacks_flags || round > EXACT_ROUNDS);
      }
      any |= changed;
    }
  }
  if (any)
    summarize_all(pass);
  return any;
}

// A result that is only disowned has no other name, unless other code keeps it or that is another
// result.
static void note_lending_types(Planner *planner, bool are_disowned) {
  const Deallocation *pass = planner->pass;
  SWEEP (i, &planner->ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    const Summary *summary = summary_of(&pass->summaries, function);
    if (contract_of(pass, function)->is_addressed && lends_results(summary) &&
        (!are_disowned || summary->result_count > 1 ||
         (summary->results[0].fates & (FATES_UNSEEN | FATE_KEPT_BY_CALLER))))
      *ptr_map_slot(&planner->ctx->arena, &planner->lending_types, function_type(function)) =
          function;
  }
}

// It starts afresh, so it also serves after functions have been added.
static void survey_module(Planner *planner, bool returns_flags) {
  Deallocation *pass = planner->pass;
  pass->functions.count = planner->calls.count = 0;
  pass->contracts = pass->indirect_types = pass->summaries.by_function = (PtrMap){0};
  find_functions(planner, pass->roots.items, pass->roots.count);
  if (!pass->functions.count)
    return;
  for (planner->module = pass->roots.items[0]; op_parent(planner->module);)
    planner->module = op_parent(planner->module);
  // A function whose address is taken cannot gain flags, even if nothing calls it.
  if (returns_flags || (planner->ctx->traits & (OP_CALL | OP_INDIRECT_CALL | OP_UNKNOWN)))
    find_calls(planner);
  // Until it is known which functions will take pools, all may.
  pass->summaries.pooling = pass->contracts;
  summarize_all(pass);
}

// A call that becomes direct shows where the function values that it passes go. A copy of a
// function may part frees that had to stay or go together. Either can allow another round.
enum { MAX_ROUNDS = 4 };

// Tells whether any call has become direct.
static bool resolve_calls(Planner *planner, bool returns_flags) {
  unsigned round = 0;
  for (; round < MAX_ROUNDS && (planner->ctx->traits & OP_INDIRECT_CALL) &&
         resolve_indirect_calls(planner->pass, planner->module);
       round++)
    survey_module(planner, returns_flags);
  return round;
}

static void settle_frees(Planner *planner, bool returns_flags) {
  for (unsigned round = 0;; round++) {
    bool has_copied = false;
    bool has_erased = take_over_frees(planner->pass, round < MAX_ROUNDS ? &has_copied : NULL);
    if (!has_copied) {
      if (has_erased)
        summarize_all(planner->pass);
      return;
    }
    survey_module(planner, returns_flags);
  }
}

// Tells whether any result is disowned.
static bool settle_results(Planner *planner) {
  find_stale_arguments(planner->pass);
  find_own_results(planner->pass);
  note_lending_types(planner, false);
  bool any = disown_all_results(planner);
  note_lending_types(planner, true);
  return any;
}

void settle_contracts(Deallocation *pass, bool returns_flags) {
  Planner planner = {pass, pass->ctx};
  survey_module(&planner, returns_flags);
  if (!pass->functions.count)
    return;
  if (replace_poison(pass))
    summarize_all(pass);
  resolve_calls(&planner, returns_flags);
  if (move_returned_stack(pass))
    summarize_all(pass);
  settle_frees(&planner, returns_flags);
  // Disowned results need pools, which an indirect call could not pass, and which the program's
  // frees must not get in the way of. A ledger sees to that, and is made for the calls as they are.
  if (settle_results(&planner) && !pass->summaries.watched.count &&
      (resolve_calls(&planner, returns_flags) || pass->keeps_frees)) {
    settle_frees(&planner, returns_flags);
    settle_results(&planner);
  }

  bool has_demands = false, has_own_contracts = returns_flags;
  for (uint32_t i = 0; i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    const Summary *summary = summary_of(&pass->summaries, function);
    has_demands |= lends_results(summary) || (summary && summary->leftovers);
  }
  find_given_contracts(pass);
  if (has_demands)
    find_demands(&planner);
  for (uint32_t i = 0; i < pass->functions.count; i++)
    has_own_contracts |= contract_of(pass, pass->functions.items[i])->keeps_views;
  if (has_own_contracts)
    add_wrappers(&planner);
  if (has_demands || has_own_contracts)
    summarize_contracts(pass, returns_flags);
  if (has_own_contracts)
    return_flags(&planner, returns_flags);
  if (pass->summaries.pooling.count && has_demands) {
    pass_pools_to_calls(pass);
    pass->summaries.pooling = (PtrMap){0};
    summarize_all(pass);
  }
}
