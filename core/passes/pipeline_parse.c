#include "core/ir/report.h"
#include "core/passes/options.h"
#include "core/passes/pipeline.h"
#include "core/syntax/admission.h"

#define MODULE "builtin.module"

#define FALLBACK_HINT " If another tool has it, name that one, as with --fallback=mlir-opt"

const char *fallback_hint(const Nearest *nearest) {
  return nearest_is_close(nearest) ? FALLBACK_HINT : "." FALLBACK_HINT;
}

static const Pass *require_pass(Context *ctx, const Pipeline *pipeline, Str name) {
  for (const Pass *const *pass = pipeline->known; *pass; pass++)
    if (str_is(name, (*pass)->name))
      return *pass;
  Nearest nearest = {.word = name};
  for (const Pass *const *pass = pipeline->known; *pass; pass++)
    nearest_offer(&nearest, (*pass)->name);
  fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "unknown pass '%.*s'%s%s", STR_ARG(name),
          nearest_hint(&ctx->scratch, &nearest, ""), fallback_hint(&nearest));
}

static const Nest *nest_new(Context *ctx, const Nest *outer, Str op_name) {
  return arena_copy(&ctx->arena, &(Nest){outer, op_name}, sizeof(Nest));
}

// Where `pass` runs when it is written inside `nest`.
static const Nest *nest_for(Context *ctx, const Pass *pass, const Nest *nest) {
  Str around = nest ? nest->op_name : str(MODULE);
  if (!pass->anchor || str_is(around, pass->anchor))
    return nest;
  if (nest && around.length == 0)
    return nest_new(ctx, nest->outer, str(pass->anchor));
  if (!str_is(around, MODULE))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "pass '%s' runs on '%s', but is nested in '%.*s'",
            pass->name, pass->anchor, STR_ARG(around));
  return nest_new(ctx, nest, str(pass->anchor));
}

PipelineStep *pipeline_add(Context *ctx, Pipeline *pipeline, const Nest *nest, Str pass_name) {
  const Pass *pass = require_pass(ctx, pipeline, pass_name);
  PipelineStep step = {pass, pass_options_new(ctx, pass), nest_for(ctx, pass, nest)};
  VEC_PUSH(&ctx->arena, &pipeline->steps, step);
  return &VEC_LAST(&pipeline->steps);
}

void pipeline_add_written(Context *ctx, Pipeline *pipeline, const WrittenPass *written) {
  PipelineStep *step = pipeline_add(ctx, pipeline, written->nest, written->name);
  pass_options_parse(ctx, step->pass, step->options, written->options);
}

typedef struct Reader {
  Context *ctx;
  Str rest;
  WrittenPasses passes;
} Reader;

static _Noreturn void expected(Reader *reader, const char *what) {
  enum { SHOWN_BYTES = 40 };
  Str rest = reader->rest;
  if (rest.length == 0)
    fail_at(reader->ctx, DIAG_PIPELINE, (Loc){0}, "expected %s at the end of the pass pipeline",
            what);
  rest.length = rest.length < SHOWN_BYTES ? rest.length : SHOWN_BYTES;
  fail_at(reader->ctx, DIAG_PIPELINE, (Loc){0}, "expected %s in the pass pipeline, before '%.*s'",
          what, STR_ARG(rest));
}

static bool next_is(Reader *reader, char c) {
  reader->rest = str_trim(reader->rest);
  return reader->rest.length > 0 && reader->rest.data[0] == c;
}

static bool take(Reader *reader, char c) {
  if (!next_is(reader, c))
    return false;
  reader->rest = str_drop(reader->rest, 1);
  return true;
}

static Str take_until(Reader *reader, const char *stops) {
  Str rest = str_trim(reader->rest);
  Str taken = {rest.data, option_text_find(reader->ctx, rest, stops)};
  reader->rest = str_drop(rest, taken.length);
  return taken;
}

static Str take_name(Reader *reader) {
  return take_until(reader, ",(){} \t\r\n");
}

static void read_pass(Reader *reader, const Nest *nest, Str name) {
  WrittenPass pass = {name, str(""), nest};
  if (take(reader, '{')) {
    pass.options = take_until(reader, "}");
    if (!take(reader, '}'))
      expected(reader, "a closing '}' or quote");
  }
  VEC_PUSH(&reader->ctx->arena, &reader->passes, pass);
}

static const Nest *nest_named(Context *ctx, const Nest *outer, Str name) {
  if (str_is(name, "any"))
    return nest_new(ctx, outer, (Str){0});
  if (!memchr(name.data, '.', name.length))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0},
            "expected 'any' or an op's full name, such as 'func.func', in place of '%.*s('",
            STR_ARG(name));
  // A misspelt name would match no op, and its passes would silently not run.
  if (!op_name_is_admitted(ctx, name))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "unknown op '%.*s' in the pass pipeline%s", STR_ARG(name),
            op_name_suggestion(ctx, name));
  return nest_new(ctx, outer, name);
}

static void read_list(Reader *reader, const Nest *nest);

// Reads what follows a '('.
static void read_nested(Reader *reader, const Nest *nest) {
  context_enter(reader->ctx, (Loc){0});
  if (!next_is(reader, ')'))
    read_list(reader, nest);
  if (!take(reader, ')'))
    expected(reader, "',' or ')'");
  context_leave(reader->ctx);
}

static void read_list(Reader *reader, const Nest *nest) {
  do {
    Str name = take_name(reader);
    if (name.length == 0)
      expected(reader, "the name of a pass");
    if (take(reader, '('))
      read_nested(reader, nest_named(reader->ctx, nest, name));
    else
      read_pass(reader, nest, name);
  } while (take(reader, ','));
}

// Takes `builtin.module(` or `any(` if its parenthesis holds all the rest, and so is the root.
static bool take_root(Reader *reader) {
  Reader ahead = *reader;
  Str name = take_name(&ahead);
  if (!(str_is(name, MODULE) || str_is(name, "any")) || !take(&ahead, '('))
    return false;
  Str inside = ahead.rest;
  for (size_t depth = 1; depth > 0 && ahead.rest.length > 0;) {
    take_until(&ahead, "()");
    if (take(&ahead, '('))
      depth++;
    else if (take(&ahead, ')'))
      depth--;
  }
  if (next_is(&ahead, ','))
    return false;
  reader->rest = inside;
  return true;
}

WrittenPasses pipeline_read(Context *ctx, Str text) {
  Reader reader = {ctx, text};
  if (text.length == 0 || str_trim(text).length == 0)
    return reader.passes;
  if (take_root(&reader))
    read_nested(&reader, NULL);
  else
    read_list(&reader, NULL);
  if (str_trim(reader.rest).length > 0)
    expected(&reader, "',' or the end");
  return reader.passes;
}

void pipeline_parse(Context *ctx, Pipeline *pipeline, Str text) {
  WrittenPasses passes = pipeline_read(ctx, text);
  for (uint32_t i = 0; i < passes.count; i++)
    pipeline_add_written(ctx, pipeline, &passes.items[i]);
}
