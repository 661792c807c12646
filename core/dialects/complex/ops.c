#include "core/dialects/dialects.h"

const Dialect complex_dialect = {.name = "complex"};
