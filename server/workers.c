#include "server/workers.h"

#include "server/compile.h"

#include <stdlib.h>

// Recursion follows the nesting of the input, so the stack grows with that limit.
enum { BASE_STACK_BYTES = 8 << 20, STACK_BYTES_PER_LEVEL = 64 << 10 };

// What a worker keeps between jobs.
enum { POOL_BYTES = 64 << 20 };

typedef struct Worker {
  Workers *workers;
  uv_thread_t thread;
  uv_sem_t wake;
  SLIST_ENTRY(Worker) link;
} Worker;

// The functions from here to `work` are called with the lock held.

static void review_lane(Workers *workers, Lane *lane) {
  bool ready = !lane->paused && !TAILQ_EMPTY(&lane->jobs);
  if (ready && !lane->ready)
    TAILQ_INSERT_TAIL(&workers->ready, lane, link);
  else if (!ready && lane->ready)
    TAILQ_REMOVE(&workers->ready, lane, link);
  lane->ready = ready;
}

static void dequeue(Workers *workers, Lane *lane, Job *job) {
  TAILQ_REMOVE(&lane->jobs, job, queue_link);
  job->waiting = false;
  workers->queued--;
  review_lane(workers, lane);
}

// Wakes a worker if there is work for one; that worker wakes the next. The one that rested last
// goes first, since its pool and caches are warm.
static void unlock_and_wake(Workers *workers) {
  bool wanted = workers->leaving || !TAILQ_EMPTY(&workers->ready);
  Worker *worker = wanted ? SLIST_FIRST(&workers->idle) : NULL;
  if (worker)
    SLIST_REMOVE_HEAD(&workers->idle, link);
  uv_mutex_unlock(&workers->lock);
  if (worker)
    uv_sem_post(&worker->wake);
}

static Job *take_job(Workers *workers) {
  Lane *lane = TAILQ_FIRST(&workers->ready);
  TAILQ_REMOVE(&workers->ready, lane, link);
  lane->ready = false;
  Job *job = TAILQ_FIRST(&lane->jobs);
  dequeue(workers, lane, job);
  workers->running++;
  return job;
}

static void work(void *data) {
  Worker *worker = data;
  Workers *workers = worker->workers;
  ChunkPool pool = {.byte_limit = POOL_BYTES};
  uv_mutex_lock(&workers->lock);
  while (!workers->leaving) {
    if (TAILQ_EMPTY(&workers->ready)) {
      SLIST_INSERT_HEAD(&workers->idle, worker, link);
      uv_mutex_unlock(&workers->lock);
      uv_sem_wait(&worker->wake);
    } else {
      Job *job = take_job(workers);
      unlock_and_wake(workers);
      compile_job(workers, job, &pool);
      uv_mutex_lock(&workers->lock);
      workers->running--;
      STAILQ_INSERT_TAIL(&workers->outbox, &job->end, link);
      uv_mutex_unlock(&workers->lock);
      uv_async_send(workers->doorbell);
    }
    uv_mutex_lock(&workers->lock);
  }
  unlock_and_wake(workers);
  chunk_pool_drain(&pool);
}

int workers_start(Workers *workers, const ServerConfig *config, uv_async_t *doorbell) {
  *workers = (Workers){.config = config, .doorbell = doorbell, .lock = PTHREAD_MUTEX_INITIALIZER};
  TAILQ_INIT(&workers->ready);
  STAILQ_INIT(&workers->outbox);
  workers->threads = calloc(config->workers, sizeof *workers->threads);
  if (!workers->threads)
    return UV_ENOMEM;
  uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE,
                                 .stack_size = BASE_STACK_BYTES + config->limits[LIMIT_NESTING] *
                                                                      STACK_BYTES_PER_LEVEL};
  for (; workers->thread_count < config->workers; workers->thread_count++) {
    Worker *worker = &workers->threads[workers->thread_count];
    worker->workers = workers;
    int fault = uv_sem_init(&worker->wake, 0);
    if (!fault)
      fault = uv_thread_create_ex(&worker->thread, &options, work, worker);
    if (fault)
      return fault;
  }
  return 0;
}

void workers_stop(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  workers->leaving = true;
  unlock_and_wake(workers);
  for (size_t i = 0; i < workers->thread_count; i++)
    uv_thread_join(&workers->threads[i].thread);
  for (size_t i = 0; i < workers->thread_count; i++)
    uv_sem_destroy(&workers->threads[i].wake);
  free(workers->threads);
}

void workers_submit(Workers *workers, Lane *lane, Job *job) {
  uv_mutex_lock(&workers->lock);
  TAILQ_INSERT_TAIL(&lane->jobs, job, queue_link);
  job->waiting = true;
  workers->queued++;
  review_lane(workers, lane);
  unlock_and_wake(workers);
}

bool workers_withdraw(Workers *workers, Lane *lane, Job *job) {
  uv_mutex_lock(&workers->lock);
  bool waiting = job->waiting;
  if (waiting)
    dequeue(workers, lane, job);
  uv_mutex_unlock(&workers->lock);
  return waiting;
}

void workers_pause(Workers *workers, Lane *lane, bool paused) {
  if (lane->paused == paused) // Only this thread writes it.
    return;
  uv_mutex_lock(&workers->lock);
  lane->paused = paused;
  review_lane(workers, lane);
  unlock_and_wake(workers);
}

void workers_post(Workers *workers, Packet *packet) {
  uv_mutex_lock(&workers->lock);
  STAILQ_INSERT_TAIL(&workers->outbox, &packet->parcel, link);
  uv_mutex_unlock(&workers->lock);
  uv_async_send(workers->doorbell);
}

void workers_collect(Workers *workers, ParcelList *parcels) {
  uv_mutex_lock(&workers->lock);
  STAILQ_CONCAT(parcels, &workers->outbox);
  uv_mutex_unlock(&workers->lock);
}

void workers_count(Workers *workers, uint64_t *queued, uint64_t *running) {
  uv_mutex_lock(&workers->lock);
  *queued = workers->queued;
  *running = workers->running;
  uv_mutex_unlock(&workers->lock);
}
