// Control flow carries poison where it has no buffer to hand on, as the loops that lift-cf-to-scf
// makes do. A free that depended on its address would be undefined, and a clone would read through
// it. Any buffer is a valid value for poison, so it becomes one.
#include "core/buffers/buffer_type.h"
#include "core/ir/layout.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/passes/deallocation/runtime.h"
#include "core/support/sweep.h"

static Value *emit_on_heap(Builder *builder, const Type *type) {
  ValueVec sizes = {0};
  while (sizes.count < type_dynamic_dims(type))
    VEC_PUSH(&builder->ctx->scratch, &sizes, emit_index(builder, 0));
  return emit_new_buffer(builder, type, sizes.items, 0);
}

// Each size that the type leaves open is 0, and so is the rank. NULL if the poison can stay.
static Value *emit_stand_in(const BufferGraph *graph, const BufferNode *poison,
                            bool may_be_cloned) {
  Context *ctx = graph->ctx;
  const Type *type = poison->value->type, *ranked = type;
  if (type->rank == UNRANKED)
    ranked = type_memref(ctx, 0, NULL, type->element, NULL, type->memory_space);
  Builder builder = builder_before(ctx, poison->op);
  // Frees that have to stay would leave an allocation to leak.
  bool is_freed = (poison->fates & FATE_FREED) && !(poison->fates & FATE_RETURNED);
  const Attr *layout = memref_strides(ctx, ranked);
  bool is_settled = layout && function_is_deallocated(graph->order->root);
  if (may_be_cloned && !is_freed && !is_settled && buffer_type_can_be_allocated(ctx, ranked))
    return emit_cast(&builder, emit_on_heap(&builder, ranked), type);
  // A collector looks at the addresses that have come into its globals.
  Fates compared = FATE_HANDED_ON | (graph->summaries->scanned.count ? FATE_HELD : 0);
  if (!layout || !(may_be_cloned || (poison->fates & compared)))
    return NULL;
  // In a loop the stack would grow.
  builder = builder_before(ctx, op_body(graph->order->root, 0)->first);
  Value *stand_in = emit_placeholder(&builder, ranked);
  // A result whose ownership is settled must not start to look borrowed, or it would be cloned.
  if (is_settled)
    op_set_attribute(ctx, stand_in->op, OWNED_ATTRIBUTE, attr_unit(ctx));
  return emit_cast(&builder, stand_in, type);
}

// By node index: whether this function or a callee may return it.
static const uint32_t *find_returned(const BufferGraph *graph) {
  uint32_t *flags = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&graph->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    flags[use->node->index] |=
        op_has(use->op, OP_CALL | OP_INDIRECT_CALL) || (use->node->fates & FATE_RETURNED);
  }
  graph_spread_flags(graph, flags, TO_SOURCES, along_values);
  return flags;
}

bool replace_poison(Deallocation *pass) {
  Context *ctx = pass->ctx;
  bool any = false;
  for (uint32_t i = 0; op_may_occur(ctx, "ub.poison") && i < pass->functions.count; i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph = graph_of_function(pass, pass->functions.items[i]);
    const uint32_t *is_returned = find_returned(graph);
    SWEEP (k, &ctx->guard, graph->defined) {
      const BufferNode *node = graph->defined.items[k];
      Value *stand_in = node_is_poison(node) && type_is_memref(node->value->type)
                            ? emit_stand_in(graph, node, is_returned[node->index])
                            : NULL;
      if (!stand_in)
        continue;
      value_replace_uses(node->value, stand_in);
      op_erase(node->op);
      any = true;
    }
    arena_rewind(&ctx->scratch, mark);
  }
  return any;
}
