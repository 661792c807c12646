#include "clients/lsp/preview.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *preview_write(Previews *previews, Arena *arena, const Analysis *analysis) {
  if (!previews->folder) {
    const char *parent = getenv("TMPDIR");
    Str pattern = str_format(arena, "%s/bufd-lsp-XXXXXX", parent && *parent ? parent : "/tmp");
    const char *folder = mkdtemp((char *)pattern.data);
    previews->folder = folder ? realpath(folder, NULL) : NULL;
    if (!previews->folder)
      return NULL;
  }
  // A new name each time, since an editor would not read an open file again.
  const char *path =
      str_format(arena, "%s/transformed-%u.mlir", previews->folder, ++previews->count).data;
  FILE *file = fopen(path, "we");
  if (!file)
    return NULL;
  const Writer *output = &analysis->output;
  bool written = fwrite(output->data, 1, output->length, file) == output->length;
  return fclose(file) == 0 && written ? path : NULL;
}

void previews_remove(Previews *previews) {
  DIR *folder = previews->folder ? opendir(previews->folder) : NULL;
  if (folder) {
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
      unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(previews->folder);
  }
  free(previews->folder);
}
