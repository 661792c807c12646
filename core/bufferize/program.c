#include "core/bufferize/program.h"

#include "core/bufferize/model.h"
#include "core/ir/call_graph.h"

static bool is_listed(const StrVec *list, Str prefix, Str name) {
  for (uint32_t i = 0; i < list->count; i++) {
    Str entry = list->items[i];
    if (entry.length == prefix.length + name.length &&
        str_equal((Str){entry.data, prefix.length}, prefix) &&
        str_equal(str_drop(entry, prefix.length), name))
      return true;
  }
  return false;
}

static bool passes_filters(const BufferizeOptions *options, Str name) {
  Str rest = name, dialect = str_split(&rest, '.');
  if (is_listed(&options->op_filter, str("-"), name))
    return false;
  bool lists_some = options->dialect_filter.count > 0;
  for (uint32_t i = 0; i < options->op_filter.count; i++)
    lists_some |= !str_starts_with(options->op_filter.items[i], "-");
  return !lists_some || is_listed(&options->dialect_filter, str(""), dialect) ||
         is_listed(&options->op_filter, str(""), name);
}

static bool remember(Program *program, const void *key, bool verdict) {
  static const bool verdicts[] = {false, true};
  *ptr_map_slot(&program->ctx->arena, &program->verdicts, key) = (void *)&verdicts[verdict];
  return verdict;
}

bool program_allows(Program *program, const Op *op) {
  const bool *known = ptr_map_get(&program->verdicts, op->info);
  if (known)
    return *known;
  bufd_verdict verdict = hooks_filter_op(program->ctx, op->info->name.data);
  bool is_boundary = op_has(op, OP_FUNCTION | OP_CALL) || str_starts_with(op->info->name, "func.");
  return remember(program, op->info,
                  (!is_boundary || program->options->function_boundaries) &&
                      (verdict == BUFD_NO_OPINION ? passes_filters(program->options, op->info->name)
                                                  : verdict == BUFD_YES));
}

static bool has_allowed_model(Program *program, const Op *op) {
  return op->info->row->buffers && program_allows(program, op);
}

// Branches and the block arguments that they feed change together, or not at all.
static bool branches_bufferize(Program *program, const Region *region) {
  const bool *known = ptr_map_get(&program->verdicts, region);
  if (known)
    return *known;
  bool all = true;
  FOR_EACH_BLOCK (block, region) {
    guard_poll(&program->ctx->guard);
    all &= !block->last || !block->last->successor_count || has_allowed_model(program, block->last);
  }
  return remember(program, region, all);
}

// No conversion fits between the two, so a mask and an op in it that makes a tensor go together.
static bool may_bufferize_pair(Program *program, const Op *op) {
  const Op *outer = op_has(op, OP_SEALED) ? op : op_parent(op);
  bool makes_tensor = false;
  for (uint32_t i = 0; outer && op_has(outer, OP_SEALED) && i < outer->result_count; i++)
    makes_tensor |= type_is_tensor_like(outer->results[i].type);
  if (!makes_tensor)
    return true;
  const Op *inner = op_body(outer, 0)->first;
  return !inner->next || (has_allowed_model(program, inner) && program_allows(program, outer));
}

// Ops that must agree on a type are bufferized together, whatever the filters say of each.
static bool is_bufferized(Program *program, const Op *op, const BufferModel *model) {
  if (op->successor_count)
    return branches_bufferize(program, op->block->region);
  if (op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR))
    return program_model(program, op_parent(op)) != NULL;
  if (op_has(op, OP_CALL | OP_FUNCTION)) {
    const Function *function =
        op_has(op, OP_CALL) ? program_callee(program, op) : ptr_map_get(&program->functions, op);
    return function && function->bufferized;
  }
  if (model->traits & (MODEL_IS_GLOBAL | MODEL_NAMES_GLOBAL)) {
    const Global *global = program_global_state(
        program, model->traits & MODEL_IS_GLOBAL ? op : program_global(program, op));
    return global->in_roots && !global->stays;
  }
  return program_allows(program, op) && may_bufferize_pair(program, op);
}

const BufferModel *program_model(Program *program, const Op *op) {
  const BufferModel *model = op->info->row->buffers;
  return model && is_bufferized(program, op, model) ? model : NULL;
}

Function *program_callee(Program *program, const Op *call) {
  Op *callee = call_callee(&program->summaries.symbols, call);
  return callee ? ptr_map_get(&program->functions, callee) : NULL;
}

Op *program_global(Program *program, const Op *user) {
  return ptr_map_get(&program->named_globals, user);
}

Global *program_global_state(Program *program, const Op *global) {
  Arena *arena = &program->ctx->arena;
  void **slot = ptr_map_slot(arena, &program->globals, global);
  if (!*slot)
    *slot = ARENA_NEW(arena, Global);
  return *slot;
}

static void note_store(Program *program, Global *global) {
  program->stores_globals = global->is_stored = true;
}

void program_note_global(Program *program, const Op *op) {
  const Op *named =
      op_model_has(op, MODEL_IS_GLOBAL) ? op : symbol_global_of(&program->summaries.symbols, op);
  if (!named)
    return;
  *ptr_map_slot(&program->ctx->arena, &program->named_globals, op) = (Op *)named;
  Global *global = program_global_state(program, named);
  global->in_roots |= named == op;
  global->stays |= !has_allowed_model(program, op);
  if (op_model_has(op, MODEL_STORES_GLOBAL))
    note_store(program, global);
  if (named == op && symbol_is_public(op) && op_property(op, "is_mutable"))
    VEC_PUSH(&program->ctx->arena, &program->public_globals, (Op *)op);
}

void program_note_unknown_code(Program *program) {
  for (uint32_t i = 0; i < program->public_globals.count; i++)
    note_store(program, program_global_state(program, program->public_globals.items[i]));
}
