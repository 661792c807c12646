#include "server/compile.h"

#include "core/support/utf8.h"
#include "protocol/wire/request.h"
#include "server/crash.h"
#include "server/isolation.h"

#include <sys/wait.h>

// Output or log on its way out. Pieces arrive cut anywhere, and leave cut between characters.
typedef struct Stream {
  const char *method;
  bool raw;
  Writer held; // The start of a character whose end has not arrived.
} Stream;

typedef struct Compilation {
  Workers *workers;
  Job *job;
  Context ctx;
  Arena arena; // The request and the messages, which the context's rewinding must not touch.
  Writer message, functions;
  Stream output, log;
  bool sends_progress;
  const char *stage;
  size_t diagnostics;
  size_t unsent_bytes;  // As far as the worker has heard.
  size_t waiting_bytes; // Posted since the loop was last woken.
  StopReason reason;
} Compilation;

static void refund_sent(Compilation *run) {
  size_t sent = atomic_exchange(&run->job->sent_bytes, 0);
  guard_refund(&run->ctx.guard, sent);
  run->unsent_bytes -= sent;
}

// Sends what is in `message`. The packet counts against the job's memory until it is written.
static void post(Compilation *run, Str attached, bool is_output) {
  Guard *guard = &run->ctx.guard;
  Str line = {run->message.data, run->message.length};
  run->message.length = 0;
  guard_poll(guard);
  refund_sent(run);
  size_t bytes = sizeof(Packet) + line.length + attached.length;
  guard_charge(guard, bytes);
  run->unsent_bytes += bytes;
  Packet *packet = packet_new(run->job, line, attached);
  if (!packet)
    guard_starve(guard);
  // The end of the output is short, and the response follows at once: one wake-up does for both.
  bool may_wait = is_output && run->waiting_bytes + bytes < WRITER_PIECE_BYTES;
  run->waiting_bytes = may_wait ? run->waiting_bytes + bytes : 0;
  workers_post(run->workers, packet, may_wait);
}

static void post_piece(Compilation *run, const Stream *stream, Str piece) {
  if (piece.length == 0)
    return;
  if (stream->raw)
    notification_write_attached(&run->message, run->job->id, piece.length);
  else
    notification_write_text(&run->message, stream->method, run->job->id, piece);
  post(run, stream->raw ? piece : (Str){0}, stream == &run->output);
}

// How many bytes at the end of the text begin a UTF-8 character without finishing it.
static size_t unfinished_bytes(Str text) {
  for (size_t back = 1; back <= 3 && back <= text.length; back++) {
    unsigned char byte = (unsigned char)text.data[text.length - back];
    if (!utf8_is_continuation((char)byte)) {
      size_t needed = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : byte >= 0xC0 ? 2 : 1;
      return needed > back ? back : 0;
    }
  }
  return 0;
}

static void stream_write(Compilation *run, Stream *stream, Str piece) {
  if (stream->held.length) {
    write_str(&stream->held, piece);
    piece = writer_result(&stream->held);
  }
  char tail[3];
  size_t tail_length = unfinished_bytes(piece);
  piece.length -= tail_length;
  if (tail_length)
    memcpy(tail, piece.data + piece.length, tail_length);
  post_piece(run, stream, piece);
  stream->held.length = 0;
  if (tail_length)
    write_str(&stream->held, (Str){tail, tail_length});
}

static void stream_end(Compilation *run, const Stream *stream) {
  post_piece(run, stream, (Str){stream->held.data, stream->held.length});
}

static void on_output(void *data, Str piece) {
  Compilation *run = data;
  run->job->stats.output_bytes += piece.length;
  stream_write(run, &run->output, piece);
}

static void on_log(void *data, Str piece) {
  Compilation *run = data;
  stream_write(run, &run->log, piece);
}

static void count_diagnostic(Compilation *run, Severity severity) {
  size_t limit = run->workers->config->limits[LIMIT_DIAGNOSTICS];
  // Remarks grow with the program, and asking for them must not fail a job that would compile.
  if (severity != SEVERITY_REMARK && ++run->diagnostics > limit) {
    run->job->error = rpc_limit_error(LIMIT_DIAGNOSTICS, limit);
    guard_stop(&run->ctx.guard, STOP_CANCELLED);
  }
}

static void on_diagnostic_line(void *data, Severity severity, Str line) {
  Compilation *run = data;
  count_diagnostic(run, severity);
  write_str(&run->message, line);
  post(run, (Str){0}, false);
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Compilation *run = data;
  count_diagnostic(run, diagnostic->severity);
  notification_write_diagnostic(&run->message, run->job->id, diagnostic);
  post(run, (Str){0}, false);
}

static void on_progress(void *data, const char *stage) {
  Compilation *run = data;
  run->stage = stage;
  crash_record_stage(stage);
  if (!run->sends_progress)
    return;
  notification_write_progress(&run->message, run->job->id, stage);
  post(run, (Str){0}, false);
}

static void on_stats(void *data, Str piece) {
  Compilation *run = data;
  write_str(&run->functions, piece);
}

// The response is written after the job's arenas have gone.
static void keep_functions(Compilation *run) {
  if (run->functions.length == 0)
    return;
  guard_charge(&run->ctx.guard, run->functions.length);
  run->job->stats.functions = strndup(run->functions.data, run->functions.length);
  if (!run->job->stats.functions)
    guard_starve(&run->ctx.guard);
}

