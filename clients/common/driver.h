// Runs a command's job wherever the command says: in this process, on a daemon, or in stages with a
// fallback tool. bufd-opt and batches both come through here. A driver belongs to one thread.
#ifndef BUFD_CLIENTS_COMMON_DRIVER_H
#define BUFD_CLIENTS_COMMON_DRIVER_H

#include "clients/common/command.h"
#include "clients/common/messages.h"
#include "clients/lib/bufd_client.h"

typedef enum Verdict {
  VERDICT_COMPILED,
  VERDICT_FAULTY,     // The job ran to its end, and found errors.
  VERDICT_UNFINISHED, // What it wrote may end anywhere. Driver.trouble or a finding says why.
} Verdict;

// Gets what a job gives, as it arises. What it is given is valid only during the call.
typedef struct Receiver {
  void *data;
  void (*finding)(void *data, const Finding *finding);
  void (*output)(void *data, Str piece);
  void (*restart)(void *data); // Forget the output so far. If NULL, a job is not sent again.
  void (*log)(void *data, Str piece);
  void (*stats)(void *data, Str json);             // Like a response's "stats".
  void (*progress)(void *data, const char *stage); // As in the protocol. May be NULL.
} Receiver;

// Initialise the first group; the rest starts as zero.
typedef struct Driver {
  Arena *arena;
  const Command *command;
  const char *folder;          // Where relative paths start, or NULL.
  const atomic_int *interrupt; // As a guard's. May be NULL.
  BufdClient *client;          // If NULL, each job for a daemon makes a connection.
  bool isolate;                // As in BufdJob.

  double deadline; // By monotonic_seconds, or 0.
  const char *trouble;
  BufdStatus status; // Not BUFD_OK if the trouble was with a daemon.
  BufdError error;
} Driver;

double monotonic_seconds(void);

// Expands the arguments and parses them into `command`, which becomes the driver's. It takes
// $BUFD_FALLBACK into account, and may run that tool for its help. Gives NULL, or what is wrong.
const char *driver_read_command(Driver *driver, const CommandHost *host,
                                const char *const *arguments, size_t count, Command *command);

// The whole job, which `request` describes.
Verdict driver_compile(Driver *driver, const JobRequest *request, const Receiver *receiver);

// The rest is for the parts of the driver.

// A job that bufd does alone.
Verdict driver_run_job(Driver *driver, const JobRequest *request, const Receiver *receiver);
Verdict driver_run_in_process(Driver *driver, const JobRequest *request, const Receiver *receiver);

// Whether the deadline has passed or the interrupt has come. Any thread may ask.
bool driver_must_stop(const Driver *driver);
// Sets the trouble, and gives VERDICT_UNFINISHED.
Verdict driver_give_up(Driver *driver, const char *format, ...) PRINTF_LIKE(2);
// The same once it must stop. `runner` is who was at work.
Verdict driver_stop(Driver *driver, const char *runner);

#endif
