// From a command to its job.
#ifndef BUFD_CLIENTS_COMMON_REQUEST_H
#define BUFD_CLIENTS_COMMON_REQUEST_H

#include "clients/common/command.h"
#include "clients/common/input.h"
#include "clients/lib/bufd_client.h"

// Like input_open, for a dialect file. Its name and text end in NUL.
const char *dialect_read(DescriptionSource *dialect, Arena *arena, const char *folder,
                         const char *path);

// The command's job, still without its input. It borrows from the arguments.
JobRequest request_of(const Command *command, const DescriptionSource *dialects,
                      size_t dialect_count);
void request_set_input(JobRequest *request, const Input *input);

// The request as the client library takes it. Its name, pipeline and dialects must end in NUL.
BufdJob request_for_daemon(Arena *arena, const JobRequest *request);

#endif
