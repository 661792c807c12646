#include "clients/common/signals.h"

#include "clients/common/fallback/process.h"
#include "clients/common/output.h"

#include <signal.h>

static void clean_up_and_die(int signal_number) {
  output_remove_staged_files();
  process_end_all(signal_number);
  raise(signal_number);
}

void clean_up_on_signals(void) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGABRT, SIGXFSZ};
  struct sigaction action = {.sa_handler = clean_up_and_die, .sa_flags = SA_RESETHAND}, old;
  for (size_t i = 0; i < COUNT_OF(fatal); i++)
    if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(fatal[i], &action, NULL);
  // If it is inherited as ignored, no child's exit status can be had.
  signal(SIGCHLD, SIG_DFL);
}
