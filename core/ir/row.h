// One row says all that is known of an op. Rows are constant data, shared by all threads; a job
// compiles each row that it meets into an OpInfo. docs/op-rows.md defines the notation of the
// strings.
#ifndef BUFD_CORE_IR_ROW_H
#define BUFD_CORE_IR_ROW_H

#include "core/ir/context.h"

typedef struct Op Op;
typedef struct OpState OpState;
typedef struct Parser Parser;
typedef struct Printer Printer;
typedef struct BufferModel BufferModel;
typedef struct SymbolTables SymbolTables;
typedef struct Rewriter Rewriter;

typedef uint32_t Marks; // See signature.h.

typedef uint32_t OpTraits;
enum {
  OP_PURE =
      1 << 0, // No effects but those of its marked memref operands and results, and nested ops.
  OP_MAY_TRAP = 1 << 1, // Pure, but undefined for some operands, so it must not run speculatively.
  OP_TERMINATOR = 1 << 2,
  OP_RETURN_LIKE = 1 << 3, // A terminator that hands operands to its parent op.
  OP_CONSTANT = 1 << 4,    // Its one result is its `value` property.
  OP_COMMUTATIVE = 1 << 5,
  OP_ELEMENTWISE = 1 << 6, // A scalar op that also maps over vectors and tensors of one shape.
  OP_ISOLATED = 1 << 7,    // Its regions use no value from outside.
  OP_SYMBOL = 1 << 8,
  OP_SYMBOL_TABLE = 1 << 9,
  OP_FUNCTION = 1 << 10,      // Has function_type, arg_attrs, res_attrs and one region.
  OP_CALL = 1 << 11,          // Passes all its operands to the function that `callee` names.
  OP_SINGLE_BLOCK = 1 << 12,  // Each region has at most one block.
  OP_NO_TERMINATOR = 1 << 13, // Its blocks need none.
  OP_GRAPH_REGIONS = 1 << 14, // Dominance does not hold within its regions.
  OP_ALLOCA_SCOPE = 1 << 15,  // Stack allocations in it end with it.
  OP_AFFINE_SCOPE = 1 << 16,  // Values at its top level are affine symbols.
  OP_STRUCTURED = 1 << 17,    // Has indexing maps, iterator types and a payload. See linalg.h.
  OP_IN_TERMINATOR = 1 << 18, // Part of what the terminator around it hands on, so never dead.
  OP_UNKNOWN = 1 << 19,       // No dialect has a row for it.
  OP_SEALED = 1 << 20,        // No op may enter or leave its regions. See op_is_sealed.
  OP_OUTLINE_NODE = 1 << 21,  // Outlining gives it a function of its own.
  OP_ANY_LAYOUT = 1 << 22,    // Its memref operands may each have any strided layout.
  OP_WAITS = 1 << 23,         // Accesses that earlier ops began may last until it. See MARK_ASYNC.
  OP_GLOBAL = 1 << 24,        // A symbol that a `global` property can name. See symbol_global_of.
  OP_EMPTY = 1 << 25,         // Its one result is a tensor that stands for nothing but its shape.
  OP_INSERTS = 1 << 26,       // It puts operand 0 into the slice of operand 1 that it names.
  OP_ASSEMBLES = 1 << 27,     // It puts tensors or elements together, and computes nothing.
  OP_KERNEL = 1 << 28,        // It computes whole arrays as OP_STRUCTURED ops do, with no payload.
  OP_STATED_MEMORY = 1 << 29, // It is not pure, but does no more with buffers than its marks say.
  OP_INDIRECT_CALL = 1 << 30, // Passes its other operands to the function that is operand 0.
};

// How control passes through an op's regions.
typedef enum RegionFlow {
  FLOW_UNKNOWN,
  FLOW_ONCE,     // The region runs once, and what it yields are the results.
  FLOW_BRANCH,   // At most one region runs, and what it yields are the results.
  FLOW_FOR,      // `init` operands become the last block arguments, then yields do, then results.
  FLOW_WHILE,    // Inits enter region 0, which leaves to the results or to region 1, and back.
  FLOW_PARALLEL, // Iterations run in any order or at once; `init` operands are shared by them.
  FLOW_PAYLOAD,  // The region computes elements, and may run any number of times.
} RegionFlow;

// A range of an op's operands or results.
typedef struct Span {
  uint32_t first, count;
} Span;

// Makes an op simpler without changing any value, and tells whether it did. See rewriter.h.
typedef bool Simplify(Rewriter *rewriter, Op *op);

// The hooks that many rows have, so that a header can declare a list of them.
typedef void VerifyOp(Context *ctx, const Op *op);
typedef void ParseOp(Parser *parser, OpState *state);
typedef void PrintOp(Printer *printer, const Op *op);
typedef void CompleteOp(Context *ctx, OpState *state);

