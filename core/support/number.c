#include "core/support/number.h"

static unsigned digit_value(char c) {
  unsigned decimal = (unsigned)(c - '0'), letter = (unsigned)((c | 0x20) - 'a');
  return decimal < 10 ? decimal : letter < 6 ? 10 + letter : UINT8_MAX;
}

bool number_parse(Str text, uint64_t highest, uint64_t *number) {
  bool hexadecimal = str_starts_with(text, "0x") || str_starts_with(text, "0X");
  unsigned base = hexadecimal ? 16 : 10;
  text = hexadecimal ? str_drop(text, 2) : text;
  *number = 0;
  for (size_t i = 0; i < text.length; i++) {
    unsigned digit = digit_value(text.data[i]);
    if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
        __builtin_add_overflow(*number, digit, number))
      return false;
  }
  return text.length > 0 && *number <= highest;
}
