#include "clients/opt/report/chart.h"

#include "clients/opt/report/items.h"
#include "clients/opt/report/template.h"

#include <inttypes.h>

// Stacking is quadratic in MOST_BUFFERS.
enum { MOST_BUFFERS = 4000, MOST_COPIES = 1000, MOST_ARENAS = 8, CURVE_COLUMNS = 4096 };

// In pixels, but for a label's width, which is in percent.
enum {
  MARGIN = 8,
  LINE_HEIGHT = 16,
  CURVE_HEIGHT = 100,
  LOWEST_PANEL = 64,
  HIGHEST_PANEL = 300,
  COPIES_HEIGHT = 12,
  TICK_SPACING = 32,
  LABEL_WIDTH = 11,
};

typedef struct Span {
  uint64_t first, last; // Positions, both included.
} Span;

typedef struct Box {
  const cJSON *buffer;
  Span held, live;
  uint64_t offset, bytes;
} Box;

typedef VEC(Box) BoxVec;

typedef struct Chart {
  Arena *arena;
  const cJSON *function, *details;
  uint64_t end;
  Writer panels;
} Chart;

// Bytes from 0 to `top` take `rise` pixels, above `floor`.
typedef struct Panel {
  uint64_t top;
  double rise, floor;
  Writer ticks, shapes, labels; // Labels lie on top.
} Panel;

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
  return value < least ? least : value > most ? most : value;
}

static Span span_of(const Chart *chart, const cJSON *json, const char *first, const char *last) {
  uint64_t start = clamp(stat_figure(json, first), 1, chart->end);
  return (Span){start, clamp(stat_figure(json, last), start, chart->end)};
}

static Slot number_slot(const Chart *chart, const char *name, double value) {
  return text_slot(name, str_format(chart->arena, "%.5g", value));
}

static double percent(const Chart *chart, double positions) {
  return 100 * positions / (double)chart->end;
}

static double y_of(const Panel *panel, double bytes) {
  return panel->floor - panel->rise * bytes / (double)panel->top;
}

// Panels

static Panel panel_begin(const Chart *chart, uint64_t top, double rise, double headroom) {
  Panel panel = {top ? top : 1, rise, headroom + rise};
  panel.ticks.arena = panel.shapes.arena = panel.labels.arena = chart->arena;
  uint64_t step = 1;
  while (rise * (double)step / (double)panel.top < TICK_SPACING)
    step *= 2;
  for (uint64_t bytes = 0; bytes <= panel.top; bytes += step) {
    Slot y = number_slot(chart, "y", y_of(&panel, (double)bytes));
    render(&panel.ticks, "tick", SLOTS(y, text_slot("label", size_text(chart->arena, bytes))));
    render(&panel.shapes, "grid", SLOTS(y));
  }
  return panel;
}

static const struct {
  const char *kind, *position, *bytes, *label;
} marks[] = {
    {"peak", "peak_position", "peak_bytes", "Peak"},
    {"lower-bound", "lower_bound_position", "lower_bound_bytes", "Most in use (lower bound)"},
};

static void draw_marks(const Chart *chart, Panel *panel, bool with_labels) {
  // Without an arena, a second mark for the same bytes would only show the same buffers.
  bool is_tight = cJSON_GetArraySize(detail(chart->function, "arenas")) == 0 &&
                  stat_figure(chart->function, "peak_bytes") ==
                      stat_figure(chart->function, "lower_bound_bytes");
  for (size_t i = 0; i < (is_tight ? 1 : COUNT_OF(marks)); i++) {
    uint64_t position = stat_figure(chart->details, marks[i].position);
    if (position == 0)
      continue;
    double at = percent(chart, (double)position - 0.5);
    Slot x = number_slot(chart, "x", at), kind = text_slot("kind", str(marks[i].kind));
    render(&panel->shapes, "mark", SLOTS(kind, x));
    if (!with_labels)
      continue;
    Str size = size_text(chart->arena, stat_figure(chart->function, marks[i].bytes));
    render(&panel->labels, "mark-label",
           SLOTS(kind, x, number_slot(chart, "y", MARGIN + LINE_HEIGHT * (double)i),
                 text_slot("side", str(at > 50 ? "before" : "after")),
                 text_slot("text", str_format(chart->arena, "%s: %s", marks[i].label, size.data))));
  }
}

