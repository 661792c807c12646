#include "core/dialects/dialects.h"

const Dialect index_dialect = {.name = "index"};
