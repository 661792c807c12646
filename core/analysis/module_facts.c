// What any op of a module does. The context's marks cannot tell, since they also have those of ops
// that are only described, or have been erased.
#include "core/analysis/buffer_graph.h"

#include "core/ir/handoff.h"
#include "core/ir/walk.h"

// memref.view does not count: its source is bytes already.
static bool may_retype(Summaries *summaries, const Op *op) {
  bool takes_numbers = false, gives_holder = false;
  for (uint32_t i = 0; i < op->result_count; i++)
    gives_holder |=
        (type_is_bytes(op->results[i].type) || type_holds_buffers(op->results[i].type)) &&
        !(op_result_marks(op, i) & (MARK_ALLOC | MARK_STACK));
  for (uint32_t i = 0; gives_holder && i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    takes_numbers |= type_is_buffer(type) && !type_is_bytes(type) && !type_holds_buffers(type);
  }
  return takes_numbers && !op_is_sequential_loop(op) &&
         !(op_has(op, OP_CALL) && op_body(call_callee(&summaries->symbols, op), 0));
}

bool module_has(Summaries *summaries, Op *op, ModuleFacts facts) {
  while (op_parent(op))
    op = op_parent(op);
  if (add_flags(&summaries->module_facts, MODULE_SURVEYED))
    WALK_OPS (each, summaries->ctx, op)
      summaries->module_facts |= (op_marked_operands(each, MARK_FREE).count ? MODULE_FREES : 0) |
                                 (may_retype(summaries, each) ? MODULE_RETYPES : 0);
  return summaries->module_facts & facts;
}
