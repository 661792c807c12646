// What the phases of bufferization know about one function, or any other op that is isolated from
// above. All of it lives on the scratch arena, and goes when the unit is done.
#ifndef BUFD_CORE_BUFFERIZE_UNIT_H
#define BUFD_CORE_BUFFERIZE_UNIT_H

#include "core/analysis/lifetimes.h"
#include "core/analysis/slices.h"
#include "core/bufferize/program.h"
#include "core/bufferize/reach.h"
#include "core/support/slab.h"
#include "core/support/sweep.h"

typedef struct Access Access;
typedef struct AliasClass AliasClass;
typedef struct Step Step;

// Which memory a tensor occupies if every operand on the way to it is used in place.
typedef enum Definition {
  DEFINED_FRESH,    // A new buffer each time.
  DEFINED_OUTSIDE,  // A buffer that was there before: an argument, a constant.
  DEFINED_UNKNOWN,  // Any part of any buffer that may flow to it.
  DEFINED_SAME,     // That of its one source.
  DEFINED_RESHAPED, // Likewise, in another shape.
  DEFINED_PASSED,   // That of the operand `passed`, which a call gives back.
  DEFINED_SLICED,   // The `slice` of its one source.
  DEFINED_JOINED,   // That of one of its sources, as control flow decides.
  DEFINED_TWIN,     // A loop's result: that of its twin when the loop ends.
} Definition;

// One tensor value.
typedef struct Tensor {
  Value *value;       // NULL for the stand-in of a global.
  const Type *type;   // The tensor type, even once `value` has a buffer type.
  Step *step;         // The op that defines it; NULL for a block argument.
  const Block *block; // Where it is defined.
  Position time;      // When it is defined; 0 until the walk gets there.
  Step *allocator;    // The last op of this unit that is seen to allocate its buffer, or NULL.
  Access *sources, *uses;
  const Access *passed;
  struct Tensor *twin;        // Pairs a loop's block argument with the result, both ways.
  struct Tensor *shares_with; // An earlier result of the same op that may be the same buffer.

  Definition definition;
  bool stays_tensor : 1; // It stays a tensor.
  bool read_only : 1;
  bool undefined : 1;      // Nothing has written it.
  bool needed : 1;         // Its contents may be read, through it or through what it becomes.
  bool written : 1;        // It, or what it becomes, may be written.
  bool mingles : 1;        // It, or a view of it, may become something other than a view.
  bool is_lent : 1;        // Unknown code or a task gets it, or what it becomes with no write.
  bool is_quiet : 1;       // Its class can never hold a write.
  bool drifts : 1;         // A loop brings it back as another window than it first had.
  bool unsettled : 1;      // See unit_spread_unsettled.
  bool is_snapshot : 1;    // Its buffer changes while it is needed, so it is copied out of that.
  bool may_repeat : 1;     // Two of its elements may be one in memory, so no caller may write it.
  bool may_be_global : 1;  // Its op may have taken it from memory that no operand leads to.
  bool is_never_freed : 1; // It may be written, but its buffer lasts.
  bool refilled : 1;       // A loop copies each next value into its buffer.

  const Window *window;
  const struct Tensor *contents; // The tensor that it is a mere view of, or itself.
  const struct Tensor *oldest;   // The first that it may be, with no write or loop between.
  AliasClass *class;

  const Type *buffer_type;
  const Type *loop_type;       // What an earlier sweep found that a loop needs for it, if anything.
  const Type *viewed_type;     // That of the buffer operand which it may lie in, if any.
  const Type *view_type;       // What its op gives; another type only when that is then copied.
  const struct Tensor *origin; // Equal origins are certain to lie in the same buffer.
  Value *buffer;
} Tensor;

typedef VEC(Tensor *) TensorVec;

