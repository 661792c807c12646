// The `simplify` functions that rows name. docs/passes/canonicalize.md lists what they fold.
#ifndef BUFD_CORE_DIALECTS_SIMPLIFIERS_H
#define BUFD_CORE_DIALECTS_SIMPLIFIERS_H

#include "core/buffers/emit.h"
#include "core/ir/rewriter.h"

// common/integers.c

typedef enum IntegerOp {
  INT_ADD,
  INT_SUB,
  INT_MUL,
  INT_AND,
  INT_OR,
  INT_XOR,
  INT_SHL,
  INT_SHRS,
  INT_SHRU,
  INT_MAXS,
  INT_MAXU,
  INT_MINS,
  INT_MINU,
  INT_DIVS,
  INT_DIVU,
  INT_CEILDIVS,
  INT_CEILDIVU,
  INT_FLOORDIVS,
  INT_REMS,
  INT_REMU,
} IntegerOp;

// The `details` of a row that has simplify_integer.
typedef struct IntegerFold {
  IntegerOp op;
  bool portable; // Only what is the same for an index of 32 bits and one of 64 is folded.
} IntegerFold;

#define FOLDS_AS(op, portable)                                                                     \
  .simplify = simplify_integer, .details = &(const IntegerFold) {                                  \
    INT_##op, portable                                                                             \
  }

Simplify simplify_integer, simplify_signed_cast, simplify_unsigned_cast;
bool simplify_comparison(Rewriter *rewriter, Op *op, Predicate predicate, bool portable);
Value *integer_constant(Rewriter *rewriter, Op *user, const Type *type, int64_t value);

// common/casts.c

// What a cast that only forgets sizes or layout was given, or else the value itself.
Value *before_widening(Context *ctx, Value *value);

// Takes operands from before such casts, if the op is valid with them.
Simplify absorb_casts;
Simplify simplify_cast, simplify_dim, simplify_rank;

// The operand that gives a dynamic size of an op's result. NULL if its row has no `sizes`.
const Use *size_operand(const Value *shaped, int64_t dim);

// For a row with `sizes`: makes those that are constants part of the type.
Simplify simplify_sizes;
Simplify simplify_collapse_shape, simplify_expand_shape;

// common/slices.c

Simplify simplify_slice, simplify_insert_slice;

// common/control_flow.c

// Replaces results that all regions yield alike, or that a FLOW_FOR loop never changes.
Simplify forward_branch_results, forward_loop_invariants;

// Replaces a loop by its inits, or by one run of its first region. `counter` is NULL if it has
// none.
Simplify skip_loop;
bool inline_loop(Rewriter *rewriter, Op *loop, Value *counter);

// Replaces a FLOW_BRANCH op by one of its regions, which may be empty.
bool inline_branch(Rewriter *rewriter, Op *op, uint32_t region);

// The simplify.c of each dialect

Simplify affine_simplify_min, affine_simplify_max, affine_simplify_for;
Simplify arith_simplify_cmpi, arith_simplify_select;
Simplify bufferization_simplify_alloc_tensor, bufferization_simplify_to_tensor;
Simplify cf_simplify_assert, cf_simplify_cond_br, cf_simplify_switch;
Simplify linalg_simplify_structured;
Simplify memref_simplify_copy;
Simplify scf_simplify_execute_region, scf_simplify_for, scf_simplify_if, scf_simplify_index_switch,
    scf_simplify_while;

#endif
