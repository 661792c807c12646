#include "clients/opt/report/report.h"

#include "clients/opt/report/chart.h"
#include "clients/opt/report/items.h"
#include "clients/opt/report/template.h"
#include "core/support/utf8.h"

#include <inttypes.h>

enum { MOST_CHARTS = 50, OPEN_CHARTS = 2, MOST_BOXES = 12000, QUOTED_BYTES = 240 };

typedef struct Report {
  Arena *arena;
  Source *source;
  ItemVec functions; // By peak.
  uint32_t charts;   // The first so many functions have one.
} Report;

// A ranked table shows some rows at once, folds more away, and leaves out the rest.
typedef struct Table {
  const char *fragment;
  void (*render_row)(const Report *report, Writer *out, const Item *item);
  uint32_t shown, most;
} Table;

// Cells

static Slot count_slot(const Report *report, const char *name, uint64_t count) {
  return text_slot(name, count_text(report->arena, count));
}

static Slot size_slot(const Report *report, const char *name, uint64_t bytes, bool is_floor) {
  Arena *arena = report->arena;
  const char *sign = is_floor || bytes >= LARGEST_FIGURE ? "≥ " : "";
  Str exact = str_format(arena, "%s%s", sign, count_text(arena, bytes).data);
  Str rounded = str_format(arena, "%s%s", sign, size_text(arena, bytes).data);
  return markup_slot(
      name, rendered(arena, "size", SLOTS(text_slot("bytes", exact), text_slot("size", rounded))));
}

static Slot item_size_slot(const Report *report, const Item *item) {
  return has_known_size(item->json) ? size_slot(report, "size", item->bytes, false)
                                    : text_slot("size", str("unknown"));
}

// `function` may be NULL.
static Slot figure_slot(const Report *report, const char *name, const cJSON *function,
                        const char *member) {
  return size_slot(report, name, stat_figure(function, member), stat_may_be_more(function, member));
}

static Slot function_slot(const Report *report, const char *name, uint32_t rank) {
  Str label = stat_function_label(report->arena, report->functions.items[rank].json);
  return markup_slot(
      name, rendered(report->arena, rank < report->charts ? "function-link" : "function-name",
                     SLOTS(text_slot("name", label), count_slot(report, "rank", rank))));
}

static Slot place_slot(const Report *report, const cJSON *json) {
  // The page's title names the input.
  uint64_t line = stat_figure(json, "line");
  if (line && str_equal(stat_text(json, "file"), report->source->name) &&
      !stat_member(json, "json_path"))
    return text_slot("place", str_format(report->arena, "line %" PRIu64 ", column %" PRIu64, line,
                                         stat_figure(json, "column")));
  return text_slot("place", place_text(report->arena, json));
}

// The line of the input. Of a long one, the part that starts at the op.
static Slot source_slot(const Report *report, const cJSON *json) {
  uint64_t number = stat_figure(json, "input_line"), column = stat_figure(json, "input_column");
  Str line;
  if (number > UINT32_MAX || !source_line(report->source, (uint32_t)number, &line))
    return markup_slot("source", str(""));
  Writer text = {report->arena};
  if (column > QUOTED_BYTES / 2 && column <= line.length) {
    write_text(&text, "…");
    line = str_drop(line, column - 1);
  }
  line = str_trim(line);
  size_t length = line.length < QUOTED_BYTES ? line.length : QUOTED_BYTES;
  while (length > 0 && length < line.length && utf8_is_continuation(line.data[length]))
    length--;
  write_str(&text, (Str){line.data, length});
  write_text(&text, length < line.length ? "…" : "");
  return markup_slot(
      "source", rendered(report->arena, "source",
                         SLOTS(text_slot("line", str_format(report->arena, "%" PRIu64, number)),
                               text_slot("text", writer_result(&text)))));
}

static void add_tag(Writer *tags, Str text) {
  render(tags, "tag", SLOTS(text_slot("text", text)));
}

