// What running an op can do to memory. The answers come from rows, so they are the same for
// built-in and described ops, and what a row does not state is the worst case. Calls are the worst
// case here: core/analysis/summaries.h knows what a callee does.
#ifndef BUFD_CORE_IR_EFFECTS_H
#define BUFD_CORE_IR_EFFECTS_H

#include "core/ir/signature.h"

typedef uint32_t Effects;
enum {
  EFFECT_READ = 1 << 0,
  EFFECT_WRITE = 1 << 1,
  EFFECT_ALLOCATE = 1 << 2, // Also of a conversion whose buffer may be a new one each time.
  EFFECT_FREE = 1 << 3,
  EFFECT_UNKNOWN = 1 << 4, // Anything at all.
  EFFECT_WAIT = 1 << 5,    // Only in summaries: it runs unknown code that may wait for a task.
  EFFECT_SIGNAL = 1 << 6,  // Likewise: it leaves a transfer open whose tag any function may have.
};

// Of the op alone, and with all the ops in it. The second takes time linear in their number.
Effects op_own_effects(const Op *op);
Effects op_effects(Context *ctx, Op *op);

// Fills in the marks of each operand as they hold for this very op: linalg.generic, for one, does
// not read an output whose old elements its payload ignores. An unknown op reads and writes all.
void op_operand_effects(Context *ctx, const Op *op, Marks *operands);

// Whether the operand is a buffer that the op writes to or frees.
bool op_changes_operand(const Op *op, uint32_t operand);

// Whether nothing needs the op, leaving aside the effects of the ops in it.
bool op_is_unused(const Op *op);

// Whether the op may keep its operands, and reach all that such ops and declarations have kept.
static inline bool op_is_unknown_code(const Op *op) {
  return !op_has(op,
                 OP_PURE | OP_CALL | OP_INDIRECT_CALL | OP_ISOLATED | OP_SYMBOL | OP_STATED_MEMORY);
}

// Whether the op may run its regions any number of times, and several at once.
static inline bool op_has_unknown_regions(const Op *op) {
  return op->region_count && op->info->row->flow == FLOW_UNKNOWN &&
         !op_has(op, OP_PURE | OP_ISOLATED);
}

// Whether it may also run them at any later time, as async.execute and omp.task do.
static inline bool op_is_task(const Op *op) {
  return op_has_unknown_regions(op) &&
         ((op->info->timing != TIMING_JOINED && op->info->timing != TIMING_JOINS_TASKS) ||
          op->result_count);
}

// The one operand that the op's buffer results are certain to be views of, or NULL.
Use *op_viewed_operand(const Op *op);

// Whether a result that is not new may be a view of this operand. An op that marks none may view
// any.
bool op_may_view(const Op *op, uint32_t operand);

// Whether the op does nothing but take a view of operand 0.
bool op_is_view(const Op *op);

// Whether the value is a result that its op allocates, on the heap or the stack.
bool value_is_allocation(const Value *value);

// Whether the op does nothing but allocate one buffer, on the heap or the stack.
bool op_only_allocates(const Op *op);

// Whether the op does nothing but free its one operand.
bool op_only_frees(const Op *op);

// The global whose buffer the op gives, or NULL.
Op *op_named_global(SymbolTables *symbols, const Op *op);

// The dimension of operand 0 whose size the op gives, or -1.
int32_t op_measured_dim(const Op *op);

// Whether the op only reads, writes, views, measures or frees the operand, and is then done with
// it.
bool op_only_accesses(const Op *op, uint32_t operand);

// The alignment that an allocation asks for, or 0.
int64_t asked_alignment(const Op *allocation);

#endif
