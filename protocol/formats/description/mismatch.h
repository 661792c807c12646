// A description's `mismatch` policy: which type wins when two branches disagree.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_MISMATCH_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_MISMATCH_H

#include "core/bufd_hooks.h"
#include "protocol/formats/json_node.h"

typedef VEC(struct MismatchRule) MismatchRules;

MismatchRules mismatch_read(JsonNode *node);

// As bufd_hooks.resolve_mismatch.
const char *mismatch_resolve(const MismatchRules *rules, const bufd_type *first,
                             const bufd_type *second);

#endif
