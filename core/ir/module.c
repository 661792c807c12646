#include "core/ir/module.h"

#include "core/ir/build.h"
#include "core/support/number.h"

bool blob_has_alignment(Str digits) {
  enum { ALIGNMENT_DIGITS = 8 };
  if (digits.length < ALIGNMENT_DIGITS)
    return false;
  int ones = 0;
  for (int i = 0; i < ALIGNMENT_DIGITS; i++)
    ones += __builtin_popcount((unsigned)hex_digit_value(digits.data[i]));
  return ones <= 1;
}

Op *module_root_of(Context *ctx, Region *top, Loc loc) {
  Op *only = top->first->first;
  if (only && !only->next && op_is(only, "builtin.module")) {
    op_detach(only);
    return only;
  }
  OpState state;
  state_init(&state, ctx, op_info(ctx, str("builtin.module")), loc);
  state_add_region(&state, top);
  return op_create(&state);
}
