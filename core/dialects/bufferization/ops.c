#include "core/dialects/dialects.h"

const Dialect bufferization_dialect = {.name = "bufferization"};
