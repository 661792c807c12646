#include "core/dialects/buffer_models.h"
#include "core/dialects/common/checks.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/scf/syntax.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

static void require_terminator(Context *ctx, const Op *op, uint32_t region, const char *name) {
  const Op *last = op_body(op, region)->last;
  REQUIRE(ctx, op, last && op_is(last, name), "region #%u must end with '%s'", region, name);
}

// The body takes `rank` indices and then `carried` more arguments.
static void require_indices(Context *ctx, const Op *op, uint32_t rank, uint32_t carried) {
  const Block *body = op_body(op, 0);
  REQUIRE(ctx, op, body->arguments.count == (uint64_t)rank + carried,
          "needs %" PRIu64 " block arguments, not %u", (uint64_t)rank + carried,
          body->arguments.count);
  for (uint32_t i = 0; i < rank; i++)
    REQUIRE(ctx, op, block_argument(body, i)->type->kind == TYPE_INDEX,
            "induction variable #%u must be an index", i);
}

// The last operands and the last block arguments both have the types of the results.
static void require_carried_types(Context *ctx, const Op *op, uint32_t first_argument) {
  TypeRun results = results_of(op, "result");
  require_same_types(ctx, op,
                     operands_from(op, op_marked_operands(op, MARK_INIT).first, "initial value"),
                     results);
  require_same_types(ctx, op, arguments_from(op_body(op, 0), first_argument, "carried argument"),
                     results);
}

// Sequential control flow

static void verify_yield(Context *ctx, const Op *op) {
  const Op *parent = op_parent(op);
  TypeRun expected = parent->info->row->flow == FLOW_WHILE
                         ? operands_from(parent, 0, "initial value")
                         : results_of(parent, "parent result");
  require_same_types(ctx, op, operands_from(op, 0, "operand"), expected);
}

static void verify_for(Context *ctx, const Op *op) {
  const Block *body = op_body(op, 0);
  const Type *type = op_operand_type(op, 0);
  REQUIRE(ctx, op, body->arguments.count && block_argument(body, 0)->type == type,
          "needs an induction variable of type '%s'", type_text(ctx, type));
  require_carried_types(ctx, op, 1);
}

static void verify_if(Context *ctx, const Op *op) {
  require_no_arguments(ctx, op);
  REQUIRE(ctx, op, op->result_count == 0 || op_body(op, 1), "has results, so it needs an 'else'");
}

static void verify_index_switch(Context *ctx, const Op *op) {
  const Attr *cases = op_property(op, "cases");
  REQUIRE(ctx, op, cases->count == op->region_count - 1, "has %u case values for %u case regions",
          cases->count, op->region_count - 1);
  require_no_arguments(ctx, op);
  StrMap seen = {0};
  for (uint32_t i = 0; i < cases->count; i++) {
    guard_poll(&ctx->guard);
    Str bytes = {(const char *)&cases->ints[i], sizeof cases->ints[i]};
    void **region = str_map_slot(&ctx->scratch, &seen, bytes);
    REQUIRE(ctx, op, !*region, "has case %" PRId64 " twice", cases->ints[i]);
    *region = op->regions[i + 1];
  }
}

static void verify_while(Context *ctx, const Op *op) {
  require_terminator(ctx, op, 0, "scf.condition");
  require_terminator(ctx, op, 1, "scf.yield");
  require_same_types(ctx, op, arguments_from(op_body(op, 0), 0, "'before' argument"),
                     operands_from(op, 0, "initial value"));
  require_same_types(ctx, op, arguments_from(op_body(op, 1), 0, "'after' argument"),
                     results_of(op, "result"));
}

static void verify_condition(Context *ctx, const Op *op) {
  require_same_types(ctx, op, operands_from(op, 1, "forwarded value"),
                     results_of(op_parent(op), "parent result"));
}

// scf.forall

static void verify_mapping(Context *ctx, const Op *op, uint32_t rank) {
  const Attr *mapping = op_property(op, "mapping");
  if (!mapping || mapping->count == 0)
    return;
  uint32_t mapped = 0;
  for (uint32_t i = 0; i < mapping->count; i++) {
    REQUIRE(ctx, op, mapping->items[i]->kind == ATTR_DIALECT,
            "mapping #%u is not a device mapping attribute", i);
    mapped += !attr_is_dialect(mapping->items[i], "gpu.mask", NULL);
  }
  REQUIRE(ctx, op, mapped == rank, "maps %u dimensions, but has %u", mapped, rank);
}

