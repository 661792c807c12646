// A listening socket, and the file that names it.
#ifndef BUFD_SERVER_LISTENER_H
#define BUFD_SERVER_LISTENER_H

#include "protocol/wire/address.h"

#include <sys/socket.h>
#include <sys/stat.h>

typedef struct Listener {
  Address address; // With the port that the system chose.
  int socket;      // -1 once it is closed.
  bool made_file;
  struct stat file;
} Listener;

// These return why they failed, or NULL.

// A Unix socket takes the place of one that nothing listens on any more. Its file is open to other
// users only if `shared`. It changes the umask for a moment: call it before threads.
const char *listener_open(Listener *listener, const Address *address, bool shared);
// Takes a socket that a service manager has opened. Any file stays the manager's.
const char *listener_adopt(Listener *listener, int socket);

// Removes the file, unless it has become another daemon's.
void listener_close(Listener *listener);

// Writes "tcp:HOST:PORT".
void describe_tcp(const struct sockaddr_storage *address, char *text, size_t size);

#endif
