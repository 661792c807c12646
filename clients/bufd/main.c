// The `bufd` command: runs, asks and stops the daemon.
#include "clients/lib/internal.h"
#include "core/support/str.h"
#include "protocol/version.h"
#include "server/memory.h"
#include "server/server.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum { EXIT_USAGE = 2, MOST_WORKERS = 1024, LONGEST_IDLE_SECONDS = 365 * 24 * 3600 };

typedef enum Flag {
  FLAG_HELP = 256,
  FLAG_LISTEN,
  FLAG_WORKERS,
  FLAG_IDLE_TIMEOUT,
  FLAG_DETACH,
  FLAG_EXPECT_BUILD,
  FLAG_SERVER,
  FLAG_JSON,
  FLAG_FIRST_LIMIT,
} Flag;

typedef struct Settings {
  const char *address;
  bool help, json;
  const char *expected_build;
  ServerConfig server;
} Settings;

static int fail(int exit_code, const char *format, ...) PRINTF_LIKE(2);
static int fail(int exit_code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("bufd: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs(exit_code == EXIT_USAGE ? "; see 'bufd --help'\n" : "\n", stderr);
  va_end(arguments);
  return exit_code;
}

static int print_help(void) {
  puts("Usage: bufd COMMAND [FLAGS]\n"
       "       bufd --help | --version\n"
       "\n"
       "The daemon of bufd, a compiler service. bufd-opt starts one when it needs one.\n"
       "An ADDRESS is unix:PATH. Without one, a command is about your own daemon.\n"
       "\n"
       "bufd status                Show what a daemon is doing\n"
       "  --server ADDRESS         Which daemon (default: $BUFD_SERVER, if set)\n"
       "  --json                   Print the protocol's result as it is\n"
       "\n"
       "bufd stop                  Let a daemon finish its jobs, and wait until it leaves\n"
       "  --server ADDRESS         Which daemon (default: $BUFD_SERVER, if set)\n"
       "\n"
       "bufd serve                 Run a daemon, in the foreground\n"
       "  --listen ADDRESS         Where to listen\n"
       "  --workers N              Jobs that run at once (default: one for each processor)\n"
       "  --idle-timeout SECONDS   Leave after so long with no connection (default: never)\n"
       "  --detach                 Once listening, go on in the background\n"
       "  --expect-build ID        Refuse to start unless --version shows this build");
  for (const LimitRow *row = limit_table; row < limit_table + LIMIT_COUNT; row++)
    printf("  --%s %-*s%s (default: %zu)\n", row->flag, (int)(22 - strlen(row->flag)), "N",
           row->summary, limit_default(row));
  puts("\nA number may end in K, M or G, for powers of 1024.");
  return EXIT_SUCCESS;
}

static bool read_number(const char *flag, const char *text, size_t lowest, size_t highest,
                        size_t *number) {
  static const char suffixes[] = "KMG";
  char *end = NULL;
  size_t value = strtoull(text, &end, 10); // Too large a number comes back as the largest.
  const char *suffix = *end ? strchr(suffixes, *end) : NULL;
  unsigned shift = suffix ? 10 * (unsigned)(suffix - suffixes + 1) : 0;
  if (text[0] < '0' || text[0] > '9' || end[suffix ? 1 : 0] || value > highest >> shift ||
      value << shift < lowest) {
    fail(EXIT_USAGE, "--%s takes a number from %zu to %zu, not '%s'", flag, lowest, highest, text);
    return false;
  }
  *number = value << shift;
  return true;
}

static bool set_flag(Settings *settings, const struct option *flag, const char *value) {
  ServerConfig *server = &settings->server;
  switch (flag->val) {
  case FLAG_HELP:
    settings->help = true;
    return true;
  case FLAG_LISTEN:
  case FLAG_SERVER:
    settings->address = value;
    return true;
  case FLAG_WORKERS:
    return read_number(flag->name, value, 1, MOST_WORKERS, &server->workers);
  case FLAG_IDLE_TIMEOUT:
    return read_number(flag->name, value, 0, LONGEST_IDLE_SECONDS, &server->idle_seconds);
  case FLAG_DETACH:
    server->detach = true;
    return true;
  case FLAG_EXPECT_BUILD:
    settings->expected_build = value;
    return true;
  case FLAG_JSON:
    settings->json = true;
    return true;
  default: {
    int limit = flag->val - FLAG_FIRST_LIMIT;
    return read_number(flag->name, value, 1, limit_table[limit].highest, &server->limits[limit]);
  }
  }
}

static int run_serve(Settings *settings) {
  ServerConfig *config = &settings->server;
  if (settings->expected_build && strcmp(settings->expected_build, bufd_build_id) != 0)
    return fail(EXIT_FAILURE,
                "this bufd is of build %s, and its client of build %s; build or install the two "
                "together",
                bufd_build_id, settings->expected_build);
  BufdError error;
  if (bufd_resolve(settings->address, &config->address, &error) != BUFD_OK)
    return fail(EXIT_FAILURE, "%s", error.message);
  if (config->detach && config->address.sun_path[0] != '/')
    return fail(EXIT_USAGE, "--detach leaves the working folder, so it needs an absolute path");
  if (!config->workers)
    config->workers = uv_available_parallelism();
  // If a standard descriptor is closed, a socket must not take its number.
  int spare = -1;
  do
    spare = open("/dev/null", O_RDWR);
  while (spare >= 0 && spare <= STDERR_FILENO);
  close(spare);
  return server_run(config) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const cJSON *get(const cJSON *object, const char *name) {
  return cJSON_GetObjectItemCaseSensitive(object, name);
}

static double number_of(const cJSON *object, const char *name) {
  return cJSON_GetNumberValue(get(object, name));
}

static const char *text_of(const cJSON *object, const char *name) {
  return cJSON_IsString(get(object, name)) ? get(object, name)->valuestring : "unknown";
}

static void print_status(const char *json) {
  cJSON *status = cJSON_Parse(json);
  const cJSON *jobs = get(status, "jobs");
  printf("address      %s\n", text_of(status, "address"));
  printf("version      %s (build %s)\n", text_of(status, "version"), text_of(status, "build"));
  printf("state        %s\n", cJSON_IsTrue(get(status, "draining")) ? "draining" : "serving");
  printf("pid          %.0f\n", number_of(status, "pid"));
  printf("uptime       %.0f s\n", number_of(status, "uptime_ms") / 1000);
  printf("connections  %.0f\n", number_of(status, "connections"));
  printf("workers      %.0f\n", number_of(status, "workers"));
  printf("jobs now     %.0f running, %.0f queued\n", number_of(jobs, "running"),
         number_of(jobs, "queued"));
  printf("jobs ended   %.0f compiled, %.0f not compiled, %.0f with an error\n",
         number_of(jobs, "compiled"), number_of(jobs, "not_compiled"), number_of(jobs, "errors"));
  cJSON_Delete(status);
}

static BufdStatus connect_to(const Settings *settings, BufdClient **client, BufdError *error) {
  return bufd_connect(&(BufdTarget){.address = settings->address, .never_start = true}, client,
                      error);
}

static int run_status(Settings *settings) {
  BufdClient *client = NULL;
  BufdError error;
  char *result = NULL;
  BufdStatus status = connect_to(settings, &client, &error);
  if (status == BUFD_OK)
    status = bufd_call(client, "status", NULL, &result, &error);
  bufd_close(client);
  if (status != BUFD_OK)
    return fail(EXIT_FAILURE, "%s", error.message);
  if (settings->json)
    puts(result);
  else
    print_status(result);
  free(result);
  return EXIT_SUCCESS;
}

static int run_stop(Settings *settings) {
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

enum { MOST_FLAGS = 8 };

typedef struct Command {
  const char *name;
  int (*run)(Settings *settings);
  bool takes_limits;
  struct option flags[MOST_FLAGS];
} Command;

static const Command commands[] = {
    {"serve",
     run_serve,
     true,
     {{"listen", required_argument, NULL, FLAG_LISTEN},
      {"workers", required_argument, NULL, FLAG_WORKERS},
      {"idle-timeout", required_argument, NULL, FLAG_IDLE_TIMEOUT},
      {"detach", no_argument, NULL, FLAG_DETACH},
      {"expect-build", required_argument, NULL, FLAG_EXPECT_BUILD}}},
    {"status",
     run_status,
     false,
     {{"server", required_argument, NULL, FLAG_SERVER}, {"json", no_argument, NULL, FLAG_JSON}}},
    {"stop", run_stop, false, {{"server", required_argument, NULL, FLAG_SERVER}}},
};

// `argv` starts at the command's name.
static int run_command(const Command *command, int argc, char **argv) {
  Settings settings = {0};
  struct option flags[MOST_FLAGS + LIMIT_COUNT + 2] = {{"help", no_argument, NULL, FLAG_HELP}};
  size_t count = 1;
  for (size_t i = 0; i < MOST_FLAGS && command->flags[i].name; i++)
    flags[count++] = command->flags[i];
  for (int i = 0; command->takes_limits && i < LIMIT_COUNT; i++) {
    flags[count++] =
        (struct option){limit_table[i].flag, required_argument, NULL, FLAG_FIRST_LIMIT + i};
    settings.server.limits[i] = limit_default(&limit_table[i]);
  }

  for (;;) {
    const char *word = argv[optind];
    int at = 0;
    int found = getopt_long(argc, argv, "+:h", flags, &at);
    if (found == -1)
      break;
    if (found == ':')
      return fail(EXIT_USAGE, "%s needs a value", word);
    if (found == '?')
      return fail(EXIT_USAGE, "'bufd %s' does not take '%s'", command->name, word);
    if (!set_flag(&settings, &flags[at], optarg)) // -h leaves `at` on --help.
      return EXIT_USAGE;
  }
  if (optind < argc)
    return fail(EXIT_USAGE, "'bufd %s' does not take '%s'", command->name, argv[optind]);
  return settings.help ? print_help() : command->run(&settings);
}

static int run(int argc, char **argv) {
  if (argc < 2)
    return fail(EXIT_USAGE, "a command is needed: serve, status or stop");
  Str word = str(argv[1]);
  if (str_is(word, "--help") || str_is(word, "-h") || str_is(word, "help"))
    return print_help();
  if (str_is(word, "--version")) {
    printf("bufd %s (build %s, protocol %d)\n", BUFD_VERSION, bufd_build_id, BUFD_PROTOCOL_VERSION);
    return EXIT_SUCCESS;
  }
  Nearest nearest = {.word = word};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (str_is(word, commands[i].name))
      return run_command(&commands[i], argc - 1, argv + 1);
    nearest_offer(&nearest, commands[i].name);
  }
  return fail(EXIT_USAGE, "unknown command '%s'; the nearest is '%s'", argv[1], nearest.best);
}

int main(int argc, char **argv) {
  int exit_code = run(argc, argv);
  if (fflush(stdout) != 0)
    return fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
  return exit_code;
}
