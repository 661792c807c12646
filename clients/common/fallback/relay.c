#include "clients/common/fallback/relay.h"

#include "clients/common/fallback/check.h"
#include "clients/common/fallback/upstream.h"
#include "clients/common/path.h"
#include "core/ir/cause.h"

// Explanations of one place, in order.
typedef struct Explanations {
  VEC(const Finding *) findings;
  uint32_t used;
} Explanations;

typedef struct Relay {
  Driver *driver;
  Arena *arena;
  const JobRequest *request;
  const Receiver *receiver;
  Plan plan;
  uint32_t next; // The first step that has not run.
  bool tool_has_run, has_measured, has_failed;

  // The module, or each part of split input, as the last stage has left it. One that has failed is
  // empty.
  StrVec parts;
  Transcript unread;   // Why bufd could not read the input.
  Transcript expected; // With --verify-diagnostics, the findings so far.
  StrMap explanations; // Of stages before the one that measures, by code and place.
} Relay;

static const char *tool_name(const Relay *relay) {
  return relay->driver->command->fallback;
}

static void tell(const Relay *relay, Finding finding) {
  finding.code = diagnostic_code_name(DIAG_FALLBACK);
  relay->receiver->finding(relay->receiver->data, &finding);
}

static void remark_on_handover(const Relay *relay, Str pass, const Finding *cause) {
  Finding remark = *cause;
  remark.severity = SEVERITY_REMARK;
  remark.message = str_format(relay->arena, "%s runs %.*s in place of bufd: %.*s", tool_name(relay),
                              STR_ARG(pass), STR_ARG(cause->message));
  tell(relay, remark);
}

static void show_stage(const Relay *relay, const Stage *stage) {
  if (!relay->driver->command->dump_pipeline)
    return;
  const char *work = stage->passes.count ? pipeline_write(relay->arena, stage->passes).data
                     : stage->first == 0 ? "(reads)"
                     : stage->measures   ? "(measures)"
                                         : "(prints)";
  relay->receiver->log(
      relay->receiver->data,
      str_format(relay->arena, "%s: %s\n", stage->by_tool ? tool_name(relay) : "bufd", work));
}

// Parts

// Empty if all parts have failed.
static Str join_live_parts(const Relay *relay) {
  if (relay->parts.count == 1)
    return relay->parts.items[0];
  Writer text = {.arena = relay->arena};
  for (uint32_t i = 0; i < relay->parts.count; i++) {
    write_text(&text, text.length > 0 && relay->parts.items[i].length > 0 ? PART_MARKER "\n" : "");
    write_str(&text, relay->parts.items[i]);
  }
  return writer_result(&text);
}

static Str take_part(const Relay *relay, Str *rest, bool *was_last) {
  const char *marker =
      job_splits(relay->request) ? str_find(relay->arena->guard, *rest, PART_MARKER "\n") : NULL;
  Str part = {rest->data, marker ? (size_t)(marker - rest->data) : rest->length};
  *rest = str_drop(*rest, part.length + (marker ? strlen(PART_MARKER "\n") : 0));
  *was_last = !marker;
  return part;
}

// False if the output has another number of parts than the stage was given.
static bool take_parts(Relay *relay, Str output) {
  bool was_last = false, fits = true;
  if (relay->parts.count == 0) {
    while (!was_last)
      VEC_PUSH(relay->arena, &relay->parts, take_part(relay, &output, &was_last));
    return true;
  }
  for (uint32_t i = 0; i < relay->parts.count; i++)
    if (relay->parts.items[i].length > 0) {
      fits &= !was_last;
      relay->parts.items[i] = take_part(relay, &output, &was_last);
    }
  return fits && was_last;
}

static void write_parts(const Relay *relay) {
  const Receiver *receiver = relay->receiver;
  const char *marker = relay->request->options.output_split_marker;
  for (uint32_t i = 0; i < relay->parts.count; i++) {
    if (i > 0)
      receiver->output(receiver->data,
                       str_format(relay->arena, "%s\n", marker ? marker : SPLIT_MARKER));
    receiver->output(receiver->data, relay->parts.items[i]);
  }
}

