#include "core/ir/op.h"

#include <assert.h>

// A block argument is a value with more after it.
typedef struct Argument {
  Value value;
  Block *block;
  Loc loc;
} Argument;

ValueVec op_operand_values(Context *ctx, const Op *op) {
  ValueVec values = {0};
  for (uint32_t i = 0; i < op->operand_count; i++)
    VEC_PUSH(&ctx->scratch, &values, op_operand(op, i));
  return values;
}

static const Type **new_type_list(Context *ctx, uint32_t count) {
  return arena_alloc_raw(&ctx->scratch, count * sizeof(const Type *));
}

Types op_operand_types(Context *ctx, const Op *op) {
  const Type **types = new_type_list(ctx, op->operand_count);
  for (uint32_t i = 0; i < op->operand_count; i++)
    types[i] = op_operand_type(op, i);
  return (Types){types, op->operand_count};
}

Types op_result_types(Context *ctx, const Op *op) {
  const Type **types = new_type_list(ctx, op->result_count);
  for (uint32_t i = 0; i < op->result_count; i++)
    types[i] = op->results[i].type;
  return (Types){types, op->result_count};
}

Types block_argument_types(Context *ctx, const Block *block) {
  const Type **types = new_type_list(ctx, block->arguments.count);
  for (uint32_t i = 0; i < block->arguments.count; i++)
    types[i] = block_argument(block, i)->type;
  return (Types){types, block->arguments.count};
}

void op_set_property(Context *ctx, Op *op, const char *name, const Attr *value) {
  op->properties = dict_with(ctx, op->properties, str(name), value);
}

void op_set_attribute(Context *ctx, Op *op, const char *name, const Attr *value) {
  op->attributes = dict_with(ctx, op->attributes, str(name), value);
}

static void unlink_use(Use *use) {
  if (!use->back)
    return;
  *use->back = use->next;
  if (use->next)
    use->next->back = use->back;
  use->back = NULL;
}

void use_set(Use *use, Value *value) {
  unlink_use(use);
  use->value = value;
  use->next = value->uses;
  use->back = &value->uses;
  if (use->next)
    use->next->back = &use->next;
  value->uses = use;
}

void op_set_operands(Context *ctx, Op *op, Value *const *values, uint32_t count) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    unlink_use(&op->operands[i]);
  if (count > op->operand_count)
    op->operands = ARENA_ARRAY(&ctx->arena, Use, count);
  op->operand_count = count;
  for (uint32_t i = 0; i < count; i++) {
    op->operands[i].op = op;
    use_set(&op->operands[i], values[i]);
  }
}

void op_append_operands(Context *ctx, Op *op, Value *const *values, uint32_t count) {
  Value **all = ARENA_ARRAY(&ctx->scratch, Value *, (size_t)op->operand_count + count);
  for (uint32_t i = 0; i < op->operand_count + count; i++)
    all[i] = i < op->operand_count ? op_operand(op, i) : values[i - op->operand_count];
  op_set_operands(ctx, op, all, op->operand_count + count);
  const Attr *segments = op_property(op, "operandSegmentSizes");
  if (segments) {
    int64_t *sizes = arena_copy(&ctx->scratch, segments->ints, segments->count * sizeof *sizes);
    sizes[segments->count - 1] += count;
    op_set_property(ctx, op, "operandSegmentSizes",
                    attr_int_array(ctx, 32, sizes, segments->count));
  }
}

// The property lists the sizes of groups that end with the op's last operand.
static void shrink_groups(Context *ctx, Op *op, const char *property, const bool *dropped) {
  const Attr *groups = op_property(op, property);
  if (!groups)
    return;
  int64_t *sizes = ARENA_ARRAY(&ctx->scratch, int64_t, groups->count);
  for (uint32_t group = groups->count, operand = op->operand_count; group-- > 0;)
    for (int64_t left = groups->ints[group]; left > 0; left--)
      sizes[group] += !dropped[--operand];
  op_set_property(ctx, op, property, attr_int_array(ctx, 32, sizes, groups->count));
}

