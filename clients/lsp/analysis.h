// All that is known of one version of a document. The main thread makes an analysis, a worker runs
// it, and the main thread reads it once that worker has been joined.
#ifndef BUFD_CLIENTS_LSP_ANALYSIS_H
#define BUFD_CLIENTS_LSP_ANALYSIS_H

#include "clients/lsp/names.h"
#include "clients/lsp/recipe.h"

// A diagnostic or a remark, placed in the document.
typedef struct Finding {
  Severity severity;
  DiagnosticCode code;
  Extent extent;
  Str message;
  VEC(struct Finding) notes;
  BufferFacts buffer; // Its `type` is empty unless this is an explanation.
} Finding;

typedef struct Analysis {
  atomic_int interrupt; // The one field that the main thread may store to while it runs.
  bool is_detailed; // Set it before the run, for buffer types and `output`. Typing needs neither.
  const char *uri;
  Lines lines;
  Names names;
  VEC(Finding) findings;
  Writer output; // The transformed module, if `stop` is STOP_NONE.
  StopReason stop;

  Context ctx;
  Arena arena;
  Settings settings;
  Recipe recipe;
  bool has_begun; // The pipeline has been read.
} Analysis;

// Copies what it is given. NULL if memory has run out.
Analysis *analysis_new(const char *uri, Str text, const Settings *settings, bool counts_bytes);
void analysis_run(Analysis *analysis, ChunkPool *pool);
void analysis_free(Analysis *analysis);

#endif
