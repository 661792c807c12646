// Which values an affine map may take. A symbol is fixed throughout its affine scope; a dimension
// may also follow the counters of affine loops. Both depend on how a value is computed, so a whole
// scope is checked at once, and each op in it is judged only once.
#include "core/dialects/affine/repair.h"

#include "core/buffers/emit.h"
#include "core/dialects/affine/affine.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"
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
  OpTraits scopes;     // An op with any of these counts as an affine scope.
  OpVec spoilers;      // The `dim` ops that were met and are no symbols.
  PtrMap judgements;   // By op.
  PtrMap cast_sources; // For the result of a memref.cast, the value where its chain starts.
  VEC(Judgement *) stack;
} Judge;

// An op with no row may be a scope, for all that we know.
enum { POSSIBLE_SCOPES = OP_AFFINE_SCOPE | OP_UNKNOWN };

static bool is_top_level(const Judge *judge, const Value *value) {
  const Op *owner = block_parent(value_block(value));
  return !owner || op_has(owner, judge->scopes);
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

// MLIR follows the sizes of these three ops alone.
static bool has_symbolic_sizes(const Op *op) {
  return op &&
         (op_is(op, "memref.alloc") || op_is(op, "memref.subview") || op_is(op, "memref.view"));
}

// What a `dim` op asks about, before any casts. NULL unless `dim` is a constant dimension of that.
static const Value *measured_value(Judge *judge, const Op *op, int64_t *dim) {
  const Value *source = before_casts(judge, op_operand(op, 0));
  return value_constant_int(op_operand(op, 1), dim) && *dim >= 0 && *dim < source->type->rank
             ? source
             : NULL;
}

static Judgement judge_dim(Judge *judge, Op *op) {
  if (is_top_level(judge, op_operand(op, 0)))
    return (Judgement){SYMBOL};
  int64_t dim = 0;
  const Value *source = measured_value(judge, op, &dim);
  if (!source || !has_symbolic_sizes(source->op)) {
    VEC_PUSH(&judge->ctx->scratch, &judge->spoilers, op);
    return (Judgement){NOT_AFFINE};
  }
  const Use *size = size_operand(source, dim);
  return (Judgement){SYMBOL, .pending = size, .pending_count = size != NULL};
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
  } else if (is_top_level(judge, value)) {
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

// An operand that breaks its op's rule.
typedef struct Breach {
  enum { NO_BREACH, NO_SYMBOL, NO_DIMENSION } kind;
  uint32_t operand;
} Breach;

// The first breach. It judges all operands nonetheless.
static Breach find_breach(Judge *judge, const Op *op) {
  const OperandRule *rule = op->info->row->details;
  bool lenient = rule->demand == NO_DIM_AS_SYMBOL;
  AppliedMap maps[MAX_APPLIED_MAPS];
  uint32_t count = rule->list_maps(op, maps);
  Breach breach = {NO_BREACH};
  for (const AppliedMap *applied = maps; applied != ITEMS_AFTER(maps, count); applied++)
    for (uint32_t i = lenient ? applied->map->dims : 0; i < affine_input_count(applied->map); i++) {
      Standing standing = standing_of(judge, op_operand(op, applied->first + i));
      bool is_symbol = i >= applied->map->dims && rule->demand != DIMS_OR_SYMBOLS;
      if (!breach.kind && (standing == NOT_AFFINE ? !lenient : is_symbol && standing != SYMBOL))
        breach = (Breach){is_symbol ? NO_SYMBOL : NO_DIMENSION, applied->first + i};
    }
  return breach;
}

static bool has_rule(const OpRow *row) {
  return row->verify_symbols == affine_verify_scope;
}

// The next op of the scope that has an OperandRule, or NULL.
static const Op *next_with_rule(Context *ctx, const Op *scope, const Op *op) {
  do {
    bool is_inner_scope = op != scope && op_has(op, OP_AFFINE_SCOPE);
    op = is_inner_scope ? walk_skip(ctx, scope, op) : walk_next(ctx, scope, op);
  } while (op && !has_rule(op->info->row));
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
  Judge judge = {ctx, POSSIBLE_SCOPES};
  for (op = next_with_rule(ctx, scope, scope); op; op = next_with_rule(ctx, scope, op)) {
    Breach breach = find_breach(&judge, op);
    REQUIRE(ctx, op, breach.kind != NO_SYMBOL,
            "cannot use operand %u as a symbol: it may vary within the affine scope",
            breach.operand);
    REQUIRE(ctx, op, breach.kind != NO_DIMENSION,
            "cannot use operand %u as a dimension: it is no affine function of loop counters and "
            "symbols",
            breach.operand);
  }
  arena_rewind(&ctx->scratch, mark);
}

// Repair

// The size that replaces a `dim` may come from another such `dim`, which then joins the list.
static void fold_spoilers(Judge *judge) {
  while (judge->spoilers.count) {
    Op *op = VEC_POP(&judge->spoilers);
    int64_t dim = 0;
    const Value *source = measured_value(judge, op, &dim);
    const Use *listed = source ? size_operand(source, dim) : NULL;
    if (listed ? listed->value == op->results : !source || source->type->shape[dim] == DYNAMIC)
      continue;
    Builder builder = builder_before(judge->ctx, op);
    Value *size = listed ? listed->value : emit_index(&builder, source->type->shape[dim]);
    value_replace_uses(op->results, size);
    op_erase(op);
    standing_of(judge, size);
  }
}

// Tells whether any op may be invalid. Folding is harmless, so no unknown op is trusted to be a
// scope here.
static bool fold_sizes(Context *ctx, Op *root) {
  Judge judge = {ctx, OP_AFFINE_SCOPE};
  bool any = false;
  WALK_OPS (op, ctx, root)
    any |= has_rule(op->info->row) && find_breach(&judge, op).kind;
  if (any)
    fold_spoilers(&judge);
  return any;
}

// A loop comes before the ops that its counter would spoil, so they go in the same walk.
static bool lower_invalid_ops(Context *ctx, Op *root) {
  Judge judge = {ctx, POSSIBLE_SCOPES};
  bool any = false;
  WALK_OPS (op, ctx, root)
    if (has_rule(op->info->row) && find_breach(&judge, op).kind) {
      op = affine_lower(ctx, op);
      any = true;
    }
  return any;
}

void affine_repair(Context *ctx, Op *root) {
  bool may_occur = false;
  for (size_t i = 0; i < affine_dialect.row_count; i++)
    may_occur |=
        has_rule(&affine_dialect.rows[i]) && op_may_occur(ctx, affine_dialect.rows[i].name);
  ArenaMark mark = arena_mark(&ctx->scratch);
  // Only the users of a lowered affine.apply are left for a second round, and none for a third.
  if (may_occur && fold_sizes(ctx, root))
    while (lower_invalid_ops(ctx, root))
      arena_rewind(&ctx->scratch, mark);
  arena_rewind(&ctx->scratch, mark);
}
