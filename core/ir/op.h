// Ops, values, blocks and regions. All live on the context's arena: erasing unlinks an object and
// frees nothing, so a stale pointer can still be read. Read the fields freely; change links and
// operands only through these functions.
#ifndef BUFD_CORE_IR_OP_H
#define BUFD_CORE_IR_OP_H

#include "core/ir/attr.h"
#include "core/ir/context.h"
#include "core/ir/row.h"
#include "core/ir/type.h"

typedef struct Block Block;
typedef struct Region Region;
typedef struct Value Value;

// An operand, and its place in the list of its value's uses.
typedef struct Use {
  Value *value;
  Op *op;
  struct Use *next, **back;
} Use;

struct Value {
  const Type *type;
  Use *uses;      // In no order that output may depend on.
  Op *op;         // The op of a result; NULL for a block argument.
  uint32_t index; // Among the op's results or the block's arguments.
  uint32_t id;    // See ir_number.
};

typedef VEC(Value *) ValueVec;
typedef VEC(Op *) OpVec;
typedef VEC(Block *) BlockVec;

// What every walk reads comes last, next to the results and operands that follow in memory.
struct Op {
  Loc loc;
  const Attr *attributes; // The discardable ones; NULL when empty.
  const Attr *properties; // NULL when empty. A dictionary, except that an unknown op may have any.
  Block **successors;
  Op *prev, *next;
  Block *block; // NULL when detached or erased.
  const OpInfo *info;
  Use *operands;
  Value *results;
  Region **regions;
  uint32_t operand_count, result_count, region_count, successor_count;
  uint32_t id, last_id; // See ir_number.
};

struct Block {
  Region *region;
  Block *prev, *next;
  Op *first, *last;
  ValueVec arguments;
  uint32_t id;       // See ir_number.
  uint32_t position; // In its region, when a flow graph of that was last built.
};

struct Region {
  Op *op;
  Block *first, *last;
  uint32_t index; // Among the op's regions.
};

// For a function that only prefetches. GCC finds no effect in it, and drops a call that is not
// inlined.
#define PREFETCHER static inline __attribute__((always_inline))

// Most ops and blocks lie in memory in the order of the text, so a walk of a large module need not
// wait for each link: it asks for what lies some ops ahead. The address need not be valid.
PREFETCHER void ir_look_ahead(const void *from) {
  enum { DISTANCE = 4096, LINES = 5, LINE_BYTES = 64 };
#pragma GCC unroll 8
  for (uintptr_t line = 0; line < LINES; line++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)from + DISTANCE + line * LINE_BYTES));
}

// A loop over blocks may touch no ops, so it looks ahead by itself.
PREFETCHER void ir_look_past_block(const Block *block) {
  if (block->next) {
    ir_look_ahead(block);
    ir_look_ahead(block->last);
  }
}

// Asks for the op, and for the first of its arrays. It may be NULL.
PREFETCHER void op_prefetch(const Op *op) {
  enum { LINES = 4, LINE_BYTES = 64 };
  for (uintptr_t line = 0; line < LINES; line++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)op + line * LINE_BYTES));
}

// A macro's argument is a name here, which cannot take parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_BLOCK(block, region)                                                              \
  for (Block *block = (region)->first; block; ir_look_past_block(block), block = block->next)
#define FOR_EACH_OP(op, block) for (Op *op = (block)->first; op; ir_look_ahead(op), op = op->next)
#define FOR_EACH_USE(use, value) for (Use *use = (value)->uses; use; use = use->next)

