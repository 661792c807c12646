// Reorders the ops of a block so that fewer bytes of tensors are live at once:
//
//   %a = linalg.exp ...                    %a = linalg.exp ...
//   %b = linalg.log ...          becomes   %x = linalg.reduce ins(%a)
//   %x = linalg.reduce ins(%a)             %b = linalg.log ...
//   %y = linalg.reduce ins(%b)             %y = linalg.reduce ins(%b)
//
// The best order is NP-hard to find. The pass makes a graph of what must precede what, tries a few
// schedules that each take linear time, and takes the best one if it beats the order as written.
#include "core/buffers/bytes.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/passes/pass.h"
#include "core/passes/tensor_sharing.h"

enum {
  ASSUMED_SIZE = 64, // Of a dynamic dimension.
  LEAST_GAIN = 256,  // One part in this many. Less is lost in the alignment of buffers.
};

typedef struct Node Node;
typedef VEC(Node *) NodeVec;

// A tensor that the block makes, with its views. It is live until the last op that uses any of
// them.
typedef struct Storage {
  int64_t bytes;
  uint32_t user_count;
  uint32_t user_sum;     // Of the users' positions, modulo 2^32.
  const Node *last_user; // As written.
  // Of the users that are not yet scheduled. With one left, the sum is its position.
  uint32_t users_left, sum_left;
} Storage;

typedef VEC(Storage *) StorageVec;

struct Node {
  Op *op;
  NodeVec before, after; // The ops that must precede it, and those that must follow it.
  Node *deepest;         // The one before it that ends the longest chain.
  uint32_t depth;
  StorageVec uses;
  StorageVec reusable; // Those whose place a result can take, if this is their last use.
  int64_t made_bytes;  // Of its results.
  int64_t kept_bytes;  // Of those that are used.
  bool is_trivial;     // It neither makes nor uses a storage, and nor does any op before it.
  bool frees_as_written;

  // The state of the schedule that is being tried.
  bool is_scheduled;
  uint32_t visited;    // How many of `before` have been looked at.
  uint32_t waits_for;  // How many of `before` are neither scheduled nor trivial.
  int64_t freed_bytes; // Of the storages that no other op still uses.
};

// The accesses so far to tensors that may share a buffer.
typedef struct Accesses {
  const Block *block; // In another block, the rest is stale.
  Node *write;
  NodeVec reads; // Since that write.
} Accesses;

typedef struct Reorderer {
  Context *ctx;
  const SharedBuffer *buffers;
  Accesses *accesses;   // By the id of a shared buffer.
  bool *is_external;    // Likewise: an op with effects gave a tensor in it.
  Node **node_of;       // By op id.
  Storage **storage_of; // By value id.
  int64_t max_bytes;    // No tensor counts for more, so that their sum cannot overflow.

  // The current block.
  Block *block;
  const DataLayout *layout;
  Node *nodes;
  uint32_t node_count;
  StorageVec storages;
  Node *last_effect;
  NodeVec held; // The ops since then that must precede the next effect.
} Reorderer;

// The graph

static void require_order(const Reorderer *reorderer, Node *first, Node *second) {
  if (!first || first == second || (first->after.count && VEC_LAST(&first->after) == second))
    return;
  VEC_PUSH(&reorderer->ctx->scratch, &first->after, second);
  VEC_PUSH(&reorderer->ctx->scratch, &second->before, first);
  if (first->depth >= second->depth) {
    second->depth = first->depth + 1;
    second->deepest = first;
  }
}

// Reads and writes of one buffer keep their order, so what was in place stays in place. Taking
// a view counts as a read, since bufferizing may copy there.
static void add_access(const Reorderer *reorderer, Node *node, uint32_t buffer, bool writes) {
  Accesses *accesses = &reorderer->accesses[buffer];
  if (accesses->block != reorderer->block)
    *accesses = (Accesses){reorderer->block};
  require_order(reorderer, accesses->write, node);
  if (!writes) {
    VEC_PUSH(&reorderer->ctx->scratch, &accesses->reads, node);
    return;
  }
  while (accesses->reads.count)
    require_order(reorderer, VEC_POP(&accesses->reads), node);
  accesses->write = node;
}

static bool is_local(const Reorderer *reorderer, const Value *value) {
  return value->op && value->op->block == reorderer->block;
}

static Storage *storage_of(const Reorderer *reorderer, const Value *value) {
  return is_local(reorderer, value) ? reorderer->storage_of[value->id] : NULL;
}

