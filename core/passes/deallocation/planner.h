// What the stages that settle contracts share. contracts.c runs them in order.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_PLANNER_H
#define BUFD_CORE_PASSES_DEALLOCATION_PLANNER_H

#include "core/passes/deallocation/deallocation.h"

typedef struct Planner {
  Deallocation *pass;
  Context *ctx;
  Op *module; // The outermost op.
  CallGroups groups;
  OpVec calls;          // Direct ones, from one of the functions to another.
  PtrMap lending_types; // Of the functions whose address is taken, and that clone a result.

  // Some function has a buffer that a clone could not stand for. It could reach any result.
  bool has_odd_buffers;
  bool all_return_flags; // Also the functions that could do without.
} Planner;

static inline Contract *add_function(Deallocation *pass, Op *function) {
  Arena *arena = &pass->ctx->arena;
  VEC_PUSH(arena, &pass->functions, function);
  return *ptr_map_slot(arena, &pass->contracts, function) = ARENA_NEW(arena, Contract);
}

static inline bool needs_wrapper(const Deallocation *pass, const Op *function) {
  const Contract *contract = contract_of(pass, function);
  return contract->keeps_views && contract->call && is_called_from_outside(pass, function);
}

// demands.c: sets in the contracts what the module's callers need.
void find_demands(Planner *planner);

// signatures.c

// Moves the body of each function that needs a wrapper to a private one, which the calls then name.
void add_wrappers(Planner *planner);

void return_flags(Planner *planner);

// Whether only a flag could tell a caller if it must free some result.
bool may_or_may_not_own(const Summary *summary);
bool can_return_flags(const Deallocation *pass, const Op *function);

#endif
