// How the built-in ops bufferize, for the `buffers` column of their rows. Unless a comment says
// otherwise, each is defined in its dialect's folder and is for the op that it is named for.
#ifndef BUFD_CORE_DIALECTS_BUFFER_MODELS_H
#define BUFD_CORE_DIALECTS_BUFFER_MODELS_H

#include "core/ir/row.h"

// Control flow needs no code of its own: the row's flow and marks say it all. This is for
// scf.while, if, index_switch, execute_region, yield and condition; for affine.if and
// yield; for cf.br, cond_br and switch; for func.func, call and return; for vector.mask.
extern const BufferModel control_flow_buffers;
extern const BufferModel affine_for_buffers, scf_for_buffers, scf_forall_buffers,
    scf_in_parallel_buffers, scf_parallel_buffers;

extern const BufferModel arith_constant_buffers, ub_poison_buffers;

// In common/elementwise_buffers.c. The first is also for index_castui.
extern const BufferModel arith_index_cast_buffers, arith_select_buffers, tensor_bitcast_buffers;

extern const BufferModel alloc_tensor_buffers, dealloc_tensor_buffers,
    materialize_in_destination_buffers, to_buffer_buffers, to_tensor_buffers;

extern const BufferModel linalg_structured_buffers; // Every OP_STRUCTURED op.
extern const BufferModel linalg_softmax_buffers;
extern const BufferModel linalg_pack_buffers, linalg_unpack_buffers;

extern const BufferModel ml_global_buffers, ml_global_store_buffers;
extern const BufferModel ml_global_load_buffers; // Also global_load_const.

extern const BufferModel tensor_cast_buffers, tensor_collapse_shape_buffers, tensor_concat_buffers,
    tensor_dim_buffers, tensor_empty_buffers, tensor_expand_shape_buffers, tensor_extract_buffers,
    tensor_extract_slice_buffers, tensor_from_elements_buffers, tensor_gather_buffers,
    tensor_generate_buffers, tensor_insert_buffers, tensor_pad_buffers, tensor_rank_buffers,
    tensor_reshape_buffers, tensor_scatter_buffers, tensor_splat_buffers;
extern const BufferModel tensor_insert_slice_buffers; // Also parallel_insert_slice.

extern const BufferModel vector_read_buffers; // transfer_read and gather.
extern const BufferModel vector_scatter_buffers, vector_transfer_write_buffers,
    vector_yield_buffers;

#endif