static void add_user(const Reorderer *reorderer, Node *node, Storage *storage) {
  if (!storage || storage->last_user == node)
    return;
  storage->last_user = node;
  storage->user_count++;
  storage->user_sum += (uint32_t)(node - reorderer->nodes);
  VEC_PUSH(&reorderer->ctx->scratch, &node->uses, storage);
}

static bool is_tied_to_memory(const Reorderer *reorderer, const Value *value) {
  const SharedBuffer *buffer = &reorderer->buffers[value->id];
  return type_is_buffer(value->type) || buffer->may_change || buffer->is_freed ||
         reorderer->is_external[buffer->id];
}

static bool has_effects(const Op *op) {
  return op_own_effects(op) || op_materializes(op) || op_frees_tensor(op) ||
         op_gives_buffer_of_tensor(op) || op_gives_tensor_of_buffer(op);
}

// No op rises above an effect, which may be what keeps it from trapping. It may sink below one
// unless it is held: it may trap, run for ever or see the effect.
static void order_with_effects(Reorderer *reorderer, Node *node, bool is_effect, bool is_held) {
  require_order(reorderer, reorderer->last_effect, node);
  if (is_effect) {
    while (reorderer->held.count)
      require_order(reorderer, VEC_POP(&reorderer->held), node);
    reorderer->last_effect = node;
  } else if (is_held) {
    VEC_PUSH(&reorderer->ctx->scratch, &reorderer->held, node);
  }
}

// False if an operand is defined later, as it may be in a block that never runs.
static bool add_dependences(Reorderer *reorderer, Node *node) {
  bool is_effect = false, is_held = false;
  WALK_OPS (op, reorderer->ctx, node->op) {
    is_effect |= has_effects(op);
    is_held |= op_has(op, OP_MAY_TRAP) || (op->region_count && op->info->row->flow != FLOW_PAYLOAD);
    for (uint32_t i = 0; i < op->operand_count; i++) {
      const Value *value = op_operand(op, i);
      if (is_local(reorderer, value)) {
        if (value->op->id >= node->op->id)
          return false;
        require_order(reorderer, reorderer->node_of[value->op->id], node);
        add_user(reorderer, node, storage_of(reorderer, value));
      }
      is_held |= is_tied_to_memory(reorderer, value);
      uint32_t buffer = reorderer->buffers[value->id].id;
      if (buffer)
        add_access(reorderer, node, buffer, op_may_write_tensor(op, i));
    }
  }
  order_with_effects(reorderer, node, is_effect, is_held);
  return true;
}

static int64_t tensor_bytes(const Reorderer *reorderer, const Type *type) {
  if (!type_is_tensor(type))
    return 0;
  int64_t bytes = bytes_max(element_size(reorderer->layout, type->element), 1);
  for (int32_t dim = 0; dim < type->rank; dim++)
    bytes = bytes_multiply(bytes, type->shape[dim] == DYNAMIC ? ASSUMED_SIZE : type->shape[dim]);
  return bytes < reorderer->max_bytes ? bytes : reorderer->max_bytes;
}

static void add_results(Reorderer *reorderer, Node *node) {
  Arena *scratch = &reorderer->ctx->scratch;
  const Op *op = node->op;
  if (op_views_tensor(op)) {
    reorderer->storage_of[op->results->id] = storage_of(reorderer, op_operand(op, 0));
    return;
  }
  // An empty tensor takes no memory until it is written.
  if (op_has(op, OP_EMPTY | OP_CONSTANT) || op_gives_tensor_of_buffer(op))
    return;
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Value *result = &op->results[i];
    int64_t bytes = tensor_bytes(reorderer, result->type);
    if (!bytes)
      continue;
    Storage *storage = reorderer->storage_of[result->id] = ARENA_NEW(scratch, Storage);
    storage->bytes = bytes;
    VEC_PUSH(scratch, &reorderer->storages, storage);
    node->made_bytes += bytes;
    node->kept_bytes += result->uses ? bytes : 0;
  }
  if (!node->made_bytes)
    return;
  Marks *marks = ARENA_ARRAY(scratch, Marks, op->operand_count);
  op_operand_effects(reorderer->ctx, op, marks);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Storage *storage = storage_of(reorderer, op_operand(op, i));
    if (storage && ((op_operand_marks(op, i) & MARK_INIT) ||
                    ((marks[i] & MARK_ELEMENTWISE) && storage->bytes == node->made_bytes)))
      VEC_PUSH(scratch, &node->reusable, storage);
  }
}

