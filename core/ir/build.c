#include "core/ir/build.h"

#include "core/ir/cause.h"
#include "core/ir/signature.h"

#define START_VECTOR(state, field)                                                                 \
  ((state)->field.items = (state)->storage.field, (state)->field.count = 0,                        \
   (state)->field.capacity = COUNT_OF((state)->storage.field))

void state_init(OpState *state, Context *ctx, const OpInfo *info, Loc loc) {
  state->ctx = ctx;
  state->info = info;
  state->loc = loc;
  START_VECTOR(state, operands);
  START_VECTOR(state, group_sizes);
  START_VECTOR(state, results);
  START_VECTOR(state, properties);
  START_VECTOR(state, attributes);
  START_VECTOR(state, regions);
  START_VECTOR(state, successors);
}

void state_add_group(OpState *state, Value *const *values, uint32_t count) {
  VEC_PUSH(&state->ctx->scratch, &state->group_sizes, count);
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(&state->ctx->scratch, &state->operands, values[i]);
}

void state_add_operand(OpState *state, Value *value) {
  state_add_group(state, &value, value != NULL);
}

void state_extend_group(OpState *state, Value *value) {
  VEC_LAST(&state->group_sizes)++;
  VEC_PUSH(&state->ctx->scratch, &state->operands, value);
}

void state_add_operands_of(OpState *state, const Op *op, Span operands) {
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < operands.count; i++)
    state_extend_group(state, op_operand(op, operands.first + i));
}

void state_add_result(OpState *state, const Type *type) {
  VEC_PUSH(&state->ctx->scratch, &state->results, type);
}

void state_add_region(OpState *state, Region *region) {
  VEC_PUSH(&state->ctx->scratch, &state->regions, region);
}

Block *state_add_body(OpState *state, Block *body) {
  state_add_region(state, region_new(state->ctx));
  block_insert(VEC_LAST(&state->regions), NULL, body);
  return body;
}

void state_add_successor(OpState *state, Block *block) {
  VEC_PUSH(&state->ctx->scratch, &state->successors, block);
}

static void set_entry(Context *ctx, NamedAttrVec *entries, NamedAttr entry) {
  NamedAttr *known = named_attrs_find(entries, entry.name);
  if (known)
    *known = entry.value ? entry : VEC_POP(entries);
  else if (entry.value)
    VEC_PUSH(&ctx->scratch, entries, entry);
}

void state_set(OpState *state, const char *name, const Attr *value) {
  NamedAttr entry = {str(name), value};
  bool declared = op_info_has_property(state->info, entry.name);
  set_entry(state->ctx, declared ? &state->properties : &state->attributes, entry);
}

const Attr *state_get(const OpState *state, const char *name) {
  const NamedAttr *entry = named_attrs_find(&state->properties, str(name));
  if (!entry)
    entry = named_attrs_find(&state->attributes, str(name));
  return entry ? entry->value : NULL;
}

void state_set_all(OpState *state, const Attr *dict) {
  if (!dict)
    return;
  NamedAttrVec *attributes = &state->attributes;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < attributes->count; i++)
    if (!dict_find(dict, attributes->items[i].name))
      attributes->items[kept++] = attributes->items[i];
  attributes->count = kept;
  for (uint32_t i = 0; i < dict->count; i++) {
    if (op_info_has_property(state->info, dict->entries[i].name))
      set_entry(state->ctx, &state->properties, dict->entries[i]);
    else
      VEC_PUSH(&state->ctx->scratch, attributes, dict->entries[i]);
  }
}

// An op with the counts of `shape`, and its arrays in the same piece of memory.
static Op *allocate_op(Context *ctx, Op shape) {
  size_t bytes = sizeof(Op) + shape.result_count * sizeof(Value) +
                 shape.operand_count * sizeof(Use) + shape.region_count * sizeof(Region *) +
                 shape.successor_count * sizeof(Block *);
  Op *op = arena_alloc(&ctx->arena, 1, bytes);
  op->info = shape.info;
  op->loc = shape.loc;
  op->properties = shape.properties;
  op->attributes = shape.attributes;
  op->result_count = shape.result_count;
  op->operand_count = shape.operand_count;
  op->region_count = shape.region_count;
  op->successor_count = shape.successor_count;
  op->results = (Value *)(op + 1);
  op->operands = (Use *)(op->results + op->result_count);
  op->regions = (Region **)(op->operands + op->operand_count);
  op->successors = (Block **)(op->regions + op->region_count);
  for (uint32_t i = 0; i < op->result_count; i++)
    op->results[i] = (Value){.op = op, .index = i};
  for (uint32_t i = 0; i < op->operand_count; i++)
    op->operands[i].op = op;
  return op;
}

