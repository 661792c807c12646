// Which globals a collector scans, and which functions must tell it that they are running.
// collector.h has the idea.
#include "core/passes/deallocation/deallocation.h"

#include "core/ir/references.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/collector.h"
#include "core/support/sweep.h"

static bool takes_placeholders_throughout(Context *ctx, const Type *box) {
  return takes_placeholders(ctx, box) &&
         (!type_holds_buffers(box->element) || takes_placeholders_throughout(ctx, box->element));
}

static uint32_t levels_of_global(const Op *global) {
  return levels_of_buffers(op_property(global, "type")->type);
}

// Only the module can name it.
static bool can_be_scanned(Context *ctx, const Op *op) {
  const Type *type = op_is(op, "memref.global") ? op_property(op, "type")->type : NULL;
  return type && takes_placeholders_throughout(ctx, type) &&
         type_element_count(type) <= INT32_MAX && !symbol_is_public(op) &&
         op_property(op, "initial_value") && !op_property(op, "constant");
}

typedef struct Candidates {
  Context *ctx;
  OpVec globals;
  PtrMap refused;
} Candidates;

static void refuse(void *data, const Op *user, Op *symbol) {
  (void)user;
  Candidates *candidates = data;
  *ptr_map_slot(&candidates->ctx->scratch, &candidates->refused, symbol) = symbol;
}

// Code that this run does not change cannot tell a collector that it is running.
static OpVec find_candidates(Deallocation *pass, Op *module) {
  Context *ctx = pass->ctx;
  Candidates candidates = {ctx};
  for (Op *op = module; op; op = (op_has(op, OP_FUNCTION) ? walk_skip : walk_next)(ctx, module, op))
    if (op_has(op, OP_SYMBOL) && can_be_scanned(ctx, op))
      VEC_PUSH(&ctx->scratch, &candidates.globals, op);
  if (!candidates.globals.count)
    return (OpVec){0};
  ReferenceSearch references = {{ctx}, refuse, &candidates};
  WALK_OPS (op, ctx, module) {
    const Op *unit =
        op->result_count == 1 && (op_result_marks(op, 0) & MARK_GLOBAL) ? unit_around(op) : NULL;
    if (!contract_of(pass, unit) || function_is_deallocated(unit))
      find_references(&references, op, op);
  }
  OpVec globals = {0};
  SWEEP (i, &ctx->guard, candidates.globals)
    if (!ptr_map_get(&candidates.refused, candidates.globals.items[i]))
      VEC_PUSH(&ctx->arena, &globals, candidates.globals.items[i]);
  return globals;
}

// Gives all that any function does.
static Collecting survey_module(Deallocation *pass) {
  Arena *arena = &pass->ctx->arena;
  Collecting all = 0;
  pass->giving_out = (PtrMap){0};
  pass->collecting.count = 0;
  SWEEP (i, &pass->ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collecting found = survey_client(pass, function, false);
    bool only_gives_out = (found & COLLECTED_GIVEN_OUT) && !contract_of(pass, function)->call;
    all |= found | (only_gives_out ? COLLECTED_HIDDEN : 0);
    if (found & COLLECTED_GIVEN_OUT)
      *ptr_map_slot(arena, &pass->giving_out, function) = function;
    if (found & COLLECTED_ALLOCATED)
      VEC_PUSH(arena, &pass->collecting, function);
  }
  return all;
}

// Whether a collector would have anything to free, and could do so.
static bool can_collect(Deallocation *pass) {
  Collecting found = survey_module(pass);
  return (found & COLLECTED_ALLOCATED) && !(found & COLLECTED_HIDDEN);
}

// Keeps to those of the globals that have at most this many levels.
static void scan_only(Deallocation *pass, OpVec globals, uint32_t levels) {
  Arena *arena = &pass->ctx->arena;
  pass->scanned = (OpVec){0};
  pass->summaries.scanned = pass->giving_out = (PtrMap){0};
  pass->scans_boxes = false;
  pass->scans_shifts &= levels > 0;
  SWEEP (i, arena->guard, globals) {
    Op *global = globals.items[i];
    if (levels_of_global(global) > levels)
      continue;
    VEC_PUSH(arena, &pass->scanned, global);
    *ptr_map_slot(arena, &pass->summaries.scanned, global) = global;
    pass->scans_boxes |= levels_of_global(global) > 1;
  }
}

bool find_scanned_globals(Deallocation *pass, Op *module) {
  if (pass->ctx->marks & MARK_GLOBAL)
    scan_only(pass, find_candidates(pass, module), UINT32_MAX);
  return pass->scanned.count;
}

bool find_shifts_in_globals(Deallocation *pass) {
  pass->scans_shifts = pass->scanned.count && (survey_module(pass) & COLLECTED_SHIFTED);
  return pass->scans_shifts;
}

void make_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  // A box that no scan can look into need not stop those of the globals which hold none.
  while (pass->scanned.count && !can_collect(pass)) {
    scan_only(pass, pass->scanned, pass->scans_boxes ? 1 : 0);
    summarize_all(pass);
  }
  OpVec globals = pass->scanned;
  SWEEP (i, &ctx->guard, globals) {
    void **slot = ptr_map_slot(&ctx->arena, &pass->collectors, op_parent(globals.items[i]));
    Collector *collector = *slot = *slot ? *slot : ARENA_NEW(&ctx->arena, Collector);
    collector->symbols = &pass->summaries.symbols;
    collector->marker.by_range = pass->scans_shifts;
    if (collector->levels < levels_of_global(globals.items[i]))
      collector->levels = levels_of_global(globals.items[i]);
    VEC_PUSH(&ctx->arena, &collector->globals, globals.items[i]);
  }
}

void find_collectors_clients(Deallocation *pass) {
  for (uint32_t i = 0; pass->collectors.count && i < pass->functions.count; i++)
    contract_of(pass, pass->functions.items[i])->collected =
        survey_client(pass, pass->functions.items[i], true);
}

// NULL unless it has anything to free. The function is then settled, since it is about to change.
static Collector *collector_to_serve(Deallocation *pass, Op *function) {
  Collector *collector = ptr_map_get(&pass->collectors, op_parent(function));
  if (!collector || !collector->lists.count)
    return NULL;
  mark_deallocated(pass->ctx, function);
  return collector;
}

void call_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  // With or without a collector. A later run sees less of these, and could decide otherwise.
  SWEEP (i, &ctx->guard, pass->collecting)
    mark_deallocated(ctx, pass->collecting.items[i]);
  SWEEP (i, &ctx->guard, pass->feeding) {
    Op *box = pass->feeding.items[i], *function = unit_around(box);
    if (collector_to_serve(pass, function))
      emit_placeholders(builder_after(ctx, box), builder_before(ctx, op_body(function, 0)->first),
                        box->results);
  }
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collecting found = contract_of(pass, function)->collected;
    Collector *collector = found ? collector_to_serve(pass, function) : NULL;
    if (!collector)
      continue;
    emit_collector_enter(collector, function);
    // Once other code may have one of the buffers, the function counts as running for good.
    if (!(found & (COLLECTED_GIVEN_OUT | COLLECTED_HIDDEN)))
      emit_collector_leave(collector, function, found & COLLECTED_DROPPED);
  }
}
