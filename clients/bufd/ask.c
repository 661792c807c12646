// `bufd start`, `status` and `stop`: the commands that are clients of a daemon.
#include "clients/bufd/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TIMEOUT_MS = 3000 }; // The library adds two seconds.

// A monitor wants to hear at once that a daemon is in trouble, so nothing is tried again.
static BufdStatus connect_to(const Settings *settings, BufdClient **client, BufdError *error) {
  BufdTarget target = {.address = settings->address,
                       .never_start = true,
                       .token_file = settings->token_file,
                       .never_retry = true,
                       .timeout_ms = TIMEOUT_MS};
  return bufd_connect(&target, client, error);
}

// For clients in other languages, which so need not know where the daemon of this build listens.
int run_start(Settings *settings) {
  (void)settings;
  BufdClient *client = NULL;
  BufdError error;
  if (bufd_connect_for(getppid(), NULL, &client, &error) != BUFD_OK)
    return fail(EXIT_FAILURE, "%s", error.message);
  puts(bufd_address(client));
  bufd_close(client);
  return EXIT_SUCCESS;
}

int run_status(Settings *settings) {
  if (settings->json && settings->prometheus)
    return fail(EXIT_USAGE, "--json and --prometheus cannot be used together");
  BufdClient *client = NULL;
  BufdError error;
  char *result = NULL;
  BufdStatus status = connect_to(settings, &client, &error);
  if (status == BUFD_OK)
    status = bufd_call(client, "status", NULL, &result, &error);
  bufd_close(client);
  if (status != BUFD_OK)
    return fail(EXIT_FAILURE, "%s", error.message);
  cJSON *tree = cJSON_Parse(result);
  if (settings->json)
    puts(result);
  else if (settings->prometheus)
    print_prometheus(tree);
  else
    print_status(tree);
  cJSON_Delete(tree);
  free(result);
  return EXIT_SUCCESS;
}

int run_stop(Settings *settings) {
  BufdClient *client = NULL;
  BufdError error;
  BufdStatus status = connect_to(settings, &client, &error);
  if (status == BUFD_OK)
    status = bufd_stop(client, &error);
  bufd_close(client);
  // The user's own daemon leaves by itself, but a wrong address should not pass for success.
  if (status == BUFD_NO_DAEMON && !bufd_chosen_address(settings->address)) {
    fprintf(stderr, "bufd: %s\n", error.message);
    return EXIT_SUCCESS;
  }
  return status == BUFD_OK ? EXIT_SUCCESS : fail(EXIT_FAILURE, "%s", error.message);
}
