// bufd-opt: stands in for mlir-opt. docs/bufd-opt.md is its manual.
#include "clients/opt/invoke.h"
#include "clients/opt/output.h"

#include <stdlib.h>

int main(int count, char **arguments) {
  // One write for each diagnostic keeps those of parallel runs apart.
  setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
  output_clean_up_on_signals();
  Invocation invocation = {.arguments = (const char *const *)arguments + 1,
                           .argument_count = (size_t)count - 1,
                           .messages = stderr,
                           .owns_process = true};
  return invoke(&invocation) ? EXIT_SUCCESS : EXIT_FAILURE;
}
