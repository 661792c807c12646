// What the readers of a description's parts share.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_READER_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_READER_H

#include "core/ir/row.h"
#include "protocol/formats/json_node.h"

// These stop the job if a member that is there has another type.
const char *description_text(JsonNode *node); // NULL if it is left out.
bool description_flag(JsonNode *node, bool fallback);
size_t description_choice(JsonNode *node, const char *const *choices,
                          size_t count); // By default 0.

// A name with no dot, or with a dialect's name before its first. NULL if it is left out.
const char *description_word(JsonNode *node);
const char *description_dotted_name(JsonNode *node, const char *sigil); // Without the sigil.

// Faults that come with no place, as those of op rows do, are at this node from now on.
void description_blame(JsonNode *node);

// Refuses a dotted name that is not of this dialect.
void description_require_dialect(JsonNode *node, const char *name, const char *dialect);

#endif
