// Addresses, connecting, and starting the user's own daemon.
#include "clients/lib/internal.h"
#include "protocol/version.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDLE_SECONDS "600"

BufdStatus bufd_fail(BufdError *error, BufdStatus status, const char *format, ...) {
  *error = (BufdError){.retry = status == BUFD_NO_DAEMON || status == BUFD_DISCONNECTED};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return status;
}

static BufdStatus system_error(BufdError *error, const char *action, const char *object) {
  return bufd_fail(error, BUFD_SYSTEM_ERROR, "cannot %s %s: %s", action, object, strerror(errno));
}

const char *bufd_chosen_address(const char *address) {
  const char *variable = getenv("BUFD_SERVER");
  return address ? address : variable && *variable ? variable : NULL;
}

static const char *runtime_folder(void) {
  static const char *const variables[] = {"XDG_RUNTIME_DIR", "TMPDIR"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *folder = getenv(variables[i]);
    if (folder && folder[0] == '/')
      return folder;
  }
  return "/tmp";
}

static void folder_of(const struct sockaddr_un *address, char *folder) {
  memcpy(folder, address->sun_path, sizeof address->sun_path);
  *strrchr(folder, '/') = '\0';
}

// The build id in the name keeps the daemons of different builds apart.
static BufdStatus resolve_own(struct sockaddr_un *address, BufdError *error) {
  const char *base = runtime_folder();
  int length = snprintf(address->sun_path, sizeof address->sun_path, "%s/bufd-%u/%s.sock", base,
                        geteuid(), bufd_build_id);
  if ((size_t)length >= sizeof address->sun_path)
    return bufd_fail(error, BUFD_BAD_ARGUMENT,
                     "the daemon's socket path would be too long; set XDG_RUNTIME_DIR to a shorter "
                     "folder than %s",
                     base);
  char folder[sizeof address->sun_path];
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

BufdStatus bufd_resolve(const char *text, struct sockaddr_un *address, BufdError *error) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  if (!text)
    return resolve_own(address, error);
  if (strncmp(text, "tcp:", strlen("tcp:")) == 0)
    return bufd_fail(error, BUFD_BAD_ARGUMENT,
                     "cannot use '%s': TCP is not supported, since nothing would tell who may "
                     "connect; use unix:PATH",
                     text);
  if (strncmp(text, "unix:", strlen("unix:")) != 0 || !text[strlen("unix:")])
    return bufd_fail(error, BUFD_BAD_ARGUMENT, "'%s' is not an address; write unix:PATH", text);
  const char *path = text + strlen("unix:");
  size_t length = strlen(path);
  if (length >= sizeof address->sun_path)
    return bufd_fail(error, BUFD_BAD_ARGUMENT,
                     "the socket path is too long (%zu bytes, and at most %zu fit): %s", length,
                     sizeof address->sun_path - 1, path);
  memcpy(address->sun_path, path, length + 1);
  return BUFD_OK;
}

void bufd_hang_up(BufdClient *client) {
  if (client->socket >= 0)
    close(client->socket);
  client->socket = -1;
  client->start = client->searched = client->end = 0;
}

