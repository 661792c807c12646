// Keeps the connections busy, and decides what becomes of a job that a server fails.
//
// A job that the server's system had no memory for waits for a later round, in which each runs
// alone.
#include "clients/bufd/batch/batch.h"
#include "clients/lib/internal.h"
#include "protocol/wire/errors.h"
#include "protocol/wire/version.h"
#include "server/resources.h"

#include <stdlib.h>
#include <uv.h>

enum {
  MOST_SHORTAGES = 3,
  CONNECTIONS_PER_WORKER = 2, // One job runs while the next is on its way.
  LEAST_TCP_CONNECTIONS = 32, // There may be a farm behind the address.
  // A balancer places connections, not jobs. Only new ones can reach a node that has come back.
  // If all were renewed at once, they would flock to the node whose load was last the lowest.
  LEAST_LIFE_MS = 3000,
  LIFE_SPREAD_MS = 4000,
  STACK_BYTES = 16 << 20, // A job in this process recurses as deeply as its input nests.
};

typedef STAILQ_HEAD(, Task) Queue;

typedef struct Dispatch {
  Batch *batch;
  pthread_mutex_t lock;
  Queue due, deferred;
  BufdError trouble; // Why the last thread to give up did so.
} Dispatch;

typedef struct Link {
  BufdClient *client; // NULL while it is closed.
  char build[64];     // Of the daemon that it has reached. In a farm these may differ.
  size_t workers;
  double expires;
} Link;

static void link_close(Link *link) {
  bufd_close(link->client);
  link->client = NULL;
}

static BufdStatus read_status(Link *link, const char *json, BufdError *error) {
  cJSON *status = cJSON_Parse(json);
  const char *build = cJSON_GetStringValue(cJSON_GetObjectItem(status, "build"));
  double workers = cJSON_GetNumberValue(cJSON_GetObjectItem(status, "workers"));
  bool valid = build && workers >= 1 && workers <= UINT16_MAX;
  if (valid) {
    snprintf(link->build, sizeof link->build, "%s", build);
    link->workers = (size_t)workers;
  }
  cJSON_Delete(status);
  return valid ? BUFD_OK
               : bufd_fail(error, BUFD_BAD_REPLY, "the status of %s is not in bufd's protocol",
                           bufd_address(link->client));
}

static BufdStatus link_open(Link *link, const Batch *batch, bool never_retry, BufdError *error) {
  BufdTarget target = {.address = batch->command.server,
                       .token_file = batch->command.token_file,
                       .never_retry = never_retry,
                       .timeout_ms = (uint32_t)batch->command.deadline_ms};
  char *json = NULL;
  BufdStatus status = bufd_connect(&target, &link->client, error);
  if (status == BUFD_OK)
    status = bufd_call(link->client, "status", NULL, &json, error);
  if (status == BUFD_OK)
    status = read_status(link, json, error);
  free(json);
  uint64_t life_ms = LEAST_LIFE_MS + uv_hrtime() % LIFE_SPREAD_MS;
  link->expires = monotonic_seconds() + (double)life_ms / 1000;
  if (status != BUFD_OK)
    link_close(link);
  return status;
}

static bool has_work(Dispatch *dispatch) {
  pthread_mutex_lock(&dispatch->lock);
  bool any = !STAILQ_EMPTY(&dispatch->due);
  pthread_mutex_unlock(&dispatch->lock);
  return any;
}

static Task *take(Dispatch *dispatch) {
  pthread_mutex_lock(&dispatch->lock);
  Task *task = STAILQ_FIRST(&dispatch->due);
  if (task)
    STAILQ_REMOVE_HEAD(&dispatch->due, link);
  pthread_mutex_unlock(&dispatch->lock);
  return task;
}

static void put(Dispatch *dispatch, Queue *queue, Task *task) {
  pthread_mutex_lock(&dispatch->lock);
  STAILQ_INSERT_TAIL(queue, task, link);
  pthread_mutex_unlock(&dispatch->lock);
}

// False if there is no more work, or this thread should leave it to the others.
static bool stay_connected(Dispatch *dispatch, Link *link) {
  double now = monotonic_seconds(), deadline = now + (double)dispatch->batch->patience_seconds;
  if (link->client && now < link->expires)
    return true;
  link_close(link);
  for (uint32_t retries = 0; has_work(dispatch); retries++) {
    BufdError error;
    BufdStatus status = link_open(link, dispatch->batch, true, &error);
    if (status == BUFD_OK)
      return true;
    // The policy gives the wait, and the user's patience the end.
    uint32_t wait_ms = 0;
    if (monotonic_seconds() >= deadline ||
        !bufd_should_retry(&(BufdRetry){.retries = retries}, status, &error, &wait_ms)) {
      pthread_mutex_lock(&dispatch->lock);
      dispatch->trouble = error;
      pthread_mutex_unlock(&dispatch->lock);
      return false;
    }
    uv_sleep(wait_ms);
  }
  return false;
}

