// Connecting, and making sure of who is at the other end.
#include "clients/lib/internal.h"

#include <errno.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 10, HELLO_SECONDS = 30 };

BufdStatus bufd_fail(BufdError *error, BufdStatus status, const char *format, ...) {
  *error = (BufdError){.retry = status == BUFD_NO_DAEMON || status == BUFD_DISCONNECTED};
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
  client->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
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

// 0 seconds means no limit.
static void limit_wait(int socket, int option, time_t seconds) {
  setsockopt(socket, SOL_SOCKET, option, &(struct timeval){seconds}, sizeof(struct timeval));
}

static BufdStatus authenticate(BufdClient *client, BufdError *error) {
  BufdRequest hello = {"hello", cJSON_CreateObject(), .once = true};
  if (!cJSON_AddStringToObject(hello.params, "token", client->token.text)) {
    cJSON_Delete(hello.params);
    hello.params = NULL;
  }
  limit_wait(client->socket, SO_RCVTIMEO, HELLO_SECONDS);
  cJSON *result = NULL;
  BufdStatus status = bufd_exchange(client, &hello, &result, error);
  cJSON_Delete(result);
  if (status == BUFD_OK)
    limit_wait(client->socket, SO_RCVTIMEO, 0);
  else
    bufd_disconnect(client);
  // So does a proxy whose node has gone. No job was sent, so none is to blame.
  return status == BUFD_DISCONNECTED ? BUFD_NO_DAEMON : status;
}

static BufdStatus connect_tcp(BufdClient *client, BufdError *error) {
  struct addrinfo *found = NULL;
  const char *fault = bufd_address_look_up(&client->address, &found);
  if (fault)
    return bufd_fail(error, BUFD_NO_DAEMON, "cannot find %s: %s", client->address.host, fault);
  BufdStatus status = BUFD_NO_DAEMON;
  for (const struct addrinfo *host = found; host && status != BUFD_OK; host = host->ai_next) {
    client->socket = socket(host->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client->socket >= 0)
      limit_wait(client->socket, SO_SNDTIMEO, CONNECT_SECONDS);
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
  BufdRetry retry = {0};
  BufdStatus status = bufd_dial(client, error);
  if (status != BUFD_NO_DAEMON || client->reached)
    while (bufd_wait_to_retry(client, &(BufdHandlers){0}, &retry, status, error))
      status = bufd_dial(client, error);
  return status;
}

BufdStatus bufd_connect(const BufdTarget *target, BufdClient **client, BufdError *error) {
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
