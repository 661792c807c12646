// The daemon's Unix socket, and the file that names it.
#ifndef BUFD_SERVER_LISTENER_H
#define BUFD_SERVER_LISTENER_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/un.h>

typedef struct Listener {
  struct sockaddr_un address;
  int socket; // Whoever serves it closes it.
  struct stat file;
} Listener;

// Listens at `address`, for its owner alone, in place of a socket that nothing listens on any more.
// Says on standard error why it fails. It changes the umask for a moment: call it before threads.
bool listener_open(Listener *listener, const struct sockaddr_un *address);

// Removes the file, unless it has become another daemon's. Call it before closing the socket, so
// that nobody takes the file for stale in between.
void listener_unlink(const Listener *listener);

#endif
