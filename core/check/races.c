// Finds data races. The run is cut into epochs, and each cell remembers the epoch of its last write
// and of one read. An access races with such an epoch if that belongs to another iteration of a
// running parallel loop, or to a task that nothing orders before it, and they share no lock.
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

static bool holds(const Lock *locks, const Cell *word) {
  while (locks && locks->word != word)
    locks = locks->outer;
  return locks != NULL;
}

void lock_take(Machine *m, const Cell *word) {
  m->locks = arena_copy(m->arena, &(Lock){word, m->locks}, sizeof(Lock));
  epoch_begin(m);
}

void lock_release(Machine *m, const Cell *word) {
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

static bool is_watching(const Machine *m) {
  return m->rules->schedule == SCHEDULE_EARLY && !m->is_reducing;
}

bool note_read(Machine *m, Cell *cell) {
  if (!is_watching(m))
    return true;
  const char *writer = rival(m, cell->written_at);
  if (m->rules->racy_copies && op_is(m->op, "memref.copy"))
    return !writer;
  EXPECT(m, !writer, "reads what %s writes", writer);
  // Of two reads that may run at once, keeping the earlier one lets this task's write find it.
  if (!rival(m, cell->read_at))
    cell->read_at = m->epochs.count - 1;
  return true;
}

void note_write(Machine *m, Cell *cell) {
  if (!is_watching(m))
    return;
  const char *writer = rival(m, cell->written_at), *reader = rival(m, cell->read_at);
  EXPECT(m, !writer, "writes what %s writes", writer);
  EXPECT(m, !reader, "writes what %s reads", reader);
  cell->written_at = m->epochs.count - 1;
}
