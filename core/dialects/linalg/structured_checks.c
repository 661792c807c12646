// The checks of structured ops, and of the ops that belong in their payloads.
#include "core/dialects/linalg/structured.h"

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

#include <inttypes.h>

static const char *operand_text(Context *ctx, const Op *op, uint32_t operand) {
  return type_text(ctx, op_operand_type(op, operand));
}

void linalg_check_results(Context *ctx, const Op *op) {
  Span inits = op_marked_operands(op, MARK_INIT);
  uint32_t tensors = 0;
  for (uint32_t i = inits.first; i < inits.first + inits.count; i++) {
    const Type *type = op_operand_type(op, i);
    REQUIRE(ctx, op, linalg_is_indexed(type), "has an init of type '%s', not a tensor or a memref",
            type_text(ctx, type));
    if (!type_is_tensor(type))
      continue;
    REQUIRE(ctx, op, tensors >= op->result_count || op->results[tensors].type == type,
            "has result #%u of type '%s' for an init of type '%s'", tensors,
            type_text(ctx, op->results[tensors].type), type_text(ctx, type));
    tensors++;
  }
  REQUIRE(ctx, op, tensors == op->result_count, "has %u result(s) for %u tensor init(s)",
          op->result_count, tensors);
}

void linalg_check_dimensions(Context *ctx, const Op *op, const char *property, uint32_t rank) {
  const Attr *dimensions = op_property(op, property);
  if (!dimensions)
    return;
  bool *seen = ARENA_ARRAY(&ctx->scratch, bool, rank);
  for (uint32_t i = 0; i < dimensions->count; i++) {
    int64_t dimension = dimensions->ints[i];
    REQUIRE(ctx, op, dimension >= 0 && dimension < rank,
            "has %" PRId64 " in '%s', which is out of range for rank %u", dimension, property,
            rank);
    REQUIRE(ctx, op, !seen[dimension], "has %" PRId64 " twice in '%s'", dimension, property);
    seen[dimension] = true;
  }
}

static void check_payload_arguments(Context *ctx, const Op *op) {
  const Block *payload = op_body(op, 0);
  REQUIRE(ctx, op, payload->arguments.count == op->operand_count,
          "has %u payload argument(s) for %u operand(s)", payload->arguments.count,
          op->operand_count);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = block_argument(payload, i)->type;
    REQUIRE(ctx, op, type == linalg_element(op_operand_type(op, i)),
            "has payload argument #%u of type '%s' for an operand of type '%s'", i,
            type_text(ctx, type), operand_text(ctx, op, i));
  }
}

// All that does not depend on the loops, and that linalg_loops expects of every form.
static void check_operands(Context *ctx, const Op *op) {
  bool has_tensor = false, has_memref = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    REQUIRE(ctx, op, !linalg_is_indexed(type) || type->rank != UNRANKED,
            "has operand #%u of unranked type '%s'", i, type_text(ctx, type));
    has_tensor |= type_is_tensor(type);
    has_memref |= type_is_memref(type);
  }
  REQUIRE(ctx, op, !has_tensor || !has_memref, "mixes tensors and memrefs");
  REQUIRE(ctx, op, has_tensor || has_memref || op->operand_count == 0,
          "has neither a tensor nor a memref among its operands");

  const StructuredOp *details = structured_details(op->info);
  ScalarFunction function = details->function;
  if (details->payload != PAYLOAD_WRITTEN) {
    linalg_function_named(op_property(op, "kind"), "linalg.elementwise_kind", &function);
    uint32_t inputs = linalg_input_count(details->payload, function);
    REQUIRE(ctx, op,
            op->operand_count == inputs + 1 && op_marked_operands(op, MARK_INIT).count == 1,
            "takes %u input(s) and one init", inputs);
  }
  const Attr *maps = op_property(op, "indexing_maps");
  REQUIRE(ctx, op, !maps || maps->count == op->operand_count,
          "has %u indexing map(s) for %u operand(s)", maps->count, op->operand_count);
  linalg_check_results(ctx, op);
  check_payload_arguments(ctx, op);
  if (details->payload != PAYLOAD_WRITTEN)
    linalg_check_elements(ctx, op, details->payload, function);
}

