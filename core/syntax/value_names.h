// The names under which values and blocks are printed. They are the ones that mlir-opt gives.
#ifndef BUFD_CORE_SYNTAX_VALUE_NAMES_H
#define BUFD_CORE_SYNTAX_VALUE_NAMES_H

#include "core/ir/walk.h"
#include "core/support/writer.h"

typedef struct ValueNames {
  IrCounts counts;
  struct ValueName *values;
  struct BlockName *blocks;
} ValueNames;

// Numbers the IR again. In generic form there are only numbers, and none is used twice.
ValueNames name_values(Context *ctx, Arena *arena, Op *root, bool generic);

void write_value_name(Writer *out, const ValueNames *names, const Value *value);
void write_result_names(Writer *out, const ValueNames *names, const Op *op); // %a, %b:2
void write_block_name(Writer *out, const ValueNames *names, const Block *block);

// The comment after a block's label.
void write_predecessors(Writer *out, const ValueNames *names, const Block *block);

#endif
