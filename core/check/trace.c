// Finds where a program first departs from the original. The original's run records each step: an
// op's kind with the hashes of its operands. In the other run, each number carries its origin,
// which is the read that fetched it and the write that put it there. The first step that the
// original never took, on a number from memory, makes that origin wrong, and all that follows
// inherits it.
//
// A step of a kind that the original never took shows only that the two compute in different ways.
// So does one that the other program leaves out. To tell that, the origin of a number of the
// original is its derivation.
#include "core/check/machine.h"

// Sets of hashes need no items.
static bool is_any(const void *item, const void *key) {
  (void)item, (void)key;
  return true;
}

bool has_hash(const HashSet *set, uint64_t hash) {
  return hash_set_find(set, hash, is_any, NULL) != NULL;
}

void add_hash(Machine *m, HashSet *set, uint64_t hash) {
  if (!has_hash(set, hash))
    hash_set_add(&m->ctx->arena, set, hash, set);
}

static bool is_recording(const Machine *m) {
  return !m->rules->expected;
}

// Whether the original took the step.
static bool is_familiar(Machine *m, uint64_t step) {
  HashSet *steps = &m->rules->trace->steps;
  if (is_recording(m))
    add_hash(m, steps, step);
  return has_hash(steps, step);
}

static bool is_same_origin(const void *item, const void *key) {
  const Origin *a = item, *b = key;
  return a->flaw == b->flaw && a->reader == b->reader && a->writer == b->writer;
}

uint32_t trace_origin(Machine *m, Flaw flaw, const Op *reader, const Op *writer) {
  if (!m->rules->trace || is_recording(m))
    return 0;
  Origin origin = {flaw, reader, writer, m->origins.count + 1};
  uint64_t hash = hash_pointer(hash_pointer(mix(flaw, 0), reader) * 3, writer);
  Origin *known_origin = hash_set_find(&m->origin_set, hash, is_same_origin, &origin);
  if (known_origin)
    return known_origin->number;
  VEC_PUSH(m->arena, &m->origins, origin);
  hash_set_add(m->arena, &m->origin_set, hash, arena_copy(m->arena, &origin, sizeof origin));
  return origin.number;
}

Origin origin_of(const Machine *m, uint32_t origin) {
  return origin && !is_recording(m) ? m->origins.items[origin - 1] : (Origin){0};
}

static uint32_t derivation_new(Machine *m, uint64_t kind, uint32_t a, uint32_t b) {
  Trace *trace = m->rules->trace;
  VEC_PUSH(&m->ctx->arena, &trace->derivations, (Derivation){kind, {a, b}});
  return trace->derivations.count;
}

uint32_t trace_choose(Machine *m, uint32_t a, uint32_t b) {
  if (is_recording(m) && a && b && a != b)
    return derivation_new(m, 0, a, b);
  return !a || origin_of(m, b).flaw > origin_of(m, a).flaw ? b : a;
}

void trace_kind(Machine *m, uint64_t kind) {
  if (m->rules->trace && !is_recording(m))
    add_hash(m, &m->kinds, mix(kind, m->context));
}

bool trace_has_kinds_of(Machine *m, Number original) {
  const Trace *trace = m->rules->trace;
  bool *is_needed = ARENA_ARRAY(m->arena, bool, trace->derivations.count + 1);
  is_needed[original.origin] = true;
  for (uint32_t i = original.origin; i > 0; i--) {
    const Derivation *derivation = &trace->derivations.items[i - 1];
    if (!is_needed[i])
      continue;
    if (derivation->kind && !has_hash(&m->kinds, derivation->kind))
      return false;
    is_needed[derivation->from[0]] = is_needed[derivation->from[1]] = true;
  }
  return true;
}

Number trace_read(Machine *m, Number number, const Storage *storage, const Op *writer) {
  if (origin_of(m, number.origin).flaw != FLAW_NONE || is_recording(m))
    return number;
  number.origin = writer ? trace_origin(m, FLAW_NONE, m->op, writer)
                         : trace_origin(m, FLAW_NEVER_WRITTEN, m->op, storage->allocated_by);
  return number;
}

// The origin of the operand that the original never gave to such a step, or failing that, of any.
static Origin suspect(Machine *m, uint64_t kind, const Number *in, uint32_t count) {
  Origin any = {0}, strange = {0};
  bool has_strange = false;
  for (uint32_t i = count; i-- > 0;) {
    Origin origin = origin_of(m, in[i].origin);
    any = origin.reader ? origin : any;
    if (!is_familiar(m, mix(kind, number_hash(in[i])))) {
      strange = origin;
      has_strange = true;
    }
  }
  return has_strange ? strange : any;
}

uint32_t trace_step(Machine *m, uint64_t kind, const Number *in, uint32_t count, Number result) {
  uint32_t inherited = 0;
  uint64_t step = kind = mix(kind, m->context);
  for (uint32_t i = 0; i < count; i++) {
    step = mix(step, number_hash(in[i]));
    if (is_recording(m) || origin_of(m, in[i].origin).flaw != FLAW_NONE)
      inherited = trace_choose(m, inherited, in[i].origin);
  }
  Origin origin = suspect(m, kind, in, count);
  bool is_known_kind = is_familiar(m, kind);
  if (is_familiar(m, mix(step, 0)) || inherited)
    return is_recording(m) && result.term ? derivation_new(m, kind, inherited, 0) : inherited;
  if (is_known_kind && origin.reader)
    return trace_origin(m, FLAW_OTHER_CONTENTS, origin.reader, origin.writer);
  // New steps on exact numbers are harmless: bufferizing adds them for flags and offsets.
  return result.term ? trace_origin(m, FLAW_NEW_COMPUTATION, m->op, NULL) : 0;
}
