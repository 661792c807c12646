// A transfer is an op with MARK_ASYNC operands, such as memref.dma_start. It is certain to be over
// at a later op of its block that has OP_WAITS and names its tag with the same subscripts, or its
// token, or that is of its dialect and names nothing. Any other transfer may last until any later
// wait, and so may one that shares its tag with such a transfer, since the wait may be for either.
// A caller may have left one open on any tag that it has. The same doubt arises where two tags may
// be one, and the later transfer is waited for first:
//
//   memref.dma_start ..., %tags[%i]
//   memref.dma_start ..., %tags[%j]
//   memref.dma_wait %tags[%j]        // ends the first if %i is %j
#include "core/analysis/graph_builder.h"
#include "core/support/sweep.h"

// What a wait names first: a token, or a tag and its subscripts.
typedef struct Tag {
  const Block *block;
  const Value *value;
  const Attr *map;
  const Use *subscripts;
  uint32_t count;
} Tag;

typedef struct Transfer {
  Tag tag;
  Op *start, *wait;                              // The second is NULL while it is open.
  struct Transfer *oldest, *newest, *next_alike; // A queue of those with this tag, in its first.
  struct Transfer *previous_in_block;
} Transfer;

static Tag tag_at(const Op *op, uint32_t operand) {
  const Value *value = op_operand(op, operand);
  const Attr *map = op_attribute(op, "tag_map");
  uint32_t count = attr_is(map, ATTR_AFFINE_MAP) ? map->dims + map->symbols
                   : type_is_memref(value->type) && value->type->rank > 0
                       ? (uint32_t)value->type->rank
                       : 0;
  uint32_t rest = op->operand_count - operand - 1;
  return (Tag){op->block, value, map, &op->operands[operand + 1], count < rest ? count : rest};
}

static const void *subscript(const Tag *tag, uint32_t i) {
  const Value *value = tag->subscripts[i].value;
  return value_constant(value) ? (const void *)value_constant(value) : value;
}

static uint64_t hash_tag(const Tag *tag) {
  uint64_t hash = hash_pointer(hash_pointer(0, tag->block), tag->value);
  for (uint32_t i = 0; i < tag->count; i++)
    hash = hash_pointer(hash, subscript(tag, i));
  return hash;
}

static bool same_tag(const void *item, const void *key) {
  const Tag *a = item, *b = key;
  bool same =
      a->block == b->block && a->value == b->value && a->map == b->map && a->count == b->count;
  for (uint32_t i = 0; same && i < a->count; i++)
    same = subscript(a, i) == subscript(b, i);
  return same;
}

void begin_transfer(GraphBuilder *builder, Op *start) {
  uint32_t last_buffer = start->operand_count - 1;
  while (last_buffer && !type_is_buffer(op_operand_type(start, last_buffer)))
    last_buffer--;
  Transfer *transfer = ARENA_NEW(builder->arena, Transfer);
  transfer->tag =
      start->result_count ? (Tag){start->block, start->results} : tag_at(start, last_buffer);
  transfer->start = start;
  void **last = ptr_map_slot(builder->arena, &builder->transfers_by_block, start->block);
  transfer->previous_in_block = *last;
  *last = transfer;
  VEC_PUSH(builder->arena, &builder->all_transfers, transfer);

  uint64_t hash = hash_tag(&transfer->tag);
  Transfer *queue = hash_set_find(&builder->transfers, hash, same_tag, &transfer->tag);
  if (!queue)
    hash_set_add(builder->arena, &builder->transfers, hash, queue = transfer);
  *(queue->oldest ? &queue->newest->next_alike : &queue->oldest) = transfer;
  queue->newest = transfer;
}

static void finish(GraphBuilder *builder, Transfer *transfer, Op *wait) {
  Op *start = transfer->start;
  for (uint32_t i = 0; !transfer->wait && i < start->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(start, i));
    Marks marks = op_operand_marks(start, i);
    if (node && (marks & MARK_ASYNC))
      add_use(builder, node, wait, NULL, marks & (MARK_READ | MARK_WRITE));
  }
  for (uint32_t i = 0; !transfer->wait && i < start->result_count; i++)
    if (node_for(builder, &start->results[i]))
      add_use(builder, node_for(builder, &start->results[i]), wait, NULL, MARK_WRITE);
  transfer->wait = transfer->wait ? transfer->wait : wait;
}

static BufferNode *tag_buffer(const GraphBuilder *builder, const Transfer *transfer) {
  return type_is_buffer(transfer->tag.value->type)
             ? buffer_node(builder->graph, transfer->tag.value)
             : NULL;
}

static void leave_open(GraphBuilder *builder, const Transfer *transfer) {
  Op *start = transfer->start;
  if (tag_buffer(builder, transfer))
    tag_buffer(builder, transfer)->fates |= FATE_TAG;
  for (uint32_t i = 0; i < start->operand_count; i++)
    if (node_for(builder, op_operand(start, i)) && (op_operand_marks(start, i) & MARK_ASYNC))
      outlast(builder, node_for(builder, op_operand(start, i)), start);
  for (uint32_t i = 0; i < start->result_count; i++)
    if (node_for(builder, &start->results[i]))
      outlast(builder, node_for(builder, &start->results[i]), start);
}

