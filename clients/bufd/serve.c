// `bufd serve`: from flags and the environment to a daemon's configuration.
#include "clients/bufd/commands.h"
#include "protocol/wire/version.h"
#include "server/resources.h"

#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

static size_t count_in(const char *variable) {
  const char *text = getenv(variable);
  return text ? strtoul(text, NULL, 10) : 0;
}

// As sd_listen_fds(3) describes.
static size_t inherited_sockets(void) {
  return count_in("LISTEN_PID") == (size_t)getpid() ? count_in("LISTEN_FDS") : 0;
}

static int choose_addresses(Settings *settings) {
  ServerConfig *config = &settings->server;
  config->inherited_count = inherited_sockets();
  if (settings->listen.count > MOST_LISTENERS ||
      config->inherited_count > MOST_LISTENERS - settings->listen.count)
    return fail(config->inherited_count ? EXIT_FAILURE : EXIT_USAGE,
                "a daemon listens on at most %d sockets", MOST_LISTENERS);
  config->address_count = settings->listen.count;
  if (config->address_count + config->inherited_count == 0)
    config->address_count = 1; // NULL, for the user's own daemon.
  for (size_t i = 0; i < config->address_count; i++) {
    Address *address = &config->addresses[i];
    BufdError error;
    if (bufd_resolve(settings->listen.count ? settings->listen.items[i] : NULL, address, &error) !=
        BUFD_OK)
      return fail(EXIT_FAILURE, "%s", error.message);
    if (config->detach && !address->tcp && bufd_address_path(address)[0] != '/')
      return fail(EXIT_USAGE, "--detach leaves the working folder, so it needs an absolute path");
  }
  if (settings->agent &&
      (bufd_address_parse(settings->agent, &config->agent) || !config->agent.tcp))
    return fail(EXIT_USAGE, "--agent takes tcp:HOST:PORT, not '%s'", settings->agent);
  return EXIT_SUCCESS;
}

static int choose_access(Settings *settings) {
  ServerConfig *config = &settings->server;
  const char *fault =
      settings->token_file ? bufd_token_load(settings->token_file, &config->token) : NULL;
  if (fault)
    return fail(EXIT_FAILURE, "cannot use the token file %s: %s", settings->token_file, fault);
  if (!settings->group)
    return EXIT_SUCCESS;
  const struct group *group = getgrnam(settings->group);
  if (!group)
    return fail(EXIT_FAILURE, "--allow-group: there is no group '%s'", settings->group);
  config->has_group = true;
  config->group = group->gr_gid;
  return EXIT_SUCCESS;
}

int run_serve(Settings *settings) {
  ServerConfig *config = &settings->server;
  if (settings->expected_build && strcmp(settings->expected_build, bufd_build_id) != 0)
    return fail(EXIT_FAILURE,
                "this bufd is of build %s, and its client of build %s; build or install the two "
                "together",
                bufd_build_id, settings->expected_build);
  if (config->detach && config->log_path && config->log_path[0] != '/')
    return fail(EXIT_USAGE, "--detach leaves the working folder, so it needs an absolute path");
  int exit_code = choose_addresses(settings);
  if (exit_code == EXIT_SUCCESS)
    exit_code = choose_access(settings);
  if (exit_code != EXIT_SUCCESS)
    return exit_code;
  if (!config->workers)
    config->workers = usable_processors();
  if (config->workers > MOST_WORKERS)
    config->workers = MOST_WORKERS;
  // If a standard descriptor is closed, a socket must not take its number.
  int spare = -1;
  do
    spare = open("/dev/null", O_RDWR);
  while (spare >= 0 && spare <= STDERR_FILENO);
  close(spare);
  return server_run(config) ? EXIT_SUCCESS : EXIT_FAILURE;
}
