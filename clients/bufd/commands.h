// The commands of `bufd`. Each returns the exit code.
#ifndef BUFD_CLIENTS_BUFD_COMMANDS_H
#define BUFD_CLIENTS_BUFD_COMMANDS_H

#include "clients/lib/internal.h"
#include "core/support/str.h"
#include "server/server.h"

enum { EXIT_USAGE = 2 };

// What the flags say. Strings are NULL where they give none.
typedef struct Settings {
  TextVec listen;
  const char *address, *agent, *token_file, *group, *expected_build;
  bool help, json, prometheus;
  ServerConfig server;
} Settings;

// Prints an error and returns `exit_code`.
int fail(int exit_code, const char *format, ...) PRINTF_LIKE(2);

// `argv` starts at the command's name.
int run_batch(int argc, char **argv);
int run_check(int argc, char **argv);
int run_serve(Settings *settings);
int run_start(Settings *settings);
int run_status(Settings *settings);
int run_stop(Settings *settings);

// These take the result of `status`.
void print_status(const cJSON *status);
void print_prometheus(const cJSON *status);

#endif