static void verify_forall(Context *ctx, const Op *op) {
  uint32_t rank = op_property(op, "staticUpperBound")->count;
  for (size_t bound = 0; bound < FORALL_BOUND_COUNT; bound++) {
    const char *name = forall_bounds[bound].statics;
    const Attr *statics = op_property(op, name);
    REQUIRE(ctx, op, statics->count == rank, "has %u entries in '%s' for %u dimensions",
            statics->count, name, rank);
    uint32_t dynamic = count_dynamic(statics->ints, rank);
    REQUIRE(ctx, op, dynamic == op_operand_group(op, forall_bounds[bound].operands).count,
            "needs one operand for each dynamic entry of '%s'", name);
  }
  require_indices(ctx, op, rank, op_operand_group(op, "outputs").count);
  require_carried_types(ctx, op, rank);
  verify_mapping(ctx, op, rank);
}

static void verify_in_parallel(Context *ctx, const Op *op) {
  require_no_arguments(ctx, op);
  uint32_t first_output = op->block->arguments.count - op_parent(op)->result_count;
  FOR_EACH_OP (write, op_body(op, 0)) {
    REQUIRE(ctx, op, op_is(write, "tensor.parallel_insert_slice"),
            "can hold only 'tensor.parallel_insert_slice', not '%s'", write->info->name.data);
    const Value *dest = op_named_operand(write, "dest");
    REQUIRE(ctx, write, !dest->op && value_block(dest) == op->block && dest->index >= first_output,
            "must insert into a shared output of its 'scf.forall'");
  }
}

// scf.parallel

static void verify_parallel(Context *ctx, const Op *op) {
  Span steps = op_operand_group(op, "step");
  REQUIRE(ctx, op,
          op_operand_group(op, "lowerBound").count == steps.count &&
              op_operand_group(op, "upperBound").count == steps.count,
          "needs as many lower bounds, upper bounds and steps");
  REQUIRE(ctx, op, steps.count > 0, "needs at least one dimension");
  for (uint32_t i = 0; i < steps.count; i++) {
    int64_t step = 0;
    REQUIRE(ctx, op, !value_constant_int(op_operand(op, steps.first + i), &step) || step > 0,
            "step #%u must be positive", i);
  }
  require_indices(ctx, op, steps.count, 0);
  require_same_types(ctx, op, operands_from(op, steps.first + steps.count, "initial value"),
                     results_of(op, "result"));
}

static void verify_reduce(Context *ctx, const Op *op) {
  require_same_types(ctx, op, operands_from(op, 0, "operand"),
                     results_of(op_parent(op), "parent result"));
  REQUIRE(ctx, op, op->region_count == op->operand_count, "needs one region for each operand");
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Type *type = op_operand_type(op, i);
    const Block *body = op_body(op, i);
    REQUIRE(ctx, op,
            body->arguments.count == 2 && block_argument(body, 0)->type == type &&
                block_argument(body, 1)->type == type,
            "region #%u needs two arguments of type '%s'", i, type_text(ctx, type));
    require_terminator(ctx, op, i, "scf.reduce.return");
  }
}

static void verify_reduce_return(Context *ctx, const Op *op) {
  const Type *type = op_operand_type(op_parent(op), op->block->region->index);
  REQUIRE(ctx, op, op_operand_type(op, 0) == type, "must return the reduced type, '%s'",
          type_text(ctx, type));
}

#define SYNTAX(name) .parse = scf_parse_##name, .print = scf_print_##name

// A loop may never end, so it must not run speculatively.
enum { LOOP_TRAITS = OP_PURE | OP_MAY_TRAP | OP_SINGLE_BLOCK };

