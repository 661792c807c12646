// Decides where the duty to free each buffer ends: after an op, or on an edge, where it may pass to
// a value that is handed on.
#include "core/passes/deallocation/ownership.h"
#include "core/support/sweep.h"

enum {
  // The duty enters the arms of a branching op only if it has at most this many, as each arm then
  // needs code for it.
  ARMS = 4,
  // After this many rounds, a buffer outlives all that it may become.
  LOAN_ROUNDS = 3,
  // After this many rounds, all that an edge hands on is one bundle.
  BUNDLE_ROUNDS = 8,
};

// One attempt at placing a bundle.
typedef struct Life {
  Ownership *ownership;
  Buffer *bundle;
  IndexVec uses, handoffs; // Positions, in order.
  LinkVec loans;
  VEC(Edge *) deaths;
  VEC(Release) releases;
  ExitVec exits;
} Life;

// The last of `positions` within the range, or 0.
static Position last_within(const IndexVec *positions, Range range) {
  uint32_t low = 0, high = positions->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (positions->items[middle] <= range.last)
      low = middle + 1;
    else
      high = middle;
  }
  return low && positions->items[low - 1] >= range.first ? positions->items[low - 1] : 0;
}

static Position held_until(const Life *life) {
  Position used = life->uses.count ? VEC_LAST(&life->uses) : 0;
  return used > life->bundle->lent_until ? used : life->bundle->lent_until;
}

static Position last_need(const Life *life, Range range) {
  Position used = last_within(&life->uses, range), lent = life->bundle->lent_until;
  if (held_until(life) == LAST_POSITION || lent > range.last)
    lent = range.last;
  return lent >= range.first && lent > used ? lent : used;
}

static void die_on(Life *life, const Op *op, uint32_t successor) {
  VEC_PUSH(&life->ownership->ctx->scratch, &life->deaths,
           &life->ownership->edges_by_op[op->id][successor]);
}

static void hold(Life *life, Block *home, Op *definition);

// An op that may hand the buffer on at its last use takes over the duty.
static bool pass_into(Life *life, Op *op) {
  Range range = life->ownership->order.ops[op->id];
  if (life->bundle->lent_until >= range.first || held_until(life) == LAST_POSITION ||
      !last_within(&life->handoffs, range))
    return false;
  if (op_is_sequential_loop(op)) {
    if (life->bundle->member_count > 1 || last_within(&life->uses, range) != range.first)
      return false;
    die_on(life, op, 0);
    return true;
  }
  if (!op_runs_regions_once(op) || op->region_count > ARMS || !op->result_count)
    return false;
  for (uint32_t i = 0; i < op->region_count; i++)
    hold(life, op_body(op, i), NULL);
  return true;
}

// The buffer is not needed after this block.
static void end_in_block(Life *life, Block *block, Op *definition) {
  Ownership *ownership = life->ownership;
  Range range = ownership->order.blocks[block->id].range;
  if (definition)
    range.first = ownership->order.ops[definition->id].last + 1;
  Position last = range.first <= range.last ? last_need(life, range) : 0;
  Op *op = last ? order_lift(&ownership->order, last, block->region) : definition;
  if (last && !op->next && ownership->edges_by_op[op->id] && !op_is_sequential_loop(op)) {
    for (uint32_t i = 0; i == 0 || i < op->successor_count; i++)
      die_on(life, op, i);
  } else if (!last || !pass_into(life, op)) {
    VEC_PUSH(&ownership->ctx->scratch, &life->releases, (Release){life->bundle, block, op});
  }
}

static void hold(Life *life, Block *home, Op *definition) {
  const Order *order = &life->ownership->order;
  Range region = order->ops[block_parent(home)->id];
  uint32_t first = life->exits.count;
  order_find_exits(order, home, last_need(life, region), &life->exits);
  for (uint32_t next = first, end = life->exits.count; next < end;) {
    guard_poll(&life->ownership->ctx->guard);
    Exit exit = life->exits.items[next];
    uint32_t all = exit.block->last ? exit.block->last->successor_count : 0;
    if (all == 0 || (exit.successor == 0 && next + all <= end &&
                     life->exits.items[next + all - 1].block == exit.block)) {
      end_in_block(life, exit.block, exit.block == home ? definition : NULL);
      next += all ? all : 1;
    } else {
      die_on(life, exit.block->last, exit.successor);
      next++;
    }
  }
  life->exits.count = first;
}

static int compare_positions(const void *a, const void *b) {
  Position x = *(const Position *)a, y = *(const Position *)b;
  return (x > y) - (x < y);
}

