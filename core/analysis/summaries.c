#include "core/analysis/summaries.h"

#include "core/analysis/buffer_graph.h"

// After this many rounds over a cycle of calls, its functions share all that is known of any.
// A short one gets more, since a fact may need one for each argument that it is passed through.
enum { EXACT_ROUNDS = 8, SHORT_CYCLE = 16, SHORT_CYCLE_ROUNDS = 64 };

Summary *summary_new(Arena *arena, const Type *type) {
  Summary *summary = ARENA_NEW(arena, Summary);
  *summary = (Summary){ARENA_ARRAY(arena, ArgumentSummary, type->inputs.count),
                       ARENA_ARRAY(arena, ResultSummary, type->results.count), type->inputs.count,
                       type->results.count};
  for (uint32_t i = 0; i < type->inputs.count; i++)
    summary->arguments[i].group = NO_INDEX;
  for (uint32_t i = 0; i < type->results.count; i++)
    summary->results[i].group = (int32_t)i;
  return summary;
}

void summary_append_argument(Summaries *summaries, const Op *function, Fates fates) {
  Summary *summary = ptr_map_get(&summaries->by_function, function);
  if (!summary)
    return;
  ArgumentSummary *arguments =
      ARENA_ARRAY(&summaries->ctx->arena, ArgumentSummary, summary->argument_count + 1);
  for (uint32_t i = 0; i < summary->argument_count; i++)
    arguments[i] = summary->arguments[i];
  arguments[summary->argument_count++] = (ArgumentSummary){fates, NO_INDEX};
  summary->arguments = arguments;
}

// Groups are a union-find over the results, whose roots are the first of each.

static int32_t group_root(const Summary *summary, int32_t result) {
  ResultSummary *results = summary->results;
  while (results[result].group != result)
    result = results[result].group = results[results[result].group].group;
  return result;
}

bool summary_join_results(Summary *summary, int32_t a, int32_t b) {
  a = group_root(summary, a);
  b = group_root(summary, b);
  summary->results[a > b ? a : b].group = a > b ? b : a;
  return a != b;
}

bool summary_join_argument(Summary *summary, uint32_t argument, int32_t result) {
  int32_t *group = &summary->arguments[argument].group;
  if (*group != NO_INDEX)
    return summary_join_results(summary, *group, result);
  *group = result;
  return true;
}

void summary_settle_groups(Summary *summary) {
  for (uint32_t i = 0; i < summary->result_count; i++)
    summary->results[i].group = group_root(summary, (int32_t)i);
  // Results that may be one allocation are pooled together.
  for (int sweep = 0; sweep < 2; sweep++)
    for (ResultSummary *result = summary->results;
         result != ITEMS_AFTER(summary->results, summary->result_count); result++) {
      result->is_pooled = summary->results[result->group].is_pooled |= result->is_pooled;
      result->has_company = summary->results[result->group].has_company |=
          result != &summary->results[result->group];
      result->origins |= result->is_pooled ? ORIGIN_MEMORY | ORIGIN_BORROWED : 0;
    }
  for (uint32_t i = 0; i < summary->argument_count; i++)
    if (summary->arguments[i].group != NO_INDEX)
      summary->arguments[i].group = group_root(summary, summary->arguments[i].group);
}

// Declarations

static const Attr *listed_attr(const Op *function, const char *list, uint32_t index,
                               const char *name) {
  const Attr *all = function ? op_property(function, list) : NULL;
  return all ? dict_get(all->items[index], name) : NULL;
}

const Attr *function_argument_attr(const Op *function, uint32_t argument, const char *name) {
  return listed_attr(function, "arg_attrs", argument, name);
}

static bool is_memory(const Type *type) {
  return type_is_buffer(type) || type_is_tensor_like(type);
}

static Fates declared_access(const Op *function, uint32_t argument) {
  const Attr *access = function_argument_attr(function, argument, "bufferization.access");
  Str text = attr_is(access, ATTR_STRING) ? access->text : str("");
  if (str_is(text, "none"))
    return 0;
  return (str_is(text, "write") ? 0 : FATE_READ) | (str_is(text, "read") ? 0 : FATE_WRITTEN);
}

Summary *summary_of_declaration(Arena *arena, const Op *function, const Type *type) {
  Summary *summary = summary_new(arena, type);
  // A ledger keeps addresses but follows none, and no other code looks at its memory.
  if (function && op_attribute(function, LEDGER_ATTRIBUTE)) {
    summary->effects = EFFECT_READ | EFFECT_WRITE;
    return summary;
  }
  summary->is_declared = true;
  summary->effects = EFFECT_UNKNOWN | EFFECT_WAIT;
  int32_t group = NO_INDEX;
  for (uint32_t i = 0; i < type->results.count; i++) {
    if (!is_memory(type->results.items[i]))
      continue;
    summary->results[i].origins = ORIGIN_HEAP;
    if (listed_attr(function, "res_attrs", i, "bufd.no_alias"))
      continue;
    summary->results[i].origins |= ORIGIN_UNKNOWN;
    summary->results[i].group = group = group == NO_INDEX ? (int32_t)i : group;
  }
  for (uint32_t i = 0; i < type->inputs.count; i++) {
    ArgumentSummary *argument = &summary->arguments[i];
    argument->fates = declared_access(function, i);
    if (!is_memory(type->inputs.items[i]) || function_argument_attr(function, i, "bufd.no_capture"))
      continue;
    argument->fates |= FATE_LENT;
    argument->group = group;
  }
  summary_settle_groups(summary);
  return summary;
}

