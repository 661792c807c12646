// Finds data races. The run is cut into epochs, and each cell remembers the epoch of its last write
// and of one read. So does each box that is accessed whole. An access races with such an epoch if
// that belongs to another iteration of a running parallel loop, or to a task that nothing orders
// before it, and they share no lock.
#include "core/check/machine.h"

uint32_t epoch_begin(Machine *m) {
  VEC_PUSH(m->arena, &m->epochs, (Epoch){m->task->id, m->locks});
  return m->epochs.count - 1;
}

void order_after(Machine *m, Task *later, const Task *earlier) {
  while (later->ordered.count < earlier->ordered.count || later->ordered.count <= earlier->id)
    VEC_PUSH(m->arena, &later->ordered, 0);
  for (uint32_t id = 0; id < earlier->ordered.count; id++)
    if (later->ordered.items[id] < earlier->ordered.items[id])
      later->ordered.items[id] = earlier->ordered.items[id];
  later->ordered.items[earlier->id] = m->epochs.count - 1;
}

static bool holds(const Lock *locks, int64_t word) {
  while (locks && locks->word != word)
    locks = locks->outer;
  return locks != NULL;
}

void lock_take(Machine *m, int64_t word) {
  m->locks = arena_copy(m->arena, &(Lock){word, m->locks}, sizeof(Lock));
  epoch_begin(m);
}

void lock_release(Machine *m, int64_t word) {
  if (!holds(m->locks, word))
    return;
  const Lock *held = m->locks;
  for (m->locks = NULL; held; held = held->outer)
    if (held->word != word)
      m->locks = arena_copy(m->arena, &(Lock){held->word, m->locks}, sizeof(Lock));
  epoch_begin(m);
}

// What did the access of that epoch, if it may happen at the same time as this one; or else NULL.
static const char *rival(const Machine *m, uint32_t time) {
  const Epoch *epoch = &m->epochs.items[time];
  const char *name = NULL;
  for (const Parallel *loop = m->parallel; loop && !name; loop = loop->outer)
    name = time >= loop->started && time < loop->iteration ? "a parallel iteration" : NULL;
  const IndexVec *ordered = &m->task->ordered;
  if (!name && epoch->task != m->task->id &&
      (epoch->task >= ordered->count || ordered->items[epoch->task] < time))
    name = "another task";
  for (const Lock *lock = m->locks; lock && name; lock = lock->outer)
    name = holds(epoch->locks, lock->word) ? NULL : name;
  return name;
}

// A tensor is never written once something can read it. A collector touches the program's memory
// only while no other code that has it is running, which no lock shows.
bool may_race(const Machine *m, const Storage *storage, bool writes) {
  return (m->parallel || m->tasks.count > 1) && m->rules->schedule == SCHEDULE_EARLY &&
         !m->is_reducing && !is_collecting(m) && (writes || storage->home != HOME_VALUE);
}

static bool allows_races(const Machine *m) {
  return m->rules->racy_copies && m->rules->schedule == SCHEDULE_EARLY && !m->is_reducing &&
         op_is(m->op, "memref.copy");
}

bool is_allowed_race(const Machine *m, uint32_t written_at) {
  return allows_races(m) && rival(m, written_at);
}

_Noreturn static void fail_race(Machine *m, bool writes, uint32_t time, bool rival_writes,
                                const Op *other) {
  Str text = str_format(m->arena, "%s what %s %s", writes ? "writes" : "reads", rival(m, time),
                        rival_writes ? "writes" : "reads");
  SUPPORT(m, !m->observed->has_guessed, "%s, but made-up indices may be the cause", text.data);
  fail_with_note(m, text.data, other, rival_writes ? "written here" : "read here");
}

bool note_access(Machine *m, Cell *cell, bool writes) {
  if (!writes && allows_races(m))
    return !rival(m, cell->written_at);
  if (rival(m, cell->written_at))
    fail_race(m, writes, cell->written_at, true, cell->writer);
  if (writes && rival(m, cell->read_at))
    fail_race(m, writes, cell->read_at, false, NULL);
  // Of two reads that may run at once, keeping the earlier one lets this task's write find it.
  if (!writes && !rival(m, cell->read_at))
    cell->read_at = m->epochs.count - 1;
  return true;
}

// With no tasks, what was accessed before the outermost parallel loop began cannot race.
static const Layer *find_rival(Machine *m, const Layer *layer, const Box *box, int64_t width) {
  uint32_t horizon = 0;
  for (const Parallel *loop = m->parallel; loop && m->tasks.count == 1; loop = loop->outer)
    horizon = loop->started;
  int64_t first = box->start[ADDRESS], end = box_last_address(box) + width;
  for (; (layer = layer_near(m, layer, first, end)) && layer->added_at >= horizon;
       layer = layer->older) {
    spend(m, 1);
    if (rival(m, layer->accessed_at) && layer_meets(m, layer, box, width))
      return layer;
  }
  return NULL;
}

bool check_box_race(Machine *m, const Storage *storage, const Box *box, int64_t width,
                    bool writes) {
  const Layer *written = find_rival(m, storage->layers, box, width);
  if (written && (writes || !allows_races(m)))
    fail_race(m, writes, written->accessed_at, true, written->op);
  const Layer *read = writes ? find_rival(m, storage->reads, box, width) : NULL;
  if (read)
    fail_race(m, writes, read->accessed_at, false, read->op);
  return !written;
}

void note_box_read(Machine *m, Storage *storage, const Box *box, int64_t width) {
  if (allows_races(m))
    return;
  check_box_race(m, storage, box, width, false);
  Box cells = {box->rank, .start = {box->start[ADDRESS]}};
  for (int32_t i = 0; i < box->rank; i++)
    cells.axes[i] = (Axis){box->axes[i].size, {box->axes[i].step[ADDRESS]}};
  layers_add(m, &storage->reads,
             (Layer){.width = width, .op = m->op, .accessed_at = m->epochs.count - 1}, cells);
}
