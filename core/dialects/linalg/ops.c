#include "core/dialects/dialects.h"

const Dialect linalg_dialect = {.name = "linalg"};
