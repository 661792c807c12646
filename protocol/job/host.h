// The border between a job and the program that embeds it. The C library reads and writes numbers,
// and classifies characters, as the locale says, and MLIR text has one spelling everywhere. So the
// job's thread is in the C locale, except while it runs the program's own code. Other threads and
// the global locale are not touched.
#ifndef BUFD_PROTOCOL_JOB_HOST_H
#define BUFD_PROTOCOL_JOB_HOST_H

#include "core/bufd_hooks.h"

#include <locale.h>

typedef struct Host {
  locale_t own_locale, job_locale;
  const bufd_hooks *own_hooks;
  bufd_hooks relays;
} Host;

// False for want of memory, and then there is no job to end.
bool host_begin_job(Host *host);
void host_end_job(Host *host);

// Runs a statement that calls the program. A locale that the callback chooses stays its own.
#define IN_HOST_LOCALE(host, statement)                                                            \
  do {                                                                                             \
    uselocale((host)->own_locale);                                                                 \
    statement;                                                                                     \
    (host)->own_locale = uselocale((host)->job_locale);                                            \
  } while (0)

// Hooks that ask those of the program in its locale. They last as long as `host`.
const bufd_hooks *host_relay_hooks(Host *host, const bufd_hooks *hooks);

#endif