typedef uint32_t AccessFlags;
enum {
  ACCESS_READS = 1 << 0,
  ACCESS_WRITES = 1 << 1,
  ACCESS_KEEPS = 1 << 2,        // Contents that are not written pass on to the target.
  ACCESS_FORCED = 1 << 3,       // A copy would change the meaning, so a conflict is an error.
  ACCESS_EAGER = 1 << 4,        // Decided first: a copy here would be needed on every path.
  ACCESS_ENTERS = 1 << 5,       // The first value that a loop carries.
  ACCESS_REPEATS = 1 << 6,      // The value for the next iteration.
  ACCESS_ITERATES = 1 << 7,     // It enters a loop that runs at least once.
  ACCESS_CLAIMS = 1 << 8,       // It enters a loop that will write it.
  ACCESS_ESCAPES = 1 << 9,      // The op's `result` is a buffer that gives access to the tensor's.
  ACCESS_STORES = 1 << 10,      // It writes a global, which tensors can only read.
  ACCESS_LEAVES = 1 << 11,      // An op that stays on tensors may hand it on. It is decided last.
  ACCESS_COPIED = 1 << 12,      // It gets a copy, whether it needs one or not.
  ACCESS_RETURNS = 1 << 13,     // It is copied into the buffer that its loop was given.
  ACCESS_FREES = 1 << 14,       // It ends the life of the buffer.
  ACCESS_KEPT = 1 << 15,        // Its buffer is used after the op, for as long as `fates` tell.
  ACCESS_CAPTURED = 1 << 16,    // The op is a task, whose regions use it at some later time.
  ACCESS_LENDS = 1 << 17,       // It leads to unknown code or a task, with no write between.
  ACCESS_STORED_OVER = 1 << 18, // It writes a global that is stored to before it is loaded again.
  ACCESS_ASSUMED = 1 << 19,     // It is a store, or is not stored over, only by GLOBALS_ASSUMED.
  ACCESSES_HOLDING = ACCESS_ESCAPES | ACCESS_KEPT,
};

// One tensor operand, and the decision whether it uses its tensor's buffer or a copy.
struct Access {
  Step *step;
  Use *use; // NULL when the op reaches a global or a loop's own buffer, or keeps its result.
  Tensor *tensor;
  Tensor *target; // What the buffer becomes, if anything.
  Access *next_source, *next_use;
  AccessFlags flags;
  Fates fates;     // With ACCESS_KEPT. Once it is decided, with ACCESS_ESCAPES too.
  uint32_t result; // With ACCESS_ESCAPES.
  bool decided, in_place;
  bool met_bound;     // It may be copied only because the analysis gave up.
  bool copies_result; // The op takes its view first, and that is copied.

  // Two accesses of one op with the same pattern touch each element once, at the same moment.
  const void *pattern;
  const Access *copies; // The operand whose elements are written, unchanged.
  Slice *slice;         // The part that is viewed or written, if not all.
  const Window *window; // That part.

  const Access *copied_by; // With ACCESS_RETURNS, or of a store: the write that copies it.

  const struct Event *refused_write, *refused_segment; // Why it is not in place.

  Interval held;           // Of one that is in place, and holds its buffer.
  const Type *wanted;      // What the op needs it cast to, if anything.
  const Type *copied_type; // That of the copy that the op gets, or NULL.
};

typedef VEC(Access *) AccessVec;

// One op that takes or gives tensors.
struct Step {
  Op *op;
  const BufferModel *model; // NULL if the op stays on tensors.
  const Function *callee;   // Of a call, unless that lies outside the roots.
  Access *accesses;         // Those with a `use`, in the order of the operands.
  uint32_t access_count;
  AccessVec *captures; // Of a task, or NULL.

  // The op as it was before the rewrite. With these, the analysis seldom has to fetch the op
  // itself.
  uint32_t result_count;
  const Block *block;
  Interval interval;
  OpTraits traits;
  bool may_race;  // An op around it may run it many times at once.
  bool met_bound; // What it allocates stays in a loop only because the analysis gave up.
};

typedef struct Unit {
  Context *ctx;
  Program *program;
  const BufferizeOptions *options;
  Function *function; // NULL unless the root is a function.
  Op *root;
  Order *order;
  PathSearch paths;
  const Lifetimes *lifetimes; // Of its buffers. See unit_lifetimes.
  VEC(Tensor *) snapshots;    // The tensors that lie in buffers of the program.

  Tensor **tensor_by_id;
  VEC(Tensor *) tensors; // In order of time.
  VEC(Step *) steps;     // Likewise.
  AccessVec accesses;    // In the order in which their ops end.
  AccessFlags all_flags; // Of all accesses together, as described. It lets phases skip sweeps.
  VEC(Step *) returns;
  struct Globals *globals; // NULL until an op may load or store one.
  Tensor *any_global;      // Stands in for all of them, for ops that may store to any. Or NULL.
  bool copies_before_writes;
  bool met_bound; // Some access or step has.
  Slab tensor_slab, step_slab, access_slab;

  struct WindowFinder *windows;
  uint32_t event_count;
  HashSet refusals;   // Pairs of classes that cannot merge: see classes.c.
  PtrMap insertions;  // By access or shared tensor: see insertions.h.
  PtrMap causes;      // By access: see causes.h.
  OpVec maybe_unused; // Allocations and casts that the rewrite erases if nothing came to use them.
} Unit;

