// The nodes and edges of an op other than a call, from its row.
#include "core/analysis/graph_builder.h"

#include "core/buffers/buffer_type.h"
#include "core/ir/handoff.h"
#include "core/ir/layout.h"

BufferNode *contents_accessed(GraphBuilder *builder, Op *op, const Marks *marks) {
  Marks all = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    all |= type_is_buffer(op_operand_type(op, i)) ? marks[i] : 0;
  for (uint32_t i = 0; (builder->graph->ctx->marks & MARK_LOADED) && i < op->result_count; i++)
    all |= type_is_buffer(op->results[i].type) ? op_result_marks(op, i) & MARK_LOADED : 0;
  BufferNode *contents = NULL;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (!type_is_buffer(type) || !(marks[i] & (MARK_READ | MARK_WRITE)) ||
        (marks[i] & MARK_STORED) ||
        !(type_holds_buffers(type) ||
          (!type_is_memref(type) && op_has(op, OP_PURE) && !op->region_count) ||
          (all & MARK_LOADED) || ((all & MARK_STORED) && (marks[i] & MARK_WRITE))))
      continue;
    BufferNode *holder = node_for(builder, op_operand(op, i));
    contents = contents ? contents : contents_of(builder, holder);
    share_contents(builder, holder, contents);
    note_holder(builder, holder, HOLDS_BUFFERS);
  }
  return contents;
}

// Whether the results are only freed, or are addresses that deallocation compares.
static bool only_serves_frees(const Op *op) {
  for (uint32_t i = 0; i < op->result_count && !op_attribute(op, OWNED_ATTRIBUTE); i++)
    FOR_EACH_USE (use, &op->results[i])
      if (!(op_operand_marks(use->op, use_index(use)) & MARK_FREE))
        return false;
  return true;
}

// Whether the op could tell an operand from a copy of its elements.
static bool counts_on_layout(Context *ctx, const Op *op, Marks marks, const Type *type) {
  if (marks & MARK_WIDENED)
    return !only_serves_frees(op);
  if (op->properties && op_property(op, "alignment") && !(marks & MARK_FREE))
    return true;
  // Wider elements count on its alignment.
  if ((marks & MARK_VIEWED) && op->result_count == 1 && type_is_memref(type) &&
      type_is_memref(op->results->type) && op->results->type->element != type->element)
    return true;
  const Type *cast = (marks & MARK_SAME) && op->result_count ? op->results->type : NULL;
  return cast && type_is_memref(cast) && type_is_memref(type) && cast->layout &&
         cast->layout != type->layout &&
         cast->layout != layout_fully_dynamic(ctx, (uint32_t)cast->rank) &&
         !cast_is_certain(ctx, type, cast);
}

bool op_gives_buffers_to_regions(const Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++)
    for (uint32_t k = 0; op_body(op, i) && k < op_body(op, i)->arguments.count; k++)
      if (type_is_buffer(block_argument(op_body(op, i), k)->type))
        return true;
  return false;
}

// An edge would make one class of all that a pool has, and of all that those buffers hold. They
// meet as memory that unknown code has seen instead.
static void enter_pool(BufferNode *node, BufferNode *entries) {
  node->viewed->origins |= ORIGIN_POOLED | ORIGIN_BORROWED;
  node->viewed->is_pooled = true;
  entries->origins |= ORIGIN_UNKNOWN;
}

void follow_operands(GraphBuilder *builder, Op *op, const Marks *marks, BufferNode *contents) {
  bool is_unknown = op_is_unknown_code(op);
  bool enters_payload = op_flow(op) == FLOW_PAYLOAD && !contents && op_gives_buffers_to_regions(op);
  Marks all = 0;
  uint32_t deepest = 1;
  for (uint32_t i = 0; contents && i < op->operand_count; i++) {
    all |= marks[i];
    uint32_t levels = levels_of_buffers(op_operand_type(op, i));
    deepest = levels > deepest ? levels : deepest;
  }
  Span inits = op_flow(op) == FLOW_PARALLEL ? op_marked_operands(op, MARK_INIT) : (Span){0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(op, i));
    if (!node)
      continue;
    add_use(builder, node, op, &op->operands[i], marks[i]);
    bool is_kept = (marks[i] & MARK_KEPT) ||
                   (is_unknown && !op_is_sequential_loop(op) &&
                    !(marks[i] & (MARK_BORROWED | MARK_STORED | MARK_ASYNC | MARK_FREE)));
    node->fates |=
        (is_kept ? FATE_SHARED : 0) |
        (counts_on_layout(builder->graph->ctx, op, marks[i], node->value->type) ? FATE_WIDENED : 0);
    if (marks[i] & MARK_KEPT)
      detach(builder, node, op, 0);
    // An address for the ledger is only a key, and nothing reaches the buffer through it.
    if (is_kept || ((marks[i] & MARK_EXPOSED) && !op_attribute(op, LEDGER_ATTRIBUTE)))
      expose(builder, node, op, marks[i] & MARK_EXPOSED);
    // A payload may store any operand that is an element, as linalg.fill does with its value.
    bool is_stored =
        (marks[i] & MARK_STORED) || (contents && levels_of_buffers(node->value->type) < deepest &&
                                     (op->region_count || is_unknown));
    // Deallocation frees from its tables only what the function owned when it was stored.
    if (is_stored && op_attribute(op, OWNED_ATTRIBUTE))
      node->fates |= FATE_RELEASED;
    if (is_stored && contents && op_attribute(op, POOL_ATTRIBUTE))
      enter_pool(node, contents);
    else if (is_stored && contents && (all & MARK_WRITE))
      add_edge(builder, node, contents, EDGE_MEMORY);
    else if (is_stored)
      node->fates |= FATE_ESCAPED;
    if (op->region_count && !op_has(op, OP_TERMINATOR) &&
        (op_flow(op) == FLOW_UNKNOWN || i - inits.first < inits.count || enters_payload))
      add_edge(builder, node, junction_of(builder, op), EDGE_CHOICE);
  }
}

