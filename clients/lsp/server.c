#include "clients/lsp/server.h"

#include "protocol/wire/version.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define SHOW_MODULE "bufd.showModule"

enum { MOST_WAITING = 1024 };

typedef struct Message {
  Server *server;
  Str text;
  const char *id; // As JSON. NULL for a notification.
  const cJSON *params;
} Message;

typedef struct Waiting {
  struct Waiting *next;
  const Document *document;
  char *id;
  size_t length;
  char text[];
} Waiting;

static void refuse(const Message *message, RpcError code, const char *reason) {
  send_error(&message->server->arena, message->id, code, reason);
}

static void reply(const Message *message, Str json) {
  send_result(&message->server->arena, message->id, json);
}

static void warn_user(Server *server, const char *text) {
  Writer out = message_begin(&server->arena, "window/showMessage");
  json_put_count(&out, "type", 2);
  json_put_string(&out, "message", str_format(&server->arena, "bufd-lsp: %s", text));
  message_send(&out);
}

// NULL unless it is a number or a string.
static const char *id_text(Arena *arena, const cJSON *id) {
  if (cJSON_IsNumber(id) && isfinite(id->valuedouble))
    return str_format(arena, "%.17g", id->valuedouble).data;
  if (!cJSON_IsString(id))
    return NULL;
  Writer out = {.arena = arena};
  json_write_string(&out, str(id->valuestring));
  return writer_result(&out).data;
}

// Requests that wait for an analysis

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

static void refuse_waiting(Server *server, const Document *document, const char *id,
                           RpcError code) {
  for (Message request; take_waiting(server, document, id, &request);)
    refuse(&request, code, code == RPC_CANCELLED ? "cancelled" : "the document has changed");
}

// NULL if the request has been refused, or waits to be received again.
static Analysis *analysis_for(const Message *message, const char *uri, bool detailed) {
  Document *document = document_find(&message->server->workspace, uri);
  if (document && detailed && !document->wants_details) {
    document->wants_details = true;
    document_outdate(&message->server->workspace, document);
  }
  if (!document)
    refuse(message, RPC_INVALID_PARAMS, "the request names no open document");
  else if (!document->analysis)
    wait_for(message, document);
  else if (!document->analysis->lines.starts.count)
    refuse(message, RPC_FAILED, "out of memory");
  else
    return document->analysis;
  return NULL;
}

static void on_cancel(const Message *message) {
  const char *id = id_text(&message->server->arena, json_member_at(message->params, "id"));
  if (id)
    refuse_waiting(message->server, NULL, id, RPC_CANCELLED);
}

// Settings and the life cycle

static const char *keep(Server *server, const char *text) {
  return text ? str_copy(&server->lasting, str(text)).data : NULL;
}

static void read_settings(Server *server, const cJSON *object, const char *root) {
  root = root ? str_copy(&server->arena, str(root)).data : NULL;
  arena_release(&server->lasting);
  const cJSON *pipeline = json_member_at(object, "pipeline"),
              *flags = json_member_at(object, "flags"), *flag = NULL;
  server->settings = (Settings){keep(server, root), keep(server, cJSON_GetStringValue(pipeline))};
  bool valid = (!pipeline || cJSON_IsString(pipeline) || cJSON_IsNull(pipeline)) &&
               (!flags || cJSON_IsArray(flags) || cJSON_IsNull(flags));
  cJSON_ArrayForEach(flag, flags) {
    valid &= cJSON_IsString(flag);
    if (cJSON_IsString(flag))
      VEC_PUSH(&server->lasting, &server->settings.flags, keep(server, flag->valuestring));
  }
  if (!valid)
    warn_user(server, "the setting 'pipeline' must be a string, and 'flags' a list of strings");
}

static void outdate_all(const Message *message) {
  Server *server = message->server;
  for (Document *document = server->workspace.documents; document; document = document->next)
    document_outdate(&server->workspace, document);
  server->hints_are_stale = true;
}

static void on_configuration(const Message *message) {
  const cJSON *settings = json_member_at(message->params, "settings.bufd");
  if (!settings)
    return;
  read_settings(message->server, settings, message->server->settings.root);
  outdate_all(message);
}

static Abilities read_abilities(const cJSON *can) {
  Abilities abilities = {
      .nests_symbols = cJSON_IsTrue(
          json_member_at(can, "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")),
      .shows_documents = cJSON_IsTrue(json_member_at(can, "window.showDocument.support")),
      .refreshes_hints = cJSON_IsTrue(json_member_at(can, "workspace.inlayHint.refreshSupport"))};
  const cJSON *encodings = json_member_at(can, "general.positionEncodings"), *encoding = NULL;
  cJSON_ArrayForEach(encoding, encodings) {
    abilities.counts_bytes |=
        cJSON_IsString(encoding) && strcmp(encoding->valuestring, "utf-8") == 0;
  }
  return abilities;
}

