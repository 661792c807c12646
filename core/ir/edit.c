#include "core/ir/edit.h"

void op_drop_results(Op *op, const bool *dropped) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < op->result_count; i++) {
    if (dropped[i])
      continue;
    op->results[kept].type = op->results[i].type;
    value_replace_uses(&op->results[i], &op->results[kept++]);
  }
  op->result_count = kept;
}

void block_drop_arguments(Block *block, const bool *dropped, uint32_t count) {
  uint32_t first = block->arguments.count - count, kept = first;
  for (uint32_t i = 0; i < count; i++) {
    if (dropped[i])
      continue;
    block->arguments.items[kept] = block->arguments.items[first + i];
    block->arguments.items[kept]->index = kept;
    kept++;
  }
  block->arguments.count = kept;
}

Op *op_ancestor_in(Op *op, const Block *block) {
  while (op && op->block != block)
    op = op_parent(op);
  return op;
}

Op *op_ancestor_in_region(Op *op, const Region *region) {
  while (op && op->block && op->block->region != region)
    op = op_parent(op);
  return op && op->block ? op : NULL;
}
