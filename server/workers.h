// The worker threads, the queue that feeds them and the outbox that they fill. One lock guards all
// of it, and is never held while a job runs. Functions are the loop's, unless they say not.
//
// Each connection has a queue for each priority. The queues of one priority are served round-robin,
// and the jobs of one queue start in order.
#ifndef BUFD_SERVER_WORKERS_H
#define BUFD_SERVER_WORKERS_H

#include "server/job.h"
#include "server/memory.h"
#include "server/server.h"

// What a worker may always keep of its arenas for the next job. After a job that needed more, it
// keeps that much, if the limit of its pool allows.
enum { POOL_BYTES = 64 << 20 };

typedef struct JobQueue {
  JobList jobs;
  TAILQ_ENTRY(JobQueue) link;
  bool ready; // It has jobs and is not paused, so it is in line for a worker.
} JobQueue;

// A connection's waiting jobs.
typedef struct ClientQueues {
  JobQueue by_priority[PRIORITY_COUNT];
  bool paused;
} ClientQueues;

typedef struct Workers {
  const ServerConfig *config;
  uv_async_t *wakeup;
  struct Worker *threads;
  size_t thread_count;
  Memory memory;

  uv_mutex_t lock;
  TAILQ_HEAD(, JobQueue) ready[PRIORITY_COUNT];
  SLIST_HEAD(, Worker) idle;
  size_t queued[PRIORITY_COUNT], running;
  unsigned overtakes; // Interactive jobs in a row that went ahead of waiting batch work.
  uint64_t average_run_us;
  bool trim_wanted, stopping;
  Outbox outbox;
} Workers;

// Returns 0 or a libuv error; workers_stop follows in either case. `wakeup` is signalled when there
// is something to collect.
int workers_start(Workers *workers, const ServerConfig *config, uv_async_t *wakeup);

// Joins the threads. No job may be left.
void workers_stop(Workers *workers);

void client_queues_init(ClientQueues *queues);

void workers_submit(Workers *workers, ClientQueues *queues, Job *job);

// Takes a job back, and returns true, if no worker has started it.
bool workers_withdraw(Workers *workers, ClientQueues *queues, Job *job);

// Paused queues start no jobs.
void workers_pause(Workers *workers, ClientQueues *queues, bool paused);

// Called by a running job. It never waits for the client.
// A packet that may wait does not wake the loop, and leaves with the next that does.
void workers_post(Workers *workers, Packet *packet, bool may_wait);

// Called by a worker, which may not touch the job afterwards.
void workers_finish(Workers *workers, Job *job);

// Has a worker return the heap's free pages to the system, which is too slow for the loop.
void workers_trim(Workers *workers);

size_t workers_queued(Workers *workers, Priority priority);

// When a refused client should try again: about when half of the present work is done.
uint64_t workers_retry_after_ms(Workers *workers);

// Moves the outbox, in order, to the end of `entries`.
void workers_collect(Workers *workers, Outbox *entries);

void workers_count(Workers *workers, uint64_t *queued, uint64_t *running);

#endif
