#include "core/ir/float_literal.h"

#include "core/ir/natural.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 Bits;

// Which patterns are not finite numbers.
typedef enum Specials {
  SPECIALS_IEEE,
  SPECIALS_NONE,
  SPECIALS_ALL_ONES,      // The greatest magnitude is NaN.
  SPECIALS_NEGATIVE_ZERO, // That pattern is NaN.
} Specials;

typedef struct Encoding {
  const char *keyword;
  int exponent_bits, fraction_bits, bias;
  Specials specials;
  bool stores_leading_one;
  bool exponent_only; // No sign, no zero and no subnormals.
} Encoding;

static const Encoding encodings[] = {
    {"f32", 8, 23, 127, SPECIALS_IEEE},
    {"f64", 11, 52, 1023, SPECIALS_IEEE},
    {"f16", 5, 10, 15, SPECIALS_IEEE},
    {"bf16", 8, 7, 127, SPECIALS_IEEE},
    {"tf32", 8, 10, 127, SPECIALS_IEEE},
    {"f80", 15, 63, 16383, SPECIALS_IEEE, .stores_leading_one = true},
    {"f128", 15, 112, 16383, SPECIALS_IEEE},
    {"f8E5M2", 5, 2, 15, SPECIALS_IEEE},
    {"f8E4M3", 4, 3, 7, SPECIALS_IEEE},
    {"f8E3M4", 3, 4, 3, SPECIALS_IEEE},
    {"f8E4M3FN", 4, 3, 7, SPECIALS_ALL_ONES},
    {"f8E5M2FNUZ", 5, 2, 16, SPECIALS_NEGATIVE_ZERO},
    {"f8E4M3FNUZ", 4, 3, 8, SPECIALS_NEGATIVE_ZERO},
    {"f8E4M3B11FNUZ", 4, 3, 11, SPECIALS_NEGATIVE_ZERO},
    {"f8E8M0FNU", 8, 0, 127, SPECIALS_ALL_ONES, .exponent_only = true},
    {"f6E2M3FN", 2, 3, 1, SPECIALS_NONE},
    {"f6E3M2FN", 3, 2, 3, SPECIALS_NONE},
    {"f4E2M1FN", 2, 1, 1, SPECIALS_NONE},
};

static const Encoding *encoding_named(Str keyword) {
  for (size_t i = 0; i < COUNT_OF(encodings); i++)
    if (str_is(keyword, encodings[i].keyword))
      return &encodings[i];
  return NULL;
}

uint32_t float_width(Str keyword) {
  const Encoding *encoding = encoding_named(keyword);
  return encoding ? (uint32_t)(!encoding->exponent_only + encoding->exponent_bits +
                               encoding->stores_leading_one + encoding->fraction_bits)
                  : 0;
}

static Bits bit(int position) {
  return (Bits)1 << position;
}

static Bits sign_bit(const Encoding *encoding) {
  return bit(encoding->exponent_bits + encoding->fraction_bits);
}

static Bits infinity_bits(const Encoding *encoding) {
  return sign_bit(encoding) - bit(encoding->fraction_bits);
}

// To nearest even, for a number that is not negative.
static Bits round_to_integer(double number) {
  Bits whole = (Bits)number;
  double fraction = number - (double)whole;
  return whole + (fraction > 0.5 || (fraction == 0.5 && whole % 2));
}

// The pattern, with an implicit leading one, of a positive number rounded to nearest even. It is
// past the greatest finite pattern if the number is too large.
static Bits round_magnitude(const Encoding *encoding, double magnitude) {
  int least = (encoding->exponent_only ? 0 : 1) - encoding->bias;
  int exponent = 0;
  frexp(magnitude, &exponent);
  exponent = exponent > least ? exponent - 1 : least;
  Bits significand = round_to_integer(ldexp(magnitude, encoding->fraction_bits - exponent));
  Bits sum = ((Bits)(exponent + encoding->bias) << encoding->fraction_bits) + significand;
  return sum ? sum - bit(encoding->fraction_bits) : 0;
}

