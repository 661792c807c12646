#include "server/notify.h"

#include "server/log.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// Returns 0 or an errno.
static int send_datagram(const char *name, const char *state) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  size_t length = strlen(name);
  if (length > sizeof address.sun_path)
    return ENAMETOOLONG;
  memcpy(address.sun_path, name, length);
  if (name[0] == '@') // An abstract name, which ends where the address does.
    address.sun_path[0] = '\0';
  int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (sender < 0)
    return errno;
  ssize_t sent =
      TEMP_FAILURE_RETRY(sendto(sender, state, strlen(state), 0, (struct sockaddr *)&address,
                                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)));
  int fault = sent < 0 ? errno : 0;
  close(sender);
  return fault;
}

void notify_service_manager(const char *state) {
  const char *name = getenv("NOTIFY_SOCKET");
  int fault = name && *name ? send_datagram(name, state) : 0;
  if (!fault)
    return;
  LogLine line;
  log_begin(&line, "notify-failed");
  log_put_text(&line, "reason", str(strerror(fault)));
  log_write(&line);
}
