// Alias classes: sets of tensors that may share a buffer. A class holds its writes and the segments
// of time in which its tensors are live. Two classes can merge when no write of one falls inside a
// segment of the other, which takes time in the size of the smaller.
#ifndef BUFD_CORE_BUFFERIZE_CLASSES_H
#define BUFD_CORE_BUFFERIZE_CLASSES_H

#include "core/bufferize/unit.h"

typedef enum EventKind {
  EVENT_WRITE,
  EVENT_READ,      // From a definition to a use that needs the contents.
  EVENT_READ_ONLY, // All the time.
  EVENT_RACE,      // While iterations run at once that all reach the buffer.
  EVENT_SHARE,     // While iterations run at once, outside the slices that this one inserts.
  EVENT_ESCAPE,    // While a memref, a task or unknown code has access to the buffer.
  EVENT_FREED,     // From a free on.
  EVENT_REUSED, // While a loop, or code outside, will use the buffer again. Only a free harms it.
} EventKind;

// A write at the moment `start`, or a segment strictly between `start` and `end`. A write through a
// buffer that the program is given may also come at any time until `end`.
typedef struct Event {
  Position start, end;
  EventKind kind;

  // A node of a treap that is ordered by `start`. No address plays a part, so the conflict that a
  // search meets first is the same on every run.
  Position latest_end; // Of the subtree.
  uint32_t tiebreak, priority;
  struct Event *left, *right;

  const Window *window;
  const Tensor *tensor;
  const Access *access; // The write, or the use that ends the segment. May be NULL for a segment.
  Fates fates;          // Of an escape: how callers must count the buffer as kept.
  const Reach *reach;   // NULL when a read is needed from every point of the segment, and once.
} Event;

struct AliasClass {
  AliasClass *parent; // NULL for the root, which alone has the fields below.
  Event *writes, *segments;
  RangeIndex *by_place; // The same two by window, once a search in time has been slow. Or NULL.
  uint64_t fuel;        // What slow searches of this class may still spend.
  uint32_t size;
  Position earliest;   // The first definition of a member; 0 if a buffer from outside may be in it.
  Position first_free; // Or LAST_POSITION.
  Origins origins;     // As for a result in a summary.
  Fates fates;         // Likewise for an argument. A store to a global is no write here.
  bool has_global;     // So the writes of the unit's `any_global` count as its own.
  bool
      is_held_over; // What one iteration has in it may be read in the next, though not as a tensor.
  Interval carried; // A buffer of it that is allocated in this time may outlive its iteration.
  int32_t first_result; // For summaries.
};

typedef struct Conflict {
  const Event *write, *segment; // NULL when there is none. The second may be a write too.
  bool is_assumed;              // A search gave up, so these two may be harmless.
} Conflict;

AliasClass *class_of(const Tensor *tensor);
void class_add(Unit *unit, AliasClass *class, Event *event);

// Whether an event that is not in the class conflicts with one that is.
Conflict class_conflict(Unit *unit, AliasClass *class, const Event *event);
Conflict classes_conflict(Unit *unit, AliasClass *a, AliasClass *b);
void classes_merge(Unit *unit, AliasClass *a, AliasClass *b);

// segments.c: puts each tensor in a class of its own, with the segments in which it is live.
void classes_begin(Unit *unit);

// The events that an access adds if it is in place; NULL when there is none.
Event *access_write_event(Unit *unit, const Access *access);
Event *access_hold_event(Unit *unit, const Access *access);

// With ACCESS_FREES, the time after the free. Otherwise, in a unit that frees, the loop that would
// need the buffer again if it were freed.
Event *access_free_event(Unit *unit, const Access *access);

// order.c: every access at least once, as the heuristic and the seed order them.
AccessVec decision_order(Unit *unit);

#endif
