#include "core/ir/equivalence.h"

// The place, from 1, of each block and value that some regions define.
typedef struct Places {
  Context *ctx;
  PtrMap by_object;
} Places;

static void add_place(Places *places, const void *object) {
  uint32_t *place = ARENA_NEW(&places->ctx->scratch, uint32_t);
  *place = places->by_object.count + 1;
  *ptr_map_slot(&places->ctx->scratch, &places->by_object, object) = place;
}

static void add_places(Places *places, const Region *region) {
  FOR_EACH_BLOCK (block, region) {
    add_place(places, block);
    for (uint32_t i = 0; i < block->arguments.count; i++)
      add_place(places, block_argument(block, i));
    FOR_EACH_OP (op, block) {
      guard_poll(&places->ctx->guard);
      for (uint32_t i = 0; i < op->result_count; i++)
        add_place(places, &op->results[i]);
      for (uint32_t i = 0; i < op->region_count; i++)
        add_places(places, op->regions[i]);
    }
  }
}

static Places places_in(Context *ctx, const Op *op) {
  Places places = {ctx};
  for (uint32_t i = 0; i < op->region_count; i++)
    add_places(&places, op->regions[i]);
  return places;
}

// Places are odd, and addresses are even.
static uint64_t identity(const Places *places, const void *object) {
  const uint32_t *place = places->by_object.count ? ptr_map_get(&places->by_object, object) : NULL;
  return place ? (uint64_t)*place * 2 + 1 : (uintptr_t)object;
}

static uint64_t operand_identity(const Places *places, const Op *op, uint32_t operand) {
  uint64_t own = identity(places, op_operand(op, operand));
  if (op->operand_count != 2 || !op_has(op, OP_COMMUTATIVE))
    return own;
  uint64_t other = identity(places, op_operand(op, 1 - operand));
  return (own < other) == (operand == 0) ? own : other;
}

static uint64_t hash_alone(const Places *places, uint64_t hash, const Op *op) {
  hash = hash_pointer(hash_pointer(hash_pointer(hash, op->info), op->properties), op->attributes);
  for (uint32_t i = 0; i < op->operand_count; i++)
    hash = hash_mix(hash, operand_identity(places, op, i));
  for (uint32_t i = 0; i < op->result_count; i++)
    hash = hash_pointer(hash, op->results[i].type);
  for (uint32_t i = 0; i < op->successor_count; i++)
    hash = hash_mix(hash, identity(places, op->successors[i]));
  return hash;
}

static uint64_t hash_op(const Places *places, uint64_t hash, const Op *op) {
  hash = hash_alone(places, hash, op);
  for (uint32_t i = 0; i < op->region_count; i++) {
    hash = hash_mix(hash, i);
    FOR_EACH_BLOCK (block, op->regions[i]) {
      for (uint32_t j = 0; j < block->arguments.count; j++)
        hash = hash_pointer(hash, block_argument(block, j)->type);
      FOR_EACH_OP (nested, block)
        hash = hash_op(places, hash, nested);
    }
  }
  return hash;
}

uint64_t op_shallow_hash(const Op *op) {
  return hash_alone(&(Places){0}, 0, op);
}

uint64_t op_hash(Context *ctx, const Op *op) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Places places = places_in(ctx, op);
  uint64_t hash = hash_op(&places, 0, op);
  arena_rewind(&ctx->scratch, mark);
  return hash;
}

bool ops_have_same_form(const Op *a, const Op *b) {
  if (a->info != b->info || a->properties != b->properties || a->attributes != b->attributes ||
      a->operand_count != b->operand_count || a->result_count != b->result_count ||
      a->region_count != b->region_count || a->successor_count != b->successor_count)
    return false;
  for (uint32_t i = 0; i < a->result_count; i++)
    if (a->results[i].type != b->results[i].type)
      return false;
  return true;
}

// `sides` has the places of `a`, then those of `b`.
static bool same_regions(const Places *sides, const Region *a, const Region *b);

static bool same_ops(const Places *sides, const Op *a, const Op *b) {
  bool same = ops_have_same_form(a, b);
  for (uint32_t i = 0; same && i < a->operand_count; i++)
    same = operand_identity(&sides[0], a, i) == operand_identity(&sides[1], b, i);
  for (uint32_t i = 0; same && i < a->successor_count; i++)
    same = identity(&sides[0], a->successors[i]) == identity(&sides[1], b->successors[i]);
  for (uint32_t i = 0; same && i < a->region_count; i++)
    same = same_regions(sides, a->regions[i], b->regions[i]);
  return same;
}

static bool same_blocks(const Places *sides, const Block *a, const Block *b) {
  if (!types_equal(block_argument_types(sides->ctx, a), block_argument_types(sides->ctx, b)))
    return false;
  const Op *left = a->first, *right = b->first;
  for (; left && right && same_ops(sides, left, right); left = left->next)
    right = right->next;
  return !left && !right;
}

static bool same_regions(const Places *sides, const Region *a, const Region *b) {
  const Block *left = a->first, *right = b->first;
  for (; left && right && same_blocks(sides, left, right); left = left->next)
    right = right->next;
  return !left && !right;
}

bool ops_equivalent(Context *ctx, const Op *a, const Op *b) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Places sides[] = {places_in(ctx, a), places_in(ctx, b)};
  bool same = same_ops(sides, a, b);
  arena_rewind(&ctx->scratch, mark);
  return same;
}
