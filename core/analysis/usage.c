// Measures callees before their callers. An indirect call may run any function of its type whose
// address is taken, or one with no body.
#include "core/analysis/usage.h"

#include "core/analysis/order.h"
#include "core/analysis/usage_unit.h"
#include "core/ir/references.h"

// A function, other code that is isolated from above, or the choice among the functions of a type.
typedef struct Unit {
  Op *op; // For a choice, the first op that takes the address of one.
  const Type *choice;
  Usage usage;
  VEC(struct Link {
    const Op *op;
    const struct Unit *callee;
  }) links;
  const CallGroup *group;
} Unit;

typedef struct Program {
  Context *ctx;
  Summaries summaries;
  ReferenceSearch references;
  OpVec vertices;
  CallEdges edges;
  PtrMap units;   // By op, and a choice also by type.
  PtrMap callees; // By op.
  Unit *linking;
  int64_t all_globals; // The bytes of the arenas that are globals.
} Program;

const char *doubt_name(DoubtKind kind) {
#define X(kind, name, reason) name,
  static const char *const names[] = {DOUBTS(X)};
#undef X
  return names[kind];
}

const char *doubt_reason(DoubtKind kind) {
#define X(kind, name, reason) reason,
  static const char *const reasons[] = {DOUBTS(X)};
#undef X
  return reasons[kind];
}

// What a function with no body allocates for itself is not the module's. Its results are.
static Usage usage_of_declaration(Context *ctx, const Op *user, const Type *type) {
  Usage usage = {.result_bytes = ARENA_ARRAY(&ctx->arena, int64_t, type->results.count)};
  for (uint32_t i = 0; i < type->results.count; i++)
    if (type_is_buffer(type->results.items[i])) {
      usage.result_bytes[i] =
          buffer_type_bytes(ctx, data_layout_at(ctx, user), type->results.items[i]);
      usage.peak.bytes = bytes_add(usage.peak.bytes, usage.result_bytes[i]);
    }
  return usage;
}

// Who may run whom

static Unit *add_unit(Program *program, Op *op, const Type *choice) {
  Arena *scratch = &program->ctx->scratch;
  Unit *unit = arena_copy(scratch, &(Unit){op, choice}, sizeof(Unit));
  const Type *type = choice ? choice : op_has(op, OP_FUNCTION) ? function_type(op) : NULL;
  unit->usage.result_bytes = ARENA_ARRAY(scratch, int64_t, type ? type->results.count : 0);
  VEC_PUSH(scratch, &program->vertices, op);
  return *ptr_map_slot(scratch, &program->units, op) = unit;
}

static void add_link(Program *program, Unit *caller, const Op *op, const Unit *callee) {
  VEC_PUSH(&program->ctx->scratch, &caller->links, (struct Link){op, callee});
  VEC_PUSH(&program->ctx->scratch, &program->edges, (CallEdge){caller->op, callee->op});
}

static void add_callee(Program *program, const Op *op, const Usage *usage, bool is_called) {
  Arena *scratch = &program->ctx->scratch;
  void **first = ptr_map_slot(scratch, &program->callees, op);
  *first = arena_copy(scratch, &(Callee){usage, is_called, *first}, sizeof(Callee));
}

// `callee` may be NULL.
static void may_run(Program *program, const Op *op, const Unit *callee, bool is_called) {
  if (!callee)
    return;
  add_link(program, program->linking, op, callee);
  add_callee(program, op, &callee->usage, is_called);
}

static void add_choices(Program *program, Op *root) {
  WALK_OPS (op, program->ctx, root) {
    const Op *function = function_addressed_by(&program->summaries.symbols, op);
    const Unit *callee = function ? ptr_map_get(&program->units, function) : NULL;
    if (!callee)
      continue;
    const Type *type = op->results->type;
    Unit *choice = ptr_map_get(&program->units, type);
    if (!choice) {
      choice = add_unit(program, op, type);
      *ptr_map_slot(&program->ctx->scratch, &program->units, type) = choice;
    }
    add_link(program, choice, NULL, callee);
  }
}

