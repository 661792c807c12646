#include "core/dialects/common/described_checks.h"

#include "core/bufferize/described.h"
#include "core/dialects/common/checks.h"
#include "core/dialects/common/function.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"

static bool is_described(const Op *op) {
  return op->info->row->verify == verify_described;
}

static bool hands_values_on(const Op *op) {
  return op_is_sequential_loop(op) || op_runs_regions_once(op);
}

// Control flow says nothing of what it does with its first `count` operands.
static void require_no_tensors(Context *ctx, const Op *op, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    REQUIRE(ctx, op, !type_is_tensor_like(op_operand_type(op, i)),
            "operand #%u is a tensor that no loop, branch or function receives", i);
}

static void verify_yield(Context *ctx, const Op *op) {
  const Op *parent = op_parent(op);
  REQUIRE(ctx, op, parent && (is_described(parent) || op_has(parent, OP_FUNCTION | OP_UNKNOWN)),
          "must be directly in a function or a described op");
  uint32_t first = op_marked_operands(op, MARK_YIELD).first;
  TypeRun values = operands_from(op, first, "yielded value");
  if (op_has(parent, OP_FUNCTION)) {
    REQUIRE(ctx, op, first == 0, "has operands of its own, so it cannot end a function");
    verify_function_return(ctx, op);
  } else if (op_flow(parent) == FLOW_WHILE && op->block->region->index == 1) {
    require_same_types(ctx, op, values, arguments_from(op_body(parent, 0), 0, "carried argument"));
  } else if (hands_values_on(parent)) {
    require_same_types(ctx, op, values, results_of(parent, "parent result"));
  } else if (is_described(parent)) {
    first = op->operand_count;
  }
  require_no_tensors(ctx, op, first);
}

static void verify_loop(Context *ctx, const Op *op) {
  Span inits = op_marked_operands(op, MARK_INIT);
  require_no_tensors(ctx, op, inits.first);
  const Block *entry = op_body(op, 0);
  uint32_t counters = 0;
  if (op_flow(op) == FLOW_FOR && entry->arguments.count > inits.count)
    counters = entry->arguments.count - inits.count;
  for (uint32_t i = 0; i < counters; i++) {
    const Type *type = block_argument(entry, i)->type;
    REQUIRE(ctx, op, !type_is_tensor_like(type) && !type_is_buffer(type),
            "block argument #%u is '%s', but has no initial value", i, type_text(ctx, type));
  }
  require_same_types(ctx, op, arguments_from(entry, counters, "carried argument"),
                     operands_from(op, inits.first, "initial value"));
  require_same_types(ctx, op,
                     arguments_from(op_body(op, op->region_count - 1), counters, "body argument"),
                     results_of(op, "result"));
}

static void verify_control_flow(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->region_count, "needs a region");
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Block *body = op_body(op, i);
    REQUIRE(ctx, op, body || op->result_count == 0, "has results, so region #%u needs a block", i);
    REQUIRE(ctx, op, !body || (is_described(body->last) && op_has(body->last, OP_RETURN_LIKE)),
            "region #%u must end with a described op of the kind 'yield'", i);
  }
  if (op_is_sequential_loop(op)) {
    verify_loop(ctx, op);
  } else {
    require_no_tensors(ctx, op, op->operand_count);
    require_no_arguments(ctx, op);
  }
}

// The results may all be left out, as those of destinations are on buffers.
static void verify_pairs(Context *ctx, const Op *op) {
  const DescribedOp *described = op->info->row->details;
  for (uint32_t i = 0; i < described->operand_count; i++) {
    const DescribedOperands *tied = &described->operands[i];
    if (tied->aliasing != ALIASES_EQUIVALENT)
      continue;
    uint32_t operands = op_operand_group(op, tied->group).count,
             results = op_result_group(op, tied->results).count;
    REQUIRE(ctx, op, !results || results == operands,
            "has %u of '%s' and %u of '%s', which must pair off", operands, tied->group, results,
            tied->results);
  }
}

static void verify_no_terminator(Context *ctx, const Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Op *end = op_body(op, i) ? op_body(op, i)->last : NULL;
    const Op *last = end && !op_if_written(end) ? end->prev : NULL;
    REQUIRE(ctx, op, !last || !op_has(last, OP_TERMINATOR),
            "is described with no terminator, but region #%u ends with '%s'", i,
            last->info->name.data);
  }
}

static void verify_described_function(Context *ctx, const Op *op) {
  verify_function(ctx, op);
  REQUIRE(ctx, op, !op_has(op, OP_NO_TERMINATOR) || !function_type(op)->results.count,
          "is described with no terminator, so it cannot have results");
}

static void verify_layouts(Context *ctx, const Op *op) {
  const DescribedOp *described = op->info->row->details;
  for (const DescribedOperands *operands = described->operands;
       operands != ITEMS_AFTER(described->operands, described->operand_count); operands++) {
    Span span = operands->layout ? op_operand_group(op, operands->group) : (Span){0};
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
      const Type *type = op_operand_type(op, i);
      REQUIRE(ctx, op, type->rank != UNRANKED && layout_suits(ctx, operands->layout, type),
              "operand #%u ('%s') must be ranked and %s, but is '%s'", i, operands->group,
              operands->layout == NEEDS_IDENTITY ? "have the identity layout" : "contiguous",
              type_text(ctx, type));
    }
  }
}

void verify_described(Context *ctx, const Op *op) {
  verify_layouts(ctx, op);
  if (op_has(op, OP_NO_TERMINATOR))
    verify_no_terminator(ctx, op);
  verify_pairs(ctx, op);
  if (op_has(op, OP_RETURN_LIKE))
    verify_yield(ctx, op);
  else if (op_has(op, OP_FUNCTION))
    verify_described_function(ctx, op);
  else if (op_has(op, OP_SYMBOL_TABLE))
    require_no_arguments(ctx, op);
  else if (hands_values_on(op))
    verify_control_flow(ctx, op);
}

void verify_described_call(Context *ctx, const Op *op, SymbolTables *tables) {
  const Attr *reference = op_property(op, "callee");
  const Op *callee = symbol_resolve(tables, op, reference);
  REQUIRE(ctx, op, callee && op_has(callee, OP_FUNCTION), "calls %s, which is no function",
          attr_text(ctx, reference));
  require_call_types(ctx, op, 0, function_type(callee));
}
