#include "tests/starved/allocation.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static Famine *famine;

__attribute__((constructor)) static void map_famine(void) {
  const char *path = getenv("BUFD_FAMINE");
  int file = path ? open(path, O_RDWR) : -1;
  famine = mmap(NULL, sizeof *famine, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (famine == MAP_FAILED)
    abort();
  close(file);
}

static bool fails(void) {
  unsigned long number = ++famine->made;
  if (number < famine->first || number > famine->last)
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
