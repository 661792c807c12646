// The fingerprint of a view is a polynomial in the hashes of its elements, over a prime field:
//
//   the sum, over all positions (i, j, ...), of  hash(element) * W^(a*i + b*j + ...)
//
// Element n of an opaque source has the hash  term * G^n.  On a piece, n is linear in the position,
// so the sum is a product of geometric series, and costs nothing for each element. It is the same
// however the contents have been cut into pieces, and whether they came by a copy, by a transposed
// view or one element at a time.
#include "core/check/machine.h"

#define W 0x0A4093822299F31DU
#define G 0x082EFA98EC4E6C89U

uint64_t opaque_element_term(uint64_t seed, int64_t index) {
  return field_multiply(seed, field_power(G, index));
}

uint64_t sizes_hash(int32_t rank, const int64_t *sizes) {
  uint64_t hash = 4;
  for (int32_t dim = 0; dim < rank; dim++)
    hash = sizes[dim] == 1 ? hash : mix(hash, (uint64_t)sizes[dim]);
  return hash;
}

typedef struct Sum {
  Machine *m;
  const Storage *storage;
  const Piece *piece;
  uint64_t ratios[MAX_AXES]; // Of the weights along the axes of the piece.
  bool has_defined, has_undefined, has_doubtful, varies;
  uint32_t origin;
} Sum;

static uint64_t note_element(Sum *sum, Datum datum) {
  Machine *m = sum->m;
  Number number = datum.view ? doubted(datum.number) : datum.number;
  sum->has_defined |= number.defined;
  sum->has_undefined |= is_undefined(number);
  sum->has_doubtful |= !number.defined && number.term;
  sum->varies |= number.varies;
  if (m->rules->trace) {
    const Layer *layer = sum->piece->layer;
    number = trace_read(m, number, sum->storage, layer ? layer->op : NULL);
    sum->origin = trace_choose(m, sum->origin, number.origin);
  }
  return number_hash(number);
}

// By Horner's rule, over the axes from `first` on.
static uint64_t sum_of_array(Sum *sum, int32_t first, int64_t index) {
  const Box *box = &sum->piece->box;
  if (first == box->rank)
    return note_element(sum, sum->piece->source->items[index]);
  const Axis *axis = &box->axes[first];
  if (!axis->step[INDEX])
    return field_multiply(field_series(sum->ratios[first], axis->size),
                          sum_of_array(sum, first + 1, index));
  spend(sum->m, (uint64_t)axis->size / 4 + 1);
  uint64_t total = 0;
  for (int64_t i = axis->size; i-- > 0;)
    total = field_add(field_multiply(total, sum->ratios[first]),
                      sum_of_array(sum, first + 1, index + i * axis->step[INDEX]));
  return total;
}

static uint64_t sum_of_piece(Sum *sum, const Piece *piece) {
  const Box *box = &piece->box;
  const Source *source = piece->source;
  spend(sum->m, 8);
  sum->piece = piece;
  for (int32_t i = 0; i < box->rank; i++)
    sum->ratios[i] = field_power(W, box->axes[i].step[TARGET]);
  uint64_t total = field_power(W, box->start[TARGET]);
  if (source->kind == SOURCE_ARRAY)
    return field_multiply(total, sum_of_array(sum, 0, box->start[INDEX]));
  bool is_opaque = source->kind == SOURCE_OPAQUE;
  total = field_multiply(total, note_element(sum, source->datum));
  for (int32_t i = 0; i < box->rank; i++) {
    uint64_t ratio = opaque_element_term(sum->ratios[i], is_opaque ? box->axes[i].step[INDEX] : 0);
    total = field_multiply(total, field_series(ratio, box->axes[i].size));
  }
  return opaque_element_term(total, is_opaque ? box->start[INDEX] : 0);
}

// Whether the sum is what it would be if all elements were the first of this piece.
static bool is_all_like(Machine *m, const Box *whole, const Piece *piece, uint64_t total) {
  for (int32_t i = 0; i < piece->box.rank && piece->source->kind == SOURCE_OPAQUE; i++)
    if (piece->box.axes[i].step[INDEX])
      return false;
  Source first = {SOURCE_UNIFORM, source_element(piece->source, piece->box.start[INDEX])};
  return sum_of_piece(&(Sum){m}, &(Piece){*whole, &first, piece->layer}) == total;
}

Number view_fingerprint(Machine *m, const View *view, bool *is_uniform) {
  if (is_uniform)
    *is_uniform = false;
  if (!view_count(view))
    return known(0).number;
  int64_t weights[MAX_RANK] = {0};
  for (int32_t dim = 0, counted = 0; dim < view->rank; dim++)
    weights[dim] = view->sizes[dim] == 1 ? 0 : (int64_t)(mix(5, (uint64_t)counted++) >> 43);
  Box whole = view_box(m, view, 0, weights);
  const PieceVec *pieces = view_read(m, view, whole);
  Sum sum = {m, view->storage};
  uint64_t total = 0;
  for (uint32_t i = 0; i < pieces->count; i++)
    total = field_add(total, sum_of_piece(&sum, &pieces->items[i]));

  Number number = opaque_number(total);
  if (sum.has_doubtful || sum.has_undefined) {
    number = sum.has_doubtful || sum.has_defined ? doubted(number) : (Number){0};
  } else if (is_all_like(m, &whole, pieces->items, total)) {
    number = source_element(pieces->items->source, pieces->items->box.start[INDEX]).number;
    if (is_uniform)
      *is_uniform = true;
  }
  number.varies = sum.varies;
  number.origin = sum.origin;
  return number;
}