static BufdStatus connect_once(BufdClient *client, BufdError *error) {
  client->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (client->socket < 0)
    return system_error(error, "connect to", client->address_text);
  const struct sockaddr *address = (const struct sockaddr *)&client->address;
  if (TEMP_FAILURE_RETRY(connect(client->socket, address, sizeof client->address)) == 0)
    return BUFD_OK;
  BufdStatus status =
      errno == ENOENT || errno == ECONNREFUSED
          ? bufd_fail(error, BUFD_NO_DAEMON, "no daemon is listening on %s", client->address_text)
          : system_error(error, "connect to", client->address_text);
  bufd_hang_up(client);
  return status;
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
static int spawn_daemon(const char *program, const char *address, int complaints, pid_t *pid) {
  const char *arguments[] = {program,          "serve",      "--listen", address,
                             "--idle-timeout", IDLE_SECONDS, "--detach", "--expect-build",
                             bufd_build_id,    NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  bool prepared =
      posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO) == 0 &&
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

static BufdStatus relay_complaint(int complaints, const char *program, BufdError *error) {
  static const char prefix[] = "bufd: error: ";
  char text[sizeof error->message] = "";
  if (read(complaints, text, sizeof text - 1) <= 0)
    return bufd_fail(error, BUFD_SYSTEM_ERROR, "%s ended without starting a daemon", program);
  text[strcspn(text, "\n")] = '\0';
  size_t skip = strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
  return bufd_fail(error, BUFD_SYSTEM_ERROR, "cannot start %s: %s", program, text + skip);
}

// The child ends as soon as the daemon that it leaves behind is listening.
static BufdStatus start_and_connect(BufdClient *client, BufdError *error) {
  char sibling[PATH_MAX];
  if (!client->program && !find_sibling(sibling))
    return system_error(error, "find", "the folder of the running program");
  const char *program = client->program ? client->program : sibling;
  int complaints[2];
  if (pipe2(complaints, O_CLOEXEC | O_NONBLOCK) != 0)
    return system_error(error, "start", program);
  pid_t child = 0;
  BufdStatus status = BUFD_OK;
  errno = spawn_daemon(program, client->address_text, complaints[1], &child);
  if (errno) {
    status = system_error(error, "start", program);
  } else {
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    status = connect_once(client, error);
    if (status == BUFD_NO_DAEMON)
      status = relay_complaint(complaints[0], program, error);
  }
  close(complaints[0]);
  close(complaints[1]);
  return status;
}

// Clients that find no daemon take turns on the folder's lock: the first starts one for all.
static BufdStatus start_in_turn(BufdClient *client, BufdError *error) {
  char folder[sizeof client->address.sun_path];
  folder_of(&client->address, folder);
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    return system_error(error, "open", folder);
  BufdStatus status = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0
                          ? connect_once(client, error)
                          : system_error(error, "lock", folder);
  if (status == BUFD_NO_DAEMON)
    status = start_and_connect(client, error);
  flock(lock, LOCK_UN); // Closing would not do if another thread has forked.
  close(lock);
  return status;
}

static BufdStatus aim(BufdClient *client, const char *address, BufdError *error) {
  BufdStatus status = bufd_resolve(address, &client->address, error);
  snprintf(client->address_text, sizeof client->address_text, "unix:%s", client->address.sun_path);
  return status;
}

BufdStatus bufd_dial(BufdClient *client, BufdError *error) {
  // The folder is checked each time: since the last, it may have been cleared away or replaced.
  BufdStatus status = client->own_daemon ? aim(client, NULL, error) : BUFD_OK;
  if (status == BUFD_OK)
    status = connect_once(client, error);
  if (status == BUFD_NO_DAEMON && client->own_daemon && !client->never_start)
    status = start_in_turn(client, error);
  return status;
}

BufdStatus bufd_connect(const BufdTarget *target, BufdClient **client, BufdError *error) {
  BufdTarget wanted = target ? *target : (BufdTarget){0};
  const char *address = bufd_chosen_address(wanted.address);
  *client = NULL;
  BufdClient *fresh = malloc(sizeof *fresh);
  if (!fresh)
    return bufd_fail(error, BUFD_SYSTEM_ERROR, "out of memory");
  *fresh = (BufdClient){.socket = -1,
                        .own_daemon = !address,
                        .never_start = wanted.never_start,
                        .program = wanted.program ? strdup(wanted.program) : NULL};
  BufdStatus status = address ? aim(fresh, address, error) : BUFD_OK;
  if (wanted.program && !fresh->program)
    status = bufd_fail(error, BUFD_SYSTEM_ERROR, "out of memory");
  if (status == BUFD_OK)
    status = bufd_dial(fresh, error);
  if (status == BUFD_OK)
    *client = fresh;
  else
    bufd_close(fresh);
  return status;
}

void bufd_close(BufdClient *client) {
  if (!client)
    return;
  bufd_hang_up(client);
  free(client->program);
  free(client->buffer);
  free(client);
}

const char *bufd_address(const BufdClient *client) {
  return client->address_text;
}
