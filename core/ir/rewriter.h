// What a row's `simplify` changes the IR through. The rewriter keeps a worklist: each change queues
// the ops that it may make simpler. New ops are built as usual, and are found through their uses.
// It takes over the ids of ops, and lives on the scratch arena.
#ifndef BUFD_CORE_IR_REWRITER_H
#define BUFD_CORE_IR_REWRITER_H

#include "core/ir/build.h"

typedef struct OpQueue {
  OpVec ops;
  uint32_t next;
} OpQueue;

struct Rewriter {
  Context *ctx;
  PtrMap shape_sources; // For a shaped value, an earlier one with the same sizes.

  // Private.
  Op *root;
  OpQueue narrow, wide;
  HashSet constants;
  PtrMap last_constants; // By region.
};

// Simplifies the ops in `root`, erases unused ones that have no regions, and gathers constants,
// some of which may end up unused. Every block must be reachable. Each simplification takes one
// from `budget`, and none is made once that is 0.
void rewrite_all(Context *ctx, Op *root, uint64_t *budget);

// Where the ops go that `op` will use.
Builder rewrite_builder(Rewriter *rewriter, Op *op);

// False if `from` had no uses.
bool rewrite_uses(Rewriter *rewriter, Value *from, Value *to);

// These return true, for `simplify` to return in turn.
bool rewrite_replace(Rewriter *rewriter, Op *op, Value *value);
bool rewrite_erase(Rewriter *rewriter, Op *op);

// Replaces `op` by the ops of `block`, one of its own, and its results by what that yields. The
// uses of the block's arguments must have been replaced.
bool rewrite_inline(Rewriter *rewriter, Op *op, Block *block);

// An op as it was before a change in place that may prove invalid.
typedef struct Trial {
  Op *op;
  const Attr *properties;
  ValueVec operands;
  Types results;
} Trial;

Trial rewrite_begin(Rewriter *rewriter, Op *op);

// Keeps the changes to the op's operands, properties and result types if it passes its own checks,
// and otherwise undoes them. The users of a result keep their type through a cast.
bool rewrite_commit(Rewriter *rewriter, const Trial *trial);

// A tensor or a memref as another type, through a cast if need be.
Value *build_cast(Builder *builder, Value *value, const Type *type);
bool cast_is_legal(Context *ctx, const Type *from, const Type *to);

#endif
