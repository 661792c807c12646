#include "core/dialects/dialects.h"

const Dialect vector_dialect = {.name = "vector"};
