// Which buffers may be the same memory, and whether a caller could notice if a result were a copy.
// Values that may alias are one class in a union-find.
#include "core/passes/results/functions.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"

// After this many rounds over a cycle of calls, the worst is assumed of its functions.
enum { MAX_ROUNDS = 8 };

typedef struct AliasClass {
  struct AliasClass *parent;
  Sharing sharing;
  uint32_t last_change; // No write or free comes after the op with this id.
  uint32_t size;
} AliasClass;

static AliasClass *class_of(const Functions *functions, const Value *buffer) {
  AliasClass *at = &functions->classes[buffer->id];
  while (at->parent)
    at = at->parent;
  return at;
}

Sharing buffer_sharing(const Functions *functions, const Value *buffer) {
  return class_of(functions, buffer)->sharing;
}

static void note(AliasClass *members, Sharing sharing, uint32_t place) {
  members->sharing |= sharing;
  if ((sharing & (WRITTEN | FREED)) && place > members->last_change)
    members->last_change = place;
}

static void unite(const Functions *functions, const Value *a, const Value *b) {
  if (!a || !b || !type_is_buffer(a->type) || !type_is_buffer(b->type))
    return;
  AliasClass *first = class_of(functions, a), *second = class_of(functions, b);
  if (first == second)
    return;
  AliasClass *larger = first->size < second->size ? second : first;
  AliasClass *smaller = larger == first ? second : first;
  smaller->parent = larger;
  larger->size += smaller->size + 1;
  note(larger, smaller->sharing, smaller->last_change);
}

// Unites the op's buffer operands, and gives one of them or NULL.
static const Value *unite_operands(const Functions *functions, const Op *op) {
  const Value *last = NULL;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i))) {
      unite(functions, last, op_operand(op, i));
      last = op_operand(op, i);
    }
  return last;
}

// Ops

static void visit_call(const Functions *functions, const Op *call, const Function *callee,
                       uint32_t place) {
  for (uint32_t i = 0; i < call->operand_count; i++)
    note(class_of(functions, op_operand(call, i)), callee->arguments[i], place);
  const Value *operand = NULL, *sibling = NULL;
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Result *result = &callee->results[i];
    const Value *value = &call->results[i];
    if (result->twin != TWIN_NONE) {
      unite(functions, value,
            result->twin == TWIN_ARGUMENT ? op_operand(call, result->twin_index)
                                          : &call->results[result->twin_index]);
      continue;
    }
    note(class_of(functions, value), result->sharing & (SHARED_WITH_MEMORY | BORROWED), place);
    if (result->sharing & SHARED_WITH_ARGUMENT) {
      operand = operand ? operand : unite_operands(functions, call);
      unite(functions, value, operand);
    }
    if (result->sharing & SHARED_WITH_RESULT) {
      unite(functions, value, sibling);
      sibling = value;
    }
  }
}

static bool is_copy_of(const Op *op, const Value *original) {
  return op && (op_is(op, "bufferization.clone") || op_is(op, "memref.copy")) &&
         op_operand(op, 0) == original;
}

// How deallocation makes sure that it owns a result: the buffer if it does, and otherwise a copy.
static bool ensures_ownership(const Functions *functions, const Op *op) {
  return functions->frees && op_is(op, "scf.if") && op->result_count == 1 &&
         op_body(op, 0)->first == op_body(op, 0)->last &&
         is_copy_of(op_body(op, 1)->last->prev, op_operand(op_body(op, 0)->last, 0));
}

static void visit_handoff(const Functions *functions, const Op *op, Handoff handoff) {
  if (handoff.results_of && ensures_ownership(functions, handoff.results_of)) {
    note(class_of(functions, op_operand(op, 0)), FREED, op->id);
    return;
  }
  bool is_known = handoff.block || handoff.results_of;
  for (uint32_t i = 0; i < handoff.operands.count; i++) {
    const Value *from = op_operand(op, handoff.operands.first + i);
    unite(functions, from, handoff_argument(handoff, i));
    unite(functions, from, handoff_result(handoff, i));
    Sharing unknown = op_has(op_parent(op), OP_FUNCTION) ? RETURNED : SHARED_WITH_MEMORY;
    note(class_of(functions, from), is_known ? HANDED_ON : unknown, 0);
  }
}

