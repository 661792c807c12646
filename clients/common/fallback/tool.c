#include "clients/common/fallback/tool.h"

#include "clients/common/path.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Gives 0 or an errno value.
static int check_program(const Driver *driver, const char *path) {
  const char *located = path_in(driver->arena, driver->folder, path);
  struct stat status;
  if (stat(located, &status) != 0 || access(located, X_OK) != 0)
    return errno;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static Verdict refuse_to_run(Driver *driver, const char *reason) {
  return driver_give_up(driver, "cannot run the fallback tool '%s': %s", driver->command->fallback,
                        reason);
}

// execvp would find it too, but gives a file that is no program to a shell.
const char *tool_find(Driver *driver) {
  const char *name = driver->command->fallback, *folders = getenv("PATH");
  if (strchr(name, '/')) {
    int fault = check_program(driver, name);
    if (fault)
      refuse_to_run(driver, strerror(fault));
    return fault ? NULL : name;
  }
  for (Str rest = str(folders ? folders : "/usr/local/bin:/usr/bin:/bin"); rest.length > 0;) {
    Str folder = str_split(&rest, ':');
    folder = folder.length ? folder : str(".");
    const char *path = str_format(driver->arena, "%.*s/%s", STR_ARG(folder), name).data;
    if (check_program(driver, path) == 0)
      return path;
  }
  refuse_to_run(driver, "it is not in $PATH");
  return NULL;
}

TextVec tool_files(const Driver *driver) {
  TextVec files = {0};
  Driver quiet = *driver;
  const Command *command = driver->command;
  const char *path = command->fallback ? tool_find(&quiet) : NULL;
  if (!path)
    return files;
  VEC_PUSH(driver->arena, &files, path);
  for (uint32_t i = 0; i < command->tool_files.count; i++)
    VEC_PUSH(driver->arena, &files, command->tool_files.items[i]);
  return files;
}

static bool must_stop(const void *data) {
  return driver_must_stop(data);
}

// The process has its arguments, after an empty place for the program's name.
static Verdict run(Driver *driver, Process *process) {
  Arena *arena = driver->arena;
  const char *name = driver->command->fallback;
  process->path = process->arguments.items[0] = tool_find(driver);
  if (!process->path)
    return VERDICT_UNFINISHED;
  VEC_PUSH(arena, &process->arguments, NULL);
  // A tool that is itself a bufd-opt must not fall back on itself for ever.
  for (char **variable = environ; *variable; variable++)
    if (!str_starts_with(str(*variable), FALLBACK_VARIABLE "="))
      VEC_PUSH(arena, &process->environment, *variable);
  VEC_PUSH(arena, &process->environment, NULL);
  process->folder = driver->folder;
  process->must_stop = driver->interrupt || driver->deadline > 0 ? must_stop : NULL;
  process->data = driver;

  int fault = process_run(arena, process);
  if (fault)
    return refuse_to_run(driver, strerror(fault));
  if (process->was_stopped)
    return driver_stop(driver, str_format(arena, "the fallback tool '%s'", name).data);
  if (WIFSIGNALED(process->status))
    return driver_give_up(driver, "the fallback tool '%s' was ended by signal %d (%s)", name,
                          WTERMSIG(process->status), strsignal(WTERMSIG(process->status)));
  return WEXITSTATUS(process->status) == 0 ? VERDICT_COMPILED : VERDICT_FAULTY;
}

Verdict tool_run(Driver *driver, TextVec arguments, Process *process) {
  VEC_PUSH(driver->arena, &process->arguments, NULL);
  for (uint32_t i = 0; i < arguments.count; i++)
    VEC_PUSH(driver->arena, &process->arguments, arguments.items[i]);
  VEC_PUSH(driver->arena, &process->arguments, "-o");
  VEC_PUSH(driver->arena, &process->arguments, process->result_path);
  return run(driver, process);
}

bool tool_ask(Driver *driver, const char *flag, Str *answer) {
  Process process = {0};
  VEC_PUSH(driver->arena, &process.arguments, NULL);
  VEC_PUSH(driver->arena, &process.arguments, flag);
  Verdict verdict = run(driver, &process);
  *answer = process.output;
  return verdict != VERDICT_UNFINISHED;
}
