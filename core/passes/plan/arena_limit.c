#include "core/buffers/bytes.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/passes/plan/arenas.h"

#include <inttypes.h>

enum { MOST_NOTES = 16, STEPS_IN_AN_EFFORT = 1000000 };

static void note_peak(const Packer *packer, const Group *group, Diagnostic *error) {
  Context *ctx = packer->ctx;
  uint32_t position = 0, count = 0;
  int64_t most = most_live_bytes(ctx, group->items.items, group->items.count, &position), rest = 0;
  // The ids of their values, largest buffer first.
  Keyed *live = ARENA_ARRAY(&ctx->scratch, Keyed, group->items.count);
  for (uint32_t i = 0; i < group->items.count; i++) {
    const PackedItem *item = &group->items.items[i];
    if (item->range.start <= position && position <= item->range.end)
      live[count++] = (Keyed){-item->bytes, group->values.items[i]->id};
  }
  sort_keyed(ctx, live, count);
  Loc peak = order_op_at(packer->plan->lifetimes->order, position)->loc;
  report_note(ctx, error, peak, "the peak is here, with %" PRId64 " bytes live in %u buffer%s",
              most, count, plural(count));
  for (uint32_t i = 0; i < count; i++) {
    const Value *value = packer->plan->lifetimes->graph->of_value[live[i].index]->value;
    if (i < MOST_NOTES)
      report_note(ctx, error, value->op->loc, "live at the peak: %" PRId64 " bytes of '%s'",
                  -live[i].key, type_text(ctx, value->type));
    else
      rest = bytes_add(rest, -live[i].key);
  }
  if (count > MOST_NOTES)
    report_note(ctx, error, peak, "live at the peak: %" PRId64 " bytes in %u more", rest,
                count - MOST_NOTES);
  if (group->bytes > most)
    report_note(ctx, error, peak, "alignment and gaps between buffers add %" PRId64 " bytes",
                group->bytes - most);
}

static void report_too_large(const Packer *packer, const Group *group, const char *verdict) {
  Context *ctx = packer->ctx;
  const Attr *space = group->memory_space;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, packer->function->loc,
      "the arena of @%s%s%s needs %" PRId64 " bytes, but max-bytes is %" PRId64 "; %s",
      op_property(packer->function, "sym_name")->text.data, space ? " in memory space " : "",
      space ? attr_text(ctx, space) : "", group->bytes, packer->max_bytes, verdict);
  note_peak(packer, group, error);
  report_emit(ctx, error);
}

void check_limit(const Packer *packer, const Group *group) {
  if (group->bytes > packer->max_bytes)
    report_too_large(packer, group, "an arena that is already there is not packed again");
}

void pack_within_limit(const Packer *packer, Group *group) {
  static const char *const verdicts[] = {
      [FIT_TOO_MUCH_LIVE] = "fitting is impossible, since more than that is live at once",
      [FIT_IMPOSSIBLE] = "fitting is impossible, since the search has ruled out every packing",
      [FIT_NOT_FOUND] = "no packing that fits was found, but a higher search-effort may find one",
  };
  Fit fit = fit_items(packer->ctx, group->items.items, group->items.count, packer->max_bytes,
                      bytes_multiply(packer->search_effort, STEPS_IN_AN_EFFORT), &group->bytes);
  if (fit != FIT_FOUND)
    report_too_large(packer, group, verdicts[fit]);
}

void check_left_out(const Packer *packer) {
  Context *ctx = packer->ctx;
  uint32_t count = packer->left_out.count;
  if (!count || packer->max_bytes == INT64_MAX)
    return;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, packer->function->loc,
      "max-bytes cannot be shown to hold for @%s: %u temporar%s cannot be packed",
      op_property(packer->function, "sym_name")->text.data, count, count == 1 ? "y" : "ies");
  for (uint32_t i = 0; i < count && i < MOST_NOTES; i++) {
    const LeftOut *left = &packer->left_out.items[i];
    report_note(ctx, error, left->value->op->loc, "'%s' stays outside the arena, because %s",
                type_text(ctx, left->value->type), left->reason);
  }
  report_emit(ctx, error);
}