static void panel_end(Chart *chart, Panel *panel, const char *kind, Str title) {
  render(&chart->panels, "panel",
         SLOTS(text_slot("title", title), text_slot("kind", str(kind)),
               number_slot(chart, "height", panel->floor + MARGIN),
               markup_slot("ticks", writer_result(&panel->ticks)),
               markup_slot("shapes", writer_result(&panel->shapes)),
               markup_slot("labels", writer_result(&panel->labels))));
}

// Totals over time

// `changes` says by how much the total differs from that of the position before.
static void add_span(double *changes, Span span, uint64_t bytes) {
  changes[span.first] += (double)bytes;
  changes[span.last + 1] -= (double)bytes;
}

// Where positions share a column it shows their highest, so that no peak is lost.
static void draw_curve(const Chart *chart, Panel *panel, const char *kind, const double *changes) {
  uint64_t columns = clamp(chart->end, 1, CURVE_COLUMNS), position = 1;
  Writer path = {chart->arena};
  write_str(&path, str_format(chart->arena, "M0 %.4g", panel->floor));
  double total = 0, drawn = 0;
  for (uint64_t column = 0; column < columns; column++) {
    double highest = 0;
    for (; position <= (column + 1) * chart->end / columns; position++) {
      total += changes[position];
      highest = total > highest ? total : highest;
    }
    if (highest != drawn)
      write_str(&path, str_format(chart->arena, "H%" PRIu64 "V%.4g", column, y_of(panel, highest)));
    drawn = highest;
  }
  write_str(&path, str_format(chart->arena, "H%" PRIu64 "V%.4gZ", columns, panel->floor));
  render(&panel->shapes, "curve",
         SLOTS(text_slot("kind", str(kind)), number_slot(chart, "columns", (double)columns),
               number_slot(chart, "height", panel->floor + MARGIN),
               markup_slot("path", writer_result(&path))));
}

static void draw_totals(Chart *chart) {
  double *held = ARENA_ARRAY(chart->arena, double, chart->end + 2);
  double *live = ARENA_ARRAY(chart->arena, double, chart->end + 2);
  FOR_EACH_STAT (arena, detail(chart->function, "arenas"))
    add_span(held, span_of(chart, arena, "allocated", "freed"), stat_figure(arena, "bytes"));
  FOR_EACH_STAT (buffer, detail(chart->function, "buffers")) {
    if (!stat_member(buffer, "arena"))
      add_span(held, span_of(chart, buffer, "allocated", "freed"), stat_figure(buffer, "bytes"));
    add_span(live, span_of(chart, buffer, "first_use", "last_use"), stat_figure(buffer, "bytes"));
  }
  FOR_EACH_STAT (call, detail(chart->function, "calls")) {
    Span during = span_of(chart, call, "position", "position");
    add_span(held, during, stat_figure(call, "peak_bytes"));
    add_span(live, during, stat_figure(call, "lower_bound_bytes"));
    add_span(held, (Span){during.last + 1, chart->end}, stat_figure(call, "left_bytes"));
  }
  Panel panel = panel_begin(chart, stat_figure(chart->function, "peak_bytes"), CURVE_HEIGHT,
                            MARGIN + 2 * LINE_HEIGHT);
  draw_curve(chart, &panel, "held", held);
  draw_curve(chart, &panel, "live", live);
  draw_marks(chart, &panel, true);
  panel_end(chart, &panel, "sum", str("Total bytes"));
}

// Buffers

// Puts each box at the lowest offset that is free while it is held. They come largest first.
static void stack(Arena *arena, BoxVec boxes) {
  const Box **by_offset = ARENA_ARRAY(arena, const Box *, boxes.count);
  for (uint32_t placed = 0; placed < boxes.count; placed++) {
    Box *box = &boxes.items[placed];
    for (uint32_t i = 0; i < placed && by_offset[i]->offset < box->offset + box->bytes; i++) {
      const Box *other = by_offset[i];
      if (other->held.first <= box->held.last && box->held.first <= other->held.last &&
          other->offset + other->bytes > box->offset)
        box->offset = other->offset + other->bytes;
    }
    uint32_t at = placed;
    for (; at > 0 && by_offset[at - 1]->offset > box->offset; at--)
      by_offset[at] = by_offset[at - 1];
    by_offset[at] = box;
  }
}