// Handing over what bufd has failed at

static bool has_code(const Finding *finding, const char *codes) {
  return str_is_among(str(finding->code), codes);
}

// The tool may be of another version, with ops that bufd takes to be invalid.
static bool hand_over_stage(Relay *relay, const StageRun *run, const Finding *cause) {
  const Stage *stage = &run->stage;
  bool is_possible = !stage->measures && !(run->is_last && job_emits_json(relay->request));
  for (uint32_t i = 0; i < stage->passes.count; i++)
    is_possible &= upstream_has_pass(stage->passes.items[i].name);
  if (is_possible && stage->passes.count)
    remark_on_handover(relay, pipeline_write(relay->arena, stage->passes), cause);
  for (uint32_t i = stage->first; is_possible && i < stage->end; i++)
    plan_hand_over(&relay->plan, i);
  return is_possible;
}

static bool hand_over_reading(Relay *relay, const StageRun *run, const Finding *cause) {
  const JobRequest *request = relay->request;
  bool nests_on_unknown_op = str_starts_with(cause->message, "unknown op ");
  if (!nests_on_unknown_op && !has_code(cause, "syntax unknown-op invalid-ir limit"))
    return false;
  if (run->stage.first > 0)
    return hand_over_stage(relay, run, cause);
  if (job_reads_json(request) || job_other_format(request->input))
    return false;
  relay->unread = run->transcript;
  plan_hand_over(&relay->plan, 0);
  return true;
}

// The other errors stand. Some are about the user's descriptions, which the tool does not read.
// A conflict, or a refusal to deallocate, is where the tool might go on and change a value.
static bool is_shortcoming(const Relay *relay, Str pass, const Finding *cause) {
  if (str_starts_with(cause->message, NOT_BUFFERIZED) ||
      str_starts_with(cause->message, NOT_DEALLOCATED))
    return true;
  return !relay->request->dialect_count &&
         !str_find(relay->arena->guard, cause->message, MUST_BE_IN_PLACE) &&
         (has_code(cause, "invalid-ir limit") ||
          (has_code(cause, "bufferize") && str_is(pass, "one-shot-bufferize")));
}

static bool hand_over_pass(Relay *relay, const StageRun *run, const Entry *error) {
  uint32_t step = run->stage.first;
  for (uint32_t left = error->passes_begun; left > 0; step++)
    left -= relay->plan.steps.items[step].pass.name.length > 0;
  Str name = relay->plan.steps.items[--step].pass.name;
  if (!upstream_has_pass(name) || !is_shortcoming(relay, name, error->finding))
    return false;
  remark_on_handover(relay, name, error->finding);
  plan_hand_over(&relay->plan, step);
  return true;
}

// Tells whether the plan has changed, so that the stage does not count.
static bool hand_over(Relay *relay, const StageRun *run, Verdict verdict) {
  for (uint32_t i = 0; verdict != VERDICT_COMPILED && i < run->transcript.entries.count; i++) {
    const Entry *entry = &run->transcript.entries.items[i];
    const Finding *cause = entry->finding;
    // Of the reasons to leave a job unfinished, only deep nesting is none for the tool.
    if (!cause || cause->severity != SEVERITY_ERROR ||
        (verdict == VERDICT_UNFINISHED && !has_code(cause, "limit")))
      continue;
    if (entry->passes_begun ? hand_over_pass(relay, run, entry)
                            : hand_over_reading(relay, run, cause)) {
      relay->driver->trouble = NULL;
      relay->driver->status = BUFD_OK;
      return true;
    }
  }
  return false;
}

// What a stage says

