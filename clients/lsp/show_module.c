// The command that shows the transformed module.
#include "clients/lsp/handlers.h"

#include <errno.h>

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

void on_command(const Message *message) {
  const char *command = json_text_at(message->params, "command");
  if (!command || strcmp(command, SHOW_MODULE) != 0) {
    refuse(message, RPC_INVALID_PARAMS, "the only command is " SHOW_MODULE);
    return;
  }
  const cJSON *uri = cJSON_GetArrayItem(json_member_at(message->params, "arguments"), 0);
  const Analysis *analysis = analysis_for(message, cJSON_GetStringValue(uri), NEED_DETAILS);
  if (!analysis)
    return;
  if (analysis->stop != STOP_NONE) {
    refuse(message, RPC_FAILED, "there is no transformed module; the file's diagnostics say why");
  } else if (message->server->abilities.shows_documents) {
    show_in_editor(message, analysis);
  } else {
    Writer out = {.arena = &message->server->arena};
    json_write_string(&out, (Str){analysis->output.data, analysis->output.length});
    reply(message, writer_result(&out));
  }
}