static Summary *declared(Summaries *summaries, const Op *function, const Type *type) {
  Arena *arena = &summaries->ctx->arena;
  void **slot = ptr_map_slot(arena, &summaries->declared, function ? (const void *)function : type);
  // A pass may have changed the function's type since.
  const Summary *known = *slot;
  if (!known || known->argument_count != type->inputs.count ||
      known->result_count != type->results.count)
    *slot = summary_of_declaration(arena, function, type);
  // A body that has not been looked at may do more than a declaration is allowed to.
  for (uint32_t i = 0; *slot != known && function && op_body(function, 0) && i < type->inputs.count;
       i++)
    ((Summary *)*slot)->arguments[i].fates |= FATE_ESCAPED;
  return *slot;
}

const Summary *summary_of_call(Summaries *summaries, const Op *op) {
  if (!op_has(op, OP_CALL | OP_INDIRECT_CALL))
    return NULL;
  if (op_has(op, OP_INDIRECT_CALL))
    return declared(summaries, NULL, op_operand_type(op, 0));
  const Op *callee = call_callee(&summaries->symbols, op);
  const Summary *summary = summary_of(summaries, callee);
  return summary ? summary : declared(summaries, callee, function_type(callee));
}

// Bodies

// Adds what `from` says of the same signature, but for twins. Tells whether that was anything new.
static bool summary_add(Summary *into, const Summary *from) {
  bool changed = add_flags(&into->contents, from->contents);
  changed |= add_flags(&into->effects, from->effects);
  changed |= add_flags(&into->leftovers, from->leftovers);
  changed |= add_flags(&into->added_contents, from->added_contents);
  for (uint32_t i = 0; i < into->result_count; i++) {
    changed |= add_flags(&into->results[i].origins, from->results[i].origins);
    changed |= add_flags(&into->results[i].fates, from->results[i].fates);
    changed |= add_flags(&into->results[i].holds, from->results[i].holds);
    changed |= add_flag(&into->results[i].is_pooled, from->results[i].is_pooled);
    changed |= summary_join_results(into, (int32_t)i, from->results[i].group);
  }
  for (uint32_t i = 0; i < into->argument_count; i++) {
    changed |= add_flags(&into->arguments[i].fates, from->arguments[i].fates);
    changed |= add_flags(&into->arguments[i].holds, from->arguments[i].holds);
    changed |= add_flags(&into->arguments[i].as_handle, from->arguments[i].as_handle);
    if (from->arguments[i].group != NO_INDEX)
      changed |= summary_join_argument(into, i, from->arguments[i].group);
  }
  summary_settle_groups(into);
  return changed;
}

static Summary *stored_summary(const Summaries *summaries, const Op *function) {
  return ptr_map_get(&summaries->by_function, function);
}

// A fact may need a round for each function of a long cycle. Giving all of them what any has ends
// that after a round for each flag.
static void share_facts(const Summaries *summaries, const CallGroup *group) {
  ArgumentSummary argument = {0};
  ResultSummary result = {0};
  Summary all = {0};
  bool returns_arguments = false;
  for (int spreads = 0; spreads < 2; spreads++)
    for (uint32_t f = 0; f < group->count; f++) {
      Summary *summary = stored_summary(summaries, group->functions[f]);
      const Type *type = function_type(group->functions[f]);
      summary->contents = all.contents |= summary->contents;
      summary->effects = all.effects |= summary->effects;
      summary->added_contents = all.added_contents |= summary->added_contents;
      summary->leftovers = all.leftovers |= summary->leftovers;
      int32_t first = NO_INDEX;
      for (uint32_t i = 0; i < summary->result_count; i++) {
        if (!type_is_buffer(type->results.items[i]))
          continue;
        summary->results[i].origins = result.origins |= summary->results[i].origins;
        summary->results[i].fates = result.fates |= summary->results[i].fates;
        summary->results[i].holds = result.holds |= summary->results[i].holds;
        summary->results[i].is_pooled = result.is_pooled |= summary->results[i].is_pooled;
        summary->results[i].group = first = first == NO_INDEX ? (int32_t)i : first;
      }
      for (uint32_t i = 0; i < summary->argument_count; i++) {
        summary->arguments[i].fates = argument.fates |= summary->arguments[i].fates;
        summary->arguments[i].holds = argument.holds |= summary->arguments[i].holds;
        summary->arguments[i].as_handle = argument.as_handle |= summary->arguments[i].as_handle;
        returns_arguments |= summary->arguments[i].group != NO_INDEX;
        summary->arguments[i].group = returns_arguments ? first : NO_INDEX;
      }
    }
}

