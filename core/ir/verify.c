// The verifier's walk: it checks how ops connect, and calls every other check in order.
#include "core/ir/verify.h"

#include "core/ir/dominance.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/stand_in.h"
#include "core/ir/symbols.h"
#include "core/ir/verify_signature.h"
#include "core/ir/walk.h"

// The walk's place in one region. The chain is no longer than the nesting limit.
typedef struct Scope {
  const struct Scope *outer;
  const Region *region;
  const Op *op;           // The op being checked, or its ancestor in this region.
  const FlowGraph *graph; // NULL if the region has one block, or edges that are not known.
  const FlowNode *node;   // Of the op's block.
  bool ordered;           // Definitions must precede their uses.
} Scope;

typedef struct SymbolUser {
  const Op *op;
  const Op *unit;
} SymbolUser;

// Each op directly in a symbol table is a unit, which gets its own error.
typedef struct Verifier {
  Context *ctx;
  const Op *unit;
  VEC(SymbolUser) symbol_users;
  SymbolTables tables;

  // For recovery: what later checks must not rely on.
  PtrMap unsound_units;
  StrMap unsound_symbols;
} Verifier;

// The arguments of a call through guard_try.
typedef struct Attempt {
  Verifier *verifier;
  const Scope *scope;
  const Op *op;
  const Region *region;
} Attempt;

static _Noreturn void fail_use(Context *ctx, const Op *op, uint32_t operand, const char *fault) {
  Diagnostic *error = report_new(ctx, SEVERITY_ERROR, DIAG_INVALID_IR, op->loc,
                                 "'%s' op operand #%u %s", op->info->name.data, operand, fault);
  report_note(ctx, error, value_loc(op_operand(op, operand)), "the operand is defined here");
  report_fail(ctx, error);
}

// `scope` is that of the region in which `block` defines the value.
static bool dominates(const Scope *scope, const Block *block, const Value *value) {
  if (block != scope->op->block)
    return !scope->graph || flow_dominates(flow_node(scope->graph, block), scope->node);
  return !value->op || value->op->id < scope->op->id || !scope->ordered;
}

static void check_operand(Context *ctx, const Scope *innermost, uint32_t operand) {
  const Op *op = innermost->op;
  const Value *value = op_operand(op, operand);
  if (value && op_is_stand_in(value->op))
    return;
  const Block *block = !value ? NULL : value->op ? value->op->block : value_block(value);
  REQUIRE(ctx, op, block && block->region, "operand #%u has no definition", operand);

  const Scope *scope = innermost;
  for (; scope->region != block->region; scope = scope->outer) {
    if (op_has(scope->region->op, OP_ISOLATED))
      fail_use(ctx, op, operand,
               str_format(&ctx->scratch, "is not defined in a region around it, up to '%s'",
                          scope->region->op->info->name.data)
                   .data);
    if (!scope->outer) {
      // A root that has a parent may use values from around it.
      if (scope->region->op->block)
        return;
      fail_use(ctx, op, operand, "is not defined in a region around it");
    }
  }
  // A block that never runs may use its own region's values in any order. MLIR also lets it use
  // later values from outside, but then an op that does run could capture its own result.
  bool exempt = scope == innermost && scope->node && !scope->node->reachable;
  if (!exempt && !dominates(scope, block, value))
    fail_use(ctx, op, operand, "is used where its definition does not dominate");
}

static void check_successor_arguments(Context *ctx, const Op *op, uint32_t successor) {
  const OpRow *row = op->info->row;
  const Block *target = op->successors[successor];
  Span span = row->successor_operands ? row->successor_operands(op, successor) : (Span){0};
  REQUIRE(ctx, op, span.count == target->arguments.count,
          "passes %u values to successor #%u, which takes %u", span.count, successor,
          target->arguments.count);
  for (uint32_t i = 0; i < span.count; i++) {
    const Type *type = op_operand_type(op, span.first + i);
    const Type *wanted = block_argument(target, i)->type;
    REQUIRE(ctx, op, type == wanted, "passes '%s' as argument #%u of successor #%u, which is '%s'",
            type_text(ctx, type), i, successor, type_text(ctx, wanted));
  }
}

// The flow graph relies on this.
static void check_edges(Context *ctx, const Region *region) {
  FOR_EACH_BLOCK (block, region) {
    guard_poll(&ctx->guard);
    const Op *op = block->last;
    for (uint32_t i = 0; op && i < op->successor_count; i++) {
      REQUIRE(ctx, op, op->successors[i]->region == region, "successor #%u is in another region",
              i);
      REQUIRE(ctx, op, op->successors[i] != region->first,
              "successor #%u is the entry block, which can have no predecessors", i);
    }
  }
}

