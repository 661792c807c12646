#include "core/dialects/dialects.h"

const Dialect tensor_dialect = {.name = "tensor"};
