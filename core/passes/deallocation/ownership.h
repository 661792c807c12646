// Who frees each buffer of one function, and where. docs/passes/buffer-deallocation-pipeline.md
// explains the method. All of it is on the scratch arena, except summaries.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_OWNERSHIP_H
#define BUFD_CORE_PASSES_DEALLOCATION_OWNERSHIP_H

#include "core/ir/handoff.h"
#include "core/ir/symbols.h"
#include "core/passes/deallocation/order.h"

// What lets a second run see that its work is done: the first is on an scf.if that clones a buffer
// unless it is owned, and the second on a function that returns its ownership flags.
#define OWNED_ATTRIBUTE "bufd.owned"
#define RETURNS_OWNERSHIP_ATTRIBUTE "bufd.returns_ownership"

typedef struct Buffer Buffer;
typedef struct Edge Edge;

typedef enum BufferKind {
  BUFFER_FOREIGN,   // Never ours to free: an argument, a global, or a choice among other buffers.
  BUFFER_ALLOCATED, // By an op or by a callee.
  BUFFER_VIEW,      // Of its one source.
  BUFFER_JOIN,      // What control flow hands to it, with the duty to free it if that ends there.
} BufferKind;

typedef enum Transfer {
  TRANSFER_LENT,    // The duty stays where it is.
  TRANSFER_MOVED,   // It passes on.
  TRANSFER_TANGLED, // It passes on if pointers turn out to be equal.
} Transfer;

// `from` may become `to`.
typedef struct Link {
  Buffer *from, *to;
  Edge *edge; // NULL unless control flow hands it on.
  uint32_t operand;
  Transfer transfer;
  struct Link *next_source, *next_target;
} Link;

typedef VEC(Link *) LinkVec;
typedef VEC(Buffer *) BufferVec;

// One buffer value, or what one operand of a return becomes.
struct Buffer {
  Value *value;
  BufferKind kind;
  Position defined;
  Link *sources, *targets;
  Buffer *result;   // Of a loop's block argument: the result that has the same sources.
  Buffer *argument; // The other way.
  Buffer *root;     // Itself, or the buffer that it is certain to be a view of.
  bool drifts;      // A loop brings it back as another buffer.

  bool is_manual;          // The program frees it itself, or lets it go where we cannot follow.
  bool may_be_manual;      // It may lie in such an allocation.
  bool may_be_ours;        // It may lie in an allocation that we must free.
  bool may_be_borrowed;    // It may lie in memory that this function did not allocate.
  bool may_be_lent;        // It may lie in an allocation that another value must free.
  bool may_be_shifted;     // It may be a shifted view of one of ours.
  Position last_alias_use; // Of itself and all that it may become.

  // Of a root.
  IndexVec uses; // In order.
  LinkVec loans; // From it and its views to other roots, in order.

  // Values defined together that may be one allocation form a bundle, which is freed as one.
  Buffer *leader, *next_member; // A union-find, and a ring.
  uint32_t member_count, members_handed_on;
  Position lent_until;
  const Edge *dies_on, *handed_on, *tangled_on; // Marks for the edge in hand.
  Buffer *first_receiver;
  bool is_placed;

  // Whether it has the duty to free its allocation. If both, a run-time flag tells.
  bool may_own, may_not_own, needs_flag;
  Value *flag;
};

// One way in which control leaves a block or enters a loop.
struct Edge {
  Op *op;
  uint32_t successor;
  Position position; // Of the op.
  LinkVec links;
  BufferVec dying, tangled; // Leaders. The second kind may be among what is handed on.
  const Buffer *stamp;
  bool is_resolved;
  bool compares; // A free or a flag depends on how its tangle turns out.
};

// A bundle's last use is `after`, or before the start of `block` if that is NULL.
typedef struct Release {
  Buffer *bundle;
  Block *block;
  Op *after;
} Release;

typedef struct ResultSharing {
  uint32_t same_as; // An earlier result that is always in the same allocation, or itself.
  bool may_share;   // With the others that say so.
} ResultSharing;

typedef struct Contract {
  bool returns_ownership;
  bool is_summarized;
  bool *frees_argument;
  ResultSharing *results;
} Contract;

typedef struct Deallocation {
  Context *ctx;
  SymbolTables symbols;
  PtrMap contracts; // By function.
  bool expands_reallocs;
} Deallocation;

typedef struct Ownership {
  Context *ctx;
  Deallocation *pass;
  Op *function;
  Contract *contract;
  Order order;
  Buffer **buffer_by_id;
  BufferVec buffers;  // In order of definition.
  Edge **edges_by_op; // By op id: an array with one for each way out.
  VEC(Edge *) edges, returns;
  VEC(Release) releases;
  bool allocates; // If not, nothing is ours, so there is nothing to place.
} Ownership;

static inline Buffer *buffer_of(const Ownership *ownership, const Value *value) {
  return ownership->buffer_by_id[value->id];
}

// Whether it could have the duty to free.
static inline bool buffer_is_owner(const Buffer *buffer) {
  return buffer->root == buffer && buffer->may_be_ours && buffer->kind != BUFFER_FOREIGN;
}

Buffer *bundle_of(Buffer *buffer);
bool bundle_together(Buffer *a, Buffer *b); // Tells whether they were apart.

// Raises the flag at `offset` in `start` and in all that it may become, or may come from.
void flood(Ownership *ownership, Buffer *start, size_t offset, bool backwards);

Contract *contract_of(Deallocation *pass, const Op *function);

typedef enum TraceMode {
  TRACE_PLAIN,
  TRACE_REALLOCS_ALIAS, // A realloc counts as handing on its operand.
  TRACE_SHIFTS_ESCAPE,  // What lies under a shifted view is left alone.
} TraceMode;

// The phases, in order.
Ownership *ownership_trace(Deallocation *pass, Op *function, TraceMode mode); // trace.c
void ownership_place(Ownership *ownership);                                   // lifetimes.c
void ownership_rewrite(Ownership *ownership);                                 // frees.c

// shifts.c
bool buffer_is_shifted(const Buffer *buffer);
// Warns, and returns true, if the frees as placed would compare a shifted view's address.
bool ownership_compares_shifted(Ownership *ownership);

// expand_realloc.c
bool op_is_realloc(const Op *op);
OpVec find_reallocs(Context *ctx, Op *root);
void expand_realloc(Context *ctx, Op *realloc, bool frees_old);

#endif