typedef struct OpRow {
  const char *name;
  const char *operands, *results, *properties, *regions, *successors;
  const char *format;
  OpTraits traits;
  RegionFlow flow;
  const char *parents;         // The ops that may hold it, separated by '|'. NULL for any.
  const char *terminator;      // What ends each block, and custom syntax leaves out if it is bare.
  const char *default_dialect; // Whose prefix the ops directly in its regions may leave out.
  const char *result_name;     // Printed in place of a number, as in %alloc.

  // Checks beyond the strings and traits, which hold by then. `verify` runs before the op's regions
  // are checked, and may rely on its ancestors' `verify`. `verify_regions` runs after them.
  // `verify_symbols` runs once every op in the module has passed both.
  VerifyOp *verify;
  VerifyOp *verify_regions;
  void (*verify_symbols)(Context *ctx, const Op *op, SymbolTables *tables);

  // Irregular syntax, in place of `format`. Both start after the op's name.
  ParseOp *parse;
  PrintOp *print;

  // Whether mlir-opt could read this op only in the generic form. Most rows have no such case.
  bool (*needs_generic_form)(const Op *op);

  // Adds what custom syntax leaves implicit, such as a payload, after `format` has been read.
  CompleteOp *complete;

  // In place of `result_name`, for names that depend on the op. Empty gives a number.
  Str (*name_result)(Context *ctx, const Op *op, uint32_t result);

  // The name of an argument of the entry block of one of its regions, in custom syntax.
  Str (*name_argument)(const Op *op, uint32_t argument);

  // Rewrites what an earlier MLIR wrote, and may change the state's op. op_create calls it first,
  // so the state has not been verified.
  CompleteOp *upgrade;

  // The operands that become a successor's arguments.
  Span (*successor_operands)(const Op *op, uint32_t successor);

  // Corrects the marks of each operand, where they depend on the op. See effects.h.
  void (*refine_effects)(Context *ctx, const Op *op, Marks *operands);

  // What every element of the operand that the op overwrites becomes, or NULL.
  struct Value *(*filler)(const Op *op);

  // Of a DMA: the number of elements that it copies from operand 0.
  struct Value *(*transferred)(const Op *op);

  // The type that a view would have if its source had this one, or NULL if it could not be taken.
  const Type *(*view_type)(Context *ctx, const Op *view, const Type *source);

  // Blocks of a described op with no terminator end with such an op, which no output shows.
  bool is_unwritten;

  const char *sizes; // The operand group that has the dynamic sizes of its result.
  Simplify *simplify;

  const BufferModel *buffers; // NULL if it cannot be bufferized.
  // Of a described loop: the names of operands, or NULL. The bounds tell whether it runs, and with
  // a step they are those of its first argument.
  const char *lower_bound, *upper_bound, *step;
  const void *details; // For the dialect's own functions.
} OpRow;

// A name that an op had in an earlier MLIR. It is read, and never printed.
typedef struct OldName {
  const char *old_name, *name;
} OldName;

struct Dialect {
  const char *name;
  const OpRow *rows;
  size_t row_count;
  const OldName *old_names;
  size_t old_name_count;
  bool is_open; // It may have ops that have no row.
};

// When the regions of an op with no row run.
typedef enum RegionTiming {
  TIMING_UNKNOWN,     // At any later time.
  TIMING_JOINED,      // Before the op ends, unless it gives a token.
  TIMING_JOINS_TASKS, // Likewise, and the tasks that they start are over by then too.
  TIMING_LATER,       // At any later time, as is known.
  TIMING_FUTURE,      // Likewise, and its results lead to what they yield.
  TIMING_TASK_WAIT,   // It has none, and the tasks that its own task has started are then over.
} RegionTiming;

typedef struct OpInfo {
  Str name;         // Ends in NUL.
  const OpRow *row; // Never NULL: unknown ops share rows that have OP_UNKNOWN.
  const struct Signature *signature;
  const struct Format *format; // Compiled by the first reader or printer that needs it.
  void *cache;                 // For the dialect's own functions. Starts as NULL.
  RegionTiming timing;
} OpInfo;

// The same pointer for the same name. An old name gives the current op's info.
const OpInfo *op_info(Context *ctx, Str name);

// A new info that op_info does not know of. The name and the row last as long as the context.
const OpInfo *op_info_of_row(Context *ctx, Str name, const OpRow *row);

// False if the job has made no op of this name, so that a search for one can be spared.
static inline bool op_may_occur(const Context *ctx, const char *name) {
  return str_map_get(&ctx->op_infos, str(name)) != NULL;
}

// NULL if the context has none of that name.
const Dialect *dialect_named(const Context *ctx, Str name);

#endif
