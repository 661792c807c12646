// Shrinks a failing program by small edits to its IR, keeping each after which it still fails.
#include "core/ir/build.h"
#include "core/ir/verify.h"
#include "core/ir/walk.h"
#include "core/syntax/dense.h"
#include "core/syntax/text.h"
#include "tests/differential/trial.h"

// Edits are numbered in the order of a walk, and one run of the editor makes one of them.
typedef struct Editor {
  Context ctx;
  Str program, edited;
  uint32_t to_skip;
  bool made;
} Editor;

static bool is_turn(Editor *editor) {
  return editor->made = editor->to_skip-- == 0;
}

static bool is_unused(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].uses)
      return false;
  return !op_has(op, OP_TERMINATOR) && op->block;
}

static bool erase(Editor *editor, Op *op) {
  if (!is_unused(op) || !is_turn(editor))
    return false;
  op_erase(op);
  return true;
}

// Indices stay, since loops would no longer end.
static bool bypass(Editor *editor, Op *op) {
  for (uint32_t result = 0; result < op->result_count; result++)
    for (uint32_t i = op->operand_count; op->results[result].uses && i-- > 0;)
      if (op_operand_type(op, i) == op->results[result].type &&
          op_operand_type(op, i)->kind != TYPE_INDEX && is_turn(editor)) {
        value_replace_uses(&op->results[result], op_operand(op, i));
        return true;
      }
  return false;
}

static bool use_constant(Editor *editor, Op *op) {
  Context *ctx = &editor->ctx;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i), *element = type_element_or_self(type);
    if (value_constant(op_operand(op, i)) || !type_is_signless(element, 32) ||
        type_is_memref(type) || (type != element && !type_has_static_shape(type)) ||
        !is_turn(editor))
      continue;
    const Attr *value = attr_integer(ctx, element, 1000 + op->loc.line);
    Op *before = op_has(op, OP_IN_TERMINATOR) ? op_parent(op) : op;
    Builder builder = {ctx, before->block, before, op->loc};
    OpState state;
    build_begin(&builder, &state, "arith.constant");
    state_set(&state, "value", type == element ? value : attr_dense(ctx, type, &value, 1));
    state_add_result(&state, type);
    use_set(&op->operands[i], build_end(&builder, &state)->results);
    return true;
  }
  return false;
}

static void move_ops(Block *from, Block *to, Op *before) {
  FOR_EACH_OP_SAFE (op, from) {
    op_detach(op);
    op_insert(to, before, op);
  }
}

// Puts an arm, or the first iteration of an scf.for, in the place of its op.
static bool inline_region(Editor *editor, Op *op) {
  RegionFlow flow = op->info->row->flow;
  if (flow != FLOW_BRANCH && !op_is(op, "scf.execute_region") && !op_is(op, "scf.for"))
    return false;
  for (uint32_t region = 0; region < op->region_count; region++) {
    Block *body = op_body(op, region);
    if (!body || body->next || !is_turn(editor))
      continue;
    for (uint32_t i = 0; i < body->arguments.count; i++)
      value_replace_uses(block_argument(body, i), op_operand(op, i ? i + 2 : 0));
    for (uint32_t i = 0; i < op->result_count; i++)
      value_replace_uses(&op->results[i], op_operand(body->last, i));
    op_erase(body->last);
    move_ops(body, op->block, op);
    op_erase(op);
    return true;
  }
  return false;
}

static uint32_t count_edges_to(const Block *target) {
  uint32_t count = 0;
  FOR_EACH_BLOCK (block, target->region)
    for (uint32_t i = 0; block->last && i < block->last->successor_count; i++)
      count += block->last->successors[i] == target;
  return count;
}

static void mark_reached(Block *block) {
  if (!block->id)
    return;
  block->id = 0;
  for (uint32_t i = 0; i < block->last->successor_count; i++)
    mark_reached(block->last->successors[i]);
}

