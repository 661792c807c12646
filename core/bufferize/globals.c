// Each global that a unit loads or stores has a stand-in: a tensor that its loads are views of, and
// that its stores write. A call stores to those that the summary of its callee lists.
//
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

// A call may name this many globals at no cost. Longer lists draw on the fuel of its function.
enum { FREE_GLOBALS = 64, FIRST_FUEL = 1024, FUEL_PER_OP = 64 };

// One global that the unit may load or store.
typedef struct StandIn {
  Tensor tensor;
  Position last_used; // By an op that has been described.
  AccessVec writes;   // To loaded tensors, since the last store.
  bool is_listed[2];  // In each of the unit's `used`.
} StandIn;

typedef struct Store {
  Access *access;
  Position last_used, last_assumed; // The last ops before it that may use its global.
} Store;

typedef struct Globals {
  PtrMap stand_ins;                 // By Global.
  PtrMap stores;                    // By step.
  Position last_used, last_assumed; // By an op that may use any global.
  GlobalSet used[2];                // What the unit loads, and what it stores.
  uint64_t fuel;
  PtrMap loads; // By window: the tensor that a load gives.
} Globals;

static const GlobalSet all_globals = {GLOBALS_ALL};

static Globals *globals_of(Unit *unit) {
  if (!unit->globals) {
    unit->globals = ARENA_NEW(&unit->ctx->scratch, Globals);
    unit->globals->fuel = FIRST_FUEL + (uint64_t)FUEL_PER_OP * unit->order->counts.ops;
  }
  return unit->globals;
}

static Tensor *use_global(Unit *unit, const Step *step, const Global *global, bool stores) {
  Arena *scratch = &unit->ctx->scratch;
  void **slot = ptr_map_slot(scratch, &globals_of(unit)->stand_ins, global);
  if (!*slot)
    define_stand_in(unit, *slot = ARENA_NEW(scratch, StandIn));
  StandIn *stand_in = *slot;
  if (!stand_in->is_listed[stores])
    VEC_PUSH(scratch, &unit->globals->used[stores].listed, global);
  stand_in->is_listed[stores] = true;
  stand_in->last_used = step->interval.start;
  return &stand_in->tensor;
}

static bool grow_set(Arena *arena, GlobalSet *set, const GlobalSet *used) {
  bool widens = used->scope > set->scope;
  set->scope = widens ? used->scope : set->scope;
  if (set->scope != GLOBALS_LISTED || used->listed.count == set->listed.count)
    return widens;
  set->listed.count = set->listed.capacity = used->listed.count;
  set->listed.items = arena_copy(arena, used->listed.items, used->listed.count * sizeof(Global *));
  return true;
}

bool summarize_globals(Unit *unit) {
  if (!unit->globals)
    return false;
  Arena *arena = &unit->ctx->arena;
  bool grows = grow_set(arena, &unit->function->loaded_globals, &unit->globals->used[false]);
  return grow_set(arena, &unit->function->stored_globals, &unit->globals->used[true]) || grows;
}

static Access *add_store(Unit *unit, Step *step, Tensor *stand_in) {
  return step_add_access(unit, step, stand_in, ACCESS_WRITES | ACCESS_FORCED | ACCESS_STORES);
}

static Access *store_to_any(Unit *unit, Step *step) {
  if (!unit->any_global)
    define_stand_in(unit, unit->any_global = ARENA_NEW(&unit->ctx->scratch, Tensor));
  return add_store(unit, step, unit->any_global);
}

static void use_globals(Unit *unit, Step *step, const GlobalSet *set, bool stores) {
  if (!unit->program->stores_globals)
    return;
  Globals *globals = globals_of(unit);
  uint32_t count = set->listed.count, cost = count > FREE_GLOBALS ? count : 0;
  if (set->scope == GLOBALS_LISTED && cost <= globals->fuel) {
    globals->fuel -= cost;
    for (uint32_t i = 0; i < count; i++) {
      guard_poll(&unit->ctx->guard);
      Tensor *stand_in = use_global(unit, step, set->listed.items[i], stores);
      if (stores)
        add_store(unit, step, stand_in);
    }
    return;
  }
  GlobalScope scope = set->scope == GLOBALS_ALL ? GLOBALS_ALL : GLOBALS_ASSUMED;
  *(scope == GLOBALS_ALL ? &globals->last_used : &globals->last_assumed) = step->interval.start;
  if (stores)
    store_to_any(unit, step)->flags |= scope == GLOBALS_ASSUMED ? ACCESS_ASSUMED : 0;
  if (globals->used[stores].scope < scope)
    globals->used[stores].scope = scope;
}

