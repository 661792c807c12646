// Shrinks a failing program by small edits to its IR, keeping each after which it still fails.
#include "core/ir/build.h"
#include "core/ir/verify.h"
#include "core/ir/walk.h"
#include "core/syntax/dense.h"
#include "tests/differential/job.h"
#include "tests/differential/trial.h"

// Edits are numbered in the order of a walk, and one run of the editor makes one of them.
typedef struct Editor {
  TestJob job;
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
  return op->block && (op->next || op_has(op_parent(op), OP_NO_TERMINATOR));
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
  Context *ctx = &editor->job.ctx;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i), *element = type_element_or_self(type);
    if (value_constant(op_operand(op, i)) || op_is(op, "bufferization.dealloc_tensor") ||
        !type_is_signless(element, 32) || type_is_memref(type) ||
        (type != element && !type_has_static_shape(type)) || !is_turn(editor))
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
      Builder builder = {&editor->job.ctx, block, op, op->loc};
      OpState state;
      build_begin(&builder, &state, "cf.br");
      for (uint32_t i = 0; i < passed.count; i++)
        state_add_operand(&state, op_operand(op, passed.first + i));
      VEC_PUSH(&editor->job.ctx.scratch, &state.successors, target);
      build_end(&builder, &state);
    }
    op_erase(op);
    erase_unreached_blocks(&editor->job.ctx, block->region);
    return true;
  }
  return false;
}

static bool is_on_scalars(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_memref(op_operand_type(op, i)))
      return false;
  return op->result_count == 1 && !type_is_tensor(op->results->type) &&
         !type_is_memref(op->results->type);
}

// Unused scalars play no part in a failure, and each would cost a trial.
static void erase_dead_ops(Context *ctx, Op *root) {
  OpVec ops = {0};
  WALK_OPS (op, ctx, root)
    VEC_PUSH(&ctx->arena, &ops, op);
  while (ops.count) {
    Op *op = VEC_POP(&ops);
    if (is_on_scalars(op) && !op->region_count && op_has(op, OP_PURE) && is_unused(op))
      op_erase(op);
  }
}

static void make_edit(void *data) {
  static bool (*const edits[])(Editor *, Op *) = {erase, bypass, inline_region, straighten,
                                                  use_constant};
  Editor *editor = data;
  Context *ctx = &editor->job.ctx;
  job_read(&editor->job, editor->program);
  Module *module = editor->job.module;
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
  if (!ctx->error_count)
    editor->edited = job_print(&editor->job, false);
}

// A public function that comes to return its argument would be a fault of the smaller program.
static bool fails_alike(Arena *arena, const Setup *setup, const Trial *first) {
  ArenaMark mark = arena_mark(arena);
  Trial trial = run_trial(arena, setup);
  bool alike = trial_failed(&trial) && trial.may_be_refused <= first->may_be_refused &&
               str_equal(trial_symptom(arena, &trial), trial_symptom(arena, first));
  arena_rewind(arena, mark);
  return alike;
}

static bool drop_stages(Arena *arena, Setup *setup, const Trial *first) {
  StrVec stages = pipeline_stages(arena, setup->passes);
  uint32_t before = stages.count;
  // Without its frees, any pipeline leaks.
  for (uint32_t i = setup->no_leaks ? 0 : stages.count; i-- > 0 && stages.count > 1;) {
    Str *rest = arena_copy(arena, stages.items, stages.count * sizeof *rest);
    memmove(&rest[i], &rest[i + 1], (stages.count - i - 1) * sizeof *rest);
    Setup shorter = *setup;
    shorter.passes = pipeline_of_stages(arena, rest, stages.count - 1);
    if (!fails_alike(arena, &shorter, first))
      continue;
    *setup = shorter;
    stages.items = rest;
    stages.count--;
  }
  return stages.count < before;
}

static bool edit_program(Arena *arena, Setup *setup, const Trial *first) {
  bool shrunk = false;
  for (uint32_t edit = 0, more = true; more;) {
    Editor editor = {.program = setup->program, .to_skip = edit};
    job_begin(&editor.job, arena->pool);
    job_try(&editor.job, make_edit, &editor);
    more = editor.made;
    Setup smaller = *setup;
    smaller.program = editor.edited;
    if (more && editor.edited.length && !str_equal(editor.edited, setup->program) &&
        fails_alike(arena, &smaller, first)) {
      setup->program = str_copy(arena, editor.edited);
      shrunk = true;
    } else {
      edit++;
    }
    job_end(&editor.job);
  }
  return shrunk;
}

Setup reduce_setup(Arena *arena, Setup setup) {
  Trial trial = run_trial(arena, &setup);
  setup.cuts = trial.verdict == VERDICT_CUT_DIFFERS ? CUT_EVERYWHERE : CUT_NOWHERE;
  for (bool shrunk = true; shrunk;) {
    shrunk = drop_stages(arena, &setup, &trial);
    shrunk |= edit_program(arena, &setup, &trial);
  }
  return setup;
}
