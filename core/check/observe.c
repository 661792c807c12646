// What can be seen of a run from outside. The original's run records it, and the other is compared
// with that as it goes.
#include "core/check/machine.h"

#include "core/ir/float_literal.h"

#include <inttypes.h>

static const char *number_text(Machine *m, const Type *scalar, Number number) {
  if (scalar->kind == TYPE_FLOAT && type_is_computed(scalar))
    return str_format(m->arena, "%.9g", float_value(scalar, (uint64_t)number.value)).data;
  return str_format(m->arena, "%" PRId64, number.value).data;
}

static const char *list_text(Machine *m, int32_t count, const int64_t *items) {
  const char *text = "";
  for (int32_t i = 0; i < count; i++)
    text = str_format(m->arena, "%s%s%" PRId64, text, i ? ", " : "", items[i]).data;
  return text;
}

_Noreturn static void fail_by_origin(Machine *m, Origin origin, const char *difference) {
  static const char *const texts[][2] = {
      [FLAW_NONE] = {NULL, "last written here"},
      [FLAW_OTHER_CONTENTS] = {"reads other contents than the original does", "last written here"},
      [FLAW_NEVER_WRITTEN] = {"reads contents that were never written", "allocated here"},
      [FLAW_OVERLAP] = {"writes to a buffer that overlaps one that it reads"},
      [FLAW_NEW_COMPUTATION] = {"computes what the original does not, or in another way"},
  };
  const Op *op = origin.flaw ? origin.reader : m->op;
  Diagnostic *error =
      fault_new(m, origin.flaw == FLAW_NEW_COMPUTATION ? DIAG_UNDECIDED : DIAG_CHECK, op, "%s",
                origin.flaw ? texts[origin.flaw][0] : difference);
  if (!origin.flaw && origin.reader && origin.reader != op)
    report_note(m->ctx, error, origin.reader->loc, "read here");
  if (origin.writer)
    report_note(m->ctx, error, origin.writer->loc, "%s", texts[origin.flaw][1]);
  if (origin.flaw)
    report_note(m->ctx, error, m->op->loc, "so '%s' %s", m->op->info->name.data, difference);
  report_fail(m->ctx, error);
}

const Op *unshared_guess(const Observed *observed, const Observed *other) {
  for (uint32_t i = 0; i < observed->guesses.count; i++)
    if (!has_hash(&other->guessed, observed->guesses.items[i].term))
      return observed->guesses.items[i].op;
  return NULL;
}

// A comparison of two runs goes by terms. A run by itself would pass a stand-in off as a value.
static void require_comparison(Machine *m) {
  SUPPORT(m, m->rules->entry, "needs a value that the interpreter does not compute");
}

void check_guess(Machine *m, Number number) {
  require_comparison(m);
  m->observed->has_guessed = true;
  if (!has_hash(&m->observed->guessed, number.term)) {
    add_hash(m, &m->observed->guessed, number.term);
    VEC_PUSH(&m->ctx->arena, &m->observed->guesses, (Guess){m->op, number.term});
  }
  if (!m->rules->trace || m->wrong_guess)
    return;
  uint64_t context = m->context;
  m->context = 0;
  uint32_t origin = trace_step(m, 6, &number, 1, (Number){0});
  m->context = context;
  if (origin_of(m, origin).flaw == FLAW_NEW_COMPUTATION)
    m->wrong_guess = origin_of(m, origin).reader;
}

// `at` is NULL for a fingerprint.
static void compare(Machine *m, const Observation *expected, const Type *scalar, Number right,
                    Number given, const int64_t *at) {
  if (!right.defined || (given.defined && number_hash(right) == number_hash(given)))
    return;
  bool is_exact = !right.term && !given.term;
  const char *text = is_undefined(given) ? "an undefined value" : "another value";
  if (is_exact && given.defined)
    text = str_format(m->arena, "%s in place of %s", number_text(m, scalar, given),
                      number_text(m, scalar, right))
               .data;
  const char *place =
      at && expected->shape.rank
          ? str_format(m->arena, ", at [%s]", list_text(m, expected->shape.rank, at)).data
          : "";
  m->observed->unmet = expected;
  m->observed->is_uncertain = !is_exact && !is_undefined(given);
  Origin origin = origin_of(m, given.origin);
  if (m->observed->is_uncertain && m->rules->trace && origin.flaw != FLAW_NEW_COMPUTATION &&
      (!origin.reader || !trace_has_kinds_of(m, right)))
    origin = (Origin){FLAW_NEW_COMPUTATION, m->op};
  fail_by_origin(m, origin,
                 str_format(m->arena, "has %s as %s%s", text, expected->what, place).data);
}

