// Writing the members of JSON objects, with the commas between them. The writer must have no sink,
// and must hold at least the bracket that opens the object or array.
#ifndef BUFD_PROTOCOL_FORMATS_JSON_PUT_H
#define BUFD_PROTOCOL_FORMATS_JSON_PUT_H

#include "core/support/diagnostic.h"
#include "core/support/writer.h"

// Starts an item of the array or object that is open.
void json_item(Writer *out);

// Starts an item of the array that is open, and opens it as an object.
void json_object_item(Writer *out);

// `json` is the value's text, or its start.
void json_put(Writer *out, const char *name, const char *json);
void json_put_string(Writer *out, const char *name, Str value);
void json_put_count(Writer *out, const char *name, uint64_t value);
void json_put_bool(Writer *out, const char *name, bool value);

// Those of "file", "line", "column" and "json_path" that are known.
void json_put_place(Writer *out, const Place *place);
// The member "buffer".
void json_put_buffer(Writer *out, const BufferFacts *facts);

#endif
