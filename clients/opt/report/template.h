// Filling in page.html and the <template> elements of fragments.html, which the build embeds.
// Each {{name}} there takes the slot of that name. All markup comes from those two files: any other
// text reaches the page escaped.
#ifndef BUFD_CLIENTS_OPT_REPORT_TEMPLATE_H
#define BUFD_CLIENTS_OPT_REPORT_TEMPLATE_H

#include "core/support/writer.h"

typedef struct Slot {
  const char *name;
  Str value;
  bool is_markup;
} Slot;

// Long text is cut short. Control characters, stray bytes and marks that change the direction of
// writing become U+FFFD.
static inline Slot text_slot(const char *name, Str text) {
  return (Slot){name, text};
}

// `markup` is what `render` gave, or a path of numbers.
static inline Slot markup_slot(const char *name, Str markup) {
  return (Slot){name, markup, true};
}

// `slots` ends with one that has no name.
void render(Writer *out, const char *fragment, const Slot *slots);
Str rendered(Arena *arena, const char *fragment, const Slot *slots);
void render_page(Writer *out, const Slot *slots);
#define SLOTS(...) ((const Slot[]){__VA_ARGS__, {0}})

Str page_style(void);

#endif
