// Takes connections from the listening sockets, and lets in those that may use the daemon.
#ifndef BUFD_SERVER_ENTRANCE_H
#define BUFD_SERVER_ENTRANCE_H

#include "server/listener.h"

#include <uv.h>

typedef struct Entrance {
  Listener listener;
  uv_poll_t poll;
  uint64_t accepted;
} Entrance;

#endif
