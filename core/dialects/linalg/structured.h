// What the files of the linalg dialect share. Passes use linalg.h.
#ifndef BUFD_CORE_DIALECTS_LINALG_STRUCTURED_H
#define BUFD_CORE_DIALECTS_LINALG_STRUCTURED_H

#include "core/dialects/linalg/linalg.h"
#include "core/ir/build.h"

// Where an op's loops come from. An `indexing_maps` property overrides the maps of any form.
typedef enum LoopForm {
  LOOPS_NOTATION,  // StructuredOp.notation.
  LOOPS_LISTED,    // The `iterator_types` property.
  LOOPS_POINTWISE, // One for each dimension of the init. An input of rank 0 is broadcast.
  LOOPS_CONTRACT,  // Those of the maps.
  LOOPS_REDUCE,
  LOOPS_TRANSPOSE,
  LOOPS_BROADCAST,
} LoopForm;

// With inputs a, b, c, d, where a' is a converted to the init's element type, and f is
// StructuredOp.function or the op's `kind` property.
typedef enum PayloadForm {
  PAYLOAD_WRITTEN,   // The op's syntax gives it.
  PAYLOAD_FORWARD,   // a
  PAYLOAD_COPY,      // a'
  PAYLOAD_APPLY,     // f(a, ...)
  PAYLOAD_CONVERTED, // f(a', ...)
  PAYLOAD_PRODUCT,   // init + a' * b'
  PAYLOAD_QUANTIZED, // init + (a' - c') * (b' - d')
  PAYLOAD_POOL,      // f(init, a')
  PAYLOAD_RANDOM,    // A number between a and b, from the seed c and the indices.
} PayloadForm;

// The keyword, the number of operands, and the op for floats, integers, i1 and complex numbers.
#define SCALAR_FUNCTIONS(X)                                                                        \
  X(exp, 1, "math.exp")                                                                            \
  X(log, 1, "math.log")                                                                            \
  X(abs, 1, "math.absf")                                                                           \
  X(ceil, 1, "math.ceil")                                                                          \
  X(floor, 1, "math.floor")                                                                        \
  X(negf, 1, "arith.negf")                                                                         \
  X(reciprocal, 1, "arith.divf")                                                                   \
  X(round, 1, "math.round")                                                                        \
  X(sqrt, 1, "math.sqrt")                                                                          \
  X(rsqrt, 1, "math.rsqrt")                                                                        \
  X(square, 1, "arith.mulf")                                                                       \
  X(tanh, 1, "math.tanh")                                                                          \
  X(erf, 1, "math.erf")                                                                            \
  X(add, 2, "arith.addf", "arith.addi", "arith.ori", "complex.add")                                \
  X(sub, 2, "arith.subf", "arith.subi", NULL, "complex.sub")                                       \
  X(mul, 2, "arith.mulf", "arith.muli", "arith.andi", "complex.mul")                               \
  X(div, 2, "arith.divf", "arith.divsi", NULL, "complex.div")                                      \
  X(div_unsigned, 2, NULL, "arith.divui")                                                          \
  X(max_signed, 2, "arith.maximumf", "arith.maxsi", "arith.maxsi")                                 \
  X(min_signed, 2, "arith.minimumf", "arith.minsi", "arith.minsi")                                 \
  X(max_unsigned, 2, NULL, "arith.maxui")                                                          \
  X(min_unsigned, 2, NULL, "arith.minui")                                                          \
  X(powf, 2, "math.powf")                                                                          \
  X(select, 3, "arith.select")

typedef enum ScalarFunction {
#define X(keyword, ...) FN_##keyword,
  SCALAR_FUNCTIONS(X)
#undef X
} ScalarFunction;

// The `details` of an OP_STRUCTURED row.
typedef struct StructuredOp {
  LoopForm loops;
  // A letter for each loop in order, a colon, then a word for each operand: "mnk: mk kn mn". A word
  // has a loop for each dimension, or is "_" for a scalar. Its n-th "[xy]" is the window
  // x * strides[n] + y * dilations[n]. The loops that the last word lacks are reductions.
  const char *notation;
  PayloadForm payload;
  ScalarFunction function;
} StructuredOp;