void op_drop_operands(Context *ctx, Op *op, const bool *dropped) {
  shrink_groups(ctx, op, "operandSegmentSizes", dropped);
  shrink_groups(ctx, op, "case_operand_segments", dropped);
  Value **kept = ARENA_ARRAY(&ctx->scratch, Value *, op->operand_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (!dropped[i])
      kept[count++] = op_operand(op, i);
  op_set_operands(ctx, op, kept, count);
}

void op_append_results(Context *ctx, Op *op, Types types) {
  Value *results = ARENA_ARRAY(&ctx->arena, Value, (size_t)op->result_count + types.count);
  for (uint32_t i = 0; i < op->result_count; i++) {
    results[i] =
        (Value){.type = op->results[i].type, .op = op, .index = i, .id = op->results[i].id};
    value_replace_uses(&op->results[i], &results[i]);
  }
  op->results = results;
  for (uint32_t i = 0; i < types.count; i++, op->result_count++)
    results[op->result_count] =
        (Value){.type = types.items[i], .op = op, .index = op->result_count};
}

void op_insert(Block *block, Op *before, Op *op) {
  assert(!op->block && (!before || before->block == block));
  op->block = block;
  op->next = before;
  op->prev = before ? before->prev : block->last;
  *(op->prev ? &op->prev->next : &block->first) = op;
  *(before ? &before->prev : &block->last) = op;
}

void op_detach(Op *op) {
  if (!op->block)
    return;
  *(op->prev ? &op->prev->next : &op->block->first) = op->next;
  *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  op->block = NULL;
  op->prev = op->next = NULL;
}

void op_move(Block *block, Op *before, Op *op) {
  if (op == before)
    return;
  op_detach(op);
  op_insert(block, before, op);
}

static void drop_operands(Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    unlink_use(&op->operands[i]);
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i])
      FOR_EACH_OP (nested, block)
        drop_operands(nested);
}

void op_erase(Op *op) {
  op_detach(op);
  drop_operands(op);
}

void value_replace_uses(Value *from, Value *to) {
  while (from != to && from->uses)
    use_set(from->uses, to);
}

void op_replace(Op *op, Op *replacement) {
  for (uint32_t i = 0; i < op->result_count; i++)
    value_replace_uses(&op->results[i], &replacement->results[i]);
  op_erase(op);
}

Block *value_block(const Value *value) {
  return value->op ? value->op->block : ((const Argument *)value)->block;
}

Loc value_loc(const Value *value) {
  return value->op ? value->op->loc : ((const Argument *)value)->loc;
}

void argument_set_loc(Value *argument, Loc loc) {
  assert(!argument->op);
  ((Argument *)argument)->loc = loc;
}

const Attr *value_constant(const Value *value) {
  return value->op && op_has(value->op, OP_CONSTANT) ? op_property(value->op, "value") : NULL;
}

bool value_constant_int(const Value *value, int64_t *result) {
  const Attr *constant = value_constant(value);
  if (!attr_is(constant, ATTR_INTEGER) || constant->text.length)
    return false;
  *result = constant->value;
  return true;
}

bool value_is_int(const Value *value, int64_t wanted) {
  int64_t constant = 0;
  return value_constant_int(value, &constant) && constant == wanted;
}

Block *block_new(Context *ctx) {
  return ARENA_NEW(&ctx->arena, Block);
}

Value *block_add_argument(Context *ctx, Block *block, const Type *type, Loc loc) {
  Argument *argument = ARENA_NEW(&ctx->arena, Argument);
  *argument = (Argument){{.type = type, .index = block->arguments.count}, block, loc};
  VEC_PUSH(&ctx->arena, &block->arguments, &argument->value);
  return &argument->value;
}

Region *region_new(Context *ctx) {
  return ARENA_NEW(&ctx->arena, Region);
}

void block_insert(Region *region, Block *before, Block *block) {
  assert(!block->region && (!before || before->region == region));
  block->region = region;
  block->next = before;
  block->prev = before ? before->prev : region->last;
  *(block->prev ? &block->prev->next : &region->first) = block;
  *(before ? &before->prev : &region->last) = block;
}

void block_detach(Block *block) {
  if (!block->region)
    return;
  *(block->prev ? &block->prev->next : &block->region->first) = block->next;
  *(block->next ? &block->next->prev : &block->region->last) = block->prev;
  block->region = NULL;
  block->prev = block->next = NULL;
}
