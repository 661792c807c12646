// A compile request inside the daemon, and the bytes on their way back.
#ifndef BUFD_SERVER_JOB_H
#define BUFD_SERVER_JOB_H

#include "protocol/wire/request.h"

#include <sys/queue.h>
#include <uv.h>

typedef struct Job Job;

// An entry of the workers' outbox: a packet or, with none, the end of the job.
typedef struct OutboxEntry {
  STAILQ_ENTRY(OutboxEntry) link;
  Job *job;
  struct Packet *packet;
} OutboxEntry;

// Whole messages, in one block from malloc, and then perhaps a slice of the job's attachment.
typedef struct Packet {
  uv_write_t write;
  OutboxEntry entry; // The packet counts against the memory of its job, if it has one.
  size_t size;       // With the slice.
  Str slice;
  char data[];
} Packet;

typedef STAILQ_HEAD(Outbox, OutboxEntry) Outbox;
typedef TAILQ_HEAD(JobList, Job) JobList;

struct Job {
  // Fixed before the job is queued.
  Str id;
  Scheduling scheduling;
  uint64_t queued_ns;
  size_t request_bytes; // Taken from the daemon's memory until the job is freed.

  // The worker's from the time it takes the job until it hands it back; otherwise the loop's.
  char *line, *attached; // From malloc.
  size_t line_bytes, attached_bytes;
  bool attachment_in_use; // Packets point into it, so it stays until the job is freed.
  char name[128];         // For the log: the end of the request's name, once a worker has read it.
  bool ok;
  RpcError error;
  JobStats stats;    // Its `functions` is from malloc.
  size_t held_bytes; // Taken likewise, for its arenas and unsent output.

  // From the worker to the loop.
  _Atomic uint64_t started_ns; // 0 while it waits.

  // From the loop to the worker.
  atomic_int interrupt;
  atomic_size_t sent_bytes; // Written to the client, and not yet refunded.

  // Under the workers' lock.
  TAILQ_ENTRY(Job) queue_link;
  bool waiting;
  OutboxEntry end;

  // The loop's.
  struct Connection *connection;
  TAILQ_ENTRY(Job) connection_link;
  RpcCode cancelled_as; // The first reason that it was given to stop.
  size_t references;    // One until it is answered, and one for each packet being written.

  char id_text[];
};

// These return NULL if there is no memory.
Packet *packet_new(Job *job, Str line, Str attached);
Job *job_new(Str id, size_t attached_bytes);

// Frees what no packet needs.
void job_free_input(Job *job);
void job_free(Job *job);

#endif
