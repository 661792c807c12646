// What the checker needs from the layers that it may not include.
#ifndef BUFD_PROTOCOL_JOB_CHECK_HOST_H
#define BUFD_PROTOCOL_JOB_CHECK_HOST_H

#include "core/check/host.h"

extern const CheckHost check_host;

#endif
