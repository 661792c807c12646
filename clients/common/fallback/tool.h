// The fallback tool that a driver's command names: finding it, and running it once. A function that
// fails sets the driver's trouble.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_TOOL_H
#define BUFD_CLIENTS_COMMON_FALLBACK_TOOL_H

#include "clients/common/driver.h"
#include "clients/common/fallback/process.h"

#define FALLBACK_VARIABLE "BUFD_FALLBACK"

// Its path from the driver's folder, or NULL. A name with no slash is looked for in $PATH.
const char *tool_find(Driver *driver);

// The tool, and the files that the command makes it read. Empty if there is no tool to be found.
TextVec tool_files(const Driver *driver);

// `process` has only its input. The tool runs with `arguments`, and is told to write its module to
// the process's result. It is faulty if it exits with a status other than 0.
Verdict tool_run(Driver *driver, TextVec arguments, Process *process);

// What it prints for a flag such as --list-passes, whatever its exit status.
bool tool_ask(Driver *driver, const char *flag, Str *answer);

#endif
