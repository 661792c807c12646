// The main thread reads requests, and each runs on a thread of its own: Bazel decides how many.
#include "clients/opt/worker.h"

#include "clients/common/arguments.h"
#include "clients/common/messages.h"
#include "clients/opt/invoke.h"
#include "protocol/formats/json.h"
#include "protocol/formats/json_put.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RUNNING = 256, MOST_REQUEST_MIB = 64, STACK_BYTES = 16 << 20 };

typedef struct Worker {
  const char *const *arguments;
  size_t argument_count;
  FILE *requests, *responses;
  Messages messages;
  bool broken; // No more requests can be read.

  pthread_mutex_t lock; // For `responses` and what follows.
  pthread_cond_t answered;
  struct Work *running[MOST_RUNNING];
  size_t running_count;
} Worker;

typedef struct Work {
  Worker *worker;
  Guard guard;
  Arena arena;
  const cJSON *request; // NULL at the end of the input.
  int id;
  atomic_int interrupt;
  char *output; // From malloc.
  size_t output_size;
  Str response;
} Work;

static void work_free(Work *work) {
  arena_release(&work->arena);
  free(work->output);
  free(work);
}

// Bazel would wait for ever for a response that cannot be made, but it notices an exit.
static _Noreturn void give_up(Worker *worker, const char *reason) {
  complain(&worker->messages, "the worker cannot go on: %s", reason);
  _exit(EXIT_FAILURE);
}

// Answering

static const cJSON *member(const Work *work, const char *name) {
  const cJSON *value = cJSON_GetObjectItemCaseSensitive(work->request, name);
  return cJSON_IsNull(value) ? NULL : value;
}

static bool run_request(Work *work, FILE *stream) {
  const Worker *worker = work->worker;
  const cJSON *list = member(work, "arguments"), *folder = member(work, "sandboxDir");
  bool valid = (!list || cJSON_IsArray(list)) && (!folder || cJSON_IsString(folder));
  TextVec arguments = {0};
  for (size_t i = 0; i < worker->argument_count; i++)
    VEC_PUSH(&work->arena, &arguments, worker->arguments[i]);
  for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
    valid &= cJSON_IsString(item);
    VEC_PUSH(&work->arena, &arguments, item->valuestring);
  }
  if (!valid)
    return complain(&(Messages){stream},
                    "'arguments' must be a list of strings, and 'sandboxDir' a string");
  return invoke(
      &(Invocation){.arguments = arguments.items,
                    .argument_count = arguments.count,
                    .folder = folder && folder->valuestring[0] ? folder->valuestring : NULL,
                    .messages = stream,
                    .interrupt = &work->interrupt,
                    .shuns_daemon = true});
}

static void make_response(void *data) {
  Work *work = data;
  FILE *stream = open_memstream(&work->output, &work->output_size);
  if (!stream)
    guard_starve(&work->guard);
  bool succeeded = run_request(work, stream);
  if (fclose(stream) != 0)
    guard_starve(&work->guard);
  Writer out = {.arena = &work->arena};
  write_char(&out, '{');
  json_put_count(&out, "requestId", (uint64_t)work->id);
  if (!succeeded && work->interrupt == STOP_CANCELLED) {
    json_put_bool(&out, "wasCancelled", true);
  } else {
    json_put_count(&out, "exitCode", !succeeded);
    json_put_string(&out, "output", (Str){work->output, work->output_size});
  }
  write_text(&out, "}\n");
  work->response = writer_result(&out);
}

// Under the lock. NULL if the request has been answered.
static Work **find_running(Worker *worker, int id) {
  for (size_t i = 0; i < worker->running_count; i++)
    if (worker->running[i]->id == id)
      return &worker->running[i];
  return NULL;
}

static void *answer(void *data) {
  Work *work = data;
  Worker *worker = work->worker;
  if (guard_run(&work->guard, make_response, work) != STOP_NONE)
    give_up(worker, "out of memory");
  pthread_mutex_lock(&worker->lock);
  fwrite(work->response.data, 1, work->response.length, worker->responses);
  if (fflush(worker->responses) != 0)
    give_up(worker, strerror(errno));
  Work **slot = find_running(worker, work->id);
  *slot = worker->running[--worker->running_count];
  work_free(work);
  pthread_cond_signal(&worker->answered);
  pthread_mutex_unlock(&worker->lock);
  return NULL;
}

