// drop-equivalent-buffer-results. See docs/passes/drop-equivalent-buffer-results.md.
#include "core/passes/pass.h"

#include "core/passes/results/functions.h"

static bool is_candidate(Context *ctx, const Op *function, const void *options) {
  (void)ctx, (void)options;
  return !symbol_is_public(function) && !op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE);
}

static bool choose_results(Context *ctx, const Function *function) {
  if (!is_candidate(ctx, function->op, NULL) || function->other_user)
    return false;
  bool any = false;
  for (uint32_t i = 0; i < function->type->results.count; i++) {
    function->results[i].is_removed = function->results[i].twin.kind == TWIN_ARGUMENT;
    any |= function->results[i].is_removed;
  }
  return any;
}

static void run(Context *ctx, Op *root, const void *options) {
  Functions functions;
  if (!functions_collect(&functions, ctx, root, is_candidate, options))
    return;

  for (uint32_t f = 0; f < functions.all.count; f++) {
    Function *function = functions.all.items[f];
    function->loses_results = choose_results(ctx, function);
    if (function->loses_results)
      remove_function_results(ctx, function, false, NULL);
  }
  for (uint32_t i = 0; i < functions.calls.count; i++)
    if (function_of(&functions, functions.calls.items[i])->loses_results)
      remove_call_results(&functions, functions.calls.items[i], NULL);
}

const Pass drop_equivalent_buffer_results_pass = {
    .name = "drop-equivalent-buffer-results",
    .summary = "Remove the results of private functions that are their own arguments",
    .anchor = "builtin.module",
    .run = run,
};
