#include "core/dialects/dialects.h"

const Dialect ml_program_dialect = {.name = "ml_program"};
