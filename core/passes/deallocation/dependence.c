// Finds the callers that plainly count on a public function's result being a view.
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/passes/deallocation/deallocation.h"

// The first use after `after`, in its block, that has these marks. It looks at only a few.
static const Op *next_access(const Order *order, const Value *buffer, const Op *after,
                             Marks marks) {
  enum { SEARCHED = 64 };
  const Op *first = NULL;
  uint32_t searched = 0;
  FOR_EACH_USE (use, buffer) {
    if (++searched > SEARCHED)
      return NULL;
    Position at = op_interval(order, use->op).start;
    if (use->op->block == after->block && at > op_interval(order, after).start &&
        (op_operand_marks(use->op, use_index(use)) & marks) &&
        (!first || at < op_interval(order, first).start))
      first = use->op;
  }
  return first;
}

// Offsets in the allocation, with both ends.
typedef struct Elements {
  int64_t first, last;
} Elements;

// An op that reads or writes one element has its subscripts after the buffer.
static Elements elements_accessed(Context *ctx, const Op *op, const Value *buffer) {
  enum { LARGEST = 1 << 24 };
  const Elements any = {INT64_MIN, INT64_MAX};
  const Type *type = buffer->type;
  const Attr *strides = type_is_memref(type) ? memref_strides(ctx, type) : NULL;
  if (!strides || strides->value < 0 || strides->value > LARGEST)
    return any;
  uint32_t subscripts = op->operand_count - (uint32_t)type->rank;
  bool is_element =
      op->operand_count > (uint32_t)type->rank && op_operand(op, subscripts - 1) == buffer &&
      !op_attribute(op, "map") && !op_property(op, "map") &&
      (op->result_count ? op->results->type : op_operand_type(op, 0)) == type->element;
  Elements found = {strides->value, strides->value};
  for (int32_t dim = 0; dim < type->rank; dim++) {
    int64_t stride = strides->ints[dim], size = type->shape[dim], at = 0;
    if (stride < 0 || stride > LARGEST || size < 0 || size > LARGEST)
      return any;
    bool is_known = is_element &&
                    value_constant_int(op_operand(op, subscripts + (uint32_t)dim), &at) &&
                    at >= 0 && at < size;
    found.first += is_known ? at * stride : 0;
    found.last += (is_known ? at : size - 1) * stride;
  }
  return found;
}

static bool are_apart(Elements a, Elements b) {
  return a.last < b.first || b.last < a.first;
}

// After a copy from one name to the other, both have the same elements with or without a clone.
static bool copies_from(const Op *op, const Value *source) {
  Span copied = op_marked_operands(op, MARK_COPIED);
  return copied.count && op_operand(op, copied.first) == source;
}

// A caller that writes through one name and reads through the other counts on the view. Callers in
// other modules would get a clone, so the function has no one meaning.
void refuse_plain_dependence(BufferGraph *graph, const Op *callee, const Value *result,
                             const Value *operand) {
  const Order *order = graph->order;
  Context *ctx = order->ctx;
  const Value *names[] = {result, operand};
  for (int side = 0; side < 2; side++) {
    const Op *write = next_access(order, names[side], result->op, MARK_WRITE);
    const Op *read = write ? next_access(order, names[!side], write, MARK_READ) : NULL;
    if (!read || copies_from(write, names[!side]) ||
        graph_last_write(graph, buffer_node(graph, result),
                         (Interval){op_interval(order, write).end, op_interval(order, read).start},
                         ALIASES_ALL) ||
        are_apart(elements_accessed(ctx, write, names[side]),
                  elements_accessed(ctx, read, names[!side])))
      continue;
    Diagnostic *error = report_new(
        ctx, SEVERITY_ERROR, DIAG_BUFFERIZE, result->op->loc,
        "result #%u of @%.*s is a view of its argument, and a public function must return a clone, "
        "but a clone would change a value here; make the function private",
        result->index, STR_ARG(symbol_name(callee)->text));
    report_note(ctx, error, write->loc, "this writes the memory");
    report_note(ctx, error, read->loc, "and this reads it under its other name");
    report_fail(ctx, error);
  }
}
