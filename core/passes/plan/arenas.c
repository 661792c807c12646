// Replaces a function's static temporaries by views of one allocation for each memory space.
#include "core/passes/plan/arenas.h"

#include "core/analysis/usage.h"
#include "core/buffers/emit.h"
#include "core/buffers/hooks.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"

#define UNUSUAL_OPS "its ops or attributes are not those that the arena would get"

// Choosing

static const Type *arena_type(Context *ctx, int64_t bytes, const Attr *memory_space) {
  return type_memref(ctx, 1, &bytes, type_integer(ctx, 8), NULL, memory_space);
}

// Some lowerings ignore the module's layout, as --convert-to-llvm does, so each buffer gets enough
// room for this one too.
static const DataLayout default_layout;

// Whether one run of the op ends before the next starts.
static bool runs_in_sequence(const Op *op, const Op *function) {
  for (const Op *holder = op_parent(op); holder != function; holder = op_parent(holder))
    if (op_has(holder, OP_ISOLATED | OP_SEALED) ||
        !(op_runs_regions_once(holder) || op_is_sequential_loop(holder)))
      return false;
  return true;
}

// 0 if the arena could not be given it.
static int64_t alignment_of(const Packer *packer, const Op *op) {
  const Attr *asked = op_property(op, "alignment");
  const Type *element = op->results->type->element;
  int64_t natural = bytes_max(element_alignment(packer->plan->layout, element),
                              element_alignment(&default_layout, element));
  int64_t alignment = attr_is(asked, ATTR_INTEGER) ? asked->value : HEAP_ALIGNMENT;
  if (alignment <= 0 || (alignment & (alignment - 1)) ||
      (natural > HEAP_ALIGNMENT && !op_info_has_property(op->info, str("alignment"))))
    return 0;
  return alignment > natural ? alignment : natural;
}

static bool can_drop_frees(Context *ctx, OpVec frees) {
  for (uint32_t i = 0; i < frees.count; i++)
    if (!op_is_usual(ctx, frees.items[i], ACTION_FREE, op_operand_type(frees.items[i], 0)))
      return false;
  return true;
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
  if (lifetime_escapes(lifetime))
    return "its last use is not known";
  if (lifetime_is_carried(lifetime) || !runs_in_sequence(op, packer->function))
    return "several may exist at once";
  bool is_usual = alignment_of(packer, op) &&
                  op_is_usual(packer->ctx, op, ACTION_ALLOCATE,
                              arena_type(packer->ctx, 1, type->memory_space)) &&
                  can_drop_frees(packer->ctx, lifetime_frees(lifetime));
  return is_usual ? NULL : UNUSUAL_OPS;
}

static void leave_out(Packer *packer, const Value *value, const char *reason) {
  if (!(lifetime_of(packer->plan->lifetimes, value)->node->fates & FATE_RETURNED))
    VEC_PUSH(&packer->ctx->scratch, &packer->left_out, (LeftOut){value, reason});
}

