// Where a daemon listens. This folder is part of the client library too, so it uses only libc.
#ifndef BUFD_PROTOCOL_WIRE_ADDRESS_H
#define BUFD_PROTOCOL_WIRE_ADDRESS_H

#include <limits.h>
#include <netdb.h>
#include <stdbool.h>
#include <sys/un.h>

typedef struct Address {
  char text[sizeof "unix:" + PATH_MAX]; // "unix:PATH" or "tcp:HOST:PORT".
  bool tcp;
  char host[256], port[6]; // An IPv6 host has no brackets here.
} Address;

// Returns what is wrong with the text, or NULL.
const char *bufd_address_parse(const char *text, Address *address);

static inline const char *bufd_address_path(const Address *address) {
  return address->text + sizeof "unix:" - 1;
}

// Returns why the host cannot be found, or NULL. The caller frees the list with freeaddrinfo.
const char *bufd_address_look_up(const Address *address, struct addrinfo **found);

// Calls bind or connect for a Unix address, even one whose path is too long for them. The result
// and errno are the call's.
typedef enum UnixCall { UNIX_BIND, UNIX_CONNECT } UnixCall;
int bufd_unix_call(UnixCall call, int socket, const Address *address);

// Sends small messages at once, and notices within two minutes that the other host has gone.
void bufd_tcp_tune(int socket);

#endif
