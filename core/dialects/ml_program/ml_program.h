// What passes need to know of the ml_program dialect.
#ifndef BUFD_CORE_DIALECTS_ML_PROGRAM_ML_PROGRAM_H
#define BUFD_CORE_DIALECTS_ML_PROGRAM_ML_PROGRAM_H

#include "core/ir/symbols.h"

// The ml_program.global that a load or store names: not NULL once the op is verified. Unlike other
// references, it may be in any symbol table around the op, and the nearest wins.
Op *ml_global_of(SymbolTables *tables, const Op *access);

#endif
