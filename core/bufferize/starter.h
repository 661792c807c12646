// A dialect description for the user to start from. See docs/dialects.md.
#ifndef BUFD_CORE_BUFFERIZE_STARTER_H
#define BUFD_CORE_BUFFERIZE_STARTER_H

#include "core/ir/op.h"

// One line of JSON that accepts this op, on the scratch arena. NULL if no description could.
const char *starter_description(Context *ctx, const Op *op);

#endif
