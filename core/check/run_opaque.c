// Ops and functions whose meaning the interpreter does not have. What a pure op gives is an opaque
// function of what it reads. Any other is like input and output: what it reads is observed, and
// what it gives follows from how many came before it.
#include "core/check/machine.h"

#include "core/ir/effects.h"

// What is known of one op or call.
typedef struct Opaque {
  const char *name;
  uint64_t kind;
  bool is_pure;
  Types inputs, results;
  Marks *marks;    // For each input.
  bool is_unknown; // The marks are the worst case, and not what a description states.
} Opaque;

static bool is_read(const Opaque *opaque, uint32_t input) {
  const Type *type = opaque->inputs.items[input];
  return !type_is_shaped(type) || type->kind == TYPE_VECTOR || opaque->marks[input] & MARK_READ;
}

static Number seed_of_pure(Machine *m, const Opaque *opaque, const Passed *values) {
  Number *in = ARENA_ARRAY(m->arena, Number, values->count);
  uint32_t count = 0;
  uint64_t kind = opaque->kind;
  for (uint32_t i = 0; i < values->count; i++) {
    const View *view = values->items[i].view;
    if (is_read(opaque, i))
      in[count++] = view ? view_fingerprint(m, view, NULL) : values->items[i].number;
    // The fingerprint of equal elements does not say how many they are.
    if (view && is_read(opaque, i))
      kind = mix(kind, sizes_hash(view->rank, view->sizes));
  }
  // The op may give a defined result from an operand that is not, as an insertion into poison does.
  for (uint32_t i = 0; i < count; i++)
    in[i] = softened(in[i]);
  return derive(m, kind, in, count, true);
}

// Unknown code writes a buffer only if it did in the original, which may have had a tensor or a
// constant there.
static Number seed_of_impure(Machine *m, const Opaque *opaque, const Passed *values) {
  const char *what = str_format(&m->ctx->arena, "an operand of %s", opaque->name).data;
  for (uint32_t i = 0; i < values->count; i++) {
    const View *view = values->items[i].view;
    const Type *type = opaque->inputs.items[i];
    Observation seen = {.what = what, .label = mix(opaque->kind, i)};
    seen.is_written = view && type_is_memref(type) && opaque->marks[i] & MARK_WRITE &&
                      !view->storage->constant && !is_lent(view);
    Observing how = is_read(opaque, i) ? OBSERVE_CONTENTS : OBSERVE_NOTHING;
    if (!observe_datum(m, seen, type, values->items[i], how) && opaque->is_unknown)
      opaque->marks[i] &= ~(Marks)MARK_WRITE;
  }
  Observation run = {.what = opaque->name, .label = mix(opaque->kind, UINT32_MAX)};
  observe_datum(m, run, type_index(m->ctx), (Datum){0}, OBSERVE_NOTHING);
  return opaque_number(
      mix(mix(opaque->kind, m->rules->entry ? m->rules->entry->seed : 0), m->opaque_count++));
}

// A size that the type leaves open is that of an operand of the same rank, the last one first.
static Shape result_shape(const Type *type, const Passed *values) {
  const View *like = NULL;
  for (uint32_t i = 0; i < values->count; i++)
    if (values->items[i].view && values->items[i].view->rank == type->rank)
      like = values->items[i].view;
  Shape shape = {type->rank == UNRANKED ? 1 : type->rank, {4}};
  for (int32_t dim = 0; dim < type->rank && dim < MAX_RANK; dim++)
    shape.sizes[dim] = type->shape[dim] != DYNAMIC ? type->shape[dim] : like ? like->sizes[dim] : 4;
  return shape;
}

static Number nth_output(Number seed, uint32_t output) {
  if (seed.defined)
    seed.term = term_of_hash(mix(seed.term, output));
  return seed;
}

// A buffer is new, and whether to free it is left to the program.
static Datum make_result(Machine *m, const Type *type, const Passed *values, Number seed) {
  SUPPORT(m, type->kind != TYPE_FUNCTION && !type_is_shaped(type_element_or_self(type)),
          "has a result that cannot be made up");
  if (!type_is_shaped(type))
    return (Datum){with_stand_in(type, seed)};
  Shape shape = result_shape(type, values);
  View *view =
      view_new(m, type_is_memref(type) ? HOME_HEAP : HOME_VALUE, type, shape.rank, shape.sizes);
  view->storage->held = true;
  view_write_opaque(m, view, type->element, seed);
  return (Datum){.view = view};
}

