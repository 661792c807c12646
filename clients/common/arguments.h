// Arguments that stand for the arguments in a file: "@FILE" and "--flagfile=FILE".
#ifndef BUFD_CLIENTS_COMMON_ARGUMENTS_H
#define BUFD_CLIENTS_COMMON_ARGUMENTS_H

#include "core/support/str.h"

// Adds `given` to `expanded`, with the contents of each file in its place. Gives NULL, or what is
// wrong; even then, the rest is added. `folder` is as for path_in.
const char *arguments_expand(Arena *arena, const char *folder, const char *const *given,
                             size_t count, TextVec *expanded);

#endif
