#include "clients/lsp/wire.h"

#include "core/support/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10, ESCAPE_BYTES = 6 };

bool inbox_fill(Inbox *inbox) {
  if (inbox->start) {
    memmove(inbox->data, inbox->data + inbox->start, inbox->end - inbox->start);
    inbox->end -= inbox->start;
    inbox->start = 0;
  }
  if (inbox->capacity - inbox->end < READ_BYTES) {
    size_t capacity = 2 * inbox->capacity + READ_BYTES;
    char *data = realloc(inbox->data, capacity);
    if (!data)
      return false;
    inbox->data = data;
    inbox->capacity = capacity;
  }
  ssize_t count = read(STDIN_FILENO, inbox->data + inbox->end, inbox->capacity - inbox->end);
  inbox->end += count > 0 ? (size_t)count : 0;
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

static const char *read_length(Str header, size_t *length) {
  const Str wanted = str("Content-Length");
  while (header.length) {
    Str value = str_split(&header, '\n'), name = str_split(&value, ':');
    if (name.length != wanted.length || strncasecmp(name.data, wanted.data, name.length) != 0)
      continue;
    value = str_trim(value);
    char *end = NULL;
    *length = strtoull(value.data, &end, 10); // The header's blank line stops it.
    if (!value.length || value.data[0] == '-' || end != value.data + value.length)
      return "Content-Length is not a number";
    return *length > MOST_MESSAGE_BYTES ? "a message may have at most 256 MiB" : NULL;
  }
  return "a message has no Content-Length";
}

static void bytes_put(char *at, const char *text) {
  while (*text)
    *at++ = *text++;
}

// The code unit of a \u escape, or -1 if `text` starts with none.
static int32_t escaped_unit(const char *text, const char *end) {
  if (end - text < ESCAPE_BYTES || text[0] != '\\' || text[1] != 'u')
    return -1;
  int32_t unit = 0;
  for (int i = 2; i < ESCAPE_BYTES; i++) {
    if (!isxdigit((unsigned char)text[i]))
      return -1;
    unit = 16 * unit + (int32_t)hex_digit_value(text[i]);
  }
  return unit;
}

// An editor's text may hold a NUL or half a surrogate pair, for which cJSON would refuse the whole
// edit. Each becomes a character of the same width, in UTF-8 and in UTF-16, so that no position
// moves. To MLIR, a NUL is a space.
static void replace_unreadable(char *at, const char *end) {
  for (; at < end; at++) {
    if (*at == '\0') {
      *at = ' ';
    } else if (*at == '\xED' && end - at >= 3 && (at[1] & 0xE0) == 0xA0 && (at[2] & 0xC0) == 0x80) {
      bytes_put(at, REPLACEMENT_CHARACTER);
    } else if (*at == '\\') {
      int32_t unit = escaped_unit(at, end);
      if ((unit & ~0x3FF) == 0xD800 && (escaped_unit(at + ESCAPE_BYTES, end) & ~0x3FF) == 0xDC00)
        at += ESCAPE_BYTES;
      else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
        bytes_put(at, unit ? "\\ufffd" : "\\u0020");
      at += at + 1 < end;
    }
  }
}

const char *inbox_take(Inbox *inbox, Str *body) {
  *body = (Str){0};
  size_t available = inbox->end - inbox->start, length = 0;
  if (!available)
    return NULL;
  char *header = inbox->data + inbox->start;
  bool is_long = available >= MOST_HEADER_BYTES;
  const char *blank = memmem(header, is_long ? MOST_HEADER_BYTES : available, "\r\n\r\n", 4);
  if (!blank)
    return is_long ? "a message's header may have at most 4096 bytes" : NULL;
  size_t header_length = (size_t)(blank - header) + 4;
  const char *fault = read_length((Str){header, header_length}, &length);
  if (!fault && available - header_length >= length) {
    replace_unreadable(header + header_length, header + header_length + length);
    *body = (Str){header + header_length, length};
    inbox->start += header_length + length;
  }
  return fault;
}

void inbox_release(Inbox *inbox) {
  free(inbox->data);
}

// If the editor has gone, its end of the input closes too, and that ends the server.
static void send_object(Writer *message) {
  write_char(message, '}');
  printf("Content-Length: %zu\r\n\r\n", message->length);
  fwrite(message->data, 1, message->length, stdout);
  fflush(stdout);
}

static Writer envelope(Arena *arena) {
  Writer message = {.arena = arena};
  write_text(&message, "{\"jsonrpc\":\"2.0\"");
  return message;
}

Writer message_begin(Arena *arena, const char *method) {
  Writer message = envelope(arena);
  json_put_string(&message, "method", str(method));
  json_put(&message, "params", "{");
  return message;
}

void message_send(Writer *message) {
  write_char(message, '}');
  send_object(message);
}

void send_request(Writer *message, uint64_t id) {
  write_char(message, '}');
  json_put_count(message, "id", id);
  send_object(message);
}

void send_bare_request(Arena *arena, const char *method, uint64_t id) {
  Writer message = envelope(arena);
  json_put_string(&message, "method", str(method));
  json_put_count(&message, "id", id);
  send_object(&message);
}

void send_result(Arena *arena, const char *id, Str json) {
  Writer message = envelope(arena);
  json_put(&message, "id", id);
  json_put(&message, "result", "");
  write_str(&message, json);
  send_object(&message);
}

void send_error(Arena *arena, const char *id, RpcError code, const char *text) {
  Writer message = envelope(arena);
  json_put(&message, "id", id);
  json_put(&message, "error", "{\"code\":");
  write_int(&message, code);
  json_put_string(&message, "message", str(text));
  message_send(&message);
}
