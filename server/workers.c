#include "server/workers.h"

#include "server/compile.h"

#include <malloc.h>
#include <stdlib.h>

// Recursion follows the nesting of the input, so the stack grows with that limit.
enum { BASE_STACK_BYTES = 8 << 20, STACK_BYTES_PER_LEVEL = 64 << 10 };

// So that interactive work cannot starve batch work.
enum { MOST_OVERTAKES = 16 };

enum { SOONEST_RETRY_MS = 20, LATEST_RETRY_MS = 10000 };

// A worker that has been idle this long gives up its pool.
#define POOL_IDLE_NS UINT64_C(1000000000)

typedef struct Worker {
  Workers *workers;
  uv_thread_t thread;
  uv_cond_t wake;
  SLIST_ENTRY(Worker) link;
  bool idle;
  size_t pooled_bytes; // While idle. Unlike the pool, it is under the lock.
  ChunkPool pool;
} Worker;

// The functions from here to `work` are called with the lock held.

static void update_ready(Workers *workers, ClientQueues *queues) {
  for (size_t priority = 0; priority < PRIORITY_COUNT; priority++) {
    JobQueue *queue = &queues->by_priority[priority];
    bool ready = !queues->paused && !TAILQ_EMPTY(&queue->jobs);
    if (ready && !queue->ready)
      TAILQ_INSERT_TAIL(&workers->ready[priority], queue, link);
    else if (!ready && queue->ready)
      TAILQ_REMOVE(&workers->ready[priority], queue, link);
    queue->ready = ready;
  }
}

static void dequeue(Workers *workers, JobQueue *queue, Job *job) {
  TAILQ_REMOVE(&queue->jobs, job, queue_link);
  job->waiting = false;
  workers->queued[job->scheduling.priority]--;
}

static bool has_ready(const Workers *workers, Priority priority) {
  return !TAILQ_EMPTY(&workers->ready[priority]);
}

static bool has_job(const Workers *workers) {
  return has_ready(workers, PRIORITY_BATCH) || has_ready(workers, PRIORITY_INTERACTIVE);
}

// A job goes to the largest pool, where it takes the fewest page faults. Anything else goes to the
// smallest, which leaves that one free.
static Worker *choose_idle(const Workers *workers) {
  bool for_job = has_job(workers);
  Worker *best = SLIST_FIRST(&workers->idle);
  for (Worker *other = best; other; other = SLIST_NEXT(other, link))
    if (for_job ? other->pooled_bytes > best->pooled_bytes
                : other->pooled_bytes < best->pooled_bytes)
      best = other;
  return best;
}

// Wakes a worker if there is work for one; that worker wakes the next.
static void unlock_and_wake(Workers *workers) {
  bool wanted = workers->stopping || workers->trim_wanted || has_job(workers);
  Worker *worker = wanted ? choose_idle(workers) : NULL;
  if (worker) {
    SLIST_REMOVE(&workers->idle, worker, Worker, link);
    worker->idle = false;
  }
  uv_mutex_unlock(&workers->lock);
  if (worker)
    uv_cond_signal(&worker->wake);
}

static Priority next_priority(Workers *workers) {
  bool batch_waits = has_ready(workers, PRIORITY_BATCH);
  bool interactive = has_ready(workers, PRIORITY_INTERACTIVE) &&
                     (!batch_waits || workers->overtakes < MOST_OVERTAKES);
  workers->overtakes = interactive && batch_waits ? workers->overtakes + 1 : 0;
  return interactive ? PRIORITY_INTERACTIVE : PRIORITY_BATCH;
}

static Job *take_job(Workers *workers) {
  Priority priority = next_priority(workers);
  JobQueue *queue = TAILQ_FIRST(&workers->ready[priority]);
  Job *job = TAILQ_FIRST(&queue->jobs);
  dequeue(workers, queue, job);
  TAILQ_REMOVE(&workers->ready[priority], queue, link);
  queue->ready = !TAILQ_EMPTY(&queue->jobs);
  if (queue->ready)
    TAILQ_INSERT_TAIL(&workers->ready[priority], queue, link);
  workers->running++;
  return job;
}

static void wait_for_work(Worker *worker) {
  Workers *workers = worker->workers;
  SLIST_INSERT_HEAD(&workers->idle, worker, link);
  worker->idle = true;
  while (worker->idle) {
    worker->pooled_bytes = worker->pool.bytes;
    if (!worker->pool.bytes) {
      uv_cond_wait(&worker->wake, &workers->lock);
    } else if (uv_cond_timedwait(&worker->wake, &workers->lock, POOL_IDLE_NS) == UV_ETIMEDOUT) {
      uv_mutex_unlock(&workers->lock);
      chunk_pool_drain(&worker->pool);
      malloc_trim(0);
      uv_mutex_lock(&workers->lock);
    }
  }
}

static void work(void *data) {
  Worker *worker = data;
  Workers *workers = worker->workers;
  uv_mutex_lock(&workers->lock);
  while (!workers->stopping) {
    if (workers->trim_wanted) {
      workers->trim_wanted = false;
      unlock_and_wake(workers);
      malloc_trim(0);
      uv_mutex_lock(&workers->lock);
    } else if (has_job(workers)) {
      Job *job = take_job(workers);
      unlock_and_wake(workers);
      compile_job(workers, job, &worker->pool);
      uv_mutex_lock(&workers->lock);
    } else {
      wait_for_work(worker);
    }
  }
  unlock_and_wake(workers);
  chunk_pool_drain(&worker->pool);
}

