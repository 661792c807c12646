// How long a use keeps a tensor live, and which ops can come between.
#ifndef BUFD_CORE_BUFFERIZE_REACH_H
#define BUFD_CORE_BUFFERIZE_REACH_H

#include "core/analysis/order.h"

// Searches along branches. Initialise with `order`; the rest starts as zero.
typedef struct PathSearch {
  const Order *order;
  uint32_t *visits; // By block id.
  uint32_t visit;
  const Block **pending;
  struct Mirror *mirrors; // By block id.
  uint64_t *fuel;         // What long searches may still spend. The caller sets it.
  bool gave_up;           // A search ran out of that. The caller clears it.
} PathSearch;

typedef struct Reach {
  Position end;
  Position visit_end; // With a `cycle_region`: the end if its branches did not repeat the user.
  const Op *anchor;   // The user, or the outermost loop that repeats it but not the definition.
  const Block *definition;
  const Region *cycle_region; // The outermost region whose branches repeat the user, if any.
  const Op *parallel;         // The outermost op that may run the user many times at once, if any.
  const Op *payload;          // Likewise, of the ops whose region is a payload.
  bool repeated;    // Values that the user sees may have been others earlier in the reach.
  bool conditional; // The reach may hold points from which the user cannot be reached.
} Reach;

// `end` is the moment until which `user` itself needs the value.
Reach reach_of_use(const Order *order, const Block *definition, const Op *user, Position end);

// Whether `op` shares a block with the user, and that block leaves the loop which it lies among.
// The search is bounded, and says no when in doubt.
bool reach_is_last_visit(PathSearch *search, const Op *op, const Reach *reach);

// Whether the use can follow `op`, which lies within its reach, before the value is defined anew.
// The search is bounded, and says yes when in doubt.
bool reach_may_precede(PathSearch *search, const Op *op, const Reach *reach);

// The mirrored order is another order of the ops, in which the arms of each branch are reversed.
// Control moves forwards in both, so an op cannot lead to one that is earlier in either:
//
//   scf.if %c { A } else { B }      // A B C in the order of time
//   C                               // B A C in the mirrored order
Position mirrored_position(PathSearch *search, const Op *op, Position position);

// The last mirrored position within the reach from which the use may follow.
Position reach_mirrored_end(PathSearch *search, const Reach *reach);

#endif