static Bits encode_implicit(const Encoding *encoding, double value) {
  Bits limit = sign_bit(encoding), sign = signbit(value) && !encoding->exponent_only ? limit : 0;
  Bits magnitude = !isfinite(value) ? limit
                   : value == 0     ? 0
                                    : round_magnitude(encoding, fabs(value));
  switch (encoding->specials) {
  case SPECIALS_IEEE:
    if (isnan(value))
      return sign | infinity_bits(encoding) | bit(encoding->fraction_bits - 1);
    return sign | (magnitude < infinity_bits(encoding) ? magnitude : infinity_bits(encoding));
  case SPECIALS_NEGATIVE_ZERO:
    return magnitude >= limit ? limit : magnitude ? sign | magnitude : 0;
  default:
    return sign | (magnitude < limit ? magnitude : limit - 1);
  }
}

static Bits encode(const Encoding *encoding, double value) {
  Bits bits = encode_implicit(encoding, value), one = bit(encoding->fraction_bits);
  if (!encoding->stores_leading_one)
    return bits;
  return (bits & ~(one - 1)) << 1 | (bits & infinity_bits(encoding) ? one : 0) | (bits & (one - 1));
}

// Rounds when the type is wider than a double.
static double decode(const Encoding *encoding, Bits bits) {
  Bits one = bit(encoding->fraction_bits), limit = sign_bit(encoding);
  if (encoding->stores_leading_one)
    bits = (bits >> 1 & ~(one - 1)) | (bits & (one - 1));
  Bits magnitude = bits & (limit - 1), fraction = bits & (one - 1);
  int field = (int)(magnitude >> encoding->fraction_bits);
  double value = 0;
  if (encoding->specials == SPECIALS_IEEE && magnitude >= infinity_bits(encoding))
    value = fraction ? NAN : INFINITY;
  else if ((encoding->specials == SPECIALS_ALL_ONES && magnitude == limit - 1) ||
           (encoding->specials == SPECIALS_NEGATIVE_ZERO && bits == limit))
    value = NAN;
  else if (field || encoding->exponent_only)
    value = ldexp((double)(one | fraction), field - encoding->bias - encoding->fraction_bits);
  else
    value = ldexp((double)fraction, 1 - encoding->bias - encoding->fraction_bits);
  return bits & limit ? -value : value;
}

enum { SHORT_DIGITS = 6, MOST_DIGITS = 40, LITERAL_BYTES = 64, MOST_PADDING = 3 };

// digits * 10^exponent, with no zero at the end of the digits.
typedef struct Decimal {
  char digits[MOST_DIGITS];
  int count, exponent;
  bool exact;
} Decimal;

// Multiplies by base^power, where `base` is 2 or 5.
static void scale_by_power(Natural *number, uint32_t base, int power) {
  while (power > 0) {
    uint32_t factor = 1;
    for (; power > 0 && factor <= UINT32_MAX / base; power--)
      factor *= base;
    natural_scale(number, factor, 0);
  }
}

// mlir-opt does not round correctly: it first cuts off the digits that an estimate from the bit
// length calls spare, and rounds half up only if more than `precision` are left.
static Decimal to_decimal(double magnitude, int precision) {
  if (magnitude == 0)
    return (Decimal){"0", 1, 0, true};
  int power = 0;
  uint64_t significand = (uint64_t)ldexp(frexp(magnitude, &power), 53);
  int zeros = __builtin_ctzll(significand);
  power += zeros - 53;
  Natural number;
  natural_set(&number, significand >> zeros);
  scale_by_power(&number, power < 0 ? 5 : 2, abs(power));
  int spare_bits = (int)natural_bit_length(&number) - (precision * 196 + 58) / 59;
  char buffer[NATURAL_DIGITS];
  Str all = natural_take_digits(&number, buffer + sizeof buffer);
  int length = (int)all.length, kept = length - (spare_bits > 0 ? spare_bits * 59 / 196 : 0);

  Decimal decimal = {.count = kept < precision ? kept : precision, .exact = true};
  memcpy(decimal.digits, all.data, (size_t)decimal.count);
  for (int i = decimal.count; i < length; i++)
    decimal.exact &= all.data[i] == '0';
  bool round_up = kept > precision && all.data[precision] >= '5';
  while (decimal.count && decimal.digits[decimal.count - 1] == (round_up ? '9' : '0'))
    decimal.count--;
  decimal.exponent = (power < 0 ? power : 0) + length - decimal.count;
  if (decimal.count == 0)
    decimal.digits[decimal.count++] = '1';
  else if (round_up)
    decimal.digits[decimal.count - 1]++;
  return decimal;
}

// These append to a literal, and return its new end.

