// What describe.c shares with the files that describe control flow and calls.
#ifndef BUFD_CORE_BUFFERIZE_DESCRIBE_H
#define BUFD_CORE_BUFFERIZE_DESCRIBE_H

#include "core/bufferize/model.h"

// The tensor of a value, which need not have been defined yet. NULL for a value of another type.
Tensor *tensor_for(Unit *unit, Value *value);

// An access to a tensor that is not an operand.
Access *step_add_access(Unit *unit, Step *step, Tensor *tensor, AccessFlags flags);

// The op may store to any of these.
void step_store_globals(Unit *unit, Step *step, GlobalSet globals);
void step_may_load_globals(Unit *unit, Step *step, GlobalSet globals);

// That of the global which the op names, or NO_INDEX if nothing stores to it.
int32_t step_global_bucket(const Unit *unit, const Step *step);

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
