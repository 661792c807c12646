// Three ways to name a place in a text: a byte offset, the compiler's line and column, and LSP's
// line and character.
#ifndef BUFD_CLIENTS_LSP_POSITIONS_H
#define BUFD_CLIENTS_LSP_POSITIONS_H

#include "clients/lsp/wire.h"

typedef struct Extent {
  uint32_t start, end;
} Extent;

static inline bool extent_holds(Extent extent, uint32_t offset) {
  return extent.start <= offset && offset < extent.end;
}

typedef struct Lines {
  Str text;
  bool counts_bytes;        // Characters are UTF-8 bytes, and not UTF-16 units.
  IndexVec starts;          // For LSP, where a lone CR also ends a line.
  IndexVec compiler_starts; // Only LF does, and the first starts after any BOM.
  IndexVec wide_characters; // The offset of each that is not ASCII,
  IndexVec surplus;         // and how many more bytes than units the text has up to its end.
} Lines;

Lines lines_of(Arena *arena, Str text, bool counts_bytes);

static inline Str text_in(const Lines *lines, Extent extent) {
  return (Str){lines->text.data + extent.start, extent.end - extent.start};
}

// What lies past the end of a line or of the text stands for that end.
uint32_t offset_of_place(const Lines *lines, uint32_t line, uint32_t column);
// False if `position` is no Position.
bool offset_of_position(const Lines *lines, const cJSON *position, uint32_t *offset);
// The same. A position between the halves of a surrogate pair gives the start of their character.
bool locate_position(const Lines *lines, const cJSON *position, uint32_t *offset,
                     bool *splits_pair);
bool extent_of_range(const Lines *lines, const cJSON *range, Extent *extent);

uint32_t line_of_offset(const Lines *lines, uint32_t offset); // LSP's, from 0.

void put_position(Writer *out, const char *name, const Lines *lines, uint32_t offset);
void put_range(Writer *out, const char *name, const Lines *lines, Extent extent);
// The members of a Location.
void put_location(Writer *out, const char *uri, const Lines *lines, Extent extent);

// A WorkspaceEdit of one document, and each of its TextEdits.
void begin_workspace_edit(Writer *out, const char *uri);
void write_edit(Writer *out, const Lines *lines, Extent replaced, Str text);
void end_workspace_edit(Writer *out);

// The word, name, string or single character at `offset`. Empty at the end of a line.
Extent token_at(Str text, uint32_t offset);

// Without the blank lines and comments that follow.
Str trim_trivia(Str text);

// The path of a file: URI, or NULL for any other.
const char *path_of_uri(Arena *arena, const char *uri);
Str uri_of_path(Arena *arena, const char *path);

#endif
