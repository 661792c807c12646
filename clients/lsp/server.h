// One editor's session: the life cycle, and what each message does. Main thread only.
#ifndef BUFD_CLIENTS_LSP_SERVER_H
#define BUFD_CLIENTS_LSP_SERVER_H

#include "clients/lsp/answers.h"
#include "clients/lsp/preview.h"
#include "clients/lsp/workspace.h"

typedef enum Phase { PHASE_NEW, PHASE_SERVING, PHASE_SHUT_DOWN } Phase;

typedef struct Server {
  Guard guard;
  Arena arena;   // For one message.
  Arena lasting; // For the settings.
  Phase phase;
  bool must_exit, hints_are_stale;
  Abilities abilities;
  Settings settings;
  Workspace workspace;
  Previews previews;
  struct Waiting *waiting; // Requests whose document is being analysed, oldest first.
  uint64_t requests_sent;
} Server;

bool server_open(Server *server);
void server_close(Server *server);

// These run under the server's guard.
void server_receive(Server *server, Str message);
void server_collect(Server *server); // When `workspace.finished` can be read.

#endif
