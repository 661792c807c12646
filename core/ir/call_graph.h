// The functions under some roots, in an order in which callees come before their callers.
#ifndef BUFD_CORE_IR_CALL_GRAPH_H
#define BUFD_CORE_IR_CALL_GRAPH_H

#include "core/ir/symbols.h"

// Functions that call each other, or one function that is in no such cycle.
typedef struct CallGroup {
  Op *const *functions;
  uint32_t count;
  bool is_cycle;
} CallGroup;

typedef VEC(CallGroup) CallGroups;

// On the scratch arena. Declarations are included.
CallGroups call_groups(SymbolTables *symbols, Op *const *roots, uint32_t count);

// For a pass that walks the roots anyway: it notes each op in pre-order, and then asks for the
// groups.
typedef struct CallGraphOps {
  OpVec functions, calls;
} CallGraphOps;

static inline void call_graph_note(Context *ctx, CallGraphOps *ops, Op *op) {
  if (op_has(op, OP_CALL))
    VEC_PUSH(&ctx->scratch, &ops->calls, op);
  if (op_has(op, OP_FUNCTION))
    VEC_PUSH(&ctx->scratch, &ops->functions, op);
}
CallGroups call_groups_among(SymbolTables *symbols, CallGraphOps ops);

// For a caller that knows of more than direct calls. An edge whose ends are not both among the
// functions is ignored.
typedef struct CallEdge {
  const Op *caller, *callee;
} CallEdge;
typedef VEC(CallEdge) CallEdges;
CallGroups call_groups_by_edges(Context *ctx, OpVec functions, CallEdges edges);

// The function that an OP_CALL op calls.
Op *call_callee(SymbolTables *symbols, const Op *call);

// The function whose address the op takes, or NULL.
Op *function_addressed_by(SymbolTables *symbols, const Op *op);

#endif
