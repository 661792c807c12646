#include "protocol/job/stats.h"

#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"
#include "protocol/formats/json_put.h"

// A NUL would end the string for readers such as cJSON, so it becomes U+FFFD.
static Str without_nul(Arena *arena, Str text) {
  if (text.length == 0 || !memchr(text.data, '\0', text.length))
    return text;
  Writer out = {.arena = arena};
  for (size_t i = 0; i < text.length; i++)
    write_str(&out, text.data[i] ? (Str){text.data + i, 1} : str("\xEF\xBF\xBD"));
  return writer_result(&out);
}

static void put_text(Writer *out, const char *name, Str text) {
  json_put_string(out, name, without_nul(out->arena, text));
}

static void put_bytes(Writer *out, const char *name, int64_t bytes) {
  if (bytes != BYTES_UNKNOWN)
    json_put_count(out, name, (uint64_t)bytes < LARGEST_FIGURE ? (uint64_t)bytes : LARGEST_FIGURE);
}

static void put_location(Context *ctx, Writer *out, Loc loc) {
  Place place = loc_place(ctx, loc);
  place.file = without_nul(out->arena, place.file);
  json_put_place(out, &place);
  if (!ctx->json_path && loc.line) {
    json_put_count(out, "input_line", loc.line);
    json_put_count(out, "input_column", loc.column);
  }
}

static void put_memory_space(Context *ctx, Writer *out, const Attr *space) {
  if (space)
    put_text(out, "memory_space", str(attr_text(ctx, space)));
}

static void write_arena(Context *ctx, Writer *out, const BufferUsage *arena) {
  json_object_item(out);
  put_bytes(out, "bytes", arena->bytes);
  put_memory_space(ctx, out, arena->type->memory_space);
  if (arena->source != BUFFER_ALLOCATED)
    put_text(out, "in", str(arena->source == BUFFER_GLOBAL ? "global" : "argument"));
  json_put_count(out, "allocated", arena->allocated);
  json_put_count(out, "freed", arena->freed);
  write_char(out, '}');
}

static void write_buffer(Context *ctx, Writer *out, const Usage *usage, const BufferUsage *buffer) {
  json_object_item(out);
  put_text(out, "type", str(type_text(ctx, buffer->type)));
  put_bytes(out, "bytes", buffer->bytes);
  put_memory_space(ctx, out, buffer->type->memory_space);
  json_put_bool(out, "in_loop", buffer->in_loop);
  json_put_bool(out, "on_stack", buffer->is_on_stack);
  json_put_bool(out, "in_peak", buffer_is_in_peak(usage, buffer));
  json_put_bool(out, "escapes", buffer->escapes);
  json_put_count(out, "allocated", buffer->allocated);
  json_put_count(out, "freed", buffer->freed);
  json_put_count(out, "first_use", buffer->first_use);
  json_put_count(out, "last_use", buffer->last_use);
  if (buffer->source != BUFFER_ALLOCATED)
    put_text(out, "source", str(buffer->source == BUFFER_RETURNED ? "call" : "handed-on"));
  if (buffer->arena) {
    json_put_count(out, "arena", buffer->arena - 1);
    put_bytes(out, "offset", buffer->offset);
  }
  put_location(ctx, out, buffer->op->loc);
  write_char(out, '}');
}

static void put_cause(Context *ctx, Writer *out, const Cause *cause) {
  put_text(out, "cause", str(cause_kind_name(cause->kind)));
  put_text(out, "reason", cause->reason);
  json_put(out, "notes", "[");
  for (uint32_t i = 0; i < cause->notes.count; i++) {
    json_object_item(out);
    put_text(out, "message", cause->notes.items[i].message);
    put_location(ctx, out, cause->notes.items[i].loc);
    write_char(out, '}');
  }
  write_char(out, ']');
}

static void write_copy(Context *ctx, Writer *out, const CopyUsage *copy) {
  json_object_item(out);
  put_text(out, "type", str(type_text(ctx, copy->type)));
  put_bytes(out, "bytes", copy->bytes);
  json_put_bool(out, "in_loop", copy->in_loop);
  json_put_count(out, "position", copy->position);
  put_location(ctx, out, copy->op->loc);
  const Cause *cause = cause_of(ctx, copy->op);
  if (cause)
    put_cause(ctx, out, cause);
  write_char(out, '}');
}

// With the names of the modules around it, other than the root: "inner::f".
static void write_qualified_name(Writer *out, const Op *op) {
  const Op *parent = op_parent(op);
  if (parent && op_parent(parent))
    write_qualified_name(out, parent);
  const Attr *name = symbol_name(op);
  if (name && out->length > 0)
    write_text(out, "::");
  if (name)
    write_str(out, name->text);
}

