// The `bufd` command: its command line.
#include "clients/bufd/commands.h"
#include "clients/common/flags.h"
#include "protocol/wire/version.h"
#include "server/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define FIELD(member) offsetof(Settings, member)
#define SWITCH(member) FLAG_SWITCH, FIELD(member), NULL
#define TEXT(member, value_name) FLAG_TEXT, FIELD(member), value_name
#define NUMBER(member, value_name) FLAG_NUMBER, FIELD(server.member), value_name
#define SERVER_FLAG                                                                                \
  { "server", TEXT(address, "ADDRESS"), "Which daemon (default: $BUFD_SERVER, if set)" }

static const Flag status_flags[] = {
    SERVER_FLAG,
    {"token-file", TEXT(token_file, "FILE"), "The token, for TCP"},
    {"json", SWITCH(json), "Print the protocol's result as it is"},
    {"prometheus", SWITCH(prometheus), "Print metrics in Prometheus's text format"},
    {0},
};

static const Flag stop_flags[] = {SERVER_FLAG, {0}};

static const Flag serve_flags[] = {
    {"listen", FLAG_LIST, FIELD(listen), "ADDRESS", "Where to listen; may be repeated"},
    {"agent", TEXT(agent, "ADDRESS"), "Report health and load there, for HAProxy"},
    {"token-file", TEXT(token_file, "FILE"), "The token that TCP clients must give"},
    {"allow-group", TEXT(group, "GROUP"), "Let its members use the Unix sockets"},
    {"workers", NUMBER(workers, "N"), "Jobs that run at once (default: one for each processor)",
     .lowest = 1, .highest = MOST_WORKERS},
    {"idle-timeout", NUMBER(idle_seconds, "SECONDS"),
     "Leave after so long with no connection (default: never)", .highest = YEAR_SECONDS},
    {"log-file", TEXT(server.log_path, "FILE"), "Log there, not to standard error"},
    {"detach", SWITCH(server.detach), "Once listening, go on in the background"},
    {"started-by", NUMBER(starter_pid, "PID"),
     "Make way for a client less restricted than that one", .highest = INT32_MAX},
    {"expect-build", TEXT(expected_build, "ID"),
     "Refuse to start unless --version shows this build"},
    {"hello-timeout", NUMBER(hello_seconds, "SECONDS"),
     "Time to give the token, or to stay past the connection limit", .lowest = 1, .highest = 3600,
     .preset = "10"},
    {"max-unauthenticated", NUMBER(most_unauthenticated, "N"),
     "Connections that have not given it yet", .lowest = 1, .highest = 65536, .preset = "256"},
    {0},
};

typedef struct Subcommand {
  const char *name, *summary;
  const Flag *flags;
  int (*run)(Settings *settings);
  int (*run_unparsed)(int argc, char **argv); // In place of `run`, if it reads its own flags.
} Subcommand;

static const Subcommand commands[] = {
    {"start", "Start your own daemon if need be, and print its address", .run = run_start},
    {"status", "Show what a daemon is doing", status_flags, run_status},
    {"stop", "Let a daemon finish its jobs, and wait until it leaves", stop_flags, run_stop},
    {"serve", "Run a daemon, in the foreground", serve_flags, run_serve},
    {"batch", "Compile many files; see 'bufd batch --help'", .run_unparsed = run_batch},
    {"check", "Test a bufferization; see 'bufd check --help'", .run_unparsed = run_check},
};

// Those of `serve` are followed by one for each limit.
static const Flag *flags_of(Arena *arena, const Subcommand *command) {
  VEC(Flag) flags = {0};
  for (const Flag *flag = command->flags; flag && flag->name; flag++)
    VEC_PUSH(arena, &flags, *flag);
  for (size_t limit = 0; command->flags == serve_flags && limit < LIMIT_COUNT; limit++) {
    const LimitRow *row = &limit_table[limit];
    VEC_PUSH(arena, &flags,
             (Flag){row->flag, FLAG_NUMBER, FIELD(server.limits) + limit * sizeof(size_t), "N",
                    row->summary, .lowest = 1, .highest = row->highest,
                    .preset = str_format(arena, "%zu", limit_default(row)).data});
  }
  VEC_PUSH(arena, &flags, (Flag){0});
  return flags.items;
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

static int print_help(Arena *arena) {
  puts(
      "Usage: bufd COMMAND [FLAGS]\n"
      "       bufd --help | --version\n"
      "\n"
      "The daemon of bufd, a compiler service. bufd-opt starts one when it needs one.\n"
      "An ADDRESS is unix:PATH or tcp:HOST:PORT. Without one, a command is about your own daemon.");
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    Writer flags = {.arena = arena};
    flags_write_help(&flags, flags_of(arena, &commands[i]), 0);
    printf("\nbufd %-29s%s\n%s", commands[i].name, commands[i].summary, writer_result(&flags).data);
  }
  puts("\nA number may end in K, M or G, for powers of 1024.");
  return EXIT_SUCCESS;
}

// `argv` starts at the command's name.
static int run_command(Arena *arena, const Subcommand *command, int argc, char **argv) {
  if (command->run_unparsed)
    return command->run_unparsed(argc, argv);
  Settings settings = {0};
  const Flag *flags = flags_of(arena, command);
  FlagReader reader = flags_reader(arena, (TextVec){(const char **)argv + 1, (uint32_t)argc - 1});
  flags_set_presets(&reader, flags, &settings);
  for (Argument argument; flags_next(&reader, &argument);) {
    const Flag *flag = flag_named(flags, argument.name);
    if (flag)
      flags_set(&reader, flag, &settings, &argument);
    else if (str_is_among(argument.name, "h help"))
      settings.help = true;
    else
      flags_refuse(&reader, "'bufd %s' does not take '%s'", command->name, argument.text);
  }
  if (reader.complaint)
    return fail(EXIT_USAGE, "%s", reader.complaint);
  return settings.help ? print_help(arena) : command->run(&settings);
}

static int run(Arena *arena, int argc, char **argv) {
  if (argc < 2)
    return fail(EXIT_USAGE, "a command is needed: batch, check, serve, start, status or stop");
  Str word = str(argv[1]);
  if (str_is(word, "--help") || str_is(word, "-h") || str_is(word, "help"))
    return print_help(arena);
  if (str_is(word, "--version")) {
    printf("bufd %s (build %s, protocol %d)\n", BUFD_VERSION, bufd_build_id, BUFD_PROTOCOL_VERSION);
    return EXIT_SUCCESS;
  }
  Nearest nearest = {.word = word};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (str_is(word, commands[i].name))
      return run_command(arena, &commands[i], argc - 1, argv + 1);
    nearest_offer(&nearest, commands[i].name);
  }
  return fail(EXIT_USAGE, "unknown command '%s'; the nearest is '%s'", argv[1], nearest.best);
}

typedef struct Program {
  Arena arena;
  int argc;
  char **argv;
  int exit_code;
} Program;

static void run_program(void *data) {
  Program *program = data;
  program->exit_code = run(&program->arena, program->argc, program->argv);
}

int main(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Program program = {{.guard = &guard}, argc, argv};
  if (guard_run(&guard, run_program, &program) != STOP_NONE)
    program.exit_code = fail(EXIT_FAILURE, "out of memory");
  arena_release(&program.arena);
  if (fflush(stdout) != 0)
    return fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
  return program.exit_code;
}
