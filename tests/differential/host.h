// The functions with no body that generated programs may declare.
#ifndef BUFD_TESTS_DIFFERENTIAL_HOST_H
#define BUFD_TESTS_DIFFERENTIAL_HOST_H

#include "core/check/interpret.h"

CheckHost test_host(void);

#endif
