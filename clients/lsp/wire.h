// LSP's base protocol on standard input and output: framed JSON-RPC messages. Main thread only.
#ifndef BUFD_CLIENTS_LSP_WIRE_H
#define BUFD_CLIENTS_LSP_WIRE_H

#include "protocol/formats/json.h"
#include "protocol/formats/json_put.h"

enum { MOST_MESSAGE_BYTES = 256 << 20, MOST_HEADER_BYTES = 4096 };

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

typedef enum RpcError {
  RPC_PARSE_ERROR = -32700,
  RPC_INVALID_REQUEST = -32600,
  RPC_METHOD_NOT_FOUND = -32601,
  RPC_INVALID_PARAMS = -32602,
  RPC_NOT_INITIALIZED = -32002,
  RPC_CANCELLED = -32800,
  RPC_CONTENT_MODIFIED = -32801,
  RPC_FAILED = -32803,
} RpcError;

// Starts as zero.
typedef struct Inbox {
  char *data;
  size_t start, end, capacity;
} Inbox;

// Reads once. False at the end of the input.
bool inbox_fill(Inbox *inbox);

// Sets `body` to the next whole message, valid until the next fill, or to NULL if there is none.
// Gives NULL, or why no more of the stream can be read.
const char *inbox_take(Inbox *inbox, Str *body);
void inbox_release(Inbox *inbox);

Writer message_begin(Arena *arena, const char *method); // Up to the inside of "params".
void message_send(Writer *message);
void send_request(Writer *message, uint64_t id); // In place of message_send.
void send_bare_request(Arena *arena, const char *method, uint64_t id);

// Here `id` is JSON text.
void send_result(Arena *arena, const char *id, Str json);
void send_error(Arena *arena, const char *id, RpcError code, const char *message);

#endif
