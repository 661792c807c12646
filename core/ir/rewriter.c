#include "core/ir/rewriter.h"

#include "core/ir/effects.h"
#include "core/ir/equivalence.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/verify_signature.h"
#include "core/ir/walk.h"

// Kept in an op's `id`. Its `last_id` counts its visits.
enum { UNSEEN, IDLE, QUEUED, SETTLED };

// A visit takes time in the op's width, and each operand or result can cause one. So wide ops wait
// until all others are done, and get only so many visits.
enum { WIDE = 32, MAX_WIDE_VISITS = 16 };

static void enqueue(Rewriter *rewriter, Op *op) {
  if (!op || !op->block || op == rewriter->root || op->id >= QUEUED)
    return;
  bool is_wide = (uint64_t)op->operand_count + op->result_count + op->region_count > WIDE;
  if (is_wide && op->last_id++ >= MAX_WIDE_VISITS)
    return;
  op->id = QUEUED;
  OpQueue *queue = is_wide ? &rewriter->wide : &rewriter->narrow;
  VEC_PUSH(&rewriter->ctx->scratch, &queue->ops, op);
}

static Op *dequeue(Rewriter *rewriter) {
  OpQueue *queue = rewriter->narrow.ops.count ? &rewriter->narrow : &rewriter->wide;
  if (!queue->ops.count)
    return NULL;
  Op *op = queue->ops.items[queue->next++];
  if (queue->next == queue->ops.count)
    queue->next = queue->ops.count = 0;
  return op;
}

// A root that is not isolated may use values from around it, which are not ours to change.
static bool is_ours(const Rewriter *rewriter, const Op *op) {
  const Op *root = rewriter->root, *outer = op_has(root, OP_ISOLATED) ? root : op;
  while (outer && outer != root)
    outer = op_parent(outer);
  return outer != NULL;
}

static void enqueue_definition(Rewriter *rewriter, const Value *value) {
  if (is_ours(rewriter, value->op))
    enqueue(rewriter, value->op);
}

static void enqueue_users(Rewriter *rewriter, const Value *value) {
  FOR_EACH_USE (use, value) {
    enqueue(rewriter, use->op);
    if (op_has(use->op, OP_RETURN_LIKE))
      enqueue(rewriter, op_parent(use->op));
  }
}

// Changes

Builder rewrite_builder(Rewriter *rewriter, Op *op) {
  Builder builder =
      builder_before(rewriter->ctx, op_has(op, OP_IN_TERMINATOR) ? op_parent(op) : op);
  builder.loc = op->loc;
  return builder;
}

bool rewrite_uses(Rewriter *rewriter, Value *from, Value *to) {
  if (from == to || !from->uses)
    return false;
  enqueue_users(rewriter, from);
  value_replace_uses(from, to);
  enqueue_definition(rewriter, from);
  enqueue_definition(rewriter, to);
  return true;
}

// Detaches all that is in the op too, so that stale pointers to it can be told.
bool rewrite_erase(Rewriter *rewriter, Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++)
    for (Block *block; (block = op_body(op, i)); block_detach(block))
      while (block->last)
        rewrite_erase(rewriter, block->last);
  for (uint32_t i = 0; i < op->operand_count; i++)
    enqueue_definition(rewriter, op_operand(op, i));
  op_erase(op);
  return true;
}

bool rewrite_replace(Rewriter *rewriter, Op *op, Value *value) {
  rewrite_uses(rewriter, op->results, value);
  return rewrite_erase(rewriter, op);
}

bool rewrite_inline(Rewriter *rewriter, Op *op, Block *block) {
  while (block->first != block->last)
    op_move(op->block, op, block->first);
  uint32_t first = op_marked_operands(block->last, MARK_YIELD).first;
  for (uint32_t i = 0; i < op->result_count; i++)
    rewrite_uses(rewriter, &op->results[i], op_operand(block->last, first + i));
  return rewrite_erase(rewriter, op);
}

bool cast_is_legal(Context *ctx, const Type *from, const Type *to) {
  if (type_is_memref(from))
    return from == to || memref_cast_is_legal(ctx, from, to);
  return from->element == to->element && from->encoding == to->encoding &&
         type_compatible_shape(from, to);
}

Value *build_cast(Builder *builder, Value *value, const Type *type) {
  const char *name = type_is_memref(type) ? "memref.cast" : "tensor.cast";
  return value->type == type ? value : build_op(builder, name, &value, 1, type)->results;
}

// Trials

Trial rewrite_begin(Rewriter *rewriter, Op *op) {
  return (Trial){op, op->properties, op_operand_values(rewriter->ctx, op),
                 op_result_types(rewriter->ctx, op)};
}

typedef struct Check {
  Context *ctx;
  const Op *op;
} Check;

static void check_op(void *data) {
  const Check *check = data;
  verify_form(check->ctx, check->op);
}

static bool passes_checks(Context *ctx, const Op *op) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  StopReason reason = report_diverted(ctx, check_op, NULL, &(Check){ctx, op});
  if (reason != STOP_NONE && reason != STOP_ERROR)
    guard_stop(&ctx->guard, reason);
  arena_rewind(&ctx->scratch, mark);
  return reason == STOP_NONE;
}

