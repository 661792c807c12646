// Definitions, references and the outline.
#include "clients/lsp/answers.h"

static bool find_mention(const Question *question, const Mention **mention) {
  const Analysis *analysis = question->analysis;
  uint32_t offset = 0;
  if (!offset_of_position(&analysis->lines, json_member_at(question->params, "position"), &offset))
    return false;
  *mention = mention_at(&analysis->names, offset);
  return true;
}

// A use of a name that stands for several results shares only the uses of the same result.
static bool write_mentions(Writer *out, const Question *question, bool definition, bool uses) {
  const Analysis *analysis = question->analysis;
  const Mention *chosen = NULL;
  if (!find_mention(question, &chosen))
    return false;
  write_char(out, '[');
  for (uint32_t i = 0; chosen && i < analysis->names.mentions.count; i++) {
    const Mention *other = &analysis->names.mentions.items[i];
    bool same_result =
        chosen->extent.start == chosen->definition || other->result == chosen->result;
    bool wanted = other->extent.start == other->definition ? definition : uses && same_result;
    if (other->definition != chosen->definition || !wanted)
      continue;
    json_object_item(out);
    put_location(out, analysis->uri, &analysis->lines, other->extent);
    write_char(out, '}');
  }
  write_char(out, ']');
  return true;
}

bool answer_definition(Writer *out, const Question *question) {
  return write_mentions(out, question, true, false);
}

bool answer_references(Writer *out, const Question *question) {
  const cJSON *with_definition = json_member_at(question->params, "context.includeDeclaration");
  return write_mentions(out, question, cJSON_IsTrue(with_definition), true);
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

bool answer_symbols(Writer *out, const Question *question) {
  write_char(out, '[');
  write_symbols(out, question, &question->analysis->names.symbols);
  write_char(out, ']');
  return true;
}