static void on_initialize(const Message *message) {
  Server *server = message->server;
  Arena *arena = &server->arena;
  server->phase = PHASE_SERVING;
  server->abilities = read_abilities(json_member_at(message->params, "capabilities"));
  reply(message,
        str_format(arena,
                   "{\"capabilities\":{\"positionEncoding\":\"%s\","
                   "\"textDocumentSync\":{\"openClose\":true,\"change\":2,\"save\":true},"
                   "\"hoverProvider\":true,\"inlayHintProvider\":true,"
                   "\"definitionProvider\":true,\"referencesProvider\":true,"
                   "\"documentSymbolProvider\":true,\"codeActionProvider\":true,"
                   "\"executeCommandProvider\":{\"commands\":[\"" SHOW_MODULE "\"]}},"
                   "\"serverInfo\":{\"name\":\"bufd-lsp\",\"version\":\"" BUFD_VERSION "\"}}",
                   server->abilities.counts_bytes ? "utf-8" : "utf-16"));
  read_settings(server, json_member_at(message->params, "initializationOptions"),
                path_of_uri(arena, json_text_at(message->params, "rootUri")));
}

static void on_shutdown(const Message *message) {
  Server *server = message->server;
  refuse_waiting(server, NULL, NULL, RPC_CANCELLED);
  while (server->workspace.documents)
    document_close(&server->workspace, server->workspace.documents);
  server->phase = PHASE_SHUT_DOWN;
  reply(message, str("null"));
}

// Documents

