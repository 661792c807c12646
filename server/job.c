#include "server/job.h"

#include <stdlib.h>
#include <sys/mman.h>

static bool lies_in_attachment(const Job *job, Str bytes) {
  return job && bytes.length &&
         (uintptr_t)bytes.data - (uintptr_t)job->attached < job->attached_bytes;
}

// Large constants go out as they came in, so they are sent from where they lie.
Packet *packet_new(Job *job, Str line, Str attached) {
  Str slice = {0};
  if (lies_in_attachment(job, attached)) {
    job->attachment_in_use = true;
    slice = attached;
    attached.length = 0;
  }
  Packet *packet = malloc(sizeof *packet + line.length + attached.length);
  if (!packet)
    return NULL;
  packet->entry = (OutboxEntry){.job = job, .packet = packet};
  packet->size = line.length + attached.length + slice.length;
  packet->slice = slice;
  memcpy(packet->data, line.data, line.length);
  if (attached.length)
    memcpy(packet->data + line.length, attached.data, attached.length);
  return packet;
}

// Page faults cost more than the read that fills a large attachment, so it asks for huge pages.
static char *allocate_attachment(size_t bytes) {
  if (bytes < HUGE_PAGE_BYTES)
    return malloc(bytes ? bytes : 1);
  void *memory = NULL;
  if (posix_memalign(&memory, HUGE_PAGE_BYTES, bytes) != 0)
    return NULL;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

Job *job_new(Str id, size_t attached_bytes) {
  Job *job = calloc(1, sizeof *job + id.length);
  if (!job)
    return NULL;
  job->attached = allocate_attachment(attached_bytes);
  if (!job->attached) {
    free(job);
    return NULL;
  }
  job->end.job = job;
  job->attached_bytes = attached_bytes;
  memcpy(job->id_text, id.data, id.length);
  job->id = (Str){job->id_text, id.length};
  return job;
}

void job_free_input(Job *job) {
  free(job->line);
  job->line = NULL;
  if (job->attachment_in_use)
    return;
  free(job->attached);
  job->attached = NULL;
}

void job_free(Job *job) {
  free(job->line);
  free(job->attached);
  free(job->stats.functions);
  free(job);
}