static void check_alone(Context *ctx, const Op *op) {
  const OpRow *row = op->info->row;
  bool known = !op_has(op, OP_UNKNOWN);
  if (known)
    verify_signature(ctx, op);
  verify_traits(ctx, op);
  if (row->verify)
    row->verify(ctx, op);
  for (uint32_t i = 0; known && i < op->successor_count; i++)
    check_successor_arguments(ctx, op, i);
}

static void check_with_temporaries(Context *ctx, void (*check)(Context *, const Op *),
                                   const Op *op) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  check(ctx, op);
  if (ctx->scratch.next != mark.next || ctx->scratch.chunks != mark.chunks)
    arena_rewind(&ctx->scratch, mark);
}

static void check_region(Verifier *verifier, const Scope *outer, const Region *region);

// `scope` is NULL for the root, and otherwise stands at `op`.
static void check_op(Verifier *verifier, const Scope *scope, const Op *op) {
  Context *ctx = verifier->ctx;
  const OpRow *row = op->info->row;
  guard_poll(&ctx->guard);
  for (uint32_t i = 0; scope && i < op->operand_count; i++)
    check_operand(ctx, scope, i);
  check_with_temporaries(ctx, check_alone, op);
  if (row->verify_symbols)
    VEC_PUSH(&ctx->scratch, &verifier->symbol_users, (SymbolUser){op, verifier->unit});
  for (uint32_t i = 0; i < op->region_count; i++)
    check_region(verifier, scope, op->regions[i]);
  if (row->verify_regions)
    check_with_temporaries(ctx, row->verify_regions, op);
}

static void check_unit(void *data) {
  const Attempt *attempt = data;
  attempt->verifier->unit = attempt->op;
  check_op(attempt->verifier, attempt->scope, attempt->op);
}

static void check_region(Verifier *verifier, const Scope *outer, const Region *region) {
  Context *ctx = verifier->ctx;
  check_edges(ctx, region);
  Scope scope = {.outer = outer, .region = region};
  if (region->first != region->last)
    scope.graph = flow_graph(ctx, region);
  scope.ordered = scope.graph || !op_has(region->op, OP_GRAPH_REGIONS | OP_UNKNOWN);

  bool holds_units = op_has(region->op, OP_SYMBOL_TABLE);
  const Op *unit = verifier->unit;
  bool valid = true;
  FOR_EACH_BLOCK (block, region) {
    scope.node = scope.graph ? flow_node(scope.graph, block) : NULL;
    FOR_EACH_OP (op, block) {
      scope.op = op;
      if (holds_units)
        valid &= guard_try(&ctx->guard, check_unit, &(Attempt){verifier, &scope, op});
      else
        check_op(verifier, &scope, op);
    }
  }
  verifier->unit = unit;
  if (!valid)
    guard_stop(&ctx->guard, STOP_ERROR);
}

static void check_symbol_user(void *data) {
  const Attempt *attempt = data;
  Verifier *verifier = attempt->verifier;
  attempt->op->info->row->verify_symbols(verifier->ctx, attempt->op, &verifier->tables);
}

static void check_symbol_users(Verifier *verifier) {
  Guard *guard = &verifier->ctx->guard;
  const Op *faulty_unit = NULL;
  for (uint32_t i = 0; i < verifier->symbol_users.count; i++) {
    SymbolUser user = verifier->symbol_users.items[i];
    guard_poll(guard);
    if (user.unit != faulty_unit &&
        !guard_try(guard, check_symbol_user, &(Attempt){verifier, NULL, user.op}))
      faulty_unit = user.unit;
  }
  if (faulty_unit)
    guard_stop(guard, STOP_ERROR);
}

// Recovery: the same checks, each left out where one that it relies on has not passed.

static void try_operands(void *data) {
  const Attempt *attempt = data;
  for (uint32_t i = 0; attempt->scope && i < attempt->op->operand_count; i++)
    check_operand(attempt->verifier->ctx, attempt->scope, i);
}

static void try_alone(void *data) {
  const Attempt *attempt = data;
  check_with_temporaries(attempt->verifier->ctx, check_alone, attempt->op);
}

static void try_regions(void *data) {
  const Attempt *attempt = data;
  const Op *op = attempt->op;
  check_with_temporaries(attempt->verifier->ctx, op->info->row->verify_regions, op);
}

static void try_edges(void *data) {
  const Attempt *attempt = data;
  check_edges(attempt->verifier->ctx, attempt->region);
}

static bool has_known_edges(Verifier *verifier, const Region *region) {
  FOR_EACH_BLOCK (block, region)
    if (!block->last || op_is_incomplete(block->last))
      return false;
  return guard_try(&verifier->ctx->guard, try_edges, &(Attempt){verifier, .region = region});
}

