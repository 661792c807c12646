// The interpreter's ops that only buffers have.
#include "core/check/machine.h"

// Allocations

static void run_alloc(Machine *m, const Op *op) {
  new_result(m, op, HOME_HEAP, 0);
}

static void run_alloca(Machine *m, const Op *op) {
  new_result(m, op, HOME_STACK, 0);
}

static void run_clone(Machine *m, const Op *op) {
  give(m, op, view_clone(m, HOME_HEAP, op->results->type, view_operand(m, op, 0)));
}

// It always moves the buffer, which shows any use of the old one.
static void run_realloc(Machine *m, const Op *op) {
  View from = *view_operand(m, op, 0), to = *new_result(m, op, HOME_HEAP, 1);
  bool grows = from.sizes[0] < to.sizes[0];
  from.sizes[0] = to.sizes[0] = from.sizes[0] < to.sizes[0] ? from.sizes[0] : to.sizes[0];
  view_copy(m, &from, &to);
  view_free(m, &from);
  // Its lowering then keeps the old allocation.
  if (!grows) {
    m->live_bytes += from.storage->heap_bytes - to.storage->heap_bytes;
    to.storage->heap_bytes = from.storage->heap_bytes;
  }
}

static void run_dealloc(Machine *m, const Op *op) {
  view_free(m, view_operand(m, op, 0));
}

// Like its lowering, it tells buffers apart by their aligned pointers.
static void run_conditional_dealloc(Machine *m, const Op *op) {
  Span buffers = op_operand_group(op, "memrefs"), retained = op_operand_group(op, "retained");
  for (uint32_t i = 0; i < op->result_count; i++)
    define(m, &op->results[i], known(false));
  for (uint32_t i = 0; i < buffers.count; i++) {
    if (!int_operand(m, op, buffers.count + i))
      continue;
    spend(m, op->operand_count / 8);
    int64_t address = view_address(view_operand(m, op, i));
    bool stays = false;
    for (uint32_t earlier = 0; earlier < i; earlier++)
      stays |= int_operand(m, op, buffers.count + earlier) &&
               view_address(view_operand(m, op, earlier)) == address;
    for (uint32_t kept = 0; kept < retained.count; kept++) {
      if (view_address(view_operand(m, op, retained.first + kept)) != address)
        continue;
      define(m, &op->results[kept], known(true));
      stays = true;
    }
    if (!stays)
      view_free(m, view_operand(m, op, i));
  }
}

const View *global_view(Machine *m, const Op *global) {
  View *view = ptr_map_get(&m->globals, global);
  if (view)
    return view;
  const Attr *value =
      op_property(global, op_is(global, "memref.global") ? "initial_value" : "value");
  const Type *type = op_property(global, "type")->type;
  SUPPORT(m, type_is_shaped(type) && type_has_static_shape(type),
          "is interpreted only with a global of a static shape");
  // It has had its contents since the first epoch, whoever comes to use it first.
  uint32_t epochs = m->epochs.count;
  m->epochs.count = 1;
  bool has_contents = value && value->type && type_is_shaped(value->type);
  view = has_contents ? view_of_constant(m, HOME_GLOBAL, value)
                      : view_new(m, HOME_GLOBAL, type, type->rank, type->shape);
  if (!has_contents && !attr_is(value, ATTR_UNIT) &&
      !type_is_shaped(type->element)) // Another module defines it.
    view_write_opaque(m, view, type->element, opaque_number(mix(10, symbol_name(global)->id)));
  m->epochs.count = epochs;
  view->storage->allocated_by = global;
  view->storage->constant = op_property(global, "constant") != NULL;
  return *ptr_map_slot(m->arena, &m->globals, global) = view;
}

static void run_get_global(Machine *m, const Op *op) {
  give(m, op, global_view(m, symbol_resolve(&m->symbols, op, op_property(op, "name"))));
}

// Views

static void run_same(Machine *m, const Op *op) {
  SUPPORT(m, op->result_count <= op->operand_count, "needs an operand for each result");
  for (uint32_t i = 0; i < op->result_count; i++)
    define(m, &op->results[i], datum_operand(m, op, i));
}