static char *put_digits(char *at, const Decimal *decimal, int from, int to) {
  for (int i = from; i < to; i++)
    *at++ = (char)(i >= 0 && i < decimal->count ? decimal->digits[i] : '0');
  return at;
}

static char *put_scientific(char *at, const Decimal *decimal, bool short_form) {
  int exponent = decimal->exponent + decimal->count - 1, size = abs(exponent);
  int least = short_form ? SHORT_DIGITS + 1 : 2;
  *at++ = decimal->digits[0];
  *at++ = '.';
  at = put_digits(at, decimal, 1, decimal->count > least ? decimal->count : least);
  *at++ = short_form ? 'e' : 'E';
  *at++ = exponent < 0 ? '-' : '+';
  if (size >= 100)
    *at++ = (char)('0' + size / 100);
  if (size >= 10 || short_form)
    *at++ = (char)('0' + size / 10 % 10);
  *at++ = (char)('0' + size % 10);
  return at;
}

// NULL for a value that would look like an integer.
static char *put_decimal(char *literal, const Encoding *encoding, Bits bits, double value) {
  char *at = literal;
  if (signbit(value))
    *at++ = '-';
  Decimal decimal = to_decimal(fabs(value), SHORT_DIGITS);
  char *end = put_scientific(at, &decimal, true);
  *end = '\0';
  if (decimal.exact ||
      (encoding->fraction_bits <= 52 && encode(encoding, strtod(literal, NULL)) == bits))
    return end;

  int precision = 2 + (encoding->fraction_bits + 1) * 59 / 196;
  decimal = to_decimal(fabs(value), precision);
  int whole = decimal.count + decimal.exponent;
  if (decimal.exponent > MOST_PADDING || whole > precision || 1 - whole > MOST_PADDING)
    return put_scientific(at, &decimal, false);
  if (decimal.exponent >= 0)
    return NULL;
  at = put_digits(at, &decimal, whole > 0 ? 0 : whole - 1, whole);
  *at++ = '.';
  return put_digits(at, &decimal, whole, decimal.count);
}

static char *put_pattern(char *at, Bits bits) {
  *at++ = '0';
  *at++ = 'x';
  int shift = 124;
  while (shift && !(bits >> shift))
    shift -= 4;
  for (; shift >= 0; shift -= 4)
    *at++ = "0123456789ABCDEF"[(unsigned)(bits >> shift) & 15];
  return at;
}

// Decimal literals are read through a double, so a value that no double holds stays a pattern.
static const Attr *intern_bits(Context *ctx, const Type *type, const Encoding *encoding,
                               Bits bits) {
  char literal[LITERAL_BYTES], *end = NULL;
  double value = decode(encoding, bits);
  if (isfinite(value) && encode(encoding, value) == bits)
    end = put_decimal(literal, encoding, bits, value);
  if (!end)
    end = put_pattern(literal, bits);
  Str text = {literal, (size_t)(end - literal)};
  return attr_intern(ctx, &(Attr){.kind = ATTR_FLOAT, .type = type, .text = text});
}

static bool read_pattern(Str literal, uint32_t width, Bits *bits) {
  Natural number;
  if (!natural_read(&number, literal) || natural_bit_length(&number) > width)
    return false;
  *bits = (Bits)natural_word(&number, 1) << 64 | natural_word(&number, 0);
  return true;
}

const Attr *attr_float(Context *ctx, const Type *type, double value) {
  const Encoding *encoding = encoding_named(type->text);
  return intern_bits(ctx, type, encoding, encode(encoding, value));
}

const Attr *attr_float_literal(Context *ctx, const Type *type, Str literal) {
  if (!str_starts_with(literal, "0x"))
    return attr_float(ctx, type, strtod(str_copy(&ctx->scratch, literal).data, NULL));
  const Encoding *encoding = encoding_named(type->text);
  Bits bits = 0;
  return read_pattern(literal, type->width, &bits) ? intern_bits(ctx, type, encoding, bits) : NULL;
}

uint64_t float_attr_bits(const Attr *attr) {
  if (str_starts_with(attr->text, "0x"))
    return strtoull(attr->text.data, NULL, 16);
  return float_bits(attr->type, strtod(attr->text.data, NULL));
}

uint64_t float_bits(const Type *type, double value) {
  return (uint64_t)encode(encoding_named(type->text), value);
}

double float_value(const Type *type, uint64_t bits) {
  return decode(encoding_named(type->text), bits & (bit((int)type->width) - 1));
}
