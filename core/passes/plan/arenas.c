// Replaces a function's static temporaries by views of one allocation for each memory space.
#include "core/buffers/emit.h"
#include "core/buffers/hooks.h"
#include "core/buffers/usage.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/passes/plan/memory.h"
#include "core/passes/plan/packing.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  MALLOC_ALIGNMENT = 16, // What code may count on from an allocation that asks for none.
  MOST_NOTES = 16,
};

// The buffers of one arena. `items` goes in step with `values`.
typedef struct Group {
  const OpInfo *allocator;
  const Attr *memory_space;
  struct Group *same_space;
  ValueVec values;
  VEC(PackedItem) items;
  int64_t bytes, alignment;

  // The ops of the entry block that it is allocated before and freed after. With no `last`, it is
  // freed wherever the function ends.
  Op *first, *last;
  bool is_deallocated; // The function has its frees already.
} Group;

typedef struct Packer {
  Context *ctx;
  const MemoryPlan *plan;
  const LiveRanges *ranges;
  Op *function;
  int64_t max_bytes;
  VEC(Group *) groups;
  PtrMap groups_of_space;
  OpVec left_out;
} Packer;

// Choosing

static const Type *arena_type(Context *ctx, int64_t bytes, const Attr *memory_space) {
  return type_memref(ctx, 1, &bytes, type_integer(ctx, 8), NULL, memory_space);
}

static ChosenOp chosen_op(Context *ctx, Loc loc, BufferAction action, const Type *type) {
  ChosenOp chosen = hooks_choose_op(ctx, loc, action, type, NULL);
  if (!chosen.info)
    chosen.info = op_info(ctx, str(action == ACTION_FREE ? "memref.dealloc" : "memref.alloc"));
  return chosen;
}

static bool says_no_more_than(const Attr *dict, const Attr *chosen) {
  for (uint32_t i = 0; attr_is(dict, ATTR_DICT) && i < dict->count; i++) {
    NamedAttr entry = dict->entries[i];
    if (!str_is(entry.name, "alignment") && !str_is(entry.name, "operandSegmentSizes") &&
        dict_find(chosen, entry.name) != entry.value)
      return false;
  }
  return true;
}

// Whether the op is what a pass would make for a buffer of that type, so that nothing is lost when
// the arena's op stands for it.
static bool is_as_chosen(Context *ctx, const Op *op, BufferAction action, const Type *type) {
  ChosenOp chosen = chosen_op(ctx, op->loc, action, type);
  return op->info == chosen.info && says_no_more_than(op->attributes, chosen.attributes) &&
         says_no_more_than(op->properties, chosen.attributes);
}

// Whether one run of the op ends before the next starts.
static bool runs_in_sequence(const Op *op, const Op *function) {
  for (const Op *holder = op_parent(op); holder != function; holder = op_parent(holder))
    if (op_has(holder, OP_ISOLATED | OP_SEALED) ||
        !(op_runs_regions_once(holder) || op_is_sequential_loop(holder)))
      return false;
  return true;
}

// 0 if the arena could not be given it.
static int64_t alignment_of(const Op *op) {
  const Attr *asked = op_property(op, "alignment");
  int64_t natural = element_alignment(op->results->type->element);
  int64_t alignment = attr_is(asked, ATTR_INTEGER) ? asked->value : MALLOC_ALIGNMENT;
  if (alignment <= 0 || (alignment & (alignment - 1)) ||
      (natural > MALLOC_ALIGNMENT && !op_info_has_property(op->info, str("alignment"))))
    return 0;
  return alignment > natural ? alignment : natural;
}

static bool can_pack(const Packer *packer, const Allocation *allocation) {
  const Op *op = allocation->op;
  const Lifetime *lifetime = allocation->lifetime;
  const Type *type = op->results->type;
  if (op->operand_count || type->layout || buffer_content_bytes(type) == BYTES_UNKNOWN ||
      lifetime_escapes(lifetime) || lifetime->facts[BUFFER_FREED_ELSEWHERE] ||
      buffer_is_carried(packer->plan->lifetimes, op->results) || !alignment_of(op) ||
      !runs_in_sequence(op, packer->function) ||
      !is_as_chosen(packer->ctx, op, ACTION_ALLOCATE, type))
    return false;
  for (uint32_t i = 0; i < lifetime->frees.count; i++) {
    const Op *release = lifetime->frees.items[i];
    if (!is_as_chosen(packer->ctx, release, ACTION_FREE, op_operand_type(release, 0)))
      return false;
  }
  return true;
}

