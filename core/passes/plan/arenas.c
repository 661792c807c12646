// Replaces a function's static temporaries by views of one allocation for each memory space.
#include "core/passes/plan/arenas.h"

#include "core/analysis/usage.h"
#include "core/buffers/emit.h"
#include "core/buffers/hooks.h"
#include "core/ir/signature.h"

#define UNUSUAL_OPS "its ops or attributes are not those that the arena would get"

// Choosing

// Some lowerings ignore the module's layout, as --convert-to-llvm does, so each buffer gets enough
// room for this one too.
static const DataLayout default_layout;

int64_t member_element_bytes(const MemoryPlan *plan, const Type *element) {
  int64_t bytes = element_size(plan->layout, element);
  return bytes == BYTES_UNKNOWN ? bytes : bytes_max(bytes, element_size(&default_layout, element));
}

int64_t member_alignment(const MemoryPlan *plan, const Op *allocation) {
  const Attr *asked = op_property(allocation, "alignment");
  const Type *element = allocation->results->type->element;
  int64_t natural = bytes_max(element_alignment(plan->layout, element),
                              element_alignment(&default_layout, element));
  int64_t alignment = attr_is(asked, ATTR_INTEGER) ? asked->value : HEAP_ALIGNMENT;
  if (alignment <= 0 || (alignment & (alignment - 1)) ||
      (natural > HEAP_ALIGNMENT && !op_info_has_property(allocation->info, str("alignment"))))
    return 0;
  return alignment > natural ? alignment : natural;
}

static bool can_drop_frees(Context *ctx, OpVec frees) {
  for (uint32_t i = 0; i < frees.count; i++)
    if (!op_is_usual(ctx, frees.items[i], ACTION_FREE, op_operand_type(frees.items[i], 0)))
      return false;
  return true;
}

bool has_usual_ops(const MemoryPlan *plan, const Allocation *allocation, const Type *arena) {
  return member_alignment(plan, allocation->op) &&
         op_is_usual(plan->ctx, allocation->op, ACTION_ALLOCATE, arena) &&
         can_drop_frees(plan->ctx, lifetime_frees(allocation->lifetime));
}

// A clause that says why the allocation stays outside, or NULL if it can be packed.
static const char *obstacle_to(const Packer *packer, const Allocation *allocation) {
  const Op *op = allocation->op;
  const Lifetime *lifetime = allocation->lifetime;
  const Type *type = op->results->type;
  if (op->operand_count || buffer_content_bytes(packer->plan->layout, type) == BYTES_UNKNOWN)
    return "its size is not known before the program runs";
  if (type->layout || type_is_buffer(type->element))
    return "a view of bytes cannot have its type";
  // What it holds could no longer be told from what the arena's other buffers hold.
  if (class_of_node(lifetime->node)->contents)
    return "buffers or addresses are stored in it";
  if (lifetime_escapes(lifetime))
    return "its last use is not known";
  if (lifetime_is_carried(lifetime) || !runs_in_sequence(op, packer->function))
    return "several may exist at once";
  return has_usual_ops(packer->plan, allocation, arena_type(packer->ctx, 1, type->memory_space))
             ? NULL
             : UNUSUAL_OPS;
}

static void leave_out(Packer *packer, const Value *value, const char *reason) {
  if (packer->forbids_heap ||
      !(lifetime_of(packer->plan->lifetimes, value)->node->fates & FATE_RETURNED))
    VEC_PUSH(&packer->ctx->scratch, &packer->left_out, (LeftOut){value, reason});
}

static Group *group_for(Packer *packer, const Op *op) {
  Context *ctx = packer->ctx;
  const Attr *space = op->results->type->memory_space;
  const Type *key =
      packer->home == ARENA_IN_TYPED_GLOBALS ? op->results->type : arena_type(ctx, 1, space);
  void **slot = ptr_map_slot(&ctx->scratch, &packer->group_of_space, key);
  if (!*slot)
    *slot = arena_copy(&ctx->scratch, &(Group){space}, sizeof(Group));
  return *slot;
}

// The frees of a family can go only if all of it is in one arena.
typedef struct FamilyVote {
  const Group *group;
  uint32_t members;
  bool can_drop_frees;
} FamilyVote;

