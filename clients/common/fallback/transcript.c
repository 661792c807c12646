#include "clients/common/fallback/transcript.h"

#include "core/support/utf8.h"
#include "protocol/job/expectations.h"

void transcript_add_finding(Transcript *transcript, const Finding *finding) {
  Arena *arena = transcript->arena;
  Finding copy = finding_copy(arena, finding);
  VEC_PUSH(
      arena, &transcript->entries,
      (Entry){arena_copy(arena, &copy, sizeof copy), .passes_begun = transcript->passes_begun});
}

void transcript_add_log(Transcript *transcript, Str piece) {
  if (piece.length > 0)
    VEC_PUSH(transcript->arena, &transcript->entries,
             (Entry){.log = str_copy(transcript->arena, piece)});
}

bool transcript_has_error(const Transcript *transcript) {
  for (uint32_t i = 0; i < transcript->entries.count; i++) {
    const Finding *finding = transcript->entries.items[i].finding;
    if (finding && finding->severity == SEVERITY_ERROR)
      return true;
  }
  return false;
}

// Reading a tool's diagnostics
//
//   FILE:LINE:COLUMN: error: the message,
//   which may go on
//   the line of the file
//       ^

// Takes ":N" off the end.
static bool take_number(Str *text, uint32_t *number) {
  const char *colon = text->length ? memrchr(text->data, ':', text->length) : NULL;
  uint64_t value = 0;
  if (!colon ||
      !number_parse(str_drop(*text, (size_t)(colon - text->data) + 1), UINT32_MAX, &value))
    return false;
  text->length = (size_t)(colon - text->data);
  *number = (uint32_t)value;
  return true;
}

static Place place_of(Str text) {
  Place place = {text};
  if (take_number(&place.file, &place.column) && take_number(&place.file, &place.line))
    return place;
  return (Place){str_is(text, "<unknown>:0") ? str("") : text};
}

// Lines of an IR dump are indented, so that no string in one is taken for a diagnostic.
static bool read_heading(Str line, Finding *finding) {
  for (size_t at = 0; at + 2 < line.length && line.data[0] != ' '; at++) {
    if (line.data[at] != ':' || line.data[at + 1] != ' ')
      continue;
    Str rest = str_drop(line, at + 2), word = str_split(&rest, ':');
    for (Severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
      if (str_is(word, severity_name(severity)) && str_starts_with(rest, " ")) {
        *finding = (Finding){severity, diagnostic_code_name(DIAG_FALLBACK),
                             place_of((Str){line.data, at}), str_drop(rest, 1)};
        return true;
      }
    return false;
  }
  return false;
}

static bool is_caret_line(Str line) {
  size_t carets = 0;
  for (size_t i = 0; i < line.length; i++) {
    if (line.data[i] != '^' && line.data[i] != '~' && line.data[i] != ' ')
      return false;
    carets += line.data[i] == '^';
  }
  return carets == 1;
}

// `rest` follows a heading. If a quote of the file comes before the next heading, this takes it,
// and adds what stands before it to the message.
static void take_quote(Str *rest, Finding *finding) {
  const char *quote = NULL;
  for (Str ahead = *rest; ahead.length > 0;) {
    Str line = str_split(&ahead, '\n');
    if (quote && is_caret_line(line)) {
      finding->message.length = (size_t)(quote - 1 - finding->message.data);
      *rest = ahead;
      return;
    }
    Str after = ahead;
    if (read_heading(line, &(Finding){0}) && !is_caret_line(str_split(&after, '\n')))
      return;
    quote = line.data;
  }
}

typedef VEC(Finding) FindingVec;

// The first is a diagnostic, and the others are its notes.
static void add_group(Transcript *transcript, FindingVec *group) {
  if (group->count == 0)
    return;
  group->items[0].notes = group->items + 1;
  group->items[0].note_count = group->count - 1;
  transcript_add_finding(transcript, &group->items[0]);
  group->count = 0;
}

void transcript_read(Transcript *transcript, Str errors, Str known_as, Str name) {
  FindingVec group = {0};
  Str log = {errors.data, 0};
  while (errors.length > 0) {
    Finding finding;
    if (!read_heading(str_split(&errors, '\n'), &finding)) {
      add_group(transcript, &group);
      log.length = (size_t)(errors.data - log.data);
      continue;
    }
    if (finding.severity != SEVERITY_NOTE)
      add_group(transcript, &group);
    transcript_add_log(transcript, log);
    // bufd quotes the user's file itself, since the tool may have read another text under its name.
    if (str_equal(finding.place.file, known_as)) {
      finding.place.file = name;
      take_quote(&errors, &finding);
    }
    VEC_PUSH(transcript->arena, &group, finding);
    log = (Str){errors.data, 0};
  }
  add_group(transcript, &group);
  transcript_add_log(transcript, log);
}

// Expectations

typedef struct Check {
  const Transcript *transcript;
  const JobRequest *request;
  const Receiver *receiver;
  Context ctx;
  bool passed;
} Check;

static void on_mismatch(void *data, const Diagnostic *diagnostic) {
  Check *check = data;
  Finding finding = finding_of_diagnostic(&check->ctx.arena, diagnostic);
  check->receiver->finding(check->receiver->data, &finding);
}

static Diagnostic diagnostic_of(Arena *arena, const Finding *finding) {
  bool is_limit = strcmp(finding->code, diagnostic_code_name(DIAG_LIMIT)) == 0;
  Diagnostic diagnostic = {finding->severity, is_limit ? DIAG_LIMIT : DIAG_FALLBACK, finding->place,
                           finding->message};
  for (size_t i = 0; i < finding->note_count; i++)
    VEC_PUSH(arena, &diagnostic.notes, diagnostic_of(arena, &finding->notes[i]));
  return diagnostic;
}

// mlir-opt 22 reports every expectation as unmet when it is not asked to check them.
static bool is_unmet_expectation(Str message) {
  Str end = str("\" was not produced");
  return str_starts_with(message, "expected ") && message.length > end.length &&
         str_equal(str_drop(message, message.length - end.length), end);
}

static void match_findings(void *data) {
  Check *check = data;
  Context *ctx = &check->ctx;
  const JobRequest *request = check->request;
  Expectations *expectations = expectations_begin(ctx, request->options.verify_diagnostics,
                                                  utf8_skip_bom(request->input), 1);
  for (uint32_t i = 0; i < check->transcript->entries.count; i++) {
    const Finding *finding = check->transcript->entries.items[i].finding;
    if (!finding || is_unmet_expectation(finding->message))
      continue;
    Diagnostic diagnostic = diagnostic_of(&ctx->arena, finding);
    ctx->diagnostic_sink(ctx->diagnostic_data, &diagnostic);
  }
  check->passed = expectations_end(expectations);
}

bool transcript_meets_expectations(const Transcript *transcript, const JobRequest *request,
                                   const Receiver *receiver) {
  Check check = {transcript, request, receiver};
  context_init(&check.ctx, NULL);
  check.ctx.input_name = request->name;
  check.ctx.diagnostic_sink = on_mismatch;
  check.ctx.diagnostic_data = &check;
  StopReason stop = guard_run(&check.ctx.guard, match_findings, &check);
  context_release(&check.ctx);
  if (stop != STOP_NONE)
    guard_stop(transcript->arena->guard, stop);
  return check.passed;
}
