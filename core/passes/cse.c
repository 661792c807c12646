// Common subexpressions, in one walk down the dominator tree.
#include "core/ir/dominance.h"
#include "core/ir/effects.h"
#include "core/ir/equivalence.h"
#include "core/ir/walk.h"
#include "core/passes/pass.h"

// The latest op of its kind. It can stand in for another while its block is open.
typedef struct Known {
  Op *op;
  const void *scope; // Only ops of one scope are merged.
  uint64_t writes;   // How many had been met before it.
  Context *ctx;
} Known;

// Ops with regions that look alike from outside. Their regions are hashed only once there are two,
// which have one size, so no op is hashed for more than a logarithmic number of its ancestors.
typedef struct Lookalikes {
  Known *unhashed;
} Lookalikes;

typedef struct Merger {
  Context *ctx;
  HashSet known, lookalikes;
  bool *is_open; // By block: whether it dominates the walk's place.
  uint64_t writes;
} Merger;

typedef struct Contents {
  Effects effects;
  uint32_t op_count;
  bool may_ask_position; // As linalg.index does, which means something else in each payload.
} Contents;

// The regions whose edges an op is not merged across.
typedef struct Scope {
  const Region *of_all;
  const Region *of_positions; // For ops that may ask for the position.
} Scope;

static const Effects changes_memory = EFFECT_WRITE | EFFECT_FREE | EFFECT_UNKNOWN;

static bool is_same_kind(const void *item, const void *key) {
  const Known *a = item, *b = key;
  return a->scope == b->scope && ops_equivalent(a->ctx, a->op, b->op);
}

static bool hash_suffices(const void *item, const void *key) {
  (void)item, (void)key;
  return true;
}

static uint64_t hash_known(const Known *known) {
  return hash_pointer(op_hash(known->ctx, known->op), known->scope);
}

static Known *copy_known(const Known *known) {
  return arena_copy(&known->ctx->scratch, known, sizeof *known);
}

static bool has_lookalike(Merger *merger, const Known *key, uint32_t op_count) {
  Arena *scratch = &merger->ctx->scratch;
  uint64_t hash = hash_mix(hash_pointer(op_shallow_hash(key->op), key->scope), op_count);
  Lookalikes *group = hash_set_find(&merger->lookalikes, hash, hash_suffices, NULL);
  if (!group) {
    group = ARENA_NEW(scratch, Lookalikes);
    group->unhashed = copy_known(key);
    hash_set_add(scratch, &merger->lookalikes, hash, group);
    return false;
  }
  if (group->unhashed && group->unhashed->op->block)
    hash_set_add(scratch, &merger->known, hash_known(group->unhashed), group->unhashed);
  group->unhashed = NULL;
  return true;
}

// An earlier op with the same results. If there is none, later ops will find this one.
static Op *find_or_add(Merger *merger, Op *op, Scope scope, Contents contents) {
  bool reads = contents.effects & EFFECT_READ;
  const void *region = contents.may_ask_position ? scope.of_positions : scope.of_all;
  Known key = {op, reads ? op->block : region, merger->writes, merger->ctx};
  if (op->region_count && !has_lookalike(merger, &key, contents.op_count))
    return NULL;
  uint64_t hash = hash_known(&key);
  Known *known = hash_set_find(&merger->known, hash, is_same_kind, &key);
  if (!known)
    hash_set_add(&merger->ctx->scratch, &merger->known, hash, copy_known(&key));
  else if (merger->is_open[known->op->block->id] && (!reads || known->writes == merger->writes))
    return known->op;
  else
    *known = key;
  return NULL;
}

static void merge_in_region(Merger *merger, Region *region, Scope scope, Contents *contents);

static Scope scope_within(const Region *region, Scope around) {
  RegionFlow flow = region->op->info->row->flow;
  return (Scope){op_has(region->op, OP_ISOLATED | OP_UNKNOWN) ? region : around.of_all,
                 flow == FLOW_PAYLOAD || flow == FLOW_UNKNOWN ? region : around.of_positions};
}

static void merge_op(Merger *merger, Op *op, Scope scope, Contents *around) {
  guard_poll(&merger->ctx->guard);
  Contents contents = {0, 1, !op->operand_count && op->result_count && !op_has(op, OP_CONSTANT)};
  if (op_is_sealed(op))
    contents.effects = op_effects(merger->ctx, op);
  else
    for (uint32_t i = 0; i < op->region_count; i++)
      merge_in_region(merger, op->regions[i], scope_within(op->regions[i], scope), &contents);
  if (!(contents.effects & changes_memory) && op_is_unused(op)) {
    op_erase(op);
    return;
  }
  contents.effects |= op_own_effects(op);
  merger->writes += (contents.effects & changes_memory) != 0;
  around->effects |= contents.effects;
  around->may_ask_position |= contents.may_ask_position;
  Op *earlier = op->result_count && !(contents.effects & ~(Effects)EFFECT_READ)
                    ? find_or_add(merger, op, scope, contents)
                    : NULL;
  if (!earlier) {
    around->op_count += contents.op_count;
    return;
  }
  op_replace(op, earlier);
}

static void open_block(Merger *merger, Block *block, Scope scope, Contents *contents) {
  merger->is_open[block->id] = true;
  FOR_EACH_OP_SAFE (op, block)
    merge_op(merger, op, scope, contents);
}

static void merge_in_region(Merger *merger, Region *region, Scope scope, Contents *contents) {
  if (!region->first)
    return;
  if (region->first == region->last) {
    open_block(merger, region->first, scope, contents);
    merger->is_open[region->first->id] = false;
    return;
  }
  const FlowGraph *graph = flow_graph(merger->ctx, region);
  uint32_t count = graph->reachable_count;
  const FlowNode **preorder = ARENA_ARRAY(&merger->ctx->scratch, const FlowNode *, count);
  for (uint32_t i = 0; i < count; i++) {
    guard_poll(&merger->ctx->guard);
    preorder[graph->nodes[i]->tree_first] = graph->nodes[i];
  }
  for (uint32_t i = 0; i < count; i++) {
    open_block(merger, preorder[i]->block, scope, contents);
    for (const FlowNode *done = preorder[i]; done && done->tree_last == i; done = done->dominator)
      merger->is_open[done->block_id] = false;
  }
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  if (op_is_sealed(root))
    return;
  Merger merger = {ctx, .is_open = ARENA_ARRAY(&ctx->scratch, bool, ir_number(ctx, root).blocks)};
  for (uint32_t i = 0; i < root->region_count; i++)
    merge_in_region(&merger, root->regions[i], (Scope){root->regions[i], root->regions[i]},
                    &(Contents){0});
}

const Pass cse_pass = {
    .name = "cse",
    .summary = "Replace each op that repeats an earlier one",
    .run = run,
};
