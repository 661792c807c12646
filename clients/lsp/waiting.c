// Requests that wait for the analysis of their document.
#include "clients/lsp/handlers.h"

#include <stdlib.h>

enum { MOST_WAITING = 1024 };

typedef struct Waiting {
  struct Waiting *next;
  const Document *document;
  char *id;
  size_t length;
  char text[];
} Waiting;

static void wait_for(const Message *message, Document *document) {
  Server *server = message->server;
  Waiting **link = &server->waiting;
  for (size_t count = 1; *link; link = &(*link)->next)
    if (++count > MOST_WAITING) {
      refuse(message, RPC_FAILED, "too many requests are waiting");
      return;
    }
  size_t id_size = strlen(message->id) + 1, length = message->text.length;
  Waiting *waiting = malloc(sizeof *waiting + length + id_size);
  if (!waiting)
    guard_starve(&server->guard);
  *waiting = (Waiting){NULL, document, waiting->text + length, length};
  memcpy(mempcpy(waiting->text, message->text.data, length), message->id, id_size);
  *link = waiting;
  document_put_first(&server->workspace, document);
}

// Takes the oldest that has this document or this id, or any if both are NULL. The copy is on the
// message's arena.
static bool take_waiting(Server *server, const Document *document, const char *id, Message *copy) {
  for (Waiting **link = &server->waiting; *link; link = &(*link)->next) {
    Waiting *waiting = *link;
    if ((document && waiting->document != document) || (id && strcmp(waiting->id, id) != 0))
      continue;
    *copy = (Message){server, str_copy(&server->arena, (Str){waiting->text, waiting->length}),
                      str_copy(&server->arena, str(waiting->id)).data};
    *link = waiting->next;
    free(waiting);
    return true;
  }
  return false;
}

void refuse_waiting(Server *server, const Document *document, const char *id, RpcError code) {
  for (Message request; take_waiting(server, document, id, &request);)
    refuse(&request, code, code == RPC_CANCELLED ? "cancelled" : "the document has changed");
}

Analysis *analysis_for(const Message *message, const char *uri, Need need) {
  Document *document = document_find(&message->server->workspace, uri);
  if (document && need == NEED_DETAILS && !document->wants_details) {
    document->wants_details = true;
    document_outdate(&message->server->workspace, document);
  }
  if (!document)
    refuse(message, RPC_INVALID_PARAMS, "the request names no open document");
  else if (!document->analysis || (need != NEED_NAMES && document->analysis->wants_tool))
    wait_for(message, document);
  else if (!document->analysis->lines.starts.count)
    refuse(message, RPC_FAILED, "out of memory");
  else
    return document->analysis;
  return NULL;
}

void on_cancel(const Message *message) {
  const char *id = id_text(&message->server->arena, json_member_at(message->params, "id"));
  if (id)
    refuse_waiting(message->server, NULL, id, RPC_CANCELLED);
}

void resume_waiting(Server *server, const Document *document) {
  // Some may have to wait again, so all leave the list before any is answered.
  VEC(Str) requests = {0};
  for (Message request; take_waiting(server, document, NULL, &request);)
    VEC_PUSH(&server->arena, &requests, request.text);
  for (uint32_t i = 0; i < requests.count; i++)
    server_receive(server, requests.items[i]);
}

void drop_waiting(Server *server) {
  while (server->waiting) {
    Waiting *waiting = server->waiting;
    server->waiting = waiting->next;
    free(waiting);
  }
}
