#include "core/support/writer.h"

#include <assert.h>

static void reserve(Writer *out, size_t capacity) {
  char *data = arena_alloc_raw(out->arena, capacity);
  bulk_copy(out->arena->guard, data, out->data, out->length);
  out->data = data;
  out->capacity = capacity;
}

// No part of a long text goes through the buffer, so a sink can send all of it from where it lies.
static void stream_in_place(Writer *out, Str text) {
  writer_flush(out);
  while (text.length) {
    size_t taken = text.length < out->capacity ? text.length : out->capacity;
    out->sink(out->sink_data, (Str){text.data, taken});
    text = str_drop(text, taken);
    guard_poll(out->arena->guard);
  }
}

static void stream(Writer *out, Str text) {
  if (out->capacity == 0)
    reserve(out, WRITER_PIECE_BYTES);
  size_t room = out->capacity - out->length;
  if (text.length >= out->capacity) {
    stream_in_place(out, text);
    return;
  }
  if (text.length >= room) {
    memcpy(out->data + out->length, text.data, room);
    out->length = out->capacity;
    writer_flush(out);
    text = str_drop(text, room);
    guard_poll(out->arena->guard);
  }
  write_str(out, text);
}

void write_overflow(Writer *out, Str text) {
  if (out->sink) {
    stream(out, text);
    return;
  }
  reserve(out, out->length * 2 + text.length + 64);
  bulk_copy(out->arena->guard, out->data + out->length, text.data, text.length);
  out->length += text.length;
}

void write_uint(Writer *out, uint64_t value) {
  char spare[20];
  size_t count = 1;
  for (uint64_t power = 10; count < sizeof spare && value >= power; power *= 10)
    count++;
  // In place if they fit: copying bytes that were just stored one by one stalls the processor.
  bool fits = count < out->capacity - out->length;
  char *digits = fits ? out->data + out->length : spare;
  for (size_t i = count; i-- > 0; value /= 10)
    digits[i] = (char)('0' + value % 10);
  if (fits)
    out->length += count;
  else
    write_overflow(out, (Str){spare, count});
}

void write_int(Writer *out, int64_t value) {
  if (value < 0)
    write_char(out, '-');
  write_uint(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void writer_flush(Writer *out) {
  assert(out->sink);
  Str piece = {out->data, out->length};
  out->length = 0;
  if (piece.length)
    out->sink(out->sink_data, piece);
}

Str writer_result(Writer *out) {
  assert(!out->sink);
  if (!out->data)
    return str("");
  out->data[out->length] = '\0';
  return (Str){out->data, out->length};
}
