// bufd-lsp: the language server. docs/editors.md is its manual.
#include "clients/lsp/server.h"
#include "protocol/wire/version.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Program {
  Server server;
  Inbox inbox;
  const char *fault;
} Program;

static bool receive_all(Program *program) {
  Server *server = &program->server;
  if (!inbox_fill(&program->inbox))
    return false;
  for (Str body; !(program->fault = inbox_take(&program->inbox, &body)) && body.data;) {
    server_receive(server, body);
    arena_release(&server->arena);
    if (server->must_exit)
      return false;
  }
  return !program->fault;
}

static void serve(void *data) {
  Program *program = data;
  Server *server = &program->server;
  for (;;) {
    struct pollfd events[] = {{STDIN_FILENO, POLLIN}, {server->workspace.finished, POLLIN}};
    if (poll(events, COUNT_OF(events), -1) < 0 && errno != EINTR) {
      program->fault = strerror(errno);
      return;
    }
    // Edits come first, since they can make what has just finished stale.
    if (events[0].revents && !receive_all(program))
      return;
    if (events[1].revents)
      server_collect(server);
    workspace_work(&server->workspace, &server->arena, &server->settings,
                   server->abilities.counts_bytes);
    arena_release(&server->arena);
  }
}

static int describe_self(const char *argument) {
  if (strcmp(argument, "--version") == 0)
    return puts("bufd-lsp " BUFD_VERSION) < 0;
  bool asked = strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
  fputs("usage: bufd-lsp [--stdio | --help | --version]\n\n"
        "A language server for MLIR files. An editor starts it, and speaks LSP on its standard\n"
        "input and output.\n",
        asked ? stdout : stderr);
  return asked ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argument_count, char **arguments) {
  for (int i = 1; i < argument_count; i++)
    if (strcmp(arguments[i], "--stdio") != 0)
      return describe_self(arguments[i]);
  signal(SIGPIPE, SIG_IGN);
  json_install_hooks();
  Program program = {0};
  Server *server = &program.server;
  if (!server_open(server))
    program.fault = strerror(errno);
  else if (guard_run(&server->guard, serve, &program) != STOP_NONE)
    program.fault = "out of memory";
  if (program.fault)
    fprintf(stderr, "bufd-lsp: error: %s\n", program.fault);
  server_close(server);
  inbox_release(&program.inbox);
  return !program.fault && server->phase == PHASE_SHUT_DOWN ? EXIT_SUCCESS : EXIT_FAILURE;
}
