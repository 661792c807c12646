// Whole modules as JSON, in and out. docs/json-module.md defines the format.
#ifndef BUFD_PROTOCOL_FORMATS_MODULE_JSON_H
#define BUFD_PROTOCOL_FORMATS_MODULE_JSON_H

#include "core/ir/module.h"
#include "protocol/formats/json.h"

// The format version that is written, and the newest that is read.
enum { MODULE_JSON_VERSION = 1 };

// In a string, this character and two hexadecimal digits stand for a byte that JSON cannot hold.
enum { MODULE_JSON_BYTE_MARK = 0x1A };

// `document` must outlive the context. The result has not been verified. Sets Context.json_path,
// so that this and every later stage name their faults by JSON path.
Module *module_from_json(Context *ctx, const cJSON *document);

// One JSON document and a line break. The IR must be valid. The writer is not flushed, and must
// not be on the scratch arena.
void module_to_json(Context *ctx, Writer *out, const Module *module);

#endif
