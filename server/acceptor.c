#include "server/log.h"
#include "server/loop.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_INHERITED_SOCKET = 3 };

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

bool acceptor_open(Acceptor *acceptor, const ServerConfig *config) {
  TAILQ_INIT(&acceptor->handshakes);
  for (size_t i = 0; i < config->inherited_count + config->address_count; i++) {
    Listener *listener = &acceptor->listeners[i];
    const char *fault = open_listener(listener, config, i);
    if (fault) {
      fprintf(stderr, "bufd: error: cannot listen on %s: %s\n", listener->address.text, fault);
      acceptor_close(acceptor);
      return false;
    }
    acceptor->listener_count++;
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
  peer->pid = user.pid;
  peer->is_owner = user.uid == geteuid() || user.uid == 0;
  if (peer->is_owner || (config->has_group && is_in_group(socket, &user, config->group)))
    connection_open(server, socket, peer, (Str){0});
  else
    handshake_deny(server, socket, peer,
                   "this daemon does not serve your user (bufd serve --allow-group)");
}

static void on_accept(void *data, int socket, const struct sockaddr_storage *from) {
  Server *server = data;
  Peer peer = {.number = ++server->acceptor.accepted, .tcp = from->ss_family != AF_UNIX};
  if (peer.tcp) {
    bufd_tcp_tune(socket);
    describe_tcp(from, peer.name, sizeof peer.name);
    handshake_start(server, socket, &peer);
  } else {
    check_user(server, socket, &peer);
  }
}

int acceptor_start(Server *server) {
  Acceptor *acceptor = &server->acceptor;
  size_t pipe_ends = 2 * server->config->workers; // So that each worker can isolate a job.
  for (size_t i = 0; i < acceptor->listener_count; i++) {
    Listener *listener = &acceptor->listeners[i];
    int fault = listener_start(listener, &server->loop, pipe_ends, on_accept);
    if (fault)
      return fault;
    LogLine line;
    log_begin(&line, "listening");
    log_put_text(&line, "address", str(listener->address.text));
    log_put_text(&line, "build", str(server->status.build));
    log_write(&line);
  }
  return 0;
}

void acceptor_close(Acceptor *acceptor) {
  for (size_t i = 0; i < acceptor->listener_count; i++)
    listener_close(&acceptor->listeners[i]);
  handshake_close_all(acceptor);
}
