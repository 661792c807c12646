// Connecting, and making sure of who is at the other end.
#include "clients/lib/internal.h"

#include <errno.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { CONNECT_MS = 10 * 1000, HELLO_MS = 30 * 1000 };

// A daemon enforces a job's deadline itself, and gets this long to say so.
enum { GRACE_MS = 2000 };

BufdStatus bufd_fail(BufdError *error, BufdStatus status, const char *format, ...) {
  *error = (BufdError){.retry = status == BUFD_NO_DAEMON || status == BUFD_DISCONNECTED ||
                                status == BUFD_TIMED_OUT};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return status;
}

BufdStatus bufd_system_error(BufdError *error, const char *action, const char *object) {
  return bufd_fail(error, BUFD_SYSTEM_ERROR, "cannot %s %s: %s", action, object, strerror(errno));
}

BufdStatus bufd_out_of_memory(BufdError *error) {
  return bufd_fail(error, BUFD_SYSTEM_ERROR, "out of memory");
}

BufdStatus bufd_timed_out(const BufdClient *client, BufdError *error) {
  return bufd_fail(error, BUFD_TIMED_OUT,
                   "the daemon on %.400s did not answer in time; it may be suspended",
                   client->address.text);
}

uint64_t bufd_now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void bufd_set_deadline(BufdClient *client, uint32_t timeout_ms) {
  client->deadline_ms = timeout_ms ? bufd_now_ms() + timeout_ms : 0;
}

uint64_t bufd_give_up_time(const BufdClient *client) {
  if (!client->deadline_ms)
    return UINT64_MAX;
  uint64_t now = bufd_now_ms();
  return (now > client->deadline_ms ? now : client->deadline_ms) + GRACE_MS;
}

