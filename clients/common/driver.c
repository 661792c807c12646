#include "clients/common/driver.h"

#include "clients/common/arguments.h"
#include "clients/common/fallback/relay.h"
#include "clients/common/fallback/tool.h"
#include "clients/common/path.h"
#include "clients/common/request.h"

#include <stdlib.h>
#include <time.h>

double monotonic_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void start_clock(Driver *driver) {
  size_t milliseconds = driver->command->deadline_ms;
  driver->deadline = milliseconds ? monotonic_seconds() + (double)milliseconds / 1000 : 0;
}

static bool is_interrupted(const Driver *driver) {
  return driver->interrupt && *driver->interrupt != STOP_NONE;
}

bool driver_must_stop(const Driver *driver) {
  return is_interrupted(driver) ||
         (driver->deadline > 0 && monotonic_seconds() >= driver->deadline);
}

Verdict driver_give_up(Driver *driver, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  driver->trouble = str_vformat(driver->arena, format, arguments).data;
  va_end(arguments);
  return VERDICT_UNFINISHED;
}

Verdict driver_stop(Driver *driver, const char *runner) {
  return is_interrupted(driver)
             ? driver_give_up(driver, "the job was cancelled")
             : driver_give_up(driver, "the deadline of %zu ms passed while %s ran",
                              driver->command->deadline_ms, runner);
}

const char *driver_read_command(Driver *driver, const CommandHost *host,
                                const char *const *arguments, size_t count, Command *command) {
  TextVec expanded = {0};
  const char *unread = arguments_expand(driver->arena, driver->folder, arguments, count, &expanded);
  CommandSetting setting = {host, getenv(FALLBACK_VARIABLE)};
  const char *wrong = command_parse(driver->arena, &setting, expanded, command);
  driver->command = command;
  if (unread || !command->needs_tool_help)
    return unread ? unread : wrong;
  start_clock(driver);
  if (!tool_ask(driver, "--help-hidden", &setting.tool_help))
    return driver->trouble;
  return command_parse(driver->arena, &setting, expanded, command);
}

// On a daemon

typedef struct Call {
  Driver *driver;
  const Receiver *receiver;
  VEC(Finding) notes; // Of the diagnostic at hand.
} Call;

static Finding finding_of(const BufdDiagnostic *diagnostic) {
  static const Severity severities[] = {[BUFD_SEVERITY_ERROR] = SEVERITY_ERROR,
                                        [BUFD_SEVERITY_WARNING] = SEVERITY_WARNING,
                                        [BUFD_SEVERITY_REMARK] = SEVERITY_REMARK,
                                        [BUFD_SEVERITY_NOTE] = SEVERITY_NOTE};
  Place place = {str(diagnostic->file), diagnostic->line, diagnostic->column,
                 str(diagnostic->json_path)};
  const BufdBuffer *buffer = &diagnostic->buffer;
  BufferFacts facts = {.type = str(buffer->type),
                       .function = str(buffer->function),
                       .bytes = buffer->bytes,
                       .cause = buffer->cause[0] ? buffer->cause : NULL,
                       .in_loop = buffer->in_loop,
                       .is_argument = buffer->is_argument,
                       .index = buffer->index};
  return (Finding){severities[diagnostic->severity],
                   diagnostic->code,
                   place,
                   str(diagnostic->message),
                   .buffer = facts,
                   .role = diagnostic->role[0] ? diagnostic->role : NULL};
}

static void on_diagnostic(void *data, const BufdDiagnostic *diagnostic) {
  Call *call = data;
  call->notes.count = 0;
  for (size_t i = 0; i < diagnostic->note_count; i++)
    VEC_PUSH(call->driver->arena, &call->notes, finding_of(&diagnostic->notes[i]));
  Finding finding = finding_of(diagnostic);
  finding.notes = call->notes.items;
  finding.note_count = call->notes.count;
  call->receiver->finding(call->receiver->data, &finding);
}

static void on_output(void *data, const char *piece, size_t size) {
  const Receiver *receiver = ((Call *)data)->receiver;
  receiver->output(receiver->data, (Str){piece, size});
}

static void on_restart(void *data) {
  const Receiver *receiver = ((Call *)data)->receiver;
  receiver->restart(receiver->data);
}

static void on_log(void *data, const char *piece, size_t size) {
  const Receiver *receiver = ((Call *)data)->receiver;
  receiver->log(receiver->data, (Str){piece, size});
}

static void on_stats(void *data, const char *json) {
  const Receiver *receiver = ((Call *)data)->receiver;
  receiver->stats(receiver->data, str(json));
}

static void on_progress(void *data, const char *stage) {
  const Receiver *receiver = ((Call *)data)->receiver;
  receiver->progress(receiver->data, stage);
}

static bool is_cancelled(void *data) {
  return is_interrupted(((Call *)data)->driver);
}

static uint32_t milliseconds_left(const Driver *driver) {
  double left = (driver->deadline - monotonic_seconds()) * 1000;
  return driver->deadline == 0 ? 0 : left <= 0 ? 1 : (uint32_t)(left + 0.999);
}

static Verdict run_on_daemon(Driver *driver, const JobRequest *request, const Receiver *receiver) {
  const Command *command = driver->command;
  BufdJob job = request_for_daemon(driver->arena, request);
  job.interactive = command->priority == PRIORITY_INTERACTIVE;
  job.isolate = driver->isolate;
  job.deadline_ms = milliseconds_left(driver);
  BufdHandlers handlers = {&(Call){driver, receiver},
                           on_diagnostic,
                           on_output,
                           on_log,
                           .progress = receiver->progress ? on_progress : NULL,
                           .stats = on_stats,
                           .restart = receiver->restart ? on_restart : NULL,
                           .cancelled = driver->interrupt ? is_cancelled : NULL};
  BufdTarget target = {.address = command->server, .timeout_ms = job.deadline_ms};
  if (command->token_file)
    target.token_file = path_in(driver->arena, driver->folder, command->token_file);
  BufdClient *own = NULL;
  BufdStatus status = driver->client ? BUFD_OK : bufd_connect(&target, &own, &driver->error);
  if (status == BUFD_OK)
    status = bufd_compile(own ? own : driver->client, &job, &handlers, &driver->error);
  bufd_close(own);

  if (status == BUFD_OK || status == BUFD_NOT_COMPILED)
    return status == BUFD_OK ? VERDICT_COMPILED : VERDICT_FAULTY;
  driver->status = status;
  return driver_give_up(driver, "%s", driver->error.message);
}

Verdict driver_run_job(Driver *driver, const JobRequest *request, const Receiver *receiver) {
  return driver->command->in_process ? driver_run_in_process(driver, request, receiver)
                                     : run_on_daemon(driver, request, receiver);
}

Verdict driver_compile(Driver *driver, const JobRequest *request, const Receiver *receiver) {
  start_clock(driver);
  if (driver->command->fallback)
    return relay_run(driver, request, receiver);
  if (driver->command->dump_pipeline)
    receiver->log(receiver->data, str_format(driver->arena, "bufd: %s\n", request->pipeline.data));
  return driver_run_job(driver, request, receiver);
}
