// bufd-opt: stands in for mlir-opt. docs/bufd-opt.md is its manual.
#include "clients/common/signals.h"
#include "clients/opt/invoke.h"
#include "clients/opt/worker.h"

#include <stdlib.h>
#include <string.h>

static bool run(const char **arguments, size_t count) {
  for (size_t i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
    if (strcmp(arguments[i], "--persistent_worker") == 0) {
      memmove(arguments + i, arguments + i + 1, (count - i - 1) * sizeof *arguments);
      return worker_serve(arguments, count - 1);
    }
  return invoke(&(Invocation){arguments, count, .messages = stderr, .owns_process = true});
}

int main(int count, char **arguments) {
  // One write for each diagnostic keeps those of parallel runs apart.
  setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
  clean_up_on_signals();
  return run((const char **)arguments + 1, (size_t)count - 1) ? EXIT_SUCCESS : EXIT_FAILURE;
}