static const OpRow rows[] = {
    {"scf.yield", RETURN_LIKE("results"),
     .parents = "scf.execute_region|scf.for|scf.if|scf.index_switch|scf.while",
     .verify = verify_yield, .buffers = &control_flow_buffers},
    {"scf.execute_region", .results = "results:any*", .properties = "no_inline:unit",
     .regions = "region", .traits = OP_PURE | OP_MAY_TRAP, .flow = FLOW_ONCE,
     SYNTAX(execute_region), .verify = require_no_arguments, .buffers = &control_flow_buffers, .simplify = scf_simplify_execute_region},
    {"scf.if", .operands = "condition:i1", .results = "results:any*",
     .regions = "thenRegion, elseRegion?", .traits = OP_PURE | OP_SINGLE_BLOCK, .flow = FLOW_BRANCH,
     .terminator = "scf.yield", SYNTAX(if), .verify = verify_if, .buffers = &control_flow_buffers, .simplify = scf_simplify_if},
    {"scf.index_switch", .operands = "arg:index", .results = "results:any*",
     .properties = "cases:ints64", .regions = "defaultRegion, caseRegions*",
     .traits = OP_PURE | OP_SINGLE_BLOCK, .flow = FLOW_BRANCH, .terminator = "scf.yield",
     SYNTAX(index_switch), .verify = verify_index_switch, .buffers = &control_flow_buffers, .simplify = scf_simplify_index_switch},
    {"scf.for",
     .operands = "lowerBound:int|index, upperBound:=lowerBound, step:=lowerBound, "
                 "initArgs:any* init",
     .results = "results:any*", .properties = "unsignedCmp:unit", .regions = "region",
     .traits = LOOP_TRAITS | OP_ALLOCA_SCOPE, .flow = FLOW_FOR, .terminator = "scf.yield",
     SYNTAX(for), .verify = verify_for, .buffers = &scf_for_buffers, .simplify = scf_simplify_for},
    {"scf.while", .operands = "inits:any* init", .results = "results:any*",
     .regions = "before, after", .traits = LOOP_TRAITS, .flow = FLOW_WHILE, SYNTAX(while),
     .verify = verify_while, .buffers = &control_flow_buffers, .simplify = scf_simplify_while},
    {"scf.condition", .operands = "condition:i1, args:any* yield",
     .format = "( $condition ) attr-dict (? $args : type($args) )?",
     .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE, .parents = "scf.while",
     .verify = verify_condition, .buffers = &control_flow_buffers},

    {"scf.forall",
     .operands = "dynamicLowerBound:index*, dynamicUpperBound:index*, dynamicStep:index*, "
                 "outputs:ranked_tensor* init",
     .results = "results:any*",
     .properties = "staticLowerBound:ints64, staticUpperBound:ints64, staticStep:ints64, "
                   "mapping:array?",
     .regions = "region", .traits = LOOP_TRAITS | OP_ALLOCA_SCOPE, .flow = FLOW_PARALLEL,
     .terminator = "scf.forall.in_parallel", SYNTAX(forall), .verify = verify_forall,
     .buffers = &scf_forall_buffers},
    {"scf.forall.in_parallel", .regions = "region", .format = "$region attr-dict",
     .traits = OP_PURE | OP_TERMINATOR | OP_SINGLE_BLOCK | OP_NO_TERMINATOR | OP_GRAPH_REGIONS | OP_SEALED,
     .flow = FLOW_ONCE, .parents = "scf.forall",
     .verify_regions = verify_in_parallel, .buffers = &scf_in_parallel_buffers},

    {"scf.parallel",
     .operands = "lowerBound:index*, upperBound:index*, step:index*, initVals:any* init",
     .results = "results:any*", .regions = "region", .traits = LOOP_TRAITS | OP_ALLOCA_SCOPE,
     .flow = FLOW_PARALLEL, .terminator = "scf.reduce", SYNTAX(parallel),
     .verify = verify_parallel, .buffers = &scf_parallel_buffers},
    {"scf.reduce", .operands = "operands:any*", .regions = "reductions*",
     .format = "(? ( $operands : type($operands) ) )? $reductions attr-dict",
     .traits = OP_PURE | OP_TERMINATOR | OP_SINGLE_BLOCK, .flow = FLOW_PAYLOAD,
     .parents = "scf.parallel", .verify = verify_reduce},
    {"scf.reduce.return", .operands = "result:any yield",
     .format = "$result attr-dict : type($result)",
     .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE, .parents = "scf.reduce",
     .verify = verify_reduce_return},
};

const Dialect scf_dialect = {"scf", rows, COUNT_OF(rows)};
