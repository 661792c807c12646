// Sizes as people read them.
#ifndef BUFD_CLIENTS_COMMON_SIZE_TEXT_H
#define BUFD_CLIENTS_COMMON_SIZE_TEXT_H

#include "core/support/str.h"

// Such as "1.21 KiB".
Str size_text(Arena *arena, uint64_t bytes);

#endif
