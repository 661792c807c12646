// How to compile a document: from its RUN line, or else from the editor's settings.
#ifndef BUFD_CLIENTS_LSP_RECIPE_H
#define BUFD_CLIENTS_LSP_RECIPE_H

#include "clients/lsp/run_line.h"
#include "protocol/job/job.h"

typedef struct Settings {
  const char *root;     // The workspace's folder. May be NULL.
  const char *fallback; // The user's tool. May be NULL.
  const char *pipeline; // NULL if it is not set.
  TextVec flags;        // Of bufd-opt.
} Settings;

Settings settings_copy(Arena *arena, const Settings *settings);

typedef enum PassSource { FROM_DEFAULT, FROM_SETTING, FROM_FLAGS, FROM_PIPELINE_FLAG } PassSource;

typedef struct Recipe {
  JobRequest request; // All but the name and the input.
  PassSource source;
  Extent origin;  // The RUN line, or the start of the text.
  StrVec notices; // What of it cannot be followed.
} Recipe;

// `path` is NULL for a document that is no file. Reads the dialect files. With `for_tool`, passes
// that bufd lacks stay in the pipeline, and nothing says that they are safe to run.
Recipe recipe_for(Context *ctx, Arena *arena, Str text, const char *path, const Settings *settings,
                  bool for_tool);

#endif
