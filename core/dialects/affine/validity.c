// Which values an affine map may take. A symbol is fixed throughout its affine scope; a dimension
// may also follow the counters of affine loops. Both depend on how a value is computed, so a whole
// scope is checked at once, and each op in it is judged only once.
#include "core/dialects/affine/affine.h"
#include "core/ir/effects.h"
#include "core/ir/walk.h"

// Each can stand in for those before it.
typedef enum Standing { NOT_AFFINE, DIMENSION, SYMBOL } Standing;

// What is known of an op's index results: they have at most this standing, and no more than the
// operands that are still to be looked at allow.
typedef struct Judgement {
  Standing standing;
  bool passes_dimensions; // Otherwise an operand that is only a dimension spoils it.
  const Use *pending;
  uint32_t pending_count;
} Judgement;

typedef struct Judge {
  Context *ctx;
  PtrMap judgements;   // By op.
  PtrMap cast_sources; // For the result of a memref.cast, the value where its chain starts.
  VEC(Judgement *) stack;
} Judge;

// An op with no row may be a scope, for all that we know.
static bool is_top_level(const Value *value) {
  const Op *owner = block_parent(value_block(value));
  return !owner || op_has(owner, OP_AFFINE_SCOPE | OP_UNKNOWN);
}

static bool is_loop_counter(const Value *argument) {
  const Op *loop = block_parent(value_block(argument));
  return op_is(loop, "affine.parallel") || (op_is(loop, "affine.for") && argument->index == 0);
}

static Value *before_casts(Judge *judge, Value *memref) {
  Arena *scratch = &judge->ctx->scratch;
  ValueVec chain = {0};
  while (memref->op && op_is(memref->op, "memref.cast")) {
    guard_poll(&judge->ctx->guard);
    void **source = ptr_map_slot(scratch, &judge->cast_sources, memref);
    if (*source) {
      memref = *source;
      break;
    }
    *source = memref; // Ends a cycle, which unreachable code may hold.
    VEC_PUSH(scratch, &chain, memref);
    memref = op_operand(memref->op, 0);
  }
  for (uint32_t i = 0; i < chain.count; i++)
    *ptr_map_slot(scratch, &judge->cast_sources, chain.items[i]) = memref;
  return memref;
}

// The ops whose dynamic sizes are followed, and the operands that give them.
static const struct {
  const char *op, *sizes;
} sized_ops[] = {
    {"memref.alloc", "dynamicSizes"}, {"memref.subview", "sizes"}, {"memref.view", "sizes"}};

static Judgement judge_dim(Judge *judge, const Op *op) {
  if (is_top_level(op_operand(op, 0)))
    return (Judgement){SYMBOL};
  const Value *source = before_casts(judge, op_operand(op, 0));
  int64_t dim = 0;
  if (!source->op || !value_constant_int(op_operand(op, 1), &dim) || dim < 0 ||
      dim >= source->type->rank)
    return (Judgement){NOT_AFFINE};
  for (size_t i = 0; i < COUNT_OF(sized_ops); i++) {
    if (!op_is(source->op, sized_ops[i].op))
      continue;
    if (source->type->shape[dim] != DYNAMIC)
      return (Judgement){SYMBOL};
    uint32_t size = op_operand_group(source->op, sized_ops[i].sizes).first;
    for (int64_t earlier = 0; earlier < dim; earlier++)
      size += source->type->shape[earlier] == DYNAMIC;
    return (Judgement){SYMBOL, .pending = &source->op->operands[size], .pending_count = 1};
  }
  return (Judgement){NOT_AFFINE};
}

static Judgement first_judgement(Judge *judge, Op *op) {
  if (op_is(op, "memref.dim") || op_is(op, "tensor.dim"))
    return judge_dim(judge, op);
  bool passes_dimensions = op_is(op, "affine.apply") || op_is(op, "affine.linearize_index") ||
                           op_is(op, "affine.delinearize_index");
  if (!op_has(op, OP_UNKNOWN) && op_effects(judge->ctx, op))
    return (Judgement){NOT_AFFINE};
  return (Judgement){SYMBOL, passes_dimensions, op->operands, op->operand_count};
}

