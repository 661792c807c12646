// tensor.gather and tensor.scatter move slices between a `whole` tensor and a `picked` one, which
// has a slice for each row of coordinates. Both become one loop over the elements of `picked`:
//
//   %picked = tensor.gather %whole[%coordinates] gather_dims([0])
//
//   scf.parallel (%row, %j) ... {
//     %i = memref.load %coordinates[%row, 0]
//     %e = memref.load %whole[%i, %j]
//     memref.store %e, %picked[%row, %j]
//   }
#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"

typedef struct Picking {
  Value *whole, *picked, *coordinates;
  const int64_t *dims; // Of `whole`, one for each coordinate in a row.
  uint32_t dim_count;
} Picking;

// Moves the builder into a loop over all elements of `buffer`, and gives their indices.
static Value *const *enter_loop(Builder *builder, Value *buffer) {
  Context *ctx = builder->ctx;
  int32_t rank = buffer->type->rank;
  if (rank == 0)
    return NULL;
  Value *zero = emit_index(builder, 0), *one = emit_index(builder, 1);
  OpState state;
  build_begin(builder, &state, "scf.parallel");
  for (int group = 0; group < 3; group++) {
    state_add_group(&state, NULL, 0);
    for (int32_t dim = 0; dim < rank; dim++)
      state_extend_group(&state, group == 1
                                     ? emit_index_value(builder, emit_size(builder, buffer, dim))
                                 : group ? one
                                         : zero);
  }
  state_add_group(&state, NULL, 0);
  Block *body = state_add_body(&state, block_new(ctx));
  for (int32_t dim = 0; dim < rank; dim++)
    block_add_argument(ctx, body, zero->type, builder->loc);
  build_end(builder, &state);
  *builder = (Builder){ctx, body, NULL, builder->loc};
  builder->before = build_op(builder, "scf.reduce", NULL, 0, NULL);
  return body->arguments.items;
}

// Where the element of `picked` at `position` lies in `whole`. No valid coordinate is negative, so
// narrow ones are taken as unsigned.
static Value **emit_whole_position(Builder *builder, const Picking *picking,
                                   Value *const *position) {
  Context *ctx = builder->ctx;
  uint32_t rank = (uint32_t)picking->whole->type->rank;
  uint32_t row_rank = (uint32_t)picking->coordinates->type->rank - 1;
  bool keeps_units = (uint32_t)picking->picked->type->rank == row_rank + rank;
  Value **cell = ARENA_ARRAY(&ctx->scratch, Value *, row_rank + 1);
  for (uint32_t dim = 0; dim < row_rank; dim++)
    cell[dim] = position[dim];
  Value **indices = ARENA_ARRAY(&ctx->scratch, Value *, rank);
  for (uint32_t dim = 0, listed = 0, next = row_rank; dim < rank; dim++) {
    if (listed == picking->dim_count || picking->dims[listed] != dim) {
      indices[dim] = position[next++];
      continue;
    }
    next += keeps_units;
    cell[row_rank] = emit_index(builder, listed++);
    indices[dim] = emit_load(builder, picking->coordinates, cell);
    if (indices[dim]->type->kind != TYPE_INDEX)
      indices[dim] =
          build_op(builder, "arith.index_castui", &indices[dim], 1, type_index(ctx))->results;
  }
  return indices;
}

static Value *allocate_picked(Unit *unit, Builder *builder, const Picking *picking,
                              const Type *type) {
  Context *ctx = unit->ctx;
  int32_t rank = picking->whole->type->rank, row_rank = picking->coordinates->type->rank - 1;
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < row_rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      VEC_PUSH(&ctx->scratch, &sizes,
               emit_index_value(builder, emit_size(builder, picking->coordinates, dim)));
  uint32_t listed = 0;
  for (int32_t dim = 0; dim < rank; dim++) {
    if (listed < picking->dim_count && picking->dims[listed] == dim)
      listed++;
    else if (picking->whole->type->shape[dim] == DYNAMIC)
      VEC_PUSH(&ctx->scratch, &sizes,
               emit_index_value(builder, emit_size(builder, picking->whole, dim)));
  }
  return emit_alloc(unit, builder, type, sizes.items);
}

static void rewrite_gather(Unit *unit, Step *step, Builder *builder) {
  const Op *op = step->op;
  const Attr *dims = op_property(op, "gather_dims");
  Picking gather = {op_operand(op, 0), NULL, op_operand(op, 1), dims->ints, dims->count};
  gather.picked = allocate_picked(unit, builder, &gather, step_result(unit, step, 0)->buffer_type);
  Value *const *position = enter_loop(builder, gather.picked);
  Value *element =
      emit_load(builder, gather.whole, emit_whole_position(builder, &gather, position));
  emit_store(builder, element, gather.picked, position);
  rewrite_to(unit, step, gather.picked);
}

const BufferModel tensor_gather_buffers = {.result_type = result_type_near_operand,
                                           .rewrite = rewrite_gather};

// MLIR's verifier does not tie the result to the destination.
static void describe_scatter(Unit *unit, Step *step) {
  const Type *dest = op_operand_type(step->op, 1), *result = step->op->results->type;
  if (dest->element != result->element || !type_compatible_shape(dest, result))
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
            "needs a result with the shape and the element type of its destination");
  step_update(unit, step, 1, 0, ACCESS_KEEPS);
}

static const Type *scattered_type(Unit *unit, const Tensor *result) {
  return buffer_type_with_shape(unit->ctx, access_buffer_type(result->sources), result->type);
}

static void rewrite_scatter(Unit *unit, Step *step, Builder *builder) {
  const Op *op = step->op;
  const Attr *dims = op_property(op, "scatter_dims");
  Picking scatter = {op_operand(op, 1), op_operand(op, 0), op_operand(op, 2), dims->ints,
                     dims->count};
  Value *result = emit_cast(builder, scatter.whole, step_result(unit, step, 0)->view_type);
  Value *const *position = enter_loop(builder, scatter.picked);
  Value *element = emit_load(builder, scatter.picked, position);
  emit_store(builder, element, scatter.whole, emit_whole_position(builder, &scatter, position));
  rewrite_to(unit, step, result);
}

const BufferModel tensor_scatter_buffers = {
    .describe = describe_scatter, .result_type = scattered_type, .rewrite = rewrite_scatter};
