// The frees that a program has, in sets that must stay or go together because one buffer may reach
// any of them. clans.c finds the sets, and takeover.c decides what becomes of each.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_CLANS_H
#define BUFD_CORE_PASSES_DEALLOCATION_CLANS_H

#include "core/passes/deallocation/deallocation.h"

enum {
  // Why the frees stay.
  IS_OPEN = 1 << 0,     // They may be given memory that deallocation would not free.
  HAS_OUTSIDE = 1 << 1, // Code outside the module may pass the buffers,
  FREES_ARGUMENTS =
      1 << 2, // and count on these frees. By MLIR's contract, not on those of reallocs.

  // With all three, a pool would grow without bound where the program may free each in turn.
  IS_LOADED = 1 << 3, // They are given buffers from memory.
  NEEDS_POOL = 1 << 4,
  IS_CARRIED = 1 << 5, // One of the buffers outlives the iteration that allocates it.
  POOL_WOULD_GROW = IS_LOADED | NEEDS_POOL | IS_CARRIED,

  IS_INCOMPLETE = 1 << 6,      // Why they go.
  MAY_LEAK = 1 << 7,           // Why their allocations are watched, if they stay.
  GIVES_BACK = 1 << 8,         // A call's result may be an operand that the callee may free.
  IS_SHARED = 1 << 9,          // What they free may be handed on afterwards, under some name.
  FREES_UNWATCHABLE = 1 << 10, // A free follows that allocation.
};

// The families of all functions that calls join. They stay or go together.
typedef struct Clan {
  struct Clan *leader;
  Op *function;
  OpVec frees, allocations;
  OpVec doubted;   // The ops whose allocations are not shown to be freed,
  OpVec returned;  // but for those that callers would free, unless they are pooled.
  bool hands_back; // Outside code may get back an argument that the function may free.
  Op *unwatchable; // One whose allocation is returned, though no caller could tell if it is freed.
  uint32_t flags;
} Clan;

typedef struct Takeover {
  Deallocation *pass;
  Context *ctx;
  VEC(Clan *) clans;
  PtrMap by_argument;
  PtrMap consumed;      // The arguments that are freed on every path.
  PtrMap plain_frees;   // Each is given one allocation, which has no other name and is not watched.
  PtrMap passing_calls; // Those whose callee may free an argument of the caller.
} Takeover;

static inline Clan *leader_of(Clan *clan) {
  while (clan->leader != clan)
    clan = clan->leader = clan->leader->leader;
  return clan;
}

// On the main arena. Each leader has the flags of all its members.
Takeover find_clans(Deallocation *pass);

#endif
