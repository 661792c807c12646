// What each buffer value may be, and what becomes of it. A value is handed on to its views, and
// through loops, branches, selects and calls; its aliases are itself and all that it is handed on
// to. Found in near-linear time on the scratch arena, and not updated when the IR changes.
//
// A function without a body is taken to neither free nor keep its arguments.
#ifndef BUFD_CORE_BUFFERS_LIFETIMES_H
#define BUFD_CORE_BUFFERS_LIFETIMES_H

#include "core/buffers/sites.h"
#include "core/ir/effects.h"

// Each is a flag or a position (see sites.h), and 0 where it does not apply.
typedef enum BufferFact {
  // Of the value's aliases.
  BUFFER_LAST_USE,     // Leaves out the ops in a `frees` list.
  BUFFER_FIRST_ACCESS, // Uses other than to make a view, or only to free.
  BUFFER_LAST_ACCESS,
  BUFFER_FIRST_ALIAS,
  BUFFER_LAST_ALIAS,
  BUFFER_HANDED_ON, // Some alias is not simply a view.
  BUFFER_RETURNED,
  BUFFER_CAPTURED, // Stored, made an address or a tensor, or given to an op that may keep it.
  BUFFER_FREED_ELSEWHERE, // May be freed by an op that is not in its `frees`.

  // Of what the value may be. Two values that are visible at one point can be the same buffer only
  // if their ranges of origins overlap, or both are foreign.
  BUFFER_FIRST_ORIGIN,
  BUFFER_LAST_ORIGIN,
  BUFFER_FOREIGN, // An argument, a global, a captured buffer, or one from an earlier iteration.

  BUFFER_FACT_COUNT,
} BufferFact;

// Allocations that are freed under other names, such as the result of a branch that yields one of
// them, together with those frees.
typedef struct Family {
  OpVec frees; // They do nothing else.
  uint32_t allocations;
  bool is_open; // Other ops may free its allocations, or its frees may be given other buffers.
} Family;

typedef struct Lifetime {
  Value *base;    // What the value is certainly a view of, or else itself.
  OpVec frees;    // Of an allocation: the ops that do nothing but free it, or a view of it.
  Family *family; // NULL unless it is BUFFER_FREED_ELSEWHERE.
  uint32_t facts[BUFFER_FACT_COUNT];
} Lifetime;

typedef struct Lifetimes {
  const Sites *sites;
  Lifetime **of_value; // By id.
} Lifetimes;

// Covers and numbers the whole module that `root` is in, since callees matter.
Lifetimes *lifetimes_of(Context *ctx, Op *root);

// NULL for what is not a buffer, or was made later.
static inline const Lifetime *lifetime_of(const Lifetimes *lifetimes, const Value *value) {
  return lifetimes->of_value[value->id];
}

static inline bool lifetime_escapes(const Lifetime *lifetime) {
  return lifetime->facts[BUFFER_RETURNED] || lifetime->facts[BUFFER_CAPTURED];
}

// Whether every alias is defined after the arguments of `site`, and where `site` dominates. If
// that is where a loop's iterations start, no iteration hands the buffer to another.
static inline bool lifetime_is_within(const Lifetime *lifetime, const Site *site) {
  return lifetime->facts[BUFFER_FIRST_ALIAS] > site->start &&
         lifetime->facts[BUFFER_LAST_ALIAS] <= site->end;
}

#endif