static void follow_global(GraphBuilder *builder, BufferNode *node) {
  const Op *global = op_named_global(&builder->graph->summaries->symbols, node->op);
  node->origins |= op_property(global, "constant") ? ORIGIN_CONSTANT : ORIGIN_GLOBAL;
  const PtrMap *scanned = &builder->graph->summaries->scanned;
  if (scanned->count)
    node->origins |= ptr_map_get(scanned, global) ? ORIGIN_COLLECTED : ORIGIN_UNSCANNED;
  void **first = ptr_map_slot(builder->arena, &builder->globals, global);
  *first = *first ? *first : node;
  unite(builder, *first, node);
}

bool op_shifts_view(const Op *op) {
  Span shift = op_marked_operands(op, MARK_SHIFT);
  int64_t bytes = 0;
  return shift.count && !(value_constant_int(op_operand(op, shift.first), &bytes) && bytes == 0);
}

// A result of which the row says nothing may be any operand, or anything else.
static void follow_choice(GraphBuilder *builder, BufferNode *result, BufferNode **junction) {
  Op *op = result->op;
  bool has_views = op_marked_operands(op, MARK_VIEWED).count;
  if (!*junction && op->region_count)
    *junction = junction_of(builder, op);

  if (!*junction) {
    *junction = new_junction(builder, op);
    for (uint32_t i = 0; i < op->operand_count; i++) {
      BufferNode *operand = node_for(builder, op_operand(op, i));
      if (operand && op_may_view(op, i))
        add_edge(builder, operand, *junction, EDGE_CHOICE);
    }
  }
  add_edge(builder, *junction, result, EDGE_CHOICE);
  if (!has_views && !op_has(op, OP_ELEMENTWISE) && op_flow(op) != FLOW_PARALLEL)
    result->origins |=
        op_has(op, OP_PURE) && op->operand_count == 1 && type_is_tensor_like(op_operand_type(op, 0))
            ? ORIGIN_TENSOR
            : ORIGIN_UNKNOWN | (type_is_memref(result->value->type) && op_is_unknown_code(op) &&
                                        (*junction)->sources
                                    ? ORIGIN_SHIFTED
                                    : 0);
}

// A view or an unknown cast may give a box a type that does not show it, or take it from one. Any
// other view of that memory holds buffers too, since some op may yet turn it back.
static void note_pun(GraphBuilder *builder, BufferNode *source, BufferNode *result) {
  if (!source || levels_of_buffers(source->value->type) == levels_of_buffers(result->value->type))
    return;
  contents_of(builder, result)->origins |= ORIGIN_RETYPED;
  note_holder(builder, source, HOLDS_BUFFERS);
  note_holder(builder, result, HOLDS_BUFFERS);
}

// Of the operands that a result may be with another type, one that holds buffers and one that does
// not. An unknown op with several buffers retypes none.
static void find_retyped(GraphBuilder *builder, Op *op, BufferNode *retyped[2]) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(op, i));
    if (!node || !op_may_view(op, i))
      continue;
    retyped[type_holds_buffers(node->value->type)] = node;
    count++;
  }
  if (count > 1 && op_has(op, OP_UNKNOWN))
    retyped[0] = retyped[1] = NULL;
}

void follow_results(GraphBuilder *builder, Op *op, BufferNode *contents) {
  BufferNode *junction = NULL, *retyped[2] = {0};
  for (uint32_t i = 0; i < op->result_count; i++) {
    BufferNode *result = node_for(builder, &op->results[i]);
    if (!result)
      continue;
    Marks marks = op_result_marks(op, i);
    const Use *viewed =
        marks & (MARK_ALLOC | MARK_STACK | MARK_LOADED) ? NULL : op_viewed_operand(op);
    if (marks & (MARK_ALLOC | MARK_STACK)) {
      result->origins |= marks & MARK_ALLOC ? ORIGIN_HEAP : ORIGIN_STACK;
      result->is_new = true;
      if (contents)
        share_contents(builder, result, contents);
    } else if (viewed) {
      add_view(builder, node_for(builder, viewed->value), result,
               op_operand_marks(op, use_index(viewed)));
      note_pun(builder, node_for(builder, viewed->value), result);
    } else if (marks & MARK_GLOBAL) {
      follow_global(builder, result);
    } else if (node_is_poison(result)) {
      result->origins |= ORIGIN_CONSTANT; // Nothing writes, frees or shares it.
    } else {
      if (contents)
        add_edge(builder, contents, result, EDGE_MEMORY);
      if (contents && (marks & MARK_LOADED))
        continue;
      if (!junction)
        find_retyped(builder, op, retyped);
      follow_choice(builder, result, &junction);
      note_pun(builder, retyped[!type_holds_buffers(result->value->type)], result);
    }
    result->origins |= !result->is_new && type_is_memref(result->value->type) && op_shifts_view(op)
                           ? ORIGIN_SHIFTED
                           : 0;
  }
}