static inline const StructuredOp *structured_details(const OpInfo *info) {
  return info->row->details;
}

// Vectors are elements, like scalars: only tensors and memrefs are indexed by loops.
static inline bool linalg_is_indexed(const Type *type) {
  return type_is_tensor(type) || type_is_memref(type);
}
static inline const Type *linalg_element(const Type *type) {
  return linalg_is_indexed(type) ? type->element : type;
}
// 0 for an unranked type, which the checks refuse.
static inline uint32_t linalg_rank(const Type *type) {
  return linalg_is_indexed(type) && type->rank > 0 ? (uint32_t)type->rank : 0;
}

// loops.c

// Arrays of maps: those of a row's notation with no strides, and `count` identities.
const Attr *linalg_default_maps(Context *ctx, const OpInfo *info);
const Attr *linalg_identity_maps(Context *ctx, uint32_t rank, uint32_t count);

// A pointwise op's map for an operand of this type.
const Attr *linalg_pointwise_map(Context *ctx, uint32_t loop_count, const Type *type);

uint32_t linalg_window_count(const StructuredOp *details);
const Attr *linalg_iterator_type(Context *ctx, Str keyword);

// payload.c

// The function that an attribute such as #linalg.elementwise_kind<add> names. False if `attr` is
// NULL or anything else.
bool linalg_function_named(const Attr *attr, const char *attr_name, ScalarFunction *function);
const Attr *linalg_elementwise_kind(Context *ctx, ScalarFunction function);
bool linalg_op_computes(const Op *op, ScalarFunction function);
uint32_t linalg_input_count(PayloadForm payload, ScalarFunction function);

// Adds a region whose block has an argument for each operand, and gives a builder at its end.
Builder linalg_begin_payload(Context *ctx, OpState *state);
void linalg_add_payload(Context *ctx, OpState *state, PayloadForm form, ScalarFunction function);
// A payload that was written out, as in the generic form, must not hide that the op's name means
// nothing for its element types: the custom form would not read back.
void linalg_check_elements(Context *ctx, const Op *op, PayloadForm form, ScalarFunction function);
CompleteOp linalg_complete_named, linalg_complete_matmul, linalg_complete_elementwise;

// old_ops.c

CompleteOp linalg_complete_elemwise, linalg_upgrade_elemwise, linalg_upgrade_map,
    linalg_upgrade_transposed_matmul;

// syntax.c

ParseOp linalg_parse_named, linalg_parse_with_maps, linalg_parse_elementwise, linalg_parse_generic;
PrintOp linalg_print_named, linalg_print_with_maps, linalg_print_elementwise, linalg_print_generic;
ParseOp linalg_parse_primitive; // map, reduce, transpose, broadcast
PrintOp linalg_print_primitive;
Str linalg_name_argument(const Op *op, uint32_t argument);

// structured_checks.c

VerifyOp linalg_verify_structured, linalg_verify_fill, linalg_verify_windowed, linalg_verify_matmul,
    linalg_verify_contract, linalg_verify_sum_of_products, linalg_verify_map, linalg_verify_reduce,
    linalg_verify_transpose, linalg_verify_broadcast, linalg_verify_yield, linalg_verify_index;

// Each init is a tensor or a memref, and the results have the types of those that are tensors.
void linalg_check_results(Context *ctx, const Op *op);

// The property lists different dimensions, all below `rank`. An absent one lists none.
void linalg_check_dimensions(Context *ctx, const Op *op, const char *property, uint32_t rank);

// unstructured_checks.c

VerifyOp linalg_verify_softmax, linalg_verify_pack, linalg_verify_unpack,
    linalg_verify_winograd_filter, linalg_verify_winograd_input, linalg_verify_winograd_output;

#endif
