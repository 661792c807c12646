#include "core/dialects/dialects.h"

const Dialect scf_dialect = {.name = "scf"};
