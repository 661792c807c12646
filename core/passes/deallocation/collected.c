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
    const Op *unit = op_named_global(&pass->summaries.symbols, op) ? unit_around(op) : NULL;
    if (!contract_of(pass, unit) || function_is_deallocated(unit))
      find_references(&references, op, op);
  }
  OpVec globals = {0};
  SWEEP (i, &ctx->guard, candidates.globals)
    if (!ptr_map_get(&candidates.refused, candidates.globals.items[i]))
      VEC_PUSH(&ctx->arena, &globals, candidates.globals.items[i]);
  return globals;
}

static void choose_scanned(Deallocation *pass, OpVec globals) {
  pass->scanned = globals;
  pass->summaries.scanned = (PtrMap){0};
  pass->scans_boxes = false;
  SWEEP (i, &pass->ctx->guard, globals) {
    *ptr_map_slot(&pass->ctx->arena, &pass->summaries.scanned, globals.items[i]) = globals.items[i];
    pass->scans_boxes |= levels_of_global(globals.items[i]) > 1;
  }
}

bool find_scanned_globals(Deallocation *pass, Op *module) {
  if (pass->ctx->marks & MARK_GLOBAL)
    choose_scanned(pass, find_candidates(pass, module));
  return pass->scanned.count;
}

// Fills in the contracts, and gives all that any function does.
static Collecting survey_clients(Deallocation *pass, bool is_final) {
  Collecting all = 0;
  SWEEP (i, &pass->ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    all |= contract_of(pass, function)->collected =
        pass->scanned.count ? survey_client(pass, function, is_final) : 0;
  }
  return all;
}

// Those that do any of this, on the main arena.
static OpVec clients_with(const Deallocation *pass, Collecting wanted) {
  OpVec found = {0};
  SWEEP (i, &pass->ctx->guard, pass->functions)
    if (contract_of(pass, pass->functions.items[i])->collected & wanted)
      VEC_PUSH(&pass->ctx->arena, &found, pass->functions.items[i]);
  return found;
}

// The functions, all that they call, and the globals that any of those names.
static PtrMap find_named(Deallocation *pass, OpVec pending) {
  Context *ctx = pass->ctx;
  PtrMap named = {0};
  while (pending.count) {
    Op *user = VEC_POP(&pending);
    WALK_OPS (op, ctx, user) {
      Op *symbol =
          op_has(op, OP_CALL) ? callee_of(pass, op) : op_named_global(&pass->summaries.symbols, op);
      if (symbol && !ptr_map_get(&named, symbol)) {
        *ptr_map_slot(&ctx->arena, &named, symbol) = symbol;
        VEC_PUSH(&ctx->arena, &pending, symbol);
      }
    }
  }
  return named;
}

// Those that are not `named`, and with `only_flat` hold no buffer of buffers.
static OpVec globals_without(Context *ctx, OpVec globals, const PtrMap *named, bool only_flat) {
  OpVec left = {0};
  SWEEP (i, &ctx->guard, globals)
    if (!ptr_map_get(named, globals.items[i]) &&
        !(only_flat && levels_of_global(globals.items[i]) > 1))
      VEC_PUSH(&ctx->arena, &left, globals.items[i]);
  return left;
}

static Collecting try_scanning(Deallocation *pass, OpVec globals) {
  choose_scanned(pass, globals);
  summarize_all(pass);
  return survey_clients(pass, false);
}

static bool is_worth_collecting(Collecting found, Collecting hidden) {
  return (found & COLLECTED_ALLOCATED) && !(found & hidden);
}

// Until no function does anything `hidden`. Boxes ask more of the whole module, so it tries without
// them first. Then it gives up the globals that a hiding function or its callees name, since that
// has the buffers of no others. What moves to those is hidden in turn, and a chain could need a
// round for each.
static void give_up_globals(Deallocation *pass, Collecting found, Collecting hidden) {
  enum { MAX_ROUNDS = 4 };
  OpVec globals = pass->scanned;
  for (unsigned round = 1; globals.count && !is_worth_collecting(found, hidden); round++) {
    OpVec hiding = clients_with(pass, hidden);
    if (pass->scans_boxes) {
      found = try_scanning(pass, globals_without(pass->ctx, globals, &(PtrMap){0}, true));
      if (is_worth_collecting(found, hidden))
        return;
      hiding = found & hidden ? clients_with(pass, hidden) : hiding;
    }
    PtrMap named = find_named(pass, hiding);
    OpVec left = globals_without(pass->ctx, globals, &named, false);
    globals = left.count < globals.count && round < MAX_ROUNDS ? left : (OpVec){0};
    found = try_scanning(pass, globals);
  }
}

