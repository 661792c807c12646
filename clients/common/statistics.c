#include "clients/common/statistics.h"

#include "clients/common/messages.h"
#include "protocol/formats/json_put.h"
#include "protocol/job/job.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

const cJSON *stat_parse(Arena *arena, Str json) {
  Str copy = str_copy(arena, json);
  for (char *at = strchr(copy.data, '\\'); at && at[1]; at = strchr(at + 2, '\\'))
    if (str_starts_with(str_drop(copy, (size_t)(at - copy.data)), "\\u0000"))
      memcpy(at + 2, (char[]){'F', 'F', 'F', 'D'}, 4);
  return json_parse(arena, copy, &(JsonError){0});
}

const cJSON *stat_member(const cJSON *object, const char *name) {
  return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

uint64_t stat_figure(const cJSON *object, const char *name) {
  double value = cJSON_GetNumberValue(stat_member(object, name));
  return value >= 0 && value <= (double)LARGEST_FIGURE ? (uint64_t)value : 0;
}

bool stat_flag(const cJSON *object, const char *name) {
  return cJSON_IsTrue(stat_member(object, name));
}

Str stat_text(const cJSON *object, const char *name) {
  const char *text = cJSON_GetStringValue(stat_member(object, name));
  return str(text ? text : "");
}

uint64_t stat_add(uint64_t a, uint64_t b) {
  return a + b < LARGEST_FIGURE ? a + b : LARGEST_FIGURE;
}

uint64_t stat_sum(const cJSON *list, const char *name) {
  uint64_t sum = 0;
  FOR_EACH_STAT (item, list)
    sum = stat_add(sum, stat_figure(item, name));
  return sum;
}

Str stat_function_label(Arena *arena, const cJSON *function) {
  Str name = stat_text(function, "name"), label = str_format(arena, "@%s", name.data);
  uint64_t part = stat_figure(function, "part");
  if (stat_flag(function, "outside_functions"))
    label = name.length ? str_format(arena, "%s, outside functions", label.data)
                        : str("outside functions");
  return part ? str_format(arena, "%s (part %" PRIu64 ")", label.data, part) : label;
}

bool stat_may_be_more(const cJSON *function, const char *member) {
  return stat_figure(function, "unknown_sizes") > 0 ||
         (stat_member(function, "unproven") && strcmp(member, "bytes_copied") != 0);
}

// The table

static const struct {
  const char *heading, *member;
  bool is_bytes, adds_up;
  bool is_rare; // It is left out if no function has any.
} columns[] = {
    {"copies", "copies", false, true},
    {"in loops", "copies_in_loops", false, true},
    {"bytes copied", "bytes_copied", true, true},
    {"allocations", "allocations", false, true},
    {"peak bytes", "peak_bytes", true, false},
    {"lower bound", "lower_bound_bytes", true, false},
    {"in globals", "global_bytes", false, true, true},
    {"workspace", "workspace_bytes", false, false, true},
};

typedef struct Row {
  Str cells[COUNT_OF(columns)], label;
} Row;

static Str cell(Arena *arena, size_t column, uint64_t figure, bool may_be_more) {
  bool is_floor = columns[column].is_bytes && (may_be_more || figure == LARGEST_FIGURE);
  return str_format(arena, "%s%" PRIu64, is_floor ? ">=" : "", figure);
}

static Row function_row(Arena *arena, const cJSON *function) {
  uint64_t unknown = stat_figure(function, "unknown_sizes");
  Row row = {.label = stat_function_label(arena, function)};
  if (unknown)
    row.label = str_format(arena, "%s (%" PRIu64 " of unknown size)", row.label.data, unknown);
  else if (stat_member(function, "unproven"))
    row.label = str_format(arena, "%s (unproven: %s)", row.label.data,
                           stat_text(stat_member(function, "unproven"), "cause").data);
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    row.cells[i] = cell(arena, i, stat_figure(function, columns[i].member),
                        stat_may_be_more(function, columns[i].member));
  return row;
}

static Row total_row(Arena *arena, const cJSON *functions) {
  bool unknown = stat_sum(functions, "unknown_sizes") > 0;
  Row row = {.label = str("total")};
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    row.cells[i] = columns[i].adds_up
                       ? cell(arena, i, stat_sum(functions, columns[i].member), unknown)
                       : str("-");
  return row;
}

void statistics_print_table(Messages *messages, Arena *arena, const cJSON *functions) {
  VEC(Row) rows = {0};
  VEC_PUSH(arena, &rows, (Row){.label = str("function")});
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    rows.items[0].cells[i] = str(columns[i].heading);
  FOR_EACH_STAT (function, functions)
    VEC_PUSH(arena, &rows, function_row(arena, function));
  if (rows.count != 2)
    VEC_PUSH(arena, &rows, total_row(arena, functions));

  bool is_shown[COUNT_OF(columns)];
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    is_shown[i] = !columns[i].is_rare || stat_sum(functions, columns[i].member);
  size_t widths[COUNT_OF(columns)] = {0};
  for (const Row *row = rows.items; row != VEC_END(&rows); row++)
    for (size_t i = 0; i < COUNT_OF(columns); i++)
      widths[i] = row->cells[i].length > widths[i] ? row->cells[i].length : widths[i];
  for (const Row *row = rows.items; row != VEC_END(&rows); row++) {
    Writer line = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
      if (is_shown[i])
        write_str(&line, str_format(arena, "%*s  ", (int)widths[i], row->cells[i].data));
    write_str(&line, row->label);
    print_line(messages, writer_result(&line));
  }
}

void statistics_write_items(Writer *out, const cJSON *functions, const char *input) {
  // cJSON cannot allocate here, since its hooks may be those of protocol/formats/json.h.
  int capacity = 1024;
  char *line = arena_alloc_raw(out->arena, (size_t)capacity);
  FOR_EACH_STAT (function, functions) {
    while (!cJSON_PrintPreallocated((cJSON *)function, line, capacity, false)) {
      if (capacity > INT_MAX / 2)
        guard_stop(out->arena->guard, STOP_MEMORY);
      capacity *= 2;
      line = arena_alloc_raw(out->arena, (size_t)capacity);
    }
    json_item(out);
    write_char(out, '\n');
    write_text(out, line);
    if (input && cJSON_IsObject(function)) {
      out->length--; // Opens the object again.
      json_put_string(out, "input", str(input));
      write_char(out, '}');
    }
  }
}

void statistics_write_json(Writer *out, const cJSON *functions) {
  write_text(out, STATISTICS_START);
  statistics_write_items(out, functions, NULL);
  write_text(out, STATISTICS_END);
}
