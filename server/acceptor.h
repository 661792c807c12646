// Takes connections from the listening sockets, and lets in those that may use the daemon: on a
// Unix socket by their user, on TCP by their token. The rest of the daemon never sees the others.
#ifndef BUFD_SERVER_ACCEPTOR_H
#define BUFD_SERVER_ACCEPTOR_H

#include "server/listener.h"
#include "server/peer.h"
#include "server/server.h"

#include <sys/queue.h>

struct Server;

typedef struct Acceptor {
  Listener listeners[MOST_LISTENERS];
  size_t listener_count;
  uint64_t accepted;

  TAILQ_HEAD(, Handshake) handshakes; // Oldest first.
  uint64_t denial_second, denials_in_second;
} Acceptor;

// acceptor.c

// Opens the sockets, before there is a loop. Says on standard error why it fails.
bool acceptor_open(Acceptor *acceptor, const ServerConfig *config);
// Returns 0 or a libuv error.
int acceptor_start(struct Server *server);
// May be called at any time, and again.
void acceptor_close(Acceptor *acceptor);

// handshake.c: connections that have not been let in. These take the socket.

void handshake_start(struct Server *server, int socket, const Peer *peer);
void handshake_deny(struct Server *server, int socket, const Peer *peer, const char *reason);
void handshake_close_all(Acceptor *acceptor);

#endif