static void add_to_collector(Deallocation *pass, Op *global) {
  Arena *arena = &pass->ctx->arena;
  void **slot = ptr_map_slot(arena, &pass->collectors, op_parent(global));
  Collector *collector = *slot = *slot ? *slot : ARENA_NEW(arena, Collector);
  collector->symbols = &pass->summaries.symbols;
  if (collector->levels < levels_of_global(global))
    collector->levels = levels_of_global(global);
  VEC_PUSH(arena, &collector->globals, global);
}

void make_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec candidates = pass->scanned;
  if (!candidates.count)
    return;
  Collecting found = survey_clients(pass, false);
  // Once frees are erased, a later run might follow the shifts that this one cannot.
  bool loses_shifts = pass->has_shifts && !pass->summaries.follows_shifts;
  pass->decided = clients_with(pass, loses_shifts ? COLLECTED_HELD : COLLECTED_ALLOCATED);
  give_up_globals(pass, found, COLLECTED_HIDDEN);
  pass->collecting = clients_with(pass, COLLECTED_ALLOCATED);
  OpVec giving_out = clients_with(pass, COLLECTED_GIVEN_OUT);
  SWEEP (i, &ctx->guard, giving_out)
    *ptr_map_slot(&ctx->arena, &pass->giving_out, giving_out.items[i]) = giving_out.items[i];
  SWEEP (i, &ctx->guard, pass->scanned)
    add_to_collector(pass, pass->scanned.items[i]);
  SWEEP (i, &ctx->guard, candidates) {
    Op *global = candidates.items[i];
    Collector *collector = ptr_map_get(&pass->collectors, op_parent(global));
    if (!collector)
      continue;
    VEC_PUSH(&ctx->arena, &collector->filled, global);
    if (!ptr_map_get(&pass->summaries.scanned, global))
      *ptr_map_slot(&ctx->arena, &pass->given_up, global) = global;
  }
}

// The allocations that could still be collected if all globals that give buffers out were given up.
static void find_sheltered(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec all = pass->scanned;
  give_up_globals(pass, survey_clients(pass, false), COLLECTED_HIDDEN | COLLECTED_GIVEN_OUT);
  for (uint32_t i = 0; pass->scanned.count && i < pass->functions.count; i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph = graph_of_function(pass, pass->functions.items[i]);
    SWEEP (k, &ctx->guard, graph->nodes) {
      const BufferNode *node = graph->nodes.items[k];
      if (node->is_new && (node->fates & FATE_ESCAPED))
        *ptr_map_slot(&ctx->arena, node->fates & FATE_LOST ? &pass->exposed : &pass->sheltered,
                      site_of(node)) = node->op;
    }
    arena_rewind(&ctx->scratch, mark);
  }
  choose_scanned(pass, all);
  summarize_all(pass);
}

void find_collectors_clients(Deallocation *pass) {
  if (pass->giving_out.count && pass->scanned.count > 1)
    find_sheltered(pass);
  survey_clients(pass, true);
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
  SWEEP (i, &ctx->guard, pass->decided)
    mark_deallocated(ctx, pass->decided.items[i]);
  SWEEP (i, &ctx->guard, pass->feeding) {
    Op *box = pass->feeding.items[i], *function = unit_around(box);
    if (collector_to_serve(pass, function))
      emit_placeholders(builder_after(ctx, box), builder_before(ctx, op_body(function, 0)->first),
                        box->results);
  }
  OpVec giving_out = clients_with(pass, COLLECTED_GIVEN_OUT);
  SWEEP (i, &ctx->guard, giving_out) {
    Collector *collector = collector_to_serve(pass, giving_out.items[i]);
    if (collector)
      collector->may_give_out = true;
  }
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collecting found = contract_of(pass, function)->collected;
    Collector *collector = found ? collector_to_serve(pass, function) : NULL;
    if (!collector)
      continue;
    emit_collector_enter(collector, function);
    // Once a scan could miss a buffer, the function counts as running for good.
    if (found & COLLECTED_HIDDEN)
      emit_collector_enter(collector, function);
    emit_collector_leave(collector, function, found & COLLECTED_DROPPED,
                         found & COLLECTED_GIVEN_OUT);
  }
}
