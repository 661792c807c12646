// The worker threads, the queue that feeds them and the outbox that they fill. One lock guards all
// of it, and is never held while a job runs. Functions are the loop's, unless they say not.
//
// Each priority has a queue, in which each connection has a track. Tracks take turns, and a track's
// jobs start in order.
#ifndef BUFD_SERVER_WORKERS_H
#define BUFD_SERVER_WORKERS_H

#include "server/job.h"
#include "server/memory.h"
#include "server/server.h"

// What a worker may always keep of its arenas for the next job. After a job that needed more, it
// keeps that much, if the limit of its pool allows.
enum { POOL_BYTES = 64 << 20 };

typedef struct Track {
  JobList jobs;
  TAILQ_ENTRY(Track) link;
  bool ready; // It has jobs and its lane is not paused, so it is in line for a worker.
} Track;

// A connection's waiting jobs.
typedef struct Lane {
  Track tracks[PRIORITY_COUNT];
  bool paused;
} Lane;

typedef struct Workers {
  const ServerConfig *config;
  uv_async_t *doorbell;
  struct Worker *threads;
  size_t thread_count;
  Memory memory;

  uv_mutex_t lock;
  TAILQ_HEAD(, Track) ready[PRIORITY_COUNT];
  SLIST_HEAD(, Worker) idle;
  size_t queued[PRIORITY_COUNT], running;
  unsigned overtakes; // Interactive jobs in a row that went ahead of waiting batch work.
  uint64_t usual_run_us;
  bool trim_wanted, leaving;
  ParcelList outbox;
} Workers;

// Returns 0 or a libuv error; workers_stop follows in either case. The doorbell rings when there is
// something to collect.
int workers_start(Workers *workers, const ServerConfig *config, uv_async_t *doorbell);

// Joins the threads. No job may be left.
void workers_stop(Workers *workers);

void lane_init(Lane *lane);

void workers_submit(Workers *workers, Lane *lane, Job *job);

// Takes a job back, and returns true, if no worker has started it.
bool workers_withdraw(Workers *workers, Lane *lane, Job *job);

// A paused lane starts no jobs.
void workers_pause(Workers *workers, Lane *lane, bool paused);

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

// Moves the outbox, in order, to the end of `parcels`.
void workers_collect(Workers *workers, ParcelList *parcels);

void workers_count(Workers *workers, uint64_t *queued, uint64_t *running);

#endif