// Bounds connect, which waits for a host that is down and for a backlog that is full. Returns the
// socket, or -1 with errno set.
static int open_socket(const BufdClient *client, int family) {
  int opened = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (opened < 0 || (family == AF_UNIX && !client->deadline_ms))
    return opened;
  uint64_t now = bufd_now_ms(), wait_ms = bufd_give_up_time(client) - now;
  if (family != AF_UNIX && wait_ms > CONNECT_MS)
    wait_ms = CONNECT_MS;
  struct timeval wait = {(time_t)(wait_ms / 1000), (suseconds_t)(wait_ms % 1000 * 1000)};
  setsockopt(opened, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
  return opened;
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

const char *bufd_chosen_address(const char *address) {
  return address ? address : variable("BUFD_SERVER");
}

BufdStatus bufd_resolve(const char *text, Address *address, BufdError *error) {
  if (!text)
    return bufd_resolve_own(address, error);
  const char *fault = bufd_address_parse(text, address);
  return fault ? bufd_fail(error, BUFD_BAD_ARGUMENT, "'%.200s' is not an address: %s", text, fault)
               : BUFD_OK;
}

void bufd_disconnect(BufdClient *client) {
  if (client->socket >= 0)
    close(client->socket);
  client->socket = -1;
  client->start = client->searched = client->end = 0;
}

// From errno.
static BufdStatus not_connected(BufdClient *client, BufdError *error) {
  const char *address = client->address.text;
  BufdStatus status = BUFD_NO_DAEMON;
  if (errno == ENOENT || errno == ECONNREFUSED)
    bufd_fail(error, status, "no daemon is listening on %s", address);
  else if (errno == EAGAIN && !client->address.tcp)
    status = bufd_timed_out(client, error);
  else if (errno == EINPROGRESS || errno == EHOSTUNREACH || errno == ENETUNREACH)
    bufd_fail(error, status, "cannot reach the host of %s", address);
  else
    status = bufd_system_error(error, "connect to", address);
  bufd_disconnect(client);
  return status;
}

static bool is_trusted(uid_t user) {
  const char *named = variable("BUFD_SERVER_USER");
  if (user == geteuid() || user == 0)
    return true;
  if (!named)
    return false;
  char text[4096];
  snprintf(text, sizeof text, "%u", user);
  struct passwd entry, *found = NULL;
  return strcmp(named, text) == 0 || (getpwnam_r(named, &entry, text, sizeof text, &found) == 0 &&
                                      found && found->pw_uid == user);
}

// Whoever listens gets our modules and chooses our output, so nothing is sent before the check.
BufdStatus bufd_connect_unix(BufdClient *client, BufdError *error) {
  struct ucred daemon;
  client->socket = open_socket(client, AF_UNIX);
  if (client->socket < 0 || bufd_unix_call(UNIX_CONNECT, client->socket, &client->address) != 0 ||
      getsockopt(client->socket, SOL_SOCKET, SO_PEERCRED, &daemon, &(socklen_t){sizeof daemon}))
    return not_connected(client, error);
  if (is_trusted(daemon.uid))
    return BUFD_OK;
  bufd_disconnect(client);
  return bufd_fail(error, BUFD_UNTRUSTED,
                   "the daemon on %.300s runs as user %u, not as you or root; to trust it, set "
                   "BUFD_SERVER_USER=%u",
                   client->address.text, daemon.uid, daemon.uid);
}

static BufdStatus authenticate(BufdClient *client, BufdError *error) {
  BufdRequest hello = {"hello", cJSON_CreateObject(), .once = true};
  if (!cJSON_AddStringToObject(hello.params, "token", client->token.text)) {
    cJSON_Delete(hello.params);
    hello.params = NULL;
  }
  uint64_t deadline_ms = client->deadline_ms, hello_deadline_ms = bufd_now_ms() + HELLO_MS;
  bool has_more_time = !deadline_ms || deadline_ms > hello_deadline_ms;
  if (has_more_time)
    client->deadline_ms = hello_deadline_ms;
  cJSON *result = NULL;
  BufdStatus status = bufd_exchange(client, &hello, &result, error);
  cJSON_Delete(result);
  client->deadline_ms = deadline_ms;
  if (status != BUFD_OK)
    bufd_disconnect(client);
  // A proxy whose node has gone behaves like this. No job was sent, so none is to blame.
  bool is_absent = status == BUFD_DISCONNECTED || (status == BUFD_TIMED_OUT && has_more_time);
  return is_absent ? BUFD_NO_DAEMON : status;
}

static BufdStatus connect_tcp(BufdClient *client, BufdError *error) {
  struct addrinfo *found = NULL;
  const char *fault = bufd_address_look_up(&client->address, &found);
  if (fault)
    return bufd_fail(error, BUFD_NO_DAEMON, "cannot find %s: %s", client->address.host, fault);
  BufdStatus status = BUFD_NO_DAEMON;
  for (const struct addrinfo *host = found; host && status != BUFD_OK; host = host->ai_next) {
    client->socket = open_socket(client, host->ai_family);
    bool connected =
        client->socket >= 0 &&
        TEMP_FAILURE_RETRY(connect(client->socket, host->ai_addr, host->ai_addrlen)) == 0;
    status = connected ? BUFD_OK : not_connected(client, error);
  }
  freeaddrinfo(found);
  if (status != BUFD_OK)
    return status;
  client->reached = true;
  bufd_tcp_tune(client->socket);
  return authenticate(client, error);
}

BufdStatus bufd_dial(BufdClient *client, BufdError *error) {
  if (client->own_daemon)
    return bufd_dial_own(client, error);
  return client->address.tcp ? connect_tcp(client, error) : bufd_connect_unix(client, error);
}

static BufdStatus find_token(const char *file, Token *token, BufdError *error) {
  if (!file)
    file = variable("BUFD_TOKEN_FILE");
  const char *text = variable("BUFD_TOKEN");
  if (!file && !text)
    return bufd_fail(error, BUFD_BAD_ARGUMENT,
                     "TCP needs a token; give --token-file, $BUFD_TOKEN_FILE or $BUFD_TOKEN");
  const char *fault = file ? bufd_token_load(file, token) : bufd_token_parse(text, token);
  return fault ? bufd_fail(error, BUFD_BAD_ARGUMENT, "cannot use the token in %s: %s",
                           file ? file : "$BUFD_TOKEN", fault)
               : BUFD_OK;
}

// An address where nothing has been seen to listen is more likely wrong than restarting.
static BufdStatus dial_first(BufdClient *client, BufdError *error) {
  BufdRetry retry = {.most_wait_ms = client->timeout_ms};
  bufd_set_deadline(client, client->timeout_ms);
  BufdStatus status = bufd_dial(client, error);
  if (status != BUFD_NO_DAEMON || client->reached)
    while (bufd_wait_to_retry(client, &(BufdHandlers){0}, &retry, status, error))
      status = bufd_dial(client, error);
  return status;
}

BufdStatus bufd_connect(const BufdTarget *target, BufdClient **client, BufdError *error) {
  return bufd_connect_for(0, target, client, error);
}

BufdStatus bufd_connect_for(pid_t starter, const BufdTarget *target, BufdClient **client,
                            BufdError *error) {
  BufdTarget wanted = target ? *target : (BufdTarget){0};
  const char *address = bufd_chosen_address(wanted.address);
  *client = NULL;
  BufdClient *fresh = malloc(sizeof *fresh);
  if (!fresh)
    return bufd_out_of_memory(error);
  *fresh = (BufdClient){.socket = -1,
                        .own_daemon = !address,
                        .never_start = wanted.never_start,
                        .never_retry = wanted.never_retry,
                        .starter = starter,
                        .timeout_ms = wanted.timeout_ms,
                        .program = wanted.program ? strdup(wanted.program) : NULL};
  BufdStatus status = address ? bufd_resolve(address, &fresh->address, error) : BUFD_OK;
  if (status == BUFD_OK && fresh->address.tcp)
    status = find_token(wanted.token_file, &fresh->token, error);
  if (wanted.program && !fresh->program)
    status = bufd_out_of_memory(error);
  if (status == BUFD_OK)
    status = dial_first(fresh, error);
  if (status == BUFD_OK)
    *client = fresh;
  else
    bufd_close(fresh);
  return status;
}

void bufd_close(BufdClient *client) {
  if (!client)
    return;
  bufd_disconnect(client);
  free(client->program);
  free(client->buffer);
  free(client);
}

const char *bufd_address(const BufdClient *client) {
  return client->address.text;
}
