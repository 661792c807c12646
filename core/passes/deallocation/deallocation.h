// What the stages of deallocation share. docs/passes/buffer-deallocation-pipeline.md has the
// method.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_DEALLOCATION_H
#define BUFD_CORE_PASSES_DEALLOCATION_DEALLOCATION_H

#include "core/analysis/validity.h"
#include "core/passes/deallocation/ledger.h"

// What a function may do with a buffer that a collector frees. See collector.h.
typedef uint32_t Collecting;
enum {
  COLLECTED_HELD = 1 << 0,
  COLLECTED_ALLOCATED = 1 << 1,
  COLLECTED_DROPPED = 1 << 2,   // It is allocated or freed, or its global is written.
  COLLECTED_GIVEN_OUT = 1 << 3, // A caller outside the module can reach it afterwards.
  COLLECTED_HIDDEN = 1 << 4,    // Other code can, and no scan would tell.
};

// How a function and its callers share out the freeing, where that is not MLIR's contract.
typedef struct Contract {
  bool keeps_views; // It returns what it does not own as it is, rather than a clone.
  bool gains_flags; // With each buffer, it will return whether the caller must free that.
  bool takes_pools; // It puts what outlives it into pools that its callers pass.
  bool has_pools;   // It puts buffers into some.
  bool has_frees;   // The program's own frees may be given its buffers.
  bool is_addressed;
  bool gets_stale; // A caller may pass it a stale buffer.
  bool is_widened; // A caller does that to some result.
  Collecting collected;
  TypeVec pool_types; // It takes a pool and a lock for each.
  const Op *call;     // One that calls it, or NULL if none does.
} Contract;

typedef struct Deallocation {
  Context *ctx;
  Summaries summaries;
  OpVec roots; // They include the functions that the pass has added beside them.

  OpVec functions;       // Those with a body in the roots, callees first.
  PtrMap contracts;      // By function, for just those.
  PtrMap indirect_types; // Of the calls that stay indirect.
  PtrMap realloc_frees;
  bool keeps_frees;      // Some of the program's own stay, besides those of plain temporaries.
  bool has_shifts;       // The module has views with byte shifts.
  bool has_empty_shifts; // One may lie just behind the bytes that it is a view of.
  bool has_stray_shifts; // Those may lack padding, so it may have another allocation's address.
  bool has_stale; // A buffer may be handed on though it is freed or was never set. See stale.c.

  // By function that outside code may call, if frees stay: a bool for each result, which says that
  // it could not be borrowed until results were pooled.
  PtrMap own_results;
  PtrMap watches;       // By symbol table. See watched.c.
  VEC(Use *) own_frees; // What the program frees itself, if anything is watched.

  OpVec scanned;       // The globals that the summaries call so, in order.
  bool scans_boxes;    // Some of them hold buffers of buffers.
  PtrMap given_up;     // Those that a collector could have scanned, but for what the module does.
  PtrMap collectors;   // By symbol table. See collector.h.
  OpVec collecting;    // The functions that have allocations for those.
  OpVec decided;       // Those for which a later run could decide otherwise, since it sees less.
  OpVec feeding;       // The allocations of boxes whose elements may be moved into those globals.
  PtrMap giving_out;   // Those with COLLECTED_GIVEN_OUT. The module's calls go to copies of them.
  PtrMap sheltered;    // By site: the allocations that those cannot give out. See collector.h.
  PtrMap exposed;      // The others.
  PtrMap surely_freed; // Ops whose allocations escape, but are shown to be freed.
} Deallocation;

static inline void summarize_all(Deallocation *pass) {
  summarize_callees(&pass->summaries, pass->roots.items, pass->roots.count);
}

// A later run then leaves its frees and its contract alone.
static inline void mark_deallocated(Context *ctx, Op *function) {
  op_set_attribute(ctx, function, DEALLOCATED_ATTRIBUTE, attr_unit(ctx));
}

static inline bool has_all(uint32_t flags, uint32_t wanted) {
  return (flags & wanted) == wanted;
}

// NULL for a function outside the roots, or with no body.
static inline Contract *contract_of(const Deallocation *pass, const Op *function) {
  return function ? ptr_map_get(&pass->contracts, function) : NULL;
}

// NULL unless the op is a direct call.
static inline Op *callee_of(Deallocation *pass, const Op *op) {
  return op_has(op, OP_CALL) ? call_callee(&pass->summaries.symbols, op) : NULL;
}

// Whether the op calls a function that this run changes. If need be, what that returns will be a
// whole allocation or else in a pool, as disown.c sees to.
static inline bool calls_our_own(Deallocation *pass, const Op *op) {
  const Op *callee = callee_of(pass, op);
  return contract_of(pass, callee) && !function_is_deallocated(callee);
}

