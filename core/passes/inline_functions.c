// inline-private-functions. See docs/passes/inline-private-functions.md.
//
// Callees are judged first, by the size that each would have with its own calls inlined. Callers
// are then rewritten before their callees, so an op is cloned once for each place where it ends up.
#include "core/analysis/summaries.h"
#include "core/ir/build.h"
#include "core/ir/call_graph.h"
#include "core/ir/cause.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"
#include "core/passes/pass.h"

typedef struct Options {
  int64_t max_ops;
} Options;

typedef struct Callee {
  uint64_t calls;
  uint64_t size;
  unsigned depth; // Of the regions in its body.
  bool is_inlined;
  bool keeps_a_call; // One that cannot be inlined, in code that stays.
} Callee;

typedef struct Inliner {
  Context *ctx;
  SymbolTables symbols;
  PtrMap callees;      // By function.
  PtrMap replacements; // For each result of an inlined call, the value that the callee returns.
} Inliner;

static Callee *facts_of(Inliner *inliner, const Op *function) {
  Arena *arena = &inliner->ctx->scratch;
  void **slot = ptr_map_slot(arena, &inliner->callees, function);
  return *slot = *slot ? *slot : ARENA_NEW(arena, Callee);
}

// Any attribute, such as a target or a calling convention, may be a reason for the function.
static bool may_be_inlined(const Op *function) {
  const Block *body = op_body(function, 0);
  return op_is(function, "func.func") && body && !body->next &&
         op_has(body->last, OP_RETURN_LIKE) && !symbol_is_public(function) &&
         !function->attributes && !op_property(function, "no_inline") &&
         !op_property(function, "arg_attrs") && !op_property(function, "res_attrs");
}

static bool uses_stack(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op_result_marks(op, i) & MARK_STACK)
      return true;
  return false;
}

// In a caller's loop or branch, the bounds of an affine loop may no longer be symbols. Any other
// affine op is then repaired, but one that reduces in parallel would fail the job.
static bool needs_its_affine_scope(const Op *op) {
  return op->result_count && op_is(op, "affine.parallel");
}

static unsigned depth_in(const Op *op, const Op *function) {
  unsigned depth = 0;
  for (; op != function; op = op_parent(op))
    depth++;
  return depth;
}

// A stack buffer would outlive the call, and an unknown op may count on the function around it. A
// manual allocation is freed only as long as it is a result.
static void judge(Inliner *inliner, Op *function, bool is_recursive, uint64_t max_ops) {
  bool is_plain = !is_recursive && may_be_inlined(function);
  Callee *facts = facts_of(inliner, function);
  uint64_t size = 0;
  bool returns_buffers = is_plain && type_returns_buffers(function_type(function));
  WALK_OPS (op, inliner->ctx, function) {
    const Callee *callee =
        op_has(op, OP_CALL) ? facts_of(inliner, call_callee(&inliner->symbols, op)) : NULL;
    size += 1 + (callee && callee->is_inlined ? callee->size : 0);
    is_plain &= !uses_stack(op) && !op_has(op, OP_UNKNOWN) && !needs_its_affine_scope(op) &&
                !(returns_buffers && op_attribute(op, MANUAL_ATTRIBUTE));
    unsigned depth = op->region_count ? depth_in(op, function) : 0;
    facts->depth = depth > facts->depth ? depth : facts->depth;
  }
  facts->size = size < UINT32_MAX ? size : UINT32_MAX;
  facts->is_inlined = is_plain && (facts->calls == 1 || size <= max_ops);
}

static void copy_causes(Context *ctx, Op *original, Op *clone) {
  for (Op *from = original, *to = clone; ctx->causes && from;
       from = walk_next(ctx, original, from), to = walk_next(ctx, clone, to))
    cause_set(ctx, to, cause_of(ctx, from));
}

// The value that takes the place of `value` once the inlined calls are gone.
static Value *replacement_of(Inliner *inliner, Value *value) {
  Value *last = value;
  for (Value *next; (next = ptr_map_get(&inliner->replacements, last));)
    last = next;
  while (value != last) {
    void **slot = ptr_map_slot(&inliner->ctx->scratch, &inliner->replacements, value);
    value = *slot;
    *slot = last;
  }
  return last;
}

