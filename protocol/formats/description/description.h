// Dialect descriptions: custom types, ops and policies as JSON. docs/dialects.md is their manual.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_DESCRIPTION_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_DESCRIPTION_H

#include "core/ir/context.h"

struct cJSON;

// Borrowed, and must outlive the context.
typedef struct DescriptionSource {
  Str name; // For diagnostics.
  Str text;
  const struct cJSON *json; // One that is already parsed, in place of `text`.
} DescriptionSource;

// Adds the dialects, type pairs and hooks to a context in which no type or op has been made yet.
// A fault stops the job, with the source's name and the JSON path.
void descriptions_load(Context *ctx, const DescriptionSource *sources, size_t count);

#endif