static Sharing sharing_from_nowhere(Functions *functions, const Op *op) {
  if (!op_is(op, "memref.get_global"))
    return BORROWED;
  const Op *global = symbol_resolve(&functions->symbols, op, op_property(op, "name"));
  return op_property(global, "constant") ? BORROWED : BORROWED | SHARED_WITH_MEMORY;
}

static void visit_results(Functions *functions, const Op *op) {
  if (op_runs_regions_once(op) || op_is_sequential_loop(op))
    return;
  Span viewed = {0};
  const Value *source = NULL;
  bool has_source = false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Value *value = &op->results[i];
    if (!type_is_buffer(value->type) || (op_result_marks(op, i) & MARK_ALLOC))
      continue;
    if (!has_source) {
      viewed = op_marked_operands(op, MARK_VIEWED);
      source = viewed.count == 1 ? op_operand(op, viewed.first) : unite_operands(functions, op);
      has_source = true;
    }
    unite(functions, value, source);
    if (op_is(op, "memref.load"))
      note(class_of(functions, value), BORROWED | SHARED_WITH_MEMORY, 0);
    else if (!source || op_has(op, OP_UNKNOWN))
      note(class_of(functions, value), sharing_from_nowhere(functions, op), 0);
  }
}

static void visit_operands(const Functions *functions, const Op *op, uint32_t place) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (!type_is_buffer(op_operand_type(op, i)))
      continue;
    Marks marks = op_operand_marks(op, i);
    bool writes = (marks & MARK_WRITE) || !op_has(op, OP_PURE | OP_TERMINATOR);
    bool is_stored = i == 0 && op_is(op, "memref.store");
    note(class_of(functions, op_operand(op, i)),
         (writes ? WRITTEN : 0) | (marks & MARK_FREE ? FREED : 0) |
             (is_stored ? SHARED_WITH_MEMORY : 0),
         place);
  }
}

// `loop_end` is the last id in the outermost op around that may run its ops again, or 0.
static void visit_regions(Functions *functions, const Op *parent, uint32_t loop_end) {
  bool runs_once = op_runs_regions_once(parent) || op_has(parent, OP_FUNCTION);
  for (uint32_t r = 0; r < parent->region_count; r++) {
    const Region *region = parent->regions[r];
    bool repeats = !runs_once || region->first != region->last;
    uint32_t end = repeats && !loop_end ? parent->last_id : loop_end;
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block) {
        guard_poll(&functions->ctx->guard);
        if (op_has(op, OP_FUNCTION))
          continue;
        const Function *callee = function_of(functions, op);
        if (callee) {
          visit_call(functions, op, callee, end ? end : op->id);
          continue;
        }
        visit_operands(functions, op, end ? end : op->id);
        visit_results(functions, op);
        for (uint32_t h = 0; h < op_handoff_count(op); h++)
          visit_handoff(functions, op, op_handoff(op, h));
        visit_regions(functions, op, end);
      }
  }
}

// Functions

static bool add_sharing(Sharing *known, Sharing more) {
  bool grows = (more & ~*known) != 0;
  *known |= more;
  return grows;
}

// A buffer that is cloned unless it is owned may still be the allocation of another result.
static const AliasClass *class_among_results(const Functions *functions, const Function *function,
                                             Value *buffer) {
  const Value *source = function->has_origins ? buffer_origin(functions, buffer).source : buffer;
  const Op *op = source ? source->op : NULL;
  bool may_be_original = op && ensures_ownership(functions, op);
  return class_of(functions, may_be_original ? op_operand(op_body(op, 0)->last, 0) : buffer);
}

