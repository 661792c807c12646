// How one op bufferizes: the `buffers` column of its row. The analysis and the rewrite know ops
// only through this and through the row's traits, flow and marks.
#ifndef BUFD_CORE_BUFFERIZE_MODEL_H
#define BUFD_CORE_BUFFERIZE_MODEL_H

#include "core/bufferize/causes.h"
#include "core/bufferize/emit.h"
#include "core/bufferize/unit.h"

typedef uint32_t ModelTraits;
enum {
  MODEL_CONTROL_FLOW =
      1 << 0,              // Flow and marks say it all, so it does not describe, and rewrites last.
  MODEL_CONVERTS = 1 << 1, // Its tensor is just its operand, and it stays for users on tensors.
  MODEL_IS_GLOBAL = 1 << 2,     // It needs rewriting although it has no operand or result.
  MODEL_NAMES_GLOBAL = 1 << 3,  // In its `global` property.
  MODEL_STORES_GLOBAL = 1 << 4, // To the one that it names.
  MODEL_ANY_BUFFER = 1 << 6,    // Its buffers need not be memrefs.
  MODEL_IGNORES_CASTS = 1 << 7, // A buffer of the right rank will do, whatever its type says.
  MODEL_ASKS_FOR_COPY = 1 << 8, // Copying its tensor operand is what it is for.
};

struct BufferModel {
  ModelTraits traits;

  // Rearranges what is in the op, before any analysis. Most have no need to.
  void (*prepare)(Context *ctx, Op *op);

  // For a loop: whether its body is certain to run.
  bool (*always_iterates)(const Op *loop);

  // For an op that makes a new tensor: builds ops on tensors that compute it in `destination`,
  // and gives their result. The op is then fit only to be erased. NULL if it has no such form.
  Value *(*build_in)(Builder *builder, Op *op, Value *destination);

  // Says what the op does, with the step_ functions below. Before the call, each tensor operand is
  // only read and each tensor result is a new buffer.
  void (*describe)(Unit *unit, Step *step);

  // The buffer type that an operand must be cast or copied to, given the one that it has. NULL,
  // or no hook, takes it as it is.
  const Type *(*operand_type)(Unit *unit, const Access *access, const Type *given);

  // The buffer type of a result. Without the hook, a result that aliases an operand has that
  // operand's type, and any other is plain.
  const Type *(*result_type)(Unit *unit, const Tensor *result);

  // Called with buffers already in place of the op's tensor operands, and `builder` just before it.
  // Gives each tensor result its buffer, and changes or erases the op.
  void (*rewrite)(Unit *unit, Step *step, Builder *builder);

  // In place of `rewrite`: the op that rewrite_as turns it into.
  const char *becomes;
};

// Whether its model has any of these traits. A step has none if the options leave it on tensors.
static inline bool op_model_has(const Op *op, ModelTraits traits) {
  return op->info->row->buffers && (op->info->row->buffers->traits & traits);
}
static inline bool step_model_has(const Step *step, ModelTraits traits) {
  return step && step->model && (step->model->traits & traits);
}

// NULL if the operand is no tensor.
Access *step_access(const Step *step, uint32_t operand);

// The op writes the operand's buffer, which becomes the result. `flags` says what becomes of the
// old contents: ACCESS_READS, ACCESS_KEEPS or neither.
Access *step_update(Unit *unit, Step *step, uint32_t operand, uint32_t result, AccessFlags flags);

// Result 0 is a view of the operand: DEFINED_SAME, DEFINED_RESHAPED or DEFINED_SLICED.
Access *step_view(Unit *unit, Step *step, uint32_t operand, Definition how);

// Result 0 is this operand or another one.
void step_join(Unit *unit, Step *step, uint32_t operand);

// Makes `target` what the access's buffer becomes.
void access_flows_to(Access *access, Tensor *target, AccessFlags flags);

// The write is a copy of `source`, element by element.
void access_copies(Access *write, Access *source);

// The buffer is used after the op, as these say: FATE_LENT, FATE_DETACHED, FATE_ESCAPED or
// FATE_KEPT_BY_CALLER. Other fates are ignored. No write harms it while it may be.
void access_keeps(Access *access, Fates fates);

// The same of a result, which is kept whether or not an operand was copied.
void step_keep_result(Unit *unit, Step *step, Tensor *result, Fates fates);

// The tensor lies in a buffer that was there before the op.
void tensor_from_outside(Tensor *tensor, bool writable);

// The result is the contents that the op's buffer operands have now.
void tensor_from_buffer(Unit *unit, Tensor *result);

// The op writes or loads the global that its `global` property names; a load gives result 0.
void step_store_global(Unit *unit, Step *step);
void step_load_global(Unit *unit, Step *step);

// Whether the operand of a store is certain to be the very buffer of its global.
bool store_finds_operand_in_place(const Step *store);

// Hooks that many models share.

// A `prepare` for loops with induction variables.
void read_tiles_from_carried(Context *ctx, Op *loop);

// The op stays, and loses its results to the operands that they alias.
void rewrite_in_place(Unit *unit, Step *step, Builder *builder);

// The op becomes `name`, which has the same operands and some of its properties.
void rewrite_as(Unit *unit, Step *step, const char *name);

// Takes from the op the tensor results that have been given a buffer, and makes buffers of the
// rest.
void rewrite_results(Unit *unit, Step *step);

// Whether both are constants, and a loop between them runs.
bool bounds_are_ordered(const Value *lower, const Value *upper);

// Gives the op's one result its buffer, and erases the op.
void rewrite_to(Unit *unit, Step *step, Value *buffer);

// Whether such a copy is certain to find its source already in place.
bool access_copies_onto_itself(const Access *write);

// The type that an operand has when the op gets it, after any copy or cast.
const Type *access_buffer_type(const Access *access);

#endif
