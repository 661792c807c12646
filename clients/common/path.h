// Paths that are relative to a folder other than the working one.
#ifndef BUFD_CLIENTS_COMMON_PATH_H
#define BUFD_CLIENTS_COMMON_PATH_H

#include "core/support/str.h"

// "-" stands for standard input or output.
static inline bool path_is_standard(const char *path) {
  return strcmp(path, "-") == 0;
}

// What to give the system for `path`. A NULL `folder` is the working one.
static inline const char *path_in(Arena *arena, const char *folder, const char *path) {
  bool moves = folder && path[0] && path[0] != '/' && !path_is_standard(path);
  return moves ? str_format(arena, "%s/%s", folder, path).data : path;
}

#endif
