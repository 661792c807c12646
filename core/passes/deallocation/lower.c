// The retained buffers and then the ones to free form one list of claims on addresses. A buffer is
// freed if its claim is the first on its address, and a result says whether a buffer to free claims
// the retained one's address. Both are a search of part of the list.
#include "core/passes/deallocation/lower.h"

#include "core/buffers/emit.h"
#include "core/ir/signature.h"
#include "core/passes/deallocation/conditions.h"

// With more comparisons than this for each operand, the searches become loops over a table.
enum { COMPARISONS_PER_CLAIM = 8 };

typedef struct Claim {
  Value *buffer;
  Value *condition; // NULL for a retained buffer, whose claim always holds.
  Value *address;   // Made when first needed.
} Claim;

typedef struct Lowering {
  Builder builder;
  VEC(Claim) claims;
  Value *table; // The address of each claim that holds. NULL for straight-line code.
} Lowering;

static Value *address_of(Lowering *lowering, Claim *claim) {
  Builder *builder = &lowering->builder;
  if (!claim->address)
    claim->address = emit_address(builder, claim->buffer);
  return claim->address;
}

static Value *emit_equal(Builder *builder, Value *a, Value *b) {
  enum { PREDICATE_EQ = 0 };
  OpState state;
  build_begin(builder, &state, "arith.cmpi");
  state_add_operand(&state, a);
  state_add_operand(&state, b);
  state_set(&state, "predicate", attr_i64(builder->ctx, PREDICATE_EQ));
  state_add_result(&state, type_integer(builder->ctx, 1));
  return build_end(builder, &state)->results;
}

// On the heap, since the stack would grow if the op is in a loop.
static void fill_table(Lowering *lowering) {
  Builder *builder = &lowering->builder;
  const Type *index = type_index(builder->ctx);
  int64_t size = lowering->claims.count;
  lowering->table =
      emit_new_buffer(builder, type_memref(builder->ctx, 1, &size, index, NULL, NULL), NULL, 0);
  Value *nowhere = emit_index(builder, -1);
  for (uint32_t i = 0; i < lowering->claims.count; i++) {
    guard_poll(&builder->ctx->guard);
    Claim *claim = &lowering->claims.items[i];
    Value *entry = address_of(lowering, claim);
    if (claim->condition && !condition_is_true(claim->condition))
      entry =
          build_op(builder, "arith.select", (Value *[]){claim->condition, entry, nowhere}, 3, index)
              ->results;
    build_op(builder, "memref.store", (Value *[]){entry, lowering->table, emit_index(builder, i)},
             3, NULL);
  }
}

static Value *search_table(Lowering *lowering, Value *address, uint32_t first, uint32_t end) {
  Builder *builder = &lowering->builder;
  Context *ctx = builder->ctx;
  Block *body = block_new(ctx);
  Value *position = block_add_argument(ctx, body, type_index(ctx), builder->loc);
  Value *found = block_add_argument(ctx, body, type_integer(ctx, 1), builder->loc);
  Builder inside = {ctx, body, NULL, builder->loc};
  Value *entry =
      build_op(&inside, "memref.load", (Value *[]){lowering->table, position}, 2, position->type)
          ->results;
  Value *next = condition_or(&inside, found, emit_equal(&inside, entry, address));
  build_op(&inside, "scf.yield", &next, 1, NULL);

  OpState loop;
  build_begin(builder, &loop, "scf.for");
  state_add_operand(&loop, emit_index(builder, first));
  state_add_operand(&loop, emit_index(builder, end));
  state_add_operand(&loop, emit_index(builder, 1));
  state_add_operand(&loop, emit_bool(builder, false));
  state_add_result(&loop, found->type);
  Region *region = region_new(ctx);
  block_insert(region, NULL, body);
  state_add_region(&loop, region);
  return build_end(builder, &loop)->results;
}

// Whether one of the claims from `first` to before `end` holds on the address of `wanted`.
static Value *is_claimed(Lowering *lowering, Claim *wanted, uint32_t first, uint32_t end) {
  Builder *builder = &lowering->builder;
  guard_poll(&builder->ctx->guard);
  if (lowering->table && first < end)
    return search_table(lowering, wanted->address, first, end);
  Claim *claims = lowering->claims.items;
  for (uint32_t i = first; i < end; i++)
    if (claims[i].buffer == wanted->buffer && !claims[i].condition)
      return wanted->condition;
  Value *found = NULL;
  for (uint32_t i = first; i < end && !condition_is_true(found); i++) {
    Value *holds = claims[i].condition;
    if (claims[i].buffer != wanted->buffer) {
      Value *address = address_of(lowering, wanted);
      Value *same = emit_equal(builder, address, address_of(lowering, &claims[i]));
      holds = holds ? condition_and(builder, same, holds) : same;
    }
    found = condition_or(builder, found, holds);
  }
  return found;
}

static void free_if(Builder builder, Value *condition, Value *buffer) {
  if (condition_is_false(condition))
    return;
  if (!condition_is_true(condition)) {
    builder.block = op_body(emit_if(&builder, condition, NULL), 0);
    builder.before = NULL;
    builder.before = build_op(&builder, "scf.yield", NULL, 0, NULL);
  }
  emit_free(&builder, buffer);
}

void lower_deallocation(Context *ctx, Op *dealloc) {
  Span buffers = op_operand_group(dealloc, "memrefs");
  Span conditions = op_operand_group(dealloc, "conditions");
  Span retained = op_operand_group(dealloc, "retained");
  Lowering lowering = {builder_before(ctx, dealloc)};
  Builder *builder = &lowering.builder;
  for (uint32_t i = 0; i < retained.count; i++)
    VEC_PUSH(&ctx->scratch, &lowering.claims, (Claim){op_operand(dealloc, retained.first + i)});
  for (uint32_t i = 0; i < buffers.count; i++) {
    Claim claim = {op_operand(dealloc, buffers.first + i),
                   op_operand(dealloc, conditions.first + i)};
    if (!condition_is_false(claim.condition))
      VEC_PUSH(&ctx->scratch, &lowering.claims, claim);
  }
  Claim *claims = lowering.claims.items;
  uint32_t count = lowering.claims.count;
  uint64_t freed = count - retained.count;
  if (freed * (retained.count + freed / 2) > (uint64_t)count * COMPARISONS_PER_CLAIM)
    fill_table(&lowering);

  for (uint32_t i = 0; i < retained.count; i++)
    if (dealloc->results[i].uses)
      replace_with_condition(builder, &dealloc->results[i],
                             is_claimed(&lowering, &claims[i], retained.count, count));
  // Every address is taken before the first buffer goes.
  Value **frees = ARENA_ARRAY(&ctx->scratch, Value *, count);
  for (uint32_t i = retained.count; i < count; i++)
    frees[i] =
        condition_and_not(builder, claims[i].condition, is_claimed(&lowering, &claims[i], 0, i));
  for (uint32_t i = retained.count; i < count; i++)
    free_if(*builder, frees[i], claims[i].buffer);
  if (lowering.table)
    emit_free(builder, lowering.table);
  op_erase(dealloc);
  // An erased op still names its operands.
  for (uint32_t i = 0; i < conditions.count; i++) {
    Value *condition = op_operand(dealloc, conditions.first + i);
    if (!condition->uses && value_constant(condition) && condition->op->block == builder->block)
      op_erase(condition->op);
  }
}