// A function of a dialect that is not known is part of the unit around it.
static void follow_reference(void *data, const Op *user, Op *symbol) {
  Program *program = data;
  if (!symbol->region_count || !op_body(symbol, 0))
    return;
  while (!ptr_map_get(&program->units, symbol))
    symbol = op_parent(symbol);
  may_run(program, user, ptr_map_get(&program->units, symbol), false);
}

// Whether a function that the op is given can only be called by indirect calls of this module.
static bool only_passes_on(const Op *op, const Type *type) {
  return !op_is_unknown_code(op) && !op_has(op, OP_CALL | OP_INDIRECT_CALL) &&
         (op_has(op, OP_TERMINATOR) || op->region_count ||
          (op->result_count == 1 && op->results->type == type));
}

static void link_op(Program *program, Op *op) {
  Context *ctx = program->ctx;
  const Attr *arena = op_attribute(op, ARENA_ATTRIBUTE) ? op_property(op, "type") : NULL;
  if (attr_is(arena, ATTR_TYPE) && type_is_memref(arena->type))
    program->all_globals =
        bytes_add(program->all_globals,
                  bytes_max(buffer_content_bytes(data_layout_at(ctx, op), arena->type), 0));
  bool is_indirect = op_has(op, OP_INDIRECT_CALL), has_body = false;
  if (is_indirect || op_has(op, OP_CALL)) {
    const Op *function = is_indirect ? NULL : call_callee(&program->summaries.symbols, op);
    const Type *type = is_indirect ? op_operand_type(op, 0) : function_type(function);
    const Unit *callee = ptr_map_get(&program->units, is_indirect ? (const void *)type : function);
    has_body = callee && !is_indirect;
    may_run(program, op, callee, true);
    if (!callee && op->result_count) {
      Usage declared = usage_of_declaration(ctx, op, type);
      add_callee(program, op, arena_copy(&ctx->scratch, &declared, sizeof declared), true);
    }
  }
  for (uint32_t i = is_indirect; !has_body && i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (type->kind == TYPE_FUNCTION && !only_passes_on(op, type))
      may_run(program, op, ptr_map_get(&program->units, type), false);
  }
  // What stands in a module does not run what it names or holds: each is measured by itself.
  if (op_has(op_parent(op), OP_SYMBOL_TABLE))
    return;
  if (op_is_unknown_code(op) || op_may_name_callback(op))
    find_references(&program->references, op, op);
  if (op_has(op, OP_ISOLATED) && !op_has(op, OP_SYMBOL | OP_SYMBOL_TABLE))
    may_run(program, op, ptr_map_get(&program->units, op), false);
}

// Measuring

// Raises `bound` to what a call of `other` may need. Tells whether that was more, leaving aside
// global arenas: those of both are there at once, but only once however deep a recursion goes.
static bool widen(Usage *bound, const Usage *other) {
  int64_t held = bound->peak.bytes - bound->static_bytes;
  int64_t needed = other->peak.bytes - other->static_bytes;
  bool grows = needed > held || other->left > bound->left;
  bound->static_bytes = bytes_add(bound->static_bytes, other->static_bytes);
  bound->peak.bytes = bytes_add(bytes_max(held, needed), bound->static_bytes);
  bound->lower_bound.bytes = bytes_max(bound->lower_bound.bytes, other->lower_bound.bytes);
  bound->left = bytes_max(bound->left, other->left);
  if (!bound->doubt.op)
    bound->doubt = (Doubt){other->doubt.op, other->doubt.kind, true};
  return grows;
}

static Usage measure(Program *program, const Unit *unit) {
  if (!unit->choice)
    return usage_of_unit(&program->summaries, unit->op, &program->callees, program->all_globals);
  Usage usage = usage_of_declaration(program->ctx, unit->op, unit->choice);
  for (uint32_t i = 0; i < unit->links.count; i++) {
    guard_poll(&program->ctx->guard);
    const Usage *callee = &unit->links.items[i].callee->usage;
    widen(&usage, callee);
    for (uint32_t k = 0; k < unit->choice->results.count; k++)
      if (usage.result_bytes[k] != BYTES_UNKNOWN)
        usage.result_bytes[k] = bytes_max(usage.result_bytes[k], callee->result_bytes[k]);
  }
  return usage;
}