static void erase_unreached_blocks(Context *ctx, Region *region) {
  ir_number(ctx, region->op);
  mark_reached(region->first);
  for (Block *block = region->first, *next; block; block = next) {
    next = block->next;
    if (!block->id)
      continue;
    while (block->last)
      op_erase(block->last);
    block_detach(block);
  }
}

// Keeps one edge of a branch, or joins two blocks that have only one between them.
static bool straighten(Editor *editor, Op *op) {
  for (uint32_t edge = 0; edge < op->successor_count; edge++) {
    Block *target = op->successors[edge], *block = op->block;
    bool joins = op->successor_count == 1;
    if ((joins && count_edges_to(target) > 1) || !is_turn(editor))
      continue;
    Span passed = op->info->row->successor_operands(op, edge);
    if (joins) {
      for (uint32_t i = 0; i < passed.count; i++)
        value_replace_uses(block_argument(target, i), op_operand(op, i));
      move_ops(target, block, op);
      block_detach(target);
    } else {
      Builder builder = {&editor->ctx, block, op, op->loc};
      OpState state;
      build_begin(&builder, &state, "cf.br");
      for (uint32_t i = 0; i < passed.count; i++)
        state_add_operand(&state, op_operand(op, passed.first + i));
      VEC_PUSH(&editor->ctx.scratch, &state.successors, target);
      build_end(&builder, &state);
    }
    op_erase(op);
    erase_unreached_blocks(&editor->ctx, block->region);
    return true;
  }
  return false;
}

// Unused scalars play no part in a failure, and each would cost a trial.
static void erase_dead_ops(Context *ctx, Op *root) {
  OpVec ops = {0};
  WALK_OPS (op, ctx, root)
    VEC_PUSH(&ctx->arena, &ops, op);
  while (ops.count) {
    Op *op = VEC_POP(&ops);
    if (op->result_count && !op->region_count && op_has(op, OP_PURE) && is_unused(op) &&
        !type_is_tensor(op->results->type))
      op_erase(op);
  }
}

static void make_edit(void *data) {
  static bool (*const edits[])(Editor *, Op *) = {erase, bypass, inline_region, straighten,
                                                  use_constant};
  Editor *editor = data;
  Context *ctx = &editor->ctx;
  Module *module = parse_module(ctx, editor->program, 1);
  OpVec ops = {0};
  WALK_OPS (op, ctx, module->root)
    VEC_PUSH(&ctx->arena, &ops, op);
  // From the last op, since a use must go before its definition can.
  while (ops.count && !editor->made) {
    Op *op = VEC_POP(&ops);
    for (size_t i = 0; i < COUNT_OF(edits) && !edits[i](editor, op);)
      i++;
  }
  erase_dead_ops(ctx, module->root);
  verify(ctx, module->root);
  if (ctx->error_count)
    return;
  Writer out = {&ctx->arena};
  print_module(ctx, &out, module, (PrintOptions){0});
  editor->edited = writer_result(&out);
}

Str reduce_program(Arena *arena, Str program, const TestedPipeline *pipeline) {
  Verdict verdict = run_trial(arena, program, pipeline).verdict;
  for (bool shrunk = verdict != VERDICT_BAD_PROGRAM; shrunk;) {
    shrunk = false;
    for (uint32_t edit = 0, more = true; more;) {
      Editor editor = {.program = program, .to_skip = edit};
      Str message = {0};
      trial_context_init(&editor.ctx, arena->pool, &message);
      guard_run(&editor.ctx.guard, make_edit, &editor);
      more = editor.made;
      if (more && editor.edited.length && !str_equal(editor.edited, program) &&
          run_trial(arena, editor.edited, pipeline).verdict == verdict) {
        program = str_copy(arena, editor.edited);
        shrunk = true;
      } else {
        edit++;
      }
      context_release(&editor.ctx);
    }
  }
  return program;
}
