#include "core/passes/pipeline.h"

static bool holds(const Nest *outer, const Nest *inner) {
  while (inner && inner != outer)
    inner = inner->outer;
  return inner == outer;
}

static void open_nests(Writer *out, const Nest *open, const Nest *nest) {
  if (nest == open)
    return;
  open_nests(out, open, nest->outer);
  write_str(out, nest->op_name.length ? nest->op_name : str("any"));
  write_char(out, '(');
}

Str pipeline_write(Arena *arena, WrittenPasses passes) {
  Writer out = {.arena = arena};
  const Nest *open = NULL;
  for (uint32_t i = 0; i < passes.count; i++) {
    const WrittenPass *pass = &passes.items[i];
    for (; open && !holds(open, pass->nest); open = open->outer)
      write_char(&out, ')');
    write_text(&out, i > 0 ? "," : "");
    open_nests(&out, open, pass->nest);
    open = pass->nest;
    write_str(&out, pass->name);
    if (pass->options.length)
      write_str(&out, str_format(arena, "{%.*s}", STR_ARG(pass->options)));
  }
  for (; open; open = open->outer)
    write_char(&out, ')');
  return writer_result(&out);
}