static void publish(Server *server, const Document *document) {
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

static void on_open(const Message *message) {
  Server *server = message->server;
  const char *uri = json_text_at(message->params, "textDocument.uri");
  Document *document = document_of(message);
  if (uri)
    edit(message, document ? document : document_open(&server->workspace, &server->arena, uri),
         json_member_at(message->params, "textDocument"), false);
}

static void on_change(const Message *message) {
  Document *document = document_of(message);
  const cJSON *changes = json_member_at(message->params, "contentChanges");
  if (document && cJSON_IsArray(changes))
    edit(message, document, changes->child, true);
}

// Its dialect files may have changed since it was analysed.
static void on_save(const Message *message) {
  Document *document = document_of(message);
  if (document) {
    document_outdate(&message->server->workspace, document);
    message->server->hints_are_stale = true;
  }
}

static void on_close(const Message *message) {
  Document *document = document_of(message);
  if (document)
    close_document(message->server, document);
}

// The transformed module

static void on_code_action(const Message *message) {
  const Document *document = document_of(message);
  Writer out = {.arena = &message->server->arena};
  write_char(&out, '[');
  if (document && message->server->abilities.shows_documents &&
      !cJSON_IsArray(json_member_at(message->params, "context.only"))) {
    write_text(&out, "{\"title\":\"Show the transformed module\",\"command\":\"" SHOW_MODULE
                     "\",\"arguments\":[");
    json_write_string(&out, str(document->uri));
    write_text(&out, "]}");
  }
  write_char(&out, ']');
  reply(message, writer_result(&out));
}

static void show_in_editor(const Message *message, const Analysis *analysis) {
  Server *server = message->server;
  const char *path = preview_write(&server->previews, &server->arena, analysis);
  if (!path) {
    refuse(message, RPC_FAILED,
           str_format(&server->arena, "cannot write a temporary file: %s", strerror(errno)).data);
    return;
  }
  Writer out = message_begin(&server->arena, "window/showDocument");
  json_put_string(&out, "uri", uri_of_path(&server->arena, path));
  json_put_bool(&out, "takeFocus", true);
  send_request(&out, ++server->requests_sent);
  reply(message, str("null"));
}

static void on_command(const Message *message) {
  const char *command = json_text_at(message->params, "command");
  if (!command || strcmp(command, SHOW_MODULE) != 0) {
    refuse(message, RPC_INVALID_PARAMS, "the only command is " SHOW_MODULE);
    return;
  }
  const cJSON *uri = cJSON_GetArrayItem(json_member_at(message->params, "arguments"), 0);
  const Analysis *analysis = analysis_for(message, cJSON_GetStringValue(uri), true);
  if (!analysis)
    return;
  if (analysis->stop != STOP_NONE) {
    refuse(message, RPC_FAILED, "the file has errors, so there is no transformed module");
  } else if (message->server->abilities.shows_documents) {
    show_in_editor(message, analysis);
  } else {
    Writer out = {.arena = &message->server->arena};
    json_write_string(&out, (Str){analysis->output.data, analysis->output.length});
    reply(message, writer_result(&out));
  }
}

// Dispatch

typedef struct Method {
  const char *name;
  bool is_request;
  void (*handle)(const Message *message);
  Answer *answer; // In place of `handle`.
} Method;

static const Method methods[] = {
    {"initialize", true, on_initialize},
    {"shutdown", true, on_shutdown},
    {"textDocument/hover", true, .answer = answer_hover},
    {"textDocument/inlayHint", true, .answer = answer_hints},
    {"textDocument/definition", true, .answer = answer_definition},
    {"textDocument/references", true, .answer = answer_references},
    {"textDocument/documentSymbol", true, .answer = answer_symbols},
    {"textDocument/codeAction", true, on_code_action},
    {"workspace/executeCommand", true, on_command},
    {"textDocument/didOpen", false, on_open},
    {"textDocument/didChange", false, on_change},
    {"textDocument/didSave", false, on_save},
    {"textDocument/didClose", false, on_close},
    {"workspace/didChangeConfiguration", false, on_configuration},
    {"$/cancelRequest", false, on_cancel},
};

static void ask(const Message *message, Answer *answer) {
  Server *server = message->server;
  Analysis *analysis = analysis_for(message, json_text_at(message->params, "textDocument.uri"),
                                    answer == answer_hover);
  if (analysis)
    names_finish(&analysis->names);
  Writer out = {.arena = &server->arena};
  if (analysis && answer(&out, &(Question){analysis, message->params, &server->abilities}))
    reply(message, writer_result(&out));
  else if (analysis)
    refuse(message, RPC_INVALID_PARAMS, "the position or range is not valid");
}

static void dispatch(const Message *message, const char *name) {
  Phase phase = message->server->phase;
  const Method *method = NULL;
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    if (strcmp(methods[i].name, name) == 0 && methods[i].is_request == (message->id != NULL))
      method = &methods[i];
  bool initializes = method && method->handle == on_initialize;
  if (!message->id) {
    message->server->must_exit |= strcmp(name, "exit") == 0;
    if (method && phase == PHASE_SERVING)
      method->handle(message);
  } else if (phase == PHASE_NEW && !initializes) {
    refuse(message, RPC_NOT_INITIALIZED, "the first request must be 'initialize'");
  } else if (phase == PHASE_SHUT_DOWN) {
    refuse(message, RPC_INVALID_REQUEST, "the server has been shut down");
  } else if (phase == PHASE_SERVING && initializes) {
    refuse(message, RPC_INVALID_REQUEST, "the server has been initialized already");
  } else if (!method) {
    refuse(message, RPC_METHOD_NOT_FOUND, "bufd-lsp has no such method");
  } else if (method->answer) {
    ask(message, method->answer);
  } else {
    method->handle(message);
  }
}

void server_receive(Server *server, Str text) {
  JsonError error;
  const cJSON *json = json_parse(&server->arena, text, &error);
  const cJSON *id = json_member_at(json, "id");
  Message message = {server, text, id_text(&server->arena, id), json_member_at(json, "params")};
  const char *method = json_text_at(json, "method");
  if (!json) {
    send_error(&server->arena, "null", RPC_PARSE_ERROR, error.reason);
    warn_user(server,
              str_format(&server->arena,
                         "a message could not be read (%s); if it was an edit, open the file again",
                         error.reason)
                  .data);
  } else if (method && (message.id || !id)) {
    dispatch(&message, method);
  } else if (!json_member_at(json, "result") && !json_member_at(json, "error")) {
    send_error(&server->arena, message.id ? message.id : "null", RPC_INVALID_REQUEST,
               "a request needs a method, and an id that is a number or a string");
  }
}

void server_collect(Server *server) {
  const Document *document = workspace_collect(&server->workspace);
  if (!document)
    return;
  publish(server, document);
  for (Message request; take_waiting(server, document, NULL, &request);)
    server_receive(server, request.text);
  // After an edit the editor asks again by itself.
  if (server->hints_are_stale && server->abilities.refreshes_hints) {
    send_bare_request(&server->arena, "workspace/inlayHint/refresh", ++server->requests_sent);
  }
  server->hints_are_stale = false;
}

bool server_open(Server *server) {
  *server = (Server){.guard.byte_limit = DEFAULT_BYTE_LIMIT,
                     .arena.guard = &server->guard,
                     .lasting.guard = &server->guard};
  return workspace_open(&server->workspace);
}

void server_close(Server *server) {
  while (server->waiting) {
    Waiting *waiting = server->waiting;
    server->waiting = waiting->next;
    free(waiting);
  }
  workspace_close(&server->workspace);
  previews_remove(&server->previews);
  arena_release(&server->arena);
  arena_release(&server->lasting);
}
