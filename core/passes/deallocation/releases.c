// Decides where the ownership of each buffer ends: after an op, or on an exit, where it may pass to
// a value that is handed on. A buffer that is handed on while it is still needed is lent, and then
// lives until the last use of all that it may become.
#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/passes/deallocation/ownership.h"
#include "core/support/sweep.h"

enum {
  // Ownership enters the arms of a branching op only if it has at most this many, as each arm then
  // needs code for it.
  ARMS = 4,
  // After this many rounds, a buffer outlives all that it may become.
  LOAN_ROUNDS = 3,
  // After this many rounds, all that an exit hands on is one group.
  GROUP_ROUNDS = 8,
};

// One attempt at placing a group.
typedef struct Life {
  Ownership *ownership;
  ExitFinder finder;
  Buffer *group;
  IndexVec uses, handoffs; // Positions, in order.
  LinkVec loans;
  bool is_seen; // By unknown code.
  VEC(Exit *) deaths;
  VEC(Release) releases;
  BlockExitVec block_exits;
} Life;

// Unknown code that has seen the buffer may use it at each op where such code runs.
static Position last_use_in(const Life *life, Interval range) {
  Position used = last_position_in(&life->uses, range);
  if (!life->is_seen)
    return used;
  range.start = position_later(range.start, life->group->node->defined);
  return position_later(used, last_position_in(&life->ownership->graph->unknown_accesses, range));
}

static Position last_need(const Life *life, Interval range) {
  Position used = last_use_in(life, range), lent = life->group->lent_until;
  lent = lent > range.end ? range.end : lent;
  return lent >= range.start && lent > used ? lent : used;
}

static void die_on(Life *life, const Op *op, uint32_t successor) {
  VEC_PUSH(&life->ownership->ctx->scratch, &life->deaths,
           &life->ownership->exits_by_op[op->id][successor]);
}

static void hold(Life *life, Block *home, Op *definition);

