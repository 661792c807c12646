// An indirect call keeps to MLIR's contract, so its callee can take no pool, return no flag and
// lose no free. Where a callee may need that, the call becomes direct. Function values that stay
// within the module become numbers:
//
//   %f = func.constant @second : (!m) -> !m        %f = arith.constant 1 : index
//   %r = func.call_indirect %f(%a)                 %r = func.call @dispatch(%a, %f)
//
// @dispatch is a new private function with a direct call for each number.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// Function values of one type that may meet. They are a set of a union-find.
typedef struct Choice {
  struct Choice *leader;
  bool is_needed;
  bool is_open; // Some may come from code that this pass cannot change, or go to it.
  OpVec targets;
  PtrMap numbers; // By target.
  Op *callee;     // What the calls that do not name a target call instead.
} Choice;

typedef struct Resolver {
  Deallocation *pass;
  Context *ctx;
  PtrMap choices;   // By value.
  PtrMap junctions; // By op or region, a map from each type to the choice that passes through.
  OpVec constants, calls;
  ValueVec values;
} Resolver;

static Choice *choice_at(Context *ctx, PtrMap *choices, const void *key) {
  void **slot = ptr_map_slot(&ctx->scratch, choices, key);
  Choice *choice = *slot;
  if (!choice) {
    *slot = choice = ARENA_NEW(&ctx->scratch, Choice);
    choice->leader = choice;
  }
  while (choice->leader != choice)
    choice = choice->leader = choice->leader->leader;
  return choice;
}

static Choice *choice_of(Resolver *resolver, const Value *value) {
  return choice_at(resolver->ctx, &resolver->choices, value);
}

static Choice *choice_through(Resolver *resolver, const void *junction, const Type *type) {
  void **slot = ptr_map_slot(&resolver->ctx->scratch, &resolver->junctions, junction);
  *slot = *slot ? *slot : ARENA_NEW(&resolver->ctx->scratch, PtrMap);
  return choice_at(resolver->ctx, *slot, type);
}

static bool is_numbered(const Choice *choice) {
  return choice->targets.count > 0;
}

// Which values meet

static bool has_only_known_callers(const Deallocation *pass, const Op *function) {
  const Contract *contract = contract_of(pass, function);
  return contract && !contract->is_addressed && !symbol_is_public(function);
}

// The op whose operands, results and block arguments this op's function values meet.
static const Op *junction_of(Deallocation *pass, const Op *op) {
  return op_has(op, OP_CALL) ? callee_of(pass, op) : op_has(op, OP_TERMINATOR) ? op_parent(op) : op;
}

// Whether it does nothing with function values but hand them on.
static bool only_hands_on(const Deallocation *pass, const Op *junction) {
  return op_runs_regions_once(junction) || op_is_sequential_loop(junction) ||
         has_only_known_callers(pass, junction) || op_is(junction, "ub.poison") ||
         (op_has(junction, OP_ELEMENTWISE) && op_has(junction, OP_PURE));
}

// NULL if the function is one that func.call cannot call.
static Op *target_of(const Resolver *resolver, const Op *constant) {
  Op *target =
      constant ? function_addressed_by(&resolver->pass->summaries.symbols, constant) : NULL;
  return target && op_is(target, "func.func") && op_parent(target) == symbol_table_around(constant)
             ? target
             : NULL;
}

static void join(Resolver *resolver, const Value *value, const void *junction, bool is_followed) {
  Choice *own = choice_of(resolver, value),
         *other = choice_through(resolver, junction, value->type);
  own->leader = other;
  other->is_open |= own->is_open || !is_followed;
}

// A box from an indirect call counts as unknown code's, so nothing in it could be freed.
static bool needs_own_contract(const Summary *summary) {
  bool needs = summary->leftovers || (summary->added_contents & ORIGIN_COLLECTED) ||
               (summary->contents & FATE_FREED);
  for (uint32_t i = 0; i < summary->argument_count; i++)
    needs |= (summary->arguments[i].fates & FATE_FREED) != 0;
  for (uint32_t i = 0; i < summary->result_count; i++)
    needs |=
        summary->results[i].holds ||
        (summary->results[i].fates & (FATE_KEPT_BY_CALLER | FATE_FREED_BY_CALLEE | FATES_UNSEEN));
  return needs || lends_results(summary);
}

// Unknown code could return part of an allocation, or put a buffer that no collector has into a
// box, or into bytes that are one. Levels are not told apart, so with globals of boxes any operand
// counts.
static bool loses_track(Deallocation *pass, const Op *call, const Summary *summary) {
  const Type *type = op_operand_type(call, 0);
  bool loses = pass->has_shifts && may_return_part_of_bytes(summary, call);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    loses |=
        (pass->scans_boxes ? type_is_buffer(type->inputs.items[i])
                           : pass->scanned.count && type_holds_buffers(type->inputs.items[i])) ||
        (type_is_bytes(type->inputs.items[i]) && (summary->arguments[i].holds & HOLDS_BUFFERS));
  for (uint32_t i = 0; i < type->results.count; i++)
    loses |= is_scanned_whole(pass, type->results.items[i]);
  return loses;
}

