// Reads, writes and copies of whole views. A read goes down the layers, newest first, until each
// part of its box has been found in one.
#include "core/check/machine.h"

static const Source never_written = {SOURCE_UNIFORM};
static const Source reinterpreted = {SOURCE_UNIFORM, {{.term = 1}}};

Box view_box(Machine *m, const View *view, int64_t start, const int64_t *steps) {
  view_check_live(m, view);
  Box box = {view->rank, .start = {view->base + view->scale * view->offset, start}};
  for (int32_t dim = 0; dim < view->rank; dim++)
    box.axes[dim] =
        (Axis){view->sizes[dim], {view->scale * view->strides[dim], steps ? steps[dim] : 0}};
  box_normalize(&box);
  EXPECT(m, box.start[ADDRESS] >= 0 && box_last_address(&box) + view->scale <= view->storage->count,
         "goes out of bounds of the allocation");
  return box;
}

static void join_runs(Layer *layer) {
  const Layer *next = layer->older, *further = next ? next->after_run : NULL;
  layer->after_run = next;
  layer->run_length = 1;
  layer->run_first = layer->first;
  layer->run_end = layer->end;
  if (!further || next->run_length != further->run_length)
    return;
  for (; layer->after_run != further->after_run; layer->after_run = layer->after_run->after_run) {
    const Layer *run = layer->after_run;
    layer->run_length += run->run_length;
    layer->run_first = run->run_first < layer->run_first ? run->run_first : layer->run_first;
    layer->run_end = run->run_end > layer->run_end ? run->run_end : layer->run_end;
  }
}

// A box that is not nested becomes several layers.
void layers_add(Machine *m, const Layer **list, Layer layer, Box box) {
  box_normalize(&box);
  for (; box.rank && !box.axes[box.rank - 1].step[ADDRESS]; box.rank--)
    box.start[INDEX] += (box.axes[box.rank - 1].size - 1) * box.axes[box.rank - 1].step[INDEX];
  while (!box_is_nested(&box, layer.width)) {
    Box rest = box_cut(&box, 0, 1);
    layers_add(m, list, layer, box);
    box = rest;
    box_normalize(&box);
  }
  spend(m, 4);
  layer.older = *list;
  layer.first = box.start[ADDRESS];
  layer.end = box_last_address(&box) + layer.width;
  layer.box = arena_copy(m->arena, &box, sizeof box);
  layer.added_at = m->epochs.count - 1;
  join_runs(&layer);
  *list = arena_copy(m->arena, &layer, sizeof layer);
}

// Intersections

static bool has_aligned_steps(const Box *box, int64_t width) {
  for (int32_t i = 0; i < box->rank; i++)
    if (box->axes[i].step[ADDRESS] % width)
      return false;
  return true;
}

// Whether elements of the two either are the same cells or have none in common.
static bool is_aligned(const Layer *layer, const Box *box, int64_t width) {
  return layer->width == width && (box->start[ADDRESS] - layer->first) % width == 0 &&
         has_aligned_steps(box, width) && has_aligned_steps(layer->box, width);
}

// Leaves the elements that have a cell in the layer in `boxes.inside`, and the others in `outside`.
static void divide(Machine *m, const Layer *layer, const Box *box, int64_t width) {
  BoxVec *inside = &m->boxes.inside, *outside = &m->boxes.outside;
  inside->count = outside->count = 0;
  if (is_aligned(layer, box, width)) {
    box_intersect(m, box, layer->box, inside, outside);
    return;
  }
  Box cells = *layer->box;
  SUPPORT(m, cells.rank < MAX_AXES, "has too many dimensions to interpret");
  cells.axes[cells.rank++] = (Axis){layer->width, {1}};
  cells.start[INDEX] = 0;
  for (int32_t i = 0; i < cells.rank; i++)
    cells.axes[i].step[INDEX] = cells.axes[i].step[TARGET] = 0;
  box_normalize(&cells);
  VEC_PUSH(m->arena, outside, *box);
  for (int64_t part = 0; part < width; part++, cells.start[ADDRESS]--) {
    BoxVec left = *outside;
    *outside = m->boxes.spare;
    outside->count = 0;
    for (uint32_t i = 0; i < left.count; i++)
      box_intersect(m, &left.items[i], &cells, inside, outside);
    m->boxes.spare = left;
  }
}

