#include "core/passes/tensor_sharing.h"

#include "core/bufferize/model.h"
#include "core/ir/signature.h"

bool op_materializes(const Op *op) {
  return op_model_has(op, MODEL_ASKS_FOR_COPY) && op_marked_operands(op, MARK_INIT).count;
}

static bool frees_operand(const Op *op, uint32_t operand) {
  return type_is_tensor_like(op_operand_type(op, operand)) &&
         (op_operand_marks(op, operand) & MARK_FREE);
}

bool op_frees_tensor(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (frees_operand(op, i))
      return true;
  return false;
}

typedef bool TypeTest(const Type *type);

static bool takes_and_gives(const Op *op, TypeTest *is_taken, TypeTest *is_given) {
  bool gives = false;
  for (uint32_t i = 0; i < op->result_count; i++)
    gives |= is_given(op->results[i].type);
  for (uint32_t i = 0; gives && i < op->operand_count; i++)
    if (is_taken(op_operand_type(op, i)))
      return true;
  return false;
}

bool op_gives_buffer_of_tensor(const Op *op) {
  return takes_and_gives(op, type_is_tensor_like, type_is_buffer);
}

bool op_gives_tensor_of_buffer(const Op *op) {
  return takes_and_gives(op, type_is_buffer, type_is_tensor_like);
}

bool op_views_tensor(const Op *op) {
  if (!op_has(op, OP_PURE) || op->result_count != 1 || op->region_count || !op->operand_count ||
      !type_is_tensor(op->results->type) || !type_is_tensor(op_operand_type(op, 0)))
    return false;
  Marks marks = op_operand_marks(op, 0);
  return (marks & (MARK_SAME | MARK_RESHAPED | MARK_SLICED)) && !(marks & (MARK_WRITE | MARK_INIT));
}

bool op_may_write_tensor(const Op *op, uint32_t operand) {
  Marks marks = op_operand_marks(op, operand);
  if (!op_has(op, OP_PURE) || (marks & (MARK_WRITE | MARK_INIT)))
    return true;
  if ((marks & MARK_READ) || op_views_tensor(op))
    return false;
  return op->region_count || op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR) ||
         op->result_count != 1 || type_is_tensor_like(op->results->type) ||
         type_is_buffer(op->results->type);
}

// Disjoint sets of values, and after them of ops: an op stands for all that flows through it.
typedef struct Sharing {
  SharingMode mode;
  uint32_t *parents; // 0 for a root.
  uint32_t first_op;
  SharedBuffer *buffers; // By root.
  bool *is_viewed;       // By value id, for SHARING_IN_PLACE.
} Sharing;

static uint32_t set_of(const Sharing *sharing, uint32_t node) {
  uint32_t *parents = sharing->parents;
  for (; parents[node]; node = parents[node])
    if (parents[parents[node]])
      parents[node] = parents[parents[node]];
  return node;
}

static void unite(const Sharing *sharing, uint32_t a, uint32_t b) {
  a = set_of(sharing, a);
  b = set_of(sharing, b);
  if (a != b)
    sharing->parents[a] = b;
}

static bool is_function_argument(const Value *value) {
  const Block *block = value_block(value);
  return !value->op && !block->prev && op_has(block_parent(block), OP_FUNCTION);
}

static bool may_have_layout(const Value *value) {
  const Op *op = value->op;
  if (!op)
    return is_function_argument(value);
  return !op_has(op, OP_PURE) || op_gives_tensor_of_buffer(op) ||
         (op_views_tensor(op) && !(op_operand_marks(op, 0) & MARK_RESHAPED));
}

static bool is_tracked(const Sharing *sharing, const Value *value) {
  if (!type_is_tensor_like(value->type) || sharing->mode == SHARING_AS_WRITTEN)
    return type_is_tensor_like(value->type);
  if (sharing->mode == SHARING_IN_PLACE)
    return !value->op || !op_has(value->op, OP_EMPTY | OP_CONSTANT) ||
           (op_has(value->op, OP_EMPTY) && sharing->is_viewed[value->id]);
  return value->op ? !op_has(value->op, OP_EMPTY) : !is_function_argument(value);
}

