// How an op from a dialect description bufferizes. Its row has `buffers = &described_buffers`, or
// `&described_flow_buffers` if it is a loop, a branch, a terminator, a function or a call, and
// `details` points at a DescribedOp.
#ifndef BUFD_CORE_BUFFERIZE_DESCRIBED_H
#define BUFD_CORE_BUFFERIZE_DESCRIBED_H

#include "core/ir/row.h"

typedef enum Aliasing {
  ALIASES_NOTHING,
  ALIASES_EQUIVALENT, // The result is the operand's buffer, whole.
  ALIASES_PART,       // The result may be any part of it, or another buffer.
} Aliasing;

typedef enum LayoutNeed { NEEDS_NO_LAYOUT, NEEDS_CONTIGUOUS, NEEDS_IDENTITY } LayoutNeed;

// One group of operands. Those in it that are not tensor-like are left alone.
typedef struct DescribedOperands {
  const char *group;
  bool reads, writes;
  bool keeps;       // What it does not write, it leaves for the result: a partial update.
  bool elementwise; // Such operands are touched once at each position, all at the same moment.
  Aliasing aliasing;
  // Unless ALIASES_NOTHING, a group of results. Equivalent groups pair off in order, and must have
  // one size; otherwise the group is one result, which all of these operands may alias.
  const char *results;
  bool is_destination; // With ALIASES_EQUIVALENT: the op on buffers does not have those results.
  LayoutNeed layout;
} DescribedOperands;

// One group of results. One that aliases no operand is a new buffer, unless it is `existing`.
typedef struct DescribedResults {
  const char *group;
  bool existing; // A buffer that was there before, and that no other tensor writes.
  bool read_only;
  bool may_be_other; // Than its operands. It may then be any buffer that the op can reach.
  bool undefined;    // A new buffer that holds nothing yet.
  // If not NULL, the op on buffers loses these results, and takes new buffers in this operand
  // group.
  const char *passed_as;
  const char *sizes; // With `passed_as`: the operand group that gives dynamic sizes, or NULL.
} DescribedResults;

typedef struct DescribedOp {
  const DescribedOperands *operands; // Tensors in a group that is not listed are only read.
  const DescribedResults *results;
  uint32_t operand_count, result_count;
  const char *becomes; // NULL if it keeps its name.
} DescribedOp;

// True of any type but a memref with another layout.
bool layout_suits(Context *ctx, LayoutNeed need, const Type *type);

// The op whose groups the op on buffers has: what it becomes, if that has a row, or else itself.
const OpInfo *described_form_on_buffers(Context *ctx, const OpInfo *info);

// The results that are passed as this operand group, or NULL.
const DescribedResults *described_results_passed_as(const DescribedOp *described, Str group);

extern const BufferModel described_buffers, described_flow_buffers;

#endif
