// The `conversions` and `policies` of a dialect description, as one set of hooks
// (core/bufd_hooks.h).
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_POLICIES_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_POLICIES_H

#include "protocol/formats/json_node.h"

// `description` is the whole document, which must outlive the context. Descriptions are read in
// the order given, after the type pairs of them all.
void description_read_policies(Context *ctx, JsonNode *description);

#endif
