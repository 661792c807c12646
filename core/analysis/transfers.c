// A transfer is an op with MARK_ASYNC operands, such as memref.dma_start. It is certain to be over
// at a later op of its block that has OP_WAITS and names its tag with the same subscripts, or its
// token, or no tag or token at all. Any other transfer may last until any later wait.
#include "core/analysis/graph_builder.h"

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
  Op *start;                                     // NULL once it is over.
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

// With no `wait`, it stays open.
static void finish(GraphBuilder *builder, Transfer *transfer, Op *wait) {
  Op *start = transfer->start;
  transfer->start = NULL;
  for (uint32_t i = 0; start && i < start->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(start, i));
    Marks marks = op_operand_marks(start, i);
    if (node && (marks & MARK_ASYNC) && wait)
      add_use(builder, node, wait, NULL, marks & (MARK_READ | MARK_WRITE));
    else if (node && (marks & MARK_ASYNC))
      outlast(builder, node, start);
  }
}

void end_transfer(GraphBuilder *builder, Op *wait) {
  if (!wait->operand_count) {
    void **last = ptr_map_slot(builder->arena, &builder->transfers_by_block, wait->block);
    for (Transfer *transfer = *last; transfer; transfer = transfer->previous_in_block)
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

void detach_open_transfers(GraphBuilder *builder) {
  for (uint32_t i = 0; i < builder->all_transfers.count; i++) {
    guard_poll(builder->arena->guard);
    finish(builder, builder->all_transfers.items[i], NULL);
  }
}
