// The commands of `bufd`. Each returns the exit code.
#ifndef BUFD_CLIENTS_BUFD_COMMANDS_H
#define BUFD_CLIENTS_BUFD_COMMANDS_H

#include "clients/lib/internal.h"
#include "core/support/str.h"
#include "server/server.h"

enum { EXIT_USAGE = 2 };

typedef struct AddressList {
  const char *items[MOST_LISTENERS];
  size_t count;
} AddressList;

// What the flags say. Strings are NULL where they give none.
typedef struct Settings {
  AddressList listen;
  const char *address, *agent, *token_file, *group, *expected_build;
  bool help, json, prometheus;
  ServerConfig server;
} Settings;

// Prints an error and returns `exit_code`.
int fail(int exit_code, const char *format, ...) PRINTF_LIKE(2);

// Reads the value of a flag, which may end in K, M or G. Prints an error if it returns false.
bool read_number(const char *flag, const char *text, size_t lowest, size_t highest, size_t *number);

// `argv` starts at the command's name.
int run_batch(int argc, char **argv);
int run_serve(Settings *settings);
int run_status(Settings *settings);
int run_stop(Settings *settings);

// These take the result of `status`.
void print_status(const cJSON *status);
void print_prometheus(const cJSON *status);

#endif
