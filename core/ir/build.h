// Making ops: describe one in an OpState, then create it.
#ifndef BUFD_CORE_IR_BUILD_H
#define BUFD_CORE_IR_BUILD_H

#include "core/ir/op.h"

// Lives on the stack and must not be copied: short lists point into it, and longer ones grow on the
// scratch arena.
struct OpState {
  Context *ctx;
  const OpInfo *info;
  Loc loc;
  ValueVec operands;
  IntVec group_sizes;
  TypeVec results;
  NamedAttrVec properties, attributes;
  VEC(Region *) regions;
  BlockVec successors;
  struct {
    Value *operands[8];
    int64_t group_sizes[8];
    const Type *results[4];
    NamedAttr properties[6], attributes[2];
    Region *regions[2];
    Block *successors[2];
  } storage;
};

void state_init(OpState *state, Context *ctx, const OpInfo *info, Loc loc);

// Each call adds one of the row's operand groups, in order. Add empty groups too.
void state_add_group(OpState *state, Value *const *values, uint32_t count);

// A group of one, or an empty group if `value` is NULL.
void state_add_operand(OpState *state, Value *value);

// A group of some operands of another op.
void state_add_operands_of(OpState *state, const Op *op, Span operands);

// Makes the group that was added last one longer.
void state_extend_group(OpState *state, Value *value);

void state_add_result(OpState *state, const Type *type);
void state_add_region(OpState *state, Region *region);
void state_add_successor(OpState *state, Block *block);

// Adds a region that has just this block, which is detached. Gives the block.
Block *state_add_body(OpState *state, Block *body);

// Sets a property if the row declares the name, and otherwise an attribute. The name is borrowed
// until op_create. A NULL value removes the entry. Both take time linear in the entries so far.
void state_set(OpState *state, const char *name, const Attr *value);
const Attr *state_get(const OpState *state, const char *name);

// Adds each entry of a dictionary (or of NULL) as state_set would, in time linear in its size.
// Of two entries with one name, the later wins.
void state_set_all(OpState *state, const Attr *dict);

// A detached op, which takes over the state's regions. Nothing is verified.
Op *op_create(OpState *state);

// A detached deep copy. `mapping` (on the scratch arena) replaces the values and blocks that it
// holds, and gains those that the op defines.
Op *op_clone(Context *ctx, const Op *op, PtrMap *mapping);

// Where new ops go: before `before`, or at the end of `block` if that is NULL.
typedef struct Builder {
  Context *ctx;
  Block *block;
  Op *before;
  Loc loc;
  const struct Cause *cause; // Given to each op that it makes. May be NULL.
} Builder;

static inline Builder builder_before(Context *ctx, Op *op) {
  return (Builder){ctx, op->block, op, op->loc};
}
static inline Builder builder_after(Context *ctx, Op *op) {
  return (Builder){ctx, op->block, op->next, op->loc};
}

// state_init for a named op at the builder's location.
void build_begin(Builder *builder, OpState *state, const char *name);

// Creates the op and inserts it.
Op *build_end(Builder *builder, OpState *state);

// An op with no properties and at most one variadic group. `result` may be NULL.
Op *build_op(Builder *builder, const char *name, Value *const *operands, uint32_t count,
             const Type *result);

#endif
