#include "core/support/guard.h"

#include <assert.h>
#include <setjmp.h>

struct GuardFrame {
  jmp_buf jump;
  volatile StopReason reason;
};

StopReason guard_run(Guard *guard, void (*body)(void *), void *data) {
  struct GuardFrame frame;
  struct GuardFrame *outer = guard->frame;
  unsigned nesting = guard->nesting;
  frame.reason = STOP_NONE;
  guard->frame = &frame;
  if (setjmp(frame.jump) == 0)
    body(data);
  guard->frame = outer;
  guard->nesting = nesting;
  return frame.reason;
}

bool guard_try(Guard *guard, void (*body)(void *), void *data) {
  StopReason reason = guard_run(guard, body, data);
  if (reason != STOP_NONE && reason != STOP_ERROR)
    guard_stop(guard, reason);
  return reason == STOP_NONE;
}

void guard_stop(Guard *guard, StopReason reason) {
  assert(guard->frame && reason != STOP_NONE);
  guard->frame->reason = reason;
  longjmp(guard->frame->jump, 1);
}

void guard_starve(Guard *guard) {
  guard->starved = true;
  guard_stop(guard, STOP_MEMORY);
}

void guard_charge(Guard *guard, size_t bytes) {
  if (bytes > guard->byte_limit || guard->bytes > guard->byte_limit - bytes)
    guard_stop(guard, STOP_MEMORY);
  size_t total = guard->bytes + bytes;
  if (total > guard->peak_bytes) {
    if (guard->may_grow && !guard->may_grow(guard->data, total - guard->peak_bytes))
      guard_stop(guard, STOP_MEMORY);
    guard->peak_bytes = total;
  }
  guard->bytes = total;
}

void guard_refund(Guard *guard, size_t bytes) {
  assert(bytes <= guard->bytes);
  guard->bytes -= bytes;
}
