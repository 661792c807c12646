#include "core/dialects/dialects.h"

const Dialect func_dialect = {.name = "func"};