static void run_distinct(Machine *m, const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const View *view = datum_operand(m, op, i).view;
    spend(m, i / 8);
    for (uint32_t earlier = 0; view && !view->storage->freed && earlier < i; earlier++) {
      const View *other = datum_operand(m, op, earlier).view;
      EXPECT(m, !other || !views_overlap(m, view, other), "is given buffers that overlap");
      // LLVM takes it for a promise about whole objects, wherever it can see which those are.
      EXPECT(m,
             !other || other->storage != view->storage ||
                 (m->frame->is_behind_call && view->storage->home != HOME_GLOBAL),
             "is given parts of one object");
    }
  }
  run_same(m, op);
}

static void run_reinterpret_cast(Machine *m, const Op *op) {
  View *view = view_alias(m, view_operand(m, op, 0));
  view->rank = op->results->type->rank;
  mixed_operands(m, op, "offsets", "static_offsets", &view->offset);
  mixed_operands(m, op, "sizes", "static_sizes", view->sizes);
  mixed_operands(m, op, "strides", "static_strides", view->strides);
  give(m, op, view);
}

static void run_transpose(Machine *m, const Op *op) {
  const View *source = view_operand(m, op, 0);
  const Attr *permutation = op_property(op, "permutation");
  View *view = view_alias(m, source);
  for (int32_t dim = 0; dim < view->rank; dim++) {
    view->sizes[dim] = source->sizes[permutation->exprs[dim]->value];
    view->strides[dim] = source->strides[permutation->exprs[dim]->value];
  }
  give(m, op, view);
}

static bool has_data_layout(const Op *op) {
  while (op && !op_attribute(op, "dlti.dl_spec"))
    op = op_parent(op);
  return op != NULL;
}

// The shift moves the aligned pointer, and the offset stays 0.
static void run_view(Machine *m, const Op *op) {
  const View *bytes = view_operand(m, op, 0);
  const Type *type = op->results->type;
  int64_t shift = int_operand(m, op, 1), count = 1;
  SUPPORT(m, type->rank <= MAX_RANK && element_bytes(type->element) < UINT16_MAX / 16,
          "has a type that cannot be interpreted");
  SUPPORT(m, type->element->width || !has_data_layout(op),
          "has elements whose size a data layout may change");
  View view = {bytes->storage, size_add(bytes->base, shift), element_bytes(type->element),
               type->rank, .lent_to = bytes->lent_to};
  for (uint32_t dim = 0, next = 2; dim < (uint32_t)type->rank; dim++)
    view.sizes[dim] = type->shape[dim] == DYNAMIC ? int_operand(m, op, next++) : type->shape[dim];
  for (int32_t dim = type->rank; dim-- > 0; count = size_multiply(count, view.sizes[dim]))
    view.strides[dim] = count;
  EXPECT(m,
         shift >= 0 && shift <= bytes->sizes[0] && count >= 0 && count <= MAX_EXTENT &&
             count * view.scale <= bytes->sizes[0] - shift,
         "takes a view that goes out of bounds");
  give(m, op, view_alias(m, &view));
}

static void run_metadata(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 0);
  View *base = view_alias(m, view);
  base->rank = 0;
  base->offset = 0;
  give(m, op, base);
  define(m, &op->results[1], known(view->offset));
  for (int32_t dim = 0; dim < view->rank; dim++) {
    define(m, &op->results[2 + dim], known(view->sizes[dim]));
    define(m, &op->results[2 + view->rank + dim], known(view->strides[dim]));
  }
}

// Addresses

static void run_pointer(Machine *m, const Op *op) {
  define(m, op->results, known(view_address(view_operand(m, op, 0))));
}

static void run_pointer_load(Machine *m, const Op *op) {
  SUPPORT(m, op->operand_count == 1 && op->result_count == 1, "needs an address and a result");
  const View *element = view_of_address(m, int_operand(m, op, 0), op->results->type);
  define(m, op->results, view_load(m, element, (int64_t[MAX_RANK]){0}));
}