void summarize_group(Summaries *summaries, const CallGroup *group) {
  Context *ctx = summaries->ctx;
  if (!op_body(group->functions[0], 0) || op_attribute(group->functions[0], LEDGER_ATTRIBUTE))
    return;
  for (uint32_t i = 0; i < group->count; i++)
    *ptr_map_slot(&ctx->arena, &summaries->by_function, group->functions[i]) =
        summary_new(&ctx->arena, function_type(group->functions[i]));
  for (unsigned round = 1, changed = true; changed; round++) {
    changed = false;
    for (uint32_t i = 0; i < group->count; i++) {
      ArenaMark mark = arena_mark(&ctx->scratch);
      Summary *stored = stored_summary(summaries, group->functions[i]);
      const Summary *found = summarize_body(summaries, group->functions[i], !group->is_cycle);
      changed |= summary_add(stored, found) && group->is_cycle;
      for (uint32_t k = 0; k < stored->result_count; k++) {
        stored->results[k].same = found->results[k].same;
        stored->results[k].base = found->results[k].base;
      }
      arena_rewind(&ctx->scratch, mark);
    }
    if (changed && round >= (group->count <= SHORT_CYCLE ? SHORT_CYCLE_ROUNDS : EXACT_ROUNDS))
      share_facts(summaries, group);
  }
}

// The context's marks also have those of ops that are only described, or have been erased.
static bool has_free(Context *ctx, Op *root) {
  while (op_parent(root))
    root = op_parent(root);
  WALK_OPS (op, ctx, root)
    if (op_marked_operands(op, MARK_FREE).count)
      return true;
  return false;
}

bool module_frees(Summaries *summaries, Op *op) {
  if (summaries->frees == FREES_UNASKED)
    summaries->frees = (summaries->ctx->marks & MARK_FREE) && has_free(summaries->ctx, op)
                           ? FREES_SOME
                           : FREES_NONE;
  return summaries->frees == FREES_SOME;
}

// The innermost symbol table that has the first and the last in it, and so all that they can name.
static Op *table_around_both(Op *first, const Op *last) {
  for (; op_parent(first); first = op_parent(first))
    for (const Op *op = last; op && op_has(first, OP_SYMBOL_TABLE); op = op_parent(op))
      if (op == first)
        return first;
  return first;
}

void summarize_callees(Summaries *summaries, Op *const *roots, uint32_t count) {
  Context *ctx = summaries->ctx;
  bool has_calls = ctx->traits & (OP_CALL | OP_INDIRECT_CALL),
       has_transfers = ctx->marks & MARK_ASYNC;
  if (!count || !(has_calls || has_transfers))
    return;
  Op *root = table_around_both(roots[0], roots[count - 1]);
  summaries->tags_are_idle = has_transfers && tags_are_idle_at_calls(&summaries->symbols, root);
  if (!has_calls)
    return;

  ArenaMark mark = arena_mark(&ctx->scratch);
  CallGraphOps ops = {0};
  OpVec addressed = {0};
  PtrMap called = {0};
  WALK_OPS (op, ctx, root) {
    call_graph_note(ctx, &ops, op);
    Op *function = op_has(op, OP_CALL) ? call_callee(&summaries->symbols, op)
                                       : function_addressed_by(&summaries->symbols, op);
    if (function)
      *ptr_map_slot(&ctx->scratch, &called, function) = function;
    summaries->has_concurrent_calls |=
        op_has(op, OP_CALL | OP_INDIRECT_CALL) && concurrent_op_around(op);
    if (function && !op_has(op, OP_CALL) && op_body(function, 0))
      VEC_PUSH(&ctx->scratch, &addressed, function);
  }
  CallGroups groups = call_groups_among(&summaries->symbols, ops);
  summaries->declared = (PtrMap){0};
  // An indirect call may also do what any function of its type does whose address is taken.
  for (unsigned round = 0, changed = true; changed; round++) {
    for (uint32_t i = 0; i < groups.count; i++)
      if (ptr_map_get(&called, groups.items[i].functions[0]))
        summarize_group(summaries, &groups.items[i]);
    changed = false;
    for (uint32_t i = 0; i < addressed.count; i++) {
      Summary *indirect = declared(summaries, NULL, function_type(addressed.items[i]));
      const Summary *body = stored_summary(summaries, addressed.items[i]);
      changed |= summary_add(indirect, body);
      for (uint32_t k = 0; k < body->argument_count; k++)
        indirect->has_lending_body |= (body->arguments[k].fates & FATE_LENT) != 0;

      for (uint32_t k = 0; round == EXACT_ROUNDS && k < indirect->argument_count; k++)
        indirect->arguments[k].fates |= FATE_READ | FATE_WRITTEN | FATE_ESCAPED;
    }
    changed &= round <= EXACT_ROUNDS;
  }
  arena_rewind(&ctx->scratch, mark);
}
