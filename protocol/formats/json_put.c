#include "protocol/formats/json_put.h"

#include "protocol/formats/json.h"

void json_item(Writer *out) {
  char last = out->data[out->length - 1];
  if (last != '{' && last != '[')
    write_char(out, ',');
}

void json_object_item(Writer *out) {
  json_item(out);
  write_char(out, '{');
}

void json_put(Writer *out, const char *name, const char *json) {
  json_item(out);
  write_char(out, '"');
  write_text(out, name);
  write_text(out, "\":");
  write_text(out, json);
}

void json_put_string(Writer *out, const char *name, Str value) {
  json_put(out, name, "");
  json_write_string(out, value);
}

void json_put_count(Writer *out, const char *name, uint64_t value) {
  json_put(out, name, "");
  write_uint(out, value);
}

void json_put_bool(Writer *out, const char *name, bool value) {
  json_put(out, name, value ? "true" : "false");
}

void json_put_place(Writer *out, const Place *place) {
  if (place->file.length)
    json_put_string(out, "file", place->file);
  if (place->line)
    json_put_count(out, "line", place->line);
  if (place->column)
    json_put_count(out, "column", place->column);
  if (place->json_path.length)
    json_put_string(out, "json_path", place->json_path);
}

void json_put_buffer(Writer *out, const BufferFacts *facts) {
  json_put(out, "buffer", "{");
  json_put_string(out, "type", facts->type);
  if (facts->function.length)
    json_put_string(out, "function", facts->function);
  if (facts->bytes >= 0)
    json_put_count(out, "bytes", (uint64_t)facts->bytes);
  if (facts->cause) {
    json_put_string(out, "cause", str(facts->cause));
    json_put_bool(out, "in_loop", facts->in_loop);
  } else {
    json_put_count(out, facts->is_argument ? "argument" : "result", facts->index);
  }
  write_char(out, '}');
}
