// Which globals a collector scans, and which functions must tell it that they are running.
// collector.h has the idea.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/emit.h"
#include "core/ir/layout.h"
#include "core/ir/references.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/collector.h"
#include "core/support/sweep.h"

// An unranked buffer has its address in a descriptor on some stack.
static bool takes_placeholders(Context *ctx, const Type *box) {
  return type_is_memref(box) && box->rank != UNRANKED && type_is_memref(box->element) &&
         box->element->rank != UNRANKED && memref_strides(ctx, box->element);
}

// Only the module can name it. What its elements hold in turn could not be scanned, since nothing
// tells which of that is set.
static bool can_be_scanned(Context *ctx, const Op *op) {
  const Type *type = op_is(op, "memref.global") ? op_property(op, "type")->type : NULL;
  return type && takes_placeholders(ctx, type) && !type_holds_buffers(type->element) &&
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
  WALK_OPS (op, ctx, module)
    if (op_has(op, OP_SYMBOL) && can_be_scanned(ctx, op))
      VEC_PUSH(&ctx->scratch, &candidates.globals, op);
  if (!candidates.globals.count)
    return (OpVec){0};
  ReferenceSearch references = {{ctx}, refuse, &candidates};
  WALK_OPS (op, ctx, module) {
    const Op *unit =
        op->result_count == 1 && (op_result_marks(op, 0) & MARK_GLOBAL) ? unit_around(op) : NULL;
    if (!contract_of(pass, unit) || op_attribute(unit, DEALLOCATED_ATTRIBUTE))
      find_references(&references, op, op);
  }
  OpVec globals = {0};
  SWEEP (i, &ctx->guard, candidates.globals)
    if (!ptr_map_get(&candidates.refused, candidates.globals.items[i]))
      VEC_PUSH(&ctx->arena, &globals, candidates.globals.items[i]);
  return globals;
}

// Contents are in no place, but their holders are.
static bool is_in_task(const BufferGraph *graph, const BufferNode *node) {
  const Op *around = node->value ? block_parent(value_block(node->value))
                     : node->op  ? op_parent(node->op)
                                 : graph->order->root;
  while (around != graph->order->root && !op_is_task(around))
    around = op_parent(around);
  return around != graph->order->root;
}

static bool leads_to_collected(const BufferNode *node) {
  return (node->origins & ORIGIN_COLLECTED) ||
         (node_holds(node) && (class_of_node(node)->contents->origins & ORIGIN_COLLECTED));
}

static bool may_make_garbage(const BufferNode *node) {
  return node->is_new || (node->fates & FATE_FREED) ||
         (node_holds(node) && (node->fates & (FATE_WRITTEN | FATES_UNSEEN)));
}

// Whether it may be reached while no function that has it is running, though no scan would find it.
static bool may_be_hidden(const BufferGraph *graph, const BufferNode *node) {
  Fates hiding = FATE_LOST | FATE_UNFINISHED | FATE_RETURNED_AS_TENSOR | FATE_FREED_BLINDLY |
                 (node->is_shift || (node->fates & FATE_DISGUISED) ? FATE_SCANNED : 0);
  return (node->fates & hiding) || op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE);
}

// Policies may choose ops for addresses that do not agree on an allocation.
static bool has_other_address(const Deallocation *pass, const BufferNode *node) {
  const Op *global = pass->scanned.items[0];
  return pass->ctx->hooks.count && node->value && type_is_memref(node->value->type) &&
         !type_holds_buffers(node->value->type) &&
         !have_same_op(pass->ctx, global->loc, ACTION_ADDRESS, node->value->type,
                       op_property(global, "type")->type->element);
}

// Whether it is a new box whose elements may be moved into a global, set or not.
static bool may_feed_global(Context *ctx, const BufferNode *node) {
  return node->is_new && node_holds(node) && op_only_allocates(node->op) &&
         takes_placeholders(ctx, node->value->type) &&
         (class_of_node(node)->contents->fates & FATES_OUTLIVING);
}

