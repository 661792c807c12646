#include "core/bufferize/program.h"

#include "core/bufferize/model.h"

static const BufferModel *own_model(const Program *program, const Op *op) {
  bool is_boundary = op_has(op, OP_FUNCTION | OP_CALL);
  return is_boundary && !program->options->function_boundaries ? NULL : op->info->row->buffers;
}

// Branches and the block arguments that they feed change together, or not at all.
static bool branches_bufferize(Program *program, const Region *region) {
  void **verdict = ptr_map_slot(&program->ctx->arena, &program->regions, region);
  if (!*verdict) {
    static const bool verdicts[] = {false, true};
    bool all = true;
    FOR_EACH_BLOCK (block, region)
      all &= !block->last || !block->last->successor_count || own_model(program, block->last);
    *verdict = (void *)&verdicts[all];
  }
  return *(const bool *)*verdict;
}

const BufferModel *program_model(Program *program, const Op *op) {
  const BufferModel *model = op->info->row->buffers;
  const Op *parent = op_parent(op);
  if (!model)
    return NULL;
  if (op->successor_count)
    return branches_bufferize(program, op->block->region) ? model : NULL;
  // What ends a region goes with the op that holds it.
  if (op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR))
    return program_model(program, parent) ? model : NULL;
  if (op_has(op, OP_CALL)) {
    const Function *callee = program_callee(program, op);
    return callee && callee->bufferized ? model : NULL;
  }
  return own_model(program, op);
}

Function *program_callee(Program *program, const Op *call) {
  Op *callee = symbol_resolve(&program->symbols, call, op_property(call, "callee"));
  return callee ? ptr_map_get(&program->functions, callee) : NULL;
}

Op *program_global(Program *program, const Op *user) {
  const Attr *name = op_property(user, "global");
  Op *global = NULL;
  for (const Op *scope = user; scope && !global; scope = symbol_table_around(scope))
    global = symbol_resolve(&program->symbols, scope, name);
  return global;
}

int32_t program_global_bucket(Program *program, const Op *user) {
  const int32_t *bucket = ptr_map_get(&program->global_buckets, program_global(program, user));
  return bucket ? *bucket : NO_POSITION;
}

void program_note_store(Program *program, const Op *store) {
  Arena *arena = &program->ctx->arena;
  void **slot = ptr_map_slot(arena, &program->global_buckets, program_global(program, store));
  if (!*slot) {
    int32_t bucket = (int32_t)(program->stored_global_count++ % GLOBAL_BUCKETS);
    *slot = arena_copy(arena, &bucket, sizeof bucket);
  }
}
