// The `bufd` command: its command line.
#include "clients/bufd/commands.h"
#include "protocol/wire/version.h"
#include "server/memory.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_FLAG_CODE = 256 };

enum { STATUS, STOP, SERVE, BATCH };

static const struct {
  const char *name, *summary;
  int (*run)(Settings *settings);
  int (*run_unparsed)(int argc, char **argv); // In place of `run`, if it reads its own flags.
} commands[] = {
    [STATUS] = {"status", "Show what a daemon is doing", run_status},
    [STOP] = {"stop", "Let a daemon finish its jobs, and wait until it leaves", run_stop},
    [SERVE] = {"serve", "Run a daemon, in the foreground", run_serve},
    [BATCH] = {"batch", "Compile many files; see 'bufd batch --help'", .run_unparsed = run_batch},
};

// The type of the flag's field: bool, const char *, size_t or AddressList.
typedef enum FlagKind { SWITCH, TEXT, NUMBER, ADDRESSES } FlagKind;

typedef struct Flag {
  size_t command;
  const char *name, *value_name;
  FlagKind kind;
  size_t offset;
  const char *summary;
  size_t fallback, lowest, highest; // Of a number.
} Flag;

#define FIELD(member) offsetof(Settings, member)

static const Flag fixed_flags[] = {
    {STATUS, "server", "ADDRESS", TEXT, FIELD(address),
     "Which daemon (default: $BUFD_SERVER, if set)"},
    {STATUS, "token-file", "FILE", TEXT, FIELD(token_file), "The token, for TCP"},
    {STATUS, "json", "", SWITCH, FIELD(json), "Print the protocol's result as it is"},
    {STATUS, "prometheus", "", SWITCH, FIELD(prometheus),
     "Print metrics in Prometheus's text format"},
    {STOP, "server", "ADDRESS", TEXT, FIELD(address),
     "Which daemon (default: $BUFD_SERVER, if set)"},
    {SERVE, "listen", "ADDRESS", ADDRESSES, FIELD(listen), "Where to listen; may be repeated"},
    {SERVE, "agent", "ADDRESS", TEXT, FIELD(agent), "Report health and load there, for HAProxy"},
    {SERVE, "token-file", "FILE", TEXT, FIELD(token_file), "The token that TCP clients must give"},
    {SERVE, "allow-group", "GROUP", TEXT, FIELD(group), "Let its members use the Unix sockets"},
    {SERVE, "workers", "N", NUMBER, FIELD(server.workers),
     "Jobs that run at once (default: one for each processor)", 0, 1, MOST_WORKERS},
    {SERVE, "idle-timeout", "SECONDS", NUMBER, FIELD(server.idle_seconds),
     "Leave after so long with no connection (default: never)", 0, 0, YEAR_SECONDS},
    {SERVE, "log-file", "FILE", TEXT, FIELD(server.log_path), "Log there, not to standard error"},
    {SERVE, "detach", "", SWITCH, FIELD(server.detach), "Once listening, go on in the background"},
    {SERVE, "expect-build", "ID", TEXT, FIELD(expected_build),
     "Refuse to start unless --version shows this build"},
    {SERVE, "hello-timeout", "SECONDS", NUMBER, FIELD(server.hello_seconds),
     "Time to give the token", 10, 1, 3600},
    {SERVE, "max-unauthenticated", "N", NUMBER, FIELD(server.most_unauthenticated),
     "Connections that have not given it yet", 256, 1, 65536},
};

enum { FLAG_COUNT = COUNT_OF(fixed_flags) + LIMIT_COUNT };

// The limits follow the fixed flags.
static Flag flag_at(size_t index) {
  if (index < COUNT_OF(fixed_flags))
    return fixed_flags[index];
  size_t limit = index - COUNT_OF(fixed_flags);
  const LimitRow *row = &limit_table[limit];
  return (Flag){SERVE,
                row->flag,
                "N",
                NUMBER,
                FIELD(server.limits) + limit * sizeof(size_t),
                row->summary,
                limit_default(row),
                1,
                row->highest};
}

