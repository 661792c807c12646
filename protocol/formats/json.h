// cJSON on a job's arena. Trees are never deleted: they go when the arena does.
#ifndef BUFD_PROTOCOL_FORMATS_JSON_H
#define BUFD_PROTOCOL_FORMATS_JSON_H

#include "core/support/writer.h"

#include <cjson/cJSON.h>

// Routes cJSON's allocations, for the whole process, to the arena of the json_parse call that is
// running on the thread. A program calls it once before it starts threads; a library never does.
// Without it, json_parse lets cJSON allocate as the process has set it to, and copies the tree.
void json_install_hooks(void);

typedef struct JsonError {
  const char *reason;
  size_t offset;
} JsonError;

// NULL, with `error` set, for text that is not one JSON value or that cJSON would cut short.
// Running out of budget stops the job.
const cJSON *json_parse(Arena *arena, Str text, JsonError *error);
// Also refuses numbers such as 01 and 1., as JSON-RPC must. Modules and descriptions of version 1
// may hold those.
const cJSON *json_parse_strictly(Arena *arena, Str text, JsonError *error);

// Follows a path of members, such as "textDocument.uri". NULL if any is missing.
const cJSON *json_member_at(const cJSON *object, const char *path);
static inline const char *json_text_at(const cJSON *object, const char *path) {
  return cJSON_GetStringValue(json_member_at(object, path));
}

// A quoted JSON string. Bytes that are not UTF-8 become U+FFFD.
void json_write_string(Writer *out, Str text);

#endif
