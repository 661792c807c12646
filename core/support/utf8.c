#include "core/support/utf8.h"

// The ranges of second bytes rule out overlong forms, surrogates and values past U+10FFFF.
static const struct {
  unsigned char last_lead, length, second_min, second_max;
} forms[] = {
    {0xC1, 0, 0, 0},       {0xDF, 2, 0x80, 0xBF}, {0xE0, 3, 0xA0, 0xBF}, {0xEC, 3, 0x80, 0xBF},
    {0xED, 3, 0x80, 0x9F}, {0xEF, 3, 0x80, 0xBF}, {0xF0, 4, 0x90, 0xBF}, {0xF3, 4, 0x80, 0xBF},
    {0xF4, 4, 0x80, 0x8F}, {0xFF, 0, 0, 0},
};

size_t utf8_character_length(Str text) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  if (text.length == 0)
    return 0;
  if (bytes[0] < 0x80)
    return 1;
  size_t form = 0;
  while (bytes[0] > forms[form].last_lead)
    form++;
  size_t length = forms[form].length;
  if (length == 0 || length > text.length || bytes[1] < forms[form].second_min ||
      bytes[1] > forms[form].second_max)
    return 0;
  for (size_t i = 2; i < length; i++)
    if (!utf8_is_continuation(text.data[i]))
      return 0;
  return length;
}

Str utf8_skip_bom(Str text) {
  return str_starts_with(text, "\xEF\xBB\xBF") ? str_drop(text, 3) : text;
}
