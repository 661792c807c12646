// Who is at the other end of a connection.
#ifndef BUFD_SERVER_PEER_H
#define BUFD_SERVER_PEER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Peer {
  uint64_t number; // Counts the daemon's connections, from 1.
  bool tcp;
  bool is_owner; // The daemon's own user or root, on a Unix socket.
  char name[80]; // "uid:UID pid:PID" or "tcp:HOST:PORT".
} Peer;

#endif
