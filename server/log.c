#include "server/log.h"

#include "protocol/formats/json_put.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { BATCH_BYTES = 512 << 10, FULL_FILE_BYTES = 8 << 20, PARTING_SECONDS = 2 };

// After a write, lines gather for this long, so that a busy daemon does not wake the thread for
// each.
enum { GATHERING_US = 5000 };

typedef struct Batch {
  size_t length;
  char text[BATCH_BYTES];
} Batch;

// Global, as standard error is. The thread writes one batch while the other fills.
static Batch batches[2];
static struct {
  const char *path;
  pthread_t thread;
  bool started;
  atomic_uint_fast64_t lost_lines;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  size_t filling;
  bool stopping;
} journal = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void log_begin(LogLine *line, const char *event) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  line->out = (Writer){.data = line->storage, .capacity = sizeof line->storage};
  write_char(&line->out, '{');
  json_put_count(&line->out, "time_ms", (uint64_t)(now.tv_sec * 1000 + now.tv_nsec / 1000000));
  json_put_count(&line->out, "pid", (uint64_t)getpid());
  json_put_string(&line->out, "event", str(event));
}

void log_put_text(LogLine *line, const char *name, Str text) {
  if (text.length > LOG_TEXT_BYTES)
    text = str_drop(text, text.length - LOG_TEXT_BYTES);
  if (text.length)
    json_put_string(&line->out, name, text);
}

void log_put_id(LogLine *line, Str id) {
  if (id.length == 0 || id.length > LOG_TEXT_BYTES) {
    log_put_text(line, "id", id);
    return;
  }
  json_put(&line->out, "id", "");
  write_str(&line->out, id);
}

static Str end_line(LogLine *line) {
  write_text(&line->out, "}\n");
  return (Str){line->out.data, line->out.length};
}

static void write_lines(Str lines) {
  while (lines.length) {
    ssize_t count = write(STDERR_FILENO, lines.data, lines.length);
    if (count <= 0)
      break;
    lines = str_drop(lines, (size_t)count);
  }
  journal.lost_lines += str_count_line_breaks(lines);
}

void log_write_now(LogLine *line) {
  write_lines(end_line(line));
}

void log_write(LogLine *line) {
  Str text = end_line(line);
  pthread_mutex_lock(&journal.lock);
  Batch *batch = &batches[journal.filling];
  if (text.length <= sizeof batch->text - batch->length) {
    memcpy(batch->text + batch->length, text.data, text.length);
    batch->length += text.length;
  } else {
    journal.lost_lines++;
  }
  pthread_mutex_unlock(&journal.lock);
  pthread_cond_signal(&journal.changed);
}

bool log_redirect(const char *path) {
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0)
    return false;
  dup2(file, STDERR_FILENO);
  close(file);
  return true;
}

// Daemons may share the file, so another may have renamed it already.
static void follow_path(const char *path) {
  struct stat ours, named;
  if (fstat(STDERR_FILENO, &ours) != 0 || !S_ISREG(ours.st_mode))
    return;
  if (stat(path, &named) == 0 && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino) {
    char older[PATH_MAX + sizeof ".1"];
    snprintf(older, sizeof older, "%s.1", path);
    if (ours.st_size < FULL_FILE_BYTES || rename(path, older) != 0)
      return;
  }
  log_redirect(path);
}

static void *write_batches(void *unused) {
  for (;;) {
    pthread_mutex_lock(&journal.lock);
    Batch *batch = &batches[journal.filling];
    while (!batch->length && !journal.stopping)
      pthread_cond_wait(&journal.changed, &journal.lock);
    journal.filling ^= 1;
    pthread_mutex_unlock(&journal.lock);
    if (!batch->length)
      return unused;
    if (journal.path)
      follow_path(journal.path);
    write_lines((Str){batch->text, batch->length});
    batch->length = 0;
    usleep(GATHERING_US);
  }
}

int log_start(const char *path) {
  journal.path = path;
  int fault = pthread_create(&journal.thread, NULL, write_batches, NULL);
  journal.started = !fault;
  return fault;
}

void log_stop(void) {
  pthread_mutex_lock(&journal.lock);
  journal.stopping = true;
  pthread_mutex_unlock(&journal.lock);
  pthread_cond_signal(&journal.changed);
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += PARTING_SECONDS;
  if (journal.started)
    pthread_timedjoin_np(journal.thread, NULL, &deadline);
}

uint64_t log_lost_lines(void) {
  return journal.lost_lines;
}