// The terminator stands for the uses in other blocks.
static void add_later_uses(const Reorderer *reorderer, const Op *op) {
  const Block *block = reorderer->block;
  Node *terminator = reorderer->node_of[block->last->id];
  for (uint32_t i = 0; i < op->result_count; i++)
    FOR_EACH_USE (use, &op->results[i]) {
      if (use->op->id >= block->first->id && use->op->id <= block->last->last_id)
        continue;
      require_order(reorderer, reorderer->node_of[op->id], terminator);
      add_user(reorderer, terminator, storage_of(reorderer, use->value));
    }
}

static bool build_graph(Reorderer *reorderer) {
  Node *node = reorderer->nodes;
  FOR_EACH_OP (op, reorderer->block) {
    node->op = op;
    reorderer->node_of[op->id] = node;
    if (!add_dependences(reorderer, node))
      return false;
    add_results(reorderer, node);
    node->is_trivial = !node->made_bytes && !node->uses.count && node != reorderer->last_effect;
    for (uint32_t i = 0; i < node->before.count; i++)
      node->is_trivial &=
          node->before.items[i]->is_trivial || node->before.items[i] == reorderer->last_effect;
    node++;
  }
  if (reorderer->block->last->successor_count)
    FOR_EACH_OP (op, reorderer->block)
      add_later_uses(reorderer, op);
  return true;
}

// Schedules

// Which ops keep their turn. The others wait until one of those needs them. In all but the first
// strategy, an op also runs as soon as it can if that frees memory.
typedef enum Strategy {
  AS_WRITTEN,
  ALL_IN_TURN,
  FREEING_IN_TURN, // Those that free as much as they make.
  LAST_IN_TURN,    // Those that nothing has to follow.
  STRATEGY_COUNT,
} Strategy;

typedef struct Schedule {
  const Reorderer *reorderer;
  Strategy strategy;
  NodeVec order;
  NodeVec wanted; // A stack of ops to schedule, each after what must precede it.
  int64_t live_bytes, peak_bytes;
} Schedule;

static void want(Schedule *schedule, Node *node) {
  VEC_PUSH(&schedule->reorderer->ctx->scratch, &schedule->wanted, node);
}

// A view of a storage frees nothing, but the ops that it makes ready may.
static void want_if_it_frees(Schedule *schedule, Node *node) {
  if (schedule->strategy != AS_WRITTEN && !node->waits_for && node->uses.count && node->op->next &&
      node->freed_bytes >= node->kept_bytes)
    want(schedule, node);
}

static void start_schedule(Schedule *schedule) {
  const Reorderer *reorderer = schedule->reorderer;
  for (uint32_t i = 0; i < reorderer->node_count; i++) {
    guard_poll(&reorderer->ctx->guard);
    Node *node = &reorderer->nodes[i];
    node->is_scheduled = false;
    node->visited = node->waits_for = 0;
    node->freed_bytes = 0;
    for (uint32_t j = 0; j < node->before.count; j++)
      node->waits_for += !node->before.items[j]->is_trivial;
  }
  for (uint32_t i = 0; i < reorderer->storages.count; i++) {
    Storage *storage = reorderer->storages.items[i];
    storage->users_left = storage->user_count;
    storage->sum_left = storage->user_sum;
    if (storage->users_left == 1)
      reorderer->nodes[storage->sum_left].freed_bytes += storage->bytes;
  }
}

static void append(Schedule *schedule, Node *node) {
  const Reorderer *reorderer = schedule->reorderer;
  node->is_scheduled = true;
  VEC_PUSH(&reorderer->ctx->scratch, &schedule->order, node);
  int64_t new_bytes = node->made_bytes;
  for (uint32_t i = 0; i < node->reusable.count; i++)
    if (node->reusable.items[i]->users_left == 1)
      new_bytes = bytes_max(new_bytes - node->reusable.items[i]->bytes, 0);
  schedule->peak_bytes = bytes_max(schedule->peak_bytes, schedule->live_bytes + new_bytes);
  schedule->live_bytes += node->kept_bytes - node->freed_bytes;
  if (schedule->strategy == AS_WRITTEN)
    node->frees_as_written = node->freed_bytes && node->freed_bytes >= node->kept_bytes;

  for (uint32_t i = 0; i < node->uses.count; i++) {
    Storage *storage = node->uses.items[i];
    storage->sum_left -= (uint32_t)(node - reorderer->nodes);
    if (--storage->users_left == 1) {
      reorderer->nodes[storage->sum_left].freed_bytes += storage->bytes;
      want_if_it_frees(schedule, &reorderer->nodes[storage->sum_left]);
    }
  }
  for (uint32_t i = node->after.count; !node->is_trivial && i-- > 0;) {
    node->after.items[i]->waits_for--;
    want_if_it_frees(schedule, node->after.items[i]);
  }
}

