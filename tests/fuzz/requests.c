// The bytes of a connection, taken as a daemon takes them: lines, attachments, requests and jobs.
#include "protocol/formats/json.h"
#include "protocol/wire/frame.h"
#include "protocol/wire/request.h"
#include "tests/fuzz/attempt.h"
#include "tests/fuzz/targets.h"

// Small inputs cannot hold a long line, so this byte stands for many copies of the next one.
enum { STRETCH = '\1', MOST_STRETCHES = 3, LINE_LIMIT = 2 * SHORT_LINE_BYTES };

static Str stretch(Arena *arena, Str input) {
  Writer out = {.arena = arena};
  unsigned stretches = 0;
  for (size_t i = 0; i < input.length; i++) {
    if (input.data[i] != STRETCH || i + 1 == input.length || stretches++ >= MOST_STRETCHES) {
      write_char(&out, input.data[i]);
      continue;
    }
    size_t count = SHORT_LINE_BYTES - 64;
    write_str(&out, (Str){memset(arena_alloc_raw(arena, count), input.data[i + 1], count), count});
  }
  return writer_result(&out);
}

static void answer(Arena *arena, const Request *request, Str attachment) {
  RpcError error = {0};
  Attempt attempt = {arena};
  bool attached = false;
  if (str_is(request->method, "cancel")) {
    request_read_cancel(arena, request, &(Str){0}, &error);
  } else if (!str_is(request->method, "compile")) {
    request_read_no_params(request, &error);
  } else if (request_read_compile(arena, request, &attempt.request, &attached, &error)) {
    if (attached)
      attempt.request.input = attachment;
    attempt.request.options.verify_each = true;
    attempt_run(&attempt);
  }
}

// Returns how many bytes follow the line.
static size_t take_line(Arena *arena, const Line *line, Str rest) {
  Request head, whole;
  RpcError error = {0};
  if (line_is_blank(line))
    return 0;
  bool head_is_valid = request_read(arena, line_head(line, arena), &head, &error);
  size_t attached = head.attached_bytes < rest.length ? head.attached_bytes : rest.length;
  if (!head_is_valid) {
    Writer response = {.arena = arena};
    response_write_error(&response, head.id, &error);
    Str text = writer_result(&response);
    if (!json_parse(arena, text, &(JsonError){0}) ||
        strchr(text.data, '\n') != &text.data[text.length - 1])
      fault("a response is not one line of JSON: %s", text.data);
    return attached;
  }
  if (line->dropped || !request_read(arena, (Str){line->data, line->length}, &whole, &error))
    return attached;
  if (!str_equal(head.id, whole.id) || head.attached_bytes != whole.attached_bytes)
    fault("a line and its outline differ in their id or attachment");
  answer(arena, &whole, (Str){arena_copy(arena, rest.data, attached), attached});
  return attached;
}

void fuzz_requests(Arena *arena, Str input, unsigned variant) {
  size_t piece_bytes = (size_t)7 << (2 * variant);
  for (Str rest = stretch(arena, input); rest.length;) {
    Line line = {0};
    for (Str text = str_split(&rest, '\n'); text.length;) {
      Str piece = {text.data, text.length < piece_bytes ? text.length : piece_bytes};
      line_append(&line, piece, LINE_LIMIT);
      text = str_drop(text, piece.length);
    }
    size_t attached = take_line(arena, &line, rest);
    rest = attached ? str_drop(rest, attached) : rest;
    line_clear(&line);
  }
}
