// Finds the runs of calls that repeat in a function, as the layers of a model do. Once its ops are
// calls, passing their buffers is most of what LLVM has to compile, so these runs are shared too.
//
//   call @norm(%x, %a)         call @sequence(%arena, %w1)
//   call @matmul(%a, %w1, %x)
//   call @norm(%x, %a)         call @sequence(%arena, %w2)
//   call @matmul(%a, %w2, %x)
//
// A step is a call of a kernel, or a tiny op. Steps that look alike get one number. A
// block is then cut before each step that has some number, the anchor, so that a repeated run is
// cut alike wherever it stands. A few anchors are tried, which keeps the time linear.
#ifndef BUFD_CORE_PASSES_KERNELS_SEQUENCES_H
#define BUFD_CORE_PASSES_KERNELS_SEQUENCES_H

#include "core/ir/symbols.h"
#include "core/passes/kernels/sites.h"

// In the order of each block, on the scratch arena.
Sites find_sequences(SymbolTables *tables, Op *function);

#endif
