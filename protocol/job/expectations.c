#include "protocol/job/expectations.h"

#include "protocol/job/pattern.h"

#include <ctype.h>

// A line of the source, or the place of diagnostics that have none.
typedef struct Target {
  VEC(struct Expectation *) expected;
} Target;

typedef struct Expectation {
  Severity severity;
  Place place; // Of the comment.
  Str text;
  const char *regex; // NULL unless the text is a pattern.
  bool met;
} Expectation;

struct Expectations {
  Context *ctx;
  DiagnosticSink *sink;
  void *sink_data;
  uint32_t first_line, line_count;
  Target *lines, unknown;
  VEC(Expectation *) all;
  bool only_expected, failed;
};

static void mismatch(Expectations *state, Place place, Str message) {
  state->failed = true;
  Diagnostic diagnostic = {SEVERITY_ERROR, DIAG_EXPECTATION, place, message};
  state->sink(state->sink_data, arena_copy(&state->ctx->arena, &diagnostic, sizeof diagnostic));
}

// NULL for a line that is not in the source.
static Target *target_at(Expectations *state, int64_t line) {
  int64_t index = line - state->first_line;
  return index >= 0 && index < state->line_count ? &state->lines[index] : NULL;
}

static void expect_at(Expectations *state, Target *target, Expectation *expectation) {
  if (target)
    VEC_PUSH(&state->ctx->arena, &target->expected, expectation);
}

// Reading comments

static bool take(Str *rest, const char *word) {
  if (!str_starts_with(*rest, word))
    return false;
  *rest = str_drop(*rest, strlen(word));
  return true;
}

typedef enum Aim { AIM_OFFSET, AIM_ABOVE, AIM_BELOW, AIM_UNKNOWN } Aim;

typedef struct Comment {
  Severity severity;
  bool is_pattern;
  Aim aim;
  int64_t offset;
  Str text;
  uint32_t column;
} Comment;

static bool take_severity(Str *rest, Severity *severity) {
  for (*severity = SEVERITY_ERROR; *severity <= SEVERITY_NOTE; ++*severity)
    if (take(rest, severity_name(*severity)))
      return true;
  return false;
}

static bool take_aim(Str *rest, Comment *comment) {
  static const char *const words[] = {
      [AIM_ABOVE] = "@above", [AIM_BELOW] = "@below", [AIM_UNKNOWN] = "@unknown"};
  for (comment->aim = AIM_UNKNOWN; comment->aim != AIM_OFFSET; comment->aim--)
    if (take(rest, words[comment->aim]))
      return true;
  bool backwards = take(rest, "@-");
  if (!backwards && !take(rest, "@+"))
    return true;
  size_t digits = 0;
  for (; digits < rest->length && isdigit((unsigned char)rest->data[digits]); digits++)
    if (comment->offset <= UINT32_MAX)
      comment->offset = comment->offset * 10 + (rest->data[digits] - '0');
  *rest = str_drop(*rest, digits);
  comment->offset = backwards ? -comment->offset : comment->offset;
  return digits > 0;
}

// `rest` follows "expected-", and ends where the closing braces start.
static bool read_comment(Str rest, Comment *comment) {
  if (!take_severity(&rest, &comment->severity))
    return false;
  comment->is_pattern = take(&rest, "-re");
  while (take(&rest, " ") || take(&rest, "\t")) {
  }
  if (!take_aim(&rest, comment))
    return false;
  while (take(&rest, " ") || take(&rest, "\t")) {
  }
  comment->text = rest;
  return take(&comment->text, "{{");
}

// An expectation counts only if its braces end the line.
static bool find_comment(Str line, Comment *comment) {
  Str rest = str_trim(line);
  if (rest.length < 2 || !str_is(str_drop(rest, rest.length - 2), "}}"))
    return false;
  rest.length -= 2;
  Str prefix = str("expected-");
  for (const char *at; (at = memmem(rest.data, rest.length, prefix.data, prefix.length));) {
    rest = str_drop(rest, (size_t)(at - rest.data) + prefix.length);
    *comment = (Comment){.column = (uint32_t)(at - line.data) + 1};
    if (read_comment(rest, comment))
      return true;
  }
  return false;
}

static Expectation *add_expectation(Expectations *state, const Comment *comment, uint32_t line) {
  Arena *arena = &state->ctx->arena;
  Expectation *added = ARENA_NEW(arena, Expectation);
  *added = (Expectation){
      comment->severity, {state->ctx->input_name, line, comment->column}, comment->text};
  const char *fault =
      comment->is_pattern ? pattern_compile(arena, comment->text, &added->regex) : NULL;
  if (fault) {
    mismatch(state, added->place, str_format(arena, "this pattern %s", fault));
    return NULL;
  }
  VEC_PUSH(arena, &state->all, added);
  return added;
}

