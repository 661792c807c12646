// Finds the functions that cannot keep to MLIR's contract: a caller could tell a clone from the
// original, or has to free what the function leaves.
#include "core/passes/deallocation/planner.h"

#include "core/analysis/sharing.h"
#include "core/ir/report.h"
#include "core/support/sweep.h"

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

void find_demands(Planner *planner) {
  Deallocation *pass = planner->pass;
  planner->has_odd_buffers = pass->has_stale;
  for (uint32_t i = 0; !planner->has_odd_buffers && i < pass->functions.count; i++)
    find_odd_buffers(planner, pass->functions.items[i]);
  visit_callers_first(planner);
  SWEEP (i, &planner->ctx->guard, pass->functions)
    if (add_flag(&planner->has_odd_buffers, returns_its_stack(pass, pass->functions.items[i])))
      visit_callers_first(planner);
}