static bool summarize_return(const Functions *functions, const Function *function, const Op *exit) {
  PtrMap first_results = {0};
  bool changed = false;
  for (uint32_t i = 0; i < exit->operand_count; i++) {
    Result *result = &function->results[i];
    if (!type_is_buffer(op_operand_type(exit, i)) || result->twin != TWIN_NONE)
      continue;
    const AliasClass *members = class_of(functions, op_operand(exit, i));
    changed |= add_sharing(&result->sharing, members->sharing & (SHARED | BORROWED));
    void **slot = ptr_map_slot(&functions->ctx->scratch, &first_results,
                               class_among_results(functions, function, op_operand(exit, i)));
    Result *first = *slot;
    *slot = result;
    if (first) {
      changed |= add_sharing(&first->sharing, SHARED_WITH_RESULT);
      changed |= add_sharing(&result->sharing, SHARED_WITH_RESULT);
    }
  }
  return changed;
}

// A declaration returns new buffers, and writes the arguments that it does not say it only reads.
static void summarize_declaration(const Function *function) {
  const Attr *attrs = op_property(function->op, "arg_attrs");
  for (uint32_t i = 0; i < function->type->inputs.count; i++) {
    const Attr *access = attrs ? dict_get(attrs->items[i], "bufferization.access") : NULL;
    if (!attr_is(access, ATTR_STRING) || !str_is(access->text, "read"))
      function->arguments[i] = WRITTEN;
  }
}

static bool summarize(Functions *functions, const Function *function) {
  const Block *entry = op_body(function->op, 0);
  if (!entry) {
    summarize_declaration(function);
    return false;
  }
  for (uint32_t i = 0; i < entry->arguments.count; i++)
    note(class_of(functions, block_argument(entry, i)), SHARED_WITH_ARGUMENT | BORROWED, 0);
  visit_regions(functions, function->op, 0);
  bool changed = false;
  for (uint32_t i = 0; i < entry->arguments.count; i++)
    changed |=
        add_sharing(&function->arguments[i], buffer_sharing(functions, block_argument(entry, i)) &
                                                 (WRITTEN | FREED | SHARED_WITH_MEMORY));
  for (uint32_t i = 0; i < function->returns.count; i++)
    changed |= summarize_return(functions, function, function->returns.items[i]);
  return changed;
}

static void assume_the_worst(const Function *function) {
  for (uint32_t i = 0; i < function->type->inputs.count; i++)
    function->arguments[i] = WRITTEN | FREED | SHARED_WITH_MEMORY;
  for (uint32_t i = 0; i < function->type->results.count; i++)
    function->results[i].sharing = SHARED | BORROWED;
}

static void summarize_group(Functions *functions, const CallGroup *group) {
  for (uint32_t round = 0, changed = true; changed; round++) {
    for (uint32_t i = 0; round == MAX_ROUNDS && i < group->count; i++)
      assume_the_worst(function_of(functions, group->functions[i]));
    changed = false;
    for (uint32_t i = 0; i < group->count; i++)
      changed |= summarize(functions, function_of(functions, group->functions[i]));
    changed &= group->is_cycle;
  }
}

static void observe_call(const Functions *functions, const Function *callee, const Op *call) {
  const Op *around = op_parent(call);
  while (around && !op_has(around, OP_FUNCTION))
    around = op_parent(around);
  const Function *caller = around ? function_of(functions, around) : NULL;
  for (uint32_t i = 0; i < call->result_count; i++) {
    Result *result = &callee->results[i];
    const AliasClass *members = class_of(functions, &call->results[i]);
    bool is_out_of_sight =
        !caller || (members->sharing & SHARED_WITH_MEMORY) ||
        ((members->sharing & RETURNED) && (caller->calls.count || caller->other_user));
    result->sharing_shows |=
        (result->sharing & SHARED) && (is_out_of_sight || members->last_change > call->id);
    result->caller_may_free |= (members->sharing & (FREED | RETURNED)) != 0;
  }
}

void functions_find_sharing(Functions *functions) {
  functions->classes = ARENA_ARRAY(&functions->ctx->scratch, AliasClass, functions->counts.values);
  for (uint32_t i = 0; i < functions->groups.count; i++)
    summarize_group(functions, &functions->groups.items[i]);
  for (uint32_t f = 0; f < functions->all.count; f++) {
    const Function *function = functions->all.items[f];
    for (uint32_t i = 0; i < function->calls.count; i++)
      observe_call(functions, function, function->calls.items[i]);
  }
}
