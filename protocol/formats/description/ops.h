// One item of a description's `ops`, as an op row.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_OPS_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_OPS_H

#include "protocol/formats/description/reader.h"

OpRow description_read_op(JsonNode *op, const char *dialect);

// Once every row is in its dialect: compiles the op's row, and checks the ops that it names.
void description_check_op(JsonNode *op);

#endif