// An op with no operands in a payload may ask for the loops around it.
static bool may_rely_on_parent(const Op *op) {
  return op->info->row->parents || op_has(op, OP_TERMINATOR | OP_RETURN_LIKE | OP_IN_TERMINATOR) ||
         (op->operand_count == 0 && op_has(op_parent(op), OP_STRUCTURED));
}

static bool survey_op(Verifier *verifier, const Scope *scope, const Op *op, bool parent_is_sound);

static bool survey_region(Verifier *verifier, const Scope *outer, const Region *region,
                          bool parent_is_sound) {
  Scope scope = {.outer = outer, .region = region};
  if (has_known_edges(verifier, region) && region->first != region->last)
    scope.graph = flow_graph(verifier->ctx, region);
  scope.ordered = scope.graph || !op_has(region->op, OP_GRAPH_REGIONS | OP_UNKNOWN);
  const Op *unit = verifier->unit;
  bool sound = true;
  FOR_EACH_BLOCK (block, region) {
    scope.node = scope.graph ? flow_node(scope.graph, block) : NULL;
    FOR_EACH_OP (op, block) {
      scope.op = op;
      verifier->unit = op_has(region->op, OP_SYMBOL_TABLE) ? op : unit;
      sound &= survey_op(verifier, &scope, op, parent_is_sound);
    }
  }
  verifier->unit = unit;
  return sound;
}

static bool survey_op(Verifier *verifier, const Scope *scope, const Op *op, bool parent_is_sound) {
  Context *ctx = verifier->ctx;
  const OpRow *row = op->info->row;
  Attempt attempt = {verifier, scope, op};
  guard_poll(&ctx->guard);
  bool connected = guard_try(&ctx->guard, try_operands, &attempt);
  for (uint32_t i = 0; i < op->operand_count; i++)
    connected &= !op_is_stand_in(op_operand(op, i)->op);
  bool sound_alone = (parent_is_sound || !may_rely_on_parent(op)) && !op_is_incomplete(op) &&
                     guard_try(&ctx->guard, try_alone, &attempt);
  if (sound_alone && row->verify_symbols)
    VEC_PUSH(&ctx->scratch, &verifier->symbol_users, (SymbolUser){op, verifier->unit});
  if (!sound_alone && symbol_name(op))
    *str_map_slot(&ctx->scratch, &verifier->unsound_symbols, symbol_name(op)->text) = verifier;
  bool sound = sound_alone;
  for (uint32_t i = 0; i < op->region_count; i++)
    sound &= survey_region(verifier, scope, op->regions[i], sound_alone);
  if (sound && row->verify_regions)
    sound = guard_try(&ctx->guard, try_regions, &attempt);
  if (!sound || !connected)
    *ptr_map_slot(&ctx->scratch, &verifier->unsound_units, verifier->unit) = verifier;
  return sound;
}

// A user that names no symbol looks at the ops around it instead.
static bool can_check_user(const Verifier *verifier, SymbolUser user) {
  const Attr *properties = user.op->properties;
  bool names_symbol = false;
  for (uint32_t i = 0; attr_is(properties, ATTR_DICT) && i < properties->count; i++) {
    const Attr *value = properties->entries[i].value;
    if (value->kind != ATTR_SYMBOL)
      continue;
    names_symbol = true;
    for (uint32_t j = 0; j <= value->count; j++)
      if (str_map_get(&verifier->unsound_symbols, (j ? value->items[j - 1] : value)->text))
        return false;
  }
  if (names_symbol)
    return !op_is_stand_in(user.unit);
  return op_has(user.unit, OP_ISOLATED) ? !ptr_map_get(&verifier->unsound_units, user.unit)
                                        : verifier->unsound_units.count == 0;
}

static void survey(Verifier *verifier, const Op *root) {
  Context *ctx = verifier->ctx;
  unsigned earlier_errors = ctx->error_count;
  survey_op(verifier, NULL, root, true);
  for (uint32_t i = 0; i < verifier->symbol_users.count; i++) {
    SymbolUser user = verifier->symbol_users.items[i];
    guard_poll(&ctx->guard);
    if (can_check_user(verifier, user))
      guard_try(&ctx->guard, check_symbol_user, &(Attempt){verifier, NULL, user.op});
  }
  if (ctx->error_count > earlier_errors)
    guard_stop(&ctx->guard, STOP_ERROR);
}

void verify(Context *ctx, Op *root) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  ir_number(ctx, root);
  Verifier verifier = {.ctx = ctx, .unit = root, .tables = {.ctx = ctx}};
  if (ctx->recovers) {
    survey(&verifier, root);
  } else {
    check_op(&verifier, NULL, root);
    check_symbol_users(&verifier);
  }
  arena_rewind(&ctx->scratch, mark);
}
