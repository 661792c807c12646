// usage: fuzz-replay FILE...
// Gives each file, in every variant, to the target that its folder is named for.
#include "protocol/formats/json.h"
#include "tests/fuzz/attempt.h"
#include "tests/fuzz/targets.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void replay(char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    fault("cannot open %s", path);
  fseek(file, 0, SEEK_END);
  size_t length = (size_t)ftell(file);
  rewind(file);
  char *data = malloc(length);
  if (fread(data, 1, length, file) != length)
    fault("cannot read %s", path);
  fclose(file);
  const Target *target = target_named(str(basename(dirname(path))));
  if (!target)
    fault("no target has the name of the folder");
  for (unsigned variant = 0; variant < VARIANT_COUNT; variant++)
    target_run(target, (Str){data, length}, variant);
  free(data);
}

int main(int count, char **arguments) {
  json_install_hooks();
  int failed = 0;
  for (int i = 1; i < count; i++) {
    pid_t child = fork();
    if (child == 0) {
      replay(arguments[i]);
      return EXIT_SUCCESS;
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
      fprintf(stderr, "%s: failed\n", arguments[i]);
      failed++;
    }
  }
  printf("cases: %d passed, %d failed\n", count - 1 - failed, failed);
  return failed == 0 && count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