static inline bool is_called_from_outside(const Deallocation *pass, const Op *function) {
  return symbol_is_public(function) || contract_of(pass, function)->is_addressed;
}

static inline bool is_called_indirectly(const Deallocation *pass, const Op *function) {
  return contract_of(pass, function)->is_addressed &&
         ptr_map_get(&pass->indirect_types, function_type(function));
}

// given_back.c: turns `may_be_given_back` into `is_claimed` where the result is the caller's own.
void claim_given_back(BufferGraph *graph);

// On the scratch arena. It erases the blocks that cannot be reached.
static inline BufferGraph *graph_of_function(Deallocation *pass, Op *function) {
  BufferGraph *graph =
      buffer_graph(&pass->summaries, order_of(pass->ctx, function, UNREACHABLE_ERASED));
  if ((graph->all_fates & FATE_FREED) && graph->calls.count)
    claim_given_back(graph);
  return graph;
}

// Whether the node is an allocation that the program leaves to this pass, as far as it shows.
// Only a pool can own one that is watched.
static inline bool node_needs_free(const BufferNode *node) {
  return node->is_new && (node->origins & ORIGIN_HEAP) &&
         (node->is_watched || !(node->may_be_given_back || (node->fates & FATE_FREED))) &&
         !(node->fates & (FATE_ESCAPED | FATE_RETURNED_AS_TENSOR)) && !node->is_manual;
}

// Whether the node is an allocation that only a collector could free.
static inline bool node_is_collected(const BufferNode *node) {
  return node->is_new && (node->origins & ORIGIN_HEAP) &&
         (node->fates & FATE_ESCAPED) == FATE_SCANNED && !node->is_manual && !node->is_pooled &&
         (!node->value || type_is_memref(node->value->type));
}

// Names a new buffer, or what a call leaves, from one graph of its function to the next.
static inline void *site_of(const BufferNode *node) {
  return node->value ? (void *)node->value : node->op;
}

// Whether a collector must know the whole extent of an allocation of this type.
static inline bool is_scanned_whole(const Deallocation *pass, const Type *type) {
  return pass->scans_boxes && type_holds_buffers(type);
}

// The fates of a buffer that a task or a transfer may be using when the function returns to a
// caller that passes no pool. An indirect call may come before the wait, but one from outside may
// not.
static inline Fates fates_in_flight(const Contract *contract) {
  return contract->is_addressed ? FATES_STARTED : FATE_RUNNING;
}

static inline bool graph_may_need_pools(const BufferGraph *graph) {
  return (graph->all_fates & (FATE_HELD | FATE_DETACHED)) || graph->uses_in_terminators ||
         graph->ctx->hooks.count || graph->summaries->watched.count;
}

static inline bool lends_results(const Summary *summary) {
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    if (summary->results[i].origins & ORIGIN_BORROWED)
      return true;
  return false;
}

static inline bool returns_ownership(Summaries *summaries, const Op *call) {
  return op_has(call, OP_CALL) &&
         op_attribute(call_callee(&summaries->symbols, call), RETURNS_OWNERSHIP_ATTRIBUTE);
}

// Of a return with flags: that of the first buffer. Those of the others follow.
static inline Use *first_returned_flag(Op *exit) {
  uint32_t flag = exit->operand_count;
  for (uint32_t i = 0; i < exit->operand_count; i++)
    flag -= type_is_buffer(op_operand_type(exit, i));
  return &exit->operands[flag];
}

// Of a call that returns ownership: the flags follow the other results, one for each buffer.
static inline Value *ownership_flag_of(Op *call, uint32_t result) {
  uint32_t flag = call->result_count;
  for (uint32_t i = result; i < call->result_count; i++)
    flag -= type_is_buffer(call->results[i].type);
  return &call->results[flag];
}

// contracts.c: fills in the functions and their contracts, changes signatures to match, and leaves
// summaries that say what each function will do once it has been deallocated.
void settle_contracts(Deallocation *pass, bool returns_flags);

// signatures.c: for one that has just been inserted. It gets an unused name like `wanted`.
void add_private_function(Deallocation *pass, Op *function, Str wanted);

// signatures.c: leaves the `open` functions to outside code, with all that their `passing` calls
// lead to. Those calls hand on what such code gave. Every other call of them goes to a private
// copy, NAME_SUFFIX. Tells whether it made any; the module must then be surveyed again.
bool call_copies(Deallocation *pass, OpVec open, const PtrMap *passing, const char *suffix);

// indirect_calls.c: makes those direct whose callees may need a contract of their own, or else
// copies the functions that stand in the way. Tells whether it has changed anything.
bool resolve_indirect_calls(Deallocation *pass, Op *module);

// dependence.c: fails the job if the caller writes through one of the two and reads that through
// the other.
void refuse_plain_dependence(BufferGraph *graph, const Op *callee, const Value *result,
                             const Value *operand);

