// Why the rewrite copies and allocates, in words. Every cause is NULL unless the job records them.
#ifndef BUFD_CORE_BUFFERIZE_CAUSES_H
#define BUFD_CORE_BUFFERIZE_CAUSES_H

#include "core/bufferize/unit.h"
#include "core/ir/cause.h"

// Of the buffer that an operand or a view gets in place of its own.
static inline const Cause *access_cause(const Unit *unit, const Access *access) {
  return unit->causes.count ? ptr_map_get(&unit->causes, access) : NULL;
}

// Of what an op allocates or copies by its nature. Ask before the op is rewritten.
const Cause *step_cause(const Unit *unit, const Step *step);

// Of copying an operand into a slice of the op's result.
const Cause *slice_cause(const Unit *unit, const Access *source);

// Of copying a yielded value into the buffer that its loop was given, directly or through a spare.
const Cause *copy_back_cause(const Unit *unit, const Access *yielded, bool through_spare);

// Of copying operand `position` of an op from a `given` buffer to get a `wanted` one.
const Cause *layout_cause(const Unit *unit, const Step *step, uint32_t position, const Type *given,
                          const Type *wanted);

// refusals.c: of an access that is not in place. Only for a job that records causes.
const Cause *refusal_cause(Unit *unit, const Access *access);

#endif
