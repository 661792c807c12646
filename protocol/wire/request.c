#include "protocol/wire/request.h"

#include "protocol/formats/json.h"

#include <math.h>

enum { ID_BYTES = 256 };

// Above this, two integers can be read as the same double.
#define LARGEST_EXACT_INTEGER 9007199254740991.0

#define ID_RULE "an integer of at most 53 bits or a string of at most 256 bytes"

// A member that an object may have. Null counts as absent.
typedef struct Member {
  const char *name;
  int types; // A mask of cJSON's types.
  const char *expected;
  const cJSON *value;
} Member;

enum { ANY_TYPE = 0xFF };

// An unknown member is refused: to ignore it might give other output than was asked for.
static bool read_members(const cJSON *object, const char *where, Member *members, size_t count,
                         RpcError *error) {
  const cJSON *value = NULL;
  cJSON_ArrayForEach(value, object) {
    size_t at = 0;
    while (at < count && strcmp(members[at].name, value->string) != 0)
      at++;
    if (at == count) {
      Nearest nearest = {.word = {value->string, strnlen(value->string, 64)}};
      for (size_t i = 0; i < count; i++)
        nearest_offer(&nearest, members[i].name);
      if (!nearest.best)
        return rpc_fail(error, RPC_INVALID_PARAMS, "unknown member '%.64s' in %s", value->string,
                        where);
      return rpc_fail(error, RPC_INVALID_PARAMS,
                      "unknown member '%.64s' in %s; the nearest is '%s'", value->string, where,
                      nearest.best);
    }
    if (cJSON_IsNull(value))
      continue;
    if (members[at].value)
      return rpc_fail(error, RPC_INVALID_PARAMS, "'%s' is given twice in %s", value->string, where);
    if (!(value->type & members[at].types))
      return rpc_fail(error, RPC_INVALID_PARAMS, "'%s' in %s must be %s", value->string, where,
                      members[at].expected);
    members[at].value = value;
  }
  return true;
}

static bool is_integer(const cJSON *value) {
  return value && cJSON_IsNumber(value) && fabs(value->valuedouble) <= LARGEST_EXACT_INTEGER &&
         value->valuedouble == floor(value->valuedouble);
}

// Empty if the value is no id.
static Str id_text(Arena *arena, const cJSON *value) {
  Writer out = {.arena = arena};
  if (is_integer(value))
    write_int(&out, (int64_t)value->valuedouble);
  else if (value && cJSON_IsString(value) && strlen(value->valuestring) <= ID_BYTES)
    json_write_string(&out, str(value->valuestring));
  return writer_result(&out);
}

static void read_framing(const cJSON *message, Request *request) {
  const cJSON *attached = json_member_at(message, "params.attached");
  if (!attached || cJSON_IsNull(attached))
    return;
  const cJSON *bytes = json_member_at(attached, "bytes");
  if (is_integer(bytes) && bytes->valuedouble >= 0)
    request->attached_bytes = (size_t)bytes->valuedouble;
  else
    request->unframed = true;
}

// The position of a string among `choices`, which may have gaps, or -1.
static int choice_of(const cJSON *value, const char *const *choices, size_t count) {
  for (size_t i = 0; value && i < count; i++)
    if (choices[i] && strcmp(choices[i], value->valuestring) == 0)
      return (int)i;
  return -1;
}

static bool read_scheduling(const cJSON *params, Scheduling *scheduling, RpcError *error) {
  static const char *const priorities[] = {
      [PRIORITY_BATCH] = "batch", [PRIORITY_INTERACTIVE] = "interactive"};
  const cJSON *priority = json_member_at(params, "priority"),
              *deadline = json_member_at(params, "deadline_ms");
  scheduling->isolate = cJSON_IsTrue(json_member_at(params, "isolate"));
  if (cJSON_IsString(priority)) {
    int choice = choice_of(priority, priorities, COUNT_OF(priorities));
    if (choice < 0)
      return rpc_fail(error, RPC_INVALID_PARAMS, "'priority' must be \"batch\" or \"interactive\"");
    scheduling->priority = (Priority)choice;
  }
  if (cJSON_IsNumber(deadline)) {
    if (!is_integer(deadline) || deadline->valuedouble < 1)
      return rpc_fail(error, RPC_INVALID_PARAMS, "'deadline_ms' must be a whole number above 0");
    scheduling->deadline_ms = (uint64_t)deadline->valuedouble;
  }
  return true;
}

