#include "core/buffers/buffer_type.h"
#include "core/buffers/slice.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/memref/syntax.h"
#include "core/dialects/shaped.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/build.h"
#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"

static void check_identity_layout(Context *ctx, const Op *op, const Type *type) {
  REQUIRE(ctx, op, memref_has_identity_layout(type), "needs the identity layout in '%s'",
          type_text(ctx, type));
}

static void check_same_space(Context *ctx, const Op *op, const Type *a, const Type *b) {
  REQUIRE(ctx, op, a->memory_space == b->memory_space, "needs one memory space in '%s' and '%s'",
          type_text(ctx, a), type_text(ctx, b));
}

static void check_result(Context *ctx, const Op *op, bool fits, const Type *expected) {
  REQUIRE(ctx, op, fits, "needs the result type '%s', not '%s'", type_text(ctx, expected),
          type_text(ctx, op->results[0].type));
}

// Allocation

static uint32_t layout_symbol_count(const Attr *layout) {
  if (!attr_is(layout, ATTR_STRIDED))
    return layout ? layout->symbols : 0;
  return (layout->value == DYNAMIC) + count_dynamic(layout->ints, layout->count);
}

static void verify_alloc(Context *ctx, const Op *op) {
  const Type *type = op->results[0].type;
  check_alignment(ctx, op);
  check_dynamic_sizes(ctx, op);
  uint32_t symbols = op_operand_group(op, "symbolOperands").count;
  REQUIRE(ctx, op, symbols == layout_symbol_count(type->layout),
          "has %u symbols, but the layout of '%s' needs %u", symbols, type_text(ctx, type),
          layout_symbol_count(type->layout));
}

static void verify_alloca(Context *ctx, const Op *op) {
  const Op *scope = op_parent(op);
  while (scope && !op_has(scope, OP_ALLOCA_SCOPE | OP_UNKNOWN))
    scope = op_parent(scope);
  REQUIRE(ctx, op, scope, "must be in a function or another op that ends stack allocations");
  verify_alloc(ctx, op);
}

static void verify_alloca_scope(Context *ctx, const Op *op) {
  const Block *body = op_body(op, 0);
  REQUIRE(ctx, op, body->arguments.count == 0, "needs a region without arguments");
  REQUIRE(ctx, op, types_equal(op_operand_types(ctx, body->last), op_result_types(ctx, op)),
          "needs a region that returns the types of its results");
}

static void verify_realloc(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  REQUIRE(ctx, op, source->rank == 1 && result->rank == 1, "needs memrefs of rank 1");
  check_alignment(ctx, op);
  check_identity_layout(ctx, op, source);
  check_identity_layout(ctx, op, result);
  check_same_space(ctx, op, source, result);
  check_same_element(ctx, op, source, result);
  check_dynamic_sizes(ctx, op);
}

static void verify_global(Context *ctx, const Op *op) {
  const Type *type = op_property(op, "type")->type;
  const Attr *value = op_property(op, "initial_value");
  REQUIRE(ctx, op, type_is_memref(type) && type_has_static_shape(type),
          "needs a memref type of static shape, not '%s'", type_text(ctx, type));
  check_alignment(ctx, op);
  if (!value || value->kind == ATTR_UNIT)
    return;
  REQUIRE(ctx, op, attr_can_fill(value, type),
          "needs an initial value that is a tensor with the shape and elements of '%s'",
          type_text(ctx, type));
}

static void verify_get_global(Context *ctx, const Op *op, SymbolTables *tables) {
  const Attr *name = op_property(op, "name");
  const Op *global = symbol_resolve(tables, op, name);
  REQUIRE(ctx, op, global && op_is(global, "memref.global"), "cannot find a 'memref.global' '%.*s'",
          STR_ARG(name->text));
  const Type *type = op_property(global, "type")->type;
  check_result(ctx, op, type == op->results[0].type, type);
}

// Access

static void verify_access(Context *ctx, const Op *op) {
  check_indices(ctx, op, "indices", op_named_operand(op, "memref")->type);
  check_alignment(ctx, op);
}

