// Files that hold transformed modules, for an editor to open. They are in a private temporary
// folder, which goes when the server ends.
#ifndef BUFD_CLIENTS_LSP_PREVIEW_H
#define BUFD_CLIENTS_LSP_PREVIEW_H

#include "clients/lsp/analysis.h"

// Starts as zero.
typedef struct Previews {
  char *folder;
  unsigned count;
} Previews;

// Gives the path of a new file, or NULL with errno set.
const char *preview_write(Previews *previews, Arena *arena, const Analysis *analysis);
void previews_remove(Previews *previews);

#endif
