// Which globals a collector scans, and which functions must tell it that they are running.
// collector.h has the idea.
#include "core/passes/deallocation/deallocation.h"

#include "core/ir/references.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/collector.h"
#include "core/support/sweep.h"

// Those of one symbol table. The sheltered one goes on when the other is stopped.
typedef struct Collectors {
  Collector by_shelter[2];
  Op *lock; // NULL until either has a pool. Their scans use one ledger's marks, so they take turns.
} Collectors;

static void add_to_set(Context *ctx, PtrMap *set, Op *op) {
  *ptr_map_slot(&ctx->arena, set, op) = op;
}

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

static Op *symbol_used_by(Deallocation *pass, const Op *op) {
  return op_has(op, OP_CALL) ? callee_of(pass, op) : op_named_global(&pass->summaries.symbols, op);
}

// The functions, all that they call, and the globals that any of those names.
static PtrMap find_named(Deallocation *pass, OpVec pending) {
  Context *ctx = pass->ctx;
  PtrMap named = {0};
  while (pending.count) {
    Op *user = VEC_POP(&pending);
    WALK_OPS (op, ctx, user) {
      Op *symbol = symbol_used_by(pass, op);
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

static bool is_worth_collecting(Collecting found) {
  return (found & COLLECTED_ALLOCATED) && !(found & COLLECTED_HIDDEN);
}

// Boxes ask more of the whole module, so it tries without them first. Then it gives up the globals
// that a hiding function or its callees name, since that has the buffers of no others. What moves
// to those is hidden in turn, and a chain could need a round for each.
static void give_up_globals(Deallocation *pass) {
  enum { MAX_ROUNDS = 4 };
  OpVec globals = pass->scanned;
  Collecting found = survey_clients(pass, false);
  // Once frees are erased, a later run might follow the shifts that this one cannot.
  bool loses_shifts = pass->has_shifts && !pass->summaries.follows_shifts;
  pass->decided = clients_with(pass, loses_shifts ? COLLECTED_HELD : COLLECTED_ALLOCATED);
  for (unsigned round = 1; globals.count && !is_worth_collecting(found); round++) {
    OpVec hiding = clients_with(pass, COLLECTED_HIDDEN);
    if (pass->scans_boxes) {
      found = try_scanning(pass, globals_without(pass->ctx, globals, &(PtrMap){0}, true));
      if (is_worth_collecting(found))
        return;
      hiding = found & COLLECTED_HIDDEN ? clients_with(pass, COLLECTED_HIDDEN) : hiding;
    }
    PtrMap named = find_named(pass, hiding);
    OpVec left = globals_without(pass->ctx, globals, &named, false);
    globals = left.count < globals.count && round < MAX_ROUNDS ? left : (OpVec){0};
    found = try_scanning(pass, globals);
  }
}

void settle_scanned_globals(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec candidates = pass->scanned;
  if (!candidates.count)
    return;
  give_up_globals(pass);
  pass->collecting = clients_with(pass, COLLECTED_ALLOCATED);
  OpVec giving_out = clients_with(pass, COLLECTED_GIVEN_OUT);
  SWEEP (i, &ctx->guard, giving_out)
    add_to_set(ctx, &pass->giving_out, giving_out.items[i]);
  PtrMap tables = {0};
  SWEEP (i, &ctx->guard, pass->scanned)
    add_to_set(ctx, &tables, op_parent(pass->scanned.items[i]));
  SWEEP (i, &ctx->guard, candidates) {
    Op *global = candidates.items[i];
    if (!ptr_map_get(&tables, op_parent(global)))
      continue;
    VEC_PUSH(&ctx->arena, &pass->filled, global);
    if (!ptr_map_get(&pass->summaries.scanned, global))
      add_to_set(ctx, &pass->given_up, global);
  }
}

// In both directions, each call and each use of a global along which a collected buffer may pass.
// A caller that has none joins nothing, and nor does a callee that leads to no global or client.
static CallEdges find_links(Deallocation *pass) {
  Context *ctx = pass->ctx;
  PtrMap below = find_named(pass, clients_with(pass, UINT32_MAX)), leading = {0};
  SWEEP (i, &ctx->guard, pass->filled)
    add_to_set(ctx, &leading, pass->filled.items[i]);
  CallGroups groups = call_groups(&pass->summaries.symbols, pass->roots.items, pass->roots.count);
  CallEdges links = {0};
  for (uint32_t g = 0; g < groups.count; g++) {
    const CallGroup *group = &groups.items[g];
    for (uint32_t i = 0; group->is_cycle && i < group->count; i++)
      add_to_set(ctx, &leading, group->functions[i]);
    for (uint32_t i = 0; i < group->count && contract_of(pass, group->functions[i]); i++) {
      Op *function = group->functions[i];
      bool is_client = contract_of(pass, function)->collected;
      if (is_client)
        add_to_set(ctx, &leading, function);
      WALK_OPS (op, ctx, function) {
        Op *symbol = symbol_used_by(pass, op);
        if (!symbol || !ptr_map_get(&leading, symbol))
          continue;
        add_to_set(ctx, &leading, function);
        if (is_client || ptr_map_get(&below, function)) {
          VEC_PUSH(&ctx->scratch, &links, (CallEdge){function, symbol});
          VEC_PUSH(&ctx->scratch, &links, (CallEdge){symbol, function});
        }
      }
    }
  }
  return links;
}

// Unknown code may pass a buffer that it was lent to another function. The callers that move
// elements out of a global that is given up need be no clients.
static bool links_show_all(const Deallocation *pass) {
  return !pass->indirect_types.count && !pass->given_up.count && !pass->lends_collected &&
         !clients_with(pass, COLLECTED_HIDDEN).count;
}

// The functions and globals that share no buffer with any function that stops a collector. There is
// none if no function does.
static PtrMap find_sheltered(Deallocation *pass) {
  Context *ctx = pass->ctx;
  PtrMap sheltered = {0};
  if (!clients_with(pass, COLLECTED_GIVEN_OUT).count || !links_show_all(pass))
    return sheltered;
  OpVec symbols = {0};
  SWEEP (i, &ctx->guard, pass->functions)
    VEC_PUSH(&ctx->scratch, &symbols, pass->functions.items[i]);
  SWEEP (i, &ctx->guard, pass->filled)
    VEC_PUSH(&ctx->scratch, &symbols, pass->filled.items[i]);
  CallGroups parts = call_groups_by_edges(ctx, symbols, find_links(pass));
  for (uint32_t p = 0; p < parts.count; p++) {
    const CallGroup *part = &parts.items[p];
    bool stops = false, has_scanned = false;
    for (uint32_t i = 0; i < part->count; i++) {
      const Contract *contract = contract_of(pass, part->functions[i]);
      stops |= contract && (contract->collected & COLLECTED_GIVEN_OUT);
      has_scanned |= ptr_map_get(&pass->summaries.scanned, part->functions[i]) != NULL;
    }
    for (uint32_t i = 0; has_scanned && !stops && i < part->count; i++)
      add_to_set(ctx, &sheltered, part->functions[i]);
  }
  return sheltered;
}

void make_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  survey_clients(pass, true);
  if (!pass->scanned.count)
    return;
  PtrMap sheltered = find_sheltered(pass);
  SWEEP (i, &ctx->guard, pass->filled) {
    Op *global = pass->filled.items[i];
    void **slot = ptr_map_slot(&ctx->arena, &pass->collectors, op_parent(global));
    Collectors *both = *slot = *slot ? *slot : ARENA_NEW(&ctx->arena, Collectors);
    Collector *collector = &both->by_shelter[ptr_map_get(&sheltered, global) != NULL];
    VEC_PUSH(&ctx->arena, &collector->filled, global);
    if (!ptr_map_get(&pass->summaries.scanned, global))
      continue;
    collector->symbols = &pass->summaries.symbols;
    collector->lock = &both->lock;
    if (collector->levels < levels_of_global(global))
      collector->levels = levels_of_global(global);
    VEC_PUSH(&ctx->arena, &collector->globals, global);
  }
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collectors *both = ptr_map_get(&pass->collectors, op_parent(function));
    Collector *collector =
        both ? &both->by_shelter[ptr_map_get(&sheltered, function) != NULL] : NULL;
    contract_of(pass, function)->collector =
        collector && collector->globals.count ? collector : NULL;
  }
}

// NULL unless it has anything to free. The function is then settled, since it is about to change.
static Collector *collector_to_serve(Deallocation *pass, Op *function) {
  Collector *collector = contract_of(pass, function)->collector;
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
    const Collectors *both = ptr_map_get(&pass->collectors, op_parent(function));
    if (!both || !both->lock)
      continue;
    mark_deallocated(ctx, function);
    emit_placeholders(builder_after(ctx, box), builder_before(ctx, op_body(function, 0)->first),
                      box->results);
  }
  const Collecting stopping = COLLECTED_GIVEN_OUT | COLLECTED_HIDDEN;
  OpVec stoppers = clients_with(pass, stopping);
  SWEEP (i, &ctx->guard, stoppers) {
    Collector *collector = collector_to_serve(pass, stoppers.items[i]);
    if (collector)
      collector->can_stop = true;
  }
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collecting found = contract_of(pass, function)->collected;
    Collector *collector = found ? collector_to_serve(pass, function) : NULL;
    if (!collector)
      continue;
    emit_collector_enter(collector, function);
    emit_collector_leave(collector, function, found & COLLECTED_DROPPED, found & stopping);
  }
}
