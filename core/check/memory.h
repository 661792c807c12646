// The interpreter's memory. Tensors, vectors and memrefs are all views of storage, and that of a
// tensor or vector is never written once it has been made.
//
// Storage holds cells over layers. A cell is one element that was stored by itself. A layer is a
// whole strided box that was written at once, and says only where its elements come from. So a
// copy, a fill or a transpose of a large array computes nothing. Before a box is accessed, the
// cells of its storage become layers too.
#ifndef BUFD_CORE_CHECK_MEMORY_H
#define BUFD_CORE_CHECK_MEMORY_H

#include "core/check/box.h"

// No size, stride, offset or allocation is larger, so sums of their products cannot overflow.
#define MAX_EXTENT ((int64_t)1 << 38)

typedef struct View View;
typedef struct Frame Frame;

// A value. A pointer is its address. A function, a token or another handle is a position in
// Machine.handles. A buffer that is undefined has no view.
typedef struct Datum {
  Number number;
  const View *view;
} Datum;

// Storage of bytes has one cell for each byte, and all those of a wider element hold the whole of
// it.
typedef struct Cell {
  Datum datum;
  const Op *writer;
  uint32_t read_at, written_at; // Positions in Machine.epochs.
  uint16_t part, width; // The width is 0 if the cell is absent, and the layers show through.
} Cell;

typedef struct Page {
  int64_t first, count;
  Cell cells[];
} Page;

// A sequence of elements that never changes.
typedef struct Source {
  enum { SOURCE_UNIFORM, SOURCE_ARRAY, SOURCE_OPAQUE } kind;
  Datum datum; // Each element of a uniform one. The terms of an opaque one follow from this term.
  const Type *element; // Of an opaque one.
  const Datum *items;
  int64_t count; // Of the items.
} Source;

// Lists of layers start with the newest. They never change, so tensors can share them.
typedef struct Layer {
  const struct Layer *older;
  int64_t first, end; // Its cells lie in this range.
  int64_t width;      // Of an element, in cells.
  const Box *box;     // It is nested.
  const Source *source;
  const Op *op;
  uint32_t accessed_at, added_at; // Positions in Machine.epochs.

  // A search can pass over a run of layers that starts with this one. Runs have 1, 3, 7, ...
  // layers, as in Myers's random-access stack.
  const struct Layer *after_run;
  int64_t run_length, run_first, run_end;
} Layer;

// A part of a box, with what it holds.
typedef struct Piece {
  Box box;
  const Source *source;
  const Layer *layer; // NULL if it was never written.
} Piece;

typedef VEC(Piece) PieceVec;

typedef enum Home {
  HOME_VALUE,
  HOME_HEAP,
  HOME_STACK,
  HOME_GLOBAL,
  HOME_BORROWED, // The buffer of a tensor, which the program neither allocates nor frees.
} Home;

typedef struct Storage {
  Home home;
  bool constant, freed, held; // The caller, unknown code or a global holds it, so it is no leak.
  const Op *allocated_by, *freed_by;
  int64_t address, cell_bytes, count;
  uint64_t heap_bytes; // More than its cells, if a realloc has shrunk it.

  VEC(Page *) pages;
  PtrMap pages_by_number; // Unless there is room for only one.
  const Layer *layers;
  const Layer *reads; // The boxes that were read where a race was possible. They have no source.
} Storage;

struct View {
  Storage *storage;
  // Where the aligned pointer is, and the width of an element, in cells. Only a view of bytes has
  // other values than 0 and 1.
  int64_t base, scale;
  int32_t rank;
  int64_t offset, sizes[MAX_RANK], strides[MAX_RANK];
  const Frame *lent_to; // Must not be written while this call runs.
};

// memory.c

int64_t element_bytes(const Type *element);
View *view_new(Machine *m, Home home, const Type *type, int32_t rank, const int64_t *sizes);
View *view_of_constant(Machine *m, Home home, const Attr *value);
View *view_of_address(Machine *m, int64_t address, const Type *element); // Of rank 0.
View *view_alias(Machine *m, const View *view);
View *view_clone(Machine *m, Home home, const Type *type, const View *view);
View *view_reshaped(Machine *m, const View *view, int32_t rank, const int64_t *sizes);
int64_t view_address(const View *view); // The aligned pointer.
void view_check_type(Machine *m, const View *view, const Type *type);
void view_check_live(Machine *m, const View *view);
void view_check_writable(Machine *m, const View *view);
void view_free(Machine *m, const View *view);
void release_stack(Machine *m, uint32_t kept); // Ends the frame's allocations but the first few.
void count_leaks(Machine *m);

// The op's result, whose dynamic sizes are the operands from `next` on.
const View *new_result(Machine *m, const Op *op, Home home, uint32_t next);

// The buffer that the op writes, or a copy if the operand is a tensor.
const View *destination(Machine *m, const Op *op, uint32_t operand);

int64_t point_count(int32_t rank, const int64_t *sizes); // INT64_MAX if there are more.
void point_at(int64_t position, int32_t rank, const int64_t *sizes, int64_t *at);
bool point_next(int32_t rank, const int64_t *sizes, int64_t *at);

static inline int64_t view_count(const View *view) {
  return point_count(view->rank, view->sizes);
}

// In row-major order. `at` is an array of indices.
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name.
#define FOR_EACH_POINT(at, rank, sizes)                                                            \
  for (int64_t at[MAX_RANK] = {0}, at##_more = point_count(rank, sizes); at##_more;                \
       at##_more = point_next(rank, sizes, at))
// NOLINTEND(bugprone-macro-parentheses)

// cells.c

int64_t element_address(Machine *m, const View *view, const int64_t *at); // In bytes.
Datum view_load(Machine *m, const View *view, const int64_t *at);
void view_store(Machine *m, const View *view, const int64_t *at, Datum datum);
void flush_cells(Machine *m, Storage *storage);

// layers.c

// The elements of a view that is not empty. TARGET starts at `start` and has these steps, which may
// be NULL for zeros.
Box view_box(Machine *m, const View *view, int64_t start, const int64_t *steps);

// Adds a box to a list. Of `layer`, the width, the source, the op and the time of access count.
void layers_add(Machine *m, const Layer **list, Layer layer, Box box);

// The first layer from this one on whose range overlaps the cells from `first` to just before
// `end`.
const Layer *layer_near(Machine *m, const Layer *layer, int64_t first, int64_t end);
bool layer_meets(Machine *m, const Layer *layer, const Box *box, int64_t width);

// Reads a box of the view. The pieces are valid until the next read.
const PieceVec *view_read(Machine *m, const View *view, Box box);

Datum source_element(const Source *source, int64_t index);
void view_write(Machine *m, const View *view, Source source); // In row-major order.
void view_fill(Machine *m, const View *view, Datum datum);
void view_copy(Machine *m, const View *from, const View *to);
bool views_coincide(const View *a, const View *b);
bool views_overlap(Machine *m, const View *a, const View *b);

// Gives the view elements that follow from `seed`, which is opaque or undefined.
void view_write_opaque(Machine *m, const View *view, const Type *element, Number seed);

// fingerprint.c

uint64_t opaque_element_term(uint64_t seed, int64_t index);

// Reads the view, and gives a number that depends only on its elements and their positions. If they
// are all the same it is that element, and `is_uniform`, which may be NULL, says so. It is doubtful
// if just some are undefined.
Number view_fingerprint(Machine *m, const View *view, bool *is_uniform);

// A hash of the sizes other than 1.
uint64_t sizes_hash(int32_t rank, const int64_t *sizes);

#endif