static void cast_for_users(Rewriter *rewriter, Value *result, const Type *type) {
  enqueue_users(rewriter, result);
  if (result->type == type || !result->uses)
    return;
  Builder builder = builder_after(rewriter->ctx, result->op);
  Value *cast = build_cast(&builder, result, type);
  value_replace_uses(result, cast);
  use_set(cast->op->operands, result);
  enqueue(rewriter, cast->op);
}

bool rewrite_commit(Rewriter *rewriter, const Trial *trial) {
  Context *ctx = rewriter->ctx;
  Op *op = trial->op;
  bool valid = true;
  for (uint32_t i = 0; valid && i < op->result_count; i++)
    valid =
        op->results[i].type == trial->results.items[i] ||
        (op->results[i].type && cast_is_legal(ctx, op->results[i].type, trial->results.items[i]));
  if (!valid || !passes_checks(ctx, op)) {
    op->properties = trial->properties;
    op_set_operands(ctx, op, trial->operands.items, trial->operands.count);
    for (uint32_t i = 0; i < op->result_count; i++)
      op->results[i].type = trial->results.items[i];
    return false;
  }
  for (uint32_t i = 0; i < trial->operands.count; i++)
    enqueue_definition(rewriter, trial->operands.items[i]);
  for (uint32_t i = 0; i < op->result_count; i++)
    cast_for_users(rewriter, &op->results[i], trial->results.items[i]);
  return true;
}

// Constants

typedef struct Constant {
  const Op *op;
  const Region *home;
} Constant;

static bool is_same_constant(const void *item, const void *key) {
  const Constant *a = item, *b = key;
  return a->home == b->home && ops_have_same_form(a->op, b->op);
}

// Moves it to the start of the nearest region that may be isolated, after the constants before it.
static void gather_constant(Rewriter *rewriter, Op *op) {
  Arena *scratch = &rewriter->ctx->scratch;
  Region *home = op->block->region;
  while (home->op != rewriter->root && !op_has(home->op, OP_ISOLATED | OP_UNKNOWN))
    home = home->op->block->region;
  Constant key = {op, home};
  uint64_t hash = hash_pointer(op_shallow_hash(op), home);
  const Constant *known = hash_set_find(&rewriter->constants, hash, is_same_constant, &key);
  op->id = SETTLED;
  if (known) {
    rewrite_replace(rewriter, op, known->op->results);
    return;
  }
  hash_set_add(scratch, &rewriter->constants, hash, arena_copy(scratch, &key, sizeof key));
  void **slot = ptr_map_slot(scratch, &rewriter->last_constants, home);
  const Op *last = *slot;
  op_move(home->first, last ? last->next : home->first->first, op);
  *slot = op;
}

// The worklist

// Only a graph region can, and folding a cycle of values would never end. Needs ir_number.
static bool uses_value_early(const Block *block) {
  FOR_EACH_OP (op, block)
    for (uint32_t i = 0; i < op->result_count; i++)
      FOR_EACH_USE (use, &op->results[i])
        if (use->op->id <= op->last_id)
          return true;
  return false;
}

static void seed(Rewriter *rewriter, Op *parent, bool settled) {
  settled = (settled && !op_has(parent, OP_ISOLATED)) || op_is_sealed(parent);
  for (uint32_t i = 0; i < parent->region_count; i++) {
    const Region *region = parent->regions[i];
    bool is_graph = region->first && region->first == region->last &&
                    op_has(parent, OP_GRAPH_REGIONS | OP_UNKNOWN);
    bool left_alone = settled || (is_graph && uses_value_early(region->first));
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block) {
        guard_poll(&rewriter->ctx->guard);
        op->id = left_alone ? SETTLED : IDLE;
        op->last_id = 0;
        enqueue(rewriter, op);
        seed(rewriter, op, left_alone);
      }
  }
}

static void visit(Rewriter *rewriter, Op *op, uint64_t *budget) {
  op->id = IDLE;
  if (op->region_count == 0 && op_is_unused(op)) {
    rewrite_erase(rewriter, op);
    return;
  }
  if (op_has(op, OP_CONSTANT)) {
    gather_constant(rewriter, op);
    return;
  }
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (op_operand(op, i)->op && op_operand(op, i)->op->id == UNSEEN)
      enqueue_definition(rewriter, op_operand(op, i));
  if (*budget && op->info->row->simplify && op->info->row->simplify(rewriter, op)) {
    --*budget;
    enqueue(rewriter, op);
  }
}

void rewrite_all(Context *ctx, Op *root, uint64_t *budget) {
  Rewriter rewriter = {ctx, .root = root};
  ir_number(ctx, root);
  seed(&rewriter, root, false);
  for (Op *op; (op = dequeue(&rewriter));) {
    guard_poll(&ctx->guard);
    if (op->block && op->id != SETTLED)
      visit(&rewriter, op, budget);
  }
}
