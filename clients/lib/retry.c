// When to send a job again.
#include "clients/lib/internal.h"
#include "protocol/wire/errors.h"

#include <errno.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_FAILURES = 3, // The job itself may be the cause, so these are few.
  MOST_ABSENCES = 7, // Two to four seconds, for a daemon to be restarted.
  MOST_LOSSES = 7,   // After the first the job is isolated, so other jobs cause the rest.
  MOST_TOTAL_WAIT_MS = 120 * 1000,
  FIRST_WAIT_MS = 20,
  MOST_DOUBLINGS = 6,
};

// Chance keeps the clients of one daemon from all coming back at once.
static uint32_t back_off(uint32_t retries, uint32_t least_ms) {
  uint32_t wait_ms = FIRST_WAIT_MS << (retries < MOST_DOUBLINGS ? retries : MOST_DOUBLINGS);
  if (wait_ms < least_ms)
    wait_ms = least_ms;
  uint32_t chance = 0;
  return getentropy(&chance, sizeof chance) == 0 ? wait_ms + chance % (wait_ms / 2) : wait_ms;
}

bool bufd_should_retry(BufdRetry *retry, BufdStatus status, const BufdError *error,
                       uint32_t *wait_ms) {
  int code = status == BUFD_REFUSED ? error->code : 0;
  bool worthwhile = false;
  if (code == RPC_OVERLOADED && error->retry_after_ms && error->at_limit)
    worthwhile = retry->waited_ms + error->retry_after_ms <= MOST_TOTAL_WAIT_MS;
  else if (code == RPC_OVERLOADED)
    worthwhile = retry->failures++ < MOST_FAILURES;
  else if (status == BUFD_DISCONNECTED)
    worthwhile = retry->losses++ < MOST_LOSSES;
  else if (code == RPC_DRAINING || status == BUFD_NO_DAEMON)
    worthwhile = retry->absences++ < MOST_ABSENCES;
  if (!worthwhile || error->retry_after_ms > MOST_TOTAL_WAIT_MS)
    return false;
  *wait_ms = back_off(retry->retries, error->retry_after_ms);
  if (retry->most_wait_ms && retry->waited_ms + *wait_ms > retry->most_wait_ms)
    return false;
  retry->retries++;
  retry->waited_ms += *wait_ms;
  return true;
}

bool bufd_wait_to_retry(const BufdClient *client, const BufdHandlers *handlers, BufdRetry *retry,
                        BufdStatus status, const BufdError *error) {
  uint32_t wait_ms = 0;
  if (client->never_retry || !bufd_should_retry(retry, status, error, &wait_ms))
    return false;
  while (wait_ms > 0 && !bufd_is_cancelled(handlers)) {
    uint32_t sleep_ms = handlers->cancelled && wait_ms > CANCEL_POLL_MS ? CANCEL_POLL_MS : wait_ms;
    struct timespec left = {sleep_ms / 1000, sleep_ms % 1000 * 1000000L};
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
    wait_ms -= sleep_ms;
  }
  return true;
}
