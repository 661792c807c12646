// What a function may do with the buffers that a collector frees, and whether a scan could then
// miss one that is still in use. collector.h has the idea.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/emit.h"
#include "core/passes/deallocation/collector.h"
#include "core/support/sweep.h"

typedef struct Client {
  Deallocation *pass;
  const BufferGraph *graph;
  bool is_final;
  bool is_open;    // Code outside the module may call it.
  Fates outliving; // With one of these, an allocation may come to a global.
} Client;

// Any buffer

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
  const Fates hiding = FATE_LOST | FATE_UNFINISHED | FATE_RETURNED_AS_TENSOR | FATE_FREED_BLINDLY;
  bool is_disguised = node->is_disguise || (node->fates & FATE_DISGUISED);
  return (node->fates & (hiding | (is_disguised ? FATE_SCANNED | FATE_FREED : 0))) ||
         function_is_deallocated(graph->order->root);
}

// Levels of memory are not told apart, so if such bytes are in any, they might be a global's
// element.
static bool is_stored_box_in_bytes(const BufferNode *node) {
  const BufferNode *leader = class_of_node(node);
  return (node->holds & HOLDS_BUFFERS) &&
         ((leader->class_origins & (ORIGIN_MEMORY | ORIGINS_UNSTATED | ORIGIN_GLOBAL)) ||
          (leader->class_fates & (FATE_HELD | FATE_KEPT_BY_CALLER | FATE_ESCAPED)));
}

// Policies may choose ops for addresses that do not agree on an allocation.
static bool has_unlike_address(const Deallocation *pass, const BufferNode *node) {
  const Op *global = pass->scanned.items[0];
  return pass->ctx->hooks.count && node->value && type_is_memref(node->value->type) &&
         (pass->scans_boxes || !type_holds_buffers(node->value->type)) &&
         !have_same_op(pass->ctx, global->loc, ACTION_ADDRESS, node->value->type,
                       op_property(global, "type")->type->element);
}

// Buffers of buffers. A scan looks only into those that its pools have. One that is on the stack or
// surely freed needs none, since its function runs for as long as it lasts.

static uint32_t levels_of_node(const BufferNode *node) {
  return node->value ? levels_of_buffers(node->value->type) : 0;
}

// Whether it is an allocation that may, as it is, become an entry of the collector's.
static bool may_come_to_global(const Client *client, const BufferNode *node) {
  return node->is_new && node->value && (node->origins & ORIGIN_HEAP) &&
         (node->fates & client->outliving) &&
         (client->is_final || !calls_our_own(client->pass, node->op));
}

// Whether this new box will be in a pool, whole and with all its elements set.
static bool will_be_scanned(const Client *client, const BufferNode *node) {
  const Op *op = node->op;
  bool is_set = op_only_allocates(op) || op_marked_operands(op, MARK_COPIED).count ||
                calls_our_own(client->pass, op);
  bool is_whole = type_shows_extent(node->value->type) ||
                  (op_only_allocates(op) && has_static_gaps(client->pass->ctx, node->value->type));
  bool cannot_be_watched = (node->fates & FATE_FREED) && (class_of_node(node)->class_fates &
                                                          (FATE_DISGUISED | FATE_FREED_BLINDLY));
  return is_set && is_whole && takes_placeholders(client->pass->ctx, node->value->type) &&
         !node->is_manual && !cannot_be_watched && !may_be_hidden(client->graph, node);
}

// Whether a box that no pool has may come to a global, under this name or among what it holds.
static bool may_be_foreign_box(const Client *client, const BufferNode *node) {
  uint32_t levels = levels_of_node(node);
  bool is_foreign = (node->origins & ORIGINS_UNSCANNED) || (node->fates & FATE_LOST);
  if (levels && may_come_to_global(client, node) && !will_be_scanned(client, node))
    return true;
  return levels > 1 ? is_foreign || (node->fates & (FATE_LENT | FATES_CONCURRENT))
                    : levels && is_foreign && (node->fates & FATE_SCANNED);
}

// The free of an empty view could strike off a box that follows its allocation, which no scan would
// look into any more.
static bool may_strike_box(const Deallocation *pass, const BufferNode *node) {
  return pass->has_stray_shifts && (node->fates & (FATE_FREED_INDIRECTLY | FATE_FREED_SHIFTED));
}