// malloc_trim leaves the top of a thread's heap alone. Left to itself, glibc lets that top grow to
// twice the largest block that was ever freed, and an idle daemon would keep it for good.
static void bound_idle_heaps(void) {
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
}

int workers_start(Workers *workers, const ServerConfig *config, uv_async_t *wakeup) {
  *workers = (Workers){.config = config, .wakeup = wakeup, .lock = PTHREAD_MUTEX_INITIALIZER};
  bound_idle_heaps();
  memory_init(&workers->memory, config->limits[LIMIT_TOTAL_BYTES], config->workers);
  for (size_t priority = 0; priority < PRIORITY_COUNT; priority++)
    TAILQ_INIT(&workers->ready[priority]);
  STAILQ_INIT(&workers->outbox);
  workers->threads = calloc(config->workers, sizeof *workers->threads);
  if (!workers->threads)
    return UV_ENOMEM;
  uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE,
                                 .stack_size = BASE_STACK_BYTES + config->limits[LIMIT_NESTING] *
                                                                      STACK_BYTES_PER_LEVEL};
  size_t share = config->limits[LIMIT_TOTAL_BYTES] / 8 / config->workers;
  for (; workers->thread_count < config->workers; workers->thread_count++) {
    Worker *worker = &workers->threads[workers->thread_count];
    worker->workers = workers;
    worker->pool.byte_limit = share > POOL_BYTES ? share : POOL_BYTES;
    int fault = uv_cond_init(&worker->wake);
    if (!fault)
      fault = uv_thread_create_ex(&worker->thread, &options, work, worker);
    if (fault)
      return fault;
  }
  return 0;
}

void workers_stop(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  workers->stopping = true;
  unlock_and_wake(workers);
  for (size_t i = 0; i < workers->thread_count; i++)
    uv_thread_join(&workers->threads[i].thread);
  for (size_t i = 0; i < workers->thread_count; i++)
    uv_cond_destroy(&workers->threads[i].wake);
  free(workers->threads);
}

void client_queues_init(ClientQueues *queues) {
  for (size_t priority = 0; priority < PRIORITY_COUNT; priority++)
    TAILQ_INIT(&queues->by_priority[priority].jobs);
}

void workers_submit(Workers *workers, ClientQueues *queues, Job *job) {
  uv_mutex_lock(&workers->lock);
  TAILQ_INSERT_TAIL(&queues->by_priority[job->scheduling.priority].jobs, job, queue_link);
  job->waiting = true;
  workers->queued[job->scheduling.priority]++;
  update_ready(workers, queues);
  unlock_and_wake(workers);
}

bool workers_withdraw(Workers *workers, ClientQueues *queues, Job *job) {
  uv_mutex_lock(&workers->lock);
  bool waiting = job->waiting;
  if (waiting)
    dequeue(workers, &queues->by_priority[job->scheduling.priority], job);
  update_ready(workers, queues);
  uv_mutex_unlock(&workers->lock);
  return waiting;
}

void workers_pause(Workers *workers, ClientQueues *queues, bool paused) {
  if (queues->paused == paused) // Only this thread writes it.
    return;
  uv_mutex_lock(&workers->lock);
  queues->paused = paused;
  update_ready(workers, queues);
  unlock_and_wake(workers);
}

void workers_post(Workers *workers, Packet *packet, bool may_wait) {
  uv_mutex_lock(&workers->lock);
  STAILQ_INSERT_TAIL(&workers->outbox, &packet->entry, link);
  uv_mutex_unlock(&workers->lock);
  if (!may_wait)
    uv_async_send(workers->wakeup);
}

void workers_finish(Workers *workers, Job *job) {
  uv_mutex_lock(&workers->lock);
  workers->running--;
  workers->average_run_us = (15 * workers->average_run_us + job->stats.run_us) / 16;
  STAILQ_INSERT_TAIL(&workers->outbox, &job->end, link);
  uv_mutex_unlock(&workers->lock);
  uv_async_send(workers->wakeup);
}

void workers_trim(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  workers->trim_wanted = true;
  unlock_and_wake(workers);
}

size_t workers_queued(Workers *workers, Priority priority) {
  uv_mutex_lock(&workers->lock);
  size_t queued = workers->queued[priority];
  uv_mutex_unlock(&workers->lock);
  return queued;
}

uint64_t workers_retry_after_ms(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  size_t jobs =
      workers->queued[PRIORITY_BATCH] + workers->queued[PRIORITY_INTERACTIVE] + workers->running;
  uint64_t wait_ms =
      SOONEST_RETRY_MS + jobs * workers->average_run_us / workers->config->workers / 2000;
  uv_mutex_unlock(&workers->lock);
  return wait_ms < LATEST_RETRY_MS ? wait_ms : LATEST_RETRY_MS;
}

void workers_collect(Workers *workers, Outbox *entries) {
  uv_mutex_lock(&workers->lock);
  STAILQ_CONCAT(entries, &workers->outbox);
  uv_mutex_unlock(&workers->lock);
}

void workers_count(Workers *workers, uint64_t *queued, uint64_t *running) {
  uv_mutex_lock(&workers->lock);
  *queued = workers->queued[PRIORITY_BATCH] + workers->queued[PRIORITY_INTERACTIVE];
  *running = workers->running;
  uv_mutex_unlock(&workers->lock);
}