const Layer *layer_near(Machine *m, const Layer *layer, int64_t first, int64_t end) {
  uint64_t passed = 0;
  for (; layer && (layer->end <= first || layer->first >= end); passed++)
    layer = layer->run_end <= first || layer->run_first >= end ? layer->after_run : layer->older;
  spend(m, passed / 16);
  return layer;
}

// A quick test that tells tiles apart which lie in different columns of the same rows.
static bool is_in_other_columns(const Layer *layer, const Box *box, int64_t width) {
  const Box *own = layer->box;
  if (own->rank < 2)
    return false;
  int64_t row = own->axes[0].step[ADDRESS];
  int64_t first = ((box->start[ADDRESS] - layer->first) % row + row) % row, end = first + width;
  for (int32_t i = 0; i < box->rank; i++)
    end += box->axes[i].step[ADDRESS] % row * (box->axes[i].size - 1);
  return end <= row && first >= layer->end - layer->first - (own->axes[0].size - 1) * row;
}

bool layer_meets(Machine *m, const Layer *layer, const Box *box, int64_t width) {
  if (layer->end <= box->start[ADDRESS] || layer->first >= box_last_address(box) + width)
    return false;
  spend(m, 1);
  if (is_in_other_columns(layer, box, width))
    return false;
  divide(m, layer, box, width);
  return m->boxes.inside.count > 0;
}

// Reading

static const Source *source_seen(const Layer *layer, const Box *box, int64_t width) {
  Number number = layer->source->datum.number;
  bool has_equal_bytes = layer->source->kind == SOURCE_UNIFORM && !layer->source->datum.view &&
                         !number.term && !number.value;
  return has_equal_bytes || is_aligned(layer, box, width) ? layer->source : &reinterpreted;
}

static void find_pieces(Machine *m, Piece sought, int64_t width) {
  int64_t first = sought.box.start[ADDRESS], end = box_last_address(&sought.box) + width;
  const Layer *layer = layer_near(m, sought.layer, first, end);
  while (layer && !layer_meets(m, layer, &sought.box, width))
    layer = layer_near(m, layer->older, first, end);
  if (!layer) {
    VEC_PUSH(m->arena, &m->boxes.pieces, (Piece){sought.box, &never_written});
    return;
  }
  const Source *source = is_allowed_race(m, layer->accessed_at)
                             ? &never_written
                             : source_seen(layer, &sought.box, width);
  for (uint32_t i = 0; i < m->boxes.inside.count; i++)
    VEC_PUSH(m->arena, &m->boxes.pieces, (Piece){m->boxes.inside.items[i], source, layer});
  for (uint32_t i = 0; i < m->boxes.outside.count; i++)
    VEC_PUSH(m->arena, &m->boxes.sought, (Piece){m->boxes.outside.items[i], NULL, layer->older});
}

const PieceVec *view_read(Machine *m, const View *view, Box box) {
  Storage *storage = view->storage;
  flush_cells(m, storage);
  if (may_race(m, storage, false))
    note_box_read(m, storage, &box, view->scale);
  m->boxes.pieces.count = 0;
  find_pieces(m, (Piece){box, NULL, storage->layers}, view->scale);
  while (m->boxes.sought.count)
    find_pieces(m, VEC_POP(&m->boxes.sought), view->scale);
  return &m->boxes.pieces;
}

Datum source_element(const Source *source, int64_t index) {
  if (source->kind != SOURCE_OPAQUE)
    return source->kind == SOURCE_ARRAY ? source->items[index] : source->datum;
  Number number = source->datum.number;
  number.term = opaque_element_term(number.term, index);
  return (Datum){with_stand_in(source->element, number)};
}

// Writing

static void begin_write(Machine *m, const View *view) {
  Box box = view_box(m, view, 0, NULL);
  Storage *storage = view->storage;
  view_check_writable(m, view);
  flush_cells(m, storage);
  if (may_race(m, storage, true))
    check_box_race(m, storage, &box, view->scale, true);
  else if (box_is_nested(&box, view->scale) && view_count(view) * view->scale == storage->count)
    storage->layers = NULL;
}

// Moves one function of the box into the place of another, and leaves zeros.
static void move_function(Box *box, int from, int to) {
  box->start[to] = box->start[from];
  box->start[from] = 0;
  for (Axis *axis = box->axes; axis < box->axes + box->rank; axis++) {
    axis->step[to] = axis->step[from];
    axis->step[from] = 0;
  }
}

