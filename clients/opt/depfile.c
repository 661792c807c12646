#include "clients/opt/depfile.h"

#include "clients/common/path.h"

// Make needs a colon escaped. CMake takes that backslash for a slash, so it would wait for a file
// that never comes, and build again each time.
static void write_path(Writer *out, const char *path, DepfileFormat format) {
  const char *special = format == DEPFILE_CMAKE ? " #$" : " #$:";
  for (size_t backslashes = 0; *path; path++) {
    // Backslashes stand for themselves, except in front of one that escapes a space.
    for (size_t i = 0; *path == ' ' && i < backslashes; i++)
      write_char(out, '\\');
    if (strchr(special, *path))
      write_char(out, *path == '$' ? '$' : '\\');
    write_char(out, *path);
    backslashes = *path == '\\' ? backslashes + 1 : 0;
  }
}

const char *depfile_write(Writer *out, const Command *command, TextVec tool_files) {
  TextVec paths = {0};
  VEC_PUSH(out->arena, &paths, command->output);
  if (!path_is_standard(command->input))
    VEC_PUSH(out->arena, &paths, command->input);
  uint32_t first_dialect = paths.count;
  for (uint32_t i = 0; i < command->dialect_files.count; i++)
    if (!path_is_standard(command->dialect_files.items[i]))
      VEC_PUSH(out->arena, &paths, command->dialect_files.items[i]);
  for (uint32_t i = 0; i < tool_files.count; i++)
    VEC_PUSH(out->arena, &paths, tool_files.items[i]);

  for (uint32_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i];
    if (strpbrk(path, "\t\r\n") || (path[0] && path[strlen(path) - 1] == '\\'))
      return str_format(out->arena,
                        "a depfile cannot name '%s', which holds a tab or a line break, or ends in "
                        "a backslash",
                        path)
          .data;
    write_text(out, i > 0 ? " " : "");
    write_path(out, path, command->depfile_format);
    write_text(out, i > 0 ? "" : ":");
  }
  write_char(out, '\n');

  // With a rule of its own, a dialect file or a tool that is no longer used can be deleted.
  for (uint32_t i = first_dialect; i < paths.count; i++) {
    write_path(out, paths.items[i], command->depfile_format);
    write_text(out, ":\n");
  }
  return NULL;
}