// MLIR's builders spell out the default, which its custom syntax does not print.
static void drop_false_nontemporal(Context *ctx, OpState *state) {
  const Attr *nontemporal = state_get(state, "nontemporal");
  if (nontemporal && nontemporal == attr_bool(ctx, false))
    state_set(state, "nontemporal", NULL);
}

static void verify_copy(Context *ctx, const Op *op) {
  check_compatible(ctx, op, op_operand_type(op, 0), op_operand_type(op, 1));
}

static void verify_prefetch(Context *ctx, const Op *op) {
  int64_t locality = op_property(op, "localityHint")->value;
  REQUIRE(ctx, op, locality >= 0 && locality <= 3, "needs a locality from 0 to 3");
  verify_access(ctx, op);
}

#define ATOMIC_KINDS                                                                               \
  "addf|addi|andi|assign|maximumf|maxnumf|maxs|maxu|minimumf|minnumf|mins|minu|mulf|muli|ori|xori"

static void verify_atomic_rmw(Context *ctx, const Op *op) {
  verify_access(ctx, op);
  Str kinds = str(ATOMIC_KINDS), kind = str_split(&kinds, '|');
  for (int64_t left = op_property(op, "kind")->value; left > 0; left--)
    kind = str_split(&kinds, '|');
  const Type *type = op->results[0].type;
  bool for_floats = kind.data[kind.length - 1] == 'f';
  REQUIRE(ctx, op, str_is(kind, "assign") || for_floats == (type->kind == TYPE_FLOAT),
          "cannot apply '%.*s' to '%s'", STR_ARG(kind), type_text(ctx, type));
}

static void verify_atomic_body(Context *ctx, const Op *op) {
  const Block *body = op_body(op, 0);
  const Type *type = op->results[0].type;
  REQUIRE(ctx, op,
          body->arguments.count == 1 && block_argument(body, 0)->type == type &&
              op_operand_type(body->last, 0) == type,
          "needs a region that takes and yields one '%s'", type_text(ctx, type));
  for (const Op *inner = body->first; inner; inner = walk_next(ctx, op, inner))
    REQUIRE(ctx, inner, op_has(inner, OP_UNKNOWN) || !op_own_effects(inner),
            "has effects, so it cannot be in an atomic update");
}

static void verify_dma_start(Context *ctx, const Op *op) {
  uint32_t at = 0;
  for (int buffer = 0; buffer < DMA_BUFFER_COUNT; buffer++) {
    const Type *type = at < op->operand_count ? op_operand_type(op, at) : NULL;
    REQUIRE(ctx, op, type && type_is_memref(type) && type->rank != UNRANKED,
            "needs a ranked memref as operand %u", at);
    uint32_t end = ++at + (uint32_t)type->rank + (buffer == DMA_TARGET);
    if (buffer == DMA_TAG && op->operand_count > end)
      end += 2;
    for (; at < end; at++)
      REQUIRE(ctx, op, at < op->operand_count && op_operand_type(op, at)->kind == TYPE_INDEX,
              "needs an index as operand %u", at);
  }
  REQUIRE(ctx, op, at == op->operand_count, "has more than the %u operands that it can use", at);
}

// The count follows the subscripts of the target.
static Value *dma_count(const Op *op) {
  uint32_t target = 1 + (uint32_t)op_operand_type(op, 0)->rank;
  return op_operand(op, target + 1 + (uint32_t)op_operand_type(op, target)->rank);
}

static void verify_dma_wait(Context *ctx, const Op *op) {
  check_indices(ctx, op, "tagIndices", op_operand_type(op, 0));
}

// Views

static void verify_cast(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  REQUIRE(ctx, op, memref_cast_is_legal(ctx, from, to), "cannot cast '%s' to '%s'",
          type_text(ctx, from), type_text(ctx, to));
}

// It had no result up to MLIR 20.
static void upgrade_assume_alignment(Context *ctx, OpState *state) {
  (void)ctx;
  if (state->results.count == 0 && state->operands.count == 1)
    state_add_result(state, state->operands.items[0]->type);
}

static void verify_memory_space_cast(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  REQUIRE(ctx, op,
          from->element == to->element && from->layout == to->layout && type_same_shape(from, to),
          "can change only the memory space, but casts '%s' to '%s'", type_text(ctx, from),
          type_text(ctx, to));
}

