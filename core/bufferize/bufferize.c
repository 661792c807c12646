// Takes the units in an order in which a callee comes before its callers.
#include "core/bufferize/bufferize.h"

#include "core/bufferize/calls.h"

// A cycle of calls whose summaries still change after this many rounds gets the worst one.
enum { SUMMARY_ROUNDS = 8 };

// Making one loop copy back can change decisions, and so make another loop allocate.
enum { LOOP_ROUNDS = 4 };

typedef struct Units {
  FunctionVec functions;
  OpVec others, calls, addresses;
} Units;

static void find_units(Program *program, Op *root, Units *units) {
  Context *ctx = program->ctx;
  WALK_OPS (op, ctx, root) {
    const BufferModel *model = op->info->row->buffers;
    if (op_has(op, OP_FUNCTION)) {
      Function *function = function_new(program, op);
      *ptr_map_slot(&ctx->arena, &program->functions, op) = function;
      VEC_PUSH(&ctx->scratch, &units->functions, function);
    } else if (op == root || op_has(op, OP_ISOLATED)) {
      VEC_PUSH(&ctx->scratch, &units->others, op);
    } else if (op_has(op, OP_CALL)) {
      VEC_PUSH(&ctx->scratch, &units->calls, op);
    } else if (model && model->prepare) {
      model->prepare(ctx, op);
    } else if (op_has(op, OP_CONSTANT) && attr_is(op_property(op, "value"), ATTR_SYMBOL)) {
      VEC_PUSH(&ctx->scratch, &units->addresses, op);
    } else if (op->properties) {
      program_note_global(program, op);
    }
  }
}

// The type of a function's address is out of the pass's reach, so that signature must stay.
static void keep_addressed_functions(Program *program, const OpVec *addresses) {
  for (uint32_t i = 0; i < addresses->count; i++) {
    const Op *address = addresses->items[i];
    const Op *op = symbol_resolve(&program->symbols, address, op_property(address, "value"));
    Function *function = op ? ptr_map_get(&program->functions, op) : NULL;
    if (function)
      function->bufferized = false;
  }
}

static void link_calls(Program *program, const OpVec *calls) {
  for (uint32_t i = 0; i < calls->count; i++) {
    const Op *around = op_parent(calls->items[i]);
    while (around && !op_has(around, OP_FUNCTION))
      around = op_parent(around);
    Function *caller = around ? ptr_map_get(&program->functions, around) : NULL;
    Function *callee = program_callee(program, calls->items[i]);
    if (caller && callee) {
      VEC_PUSH(&program->ctx->scratch, &caller->callees, callee);
      caller->recursive |= caller == callee;
    }
  }
}

static Unit *analyze(Program *program, Op *root) {
  ArenaMark mark = arena_mark(&program->ctx->scratch);
  for (unsigned round = 1;; round++) {
    Unit *unit = unit_describe(program, root);
    unit_find_windows(unit);
    unit_find_liveness(unit);
    unit_decide(unit);
    if (program->options->allocs_from_loops ||
        !unit_find_allocating_loops(unit, round < LOOP_ROUNDS))
      return unit;
    arena_rewind(&program->ctx->scratch, mark);
  }
}

static void bufferize_unit(Program *program, Op *root) {
  ArenaMark mark = arena_mark(&program->ctx->scratch);
  Unit *unit = analyze(program, root);
  if (unit->function && !unit->function->recursive)
    function_summarize(unit);
  if (program->options->analysis_only) {
    unit_annotate(unit);
  } else {
    unit_choose_types(unit);
    unit_rewrite(unit);
  }
  arena_rewind(&program->ctx->scratch, mark);
}

static bool summarize_once(Program *program, Function *const *cycle, uint32_t count) {
  bool changed = false;
  for (uint32_t i = count; i-- > 0;) {
    ArenaMark mark = arena_mark(&program->ctx->scratch);
    changed |= function_summarize(analyze(program, cycle[i]->op));
    arena_rewind(&program->ctx->scratch, mark);
  }
  return changed;
}

static void bufferize_cycle(Program *program, Function *const *cycle, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    cycle[i]->on_stack = false;
    cycle[i]->recursive |= count > 1;
    if (cycle[i]->bufferized && !program->options->analysis_only)
      function_declare_buffers(program, cycle[i]);
  }
  unsigned rounds = 0;
  while (cycle[0]->recursive && rounds < SUMMARY_ROUNDS && summarize_once(program, cycle, count))
    rounds++;
  for (uint32_t i = 0; rounds == SUMMARY_ROUNDS && i < count; i++)
    function_assume_worst(cycle[i]);
  for (uint32_t i = 0; i < count; i++)
    if (op_body(cycle[i]->op, 0))
      bufferize_unit(program, cycle[i]->op);
}

static void enter(Program *program, FunctionVec *stack, Function *function, Function *caller) {
  function->number = function->lowest = ++program->entered_functions;
  function->caller = caller;
  function->on_stack = true;
  VEC_PUSH(&program->ctx->scratch, stack, function);
}

// Tarjan's algorithm, without recursion.
static void bufferize_from(Program *program, FunctionVec *stack, Function *function) {
  enter(program, stack, function, NULL);
  while (function) {
    if (function->next_callee < function->callees.count) {
      Function *callee = function->callees.items[function->next_callee++];
      if (!callee->number) {
        enter(program, stack, callee, function);
        function = callee;
      } else if (callee->on_stack && callee->number < function->lowest) {
        function->lowest = callee->number;
      }
      continue;
    }
    if (function->lowest == function->number) {
      uint32_t first = stack->count - 1;
      while (stack->items[first] != function)
        first--;
      bufferize_cycle(program, stack->items + first, stack->count - first);
      stack->count = first;
    } else if (function->lowest < function->caller->lowest) {
      function->caller->lowest = function->lowest;
    }
    function = function->caller;
  }
}

void bufferize(Context *ctx, Op *const *roots, uint32_t count, const BufferizeOptions *options) {
  Program program = {.ctx = ctx, .options = options, .symbols = {.ctx = ctx, .arena = &ctx->arena}};
  for (uint32_t i = 0; i < options->unanalyzed_functions.count; i++)
    *str_map_slot(&ctx->scratch, &program.unanalyzed, options->unanalyzed_functions.items[i]) =
        &program;
  Units units = {0};
  for (uint32_t i = 0; i < count; i++)
    find_units(&program, roots[i], &units);
  keep_addressed_functions(&program, &units.addresses);
  link_calls(&program, &units.calls);
  FunctionVec stack = {0};
  for (uint32_t i = 0; i < units.functions.count; i++)
    if (!units.functions.items[i]->number)
      bufferize_from(&program, &stack, units.functions.items[i]);
  for (uint32_t i = 0; i < units.others.count; i++)
    bufferize_unit(&program, units.others.items[i]);
}
