// Gives each message to its handler.
#include "clients/lsp/handlers.h"

#include <math.h>

void refuse(const Message *message, RpcError code, const char *reason) {
  send_error(&message->server->arena, message->id, code, reason);
}

void reply(const Message *message, Str json) {
  send_result(&message->server->arena, message->id, json);
}

void warn_user(Server *server, const char *text) {
  Writer out = message_begin(&server->arena, "window/showMessage");
  json_put_count(&out, "type", 2);
  json_put_string(&out, "message", str_format(&server->arena, "bufd-lsp: %s", text));
  message_send(&out);
}

const char *id_text(Arena *arena, const cJSON *id) {
  if (cJSON_IsNumber(id) && isfinite(id->valuedouble))
    return str_format(arena, "%.17g", id->valuedouble).data;
  if (!cJSON_IsString(id))
    return NULL;
  Writer out = {.arena = arena};
  json_write_string(&out, str(id->valuestring));
  return writer_result(&out).data;
}

typedef enum Subject { OF_DOCUMENT, OF_POSITION, OF_RANGE } Subject;

typedef struct Method {
  const char *name;
  bool is_request;
  void (*handle)(const Message *message);

  // In place of `handle`.
  Answer *answer;
  Subject subject;
  Need need;
} Method;

static const Method methods[] = {
    {"initialize", true, on_initialize},
    {"shutdown", true, on_shutdown},
    {"textDocument/hover", true, NULL, answer_hover, OF_POSITION, NEED_DETAILS},
    {"textDocument/inlayHint", true, NULL, answer_hints, OF_RANGE, NEED_PASSES},
    {"textDocument/codeAction", true, NULL, answer_actions, OF_RANGE, NEED_PASSES},
    {"textDocument/completion", true, NULL, answer_completion, OF_POSITION, NEED_NAMES},
    {"textDocument/definition", true, NULL, answer_definition, OF_POSITION, NEED_NAMES},
    {"textDocument/references", true, NULL, answer_references, OF_POSITION, NEED_NAMES},
    {"textDocument/documentHighlight", true, NULL, answer_highlights, OF_POSITION, NEED_NAMES},
    {"textDocument/prepareRename", true, NULL, answer_rename_range, OF_POSITION, NEED_NAMES},
    {"textDocument/rename", true, NULL, answer_rename, OF_POSITION, NEED_NAMES},
    {"textDocument/documentSymbol", true, NULL, answer_symbols, OF_DOCUMENT, NEED_NAMES},
    {"workspace/executeCommand", true, on_command},
    {"textDocument/didOpen", false, on_open},
    {"textDocument/didChange", false, on_change},
    {"textDocument/didSave", false, on_save},
    {"textDocument/didClose", false, on_close},
    {"workspace/didChangeConfiguration", false, on_configuration},
    {"$/cancelRequest", false, on_cancel},
};

static bool read_subject(Question *question, Subject subject) {
  const Lines *lines = &question->analysis->lines;
  if (subject == OF_POSITION)
    return offset_of_position(lines, json_member_at(question->params, "position"),
                              &question->offset);
  return subject == OF_DOCUMENT ||
         extent_of_range(lines, json_member_at(question->params, "range"), &question->range);
}

static void ask(const Message *message, const Method *method) {
  Server *server = message->server;
  Analysis *analysis =
      analysis_for(message, json_text_at(message->params, "textDocument.uri"), method->need);
  if (!analysis)
    return;
  Question question = {analysis, message->params, &server->abilities};
  if (!read_subject(&question, method->subject)) {
    refuse(message, RPC_INVALID_PARAMS, "the position or range is not valid");
    return;
  }
  names_finish(&analysis->names);
  Writer out = {.arena = &server->arena};
  const char *refusal = method->answer(&out, &question);
  if (refusal)
    refuse(message, RPC_FAILED, refusal);
  else
    reply(message, writer_result(&out));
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
    ask(message, method);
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
  // What the tool is about to take back would only flicker.
  bool is_final = !document->analysis->wants_tool;
  if (is_final)
    publish(server, document);
  resume_waiting(server, document);
  if (!is_final)
    return;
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
  drop_waiting(server);
  workspace_close(&server->workspace);
  previews_remove(&server->previews);
  arena_release(&server->arena);
  arena_release(&server->lasting);
}