static Group *group_for(Packer *packer, const Op *op) {
  Context *ctx = packer->ctx;
  const Attr *space = op->results->type->memory_space;
  void **slot =
      ptr_map_slot(&ctx->scratch, &packer->groups_of_space, space ? space : attr_unit(ctx));
  for (Group *group = *slot; group; group = group->same_space)
    if (group->allocator == op->info && group->memory_space == space)
      return group;
  Group *group = ARENA_NEW(&ctx->scratch, Group);
  *group = (Group){op->info, space, *slot};
  VEC_PUSH(&ctx->scratch, &packer->groups, group);
  return *slot = group;
}

// An empty buffer takes a byte, so that it has an address of its own.
static void add_member(const Packer *packer, Group *group, Value *value, int64_t alignment) {
  int64_t bytes = buffer_content_bytes(value->type);
  VEC_PUSH(&packer->ctx->scratch, &group->values, value);
  VEC_PUSH(&packer->ctx->scratch, &group->items,
           (PackedItem){bytes ? bytes : 1, alignment, live_range_of(packer->ranges, value)});
  group->alignment = alignment > group->alignment ? alignment : group->alignment;
}

// The limit

typedef struct LiveBuffer {
  const Value *value;
  int64_t bytes;
} LiveBuffer;

static int compare_live_buffers(const void *a, const void *b) {
  const LiveBuffer *left = a, *right = b;
  if (left->bytes != right->bytes)
    return left->bytes > right->bytes ? -1 : 1;
  return (left->value->id > right->value->id) - (left->value->id < right->value->id);
}

static void note_peak(const Packer *packer, const Group *group, Diagnostic *error) {
  Context *ctx = packer->ctx;
  uint32_t position = 0, count = 0;
  int64_t most = most_live_bytes(ctx, group->items.items, group->items.count, &position), rest = 0;
  LiveBuffer *live = ARENA_ARRAY(&ctx->scratch, LiveBuffer, group->items.count);
  for (uint32_t i = 0; i < group->items.count; i++) {
    const PackedItem *item = &group->items.items[i];
    if (item->range.first <= position && position <= item->range.last)
      live[count++] = (LiveBuffer){group->values.items[i], item->bytes};
  }
  qsort(live, count, sizeof *live, compare_live_buffers);
  Loc peak = op_at_position(packer->plan->lifetimes->sites, position)->loc;
  report_note(ctx, error, peak, "the peak is here, with %" PRId64 " bytes live in %u buffer%s",
              most, count, count == 1 ? "" : "s");
  for (uint32_t i = 0; i < count; i++) {
    if (i < MOST_NOTES)
      report_note(ctx, error, live[i].value->op->loc, "live at the peak: %" PRId64 " bytes of '%s'",
                  live[i].bytes, type_text(ctx, live[i].value->type));
    else
      rest = bytes_add(rest, live[i].bytes);
  }
  if (count > MOST_NOTES)
    report_note(ctx, error, peak, "live at the peak: %" PRId64 " bytes in %u more", rest,
                count - MOST_NOTES);
}

static void check_limit(const Packer *packer, const Group *group) {
  Context *ctx = packer->ctx;
  if (group->bytes <= packer->max_bytes)
    return;
  const Attr *space = group->memory_space;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, packer->function->loc,
      "the arena of @%s%s%s needs %" PRId64 " bytes, but max-bytes is %" PRId64,
      op_property(packer->function, "sym_name")->text.data, space ? " in memory space " : "",
      space ? attr_text(ctx, space) : "", group->bytes, packer->max_bytes);
  note_peak(packer, group, error);
  report_emit(ctx, error);
}

// An arena that is there already stays as it is, since its views may overlap on purpose.
static void check_old_arena(const Packer *packer, const Value *arena) {
  Group group = {.memory_space = arena->type->memory_space,
                 .bytes = buffer_content_bytes(arena->type)};
  FOR_EACH_USE (use, arena)
    if (use->op->result_count)
      add_member(packer, &group, use->op->results, 1);
  check_limit(packer, &group);
}

