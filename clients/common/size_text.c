#include "clients/common/size_text.h"

Str size_text(Arena *arena, uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = (double)bytes;
  size_t unit = 0;
  for (; size >= 1024; unit++)
    size /= 1024;
  return str_format(arena, "%.*g %s", size < 999 ? 3 : 4, size, units[unit]);
}
