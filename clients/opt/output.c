#include "clients/opt/output.h"

#include "clients/opt/messages.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, MODE_BITS = 07777 };

// Global, so that a signal's handler can remove the files. Each output takes the next.
static char staging_paths[MOST_OUTPUTS][PATH_MAX];
static size_t staging_count;

static void remove_staging_and_die(int signal_number) {
  for (size_t i = 0; i < MOST_OUTPUTS; i++)
    unlink(staging_paths[i]);
  raise(signal_number);
}

static void remove_staging_on_signals(void) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGABRT, SIGXFSZ};
  struct sigaction action = {.sa_handler = remove_staging_and_die, .sa_flags = SA_RESETHAND}, old;
  for (size_t i = 0; i < COUNT_OF(fatal); i++)
    if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(fatal[i], &action, NULL);
}

// Gives the descriptor of a new file beside `target`, or -1 with errno set.
static int create_staging(Output *output, const char *target, mode_t mode) {
  assert(staging_count < MOST_OUTPUTS);
  char *staging_path = staging_paths[staging_count++];
  output->staging_path = staging_path;
  const char *slash = strrchr(target, '/');
  int folder_length = slash ? (int)(slash + 1 - target) : 0;
  if (snprintf(staging_path, PATH_MAX, "%.*s.bufd-XXXXXX", folder_length, target) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return -1;
  }
  remove_staging_on_signals();
  int descriptor = mkostemp(staging_path, O_CLOEXEC);
  if (descriptor >= 0)
    fchmod(descriptor, mode); // File systems without modes refuse this, and lose nothing by it.
  return descriptor;
}

static bool stage_new_file(Output *output) {
  mode_t mask = umask(0);
  umask(mask);
  output->kind = OUTPUT_STAGED;
  output->replaced = output->path;
  output->descriptor = create_staging(output, output->path, NEW_FILE_MODE & ~mask);
  return output->descriptor >= 0;
}

// Stages the open file, unless a new file could not fully take its place: it has other names or
// holders, an owner that we cannot give, or a folder that takes no new files.
static void try_to_stage(Output *output) {
  struct stat status;
  char target[PATH_MAX];
  if (fstat(output->descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
      str_starts_with(str(output->path), "/dev/std") || strstr(output->path, "/fd/") ||
      !realpath(output->path, target))
    return;
  int staging = create_staging(output, target, status.st_mode & MODE_BITS);
  if (staging < 0)
    return;
  if (fchown(staging, status.st_uid, status.st_gid) != 0) {
    close(staging);
    unlink(output->staging_path);
    return;
  }
  close(output->descriptor);
  output->kind = OUTPUT_STAGED;
  output->replaced = str_copy(output->arena, str(target)).data;
  output->descriptor = staging;
}

bool output_open(Output *output, Arena *arena, const char *path) {
  *output = (Output){.arena = arena, .kind = OUTPUT_HELD, .path = path, .descriptor = -1};
  if (strcmp(path, "/dev/null") == 0) {
    output->kind = OUTPUT_DROPPED;
    return true;
  }
  if (output_is_standard(output)) {
    output->descriptor = STDOUT_FILENO;
    return true;
  }
  output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
  if (output->descriptor >= 0) {
    try_to_stage(output);
    return true;
  }
  // If lstat finds what open did not, it is a link to a file that the commit will make.
  struct stat link;
  if (errno == ENOENT && path[0] && (lstat(path, &link) == 0 || stage_new_file(output)))
    return true;
  return complain("cannot open output file '%s': %s", path, strerror(errno));
}

static void write_through(Output *output, Str piece) {
  while (piece.length > 0 && !output->fault) {
    ssize_t count = write(output->descriptor, piece.data, piece.length);
    if (count < 0)
      output->fault = errno;
    else
      piece = str_drop(piece, (size_t)count);
  }
}

void output_write(Output *output, Str piece) {
  if (output->kind == OUTPUT_STAGED)
    write_through(output, piece);
  else if (output->kind == OUTPUT_HELD)
    VEC_PUSH(output->arena, &output->held,
             (Str){arena_copy(output->arena, piece.data, piece.length), piece.length});
}

static void note_fault(Output *output, bool failed) {
  if (failed && !output->fault)
    output->fault = errno;
}

void output_rewind(Output *output) {
  output->held.count = 0;
  if (output->kind == OUTPUT_STAGED)
    note_fault(output, ftruncate(output->descriptor, 0) != 0 ||
                           lseek(output->descriptor, 0, SEEK_SET) != 0);
}

static void write_held(Output *output) {
  struct stat status;
  if (output->descriptor < 0) {
    output->descriptor = open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, NEW_FILE_MODE);
    note_fault(output, output->descriptor < 0);
  } else if (!output_is_standard(output) && fstat(output->descriptor, &status) == 0 &&
             S_ISREG(status.st_mode)) {
    note_fault(output, ftruncate(output->descriptor, 0) != 0);
  }
  for (uint32_t i = 0; i < output->held.count; i++)
    write_through(output, output->held.items[i]);
}

bool output_commit(Output *output) {
  if (output->kind == OUTPUT_DROPPED)
    return true;
  if (output->kind == OUTPUT_HELD)
    write_held(output);
  note_fault(output, close(output->descriptor) != 0);
  output->descriptor = -1;
  if (output->kind == OUTPUT_STAGED && !output->fault)
    note_fault(output, rename(output->staging_path, output->replaced) != 0);
  if (!output->fault)
    return true;
  output_discard(output);
  return complain("cannot write '%s': %s", output_is_standard(output) ? "<stdout>" : output->path,
                  strerror(output->fault));
}

void output_discard(Output *output) {
  if (output->descriptor >= 0)
    close(output->descriptor);
  if (output->kind == OUTPUT_STAGED)
    unlink(output->staging_path);
}