static bool has_function_type(Types types) {
  for (uint32_t i = 0; i < types.count; i++)
    if (types.items[i]->kind == TYPE_FUNCTION)
      return true;
  return false;
}

static bool passes_functions(const Type *function) {
  return has_function_type(function->inputs) || has_function_type(function->results);
}

// What branches hand on meets in their region, apart from the arguments and results around that.
static void note_op(Resolver *resolver, Op *op) {
  Deallocation *pass = resolver->pass;
  Arena *scratch = &resolver->ctx->scratch;
  bool is_call = op_has(op, OP_INDIRECT_CALL), is_constant = target_of(resolver, op);
  bool is_ours = op_parent(op) && contract_of(pass, unit_around(op));
  if (is_call)
    choice_of(resolver, op_operand(op, 0))->is_open |= !is_ours;
  if (is_ours && (is_call || is_constant))
    VEC_PUSH(scratch, is_call ? &resolver->calls : &resolver->constants, op);
  for (uint32_t i = is_call; i < op->operand_count + op->result_count; i++) {
    bool is_result = i >= op->operand_count;
    Value *value = is_result ? &op->results[i - op->operand_count] : op_operand(op, i);
    if (value->type->kind != TYPE_FUNCTION)
      continue;
    const Op *junction = junction_of(pass, op);
    if (op->successor_count)
      join(resolver, value, op->block->region, is_ours && !op_has(op, OP_UNKNOWN));
    else
      join(resolver, value, junction,
           is_ours && (is_constant || only_hands_on(pass, junction)) &&
               symbol_table_around(junction) == symbol_table_around(op));
    if (is_result)
      VEC_PUSH(scratch, &resolver->values, value);
  }
  for (uint32_t i = 0; op_has(op, OP_UNKNOWN) && i < op->successor_count; i++)
    for (uint32_t k = 0; k < op->successors[i]->arguments.count; k++)
      choice_of(resolver, block_argument(op->successors[i], k))->is_open = true;
  const Block *block = op->prev ? NULL : op->block;
  for (uint32_t i = 0; block && i < block->arguments.count; i++) {
    Value *argument = block_argument(block, i);
    if (argument->type->kind != TYPE_FUNCTION)
      continue;
    if (block->prev)
      join(resolver, argument, block->region, is_ours);
    else
      join(resolver, argument, op_parent(op), is_ours && only_hands_on(pass, op_parent(op)));
    VEC_PUSH(scratch, &resolver->values, argument);
  }
}

// Rewriting

static void hand_on_results(Builder *builder, const char *terminator, Op *op) {
  OpState state;
  build_begin(builder, &state, terminator);
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < op->result_count; i++)
    state_extend_group(&state, &op->results[i]);
  build_end(builder, &state);
}

static Builder add_region(Context *ctx, OpState *state) {
  return (Builder){ctx, state_add_body(state, block_new(ctx)), NULL, state->loc};
}

// The first target is the default of the switch.
static Op *add_dispatcher(const Resolver *resolver, const Choice *choice, Loc loc) {
  Context *ctx = resolver->ctx;
  const Type *type = function_type(choice->targets.items[0]);
  Builder outside = {ctx, VEC_LAST(&choice->targets)->block, VEC_LAST(&choice->targets)->next, loc};
  OpState function, branch, call;
  build_begin(&outside, &function, "func.func");
  Builder body = add_region(ctx, &function);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    block_add_argument(ctx, body.block, type->inputs.items[i], loc);
  build_begin(&body, &branch, "scf.index_switch");
  state_add_operand(&branch, block_add_argument(ctx, body.block, type_index(ctx), loc));
  for (uint32_t i = 0; i < type->results.count; i++)
    state_add_result(&branch, type->results.items[i]);
  IntVec cases = {0};
  SWEEP (i, &ctx->guard, choice->targets) {
    Builder arm = add_region(ctx, &branch);
    begin_call(&arm, &call, choice->targets.items[i]);
    for (uint32_t k = 0; k < type->inputs.count; k++)
      state_extend_group(&call, block_argument(body.block, k));
    hand_on_results(&arm, "scf.yield", build_end(&arm, &call));
    VEC_PUSH(&ctx->scratch, &cases, i);
  }
  state_set(&branch, "cases", attr_int_array(ctx, 64, cases.items + 1, cases.count - 1));
  hand_on_results(&body, "func.return", build_end(&body, &branch));
  state_set(
      &function, "function_type",
      attr_type(ctx, type_function(ctx, block_argument_types(ctx, body.block), type->results)));
  Op *dispatcher = build_end(&outside, &function);
  add_private_function(resolver->pass, dispatcher, str("dispatch"));
  return dispatcher;
}

