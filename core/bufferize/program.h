// What outlives a unit: summaries of functions, and the globals that have been met or made. It is
// kept on the context's main arena.
#ifndef BUFD_CORE_BUFFERIZE_PROGRAM_H
#define BUFD_CORE_BUFFERIZE_PROGRAM_H

#include "core/analysis/summaries.h"
#include "core/bufferize/bufferize.h"
#include "core/ir/symbols.h"

typedef struct Global {
  bool is_stored; // By some op, or by unknown code.
  bool in_roots;
  bool stays; // It, or an op that names it, cannot be bufferized, so none of them is.
} Global;

typedef enum GlobalScope {
  GLOBALS_LISTED,
  GLOBALS_ASSUMED, // All of them, because listing them took too much work.
  GLOBALS_ALL,
} GlobalScope;

// Of the globals that are stored to, those that a function may load, or those that it may store.
typedef struct GlobalSet {
  GlobalScope scope;
  VEC(const Global *) listed;
} GlobalSet;

// On tensors, a summary says this of a result: ORIGIN_CONSTANT that it is read-only, and
// ORIGIN_MEMORY that it may lie in a buffer of the program's, with the origins of that. Its fates
// are the ways in which its buffer is still in use. `same` is an argument that it either is exactly
// or does not overlap. The rewrite sets `base` if it is that one on every path.
typedef struct Function {
  Op *op;
  const Type *tensor_type; // Its type before the pass.
  const Type *type;        // Its type so far. The op gets it once it is final.
  Summary *summary;
  GlobalSet stored_globals, loaded_globals;
  bool bufferized;     // Its signature changes.
  bool passes_handles; // An argument or a result may be, or hold, the token of a task.
  bool is_called;      // From within the roots.
  bool recursive;
  bool summarized;
} Function;

static inline int32_t result_same_as(const ResultSummary *result) {
  return result->same.kind == TWIN_ARGUMENT ? (int32_t)result->same.index : NO_INDEX;
}

typedef struct Program {
  Context *ctx;
  const BufferizeOptions *options;
  Summaries summaries; // On buffers, of the functions that have been rewritten.
  CallGroups groups;
  uint32_t rewritten_groups, summarized_groups;
  OpVec public_globals;      // Those that can change.
  PtrMap functions, globals; // By op.
  PtrMap named_globals;      // By user. Once a global is rewritten, a lookup would pass over it.
  PtrMap verdicts;           // Whether an op's info passes the filters, or a region's branches do.
  PtrMap copying_loops; // The terminators that copy into the buffers which their loop was given.
  PtrMap constants;     // For emit_constant_global.
  PtrMap given_up;      // Arguments, and operands of conversions: see last_uses.h.
  StrMap unanalyzed;
  uint32_t annotated_conflicts, annotated_read_only;
  bool stores_globals;
} Program;

// Whether the options let ops of this kind be bufferized.
bool program_allows(Program *program, const Op *op);

// How the op bufferizes under the options, or NULL if it stays on tensors.
const BufferModel *program_model(Program *program, const Op *op);

// NULL if the callee lies outside the roots.
Function *program_callee(Program *program, const Op *call);

// The global that the op names, or NULL.
Op *program_global(Program *program, const Op *user);
Global *program_global_state(Program *program, const Op *global);

// Tells the program that code which it cannot see may run, and so store to public globals.
void program_note_unknown_code(Program *program);

// Records an op that is a global or names one. It must see them all before program_model is asked.
void program_note_global(Program *program, const Op *op);

#endif