static void gather_members(Life *life) {
  Arena *arena = &life->ownership->ctx->scratch;
  life->uses.count = life->handoffs.count = life->loans.count = 0;
  const Buffer *member = life->bundle;
  do {
    guard_poll(arena->guard);
    for (uint32_t i = 0; i < member->uses.count; i++)
      VEC_PUSH(arena, &life->uses, member->uses.items[i]);
    for (uint32_t i = 0; i < member->loans.count; i++) {
      Link *link = member->loans.items[i];
      VEC_PUSH(arena, &life->loans, link);
      if (link->edge)
        VEC_PUSH(arena, &life->handoffs, link->edge->position);
    }
    member = member->next_member;
  } while (member != life->bundle);
  if (member->member_count > 1) {
    bulk_sort(arena, life->uses.items, life->uses.count, sizeof(Position), compare_positions);
    bulk_sort(arena, life->handoffs.items, life->handoffs.count, sizeof(Position),
              compare_positions);
  }
}

static bool is_lent(const Life *life, const Link *link) {
  return !link->edge || link->edge->stamp != life->bundle;
}

// Tells whether a loan outlasts the buffer as it has been placed.
static bool extend_for_loans(Life *life, bool lend_all) {
  Position before = life->bundle->lent_until;
  for (uint32_t i = 0; i < life->loans.count; i++) {
    const Link *link = life->loans.items[i];
    if ((lend_all || is_lent(life, link)) && link->to->last_alias_use > life->bundle->lent_until)
      life->bundle->lent_until = link->to->last_alias_use;
  }
  return life->bundle->lent_until != before;
}

static void stamp_deaths(const Life *life, const Buffer *stamp) {
  for (uint32_t i = 0; i < life->deaths.count; i++)
    life->deaths.items[i]->stamp = stamp;
}

static void place_bundle(Life *life, Buffer *bundle) {
  Ownership *ownership = life->ownership;
  Arena *arena = &ownership->ctx->scratch;
  life->bundle = bundle;
  bundle->is_placed = true;
  bundle->lent_until = 0;
  gather_members(life);
  for (unsigned round = 0; round == 0 || extend_for_loans(life, false); round++) {
    if (round == LOAN_ROUNDS)
      extend_for_loans(life, true);
    stamp_deaths(life, NULL);
    life->deaths.count = life->releases.count = 0;
    hold(life, value_block(bundle->value), bundle->value->op);
    stamp_deaths(life, bundle);
  }
  for (uint32_t i = 0; i < life->loans.count; i++)
    if (is_lent(life, life->loans.items[i]))
      flood(ownership, life->loans.items[i]->to, offsetof(Buffer, may_be_lent), false);
  for (uint32_t i = 0; i < life->deaths.count; i++)
    VEC_PUSH(arena, &life->deaths.items[i]->dying, bundle);
  for (uint32_t i = 0; i < life->releases.count; i++)
    VEC_PUSH(arena, &ownership->releases, life->releases.items[i]);
}

static bool is_live_link(const Link *link) {
  return link->to->root == link->to && link->from->root->may_be_ours;
}

// Tells whether that changed a bundle which had been placed.
static bool bundle_receivers(Buffer **first, Buffer *receiver) {
  if (!*first) {
    *first = receiver;
    return false;
  }
  bool was_placed = bundle_of(*first)->is_placed || bundle_of(receiver)->is_placed;
  if (receiver->result)
    bundle_together((*first)->result, receiver->result);
  return bundle_together(*first, receiver) && was_placed;
}

// Marks the dying bundles whose fate only pointers can tell: a value that they were lent to is
// handed on, or some of their members are and others not.
static bool find_tangle(Edge *edge) {
  Position position = edge->position;
  bool hands_on_loans = false, lends = false;
  for (uint32_t i = 0; i < edge->dying.count; i++) {
    Buffer *bundle = edge->dying.items[i];
    bundle->dies_on = edge;
    bundle->tangled_on = NULL;
    bundle->first_receiver = NULL;
    bundle->members_handed_on = 0;
    lends |= bundle->lent_until >= position;
  }
  for (uint32_t i = 0; i < edge->links.count; i++)
    edge->links.items[i]->from->root->handed_on = NULL;
  for (uint32_t i = 0; i < edge->links.count; i++) {
    Buffer *root = edge->links.items[i]->from->root;
    if (!is_live_link(edge->links.items[i]))
      continue;
    bundle_of(root)->members_handed_on += root->handed_on != edge;
    root->handed_on = edge;
    if (lends && root->may_be_lent) {
      hands_on_loans = true;
      bundle_of(root)->tangled_on = edge;
    }
  }
  for (uint32_t i = 0; i < edge->dying.count; i++) {
    Buffer *bundle = edge->dying.items[i];
    if ((hands_on_loans && bundle->lent_until >= position) ||
        (bundle->members_handed_on && bundle->members_handed_on < bundle->member_count))
      bundle->tangled_on = edge;
  }
  return hands_on_loans;
}

