#include "server/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

static bool still_names(const char *path, const struct stat *file) {
  struct stat now;
  return lstat(path, &now) == 0 && now.st_dev == file->st_dev && now.st_ino == file->st_ino;
}

// The holder removes the file when it is done, so a waiter checks that it locked the current one.
static int take_lock(const char *path) {
  for (;;) {
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0)
      return -1;
    struct stat file;
    bool locked = flock(lock, LOCK_EX) == 0 && fstat(lock, &file) == 0;
    if (locked && still_names(path, &file))
      return lock;
    close(lock);
    if (!locked)
      return -1;
  }
}

// These return why they failed, or NULL.

static const char *remove_stale(const struct sockaddr_un *address) {
  struct stat file;
  if (lstat(address->sun_path, &file) != 0)
    return errno == ENOENT ? NULL : strerror(errno);
  if (!S_ISSOCK(file.st_mode))
    return "the path exists and is not a socket";
  int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (probe < 0)
    return strerror(errno);
  int fault = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 ? 0 : errno;
  close(probe);
  if (fault == 0 || fault == EAGAIN)
    return "another daemon is listening there";
  if (fault != ECONNREFUSED && fault != ENOENT)
    return strerror(fault);
  return unlink(address->sun_path) == 0 || errno == ENOENT ? NULL : strerror(errno);
}

static const char *bind_and_listen(Listener *listener) {
  listener->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener->socket < 0)
    return strerror(errno);
  const struct sockaddr_un *address = &listener->address;
  mode_t mask = umask(0177);
  bool bound = bind(listener->socket, (const struct sockaddr *)address, sizeof *address) == 0;
  umask(mask);
  if (bound && listen(listener->socket, SOMAXCONN) == 0 &&
      lstat(address->sun_path, &listener->file) == 0)
    return NULL;
  const char *reason = strerror(errno);
  close(listener->socket);
  return reason;
}

// Between bind and listen a socket looks stale, so daemons that start together take turns.
static const char *claim(Listener *listener) {
  char lock_path[sizeof listener->address.sun_path + sizeof ".lock"];
  snprintf(lock_path, sizeof lock_path, "%s.lock", listener->address.sun_path);
  int lock = take_lock(lock_path);
  if (lock < 0)
    return errno == ENOENT ? "its folder does not exist" : strerror(errno);
  const char *reason = remove_stale(&listener->address);
  if (!reason)
    reason = bind_and_listen(listener);
  unlink(lock_path);
  close(lock);
  return reason;
}

bool listener_open(Listener *listener, const struct sockaddr_un *address) {
  *listener = (Listener){.address = *address};
  const char *reason = claim(listener);
  if (reason)
    fprintf(stderr, "bufd: error: cannot listen on unix:%s: %s\n", address->sun_path, reason);
  return !reason;
}

void listener_unlink(const Listener *listener) {
  if (still_names(listener->address.sun_path, &listener->file))
    unlink(listener->address.sun_path);
}
