// What the files of the client library share, with each other and with the `bufd` command.
#ifndef BUFD_CLIENTS_LIB_INTERNAL_H
#define BUFD_CLIENTS_LIB_INTERNAL_H

#include "clients/lib/bufd_client.h"
#include "protocol/wire/address.h"
#include "protocol/wire/token.h"

#include <cjson/cJSON.h>

struct BufdClient {
  int socket; // -1 after a failure, until the next call connects again.
  Address address;
  Token token; // For TCP.
  bool own_daemon, never_start, never_retry;
  bool reached;  // Something has listened at the TCP address, if only a proxy.
  char *program; // NULL for the one next to the running program.
  pid_t starter; // The process on whose behalf the user's own daemon is started. 0 for this one.
  uint32_t last_id;
  uint32_t timeout_ms;
  uint64_t deadline_ms; // Of the call under way, by bufd_now_ms. 0 for none.

  // What has been received, from `start` to `end`. No newline lies before `searched`.
  char *buffer;
  size_t start, searched, end, capacity;
};

// Fills in the error and returns `status`.
BufdStatus bufd_fail(BufdError *error, BufdStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// "cannot ACTION OBJECT", and what errno says.
BufdStatus bufd_system_error(BufdError *error, const char *action, const char *object);
BufdStatus bufd_out_of_memory(BufdError *error);

// `address`, or else $BUFD_SERVER, or else NULL for the user's own daemon.
const char *bufd_chosen_address(const char *address);

// NULL stands for the user's own daemon, whose folder is made if it is missing.
BufdStatus bufd_resolve(const char *text, Address *address, BufdError *error);
BufdStatus bufd_resolve_own(Address *address, BufdError *error);

// bufd_connect, for a program that starts the user's own daemon on behalf of another process.
BufdStatus bufd_connect_for(pid_t starter, const BufdTarget *target, BufdClient **client,
                            BufdError *error);

// Connects, starting the user's own daemon if need be.
BufdStatus bufd_dial(BufdClient *client, BufdError *error);
BufdStatus bufd_dial_own(BufdClient *client, BufdError *error);
BufdStatus bufd_connect_unix(BufdClient *client, BufdError *error);
void bufd_disconnect(BufdClient *client);

uint64_t bufd_now_ms(void);
// Begins a call that may take so long, or for ever if that is 0.
void bufd_set_deadline(BufdClient *client, uint32_t timeout_ms);
// When to give up if the daemon is silent from now on. UINT64_MAX for never.
uint64_t bufd_give_up_time(const BufdClient *client);
BufdStatus bufd_timed_out(const BufdClient *client, BufdError *error);

enum { CANCEL_POLL_MS = 20 };

static inline bool bufd_is_cancelled(const BufdHandlers *handlers) {
  return handlers->cancelled && handlers->cancelled(handlers->data);
}

// Sleeps and returns true if the client should try again. Cancelling cuts the sleep short.
bool bufd_wait_to_retry(const BufdClient *client, const BufdHandlers *handlers, BufdRetry *retry,
                        BufdStatus status, const BufdError *error);

typedef struct BufdRequest {
  const char *method;
  cJSON *params; // Deleted by the exchange. NULL means that there was no memory to build them.
  const char *attached;
  size_t attached_size;
  const BufdHandlers *handlers;
  uint32_t most_wait_ms; // Between attempts, in all. 0 leaves it to the policy.
  bool is_job, isolate;  // A job is isolated from the start, or else after a lost connection.
  bool once;             // Never sent again.
} BufdRequest;

// Sends a request and reads up to its response. With BUFD_OK the caller deletes *result.
BufdStatus bufd_exchange(BufdClient *client, const BufdRequest *request, cJSON **result,
                         BufdError *error);

#endif
