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
} Contents;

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
static Op *find_or_add(Merger *merger, Op *op, const void *scope, Contents contents) {
  // An op such as linalg.index means something else in each payload.
  bool reads = contents.effects & EFFECT_READ;
  bool is_local = reads || (op->operand_count == 0 && !op_has(op, OP_CONSTANT) &&
                            op_has(op_parent(op), OP_STRUCTURED));
  Known key = {op, is_local ? op->block : scope, merger->writes, merger->ctx};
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

static void merge_in_region(Merger *merger, Region *region, const void *scope, Contents *contents);

static void merge_op(Merger *merger, Op *op, const void *scope, Contents *around) {
  guard_poll(&merger->ctx->guard);
  Contents contents = {0, 1};
  if (op_is_sealed(op))
    contents.effects = op_effects(merger->ctx, op);
  else
    for (uint32_t i = 0; i < op->region_count; i++)
      merge_in_region(merger, op->regions[i],
                      op_has(op, OP_ISOLATED | OP_UNKNOWN) ? op->regions[i] : scope, &contents);
  if (!(contents.effects & changes_memory) && op_is_unused(op)) {
    op_erase(op);
    return;
  }
  contents.effects |= op_own_effects(op);
  merger->writes += (contents.effects & changes_memory) != 0;
  around->effects |= contents.effects;
  Op *earlier = op->result_count && !(contents.effects & ~(Effects)EFFECT_READ)
                    ? find_or_add(merger, op, scope, contents)
                    : NULL;
  if (!earlier) {
    around->op_count += contents.op_count;
    return;
  }
  for (uint32_t i = 0; i < op->result_count; i++)
    value_replace_uses(&op->results[i], &earlier->results[i]);
  op_erase(op);
}

static void open_block(Merger *merger, Block *block, const void *scope, Contents *contents) {
  merger->is_open[block->id] = true;
  FOR_EACH_OP_SAFE (op, block)
    merge_op(merger, op, scope, contents);
}

static void merge_in_region(Merger *merger, Region *region, const void *scope, Contents *contents) {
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
    merge_in_region(&merger, root->regions[i], root->regions[i], &(Contents){0});
}

const Pass cse_pass = {
    .name = "cse",
    .summary = "Replace each op that repeats an earlier one",
    .run = run,
};
