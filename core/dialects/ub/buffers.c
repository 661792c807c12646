#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"

static void describe_poison(Unit *unit, Step *step) {
  step_result(unit, step, 0)->undefined = true;
}

// Any buffer will do for poison, so each size that the type leaves open is 0, and so is the rank.
static void rewrite_poison(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  const Type *type = step_result(unit, step, 0)->buffer_type, *ranked = type;
  if (type->rank == UNRANKED)
    ranked = type_memref(ctx, 0, NULL, type->element, NULL, type->memory_space);
  uint32_t count = type_dynamic_dims(ranked);
  Value **sizes = ARENA_ARRAY(&ctx->scratch, Value *, count);
  for (uint32_t i = 0; i < count; i++)
    sizes[i] = i ? sizes[0] : emit_index(builder, 0);
  rewrite_to(unit, step, emit_cast(builder, emit_alloc(unit, builder, ranked, sizes), type));
}

const BufferModel ub_poison_buffers = {.describe = describe_poison, .rewrite = rewrite_poison};
