// An address lies in a nested box if its distance from the start, written in the mixed radix of the
// box's steps, has each digit in range and no remainder. box_intersect takes one digit at a time,
// and cuts the other box until that digit and the remainder are linear on each part.
#include "core/check/machine.h"
#include "core/support/number.h"

static void shift(Box *box, const Axis *axis, int64_t count) {
  for (int f = 0; f < FUNCTION_COUNT; f++)
    box->start[f] += count * axis->step[f];
}

static bool continues(const Axis *outer, const Axis *inner) {
  for (int f = 0; f < FUNCTION_COUNT; f++)
    if (outer->step[f] != size_multiply(inner->step[f], inner->size))
      return false;
  return size_multiply(outer->size, inner->size) != DYNAMIC;
}

void box_normalize(Box *box) {
  int32_t rank = 0;
  for (int32_t i = 0; i < box->rank; i++) {
    Axis axis = box->axes[i];
    if (axis.size == 1)
      continue;
    if (axis.step[ADDRESS] < 0) {
      shift(box, &axis, axis.size - 1);
      for (int f = 0; f < FUNCTION_COUNT; f++)
        axis.step[f] = -axis.step[f];
    }
    int32_t at = rank++;
    for (; at && box->axes[at - 1].step[ADDRESS] < axis.step[ADDRESS]; at--)
      box->axes[at] = box->axes[at - 1];
    box->axes[at] = axis;
  }
  box->rank = 0;
  for (int32_t i = 0; i < rank; i++) {
    Axis axis = box->axes[i];
    if (box->rank && continues(&box->axes[box->rank - 1], &axis))
      axis.size *= box->axes[--box->rank].size;
    box->axes[box->rank++] = axis;
  }
}

// How far a function rises along the axes from `first` on.
static int64_t reach(const Box *box, int function, int32_t first) {
  int64_t sum = 0;
  for (int32_t i = first; i < box->rank; i++)
    sum += (box->axes[i].size - 1) * box->axes[i].step[function];
  return sum;
}

int64_t box_last_address(const Box *box) {
  return box->start[ADDRESS] + reach(box, ADDRESS, 0);
}

bool box_is_nested(const Box *box, int64_t width) {
  for (int32_t i = 0; i < box->rank; i++)
    if (box->axes[i].step[ADDRESS] < reach(box, ADDRESS, i + 1) + width)
      return false;
  return true;
}

Box box_cut(Box *box, int32_t axis, int64_t count) {
  Box rest = *box;
  shift(&rest, &box->axes[axis], count);
  rest.axes[axis].size -= count;
  box->axes[axis].size = count;
  return rest;
}

bool box_find(const Box *nested, int64_t address, int64_t *index) {
  int64_t rest = address - nested->start[ADDRESS];
  *index = nested->start[INDEX];
  for (int32_t i = 0; i < nested->rank && rest > 0; i++) {
    const Axis *axis = &nested->axes[i];
    int64_t digit = rest / axis->step[ADDRESS];
    if (digit >= axis->size)
      return false;
    *index += digit * axis->step[INDEX];
    rest -= digit * axis->step[ADDRESS];
  }
  return rest == 0;
}

// The steps of REST modulo some number: their sum over the box, and the axis with the longest.
typedef struct Slope {
  int32_t axis;
  int64_t step, others;
} Slope;

static Slope slope_of(const Box *box, int64_t modulus) {
  Slope slope = {0};
  for (int32_t i = 0; i < box->rank; i++) {
    int64_t step = box->axes[i].size > 1 ? box->axes[i].step[REST] % modulus : 0;
    slope.others += step * (box->axes[i].size - 1);
    if (step > slope.step)
      slope = (Slope){i, step, slope.others};
  }
  if (slope.step)
    slope.others -= slope.step * (box->axes[slope.axis].size - 1);
  return slope;
}