bool request_read(Arena *arena, Str line, Request *request, RpcError *error) {
  *request = (Request){0};
  JsonError fault;
  const cJSON *message = json_parse_strictly(arena, line, &fault);
  if (!message)
    return rpc_fail(
        error, RPC_PARSE_ERROR,
        "cannot read the line as JSON, at byte %zu: %s; a request is one line, as jq -c prints it",
        fault.offset, fault.reason);
  if (!cJSON_IsObject(message))
    return rpc_fail(error, RPC_INVALID_REQUEST, "a request is one JSON object on one line");
  request->id = id_text(arena, json_member_at(message, "id"));
  read_framing(message, request);
  if (request->unframed)
    return rpc_fail(error, RPC_INVALID_PARAMS,
                    "'attached' needs 'bytes', a whole number that is not negative; the next "
                    "request cannot be found without it, so no more is read");

  enum { JSONRPC, ID, METHOD, PARAMS };
  Member members[] = {[JSONRPC] = {"jsonrpc", cJSON_String, "\"2.0\""},
                      [ID] = {"id", ANY_TYPE},
                      [METHOD] = {"method", cJSON_String, "a string"},
                      [PARAMS] = {"params", cJSON_Object | cJSON_Array, "an object"}};
  if (!read_members(message, "the request", members, COUNT_OF(members), error)) {
    error->code = RPC_INVALID_REQUEST;
    return false;
  }
  if (!members[JSONRPC].value || strcmp(members[JSONRPC].value->valuestring, "2.0") != 0)
    return rpc_fail(error, RPC_INVALID_REQUEST, "a request needs \"jsonrpc\":\"2.0\"");
  if (json_member_at(message, "id") && !request->id.length)
    return rpc_fail(error, RPC_INVALID_REQUEST, "an id must be " ID_RULE);
  if (!members[METHOD].value)
    return rpc_fail(error, RPC_INVALID_REQUEST, "a request needs a 'method'");
  request->method = str(members[METHOD].value->valuestring);
  request->has_positional_params = cJSON_IsArray(members[PARAMS].value);
  request->params = request->has_positional_params ? NULL : members[PARAMS].value;
  read_scheduling(request->params, &request->scheduling, &(RpcError){0});
  request->wants_progress = !cJSON_IsFalse(json_member_at(request->params, "progress"));
  return true;
}

static Member member_for(const Flag *flag) {
  if (flag->kind == FLAG_BOUND)
    return (Member){flag->name, cJSON_Number, FIGURE_RULE};
  if (flag->kind == FLAG_TEXT)
    return (Member){flag->name, cJSON_String, "a string"};
  if (flag->kind == FLAG_LIST)
    return (Member){flag->name, cJSON_Array, "a list of strings"};
  if (flag->kind == FLAG_MODE)
    return (Member){flag->name, cJSON_True | cJSON_False | cJSON_String,
                    "true or false, or a string that its flag takes"};
  return (Member){flag->name, cJSON_True | cJSON_False, "true or false"};
}

// `value` has one of the types that member_for allows. Tells whether it is fit for the flag.
static bool read_option(Arena *arena, const Flag *flag, const cJSON *value, void *field) {
  const char *text = cJSON_GetStringValue(value);
  const cJSON *item = NULL;
  switch (flag->kind) {
  case FLAG_BOUND:
    if (!is_integer(value) || value->valuedouble < 0 || value->valuedouble > (double)LARGEST_FIGURE)
      return false;
    *(Bound *)field = (Bound){true, (uint64_t)value->valuedouble};
    return true;
  case FLAG_TEXT:
    *(const char **)field = text;
    return true;
  case FLAG_MODE:
    *(const char **)field = cJSON_IsTrue(value) ? flag->preset : text;
    return !text || (text[0] && flag_choice(flag, str(text)) >= 0);
  case FLAG_LIST:
    cJSON_ArrayForEach(item, value) {
      if (!cJSON_IsString(item))
        return false;
      VEC_PUSH(arena, (TextVec *)field, item->valuestring);
    }
    return true;
  default:
    *(bool *)field = cJSON_IsTrue(value);
    return true;
  }
}

static bool read_options(Arena *arena, const cJSON *object, JobOptions *options, RpcError *error) {
  VEC(Member) members = {0};
  for (const Flag *flag = job_flags; flag->name; flag++)
    VEC_PUSH(arena, &members, member_for(flag));
  if (!read_members(object, "'options'", members.items, members.count, error))
    return false;
  for (size_t i = 0; i < members.count; i++) {
    const Flag *flag = &job_flags[i];
    const Member *member = &members.items[i];
    if (member->value && !read_option(arena, flag, member->value, flag_field(flag, options)))
      return rpc_fail(error, RPC_INVALID_PARAMS, "'%s' in 'options' must be %s", flag->name,
                      member->expected);
  }
  return true;
}

static bool read_attached(const cJSON *object, InputForm *form, RpcError *error) {
  static const char *const forms[] = {[INPUT_MLIR] = "mlir", [INPUT_JSON] = "json"};
  Member members[] = {{"form", cJSON_String, "a string"}, {"bytes", cJSON_Number, "a number"}};
  if (!read_members(object, "'attached'", members, COUNT_OF(members), error))
    return false;
  int choice = choice_of(members[0].value, forms, COUNT_OF(forms));
  if (choice < 0)
    return rpc_fail(error, RPC_INVALID_PARAMS, "'form' in 'attached' must be \"mlir\" or \"json\"");
  *form = (InputForm)choice;
  return true;
}