// @above and @below aim at the nearest line that holds no expectation itself.
static void read_comments(Expectations *state, Str source) {
  Target waiting = {0}, *above = NULL;
  for (uint32_t index = 0; index < state->line_count; index++) {
    guard_poll(&state->ctx->guard);
    uint32_t line = state->first_line + index;
    Comment comment;
    if (!find_comment(str_split(&source, '\n'), &comment)) {
      above = &state->lines[index];
      for (uint32_t i = 0; i < waiting.expected.count; i++)
        expect_at(state, above, waiting.expected.items[i]);
      waiting.expected.count = 0;
      continue;
    }
    Target *targets[] = {[AIM_OFFSET] = target_at(state, line + comment.offset),
                         [AIM_ABOVE] = above,
                         [AIM_BELOW] = &waiting,
                         [AIM_UNKNOWN] = &state->unknown};
    Expectation *added = add_expectation(state, &comment, line);
    if (added)
      expect_at(state, targets[comment.aim], added);
  }
}

// Matching

static bool text_matches(Context *ctx, const Expectation *expectation, Str message) {
  guard_poll(&ctx->guard);
  if (expectation->regex)
    return pattern_matches(&ctx->scratch, expectation->regex, message);
  return memmem(message.data, message.length, expectation->text.data, expectation->text.length);
}

static Target target_of(Expectations *state, Place place) {
  if (place.line == 0)
    return state->unknown;
  const Target *target = target_at(state, place.line);
  return target && str_equal(place.file, state->ctx->input_name) ? *target : (Target){0};
}

static void match(Expectations *state, const Diagnostic *diagnostic) {
  Target target = target_of(state, diagnostic->place);
  const Expectation *near_miss = NULL;
  bool repeated = false;
  for (uint32_t i = 0; i < target.expected.count; i++) {
    Expectation *expectation = target.expected.items[i];
    if (!text_matches(state->ctx, expectation, diagnostic->message))
      continue;
    if (expectation->severity != diagnostic->severity) {
      near_miss = expectation;
    } else if (expectation->met) {
      repeated = true;
    } else {
      expectation->met = true;
      return;
    }
  }
  Arena *arena = &state->ctx->arena;
  const char *severity = severity_name(diagnostic->severity);
  if (repeated)
    return;
  if (near_miss)
    mismatch(state, near_miss->place,
             str_format(arena, "this text was reported with the severity '%s', not '%s'", severity,
                        severity_name(near_miss->severity)));
  else if (!state->only_expected)
    mismatch(state, diagnostic->place,
             str_format(arena, "unexpected %s: %.*s", severity, STR_ARG(diagnostic->message)));
}

static void receive(void *data, const Diagnostic *diagnostic) {
  Expectations *state = data;
  // A passed limit ends the whole job, whatever was expected.
  if (diagnostic->code == DIAG_LIMIT) {
    state->failed = true;
    state->sink(state->sink_data, diagnostic);
    return;
  }
  match(state, diagnostic);
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    match(state, &diagnostic->notes.items[i]);
}

Expectations *expectations_begin(Context *ctx, const char *mode, Str source, uint32_t first_line) {
  Expectations *state = ARENA_NEW(&ctx->arena, Expectations);
  *state = (Expectations){ctx, ctx->diagnostic_sink, ctx->diagnostic_data, first_line,
                          .only_expected = strcmp(mode, "only-expected") == 0};
  for (Str rest = source; rest.length > 0; str_split(&rest, '\n')) {
    guard_poll(&ctx->guard);
    state->line_count++;
  }
  // An error at the end of the text is on the line after the last line break.
  state->lines = ARENA_ARRAY(&ctx->arena, Target, ++state->line_count);
  read_comments(state, source);
  ctx->diagnostic_sink = receive;
  ctx->diagnostic_data = state;
  return state;
}

bool expectations_end(Expectations *state) {
  Context *ctx = state->ctx;
  ctx->diagnostic_sink = state->sink;
  ctx->diagnostic_data = state->sink_data;
  for (uint32_t i = 0; i < state->all.count; i++) {
    const Expectation *expectation = state->all.items[i];
    if (!expectation->met)
      mismatch(state, expectation->place,
               str_format(&ctx->arena, "expected %s \"%.*s\" was not produced",
                          severity_name(expectation->severity), STR_ARG(expectation->text)));
  }
  return !state->failed;
}