// Puts the callee's body after the call. The uses of the call's results move later, and only once:
// in a chain of calls that hand a value on, they would otherwise move at each link.
static void inline_call(Inliner *inliner, Op *call, const Op *callee) {
  Context *ctx = inliner->ctx;
  Value **returned = ARENA_ARRAY(&ctx->scratch, Value *, call->result_count);
  ArenaMark mark = arena_mark(&ctx->scratch);
  const Block *body = op_body(callee, 0);
  Op *next = call->next;
  PtrMap mapping = {0};
  for (uint32_t i = 0; i < call->operand_count; i++)
    *ptr_map_slot(&ctx->scratch, &mapping, block_argument(body, i)) = op_operand(call, i);
  for (Op *op = body->first; op != body->last; op = op->next) {
    Op *clone = op_clone(ctx, op, &mapping);
    op_insert(call->block, next, clone);
    copy_causes(ctx, op, clone);
  }
  for (uint32_t i = 0; i < call->result_count; i++)
    returned[i] = ptr_map_get(&mapping, op_operand(body->last, i));
  arena_rewind(&ctx->scratch, mark);
  for (uint32_t i = 0; i < call->result_count; i++)
    *ptr_map_slot(&ctx->scratch, &inliner->replacements, &call->results[i]) = returned[i];
}

static bool stands_in_plain_code(const Op *op, const Op *function) {
  for (op = op_parent(op); op != function; op = op_parent(op))
    if (!op_has_plain_regions(op))
      return false;
  return true;
}

static bool can_replace(Inliner *inliner, const Op *call, const Op *function,
                        const Callee *callee) {
  // In a block that never runs, a call may be given its own result.
  for (uint32_t i = 0; i < call->operand_count; i++)
    if (replacement_of(inliner, op_operand(call, i))->op == call)
      return false;
  // The output must still be read. The other half of the limit is left for types and attributes.
  return op_is(call, "func.call") && !op_property(call, "no_inline") && call->next &&
         depth_in(call, function) + callee->depth <= inliner->ctx->guard.nesting_limit / 2 &&
         stands_in_plain_code(call, function);
}

static void inline_calls_in(Inliner *inliner, Op *function) {
  Context *ctx = inliner->ctx;
  OpVec inlined = {0};
  inliner->replacements = (PtrMap){0};
  WALK_OPS (op, ctx, function) {
    const Op *callee = op_has(op, OP_CALL) ? call_callee(&inliner->symbols, op) : NULL;
    Callee *facts = callee ? facts_of(inliner, callee) : NULL;
    if (facts && facts->is_inlined && callee->block == function->block &&
        can_replace(inliner, op, function, facts)) {
      inline_call(inliner, op, callee);
      VEC_PUSH(&ctx->scratch, &inlined, op);
    } else if (facts) {
      facts->keeps_a_call = true;
    }
  }
  for (uint32_t c = 0; c < inlined.count; c++) {
    Op *call = inlined.items[c];
    for (uint32_t i = 0; i < call->result_count; i++)
      value_replace_uses(&call->results[i], replacement_of(inliner, &call->results[i]));
    op_erase(call);
  }
}

static void run(Context *ctx, Op *root, const void *chosen) {
  Inliner inliner = {ctx, {.ctx = ctx}};
  CallGraphOps ops = {0};
  WALK_OPS (op, ctx, root)
    call_graph_note(ctx, &ops, op);
  for (uint32_t i = 0; i < ops.calls.count; i++)
    facts_of(&inliner, call_callee(&inliner.symbols, ops.calls.items[i]))->calls++;
  CallGroups groups = call_groups_among(&inliner.symbols, ops);
  for (const CallGroup *group = groups.items; group != VEC_END(&groups); group++)
    for (uint32_t i = 0; i < group->count; i++)
      judge(&inliner, group->functions[i], group->is_cycle,
            (uint64_t)((const Options *)chosen)->max_ops);
  for (uint32_t g = groups.count; g-- > 0;)
    for (uint32_t i = 0; i < groups.items[g].count; i++) {
      Op *function = groups.items[g].functions[i];
      const Callee *facts = facts_of(&inliner, function);
      if (!facts->is_inlined || facts->keeps_a_call)
        inline_calls_in(&inliner, function);
    }
}

static const PassOption option_rows[] = {
    {"max-ops", OPTION_INTEGER, offsetof(Options, max_ops), "200",
     .summary = "Inline a function with several calls only if it has at most so many ops"},
};

const Pass inline_private_functions_pass = {
    .name = "inline-private-functions",
    .summary =
        "Replace calls of small private functions, and of those called once, by their bodies",
    .anchor = "builtin.module",
    PASS_OPTIONS(option_rows, Options),
    .run = run,
};
