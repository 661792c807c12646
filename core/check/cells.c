// Loads and stores of single elements.
#include "core/check/machine.h"

#include <stdlib.h>

enum { PAGE_CELLS = 64 };

// NULL if the cell has no page, and is not to get one.
static Cell *cell_at(Machine *m, Storage *storage, int64_t index, bool creates) {
  bool has_one_page = storage->count <= PAGE_CELLS;
  const void *key = (const void *)(uintptr_t)(index / PAGE_CELLS + 1); // NOLINT(*-int-to-ptr)
  Page *page = !storage->pages.count ? NULL
               : has_one_page        ? storage->pages.items[0]
                                     : ptr_map_get(&storage->pages_by_number, key);
  if (!page && !creates)
    return NULL;
  if (!page) {
    int64_t count = has_one_page ? storage->count : PAGE_CELLS;
    page = arena_alloc(m->arena, 1, sizeof(Page) + (size_t)count * sizeof(Cell));
    page->first = index - index % PAGE_CELLS;
    page->count = count;
    VEC_PUSH(m->arena, &storage->pages, page);
    if (!has_one_page)
      *ptr_map_slot(m->arena, &storage->pages_by_number, key) = page;
  }
  return &page->cells[index - page->first];
}

static int64_t first_cell(Machine *m, const View *view, const int64_t *at) {
  spend(m, 1);
  view_check_live(m, view);
  int64_t offset = view->offset;
  for (int32_t dim = 0; dim < view->rank; dim++) {
    EXPECT(m, at[dim] >= 0 && at[dim] < view->sizes[dim], "goes out of bounds");
    offset += at[dim] * view->strides[dim];
  }
  int64_t index = view->base + view->scale * offset;
  EXPECT(m, index >= 0 && index + view->scale <= view->storage->count,
         "goes out of bounds of the allocation");
  return index;
}

int64_t element_address(Machine *m, const View *view, const int64_t *at) {
  return view->storage->address + first_cell(m, view, at) * view->storage->cell_bytes;
}

static Cell cell_of_layers(Machine *m, const Storage *storage, int64_t address) {
  const Layer *layer = storage->layers;
  for (uint64_t tried = 1; (layer = layer_near(m, layer, address, address + 1));
       layer = layer->older, tried++) {
    spend(m, tried % 4 == 0);
    for (int64_t part = 0, index = 0; part < layer->width; part++)
      if (box_find(layer->box, address - part, &index))
        return (Cell){source_element(layer->source, index), layer->op, .part = (uint16_t)part,
                      .width = (uint16_t)layer->width};
  }
  return (Cell){.width = 1};
}

static Cell visible_cell(Machine *m, Storage *storage, int64_t index) {
  const Cell *cell = cell_at(m, storage, index, false);
  return cell && cell->width ? *cell : cell_of_layers(m, storage, index);
}

static bool is_part_of(const Cell *cell, const Cell *first, int64_t part, int64_t width) {
  Number a = cell->datum.number, b = first->datum.number;
  return cell->width == width && cell->part == part && cell->datum.view == first->datum.view &&
         a.value == b.value && a.term == b.term && a.defined == b.defined;
}

// Bytes lie lowest first, so views that overlap spoil each other's values as on a machine.
static Number byte_of(const Cell *cell) {
  Number number = cell->datum.number;
  if (cell->datum.view || (number.term && cell->width > 1))
    return cell->datum.view ? (Number){0} : doubted(number);
  int64_t byte = cell->part < 8 ? number.value >> 8 * cell->part & 0xFF : 0;
  number.value = (byte ^ 0x80) - 0x80;
  return number;
}

static Datum joined_bytes(Machine *m, Storage *storage, int64_t index, int64_t width) {
  Number joined = {.defined = true};
  uint64_t bits = 0;
  for (int64_t part = 0; part < width; part++) {
    Cell cell = visible_cell(m, storage, index + part);
    Number byte = byte_of(&cell);
    if (is_undefined(byte))
      return (Datum){0};
    joined = byte.term ? doubted(joined) : joined;
    bits |= part < 8 ? ((uint64_t)byte.value & 0xFF) << 8 * part : 0;
  }
  uint32_t spare = width < 8 ? 64 - 8 * (uint32_t)width : 0;
  joined.value = (int64_t)(bits << spare) >> spare;
  return (Datum){joined};
}

