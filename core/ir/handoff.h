// How control flow hands values on, as the rows of loops, branches and their terminators say.
#ifndef BUFD_CORE_IR_HANDOFF_H
#define BUFD_CORE_IR_HANDOFF_H

#include "core/ir/op.h"

// Operands of one op that become block arguments, results, or either as the loop goes on or ends.
typedef struct Handoff {
  Span operands;
  Block *block;   // They become its last arguments. May be NULL.
  Op *results_of; // May be NULL. With neither, where they go is not known, or is out of a function.
} Handoff;

// One for each successor, one for any other terminator, one for a loop, and otherwise none.
uint32_t op_handoff_count(const Op *op);
Handoff op_handoff(Op *op, uint32_t index);

// What the handoff's operand `i` becomes, or NULL.
static inline Value *handoff_argument(Handoff handoff, uint32_t i) {
  const Block *block = handoff.block;
  return block ? block_argument(block, block->arguments.count - handoff.operands.count + i) : NULL;
}
static inline Value *handoff_result(Handoff handoff, uint32_t i) {
  return handoff.results_of ? &handoff.results_of->results[i] : NULL;
}

static inline RegionFlow op_flow(const Op *op) {
  return op->info->row->flow;
}
// Whether its regions are ordinary code of its function, in which any op may stand.
static inline bool op_has_plain_regions(const Op *op) {
  return op_flow(op) != FLOW_UNKNOWN && op_flow(op) != FLOW_PAYLOAD &&
         !op_has(op, OP_ISOLATED | OP_SEALED | OP_TERMINATOR);
}
static inline bool op_is_sequential_loop(const Op *op) {
  return op_flow(op) == FLOW_FOR || op_flow(op) == FLOW_WHILE;
}

// Whether each of its regions runs at most once.
static inline bool op_runs_regions_once(const Op *op) {
  return op_flow(op) == FLOW_ONCE || op_flow(op) == FLOW_BRANCH;
}

#endif
