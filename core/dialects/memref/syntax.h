// The memref ops whose syntax no format describes.
#ifndef BUFD_CORE_DIALECTS_MEMREF_SYNTAX_H
#define BUFD_CORE_DIALECTS_MEMREF_SYNTAX_H

#include "core/ir/row.h"

void parse_memref_alloca_scope(Parser *parser, OpState *state);
void print_memref_alloca_scope(Printer *printer, const Op *op);
void parse_memref_dma_start(Parser *parser, OpState *state);
void print_memref_dma_start(Printer *printer, const Op *op);
void parse_memref_global(Parser *parser, OpState *state);
void print_memref_global(Printer *printer, const Op *op);
void parse_memref_prefetch(Parser *parser, OpState *state);
void print_memref_prefetch(Printer *printer, const Op *op);
void parse_memref_transpose(Parser *parser, OpState *state);
void print_memref_transpose(Printer *printer, const Op *op);

// memref.dma_start has one flat list of operands: the source, the target, the number of elements,
// the tag, then perhaps a stride and the number of elements in it. Indices follow each memref.
enum { DMA_SOURCE, DMA_TARGET, DMA_TAG, DMA_BUFFER_COUNT };

#endif
