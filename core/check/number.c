#include "core/check/number.h"

#include "core/ir/float_literal.h"

#define PRIME (((uint64_t)1 << 61) - 1)

__extension__ typedef unsigned __int128 Product;

uint64_t term_of_hash(uint64_t hash) {
  return hash % (PRIME - 1) + 1;
}

uint64_t number_hash(Number number) {
  if (!number.defined)
    return term_of_hash(mix(1, number.term != 0));
  return number.term ? number.term : term_of_hash(mix(2, (uint64_t)number.value));
}

bool type_is_computed(const Type *scalar) {
  return scalar->kind == TYPE_INDEX ||
         ((scalar->kind == TYPE_INTEGER || scalar->kind == TYPE_FLOAT) && scalar->width <= 64);
}

Number wrapped(const Type *scalar, Number number) {
  if ((scalar->kind == TYPE_INTEGER || scalar->kind == TYPE_FLOAT) && scalar->width < 64) {
    uint32_t spare = 64 - scalar->width;
    uint64_t bits = scalar->width ? (uint64_t)number.value << spare : 0;
    number.value = scalar->width <= 1 ? bits != 0 : (int64_t)bits >> spare;
  }
  return number;
}

Number opaque_number(uint64_t hash) {
  return (Number){.defined = true, .term = term_of_hash(hash)};
}

Number number_of_attr(const Attr *scalar) {
  bool is_float = scalar->kind == ATTR_FLOAT;
  if ((!is_float && scalar->kind != ATTR_INTEGER) || !type_is_computed(scalar->type))
    return opaque_number(mix(3, scalar->id));
  return wrapped(scalar->type,
                 (Number){is_float ? (int64_t)float_attr_bits(scalar) : scalar->value, true});
}

int64_t small_value(const Type *scalar, uint64_t hash, uint64_t limit) {
  hash >>= 8;
  int64_t value = (int64_t)(hash % (scalar->width == 1 ? 2 : limit));
  if (scalar->kind == TYPE_FLOAT && type_is_computed(scalar))
    value = (int64_t)float_bits(scalar, ((double)(hash % 256) - 95.5) / 128);
  return wrapped(scalar, (Number){value}).value;
}

Number with_stand_in(const Type *scalar, Number opaque) {
  opaque.value = small_value(scalar, opaque.term, 3);
  return opaque;
}

uint64_t field_add(uint64_t a, uint64_t b) {
  return a + b >= PRIME ? a + b - PRIME : a + b;
}

uint64_t field_multiply(uint64_t a, uint64_t b) {
  Product product = (Product)a * b;
  return field_add((uint64_t)product & PRIME, (uint64_t)(product >> 61));
}

uint64_t field_power(uint64_t base, int64_t exponent) {
  uint64_t power = 1;
  for (uint64_t left = (uint64_t)exponent + (exponent < 0 ? PRIME - 1 : 0); left; left >>= 1) {
    if (left & 1)
      power = field_multiply(power, base);
    base = field_multiply(base, base);
  }
  return power;
}

// The sum of the first 2n powers is that of the first n, times 1 + ratio^n.
uint64_t field_series(uint64_t ratio, int64_t count) {
  uint64_t sum = 0, block = 1;
  for (; count; count >>= 1) {
    if (count & 1)
      sum = field_add(field_multiply(sum, ratio), block);
    block = field_multiply(block, field_add(ratio, 1));
    ratio = field_multiply(ratio, ratio);
  }
  return sum;
}
