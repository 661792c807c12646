// Paths: relative to a folder other than the working one, or in a URI.
#ifndef BUFD_CLIENTS_COMMON_PATH_H
#define BUFD_CLIENTS_COMMON_PATH_H

#include "core/support/writer.h"

#include <ctype.h>
#include <stdio.h>

// "-" stands for standard input or output.
static inline bool path_is_standard(const char *path) {
  return strcmp(path, "-") == 0;
}

// What to give the system for `path`. A NULL `folder` is the working one.
static inline const char *path_in(Arena *arena, const char *folder, const char *path) {
  bool moves = folder && path[0] && path[0] != '/' && !path_is_standard(path);
  return moves ? str_format(arena, "%s/%s", folder, path).data : path;
}

// Percent-encodes the path, so that it needs no further escape in JSON.
static inline void write_uri_path(Writer *out, Str path) {
  for (size_t i = 0; i < path.length; i++) {
    unsigned char c = (unsigned char)path.data[i];
    char piece[sizeof "%FF"];
    snprintf(piece, sizeof piece, isalnum(c) || (c && strchr("/-._~", c)) ? "%c" : "%%%02X", c);
    write_text(out, piece);
  }
}

#endif
