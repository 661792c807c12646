// Keeping the open documents in step with the editor, and their diagnostics with them.
#include "clients/lsp/handlers.h"

void publish(Server *server, const Document *document) {
  Writer out = message_begin(&server->arena, "textDocument/publishDiagnostics");
  json_put_string(&out, "uri", str(document->uri));
  json_put(&out, "version", "");
  write_int(&out, document->version);
  json_put(&out, "diagnostics", "[");
  if (document->analysis)
    write_diagnostics(&out, document->analysis);
  write_char(&out, ']');
  message_send(&out);
}

static Document *document_of(const Message *message) {
  return document_find(&message->server->workspace,
                       json_text_at(message->params, "textDocument.uri"));
}

static void close_document(Server *server, Document *document) {
  refuse_waiting(server, document, NULL, RPC_CONTENT_MODIFIED);
  document_outdate(&server->workspace, document);
  publish(server, document);
  document_close(&server->workspace, document);
}

// Applies `change` and the siblings after it if `all`. After one that fails, our text would differ
// from the editor's, and every place in it would mislead.
static void edit(const Message *message, Document *document, const cJSON *change, bool all) {
  Server *server = message->server;
  for (; change; change = all ? change->next : NULL)
    if (!document_edit(document, &server->arena, change, server->abilities.counts_bytes)) {
      warn_user(server,
                "an edit is not valid, or makes a file of over 256 MiB; open the file again");
      close_document(server, document);
      return;
    }
  const cJSON *version = json_member_at(message->params, "textDocument.version");
  document->version = cJSON_IsNumber(version) ? version->valueint : 0;
  refuse_waiting(server, document, NULL, RPC_CONTENT_MODIFIED);
  document_outdate(&server->workspace, document);
  document_put_first(&server->workspace, document);
}

void on_open(const Message *message) {
  Server *server = message->server;
  const char *uri = json_text_at(message->params, "textDocument.uri");
  Document *document = document_of(message);
  if (uri)
    edit(message, document ? document : document_open(&server->workspace, &server->arena, uri),
         json_member_at(message->params, "textDocument"), false);
}

void on_change(const Message *message) {
  Document *document = document_of(message);
  const cJSON *changes = json_member_at(message->params, "contentChanges");
  if (document && cJSON_IsArray(changes))
    edit(message, document, changes->child, true);
}

// Its dialect files may have changed since it was analysed.
void on_save(const Message *message) {
  Document *document = document_of(message);
  if (document) {
    document_outdate(&message->server->workspace, document);
    message->server->hints_are_stale = true;
  }
}

void on_close(const Message *message) {
  Document *document = document_of(message);
  if (document)
    close_document(message->server, document);
}
