// A global changes only when it is stored to. Until then it may still be updated in place, if
// nothing could tell:
//
//   %old = ml_program.global_load @cache            %m = memref.get_global @cache
//   %new = tensor.insert %x into %old[%i]           memref.store %x, %m[%i]
//   ml_program.global_store @cache = %new
//
// That takes a store later in the block, and no op before it that may load the global. Tensors that
// were loaded earlier are kept from the write by their own segments, as in any other buffer.
#include "core/bufferize/describe.h"
#include "core/ir/edit.h"

typedef struct Updates {
  Unit *unit;
  PtrMap loads;                       // By window: the tensor that a load gives.
  AccessVec writes[GLOBAL_BUCKETS];   // To loaded tensors, since the last store.
  Position last_used[GLOBAL_BUCKETS]; // By an op that may load or store.
} Updates;

static const Op *global_of(const Unit *unit, const Step *step) {
  return program_global(unit->program, step->op);
}

static bool names_global(const Step *step) {
  return step->model && (step->model->traits & MODEL_NAMES_GLOBAL);
}

// The start of the op of `block` that holds the step, or 0 if there is none.
static Position start_in_block(const Unit *unit, const Step *step, const Block *block) {
  const Op *around = op_ancestor_in(step->op, block);
  return around ? op_interval(unit->order, around).start : 0;
}

static void note_store(Updates *updates, Access *store) {
  const Unit *unit = updates->unit;
  const Step *step = store->step;
  const Op *global = global_of(unit, step);
  int32_t bucket = step_global_bucket(unit, step);
  AccessVec *writes = &updates->writes[bucket];
  for (uint32_t i = 0; !step->may_race && i < writes->count; i++) {
    Access *write = writes->items[i];
    const Tensor *loaded = ptr_map_get(&updates->loads, write->window->root);
    if (global_of(unit, loaded->step) == global &&
        start_in_block(unit, write->step, step->block) > updates->last_used[bucket])
      write->flags |= ACCESS_STORED_OVER;
  }
  writes->count = 0;
  // The store changes nothing if its operand has stayed where it was loaded.
  const Tensor *loaded = ptr_map_get(&updates->loads, step->accesses->tensor->window);
  if (loaded && global_of(unit, loaded->step) == global) {
    store->window = loaded->window;
    store->copies = step->accesses;
    step->accesses->copied_by = store;
  }
}

static void note_writes(Updates *updates, const Step *step) {
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    const Tensor *loaded = ptr_map_get(&updates->loads, access->window->root);
    if (loaded && (access->flags & (ACCESS_WRITES | ACCESS_CLAIMS)) &&
        !(access->flags & (ACCESS_FREES | ACCESSES_HOLDING)))
      VEC_PUSH(&updates->unit->ctx->scratch,
               &updates->writes[step_global_bucket(updates->unit, loaded->step)], access);
  }
}

void unit_find_global_updates(Unit *unit) {
  if (!unit->stored_globals)
    return;
  Updates updates = {unit};
  PtrMap stores = {0}; // By step.
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (access->use || !names_global(access->step))
      continue;
    if (access->target)
      *ptr_map_slot(&unit->ctx->scratch, &updates.loads, access->target->window) = access->target;
    else
      *ptr_map_slot(&unit->ctx->scratch, &stores, access->step) = access;
  }
  for (uint32_t i = 0; updates.loads.count && i < unit->steps.count; i++) {
    guard_poll(&unit->ctx->guard);
    const Step *step = unit->steps.items[i];
    Access *store = ptr_map_get(&stores, step);
    if (store)
      note_store(&updates, store);
    note_writes(&updates, step);
    for (GlobalSet used = step->used_globals; used; used &= used - 1)
      updates.last_used[__builtin_ctzll(used)] = step->interval.start;
  }
}

bool store_finds_operand_in_place(const Step *store) {
  const Access *write = store->accesses->copied_by;
  const Tensor *origin = store->accesses->tensor->origin;
  return write && origin->step && names_global(origin->step) && origin->window == write->window &&
         origin->sources->in_place && !origin->sources->copies_result;
}
