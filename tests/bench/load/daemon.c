// The daemon under load, and connections to it.
#include "tests/bench/load/load.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char folder[] = "/tmp/bufd-load-XXXXXX";
static pid_t server;

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr); // The first thread to fail has the last word.
  fputs("load: error: ", stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fprintf(stderr, "\nThe daemon's log is in %s.\n", folder);
  if (server)
    kill(server, SIGKILL);
  _exit(EXIT_FAILURE);
}

static double read_clock_ms(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

double now_ms(void) {
  return read_clock_ms(CLOCK_MONOTONIC);
}

void sleep_ms(double milliseconds) {
  usleep((useconds_t)(milliseconds * 1000));
}

static int try_connect(void) {
  struct sockaddr_un address = {AF_UNIX, "socket"};
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
    return connection;
  close(connection);
  return -1;
}

void daemon_start(size_t workers) {
  if (!mkdtemp(folder) || chdir(folder) != 0)
    fail("cannot make a folder: %s", strerror(errno));
  char command[96];
  snprintf(command, sizeof command, "exec bufd serve --listen unix:socket --workers %zu 2>log",
           workers);
  const char *arguments[] = {"sh", "-c", command, NULL};
  if (posix_spawnp(&server, "sh", NULL, NULL, (char *const *)arguments, environ) != 0)
    fail("cannot run sh");
  int probe = -1;
  while ((probe = try_connect()) < 0) {
    if (waitpid(server, NULL, WNOHANG) != 0) {
      server = 0;
      fail("bufd did not start; PATH must name its folder by an absolute path");
    }
    sleep_ms(2);
  }
  close(probe);
}

void daemon_stop(void) {
  int status = 0;
  kill(server, SIGTERM);
  waitpid(server, &status, 0);
  server = 0;
  if (status != 0)
    fail("the daemon ended with status %#x", (unsigned)status);
  unlink("log");
  rmdir(folder);
}

// One of the numbers in a file of the daemon's folder in /proc, counted from 0.
static double read_figure(const char *name, int position) {
  char text[128], *at = text;
  snprintf(text, sizeof text, "/proc/%d/%s", server, name);
  FILE *file = fopen(text, "r");
  if (!file || !fgets(text, sizeof text, file))
    fail("cannot read the daemon's %s", name);
  fclose(file);
  while (position-- > 0)
    strtod(at, &at);
  return strtod(at, NULL);
}

double daemon_resident_mib(void) {
  return read_figure("statm", 1) * getpagesize() / (1 << 20);
}

// The loop runs on the first thread, which is the one that this file tells of.
double daemon_loop_ms(void) {
  return read_figure("schedstat", 0) / 1e6;
}

double own_processor_ms(void) {
  return read_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
}

double daemon_processor_ms(void) {
  clockid_t clock = 0;
  if (clock_getcpuclockid(server, &clock) != 0)
    fail("cannot read the daemon's clock");
  return read_clock_ms(clock);
}

Link link_open(void) {
  int connection = try_connect();
  if (connection < 0)
    fail("cannot connect");
  Link link = {fdopen(connection, "r"), fdopen(fcntl(connection, F_DUPFD_CLOEXEC, 0), "w")};
  if (!link.in || !link.out)
    fail("cannot open a stream: %s", strerror(errno));
  // A response that never comes must fail the run, not hang it.
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 120},
             sizeof(struct timeval));
  return link;
}

void link_close(Link *link) {
  fclose(link->in);
  fclose(link->out);
  free(link->line);
}

void link_flush(Link *link) {
  if (fflush(link->out) != 0)
    fail("cannot write to the daemon: %s", strerror(errno));
}

cJSON *link_next(Link *link) {
  if (getline(&link->line, &link->capacity, link->in) < 0) {
    if (ferror(link->in))
      fail("cannot read from the daemon: %s", strerror(errno));
    return NULL;
  }
  cJSON *message = cJSON_Parse(link->line);
  if (!message)
    fail("not JSON: %.200s", link->line);
  return message;
}

cJSON *link_response(Link *link) {
  for (;;) {
    cJSON *message = link_next(link);
    if (!message)
      fail("the connection ended before a response");
    if (!member(message, "method"))
      return message;
    const cJSON *bytes = member(member(message, "params"), "bytes");
    char raw[4096];
    for (size_t left = bytes ? (size_t)bytes->valueint : 0, count = 1; left && count; left -= count)
      count = fread(raw, 1, left < sizeof raw ? left : sizeof raw, link->in);
    cJSON_Delete(message);
  }
}

void link_cancel(Link *link, size_t id) {
  fprintf(link->out, "{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":%zu}}\n", id);
  link_flush(link);
}

const cJSON *member(const cJSON *object, const char *name) {
  return cJSON_GetObjectItemCaseSensitive(object, name);
}

const char *outcome_of(const cJSON *response) {
  const char *reason =
      cJSON_GetStringValue(member(member(member(response, "error"), "data"), "reason"));
  if (reason)
    return reason;
  return cJSON_IsTrue(member(member(response, "result"), "ok")) ? "ok" : "not compiled";
}
