#include "protocol/formats/pass_list.h"

#include "core/ir/report.h"
#include "core/passes/options.h"

#include <inttypes.h>

static _Noreturn void refuse(Context *ctx, size_t index, const char *key, const char *fault) {
  fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "pipeline[%zu]: '%s' %s", index, key, fault);
}

// A value as pipeline text would spell it, so that one reader checks both forms.
static Str value_text(Context *ctx, size_t index, const char *key, const cJSON *value) {
  if (cJSON_IsString(value))
    return str(value->valuestring);
  if (cJSON_IsBool(value))
    return str(cJSON_IsTrue(value) ? "true" : "false");
  if (!cJSON_IsNumber(value))
    refuse(ctx, index, key, "must be a boolean, a number or a string");
  double number = value->valuedouble;
  if (!(number > -0x1p53 && number < 0x1p53) || number != (double)(int64_t)number)
    refuse(ctx, index, key, "must be a whole number below 2^53; write a larger one as a string");
  return str_format(&ctx->arena, "%" PRId64, (int64_t)number);
}

static void read_options(Context *ctx, size_t index, PipelineStep *step, const cJSON *options) {
  const Pass *pass = step->pass;
  bool *given = ARENA_ARRAY(&ctx->scratch, bool, pass->option_count);
  for (const cJSON *value = options->child; value; value = value->next) {
    const PassOption *option = pass_option_named(ctx, pass, str(value->string));
    if (given[option - pass->options])
      refuse(ctx, index, option->name, "is given twice");
    given[option - pass->options] = true;
    pass_option_clear(option, step->options);
    if (option->kind != OPTION_LIST) {
      pass_option_set(ctx, pass, option, step->options,
                      value_text(ctx, index, option->name, value));
      continue;
    }
    if (!cJSON_IsArray(value))
      refuse(ctx, index, option->name, "must be an array");
    for (const cJSON *item = value->child; item; item = item->next) {
      guard_poll(&ctx->guard);
      pass_option_set(ctx, pass, option, step->options, value_text(ctx, index, option->name, item));
    }
  }
}

static void read_entry(Context *ctx, Pipeline *pipeline, size_t index, const cJSON *entry) {
  if (!cJSON_IsObject(entry))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "pipeline[%zu]: expected an object", index);
  const cJSON *name = cJSON_GetObjectItemCaseSensitive(entry, "pass");
  const cJSON *options = cJSON_GetObjectItemCaseSensitive(entry, "options");
  for (const cJSON *member = entry->child; member; member = member->next)
    if (member != name && member != options)
      refuse(ctx, index, member->string, "is unexpected: give 'pass' and 'options', once each");
  if (!name || !cJSON_IsString(name))
    refuse(ctx, index, "pass", "must be a string");
  if (options && !cJSON_IsObject(options))
    refuse(ctx, index, "options", "must be an object");
  PipelineStep *step = pipeline_add(ctx, pipeline, NULL, str(name->valuestring));
  if (options)
    read_options(ctx, index, step, options);
}

void pipeline_from_json(Context *ctx, Pipeline *pipeline, const cJSON *list) {
  if (!cJSON_IsArray(list))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "a pipeline is a string or an array of passes");
  size_t index = 0;
  for (const cJSON *entry = list->child; entry; entry = entry->next) {
    guard_poll(&ctx->guard);
    read_entry(ctx, pipeline, index++, entry);
  }
}