static void vote(Packer *packer, const Family *family, const Group *group) {
  Context *ctx = packer->ctx;
  void **slot = ptr_map_slot(&ctx->scratch, &packer->votes, family);
  FamilyVote *votes = *slot;
  if (!votes) {
    votes = *slot = ARENA_NEW(&ctx->scratch, FamilyVote);
    *votes = (FamilyVote){group, 0, !family->is_open && can_drop_frees(ctx, family->frees)};
  }
  votes->members += votes->group == group;
}

static bool family_agrees(const Packer *packer, const Family *family) {
  const FamilyVote *votes = ptr_map_get(&packer->votes, family);
  return votes->can_drop_frees && votes->members == family->allocations;
}

// An empty buffer takes a byte, so that it has an address of its own.
static void add_member(const Packer *packer, Group *group, Value *value, int64_t alignment) {
  int64_t bytes = bytes_max(buffer_content_bytes(packer->plan->layout, value->type),
                            buffer_content_bytes(&default_layout, value->type));
  VEC_PUSH(&packer->ctx->scratch, &group->values, value);
  VEC_PUSH(&packer->ctx->scratch, &group->items,
           (PackedItem){bytes ? bytes : 1, alignment,
                        live_range_of(packer->plan->lifetimes,
                                      lifetime_of(packer->plan->lifetimes, value))});
  group->alignment = alignment > group->alignment ? alignment : group->alignment;
}

// An arena that is there already stays as it is, since its views may overlap on purpose.
// With no heap it cannot stay, and is packed as one buffer.
static bool is_old_arena(const Packer *packer, const Op *op) {
  return !packer->forbids_heap && value_is_arena(packer->plan->layout, op->results);
}

static void check_old_arena(const Packer *packer, const Value *arena) {
  Group group = {.memory_space = arena->type->memory_space,
                 .bytes = buffer_content_bytes(packer->plan->layout, arena->type)};
  FOR_EACH_USE (use, arena)
    if (use->op->result_count)
      add_member(packer, &group, use->op->results, 1);
  check_limit(packer, &group);
}

static void choose_members(Packer *packer, AllocationVec allocations) {
  Context *ctx = packer->ctx;
  Group **groups = ARENA_ARRAY(&ctx->scratch, Group *, allocations.count);
  for (uint32_t i = 0; i < allocations.count; i++) {
    guard_poll(&ctx->guard);
    const Allocation *allocation = allocations.items[i];
    if (is_old_arena(packer, allocation->op) || obstacle_to(packer, allocation))
      continue;
    groups[i] = group_for(packer, allocation->op);
    if (lifetime_is_freed_indirectly(allocation->lifetime))
      vote(packer, allocation->lifetime->family, groups[i]);
  }
  for (uint32_t i = 0; i < allocations.count; i++) {
    Op *op = allocations.items[i]->op;
    const Lifetime *lifetime = allocations.items[i]->lifetime;
    if (groups[i] &&
        (!lifetime_is_freed_indirectly(lifetime) || family_agrees(packer, lifetime->family))) {
      if (!groups[i]->values.count)
        VEC_PUSH(&ctx->scratch, &packer->groups, groups[i]);
      add_member(packer, groups[i], op->results, member_alignment(packer->plan, op));
    } else if (is_old_arena(packer, op)) {
      check_old_arena(packer, op->results);
    } else {
      leave_out(packer, op->results,
                groups[i] ? "a free that has to stay may be given it"
                          : obstacle_to(packer, allocations.items[i]));
    }
  }
  const BufferNodeVec *defined = &packer->plan->lifetimes->graph->defined;
  for (uint32_t i = 0;
       (packer->max_bytes < INT64_MAX || packer->forbids_heap) && i < defined->count; i++) {
    const BufferNode *node = defined->items[i];
    // With no heap, a callee that allocates has an error of its own.
    if (node->is_new && (node->origins & ORIGIN_HEAP) && node->op->block &&
        !(packer->forbids_heap && planned_callee(packer->plan->calls, node->op)) &&
        !packer->plan->of_op[node->op->id])
      leave_out(packer, node->value,
                value_is_allocation(node->value) ? "its op cannot be replaced by a view"
                                                 : "a callee allocates it");
  }
}

// Rewriting

// Where the member's view goes. Users stay put while other members are replaced.
static Op *view_position(const Packer *packer, const Value *member) {
  Op *user = packer->plan->of_op[member->op->id]->first_user;
  return user ? user : member->op;
}