static void share_within(const Sharing *sharing, const Op *op) {
  uint32_t node = sharing->first_op + op->id;
  if (op_has(op, OP_STRUCTURED)) {
    Span inits = op_marked_operands(op, MARK_INIT);
    for (uint32_t i = 0; i < op->result_count; i++)
      if (is_tracked(sharing, op_operand(op, inits.first + i)))
        unite(sharing, op->results[i].id, op_operand(op, inits.first + i)->id);
    return;
  }
  bool hands_on = op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR) && op_parent(op);
  if (hands_on && sharing->mode == SHARING_IN_PLACE && op_has(op_parent(op), OP_FUNCTION))
    return;
  if (hands_on)
    unite(sharing, node, sharing->first_op + op_parent(op)->id);
  for (uint32_t i = 0; i < op->result_count; i++) {
    if (type_is_tensor_like(op->results[i].type)) {
      unite(sharing, op->results[i].id, node);
      hands_on = true;
    }
  }
  for (uint32_t i = 0; (hands_on || op->region_count) && i < op->operand_count; i++)
    if (is_tracked(sharing, op_operand(op, i)))
      unite(sharing, op_operand(op, i)->id, node);
  // The arguments of a function are separate buffers.
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i])
      for (uint32_t j = 0; (block->prev || !op_has(op, OP_FUNCTION)) && j < block->arguments.count;
           j++)
        if (is_tracked(sharing, block_argument(block, j)))
          unite(sharing, block_argument(block, j)->id, node);
}

static SharedBuffer *buffer_of(const Sharing *sharing, const Value *value) {
  return &sharing->buffers[set_of(sharing, value->id)];
}

static void note_uses(const Sharing *sharing, const Op *op) {
  bool gives_buffer = op_gives_buffer_of_tensor(op);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (!is_tracked(sharing, op_operand(op, i)))
      continue;
    SharedBuffer *buffer = buffer_of(sharing, op_operand(op, i));
    buffer->id = (uint32_t)(buffer - sharing->buffers);
    // A buffer that gets out, or goes to another block, may be used at any time.
    bool escapes = gives_buffer || op->successor_count || buffer->last_use == UINT32_MAX;
    buffer->last_use = escapes ? UINT32_MAX : op->id;
    buffer->is_freed |= frees_operand(op, i);
    buffer->may_change |= gives_buffer || (i == 1 && op_materializes(op));
    buffer->is_returned |= op_has(op, OP_RETURN_LIKE) && op_has(op_parent(op), OP_FUNCTION);
    buffer->is_argument |= is_function_argument(op_operand(op, i));
    buffer->may_have_layout |= may_have_layout(op_operand(op, i));
  }
  bool takes_buffer = op_gives_tensor_of_buffer(op);
  for (uint32_t i = 0; takes_buffer && i < op->result_count; i++)
    if (is_tracked(sharing, &op->results[i]))
      buffer_of(sharing, &op->results[i])->may_change = true;
}

const SharedBuffer *tensor_sharing(Context *ctx, Op *root, IrCounts counts, SharingMode mode) {
  size_t nodes = (size_t)counts.values + counts.ops;
  Sharing sharing = {mode, ARENA_ARRAY(&ctx->scratch, uint32_t, nodes), counts.values,
                     ARENA_ARRAY(&ctx->scratch, SharedBuffer, nodes)};
  if (mode == SHARING_IN_PLACE) {
    sharing.is_viewed = ARENA_ARRAY(&ctx->scratch, bool, counts.values);
    WALK_OPS (op, ctx, root)
      if (op_views_tensor(op))
        sharing.is_viewed[op_operand(op, 0)->id] = true;
  }
  WALK_OPS (op, ctx, root)
    share_within(&sharing, op);
  WALK_OPS (op, ctx, root)
    note_uses(&sharing, op);
  for (uint32_t value = 1; value < counts.values; value++)
    sharing.buffers[value] = sharing.buffers[set_of(&sharing, value)];
  return sharing.buffers;
}
