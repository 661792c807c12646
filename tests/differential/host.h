// What the interpreter takes from the rest of the compiler, and the functions with no body that
// generated programs may declare.
#ifndef BUFD_TESTS_DIFFERENTIAL_HOST_H
#define BUFD_TESTS_DIFFERENTIAL_HOST_H

#include "core/check/interpret.h"

extern const Host test_host;

#endif
