// Finds which addresses an exit has to compare. A buffer that dies there may be among the values
// that it hands on, but only among those that it was lent to:
//
//   %r = arith.select %p, %a, %b
//   %s = arith.select %p, %c, %d
//   return %r, %s                      %a and %b are compared with %r, and %c and %d with %s
//
// Different groups never own one allocation, so each has a comparison of its own.
#include "core/passes/deallocation/ownership.h"

// The searches may take this many steps for each value and each buffer of an exit. Without steps
// left, the exit has one comparison of everything, whose code is still linear.
enum { STEPS_FOR_EACH_VALUE = 16 };

typedef struct Visit {
  const BufferNode *node;
  bool went_back; // It is reached as it was in an earlier iteration.
} Visit;

typedef struct Tracer {
  Ownership *ownership;
  Exit *exit;
  Position earliest; // The first definition of a lender.
  VEC(Visit) pending;
} Tracer;

static bool is_lender(const Buffer *group, const Exit *exit) {
  return group->dies_on == exit && group->lent_until >= exit->position;
}

static bool is_lent(const Ownership *ownership, const Buffer *root) {
  return ownership->is_lent[root->node->index];
}

static Comparison *new_comparison(Arena *arena, Exit *exit) {
  Comparison *comparison = ARENA_NEW(arena, Comparison);
  VEC_PUSH(arena, &exit->comparisons, comparison);
  return comparison;
}

static void add_group(Arena *arena, Comparison *comparison, Buffer *group) {
  group->comparison = comparison;
  VEC_PUSH(arena, &comparison->groups, group);
}

static void add_root(Arena *arena, Comparison *comparison, Buffer *root) {
  root->is_compared = true;
  if (!comparison->roots.count || VEC_LAST(&comparison->roots) != root)
    VEC_PUSH(arena, &comparison->roots, root);
}

static Comparison *comparison_of(Arena *arena, Exit *exit, Buffer *group) {
  if (!group->comparison)
    add_group(arena, new_comparison(arena, exit), group);
  return group->comparison;
}

static void visit_sources(Tracer *tracer, Visit visit) {
  const Ownership *ownership = tracer->ownership;
  for (const Edge *edge = visit.node->sources; edge; edge = edge->next_source) {
    bool leads_back = edge_leads_back(ownership->graph, edge);
    // Only a buffer from before the loop can have been lent to an earlier iteration.
    if (edge_is_direct(edge) && (!leads_back || tracer->earliest < visit.node->defined))
      VEC_PUSH(&ownership->ctx->scratch, &tracer->pending,
               (Visit){edge->from, visit.went_back || leads_back});
  }
}

// Follows a value back to the groups that may own it. Tells whether the steps were enough.
static bool trace(Tracer *tracer, Buffer *root) {
  Ownership *ownership = tracer->ownership;
  Arena *arena = &ownership->ctx->scratch;
  Exit *exit = tracer->exit;
  uint64_t search = ownership->searches += 2;
  visit_sources(tracer, (Visit){root->node});
  for (; tracer->pending.count; ownership->steps_left--) {
    guard_poll(arena->guard);
    if (!ownership->steps_left)
      return false;
    Visit visit = VEC_POP(&tracer->pending);
    Buffer *source = ownership->of_node[visit.node->index].root;
    if (!source->may_be_ours || source->searched >= search + visit.went_back ||
        (source->value && source->node->defined < tracer->earliest))
      continue;
    source->searched = search + visit.went_back;
    // All that lies behind another value which is handed on is compared with that one.
    if (source->handed_on == exit && !visit.went_back &&
        source->node->defined < root->node->defined) {
      root->is_compared = source->is_compared = true;
      VEC_PUSH(arena, &exit->aliases, (Alias){root, source});
      continue;
    }
    if (buffer_can_own(source) && is_lender(group_of(source), exit))
      add_root(arena, comparison_of(arena, exit, group_of(source)), root);
    if (!buffer_can_own(source) || is_lent(ownership, source))
      visit_sources(tracer, (Visit){source->node, visit.went_back});
  }
  return true;
}

static int compare_definitions(const void *a, const void *b) {
  const BufferNode *x = (*(Buffer *const *)a)->node, *y = (*(Buffer *const *)b)->node;
  return x->defined != y->defined ? (x->defined > y->defined) - (x->defined < y->defined)
                                  : (x->index > y->index) - (x->index < y->index);
}

