// From a command to the job that a daemon is sent, and back from its diagnostics.
#ifndef BUFD_CLIENTS_COMMON_REQUEST_H
#define BUFD_CLIENTS_COMMON_REQUEST_H

#include "clients/common/command.h"
#include "clients/common/input.h"
#include "clients/common/messages.h"
#include "clients/lib/bufd_client.h"

// Like input_open, for a dialect file. Its name and text end in NUL.
const char *dialect_read(DescriptionSource *dialect, Arena *arena, const char *folder,
                         const char *path);

// All of the job but its input. It borrows from the arguments.
BufdJob request_describe(Arena *arena, Command *command, const DescriptionSource *sources,
                         size_t dialect_count);
void request_set_input(BufdJob *job, const Input *input);

// Without its notes.
Finding finding_of(const BufdDiagnostic *diagnostic);

#endif
