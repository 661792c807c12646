// Which allocations a ledger watches, and which frees must tell it. ledger.h has the idea.
//
// No buffer may be freed behind the ledger's back, or its pool would free it again. So this does
// not follow buffers to their frees: every free of the symbol table tells the ledger, but for those
// of plain temporaries. What a free cannot name by its address is never watched.
#include "core/passes/deallocation/deallocation.h"

#include "core/ir/walk.h"
#include "core/passes/deallocation/ledger.h"
#include "core/support/sweep.h"

typedef struct Watch {
  bool is_barred;
  Ledger *ledger; // Made for the first pool.
} Watch;

static Watch *watch_around(Deallocation *pass, const Op *op) {
  void **slot = ptr_map_slot(&pass->ctx->arena, &pass->watches, symbol_table_around(op));
  return *slot = *slot ? *slot : ARENA_NEW(&pass->ctx->arena, Watch);
}

static void note_op(Deallocation *pass, Op *op, const PtrMap *exempt) {
  const Op *callee = callee_of(pass, op);
  if (callee && op_body(callee, 0) && op_parent(callee) != symbol_table_around(op))
    watch_around(pass, op)->is_barred = watch_around(pass, callee)->is_barred = true;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if ((op_operand_marks(op, i) & MARK_FREE) && type_is_memref(op_operand_type(op, i)) &&
        !ptr_map_get(exempt, &op->operands[i]))
      VEC_PUSH(&pass->ctx->arena, &pass->own_frees, &op->operands[i]);
}

void watch_allocations(Deallocation *pass, OpVec doubted, const PtrMap *exempt) {
  if (!doubted.count)
    return;
  Op *module = doubted.items[0];
  while (op_parent(module))
    module = op_parent(module);
  WALK_OPS (op, pass->ctx, module)
    note_op(pass, op, exempt);
  SWEEP (i, &pass->ctx->guard, doubted) {
    Op *op = doubted.items[i], *table = symbol_table_around(op);
    if (watch_around(pass, op)->is_barred ||
        op_parent(op_has(op, OP_FUNCTION) ? op : unit_around(op)) != table)
      continue;
    *ptr_map_slot(&pass->ctx->arena, &pass->summaries.watched, table) = table;
    *ptr_map_slot(&pass->ctx->arena, &pass->summaries.watched, op) = op;
  }
}

bool forget_watched(Deallocation *pass) {
  bool any = pass->summaries.watched.count;
  pass->summaries.watched = pass->summaries.surveyed = (PtrMap){0};
  pass->own_frees.count = 0;
  return any;
}

const Ledger *ledger_for(Deallocation *pass, Op *function) {
  if (!ptr_map_get(&pass->summaries.watched, symbol_table_around(function)))
    return NULL;
  Watch *watch = watch_around(pass, function);
  if (!watch->ledger) {
    bool has_ranges = pass->summaries.follows_shifts;
    watch->ledger = ARENA_NEW(&pass->ctx->arena, Ledger);
    *watch->ledger = (Ledger){emit_ledger(&pass->summaries.symbols, function, has_ranges),
                              has_ranges, has_ranges && pass->has_empty_shifts};
  }
  return watch->ledger;
}

void complete_ledgers(Deallocation *pass) {
  // Pools change what callees seem to return, so a later run would doubt other frees.
  for (uint32_t i = 0; pass->watches.count && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    const Ledger *ledger = watch_around(pass, function)->ledger;
    bool is_padded = ledger && ledger->pads_bytes && pad_bytes(pass->ctx, function);
    if (is_padded || (ledger && contract_of(pass, function)->has_frees))
      mark_deallocated(pass->ctx, function);
  }
  SWEEP (i, &pass->ctx->guard, pass->own_frees) {
    const Use *use = pass->own_frees.items[i];
    const Ledger *ledger = watch_around(pass, use->op)->ledger;
    Builder builder = builder_before(pass->ctx, use->op);
    if (ledger)
      emit_ledger_update(&builder, ledger, use->value, NULL, NULL);
  }
}
