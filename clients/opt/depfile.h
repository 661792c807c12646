// The file of --depfile: a rule, as Make, Ninja and CMake read it.
#ifndef BUFD_CLIENTS_OPT_DEPFILE_H
#define BUFD_CLIENTS_OPT_DEPFILE_H

#include "clients/common/command.h"

// Gives NULL, or why a path cannot be written.
const char *depfile_write(Writer *out, const Command *command, TextVec tool_files);

#endif
