// What describe.c shares with the files that describe control flow and calls.
#ifndef BUFD_CORE_BUFFERIZE_DESCRIBE_H
#define BUFD_CORE_BUFFERIZE_DESCRIBE_H

#include "core/bufferize/model.h"

// The tensor of a value, which need not have been defined yet. NULL for a value of another type.
Tensor *tensor_for(Unit *unit, Value *value);

// An access to a tensor that is not an operand.
Access *step_add_access(Unit *unit, Step *step, Tensor *tensor, AccessFlags flags);

// Makes a tensor with no value that stands for memory from outside, which tensors may only read.
void define_stand_in(Unit *unit, Tensor *tensor);

// globals.c: the op loads and stores what `callee` does. With none, it may store to any global.
void step_call_globals(Unit *unit, Step *step, const Function *callee);
void step_may_load_globals(Unit *unit, Step *step);

// Any global may be stored to as soon as the op has returned.
void step_leave_globals(Unit *unit, Step *step);

// Puts the globals that the unit uses into its function's summary, and tells whether that has
// grown.
bool summarize_globals(Unit *unit);

// control_flow.c
void describe_control_flow(Unit *unit, Step *step);
void rewrite_control_flow(Unit *unit, Step *step, Builder *builder);

// loop_buffers.c
void describe_copy_back(Unit *unit, Access *yielded, Tensor *carried);
void rewrite_copies_back(Unit *unit, Step *yield, Builder *builder);

// Moves what rewriting `step` allocated, which `maybe_unused` lists from `first_added` on, out of
// the loops around it if one of them copies back.
void hoist_allocations(Unit *unit, const Step *step, uint32_t first_added);

#endif