// False for a race that the rules allow.
static bool watch(Machine *m, const View *view, int64_t index, bool writes) {
  Storage *storage = view->storage;
  if (!may_race(m, storage, writes))
    return true;
  if ((storage->layers || storage->reads) &&
      !check_box_race(m, storage, &(Box){.start = {index}}, view->scale, writes))
    return false;
  for (int64_t part = 0; part < view->scale; part++)
    if (!note_access(m, cell_at(m, storage, index + part, true), writes))
      return false;
  return true;
}

Datum view_load(Machine *m, const View *view, const int64_t *at) {
  int64_t index = first_cell(m, view, at);
  if (!watch(m, view, index, false))
    return (Datum){0};
  Cell first = visible_cell(m, view->storage, index);
  bool is_whole = first.width == view->scale && !first.part;
  for (int64_t part = 1; part < view->scale && is_whole; part++) {
    Cell cell = visible_cell(m, view->storage, index + part);
    is_whole = is_part_of(&cell, &first, part, view->scale);
  }
  Datum datum = is_whole ? first.datum : joined_bytes(m, view->storage, index, view->scale);
  if (m->rules->trace)
    datum.number = trace_read(m, datum.number, view->storage, first.writer);
  return datum;
}

void view_store(Machine *m, const View *view, const int64_t *at, Datum datum) {
  int64_t index = first_cell(m, view, at);
  view_check_writable(m, view);
  watch(m, view, index, true);
  uint32_t epoch = is_collecting(m) ? 0 : m->epochs.count - 1;
  for (int64_t part = 0; part < view->scale; part++) {
    Cell *cell = cell_at(m, view->storage, index + part, true);
    *cell = (Cell){datum, m->op, cell->read_at, epoch, (uint16_t)part, (uint16_t)view->scale};
  }
}

// Turning cells into layers

// Consecutive elements that will be one layer.
typedef struct Stretch {
  const Layer **list;
  Layer layer; // With the range of the cells so far.
  VEC(Datum) items;
} Stretch;

static void stretch_end(Machine *m, Stretch *stretch) {
  Layer layer = stretch->layer;
  if (layer.first == layer.end)
    return;
  Source source = {SOURCE_ARRAY, .items = stretch->items.items, .count = stretch->items.count};
  layer.source = source.count ? arena_copy(m->arena, &source, sizeof source) : NULL;
  Axis axis = {(layer.end - layer.first) / layer.width, {[ADDRESS] = layer.width, [INDEX] = 1}};
  layers_add(m, stretch->list, layer, (Box){1, .start = {layer.first}, .axes = {axis}});
  *stretch = (Stretch){stretch->list};
}

static void stretch_add(Machine *m, Stretch *stretch, int64_t index, const Cell *cell) {
  Layer *layer = &stretch->layer;
  if (layer->end != index || layer->width != cell->width ||
      layer->accessed_at != cell->written_at || (m->rules->trace && layer->op != cell->writer)) {
    stretch_end(m, stretch);
    *layer = (Layer){
        .first = index, .width = cell->width, .op = cell->writer, .accessed_at = cell->written_at};
  }
  layer->end = index + cell->width;
}

static bool starts_whole_element(Machine *m, Storage *storage, int64_t index, const Cell *first) {
  for (int64_t part = 1; part < first->width && !first->part; part++) {
    const Cell *cell = cell_at(m, storage, index + part, false);
    if (!cell || !is_part_of(cell, first, part, first->width))
      return false;
  }
  return !first->part;
}

static int compare_pages(const void *a, const void *b) {
  return (*(Page *const *)a)->first < (*(Page *const *)b)->first ? -1 : 1;
}

void flush_cells(Machine *m, Storage *storage) {
  if (!storage->pages.count)
    return;
  qsort((void *)storage->pages.items, storage->pages.count, sizeof(Page *), compare_pages);
  Stretch written = {&storage->layers}, read = {&storage->reads};
  for (uint32_t i = 0; i < storage->pages.count; i++) {
    const Page *page = storage->pages.items[i];
    spend(m, (uint64_t)page->count / 8);
    for (int64_t index = page->first; index < page->first + page->count; index++) {
      Cell cell = page->cells[index - page->first];
      if (cell.read_at)
        stretch_add(m, &read, index, &(Cell){.written_at = cell.read_at, .width = 1});
      if (!cell.width || index < written.layer.end)
        continue;
      if (!starts_whole_element(m, storage, index, &cell))
        cell = (Cell){{byte_of(&cell)}, cell.writer, .written_at = cell.written_at, .width = 1};
      stretch_add(m, &written, index, &cell);
      VEC_PUSH(m->arena, &written.items, cell.datum);
    }
  }
  stretch_end(m, &written);
  stretch_end(m, &read);
  storage->pages.count = 0;
  storage->pages_by_number = (PtrMap){0};
}
