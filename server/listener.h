// A listening socket, the file that names it, and the accepting of its connections.
#ifndef BUFD_SERVER_LISTENER_H
#define BUFD_SERVER_LISTENER_H

#include "protocol/wire/address.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <uv.h>

// Takes the socket, which is non-blocking. `data` is that of the loop.
typedef void AcceptCallback(void *data, int socket, const struct sockaddr_storage *from);

typedef struct Listener {
  Address address; // With the port that the system chose.
  int socket;      // -1 once it is closed.
  bool made_file;
  struct stat file;

  AcceptCallback *on_accept; // NULL unless the handles below are in use.
  uv_poll_t poll;
  uv_timer_t pause_timer;
  size_t spare_descriptors; // It leaves so many to the rest of the daemon.
  bool starved;             // The last attempt to accept failed for want of descriptors or memory.
} Listener;

// These return why they failed, or NULL.

// A Unix socket takes the place of one that nothing listens on any more. Its file is open to other
// users only if `shared`. It changes the umask for a moment: call it before threads.
const char *listener_open(Listener *listener, const Address *address, bool shared);
// Takes a socket that a service manager has opened. Any file stays the manager's.
const char *listener_adopt(Listener *listener, int socket);

// Accepts connections on the loop's thread. Returns 0 or a libuv error.
int listener_start(Listener *listener, uv_loop_t *loop, size_t spare_descriptors,
                   AcceptCallback *on_accept);

// Removes the file, unless it has become another daemon's. It may be called again. A listener that
// was started must stay in place until its loop has ended.
void listener_close(Listener *listener);

// Writes "tcp:HOST:PORT".
void describe_tcp(const struct sockaddr_storage *address, char *text, size_t size);

#endif