static void verify_collapse_shape(Context *ctx, const Op *op) {
  check_collapse_shape_op(ctx, op);
  const Type *source = op_operand_type(op, 0);
  const Type *type = memref_collapsed_type(ctx, source, op_property(op, "reassociation"), false);
  REQUIRE(ctx, op, type, "has a group that is not contiguous in '%s'", type_text(ctx, source));
  check_result(ctx, op, type == op->results[0].type, type);
}

static void verify_expand_shape(Context *ctx, const Op *op) {
  check_expand_shape_op(ctx, op);
  const Type *result = op->results[0].type;
  const int64_t *sizes = op_property(op, "static_output_shape")->ints;
  for (int32_t dim = 0; dim < result->rank; dim++)
    REQUIRE(ctx, op, result->shape[dim] == DYNAMIC || result->shape[dim] == sizes[dim],
            "has an output shape that differs from its result in dimension %d", dim);
  const Type *type =
      memref_expanded_type(ctx, op_operand_type(op, 0), op_property(op, "reassociation"), result);
  check_result(ctx, op, type == result, type);
}

static void verify_distinct_objects(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->operand_count > 0, "needs at least one operand");
}

static void verify_strided_metadata(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  const Type *base = type_memref(ctx, 0, NULL, source->element, NULL, source->memory_space);
  check_result(ctx, op, base == op->results[0].type, base);
  REQUIRE(ctx, op, op_result_group(op, "sizes").count == (uint32_t)source->rank,
          "needs a size and a stride for each dimension of '%s'", type_text(ctx, source));
}

static Str name_strided_metadata(Context *ctx, const Op *op, uint32_t result) {
  (void)ctx;
  static const char *const names[] = {"base_buffer", "offset", "sizes"};
  if (result < COUNT_OF(names))
    return str(names[result]);
  return str(result == op_result_group(op, "strides").first ? "strides" : "");
}

static void verify_reinterpret_cast(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  StaticSlice given = check_slice_lists(ctx, op, 1, result->rank);
  check_same_element(ctx, op, source, result);
  check_same_space(ctx, op, source, result);
  const Attr *layout = memref_strides(ctx, result);
  REQUIRE(ctx, op, layout->value == DYNAMIC || layout->value == given.offsets[0],
          "has another offset than '%s'", type_text(ctx, result));
  for (int32_t dim = 0; dim < result->rank; dim++)
    REQUIRE(ctx, op,
            (result->shape[dim] == DYNAMIC || result->shape[dim] == given.sizes[dim]) &&
                (layout->ints[dim] == DYNAMIC || layout->ints[dim] == given.strides[dim]),
            "has another size or stride than '%s' in dimension %d", type_text(ctx, result), dim);
}

static void verify_reshape(Context *ctx, const Op *op) {
  check_reshape_op(ctx, op);
  check_identity_layout(ctx, op, op_operand_type(op, 0));
  check_identity_layout(ctx, op, op->results[0].type);
}

static void verify_subview(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  StaticSlice slice = check_slice(ctx, op, source, result);
  check_same_space(ctx, op, source, result);
  const Type *full =
      memref_subview_type(ctx, source, slice.offsets, slice.sizes, slice.strides, NULL);
  REQUIRE(ctx, op, memref_is_reduction_of(ctx, result, full),
          "needs the result type '%s', or that without some unit dimensions, not '%s'",
          type_text(ctx, full), type_text(ctx, result));
}

static void verify_transpose(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  const Attr *map = op_property(op, "permutation"), *layout = memref_strides(ctx, source);
  REQUIRE(ctx, op, map->dims == layout->count && affine_map_is_permutation(ctx, map),
          "needs a permutation of %u dimensions", layout->count);
  int64_t *shape = ARENA_ARRAY(&ctx->scratch, int64_t, map->count);
  int64_t *strides = ARENA_ARRAY(&ctx->scratch, int64_t, map->count);
  for (uint32_t dim = 0; dim < map->count; dim++) {
    shape[dim] = source->shape[map->exprs[dim]->value];
    strides[dim] = layout->ints[map->exprs[dim]->value];
  }
  const Type *type =
      type_memref(ctx, source->rank, shape, source->element,
                  attr_strided(ctx, strides, map->count, layout->value), source->memory_space);
  check_result(ctx, op, type == type_with_layout(ctx, result, memref_strides(ctx, result)), type);
}

