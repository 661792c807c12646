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
  // A region gets a table if it has more than CANDIDATES buffers that can each die in more than
  // WAYS_OUT ways. Later passes know less about a buffer in a table, so the numbers are high.
  WAYS_OUT = 32,
  CANDIDATES = 64,
  // What the searches of find_comparisons may take for each buffer, besides their own allowance.
  STEPS_FOR_EACH_BUFFER = 32,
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
  VEC(Listed) listed;
  VEC(Table *) wanted; // The tables that it would have a slot in.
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

// Takes the ways out from `first` on. Tells whether it ends in a block, rather than just on edges.
static bool take_ways_out(Life *life, uint32_t first, const Block *home, Op *definition) {
  bool ends_in_block = false;
  for (uint32_t next = first, end = life->block_exits.count; next < end;) {
    guard_poll(&life->ownership->ctx->guard);
    BlockExit way = life->block_exits.items[next];
    uint32_t all = way.block->last->successor_count;
    if (all == 0 || (way.successor == 0 && next + all <= end &&
                     life->block_exits.items[next + all - 1].block == way.block)) {
      end_in_block(life, way.block, way.block == home ? definition : NULL);
      ends_in_block = true;
      next += all ? all : 1;
    } else {
      die_on(life, way.block->last, way.successor);
      next++;
    }
  }
  life->block_exits.count = first;
  return ends_in_block;
}

static Table *table_for(Ownership *ownership, Region *region) {
  Arena *arena = &ownership->ctx->scratch;
  void **slot = ptr_map_slot(arena, &ownership->tables_by_region, region);
  if (!*slot) {
    *slot = arena_copy(arena, &(Table){region}, sizeof(Table));
    VEC_PUSH(arena, &ownership->tables, *slot);
  }
  return *slot;
}

// Sweeps see to the ways out, except those of the last block and those that hand the buffer on.
static void hold_in_table(Life *life, HeldRange range, Op *definition) {
  const Order *order = life->ownership->order;
  Listed listed = {life->group, range, definition, .deaths.first = life->deaths.count};
  uint32_t first = life->block_exits.count;
  listed.sweeps_last_block =
      !find_exits(&life->finder, range, range.last, WAYS_OUT, &life->block_exits);
  listed.ends_in_last_block = take_ways_out(life, first, range.home->block, definition);
  if (listed.ends_in_last_block)
    listed.deaths.first = life->deaths.count;
  for (uint32_t i = 0; i < life->loans.count; i++) {
    const Exit *exit = life->loans.items[i]->exit;
    BlockExit way = {exit->op->block, exit->successor};
    uint32_t rank = block_order(order, way.block)->rank;
    if ((i == 0 || life->loans.items[i - 1]->exit != exit) && !exit->op->next &&
        way.block->region == range.home->block->region &&
        rank < range.last->rank + listed.sweeps_last_block &&
        range_is_left_for(range, exit_target_rank(order, way)))
      die_on(life, exit->op, exit->successor);
  }
  listed.deaths.count = life->deaths.count - listed.deaths.first;
  VEC_PUSH(&order->ctx->scratch, &life->listed, listed);
}

