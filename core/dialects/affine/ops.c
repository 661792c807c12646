// The ops of the affine dialect.
#include "core/dialects/affine/affine.h"
#include "core/dialects/buffer_models.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"

#define OPERAND_RULE(rule) .verify_symbols = affine_verify_scope, .details = &(rule)
#define ACCESS (OP_PURE | OP_MAY_TRAP)

#define MIN_MAX(name, fold)                                                                        \
  {                                                                                                \
    "affine." name, .operands = "operands:index*", .results = "result:index",                      \
                    .properties = "map:map", .traits = OP_PURE, .verify = affine_verify_min_max,   \
                    .parse = affine_parse_min_max, .print = affine_print_apply, .simplify = (fold) \
  }

// The memrefs share one group with their subscripts, so each counts as both read and written.
#define DMA(name, marks, more_traits)                                                              \
  {                                                                                                \
    "affine." name, .operands = "operands:any* read write" marks,                                  \
                    .traits = ACCESS | (more_traits), .verify = affine_verify_dma,                 \
                    .parse = affine_parse_dma, .print = affine_print_dma,                          \
                    .transferred = affine_dma_count, OPERAND_RULE(affine_dma_rule)                 \
  }

static const OpRow rows[] = {
    // Indices
    {"affine.apply", .operands = "mapOperands:index*", .results = "result:index",
     .properties = "map:map", .traits = OP_PURE, .verify = affine_verify_apply,
     .parse = affine_parse_apply, .print = affine_print_apply, OPERAND_RULE(affine_apply_rule),
     .simplify = affine_simplify_min},
    MIN_MAX("max", affine_simplify_max),
    MIN_MAX("min", affine_simplify_min),
    {"affine.delinearize_index", .operands = "linear_index:index, dynamic_basis:index*",
     .results = "multi_index:index*", .properties = "static_basis:ints64", .traits = OP_PURE,
     .verify = affine_verify_delinearize, .parse = affine_parse_delinearize,
     .print = affine_print_delinearize},
    {"affine.linearize_index", .operands = "multi_index:index*, dynamic_basis:index*",
     .results = "linear_index:index", .properties = "static_basis:ints64, disjoint:any=false",
     .traits = OP_PURE, .verify = affine_verify_linearize, .parse = affine_parse_linearize,
     .print = affine_print_linearize},

    // Control flow
    {"affine.for",
     .operands = "lowerBoundOperands:index*, upperBoundOperands:index*, inits:any* init",
     .results = "results:=inits*", .properties = "lowerBoundMap:map, upperBoundMap:map, step:index",
     .regions = "region", .traits = OP_PURE | OP_SINGLE_BLOCK | OP_ALLOCA_SCOPE, .flow = FLOW_FOR,
     .terminator = "affine.yield", .verify = affine_verify_for, .parse = affine_parse_for,
     .print = affine_print_for, .buffers = &affine_for_buffers, OPERAND_RULE(affine_for_rule),
     .simplify = affine_simplify_for},
    {"affine.if", .operands = "operands:index*", .results = "results:any*",
     .properties = "condition:set", .regions = "thenRegion, elseRegion?",
     .traits = OP_PURE | OP_SINGLE_BLOCK, .flow = FLOW_BRANCH, .terminator = "affine.yield",
     .verify = affine_verify_if, .parse = affine_parse_if, .print = affine_print_if,
     .buffers = &control_flow_buffers, OPERAND_RULE(affine_if_rule),
     .simplify = forward_branch_results},
    {"affine.parallel", .operands = "mapOperands:index*", .results = "results:any*",
     .properties = "reductions:array<i64>, lowerBoundsMap:map, lowerBoundsGroups:elements, "
                   "upperBoundsMap:map, upperBoundsGroups:elements, steps:array<i64>",
     .regions = "region", .traits = OP_PURE | OP_SINGLE_BLOCK | OP_ALLOCA_SCOPE,
     .flow = FLOW_PARALLEL, .terminator = "affine.yield", .verify = affine_verify_parallel,
     .parse = affine_parse_parallel, .print = affine_print_parallel,
     OPERAND_RULE(affine_parallel_rule)},
    {"affine.yield", RETURN_LIKE("operands"), .parents = "affine.for|affine.if|affine.parallel",
     .verify = affine_verify_yield, .buffers = &control_flow_buffers},

    // Memory
    {"affine.load", .operands = "memref:ranked_memref read, indices:index*",
     .results = "result:element(memref) loaded", .properties = "map:map",
     .traits = ACCESS | OP_ANY_LAYOUT, .verify = affine_verify_access, .parse = affine_parse_access,
     .print = affine_print_access, OPERAND_RULE(affine_access_rule), .simplify = absorb_casts},
    {"affine.store",
     .operands = "value:element(memref) stored, memref:ranked_memref write, indices:index*",
     .properties = "map:map", .traits = ACCESS | OP_ANY_LAYOUT, .verify = affine_verify_access,
     .parse = affine_parse_access, .print = affine_print_access, OPERAND_RULE(affine_access_rule),
     .simplify = absorb_casts},
    {"affine.vector_load", .operands = "memref:ranked_memref read, indices:index*",
     .results = "result:vector", .properties = "map:map", .traits = ACCESS,
     .verify = affine_verify_vector_access, .parse = affine_parse_access,
     .print = affine_print_access, OPERAND_RULE(affine_access_rule)},
    {"affine.vector_store", .operands = "value:vector, memref:ranked_memref write, indices:index*",
     .properties = "map:map", .traits = ACCESS, .verify = affine_verify_vector_access,
     .parse = affine_parse_access, .print = affine_print_access, OPERAND_RULE(affine_access_rule)},
    // Not pure: as a read with no result, it would be removed as dead.
    {"affine.prefetch", .operands = "memref:ranked_memref read, indices:index*",
     .traits = OP_STATED_MEMORY,
     .properties = "isWrite:bool, localityHint:i32, isDataCache:bool, map:map",
     .verify = affine_verify_prefetch, .parse = affine_parse_prefetch,
     .print = affine_print_prefetch, OPERAND_RULE(affine_prefetch_rule)},
    DMA("dma_start", " async", 0),
    DMA("dma_wait", "", OP_WAITS),
};

const Dialect affine_dialect = {.name = "affine", .rows = rows, .row_count = COUNT_OF(rows)};
