// All that is known of one version of a document. The main thread makes an analysis, a worker runs
// it, and the main thread reads it once that worker has been joined.
#ifndef BUFD_CLIENTS_LSP_ANALYSIS_H
#define BUFD_CLIENTS_LSP_ANALYSIS_H

#include "clients/common/messages.h"
#include "clients/lsp/names.h"
#include "clients/lsp/recipe.h"

// A finding, placed in the document.
typedef struct Annotation {
  Severity severity;
  const char *code;
  Extent extent;
  Str message;
  VEC(struct Annotation) notes;
  BufferFacts buffer; // Its `type` is empty unless this is an explanation.
  NoteRole role;
} Annotation;

static inline bool annotation_explains_op(const Annotation *annotation) {
  return annotation->buffer.cause != NULL;
}
static inline bool code_is(const char *name, DiagnosticCode code) {
  return strcmp(name, diagnostic_code_name(code)) == 0;
}

typedef struct Analysis {
  atomic_int interrupt; // The one field that the main thread may store to while it runs.

  // Set these before the run.
  bool is_detailed; // For the types of ops and buffers, and `output`. Typing needs none of them.
  bool uses_tool;   // For the second analysis of a version, if the first `wants_tool`.

  const char *uri;
  Lines lines;
  Names names;
  VEC(Annotation) annotations;
  // What bufd could not do, though the file may be right. All but the first such thing are its
  // notes. Its message is empty if there is none.
  Annotation notice;
  bool wants_tool; // The user's fallback tool may get further.
  Writer output;   // The transformed module, if `stop` is STOP_NONE.
  StopReason stop;

  Context ctx;
  Arena arena;
  Settings settings;
  Recipe recipe;
} Analysis;

// Copies what it is given. NULL if memory has run out.
Analysis *analysis_new(const char *uri, Str text, const Settings *settings, bool counts_bytes);
void analysis_run(Analysis *analysis, ChunkPool *pool);
void analysis_free(Analysis *analysis);

// annotations.c

void add_notice(Analysis *analysis, Extent extent, Str message);
DiagnosticSink add_pipeline_notice; // For a pipeline that cannot be read. Its data is the analysis.
// For what the recipe's job has found in the text, or in running its passes.
void add_finding(Analysis *analysis, const Finding *finding, bool is_from_pass);

// fallback.c

// Runs the recipe with the user's tool, for the annotations and the output.
StopReason compile_with_tool(Analysis *analysis);
// Whether the default pipeline would show more with the tool, though bufd can run it alone.
bool tool_would_lower(const Analysis *analysis);

#endif