static bool returns_more(const Unit *unit, const Usage *usage) {
  uint32_t count = unit->choice                    ? unit->choice->results.count
                   : op_has(unit->op, OP_FUNCTION) ? function_type(unit->op)->results.count
                                                   : 0;
  for (uint32_t i = 0; i < count; i++)
    if (usage->result_bytes[i] > unit->usage.result_bytes[i])
      return true;
  return false;
}

// The first round finds the most that any function of the cycle needs for itself. If no function
// needs more when each call within the cycle takes that much, then by induction that is a bound.
static void measure_cycle(Program *program, const CallGroup *group) {
  Arena *scratch = &program->ctx->scratch;
  Unit **units = ARENA_ARRAY(scratch, Unit *, group->count);
  Usage *found = ARENA_ARRAY(scratch, Usage, group->count), bound = {0};
  for (uint32_t i = 0; i < group->count; i++) {
    units[i] = ptr_map_get(&program->units, group->functions[i]);
    units[i]->group = group;
    found[i] = measure(program, units[i]);
    widen(&bound, &found[i]);
  }
  for (uint32_t i = 0; i < group->count; i++) {
    units[i]->usage = bound;
    units[i]->usage.unit = found[i].unit;
    units[i]->usage.result_bytes = found[i].result_bytes;
  }
  bool grows = false;
  for (uint32_t i = 0; i < group->count; i++) {
    Usage same = bound;
    found[i] = measure(program, units[i]);
    grows |= widen(&same, &found[i]) || returns_more(units[i], &found[i]);
  }
  // A doubt that only the second round has shown is also one about the rest of the cycle.
  Doubt shared = {0};
  for (uint32_t i = 0; i < group->count && !shared.op; i++)
    shared = found[i].doubt;
  for (uint32_t i = 0; grows && i < group->count && !shared.op; i++)
    for (uint32_t k = 0; k < units[i]->links.count && !shared.op; k++)
      if (units[i]->links.items[k].callee->group == group)
        shared = found[i].doubt = (Doubt){units[i]->links.items[k].op, DOUBT_RECURSION};
  shared.is_inherited = true;
  for (uint32_t i = 0; i < group->count; i++) {
    units[i]->usage = found[i];
    units[i]->usage.doubt = found[i].doubt.op ? found[i].doubt : shared;
  }
}

UsageVec usage_of_module(Context *ctx, Op *root) {
  Program program = {ctx, summaries_new(ctx), {{ctx}, follow_reference, &program}};
  summarize_callees(&program.summaries, &root, 1);
  OpVec units = units_in(ctx, &root, 1);
  for (uint32_t i = 0; i < units.count; i++)
    add_unit(&program, units.items[i], NULL);
  add_choices(&program, root);
  for (uint32_t i = 0; i < units.count; i++) {
    Op *unit = units.items[i];
    program.linking = ptr_map_get(&program.units, unit);
    for (Op *op = walk_next(ctx, unit, unit); op;
         op = (op_has(op, OP_ISOLATED) ? walk_skip : walk_next)(ctx, unit, op))
      link_op(&program, op);
  }

  CallGroups groups = call_groups_by_edges(ctx, program.vertices, program.edges);
  for (uint32_t i = 0; i < groups.count; i++) {
    Unit *first = ptr_map_get(&program.units, groups.items[i].functions[0]);
    if (groups.items[i].is_cycle)
      measure_cycle(&program, &groups.items[i]);
    else
      first->usage = measure(&program, first);
  }

  UsageVec all = {0};
  for (uint32_t i = 0; i < units.count; i++) {
    const Usage *usage = &((const Unit *)ptr_map_get(&program.units, units.items[i]))->usage;
    if (op_has(usage->unit, OP_FUNCTION) || usage->buffers.count || usage->copies.count ||
        usage->calls.count || usage->doubt.op)
      VEC_PUSH(&ctx->arena, &all, *usage);
  }
  return all;
}
