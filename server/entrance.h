// Takes connections from the listening sockets, and lets in those that may use the daemon: on a
// Unix socket by their user, on TCP by their token. The rest of the daemon never sees the others.
#ifndef BUFD_SERVER_ENTRANCE_H
#define BUFD_SERVER_ENTRANCE_H

#include "server/listener.h"
#include "server/peer.h"
#include "server/server.h"

#include <sys/queue.h>
#include <uv.h>

struct Server;

typedef struct Entrance {
  Listener listeners[MOST_LISTENERS];
  uv_poll_t polls[MOST_LISTENERS];
  size_t listener_count, poll_count;
  uv_timer_t pause_timer;
  bool starved; // The last attempt to accept failed for want of descriptors or memory.
  uint64_t accepted;

  TAILQ_HEAD(, Stranger) strangers; // Oldest first.
  uint64_t denial_second, denials_in_second;
} Entrance;

// entrance.c

// Opens the sockets, before there is a loop. Says on standard error why it fails.
bool entrance_open(Entrance *entrance, const ServerConfig *config);
// Returns 0 or a libuv error.
int entrance_start(struct Server *server);
// May be called at any time, and again.
void entrance_close(Entrance *entrance);

// stranger.c: connections that have not been let in. These take the socket.

void stranger_await_token(struct Server *server, int socket, const Peer *peer);
void stranger_deny(struct Server *server, int socket, const Peer *peer, const char *reason);
void stranger_close_all(Entrance *entrance);

#endif