// Causes do not cross from stage to stage, so to the stage that measures, the work of an earlier
// one is "the input". This keeps the earlier explanation, and gives it in place of that. It gives
// NULL for one that it keeps.
static const Finding *best_explanation(Relay *relay, const StageRun *run, const Finding *finding) {
  bool is_input = strcmp(finding->buffer.cause, cause_kind_name(CAUSE_INPUT)) == 0;
  Place place = finding->place;
  Str key = str_format(relay->arena, "%s %u %u %.*s", finding->code, place.line, place.column,
                       STR_ARG(place.file));
  void **slot = str_map_slot(relay->arena, &relay->explanations, key);
  Explanations *earlier = *slot = *slot ? *slot : ARENA_NEW(relay->arena, Explanations);
  if (run->explains_early && !is_input)
    VEC_PUSH(relay->arena, &earlier->findings, finding);
  if (run->explains_early)
    return NULL;
  return is_input && earlier->used < earlier->findings.count
             ? earlier->findings.items[earlier->used++]
             : finding;
}

static void replay(Relay *relay, const StageRun *run, const Transcript *transcript) {
  const Receiver *receiver = relay->receiver;
  bool is_checked_here = relay->request->options.verify_diagnostics && !stage_is_tool_alone(run);
  for (uint32_t i = 0; i < transcript->entries.count; i++) {
    const Entry *entry = &transcript->entries.items[i];
    const Finding *finding = entry->finding;
    if (finding && finding->buffer.cause)
      finding = best_explanation(relay, run, finding);
    if (finding && is_checked_here)
      transcript_add_finding(&relay->expected, finding);
    else if (finding)
      receiver->finding(receiver->data, finding);
    else if (entry->log.length > 0)
      receiver->log(receiver->data, entry->log);
  }
}

static void report_stage(Relay *relay, const StageRun *run, Verdict verdict) {
  const Receiver *receiver = relay->receiver;
  const JobRequest *request = relay->request;
  // If the tool cannot read the input either, its message is enough, unless bufd knows more.
  bool knows_more =
      verdict == VERDICT_UNFINISHED || request->dialect_count || request->options.recover;
  if (run->stage.first == 0 && verdict != VERDICT_COMPILED && knows_more &&
      !request->options.verify_diagnostics)
    replay(relay, run, &relay->unread);
  replay(relay, run, &run->transcript);
  if (run->stats.length > 0)
    receiver->stats(receiver->data, run->stats);
  bool shares_output = path_is_standard(relay->driver->command->output);
  if (run->printed.length > 0)
    (shares_output && verdict == VERDICT_COMPILED ? receiver->output
                                                  : receiver->log)(receiver->data, run->printed);
  if (verdict == VERDICT_FAULTY && run->stage.by_tool && !request->options.verify_diagnostics)
    tell(relay, (Finding){SEVERITY_ERROR,
                          .message = str_format(relay->arena, "the fallback tool '%s' failed",
                                                tool_name(relay))});
}

// Stages

static StageRun next_stage(Relay *relay, Str input) {
  const JobRequest *request = relay->request;
  Plan *plan = &relay->plan;
  Stage stage = plan_stage_at(plan, relay->next);
  bool wants_syntax = request->emit != EMIT_GENERIC && !job_emits_json(request);
  if (!stage.by_tool && stage.end == plan->steps.count && relay->tool_has_run && wants_syntax &&
      text_has_unknown_op(relay->arena, input)) {
    plan_hand_over(plan, plan->steps.count - 1);
    stage = plan_stage_at(plan, relay->next);
  }
  return (StageRun){relay->driver,
                    request,
                    stage,
                    input,
                    .is_last = stage.end == plan->steps.count,
                    .follows_tool = relay->tool_has_run,
                    .explains_early =
                        request->options.explain && !stage.measures && !relay->has_measured};
}

static Str take_input_part(const Relay *relay, const StageRun *run, Str *rest) {
  bool was_last = false;
  if (run->stage.first > 0 || !job_splits(relay->request))
    return take_part(relay, rest, &was_last);
  const char *text = relay->request->options.split_input_file;
  const char *marker = str_find(relay->arena->guard, *rest, text);
  Str part = {rest->data, marker ? (size_t)(marker - rest->data) : rest->length};
  *rest = str_drop(*rest, part.length + (marker ? strlen(text) : 0));
  return part;
}

