// Text output: either gathered on an arena, or handed to a sink piece by piece.
#ifndef BUFD_CORE_SUPPORT_WRITER_H
#define BUFD_CORE_SUPPORT_WRITER_H

#include "core/support/arena.h"
#include "core/support/str.h"

#include <stdint.h>

// Gets at most WRITER_PIECE_BYTES, cut anywhere and valid only during the call. It may stop the
// job.
typedef void WriterSink(void *data, Str piece);

enum { WRITER_PIECE_BYTES = 64 * 1024 };

// Initialise with `arena`, and with `sink` and `sink_data` to stream; the rest starts as zero.
typedef struct Writer {
  Arena *arena;
  WriterSink *sink;
  void *sink_data;
  char *data;
  size_t length, capacity;
} Writer;

void write_overflow(Writer *out, Str text);

static inline void write_str(Writer *out, Str text) {
  if (text.length >= out->capacity - out->length) {
    write_overflow(out, text);
  } else if (text.length) {
    memcpy(out->data + out->length, text.data, text.length);
    out->length += text.length;
  }
}
static inline void write_text(Writer *out, const char *text) {
  write_str(out, str(text));
}
static inline void write_char(Writer *out, char c) {
  write_str(out, (Str){&c, 1});
}
void write_int(Writer *out, int64_t value);
void write_uint(Writer *out, uint64_t value);

// Hands what is left to the sink.
void writer_flush(Writer *out);

// All that a writer without a sink has gathered, ending in NUL.
Str writer_result(Writer *out);

#endif