void step_call_globals(Unit *unit, Step *step, const Function *callee) {
  use_globals(unit, step, callee ? &callee->stored_globals : &all_globals, true);
  if (callee)
    use_globals(unit, step, &callee->loaded_globals, false);
}

void step_may_load_globals(Unit *unit, Step *step) {
  use_globals(unit, step, &all_globals, false);
}

void step_leave_globals(Unit *unit, Step *step) {
  if (!unit->program->stores_globals)
    return;
  store_to_any(unit, step);
  globals_of(unit)->last_used = step->interval.start;
}

static const Global *global_of(const Unit *unit, const Step *step) {
  return program_global_state(unit->program, program_global(unit->program, step->op));
}

void step_store_global(Unit *unit, Step *step) {
  Arena *scratch = &unit->ctx->scratch;
  Globals *globals = globals_of(unit);
  const Global *global = global_of(unit, step);
  const StandIn *known = ptr_map_get(&globals->stand_ins, global);
  Store store = {.last_used = position_later(globals->last_used, known ? known->last_used : 0),
                 .last_assumed = globals->last_assumed};
  store.access = add_store(unit, step, use_global(unit, step, global, true));
  *ptr_map_slot(scratch, &globals->stores, step) = arena_copy(scratch, &store, sizeof store);
}

void step_load_global(Unit *unit, Step *step) {
  Tensor *loaded = step_result(unit, step, 0);
  const Global *global = global_of(unit, step);
  if (!global->is_stored) {
    tensor_from_outside(loaded, false);
    return;
  }
  access_flows_to(step_add_access(unit, step, use_global(unit, step, global, false), 0), loaded, 0);
  loaded->definition = DEFINED_UNKNOWN;
}

// The start of the op of `block` that holds the step, or 0 if there is none.
static Position start_in_block(const Unit *unit, const Step *step, const Block *block) {
  const Op *around = op_ancestor_in(step->op, block);
  return around ? op_interval(unit->order, around).start : 0;
}

// That of the global which was loaded as this window, or NULL.
static StandIn *loaded_from(const Unit *unit, const Window *window) {
  const Tensor *loaded = ptr_map_get(&unit->globals->loads, window);
  return loaded ? (StandIn *)loaded->sources->tensor : NULL;
}

static void note_store(const Unit *unit, const Store *store) {
  const Step *step = store->access->step;
  StandIn *stand_in = (StandIn *)store->access->tensor;
  for (uint32_t i = 0; !step->may_race && i < stand_in->writes.count; i++) {
    Access *write = stand_in->writes.items[i];
    Position start = start_in_block(unit, write->step, step->block);
    if (start > store->last_used)
      write->flags |= start > store->last_assumed ? ACCESS_STORED_OVER : ACCESS_ASSUMED;
  }
  stand_in->writes.count = 0;
  // The store changes nothing if its operand has stayed where it was loaded.
  Access *operand = step->accesses;
  if (loaded_from(unit, operand->tensor->window) == stand_in) {
    store->access->window = operand->tensor->window;
    store->access->copies = operand;
    operand->copied_by = store->access;
  }
}

static void note_writes(const Unit *unit, const Step *step) {
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    StandIn *stand_in = loaded_from(unit, access->window->root);
    if (stand_in && (access->flags & (ACCESS_WRITES | ACCESS_CLAIMS)) &&
        !(access->flags & (ACCESS_FREES | ACCESSES_HOLDING)))
      VEC_PUSH(&unit->ctx->scratch, &stand_in->writes, access);
  }
}

void unit_find_global_updates(Unit *unit) {
  Globals *globals = unit->globals;
  if (!globals || !globals->stores.count)
    return;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (!access->use && access->target && step_model_has(access->step, MODEL_NAMES_GLOBAL))
      *ptr_map_slot(&unit->ctx->scratch, &globals->loads, access->target->window) = access->target;
  }
  for (uint32_t i = 0; globals->loads.count && i < unit->steps.count; i++) {
    guard_poll(&unit->ctx->guard);
    const Store *store = ptr_map_get(&globals->stores, unit->steps.items[i]);
    if (store)
      note_store(unit, store);
    note_writes(unit, unit->steps.items[i]);
  }
}

bool store_finds_operand_in_place(const Step *store) {
  const Access *write = store->accesses->copied_by;
  const Tensor *origin = store->accesses->tensor->origin;
  return write && step_model_has(origin->step, MODEL_NAMES_GLOBAL) &&
         origin->window == write->window && origin->sources->in_place &&
         !origin->sources->copies_result;
}
