// Unsigned integers of up to NATURAL_BITS bits, for reading and printing numbers exactly.
#ifndef BUFD_CORE_IR_NATURAL_H
#define BUFD_CORE_IR_NATURAL_H

#include "core/support/str.h"

#include <stdint.h>

enum { NATURAL_BITS = 16384, NATURAL_DIGITS = NATURAL_BITS / 3 };

typedef struct Natural {
  uint32_t count; // The last limb is not 0.
  uint32_t limbs[NATURAL_BITS / 32];
} Natural;

void natural_set(Natural *number, uint64_t value);

// number * factor + addend. False if that does not fit. `factor` is not 0.
bool natural_scale(Natural *number, uint32_t factor, uint32_t addend);

// From decimal digits, or "0x" and hexadecimal ones. False if it does not fit.
bool natural_read(Natural *number, Str literal);

uint32_t natural_bit_length(const Natural *number);

// Bits 64 * index and up.
uint64_t natural_word(const Natural *number, uint32_t index);

// 2^width - number, for a number whose bit length is `width`.
void natural_negate(Natural *number, uint32_t width);

// The decimal digits, which end at `end` and take at most NATURAL_DIGITS bytes. Leaves 0.
Str natural_take_digits(Natural *number, char *end);

#endif
