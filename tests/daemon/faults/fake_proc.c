// Linked into a copy of the daemon with --wrap=fopen. A file in $FOLDER/proc stands in for the one
// of the same name in /proc/self.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROC "/proc/self/"

FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen");
FILE *fake_fopen(const char *path, const char *mode) __asm__("__wrap_fopen");

FILE *fake_fopen(const char *path, const char *mode) {
  const char *folder = getenv("FOLDER");
  char fake[PATH_MAX] = "";
  if (folder && strncmp(path, PROC, strlen(PROC)) == 0)
    snprintf(fake, sizeof fake, "%s/proc/%s", folder, path + strlen(PROC));
  return real_fopen(access(fake, F_OK) == 0 ? fake : path, mode);
}