static Slot tags_slot(const Report *report, const cJSON *json) {
  static const struct {
    const char *member, *text;
  } flags[] = {{"in_loop", "in a loop"}, {"on_stack", "on the stack"}, {"escapes", "escapes"}};
  Writer tags = {report->arena};
  if (stat_member(json, "cause"))
    add_tag(&tags, stat_text(json, "cause"));
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (stat_flag(json, flags[i].member))
      add_tag(&tags, str(flags[i].text));
  if (stat_member(json, "source"))
    add_tag(&tags, str(str_is(stat_text(json, "source"), "call") ? "from a call" : "handed on"));
  if (stat_member(json, "unproven"))
    add_tag(&tags, str_format(report->arena, "unproven: %s",
                              stat_text(stat_member(json, "unproven"), "cause").data));
  if (stat_member(json, "global_bytes"))
    add_tag(&tags, str_format(report->arena, "%s bytes in globals",
                              count_text(report->arena, stat_figure(json, "global_bytes")).data));
  if (stat_member(json, "workspace_bytes"))
    add_tag(&tags,
            str_format(report->arena, "workspace of %s bytes",
                       count_text(report->arena, stat_figure(json, "workspace_bytes")).data));
  if (stat_member(json, "offset"))
    add_tag(&tags, str_format(report->arena, "offset %s",
                              count_text(report->arena, stat_figure(json, "offset")).data));
  if (stat_member(json, "over_budget"))
    render(&tags, "alarm", SLOTS(text_slot("text", str("over budget"))));
  return markup_slot("tags", writer_result(&tags));
}

// Tables

static Str remark(const Report *report, const char *text) {
  return rendered(report->arena, "remark", SLOTS(text_slot("text", str(text))));
}

static Str left_out(const Report *report, uint32_t count) {
  return count ? rendered(report->arena, "left-out", SLOTS(count_slot(report, "count", count)))
               : str("");
}

static Str rows_between(const Report *report, const Table *table, ItemVec items, uint32_t first,
                        uint32_t end) {
  Writer rows = {report->arena};
  for (uint32_t i = first; i < end; i++)
    table->render_row(report, &rows, &items.items[i]);
  return rendered(report->arena, table->fragment, SLOTS(markup_slot("rows", writer_result(&rows))));
}

static Str ranked_table(const Report *report, const Table *table, ItemVec items) {
  uint32_t shown = items.count < table->shown ? items.count : table->shown;
  uint32_t listed = items.count < table->most ? items.count : table->most;
  Writer out = {report->arena};
  if (shown > 0)
    write_str(&out, rows_between(report, table, items, 0, shown));
  if (listed > shown)
    render(&out, "more",
           SLOTS(count_slot(report, "count", listed - shown),
                 markup_slot("table", rows_between(report, table, items, shown, listed))));
  write_str(&out, left_out(report, items.count - listed));
  return writer_result(&out);
}

static void render_function_row(const Report *report, Writer *out, const Item *item) {
  const cJSON *function = item->json;
  render(out, "function-row",
         SLOTS(function_slot(report, "name", item->function), tags_slot(report, function),
               figure_slot(report, "peak", function, "peak_bytes"),
               figure_slot(report, "lower_bound", function, "lower_bound_bytes"),
               count_slot(report, "allocations", stat_figure(function, "allocations")),
               count_slot(report, "copies", stat_figure(function, "copies")),
               figure_slot(report, "copied", function, "bytes_copied")));
}

// The item is a buffer or a call.
static void render_buffer_row(const Report *report, Writer *out, const Item *item) {
  bool is_call = stat_member(item->json, "bytes_in_peak");
  Str what = !is_call ? stat_text(item->json, "type")
             : stat_member(item->json, "callee")
                 ? str_format(report->arena, "call @%s", stat_text(item->json, "callee").data)
                 : str("indirect call");
  render(
      out, "buffer-row",
      SLOTS(is_call ? size_slot(report, "size", item->bytes, false) : item_size_slot(report, item),
            text_slot("type", what), tags_slot(report, item->json), place_slot(report, item->json),
            source_slot(report, item->json)));
}

static Slot notes_slot(const Report *report, const cJSON *copy) {
  Writer items = {report->arena};
  FOR_EACH_STAT (note, stat_member(copy, "notes"))
    render(&items, "copy-note",
           SLOTS(text_slot("message", stat_text(note, "message")), place_slot(report, note),
                 source_slot(report, note)));
  if (items.length == 0)
    return markup_slot("notes", str(""));
  return markup_slot("notes", rendered(report->arena, "copy-notes",
                                       SLOTS(markup_slot("items", writer_result(&items)))));
}

