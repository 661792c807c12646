#include "core/support/number.h"

bool number_parse(Str text, uint64_t highest, uint64_t *number) {
  bool hexadecimal = str_starts_with(text, "0x") || str_starts_with(text, "0X");
  unsigned base = hexadecimal ? 16 : 10;
  text = hexadecimal ? str_drop(text, 2) : text;
  *number = 0;
  for (size_t i = 0; i < text.length; i++) {
    int digit = hex_digit_value(text.data[i]);
    if (digit < 0 || (unsigned)digit >= base || __builtin_mul_overflow(*number, base, number) ||
        __builtin_add_overflow(*number, digit, number))
      return false;
  }
  return text.length > 0 && *number <= highest;
}