int fail(int exit_code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("bufd: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs(exit_code == EXIT_USAGE ? "; see 'bufd --help'\n" : "\n", stderr);
  va_end(arguments);
  return exit_code;
}

static int print_help(void) {
  puts(
      "Usage: bufd COMMAND [FLAGS]\n"
      "       bufd --help | --version\n"
      "\n"
      "The daemon of bufd, a compiler service. bufd-opt starts one when it needs one.\n"
      "An ADDRESS is unix:PATH or tcp:HOST:PORT. Without one, a command is about your own daemon.");
  for (size_t command = 0; command < COUNT_OF(commands); command++) {
    printf("\nbufd %-24s%s\n", commands[command].name, commands[command].summary);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
      Flag flag = flag_at(i);
      if (flag.command != command)
        continue;
      printf("  --%s %-*s%s", flag.name, (int)(24 - strlen(flag.name)), flag.value_name,
             flag.summary);
      if (flag.fallback)
        printf(" (default: %zu)", flag.fallback);
      putchar('\n');
    }
  }
  puts("\nA number may end in K, M or G, for powers of 1024.");
  return EXIT_SUCCESS;
}

bool read_number(const char *flag, const char *text, size_t lowest, size_t highest,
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

static bool add_address(AddressList *list, const char *address) {
  if (list->count == COUNT_OF(list->items)) {
    fail(EXIT_USAGE, "a daemon listens on at most %d sockets", MOST_LISTENERS);
    return false;
  }
  list->items[list->count++] = address;
  return true;
}

static void *field_of(Settings *settings, const Flag *flag) {
  return (char *)settings + flag->offset;
}

static bool set_flag(Settings *settings, Flag flag, const char *value) {
  void *field = field_of(settings, &flag);
  if (flag.kind == NUMBER)
    return read_number(flag.name, value, flag.lowest, flag.highest, field);
  if (flag.kind == ADDRESSES)
    return add_address(field, value);
  if (flag.kind == TEXT)
    *(const char **)field = value;
  else
    *(bool *)field = true;
  return true;
}

// `argv` starts at the command's name.
static int run_command(size_t command, int argc, char **argv) {
  if (commands[command].run_unparsed)
    return commands[command].run_unparsed(argc, argv);
  Settings settings = {0};
  struct option options[FLAG_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
  size_t count = 1;
  for (size_t i = 0; i < FLAG_COUNT; i++) {
    Flag flag = flag_at(i);
    if (flag.command != command)
      continue;
    options[count++] =
        (struct option){flag.name, flag.kind == SWITCH ? no_argument : required_argument, NULL,
                        FIRST_FLAG_CODE + (int)i};
    if (flag.kind == NUMBER)
      *(size_t *)field_of(&settings, &flag) = flag.fallback;
  }

  const char *name = commands[command].name;
  for (;;) {
    const char *word = argv[optind];
    int found = getopt_long(argc, argv, "+:h", options, NULL);
    if (found == -1)
      break;
    if (found == ':')
      return fail(EXIT_USAGE, "%s needs a value", word);
    if (found == '?')
      return fail(EXIT_USAGE, "'bufd %s' does not take '%s'", name, word);
    if (found == 'h')
      settings.help = true;
    else if (!set_flag(&settings, flag_at((size_t)(found - FIRST_FLAG_CODE)), optarg))
      return EXIT_USAGE;
  }
  if (optind < argc)
    return fail(EXIT_USAGE, "'bufd %s' does not take '%s'", name, argv[optind]);
  return settings.help ? print_help() : commands[command].run(&settings);
}

static int run(int argc, char **argv) {
  if (argc < 2)
    return fail(EXIT_USAGE, "a command is needed: batch, serve, status or stop");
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
      return run_command(i, argc - 1, argv + 1);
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