static Str dialect_of(const Op *op) {
  Str name = op->info->name;
  return str_split(&name, '.');
}

void end_transfer(GraphBuilder *builder, Op *wait) {
  if (!wait->operand_count) {
    void **last = ptr_map_slot(builder->arena, &builder->transfers_by_block, wait->block);
    for (Transfer *transfer = *last; transfer; transfer = transfer->previous_in_block)
      if (str_equal(dialect_of(transfer->start), dialect_of(wait)))
        finish(builder, transfer, wait);
    *last = NULL;
    return;
  }
  Tag tag = tag_at(wait, 0);
  Transfer *queue = hash_set_find(&builder->transfers, hash_tag(&tag), same_tag, &tag);
  if (queue && queue->oldest) {
    finish(builder, queue->oldest, wait);
    queue->oldest = queue->oldest->next_alike;
  }
}

enum { WAITED = 1, SHARED = 2, OPEN = 4 };

// By the index of a class's leader: whether the function waits on it, and whether other code has
// it.
static uint8_t *survey_tags(const GraphBuilder *builder) {
  const BufferGraph *graph = builder->graph;
  uint8_t *classes = ARENA_ARRAY(builder->arena, uint8_t, graph->nodes.count);
  SWEEP (i, builder->arena->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (node_may_be_callers(node) || (node->fates & (FATE_LENT | FATE_SHARED)))
      classes[class_of_node(node)->index] |= SHARED;
  }
  for (uint32_t i = 0; i < graph->uses.count; i++)
    if (op_has(graph->uses.items[i].op, OP_WAITS) && graph->uses.items[i].operand)
      classes[class_of_node(graph->uses.items[i].node)->index] |= WAITED;
  return classes;
}

// Tags that other code has may all be one, so they share the index 0.
static uint32_t alias_index(const uint8_t *classes, const BufferNode *tag) {
  uint32_t index = class_of_node(tag)->index;
  return classes[index] & SHARED ? 0 : index + 1;
}

void detach_open_transfers(GraphBuilder *builder) {
  const BufferGraph *graph = builder->graph;
  if (!builder->all_transfers.count)
    return;
  uint8_t *classes = survey_tags(builder);
  Position *last_waits = ARENA_ARRAY(builder->arena, Position, graph->nodes.count + 1);
  SWEEP (i, builder->arena->guard, builder->all_transfers) {
    const Transfer *transfer = builder->all_transfers.items[i];
    const BufferNode *tag = tag_buffer(builder, transfer);
    // A pipelined loop waits for the last iteration's transfer before it starts its own. If only
    // this function has the tag, then no caller could finish the last one, so the function does.
    if (tag && classes[class_of_node(tag)->index] == WAITED &&
        order_cycle_after(block_order(graph->order, transfer->start->block), 0))
      *ptr_map_slot(builder->arena, &builder->awaited, transfer->start) = builder;
    bool is_overtaking = false;
    if (tag && transfer->wait) {
      Position wait = op_interval(graph->order, transfer->wait).start,
               *last = &last_waits[alias_index(classes, tag)];
      is_overtaking = *last > wait && transfer->wait->operand_count;
      *last = position_later(*last, wait);
    }
    if (!transfer->wait || is_overtaking)
      leave_open(builder, transfer);
  }
  uint8_t doubted = OPEN | (graph->summaries->tags_are_idle ? 0 : SHARED);
  for (uint32_t i = 0; i < builder->detached.count; i++) {
    const BufferNode *node = builder->detached.items[i].node;
    classes[class_of_node(node)->index] |= OPEN;
    doubted |= node->fates & FATE_TAG ? classes[class_of_node(node)->index] & SHARED : 0;
  }
  SWEEP (i, builder->arena->guard, builder->all_transfers) {
    const Transfer *transfer = builder->all_transfers.items[i];
    const BufferNode *tag = tag_buffer(builder, transfer);
    if (transfer->wait && transfer->wait->operand_count && tag &&
        (classes[class_of_node(tag)->index] & doubted))
      leave_open(builder, transfer);
  }
}

// Code with no body may start a transfer on any tag that it is given.
static bool may_lend_tag(SymbolTables *symbols, const Op *op) {
  bool is_unseen = op_has(op, OP_CALL) ? !op_body(call_callee(symbols, op), 0)
                                       : op_has(op, OP_INDIRECT_CALL | OP_UNKNOWN);
  for (uint32_t i = 0; is_unseen && i < op->operand_count; i++)
    if (type_is_memref(op_operand_type(op, i)) &&
        op_operand_type(op, i)->element->kind == TYPE_INTEGER)
      return true;
  return false;
}

// It is enough that each block has as many waits as transfers, with no call between them.
bool tags_are_idle_at_calls(SymbolTables *symbols, Op *root) {
  Context *ctx = symbols->ctx;
  BlockVec open = {0};
  WALK_OPS (op, ctx, root) {
    if (op_marked_operands(op, MARK_ASYNC).count)
      VEC_PUSH(&ctx->scratch, &open, op->block);
    else if (op_has(op, OP_WAITS) ? !open.count || VEC_POP(&open) != op->block
                                  : (open.count && op_has(op, OP_CALL | OP_INDIRECT_CALL)) ||
                                        may_lend_tag(symbols, op))
      return false;
  }
  return !open.count;
}