static void find_extent(const Packer *packer, Group *group) {
  const Order *order = packer->plan->lifetimes->order;
  Block *entry = op_body(packer->function, 0);
  Position last_use = 0;

  for (uint32_t i = 0; i < group->values.count; i++) {
    const Lifetime *lifetime = lifetime_of(packer->plan->lifetimes, group->values.items[i]);
    Op *position = view_position(packer, group->values.items[i]);
    if (!group->first ||
        op_interval(order, position).start < op_interval(order, group->first).start)
      group->first = position;
    if (lifetime->last_use > last_use)
      last_use = lifetime->last_use;
    group->is_deallocated |= lifetime->family != NULL;
  }
  group->first = op_ancestor_in(group->first, entry);
  group->first = group->first ? group->first : entry->last;
  group->last = op_ancestor_in(order_op_at(order, last_use), entry);
  group->last = group->last == entry->last ? NULL : group->last;
}

// Erases the member's frees, and gives the place for what will stand for it.
static Builder begin_replacing(const Packer *packer, const Value *member) {
  guard_poll(&packer->ctx->guard);
  const Family *family = lifetime_of(packer->plan->lifetimes, member)->family;
  if (family && family->frees.items[0]->block)
    erase_frees(family->frees);
  Builder builder = builder_before(packer->ctx, view_position(packer, member));
  builder.loc = member->op->loc;
  return builder;
}

static void replace_by_views(const Packer *packer, const Group *group) {
  Value *arena = make_arena(packer, group);
  for (uint32_t i = 0; i < group->values.count; i++) {
    Value *member = group->values.items[i];
    Builder builder = begin_replacing(packer, member);
    Value *operands[] = {arena, emit_index(&builder, group->items.items[i].offset)};
    op_replace(member->op, build_op(&builder, "memref.view", operands, 2, member->type));
  }
}

// The members have one type. Packed as one byte each, their offsets number the globals.
static void replace_by_globals(const Packer *packer, Group *group) {
  Context *ctx = packer->ctx;
  int64_t alignment = 0;
  for (uint32_t i = 0; i < group->values.count; i++) {
    group->items.items[i].bytes = group->items.items[i].alignment = 1;
    alignment = bytes_max(alignment, asked_alignment(group->values.items[i]->op));
  }
  int64_t count = pack_items(ctx, group->items.items, group->items.count);
  Op **globals = ARENA_ARRAY(&ctx->scratch, Op *, (size_t)count);
  for (uint32_t i = 0; i < group->values.count; i++) {
    Value *member = group->values.items[i];
    Op **global = &globals[group->items.items[i].offset];
    *global = *global ? *global : add_arena_global(packer, member->type, alignment);
    Builder builder = begin_replacing(packer, member);
    op_replace(member->op, emit_global_buffer(&builder, *global)->op);
  }
}

// Hooks may choose by size, and so give the arena an op that is not its members'.
static bool can_allocate(Context *ctx, const Group *group) {
  return group->bytes < INT64_MAX &&
         op_is_usual(ctx, group->values.items[0]->op, ACTION_ALLOCATE,
                     arena_type(ctx, group->bytes, group->memory_space));
}

static void pack_groups(Packer *packer) {
  Context *ctx = packer->ctx;
  for (uint32_t i = 0; i < packer->groups.count; i++) {
    Group *group = packer->groups.items[i];
    pack_within_limit(packer, group);
    find_extent(packer, group);
  }
  for (uint32_t i = 0; i < packer->groups.count; i++) {
    const Group *group = packer->groups.items[i];
    if (can_allocate(ctx, group))
      replace_by_views(packer, group);
    else
      for (uint32_t k = 0; k < group->values.count; k++)
        leave_out(packer, group->values.items[k], UNUSUAL_OPS);
  }
}

void pack_arenas(const MemoryPlan *plan, PlannedFunction *function, AllocationVec allocations,
                 const ArenaOptions *options) {
  Packer packer = {plan->ctx,
                   plan,
                   function->op,
                   options->max_bytes,
                   options->search_effort,
                   .planned = function,
                   .home = choose_home(function, options),
                   .forbids_heap = options->home != ARENA_IN_HEAP};
  choose_members(&packer, allocations);
  if (!check_home(&packer))
    return;
  if (packer.home == ARENA_IN_TYPED_GLOBALS)
    for (uint32_t i = 0; i < packer.groups.count; i++)
      replace_by_globals(&packer, packer.groups.items[i]);
  else
    pack_groups(&packer);
  free_workspaces(plan->ctx, function);
  if (packer.forbids_heap)
    check_no_heap(&packer);
  else
    check_left_out(&packer);
}
