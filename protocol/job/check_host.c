#include "protocol/job/check_host.h"

#include "core/dialects/linalg/linalg.h"
#include "core/syntax/dense.h"

static const Attr *const *indexing_maps(Context *ctx, const Op *structured) {
  return linalg_loops(ctx, structured).maps;
}

const CheckHost check_host = {dense_splat, dense_elements, indexing_maps};
