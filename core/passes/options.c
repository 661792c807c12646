#include "core/passes/options.h"

#include "core/ir/report.h"
#include "core/support/number.h"

#define BLANKS " \t\r\n"

size_t option_text_find(Context *ctx, Str text, const char *stops) {
  size_t depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.length; at++) {
    guard_poll(&ctx->guard);
    char c = text.data[at];
    if (quote && c == quote)
      quote = 0;
    else if (quote || c == '\0')
      continue;
    else if (depth == 0 && strchr(stops, c))
      return at;
    else if (c == '"' || c == '\'')
      quote = c;
    else if (c == '{')
      depth++;
    else if (c == '}' && depth > 0)
      depth--;
  }
  return text.length;
}

bool option_text_to_bool(Str text, bool *result) {
  *result = text.length == 0 || str_is(text, "1") || str_is(text, "true") || str_is(text, "True") ||
            str_is(text, "TRUE");
  return *result || str_is(text, "0") || str_is(text, "false") || str_is(text, "False") ||
         str_is(text, "FALSE");
}

const PassOption *pass_option_named(Context *ctx, const Pass *pass, Str name) {
  Nearest nearest = {.word = name};
  for (size_t i = 0; i < pass->option_count; i++)
    if (str_is(name, pass->options[i].name))
      return &pass->options[i];
  for (size_t i = 0; i < pass->option_count; i++)
    nearest_offer(&nearest, pass->options[i].name);
  if (!nearest.best)
    fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "unknown option '%.*s': pass '%s' takes none",
            STR_ARG(name), pass->name);
  fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "unknown option '%.*s' of pass '%s'%s", STR_ARG(name),
          pass->name, nearest_hint(&ctx->scratch, &nearest, ""));
}

typedef struct Setting {
  Context *ctx;
  const Pass *pass;
  const PassOption *option;
  Str value;
} Setting;

static _Noreturn void refuse(const Setting *setting, const char *wanted, const char *hint) {
  Context *ctx = setting->ctx;
  fail_at(ctx, DIAG_PIPELINE, (Loc){0}, "option '%s' of pass '%s' takes %s, not '%.*s'%s",
          setting->option->name, setting->pass->name, wanted, STR_ARG(setting->value), hint);
}

static bool read_bool(const Setting *setting) {
  bool result = true;
  if (!option_text_to_bool(setting->value, &result))
    refuse(setting, "true or false", "");
  return result;
}

static int64_t read_integer(const Setting *setting) {
  uint64_t result = 0;
  if (!number_parse(setting->value, INT64_MAX, &result))
    refuse(setting, "a whole number from 0 to 2^63 - 1", "");
  return (int64_t)result;
}

static int read_choice(const Setting *setting) {
  Nearest nearest = {.word = setting->value};
  Str rest = str(setting->option->choices);
  for (int position = 0; rest.length > 0; position++) {
    Str choice = str_split(&rest, '|');
    if (str_equal(choice, setting->value))
      return position;
    nearest_offer(&nearest, str_copy(&setting->ctx->scratch, choice).data);
  }
  refuse(setting, setting->option->choices, nearest_hint(&setting->ctx->scratch, &nearest, ""));
}

static void *field_of(const PassOption *option, void *options) {
  return (char *)options + option->offset;
}

void pass_option_set(Context *ctx, const Pass *pass, const PassOption *option, void *options,
                     Str value) {
  Setting setting = {ctx, pass, option, value};
  void *field = field_of(option, options);
  switch (option->kind) {
  case OPTION_BOOL:
    *(bool *)field = read_bool(&setting);
    break;
  case OPTION_INTEGER:
    *(int64_t *)field = read_integer(&setting);
    break;
  case OPTION_STRING:
    *(Str *)field = value;
    break;
  case OPTION_CHOICE:
    *(int *)field = read_choice(&setting);
    break;
  case OPTION_LIST:
    VEC_PUSH(&ctx->arena, (StrVec *)field, value);
    break;
  }
}

// Removes one pair of `open` and `close` that holds the whole text.
static bool unwrap(Context *ctx, Str *text, char open, char close) {
  if (text->length < 2 || text->data[0] != open)
    return false;
  Str inside = str_drop(*text, 1);
  if (option_text_find(ctx, inside, (char[]){close, '\0'}) != --inside.length)
    return false;
  *text = inside;
  return true;
}

static Str unquote(Context *ctx, Str text) {
  text = str_trim(text);
  if (!unwrap(ctx, &text, '"', '"') && !unwrap(ctx, &text, '\'', '\''))
    unwrap(ctx, &text, '{', '}');
  return text;
}

// Removes and returns what precedes the first of `stops`, which is dropped too.
static Str take_until(Context *ctx, Str *rest, const char *stops) {
  Str taken = {rest->data, option_text_find(ctx, *rest, stops)};
  *rest = str_drop(*rest, taken.length + (taken.length < rest->length));
  return taken;
}

static void set_from_text(Context *ctx, const Pass *pass, const PassOption *option, void *options,
                          Str text) {
  text = unquote(ctx, text);
  if (option->kind != OPTION_LIST)
    pass_option_set(ctx, pass, option, options, text);
  else
    while (text.length > 0)
      pass_option_set(ctx, pass, option, options, unquote(ctx, take_until(ctx, &text, ",")));
}

void *pass_options_new(Context *ctx, const Pass *pass) {
  void *options = arena_alloc(&ctx->arena, 1, pass->options_size);
  for (size_t i = 0; i < pass->option_count; i++) {
    const PassOption *option = &pass->options[i];
    if (option->fallback)
      set_from_text(ctx, pass, option, options, str(option->fallback));
  }
  return options;
}

void pass_option_clear(const PassOption *option, void *options) {
  if (option->kind == OPTION_LIST)
    ((StrVec *)field_of(option, options))->count = 0;
}

void pass_options_parse(Context *ctx, const Pass *pass, void *options, Str text) {
  bool *given = ARENA_ARRAY(&ctx->scratch, bool, pass->option_count);
  while (text.length > 0) {
    Str value = take_until(ctx, &text, BLANKS);
    if (value.length == 0)
      continue;
    const PassOption *option = pass_option_named(ctx, pass, take_until(ctx, &value, "="));
    // A list that is given twice gathers the items of both.
    if (!given[option - pass->options])
      pass_option_clear(option, options);
    given[option - pass->options] = true;
    set_from_text(ctx, pass, option, options, value);
  }
}
