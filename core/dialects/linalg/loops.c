// The indexing maps and iterator kinds of structured ops, computed once a job for each variant.
#include "core/dialects/linalg/structured.h"

#include "core/ir/signature.h"
#include "core/syntax/dense.h"

enum { MAX_NOTATION_RANK = 8, MAX_NOTATION_OPERANDS = 5, MAX_WINDOWS = 3 };

// All that an op's loops depend on, besides its row.
typedef struct Variant {
  const Attr *properties;
  uint32_t operand_count, loop_count;
  uint32_t scalar_inputs; // A bit for each input that a pointwise op broadcasts.
  LoopNest nest;
} Variant;

typedef struct RowCache {
  HashSet variants;
  const Attr *default_maps;
} RowCache;

static RowCache *row_cache(Context *ctx, const OpInfo *info) {
  if (!info->cache)
    ((OpInfo *)info)->cache = ARENA_NEW(&ctx->arena, RowCache);
  return info->cache;
}

static uint32_t notation_loop_count(const char *notation) {
  return (uint32_t)strcspn(notation, ":");
}

static const AffineExpr *notation_loop(Context *ctx, const char *notation, char letter,
                                       int64_t factor) {
  const AffineExpr *loop = affine_dim(ctx, (uint32_t)(strchr(notation, letter) - notation));
  return affine_binary(ctx, AFFINE_MUL, loop, affine_constant(ctx, factor));
}

// 1 if `factors` is NULL.
static int64_t window_factor(Context *ctx, const Attr *factors, uint32_t window) {
  return factors ? dense_elements(ctx, factors, MAX_WINDOWS)[window]->value : 1;
}

static const Attr *notation_maps(Context *ctx, const char *notation, const Attr *strides,
                                 const Attr *dilations) {
  uint32_t loop_count = notation_loop_count(notation), map_count = 0;
  const Attr *maps[MAX_NOTATION_OPERANDS];
  for (Str words = str(notation + loop_count + strlen(": ")); words.length;) {
    Str word = str_split(&words, ' ');
    const AffineExpr *results[MAX_NOTATION_RANK];
    uint32_t rank = 0, window = 0;
    for (const char *at = word.data; at < word.data + word.length; at++) {
      if (*at == '[') {
        results[rank++] = affine_binary(
            ctx, AFFINE_ADD,
            notation_loop(ctx, notation, at[1], window_factor(ctx, strides, window)),
            notation_loop(ctx, notation, at[2], window_factor(ctx, dilations, window)));
        window++;
        at = strchr(at, ']');
      } else if (*at != '_') {
        results[rank++] = notation_loop(ctx, notation, *at, 1);
      }
    }
    maps[map_count++] = affine_map(ctx, loop_count, 0, results, rank);
  }
  return attr_array(ctx, maps, map_count);
}

uint32_t linalg_window_count(const StructuredOp *details) {
  uint32_t count = 0;
  for (const char *at = details->notation; *at; at++)
    count += *at == '[';
  return count;
}

const Attr *linalg_default_maps(Context *ctx, const OpInfo *info) {
  RowCache *cache = row_cache(ctx, info);
  if (!cache->default_maps)
    cache->default_maps = notation_maps(ctx, structured_details(info)->notation, NULL, NULL);
  return cache->default_maps;
}

const Attr *linalg_identity_maps(Context *ctx, uint32_t rank, uint32_t count) {
  const Attr *identity = affine_identity_map(ctx, rank);
  const Attr **maps = ARENA_ARRAY(&ctx->scratch, const Attr *, count);
  for (uint32_t i = 0; i < count; i++)
    maps[i] = identity;
  return attr_array(ctx, maps, count);
}

const Attr *linalg_pointwise_map(Context *ctx, uint32_t loop_count, const Type *type) {
  return linalg_rank(type) ? affine_identity_map(ctx, loop_count)
                           : affine_map(ctx, loop_count, 0, NULL, 0);
}

const Attr *linalg_iterator_type(Context *ctx, Str keyword) {
  return attr_dialect(ctx, "linalg.iterator_type", keyword);
}

static const Attr *map_without(Context *ctx, uint32_t loop_count, const Attr *dimensions) {
  const AffineExpr **results = ARENA_ARRAY(&ctx->scratch, const AffineExpr *, loop_count);
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, loop_count);
  for (uint32_t i = 0; i < dimensions->count; i++)
    dropped[dimensions->ints[i]] = true;
  uint32_t rank = 0;
  for (uint32_t loop = 0; loop < loop_count; loop++)
    if (!dropped[loop])
      results[rank++] = affine_dim(ctx, loop);
  return affine_map(ctx, loop_count, 0, results, rank);
}