// Whether a buffer that the op writes has just some of its elements in common with one that it
// reads.
static bool has_partial_overlap(Machine *m, const Opaque *opaque, const Passed *values) {
  for (uint32_t i = 0; i < values->count; i++) {
    const View *written = opaque->marks[i] & MARK_WRITE ? values->items[i].view : NULL;
    spend(m, written ? values->count : 0);
    for (uint32_t other = 0;
         written && written->storage->home != HOME_VALUE && other < values->count; other++) {
      const View *read = is_read(opaque, other) ? values->items[other].view : NULL;
      if (read && !views_coincide(written, read) && views_overlap(m, written, read))
        return true;
    }
  }
  return false;
}

// Written buffers are numbered before results, so the forms on tensors and on buffers agree.
static void run_opaque(Machine *m, const Opaque *opaque, Passed *values) {
  const View *same = NULL;
  for (uint32_t i = 0; i < values->count; i++) {
    const Type *type = opaque->inputs.items[i];
    Marks marks = type_is_shaped(type) ? opaque->marks[i] : 0;
    SUPPORT(m, type_is_shaped(type) || !(type_is_buffer(type) || type_is_tensor_like(type)),
            "has an operand whose type cannot be interpreted");
    EXPECT(m, values->items[i].view || !type_is_shaped(type), "uses an undefined buffer");
    bool is_viewed = marks & MARK_VIEWED && !(marks & MARK_WRITE) && opaque->results.count;
    SUPPORT(m,
            !is_viewed || (marks & MARK_SAME && opaque->results.count == 1 &&
                           opaque->results.items[0]->kind == type->kind),
            "gives a view that cannot be interpreted");
    SUPPORT(m, !(marks & MARK_FREE) || type_is_memref(type),
            "frees a tensor, which cannot be interpreted");
    same = is_viewed ? values->items[i].view : same;
  }
  Number seed = (opaque->is_pure ? seed_of_pure : seed_of_impure)(m, opaque, values);
  if (opaque->is_pure && has_partial_overlap(m, opaque, values))
    seed = doubted((Number){.origin = trace_origin(m, FLAW_OVERLAP, m->op, NULL)});
  uint32_t output = 0;
  for (uint32_t i = 0; i < values->count; i++) {
    const Type *type = opaque->inputs.items[i];
    if (type_is_memref(type) && opaque->marks[i] & MARK_WRITE)
      view_write_opaque(m, values->items[i].view, type->element, nth_output(seed, output++));
    if (type_is_memref(type) && opaque->marks[i] & MARK_FREE)
      view_free(m, values->items[i].view);
  }
  Datum *results = ARENA_ARRAY(m->arena, Datum, opaque->results.count);
  for (uint32_t i = 0; i < opaque->results.count; i++)
    results[i] = same
                     ? (Datum){.view = same}
                     : make_result(m, opaque->results.items[i], values, nth_output(seed, output++));
  passed_resize(m, values, opaque->results.count);
  for (uint32_t i = 0; i < values->count; i++)
    values->items[i] = results[i];
}

void run_opaque_op(Machine *m, const Op *op) {
  SUPPORT(m, !op->region_count && !op->successor_count, "has no row in the interpreter");
  const Use *target = op->result_count ? NULL : m->rules->host->copy_target(m->ctx, op);
  if (target && type_is_memref(target->value->type)) {
    view_copy(m, view_operand(m, op, 0), view_of(m, target->value));
    return;
  }
  Opaque opaque = {str_format(&m->ctx->arena, "'%s'", op->info->name.data).data,
                   op_kind(m, op),
                   op_has(op, OP_PURE),
                   op_operand_types(m->ctx, op),
                   op_result_types(m->ctx, op),
                   ARENA_ARRAY(m->arena, Marks, op->operand_count),
                   op_has(op, OP_UNKNOWN)};
  op_operand_effects(m->ctx, op, opaque.marks);
  if (op_is(op, "linalg.softmax")) // It needs only the shape of its output.
    opaque.marks[1] &= ~(Marks)MARK_READ;
  m->observed->has_run_unknown |= op_has(op, OP_UNKNOWN);
  Passed values = {0};
  take_from(m, &values, op, 0);
  run_opaque(m, &opaque, &values);
  pass_to_results(m, &values, op);
}

void call_opaque_function(Machine *m, const Op *function, Passed *values) {
  const Type *type = function_type(function);
  Str name = str_format(&m->ctx->arena, "a call of @%s", symbol_name(function)->text.data);
  Opaque opaque = {
      name.data,     hash_bytes(values->count, name.data, name.length), false, type->inputs,
      type->results, ARENA_ARRAY(m->arena, Marks, values->count),       true};
  for (uint32_t i = 0; i < values->count; i++) {
    const Attr *access = argument_attribute(m, function, i, "bufferization.access");
    Str text = attr_is(access, ATTR_STRING) ? access->text : str("");
    opaque.marks[i] = (str_is_among(text, "write none") ? 0 : MARK_READ) |
                      (str_is_among(text, "read none") ? 0 : MARK_WRITE);
  }
  run_opaque(m, &opaque, values);
}