static void adopt_region(Op *op, uint32_t index, Region *region) {
  op->regions[index] = region;
  region->op = op;
  region->index = index;
}

static const Attr *dict_or_null(Context *ctx, NamedAttrVec *entries) {
  return entries->count ? attr_dict(ctx, entries->items, entries->count) : NULL;
}

Op *op_create(OpState *state) {
  Context *ctx = state->ctx;
  if (state->info->row->upgrade)
    state->info->row->upgrade(ctx, state);
  signature_complete(state);
  Op *op = allocate_op(ctx, (Op){.info = state->info,
                                 .loc = state->loc,
                                 .properties = dict_or_null(ctx, &state->properties),
                                 .attributes = dict_or_null(ctx, &state->attributes),
                                 .operand_count = state->operands.count,
                                 .result_count = state->results.count,
                                 .region_count = state->regions.count,
                                 .successor_count = state->successors.count});
  for (uint32_t i = 0; i < op->operand_count; i++)
    use_set(&op->operands[i], state->operands.items[i]);
  for (uint32_t i = 0; i < op->result_count; i++)
    op->results[i].type = state->results.items[i];
  for (uint32_t i = 0; i < op->region_count; i++)
    adopt_region(op, i, state->regions.items[i]);
  for (uint32_t i = 0; i < op->successor_count; i++)
    op->successors[i] = state->successors.items[i];
  return op;
}

// Cloning takes two steps because a use may come before its definition in the order of blocks.
static Op *clone_definitions(Context *ctx, const Op *op, PtrMap *mapping) {
  guard_poll(&ctx->guard);
  Op *copy = allocate_op(ctx, *op);
  for (uint32_t i = 0; i < op->result_count; i++) {
    copy->results[i].type = op->results[i].type;
    *ptr_map_slot(&ctx->scratch, mapping, &op->results[i]) = &copy->results[i];
  }
  for (uint32_t i = 0; i < op->region_count; i++) {
    adopt_region(copy, i, region_new(ctx));
    FOR_EACH_BLOCK (block, op->regions[i]) {
      Block *new_block = block_new(ctx);
      block_insert(copy->regions[i], NULL, new_block);
      *ptr_map_slot(&ctx->scratch, mapping, block) = new_block;
      for (uint32_t j = 0; j < block->arguments.count; j++) {
        const Value *argument = block_argument(block, j);
        *ptr_map_slot(&ctx->scratch, mapping, argument) =
            block_add_argument(ctx, new_block, argument->type, value_loc(argument));
      }
      FOR_EACH_OP (nested, block)
        op_insert(new_block, NULL, clone_definitions(ctx, nested, mapping));
    }
  }
  return copy;
}

static void *mapped(const PtrMap *mapping, void *original) {
  void *replacement = ptr_map_get(mapping, original);
  return replacement ? replacement : original;
}

static void clone_uses(const Op *op, Op *copy, const PtrMap *mapping) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    use_set(&copy->operands[i], mapped(mapping, op_operand(op, i)));
  for (uint32_t i = 0; i < op->successor_count; i++)
    copy->successors[i] = mapped(mapping, op->successors[i]);
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i]) {
      Op *nested_copy = ((Block *)ptr_map_get(mapping, block))->first;
      for (const Op *nested = block->first; nested; nested = nested->next) {
        clone_uses(nested, nested_copy, mapping);
        nested_copy = nested_copy->next;
      }
    }
}

Op *op_clone(Context *ctx, const Op *op, PtrMap *mapping) {
  Op *copy = clone_definitions(ctx, op, mapping);
  clone_uses(op, copy, mapping);
  return copy;
}

void build_begin(Builder *builder, OpState *state, const char *name) {
  state_init(state, builder->ctx, op_info(builder->ctx, str(name)), builder->loc);
}

Op *build_end(Builder *builder, OpState *state) {
  Op *op = op_create(state);
  op_insert(builder->block, builder->before, op);
  if (builder->cause)
    cause_set(builder->ctx, op, builder->cause);
  return op;
}

Op *build_op(Builder *builder, const char *name, Value *const *operands, uint32_t count,
             const Type *result) {
  OpState state;
  build_begin(builder, &state, name);
  state_add_group(&state, operands, count);
  if (result)
    state_add_result(&state, result);
  return build_end(builder, &state);
}