static void check_maps(Context *ctx, const Op *op, const Attr *const *maps, uint32_t loop_count) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    REQUIRE(ctx, op, maps[i]->symbols == 0, "has symbols in indexing map #%u", i);
    REQUIRE(ctx, op, maps[i]->dims == loop_count,
            "has %u loop(s), but indexing map #%u has %u dimension(s)", loop_count, i,
            maps[i]->dims);
    REQUIRE(ctx, op, maps[i]->count == linalg_rank(op_operand_type(op, i)),
            "indexes operand #%u of type '%s' with %u subscript(s)", i, operand_text(ctx, op, i),
            maps[i]->count);
  }
}

// A loop's size is that of the first dimension that it indexes alone. Gives each loop's last index,
// or NULL if a size is dynamic.
static const int64_t *last_indices(Context *ctx, const Op *op, LoopNest nest) {
  int64_t *last = ARENA_ARRAY(&ctx->scratch, int64_t, nest.loop_count);
  bool *bounded = ARENA_ARRAY(&ctx->scratch, bool, nest.loop_count);
  bool is_static = true;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    for (uint32_t dim = 0; dim < nest.maps[i]->count; dim++) {
      const AffineExpr *subscript = nest.maps[i]->exprs[dim];
      if (subscript->kind != AFFINE_DIM || bounded[subscript->value])
        continue;
      int64_t size = op_operand_type(op, i)->shape[dim];
      bounded[subscript->value] = true;
      last[subscript->value] = size_add(size, -1);
      is_static &= size != DYNAMIC;
    }
  }
  for (uint32_t loop = 0; loop < nest.loop_count; loop++)
    REQUIRE(ctx, op, bounded[loop], "has no operand dimension that gives the size of loop %u",
            loop);
  return is_static ? last : NULL;
}

// Like mlir-opt, looks only at the first and the last iteration, and only if all loops are static.
static void check_bounds(Context *ctx, const Op *op, LoopNest nest) {
  const int64_t *last = last_indices(ctx, op, nest);
  if (!last)
    return;
  const int64_t *first = ARENA_ARRAY(&ctx->scratch, int64_t, nest.loop_count);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    guard_poll(&ctx->guard);
    for (uint32_t dim = 0; dim < nest.maps[i]->count; dim++) {
      const AffineExpr *subscript = nest.maps[i]->exprs[dim];
      int64_t size = op_operand_type(op, i)->shape[dim], from = 0, to = 0;
      if (size == DYNAMIC || size == 0)
        continue;
      if (subscript->kind == AFFINE_DIM) {
        REQUIRE(ctx, op, size == last[subscript->value] + 1,
                "has size %" PRId64 " in dimension %u of operand #%u, but loop %" PRId64
                " has size %" PRId64,
                size, dim, i, subscript->value, last[subscript->value] + 1);
      } else if (affine_evaluate(subscript, first, NULL, &from) &&
                 affine_evaluate(subscript, last, NULL, &to)) {
        REQUIRE(ctx, op, from >= 0 && from < size && to >= 0 && to < size,
                "has size %" PRId64 " in dimension %u of operand #%u, but indexes it from %" PRId64
                " to %" PRId64,
                size, dim, i, from, to);
      }
    }
  }
}

static void check_loops(Context *ctx, const Op *op) {
  LoopNest nest = linalg_loops(ctx, op);
  check_maps(ctx, op, nest.maps, nest.loop_count);
  check_bounds(ctx, op, nest);
}

void linalg_verify_structured(Context *ctx, const Op *op) {
  check_operands(ctx, op);
  check_loops(ctx, op);
}

void linalg_verify_fill(Context *ctx, const Op *op) {
  linalg_verify_structured(ctx, op);
  REQUIRE(ctx, op, op_operand_type(op, 0) == op_operand_type(op, 1)->element,
          "cannot fill '%s' with a value of type '%s'", operand_text(ctx, op, 1),
          operand_text(ctx, op, 0));
}

static void check_window_factors(Context *ctx, const Op *op, const char *property) {
  const Attr *factors = op_property(op, property);
  if (!factors)
    return;
  uint32_t windows = linalg_window_count(structured_details(op->info));
  const Type *type = factors->type;
  REQUIRE(ctx, op,
          factors->kind == ATTR_DENSE && type->rank == 1 && type->shape[0] == windows &&
              type_is_signless(type->element, 64),
          "needs '%s' to be a dense constant of type 'tensor<%uxi64>'", property, windows);
}