static void add_layer(Machine *m, const View *view, const Box *box, const Source *source) {
  Layer layer = {
      .width = view->scale, .source = source, .op = m->op, .accessed_at = m->epochs.count - 1};
  layers_add(m, &view->storage->layers, layer, *box);
}

void view_write(Machine *m, const View *view, Source source) {
  int64_t count = view_count(view), steps[MAX_RANK] = {0}, next = 0;
  if (count <= SMALL && (source.kind != SOURCE_OPAQUE || !count)) {
    FOR_EACH_POINT (at, view->rank, view->sizes)
      view_store(m, view, at, source_element(&source, next++));
    return;
  }
  SUPPORT(m, count <= MAX_EXTENT, "has too many elements to interpret");
  for (int32_t dim = view->rank; dim-- > 0 && source.kind != SOURCE_UNIFORM;)
    steps[dim] = dim + 1 < view->rank ? steps[dim + 1] * view->sizes[dim + 1] : 1;
  begin_write(m, view);
  Box box = view_box(m, view, 0, steps);
  move_function(&box, TARGET, INDEX);
  add_layer(m, view, &box, arena_copy(m->arena, &source, sizeof source));
}

void view_fill(Machine *m, const View *view, Datum datum) {
  view_write(m, view, (Source){SOURCE_UNIFORM, datum});
}

void view_write_opaque(Machine *m, const View *view, const Type *element, Number seed) {
  view_write(m, view, (Source){seed.defined ? SOURCE_OPAQUE : SOURCE_UNIFORM, {seed}, element});
}

// Copying

bool views_coincide(const View *a, const View *b) {
  bool same = a->storage == b->storage && a->scale == b->scale && a->rank == b->rank &&
              a->base + a->scale * a->offset == b->base + b->scale * b->offset;
  for (int32_t dim = 0; same && dim < a->rank; dim++)
    same = a->sizes[dim] == b->sizes[dim] &&
           (a->sizes[dim] == 1 || a->strides[dim] == b->strides[dim]);
  return same;
}

bool views_overlap(Machine *m, const View *a, const View *b) {
  if (a->storage != b->storage || !view_count(a) || !view_count(b))
    return false;
  Box box = view_box(m, a, 0, NULL), other = view_box(m, b, 0, NULL);
  if (box_last_address(&box) + a->scale <= other.start[ADDRESS] ||
      box_last_address(&other) + b->scale <= box.start[ADDRESS])
    return false;
  const Layer *layers = NULL;
  layers_add(m, &layers, (Layer){.width = b->scale}, other);
  while (layers && !layer_meets(m, layers, &box, a->scale))
    layers = layers->older;
  return layers != NULL;
}

static void copy_pieces(Machine *m, const View *from, const View *to) {
  int64_t steps[MAX_RANK] = {0};
  for (int32_t dim = 0; dim < to->rank; dim++)
    steps[dim] = to->scale * to->strides[dim];
  const PieceVec *pieces =
      view_read(m, from, view_box(m, from, to->base + to->scale * to->offset, steps));
  begin_write(m, to);
  for (uint32_t i = 0; i < pieces->count; i++) {
    Box box = pieces->items[i].box;
    const Source *source = pieces->items[i].source;
    if (m->rules->trace && !pieces->items[i].layer) {
      Source traced = {SOURCE_UNIFORM, {trace_read(m, (Number){0}, from->storage, NULL)}};
      source = arena_copy(m->arena, &traced, sizeof traced);
    }
    move_function(&box, TARGET, ADDRESS);
    add_layer(m, to, &box, source);
  }
}

void view_copy(Machine *m, const View *from, const View *to) {
  EXPECT(m,
         from->rank == to->rank &&
             memcmp(from->sizes, to->sizes, (size_t)to->rank * sizeof *to->sizes) == 0,
         "copies between different shapes");
  EXPECT(m, views_coincide(from, to) || !views_overlap(m, from, to),
         "copies between views that partly overlap");
  bool is_in_layers = from->storage->layers && !from->storage->pages.count;
  if (view_count(from) > (is_in_layers ? 1 : SMALL)) {
    copy_pieces(m, from, to);
    return;
  }
  FOR_EACH_POINT (at, from->rank, from->sizes)
    view_store(m, to, at, view_load(m, from, at));
}
