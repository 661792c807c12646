// The operands and results of a described op: the strings of its row, and how they bufferize.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_GROUPS_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_GROUPS_H

#include "core/bufferize/described.h"
#include "protocol/formats/description/reader.h"

// Sets the row's `operands` and `results`, and their roles in `described`, whose `becomes` must be
// set. Without `has_roles`, a group may say only what it holds.
void description_read_groups(JsonNode *operands, JsonNode *results, bool has_roles, OpRow *row,
                             DescribedOp *described);

// What follows a name in a row for this `count`: "", "?" or "*".
const char *description_count(JsonNode *count);

// Two pieces of a row's list, either of which may be NULL.
const char *description_join(Context *ctx, const char *first, const char *second);

#endif
