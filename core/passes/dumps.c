#include "core/passes/dumps.h"

bool dumps_are_wanted(const DumpOptions *options) {
  return options->before.count || options->after.count || options->before_all ||
         options->after_all || options->after_failure;
}

static bool is_named(TextVec names, const char *pass) {
  for (uint32_t i = 0; i < names.count; i++)
    if (strcmp(names.items[i], pass) == 0)
      return true;
  return false;
}

static bool dumps_success(const DumpOptions *options, const char *pass) {
  return !options->after_failure && (options->after_all || is_named(options->after, pass));
}

static void write_heading(Writer *out, const char *moment, const char *pass, const char *outcome) {
  const char *const pieces[] = {"// -----// IR Dump ", moment, pass, outcome, " //----- //\n"};
  for (size_t i = 0; i < COUNT_OF(pieces); i++)
    write_text(out, pieces[i]);
}

static void write_dump(Context *ctx, Dumps *dumps, const char *moment, const char *pass, Op *op) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  write_heading(dumps->out, moment, pass, "");
  print_op_alone(ctx, dumps->out, op, dumps->style);
  write_char(dumps->out, '\n');
  arena_rewind(&ctx->scratch, mark);
}

// On the main arena, since the printer rewinds the scratch arena as it goes.
static Str text_of(Context *ctx, const Dumps *dumps, Op *op) {
  Writer text = {.arena = &ctx->arena};
  ArenaMark mark = arena_mark(&ctx->scratch);
  print_op_alone(ctx, &text, op, dumps->style);
  arena_rewind(&ctx->scratch, mark);
  return writer_result(&text);
}

void dump_before(Context *ctx, Dumps *dumps, const char *pass, OpVec ops) {
  const DumpOptions *options = dumps->options;
  bool is_needed_later =
      options->after_failure || (options->after_change && dumps_success(options, pass));
  dumps->earlier = (StrVec){0};
  for (uint32_t i = 0; i < ops.count; i++) {
    if (options->before_all || is_named(options->before, pass))
      write_dump(ctx, dumps, "Before ", pass, ops.items[i]);
    if (is_needed_later)
      VEC_PUSH(&ctx->scratch, &dumps->earlier, text_of(ctx, dumps, ops.items[i]));
  }
  writer_flush(dumps->out);
}

void dump_after(Context *ctx, Dumps *dumps, const char *pass, OpVec ops) {
  if (!dumps_success(dumps->options, pass))
    return;
  StrMap earlier = {0};
  for (uint32_t i = 0; i < dumps->earlier.count; i++)
    *str_map_slot(&ctx->scratch, &earlier, dumps->earlier.items[i]) = dumps;
  for (uint32_t i = 0; i < ops.count; i++)
    if (!dumps->earlier.count || !str_map_get(&earlier, text_of(ctx, dumps, ops.items[i])))
      write_dump(ctx, dumps, "After ", pass, ops.items[i]);
  writer_flush(dumps->out);
}

void dump_failure(Dumps *dumps, const char *pass) {
  for (uint32_t i = 0; dumps->options->after_failure && i < dumps->earlier.count; i++) {
    write_heading(dumps->out, "After ", pass, " Failed");
    write_str(dumps->out, dumps->earlier.items[i]);
    write_char(dumps->out, '\n');
  }
  writer_flush(dumps->out);
}
