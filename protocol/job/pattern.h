// The patterns of `expected-error-re`: text in which each {{...}} is a POSIX extended regular
// expression.
#ifndef BUFD_PROTOCOL_JOB_PATTERN_H
#define BUFD_PROTOCOL_JOB_PATTERN_H

#include "core/support/str.h"

// Returns NULL and sets `regex`, or else says what is wrong with the pattern.
const char *pattern_compile(Arena *arena, Str pattern, const char **regex);

// Whether some part of `text` matches.
bool pattern_matches(Arena *scratch, const char *regex, Str text);

#endif