// Tells whether the call could be made direct.
static bool resolve_call(Resolver *resolver, Op *call) {
  Value *function = op_operand(call, 0);
  Choice *choice = choice_of(resolver, function);
  const Op *callee = target_of(resolver, function->op);
  if (!choice->is_needed || (!callee && !is_numbered(choice)))
    return false;
  if (!callee && !choice->callee)
    choice->callee = choice->targets.count == 1 ? choice->targets.items[0]
                                                : add_dispatcher(resolver, choice, call->loc);
  Builder builder = builder_before(resolver->ctx, call);
  OpState state;
  begin_call(&builder, &state, callee ? callee : choice->callee);
  state_set_all(&state, call->properties);
  state_set_all(&state, call->attributes);
  for (uint32_t i = 1; i < call->operand_count; i++)
    state_extend_group(&state, op_operand(call, i));
  if (!callee && choice->targets.count > 1)
    state_extend_group(&state, function);
  op_replace(call, build_end(&builder, &state));
  return true;
}

static void number_target(Resolver *resolver, const Op *constant) {
  Arena *scratch = &resolver->ctx->scratch;
  Choice *choice = choice_of(resolver, constant->results);
  Op *target = target_of(resolver, constant);
  if (!choice->is_needed || choice->is_open || ptr_map_get(&choice->numbers, target))
    return;
  *ptr_map_slot(scratch, &choice->numbers, target) =
      arena_copy(scratch, &choice->targets.count, sizeof(uint32_t));
  VEC_PUSH(scratch, &choice->targets, target);
}

// One that is left with no uses goes, so that its function is no longer one whose address is taken.
static void replace_constant(Resolver *resolver, Op *constant) {
  const Choice *choice = choice_of(resolver, constant->results);
  const uint32_t *number = ptr_map_get(&choice->numbers, target_of(resolver, constant));
  Builder builder = builder_before(resolver->ctx, constant);
  if (number && constant->results->uses)
    value_replace_uses(constant->results, emit_index(&builder, *number));
  if (choice->is_needed && !constant->results->uses)
    op_erase(constant);
}

static Types with_numbers(Resolver *resolver, const Op *function, Types types) {
  TypeVec all = {0};
  for (uint32_t i = 0; i < types.count; i++) {
    const Type *type = types.items[i];
    bool changes =
        type->kind == TYPE_FUNCTION && is_numbered(choice_through(resolver, function, type));
    VEC_PUSH(&resolver->ctx->scratch, &all, changes ? type_index(resolver->ctx) : type);
  }
  return TYPES_OF(all);
}

// A choice is open if it passes through an indirect call. So if one that is needed is open, the
// calls that pass function values become direct too, and the next round may find it closed. Tells
// whether one is open.
static bool find_needed(Resolver *resolver) {
  bool is_blocked = false;
  for (int sweep = 0; sweep < 2; sweep++)
    SWEEP (i, &resolver->ctx->guard, resolver->calls) {
      const Op *call = resolver->calls.items[i];
      const Type *type = op_operand_type(call, 0);
      const Summary *summary = summary_of_call(&resolver->pass->summaries, call);
      Choice *choice = choice_of(resolver, op_operand(call, 0));
      choice->is_needed = needs_own_contract(summary) ||
                          loses_track(resolver->pass, call, summary) ||
                          (is_blocked && passes_functions(type));
      is_blocked |= choice->is_needed && choice->is_open;
    }
  return is_blocked;
}

static bool is_higher_order(const Deallocation *pass, const Op *function) {
  return contract_of(pass, function) && !function_is_deallocated(function) &&
         passes_functions(function_type(function));
}

// Outside code may pass any function to a public one, or call what it returns, but not to a copy.
static bool copy_higher_order(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec open = {0};
  PtrMap passing = {0};
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    if (!is_higher_order(pass, function))
      continue;
    if (is_called_from_outside(pass, function))
      VEC_PUSH(&ctx->scratch, &open, function);
    WALK_OPS (op, ctx, function)
      if (is_higher_order(pass, callee_of(pass, op)))
        *ptr_map_slot(&ctx->scratch, &passing, op) = op;
  }
  return call_copies(pass, open, &passing, "direct");
}

bool resolve_indirect_calls(Deallocation *pass, Op *module) {
  Context *ctx = pass->ctx;
  Resolver resolver = {pass, ctx};
  WALK_OPS (op, ctx, module)
    note_op(&resolver, op);
  bool is_blocked = find_needed(&resolver);
  SWEEP (i, &ctx->guard, resolver.constants)
    number_target(&resolver, resolver.constants.items[i]);
  bool any = false;
  SWEEP (i, &ctx->guard, resolver.calls)
    any |= resolve_call(&resolver, resolver.calls.items[i]);
  if (!any)
    return is_blocked && copy_higher_order(pass);
  SWEEP (i, &ctx->guard, resolver.constants)
    replace_constant(&resolver, resolver.constants.items[i]);
  SWEEP (i, &ctx->guard, resolver.values)
    if (is_numbered(choice_of(&resolver, resolver.values.items[i])))
      resolver.values.items[i]->type = type_index(ctx);
  SWEEP (i, &ctx->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    const Type *type = function_type(function);
    op_set_property(
        ctx, function, "function_type",
        attr_type(ctx, type_function(ctx, with_numbers(&resolver, function, type->inputs),
                                     with_numbers(&resolver, function, type->results))));
  }
  return true;
}
