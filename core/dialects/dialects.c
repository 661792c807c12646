#include "core/dialects/dialects.h"

#define X(name) &name##_dialect,
const Dialect *const builtin_dialects[] = {BUILTIN_DIALECTS(X) NULL};
#undef X
