// The retained buffers and then the ones to free form one list of claims on addresses. A buffer is
// freed if its claim is the first on its address, and a result says whether a buffer to free claims
// the retained one's address. Both are a search of part of the list.
#include "core/passes/deallocation/lower.h"

#include "core/analysis/summaries.h"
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
  if (!claim->address) {
    claim->address = emit_address(builder, claim->buffer);
    op_set_attribute(builder->ctx, claim->address->op, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  }
  return claim->address;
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
      entry = emit_select(builder, claim->condition, entry, nowhere);
    build_op(builder, "memref.store", (Value *[]){entry, lowering->table, emit_index(builder, i)},
             3, NULL);
  }
}

static Value *search_table(Lowering *lowering, Value *address, uint32_t first, uint32_t end) {
  Builder *builder = &lowering->builder;
  Value *operands[4] = {emit_index(builder, first)};
  operands[1] = emit_index(builder, end);
  operands[2] = emit_index(builder, 1);
  operands[3] = emit_bool(builder, false);
  const Op *loop = emit_for(builder, operands, 4);
  Builder inside = {builder->ctx, op_body(loop, 0), NULL, builder->loc};
  Value *position = block_argument(inside.block, 0), *found = block_argument(inside.block, 1);
  Value *entry =
      build_op(&inside, "memref.load", (Value *[]){lowering->table, position}, 2, position->type)
          ->results;
  Value *next = condition_or(&inside, found, emit_compare(&inside, CMP_EQ, entry, address));
  build_op(&inside, "scf.yield", &next, 1, NULL);
  return loop->results;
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
      Value *same = emit_compare(builder, CMP_EQ, address, address_of(lowering, &claims[i]));
      holds = holds ? condition_and(builder, same, holds) : same;
    }
    found = condition_or(builder, found, holds);
  }
  return found;
}

Builder emit_free_guard(Builder *builder, Value *condition, bool tells_ownership) {
  Builder then = emit_guarded(builder, condition);
  if (tells_ownership)
    op_set_attribute(then.ctx, block_parent(then.block), OWNED_ATTRIBUTE, attr_unit(then.ctx));
  return then;
}

static void free_if(Builder builder, Value *condition, Value *buffer, bool tells_ownership) {
  if (condition_is_false(condition))
    return;
  if (!condition_is_true(condition))
    builder = emit_free_guard(&builder, condition, tells_ownership);
  emit_free(&builder, buffer);
}

Value **emit_address_search(Builder *builder, ValueVec wanted, ValueVec among, bool among_earlier) {
  Arena *scratch = &builder->ctx->scratch;
  Lowering lowering = {*builder};
  uint32_t count = wanted.count + among.count;
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(scratch, &lowering.claims,
             (Claim){i < among.count ? among.items[i] : wanted.items[i - among.count]});
  if ((uint64_t)wanted.count * (among_earlier ? count : among.count) >
      (uint64_t)count * COMPARISONS_PER_CLAIM)
    fill_table(&lowering);
  Value **found = ARENA_ARRAY(scratch, Value *, wanted.count);
  for (uint32_t i = among.count; i < count; i++)
    found[i - among.count] =
        is_claimed(&lowering, &lowering.claims.items[i], 0, among_earlier ? i : among.count);
  if (lowering.table)
    emit_free(builder, lowering.table);
  return found;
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
    free_if(*builder, frees[i], claims[i].buffer, op_attribute(dealloc, OWNED_ATTRIBUTE));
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
