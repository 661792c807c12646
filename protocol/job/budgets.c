#include "protocol/job/budgets.h"

#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"

#include <inttypes.h>

enum { MOST_NOTES = 3 };

// The largest few of the ops that are offered, largest first. Of equals, the earlier wins.
typedef struct Largest {
  struct Sized {
    const Op *op;
    int64_t bytes;
  } items[MOST_NOTES + 1];
  size_t count;
} Largest;

static void offer(Largest *largest, const Op *op, int64_t bytes) {
  size_t at = largest->count;
  for (; at > 0 && largest->items[at - 1].bytes < bytes; at--)
    largest->items[at] = largest->items[at - 1];
  largest->items[at] = (struct Sized){op, bytes};
  largest->count += largest->count < MOST_NOTES;
}

static const char *name_of(Context *ctx, const Usage *usage) {
  const Attr *name = symbol_name(usage->function);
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
      offer(&largest, usage->copies.items[j].op, usage->copies.items[j].bytes);
  }
  if (total <= most)
    return false;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUDGET, worst->function->loc,
      "the module has %s, over the budget of %" PRIu64 " (--max-copies); %s has %" PRIu32
      ", and --explain gives the cause of each",
      counted(ctx, total, "copy", "copies"), most, name_of(ctx, worst), worst->copies.count);
  for (size_t i = 0; i < largest.count; i++)
    report_note(ctx, error, largest.items[i].op->loc, "%s copy, of %s",
                i == 0 ? "the largest" : "the next", size_text(ctx, largest.items[i].bytes));
  report_emit(ctx, error);
  return true;
}

bool buffer_is_in_peak(const Usage *usage, const BufferUsage *buffer) {
  if (buffer->arena)
    return buffer_is_live_at(buffer, usage->lower_bound.position);
  return buffer->allocated <= usage->peak.position && usage->peak.position <= buffer->freed;
}

static Largest largest_at_peak(const Usage *usage) {
  Largest largest = {0};
  for (uint32_t i = 0; i < usage->buffers.count; i++)
    if (buffer_is_in_peak(usage, &usage->buffers.items[i]))
      offer(&largest, usage->buffers.items[i].op, usage->buffers.items[i].bytes);
  return largest;
}

static void warn_of_unknown_size(Context *ctx, const Usage *usage) {
  for (uint32_t i = 0; i < usage->buffers.count; i++)
    if (usage->buffers.items[i].bytes == BYTES_UNKNOWN) {
      report_emit(ctx,
                  report_new(ctx, SEVERITY_WARNING, DIAG_BUDGET, usage->buffers.items[i].op->loc,
                             "--max-peak-bytes leaves out the buffers of unknown size in %s, "
                             "such as this one",
                             name_of(ctx, usage)));
      return;
    }
}

static bool check_peak(Context *ctx, uint64_t most, const Usage *usage) {
  warn_of_unknown_size(ctx, usage);
  if ((uint64_t)usage->peak.bytes <= most)
    return false;
  Diagnostic *error = report_new(ctx, SEVERITY_ERROR, DIAG_BUDGET, usage->function->loc,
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
  for (size_t i = 0; i < largest.count; i++)
    report_note(ctx, error, largest.items[i].op->loc, "%s buffer in it, of %s",
                i == 0 ? "the largest" : "the next", size_text(ctx, largest.items[i].bytes));
  report_emit(ctx, error);
  return true;
}

// A pipeline that forgets to bufferize would otherwise meet any budget in silence.
static void warn_of_tensors(Context *ctx, UsageVec functions) {
  for (uint32_t i = 0; i < functions.count; i++)
    WALK_OPS (op, ctx, functions.items[i].function)
      for (uint32_t j = 0; j < op->result_count; j++)
        if (type_is_tensor_like(op->results[j].type) && !op_is(op, "bufferization.to_tensor")) {
          report_emit(ctx, report_new(ctx, SEVERITY_WARNING, DIAG_BUDGET, op->loc,
                                      "budgets count only buffers, and %s still has tensors",
                                      name_of(ctx, &functions.items[i])));
          return;
        }
}

Overruns *budgets_check(Context *ctx, const JobOptions *options, UsageVec functions) {
  Budget copies = options->max_copies, peak = options->max_peak_bytes;
  if (copies.given || peak.given)
    warn_of_tensors(ctx, functions);
  bool too_many_copies = copies.given && check_copies(ctx, copies.most, functions);
  Overruns *overruns = ARENA_ARRAY(&ctx->scratch, Overruns, functions.count);
  for (uint32_t i = 0; i < functions.count; i++)
    overruns[i] = (Overruns){too_many_copies && functions.items[i].copies.count > 0,
                             peak.given && check_peak(ctx, peak.most, &functions.items[i])};
  return overruns;
}
