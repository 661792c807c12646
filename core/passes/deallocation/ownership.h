// Which value owns each allocation of one function at each point, and so where it is freed.
//
//   %a = memref.alloc()                  %a owns it.
//   %r = scf.if %c { yield %a }          Ownership moves to %r on this exit,
//        else { yield %argument }        and here %a dies, so it is freed.
//   use(%r)                              %r is freed if a flag, which the scf.if also yields, is
//   set.
//
// All is on the scratch arena.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_OWNERSHIP_H
#define BUFD_CORE_PASSES_DEALLOCATION_OWNERSHIP_H

#include "core/passes/deallocation/deallocation.h"
#include "core/passes/deallocation/tables.h"

typedef struct Buffer Buffer;
typedef struct Exit Exit;

typedef enum BufferKind {
  BUFFER_BORROWED,  // Never an owner: an argument, a global, a view, or a choice among other
                    // buffers.
  BUFFER_ALLOCATED, // By an op or by a callee.
  BUFFER_JOIN,      // What control flow hands to it, with ownership if the source dies there.
} BufferKind;

typedef enum Transfer {
  TRANSFER_LENT,     // Ownership stays where it is.
  TRANSFER_MOVED,    // It passes on.
  TRANSFER_COMPARED, // It passes on if addresses turn out to be equal.
} Transfer;

// An exit hands `from` to `to`.
typedef struct Link {
  Buffer *from, *to;
  Exit *exit;
  uint32_t operand;
  Use *flag; // Of a return: the operand that an earlier run has added for it, or NULL.
  Transfer transfer;

  struct Link *next_source;
} Link;

typedef VEC(Link *) LinkVec;
typedef VEC(Buffer *) BufferVec;

// The members of some groups are freed, except those that one of the roots lies in.
typedef struct Comparison {
  BufferVec groups, roots;
} Comparison;

// An exit hands on both, and the first may be the second.
typedef struct Alias {
  Buffer *root, *source;
} Alias;

// One buffer value, or what one operand of a return becomes.
struct Buffer {
  BufferNode *node; // For a return, that of the operand.
  Value *value;     // NULL for a return.
  BufferKind kind;
  Link *sources;
  Buffer *result;   // Of a loop's block argument: the result that has the same sources.
  Buffer *argument; // The other way.
  Buffer *root;     // Itself, or the buffer whose allocation it is certain to lie in.
  bool is_manual;   // The program frees it itself, or hands it to code that this pass cannot see.
  bool may_be_ours; // It may lie in an allocation that this function must free.

  // Of a root.
  IndexVec uses;           // In order.
  LinkVec handoffs;        // From it and its views to other roots.
  Position borrowed_until; // By what it becomes or is kept in, other than through those.

  // Values defined together that may be one allocation form a group, which is freed as one.
  Buffer *leader, *next_member; // A union-find, and a ring.
  uint32_t member_count, members_handed_on;
  Position lent_until;
  bool is_placed;

  // For the exit in hand.
  const Exit *dies_on, *handed_on;
  Comparison *comparison; // Of a group that dies.
  Buffer *first_receiver; // Of a group that moves, or of a root that is compared.
  uint64_t searched;
  bool is_compared, meets_own_group;
  bool is_asked;      // A flag depends on `is_retained`.
  Value *is_retained; // Whether it lies in an allocation whose owner dies.

  // Whether it owns its allocation. If both, a run-time flag tells.
  bool may_own, may_not_own, needs_flag;
  bool may_be_operand; // Of a declaration's result, which then owns only if its address is new.
  Value *flag;
};

// One way in which control leaves a block or enters a loop.
struct Exit {
  Op *op;
  uint32_t successor;
  Position position; // Of the op.
  LinkVec links;
  BufferVec dying; // Leaders. Once it is resolved, just those that are simply freed.
  BufferVec roots; // Of what it hands on that may be ours, each once.
  VEC(Comparison *) comparisons;
  VEC(Alias) aliases; // Those of a source come before those that lead to it.
  Table *table;       // That of the region, if it ends a block and there is one.
  VEC(Slot) emptied;
  uint32_t target_rank; // With a table.
  bool sweeps;
  bool sweep_compares; // With the roots of its first comparison.
  const Buffer *stamp;
  bool compares; // A free or a flag depends on the comparison.
};

// A group's last use is `after`, or before the start of `block` if that is NULL.
typedef struct Release {
  Buffer *group;
  Block *block;
  Op *after;
} Release;

// A buffer that is in a slot from `after`, or from the start of its range if that is NULL.
typedef struct Listed {
  Buffer *buffer;
  HeldRange range;
  Op *after;
  Slot slot;
  bool ends_in_last_block; // The slot is emptied at the start of that.
  bool sweeps_last_block;
  Span deaths; // While it is placed: the exits that empty the slot.
} Listed;

typedef struct Ownership {
  Context *ctx;
  Op *function;
  const Contract *contract;
  const Lifetimes *lifetimes; // NULL if nothing is ours, so that there is nothing to place.
  BufferGraph *graph;
  Order *order;
  Buffer *of_node;    // By index.
  uint32_t *is_lent;  // Likewise: it may lie in an allocation that another value owns.
  BufferVec buffers;  // In order of definition.
  bool had_flags;     // An earlier run has made it return flags.
  Exit **exits_by_op; // By op id: an array with one for each way out.
  VEC(Exit *) exits;  // In order.
  VEC(Release) releases;
  VEC(Listed) listed;
  VEC(Table *) tables;
  PtrMap tables_by_region;
  uint64_t searches, steps_left; // Of find_comparisons.
  PtrMap comparison_ends; // For a call, the last op that was added after it to work out flags.
} Ownership;

// NULL for a value that is no buffer.
static inline Buffer *buffer_of(const Ownership *ownership, const Value *value) {
  const BufferNode *node =
      type_is_buffer(value->type) ? buffer_node(ownership->graph, value) : NULL;
  return node ? &ownership->of_node[node->index] : NULL;
}

static inline bool buffer_can_own(const Buffer *buffer) {
  return buffer->root == buffer && buffer->may_be_ours && buffer->kind != BUFFER_BORROWED;
}

static inline bool link_is_live(const Link *link) {
  return link->to->root == link->to && link->from->root->may_be_ours;
}

// comparisons.c: for an exit whose dying groups are known. Sets the marks for the exit in hand.
void find_comparisons(Ownership *ownership, Exit *exit);

Buffer *group_of(Buffer *buffer);
bool group_together(Buffer *a, Buffer *b); // Tells whether they were apart.

// The phases, in order.
Ownership *find_owners(Deallocation *pass, BufferGraph *graph,
                       const Lifetimes *lifetimes); // owners.c
void place_releases(Ownership *ownership);          // releases.c
void emit_frees(Ownership *ownership);              // frees.c

// A shifted view has another aligned pointer than its allocation, so comparing addresses would take
// them for two allocations. It could take a freed buffer and a new one for one. This flags, by
// index, the nodes where either could happen, or gives NULL. `stale` is from find_stale.
const uint32_t *find_misleading_comparisons(const Ownership *ownership, const Position *stale);

#endif