static void verify_view(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *result = op->results[0].type;
  REQUIRE(ctx, op, source->rank == 1, "needs a source of rank 1");
  check_identity_layout(ctx, op, source);
  check_identity_layout(ctx, op, result);
  check_same_space(ctx, op, source, result);
  check_dynamic_sizes(ctx, op);
}

#define ALLOC_COLUMNS                                                                              \
  .operands = "dynamicSizes:index*, symbolOperands:index*", .properties = "alignment:i64?",        \
  .format = "( $dynamicSizes ) (? ~ [ $symbolOperands ] )? attr-dict : type($memref)",             \
  .traits = OP_PURE
#define ACCESS_COLUMNS                                                                             \
  .properties = "nontemporal:bool?, alignment:i64?", .upgrade = drop_false_nontemporal
#define ATOMIC_OPERANDS "memref:ranked_memref<int|float> read write atomic, indices:index*"
#define METADATA_FORMAT "$source : type($source) -> type($results) attr-dict"

static const Type *sliced_type(Context *ctx, const Op *view, const Type *source) {
  return subview_type(ctx, source, slice_of_op(ctx, view), view->results->type);
}

static const Type *cast_type(Context *ctx, const Op *view, const Type *source) {
  const Type *type = view->results->type;
  if (memref_cast_is_legal(ctx, source, type) && cast_is_certain(ctx, source, type))
    return type;
  return type_same_shape(source, type) ? source : NULL;
}

static const Type *expanded_type(Context *ctx, const Op *view, const Type *source) {
  return memref_expanded_type(ctx, source, op_property(view, "reassociation"), view->results->type);
}

static const Type *collapsed_type(Context *ctx, const Op *view, const Type *source) {
  return memref_collapsed_type(ctx, source, op_property(view, "reassociation"), true);
}

