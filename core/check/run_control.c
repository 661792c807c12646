// The interpreter's branches, sequential loops and calls.
#include "core/check/machine.h"

// Branches

static void run_execute_region(Machine *m, const Op *op) {
  run_once(m, op, 0);
}

static void run_if(Machine *m, const Op *op) {
  if (!summarize_branch(m, op, datum_operand(m, op, 0).number))
    run_once(m, op, !int_operand(m, op, 0));
}

static void run_affine_if(Machine *m, const Op *op) {
  const Attr *set = op_property(op, "condition");
  bool holds = true;
  for (uint32_t i = 0; i < set->count; i++) {
    int64_t value = apply_map(m, op, set, i, (Span){0, op->operand_count});
    holds &= set->ints[i] ? value == 0 : value >= 0;
  }
  run_once(m, op, !holds);
}

static void run_index_switch(Machine *m, const Op *op) {
  const Attr *cases = op_property(op, "cases");
  uint32_t region = cases->count;
  while (region && cases->ints[region - 1] != int_operand(m, op, 0))
    region--;
  run_once(m, op, region);
}

// Loops

static void run_counted(Machine *m, const Op *op, const Number *bounds) {
  if (summarize_loop(m, op, bounds))
    return;
  int64_t from = int_of(m, bounds[0]), to = int_of(m, bounds[1]), step = int_of(m, bounds[2]);
  SUPPORT(m, !op_property(op, "unsignedCmp") || (from >= 0 && to >= 0),
          "has bounds that cannot be interpreted");
  EXPECT(m, step > 0, "has a step that is not positive");
  Passed passed = {0};
  take(m, &passed, op, op_marked_operands(op, MARK_INIT));
  for (int64_t i = from; i < to; i = (INT64_MAX - step < i ? to : i + step)) {
    define(m, block_argument(op_body(op, 0), 0), known(i));
    pass_to_block(m, &passed, op_body(op, 0));
    take_from(m, &passed, run_region(m, op->regions[0]), 0);
  }
  pass_to_results(m, &passed, op);
}

static void run_for(Machine *m, const Op *op) {
  Number bounds[3];
  for (uint32_t i = 0; i < 3; i++)
    bounds[i] = datum_operand(m, op, i).number;
  run_counted(m, op, bounds);
}

static void run_affine_for(Machine *m, const Op *op) {
  Number bounds[] = {map_bound(m, op, op_property(op, "lowerBoundMap"),
                               op_operand_group(op, "lowerBoundOperands"), false),
                     map_bound(m, op, op_property(op, "upperBoundMap"),
                               op_operand_group(op, "upperBoundOperands"), true),
                     known(op_property(op, "step")->value).number};
  run_counted(m, op, bounds);
}

static void run_while(Machine *m, const Op *op) {
  Passed passed = {0};
  take_from(m, &passed, op, 0);
  for (;;) {
    pass_to_block(m, &passed, op_body(op, 0));
    const Op *condition = run_region(m, op->regions[0]);
    take_from(m, &passed, condition, 1);
    if (!int_operand(m, condition, 0))
      break;
    pass_to_block(m, &passed, op_body(op, 1));
    take_from(m, &passed, run_region(m, op->regions[1]), 0);
  }
  pass_to_results(m, &passed, op);
}

// Calls

static void run_call(Machine *m, const Op *op) {
  Passed passed = {0};
  take_from(m, &passed, op, 0);
  call_function(m, symbol_resolve(&m->symbols, op, op_property(op, "callee")), &passed);
  pass_to_results(m, &passed, op);
}

static void run_function_constant(Machine *m, const Op *op) {
  define(m, op->results, handle_new(m, symbol_resolve(&m->symbols, op, op_property(op, "value"))));
}

static void run_indirect_call(Machine *m, const Op *op) {
  Passed passed = {0};
  take_from(m, &passed, op, 1);
  call_function(m, handle_operand(m, op, 0), &passed);
  pass_to_results(m, &passed, op);
}

const Semantics control_semantics[] = {
    {"affine.for", run_affine_for},
    {"affine.if", run_affine_if},
    {"func.call", run_call},
    {"func.call_indirect", run_indirect_call},
    {"func.constant", run_function_constant},
    {"memref.alloca_scope", run_execute_region},
    {"scf.execute_region", run_execute_region},
    {"scf.for", run_for},
    {"scf.if", run_if},
    {"scf.index_switch", run_index_switch},
    {"scf.while", run_while},
    {NULL},
};