static void render_copy_row(const Report *report, Writer *out, const Item *item) {
  const cJSON *copy = item->json;
  Str reason = stat_text(copy, "reason");
  if (reason.length > 0)
    reason = str_format(report->arena, "Because %s.", reason.data);
  render(out, "copy-row",
         SLOTS(item_size_slot(report, item), tags_slot(report, copy), text_slot("reason", reason),
               place_slot(report, copy), function_slot(report, "function", item->function),
               text_slot("type", stat_text(copy, "type")), source_slot(report, copy),
               notes_slot(report, copy)));
}

static const Table function_table = {"function-table", render_function_row, 10, 1000};
static const Table buffer_table = {"buffer-table", render_buffer_row, 5, 50};
static const Table copy_table = {"copy-table", render_copy_row, 20, 1000};

// Sections

static Str cause_summary(const Report *report, ItemVec copies) {
  typedef struct Tally {
    uint32_t count;
    bool has_unknown_sizes;
  } Tally;
  ItemVec causes = {0}; // Each is the first copy of its cause, and its `order` indexes `tallies`.
  VEC(Tally) tallies = {0};
  double total = 0;
  for (const Item *copy = copies.items; copy != VEC_END(&copies); copy++) {
    uint32_t at = 0;
    while (at < causes.count &&
           !str_equal(stat_text(causes.items[at].json, "cause"), stat_text(copy->json, "cause")))
      at++;
    if (at == causes.count) {
      items_add(report->arena, &causes, copy->json, 0, 0);
      VEC_PUSH(report->arena, &tallies, (Tally){0});
    }
    causes.items[at].bytes = stat_add(causes.items[at].bytes, copy->bytes);
    tallies.items[at].count++;
    tallies.items[at].has_unknown_sizes |= !has_known_size(copy->json);
    total += (double)copy->bytes;
  }
  items_rank(causes);
  Writer rows = {report->arena};
  for (uint32_t i = 0; i < causes.count; i++) {
    const Item *cause = &causes.items[i];
    Tally tally = tallies.items[cause->order];
    double share = total > 0 ? 100 * (double)cause->bytes / total : 0;
    render(&rows, "cause-row",
           SLOTS(text_slot("cause", stat_text(cause->json, "cause")),
                 count_slot(report, "count", tally.count),
                 size_slot(report, "size", cause->bytes, tally.has_unknown_sizes),
                 text_slot("share", str_format(report->arena, "%.0f", share))));
  }
  return rendered(report->arena, "cause-table", SLOTS(markup_slot("rows", writer_result(&rows))));
}

static ItemVec ranked_copies(const Report *report) {
  ItemVec copies = {0};
  for (uint32_t rank = 0; rank < report->functions.count; rank++)
    FOR_EACH_STAT (copy, detail(report->functions.items[rank].json, "copies"))
      items_add(report->arena, &copies, copy, stat_figure(copy, "bytes"), rank);
  items_rank(copies);
  return copies;
}

static void render_function(const Report *report, Writer *out, uint32_t rank,
                            uint32_t *boxes_left) {
  const cJSON *function = report->functions.items[rank].json;
  ItemVec in_peak = {0};
  FOR_EACH_STAT (buffer, detail(function, "buffers"))
    if (stat_flag(buffer, "in_peak"))
      items_add(report->arena, &in_peak, buffer, stat_figure(buffer, "bytes"), rank);
  FOR_EACH_STAT (call, detail(function, "calls"))
    if (stat_figure(call, "bytes_in_peak"))
      items_add(report->arena, &in_peak, call, stat_figure(call, "bytes_in_peak"), rank);
  items_rank(in_peak);
  render(out, "function",
         SLOTS(count_slot(report, "rank", rank),
               text_slot("open", str(rank < OPEN_CHARTS ? "open" : "")),
               text_slot("name", stat_function_label(report->arena, function)),
               figure_slot(report, "peak", function, "peak_bytes"),
               figure_slot(report, "lower_bound", function, "lower_bound_bytes"),
               markup_slot("chart", chart_render(report->arena, function, rank, boxes_left)),
               markup_slot("table", ranked_table(report, &buffer_table, in_peak))));
}

static Str buffers_section(const Report *report) {
  if (report->charts == 0)
    return remark(report, "No function allocates a buffer of known size.");
  Writer out = {report->arena};
  render(&out, "legend", &(Slot){0});
  uint32_t boxes_left = MOST_BOXES, undrawn = 0;
  for (uint32_t rank = 0; rank < report->functions.count; rank++)
    if (rank < report->charts)
      render_function(report, &out, rank, &boxes_left);
    else
      undrawn += report->functions.items[rank].bytes > 0;
  write_str(&out, left_out(report, undrawn));
  return writer_result(&out);
}

