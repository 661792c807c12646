#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"

static bool constant_bound(const Op *loop, const char *name, int64_t *bound) {
  const Attr *map = op_property(loop, name);
  return map->count == 1 && affine_evaluate(map->exprs[0], NULL, NULL, bound);
}

static bool has_ordered_bounds(const Op *loop) {
  int64_t lower = 0, upper = 0;
  return constant_bound(loop, "lowerBoundMap", &lower) &&
         constant_bound(loop, "upperBoundMap", &upper) && lower < upper;
}

const BufferModel affine_for_buffers = {.traits = MODEL_CONTROL_FLOW,
                                        .prepare = read_tiles_from_carried,
                                        .always_iterates = has_ordered_bounds};
