#include "core/passes/kernels/sites.h"

#include "core/analysis/overlap.h"
#include "core/analysis/usage.h"
#include "core/buffers/overwriting.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"

// A larger nest is rather the program than a kernel of it, so kernels are looked for inside it.
enum { MOST_NEST_OPS = 256 };
// Each pair is compared, and stated in the kernel.
enum { MOST_BUFFERS_APART = 16 };

// Which ops can be kernels

static bool is_plain_data(const Type *type) {
  return !type_is_tensor_like(type) && !type_is_buffer(type);
}

static bool only_uses_operands(const Op *op) {
  if (op_is_unknown_code(op) || op_has(op, OP_CALL | OP_INDIRECT_CALL | OP_ISOLATED | OP_WAITS) ||
      (op_own_effects(op) & ~(Effects)(EFFECT_READ | EFFECT_WRITE)))
    return false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (!is_plain_data(type) &&
        (!type_is_buffer(type) || type_holds_buffers(type) || !op_only_accesses(op, i)))
      return false;
  }
  for (uint32_t i = 0; i < op->result_count; i++)
    if (!is_plain_data(op->results[i].type) && !op_viewed_operand(op))
      return false;
  return true;
}

bool op_can_be_shared(Context *ctx, Op *root) {
  WALK_OPS (op, ctx, root)
    if (!only_uses_operands(op) || op_copying(ctx, data_layout_at(ctx, root), op).type)
      return false;
  return true;
}

static bool is_loop(const Op *op) {
  return op_is_sequential_loop(op) || op_flow(op) == FLOW_PARALLEL;
}

static bool is_tiny(const Op *op, int64_t tiny) {
  bool all_are = true;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    int64_t count = type_is_memref(type) ? type_element_count(type) : 0;
    all_are &= type_is_memref(type) ? count != DYNAMIC && count <= tiny : !type_is_buffer(type);
  }
  return all_are;
}

static bool can_be_kernel(Context *ctx, Op *root, int64_t tiny) {
  bool computes = op_has(root, OP_STRUCTURED | OP_KERNEL | OP_OUTLINE_NODE);
  if (computes ? is_tiny(root, tiny) : !is_loop(root) || root->last_id - root->id >= MOST_NEST_OPS)
    return false;
  for (uint32_t i = 0; i < root->result_count; i++)
    if (!is_plain_data(root->results[i].type))
      return false;
  return op_can_be_shared(ctx, root) && op_effects(ctx, root) != 0;
}

// What a kernel is passed

typedef struct Survey {
  Context *ctx;
  Site site;
  PtrMap positions; // From an input, or a view of one, to its position plus 1.
  PtrMap constants;
} Survey;

bool op_captures(const Op *root, const Value *value) {
  const Op *owner = value->op ? value->op : block_parent(value_block(value));
  return !op_contains(root, owner);
}

// A constant in the body lets LLVM fold and vectorize. But what a structured op is given, such as
// the value of a fill, is often all that two of them differ in.
static bool keeps_constant(const Op *root, const Op *user, const Value *value) {
  if (!value->op || !op_has(value->op, OP_CONSTANT) || !is_plain_data(value->type))
    return false;
  return user != root || is_loop(root);
}

static Input *input_behind(Survey *survey, const Value *value) {
  uintptr_t position = (uintptr_t)ptr_map_get(&survey->positions, value);
  return position ? &survey->site.inputs.items[position - 1] : NULL;
}

static void meet_capture(Survey *survey, const Use *use) {
  Arena *arena = &survey->ctx->scratch;
  Value *value = use->value;
  Site *site = &survey->site;
  if (input_behind(survey, value) || ptr_map_get(&survey->constants, value))
    return;
  if (keeps_constant(site->ops.items[0], use->op, value)) {
    VEC_PUSH(arena, &site->cloned, value->op);
    *ptr_map_slot(arena, &survey->constants, value) = value;
    return;
  }
  VEC_PUSH(arena, &site->inputs, (Input){use, .takes_any_layout = true});
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever turned back into a number.
  *ptr_map_slot(arena, &survey->positions, value) = (void *)(uintptr_t)site->inputs.count;
}