// Sorts what dies on an edge into what moves on, what is tangled and what is simply freed. Tells
// whether that changed a bundle which had been placed.
static bool resolve_edge(Ownership *ownership, Edge *edge) {
  guard_poll(&ownership->ctx->guard);
  if (edge->is_resolved)
    return false;
  edge->is_resolved = true;
  for (uint32_t i = 0; i < edge->dying.count; i++)
    edge->dying.items[i] = bundle_of(edge->dying.items[i]);
  bool hands_on_loans = find_tangle(edge), changed = false;
  for (uint32_t i = 0; i < edge->links.count; i++) {
    Link *link = edge->links.items[i];
    const Buffer *bundle = bundle_of(link->from->root);
    bool dies = bundle->dies_on == edge;
    link->transfer = TRANSFER_LENT;
    if (is_live_link(link) &&
        (dies ? bundle->tangled_on == edge : hands_on_loans && link->from->root->may_be_lent))
      link->transfer = TRANSFER_TANGLED;
    else if (is_live_link(link) && dies)
      link->transfer = TRANSFER_MOVED;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < edge->dying.count; i++) {
    Buffer *bundle = edge->dying.items[i];
    bundle->dies_on = NULL;
    if (bundle->tangled_on == edge)
      VEC_PUSH(&ownership->ctx->scratch, &edge->tangled, bundle);
    else if (!bundle->members_handed_on)
      edge->dying.items[kept++] = bundle;
  }
  edge->dying.count = kept;
  // On the way back into a loop, bundling the receivers changes the leaders of what is handed on.
  Buffer *first_tangled = NULL;
  Buffer ***firsts = ARENA_ARRAY(&ownership->ctx->scratch, Buffer **, edge->links.count);
  for (uint32_t i = 0; i < edge->links.count; i++) {
    const Link *link = edge->links.items[i];
    firsts[i] = link->transfer == TRANSFER_TANGLED ? &first_tangled
                                                   : &bundle_of(link->from->root)->first_receiver;
  }
  for (uint32_t i = 0; i < edge->links.count; i++)
    if (edge->links.items[i]->transfer != TRANSFER_LENT)
      changed |= bundle_receivers(firsts[i], edge->links.items[i]->to);
  return changed;
}

static void bundle_everything(const Ownership *ownership) {
  for (uint32_t i = 0; i < ownership->edges.count; i++) {
    const Edge *edge = ownership->edges.items[i];
    Buffer *first = NULL;
    for (uint32_t j = 0; j < edge->links.count; j++)
      if (buffer_is_owner(edge->links.items[j]->to))
        bundle_receivers(&first, edge->links.items[j]->to);
  }
}

// The edges that lead to a block or an op come before it, so its bundles are known in time. Only a
// way back into a loop can change one afterwards; then this tells that it must run again.
static bool place_all(Ownership *ownership, Life *life) {
  bool changed = false;
  ownership->releases.count = 0;
  SWEEP (i, &ownership->ctx->guard, ownership->edges) {
    Edge *edge = ownership->edges.items[i];
    edge->dying.count = edge->tangled.count = 0;
    edge->is_resolved = false;
  }
  SWEEP (i, &ownership->ctx->guard, ownership->buffers)
    ownership->buffers.items[i]->is_placed = false;
  uint32_t next_edge = 0;
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (!buffer_is_owner(buffer) || !buffer->value)
      continue;
    for (; next_edge < ownership->edges.count &&
           ownership->edges.items[next_edge]->position <= buffer->defined;
         next_edge++)
      changed |= resolve_edge(ownership, ownership->edges.items[next_edge]);
    if (!bundle_of(buffer)->is_placed)
      place_bundle(life, bundle_of(buffer));
  }
  for (; next_edge < ownership->edges.count; next_edge++)
    changed |= resolve_edge(ownership, ownership->edges.items[next_edge]);
  return changed;
}

void ownership_place(Ownership *ownership) {
  Life life = {ownership};
  for (unsigned round = 1; ownership->allocates && place_all(ownership, &life); round++)
    if (round == BUNDLE_ROUNDS)
      bundle_everything(ownership);
}