// Adds such boxes to `feeding`, unless that is NULL.
static Collecting survey_function(Deallocation *pass, Op *function, OpVec *feeding) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  const BufferGraph *graph = graph_of_function(pass, function);
  Fates given = is_called_from_outside(pass, function) ? FATE_KEPT_BY_CALLER : 0;
  Collecting found = 0;
  SWEEP (i, &pass->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (feeding && may_feed_global(pass->ctx, node))
      VEC_PUSH(&pass->ctx->arena, feeding, node->op);
    // Levels of memory are not told apart, so bytes that hold buffers might be a global's element.
    if ((node->holds & HOLDS_BUFFERS) || has_other_address(pass, node) ||
        (leads_to_collected(node) && is_in_task(graph, node)))
      found |= COLLECTED_HELD | COLLECTED_HIDDEN;
    if (node->origins & ORIGIN_COLLECTED)
      found |= COLLECTED_HELD | (node_is_collected(node) ? COLLECTED_ALLOCATED : 0) |
               (may_make_garbage(node) ? COLLECTED_DROPPED : 0) |
               (node->fates & given ? COLLECTED_GIVEN_OUT : 0) |
               (may_be_hidden(graph, node) ? COLLECTED_HIDDEN : 0);
  }
  found |= found && graph->leftovers.count ? COLLECTED_ALLOCATED : 0;
  for (uint32_t i = 0; found && i < graph->calls.count; i++)
    if (summary_of_call(graph->summaries, graph->calls.items[i])->added_contents & ORIGIN_UNTRACED)
      found |= COLLECTED_ALLOCATED;
  arena_rewind(&pass->ctx->scratch, mark);
  return found;
}

// Tells whether a collector would have anything to free, and could do so.
static bool survey_module(Deallocation *pass) {
  Arena *arena = &pass->ctx->arena;
  bool is_hidden = false;
  SWEEP (i, &pass->ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    Collecting found = survey_function(pass, function, NULL);
    is_hidden |= (found & COLLECTED_HIDDEN) ||
                 ((found & COLLECTED_GIVEN_OUT) && !contract_of(pass, function)->call);
    if (found & COLLECTED_GIVEN_OUT)
      *ptr_map_slot(arena, &pass->giving_out, function) = function;
    if (found & COLLECTED_ALLOCATED)
      VEC_PUSH(arena, &pass->collecting, function);
  }
  return pass->collecting.count && !is_hidden;
}

bool find_scanned_globals(Deallocation *pass, Op *module) {
  Context *ctx = pass->ctx;
  pass->scanned = ctx->marks & MARK_GLOBAL ? find_candidates(pass, module) : (OpVec){0};
  SWEEP (i, &ctx->guard, pass->scanned)
    *ptr_map_slot(&ctx->arena, &pass->summaries.scanned, pass->scanned.items[i]) =
        pass->scanned.items[i];
  return pass->scanned.count;
}

void make_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec globals = pass->scanned;
  if (!globals.count)
    return;
  if (!survey_module(pass)) {
    pass->summaries.scanned = pass->giving_out = (PtrMap){0};
    summarize_all(pass);
    return;
  }
  SWEEP (i, &ctx->guard, globals) {
    void **slot = ptr_map_slot(&ctx->arena, &pass->collectors, op_parent(globals.items[i]));
    Collector *collector = *slot = *slot ? *slot : ARENA_NEW(&ctx->arena, Collector);
    collector->symbols = &pass->summaries.symbols;
    VEC_PUSH(&ctx->arena, &collector->globals, globals.items[i]);
  }
}

void find_collectors_clients(Deallocation *pass) {
  for (uint32_t i = 0; pass->collectors.count && i < pass->functions.count; i++)
    contract_of(pass, pass->functions.items[i])->collected =
        survey_function(pass, pass->functions.items[i], &pass->feeding);
}

// NULL unless it has anything to free. The function is then settled, since it is about to change.
static Collector *collector_to_serve(Deallocation *pass, Op *function) {
  Collector *collector = ptr_map_get(&pass->collectors, op_parent(function));
  if (!collector || !collector->lists.count)
    return NULL;
  op_set_attribute(pass->ctx, function, DEALLOCATED_ATTRIBUTE, attr_unit(pass->ctx));
  return collector;
}

void call_collectors(Deallocation *pass) {
  Context *ctx = pass->ctx;
  // With or without a collector. A later run sees less of these, and could decide otherwise.
  SWEEP (i, &ctx->guard, pass->collecting)
    op_set_attribute(ctx, pass->collecting.items[i], DEALLOCATED_ATTRIBUTE, attr_unit(ctx));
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
