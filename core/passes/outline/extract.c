#include "core/passes/outline/extract.h"

#include "core/ir/build.h"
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
  Block *block;    // Of the new function.
  PtrMap mapping;  // From the parent's values to the function's.
  VEC(Need) needs; // A stack, since chains of producers can be of any length.
  ValueVec inputs; // The parent's value for each argument.
  OpVec reshapes;
  ValueVec outputs;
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
    VEC_PUSH(&ctx->scratch, &extraction->outputs, output);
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

static void add_argument(Extraction *extraction, Value *input) {
  Context *ctx = extraction->ctx;
  VEC_PUSH(&ctx->scratch, &extraction->inputs, input);
  *ptr_map_slot(&ctx->scratch, &extraction->mapping, input) =
      block_add_argument(ctx, extraction->block, input->type, value_loc(input));
}

static void meet_needs(Extraction *extraction) {
  Context *ctx = extraction->ctx;
  while (extraction->needs.count) {
    Need need = VEC_POP(&extraction->needs);
    Op *producer = need.value->op;
    if (ptr_map_get(&extraction->mapping, need.value))
      continue;
    if (!producer || !body_can_clone(extraction->body, producer, extraction->node)) {
      add_argument(extraction, need.value);
    } else if (need.inputs_met) {
      op_insert(extraction->block, NULL, op_clone(ctx, producer, &extraction->mapping));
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
  WALK_OPS (nested, extraction->ctx, op)
    for (uint32_t i = 0; i < nested->operand_count; i++)
      if (is_parents(extraction, op_operand(nested, i)))
        use_set(&nested->operands[i], ptr_map_get(&extraction->mapping, op_operand(nested, i)));
  op_move(extraction->block, NULL, op);
}

// The call and the function

static Op *build_call(const Extraction *extraction, Builder *builder, Str name) {
  const ValueVec *outputs = &extraction->outputs;
  OpState state;
  build_begin(builder, &state, "func.call");
  state_set(&state, "callee", attr_symbol(extraction->ctx, name));
  state_add_group(&state, extraction->inputs.items, extraction->inputs.count);
  for (uint32_t i = 0; i < outputs->count; i++)
    state_add_result(&state, outputs->items[i]->type);
  Op *call = build_end(builder, &state);
  for (uint32_t i = 0; i < outputs->count; i++)
    value_replace_uses(outputs->items[i], &call->results[i]);
  return call;
}

static Op *build_function(const Extraction *extraction, const Op *call, Str name) {
  Context *ctx = extraction->ctx;
  Builder builder = {ctx, extraction->block, NULL, call->loc};
  build_op(&builder, "func.return", extraction->outputs.items, extraction->outputs.count, NULL);
  const Type *type = type_function(ctx, op_operand_types(ctx, call), op_result_types(ctx, call));
  OpState state;
  build_begin(&builder, &state, "func.func");
  state_set(&state, "sym_name", attr_string(ctx, name));
  state_set(&state, "function_type", attr_type(ctx, type));
  state_add_body(&state, extraction->block);
  return op_create(&state);
}

Extracted extract_node(const Body *body, Op *node, Str name) {
  Context *ctx = body->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Extraction extraction = {ctx, body, node, block_new(ctx)};
  Block *parent_block = node->block;
  const Op *previous = node->prev;

  choose_outputs(&extraction, node);
  move_in(&extraction, node);
  for (uint32_t i = 0; i < extraction.reshapes.count; i++)
    move_in(&extraction, extraction.reshapes.items[i]);

  Builder builder = {ctx, parent_block, previous ? previous->next : parent_block->first, node->loc};
  Op *call = build_call(&extraction, &builder, name);
  Extracted extracted = {build_function(&extraction, call, name), call};
  arena_rewind(&ctx->scratch, mark);
  return extracted;
}
