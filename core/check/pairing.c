#include "core/check/pairing.h"

#include "core/ir/symbols.h"

enum { MOST_PLACINGS = 12, MOST_STEPS = 1 << 14, MOST_RENAMED = 64 };

typedef struct Search {
  Context *ctx;
  Pair *pair;
  const Type *before, *after;
  IndexVec out_parameters;
  ResultPlace *places;
  uint32_t steps;
} Search;

// Whether a value of one type could have become one of the other.
static bool corresponds(const Type *a, const Type *b) {
  if (!type_is_shaped(a) || !type_is_shaped(b))
    return a == b;
  return a->element == b->element && (a->kind == TYPE_VECTOR) == (b->kind == TYPE_VECTOR) &&
         type_compatible_shape(a, b);
}

// Results keep their order, and so do out-parameters. Any other result was dropped for being an
// argument.
static void place_from(Search *search, uint32_t next, uint32_t results, uint32_t outs) {
  Types wanted = search->before->results, given = search->after->results;
  uint32_t left = given.count - results + search->out_parameters.count - outs;
  Pair *pair = search->pair;
  if (left > wanted.count - next)
    return;
  if (pair->placings.count == MOST_PLACINGS || ++search->steps > MOST_STEPS) {
    pair->has_more_placings = true;
    return;
  }
  Arena *arena = &search->ctx->arena;
  if (next == wanted.count) {
    VEC_PUSH(arena, &pair->placings,
             arena_copy(arena, search->places, (next + 1) * sizeof *search->places));
    return;
  }
  const Type *type = wanted.items[next];
  if (outs < search->out_parameters.count) {
    search->places[next] = (ResultPlace){IN_OUT_PARAMETER, search->out_parameters.items[outs]};
    const Type *parameter = search->after->inputs.items[search->places[next].index];
    if (type_is_memref(parameter) && corresponds(type, parameter))
      place_from(search, next + 1, results, outs + 1);
  }
  search->places[next] = (ResultPlace){IN_RESULT, results};
  if (results < given.count && corresponds(type, given.items[results]))
    place_from(search, next + 1, results + 1, outs);
  for (uint32_t i = 0;
       i < search->before->inputs.count && left < wanted.count - next && !pair->has_more_placings;
       i++) {
    search->places[next] = (ResultPlace){IN_ARGUMENT, i};
    if (type_is_memref(search->after->inputs.items[i]) &&
        corresponds(type, search->after->inputs.items[i]))
      place_from(search, next + 1, results, outs);
  }
}

static bool is_entry(const Op *op) {
  return op && op_has(op, OP_FUNCTION) && op_body(op, 0) && symbol_is_public(op);
}

static bool try_pairing(Context *ctx, Pair *pair, Op *after) {
  Search search = {ctx, pair, function_type(pair->before), function_type(after)};
  Types inputs = search.after->inputs;
  for (uint32_t i = 0; i < search.before->inputs.count; i++)
    if (i == inputs.count || !corresponds(search.before->inputs.items[i], inputs.items[i]))
      return false;
  for (uint32_t i = search.before->inputs.count; i < inputs.count; i++)
    if (!is_workspace(after, i))
      VEC_PUSH(&ctx->arena, &search.out_parameters, i);
  search.places = ARENA_ARRAY(&ctx->arena, ResultPlace, search.before->results.count + 1);
  pair->has_more_placings = false;
  if (search.before->results.count <= MOST_STEPS / 4) // The search recurses for each.
    place_from(&search, 0, 0, 0);
  pair->after = pair->placings.count ? after : NULL;
  return pair->after != NULL;
}

static bool is_shaped_global(const Op *op) {
  if (!op || !(op_is(op, "memref.global") || op_is(op, "ml_program.global")))
    return false;
  const Type *type = op_property(op, "type")->type;
  return type_is_shaped(type) && type_has_static_shape(type);
}

static bool is_mutable_global(const Op *op) {
  return is_shaped_global(op) &&
         (op_is(op, "memref.global") ? !op_property(op, "constant")
                                     : op_property(op, "is_mutable") != NULL);
}

static Op *namesake(SymbolTables *tables, Op *table, const Op *symbol) {
  return table && symbol_name(symbol) ? symbol_find(tables, table, symbol_name(symbol)->text)
                                      : NULL;
}

// A function with a new name stands for one that has gone if it alone has a signature that fits.
static void pair_renamed(Context *ctx, Pair *pair, const OpVec *renamed) {
  Pair found = *pair;
  for (uint32_t i = 0; i < renamed->count && renamed->count <= MOST_RENAMED; i++) {
    Pair tried = *pair;
    if (!try_pairing(ctx, &tried, renamed->items[i]))
      continue;
    if (found.after)
      return;
    found = tried;
  }
  *pair = found;
}

static Op *first_in(const Op *table) {
  return table && table->region_count && op_body(table, 0) ? op_body(table, 0)->first : NULL;
}

// Modules with no name correspond by their order. `after` may be NULL.
static void pair_in(SymbolTables *tables, Op *before, Op *after, PairVec *pairs) {
  Context *ctx = tables->ctx;
  Pair common = {0};
  OpVec renamed = {0}, unnamed = {0};
  for (Op *op = first_in(after); op; op = op->next) {
    guard_poll(&ctx->guard);
    Op *original = namesake(tables, before, op);
    if (is_entry(op) && !original)
      VEC_PUSH(&ctx->arena, &renamed, op);
    if (op_has(op, OP_SYMBOL_TABLE) && !symbol_name(op))
      VEC_PUSH(&ctx->arena, &unnamed, op);
    if (is_shaped_global(op) && is_mutable_global(original)) {
      VEC_PUSH(&ctx->arena, &common.globals_before, original);
      VEC_PUSH(&ctx->arena, &common.globals_after, op);
    }
  }
  uint32_t next_unnamed = 0;
  for (Op *op = first_in(before); op; op = op->next) {
    guard_poll(&ctx->guard);
    Op *other = namesake(tables, after, op);
    if (op_has(op, OP_SYMBOL_TABLE)) {
      if (!symbol_name(op) && next_unnamed < unnamed.count)
        other = unnamed.items[next_unnamed++];
      pair_in(tables, op, other && op_has(other, OP_SYMBOL_TABLE) ? other : NULL, pairs);
    } else if (is_entry(op)) {
      Pair pair = common;
      pair.before = op;
      if (!other)
        pair_renamed(ctx, &pair, &renamed);
      else if (op_has(other, OP_FUNCTION) && op_body(other, 0))
        try_pairing(ctx, &pair, other);
      VEC_PUSH(&ctx->arena, pairs, pair);
    }
  }
}

PairVec pair_functions(Context *ctx, Op *before, Op *after) {
  PairVec pairs = {0};
  pair_in(&(SymbolTables){ctx, &ctx->arena}, before, after, &pairs);
  return pairs;
}
