#include "core/dialects/dialects.h"

const Dialect memref_dialect = {.name = "memref"};