static bool is_opaque_op(const Op *op) {
  return !op_has(op, OP_TERMINATOR | OP_FUNCTION | OP_CALL | OP_INDIRECT_CALL | OP_GLOBAL) &&
         !op_is(op, "vector.print");
}

// An op that is opaque may have been lowered or renamed, so only the others must correspond.
static const Observation *next_expected(Machine *m, const Observation *seen) {
  const Observed *all = m->rules->expected;
  const Observation *expected = m->observed_count < all->observations.count
                                    ? &all->observations.items[m->observed_count++]
                                    : NULL;
  if (!expected || expected->label != seen->label) {
    m->observed->unmet = expected;
    SUPPORT(m, !is_opaque_op(m->op) && !(expected && is_opaque_op(expected->op)),
            "does not correspond to what the original runs at this point");
    const char *callee = strchr(seen->what, '@'),
               *other = expected ? strchr(expected->what, '@') : NULL;
    SUPPORT(m, !callee || !other || strcmp(callee, other) != 0,
            "calls %s with another signature than the original", callee);
    EXPECT(m, !expected || strcmp(seen->what, expected->what) != 0,
           "has %s that is not the original's", seen->what);
    EXPECT(m, false, "has %s where the original has %s", seen->what,
           expected ? expected->what : "nothing more");
  }
  return expected;
}

static void compare_shapes(Machine *m, const Observation *expected, const Shape *given) {
  const Shape *right = &expected->shape;
  if (right->rank == given->rank &&
      memcmp(right->sizes, given->sizes, (size_t)given->rank * sizeof *given->sizes) == 0)
    return;
  m->observed->unmet = expected;
  EXPECT(m, false, "has the sizes [%s] in place of [%s] for %s",
         list_text(m, given->rank, given->sizes), list_text(m, right->rank, right->sizes),
         expected->what);
}

static void take_number(Machine *m, Observation *seen, const Observation *expected,
                        const Type *scalar, Datum datum, const int64_t *at) {
  Number number = datum.view ? (Number){0} : wrapped(scalar, datum.number);
  if (number.defined && number.term)
    require_comparison(m);
  if (expected) {
    Number right = m->rules->expected->numbers.items[expected->numbers.first + seen->numbers.count];
    compare(m, expected, scalar, right, number, at);
  } else {
    VEC_PUSH(&m->ctx->arena, &m->observed->numbers, number);
    if (!number.defined && number.term)
      m->observed->doubt = m->op;
  }
  seen->numbers.count++;
}

// The lanes of a vector that is an element are all at its `place`, which is otherwise NULL.
static void take_numbers(Machine *m, Observation *seen, const Observation *expected,
                         const Type *type, Datum datum, const int64_t *place) {
  const View *view = as_type(m, type, datum).view;
  const Type *scalar = type_element_or_self(type);
  if (!view) {
    take_number(m, seen, expected, scalar, datum, NULL);
  } else if (scalar->kind == TYPE_VECTOR) {
    afford(m, view_count(view), 1);
    FOR_EACH_POINT (at, view->rank, view->sizes)
      take_numbers(m, seen, expected, scalar, view_load(m, view, at), at);
  } else if (m->rules->summarizes && view_count(view) > SMALL) {
    spare(m, view_count(view), 1);
    take_number(m, seen, expected, scalar, (Datum){view_fingerprint(m, view, NULL)}, NULL);
  } else {
    afford(m, view_count(view), 1);
    FOR_EACH_POINT (at, view->rank, view->sizes)
      take_number(m, seen, expected, scalar, view_load(m, view, at), place ? place : at);
  }
}

Shape view_shape(const View *view) {
  Shape shape = {view ? view->rank : 0};
  for (int32_t dim = 0; dim < shape.rank; dim++)
    shape.sizes[dim] = view->sizes[dim];
  return shape;
}

bool observe_datum(Machine *m, Observation seen, const Type *type, Datum datum, Observing how) {
  seen.op = m->op;
  seen.shape = view_shape(datum.view);
  seen.numbers = (Span){m->observed->numbers.count, 0};
  const Observation *expected = m->rules->expected ? next_expected(m, &seen) : NULL;
  bool is_invalid = type_is_shaped(type) && (!datum.view || datum.view->storage->freed);
  bool is_skipped = expected ? !expected->numbers.count : is_invalid && how == OBSERVE_IF_VALID;
  if (!is_skipped && how != OBSERVE_NOTHING) {
    EXPECT(m, datum.view || !type_is_shaped(type), "uses an undefined buffer");
    if (expected)
      compare_shapes(m, expected, &seen.shape);
    take_numbers(m, &seen, expected, type, datum, NULL);
  }
  if (expected)
    return expected->is_written;
  VEC_PUSH(&m->ctx->arena, &m->observed->observations, seen);
  return seen.is_written;
}
