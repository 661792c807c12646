#include "core/passes/function_filter.h"

#include "core/buffers/hooks.h"
#include "core/ir/symbols.h"

// Only the latest star is ever tried again, so there is no exponential case.
static bool glob_matches(Context *ctx, Str glob, Str name) {
  size_t in_glob = 0, in_name = 0, after_star = 0, star_end = 0;
  while (in_name < name.length) {
    guard_poll(&ctx->guard);
    bool has_more = in_glob < glob.length;
    if (has_more && glob.data[in_glob] == '*') {
      after_star = ++in_glob;
      star_end = in_name;
    } else if (has_more &&
               (glob.data[in_glob] == '?' || glob.data[in_glob] == name.data[in_name])) {
      in_glob++;
      in_name++;
    } else if (after_star) {
      in_glob = after_star;
      in_name = ++star_end;
    } else {
      return false;
    }
  }
  while (in_glob < glob.length && glob.data[in_glob] == '*')
    in_glob++;
  return in_glob == glob.length;
}

static bool any_matches(Context *ctx, const StrVec *globs, Str name) {
  for (uint32_t i = 0; i < globs->count; i++) {
    Str glob = globs->items[i];
    if (glob_matches(ctx, str_drop(glob, str_starts_with(glob, "@")), name))
      return true;
  }
  return false;
}

bool function_is_selected(Context *ctx, const char *pass, const FunctionFilter *filter,
                          const Op *function, bool by_default) {
  Str name = symbol_name(function)->text;
  bufd_verdict verdict = hooks_filter_function(ctx, pass, name);
  if (verdict != BUFD_NO_OPINION)
    return verdict == BUFD_YES;
  if (any_matches(ctx, &filter->except, name))
    return false;
  return filter->only.count ? any_matches(ctx, &filter->only, name) : by_default;
}
