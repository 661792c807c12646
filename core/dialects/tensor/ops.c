#include "core/dialects/buffer_models.h"
#include "core/dialects/dialects.h"
#include "core/dialects/shaped.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

static void verify_bitcast(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  REQUIRE(ctx, op, from->element->width == to->element->width && type_compatible_shape(from, to),
          "needs elements of one width and compatible shapes, but has '%s' and '%s'",
          type_text(ctx, from), type_text(ctx, to));
}

static void verify_cast(Context *ctx, const Op *op) {
  check_compatible(ctx, op, op_operand_type(op, 0), op->results[0].type);
}

static void verify_concat(Context *ctx, const Op *op) {
  const Type *result = op->results[0].type;
  int64_t axis = op_property(op, "dim")->value;
  REQUIRE(ctx, op, op->operand_count > 0, "needs at least one input");
  REQUIRE(ctx, op, axis >= 0 && axis < result->rank, "has no dimension %" PRId64 " to join along",
          axis);
  int64_t *sizes = arena_copy(&ctx->scratch, result->shape, (size_t)result->rank * sizeof *sizes);
  int64_t total = 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *input = op_operand_type(op, i);
    check_same_element(ctx, op, input, result);
    REQUIRE(ctx, op, input->rank == result->rank, "needs input %u to have the result's rank", i);
    total = size_add(total, input->shape[axis]);
    for (int32_t dim = 0; dim < result->rank; dim++) {
      if (dim == axis || input->shape[dim] == DYNAMIC)
        continue;
      REQUIRE(ctx, op, sizes[dim] == DYNAMIC || sizes[dim] == input->shape[dim],
              "has sizes that differ in dimension %d, which it does not join along", dim);
      sizes[dim] = input->shape[dim];
    }
  }
  REQUIRE(ctx, op, total == DYNAMIC || sizes[axis] == DYNAMIC || total == sizes[axis],
          "joins sizes that add up to %" PRId64 ", but its result has %" PRId64, total,
          sizes[axis]);
}

static void verify_extract(Context *ctx, const Op *op) {
  check_indices(ctx, op, "indices", op_operand_type(op, 0));
}

static void verify_insert(Context *ctx, const Op *op) {
  check_indices(ctx, op, "indices", op_operand_type(op, 1));
}

static void verify_extract_slice(Context *ctx, const Op *op) {
  check_slice(ctx, op, op_operand_type(op, 0), op->results[0].type);
}

static void verify_insert_slice(Context *ctx, const Op *op) {
  check_slice(ctx, op, op_operand_type(op, 1), op_operand_type(op, 0));
}

static void verify_from_elements(Context *ctx, const Op *op) {
  const Type *result = op->results[0].type;
  REQUIRE(ctx, op, type_element_count(result) == op->operand_count,
          "has %u operands, but needs one for each element of '%s'", op->operand_count,
          type_text(ctx, result));
}

// `picked` holds a slice of `whole` for each coordinate in `indices`. In those slices the
// dimensions that `property` lists are all units, or are all left out.
static void check_picked_slices(Context *ctx, const Op *op, const char *property, const Type *whole,
                                const Type *picked) {
  const Attr *dims = op_property(op, property);
  const Type *indices = op_named_operand(op, "indices")->type;
  REQUIRE(ctx, op, dims->count > 0, "needs at least one dimension in '%s'", property);
  for (uint32_t i = 0; i < dims->count; i++)
    REQUIRE(ctx, op, dims->ints[i] > (i ? dims->ints[i - 1] : -1) && dims->ints[i] < whole->rank,
            "needs '%s' to list dimensions of '%s' in rising order", property,
            type_text(ctx, whole));
  REQUIRE(ctx, op, indices->rank > 0 && indices->shape[indices->rank - 1] == dims->count,
          "needs indices whose last dimension has the size %u", dims->count);

  bool keeps_units = picked->rank == indices->rank - 1 + whole->rank;
  IntVec shape = {0};
  for (int32_t dim = 0; dim < indices->rank - 1; dim++)
    VEC_PUSH(&ctx->scratch, &shape, indices->shape[dim]);
  uint32_t listed = 0;
  for (int32_t dim = 0; dim < whole->rank; dim++) {
    bool is_listed = listed < dims->count && dims->ints[listed] == dim;
    listed += is_listed;
    if (!is_listed || keeps_units)
      VEC_PUSH(&ctx->scratch, &shape, is_listed ? 1 : whole->shape[dim]);
  }
  const Type *expected = type_tensor(ctx, (int32_t)shape.count, shape.items, whole->element);
  REQUIRE(ctx, op, expected->element == picked->element && type_same_shape(expected, picked),
          "needs slices of type '%s', not '%s'", type_text(ctx, expected), type_text(ctx, picked));
}

