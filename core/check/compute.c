// Ops that compute each element from those of their operands. What comes from an undefined number
// is undefined, and what comes from an opaque one is opaque.
#include "core/check/machine.h"

#include "core/ir/float_literal.h"

enum { MOST_OPERANDS = 3 };

uint64_t op_kind(Machine *m, const Op *op) {
  Str name = op->info->name;
  if (!semantics_of(m, op)->run && op_has(op, OP_PURE))
    str_split(&name, '.'); // tensor.bitcast becomes arith.bitcast.
  uint64_t kind = hash_bytes(0, name.data, name.length);
  const Attr *properties = attr_is(op->properties, ATTR_DICT) ? op->properties : NULL;
  for (uint32_t i = 0; properties && i < properties->count; i++)
    if (!str_is_among(properties->entries[i].name,
                      "fastmath overflowFlags operandSegmentSizes resultSegmentSizes"))
      kind = mix(kind, properties->entries[i].value->id);
  // An opaque op may keep its parameters among its attributes. Marks that passes leave have a
  // dialect's prefix, or start with an underscore.
  for (uint32_t i = 0; op->attributes && !semantics_of(m, op)->compute && i < op->attributes->count;
       i++) {
    Str key = op->attributes->entries[i].name;
    if (key.length && key.data[0] != '_' && !memchr(key.data, '.', key.length))
      kind = mix(hash_bytes(kind, key.data, key.length), op->attributes->entries[i].value->id);
  }
  return op_has(op, OP_ELEMENTWISE) && op->result_count
             ? mix(kind, type_element_or_self(op->results->type)->id)
             : kind;
}

Number derive(Machine *m, uint64_t kind, const Number *in, uint32_t count, bool is_opaque) {
  Number number = {.defined = true};
  trace_kind(m, kind);
  for (uint32_t i = 0; i < count; i++) {
    if (is_undefined(in[i]))
      return in[i];
    number.defined &= in[i].defined;
    number.varies |= in[i].varies;
    is_opaque |= in[i].term != 0;
  }
  if (is_opaque) {
    uint64_t hash = kind;
    for (uint32_t i = 0; i < count; i++)
      hash = mix(hash, number_hash(in[i]));
    number.term = term_of_hash(hash);
  }
  if (m->rules->trace)
    number.origin = trace_step(m, kind, in, count, number);
  return number;
}

// The choice that is not taken may be undefined.
Number select_number(Machine *m, const Number *in) {
  enum { SELECT = 12 };
  trace_kind(m, SELECT);
  if (is_undefined(*in))
    return *in;
  Number chosen = in[in->value ? 1 : 2];
  bool are_defined = in[1].defined && in[2].defined;
  if (!in->term || (are_defined && number_hash(in[1]) == number_hash(in[2])))
    return chosen;
  if (!are_defined && in->defined && !in->varies)
    return chosen;
  Number choices[] = {in[0], softened(in[1]), softened(in[2])};
  Number number = derive(m, SELECT, choices, 3, true);
  number.value = chosen.value;
  return number;
}

// The folds that canonicalizers make of an opaque operand and a constant. Gives the operand that is
// the result, or NULL.
static const Number *folded(const Op *op, const Number *in) {
  static const struct {
    const char *names;
    int value, result;
  } folds[] = {
      {"arith.addi arith.subi arith.ori arith.xori arith.shli arith.shrsi arith.shrui arith.subf",
       0, 0},
      {"arith.muli arith.divsi arith.divui arith.ceildivsi arith.floordivsi arith.mulf arith.divf",
       1, 0},
      {"arith.muli arith.andi", 0, 1},
  };
  const Type *type = type_element_or_self(op->results->type);
  if (op->operand_count != 2 || in[1].term || !in[1].defined || !type_is_computed(type))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(folds); i++) {
    int64_t value =
        type->kind == TYPE_FLOAT ? (int64_t)float_bits(type, folds[i].value) : folds[i].value;
    if (in[1].value == value && str_is_among(op->info->name, folds[i].names))
      return &in[folds[i].result];
  }
  return NULL;
}

Number compute_number(Machine *m, const Op *op, Number *in) {
  const Semantics *row = semantics_of(m, op);
  if (row->run)
    return select_number(m, in);
  const Type *type = type_element_or_self(op->results->type);
  bool is_computed = row->compute && type_is_computed(type), has_term = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *operand = type_element_or_self(op_operand_type(op, i));
    in[i] = wrapped(operand, in[i]);
    is_computed &= type_is_computed(operand);
    has_term |= in[i].term != 0;
  }
  int64_t value = is_computed ? row->compute(m, op, in) : 0;
  bool needs_kind = has_term || !is_computed || m->rules->trace;
  // Constants go last, and then the greater hash.
  if (needs_kind && op_has(op, OP_COMMUTATIVE) && op->operand_count == 2 &&
      (!in[0].term == !in[1].term ? number_hash(in[0]) > number_hash(in[1]) : !in[0].term)) {
    Number first = in[0];
    in[0] = in[1];
    in[1] = first;
  }
  const Number *same = has_term ? folded(op, in) : NULL;
  uint64_t kind = needs_kind ? op_kind(m, op) : 0;
  if (same) {
    trace_kind(m, kind);
    return *same;
  }
  Number number = derive(m, kind, in, op->operand_count, !is_computed);
  number.value = value;
  return is_computed ? wrapped(type, number) : with_stand_in(type, number);
}

static bool is_select_of_views(const Op *op) {
  return type_is_shaped(op->results->type->element) && op_is(op, "arith.select");
}

// `at` is NULL for an op on scalars.
static Datum compute_element(Machine *m, const Op *op, const int64_t *at) {
  if (at && is_select_of_views(op)) {
    bool holds = int_of(m, view_load(m, view_operand(m, op, 0), at).number);
    return view_load(m, view_operand(m, op, holds ? 1 : 2), at);
  }
  Number in[MOST_OPERANDS] = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Datum datum = datum_operand(m, op, i);
    in[i] = (at && datum.view ? view_load(m, datum.view, at) : datum).number;
  }
  return (Datum){compute_number(m, op, in)};
}

void run_elementwise(Machine *m, const Op *op) {
  if (op->result_count != 1 || !op->operand_count || op->operand_count > MOST_OPERANDS) {
    run_opaque_op(m, op);
    return;
  }
  if (!type_is_shaped(op->results->type)) {
    *datum_of(m, op->results) = compute_element(m, op, NULL);
    return;
  }
  SUPPORT(m, !type_is_memref(op->results->type), "has no meaning on buffers");
  const View *first = view_operand(m, op, 0);
  const View *view = view_new(m, HOME_VALUE, op->results->type, first->rank, first->sizes);
  for (uint32_t i = 1; i < op->operand_count; i++) {
    const View *other = datum_operand(m, op, i).view;
    EXPECT(m,
           !other ||
               (other->rank == view->rank &&
                memcmp(other->sizes, view->sizes, (size_t)view->rank * sizeof *view->sizes) == 0),
           "has operands whose sizes disagree");
  }
  uint64_t context = m->context;
  m->context = elementwise_context(view);
  if (m->rules->summarizes && !m->summary && view_count(view) > SMALL && !is_select_of_views(op)) {
    summarize_elementwise(m, op, view);
  } else {
    afford(m, view_count(view), op->operand_count + 1);
    FOR_EACH_POINT (at, view->rank, view->sizes)
      view_store(m, view, at, compute_element(m, op, at));
  }
  m->context = context;
  give(m, op, view);
}