// The longest chain comes first, so that short ones do not hold their results while it runs.
static Node *next_needed(Node *node) {
  if (node->deepest && !node->deepest->is_scheduled)
    return node->deepest;
  for (; node->visited < node->before.count; node->visited++)
    if (!node->before.items[node->visited]->is_scheduled)
      return node->before.items[node->visited];
  return NULL;
}

static void schedule_with_needs(Schedule *schedule, Node *root) {
  want(schedule, root);
  while (schedule->wanted.count) {
    guard_poll(&schedule->reorderer->ctx->guard);
    Node *node = VEC_LAST(&schedule->wanted), *needed = next_needed(node);
    if (needed) {
      want(schedule, needed);
      continue;
    }
    schedule->wanted.count--;
    if (!node->is_scheduled)
      append(schedule, node);
  }
}

static Schedule make_schedule(const Reorderer *reorderer, Strategy strategy) {
  Schedule schedule = {reorderer, strategy};
  VEC_RESERVE(&reorderer->ctx->scratch, &schedule.order, reorderer->node_count);
  start_schedule(&schedule);
  // Every op is, or precedes, one that nothing has to follow. The terminator is the last of those.
  for (uint32_t i = 0; i < reorderer->node_count; i++) {
    Node *node = &reorderer->nodes[i];
    if (strategy <= ALL_IN_TURN || !node->after.count ||
        (strategy == FREEING_IN_TURN && node->frees_as_written))
      schedule_with_needs(&schedule, node);
  }
  return schedule;
}

static void reorder_block(Reorderer *reorderer, Block *block) {
  Context *ctx = reorderer->ctx;
  uint32_t count = 0, makers = 0;
  FOR_EACH_OP (op, block) {
    count++;
    makers += op->result_count && type_is_tensor(op->results->type);
  }
  if (makers < 2 || !op_has(block->last, OP_TERMINATOR))
    return;
  reorderer->block = block;
  reorderer->layout = data_layout_at(ctx, block->first);
  reorderer->nodes = ARENA_ARRAY(&ctx->scratch, Node, count);
  reorderer->node_count = count;
  reorderer->storages.count = reorderer->held.count = 0;
  reorderer->last_effect = NULL;
  if (!build_graph(reorderer))
    return;
  Schedule best = make_schedule(reorderer, AS_WRITTEN);
  best.peak_bytes -= best.peak_bytes / LEAST_GAIN;
  for (Strategy strategy = ALL_IN_TURN; strategy < STRATEGY_COUNT; strategy++) {
    Schedule schedule = make_schedule(reorderer, strategy);
    if (schedule.peak_bytes < best.peak_bytes)
      best = schedule;
  }
  for (uint32_t i = 0; best.strategy != AS_WRITTEN && i < count; i++)
    op_move(block, NULL, best.order.items[i]->op);
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  Arena *scratch = &ctx->scratch;
  IrCounts counts = ir_number(ctx, root);
  size_t buffer_count = (size_t)counts.values + counts.ops;
  Reorderer reorderer = {ctx,
                         tensor_sharing(ctx, root, counts, SHARING_IN_PLACE),
                         ARENA_ARRAY(scratch, Accesses, buffer_count),
                         ARENA_ARRAY(scratch, bool, buffer_count),
                         ARENA_ARRAY(scratch, Node *, counts.ops),
                         ARENA_ARRAY(scratch, Storage *, counts.values),
                         INT64_MAX / counts.values};
  BlockVec blocks = {0};
  WALK_OPS (op, ctx, root) {
    for (uint32_t i = 0; i < op->result_count; i++) {
      uint32_t buffer = reorderer.buffers[op->results[i].id].id;
      reorderer.is_external[buffer] |= buffer && !op_has(op, OP_PURE);
    }
    if (!op_has(op, OP_FUNCTION) && !op_has_plain_regions(op))
      continue;
    for (uint32_t i = 0; i < op->region_count; i++)
      FOR_EACH_BLOCK (block, op->regions[i])
        VEC_PUSH(scratch, &blocks, block);
  }
  for (uint32_t i = 0; i < blocks.count; i++)
    reorder_block(&reorderer, blocks.items[i]);
}

const Pass reorder_for_memory_pass = {
    .name = "reorder-for-memory",
    .summary = "Reorder independent ops where that lowers the peak of live tensors",
    .run = run,
};
