// The memory and the processors that this process may use, by the machine and by control groups.
// Any thread may ask. Each call reads the kernel's files anew.
#ifndef BUFD_SERVER_RESOURCES_H
#define BUFD_SERVER_RESOURCES_H

#include <stdint.h>

uint64_t usable_memory_bytes(void);
// At least 1. A quota of processor time is rounded up to whole processors.
uint64_t usable_processors(void);

#endif
