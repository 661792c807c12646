#include "clients/opt/report/template.h"

#include "core/support/utf8.h"

#include <assert.h>
#include <stdio.h>

// See the Makefile. Each ends in NUL.
extern const unsigned char embedded_page_html[], embedded_fragments_html[], embedded_page_css[];

enum { MOST_CHARACTERS = 400 };

// `character` is well-formed UTF-8.
static bool is_unprintable(Str character) {
  uint32_t code = (unsigned char)character.data[0];
  if (character.length > 1)
    code &= 0x7FU >> character.length;
  for (size_t i = 1; i < character.length; i++)
    code = code << 6 | ((unsigned char)character.data[i] & 0x3FU);
  bool is_control = code < ' ' || (code >= 0x7F && code < 0xA0);
  bool sets_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return is_control || sets_direction;
}

static void write_escaped(Writer *out, Str text) {
  static const char *const escapes[UINT8_MAX + 1] = {
      ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
      ['"'] = "&quot;", ['\''] = "&#39;", ['\t'] = " "};
  for (size_t count = 0; text.length > 0 && count < MOST_CHARACTERS; count++) {
    Str character = {text.data, utf8_character_length(text)};
    const char *escape = escapes[(unsigned char)text.data[0]];
    if (escape)
      write_text(out, escape);
    else
      write_str(out, character.length && !is_unprintable(character) ? character : str("\uFFFD"));
    text = str_drop(text, character.length ? character.length : 1);
  }
  if (text.length > 0)
    write_text(out, "…");
}

// Returns what precedes `marker`, or everything, and leaves what follows it in `rest`.
static Str take_until(Str *rest, const char *marker) {
  const char *found = memmem(rest->data, rest->length, marker, strlen(marker));
  Str before = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
  *rest = str_drop(*rest, before.length + (found ? strlen(marker) : 0));
  return before;
}

static void fill(Writer *out, Str rest, const Slot *slots) {
  for (write_str(out, take_until(&rest, "{{")); rest.length > 0;
       write_str(out, take_until(&rest, "{{"))) {
    Str name = take_until(&rest, "}}");
    const Slot *slot = slots;
    while (slot->name && !str_is(name, slot->name))
      slot++;
    assert(slot->name);
    (slot->is_markup ? write_str : write_escaped)(out, slot->value);
  }
}

void render(Writer *out, const char *fragment, const Slot *slots) {
  char opening[64];
  snprintf(opening, sizeof opening, "<template id=\"%s\">", fragment);
  const char *start = strstr((const char *)embedded_fragments_html, opening);
  assert(start);
  Str rest = str(start + strlen(opening));
  fill(out, take_until(&rest, "</template>"), slots);
}

Str rendered(Arena *arena, const char *fragment, const Slot *slots) {
  Writer out = {.arena = arena};
  render(&out, fragment, slots);
  return writer_result(&out);
}

void render_page(Writer *out, const Slot *slots) {
  fill(out, str((const char *)embedded_page_html), slots);
}

Str page_style(void) {
  return str((const char *)embedded_page_css);
}