static StopReason run_isolated(Compilation *run, const JobRequest *request, const JobSink *sink) {
  Job *job = run->job;
  IsolatedJob isolated = {&run->ctx, request, sink, &run->arena, job->id, on_diagnostic_line};
  StopReason reason = job_run_isolated(&isolated);
  if (!isolated.crashed)
    return reason;
  int status = isolated.wait_status;
  const char *signal = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
  Str cause = signal ? str_format(&run->arena, "SIG%s", signal) : str("an early exit");
  rpc_fail(&job->error, RPC_CRASHED, "the compiler crashed on '%s', with %s in the stage '%s'%s",
           job->name, cause.data, run->stage,
           signal && WTERMSIG(status) == SIGKILL ? "; memory may have run out" : "");
  return reason;
}

static void read_and_run(void *data) {
  Compilation *run = data;
  Job *job = run->job;
  Request request;
  JobRequest *compile = ARENA_NEW(&run->arena, JobRequest);
  if (!request_read(&run->arena, (Str){job->line, job->line_bytes}, &request, &job->error) ||
      !request_read_compile(&run->arena, &request, compile, &run->output.raw, &job->error))
    return;
  run->sends_progress = request.wants_progress;
  if (run->output.raw)
    compile->input = (Str){job->attached, job->attached_bytes};
  size_t excess =
      compile->name.length < sizeof job->name ? 0 : compile->name.length - (sizeof job->name - 1);
  Str name = str_drop(compile->name, excess);
  memcpy(job->name, name.data, name.length);
  crash_record_job(job);

  JobSink sink = {run, on_diagnostic, on_output, on_log, on_progress, on_stats};
  run->reason = job->scheduling.isolate ? run_isolated(run, compile, &sink)
                                        : job_run(&run->ctx, compile, &sink);
  if (run->reason == STOP_NONE || run->reason == STOP_ERROR) {
    stream_end(run, &run->output);
    stream_end(run, &run->log);
    keep_functions(run);
  }
}

static bool may_grow(void *data, size_t bytes) {
  Compilation *run = data;
  Job *job = run->job;
  Memory *memory = &run->workers->memory;
  size_t holding = job->request_bytes + job->held_bytes + bytes;
  if (!memory_take(memory, MEMORY_FOR_JOB, bytes, holding)) {
    job->error = memory_refusal(memory, MEMORY_FOR_JOB, holding);
    return false;
  }
  job->held_bytes += bytes;
  return true;
}

static void record_outcome(const Compilation *run) {
  Job *job = run->job;
  const size_t *limits = run->workers->config->limits;
  job->ok = run->reason == STOP_NONE;
  if (job->error.code != RPC_NO_ERROR)
    return;
  if (run->reason == STOP_MEMORY && run->ctx.guard.starved)
    rpc_out_of_memory(&job->error);
  else if (run->reason == STOP_MEMORY)
    job->error = rpc_limit_error(LIMIT_JOB_BYTES, limits[LIMIT_JOB_BYTES]);
  else if (run->reason == STOP_NESTING)
    job->error = rpc_limit_error(LIMIT_NESTING, limits[LIMIT_NESTING]);
  else if (run->reason == STOP_CANCELLED)
    job->error.code = RPC_CANCELLED; // The loop knows why.
}

static void release_arenas(Compilation *run) {
  context_release(&run->ctx);
  arena_release(&run->arena);
}

static void finish(Compilation *run, ChunkPool *pool) {
  Job *job = run->job;
  job_free_input(job);
  refund_sent(run);
  memory_give(&run->workers->memory, job->held_bytes - run->unsent_bytes);
  job->held_bytes = run->unsent_bytes;
  size_t peak = run->ctx.guard.peak_bytes, limit = pool->byte_limit;
  bool was_large = pool->bytes > POOL_BYTES;
  if (peak <= POOL_BYTES && !was_large) {
    release_arenas(run);
    workers_finish(run->workers, job);
    return;
  }
  // Unmapping takes long, so the answer goes first.
  workers_finish(run->workers, job);
  bool keeps = run->reason == STOP_NONE && peak > POOL_BYTES && peak <= limit;
  pool->byte_limit = keeps ? peak : 0;
  chunk_pool_shrink(pool, pool->byte_limit);
  release_arenas(run);
  pool->byte_limit = limit;
  // With no pool to pin its top, the heap shrinks in short steps.
  if (!keeps)
    workers_trim(run->workers);
}

void compile_job(Workers *workers, Job *job, ChunkPool *pool) {
  uint64_t start = uv_hrtime();
  atomic_store(&job->started_ns, start);
  crash_record_job(job);
  Compilation run = {.workers = workers, .job = job, .stage = "request"};
  context_init(&run.ctx, pool);
  Guard *guard = &run.ctx.guard;
  guard->byte_limit = workers->config->limits[LIMIT_JOB_BYTES];
  guard->nesting_limit = (unsigned)workers->config->limits[LIMIT_NESTING];
  guard->interrupt = &job->interrupt;
  guard->may_grow = may_grow;
  guard->data = &run;
  run.arena = (Arena){.guard = guard, .pool = pool};
  run.message = run.functions = (Writer){.arena = &run.arena};
  run.output = (Stream){.method = "output", .held.arena = &run.arena};
  run.log = (Stream){.method = "log", .held.arena = &run.arena};

  StopReason reason = guard_run(guard, read_and_run, &run);
  if (reason != STOP_NONE)
    run.reason = reason;
  record_outcome(&run);
  job->stats.input_bytes = job->line_bytes + job->attached_bytes;
  job->stats.peak_bytes = guard->peak_bytes;
  job->stats.queue_us = (start - job->queued_ns) / 1000;
  job->stats.run_us = (uv_hrtime() - start) / 1000;

  crash_record_idle();
  finish(&run, pool);
}
