// Each NAME_test.c defines one suite, and is linked into a program of its own. Programs
// run from the project's root, with the folder of the built commands first on PATH.
#ifndef BUFD_TESTS_SUPPORT_SUITE_H
#define BUFD_TESTS_SUPPORT_SUITE_H

#include <check.h>

Suite *test_suite(void);

#endif
