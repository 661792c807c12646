#include "core/dialects/dialects.h"

const Dialect cf_dialect = {.name = "cf"};