// returned_stack.c: tells whether there was any buffer to move.
bool move_returned_stack(Deallocation *pass);

// poison.c: tells whether there was any to replace.
bool replace_poison(Deallocation *pass);

// shifts.c

// Sets `has_shifts` and the two flags after it.
void find_shifts(Deallocation *pass, Op *module);

// If a ledger can and may have to, it sets `follows_shifts` in the summaries, which are then out of
// date. It then clears `has_stray_shifts` if all bytes will be padded.
bool follow_shifts(Deallocation *pass, Op *module);

// Gives each of the function's allocations of bytes one more. Tells whether it has any.
bool pad_bytes(Context *ctx, Op *function);

// Whether a result of the call may be new bytes, or a shifted view of some.
bool may_return_part_of_bytes(const Summary *summary, const Op *call);

// stale.c

// As find_first_frees. NULL if no buffer is stale, or the function is settled.
const Position *find_stale(const Deallocation *pass, const BufferGraph *graph);

// Sets `has_stale`, and `gets_stale` in the contracts.
void find_stale_arguments(Deallocation *pass);

typedef enum TakeoverStep { TAKEOVER_NOTHING, TAKEOVER_SETTLED, TAKEOVER_COPIED } TakeoverStep;

// takeover.c: where the program's own frees may not be enough, it erases them, or else watches
// their allocations. With `may_copy`, it may instead give the module's calls copies of the
// functions that outside callers keep it from changing. The next call can take those over.
TakeoverStep take_over_frees(Deallocation *pass, bool may_copy);

// clans.c: whether one free of this new buffer is certain to be right. A callee may have to put
// a shifted result into a pool, and its result may be an operand or another result.
bool node_is_plain_allocation(const BufferGraph *graph, const BufferNode *node);

// watched.c

// The ops allocate, or are calls, and the program's frees of what they give may not be enough. A
// function among them needs the ledger for an argument, or for a collector.
// `exempt` has operands of frees that are never given such a buffer.
void watch_allocations(Deallocation *pass, OpVec doubted, const PtrMap *exempt);

// Before the frees are judged again. Tells whether anything was watched.
bool forget_watched(Deallocation *pass);

// That which the function's pools use, or NULL. The first call for a symbol table adds it.
const Ledger *ledger_for(Deallocation *pass, Op *function);

// After all pools and clones have been made: reports the program's frees, and pads its bytes.
void complete_ledgers(Deallocation *pass);

// clients.c: `is_final` once the contracts are settled. It then adds to `feeding` too.
Collecting survey_client(Deallocation *pass, Op *function, bool is_final);

// collected.c, in the order of the calls

// Tells whether there is any global that a collector could scan. The summaries are then out of
// date.
bool find_scanned_globals(Deallocation *pass, Op *module);

// One for each symbol table that has buffers to free. It gives up the globals in which a scan could
// miss one.
void make_collectors(Deallocation *pass);

// Fills in the contracts, once all functions exist and before any has a pool.
void find_collectors_clients(Deallocation *pass);

// After all frees have been placed.
void call_collectors(Deallocation *pass);

// disown.c: makes each result that may have to be pooled one that no value owns, or with `all` each
// that may be an allocation. Tells whether it changed any.
bool disown_results(Deallocation *pass, Op *function, bool all);

// unownable.c

// The results of a call that may be one allocation get each other's flags, as far as `mask` has
// them.
void include_groups(const BufferGraph *graph, uint32_t *flags, uint32_t mask);

// By node index: whether no value could own it for as long as it can be reached, or it may become
// such a buffer. Those with a flag in `forced` count too, which may be NULL.
uint32_t *find_unownable(const Lifetimes *lifetimes, const uint32_t *forced);

// pools.c

// The type that stands for this allocation in any pool of the module.
const Type *entry_type_of(const Deallocation *pass, const Value *buffer);

// Whether the caller can free what a call leaves, or have its own caller do that.
bool leftover_can_be_pooled(const BufferNode *leftover, const Contract *caller);

// Adds the arguments to the functions that take pools and to their calls, and fills those pools.
void pass_pools_to_calls(Deallocation *pass);

// Puts what find_unownable flags into pools of the function's own. Tells whether there was any.
bool pool_buffers(Deallocation *pass, const Lifetimes *lifetimes, const uint32_t *forced);

// frees.c

// A clone of a result, with the reason why the function cannot return the buffer itself.
Value *clone_result(Builder builder, Value *buffer, const char *reason);
Value *clone_result_unless(Builder *builder, Value *is_owned, Value *buffer, const char *reason);

// expand_realloc.c: gives the frees of the old buffers, each mapped to itself, on the main arena.
// Without `frees_old`, only deallocated functions get those.
PtrMap expand_reallocs(Context *ctx, Op *const *roots, uint32_t count, bool frees_old);

#endif
