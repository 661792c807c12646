// Definitions, references, highlights and the outline.
#include "clients/lsp/answers.h"

enum { HIGHLIGHT_READ = 2, HIGHLIGHT_WRITE = 3 };
typedef enum Listing { LIST_DEFINITION = 1, LIST_USES = 2, AS_HIGHLIGHTS = 4 } Listing;

// A use of a name that stands for several results shares only the uses of the same result.
static const char *write_mentions(Writer *out, const Question *question, unsigned listing) {
  const Analysis *analysis = question->analysis;
  const Mention *chosen = mention_at(&analysis->names, question->offset);
  write_char(out, '[');
  for (uint32_t i = 0; chosen && i < analysis->names.mentions.count; i++) {
    const Mention *other = &analysis->names.mentions.items[i];
    bool same_result = mention_defines(chosen) || other->result == chosen->result;
    bool wanted =
        mention_defines(other) ? listing & LIST_DEFINITION : listing & LIST_USES && same_result;
    if (other->definition != chosen->definition || !wanted)
      continue;
    json_object_item(out);
    if (listing & AS_HIGHLIGHTS) {
      put_range(out, "range", &analysis->lines, other->extent);
      json_put_count(out, "kind", mention_defines(other) ? HIGHLIGHT_WRITE : HIGHLIGHT_READ);
    } else {
      put_location(out, analysis->uri, &analysis->lines, other->extent);
    }
    write_char(out, '}');
  }
  write_char(out, ']');
  return NULL;
}

const char *answer_definition(Writer *out, const Question *question) {
  return write_mentions(out, question, LIST_DEFINITION);
}

const char *answer_references(Writer *out, const Question *question) {
  const cJSON *with_definition = json_member_at(question->params, "context.includeDeclaration");
  return write_mentions(out, question,
                        LIST_USES | (cJSON_IsTrue(with_definition) ? LIST_DEFINITION : 0));
}

const char *answer_highlights(Writer *out, const Question *question) {
  return write_mentions(out, question, LIST_DEFINITION | LIST_USES | AS_HIGHLIGHTS);
}

// As DocumentSymbols, or as SymbolInformations for an editor that takes only a flat list.
static void write_symbols(Writer *out, const Question *question, const SymbolVec *symbols) {
  const Analysis *analysis = question->analysis;
  for (uint32_t i = 0; i < symbols->count; i++) {
    const Symbol *symbol = symbols->items[i];
    json_object_item(out);
    json_put_string(out, "name", symbol->name);
    json_put_count(out, "kind", symbol->kind);
    if (question->abilities->nests_symbols) {
      put_range(out, "range", &analysis->lines, symbol->extent);
      put_range(out, "selectionRange", &analysis->lines, symbol->selection);
      json_put(out, "children", "[");
      write_symbols(out, question, &symbol->children);
      write_text(out, "]}");
    } else {
      json_put(out, "location", "{");
      put_location(out, analysis->uri, &analysis->lines, symbol->extent);
      write_text(out, "}}");
      write_symbols(out, question, &symbol->children);
    }
  }
}

const char *answer_symbols(Writer *out, const Question *question) {
  write_char(out, '[');
  write_symbols(out, question, &question->analysis->names.symbols);
  write_char(out, ']');
  return NULL;
}
