#include "core/dialects/dialects.h"

const Dialect arith_dialect = {.name = "arith"};
