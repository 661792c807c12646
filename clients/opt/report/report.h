// The page of --report: one HTML file with no script and no outside reference. The same statistics
// always give the same bytes, and its size is bounded whatever the module's.
#ifndef BUFD_CLIENTS_OPT_REPORT_REPORT_H
#define BUFD_CLIENTS_OPT_REPORT_REPORT_H

#include "clients/common/command.h"
#include "clients/common/messages.h"
#include "protocol/formats/json.h"

// `functions` is stats.functions, with details. Lines are quoted from `source` alone: a file that
// a location names is never opened.
void report_write(Writer *out, const cJSON *functions, const Command *command, Source *source);

#endif
