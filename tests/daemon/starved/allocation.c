#include "tests/daemon/starved/allocation.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static Shortage *shortage;

__attribute__((constructor)) static void map_shortage(void) {
  const char *path = getenv("BUFD_SHORTAGE");
  int file = path ? open(path, O_RDWR) : -1;
  shortage = mmap(NULL, sizeof *shortage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (shortage == MAP_FAILED)
    abort();
  close(file);
}

static bool fails(void) {
  unsigned long number = ++shortage->made;
  if (number < shortage->first || number > shortage->last)
    return false;
  errno = ENOMEM;
  return true;
}

#define WRAP(Result, name, parameters, arguments, failure)                                         \
  Result real_##name parameters __asm__("__real_" #name);                                          \
  Result wrap_##name parameters __asm__("__wrap_" #name);                                          \
  Result wrap_##name parameters {                                                                  \
    return fails() ? (failure) : real_##name arguments;                                            \
  }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *block, size_t size), (block, size), NULL)
WRAP(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size), ENOMEM)
WRAP(char *, strndup, (const char *text, size_t most), (text, most), NULL)
WRAP(void *, tsearch, (const void *key, void **root, comparison_fn_t compare), (key, root, compare),
     NULL)
