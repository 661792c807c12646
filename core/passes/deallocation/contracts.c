// By MLIR's contract a caller frees every result, so a function clones what it does not own. That
// changes the program where a caller could tell the clone from the original, and it cannot free
// what a function leaves in its caller's memory. Such a function gets a contract of its own.
#include "core/passes/deallocation/planner.h"

#include "core/buffers/buffer_type.h"
#include "core/ir/references.h"
#include "core/passes/canonicalize/canonicalize.h"
#include "core/passes/deallocation/hand_over.h"
#include "core/support/sweep.h"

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
        (function_is_deallocated(function) || !can_clone_results(pass->ctx, function));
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
    if (op_may_name_callback(op))
      find_references(&references, op, op);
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
static void survey_module(Planner *planner) {
  Deallocation *pass = planner->pass;
  pass->functions.count = planner->calls.count = 0;
  pass->contracts = pass->indirect_types = pass->summaries.by_function = (PtrMap){0};
  find_functions(planner, pass->roots.items, pass->roots.count);
  if (!pass->functions.count)
    return;
  for (planner->module = pass->roots.items[0]; op_parent(planner->module);)
    planner->module = op_parent(planner->module);
  // Even with no call, one function may give out the address of another.
  if (planner->all_return_flags || pass->functions.count > 1 ||
      (planner->ctx->traits & (OP_CALL | OP_INDIRECT_CALL | OP_UNKNOWN)))
    find_calls(planner);
  // Until it is known which functions will take pools, all may.
  pass->summaries.pooling = pass->contracts;
  summarize_all(pass);
}

// A call that becomes direct shows where the function values that it passes go. A copy of a
// function may part frees that had to stay or go together. Either can allow another round.
enum { MAX_ROUNDS = 4 };

// Tells whether anything has changed. Each level of calls may need a round for copies too.
static bool resolve_calls(Planner *planner) {
  unsigned round = 0;
  for (; round < 2 * MAX_ROUNDS && (planner->ctx->traits & OP_INDIRECT_CALL) &&
         resolve_indirect_calls(planner->pass, planner->module);
       round++)
    survey_module(planner);
  return round;
}

static void settle_frees(Planner *planner) {
  if (forget_watched(planner->pass))
    summarize_all(planner->pass);
  TakeoverStep step = take_over_frees(planner->pass, true);
  for (unsigned round = 1; step == TAKEOVER_COPIED; round++) {
    survey_module(planner);
    step = take_over_frees(planner->pass, round < MAX_ROUNDS);
  }
  if (step == TAKEOVER_SETTLED)
    summarize_all(planner->pass);
}

// Watched and disowned buffers need pools, which an indirect call could not pass. The program's
// frees may be given a disowned one too, and a ledger sees to that if there is one.
static void settle_owners(Planner *planner) {
  Deallocation *pass = planner->pass;
  settle_frees(planner);
  find_own_results(pass);
  note_lending_types(planner, false);
  for (unsigned round = 1;; round++) {
    find_stale_arguments(pass);
    bool has_disowned = disown_all_results(planner), has_ledger = pass->summaries.watched.count;
    note_lending_types(planner, true);
    if (round == MAX_ROUNDS || !(has_disowned || has_ledger) ||
        !(resolve_calls(planner) || (pass->keeps_frees && !has_ledger)))
      return;
    settle_frees(planner);
  }
}

void settle_contracts(Deallocation *pass, bool returns_flags) {
  Planner planner = {pass, pass->ctx, .all_return_flags = returns_flags};
  survey_module(&planner);
  if (!pass->functions.count)
    return;
  bool has_scanned = find_scanned_globals(pass, planner.module);
  if (replace_poison(pass) || has_scanned)
    summarize_all(pass);
  find_shifts(pass, planner.module);
  resolve_calls(&planner);
  bool has_moved = move_returned_stack(pass);
  if (follow_shifts(pass, planner.module) || has_moved)
    summarize_all(pass);
  make_collectors(pass);
  settle_owners(&planner);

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
  find_collectors_clients(pass);
  if (has_own_contracts)
    return_flags(&planner);
  if (pass->summaries.pooling.count && has_demands) {
    pass_pools_to_calls(pass);
    pass->summaries.pooling = (PtrMap){0};
    summarize_all(pass);
  }
}