static bool read_emit(const cJSON *value, EmitForm *emit, RpcError *error) {
  static const char *const forms[] = {
      [EMIT_MLIR] = "mlir", [EMIT_GENERIC] = "generic", [EMIT_JSON] = "json"};
  int choice = value ? choice_of(value, forms, COUNT_OF(forms)) : EMIT_AS_INPUT;
  if (choice < 0)
    return rpc_fail(error, RPC_INVALID_PARAMS, "'emit' must be \"mlir\", \"generic\" or \"json\"");
  *emit = (EmitForm)choice;
  return true;
}

static Str string_or(const cJSON *value, const char *fallback) {
  return str(value && cJSON_IsString(value) ? value->valuestring : fallback);
}

// Each is a description, or the name and the text of a file that holds one.
static bool read_dialects(Arena *arena, const cJSON *list, JobRequest *job, RpcError *error) {
  VEC(DescriptionSource) sources = {0};
  const cJSON *item = NULL;
  cJSON_ArrayForEach(item, list) {
    DescriptionSource source = {str_format(arena, "<dialects[%u]>", sources.count), .json = item};
    if (json_member_at(item, "source")) {
      Member members[] = {{"name", cJSON_String, "a string"}, {"source", cJSON_String, "a string"}};
      if (!read_members(item, "an item of 'dialects'", members, COUNT_OF(members), error))
        return false;
      source = (DescriptionSource){string_or(members[0].value, source.name.data),
                                   string_or(members[1].value, "")};
    }
    VEC_PUSH(arena, &sources, source);
  }
  job->dialects = sources.items;
  job->dialect_count = sources.count;
  return true;
}

bool request_read_compile(Arena *arena, const Request *request, JobRequest *job, bool *attached,
                          RpcError *error) {
  enum {
    MODULE,
    SOURCE,
    ATTACHED,
    NAME,
    PIPELINE,
    EMIT,
    OPTIONS,
    DIALECTS,
    PRIORITY,
    DEADLINE,
    ISOLATE,
    PROGRESS
  };
  Member members[] = {
      [MODULE] = {"module", cJSON_Object, "an object; MLIR text goes in 'source'"},
      [SOURCE] = {"source", cJSON_String, "a string; a JSON module goes in 'module'"},
      [ATTACHED] = {"attached", cJSON_Object, "an object"},
      [NAME] = {"name", cJSON_String, "a string"},
      [PIPELINE] = {"pipeline", cJSON_String | cJSON_Array, "a string or a list"},
      [EMIT] = {"emit", cJSON_String, "a string"},
      [OPTIONS] = {"options", cJSON_Object, "an object"},
      [DIALECTS] = {"dialects", cJSON_Array, "a list"},
      [PRIORITY] = {"priority", cJSON_String, "a string"},
      [DEADLINE] = {"deadline_ms", cJSON_Number, "a number"},
      [ISOLATE] = {"isolate", cJSON_True | cJSON_False, "true or false"},
      [PROGRESS] = {"progress", cJSON_True | cJSON_False, "true or false"}};
  if (!read_members(request->params, "'params'", members, COUNT_OF(members), error))
    return false;
  if (!!members[MODULE].value + !!members[SOURCE].value + !!members[ATTACHED].value != 1)
    return rpc_fail(error, RPC_INVALID_PARAMS,
                    "compile takes exactly one of 'module', 'source' and 'attached'");

  const cJSON *pipeline = members[PIPELINE].value;
  *job = (JobRequest){.name = string_or(members[NAME].value, "<input>"),
                      .form = members[MODULE].value ? INPUT_JSON : INPUT_MLIR,
                      .input = string_or(members[SOURCE].value, ""),
                      .module = members[MODULE].value,
                      .pipeline = string_or(pipeline, ""),
                      .pass_list = cJSON_IsArray(pipeline) ? pipeline : NULL};
  *attached = members[ATTACHED].value != NULL;
  return (!*attached || read_attached(members[ATTACHED].value, &job->form, error)) &&
         read_scheduling(request->params, &(Scheduling){0}, error) &&
         read_emit(members[EMIT].value, &job->emit, error) &&
         read_dialects(arena, members[DIALECTS].value, job, error) &&
         read_options(arena, members[OPTIONS].value, &job->options, error);
}

bool request_read_cancel(Arena *arena, const Request *request, Str *id, RpcError *error) {
  Member target = {"id", ANY_TYPE};
  if (!read_members(request->params, "'params'", &target, 1, error))
    return false;
  *id = id_text(arena, target.value);
  return id->length || rpc_fail(error, RPC_INVALID_PARAMS, "cancel needs 'id', " ID_RULE);
}

bool request_read_no_params(const Request *request, RpcError *error) {
  return read_members(request->params, "'params'", NULL, 0, error);
}