static bool is_over(const cJSON *functions, const char *flag) {
  FOR_EACH_STAT (function, functions)
    FOR_EACH_STAT (name, stat_member(function, "over_budget"))
      if (cJSON_IsString(name) && strcmp(name->valuestring, flag) == 0)
        return true;
  return false;
}

// Each part of split input has the budget to itself.
static uint64_t most_copies_in_a_part(const cJSON *functions) {
  uint64_t most = 0, copies = 0, part = 0;
  FOR_EACH_STAT (function, functions) {
    copies = stat_figure(function, "copies") + (stat_figure(function, "part") == part ? copies : 0);
    part = stat_figure(function, "part");
    most = copies > most ? copies : most;
  }
  return most;
}

// The first doubt that keeps the budget from being shown to hold, or NULL.
static const cJSON *doubt_about(const cJSON *functions, const char *flag) {
  FOR_EACH_STAT (function, functions) {
    const cJSON *doubt = stat_member(function, "unproven");
    if (doubt && (strcmp(flag, "max-copies") != 0 || str_is(stat_text(doubt, "cause"), "tensors")))
      return doubt;
  }
  return NULL;
}

static void render_budget(const Report *report, Writer *out, const cJSON *functions,
                          const char *flag, Bound budget, const char *what, uint64_t figure) {
  const cJSON *doubt = figure <= budget.most ? doubt_about(functions, flag) : NULL;
  if (budget.given)
    render(out,
           doubt                      ? "budget-unproven"
           : is_over(functions, flag) ? "budget-passed"
                                      : "budget-met",
           SLOTS(text_slot("flag", str(flag)),
                 text_slot("most", str_format(out->arena, "%" PRIu64, budget.most)),
                 text_slot("figure", str_format(out->arena, "%s is %" PRIu64, what, figure)),
                 text_slot("reason", stat_text(doubt, "reason")), place_slot(report, doubt)));
}

static void rank_functions(Report *report, const cJSON *functions) {
  FOR_EACH_STAT (function, functions)
    items_add(report->arena, &report->functions, function, stat_figure(function, "peak_bytes"), 0);
  items_rank(report->functions);
  for (uint32_t rank = 0; rank < report->functions.count; rank++) {
    report->functions.items[rank].function = rank;
    report->charts += rank < MOST_CHARTS && report->functions.items[rank].bytes > 0;
  }
}

void report_write(Writer *out, const cJSON *functions, const Command *command, Source *source) {
  Report *report = &(Report){out->arena, source};
  rank_functions(report, functions);
  const cJSON *highest = report->functions.count ? report->functions.items[0].json : NULL;
  ItemVec copies = ranked_copies(report);
  bool has_unknown_copies = false;
  for (uint32_t i = 0; i < copies.count; i++)
    has_unknown_copies |= !has_known_size(copies.items[i].json);
  bool may_hold_more =
      stat_sum(functions, "unknown_sizes") > 0 || doubt_about(functions, "max-peak-bytes");

  Writer budgets = {report->arena};
  render_budget(report, &budgets, functions, "max-copies", command->options.max_copies,
                "the count of copies", most_copies_in_a_part(functions));
  render_budget(report, &budgets, functions, "max-peak-bytes", command->options.max_peak_bytes,
                "the highest peak in bytes", stat_figure(highest, "peak_bytes"));
  render_page(
      out,
      SLOTS(markup_slot("style", page_style()), text_slot("input", source->name),
            text_slot("pipeline", str(command->pipeline ? command->pipeline : "no pass")),
            markup_slot("budgets", writer_result(&budgets)),
            count_slot(report, "copy_count", copies.count),
            size_slot(report, "copied", stat_sum(functions, "bytes_copied"), has_unknown_copies),
            count_slot(report, "allocations", stat_sum(functions, "allocations")),
            size_slot(report, "peak", stat_figure(highest, "peak_bytes"), may_hold_more),
            figure_slot(report, "lower_bound", highest, "lower_bound_bytes"),
            markup_slot("functions", highest
                                         ? ranked_table(report, &function_table, report->functions)
                                         : remark(report, "No function has a body.")),
            markup_slot("buffers", buffers_section(report)),
            markup_slot("causes", copies.count ? cause_summary(report, copies)
                                               : remark(report, "There are no copies.")),
            markup_slot("copies", ranked_table(report, &copy_table, copies))));
}
