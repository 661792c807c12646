// What the files of the vector dialect share, and the functions that its table of ops names.
#ifndef BUFD_CORE_DIALECTS_VECTOR_VECTOR_H
#define BUFD_CORE_DIALECTS_VECTOR_VECTOR_H

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/syntax/format.h"

// types.c

static inline bool type_is_vector(const Type *type) {
  return type->kind == TYPE_VECTOR;
}
static inline bool vector_dim_is_scalable(const Type *vector, int64_t dim) {
  return vector->scalable && vector->scalable[dim];
}

// The dimensions of a vector type that is being put together, on the scratch arena. Starts as zero.
typedef struct VectorDims {
  IntVec sizes;
  VEC(bool) scalable;
} VectorDims;

void vector_dims_add(Context *ctx, VectorDims *dims, int64_t size, bool scalable);
void vector_dims_copy(Context *ctx, VectorDims *dims, const Type *vector, int64_t dim);
void vector_dims_copy_from(Context *ctx, VectorDims *dims, const Type *vector, int64_t first);
const Type *vector_dims_type(Context *ctx, const VectorDims *dims, const Type *element);

// `element` itself if there are no dimensions.
const Type *vector_dims_type_or_scalar(Context *ctx, const VectorDims *dims, const Type *element);

uint32_t vector_scalable_count(const Type *vector);

// Scalable or not.
bool vector_same_sizes(const Type *a, const Type *b);

// Of a scalar, or of a vector's last dimension. 0 if only a data layout could tell, and DYNAMIC if
// it overflows.
int64_t vector_row_bits(const Type *type);

// Checks. `what` names the type or the operand in the message.
void vector_require_type(Context *ctx, const Op *op, const char *what, const Type *type,
                         const Type *expected);
void vector_require_dims(Context *ctx, const Op *op, const char *what, const Type *vector);
void vector_require_fixed(Context *ctx, const Op *op, const char *what, const Type *vector);

// The type of the mask that fits an op, which must be valid.
typedef const Type *VectorMaskType(Context *ctx, const Op *op);

// shapes.c
VerifyOp vector_verify_bitcast, vector_verify_broadcast, vector_verify_deinterleave,
    vector_verify_extract, vector_verify_extract_strided_slice, vector_verify_from_elements,
    vector_verify_insert, vector_verify_insert_strided_slice, vector_verify_interleave,
    vector_verify_scalable_extract, vector_verify_scalable_insert, vector_verify_shape_cast,
    vector_verify_shuffle, vector_verify_step, vector_verify_to_elements, vector_verify_transpose;
CompleteOp vector_complete_shuffle;
ParseOp vector_parse_to_elements;
PrintOp vector_print_to_elements;

// reductions.c
VerifyOp vector_verify_contract, vector_verify_multi_reduction, vector_verify_outerproduct,
    vector_verify_reduction, vector_verify_scan;
ParseOp vector_parse_contract, vector_parse_outerproduct;
PrintOp vector_print_contract, vector_print_outerproduct;
VectorMaskType vector_contract_mask_type;

// accesses.c
VerifyOp vector_verify_compressed_access, vector_verify_indexed_access, vector_verify_masked_access,
    vector_verify_plain_access, vector_verify_type_cast;
PrintOp vector_print_plain_access;

// The type of the vector that a load or transfer gives, or that a store takes.
const Type *vector_accessed_type(const Op *op);

// transfers.c
VerifyOp vector_verify_transfer_read, vector_verify_transfer_write;
ParseOp vector_parse_transfer_read, vector_parse_transfer_write;
PrintOp vector_print_transfer;
VectorMaskType vector_transfer_mask_type;

// masks.c
VerifyOp vector_verify_constant_mask, vector_verify_create_mask, vector_verify_mask;
ParseOp vector_parse_mask;
PrintOp vector_print_mask;

// old_ops.c
CompleteOp vector_upgrade_extractelement, vector_upgrade_insertelement, vector_upgrade_splat;

#endif
