// What describe.c shares with the files that describe control flow and calls.
#ifndef BUFD_CORE_BUFFERIZE_DESCRIBE_H
#define BUFD_CORE_BUFFERIZE_DESCRIBE_H

#include "core/bufferize/model.h"

// The tensor of a value, which need not have been defined yet. NULL for a value of another type.
Tensor *tensor_for(Unit *unit, Value *value);

// The op may store to any of these.
void step_store_globals(Unit *unit, Step *step, GlobalSet globals);

// control_flow.c
void describe_control_flow(Unit *unit, Step *step);
void rewrite_control_flow(Unit *unit, Step *step, Builder *builder);

#endif