static bool trace_loans(Ownership *ownership, Exit *exit, Position earliest) {
  Tracer tracer = {ownership, exit, earliest};
  ownership->steps_left += STEPS_FOR_EACH_VALUE * ((uint64_t)exit->roots.count + exit->dying.count);
  for (uint32_t i = 0; i < exit->roots.count; i++)
    if (is_lent(ownership, exit->roots.items[i]) && !trace(&tracer, exit->roots.items[i]))
      return false;
  return true;
}

static void forget_comparisons(Exit *exit) {
  exit->comparisons.count = exit->aliases.count = 0;
  for (uint32_t i = 0; i < exit->roots.count; i++)
    exit->roots.items[i]->is_compared = false;
  for (uint32_t i = 0; i < exit->dying.count; i++)
    exit->dying.items[i]->comparison = NULL;
}

static void compare_all_loans(Ownership *ownership, Exit *exit) {
  Arena *arena = &ownership->ctx->scratch;
  forget_comparisons(exit);
  Comparison *all = new_comparison(arena, exit);
  for (uint32_t i = 0; i < exit->dying.count; i++)
    if (is_lender(exit->dying.items[i], exit))
      add_group(arena, all, exit->dying.items[i]);
  for (uint32_t i = 0; i < exit->roots.count; i++) {
    Buffer *root = exit->roots.items[i], *group = group_of(root);
    if (!is_lent(ownership, root))
      continue;
    add_root(arena, all, root);
    if (group->dies_on == exit && !group->comparison)
      add_group(arena, all, group);
  }
}

// A group cannot just move if some of its members are compared, or are not handed on.
static void compare_with_own_members(Arena *arena, Exit *exit) {
  for (uint32_t i = 0; i < exit->roots.count; i++) {
    const Buffer *root = exit->roots.items[i];
    Buffer *group = group_of(exit->roots.items[i]);
    if (group->dies_on == exit &&
        (root->is_compared || group->members_handed_on < group->member_count))
      comparison_of(arena, exit, group);
  }
  for (uint32_t i = 0; i < exit->comparisons.count; i++) {
    Comparison *comparison = exit->comparisons.items[i];
    for (uint32_t j = 0; j < comparison->roots.count; j++)
      if (group_of(comparison->roots.items[j])->comparison == comparison)
        comparison->roots.items[j]->meets_own_group = true;
  }
  for (uint32_t i = 0; i < exit->roots.count; i++) {
    Buffer *root = exit->roots.items[i], *group = group_of(root);
    if (group->dies_on == exit && group->comparison && !root->meets_own_group)
      add_root(arena, group->comparison, root);
  }
}

static void gather_roots(Arena *arena, Exit *exit) {
  exit->roots.count = 0;
  for (uint32_t i = 0; i < exit->links.count; i++)
    exit->links.items[i]->from->root->handed_on = NULL;
  for (uint32_t i = 0; i < exit->links.count; i++) {
    Buffer *root = exit->links.items[i]->from->root;
    if (!link_is_live(exit->links.items[i]) || root->handed_on == exit)
      continue;
    root->handed_on = exit;
    root->meets_own_group = false;
    group_of(root)->members_handed_on++;
    VEC_PUSH(arena, &exit->roots, root);
  }
}

void find_comparisons(Ownership *ownership, Exit *exit) {
  Arena *arena = &ownership->ctx->scratch;
  Position earliest = LAST_POSITION;
  for (uint32_t i = 0; i < exit->dying.count; i++) {
    Buffer *group = exit->dying.items[i];
    group->dies_on = exit;
    group->members_handed_on = 0;
    if (is_lender(group, exit) && group->node->defined < earliest)
      earliest = group->node->defined;
  }
  gather_roots(arena, exit);
  forget_comparisons(exit);
  bool hands_on_loans = false;
  for (uint32_t i = 0; i < exit->roots.count; i++)
    hands_on_loans |= is_lent(ownership, exit->roots.items[i]);
  exit->sweep_compares =
      hands_on_loans && exit->sweeps && exit->table->lent_until >= exit->position;
  if (hands_on_loans && (exit->sweep_compares || earliest != LAST_POSITION)) {
    bulk_sort(arena, exit->roots.items, exit->roots.count, sizeof(Buffer *), compare_definitions);
    if (exit->sweep_compares || !trace_loans(ownership, exit, earliest))
      compare_all_loans(ownership, exit);
  }
  compare_with_own_members(arena, exit);
}
