#include "core/dialects/dialects.h"

const Dialect ub_dialect = {.name = "ub"};
