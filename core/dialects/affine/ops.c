#include "core/dialects/dialects.h"

const Dialect affine_dialect = {.name = "affine"};
