#include "core/passes/plan/copies/headroom.h"

#include "core/ir/signature.h"
#include "core/passes/plan/memory.h"

// A segment tree over positions, for adding to a range and reading the maximum.
typedef struct Node {
  int64_t added, highest; // The second includes the first.
} Node;

struct Headroom {
  const Accesses *accesses;
  Node *nodes; // The root is 1, and the slot p is leaf_count + p.
  size_t leaf_count;
  int64_t peak;
};

// The guess for a size that is not known, and a cap that keeps sums from overflowing.
enum { NOMINAL_SIZE = 64, NOMINAL_ELEMENT_BYTES = 8 };
#define MOST_BYTES ((int64_t)1 << 36)

static int64_t bytes_of(const Headroom *headroom, const Storage *storage) {
  if (!storage->allocation || !(op_result_marks(storage->allocation, 0) & MARK_ALLOC))
    return 0;
  const Order *order = headroom->accesses->graph->order;
  const Type *type = storage->allocation->results->type;
  int64_t bytes = element_size(data_layout_at(order->ctx, order->root), type->element);
  bytes = bytes == BYTES_UNKNOWN ? NOMINAL_ELEMENT_BYTES : bytes;
  for (int32_t dim = 0; dim < type->rank; dim++)
    bytes = size_multiply(bytes, type->shape[dim] == DYNAMIC ? NOMINAL_SIZE : type->shape[dim]);
  return bytes == DYNAMIC || bytes > MOST_BYTES ? MOST_BYTES : bytes;
}

Interval held_until(const Headroom *headroom, const MemoryAccess *last) {
  const Storage *storage = last->storage;
  const Op *allocation = storage->allocation;
  if (!allocation || last->op == allocation)
    return (Interval){1, 0};
  const Op *end = op_ancestor_in(last->op, allocation->block);
  if (!end || storage->escape)
    end = allocation->block->last;
  return (Interval){start_of(headroom->accesses, allocation), end_of(headroom->accesses, end)};
}

static void pull_up(Node *nodes, size_t at) {
  int64_t left = nodes[2 * at].highest, right = nodes[2 * at + 1].highest;
  nodes[at].highest = nodes[at].added + (left > right ? left : right);
}

static void raise_node(Node *node, int64_t bytes) {
  node->added += bytes;
  node->highest += bytes;
}

static void add(Headroom *headroom, Interval held, int64_t bytes) {
  if (held.start > held.end)
    return;
  size_t first = headroom->leaf_count + held.start / MOMENTS_PER_OP,
         last = headroom->leaf_count + held.end / MOMENTS_PER_OP;
  for (size_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
    if (low % 2)
      raise_node(&headroom->nodes[low++], bytes);
    if (high % 2)
      raise_node(&headroom->nodes[--high], bytes);
  }
  while (first > 1) {
    pull_up(headroom->nodes, first /= 2);
    pull_up(headroom->nodes, last /= 2);
  }
}

Headroom *headroom_of(const Accesses *accesses) {
  Arena *scratch = &accesses->ctx->scratch;
  Headroom *headroom = ARENA_NEW(scratch, Headroom);
  headroom->accesses = accesses;
  headroom->leaf_count = 2;
  while (headroom->leaf_count <= end_of(accesses, accesses->function) / MOMENTS_PER_OP + 1)
    headroom->leaf_count *= 2;
  headroom->nodes = ARENA_ARRAY(scratch, Node, 2 * headroom->leaf_count);
  Node *leaves = headroom->nodes + headroom->leaf_count;
  for (uint32_t i = 0; i < accesses->allocations.count; i++) {
    guard_poll(scratch->guard);
    const Storage *storage = accesses->allocations.items[i];
    Interval held = held_until(headroom, storage->last);
    if (held.start > held.end)
      continue;
    leaves[held.start / MOMENTS_PER_OP].highest += bytes_of(headroom, storage);
    leaves[held.end / MOMENTS_PER_OP + 1].highest -= bytes_of(headroom, storage);
  }
  for (size_t at = 1; at < headroom->leaf_count; at++) {
    leaves[at].highest += leaves[at - 1].highest;
    if (leaves[at].highest > headroom->peak)
      headroom->peak = leaves[at].highest;
  }
  // The needs of a callee that allocates are not known, so the peak may be at its call.
  for (uint32_t i = 0; i < accesses->graph->calls.count; i++) {
    const Op *call = accesses->graph->calls.items[i];
    if (heap_effects(accesses->calls, call))
      leaves[start_of(accesses, call) / MOMENTS_PER_OP].highest = headroom->peak;
  }
  for (size_t at = headroom->leaf_count; --at;)
    pull_up(headroom->nodes, at);
  return headroom;
}

static void apply(Headroom *headroom, LifetimeChange change, int64_t sign) {
  if (change.from.start == change.to.start && change.from.end == change.to.end)
    return;
  int64_t bytes = sign * bytes_of(headroom, change.storage);
  add(headroom, change.from, -bytes);
  add(headroom, change.to, bytes);
}

bool headroom_allows(Headroom *headroom, LifetimeChange shorter, LifetimeChange longer) {
  apply(headroom, shorter, 1);
  apply(headroom, longer, 1);
  if (headroom->nodes[1].highest <= headroom->peak)
    return true;
  apply(headroom, shorter, -1);
  apply(headroom, longer, -1);
  return false;
}
