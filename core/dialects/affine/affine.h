// What the files of the affine dialect share, and the functions that its table of ops names.
#ifndef BUFD_CORE_DIALECTS_AFFINE_AFFINE_H
#define BUFD_CORE_DIALECTS_AFFINE_AFFINE_H

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/syntax/format.h"

// A map or an integer set, and where its operands start among an op's: first those for its
// dimensions, then those for its symbols.
typedef struct AppliedMap {
  const Attr *map;
  uint32_t first;
} AppliedMap;

static inline uint64_t affine_input_count(const Attr *map) {
  return (uint64_t)map->dims + map->symbols;
}

// maps.c

AppliedMap affine_applied_map(const Op *op, const char *property, uint32_t first);

// Reads `(%d)[%s]` and adds the operands as a group. They must fit `map`, unless that is NULL.
void affine_parse_map_operands(Parser *parser, OpState *state, const Attr *map);
void affine_print_applied_map(Printer *printer, const Op *op, AppliedMap applied);

// A map written as expressions of values, on the scratch arena. Starts as zero.
typedef struct InlineMap {
  OperandNames dims, symbols;
  AffineExprVec results;
} InlineMap;

// `%i + 1, symbol(%n)`, up to and with `closer`.
void affine_parse_exprs(Parser *parser, InlineMap *map, const char *closer);
void affine_print_exprs(Printer *printer, const Op *op, AppliedMap applied, Span results);

void affine_require_inputs(Context *ctx, const Op *op, const char *what, const Attr *map,
                           uint32_t count);

// validity.c

// The `details` of a row whose `verify_symbols` is affine_verify_scope.
typedef struct OperandRule {
  enum {
    DIMS_AND_SYMBOLS, // Each operand is valid as what its map takes it for.
    DIMS_OR_SYMBOLS,  // Each is valid as one or the other.
    NO_DIM_AS_SYMBOL, // Any index will do, except a mere dimension in the place of a symbol.
  } demand;
  // Fills in at most MAX_APPLIED_MAPS, and returns how many.
  uint32_t (*list_maps)(const Op *op, AppliedMap *maps);
} OperandRule;

enum { MAX_APPLIED_MAPS = 3 };

// Checks that the operands of maps are valid dimensions and symbols.
void affine_verify_scope(Context *ctx, const Op *op, SymbolTables *tables);

// lower.c

// Replaces an op that has an OperandRule by one that has none, and returns that.
Op *affine_lower(Context *ctx, Op *op);

// indices.c
VerifyOp affine_verify_apply, affine_verify_delinearize, affine_verify_linearize,
    affine_verify_min_max;
ParseOp affine_parse_apply, affine_parse_delinearize, affine_parse_linearize, affine_parse_min_max;
PrintOp affine_print_apply, affine_print_delinearize, affine_print_linearize;
extern const OperandRule affine_apply_rule;

// accesses.c
VerifyOp affine_verify_access, affine_verify_dma, affine_verify_prefetch,
    affine_verify_vector_access;
ParseOp affine_parse_access, affine_parse_dma, affine_parse_prefetch;
PrintOp affine_print_access, affine_print_dma, affine_print_prefetch;
// NULL for affine.dma_wait.
Value *affine_dma_count(const Op *op);

extern const OperandRule affine_access_rule, affine_dma_rule, affine_prefetch_rule;

// control.c
VerifyOp affine_verify_for, affine_verify_if, affine_verify_yield;
ParseOp affine_parse_for, affine_parse_if;
PrintOp affine_print_for, affine_print_if;
extern const OperandRule affine_for_rule, affine_if_rule;

// parallel.c
VerifyOp affine_verify_parallel;
ParseOp affine_parse_parallel;
PrintOp affine_print_parallel;
extern const OperandRule affine_parallel_rule;

#endif