// Puts the task in a queue, or gives it up and returns false.
static bool try_later(Dispatch *dispatch, Task *task, BufdStatus status, const BufdError *error) {
  uint32_t wait_ms = 0;
  bool allowed = bufd_should_retry(&task->retry, status, error, &wait_ms);
  bool lacked_memory = task->retry.failures > task->shortages;
  task->shortages = task->retry.failures;
  task->retry.absences = 0; // Each connection to a node that drains may refuse it once.
  if (allowed && task->shortages < MOST_SHORTAGES) {
    uv_sleep(wait_ms);
    put(dispatch, lacked_memory ? &dispatch->deferred : &dispatch->due, task);
    return true;
  }
  task_give_up(dispatch->batch, task, error->message);
  return false;
}

static void *serve_queue(void *data) {
  Dispatch *dispatch = data;
  Link link = {0};
  while (stay_connected(dispatch, &link)) {
    Task *task = take(dispatch);
    if (!task)
      break;
    BufdError error;
    BufdStatus status = task_attempt(dispatch->batch, task, link.client, link.build, &error);
    if (status != BUFD_OK)
      link_close(&link);
    if (status == BUFD_OK || !try_later(dispatch, task, status, &error))
      task_finish(dispatch->batch, task);
  }
  link_close(&link);
  return NULL;
}

static void *serve_in_process(void *data) {
  Dispatch *dispatch = data;
  for (Task *task = take(dispatch); task; task = take(dispatch)) {
    BufdError error;
    if (task_attempt(dispatch->batch, task, NULL, bufd_build_id, &error) != BUFD_OK)
      task_give_up(dispatch->batch, task, error.message);
    task_finish(dispatch->batch, task);
  }
  return NULL;
}

static size_t choose_connections(const Batch *batch, const Link *link) {
  size_t count = CONNECTIONS_PER_WORKER * link->workers;
  if (link->client->address.tcp && count < LEAST_TCP_CONNECTIONS)
    count = LEAST_TCP_CONNECTIONS;
  // The fallback tool runs on this machine, however large the farm is.
  size_t most_here = (size_t)CONNECTIONS_PER_WORKER * usable_processors();
  if (batch->command.fallback && count > most_here)
    count = most_here;
  return count;
}

// This thread is one of them. If the system has no more threads, fewer will do.
static void serve_together(Dispatch *dispatch, void *(*serve)(void *), size_t by_default) {
  const Batch *batch = dispatch->batch;
  size_t wanted = batch->connections ? batch->connections : by_default, count = 0;
  wanted = wanted < batch->tasks.count ? wanted : batch->tasks.count;
  pthread_t *threads = ARENA_ARRAY(batch->arena, pthread_t, wanted);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  while (count + 1 < wanted && !pthread_create(&threads[count], &attributes, serve, dispatch))
    count++;
  pthread_attr_destroy(&attributes);
  serve(dispatch);
  while (count > 0)
    pthread_join(threads[--count], NULL);
}

void dispatch_tasks(Batch *batch) {
  if (batch->tasks.count == 0)
    return;
  Dispatch dispatch = {batch, PTHREAD_MUTEX_INITIALIZER, STAILQ_HEAD_INITIALIZER(dispatch.due),
                       STAILQ_HEAD_INITIALIZER(dispatch.deferred)};
  for (uint32_t i = 0; i < batch->tasks.count; i++)
    put(&dispatch, &dispatch.due, &batch->tasks.items[i]);

  // A wrong address or token shows here, with no long wait.
  Link first = {0};
  if (batch->command.in_process) {
    serve_together(&dispatch, serve_in_process, usable_processors());
  } else if (link_open(&first, batch, false, &dispatch.trouble) == BUFD_OK) {
    size_t connections = choose_connections(batch, &first);
    link_close(&first);
    serve_together(&dispatch, serve_queue, connections);
  }
  while (STAILQ_EMPTY(&dispatch.due) && !STAILQ_EMPTY(&dispatch.deferred)) {
    STAILQ_CONCAT(&dispatch.due, &dispatch.deferred);
    serve_queue(&dispatch);
  }
  tally_hide(&batch->tally);
  if (!STAILQ_EMPTY(&dispatch.due))
    complain(&batch->messages, "%s", dispatch.trouble.message);
}
