#include "clients/lsp/positions.h"

#include "clients/common/path.h"
#include "core/ir/spelling.h"
#include "core/support/number.h"
#include "core/support/utf8.h"

#include <ctype.h>
#include <strings.h>

// Stops at each line break, and at each byte that is not ASCII.
static uint32_t skip_plain(Str text, uint32_t at) {
  while (at < text.length && (signed char)text.data[at] > '\r')
    at++;
  return at;
}

Lines lines_of(Arena *arena, Str text, bool counts_bytes) {
  Lines lines = {text, counts_bytes};
  VEC_PUSH(arena, &lines.starts, 0);
  VEC_PUSH(arena, &lines.compiler_starts, (uint32_t)(text.length - utf8_skip_bom(text).length));
  uint32_t surplus = 0;
  for (uint32_t at = 0; (at = skip_plain(text, at)) < text.length; at++) {
    signed char c = (signed char)text.data[at];
    if (c == '\n')
      VEC_PUSH(arena, &lines.compiler_starts, at + 1);
    if (c == '\n' || (c == '\r' && !str_starts_with(str_drop(text, at), "\r\n")))
      VEC_PUSH(arena, &lines.starts, at + 1);
    size_t length = c < 0 && !counts_bytes ? utf8_character_length(str_drop(text, at)) : 0;
    if (length) {
      surplus += length == 2 ? 1 : 2;
      VEC_PUSH(arena, &lines.wide_characters, at);
      VEC_PUSH(arena, &lines.surplus, surplus);
    }
  }
  return lines;
}