static Verdict check_tool(const Relay *relay, StageRun *run) {
  Verdict verdict = VERDICT_COMPILED;
  Str input = run->input, output = run->output;
  for (bool was_last = false; !was_last && verdict != VERDICT_UNFINISHED;) {
    Str before = take_input_part(relay, run, &input), after = take_part(relay, &output, &was_last);
    Verdict part = stage_check(run, before, after);
    verdict = part == VERDICT_COMPILED ? verdict : part;
  }
  return verdict;
}

static Verdict run_stage(Relay *relay, StageRun *run) {
  // The tool may hang, and bufd may yet hand its stage over.
  if (run->stage.by_tool)
    show_stage(relay, &run->stage);
  Verdict verdict = stage_run(run);
  if (!run->stage.by_tool && hand_over(relay, run, verdict))
    return VERDICT_COMPILED;
  if (!run->stage.by_tool)
    show_stage(relay, &run->stage);
  Verdict checked = verdict;
  if (relay->request->options.check && run->stage.by_tool && run->stage.passes.count &&
      verdict == VERDICT_COMPILED)
    checked = check_tool(relay, run);
  stage_blame(run);
  report_stage(relay, run, verdict);
  verdict = checked;
  relay->next = run->stage.end;
  relay->tool_has_run |= run->stage.by_tool;
  relay->has_measured |= run->stage.measures;
  if (verdict == VERDICT_UNFINISHED)
    return verdict;
  bool has_output = verdict == VERDICT_COMPILED || job_splits(relay->request);
  if (!take_parts(relay, has_output ? run->output : str("")))
    return driver_give_up(relay->driver,
                          "a stage of the job gave another number of parts than it was given");
  bool is_final = !relay->request->options.verify_diagnostics || stage_is_tool_alone(run);
  relay->has_failed |= verdict == VERDICT_FAULTY && is_final;
  return verdict;
}

Verdict relay_run(Driver *driver, const JobRequest *request, const Receiver *receiver) {
  Arena *arena = driver->arena;
  Relay relay = {driver, arena, request, receiver, .expected.arena = arena};
  Plan *plan = &relay.plan;
  const char *complaint = plan_make(plan, arena, driver->command, request);
  if (complaint) {
    receiver->finding(
        receiver->data,
        &(Finding){SEVERITY_ERROR, diagnostic_code_name(DIAG_PIPELINE), .message = str(complaint)});
    return VERDICT_UNFINISHED;
  }
  for (const Step *step = plan->steps.items; step != VEC_END(&plan->steps); step++)
    if (step->remark)
      remark_on_handover(&relay, step->pass.name, &(Finding){.message = str(step->remark)});

  bool goes_on = true, is_checked_here = false;
  Verdict verdict = VERDICT_COMPILED;
  for (Str input = request->input; goes_on && relay.next < plan->steps.count;) {
    StageRun run = next_stage(&relay, input);
    verdict = run_stage(&relay, &run);
    is_checked_here = request->options.verify_diagnostics && !stage_is_tool_alone(&run);
    input = relay.next > 0 ? join_live_parts(&relay) : input;
    goes_on = verdict != VERDICT_UNFINISHED && (relay.next == 0 || input.length > 0);
  }
  while (relay.next < plan->steps.count) {
    Stage stage = plan_stage_at(plan, relay.next);
    show_stage(&relay, &stage);
    relay.next = stage.end;
  }
  if (verdict == VERDICT_UNFINISHED)
    return verdict;
  if (is_checked_here)
    relay.has_failed |= !transcript_meets_expectations(&relay.expected, request, receiver);
  write_parts(&relay);
  return relay.has_failed ? VERDICT_FAULTY : VERDICT_COMPILED;
}
