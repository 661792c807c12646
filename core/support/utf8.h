// Telling UTF-8 characters from stray bytes.
#ifndef BUFD_CORE_SUPPORT_UTF8_H
#define BUFD_CORE_SUPPORT_UTF8_H

#include "core/support/str.h"

static inline bool utf8_is_continuation(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

// The length of the well-formed character that starts `text`, or 0 if none does.
size_t utf8_character_length(Str text);

// `text` without the byte order mark that some editors put first.
Str utf8_skip_bom(Str text);

#endif