// Whether a box of a caller may come to a global.
static bool may_be_callers_box(const BufferNode *node) {
  uint32_t levels = levels_of_node(node);
  const BufferNode *contents = class_of_node(node)->contents;
  return levels && (node->origins & ORIGIN_ARGUMENT) &&
         ((node->fates | (levels > 1 && contents ? contents->fates : 0)) & FATE_SCANNED);
}

// Whether it is a new box whose elements may be moved into a global, set or not.
static bool may_feed_global(Context *ctx, const BufferNode *node) {
  return node->is_new && node_holds(node) && op_only_allocates(node->op) &&
         takes_placeholders(ctx, node->value->type) &&
         (class_of_node(node)->contents->fates & FATES_OUTLIVING);
}

// Likewise, but placeholders would not fill it: it is bytes, or has gaps that only the run knows.
static bool may_feed_unset(const Client *client, const BufferNode *node) {
  const Type *type = node->is_new && (node_holds(node) & HOLDS_BUFFERS) ? node->value->type : NULL;
  if (!type || !type_is_memref(type) || !(class_of_node(node)->contents->fates & client->outliving))
    return false;
  return !type_holds_buffers(type) || (op_only_allocates(node->op) && !type_shows_extent(type) &&
                                       !has_static_gaps(client->pass->ctx, type) &&
                                       (node->fates & (FATE_WIDENED | client->outliving)));
}

// Elements may move from such a global to one that is scanned, so it gets placeholders too. Those
// must be in place before anything is stored.
static bool is_given_up_global(Deallocation *pass, const BufferNode *node) {
  return (node->origins & ORIGIN_UNSCANNED) && node->value && node->op &&
         ptr_map_get(&pass->given_up, op_named_global(&pass->summaries.symbols, node->op));
}

// The survey

static Collecting survey_node(const Client *client, const BufferNode *node) {
  Deallocation *pass = client->pass;
  Collecting found = pass->given_up.count && is_given_up_global(pass, node) ? COLLECTED_HELD : 0;
  if (is_stored_box_in_bytes(node) || may_feed_unset(client, node) ||
      has_unlike_address(pass, node) ||
      (leads_to_collected(node) && is_in_task(client->graph, node)) ||
      (pass->scans_boxes && (may_be_foreign_box(client, node) || may_strike_box(pass, node))))
    found |= COLLECTED_HIDDEN;
  if (client->is_open && pass->scans_boxes && may_be_callers_box(node))
    found |= COLLECTED_GIVEN_OUT;
  if (node->origins & ORIGIN_COLLECTED)
    found |= COLLECTED_HELD | (node_is_collected(node) ? COLLECTED_ALLOCATED : 0) |
             (may_make_garbage(node) ? COLLECTED_DROPPED : 0) |
             (client->is_open && (node->fates & FATE_KEPT_BY_CALLER) ? COLLECTED_GIVEN_OUT : 0) |
             (may_be_hidden(client->graph, node) ? COLLECTED_HIDDEN : 0);
  return found;
}

Collecting survey_client(Deallocation *pass, Op *function, bool is_final) {
  Context *ctx = pass->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  const BufferGraph *graph = graph_of_function(pass, function);
  const Contract *contract = contract_of(pass, function);
  Client client = {pass, graph, is_final, is_called_from_outside(pass, function),
                   contract->call || contract->is_addressed ? FATES_OUTLIVING : FATE_ESCAPED};
  Collecting found = 0;
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    found |= survey_node(&client, node);
    if (is_final && may_feed_global(ctx, node))
      VEC_PUSH(&ctx->arena, &pass->feeding, node->op);
  }
  found |= found && graph->leftovers.count ? COLLECTED_ALLOCATED : 0;
  for (uint32_t i = 0; found && i < graph->calls.count; i++)
    if (summary_of_call(graph->summaries, graph->calls.items[i])->added_contents & ORIGIN_UNTRACED)
      found |= COLLECTED_ALLOCATED;
  arena_rewind(&ctx->scratch, mark);
  return found;
}
