// The methods, as C functions.
#include "clients/lib/internal.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *const form_names[] = {[BUFD_FORM_MLIR] = "mlir", [BUFD_FORM_JSON] = "json"};
static const char *const emit_names[] = {
    [BUFD_EMIT_MLIR] = "mlir", [BUFD_EMIT_GENERIC] = "generic", [BUFD_EMIT_JSON] = "json"};

static bool add_text(cJSON *object, const char *name, const char *text) {
  return !text || cJSON_AddStringToObject(object, name, text);
}

static bool add_dialects(cJSON *params, const BufdJob *job) {
  cJSON *list = job->dialect_count ? cJSON_AddArrayToObject(params, "dialects") : NULL;
  for (size_t i = 0; i < job->dialect_count; i++) {
    const BufdDialect *dialect = &job->dialects[i];
    cJSON *item = list ? cJSON_CreateObject() : NULL;
    if (!cJSON_AddItemToArray(list, item) || !add_text(item, "name", dialect->name) ||
        !add_text(item, "source", dialect->text ? dialect->text : ""))
      return false;
  }
  return true;
}

// Leaves *params NULL if there is no memory.
static BufdStatus build_params(const BufdJob *job, bool with_progress, cJSON **params,
                               BufdError *error) {
  cJSON *object = cJSON_CreateObject();
  cJSON *attached = cJSON_AddObjectToObject(object, "attached");
  cJSON *options = cJSON_AddObjectToObject(object, "options");
  bool built =
      options && add_text(attached, "form", form_names[job->form]) &&
      cJSON_AddNumberToObject(attached, "bytes", (double)job->input_size) &&
      add_text(object, "name", job->name) && add_text(object, "pipeline", job->pipeline) &&
      add_text(object, "emit", emit_names[job->emit]) && add_dialects(object, job) &&
      add_text(object, "priority", job->interactive ? "interactive" : NULL) &&
      (with_progress || cJSON_AddFalseToObject(object, "progress")) &&
      (!job->deadline_ms || cJSON_AddNumberToObject(object, "deadline_ms", job->deadline_ms));
  for (size_t i = 0; built && i < job->option_count; i++) {
    const BufdOption *option = &job->options[i];
    cJSON *value = cJSON_ParseWithOpts(option->value, NULL, true);
    if (!value) {
      cJSON_Delete(object);
      return bufd_fail(error, BUFD_BAD_ARGUMENT, "the value of the option '%s' is not JSON",
                       option->name);
    }
    built = cJSON_AddItemToObjectCS(options, option->name, value);
    if (!built)
      cJSON_Delete(value);
  }
  if (built)
    *params = object;
  else
    cJSON_Delete(object);
  return BUFD_OK;
}

static BufdStatus deliver_stats(const cJSON *result, const BufdHandlers *handlers,
                                BufdError *error) {
  const cJSON *stats = cJSON_GetObjectItemCaseSensitive(result, "stats");
  if (!stats || !handlers || !handlers->stats)
    return BUFD_OK;
  char *json = cJSON_PrintUnformatted(stats);
  if (!json)
    return bufd_out_of_memory(error);
  handlers->stats(handlers->data, json);
  cJSON_free(json);
  return BUFD_OK;
}

BufdStatus bufd_compile(BufdClient *client, const BufdJob *job, const BufdHandlers *handlers,
                        BufdError *error) {
  if ((unsigned)job->form > BUFD_FORM_JSON || (unsigned)job->emit > BUFD_EMIT_JSON)
    return bufd_fail(error, BUFD_BAD_ARGUMENT, "the job's form or emit is out of range");
  BufdRequest request = {.method = "compile",
                         .attached = job->input,
                         .attached_size = job->input_size,
                         .handlers = handlers,
                         .most_wait_ms = job->deadline_ms,
                         .is_job = true,
                         .isolate = job->isolate};
  bufd_set_deadline(client, job->deadline_ms);
  cJSON *result = NULL;
  BufdStatus status = build_params(job, handlers && handlers->progress, &request.params, error);
  if (status == BUFD_OK)
    status = bufd_exchange(client, &request, &result, error);
  if (status == BUFD_OK)
    status = deliver_stats(result, handlers, error);
  if (status == BUFD_OK && !cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(result, "ok")))
    status = bufd_fail(error, BUFD_NOT_COMPILED, "the module did not compile");
  cJSON_Delete(result);
  return status;
}

BufdStatus bufd_call(BufdClient *client, const char *method, const char *params, char **result,
                     BufdError *error) {
  *result = NULL;
  BufdRequest request = {method, cJSON_ParseWithOpts(params ? params : "{}", NULL, true),
                         .most_wait_ms = client->timeout_ms};
  bufd_set_deadline(client, client->timeout_ms);
  if (params && !request.params)
    return bufd_fail(error, BUFD_BAD_ARGUMENT, "the params of '%s' are not JSON", method);
  cJSON *tree = NULL;
  BufdStatus status = bufd_exchange(client, &request, &tree, error);
  if (status != BUFD_OK)
    return status;
  *result = cJSON_PrintUnformatted(tree);
  cJSON_Delete(tree);
  return *result ? BUFD_OK : bufd_out_of_memory(error);
}

BufdStatus bufd_stop(BufdClient *client, BufdError *error) {
  BufdRequest request = {"stop", cJSON_CreateObject(), .once = true};
  bufd_set_deadline(client, client->timeout_ms);
  cJSON *result = NULL;
  BufdStatus status = bufd_exchange(client, &request, &result, error);
  cJSON_Delete(result);
  // The daemon closes the connection as it leaves. It may have been leaving already.
  char ignored[256];
  while (status == BUFD_OK &&
         TEMP_FAILURE_RETRY(recv(client->socket, ignored, sizeof ignored, 0)) > 0) {
  }
  bufd_disconnect(client);
  return status == BUFD_DISCONNECTED ? BUFD_OK : status;
}