static void survey_op(Survey *survey, const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Value *value = op_operand(op, i);
    if (op_captures(survey->site.ops.items[0], value))
      meet_capture(survey, &op->operands[i]);
    Input *input = type_is_buffer(value->type) ? input_behind(survey, value) : NULL;
    if (input) {
      input->is_written |= op_changes_operand(op, i);
      input->takes_any_layout &= op_has(op, OP_ANY_LAYOUT) && !op_property(op, "alignment");
    } else if (type_is_buffer(value->type)) {
      survey->site.writes_apart = false;
    }
  }
  const Use *viewed = op_viewed_operand(op);
  void *position = viewed ? ptr_map_get(&survey->positions, viewed->value) : NULL;
  for (uint32_t i = 0; position && i < op->result_count; i++)
    if (type_is_buffer(op->results[i].type))
      *ptr_map_slot(&survey->ctx->scratch, &survey->positions, &op->results[i]) = position;
  // Such a view may reach beyond the buffer that it is taken of.
  if (viewed &&
      !(op_operand_marks(op, use_index(viewed)) & (MARK_SAME | MARK_RESHAPED | MARK_SLICED)))
    survey->site.writes_apart = false;
}

static bool is_workspace(const Value *value) {
  const Block *block = value_block(value);
  const Op *function = block_parent(block);
  return !value->op && !block->prev && op_has(function, OP_FUNCTION) &&
         function_argument_attr(function, value->index, WORKSPACE_ATTRIBUTE);
}

bool arenas_are_on_heap(Context *ctx, Op *root) {
  for (Op *op = root; op;) {
    bool is_function = op_has(op, OP_FUNCTION);
    const Block *body = is_function && symbol_is_public(op) ? op_body(op, 0) : NULL;
    for (uint32_t i = 0; body && i < body->arguments.count; i++)
      if (is_workspace(block_argument(body, i)))
        return false;
    if (op_attribute(op, ARENA_ATTRIBUTE))
      return false;
    op = is_function ? walk_skip(ctx, root, op) : walk_next(ctx, root, op);
  }
  return true;
}

typedef struct Objects {
  Overlaps overlaps;
  bool workspaces_are_on_heap;
} Objects;

// LLVM moves a constant address into the kernel. If two buffers then turn out to lie in one object,
// it concludes that the object does not overlap itself.
static bool can_be_called_distinct(const Objects *objects, const Value *written,
                                   const Value *other) {
  if (write_may_reach(&objects->overlaps, written, other))
    return false;
  const BufferNode *node = buffer_node(objects->overlaps.graph, written);
  const BufferNode *leader = class_of_node(node);
  return leader != class_of_node(buffer_node(objects->overlaps.graph, other)) ||
         !(leader->class_origins & ORIGINS_OUTSIDE) ||
         (objects->workspaces_are_on_heap && node->viewed->value &&
          is_workspace(node->viewed->value));
}

static bool writes_are_apart(const Objects *objects, const Site *site) {
  const Input *buffers[MOST_BUFFERS_APART];
  uint32_t count = 0;
  for (const Input *input = site->inputs.items; input != VEC_END(&site->inputs); input++) {
    const Type *type = input->use->value->type;
    if (!type_is_buffer(type))
      continue;
    if (count == MOST_BUFFERS_APART || !type_is_memref(type) || type->rank == UNRANKED)
      return false;
    buffers[count++] = input;
  }
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t other = 0; buffers[i]->is_written && other < count; other++)
      if (other != i &&
          !can_be_called_distinct(objects, buffers[i]->use->value, buffers[other]->use->value))
        return false;
  return true;
}

static Site survey_site(Context *ctx, const Objects *objects, Op *root) {
  Survey survey = {ctx, {.writes_apart = true}};
  VEC_PUSH(&ctx->scratch, &survey.site.ops, root);
  WALK_OPS (op, ctx, root)
    survey_op(&survey, op);
  survey.site.writes_apart = survey.site.writes_apart && writes_are_apart(objects, &survey.site);
  return survey.site;
}

// The first op from `op` on that can be a kernel, or NULL.
static Op *next_kernel(Context *ctx, const Op *function, Op *op, int64_t tiny) {
  while (op && !can_be_kernel(ctx, op, tiny))
    op = op_has_plain_regions(op) ? walk_next(ctx, function, op) : walk_skip(ctx, function, op);
  return op;
}

Sites find_sites(Summaries *summaries, Op *function, int64_t tiny, bool workspaces_are_on_heap) {
  Context *ctx = summaries->ctx;
  Sites sites = {0};
  if (!next_kernel(ctx, function, walk_next(ctx, function, function), tiny))
    return sites;
  // This may erase the op that was found.
  Objects objects = {
      overlaps_of(buffer_graph(summaries, order_of(ctx, function, UNREACHABLE_ERASED))),
      workspaces_are_on_heap};
  for (Op *op = walk_next(ctx, function, function); (op = next_kernel(ctx, function, op, tiny));
       op = walk_skip(ctx, function, op))
    VEC_PUSH(&ctx->scratch, &sites, survey_site(ctx, &objects, op));
  return sites;
}