// An op that may hand the buffer on at its last use takes over ownership.
static bool pass_into(Life *life, Op *op) {
  Interval range = op_interval(life->ownership->order, op);
  if (life->group->lent_until >= range.start || !last_position_in(&life->handoffs, range))
    return false;
  if (op_is_sequential_loop(op)) {
    if (life->group->member_count > 1 || last_use_in(life, range) != range.start)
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
  Interval range = {block_order(ownership->order, block)->interval.start,
                    op_interval(ownership->order, block->last).end};
  if (definition)
    range.start = op_interval(ownership->order, definition).end + 1;
  Position last = range.start <= range.end ? last_need(life, range) : 0;
  Op *op = last ? op_ancestor_in(order_op_at(ownership->order, last), block) : definition;
  if (last && !op->next && ownership->exits_by_op[op->id] && !op_is_sequential_loop(op)) {
    for (uint32_t i = 0; i == 0 || i < op->successor_count; i++)
      die_on(life, op, i);
  } else if (!last || !pass_into(life, op)) {
    VEC_PUSH(&ownership->ctx->scratch, &life->releases, (Release){life->group, block, op});
  }
}

static void hold(Life *life, Block *home, Op *definition) {
  Interval region = op_interval(life->ownership->order, block_parent(home));
  uint32_t first = life->block_exits.count;
  find_exits(&life->finder, home, last_need(life, region), &life->block_exits);
  for (uint32_t next = first, end = life->block_exits.count; next < end;) {
    guard_poll(&life->ownership->ctx->guard);
    BlockExit way = life->block_exits.items[next];
    uint32_t all = way.block->last->successor_count;
    if (all == 0 || (way.successor == 0 && next + all <= end &&
                     life->block_exits.items[next + all - 1].block == way.block)) {
      end_in_block(life, way.block, way.block == home ? definition : NULL);
      next += all ? all : 1;
    } else {
      die_on(life, way.block->last, way.successor);
      next++;
    }
  }
  life->block_exits.count = first;
}

static void gather_members(Life *life) {
  Arena *arena = &life->ownership->ctx->scratch;
  life->uses.count = life->handoffs.count = life->loans.count = 0;
  life->is_seen = false;
  const Buffer *member = life->group;
  do {
    guard_poll(arena->guard);
    life->is_seen |= (class_of_node(member->node)->class_fates & FATES_UNSEEN) != 0;
    for (uint32_t i = 0; i < member->uses.count; i++)
      VEC_PUSH(arena, &life->uses, member->uses.items[i]);
    for (uint32_t i = 0; i < member->handoffs.count; i++) {
      Link *link = member->handoffs.items[i];
      VEC_PUSH(arena, &life->loans, link);
      VEC_PUSH(arena, &life->handoffs, link->exit->position);
    }
    life->group->lent_until = position_later(life->group->lent_until, member->borrowed_until);
    member = member->next_member;
  } while (member != life->group);
  if (member->member_count > 1)
    sort_positions(life->ownership->ctx, &life->uses);
  if (life->handoffs.count > 1)
    sort_positions(life->ownership->ctx, &life->handoffs);
}

static bool is_lent(const Life *life, const Link *link) {
  return link->exit->stamp != life->group;
}

// Tells whether a loan outlasts the buffer as it has been placed.
static bool extend_for_loans(Life *life, bool lend_all) {
  Position before = life->group->lent_until;
  for (uint32_t i = 0; i < life->loans.count; i++) {
    const Link *link = life->loans.items[i];
    if (link->to->value && (lend_all || is_lent(life, link)))
      life->group->lent_until =
          position_later(life->group->lent_until,
                         life->ownership->lifetimes->of_node[link->to->node->index].last_use);
  }
  return life->group->lent_until != before;
}

static void stamp_deaths(const Life *life, const Buffer *stamp) {
  for (uint32_t i = 0; i < life->deaths.count; i++)
    life->deaths.items[i]->stamp = stamp;
}

static void place_group(Life *life, Buffer *group) {
  Ownership *ownership = life->ownership;
  Arena *arena = &ownership->ctx->scratch;
  life->group = group;
  group->is_placed = true;
  group->lent_until = 0;
  gather_members(life);
  for (unsigned round = 0; round == 0 || extend_for_loans(life, false); round++) {
    if (round == LOAN_ROUNDS)
      extend_for_loans(life, true);
    stamp_deaths(life, NULL);
    life->deaths.count = life->releases.count = 0;
    hold(life, value_block(group->value), group->value->op);
    stamp_deaths(life, group);
  }
  for (uint32_t i = 0; i < life->loans.count; i++) {
    const Buffer *to = life->loans.items[i]->to;
    if (!to->value || !is_lent(life, life->loans.items[i]) || ownership->is_lent[to->node->index])
      continue;
    ownership->is_lent[to->node->index] = true;
    graph_spread_from(ownership->graph, ownership->is_lent, to->node, TO_TARGETS,
                      along_direct_edges);
  }
  for (uint32_t i = 0; i < life->deaths.count; i++)
    VEC_PUSH(arena, &life->deaths.items[i]->dying, group);
  for (uint32_t i = 0; i < life->releases.count; i++)
    VEC_PUSH(arena, &ownership->releases, life->releases.items[i]);
}

static bool is_live_link(const Link *link) {
  return link->to->root == link->to && link->from->root->may_be_ours;
}

// Tells whether that changed a group which had been placed.
static bool group_receivers(Buffer **first, Buffer *receiver) {
  if (!*first) {
    *first = receiver;
    return false;
  }
  bool was_placed = group_of(*first)->is_placed || group_of(receiver)->is_placed;
  if (receiver->result)
    group_together((*first)->result, receiver->result);
  return group_together(*first, receiver) && was_placed;
}

// Marks the dying groups whose addresses must be compared with what the exit hands on: it hands on
// a value that they were lent to, or some of their members and not others. Tells of the first case.
static bool find_comparisons(const Ownership *ownership, Exit *exit) {
  Position position = exit->position;
  bool hands_on_loans = false, lends = false;
  for (uint32_t i = 0; i < exit->dying.count; i++) {
    Buffer *group = exit->dying.items[i];
    group->dies_on = exit;
    group->compared_on = NULL;
    group->first_receiver = NULL;
    group->members_handed_on = 0;
    lends |= group->lent_until >= position;
  }
  for (uint32_t i = 0; i < exit->links.count; i++)
    exit->links.items[i]->from->root->handed_on = NULL;
  for (uint32_t i = 0; i < exit->links.count; i++) {
    Buffer *root = exit->links.items[i]->from->root;
    if (!is_live_link(exit->links.items[i]))
      continue;
    group_of(root)->members_handed_on += root->handed_on != exit;
    root->handed_on = exit;
    if (lends && ownership->is_lent[root->node->index]) {
      hands_on_loans = true;
      group_of(root)->compared_on = exit;
    }
  }
  for (uint32_t i = 0; i < exit->dying.count; i++) {
    Buffer *group = exit->dying.items[i];
    if ((hands_on_loans && group->lent_until >= position) ||
        (group->members_handed_on && group->members_handed_on < group->member_count))
      group->compared_on = exit;
  }
  return hands_on_loans;
}

// Sorts what dies on an exit into what moves on, what is compared and what is simply freed. Tells
// whether that changed a group which had been placed.
static bool resolve_exit(Ownership *ownership, Exit *exit) {
  guard_poll(&ownership->ctx->guard);
  if (exit->is_resolved)
    return false;
  exit->is_resolved = true;
  for (uint32_t i = 0; i < exit->dying.count; i++)
    exit->dying.items[i] = group_of(exit->dying.items[i]);
  bool hands_on_loans = find_comparisons(ownership, exit), changed = false;
  for (uint32_t i = 0; i < exit->links.count; i++) {
    Link *link = exit->links.items[i];
    const Buffer *group = group_of(link->from->root);
    bool dies = group->dies_on == exit;
    link->transfer = TRANSFER_LENT;
    if (is_live_link(link) &&
        (dies ? group->compared_on == exit
              : hands_on_loans && ownership->is_lent[link->from->root->node->index]))
      link->transfer = TRANSFER_COMPARED;
    else if (is_live_link(link) && dies)
      link->transfer = TRANSFER_MOVED;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < exit->dying.count; i++) {
    Buffer *group = exit->dying.items[i];
    group->dies_on = NULL;
    if (group->compared_on == exit)
      VEC_PUSH(&ownership->ctx->scratch, &exit->compared, group);
    else if (!group->members_handed_on)
      exit->dying.items[kept++] = group;
  }
  exit->dying.count = kept;
  // On the way back into a loop, grouping the receivers changes the leaders of what is handed on.
  Buffer *first_compared = NULL;
  Buffer ***firsts = ARENA_ARRAY(&ownership->ctx->scratch, Buffer **, exit->links.count);
  for (uint32_t i = 0; i < exit->links.count; i++) {
    const Link *link = exit->links.items[i];
    firsts[i] = link->transfer == TRANSFER_COMPARED ? &first_compared
                                                    : &group_of(link->from->root)->first_receiver;
  }
  for (uint32_t i = 0; i < exit->links.count; i++)
    if (exit->links.items[i]->transfer != TRANSFER_LENT)
      changed |= group_receivers(firsts[i], exit->links.items[i]->to);
  return changed;
}

static void group_everything(const Ownership *ownership) {
  for (uint32_t i = 0; i < ownership->exits.count; i++) {
    const Exit *exit = ownership->exits.items[i];
    Buffer *first = NULL;
    for (uint32_t j = 0; j < exit->links.count; j++)
      if (buffer_can_own(exit->links.items[j]->to))
        group_receivers(&first, exit->links.items[j]->to);
  }
}

// The exits that lead to a block or an op come before it, so its groups are known in time. Only a
// way back into a loop can change one afterwards; then this tells that it must run again.
static bool place_all(Ownership *ownership, Life *life) {
  bool changed = false;
  ownership->releases.count = 0;
  SWEEP (i, &ownership->ctx->guard, ownership->exits) {
    Exit *exit = ownership->exits.items[i];
    exit->dying.count = exit->compared.count = 0;
    exit->is_resolved = false;
  }
  SWEEP (i, &ownership->ctx->guard, ownership->buffers)
    ownership->buffers.items[i]->is_placed = false;
  uint32_t next_exit = 0;
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (!buffer_can_own(buffer) || !buffer->value)
      continue;
    for (; next_exit < ownership->exits.count &&
           ownership->exits.items[next_exit]->position <= buffer->node->defined;
         next_exit++)
      changed |= resolve_exit(ownership, ownership->exits.items[next_exit]);
    if (!group_of(buffer)->is_placed)
      place_group(life, group_of(buffer));
  }
  for (; next_exit < ownership->exits.count; next_exit++)
    changed |= resolve_exit(ownership, ownership->exits.items[next_exit]);
  return changed;
}

void place_releases(Ownership *ownership) {
  Life life = {ownership, {ownership->order}};
  for (unsigned round = 1; ownership->lifetimes && place_all(ownership, &life); round++)
    if (round == GROUP_ROUNDS)
      group_everything(ownership);
}