static void put_name(Context *ctx, Writer *out, const char *member, const Op *op) {
  Writer name = {.arena = &ctx->scratch};
  write_qualified_name(&name, op);
  put_text(out, member, writer_result(&name));
}

static void write_call(Context *ctx, Writer *out, const Usage *usage, const CallUsage *call) {
  json_object_item(out);
  if (call->callee)
    put_name(ctx, out, "callee", call->callee);
  json_put_count(out, "position", call->position);
  put_bytes(out, "peak_bytes", call->peak);
  put_bytes(out, "lower_bound_bytes", call->lower_bound);
  put_bytes(out, "left_bytes", call->left);
  put_bytes(out, "bytes_in_peak", call_bytes_in_peak(usage, call));
  put_location(ctx, out, call->op->loc);
  write_char(out, '}');
}

static void put_doubt(Context *ctx, Writer *out, Doubt doubt) {
  json_put(out, "unproven", "{");
  put_text(out, "cause", str(doubt_name(doubt.kind)));
  put_text(out, "reason", str(doubt_reason(doubt.kind)));
  put_location(ctx, out, doubt.op->loc);
  write_char(out, '}');
}

static void put_details(Context *ctx, Writer *out, const Usage *usage) {
  json_put(out, "details", "{");
  json_put_count(out, "end", usage->end);
  json_put_count(out, "peak_position", usage->peak.position);
  json_put_count(out, "lower_bound_position", usage->lower_bound.position);
  json_put(out, "arenas", "[");
  for (uint32_t i = 0; i < usage->arenas.count; i++)
    write_arena(ctx, out, &usage->arenas.items[i]);
  write_char(out, ']');
  json_put(out, "buffers", "[");
  for (uint32_t i = 0; i < usage->buffers.count; i++) {
    guard_poll(&ctx->guard);
    write_buffer(ctx, out, usage, &usage->buffers.items[i]);
  }
  write_char(out, ']');
  json_put(out, "calls", "[");
  for (uint32_t i = 0; i < usage->calls.count; i++) {
    guard_poll(&ctx->guard);
    write_call(ctx, out, usage, &usage->calls.items[i]);
  }
  write_char(out, ']');
  json_put(out, "copies", "[");
  for (uint32_t i = 0; i < usage->copies.count; i++) {
    guard_poll(&ctx->guard);
    write_copy(ctx, out, &usage->copies.items[i]);
  }
  write_text(out, "]}");
}

static void put_overruns(Writer *out, Overruns overruns) {
  if (!overruns.copies && !overruns.peak_bytes)
    return;
  json_put(out, "over_budget", overruns.copies ? "[\"max-copies\"" : "[");
  if (overruns.peak_bytes) {
    json_item(out);
    write_text(out, "\"max-peak-bytes\"");
  }
  write_char(out, ']');
}

Str stats_to_json(Context *ctx, const FunctionStats *stats) {
  const Usage *usage = stats->usage;
  uint32_t copies_in_loops = 0;
  for (uint32_t i = 0; i < usage->copies.count; i++)
    copies_in_loops += usage->copies.items[i].in_loop;

  Writer out = {.arena = &ctx->scratch};
  write_char(&out, '{');
  put_name(ctx, &out, "name", usage->unit);
  if (!op_has(usage->unit, OP_FUNCTION))
    json_put_bool(&out, "outside_functions", true);
  if (stats->part)
    json_put_count(&out, "part", stats->part);
  json_put_count(&out, "copies", usage->copies.count);
  json_put_count(&out, "copies_in_loops", copies_in_loops);
  put_bytes(&out, "bytes_copied", usage->bytes_copied);
  json_put_count(&out, "allocations", usage->allocations);
  put_bytes(&out, "peak_bytes", usage->peak.bytes);
  put_bytes(&out, "lower_bound_bytes", usage->lower_bound.bytes);
  json_put_count(&out, "unknown_sizes", usage->unknown_sizes);
  if (usage->global_bytes)
    put_bytes(&out, "global_bytes", usage->global_bytes);
  if (usage->workspace_bytes)
    put_bytes(&out, "workspace_bytes", usage->workspace_bytes);
  if (usage->doubt.op)
    put_doubt(ctx, &out, usage->doubt);
  put_overruns(&out, stats->overruns);
  put_location(ctx, &out, usage->unit->loc);
  if (stats->with_details)
    put_details(ctx, &out, usage);
  write_char(&out, '}');
  return writer_result(&out);
}
