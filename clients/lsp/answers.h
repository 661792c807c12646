// What the server says about a document, from its finished analysis.
#ifndef BUFD_CLIENTS_LSP_ANSWERS_H
#define BUFD_CLIENTS_LSP_ANSWERS_H

#include "clients/lsp/analysis.h"

// What the editor said that it can do.
typedef struct Abilities {
  bool counts_bytes, nests_symbols, shows_documents, refreshes_hints;
} Abilities;

typedef struct Question {
  const Analysis *analysis;
  const cJSON *params;
  const Abilities *abilities;
} Question;

// Writes a result, or gives false if the parameters are not valid.
typedef bool Answer(Writer *out, const Question *question);

// navigation.c
Answer answer_definition, answer_references, answer_symbols;

// findings.c
Answer answer_hover, answer_hints;
void write_diagnostics(Writer *out, const Analysis *analysis); // The items of an open array.

#endif