static Group *group_for(Packer *packer, const Op *op) {
  Context *ctx = packer->ctx;
  const Attr *space = op->results->type->memory_space;
  void **slot = ptr_map_slot(&ctx->scratch, &packer->group_of_space, arena_type(ctx, 1, space));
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
    if (value_is_arena(packer->plan->layout, allocation->op->results) ||
        obstacle_to(packer, allocation))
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
      add_member(packer, groups[i], op->results, alignment_of(packer, op));
    } else if (value_is_arena(packer->plan->layout, op->results)) {
      check_old_arena(packer, op->results);
    } else {
      leave_out(packer, op->results,
                groups[i] ? "a free that has to stay may be given it"
                          : obstacle_to(packer, allocations.items[i]));
    }
  }
  const BufferNodeVec *defined = &packer->plan->lifetimes->graph->defined;
  for (uint32_t i = 0; packer->max_bytes < INT64_MAX && i < defined->count; i++) {
    const BufferNode *node = defined->items[i];
    if (node->is_new && (node->origins & ORIGIN_HEAP) && node->op->block &&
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

static void free_arena(const Packer *packer, const Group *group, Value *arena) {
  if (group->last) {
    Builder builder = builder_after(packer->ctx, group->last);
    emit_free(&builder, arena);
    return;
  }
  FOR_EACH_BLOCK (block, packer->function->regions[0]) {
    Builder builder = builder_before(packer->ctx, block->last);
    if (!block->last->successor_count)
      emit_free(&builder, arena);
  }
}

// Deallocation tells allocations apart by address, and each view has its own, so it would free an
// arena while views are in use. MLIR's accepts an existing free only with this attribute.
static void hide_from_deallocation(Context *ctx, const Value *arena) {
  const char *name = MANUAL_ATTRIBUTE;
  op_set_attribute(ctx, arena->op, name, attr_unit(ctx));
  FOR_EACH_USE (use, arena)
    op_set_attribute(ctx, use->op, name, attr_unit(ctx));
}

static Value *allocate_arena(const Packer *packer, const Group *group) {
  Context *ctx = packer->ctx;
  Builder builder = builder_before(ctx, group->first);
  builder.loc = packer->function->loc;
  Value *arena = emit_new_buffer(&builder, arena_type(ctx, group->bytes, group->memory_space), NULL,
                                 group->alignment);
  // A hook may have chosen less than a member has.
  const Attr *given = op_property(arena->op, "alignment");
  if (op_info_has_property(arena->op->info, str("alignment")) &&
      (!given || given->value < group->alignment))
    op_set_property(ctx, arena->op, "alignment", attr_i64(ctx, group->alignment));
  free_arena(packer, group, arena);
  if (!group->is_deallocated)
    hide_from_deallocation(ctx, arena);
  return arena;
}

static void replace_by_views(const Packer *packer, const Group *group) {
  Context *ctx = packer->ctx;
  Value *arena = allocate_arena(packer, group);
  for (uint32_t i = 0; i < group->values.count; i++) {
    guard_poll(&ctx->guard);
    Value *member = group->values.items[i];
    const Lifetime *lifetime = lifetime_of(packer->plan->lifetimes, member);

    if (lifetime->family && lifetime->family->frees.items[0]->block)
      erase_frees(lifetime->family->frees);
    Builder builder = builder_before(ctx, view_position(packer, member));
    builder.loc = member->op->loc;
    Value *operands[] = {arena, emit_index(&builder, group->items.items[i].offset)};
    value_replace_uses(member,
                       build_op(&builder, "memref.view", operands, 2, member->type)->results);
    op_erase(member->op);
  }
}

// Hooks may choose by size, and so give the arena an op that is not its members'.
static bool can_allocate(Context *ctx, const Group *group) {
  return group->bytes < INT64_MAX &&
         op_is_usual(ctx, group->values.items[0]->op, ACTION_ALLOCATE,
                     arena_type(ctx, group->bytes, group->memory_space));
}

void pack_arenas(const MemoryPlan *plan, Op *function, AllocationVec allocations, int64_t max_bytes,
                 int64_t search_effort) {
  Context *ctx = plan->ctx;
  Packer packer = {ctx, plan, function, max_bytes, search_effort};
  choose_members(&packer, allocations);
  for (uint32_t i = 0; i < packer.groups.count; i++) {
    Group *group = packer.groups.items[i];
    pack_within_limit(&packer, group);
    find_extent(&packer, group);
  }
  for (uint32_t i = 0; i < packer.groups.count; i++) {
    const Group *group = packer.groups.items[i];
    if (can_allocate(ctx, group))
      replace_by_views(&packer, group);
    else
      for (uint32_t k = 0; k < group->values.count; k++)
        leave_out(&packer, group->values.items[k], UNUSUAL_OPS);
  }
  check_left_out(&packer);
}
