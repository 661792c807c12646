// Vector loads and stores, other than transfers.
#include "core/dialects/shaped.h"
#include "core/dialects/vector/vector.h"
#include "core/ir/layout.h"

const Type *vector_accessed_type(const Op *op) {
  bool loads = op_marked_operands(op, MARK_READ).count > 0;
  return loads ? op->results[0].type : op_named_operand(op, "valueToStore")->type;
}

// What all accesses share. Returns the type of the base.
static const Type *verify_base(Context *ctx, const Op *op, const char *index_group) {
  const Type *base = op_named_operand(op, "base")->type;
  check_indices(ctx, op, index_group, base);
  check_alignment(ctx, op);
  return base;
}

static bool has_unit_last_stride(Context *ctx, const Type *memref) {
  if (!memref->layout)
    return true;
  const Attr *strides = memref_strides(ctx, memref);
  return strides && (strides->count == 0 || strides->ints[strides->count - 1] == 1);
}

void vector_verify_plain_access(Context *ctx, const Op *op) {
  const Type *base = verify_base(ctx, op, "indices"), *vector = vector_accessed_type(op);
  REQUIRE(ctx, op, vector->rank <= base->rank, "has a vector of higher rank than its memref");
  if (type_is_vector(base->element))
    vector_require_type(ctx, op, "a vector", vector, base->element);
  else
    vector_require_type(ctx, op, "elements", vector->element, base->element);
  bool one_element = !vector->scalable && type_element_count(vector) == 1;
  REQUIRE(ctx, op, one_element || has_unit_last_stride(ctx, base),
          "needs a memref whose last stride is 1");
}

// `nontemporal` is optional, and is also left out when it is false.
void vector_print_plain_access(Printer *printer, const Op *op) {
  const Attr *nontemporal = op_property(op, "nontemporal");
  Op shown = *op;
  if (nontemporal && !nontemporal->value)
    shown.properties =
        dict_with(printer_context(printer), op->properties, str("nontemporal"), NULL);
  format_print(printer, &shown);
}

// Returns the type of the mask.
static const Type *verify_masked(Context *ctx, const Op *op, const char *index_group) {
  const Type *base = verify_base(ctx, op, index_group), *vector = vector_accessed_type(op);
  const Type *mask = op_named_operand(op, "mask")->type;
  vector_require_dims(ctx, op, "a vector", vector);
  vector_require_dims(ctx, op, "a mask", mask);
  vector_require_type(ctx, op, "elements", vector->element, base->element);
  if (op_marked_operands(op, MARK_READ).count)
    vector_require_type(ctx, op, "a pass-through value", op_named_operand(op, "pass_thru")->type,
                        vector);
  return mask;
}

static void require_vector_sizes(Context *ctx, const Op *op, const char *what, const Type *type) {
  const Type *vector = vector_accessed_type(op);
  REQUIRE(ctx, op, vector_same_sizes(type, vector), "needs %s with the sizes of '%s', not '%s'",
          what, type_text(ctx, vector), type_text(ctx, type));
}

void vector_verify_masked_access(Context *ctx, const Op *op) {
  require_vector_sizes(ctx, op, "a mask", verify_masked(ctx, op, "indices"));
}

void vector_verify_compressed_access(Context *ctx, const Op *op) {
  const Type *mask = verify_masked(ctx, op, "indices");
  vector_require_fixed(ctx, op, "a mask", mask);
  REQUIRE(ctx, op, mask->shape[0] == vector_accessed_type(op)->shape[0],
          "needs a mask as long as its vector");
}

void vector_verify_indexed_access(Context *ctx, const Op *op) {
  require_vector_sizes(ctx, op, "a mask", verify_masked(ctx, op, "offsets"));
  require_vector_sizes(ctx, op, "indices", op_named_operand(op, "indices")->type);
  if (op->result_count && type_is_tensor(op->results[0].type))
    vector_require_type(ctx, op, "a result", op->results[0].type, op_operand_type(op, 0));
}

// The memref of scalars that has the same elements, with an identity layout.
static const Type *scalar_memref(Context *ctx, const Op *op, const Type *memref) {
  REQUIRE(ctx, op,
          !memref->layout || memref_strides(ctx, memref) ==
                                 memref_strides(ctx, type_with_layout(ctx, memref, NULL)),
          "needs memrefs with an identity layout, not '%s'", type_text(ctx, memref));
  VectorDims dims = {0};
  vector_dims_copy_from(ctx, &dims, memref, 0);
  const Type *element = memref->element;
  if (type_is_vector(element)) {
    vector_dims_copy_from(ctx, &dims, element, 0);
    element = element->element;
  }
  return type_memref(ctx, (int32_t)dims.sizes.count, dims.sizes.items, element, NULL,
                     memref->memory_space);
}

void vector_verify_type_cast(Context *ctx, const Op *op) {
  const Type *source = scalar_memref(ctx, op, op_operand_type(op, 0));
  REQUIRE(ctx, op, source == scalar_memref(ctx, op, op->results[0].type),
          "cannot change the scalar type, the sizes or the memory space");
}
