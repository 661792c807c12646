#include "protocol/job/budgets.h"

#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"

#include <inttypes.h>

enum { MOST_NOTES = 3 };

// The largest few of the ops that are offered, largest first. Of equals, the earlier wins.
typedef struct Largest {
  struct Sized {
    const Op *op;
    int64_t bytes;
    const char *what;
  } items[MOST_NOTES + 1];
  size_t count;
} Largest;

static void offer(Largest *largest, const Op *op, int64_t bytes, const char *what) {
  size_t at = largest->count;
  for (; at > 0 && largest->items[at - 1].bytes < bytes; at--)
    largest->items[at] = largest->items[at - 1];
  largest->items[at] = (struct Sized){op, bytes, what};
  largest->count += largest->count < MOST_NOTES;
}

static const char *name_of(Context *ctx, const Usage *usage) {
  if (!op_has(usage->unit, OP_FUNCTION))
    return "the code outside functions";
  const Attr *name = symbol_name(usage->unit);
  Writer out = {.arena = &ctx->scratch};
  write_char(&out, '@');
  spell_name(&out, name ? name->text : str(""));
  return writer_result(&out).data;
}

static const char *counted(Context *ctx, uint64_t count, const char *one, const char *many) {
  return str_format(&ctx->scratch, "%" PRIu64 " %s", count, count == 1 ? one : many).data;
}

static const char *size_text(Context *ctx, int64_t bytes) {
  return bytes == BYTES_UNKNOWN ? "unknown size" : counted(ctx, (uint64_t)bytes, "byte", "bytes");
}

static void note_largest(Context *ctx, Diagnostic *error, const Largest *largest) {
  for (size_t i = 0; i < largest->count; i++)
    report_note(ctx, error, largest->items[i].op->loc, "the %s %s, of %s", i ? "next" : "largest",
                largest->items[i].what, size_text(ctx, largest->items[i].bytes));
}

// A module often has no place of its own, so its first copy or buffer stands for it.
static Loc place_of(const Usage *usage, const Op *first) {
  return op_has(usage->unit, OP_FUNCTION) || !first ? usage->unit->loc : first->loc;
}

static bool check_copies(Context *ctx, uint64_t most, UsageVec functions) {
  uint64_t total = 0;
  const Usage *worst = NULL;
  Largest largest = {0};
  for (uint32_t i = 0; i < functions.count; i++) {
    const Usage *usage = &functions.items[i];
    total += usage->copies.count;
    if (!worst || usage->copies.count > worst->copies.count)
      worst = usage;
    for (uint32_t j = 0; j < usage->copies.count; j++)
      offer(&largest, usage->copies.items[j].op, usage->copies.items[j].bytes, "copy");
  }
  if (total <= most)
    return false;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, place_of(worst, worst->copies.items[0].op),
      "the module has %s, over the budget of %" PRIu64 " (--max-copies); %s has %" PRIu32
      ", and --explain gives the cause of each",
      counted(ctx, total, "copy", "copies"), most, name_of(ctx, worst), worst->copies.count);
  note_largest(ctx, error, &largest);
  report_emit(ctx, error);
  return true;
}

bool buffer_is_in_peak(const Usage *usage, const BufferUsage *buffer) {
  if (buffer->arena)
    return buffer_is_live_at(buffer, usage->lower_bound.position);
  return buffer->allocated <= usage->peak.position && usage->peak.position <= buffer->freed;
}

int64_t call_bytes_in_peak(const Usage *usage, const CallUsage *call) {
  uint32_t position = usage->peak.position;
  return call->position == position ? call->peak : call->position < position ? call->left : 0;
}

static Largest largest_at_peak(const Usage *usage) {
  Largest largest = {0};
  for (uint32_t i = 0; i < usage->buffers.count; i++)
    if (buffer_is_in_peak(usage, &usage->buffers.items[i]))
      offer(&largest, usage->buffers.items[i].op, usage->buffers.items[i].bytes, "buffer in it");
  for (uint32_t i = 0; i < usage->calls.count; i++) {
    const CallUsage *call = &usage->calls.items[i];
    if (call_bytes_in_peak(usage, call))
      offer(&largest, call->op, call_bytes_in_peak(usage, call),
            call->position == usage->peak.position ? "part of it is what this call holds"
                                                   : "part of it is what this call leaves");
  }
  return largest;
}

static bool check_peak(Context *ctx, uint64_t most, const Usage *usage) {
  if ((uint64_t)usage->peak.bytes <= most)
    return usage->doubt.op;
  Diagnostic *error = report_new(ctx, SEVERITY_ERROR, DIAG_BUDGET, place_of(usage, usage->peak.op),
                                 "%s holds %s at its peak, over the budget of %" PRIu64
                                 " (--max-peak-bytes); the lower bound is %" PRId64
                                 ", and --report=FILE.html draws the buffers",
                                 name_of(ctx, usage), size_text(ctx, usage->peak.bytes), most,
                                 usage->lower_bound.bytes);
  // With an arena, the peak itself only marks where the last allocation happens to be.
  if (usage->arenas.count > 0 && usage->lower_bound.op)
    report_note(ctx, error, usage->lower_bound.op->loc, "the most is in use here");
  else if (usage->peak.op)
    report_note(ctx, error, usage->peak.op->loc, "the peak is reached here");
  Largest largest = largest_at_peak(usage);
  note_largest(ctx, error, &largest);
  report_emit(ctx, error);
  return true;
}

// Only the function that a doubt starts in gets the error, and not each of its callers.
static bool check_doubt(Context *ctx, const char *flag, uint64_t most, const Usage *usage) {
  if (!usage->doubt.op || usage->doubt.is_inherited)
    return false;
  report_emit(ctx, report_new(ctx, SEVERITY_ERROR, DIAG_BUDGET, usage->doubt.op->loc,
                              "the budget of %" PRIu64 " (--%s) cannot be shown to hold for %s: %s",
                              most, flag, name_of(ctx, usage), doubt_reason(usage->doubt.kind)));
  return true;
}

Overruns *budgets_check(Context *ctx, const JobOptions *options, UsageVec functions) {
  Bound copies = options->max_copies, peak = options->max_peak_bytes;
  bool too_many_copies = copies.given && check_copies(ctx, copies.most, functions);
  Overruns *overruns = ARENA_ARRAY(&ctx->scratch, Overruns, functions.count);
  for (uint32_t i = 0; i < functions.count; i++) {
    const Usage *usage = &functions.items[i];
    // Bufferizing may yet add copies. No other doubt changes their count.
    bool may_copy = copies.given && usage->doubt.kind == DOUBT_TENSORS &&
                    check_doubt(ctx, "max-copies", copies.most, usage);
    overruns[i] = (Overruns){may_copy || (too_many_copies && usage->copies.count > 0),
                             peak.given && check_peak(ctx, peak.most, usage)};
    if (peak.given)
      check_doubt(ctx, "max-peak-bytes", peak.most, usage);
  }
  return overruns;
}
