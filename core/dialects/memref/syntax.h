// The memref ops whose syntax no format describes.
#ifndef BUFD_CORE_DIALECTS_MEMREF_SYNTAX_H
#define BUFD_CORE_DIALECTS_MEMREF_SYNTAX_H

#include "core/ir/row.h"

ParseOp parse_memref_alloca_scope, parse_memref_dma_start, parse_memref_global,
    parse_memref_prefetch, parse_memref_transpose;
PrintOp print_memref_alloca_scope, print_memref_dma_start, print_memref_global,
    print_memref_prefetch, print_memref_transpose;

// What follows the indices, here and in affine: , (read | write), locality<N>, (data | instr)
ParseOp parse_prefetch_hints;
PrintOp print_prefetch_hints;

// memref.dma_start has one flat list of operands: the source, the target, the number of elements,
// the tag, then perhaps a stride and the number of elements in it. Indices follow each memref.
enum { DMA_SOURCE, DMA_TARGET, DMA_TAG, DMA_BUFFER_COUNT };

#endif
