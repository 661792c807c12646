// A shifted view has another aligned pointer than its allocation, so comparing addresses at run
// time would take them for two allocations.
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/passes/deallocation/ownership.h"

bool buffer_is_shifted(const Buffer *buffer) {
  const Op *op = buffer->kind == BUFFER_VIEW ? buffer->value->op : NULL;
  Span shift = op ? op_marked_operands(op, MARK_SHIFT) : (Span){0};
  int64_t bytes = 0;
  return shift.count && !(value_constant_int(op_operand(op, shift.first), &bytes) && bytes == 0);
}

static const Op *comparer_of_shifted(const Ownership *ownership) {
  for (uint32_t i = 0; i < ownership->edges.count; i++) {
    const Edge *edge = ownership->edges.items[i];
    for (uint32_t j = 0; j < edge->links.count; j++)
      if (edge->links.items[j]->transfer == TRANSFER_TANGLED &&
          edge->links.items[j]->from->may_be_shifted)
        return edge->op;
  }
  for (uint32_t i = 0; i < ownership->buffers.count; i++) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->may_be_shifted && buffer_is_owner(buffer) && bundle_of(buffer)->member_count > 1)
      return ownership->function;
  }
  return NULL;
}

bool ownership_compares_shifted(Ownership *ownership) {
  bool has_shifted = false;
  for (uint32_t i = 0; ownership->allocates && i < ownership->buffers.count; i++) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->may_be_ours && buffer_is_shifted(buffer)) {
      flood(ownership, buffer, offsetof(Buffer, may_be_shifted), false);
      has_shifted = true;
    }
  }
  const Op *comparer = has_shifted ? comparer_of_shifted(ownership) : NULL;
  if (comparer)
    report_emit(ownership->ctx,
                report_new(ownership->ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, comparer->loc,
                           "addresses cannot tell which allocation a view with a byte shift lies "
                           "in, so this function does not free the allocations under such views"));
  return comparer;
}
