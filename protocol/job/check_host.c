#include "protocol/job/check_host.h"

#include "core/buffers/overwriting.h"
#include "core/dialects/linalg/linalg.h"
#include "core/syntax/dense.h"

static const Attr *const *indexing_maps(Context *ctx, const Op *structured) {
  return linalg_loops(ctx, structured).maps;
}

static const Use *copy_target(Context *ctx, const Op *op) {
  Overwriting overwriting =
      op_overwriting(ctx, op, ARENA_ARRAY(&ctx->scratch, Marks, op->operand_count));
  return overwriting.is_copy ? overwriting.target : NULL;
}

const CheckHost check_host = {dense_splat, dense_elements, indexing_maps, copy_target};