static uint32_t count_below(const IndexVec *sorted, uint32_t limit) {
  uint32_t low = 0, high = sorted->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (sorted->items[middle] < limit)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// `line` counts from 0. Without its line break.
static Extent line_extent(Str text, const IndexVec *starts, uint32_t line) {
  uint32_t length = (uint32_t)text.length;
  if (line >= starts->count)
    return (Extent){length, length};
  Extent extent = {starts->items[line],
                   line + 1 < starts->count ? starts->items[line + 1] : length};
  while (extent.end > extent.start &&
         (text.data[extent.end - 1] == '\n' || text.data[extent.end - 1] == '\r'))
    extent.end--;
  return extent;
}

uint32_t offset_of_place(const Lines *lines, uint32_t line, uint32_t column) {
  Extent extent = line_extent(lines->text, &lines->compiler_starts, line ? line - 1 : 0);
  column = column ? column - 1 : 0;
  return column < extent.end - extent.start ? extent.start + column : extent.end;
}

static bool read_count(const cJSON *object, const char *name, uint32_t *count) {
  const cJSON *number = json_member_at(object, name);
  if (!cJSON_IsNumber(number) || number->valueint < 0)
    return false;
  *count = (uint32_t)number->valueint;
  return true;
}

bool locate_position(const Lines *lines, const cJSON *position, uint32_t *offset,
                     bool *splits_pair) {
  uint32_t line = 0, character = 0;
  if (!read_count(position, "line", &line) || !read_count(position, "character", &character))
    return false;
  Extent extent = line_extent(lines->text, &lines->starts, line);
  for (*offset = extent.start; *offset < extent.end;) {
    uint32_t length = (uint32_t)utf8_character_length(str_drop(lines->text, *offset));
    length += !length;
    uint32_t units = lines->counts_bytes ? length : 1 + (length == 4);
    if (units > character)
      break;
    character -= units;
    *offset += length;
  }
  *splits_pair = !lines->counts_bytes && character > 0 && *offset < extent.end;
  return true;
}

bool offset_of_position(const Lines *lines, const cJSON *position, uint32_t *offset) {
  return locate_position(lines, position, offset, &(bool){false});
}

bool extent_of_range(const Lines *lines, const cJSON *range, Extent *extent) {
  return offset_of_position(lines, json_member_at(range, "start"), &extent->start) &&
         offset_of_position(lines, json_member_at(range, "end"), &extent->end) &&
         extent->start <= extent->end;
}

static uint32_t units_before(const Lines *lines, uint32_t offset) {
  uint32_t wide = count_below(&lines->wide_characters, offset);
  return offset - (wide ? lines->surplus.items[wide - 1] : 0);
}

uint32_t line_of_offset(const Lines *lines, uint32_t offset) {
  return count_below(&lines->starts, offset + 1) - 1;
}

void put_position(Writer *out, const char *name, const Lines *lines, uint32_t offset) {
  uint32_t line = line_of_offset(lines, offset), start = lines->starts.items[line];
  while (offset > start && offset < lines->text.length &&
         utf8_is_continuation(lines->text.data[offset]))
    offset--;
  json_put(out, name, "{");
  json_put_count(out, "line", line);
  json_put_count(out, "character", units_before(lines, offset) - units_before(lines, start));
  write_char(out, '}');
}

void put_range(Writer *out, const char *name, const Lines *lines, Extent extent) {
  json_put(out, name, "{");
  put_position(out, "start", lines, extent.start);
  put_position(out, "end", lines, extent.end);
  write_char(out, '}');
}

void write_edit(Writer *out, const Lines *lines, Extent replaced, Str text) {
  json_object_item(out);
  put_range(out, "range", lines, replaced);
  json_put_string(out, "newText", text);
  write_char(out, '}');
}

void begin_workspace_edit(Writer *out, const char *uri) {
  write_text(out, "{\"changes\":{");
  json_write_string(out, str(uri));
  write_text(out, ":[");
}

void end_workspace_edit(Writer *out) {
  write_text(out, "]}}");
}

void put_location(Writer *out, const char *uri, const Lines *lines, Extent extent) {
  json_put_string(out, "uri", str(uri));
  put_range(out, "range", lines, extent);
}

Extent token_at(Str text, uint32_t offset) {
  const char *start = text.data + offset, *end = text.data + text.length, *at = start;
  if (at == end || *at == '\n' || *at == '\r')
    return (Extent){offset, offset};
  bool has_sigil = *at && strchr("%^#!@", *at);
  at += has_sigil;
  if (at < end && *at == '"' && (!has_sigil || *start == '@')) {
    for (at++; at < end && *at != '"' && *at != '\n' && *at != '\r'; at++)
      at += *at == '\\' && at + 1 < end && (at[1] == '"' || at[1] == '\\');
    at += at < end && *at == '"';
  } else {
    while (at < end && (continues_identifier(*at) || (*at == '-' && has_sigil && *start != '@')))
      at++;
  }
  if (at == start)
    for (at++; at < end && utf8_is_continuation(*at);)
      at++;
  return (Extent){offset, (uint32_t)(at - text.data)};
}

Str trim_trivia(Str text) {
  for (;;) {
    text = str_trim(text);
    const char *line = memrchr(text.data, '\n', text.length);
    if (!line || !str_starts_with(str_trim(str_drop(text, (size_t)(line - text.data))), "//"))
      return text;
    text.length = (size_t)(line - text.data);
  }
}

const char *path_of_uri(Arena *arena, const char *uri) {
  if (!uri || strncasecmp(uri, "file:", 5) != 0)
    return NULL;
  const char *at = strncmp(uri + 5, "//", 2) == 0 ? strchrnul(uri + 7, '/') : uri + 5;
  Writer path = {.arena = arena};
  for (; *at; at++) {
    bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    write_char(&path, (char)(escaped ? hex_digit_value(at[1]) * 16 + hex_digit_value(at[2]) : *at));
    at += escaped ? 2 : 0;
  }
  return writer_result(&path).data;
}

Str uri_of_path(Arena *arena, const char *path) {
  Writer uri = {.arena = arena};
  write_text(&uri, "file://");
  write_uri_path(&uri, str(path));
  return writer_result(&uri);
}