static void hold(Life *life, Block *home, Op *definition) {
  Ownership *ownership = life->ownership;
  Interval region = op_interval(ownership->order, block_parent(home));
  HeldRange range = find_held_range(&life->finder, home, last_need(life, region));
  uint32_t first = life->block_exits.count;
  bool fits_slot = life->group->member_count == 1 && type_is_memref(life->group->value->type);
  if (!find_exits(&life->finder, range, range.home, fits_slot ? WAYS_OUT : UINT32_MAX,
                  &life->block_exits)) {
    Table *table = table_for(ownership, home->region);
    if (table->is_wanted) {
      hold_in_table(life, range, definition);
      return;
    }
    VEC_PUSH(&ownership->ctx->scratch, &life->wanted, table);
    find_exits(&life->finder, range, range.home, UINT32_MAX, &life->block_exits);
  }
  take_ways_out(life, first, home, definition);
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

static void take_slot(Life *life, Listed listed) {
  Ownership *ownership = life->ownership;
  Table *table = table_for(ownership, listed.range.home->block->region);
  table->lent_until = position_later(table->lent_until, listed.buffer->lent_until);
  listed.slot =
      table_add_slot(ownership->ctx, table, listed.buffer->value, listed.range.home->rank);
  watch_range(&life->finder, listed.range, listed.sweeps_last_block);
  for (uint32_t i = 0; i < listed.deaths.count; i++)
    VEC_PUSH(&ownership->ctx->scratch, &life->deaths.items[listed.deaths.first + i]->emptied,
             listed.slot);
  VEC_PUSH(&ownership->ctx->scratch, &ownership->listed, listed);
}

// Tells whether a region has come to want a table, which earlier groups should be in too.
static bool place_group(Life *life, Buffer *group) {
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
    life->deaths.count = life->releases.count = life->listed.count = life->wanted.count = 0;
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
  for (uint32_t i = 0; i < life->listed.count; i++)
    take_slot(life, life->listed.items[i]);
  bool wants_table = false;
  for (uint32_t i = 0; i < life->wanted.count; i++)
    wants_table |= life->wanted.items[i]->is_wanted =
        ++life->wanted.items[i]->candidates > CANDIDATES;
  return wants_table;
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

// Values that may be given one allocation form a group. Tells whether that changed one which had
// been placed.
static bool group_all_receivers(Arena *arena, const Exit *exit) {
  // On the way back into a loop, grouping the receivers changes the leaders of what is handed on.
  Buffer ***firsts = ARENA_ARRAY(arena, Buffer **, exit->links.count);
  for (uint32_t i = 0; i < exit->links.count; i++) {
    const Link *link = exit->links.items[i];
    Buffer *root = link->from->root;
    firsts[i] = &(link->transfer == TRANSFER_MOVED ? group_of(root) : root)->first_receiver;
    *firsts[i] = NULL;
  }
  bool changed = false;
  for (uint32_t i = 0; i < exit->links.count; i++)
    if (exit->links.items[i]->transfer != TRANSFER_LENT)
      changed |= group_receivers(firsts[i], exit->links.items[i]->to);
  for (uint32_t i = 0; i < exit->comparisons.count; i++) {
    BufferVec roots = exit->comparisons.items[i]->roots;
    for (uint32_t j = 1; j < roots.count; j++)
      changed |= group_receivers(&roots.items[0]->first_receiver, roots.items[j]->first_receiver);
  }
  for (uint32_t i = 0; i < exit->aliases.count; i++) {
    Alias alias = exit->aliases.items[i];
    changed |= group_receivers(&alias.root->first_receiver, alias.source->first_receiver);
  }
  return changed;
}

// Sorts what dies on an exit into what moves on, what is compared and what is simply freed. Tells
// whether that changed a group which had been placed.
static bool resolve_exit(Life *life, Exit *exit) {
  Ownership *ownership = life->ownership;
  guard_poll(&ownership->ctx->guard);
  Table *table =
      exit->op->next ? NULL : ptr_map_get(&ownership->tables_by_region, exit->op->block->region);
  exit->table = table && table->is_wanted ? table : NULL;
  BlockExit way = {exit->op->block, exit->successor};
  exit->target_rank = exit->table ? exit_target_rank(ownership->order, way) : 0;
  exit->sweeps = exit->table && table->columns.count && exit_leaves_watched(&life->finder, way);
  for (uint32_t i = 0; i < exit->dying.count; i++)
    exit->dying.items[i] = group_of(exit->dying.items[i]);
  find_comparisons(ownership, exit);
  for (uint32_t i = 0; i < exit->links.count; i++) {
    Link *link = exit->links.items[i];
    Buffer *root = link->from->root;
    link->transfer = TRANSFER_LENT;
    if (link_is_live(link) && root->is_compared)
      link->transfer = TRANSFER_COMPARED;
    else if (link_is_live(link) && group_of(root)->dies_on == exit)
      link->transfer = TRANSFER_MOVED;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < exit->dying.count; i++) {
    Buffer *group = exit->dying.items[i];
    if (!group->comparison && !group->members_handed_on)
      exit->dying.items[kept++] = group;
    group->dies_on = NULL;
  }
  exit->dying.count = kept;
  return group_all_receivers(&ownership->ctx->scratch, exit);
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
// way back into a loop can change one afterwards. Then, or if a region gets a table, this tells
// that it must run again.
static bool place_all(Ownership *ownership, Life *life) {
  bool changed = false;
  ownership->releases.count = ownership->listed.count = 0;
  ownership->steps_left = STEPS_FOR_EACH_BUFFER * (uint64_t)ownership->buffers.count;
  life->finder = (ExitFinder){ownership->order};
  SWEEP (i, &ownership->ctx->guard, ownership->exits) {
    Exit *exit = ownership->exits.items[i];
    exit->dying.count = exit->emptied.count = 0;
    exit->stamp = NULL;
  }
  SWEEP (i, &ownership->ctx->guard, ownership->tables) {
    Table *table = ownership->tables.items[i];
    *table = (Table){table->region, table->is_wanted};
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
      changed |= resolve_exit(life, ownership->exits.items[next_exit]);
    if (!group_of(buffer)->is_placed)
      changed |= place_group(life, group_of(buffer));
  }
  for (; next_exit < ownership->exits.count; next_exit++)
    changed |= resolve_exit(life, ownership->exits.items[next_exit]);
  return changed;
}

void place_releases(Ownership *ownership) {
  Life life = {ownership};
  for (unsigned round = 1; ownership->lifetimes && place_all(ownership, &life); round++)
    if (round == GROUP_ROUNDS)
      group_everything(ownership);
}
