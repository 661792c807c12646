#include "core/dialects/dialects.h"

const Dialect math_dialect = {.name = "math"};
