#include "clients/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, MODE_BITS = 07777 };

typedef struct Staging {
  atomic_bool taken, named;
  char path[PATH_MAX];
} Staging;

// Global, so that a signal's handler can remove the files. It does not see those past this many.
static Staging stagings[512];

void output_remove_staged_files(void) {
  for (size_t i = 0; i < COUNT_OF(stagings); i++)
    if (stagings[i].named)
      unlink(stagings[i].path);
}

static Staging *take_staging(Arena *arena) {
  for (size_t i = 0; i < COUNT_OF(stagings); i++)
    if (!atomic_exchange(&stagings[i].taken, true))
      return &stagings[i];
  return ARENA_NEW(arena, Staging);
}

static void release_staging(Output *output) {
  output->staging->named = false;
  output->staging->taken = false;
  output->staging = NULL;
}

static void remove_staging(Output *output) {
  unlink(output->staging->path);
  release_staging(output);
}

// Gives the descriptor of a new file beside `target`, or -1 with errno set. mkostemp would ignore
// the umask, which cannot be read without changing it for every thread.
static int create_staging(Output *output, const char *target, mode_t mode) {
  uint64_t random = 0;
  if (getrandom(&random, sizeof random, 0) < 0)
    return -1;
  Staging *staging = output->staging = take_staging(output->arena);
  const char *slash = strrchr(target, '/');
  int folder_length = slash ? (int)(slash + 1 - target) : 0, descriptor = -1;
  if (snprintf(staging->path, PATH_MAX, "%.*s.bufd-%016" PRIx64, folder_length, target, random) >=
      PATH_MAX) {
    errno = ENAMETOOLONG;
  } else {
    staging->named = true;
    descriptor = open(staging->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor < 0)
    release_staging(output);
  return descriptor;
}

static bool stage_new_file(Output *output) {
  output->kind = OUTPUT_STAGED;
  output->replaced = output->location;
  output->descriptor = create_staging(output, output->location, NEW_FILE_MODE);
  return output->descriptor >= 0;
}

// Stages the open file, unless a new file could not fully take its place: it has other names or
// holders, an owner that we cannot give, or a folder that takes no new files.
static void try_to_stage(Output *output) {
  struct stat status;
  char target[PATH_MAX];
  if (fstat(output->descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
      str_starts_with(str(output->path), "/dev/std") || strstr(output->path, "/fd/") ||
      !realpath(output->location, target))
    return;
  int staging = create_staging(output, target, status.st_mode & MODE_BITS);
  if (staging < 0)
    return;
  if (fchown(staging, status.st_uid, status.st_gid) != 0) {
    close(staging);
    remove_staging(output);
    return;
  }
  fchmod(staging, status.st_mode &
                      MODE_BITS); // File systems without modes refuse this, and lose nothing by it.
  close(output->descriptor);
  output->kind = OUTPUT_STAGED;
  output->replaced = str_copy(output->arena, str(target)).data;
  output->descriptor = staging;
}

const char *output_open(Output *output, Arena *arena, const char *folder, const char *path) {
  *output = (Output){.arena = arena, .kind = OUTPUT_HELD, .path = path, .descriptor = -1};
  output->location = path_in(arena, folder, path);
  if (strcmp(path, "/dev/null") == 0) {
    output->kind = OUTPUT_DROPPED;
    return NULL;
  }
  if (output_is_standard(output)) {
    output->descriptor = STDOUT_FILENO;
    return NULL;
  }
  output->descriptor = open(output->location, O_WRONLY | O_CLOEXEC);
  if (output->descriptor >= 0) {
    try_to_stage(output);
    return NULL;
  }
  // If lstat finds what open did not, it is a link to a file that the commit will make.
  struct stat link;
  if (errno == ENOENT && path[0] && (lstat(output->location, &link) == 0 || stage_new_file(output)))
    return NULL;
  return str_format(arena, "cannot open output file '%s': %s", path, strerror(errno)).data;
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

// Takes the space for the new contents while the old ones are still whole. A file system that
// cannot reserve space is written to all the same.
static void reserve(Output *output, off_t old_size, off_t new_size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)new_size > limit.rlim_cur) {
    output->fault = EFBIG;
    return;
  }
  int fault = new_size ? posix_fallocate(output->descriptor, 0, new_size) : 0;
  if (fault != ENOSPC && fault != EDQUOT && fault != EFBIG)
    return;
  output->fault = fault;
  note_fault(output, ftruncate(output->descriptor, old_size) != 0); // It may have grown part way.
}

static void write_held(Output *output) {
  if (output->descriptor < 0) {
    output->descriptor = open(output->location, O_WRONLY | O_CREAT | O_CLOEXEC, NEW_FILE_MODE);
    note_fault(output, output->descriptor < 0);
  }
  struct stat status;
  bool overwrites = !output->fault && !output_is_standard(output) &&
                    fstat(output->descriptor, &status) == 0 && S_ISREG(status.st_mode);
  off_t size = 0;
  for (uint32_t i = 0; i < output->held.count; i++)
    size += (off_t)output->held.items[i].length;
  if (overwrites)
    reserve(output, status.st_size, size);
  for (uint32_t i = 0; i < output->held.count; i++)
    write_through(output, output->held.items[i]);
  if (overwrites && !output->fault)
    note_fault(output, ftruncate(output->descriptor, size) != 0);
}

const char *output_commit(Output *output) {
  if (output->kind == OUTPUT_DROPPED)
    return NULL;
  if (output->kind == OUTPUT_HELD)
    write_held(output);
  note_fault(output, close(output->descriptor) != 0);
  output->descriptor = -1;
  if (output->staging && !output->fault)
    note_fault(output, rename(output->staging->path, output->replaced) != 0);
  if (output->staging && !output->fault)
    release_staging(output);
  if (!output->fault)
    return NULL;
  output_discard(output);
  return str_format(output->arena, "cannot write '%s': %s",
                    output_is_standard(output) ? "<stdout>" : output->path, strerror(output->fault))
      .data;
}

void output_discard(Output *output) {
  if (output->path && output->descriptor >= 0)
    close(output->descriptor);
  output->descriptor = -1;
  if (output->staging)
    remove_staging(output);
}
