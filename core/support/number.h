// Whole numbers: reading them from text, bounds that users give, and a little arithmetic.
#ifndef BUFD_CORE_SUPPORT_NUMBER_H
#define BUFD_CORE_SUPPORT_NUMBER_H

#include "core/support/str.h"

// A most that may be left out. A zeroed one bounds nothing.
typedef struct Bound {
  bool given;
  uint64_t most;
} Bound;

static inline bool bound_is_passed(Bound bound, uint64_t value) {
  return bound.given && value > bound.most;
}

// Reads decimal digits, or hexadecimal ones after "0x". False for any other text, and for a number
// above `highest`.
bool number_parse(Str text, uint64_t highest, uint64_t *number);

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

// -1 for any other character.
static inline int hex_digit_value(char c) {
  if (c >= '0' && c <= '9')
    return c - '0';
  int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

#endif