static const Attr *inverse_map(Context *ctx, const Attr *permutation) {
  const AffineExpr **results = ARENA_ARRAY(&ctx->scratch, const AffineExpr *, permutation->count);
  for (uint32_t loop = 0; loop < permutation->count; loop++)
    results[permutation->ints[loop]] = affine_dim(ctx, loop);
  return affine_map(ctx, permutation->count, 0, results, permutation->count);
}

static const Attr *const *compute_maps(Context *ctx, const Op *op, const Variant *variant) {
  const StructuredOp *details = structured_details(op->info);
  const Attr *listed = op_property(op, "indexing_maps");
  if (listed)
    return listed->items;
  if (details->loops == LOOPS_NOTATION)
    return notation_maps(ctx, details->notation, op_property(op, "strides"),
                         op_property(op, "dilations"))
        ->items;

  uint32_t loop_count = variant->loop_count;
  const Attr *input = affine_identity_map(ctx, loop_count), *init = input;
  if (details->loops == LOOPS_REDUCE)
    init = map_without(ctx, loop_count, op_property(op, "dimensions"));
  else if (details->loops == LOOPS_BROADCAST)
    input = map_without(ctx, loop_count, op_property(op, "dimensions"));
  else if (details->loops == LOOPS_TRANSPOSE)
    input = inverse_map(ctx, op_property(op, "permutation"));

  const Attr **maps = ARENA_ARRAY(&ctx->arena, const Attr *, op->operand_count);
  uint32_t first_init = op_marked_operands(op, MARK_INIT).first;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (variant->scalar_inputs)
      maps[i] = linalg_pointwise_map(ctx, loop_count, op_operand_type(op, i));
    else
      maps[i] = i < first_init ? input : init;
  }
  return maps;
}

static const bool *compute_reductions(Context *ctx, const Op *op, const Variant *variant) {
  bool *is_reduction = ARENA_ARRAY(&ctx->arena, bool, variant->loop_count);
  LoopForm form = structured_details(op->info)->loops;
  if (form == LOOPS_LISTED) {
    const Attr *iterators = op_property(op, "iterator_types");
    const Attr *reduction = linalg_iterator_type(ctx, str("reduction"));
    for (uint32_t loop = 0; loop < variant->loop_count; loop++)
      is_reduction[loop] = iterators->items[loop] == reduction;
  } else if (form != LOOPS_POINTWISE) {
    const Attr *const *maps =
        form == LOOPS_NOTATION ? linalg_default_maps(ctx, op->info)->items : variant->nest.maps;
    const Attr *init = maps[op->operand_count - 1];
    for (uint32_t loop = 0; loop < variant->loop_count; loop++)
      is_reduction[loop] = true;
    for (uint32_t i = 0; i < init->count; i++)
      is_reduction[init->exprs[i]->value] = false;
  }
  return is_reduction;
}

static uint32_t count_loops(const Op *op, const StructuredOp *details) {
  switch (details->loops) {
  case LOOPS_NOTATION:
    return notation_loop_count(details->notation);
  case LOOPS_LISTED:
    return op_property(op, "iterator_types")->count;
  case LOOPS_CONTRACT:
    return op_property(op, "indexing_maps")->items[0]->dims;
  case LOOPS_REDUCE:
    return linalg_rank(op_operand_type(op, 0));
  default:
    return linalg_rank(op_operand_type(op, op->operand_count - 1));
  }
}

static bool same_variant(const void *item, const void *key) {
  const Variant *a = item, *b = key;
  return a->properties == b->properties && a->operand_count == b->operand_count &&
         a->loop_count == b->loop_count && a->scalar_inputs == b->scalar_inputs;
}

LoopNest linalg_loops(Context *ctx, const Op *op) {
  const StructuredOp *details = structured_details(op->info);
  Variant key = {op->properties, op->operand_count, count_loops(op, details)};
  // linalg.map, which may have any number of inputs, broadcasts none.
  if (details->loops == LOOPS_POINTWISE && details->payload != PAYLOAD_WRITTEN)
    for (uint32_t i = 0; i + 1 < op->operand_count; i++)
      key.scalar_inputs |= (uint32_t)(linalg_rank(op_operand_type(op, i)) == 0) << i;

  uint64_t hash = hash_mix(hash_pointer(key.operand_count, key.properties),
                           (uint64_t)key.loop_count << 32 | key.scalar_inputs);
  HashSet *variants = &row_cache(ctx, op->info)->variants;
  const Variant *known = hash_set_find(variants, hash, same_variant, &key);
  if (known)
    return known->nest;

  key.nest.loop_count = key.loop_count;
  key.nest.maps = compute_maps(ctx, op, &key);
  key.nest.is_reduction = compute_reductions(ctx, op, &key);
  hash_set_add(&ctx->arena, variants, hash, arena_copy(&ctx->arena, &key, sizeof key));
  return key.nest;
}

Value *linalg_payload_argument(const Op *op, uint32_t operand) {
  const Block *payload = op_body(op, 0);
  return operand < payload->arguments.count ? block_argument(payload, operand) : NULL;
}