// Cuts off the leading positions at which a function that starts at `start` stays below `limit`, or
// just one if there are none.
static void cut_below(Machine *m, Box *box, Slope slope, int64_t start, int64_t limit) {
  int64_t room = limit - start - slope.others;
  Box rest = box_cut(box, slope.axis, room > 0 && slope.step ? (room - 1) / slope.step + 1 : 1);
  VEC_PUSH(m->arena, &m->boxes.pending, rest);
}

// Cuts the box down until REST is in [0, limit) at all its points, or at none. Tells which.
static bool clip(Machine *m, Box *box, int64_t limit) {
  for (;;) {
    int64_t first = box->start[REST], last = first + reach(box, REST, 0);
    if (last < 0 || first >= limit)
      return false;
    if (first >= 0 && last < limit)
      return true;
    cut_below(m, box, slope_of(box, INT64_MAX), first, first < 0 ? 0 : limit);
  }
}

// Makes two axes of one, of which the inner has `period` positions.
static void fold_axis(Machine *m, Box *box, int32_t index, int64_t period) {
  Axis *axis = &box->axes[index];
  if (axis->size % period) {
    Box rest = box_cut(box, index, axis->size - axis->size % period);
    VEC_PUSH(m->arena, &m->boxes.pending, rest);
  }
  Axis *outer = &box->axes[box->rank++];
  outer->size = axis->size / period;
  for (int f = 0; f < FUNCTION_COUNT; f++)
    outer->step[f] = axis->step[f] * period;
  axis->size = period;
}

// Cuts the box down until no sum of remainders carries, and then moves the digit from REST to
// INDEX.
static void take_digit(Machine *m, Box *box, const Axis *digit) {
  int64_t radix = digit->step[ADDRESS], first = box->start[REST] % radix;
  for (;;) {
    Slope slope = slope_of(box, radix);
    int64_t size = slope.step ? box->axes[slope.axis].size : 1;
    if (first + slope.others + slope.step * (size - 1) < radix)
      break;
    int64_t period =
        radix / (int64_t)greatest_common_divisor((uint64_t)radix, (uint64_t)slope.step);
    if (size >= 2 * period && box->rank < MAX_AXES)
      fold_axis(m, box, slope.axis, period);
    else
      cut_below(m, box, slope, first, radix);
  }
  box->start[INDEX] += box->start[REST] / radix * digit->step[INDEX];
  box->start[REST] = first;
  for (Axis *axis = box->axes; axis < box->axes + box->rank; axis++) {
    axis->step[INDEX] += axis->size > 1 ? axis->step[REST] / radix * digit->step[INDEX] : 0;
    axis->step[REST] %= radix;
  }
}

static bool descend(Machine *m, Box *part, const Box *nested) {
  for (; clip(m, part, reach(nested, ADDRESS, part->level) + 1); part->level++) {
    if (part->level == nested->rank)
      return true;
    take_digit(m, part, &nested->axes[part->level]);
  }
  return false;
}

static void finish(Box *part, bool is_inside) {
  part->start[REST] = 0;
  part->start[INDEX] *= is_inside;
  for (Axis *axis = part->axes; axis < part->axes + part->rank; axis++) {
    axis->step[REST] = 0;
    axis->step[INDEX] *= is_inside;
  }
  box_normalize(part);
}

void box_intersect(Machine *m, const Box *box, const Box *nested, BoxVec *inside, BoxVec *outside) {
  Box part = *box;
  part.level = 0;
  part.start[REST] = box->start[ADDRESS] - nested->start[ADDRESS];
  part.start[INDEX] = nested->start[INDEX];
  for (Axis *axis = part.axes; axis < part.axes + part.rank; axis++) {
    axis->step[REST] = axis->step[ADDRESS];
    axis->step[INDEX] = 0;
  }
  for (;; part = VEC_POP(&m->boxes.pending)) {
    spend(m, 2);
    bool is_inside = descend(m, &part, nested);
    finish(&part, is_inside);
    BoxVec *side = is_inside ? inside : outside;
    VEC_PUSH(m->arena, side, part);
    if (!m->boxes.pending.count)
      return;
  }
}
