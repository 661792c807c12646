// What the server says about a document, from its finished analysis.
#ifndef BUFD_CLIENTS_LSP_ANSWERS_H
#define BUFD_CLIENTS_LSP_ANSWERS_H

#include "clients/lsp/analysis.h"

#define SHOW_MODULE "bufd.showModule"

// What the editor said that it can do.
typedef struct Abilities {
  bool counts_bytes, nests_symbols, shows_documents, refreshes_hints;
  bool prepares_renames, takes_quick_fixes;
} Abilities;

typedef struct Question {
  const Analysis *analysis;
  const cJSON *params;
  const Abilities *abilities;
  uint32_t offset; // For a method that has a position,
  Extent range;    // or a range.
} Question;

// Writes a result and gives NULL, or gives the reason why there is none.
typedef const char *Answer(Writer *out, const Question *question);

Answer answer_actions;                                                          // actions.c
Answer answer_completion;                                                       // completion.c
Answer answer_hints;                                                            // diagnostics.c
Answer answer_hover;                                                            // hover.c
Answer answer_definition, answer_references, answer_highlights, answer_symbols; // navigation.c
Answer answer_rename_range, answer_rename;                                      // rename.c

// These write items of an open array.
void write_diagnostic(Writer *out, const Analysis *analysis, const Annotation *annotation);
void write_diagnostics(Writer *out, const Analysis *analysis);

#endif