static void warn_of_left_out(const Packer *packer) {
  Context *ctx = packer->ctx;
  OpVec ops = packer->left_out;
  if (!ops.count || packer->max_bytes == INT64_MAX)
    return;
  Diagnostic *warning = report_new(
      ctx, SEVERITY_WARNING, DIAG_BUDGET, packer->function->loc,
      "max-bytes does not cover %u temporar%s of @%s that cannot be packed", ops.count,
      ops.count == 1 ? "y" : "ies", op_property(packer->function, "sym_name")->text.data);
  for (uint32_t i = 0; i < ops.count && i < MOST_NOTES; i++)
    report_note(ctx, warning, ops.items[i]->loc, "left out of the arena: '%s'",
                type_text(ctx, ops.items[i]->results->type));
  report_emit(ctx, warning);
}

// Rewriting

// Where the member's view goes. Users stay put while other members are replaced.
static Op *view_position(const Packer *packer, const Value *member) {
  Op *user = packer->plan->of_op[member->op->id]->first_user;
  return user ? user : member->op;
}

static void find_extent(const Packer *packer, Group *group) {
  const Sites *sites = packer->plan->lifetimes->sites;
  Block *entry = op_body(packer->function, 0);
  uint32_t last_use = 0;
  group->is_deallocated = packer->ctx->has_deallocated;
  for (uint32_t i = 0; i < group->values.count; i++) {
    const Lifetime *lifetime = lifetime_of(packer->plan->lifetimes, group->values.items[i]);
    Op *position = view_position(packer, group->values.items[i]);
    if (!group->first || sites->before[position->id] < sites->before[group->first->id])
      group->first = position;
    if (lifetime->facts[BUFFER_LAST_USE] > last_use)
      last_use = lifetime->facts[BUFFER_LAST_USE];
    group->is_deallocated |= lifetime->frees.count > 0;
  }
  group->first = ancestor_in(entry, group->first);
  group->first = group->first ? group->first : entry->last;
  group->last = ancestor_in(entry, op_at_position(sites, last_use));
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
  const char *name = "bufferization.manual_deallocation";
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
    OpVec frees = lifetime_of(packer->plan->lifetimes, member)->frees;
    for (uint32_t k = 0; k < frees.count; k++)
      op_erase(frees.items[k]);
    Builder builder = builder_before(ctx, view_position(packer, member));
    builder.loc = member->op->loc;
    Value *operands[] = {arena, emit_index(&builder, group->items.items[i].offset)};
    value_replace_uses(member,
                       build_op(&builder, "memref.view", operands, 2, member->type)->results);
    op_erase(member->op);
  }
}

// Hooks may choose by type, and so give bytes an allocator that is not the members'.
static bool can_allocate(const Packer *packer, const Group *group) {
  Context *ctx = packer->ctx;
  return group->bytes < INT64_MAX &&
         group->allocator == chosen_op(ctx, packer->function->loc, ACTION_ALLOCATE,
                                       arena_type(ctx, group->bytes, group->memory_space))
                                 .info;
}

void pack_arenas(const MemoryPlan *plan, const LiveRanges *ranges, Op *function,
                 AllocationVec allocations, int64_t max_bytes) {
  Context *ctx = plan->ctx;
  Packer packer = {ctx, plan, ranges, function, max_bytes};
  for (uint32_t i = 0; i < allocations.count; i++) {
    guard_poll(&ctx->guard);
    Op *op = allocations.items[i]->op;
    if (value_is_arena(op->results))
      check_old_arena(&packer, op->results);
    else if (can_pack(&packer, allocations.items[i]))
      add_member(&packer, group_for(&packer, op), op->results, alignment_of(op));
    else if (!allocations.items[i]->lifetime->facts[BUFFER_RETURNED])
      VEC_PUSH(&ctx->scratch, &packer.left_out, op);
  }
  for (uint32_t i = 0; i < packer.groups.count; i++) {
    Group *group = packer.groups.items[i];
    group->bytes = pack_items(ctx, group->items.items, group->items.count);
    check_limit(&packer, group);
    find_extent(&packer, group);
  }
  for (uint32_t i = 0; i < packer.groups.count; i++) {
    const Group *group = packer.groups.items[i];
    if (can_allocate(&packer, group))
      replace_by_views(&packer, group);
    else
      for (uint32_t k = 0; k < group->values.count; k++)
        VEC_PUSH(&ctx->scratch, &packer.left_out, group->values.items[k]->op);
  }
  warn_of_left_out(&packer);
}
