#include "core/passes/plan/copies/headroom.h"

#include "core/ir/signature.h"
#include "core/passes/plan/memory.h"

// A segment tree over positions, for adding to a range and reading the maximum.
typedef struct Node {
  int64_t added, highest; // The second includes the first.
} Node;

struct Headroom {
  Node *nodes; // The root is 1, and position p is leaf_count + p.
  size_t leaf_count;
  int64_t peak;
};

// The guess for a size that is not known, and a cap that keeps sums from overflowing.
enum { NOMINAL_SIZE = 64, NOMINAL_BITS = 64 };
#define MOST_BYTES ((int64_t)1 << 36)

static int64_t bytes_of(const Storage *storage) {
  if (!storage->allocation || !(op_result_marks(storage->allocation, 0) & MARK_ALLOC))
    return 0;
  const Type *type = storage->allocation->results->type;
  int64_t bytes = ((type->element->width ? type->element->width : NOMINAL_BITS) + 7) / 8;
  for (int32_t dim = 0; dim < type->rank; dim++)
    bytes = size_multiply(bytes, type->shape[dim] == DYNAMIC ? NOMINAL_SIZE : type->shape[dim]);
  return bytes == DYNAMIC || bytes > MOST_BYTES ? MOST_BYTES : bytes;
}

Stay stay_until(const Touch *last) {
  const Storage *storage = last->storage;
  const Op *allocation = storage->allocation;
  if (!allocation || last->op == allocation)
    return (Stay){1, 0};
  const Op *end = ancestor_in(allocation->block, last->op);
  if (!end || storage->escape)
    end = allocation->block->last;
  return (Stay){allocation->id, end->last_id};
}

static void pull_up(Node *nodes, size_t at) {
  int64_t left = nodes[2 * at].highest, right = nodes[2 * at + 1].highest;
  nodes[at].highest = nodes[at].added + (left > right ? left : right);
}

static void raise_node(Node *node, int64_t bytes) {
  node->added += bytes;
  node->highest += bytes;
}

static void add(Headroom *headroom, Stay stay, int64_t bytes) {
  if (stay.first > stay.last)
    return;
  size_t first = headroom->leaf_count + stay.first, last = headroom->leaf_count + stay.last;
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

Headroom *headroom_of(const Touches *touches) {
  Arena *scratch = &touches->ctx->scratch;
  Headroom *headroom = ARENA_NEW(scratch, Headroom);
  headroom->leaf_count = 2;
  while (headroom->leaf_count <= touches->position_count)
    headroom->leaf_count *= 2;
  headroom->nodes = ARENA_ARRAY(scratch, Node, 2 * headroom->leaf_count);
  Node *leaves = headroom->nodes + headroom->leaf_count;
  for (uint32_t i = 0; i < touches->allocations.count; i++) {
    guard_poll(scratch->guard);
    const Storage *storage = touches->allocations.items[i];
    Stay stay = stay_until(storage->last);
    if (stay.first > stay.last)
      continue;
    leaves[stay.first].highest += bytes_of(storage);
    leaves[stay.last + 1].highest -= bytes_of(storage);
  }
  for (size_t at = 1; at < headroom->leaf_count; at++) {
    leaves[at].highest += leaves[at - 1].highest;
    if (leaves[at].highest > headroom->peak)
      headroom->peak = leaves[at].highest;
  }
  // A callee's own needs are not known, so the peak may be at any call.
  for (const Touch *touch = touches->foreign.first; touch; touch = touch->next) {
    guard_poll(scratch->guard);
    if (op_has(touch->op, OP_CALL))
      leaves[touch->op->id].highest = headroom->peak;
  }
  for (size_t at = headroom->leaf_count; --at;)
    pull_up(headroom->nodes, at);
  return headroom;
}

static void apply(Headroom *headroom, StayChange change, int64_t sign) {
  if (change.from.first == change.to.first && change.from.last == change.to.last)
    return;
  int64_t bytes = sign * bytes_of(change.storage);
  add(headroom, change.from, -bytes);
  add(headroom, change.to, bytes);
}

bool headroom_allows(Headroom *headroom, StayChange shorter, StayChange longer) {
  apply(headroom, shorter, 1);
  apply(headroom, longer, 1);
  if (headroom->nodes[1].highest <= headroom->peak)
    return true;
  apply(headroom, shorter, -1);
  apply(headroom, longer, -1);
  return false;
}
