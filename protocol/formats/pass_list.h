// A pipeline as JSON: [{"pass": NAME, "options": {NAME: VALUE}}]. A value is a boolean, a whole
// number, a string, or an array of those for a list.
#ifndef BUFD_PROTOCOL_FORMATS_PASS_LIST_H
#define BUFD_PROTOCOL_FORMATS_PASS_LIST_H

#include "core/passes/pipeline.h"
#include "protocol/formats/json.h"

// Appends the passes, or stops the job with an error. `list` must outlive the pipeline.
void pipeline_from_json(Context *ctx, Pipeline *pipeline, const cJSON *list);

#endif