// The body may erase or move `op`. Ops that it inserts next to `op` are not visited.
#define FOR_EACH_OP_SAFE(op, block)                                                                \
  for (Op *op = (block)->first, *op##_next = op ? op->next : NULL; op;                             \
       ir_look_ahead(op), op = op##_next, op##_next = op ? op->next : NULL)
// NOLINTEND(bugprone-macro-parentheses)

// Ops

static inline bool op_is(const Op *op, const char *name) {
  return str_is(op->info->name, name);
}
// Whether the op has any of these traits.
static inline bool op_has(const Op *op, OpTraits traits) {
  return (op->info->row->traits & traits) != 0;
}
// Whether the ops in it must stay as they are. A payload that the syntax leaves out must too.
static inline bool op_is_sealed(const Op *op) {
  return op_has(op, OP_SEALED) || (op_has(op, OP_STRUCTURED) && op->info->row->complete);
}
// The op, or NULL if it is NULL or just marks the end of its block. See OpRow.is_unwritten.
static inline const Op *op_if_written(const Op *op) {
  return op && !op->info->row->is_unwritten ? op : NULL;
}
static inline Value *op_operand(const Op *op, uint32_t index) {
  return op->operands[index].value;
}
static inline const Type *op_operand_type(const Op *op, uint32_t index) {
  return op->operands[index].value->type;
}
static inline Op *op_parent(const Op *op) {
  return op->block && op->block->region ? op->block->region->op : NULL;
}
// The op itself, or the nearest around it, before which other ops can be put.
static inline Op *op_outside_seals(Op *op) {
  while (op_parent(op) && op_has(op_parent(op), OP_SEALED))
    op = op_parent(op);
  return op;
}
// The entry block of a region, or NULL if it is empty.
static inline Block *op_body(const Op *op, uint32_t region) {
  return op->regions[region]->first;
}

// On the scratch arena.
ValueVec op_operand_values(Context *ctx, const Op *op);
Types op_operand_types(Context *ctx, const Op *op);
Types op_result_types(Context *ctx, const Op *op);
Types block_argument_types(Context *ctx, const Block *block);

// NULL when absent. A property that has a default is always present.
static inline const Attr *op_property(const Op *op, const char *name) {
  return attr_is(op->properties, ATTR_DICT) ? dict_get(op->properties, name) : NULL;
}
static inline const Attr *op_attribute(const Op *op, const char *name) {
  return dict_get(op->attributes, name);
}
// A NULL value removes the entry.
void op_set_property(Context *ctx, Op *op, const char *name, const Attr *value);
void op_set_attribute(Context *ctx, Op *op, const char *name, const Attr *value);

// Replaces all operands. Keeping operandSegmentSizes right is up to the caller.
void op_set_operands(Context *ctx, Op *op, Value *const *values, uint32_t count);

// Adds operands to the op's last group.
void op_append_operands(Context *ctx, Op *op, Value *const *values, uint32_t count);

// Removes each operand that has its flag set, and shrinks its group.
void op_drop_operands(Context *ctx, Op *op, const bool *dropped);

// Adds results at the end. The op's results move, with their uses and ids, so pointers to them go
// stale. Takes time in the number of those uses.
void op_append_results(Context *ctx, Op *op, Types types);

// Inserts a detached op before `before`, or at the end of the block if that is NULL.
void op_insert(Block *block, Op *before, Op *op);
void op_detach(Op *op);

// Detaches the op and inserts it. `before` may be the op itself.
void op_move(Block *block, Op *before, Op *op);

// Detaches the op and drops every operand in it. Its results should have no uses left.
void op_erase(Op *op);

// Gives the uses of each result to the same result of `replacement`, and erases the op.
void op_replace(Op *op, Op *replacement);

// Values

static inline uint32_t use_index(const Use *use) {
  return (uint32_t)(use - use->op->operands);
}
void use_set(Use *use, Value *value);
void value_replace_uses(Value *from, Value *to);
static inline bool value_has_one_use(const Value *value) {
  return value->uses && !value->uses->next;
}
Block *value_block(const Value *value);
Loc value_loc(const Value *value);
void argument_set_loc(Value *argument, Loc loc);

// The attribute that a constant op gives this value, or NULL.
const Attr *value_constant(const Value *value);
bool value_constant_int(const Value *value, int64_t *result);
bool value_is_int(const Value *value, int64_t wanted); // A constant, and that one.

// Blocks and regions

Block *block_new(Context *ctx);
Value *block_add_argument(Context *ctx, Block *block, const Type *type, Loc loc);
static inline Value *block_argument(const Block *block, uint32_t index) {
  return block->arguments.items[index];
}
static inline Op *block_parent(const Block *block) {
  return block->region ? block->region->op : NULL;
}

Region *region_new(Context *ctx);

// Inserts a detached block before `before`, or at the end of the region if that is NULL.
void block_insert(Region *region, Block *before, Block *block);
void block_detach(Block *block);

#endif
