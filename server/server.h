// The daemon. One thread runs a libuv loop that moves bytes and answers short requests; workers
// compile. docs/architecture.md has the design.
#ifndef BUFD_SERVER_SERVER_H
#define BUFD_SERVER_SERVER_H

#include "protocol/wire/address.h"
#include "protocol/wire/limits.h"
#include "protocol/wire/token.h"

#include <sys/types.h>

enum { MOST_LISTENERS = 8, MOST_WORKERS = 1024 };

typedef struct ServerConfig {
  // At most MOST_LISTENERS in all. The inherited sockets are the descriptors from 3 on.
  Address addresses[MOST_LISTENERS];
  size_t address_count, inherited_count;
  Address agent; // Where a load balancer asks: see agent.h. TCP, or else there is none.

  Token token; // Empty if there is none, and then there is no TCP.
  size_t hello_seconds, most_unauthenticated;
  bool has_group; // Its members may use the Unix sockets, besides the daemon's user and root.
  gid_t group;

  const char *log_path; // NULL for standard error.
  size_t workers;
  size_t idle_seconds; // Leave after so long without a connection. 0 means never.
  size_t starter_pid;  // The client that started the daemon, or 0: see restrictions.h.
  bool detach;         // Once listening, go on in the background. Paths must be absolute.
  size_t limits[LIMIT_COUNT];
} ServerConfig;

// Serves until told to stop. Returns false, having said why on standard error, if it cannot start.
// It takes over the process's signals and cJSON's hooks.
bool server_run(const ServerConfig *config);

// The soft limit is low only for the sake of select(), which nothing here calls.
void raise_descriptor_limit(void);

#endif
