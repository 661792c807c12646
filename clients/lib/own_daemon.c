// Finding and starting the user's own daemon.
#include "clients/lib/internal.h"
#include "protocol/wire/version.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDLE_SECONDS "600"

static const char *runtime_folder(void) {
  static const char *const variables[] = {"XDG_RUNTIME_DIR", "TMPDIR"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *folder = getenv(variables[i]);
    if (folder && folder[0] == '/')
      return folder;
  }
  return "/tmp";
}

// `folder` has room for the address's text.
static void folder_of(const Address *address, char *folder) {
  snprintf(folder, sizeof address->text, "%s", bufd_address_path(address));
  *strrchr(folder, '/') = '\0';
}

// The build id in the name keeps the daemons of different builds apart.
BufdStatus bufd_resolve_own(Address *address, BufdError *error) {
  *address = (Address){0};
  int length = snprintf(address->text, sizeof address->text, "unix:%s/bufd-%u/%s.sock",
                        runtime_folder(), geteuid(), bufd_build_id);
  if ((size_t)length >= sizeof address->text)
    return bufd_fail(error, BUFD_BAD_ARGUMENT, "XDG_RUNTIME_DIR or TMPDIR is too long for a path");
  char folder[sizeof address->text];
  folder_of(address, folder);
  struct stat found;
  if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &found) != 0)
    return bufd_fail(error, BUFD_SYSTEM_ERROR,
                     "cannot make the daemon's folder %s: %s; XDG_RUNTIME_DIR chooses its place",
                     folder, strerror(errno));
  if (!S_ISDIR(found.st_mode) || found.st_uid != geteuid() || (found.st_mode & 077))
    return bufd_fail(error, BUFD_SYSTEM_ERROR,
                     "%s must be a folder that belongs to you, with mode 0700", folder);
  return BUFD_OK;
}

static bool find_sibling(char path[PATH_MAX]) {
  ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof "bufd");
  if (length <= 0)
    return false;
  char *slash = memrchr(path, '/', (size_t)length);
  memcpy(slash + 1, "bufd", sizeof "bufd");
  return true;
}

// The daemon gets none of our descriptors and signal settings. Returns 0 or an errno.
static int spawn_daemon(const char *program, const BufdClient *client, int error_pipe, pid_t *pid) {
  const Address *address = &client->address;
  char folder[sizeof address->text], log[sizeof folder + sizeof "/log"], starter[16];
  snprintf(starter, sizeof starter, "%d", client->starter ? client->starter : getpid());
  folder_of(address, folder);
  snprintf(log, sizeof log, "%s/log", folder);
  const char *arguments[] = {
      program, "serve",          "--listen",    address->text, "--log-file",
      log,     "--idle-timeout", IDLE_SECONDS,  "--detach",    "--started-by",
      starter, "--expect-build", bufd_build_id, NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  bool prepared =
      posix_spawn_file_actions_adddup2(&actions, error_pipe, STDERR_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
      posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
      posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1) == 0;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  int fault = prepared ? posix_spawnp(pid, program, &actions, &attributes, (char *const *)arguments,
                                      environ)
                       : ENOMEM;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return fault;
}

static BufdStatus report_failed_start(int error_pipe, const char *program, BufdError *error) {
  static const char prefix[] = "bufd: error: ";
  char text[sizeof error->message] = "";
  if (read(error_pipe, text, sizeof text - 1) <= 0)
    return bufd_fail(error, BUFD_SYSTEM_ERROR, "%s ended without starting a daemon", program);
  text[strcspn(text, "\n")] = '\0';
  size_t skip = strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
  return bufd_fail(error, BUFD_SYSTEM_ERROR, "cannot start %s: %s", program, text + skip);
}

// The child ends as soon as the daemon that it leaves behind is listening.
static BufdStatus start_and_connect(BufdClient *client, BufdError *error) {
  char sibling[PATH_MAX];
  if (!client->program && !find_sibling(sibling))
    return bufd_system_error(error, "find", "the folder of the running program");
  const char *program = client->program ? client->program : sibling;
  int error_pipe[2];
  if (pipe2(error_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
    return bufd_system_error(error, "start", program);
  pid_t child = 0;
  BufdStatus status = BUFD_OK;
  errno = spawn_daemon(program, client, error_pipe[1], &child);
  if (errno) {
    status = bufd_system_error(error, "start", program);
  } else {
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    status = bufd_connect_unix(client, error);
    if (status == BUFD_NO_DAEMON)
      status = report_failed_start(error_pipe[0], program, error);
  }
  close(error_pipe[0]);
  close(error_pipe[1]);
  return status;
}

// Clients that find no daemon take turns on the folder's lock: the first starts one for all.
static BufdStatus start_under_lock(BufdClient *client, BufdError *error) {
  char folder[sizeof client->address.text];
  folder_of(&client->address, folder);
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    return bufd_system_error(error, "open", folder);
  BufdStatus status = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0
                          ? bufd_connect_unix(client, error)
                          : bufd_system_error(error, "lock", folder);
  if (status == BUFD_NO_DAEMON)
    status = start_and_connect(client, error);
  flock(lock, LOCK_UN); // Closing would not do if another thread has forked.
  close(lock);
  return status;
}

// The folder is checked each time: since the last, it may have been cleared away or replaced.
BufdStatus bufd_dial_own(BufdClient *client, BufdError *error) {
  BufdStatus status = bufd_resolve_own(&client->address, error);
  if (status == BUFD_OK)
    status = bufd_connect_unix(client, error);
  if (status == BUFD_NO_DAEMON && !client->never_start)
    status = start_under_lock(client, error);
  return status;
}