static void run_pointer_store(Machine *m, const Op *op) {
  SUPPORT(m, op->operand_count == 2, "needs a value and an address");
  const View *element = view_of_address(m, int_operand(m, op, 1), op_operand_type(op, 0));
  view_store(m, element, (int64_t[MAX_RANK]){0}, datum_operand(m, op, 0));
}

// A prefetch cannot fault.
static void run_prefetch(Machine *m, const Op *op) {
  view_operand(m, op, 0);
}

// Atomics

// The positions in the enumeration of memref.atomic_rmw's kinds.
enum { ADDI = 1, ANDI = 2, ASSIGN = 3, MAXS = 6, MINS = 10, MULI = 13, ORI = 14, XORI = 15 };

static Number atomic_result(Machine *m, int64_t kind, Number old, Number given) {
  if (kind == ASSIGN)
    return given;
  uint64_t a = (uint64_t)old.value, b = (uint64_t)given.value;
  const uint64_t values[] = {[ADDI] = a + b,
                             [ANDI] = a & b,
                             [MULI] = a * b,
                             [ORI] = a | b,
                             [XORI] = a ^ b,
                             [MAXS] = old.value > given.value ? a : b,
                             [MINS] = old.value < given.value ? a : b};
  bool is_computed = kind == ADDI || kind == ANDI || kind == MAXS || kind == MINS ||
                     (kind >= MULI && kind <= XORI);
  Number number = derive(m, mix(11, (uint64_t)kind), (Number[]){old, given}, 2, !is_computed);
  number.value = is_computed ? (int64_t)values[kind] : given.value;
  return wrapped(m->op->results->type, number);
}

// A spin lock is a word that is 0 while the lock is free:
//
//   scf.while { %was = memref.atomic_rmw assign %one, %word[]; go on if %was != 0 }
//   ...
//   memref.atomic_rmw assign %zero, %word[]
static void run_atomic(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 1);
  int64_t at[MAX_RANK] = {0}, kind = op_property(op, "kind")->value;
  access_indices(m, op, 2, NULL, at);
  lock_take(m, 0);
  define(m, op->results, view_load(m, view, at));
  Number old = datum_of(m, op->results)->number;
  Number next = atomic_result(m, kind, old, datum_operand(m, op, 0).number);
  view_store(m, view, at, (Datum){next});
  lock_release(m, 0);
  if (!next.value)
    lock_release(m, element_address(m, view, at));
  else if (kind == ASSIGN && old.defined && !old.value && op_is(op_parent(op), "scf.while"))
    lock_take(m, element_address(m, view, at));
}

static void run_generic_atomic(Machine *m, const Op *op) {
  const View *view = view_operand(m, op, 0);
  int64_t at[MAX_RANK] = {0};
  access_indices(m, op, 1, NULL, at);
  lock_take(m, 0);
  define(m, block_argument(op_body(op, 0), 0), view_load(m, view, at));
  define(m, op->results, *datum_of(m, block_argument(op_body(op, 0), 0)));
  view_store(m, view, at, datum_operand(m, run_region(m, op->regions[0]), 0));
  lock_release(m, 0);
}

const Semantics buffer_semantics[] = {
    {"affine.prefetch", run_prefetch},
    {"bufferization.clone", run_clone},
    {"bufferization.dealloc", run_conditional_dealloc},
    {"llvm.inttoptr", run_same},
    {"llvm.load", run_pointer_load},
    {"llvm.store", run_pointer_store},
    {"memref.alloc", run_alloc},
    {"memref.alloca", run_alloca},
    {"memref.assume_alignment", run_same},
    {"memref.atomic_rmw", run_atomic},
    {"memref.cast", run_same},
    {"memref.dealloc", run_dealloc},
    {"memref.distinct_objects", run_distinct},
    {"memref.extract_aligned_pointer_as_index", run_pointer},
    {"memref.extract_strided_metadata", run_metadata},
    {"memref.generic_atomic_rmw", run_generic_atomic},
    {"memref.get_global", run_get_global},
    {"memref.memory_space_cast", run_same},
    {"memref.prefetch", run_prefetch},
    {"memref.realloc", run_realloc},
    {"memref.reinterpret_cast", run_reinterpret_cast},
    {"memref.transpose", run_transpose},
    {"memref.view", run_view},
    {NULL},
};
