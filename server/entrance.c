#include "server/log.h"
#include "server/loop.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_INHERITED_SOCKET = 3, PAUSE_MS = 20 };

static const char *open_listener(Listener *listener, const ServerConfig *config, size_t index) {
  static const char needs_token[] = "TCP needs a token; give --token-file";
  bool has_token = config->token.text[0];
  if (index < config->inherited_count) {
    const char *fault = listener_adopt(listener, FIRST_INHERITED_SOCKET + (int)index);
    return !fault && listener->address.tcp && !has_token ? needs_token : fault;
  }
  listener->address = config->addresses[index - config->inherited_count];
  if (listener->address.tcp && !has_token)
    return needs_token;
  return listener_open(listener, &config->addresses[index - config->inherited_count],
                       config->has_group);
}

bool entrance_open(Entrance *entrance, const ServerConfig *config) {
  TAILQ_INIT(&entrance->strangers);
  for (size_t i = 0; i < config->inherited_count + config->address_count; i++) {
    Listener *listener = &entrance->listeners[i];
    const char *fault = open_listener(listener, config, i);
    if (fault) {
      fprintf(stderr, "bufd: error: cannot listen on %s: %s\n", listener->address.text, fault);
      entrance_close(entrance);
      return false;
    }
    entrance->listener_count++;
  }
  return true;
}

static bool is_in_group(int socket, const struct ucred *user, gid_t group) {
  socklen_t size = 0;
  getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size); // Fails, and gives the size.
  gid_t *groups = size ? malloc(size) : NULL;
  bool found = user->gid == group;
  if (groups && getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0)
    for (size_t i = 0; i < size / sizeof *groups; i++)
      found |= groups[i] == group;
  free(groups);
  return found;
}

static void check_user(Server *server, int socket, Peer *peer) {
  const ServerConfig *config = server->config;
  struct ucred user;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &user, &(socklen_t){sizeof user}) != 0) {
    close(socket);
    return;
  }
  snprintf(peer->name, sizeof peer->name, "uid:%u pid:%d", user.uid, user.pid);
  peer->is_owner = user.uid == geteuid() || user.uid == 0;
  if (peer->is_owner || (config->has_group && is_in_group(socket, &user, config->group)))
    server_admit(server, socket, peer, (Str){0});
  else
    stranger_deny(server, socket, peer,
                  "this daemon does not serve your user (bufd serve --allow-group)");
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void on_pause_ended(uv_timer_t *timer) {
  Entrance *entrance = &((Server *)timer->loop->data)->entrance;
  for (size_t i = 0; i < entrance->poll_count; i++)
    uv_poll_start(&entrance->polls[i], UV_READABLE, on_connection);
}

// Clients wait in the backlog meanwhile, and lose nothing. libuv's own accept would drop them.
static void pause_accepting(Entrance *entrance, int fault) {
  if (!entrance->starved) {
    LogLine line;
    log_begin(&line, "accept-paused");
    log_put_text(&line, "reason", str(strerror(fault)));
    log_write(&line);
  }
  entrance->starved = true;
  for (size_t i = 0; i < entrance->poll_count; i++)
    uv_poll_stop(&entrance->polls[i]);
  uv_timer_start(&entrance->pause_timer, on_pause_ended, PAUSE_MS, 0);
}

static void on_connection(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  Server *server = poll->loop->data;
  Entrance *entrance = &server->entrance;
  const Listener *listener = poll->data;
  struct sockaddr_storage from = {0};
  int socket = accept4(listener->socket, (struct sockaddr *)&from, &(socklen_t){sizeof from},
                       SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (socket < 0) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
      pause_accepting(entrance, errno);
    return;
  }
  entrance->starved = false;
  Peer peer = {.number = ++entrance->accepted, .tcp = listener->address.tcp};
  if (peer.tcp) {
    bufd_tcp_tune(socket);
    describe_tcp(&from, peer.name, sizeof peer.name);
    stranger_await_token(server, socket, &peer);
  } else {
    check_user(server, socket, &peer);
  }
}

int entrance_start(Server *server) {
  Entrance *entrance = &server->entrance;
  uv_timer_init(&server->loop, &entrance->pause_timer);
  for (size_t i = 0; i < entrance->listener_count; i++) {
    Listener *listener = &entrance->listeners[i];
    int fault = uv_poll_init(&server->loop, &entrance->polls[i], listener->socket);
    if (fault)
      return fault;
    entrance->poll_count++;
    entrance->polls[i].data = listener;
    uv_poll_start(&entrance->polls[i], UV_READABLE, on_connection);
    LogLine line;
    log_begin(&line, "listening");
    log_put_text(&line, "address", str(listener->address.text));
    log_put_text(&line, "build", str(server->status.build));
    log_write(&line);
  }
  return 0;
}

void entrance_close(Entrance *entrance) {
  while (entrance->poll_count)
    uv_close((uv_handle_t *)&entrance->polls[--entrance->poll_count], NULL);
  for (size_t i = 0; i < entrance->listener_count; i++)
    listener_close(&entrance->listeners[i]);
  stranger_close_all(entrance);
}