static void draw_span(const Chart *chart, Panel *panel, const char *kind, Span span, double y,
                      double height, Str title) {
  render(&panel->shapes, "box",
         SLOTS(text_slot("kind", str(kind)), text_slot("title", title),
               number_slot(chart, "x", percent(chart, (double)span.first - 1)),
               number_slot(chart, "width", percent(chart, (double)(span.last - span.first + 1))),
               number_slot(chart, "y", y), number_slot(chart, "height", height)));
}

// The line alone where the place is one in the input, since a chart has thousands.
static Str short_place(Arena *arena, const cJSON *json) {
  uint64_t line = stat_figure(json, "input_line");
  return line ? str_format(arena, "line %" PRIu64, line) : place_text(arena, json);
}

static void draw_box(const Chart *chart, Panel *panel, const Box *box) {
  Arena *arena = chart->arena;
  Str size = size_text(arena, box->bytes), place = short_place(arena, box->buffer);
  Str title =
      str_format(arena, "%s, %s, %s", size.data, place.data, stat_text(box->buffer, "type").data);
  if (stat_member(box->buffer, "arena"))
    title = str_format(arena, "%s, at offset %" PRIu64, title.data, box->offset);
  double y = y_of(panel, (double)(box->offset + box->bytes));
  double height = y_of(panel, (double)box->offset) - y;
  if (box->held.first != box->live.first || box->held.last != box->live.last)
    draw_span(chart, panel, "held", box->held, y, height, title);
  double width = percent(chart, (double)(box->live.last - box->live.first + 1));
  const char *peak_kind = width < 1 ? "in-peak narrow" : "in-peak";
  draw_span(chart, panel, stat_flag(box->buffer, "in_peak") ? peak_kind : "live", box->live, y,
            height, title);
  if (height >= LINE_HEIGHT && width >= LABEL_WIDTH && stat_member(box->buffer, "input_line"))
    render(&panel->labels, "box-label",
           SLOTS(number_slot(chart, "x", percent(chart, (double)box->live.first - 1) + width / 2),
                 number_slot(chart, "y", y + height / 2),
                 text_slot("text", str_format(arena, "%s, %s", size.data, place.data))));
}

// A panel's height follows its share of the peak.
static void draw_boxes(Chart *chart, BoxVec boxes, uint64_t top, const char *kind, Str title) {
  for (uint32_t i = 0; i < boxes.count; i++)
    top = clamp(boxes.items[i].offset + boxes.items[i].bytes, top, UINT64_MAX);
  uint64_t peak = clamp(stat_figure(chart->function, "peak_bytes"), 1, UINT64_MAX);
  double share = top < peak ? (double)top / (double)peak : 1;
  uint64_t highest = clamp((uint64_t)LOWEST_PANEL * boxes.count, 0, HIGHEST_PANEL);
  uint64_t half_pixels = (uint64_t)(2 * (double)highest * share);
  uint64_t rise = clamp((half_pixels + 1) / 2, LOWEST_PANEL, HIGHEST_PANEL);
  Panel panel = panel_begin(chart, top, (double)rise, MARGIN);
  for (uint32_t i = 0; i < boxes.count; i++)
    draw_box(chart, &panel, &boxes.items[i]);
  draw_marks(chart, &panel, false);
  panel_end(chart, &panel, kind, title);
}

