// Which functions a pass may change.
#ifndef BUFD_CORE_PASSES_FUNCTION_FILTER_H
#define BUFD_CORE_PASSES_FUNCTION_FILTER_H

#include "core/passes/pass.h"

#include <stddef.h>

// Patterns are names, in which '*' is any run of bytes and '?' any one byte.
typedef struct FunctionFilter {
  StrVec only, except;
} FunctionFilter;

// Rows for the filter that lies at `offset` in a pass's options.
#define EXCEPT_OPTION(offset)                                                                      \
  {                                                                                                \
    "except", OPTION_LIST, (offset) + offsetof(FunctionFilter, except),                            \
        .summary = "Leave alone the functions with these names or globs"                           \
  }
#define ONLY_OPTION(offset)                                                                        \
  {                                                                                                \
    "only", OPTION_LIST, (offset) + offsetof(FunctionFilter, only),                                \
        .summary = "Change just the functions with these names or globs"                           \
  }

// `by_default` is the answer for a function of which the hooks and the filter say nothing.
bool function_is_selected(Context *ctx, const char *pass, const FunctionFilter *filter,
                          const Op *function, bool by_default);

#endif