// NULL for a value that is no tensor, or was made by the rewrite.
static inline Tensor *unit_tensor(const Unit *unit, const Value *value) {
  return unit->tensor_by_id[value->id];
}
static inline Tensor *step_result(const Unit *unit, const Step *step, uint32_t result) {
  return unit_tensor(unit, &step->op->results[result]);
}

static inline bool unit_returns_at(const Unit *unit, const Op *op) {
  return op_has(op, OP_RETURN_LIKE) && op_parent(op) == unit->root;
}

// Whether it lies in the buffer of its one source, unless that is copied.
static inline bool tensor_is_view(const Tensor *tensor) {
  return tensor->definition == DEFINED_SAME || tensor->definition == DEFINED_RESHAPED ||
         tensor->definition == DEFINED_SLICED;
}

// Whether its buffer is certain to be one that this unit, or a callee of it, allocates.
static inline bool tensor_is_allocated_here(const Tensor *tensor) {
  return tensor->window->root->kind == WINDOW_BUFFER && tensor->window->root->birth;
}

// It stands for an outer tensor within a task, and is that tensor's buffer or a copy made before.
static inline bool tensor_is_captured(const Tensor *tensor) {
  return tensor->sources && (tensor->sources->flags & ACCESS_CAPTURED);
}

// The block argument through which parallel iterations reach a result.
static inline bool tensor_is_shared_by_iterations(const Tensor *tensor) {
  return tensor->twin && !tensor->step && tensor->twin->step->op->info->row->flow == FLOW_PARALLEL;
}

// Whether the tensor is the very buffer that the program has named. Any other may be a copy
// already, and cse or a fold may have made it of two, so nothing can count on where it lies.
bool tensor_names_a_buffer(const Unit *unit, const Tensor *tensor);

// Whether the op, or what follows it, depends on the contents that the operand has.
bool access_needs_contents(const Access *access);

// An op that only frees goes if it cannot be in place: its buffer is still needed, or is not this
// function's. Any other op that frees gets a copy.
static inline bool access_is_dropped(const Access *access) {
  const Step *step = access->step;
  return access->flags == ACCESS_FREES && !access->in_place && !step->result_count &&
         step->op->operand_count == 1 && (step->traits & (OP_PURE | OP_STATED_MEMORY));
}

// Whether the target is the operand's contents and nothing else.
static inline bool access_only_views(const Access *access) {
  return (access->flags & (ACCESS_READS | ACCESS_WRITES | ACCESS_KEEPS)) == ACCESS_KEEPS;
}

// What the model of memory knows of the unit's buffers. Few units have any, so it is found on
// demand, which must be before the rewrite.
const Lifetimes *unit_lifetimes(Unit *unit);

// When sweeps over loops do not come to rest, the worst is assumed only of the tensors that were
// still changing, which the caller has marked `unsettled`, and of all that those become.
void unit_spread_unsettled(Unit *unit); // window.c

// The phases, in order.
Unit *unit_describe(Program *program, Op *root); // describe.c
void unit_find_windows(Unit *unit);              // window.c
void unit_find_liveness(Unit *unit);             // liveness.c
void unit_find_global_updates(Unit *unit);       // globals.c
void unit_decide(Unit *unit);                    // decide.c
void unit_find_snapshots(Unit *unit);            // snapshots.c
void unit_choose_types(Unit *unit);              // types.c
void unit_warn_of_bounds(const Unit *unit);      // causes.c
void unit_explain(Unit *unit);                   // causes.c
void unit_rewrite(Unit *unit);                   // rewrite.c

// Between deciding and choosing types. With `may_mark`, tells whether it made more loops copy back,
// in which case the unit must be analysed again. Without, it notes the allocations that are left.
bool unit_find_allocating_loops(Unit *unit, bool may_mark); // loop_buffers.c

// In place of the last three phases.
void unit_annotate(Unit *unit); // annotate.c

#endif
