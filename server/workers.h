// The worker threads, the queue that feeds them and the outbox that they fill. One lock guards all
// of it, and is never held while a job runs. Every function but workers_post is the loop's.
//
// The queue has a lane for each connection. Lanes take turns, and a lane's jobs start in order.
#ifndef BUFD_SERVER_WORKERS_H
#define BUFD_SERVER_WORKERS_H

#include "server/job.h"
#include "server/server.h"

typedef struct Lane {
  JobList jobs;
  TAILQ_ENTRY(Lane) link;
  bool paused;
  bool ready; // It has jobs and is not paused, so it is in line for a worker.
} Lane;

typedef struct Workers {
  const ServerConfig *config;
  uv_async_t *doorbell;
  struct Worker *threads;
  size_t thread_count;

  uv_mutex_t lock;
  TAILQ_HEAD(, Lane) ready;
  SLIST_HEAD(, Worker) idle;
  size_t queued, running;
  bool leaving;
  ParcelList outbox;
} Workers;

// Returns 0 or a libuv error; workers_stop follows in either case. The doorbell rings when there is
// something to collect.
int workers_start(Workers *workers, const ServerConfig *config, uv_async_t *doorbell);

// Joins the threads. No job may be left.
void workers_stop(Workers *workers);

void workers_submit(Workers *workers, Lane *lane, Job *job);

// Takes a job back, and returns true, if no worker has started it.
bool workers_withdraw(Workers *workers, Lane *lane, Job *job);

// A paused lane starts no jobs.
void workers_pause(Workers *workers, Lane *lane, bool paused);

// Called by a running job. It never waits for the client.
void workers_post(Workers *workers, Packet *packet);

// Moves the outbox, in order, to the end of `parcels`.
void workers_collect(Workers *workers, ParcelList *parcels);

void workers_count(Workers *workers, uint64_t *queued, uint64_t *running);

#endif