static void verify_gather(Context *ctx, const Op *op) {
  check_picked_slices(ctx, op, "gather_dims", op_operand_type(op, 0), op->results[0].type);
}

static void verify_scatter(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_property(op, "unique"), "needs 'unique'");
  check_picked_slices(ctx, op, "scatter_dims", op_operand_type(op, 1), op_operand_type(op, 0));
}

// The region computes the element at the indices that are its arguments.
static void verify_element_region(Context *ctx, const Op *op) {
  const Type *result = op->results[0].type;
  const Block *body = op_body(op, 0);
  bool takes_indices = body->arguments.count == (uint32_t)result->rank;
  for (uint32_t i = 0; takes_indices && i < body->arguments.count; i++)
    takes_indices = block_argument(body, i)->type->kind == TYPE_INDEX;
  REQUIRE(ctx, op, takes_indices, "needs a region with %d arguments of type 'index'", result->rank);
  REQUIRE(ctx, op, op_operand_type(body->last, 0) == result->element,
          "needs a region that yields '%s'", type_text(ctx, result->element));
}

static void verify_pad(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  const int64_t *low = check_mixed_list(ctx, op, "low", "static_low", source->rank);
  const int64_t *high = check_mixed_list(ctx, op, "high", "static_high", source->rank);
  check_same_element(ctx, op, source, result);
  REQUIRE(ctx, op, source->rank == result->rank, "needs a result of its source's rank");
  for (int32_t dim = 0; dim < source->rank; dim++) {
    int64_t size = size_add(size_add(source->shape[dim], low[dim]), high[dim]);
    REQUIRE(ctx, op, size == DYNAMIC || size == result->shape[dim],
            "pads dimension %d to %" PRId64 ", but its result is '%s'", dim, size,
            type_text(ctx, result));
  }
}

static void verify_reshape(Context *ctx, const Op *op) {
  check_reshape_op(ctx, op);
  int64_t before = type_element_count(op_operand_type(op, 0));
  int64_t after = type_element_count(op->results[0].type);
  REQUIRE(ctx, op, before == after || before == DYNAMIC || after == DYNAMIC,
          "cannot make %" PRId64 " elements from %" PRId64, after, before);
}