void linalg_verify_windowed(Context *ctx, const Op *op) {
  check_window_factors(ctx, op, "strides");
  check_window_factors(ctx, op, "dilations");
  linalg_verify_structured(ctx, op);
}

static void check_projections(Context *ctx, const Op *op, const Attr *maps) {
  for (uint32_t i = 0; i < maps->count; i++)
    REQUIRE(ctx, op, affine_map_is_projected_permutation(ctx, maps->items[i]),
            "needs each result of indexing map #%u to be a different loop", i);
}

// An input may have its last two dimensions swapped, or leave out any loop but the last.
static bool is_matmul_input(const Attr *map, const Attr *usual) {
  uint32_t rank = usual->count, matched = 0;
  if (map->count == rank && map->exprs[rank - 1] == usual->exprs[rank - 2])
    return map->exprs[rank - 2] == usual->exprs[rank - 1] &&
           (rank == 2 || map->exprs[0] == usual->exprs[0]);
  for (uint32_t i = 0; i < rank; i++) {
    if (matched < map->count && map->exprs[matched] == usual->exprs[i])
      matched++;
    else if (usual->exprs[i]->value == usual->dims - 1)
      return false;
  }
  return matched == map->count;
}

void linalg_verify_matmul(Context *ctx, const Op *op) {
  linalg_verify_structured(ctx, op);
  const Attr *maps = op_property(op, "indexing_maps"), *usual = linalg_default_maps(ctx, op->info);
  if (!maps || maps == usual)
    return;
  check_projections(ctx, op, maps);
  for (uint32_t i = 0; i < 2; i++)
    REQUIRE(ctx, op, is_matmul_input(maps->items[i], usual->items[i]),
            "needs indexing map #%u to be a transpose or a broadcast of %s", i,
            attr_text(ctx, usual->items[i]));
  REQUIRE(ctx, op, op_is(op, "linalg.matmul") || maps->items[2] == usual->items[2],
          "needs indexing map #2 to be %s", attr_text(ctx, usual->items[2]));
}

bool linalg_takes_map(Context *ctx, const Op *op, uint32_t input, const Attr *map) {
  LoopForm form = structured_details(op->info)->loops;
  if (form == LOOPS_LISTED)
    return true;
  if (!affine_map_is_projected_permutation(ctx, map))
    return false;
  if (op->info->row->verify == linalg_verify_matmul)
    return is_matmul_input(map, linalg_default_maps(ctx, op->info)->items[input]);
  return form == LOOPS_POINTWISE && op_property(op, "indexing_maps");
}

void linalg_verify_contract(Context *ctx, const Op *op) {
  check_operands(ctx, op);
  const Attr *maps = op_property(op, "indexing_maps");
  check_maps(ctx, op, maps->items, maps->items[0]->dims);
  check_projections(ctx, op, maps);
  check_loops(ctx, op);

  LoopNest nest = linalg_loops(ctx, op);
  uint8_t *input_uses = ARENA_ARRAY(&ctx->scratch, uint8_t, nest.loop_count);
  for (uint32_t i = 0; i < 2; i++)
    for (uint32_t dim = 0; dim < nest.maps[i]->count; dim++)
      input_uses[nest.maps[i]->exprs[dim]->value]++;
  for (uint32_t loop = 0; loop < nest.loop_count; loop++)
    REQUIRE(ctx, op, !nest.is_reduction[loop] || input_uses[loop] == 2,
            "sums over loop %u, which indexes only one input", loop);
  REQUIRE(ctx, op, nest.maps[2]->count < nest.loop_count, "sums over no loop");
}

// Looks through conversions, which are the payload's ops of one operand.
static const Value *unconverted(const Block *payload, const Value *value) {
  while (value->op && value->op->block == payload && value->op->operand_count == 1)
    value = op_operand(value->op, 0);
  return value;
}

// If `op` applies `function` to `known` and another value, in either order, that other value.
static const Value *other_operand(const Block *payload, const Op *op, ScalarFunction function,
                                  const Value *known) {
  if (!op || op->operand_count != 2 || !linalg_op_computes(op, function))
    return NULL;
  const Value *a = unconverted(payload, op_operand(op, 0));
  const Value *b = unconverted(payload, op_operand(op, 1));
  if (a == known)
    return b;
  return b == known ? a : NULL;
}

