// A job with a fallback tool: its stages in turn, each on what the last one gave.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_RELAY_H
#define BUFD_CLIENTS_COMMON_FALLBACK_RELAY_H

#include "clients/common/driver.h"

// As driver_compile. The receiver gets the output only at the end.
Verdict relay_run(Driver *driver, const JobRequest *request, const Receiver *receiver);

#endif
