// The start and the end of a session, and the editor's settings.
#include "clients/lsp/handlers.h"

#include "protocol/wire/version.h"

static void read_settings(Server *server, const cJSON *object, const char *root, const char *tool) {
  const cJSON *pipeline = json_member_at(object, "pipeline"),
              *flags = json_member_at(object, "flags"), *flag = NULL;
  Settings settings = {root, tool, cJSON_GetStringValue(pipeline)};
  bool valid = (!pipeline || cJSON_IsString(pipeline) || cJSON_IsNull(pipeline)) &&
               (!flags || cJSON_IsArray(flags) || cJSON_IsNull(flags));
  cJSON_ArrayForEach(flag, flags) {
    valid &= cJSON_IsString(flag);
    if (cJSON_IsString(flag))
      VEC_PUSH(&server->arena, &settings.flags, flag->valuestring);
  }
  settings = settings_copy(&server->arena, &settings); // It may borrow from the old ones.
  arena_release(&server->lasting);
  server->settings = settings_copy(&server->lasting, &settings);
  if (!valid)
    warn_user(server, "the setting 'pipeline' must be a string, and 'flags' a list of strings");
}

// Editors take later settings from the workspace too, so only those of the start name a program.
// A relative path would lead into the workspace, where editors start the server.
static const char *read_tool(Server *server, const cJSON *options) {
  const char *tool = json_text_at(options, "fallback");
  if (!tool || !tool[0])
    return NULL;
  if (tool[0] == '/' || !strchr(tool, '/'))
    return tool;
  warn_user(server, "the setting 'fallback' must be an absolute path, or a name on $PATH");
  return NULL;
}

void on_configuration(const Message *message) {
  Server *server = message->server;
  const cJSON *settings = json_member_at(message->params, "settings.bufd");
  if (!settings)
    return;
  read_settings(server, settings, server->settings.root, server->settings.fallback);
  for (Document *document = server->workspace.documents; document; document = document->next)
    document_outdate(&server->workspace, document);
  server->hints_are_stale = true;
}

static Abilities read_abilities(const cJSON *can) {
  Abilities abilities = {
      .nests_symbols = cJSON_IsTrue(
          json_member_at(can, "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")),
      .prepares_renames = cJSON_IsTrue(json_member_at(can, "textDocument.rename.prepareSupport")),
      .takes_quick_fixes =
          cJSON_IsObject(json_member_at(can, "textDocument.codeAction.codeActionLiteralSupport")),
      .shows_documents = cJSON_IsTrue(json_member_at(can, "window.showDocument.support")),
      .refreshes_hints = cJSON_IsTrue(json_member_at(can, "workspace.inlayHint.refreshSupport"))};
  const cJSON *encodings = json_member_at(can, "general.positionEncodings"), *encoding = NULL;
  cJSON_ArrayForEach(encoding, encodings) {
    abilities.counts_bytes |=
        cJSON_IsString(encoding) && strcmp(encoding->valuestring, "utf-8") == 0;
  }
  return abilities;
}

void on_initialize(const Message *message) {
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
                   "\"documentHighlightProvider\":true,\"renameProvider\":%s,"
                   "\"completionProvider\":{\"triggerCharacters\":"
                   "[\"%%\",\"@\",\"^\",\"#\",\"!\",\".\",\"-\"]},"
                   "\"executeCommandProvider\":{\"commands\":[\"" SHOW_MODULE "\"]}},"
                   "\"serverInfo\":{\"name\":\"bufd-lsp\",\"version\":\"" BUFD_VERSION "\"}}",
                   server->abilities.counts_bytes ? "utf-8" : "utf-16",
                   server->abilities.prepares_renames ? "{\"prepareProvider\":true}" : "true"));
  const cJSON *options = json_member_at(message->params, "initializationOptions");
  read_settings(server, options, path_of_uri(arena, json_text_at(message->params, "rootUri")),
                read_tool(server, options));
}

void on_shutdown(const Message *message) {
  Server *server = message->server;
  refuse_waiting(server, NULL, NULL, RPC_CANCELLED);
  while (server->workspace.documents)
    document_close(&server->workspace, server->workspace.documents);
  server->phase = PHASE_SHUT_DOWN;
  reply(message, str("null"));
}
