// The daemon. One thread runs a libuv loop that moves bytes and answers short requests; workers
// compile. docs/daemon.md has the design.
#ifndef BUFD_SERVER_SERVER_H
#define BUFD_SERVER_SERVER_H

#include "protocol/limits.h"

#include <stdbool.h>
#include <sys/un.h>

typedef struct ServerConfig {
  struct sockaddr_un address;
  size_t workers;
  size_t idle_seconds; // Leave after so long without a connection. 0 means never.
  bool detach;         // Once listening, go on in the background. The path must be absolute.
  size_t limits[LIMIT_COUNT];
} ServerConfig;

// Serves until told to stop. Returns false, having said why on standard error, if it cannot start.
// It takes over the process's signals and cJSON's hooks.
bool server_run(const ServerConfig *config);

#endif
