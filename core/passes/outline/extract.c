#include "core/passes/outline/extract.h"

#include "core/ir/signature.h"
#include "core/ir/walk.h"

// A value that the new function needs.
typedef struct Need {
  Value *value;
  bool inputs_met; // All that its producer uses is in the function.
} Need;

typedef struct Extraction {
  Context *ctx;
  const Body *body;
  const Op *node;
  Outline outline;
  VEC(Need) needs; // A stack, since chains of producers can be of any length.
  OpVec reshapes;
} Extraction;

// What leaves with the node

// The reshape that alone uses `value`, if it can move up to the node. Otherwise NULL.
static Op *trailing_reshape(const Body *body, const Op *node, const Value *value) {
  if (!value_has_one_use(value) || !body->facts[node->id].reachable)
    return NULL;
  Op *user = value->uses->op;
  if (user->block != node->block || !type_is_tensor_like(value->type) ||
      value->uses != user->operands || !(op_operand_marks(user, 0) & MARK_RESHAPED))
    return NULL;
  for (uint32_t i = 1; i < user->operand_count; i++)
    if (!body_is_available(body, op_operand(user, i), node))
      return NULL;
  return user;
}

static void choose_outputs(Extraction *extraction, Op *node) {
  Context *ctx = extraction->ctx;
  for (uint32_t i = 0; i < node->result_count; i++) {
    Value *output = &node->results[i];
    if (!output->uses)
      continue;
    for (Op *reshape; (reshape = trailing_reshape(extraction->body, node, output));) {
      guard_poll(&ctx->guard);
      VEC_PUSH(&ctx->scratch, &extraction->reshapes, reshape);
      output = reshape->results;
    }
    VEC_PUSH(&ctx->scratch, &extraction->outline.outputs, output);
  }
}

// What the node needs

static bool is_parents(const Extraction *extraction, const Value *value) {
  return value_block(value)->region == extraction->body->region;
}

// So that they come off the stack as operands, then captured values.
static void push_needs(Extraction *extraction, Op *op) {
  Context *ctx = extraction->ctx;
  uint32_t first = extraction->needs.count;
  WALK_OPS (nested, ctx, op)
    for (uint32_t i = 0; i < nested->operand_count; i++)
      if (is_parents(extraction, op_operand(nested, i)))
        VEC_PUSH(&ctx->scratch, &extraction->needs, (Need){op_operand(nested, i)});
  Need *needs = extraction->needs.items;
  for (uint32_t end = extraction->needs.count; first + 1 < end; first++, end--) {
    Need swapped = needs[first];
    needs[first] = needs[end - 1];
    needs[end - 1] = swapped;
  }
}

static void meet_needs(Extraction *extraction) {
  Context *ctx = extraction->ctx;
  while (extraction->needs.count) {
    Need need = VEC_POP(&extraction->needs);
    Op *producer = need.value->op;
    if (ptr_map_get(&extraction->outline.mapping, need.value))
      continue;
    if (!producer || !body_can_clone(extraction->body, producer, extraction->node)) {
      outline_add_input(&extraction->outline, need.value, need.value->type, value_loc(need.value));
    } else if (need.inputs_met) {
      outline_clone(&extraction->outline, producer);
      body_note_clone(extraction->body, producer, extraction->node);
    } else {
      VEC_PUSH(&ctx->scratch, &extraction->needs, (Need){need.value, true});
      push_needs(extraction, producer);
    }
  }
}

static void move_in(Extraction *extraction, Op *op) {
  push_needs(extraction, op);
  meet_needs(extraction);
  outline_move(&extraction->outline, op);
}

Outlined extract_node(const Body *body, Op *node) {
  Context *ctx = body->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Extraction extraction = {ctx, body, node, {ctx, block_new(ctx)}};
  Block *parent_block = node->block;
  const Op *previous = node->prev;

  choose_outputs(&extraction, node);
  move_in(&extraction, node);
  for (uint32_t i = 0; i < extraction.reshapes.count; i++)
    move_in(&extraction, extraction.reshapes.items[i]);

  Builder builder = {ctx, parent_block, previous ? previous->next : parent_block->first, node->loc};
  Outlined extracted = outline_finish(&extraction.outline, &builder, body->region->op);
  arena_rewind(&ctx->scratch, mark);
  return extracted;
}
