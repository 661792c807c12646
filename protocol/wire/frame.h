// One line of a connection, gathered as its bytes arrive.
//
// The thread that moves bytes must not parse a long line, yet it needs the line's id (to cancel the
// job) and the size of its attachment (to find the next line). So a long line gets an outline as it
// grows: the same JSON with each bulky member of "params" replaced by 0.
#ifndef BUFD_PROTOCOL_WIRE_FRAME_H
#define BUFD_PROTOCOL_WIRE_FRAME_H

#include "core/support/str.h"

enum { SHORT_LINE_BYTES = 64 * 1024 };

// Starts as zero. Its memory is from malloc.
typedef struct Line {
  char *data;
  size_t length, capacity;
  struct Outline *outline; // Only a long or dropped line has one.
  bool dropped;            // The bytes are no longer kept, but the outline goes on.
} Line;

typedef enum LineFault { LINE_NO_FAULT, LINE_TOO_LONG, LINE_NO_MEMORY } LineFault;

// `bytes` holds no newline. A fault drops the line, and is reported only once. If a dropped
// line has no outline, there was no memory for one, and where the next line starts is unknown.
LineFault line_append(Line *line, Str bytes, size_t limit);

// A short line itself, or the outline of a long one; empty if even that is long. While a bulky
// member is still arriving, it is what came before that member, closed off.
Str line_head(const Line *line, Arena *arena);

// Whether the line holds nothing but white space.
bool line_is_blank(const Line *line);

// Frees everything. To keep the bytes, take `data` and set it to NULL first.
void line_clear(Line *line);

#endif
