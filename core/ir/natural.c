#include "core/ir/natural.h"

#include "core/support/number.h"

static void trim(Natural *number) {
  while (number->count && !number->limbs[number->count - 1])
    number->count--;
}

void natural_set(Natural *number, uint64_t value) {
  number->limbs[0] = (uint32_t)value;
  number->limbs[1] = (uint32_t)(value >> 32);
  number->count = 2;
  trim(number);
}

bool natural_scale(Natural *number, uint32_t factor, uint32_t addend) {
  uint64_t carry = addend;
  for (uint32_t i = 0; i < number->count; i++) {
    carry += (uint64_t)number->limbs[i] * factor;
    number->limbs[i] = (uint32_t)carry;
    carry >>= 32;
  }
  if (!carry)
    return true;
  if (number->count == COUNT_OF(number->limbs))
    return false;
  number->limbs[number->count++] = (uint32_t)carry;
  return true;
}

bool natural_read(Natural *number, Str literal) {
  bool hex = str_starts_with(literal, "0x");
  number->count = 0;
  for (size_t i = hex ? 2 : 0; i < literal.length; i++)
    if (!natural_scale(number, hex ? 16 : 10, (uint32_t)hex_digit_value(literal.data[i])))
      return false;
  return true;
}

uint32_t natural_bit_length(const Natural *number) {
  if (!number->count)
    return 0;
  return number->count * 32 - (uint32_t)__builtin_clz(number->limbs[number->count - 1]);
}

uint64_t natural_word(const Natural *number, uint32_t index) {
  uint32_t low = index * 2, high = low + 1;
  return (low < number->count ? number->limbs[low] : 0) |
         (high < number->count ? (uint64_t)number->limbs[high] << 32 : 0);
}

void natural_negate(Natural *number, uint32_t width) {
  for (uint32_t i = 0; i < number->count; i++)
    number->limbs[i] = ~number->limbs[i];
  if (width % 32)
    number->limbs[number->count - 1] &= (1U << width % 32) - 1;
  trim(number);
  natural_scale(number, 1, 1);
}

Str natural_take_digits(Natural *number, char *end) {
  enum { GROUP = 1000000000, GROUP_DIGITS = 9 };
  char *first = end;
  do {
    uint64_t rest = 0;
    for (uint32_t i = number->count; i-- > 0;) {
      rest = rest << 32 | number->limbs[i];
      number->limbs[i] = (uint32_t)(rest / GROUP);
      rest %= GROUP;
    }
    trim(number);
    for (int i = 0; i < GROUP_DIGITS && (rest || number->count || first == end); i++, rest /= 10)
      *--first = (char)('0' + rest % 10);
  } while (number->count);
  return (Str){first, (size_t)(end - first)};
}
