#include "protocol/wire/address.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORT_PATH_BYTES = 107, LONGEST_NAME_BYTES = 80, HIGHEST_PORT = 65535 };

static const char *parse_path(const char *path) {
  const char *slash = strrchr(path, '/');
  if (strlen(path) > SHORT_PATH_BYTES && strlen(slash ? slash + 1 : path) > LONGEST_NAME_BYTES)
    return "the socket's name is too long: in a path of over 107 bytes, it can have at most 80";
  return NULL;
}

static const char *parse_host_and_port(const char *text, Address *address) {
  const char *colon = strrchr(text, ':');
  const char *port = colon ? colon + 1 : "";
  size_t digits = strspn(port, "0123456789");
  if (!digits || port[digits] || digits >= sizeof address->port ||
      strtol(port, NULL, 10) > HIGHEST_PORT)
    return "write tcp:HOST:PORT, with a port from 0 to 65535";
  size_t length = (size_t)(colon - text);
  if (length >= 2 && text[0] == '[' && colon[-1] == ']') {
    text++;
    length -= 2;
  } else if (memchr(text, ':', length)) {
    return "an IPv6 host goes in brackets, as in tcp:[::1]:7878";
  }
  if (length == 0 || length >= sizeof address->host)
    return "write tcp:HOST:PORT, with a host such as 127.0.0.1, or 0.0.0.0 for all";
  memcpy(address->host, text, length);
  memcpy(address->port, port, digits);
  return NULL;
}

const char *bufd_address_parse(const char *text, Address *address) {
  *address = (Address){.tcp = strncmp(text, "tcp:", strlen("tcp:")) == 0};
  if (snprintf(address->text, sizeof address->text, "%s", text) >= (int)sizeof address->text)
    return "it is too long";
  if (address->tcp)
    return parse_host_and_port(text + strlen("tcp:"), address);
  if (strncmp(text, "unix:", strlen("unix:")) != 0 || !*bufd_address_path(address))
    return "write unix:PATH or tcp:HOST:PORT";
  return parse_path(bufd_address_path(address));
}

const char *bufd_address_look_up(const Address *address, struct addrinfo **found) {
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int fault = getaddrinfo(address->host, address->port, &hints, found);
  return fault ? gai_strerror(fault) : NULL;
}

int bufd_unix_call(UnixCall call, int socket, const Address *address) {
  const char *path = bufd_address_path(address);
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  int folder = -1;
  if (strlen(path) <= SHORT_PATH_BYTES) {
    memcpy(name.sun_path, path, strlen(path) + 1);
  } else { // A descriptor gives the folder a short name.
    const char *file = strrchr(path, '/') + 1;
    char folder_path[sizeof address->text];
    snprintf(folder_path, sizeof folder_path, "%.*s", (int)(file - path), path);
    folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
      return -1;
    snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d/%.*s", folder,
             LONGEST_NAME_BYTES, file);
  }
  const struct sockaddr *target = (const struct sockaddr *)&name;
  int result = call == UNIX_BIND ? bind(socket, target, sizeof name)
                                 : (int)TEMP_FAILURE_RETRY(connect(socket, target, sizeof name));
  if (folder >= 0)
    close(folder);
  return result;
}

void bufd_tcp_tune(int socket) {
  static const struct {
    int level, name, value;
  } options[] = {{IPPROTO_TCP, TCP_NODELAY, 1},
                 {SOL_SOCKET, SO_KEEPALIVE, 1},
                 {IPPROTO_TCP, TCP_KEEPIDLE, 60},
                 {IPPROTO_TCP, TCP_KEEPINTVL, 10},
                 {IPPROTO_TCP, TCP_KEEPCNT, 6}};
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    setsockopt(socket, options[i].level, options[i].name, &options[i].value, sizeof(int));
}
