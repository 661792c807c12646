// For each piece of memory in a function, the ops that touch it, in the order of the text. The
// rewrites keep these lists true as they go, so one analysis serves them all.
//
// An op's id is its position. An op that is added or moved takes the id of the op that it is put
// before, so equal ids say nothing of order. All is on the scratch arena.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_TOUCHES_H
#define BUFD_CORE_PASSES_PLAN_COPIES_TOUCHES_H

#include "core/ir/build.h"
#include "core/ir/effects.h"
#include "core/ir/symbols.h"

// A rewrite that would look at more touches or ops than this is not made.
enum { SEARCH_LIMIT = 256 };

typedef struct Touch Touch;
typedef struct Overwrite Overwrite;

// An allocation, a constant, or all other memory as one: that is called foreign.
typedef struct Storage {
  Touch *first, *last;
  Op *allocation;
  OpVec frees;
  // From this op of its block on, the allocation may be reached in unseen ways and is foreign.
  Op *escape;
  const Attr *constant; // The initial value.
  uint32_t too_early;   // From this position, the last touch proved too far to search for.
  bool has_lost_touches;
} Storage;

typedef uint32_t TouchFlags;
enum {
  TOUCH_WRITES = 1 << 0,
  TOUCH_DISCARDS = 1 << 1, // It neither reads nor keeps anything of what the operand held.
  TOUCH_IN_STEP = 1 << 2,  // Each element is read only for the same element of the op's target.
};

struct Touch {
  Touch *prev, *next;
  Storage *storage;
  Op *op;
  Use *use; // NULL for an allocation, and for an op that may do anything to the storage.
  Overwrite *overwrite;
  TouchFlags flags;
};

// An op that changes nothing but one operand, and all of that.
struct Overwrite {
  Op *op;
  Touch *target;
  Touch *touches; // By operand. One that is no buffer has no storage.
  bool is_copy;   // Of operand 0.
  Value *filler;  // What every element becomes, or NULL.
};

// What is known of a buffer value.
typedef struct View {
  Storage *storage; // NULL stands for foreign too.
  Value *parent;    // NULL unless each of its elements is another one of this value's.
  bool is_whole;    // It has every element of an allocation.
  bool is_plain;    // Its parents lead to the allocation.
} View;

typedef struct Touches {
  Context *ctx;
  Op *function;
  uint32_t position_count;
  Storage foreign;
  VEC(Storage *) allocations;
  VEC(Overwrite *) overwrites; // In order. An erased one has no op.
  VEC(View) views;             // By value id.
  ValueVec orphans;            // They have lost a use.
} Touches;

// Whether its regions may run at any time, or see nothing from outside.
bool op_is_opaque(const Op *op);

// Whether the op's marks tell all that becomes of a buffer operand.
bool op_accounts_for(const Op *op, uint32_t operand);

// Numbers the function.
Touches *touches_of(Context *ctx, Op *function, SymbolTables *symbols);

static inline const View *view_of(const Touches *touches, const Value *value) {
  return &touches->views.items[value->id];
}
static inline Value *touched_value(const Touch *touch) {
  return touch->use->value;
}

// Gives a new or moved op the position of the op after it.
static inline void take_position(Op *op) {
  op->id = op->last_id = op->next->id;
}

// Tells of an op that has been inserted to take a view.
void touches_add_view(Touches *touches, Op *op);

// `after` is a touch of the storage, or NULL for the front.
void touch_link(Touch *touch, Storage *storage, Touch *after);
void touch_unlink(Touch *touch);

void overwrite_erase(Touches *touches, Overwrite *overwrite);

// Whether it discards its operand, and its op does not otherwise touch the storage.
bool touch_only_discards(const Touch *touch);

// Whether the touch stands in `block` and ends all that its storage held.
bool touch_starts_afresh(const Touches *touches, const Touch *touch, const Block *block);

// Whether nothing reads what the storage holds after the op of `block` that has this touch in it.
bool is_dead_after(const Touches *touches, const Touch *touch, const Block *block);

// Erases the allocations, frees, views and constants that the rewrites have left unused.
void touches_sweep(Touches *touches);

#endif
