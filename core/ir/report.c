#include "core/ir/report.h"

// Aliases can share one location many times over, so the search is bounded.
static const Attr *first_file_position(const Attr *location, unsigned *steps_left) {
  if (location->kind == ATTR_LOC_FILE)
    return location;
  for (uint32_t i = 0; i < location->count && *steps_left; i++) {
    --*steps_left;
    const Attr *found = first_file_position(location->items[i], steps_left);
    if (found)
      return found;
  }
  return NULL;
}

bool loc_plain_place(const Context *ctx, Loc loc, Place *place) {
  if (loc.attr) {
    if (loc.attr->kind != ATTR_LOC_FILE || loc.attr->count != 2)
      return false;
    *place = (Place){loc.attr->text, (uint32_t)loc.attr->ints[0], (uint32_t)loc.attr->ints[1]};
    return true;
  }
  if (!ctx->json_path) {
    *place = (Place){ctx->input_name, loc.line, loc.column};
    return loc.line != 0;
  }
  if (loc.column == 0 || loc.column > ctx->origins.count)
    return false;
  LineAndColumn origin = ctx->origins.items[loc.column - 1];
  *place = (Place){ctx->origin_file, origin.line, origin.column};
  return true;
}

Place loc_place(Context *ctx, Loc loc) {
  Place place = {0};
  if (ctx->json_path && loc.column)
    loc.attr = loc_as_attr(ctx, loc, false);
  unsigned steps_left = 1024;
  bool is_redirected = loc.attr && !ctx->places_in_input;
  const Attr *position = is_redirected ? first_file_position(loc.attr, &steps_left) : NULL;
  if (position) {
    place = (Place){position->text, (uint32_t)position->ints[0], (uint32_t)position->ints[1]};
  } else if (ctx->json_path) {
    place.file = ctx->input_name;
  } else if (loc.line) {
    place = (Place){.file = ctx->input_name, .line = loc.line, .column = loc.column};
  }
  if (ctx->json_path && loc.line)
    place.json_path = str_copy(&ctx->arena, ctx->json_path(ctx, loc.line));
  return place;
}

Diagnostic *report_new(Context *ctx, Severity severity, DiagnosticCode code, Loc loc,
                       const char *format, ...) {
  FORMAT_ARGUMENTS(message, &ctx->arena, format);
  Diagnostic *diagnostic = ARENA_NEW(&ctx->arena, Diagnostic);
  *diagnostic = (Diagnostic){severity, code, loc_place(ctx, loc), message};
  return diagnostic;
}

void report_note(Context *ctx, Diagnostic *diagnostic, Loc loc, const char *format, ...) {
  FORMAT_ARGUMENTS(message, &ctx->arena, format);
  VEC_PUSH(&ctx->arena, &diagnostic->notes,
           (Diagnostic){SEVERITY_NOTE, diagnostic->code, loc_place(ctx, loc), message});
}

void report_emit(Context *ctx, const Diagnostic *diagnostic) {
  ctx->error_count += diagnostic->severity == SEVERITY_ERROR;
  if (ctx->diagnostic_sink)
    ctx->diagnostic_sink(ctx->diagnostic_data, diagnostic);
}

void report_fail(Context *ctx, const Diagnostic *diagnostic) {
  report_emit(ctx, diagnostic);
  guard_stop(&ctx->guard, STOP_ERROR);
}

StopReason report_diverted(Context *ctx, void (*body)(void *), DiagnosticSink *sink, void *data) {
  DiagnosticSink *outer_sink = ctx->diagnostic_sink;
  void *outer_data = ctx->diagnostic_data;
  unsigned error_count = ctx->error_count;
  ctx->diagnostic_sink = sink;
  ctx->diagnostic_data = data;
  StopReason reason = guard_run(&ctx->guard, body, data);
  ctx->diagnostic_sink = outer_sink;
  ctx->diagnostic_data = outer_data;
  ctx->error_count = error_count;
  return reason;
}

void fail_at(Context *ctx, DiagnosticCode code, Loc loc, const char *format, ...) {
  FORMAT_ARGUMENTS(message, &ctx->arena, format);
  report_fail(ctx, report_new(ctx, SEVERITY_ERROR, code, loc, "%s", message.data));
}

void fail_op(Context *ctx, DiagnosticCode code, const Op *op, const char *format, ...) {
  FORMAT_ARGUMENTS(message, &ctx->arena, format);
  fail_at(ctx, code, op->loc, "'%s' op %s", op->info->name.data, message.data);
}

const Attr *loc_as_attr(Context *ctx, Loc loc, bool is_root) {
  if (loc.attr)
    return loc.attr;
  Place place = {0};
  if (loc_plain_place(ctx, loc, &place) || (is_root && !ctx->json_path))
    return attr_file_location(ctx, place.file, place.line, place.column);
  return attr_intern(ctx, &(Attr){.kind = ATTR_LOC_UNKNOWN});
}

Loc loc_of_offset(Context *ctx, Str text, uint32_t first_line, size_t offset) {
  const char *line_break = memrchr(text.data, '\n', offset);
  size_t column = line_break ? (size_t)(text.data + offset - line_break) : offset + 1;
  Loc loc = {.line = first_line, .column = (uint32_t)column};
  for (size_t at = 0; at < offset; at += BULK_PIECE_BYTES) {
    guard_poll(&ctx->guard);
    loc.line += str_count_line_breaks((Str){text.data + at, bulk_piece(offset - at)});
  }
  return loc;
}