static const OpRow rows[] = {
    {"tensor.bitcast", .operands = "source:tensor<anyint|float>",
     .results = "dest:tensor<anyint|float>", .format = CAST_FORMAT, .traits = OP_PURE,
     .verify = verify_bitcast, .buffers = &tensor_bitcast_buffers},
    {"tensor.cast", .operands = "source:tensor same", .results = "dest:tensor",
     .format = CAST_FORMAT, .traits = OP_PURE, .result_name = "cast", .verify = verify_cast,
     .buffers = &tensor_cast_buffers, .simplify = simplify_cast},
    {"tensor.collapse_shape", .operands = "src:ranked_tensor reshaped",
     .results = "result:ranked_tensor", .properties = COLLAPSE_PROPERTIES,
     .format = COLLAPSE_FORMAT, .traits = OP_PURE, .result_name = "collapsed",
     .verify = check_collapse_shape_op, .buffers = &tensor_collapse_shape_buffers,
     .simplify = simplify_collapse_shape},
    {"tensor.concat", .operands = "inputs:ranked_tensor*", .results = "result:ranked_tensor",
     .properties = "dim:i64",
     .format = "dim ( $dim ) $inputs attr-dict : signature($operands,$results)",
     .traits = OP_PURE | OP_ASSEMBLES, .result_name = "concat", .verify = verify_concat,
     .buffers = &tensor_concat_buffers},
    {"tensor.dim", .operands = "source:tensor measured, index:index", .results = "result:index",
     .format = DIM_FORMAT, .traits = OP_PURE | OP_MAY_TRAP, .result_name = "dim",
     .verify = check_dim_op, .buffers = &tensor_dim_buffers, .simplify = simplify_dim},
    {"tensor.empty", .operands = "dynamicSizes:index*", .results = "result:ranked_tensor",
     .format = "( $dynamicSizes ) attr-dict : type($result)", .traits = OP_PURE | OP_EMPTY,
     .verify = check_dynamic_sizes, .buffers = &tensor_empty_buffers, .sizes = "dynamicSizes",
     .simplify = simplify_sizes},
    {"tensor.expand_shape", .operands = "src:ranked_tensor reshaped, output_shape:index*",
     .results = "result:ranked_tensor", .properties = EXPAND_PROPERTIES, .format = EXPAND_FORMAT,
     .traits = OP_PURE, .result_name = "expanded", .verify = check_expand_shape_op,
     .buffers = &tensor_expand_shape_buffers, .simplify = simplify_expand_shape},
    {"tensor.extract", .operands = "tensor:ranked_tensor, indices:index*",
     .results = "result:element(tensor)",
     .format = "$tensor [ $indices ] attr-dict : type($tensor)", .traits = OP_PURE | OP_MAY_TRAP,
     .result_name = "extracted", .verify = verify_extract, .buffers = &tensor_extract_buffers,
     .simplify = absorb_casts},
    {"tensor.extract_slice", .operands = "source:ranked_tensor sliced, " SLICE_OPERANDS,
     .results = "result:ranked_tensor", .properties = SLICE_PROPERTIES,
     .format = "$source " SLICE_FORMAT " to type($result)", .traits = OP_PURE,
     .result_name = "extracted_slice", .verify = verify_extract_slice,
     .buffers = &tensor_extract_slice_buffers, .sizes = "sizes", .simplify = simplify_slice},
    {"tensor.from_elements", .operands = "elements:element(result)*",
     .results = "result:static_tensor", .format = "$elements attr-dict : type($result)",
     .traits = OP_PURE, .result_name = "from_elements", .verify = verify_from_elements,
     .buffers = &tensor_from_elements_buffers},
    {"tensor.gather", .operands = "source:ranked_tensor, indices:ranked_tensor<int|index>",
     .results = "result:ranked_tensor", .properties = "gather_dims:ints64, unique:unit",
     .format = "$source [ $indices ] gather_dims ( $gather_dims ) (? unique $unique )? attr-dict "
               ": signature($operands,$results)",
     .traits = OP_PURE | OP_MAY_TRAP, .result_name = "gather", .verify = verify_gather,
     .buffers = &tensor_gather_buffers},
    {"tensor.generate", .operands = "dynamicExtents:index*", .results = "result:ranked_tensor",
     .regions = "body", .format = "$dynamicExtents $body attr-dict : type($result)",
     .traits = OP_PURE | OP_SINGLE_BLOCK, .flow = FLOW_PAYLOAD, .terminator = "tensor.yield",
     .result_name = "generated", .verify = check_dynamic_sizes,
     .verify_regions = verify_element_region, .buffers = &tensor_generate_buffers,
     .sizes = "dynamicExtents", .simplify = simplify_sizes},
    {"tensor.insert", .operands = "scalar:element(dest), dest:ranked_tensor init, indices:index*",
     .results = "result:=dest", .format = "$scalar into $dest [ $indices ] attr-dict : type($dest)",
     .traits = OP_PURE | OP_ASSEMBLES | OP_MAY_TRAP, .result_name = "inserted",
     .verify = verify_insert, .buffers = &tensor_insert_buffers, .simplify = absorb_casts},
    {"tensor.insert_slice",
     .operands = "source:ranked_tensor, dest:ranked_tensor init, " SLICE_OPERANDS,
     .results = "result:=dest", .properties = SLICE_PROPERTIES,
     .format = "$source into $dest " SLICE_FORMAT " into type($dest)",
     .traits = OP_PURE | OP_INSERTS | OP_ASSEMBLES, .result_name = "inserted_slice",
     .verify = verify_insert_slice, .buffers = &tensor_insert_slice_buffers,
     .simplify = simplify_insert_slice},
    {"tensor.pad", .operands = "source:ranked_tensor, low:index*, high:index*",
     .results = "result:ranked_tensor",
     .properties = "static_low:ints64, static_high:ints64, nofold:unit", .regions = "region",
     .format = "$source (? nofold $nofold )? low ~ mixed($low,$static_low) high ~ "
               "mixed($high,$static_high) $region attr-dict : type($source) to type($result)",
     .traits = OP_PURE | OP_OUTLINE_NODE | OP_SINGLE_BLOCK, .flow = FLOW_PAYLOAD,
     .terminator = "tensor.yield", .result_name = "padded", .verify = verify_pad,
     .verify_regions = verify_element_region, .buffers = &tensor_pad_buffers},
    {"tensor.parallel_insert_slice",
     .operands = "source:ranked_tensor, dest:ranked_tensor, " SLICE_OPERANDS,
     .properties = SLICE_PROPERTIES,
     .format = "$source into $dest " SLICE_FORMAT " into type($dest)",
     .traits = OP_PURE | OP_INSERTS | OP_IN_TERMINATOR, .parents = "scf.forall.in_parallel",
     .verify = verify_insert_slice, .buffers = &tensor_insert_slice_buffers,
     .simplify = simplify_insert_slice},
    {"tensor.rank", .operands = "tensor:tensor", .results = "result:index",
     .format = "$tensor attr-dict : type($tensor)", .traits = OP_PURE, .result_name = "rank",
     .buffers = &tensor_rank_buffers, .simplify = simplify_rank},
    {"tensor.reshape", .operands = "source:tensor, shape:ranked_tensor<int|index>",
     .results = "result:tensor", .format = RESHAPE_FORMAT, .traits = OP_PURE,
     .result_name = "reshape", .verify = verify_reshape, .buffers = &tensor_reshape_buffers},
    {"tensor.scatter",
     .operands = "source:ranked_tensor, dest:ranked_tensor, indices:ranked_tensor<int|index>",
     .results = "result:ranked_tensor", .properties = "scatter_dims:ints64, unique:unit",
     .format = "$source into $dest [ $indices ] scatter_dims ( $scatter_dims ) "
               "(? unique $unique )? attr-dict : signature($operands,$results)",
     .traits = OP_PURE | OP_ASSEMBLES | OP_MAY_TRAP, .result_name = "scatter",
     .verify = verify_scatter, .buffers = &tensor_scatter_buffers},
    {"tensor.splat", .operands = "input:element(aggregate), dynamicSizes:index*",
     .results = "aggregate:ranked_tensor",
     .format = "$input (? [ $dynamicSizes ] )? attr-dict : type($aggregate)", .traits = OP_PURE,
     .result_name = "splat", .verify = check_dynamic_sizes, .buffers = &tensor_splat_buffers,
     .sizes = "dynamicSizes", .simplify = simplify_sizes},
    {"tensor.yield", .operands = "value:any yield", .format = "$value attr-dict : type($value)",
     .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE, .parents = "tensor.generate|tensor.pad"},
};

static const OldName old_names[] = {
    {"tensor.pack", "linalg.pack"},
    {"tensor.unpack", "linalg.unpack"},
};

const Dialect tensor_dialect = {"tensor", rows, COUNT_OF(rows), old_names, COUNT_OF(old_names)};