static const OpRow rows[] = {
    {"memref.alloc", ALLOC_COLUMNS, .results = "memref:ranked_memref alloc", .result_name = "alloc",
     .verify = verify_alloc, .sizes = "dynamicSizes", .simplify = simplify_sizes},
    {"memref.alloca", ALLOC_COLUMNS, .results = "memref:ranked_memref stack",
     .result_name = "alloca", .verify = verify_alloca, .sizes = "dynamicSizes",
     .simplify = simplify_sizes},
    {"memref.alloca_scope", .results = "results:any*", .regions = "bodyRegion",
     .traits = OP_PURE | OP_SINGLE_BLOCK | OP_ALLOCA_SCOPE, .flow = FLOW_ONCE,
     .terminator = "memref.alloca_scope.return", .verify_regions = verify_alloca_scope,
     .parse = parse_memref_alloca_scope, .print = print_memref_alloca_scope},
    {"memref.alloca_scope.return", RETURN_LIKE("results"), .parents = "memref.alloca_scope"},
    {"memref.assume_alignment", .operands = "memref:ranked_memref same",
     .results = "result:=memref", .properties = "alignment:i32",
     .format = "$memref , $alignment attr-dict : type($memref)", .traits = OP_PURE,
     .result_name = "assume_align", .verify = check_alignment, .upgrade = upgrade_assume_alignment},
    {"memref.atomic_rmw", .operands = "value:element(memref), " ATOMIC_OPERANDS,
     .results = "result:element(memref)", .properties = "kind:enum64(" ATOMIC_KINDS ")",
     .format = "$kind $value , $memref [ $indices ] attr-dict : ( type($value) , type($memref) ) "
               "-> type($result)",
     .traits = OP_PURE | OP_MAY_TRAP, .verify = verify_atomic_rmw, .simplify = absorb_casts},
    {"memref.atomic_yield", .operands = "result:any yield",
     .format = "$result attr-dict : type($result)",
     .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE, .parents = "memref.generic_atomic_rmw"},
    {"memref.cast", .operands = "source:memref same", .view_type = cast_type,
     .results = "dest:memref", .format = CAST_FORMAT, .traits = OP_PURE, .result_name = "cast",
     .verify = verify_cast, .simplify = simplify_cast},
    {"memref.collapse_shape", .operands = "src:strided_memref reshaped",
     .view_type = collapsed_type, .results = "result:strided_memref",
     .properties = COLLAPSE_PROPERTIES, .format = COLLAPSE_FORMAT, .traits = OP_PURE,
     .result_name = "collapse_shape", .verify = verify_collapse_shape,
     .simplify = simplify_collapse_shape},
    {"memref.copy", .operands = "source:memref copied, target:memref overwrite elementwise",
     .format = "$source , $target attr-dict : type($source) to type($target)",
     .traits = OP_PURE | OP_ANY_LAYOUT, .verify = verify_copy, .simplify = memref_simplify_copy},
    {"memref.dealloc", .operands = "memref:memref free",
     .format = "$memref attr-dict : type($memref)", .traits = OP_PURE, .simplify = absorb_casts},
    {"memref.dim", .operands = "source:memref measured, index:index", .results = "result:index",
     .format = DIM_FORMAT, .traits = OP_PURE | OP_MAY_TRAP, .result_name = "dim",
     .verify = check_dim_op, .simplify = simplify_dim},
    {"memref.distinct_objects", .operands = "operands:ranked_memref* viewed",
     .results = "results:=operands*", .format = "$operands attr-dict : type($operands)",
     .traits = OP_PURE, .verify = verify_distinct_objects},
    // The memrefs share one group with their subscripts, so each counts as both read and written.
    {"memref.dma_start", .operands = "operands:any* read write async", .traits = OP_PURE,
     .verify = verify_dma_start, .parse = parse_memref_dma_start, .print = print_memref_dma_start,
     .transferred = dma_count},
    {"memref.dma_wait",
     .operands = "tagMemRef:ranked_memref read write, tagIndices:index*, numElements:index",
     .format = "$tagMemRef [ $tagIndices ] , $numElements attr-dict : type($tagMemRef)",
     .traits = OP_PURE | OP_WAITS, .verify = verify_dma_wait},
    {"memref.expand_shape", .operands = "src:strided_memref reshaped, output_shape:index*",
     .view_type = expanded_type, .sizes = "output_shape", .results = "result:strided_memref",
     .properties = EXPAND_PROPERTIES, .format = EXPAND_FORMAT, .traits = OP_PURE,
     .result_name = "expand_shape", .verify = verify_expand_shape,
     .simplify = simplify_expand_shape},
    {"memref.extract_aligned_pointer_as_index", .operands = "source:memref widened exposed",
     .results = "aligned_pointer:index", .format = METADATA_FORMAT, .traits = OP_PURE,
     .result_name = "intptr", .simplify = absorb_casts},
    {"memref.extract_strided_metadata", .operands = "source:strided_memref widened viewed",
     .results = "base_buffer:strided_memref, offset:index, sizes:index* equal, strides:index*",
     .format = METADATA_FORMAT, .traits = OP_PURE, .verify = verify_strided_metadata,
     .name_result = name_strided_metadata, .simplify = absorb_casts},
    {"memref.generic_atomic_rmw", .operands = ATOMIC_OPERANDS, .results = "result:element(memref)",
     .regions = "atomic_body",
     .format = "$memref [ $indices ] : type($memref) $atomic_body attr-dict",
     .traits = OP_PURE | OP_MAY_TRAP | OP_SINGLE_BLOCK, .flow = FLOW_PAYLOAD,
     .terminator = "memref.atomic_yield", .verify = verify_access,
     .verify_regions = verify_atomic_body},
    {"memref.get_global", .results = "result:static_memref global",
     .properties = "name:flat_symbol", .format = "$name : type($result) attr-dict",
     .traits = OP_PURE, .verify_symbols = verify_get_global},
    {"memref.global",
     .properties = "sym_name:name, sym_visibility:string?, type:type, initial_value:any?, "
                   "constant:unit, alignment:i64?",
     .traits = OP_SYMBOL, .verify = verify_global, .parse = parse_memref_global,
     .print = print_memref_global},
    {"memref.load", .operands = "memref:ranked_memref read, indices:index*",
     .results = "result:element(memref) loaded", ACCESS_COLUMNS,
     .format = "$memref [ $indices ] attr-dict : type($memref)",
     .traits = OP_PURE | OP_MAY_TRAP | OP_ANY_LAYOUT, .verify = verify_access,
     .simplify = absorb_casts},
    {"memref.memory_space_cast", .operands = "source:memref same", .results = "dest:memref",
     .format = CAST_FORMAT, .traits = OP_PURE, .result_name = "memspacecast",
     .verify = verify_memory_space_cast},
    // It counts as a write so that it is not dropped.
    {"memref.prefetch", .operands = "memref:ranked_memref read write, indices:index*",
     .properties = "isWrite:bool, localityHint:i32, isDataCache:bool", .traits = OP_PURE,
     .verify = verify_prefetch, .parse = parse_memref_prefetch, .print = print_memref_prefetch,
     .simplify = absorb_casts},
    {"memref.rank", .operands = "memref:memref measured", .results = "result:index",
     .format = "$memref attr-dict : type($memref)", .traits = OP_PURE, .simplify = simplify_rank},
    {"memref.realloc", .sizes = "dynamicResultSize",
     .operands = "source:ranked_memref read free, dynamicResultSize:index?",
     .results = "result:ranked_memref alloc write", .properties = "alignment:i64?",
     .format = "$source (? ( $dynamicResultSize ) )? attr-dict : type($source) to type($result)",
     .traits = OP_PURE, .verify = verify_realloc},
    {"memref.reinterpret_cast", .operands = "source:memref widened viewed, " SLICE_OPERANDS,
     .results = "result:strided_memref", .properties = SLICE_PROPERTIES,
     .format = "$source to offset ~ : _ mixed($offsets,$static_offsets) , sizes ~ : _ "
               "mixed($sizes,$static_sizes) , strides ~ : _ mixed($strides,$static_strides) "
               "attr-dict : type($source) to type($result)",
     .traits = OP_PURE, .result_name = "reinterpret_cast", .verify = verify_reinterpret_cast,
     .sizes = "sizes", .simplify = absorb_casts},
    {"memref.reshape", .operands = "source:memref viewed, shape:ranked_memref<int|index> read",
     .results = "result:memref", .format = RESHAPE_FORMAT, .traits = OP_PURE,
     .result_name = "reshape", .verify = verify_reshape},
    {"memref.store",
     .operands = "value:element(memref) stored, memref:ranked_memref write, indices:index*",
     ACCESS_COLUMNS, .format = "$value , $memref [ $indices ] attr-dict : type($memref)",
     .traits = OP_PURE | OP_MAY_TRAP | OP_ANY_LAYOUT, .verify = verify_access,
     .simplify = absorb_casts},
    {"memref.subview", .operands = "source:strided_memref sliced, " SLICE_OPERANDS,
     .view_type = sliced_type, .results = "result:strided_memref", .properties = SLICE_PROPERTIES,
     .format = "$source " SLICE_FORMAT " to type($result)", .traits = OP_PURE,
     .result_name = "subview", .verify = verify_subview, .sizes = "sizes",
     .simplify = simplify_slice},
    {"memref.transpose", .operands = "in:strided_memref viewed", .results = "result:strided_memref",
     .properties = "permutation:map", .traits = OP_PURE, .result_name = "transpose",
     .verify = verify_transpose, .parse = parse_memref_transpose, .print = print_memref_transpose},
    {"memref.view",
     .operands = "source:ranked_memref<i8> viewed, byte_shift:index shift, sizes:index*",
     .results = "result:ranked_memref",
     .format = "$source [ $byte_shift ] ~ [ $sizes ] attr-dict : type($source) to type($result)",
     .traits = OP_PURE, .result_name = "view", .verify = verify_view, .sizes = "sizes",
     .simplify = simplify_sizes},
};

const Dialect memref_dialect = {"memref", rows, COUNT_OF(rows)};
