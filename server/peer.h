// Who is at the other end of a connection.
#ifndef BUFD_SERVER_PEER_H
#define BUFD_SERVER_PEER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct Peer {
  uint64_t number; // Counts the daemon's connections, from 1.
  pid_t pid;       // 0 on TCP, or if the process is in a namespace that the daemon cannot see.
  bool tcp;
  bool is_owner; // The daemon's own user or root, on a Unix socket.
  char name[80]; // "uid:UID pid:PID" or "tcp:HOST:PORT".
} Peer;

#endif
