#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/edit.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"

const BufferModel vector_read_buffers = {.rewrite = rewrite_in_place};

static bool covers_tensor(const Op *write, const Type *tensor) {
  const Type *vector = op_operand_type(write, 0);
  Span indices = op_operand_group(write, "indices");
  if (op_named_operand(write, "mask") || op_is(op_parent(write), "vector.mask") ||
      vector->scalable || vector->rank != tensor->rank ||
      !affine_map_is_identity(op_property(write, "permutation_map")))
    return false;
  for (int32_t dim = 0; dim < tensor->rank; dim++)
    if (!value_is_int(op_operand(write, indices.first + (uint32_t)dim), 0) ||
        tensor->shape[dim] == DYNAMIC || tensor->shape[dim] > vector->shape[dim])
      return false;
  return true;
}

static void describe_transfer_write(Unit *unit, Step *step) {
  step_update(unit, step, 1, 0,
              covers_tensor(step->op, step->accesses->tensor->type) ? 0 : ACCESS_KEEPS);
}

const BufferModel vector_transfer_write_buffers = {.describe = describe_transfer_write,
                                                   .rewrite = rewrite_in_place};

static void describe_scatter(Unit *unit, Step *step) {
  if (!step->op->result_count)
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
            "on a tensor has no result, so it cannot be bufferized");
  step_update(unit, step, 0, 0, ACCESS_KEEPS);
}

const BufferModel vector_scatter_buffers = {.describe = describe_scatter,
                                            .rewrite = rewrite_in_place};

// A mask yields exactly the results of the op in it, so it loses those that the op loses.
static void describe_mask_yield(Unit *unit, Step *step) {
  Op *mask = op_parent(step->op);
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    access_flows_to(access, unit_tensor(unit, &mask->results[use_index(access->use)]),
                    ACCESS_KEEPS | ACCESS_EAGER);
    access->target->definition = DEFINED_JOINED;
  }
}

static void rewrite_mask_yield(Unit *unit, Step *step, Builder *builder) {
  (void)builder;
  Op *yield = step->op, *mask = op_parent(yield);
  for (uint32_t i = 0; i < step->access_count; i++)
    step->accesses[i].target->buffer = step->accesses[i].use->value;
  bool *dropped = ARENA_ARRAY(&unit->ctx->scratch, bool, yield->operand_count);
  for (uint32_t i = 0; i < yield->operand_count; i++)
    dropped[i] = step_access(step, i) != NULL;
  op_drop_operands(unit->ctx, yield, dropped);
  op_drop_results(mask, dropped);
}

const BufferModel vector_yield_buffers = {.describe = describe_mask_yield,
                                          .rewrite = rewrite_mask_yield};
