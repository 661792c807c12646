// libuv 1.44 knows the affinity mask and the memory limit of cgroup v1. This adds cgroup v2, in
// which a group is a folder, and the limits of all the groups above it hold too.
#include "server/resources.h"

#include "core/support/str.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

// The group of cgroup v2 is on the line "0::PATH". Returns PATH from malloc, or NULL.
static char *find_own_group(void) {
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file)
    return NULL;
  char *line = NULL, *group = NULL;
  for (size_t capacity = 0; !group && getline(&line, &capacity, file) > 0;)
    if (str_starts_with(str(line), "0::"))
      group = strndup(line + strlen("0::"), strcspn(line, "\n") - strlen("0::"));
  free(line);
  fclose(file);
  return group;
}

// mountinfo writes a space, a tab, a newline or a backslash as a backslash and three octal digits.
static void unescape(Str field, char path[PATH_MAX]) {
  size_t length = 0;
  for (size_t at = 0; at < field.length && length < PATH_MAX - 1; at++) {
    const char *c = field.data + at;
    if (*c == '\\' && at + 3 < field.length) {
      path[length++] = (char)((c[1] - '0') * 64 + (c[2] - '0') * 8 + (c[3] - '0'));
      at += 3;
    } else {
      path[length++] = *c;
    }
  }
  path[length] = '\0';
}

// A line is "ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS... - TYPE SOURCE OPTIONS", where ROOT is the
// group that shows at the mount point. If this mount shows `group`, sets its folder and returns the
// length of the mount point. Otherwise 0.
static size_t folder_in_mount(const char *line, const char *group, char folder[PATH_MAX]) {
  if (!strstr(line, " - cgroup2 "))
    return 0;
  Str fields = str(line);
  for (int skipped = 0; skipped < 3; skipped++)
    str_split(&fields, ' ');
  char root[PATH_MAX];
  unescape(str_split(&fields, ' '), root);
  unescape(str_split(&fields, ' '), folder);
  size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root), top = strlen(folder);
  if (strncmp(group, root, shared) != 0 || (group[shared] && group[shared] != '/'))
    return 0;
  // A group outside this process's cgroup namespace starts with "/..".
  if (str_starts_with(str(group + shared), "/.."))
    return 0;
  snprintf(folder + top, PATH_MAX - top, "%s", group + shared);
  return top;
}

// As folder_in_mount, for the process's own group and the mount that shows most groups above it.
static size_t find_own_folder(char folder[PATH_MAX]) {
  char *group = find_own_group(), *line = NULL, candidate[PATH_MAX];
  FILE *file = group ? fopen("/proc/self/mountinfo", "re") : NULL;
  size_t top = 0;
  for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
    size_t length = folder_in_mount(line, group, candidate);
    if (length && (!top || strlen(candidate) - length > strlen(folder) - top)) {
      top = length;
      memcpy(folder, candidate, PATH_MAX);
    }
  }
  if (file)
    fclose(file);
  free(line);
  free(group);
  return top;
}

// memory.max holds "BYTES", and cpu.max "QUOTA PERIOD", whose quotient is a number of processors.
// Either starts with "max" if there is no limit, and is missing if its controller is off.
static uint64_t read_limit(Str folder, const char *name) {
  char path[PATH_MAX], text[64] = "", *end = NULL;
  snprintf(path, sizeof path, "%.*s/%s", STR_ARG(folder), name);
  FILE *file = fopen(path, "re");
  if (!file)
    return UINT64_MAX;
  uint64_t amount = fgets(text, sizeof text, file) ? strtoull(text, &end, 10) : 0;
  fclose(file);
  if (amount == 0)
    return UINT64_MAX;
  uint64_t period = strtoull(end, NULL, 10);
  return period ? (amount - 1) / period + 1 : amount;
}

static uint64_t least_group_limit(const char *name) {
  char folder[PATH_MAX];
  size_t top = find_own_folder(folder);
  uint64_t limit = UINT64_MAX;
  for (size_t end = top ? strlen(folder) : 0; top && end >= top; end--)
    if (folder[end] == '/' || folder[end] == '\0')
      limit = least(limit, read_limit((Str){folder, end}, name));
  return limit;
}

uint64_t usable_memory_bytes(void) {
  uint64_t constrained = uv_get_constrained_memory(); // 0 if it knows of no limit.
  return least(least(uv_get_total_memory(), constrained ? constrained : UINT64_MAX),
               least_group_limit("memory.max"));
}

uint64_t usable_processors(void) {
  return least(uv_available_parallelism(), least_group_limit("cpu.max"));
}
