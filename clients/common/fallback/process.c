#include "clients/common/fallback/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The first three become the standard streams.
enum { RESULT_FILE = STDERR_FILENO + 1, FILE_COUNT };
enum { POLL_MS = 2, GRACE_POLLS = 100 };

// Global, so that a signal's handler can end them. It does not see those past this many.
static _Atomic pid_t groups[512];

typedef struct Child {
  Arena *arena;
  Process *process;
  int files[FILE_COUNT];
  int fault;
} Child;

static void replace_group(pid_t old, pid_t replacement) {
  for (size_t i = 0; i < COUNT_OF(groups); i++)
    if (atomic_compare_exchange_strong(&groups[i], &(pid_t){old}, replacement))
      return;
}

void process_end_all(int signal_number) {
  int polls = 0;
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    pid_t group = groups[i];
    if (group > 0)
      kill(-group, signal_number);
  }
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    pid_t group = groups[i];
    while (group > 0 && waitpid(group, NULL, WNOHANG) == 0 && polls++ < GRACE_POLLS)
      poll(NULL, 0, POLL_MS);
    if (group > 0)
      kill(-group, SIGKILL);
  }
}

static int open_files(Child *child) {
  for (int i = 0; i < FILE_COUNT; i++) {
    // One that had the number of a standard stream would be lost as the child sets those up.
    int file = memfd_create("bufd", MFD_CLOEXEC);
    if (file < 0)
      return errno;
    child->files[i] = fcntl(file, F_DUPFD_CLOEXEC, FILE_COUNT);
    close(file);
    if (child->files[i] < 0)
      return EMFILE;
  }
  // By our own process's number, since a wrapper may close the descriptors that it inherits.
  snprintf(child->process->result_path, sizeof child->process->result_path, "/proc/%d/fd/%d",
           getpid(), child->files[RESULT_FILE]);
  Str input = child->process->input;
  for (size_t done = 0; done < input.length;) {
    ssize_t count =
        pwrite(child->files[STDIN_FILENO], input.data + done, input.length - done, (off_t)done);
    if (count < 0)
      return errno;
    done += (size_t)count;
  }
  return 0;
}

// Between fork and exec, so it calls only what a signal's handler may. It returns if it fails.
static void become_program(const Child *child, pid_t parent) {
  const Process *process = child->process;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
      (process->folder && chdir(process->folder) != 0))
    return;
  for (int i = 0; i < RESULT_FILE; i++)
    dup2(child->files[i], i);
  execve(process->path, (char *const *)process->arguments.items,
         (char *const *)process->environment.items);
}

static int await_end(Process *process, pid_t pid) {
  for (int flags = process->must_stop ? WNOHANG : 0;;) {
    pid_t ended = TEMP_FAILURE_RETRY(waitpid(pid, &process->status, flags));
    if (ended != 0)
      return ended < 0 ? errno : 0;
    if (process->must_stop && process->must_stop(process->data)) {
      process->was_stopped = true;
      kill(-pid, SIGKILL);
      flags = 0;
    } else {
      poll(NULL, 0, POLL_MS);
    }
  }
}

static int start_and_await(const Child *child) {
  int report[2], fault = 0; // The pipe closes with the exec, or else brings its errno value.
  if (pipe2(report, O_CLOEXEC) != 0)
    return errno;
  pid_t parent = getpid(), pid = fork();
  if (pid == 0) {
    become_program(child, parent);
    fault = errno;
    _exit(write(report[1], &fault, sizeof fault) > 0 ? 1 : 2);
  }
  fault = pid < 0 ? errno : 0;
  close(report[1]);
  if (pid > 0) {
    replace_group(0, pid);
    if (TEMP_FAILURE_RETRY(read(report[0], &fault, sizeof fault)) < 0)
      fault = errno;
    int lost = await_end(child->process, pid);
    replace_group(pid, 0);
    fault = fault ? fault : lost;
  }
  close(report[0]);
  return fault;
}

static Str contents_of(Child *child, int file) {
  struct stat status;
  size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
  char *data = arena_alloc_raw(child->arena, size + 1);
  for (size_t done = 0; done < size && !child->fault;) {
    ssize_t count = pread(file, data + done, size - done, (off_t)done);
    child->fault = count > 0 ? 0 : EIO;
    done += (size_t)count;
  }
  data[size] = '\0';
  return (Str){data, size};
}

static void collect(void *data) {
  Child *child = data;
  child->process->result = contents_of(child, child->files[RESULT_FILE]);
  child->process->output = contents_of(child, child->files[STDOUT_FILENO]);
  child->process->errors = contents_of(child, child->files[STDERR_FILENO]);
}

int process_run(Arena *arena, Process *process) {
  Child child = {arena, process, {-1, -1, -1, -1}};
  child.fault = open_files(&child);
  if (!child.fault)
    child.fault = start_and_await(&child);
  StopReason stop = child.fault ? STOP_NONE : guard_run(arena->guard, collect, &child);
  for (int i = 0; i < FILE_COUNT; i++)
    if (child.files[i] >= 0)
      close(child.files[i]);
  if (stop != STOP_NONE)
    guard_stop(arena->guard, stop);
  return child.fault;
}
