// The interpreter's scalars, and the arithmetic of their fingerprints.
#ifndef BUFD_CORE_CHECK_NUMBER_H
#define BUFD_CORE_CHECK_NUMBER_H

#include "core/ir/attr.h"

// A number is exact, or opaque: the result of something that was not computed. An opaque one has a
// term, which is a hash of how it was made, and its value is a stand-in that follows from the term.
// One that has a term and is not `defined` is doubtful: it may or may not be undefined.
typedef struct Number {
  int64_t value; // Sign-extended, except that an i1 is 0 or 1. A float is its bits.
  bool defined;
  bool varies;     // It stands for all the iterations of a summarized loop at once.
  uint32_t origin; // See trace.c.
  uint64_t term;   // 0 if it is exact.
} Number;

static inline bool is_undefined(Number number) {
  return !number.defined && !number.term;
}

// The number itself, but doubtful.
static inline Number doubted(Number number) {
  number.defined = false;
  number.term = 1;
  return number;
}

// For a number that may or may not matter: doubtful where it would be undefined.
static inline Number softened(Number number) {
  return number.defined ? number : doubted(number);
}

static inline uint64_t mix(uint64_t hash, uint64_t word) {
  return hash_mix(hash_mix(hash_mix(hash, 0x243F6A8885A308D3U), word), 0);
}

uint64_t term_of_hash(uint64_t hash); // An element of the field that is not 0.
uint64_t number_hash(Number number);  // Likewise. That of an opaque number is its term.

// Whether values of the type can be exact: integers and floats of up to 64 bits.
bool type_is_computed(const Type *scalar);

Number wrapped(const Type *scalar, Number number); // To the width of the type.
Number number_of_attr(const Attr *scalar);
Number opaque_number(uint64_t hash);

// A small value of the type. Integers are below `limit`, so that they serve as indices.
int64_t small_value(const Type *scalar, uint64_t hash, uint64_t limit);
Number with_stand_in(const Type *scalar, Number opaque);

// The field of the integers modulo 2^61 - 1.
uint64_t field_add(uint64_t a, uint64_t b);
uint64_t field_multiply(uint64_t a, uint64_t b);
uint64_t field_power(uint64_t base, int64_t exponent);
uint64_t field_series(uint64_t ratio, int64_t count); // 1 + ratio + ... + ratio^(count - 1)

#endif
