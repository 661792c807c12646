// Boxes of points, with linear functions on them. A strided view is a box whose function gives the
// address of each element, so finding what a view holds comes down to intersecting boxes. That
// takes time in the number of pieces that come out, whatever the number of elements.
#ifndef BUFD_CORE_CHECK_BOX_H
#define BUFD_CORE_CHECK_BOX_H

#include "core/check/interpret.h"

enum { MAX_AXES = MAX_RANK + 2 };

// The functions.
enum {
  ADDRESS, // The first cell of the element.
  TARGET,  // For the caller: where the element is copied to, or its weight in a fingerprint.
  INDEX,   // Its position in the source of its contents.
  REST,    // For box_intersect.
  FUNCTION_COUNT,
};

typedef struct Axis {
  int64_t size, step[FUNCTION_COUNT];
} Axis;

// No axis is empty.
typedef struct Box {
  int32_t rank, level; // The second is for box_intersect.
  int64_t start[FUNCTION_COUNT];
  Axis axes[MAX_AXES];
} Box;

typedef VEC(Box) BoxVec;

// Keeps the points and their values, but leaves the fewest axes, in falling order of their steps
// of ADDRESS, none of which is negative. The functions below need that.
void box_normalize(Box *box);

int64_t box_last_address(const Box *box);

// Whether each axis steps over all the cells of those after it, for elements of `width` cells.
bool box_is_nested(const Box *box, int64_t width);

// Leaves the first `count` positions along an axis in the box, and returns the others.
Box box_cut(Box *box, int32_t axis, int64_t count);

// Cuts `box` into parts, and adds each to `inside` or `outside` by whether its addresses are those
// of `nested`. A part inside gets the INDEX that `nested` has there.
void box_intersect(Machine *m, const Box *box, const Box *nested, BoxVec *inside, BoxVec *outside);

// The same for one address: false if it is outside.
bool box_find(const Box *nested, int64_t address, int64_t *index);

#endif