void linalg_verify_sum_of_products(Context *ctx, const Op *op) {
  const Block *payload = op_body(op, 0);
  const Value *sum = unconverted(payload, op_operand(payload->last, 0));
  const Value *product = other_operand(payload, sum->op, FN_add, block_argument(payload, 2));
  REQUIRE(ctx, op,
          product && other_operand(payload, product->op, FN_mul, block_argument(payload, 0)) ==
                         block_argument(payload, 1),
          "needs a payload that adds the product of its inputs to its init");
}

// For ops whose maps are projected permutations: the dimensions of a loop are all dynamic, or all
// have one size. Operand `full` has the identity map.
static void check_exact_shapes(Context *ctx, const Op *op, uint32_t full) {
  LoopNest nest = linalg_loops(ctx, op);
  check_maps(ctx, op, nest.maps, nest.loop_count);
  const int64_t *sizes = op_operand_type(op, full)->shape;
  for (uint32_t i = 0; i < op->operand_count; i++)
    for (uint32_t dim = 0; dim < nest.maps[i]->count; dim++)
      REQUIRE(ctx, op, op_operand_type(op, i)->shape[dim] == sizes[nest.maps[i]->exprs[dim]->value],
              "needs dimension %u of '%s' to equal dimension %" PRId64 " of '%s'", dim,
              operand_text(ctx, op, i), nest.maps[i]->exprs[dim]->value,
              operand_text(ctx, op, full));
}

void linalg_verify_map(Context *ctx, const Op *op) {
  check_operands(ctx, op);
  check_exact_shapes(ctx, op, op->operand_count - 1);
}

void linalg_verify_reduce(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->operand_count > 0, "has no operands");
  check_operands(ctx, op);
  linalg_check_dimensions(ctx, op, "dimensions", linalg_rank(op_operand_type(op, 0)));
  const Attr *dimensions = op_property(op, "dimensions");
  for (uint32_t i = 1; i < dimensions->count; i++)
    REQUIRE(ctx, op, dimensions->ints[i - 1] < dimensions->ints[i],
            "needs 'dimensions' in increasing order");
  check_exact_shapes(ctx, op, 0);
}

void linalg_verify_transpose(Context *ctx, const Op *op) {
  check_operands(ctx, op);
  uint32_t rank = linalg_rank(op_operand_type(op, 1));
  REQUIRE(ctx, op, op_property(op, "permutation")->count == rank,
          "needs a permutation of %u dimension(s)", rank);
  linalg_check_dimensions(ctx, op, "permutation", rank);
  check_exact_shapes(ctx, op, 1);
}

void linalg_verify_broadcast(Context *ctx, const Op *op) {
  check_operands(ctx, op);
  linalg_check_dimensions(ctx, op, "dimensions", linalg_rank(op_operand_type(op, 1)));
  check_exact_shapes(ctx, op, 1);
}

static const Op *payload_owner(Context *ctx, const Op *op) {
  const Op *parent = op_parent(op);
  REQUIRE(ctx, op, parent && op_has(parent, OP_STRUCTURED),
          "must be directly in the payload of a linalg op");
  return parent;
}

void linalg_verify_yield(Context *ctx, const Op *op) {
  const Op *owner = payload_owner(ctx, op);
  Span inits = op_marked_operands(owner, MARK_INIT);
  REQUIRE(ctx, op, op->operand_count == inits.count, "yields %u value(s) for %u init(s)",
          op->operand_count, inits.count);
  for (uint32_t i = 0; i < inits.count; i++)
    REQUIRE(ctx, op, op_operand_type(op, i) == op_operand_type(owner, inits.first + i)->element,
            "yields '%s' for an init of type '%s'", operand_text(ctx, op, i),
            operand_text(ctx, owner, inits.first + i));
}

void linalg_verify_index(Context *ctx, const Op *op) {
  uint32_t loop_count = linalg_loops(ctx, payload_owner(ctx, op)).loop_count;
  int64_t loop = op_property(op, "dim")->value;
  REQUIRE(ctx, op, loop >= 0 && loop < loop_count, "asks for loop %" PRId64 " of %u", loop,
          loop_count);
}