// False if the value's op had not been met, and has now been put on the stack.
static bool look_up(Judge *judge, const Value *value, Standing *standing) {
  if (value->type->kind != TYPE_INDEX) {
    *standing = NOT_AFFINE;
  } else if (is_top_level(value)) {
    *standing = SYMBOL;
  } else if (!value->op) {
    *standing = is_loop_counter(value) ? DIMENSION : NOT_AFFINE;
  } else {
    Judgement *judgement = ptr_map_get(&judge->judgements, value->op);
    if (!judgement) {
      Arena *scratch = &judge->ctx->scratch;
      judgement = ARENA_NEW(scratch, Judgement);
      *judgement = first_judgement(judge, value->op);
      *ptr_map_slot(scratch, &judge->judgements, value->op) = judgement;
      VEC_PUSH(scratch, &judge->stack, judgement);
      return false;
    }
    // Only a cycle leads back to a judgement that is still open.
    *standing = judgement->pending_count ? NOT_AFFINE : judgement->standing;
  }
  return true;
}

static void settle(Judge *judge) {
  while (judge->stack.count) {
    guard_poll(&judge->ctx->guard);
    Judgement *top = VEC_LAST(&judge->stack);
    Standing operand = NOT_AFFINE;
    if (top->pending_count == 0) {
      judge->stack.count--;
    } else if (look_up(judge, top->pending->value, &operand)) {
      if (operand < top->standing)
        top->standing = top->passes_dimensions ? operand : NOT_AFFINE;
      top->pending++;
      top->pending_count--;
    }
  }
}

static Standing standing_of(Judge *judge, const Value *value) {
  Standing standing = NOT_AFFINE;
  while (!look_up(judge, value, &standing))
    settle(judge);
  return standing;
}

static void verify_map_operands(Judge *judge, const Op *op, const OperandRule *rule,
                                AppliedMap applied) {
  bool lenient = rule->demand == NO_DIM_AS_SYMBOL;
  for (uint32_t i = lenient ? applied.map->dims : 0; i < affine_input_count(applied.map); i++) {
    uint32_t operand = applied.first + i;
    Standing standing = standing_of(judge, op_operand(op, operand));
    bool is_symbol = i >= applied.map->dims && rule->demand != DIMS_OR_SYMBOLS;
    if (is_symbol)
      REQUIRE(judge->ctx, op, standing == SYMBOL || (lenient && standing == NOT_AFFINE),
              "cannot use operand %u as a symbol: it may vary within the affine scope", operand);
    else
      REQUIRE(judge->ctx, op, standing != NOT_AFFINE,
              "cannot use operand %u as a dimension: it is no affine function of loop counters "
              "and symbols",
              operand);
  }
}

// The next op of the scope that has an OperandRule, or NULL.
static const Op *next_with_rule(Context *ctx, const Op *scope, const Op *op) {
  do {
    bool is_inner_scope = op != scope && op_has(op, OP_AFFINE_SCOPE);
    op = is_inner_scope ? walk_skip(ctx, scope, op) : walk_next(ctx, scope, op);
  } while (op && op->info->row->verify_symbols != affine_verify_scope);
  return op;
}

void affine_verify_scope(Context *ctx, const Op *op, SymbolTables *tables) {
  (void)tables;
  const Op *scope = op;
  while (!op_has(scope, OP_AFFINE_SCOPE) && op_parent(scope))
    scope = op_parent(scope);
  // The last op does the work for all. Together, these searches cross the scope once.
  if (next_with_rule(ctx, scope, op))
    return;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Judge judge = {.ctx = ctx};
  for (op = next_with_rule(ctx, scope, scope); op; op = next_with_rule(ctx, scope, op)) {
    const OperandRule *rule = op->info->row->details;
    AppliedMap maps[MAX_APPLIED_MAPS];
    uint32_t count = rule->list_maps(op, maps);
    for (uint32_t i = 0; i < count; i++)
      verify_map_operands(&judge, op, rule, maps[i]);
  }
  arena_rewind(&ctx->scratch, mark);
}
