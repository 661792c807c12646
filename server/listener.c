#include "server/listener.h"

#include "server/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PAUSE_MS = 20 };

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

static const char *remove_stale(const Address *address) {
  const char *path = bufd_address_path(address);
  struct stat file;
  if (lstat(path, &file) != 0)
    return errno == ENOENT ? NULL : strerror(errno);
  if (!S_ISSOCK(file.st_mode))
    return "the path exists and is not a socket";
  int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (probe < 0)
    return strerror(errno);
  int fault = bufd_unix_call(UNIX_CONNECT, probe, address) == 0 ? 0 : errno;
  close(probe);
  if (fault == 0 || fault == EAGAIN)
    return "another daemon is listening there";
  if (fault != ECONNREFUSED && fault != ENOENT)
    return strerror(fault);
  return unlink(path) == 0 || errno == ENOENT ? NULL : strerror(errno);
}

static const char *bind_and_listen(Listener *listener, bool shared) {
  listener->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener->socket < 0)
    return strerror(errno);
  mode_t mask = umask(shared ? 0111 : 0177);
  bool bound = bufd_unix_call(UNIX_BIND, listener->socket, &listener->address) == 0;
  umask(mask);
  listener->made_file = bound && lstat(bufd_address_path(&listener->address), &listener->file) == 0;
  return listener->made_file && listen(listener->socket, SOMAXCONN) == 0 ? NULL : strerror(errno);
}

// Between bind and listen a socket looks stale, so daemons that start together take turns.
static const char *open_unix(Listener *listener, bool shared) {
  char lock_path[sizeof listener->address.text + sizeof ".lock"];
  snprintf(lock_path, sizeof lock_path, "%s.lock", bufd_address_path(&listener->address));
  int lock = take_lock(lock_path);
  if (lock < 0)
    return errno == ENOENT ? "its folder does not exist" : strerror(errno);
  const char *reason = remove_stale(&listener->address);
  if (!reason)
    reason = bind_and_listen(listener, shared);
  unlink(lock_path);
  close(lock);
  return reason;
}

void describe_tcp(const struct sockaddr_storage *address, char *text, size_t size) {
  char host[64] = "", port[6] = "";
  getnameinfo((const struct sockaddr *)address, sizeof *address, host, sizeof host, port,
              sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  snprintf(text, size, address->ss_family == AF_INET6 ? "tcp:[%s]:%s" : "tcp:%s:%s", host, port);
}

static const char *learn_address(Listener *listener) {
  union {
    struct sockaddr_storage any;
    struct sockaddr_un local;
  } name = {0};
  if (getsockname(listener->socket, (struct sockaddr *)&name, &(socklen_t){sizeof name}) != 0)
    return strerror(errno);
  Address *address = &listener->address;
  address->tcp = name.any.ss_family != AF_UNIX;
  if (address->tcp)
    describe_tcp(&name.any, address->text, sizeof address->text);
  else
    snprintf(address->text, sizeof address->text, "unix:%.*s", (int)sizeof name.local.sun_path,
             name.local.sun_path);
  return NULL;
}

// An IPv6 socket takes no IPv4, so that [::] and 0.0.0.0 can share a port.
static const char *open_tcp(Listener *listener) {
  struct addrinfo *found = NULL;
  const char *reason = bufd_address_look_up(&listener->address, &found);
  if (reason)
    return reason;
  int on = 1;
  listener->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool listening = listener->socket >= 0 &&
                   setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                   (found->ai_family != AF_INET6 ||
                    setsockopt(listener->socket, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on) == 0) &&
                   bind(listener->socket, found->ai_addr, found->ai_addrlen) == 0 &&
                   listen(listener->socket, SOMAXCONN) == 0;
  reason = listening ? learn_address(listener) : strerror(errno);
  freeaddrinfo(found);
  return reason;
}

const char *listener_open(Listener *listener, const Address *address, bool shared) {
  *listener = (Listener){.address = *address, .socket = -1};
  const char *reason = address->tcp ? open_tcp(listener) : open_unix(listener, shared);
  if (reason)
    listener_close(listener);
  return reason;
}

static int socket_option(int socket, int name) {
  int value = 0;
  getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
  return value;
}

const char *listener_adopt(Listener *listener, int socket) {
  *listener = (Listener){.socket = socket};
  snprintf(listener->address.text, sizeof listener->address.text, "descriptor %d", socket);
  if (!socket_option(socket, SO_ACCEPTCONN) || socket_option(socket, SO_TYPE) != SOCK_STREAM)
    return "it is not a listening stream socket; use ListenStream= and Accept=no";
  return learn_address(listener);
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_pause_ended(uv_timer_t *timer) {
  Listener *listener = timer->data;
  uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

// Clients wait in the backlog meanwhile, and lose nothing. libuv's own accept would drop them.
static void pause_accepting(Listener *listener, int fault) {
  if (!listener->starved) {
    LogLine line;
    log_begin(&line, "accept-paused");
    log_put_text(&line, "reason", str(strerror(fault)));
    log_write(&line);
  }
  listener->starved = true;
  uv_poll_stop(&listener->poll);
  uv_timer_start(&listener->pause_timer, on_pause_ended, PAUSE_MS, 0);
}

// A new descriptor gets the lowest free number, so the highest numbers are the spare ones. They
// are at most a quarter of all.
static bool has_free_descriptor(const Listener *listener) {
  struct rlimit limit;
  int next = fcntl(listener->socket, F_DUPFD_CLOEXEC, 0);
  if (next < 0)
    return false;
  close(next);
  return getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)next < limit.rlim_cur / 4 * 3 ||
         (rlim_t)next + listener->spare_descriptors < limit.rlim_cur;
}

static void on_readable(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  Listener *listener = poll->data;
  if (!has_free_descriptor(listener)) {
    pause_accepting(listener, EMFILE);
    return;
  }
  struct sockaddr_storage from = {0};
  int socket = accept4(listener->socket, (struct sockaddr *)&from, &(socklen_t){sizeof from},
                       SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (socket >= 0) {
    listener->starved = false;
    listener->on_accept(poll->loop->data, socket, &from);
  } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
    pause_accepting(listener, errno);
  }
}

int listener_start(Listener *listener, uv_loop_t *loop, size_t spare_descriptors,
                   AcceptCallback *on_accept) {
  int fault = uv_poll_init(loop, &listener->poll, listener->socket);
  if (fault)
    return fault;
  uv_timer_init(loop, &listener->pause_timer);
  listener->on_accept = on_accept;
  listener->spare_descriptors = spare_descriptors;
  listener->poll.data = listener->pause_timer.data = listener;
  return uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

// The file goes first, so that nobody takes it for stale in between.
void listener_close(Listener *listener) {
  const char *path = bufd_address_path(&listener->address);
  if (listener->made_file && still_names(path, &listener->file))
    unlink(path);
  listener->made_file = false;
  if (listener->on_accept) {
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->pause_timer, NULL);
  }
  listener->on_accept = NULL;
  if (listener->socket >= 0)
    close(listener->socket);
  listener->socket = -1;
}