// A request waits for the one before it with the same id, so those without an id run in turn.
static void start(Worker *worker, Work *work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_mutex_lock(&worker->lock);
  while (worker->running_count == MOST_RUNNING || find_running(worker, work->id))
    pthread_cond_wait(&worker->answered, &worker->lock);
  worker->running[worker->running_count++] = work;
  int fault = pthread_create(&(pthread_t){0}, &attributes, answer, work);
  if (fault)
    give_up(worker, strerror(fault));
  pthread_mutex_unlock(&worker->lock);
  pthread_attr_destroy(&attributes);
}

static void cancel(Worker *worker, int id) {
  pthread_mutex_lock(&worker->lock);
  Work **found = find_running(worker, id);
  if (found)
    (*found)->interrupt = STOP_CANCELLED;
  pthread_mutex_unlock(&worker->lock);
}

// Reading

// Nothing need come between requests, so the end of one is found by its braces. Gives NULL or a
// fault. At the end of the input, the text stays empty.
static const char *read_object(FILE *requests, Writer *text) {
  size_t depth = 0;
  bool in_string = false, escaped = false;
  for (int c = getc(requests); c != EOF; c = getc(requests)) {
    if (depth == 0 && isspace(c))
      continue;
    if (depth == 0 && c != '{')
      return "it is no JSON object; the action needs 'requires-worker-protocol' set to 'json'";
    if (text->length == (size_t)MOST_REQUEST_MIB << 20)
      return str_format(text->arena, "it is longer than %d MiB", MOST_REQUEST_MIB).data;
    write_char(text, (char)c);
    in_string ^= c == '"' && !escaped;
    escaped = in_string && c == '\\' && !escaped;
    depth += !in_string && c == '{';
    if (!in_string && c == '}' && --depth == 0)
      return NULL;
  }
  return depth > 0 ? "the input ends inside it" : NULL;
}

static const char *parse_request(Work *work, Str text) {
  JsonError error = {0};
  work->request = json_parse(&work->arena, text, &error);
  const cJSON *id = member(work, "requestId");
  work->id = id ? id->valueint : 0;
  if (id && (!cJSON_IsNumber(id) || work->id < 0 || id->valuedouble != work->id))
    return "'requestId' must be a whole number from 0 to 2147483647";
  return error.reason;
}

static void read_request(void *data) {
  Work *work = data;
  Writer text = {.arena = &work->arena};
  const char *fault = read_object(work->worker->requests, &text);
  if (!fault && text.length > 0)
    fault = parse_request(work, writer_result(&text));
  if (fault)
    work->worker->broken =
        !complain(&work->worker->messages, "cannot read a work request: %s", fault);
}

static bool take_request(Worker *worker) {
  Work *work = malloc(sizeof *work);
  if (!work)
    give_up(worker, "out of memory");
  *work = (Work){worker, .guard = {.byte_limit = SIZE_MAX}, .arena = {.guard = &work->guard}};
  if (guard_run(&work->guard, read_request, work) != STOP_NONE)
    give_up(worker, "out of memory");
  bool taken = work->request && !worker->broken;
  if (taken && !cJSON_IsTrue(member(work, "cancel"))) {
    start(worker, work);
    return true;
  }
  if (taken)
    cancel(worker, work->id);
  work_free(work);
  return taken;
}

// Moves a standard stream out of reach of a request that names it, as with '-o /dev/stdout'.
static FILE *take_stream(Worker *worker, int descriptor, const char *mode) {
  FILE *stream = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), mode);
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (!stream || dup2(nothing, descriptor) < 0)
    give_up(worker, strerror(errno));
  close(nothing);
  return stream;
}

bool worker_serve(const char *const *arguments, size_t count) {
  Worker worker = {arguments, count, .messages = {stderr}, .lock = PTHREAD_MUTEX_INITIALIZER,
                   .answered = PTHREAD_COND_INITIALIZER};
  worker.requests = take_stream(&worker, STDIN_FILENO, "r");
  worker.responses = take_stream(&worker, STDOUT_FILENO, "w");
  while (take_request(&worker)) {
  }
  pthread_mutex_lock(&worker.lock);
  while (worker.running_count > 0)
    pthread_cond_wait(&worker.answered, &worker.lock);
  pthread_mutex_unlock(&worker.lock);
  fclose(worker.requests);
  fclose(worker.responses);
  return !worker.broken;
}
