#include "core/ir/integer_literal.h"

#include "core/ir/natural.h"

static bool is_power_of_two(const Natural *number) {
  int ones = 0;
  for (uint32_t i = 0; i < number->count; i++)
    ones += __builtin_popcount(number->limbs[i]);
  return ones == 1;
}

static bool fits(const Type *type, bool negative, const Natural *magnitude) {
  uint32_t length = natural_bit_length(magnitude), width = integer_width(type);
  if (length == 0)
    return true;
  if (length > width || (negative && type->signedness == UNSIGNED))
    return false;
  if (length < width)
    return true;
  return negative ? is_power_of_two(magnitude)
                  : type->kind != TYPE_INDEX && type->signedness != SIGNED;
}

static const Attr *intern(Context *ctx, const Type *type, bool negative, Natural *magnitude) {
  uint32_t width = integer_width(type);
  if (width > 64 && !negative && type->signedness != UNSIGNED &&
      natural_bit_length(magnitude) == width) {
    natural_negate(magnitude, width);
    negative = true;
  }
  uint32_t length = natural_bit_length(magnitude);
  if (width <= 64 || length < 64 || (length == 64 && negative && is_power_of_two(magnitude))) {
    uint64_t low = natural_word(magnitude, 0);
    return attr_integer(ctx, type, (int64_t)(negative ? -low : low));
  }
  char buffer[NATURAL_DIGITS + 1];
  Str text = natural_take_digits(magnitude, buffer + sizeof buffer);
  if (negative) {
    text = (Str){text.data - 1, text.length + 1};
    buffer[text.data - buffer] = '-';
  }
  return attr_intern(ctx, &(Attr){.kind = ATTR_INTEGER, .type = type, .text = text});
}

bool integer_literal_fits(const Type *type, bool negative, Str digits) {
  Natural magnitude;
  return natural_read(&magnitude, digits) && fits(type, negative, &magnitude);
}

const Attr *attr_integer_literal(Context *ctx, const Type *type, bool negative, Str digits) {
  Natural magnitude;
  if (!natural_read(&magnitude, digits) || !fits(type, negative, &magnitude))
    return NULL;
  return intern(ctx, type, negative, &magnitude);
}

const Attr *attr_integer_bits(Context *ctx, const Type *type, Str digits) {
  Natural bits;
  if (!natural_read(&bits, digits) || natural_bit_length(&bits) > integer_width(type))
    return NULL;
  return intern(ctx, type, false, &bits);
}
