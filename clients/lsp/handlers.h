// What the files of the server share: a message, the ways to answer it, and the handlers.
#ifndef BUFD_CLIENTS_LSP_HANDLERS_H
#define BUFD_CLIENTS_LSP_HANDLERS_H

#include "clients/lsp/server.h"

typedef struct Message {
  Server *server;
  Str text;
  const char *id; // As JSON. NULL for a notification.
  const cJSON *params;
} Message;

typedef void Handler(const Message *message);

// server.c
void reply(const Message *message, Str json);
void refuse(const Message *message, RpcError code, const char *reason);
void warn_user(Server *server, const char *text);
const char *id_text(Arena *arena, const cJSON *id); // NULL unless it is a number or a string.

// session.c
Handler on_initialize, on_shutdown, on_configuration;

// sync.c
Handler on_open, on_change, on_save, on_close;
void publish(Server *server, const Document *document);

// show_module.c
Handler on_command;

// waiting.c
Handler on_cancel;

// How much of an analysis a request needs. Names do not wait for the fallback tool.
typedef enum Need { NEED_NAMES, NEED_PASSES, NEED_DETAILS } Need;

// NULL if the request has been refused, or waits to be received again.
Analysis *analysis_for(const Message *message, const char *uri, Need need);
void resume_waiting(Server *server, const Document *document);
// Those that have this document or this id, or all if both are NULL.
void refuse_waiting(Server *server, const Document *document, const char *id, RpcError code);
void drop_waiting(Server *server); // With no answer.

#endif