// Returns how many it drew.
static uint32_t draw_buffers(Chart *chart, ItemVec buffers) {
  BoxVec separate = {0}, packed[MOST_ARENAS] = {0};
  for (uint32_t i = 0; i < buffers.count; i++) {
    const cJSON *buffer = buffers.items[i].json;
    Span live = span_of(chart, buffer, "first_use", "last_use");
    Box box = {buffer, live, live, stat_figure(buffer, "offset"), buffers.items[i].bytes};
    uint64_t arena = stat_figure(buffer, "arena");
    if (!stat_member(buffer, "arena")) {
      box.held = span_of(chart, buffer, "allocated", "freed");
      VEC_PUSH(chart->arena, &separate, box);
    } else if (arena < MOST_ARENAS) {
      VEC_PUSH(chart->arena, &packed[arena], box);
    }
  }

  uint32_t drawn = separate.count;
  const cJSON *arena = cJSON_GetArrayItem(detail(chart->function, "arenas"), 0);
  for (size_t i = 0; arena && i < MOST_ARENAS; arena = arena->next, i++) {
    uint64_t bytes = stat_figure(arena, "bytes");
    Str space = stat_text(arena, "memory_space");
    draw_boxes(chart, packed[i], bytes, "arena",
               str_format(chart->arena, "Offsets in %s of %s%s%s",
                          !stat_member(arena, "in")                  ? "an arena"
                          : str_is(stat_text(arena, "in"), "global") ? "a global arena"
                                                                     : "a workspace",
                          size_text(chart->arena, bytes).data,
                          space.length ? ", in memory space " : "", space.data));
    drawn += packed[i].count;
  }
  stack(chart->arena, separate);
  if (separate.count > 0)
    draw_boxes(
        chart, separate, 0, "stacked",
        str("Separate allocations, stacked for display: the offsets are not real addresses"));
  return drawn;
}

static void draw_copies(Chart *chart, ItemVec copies) {
  Panel panel = {.floor = COPIES_HEIGHT,
                 .ticks = {chart->arena},
                 .shapes = {chart->arena},
                 .labels = {chart->arena}};
  for (uint32_t i = 0; i < copies.count; i++) {
    const cJSON *copy = copies.items[i].json;
    Str size =
        has_known_size(copy) ? size_text(chart->arena, copies.items[i].bytes) : str("Unknown size");
    draw_span(chart, &panel, "copy", span_of(chart, copy, "position", "position"), 2, COPIES_HEIGHT,
              str_format(chart->arena, "%s, %s, %s", size.data,
                         short_place(chart->arena, copy).data, stat_text(copy, "cause").data));
  }
  if (copies.count > 0)
    panel_end(chart, &panel, "moves", str("Copies"));
}

// Cuts the list to its largest, and takes them off the count.
static void keep_largest(ItemVec *items, uint32_t most, uint32_t *boxes_left) {
  items_rank(*items);
  items->count = (uint32_t)clamp(clamp(items->count, 0, most), 0, *boxes_left);
  *boxes_left -= items->count;
}

static void note_omission(Writer *out, const char *what, uint32_t count) {
  if (count > 0)
    write_str(out, str_format(out->arena, "%s, not drawn: %s. ", what,
                              count_text(out->arena, count).data));
}

Str chart_render(Arena *arena, const cJSON *function, uint32_t rank, uint32_t *boxes_left) {
  const cJSON *details = stat_member(function, "details");
  Chart chart = {
      arena, function, details, clamp(stat_figure(details, "end"), 1, UINT32_MAX), {arena}};
  ItemVec buffers = {0}, copies = {0};
  uint32_t unknown = 0;
  FOR_EACH_STAT (buffer, detail(function, "buffers"))
    if (has_known_size(buffer))
      items_add(arena, &buffers, buffer, stat_figure(buffer, "bytes"), rank);
    else
      unknown++;
  FOR_EACH_STAT (copy, detail(function, "copies"))
    items_add(arena, &copies, copy, stat_figure(copy, "bytes"), rank);
  uint32_t buffer_count = buffers.count, copy_count = copies.count;
  keep_largest(&buffers, MOST_BUFFERS, boxes_left);
  keep_largest(&copies, MOST_COPIES, boxes_left);

  draw_totals(&chart);
  Writer omissions = {arena};
  note_omission(&omissions, "Buffers of unknown size", unknown);
  note_omission(&omissions, "Further buffers", buffer_count - draw_buffers(&chart, buffers));
  note_omission(&omissions, "Calls that count in the total",
                (uint32_t)cJSON_GetArraySize(detail(function, "calls")));
  note_omission(&omissions, "Smaller copies", copy_count - copies.count);
  draw_copies(&chart, copies);
  return rendered(arena, "chart",
                  SLOTS(number_slot(&chart, "rank", rank),
                        text_slot("omissions", writer_result(&omissions)),
                        markup_slot("panels", writer_result(&chart.panels))));
}
