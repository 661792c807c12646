// The operands and results of a described op: the strings of its row, and how they bufferize.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_GROUPS_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_GROUPS_H

#include "core/bufferize/described.h"
#include "protocol/formats/description/reader.h"

// How the sizes of an op's operand groups, or of its result groups, are told.
typedef enum GroupSizes { SIZES_UNSTATED, SIZES_EQUAL, SIZES_LISTED } GroupSizes;

typedef struct GroupRules {
  bool has_roles; // Without them, a group may say only what it holds.
  GroupSizes operand_sizes, result_sizes;
} GroupRules;

// Sets the row's `operands` and `results`, and their roles in `described`, whose `becomes` must be
// set.
void description_read_groups(JsonNode *operands, JsonNode *results, GroupRules rules, OpRow *row,
                             DescribedOp *described);

// Checks what the results say of operands, once every op that they may refer to has a row.
void description_check_results(JsonNode *results, const OpInfo *info);

// What follows a name in a row for this `count`: "", "?" or "*".
const char *description_count(JsonNode *count);

// Two pieces of a row's list, either of which may be NULL.
const char *description_join(Context *ctx, const char *first, const char *second);

#endif
