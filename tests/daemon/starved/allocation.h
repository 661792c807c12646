// Makes the allocations of a real daemon fail. The linker puts these wrappers into
// build/tests/starved/bufd, where they also serve libuv and cJSON. A test steers them through a
// shared mapping of the file $BUFD_SHORTAGE.
#ifndef BUFD_TESTS_DAEMON_STARVED_ALLOCATION_H
#define BUFD_TESTS_DAEMON_STARVED_ALLOCATION_H

#include <stdatomic.h>

// Allocations are numbered from 1 as they are made. Those from `first` to `last` fail.
typedef struct Shortage {
  atomic_ulong made, first, last;
} Shortage;

#endif
