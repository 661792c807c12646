#include "core/ir/constraint.h"

#include "core/ir/layout.h"
#include "core/ir/spelling.h"

#include <ctype.h>

typedef enum Narrowing {
  ALL,
  ONLY_SIGNLESS,
  ONLY_RANKED,
  ONLY_STATIC,
  ONLY_STRIDED,
  ONLY_TENSOR_LIKE,
  ONLY_BUFFER
} Narrowing;

typedef struct TypeFamily {
  const char *name, *phrase;
  uint32_t kinds; // A bit for each TypeKind.
  Narrowing narrowing;
} TypeFamily;

#define KIND(name) (1U << TYPE_##name)
enum { SHAPED_KINDS = KIND(VECTOR) | KIND(TENSOR) | KIND(MEMREF) };

static const TypeFamily families[] = {
    {"any", "any type", ~0U},
    {"int", "a signless integer", KIND(INTEGER), ONLY_SIGNLESS},
    {"anyint", "an integer", KIND(INTEGER)},
    {"float", "a float", KIND(FLOAT)},
    {"complex", "a complex number", KIND(COMPLEX)},
    {"vector", "a vector", KIND(VECTOR)},
    {"tensor", "a tensor", KIND(TENSOR)},
    {"memref", "a memref", KIND(MEMREF)},
    {"tensor_like", "a tensor-like type", KIND(TENSOR) | KIND(DIALECT), ONLY_TENSOR_LIKE},
    {"buffer", "a buffer-like type", KIND(MEMREF) | KIND(DIALECT), ONLY_BUFFER},
    {"shaped", "a vector, tensor or memref", SHAPED_KINDS},
    {"function", "a function", KIND(FUNCTION)},
    {"tuple", "a tuple", KIND(TUPLE)},
    {"ranked_tensor", "a ranked tensor", KIND(TENSOR), ONLY_RANKED},
    {"ranked_memref", "a ranked memref", KIND(MEMREF), ONLY_RANKED},
    {"strided_memref", "a strided memref", KIND(MEMREF), ONLY_STRIDED},
    {"static_tensor", "a statically shaped tensor", KIND(TENSOR), ONLY_STATIC},
    {"static_memref", "a statically shaped memref", KIND(MEMREF), ONLY_STATIC},
};

static const struct {
  const char *name, *phrase;
} derivations[] = {
    [DERIVE_SAME] = {"=", "the type of"},
    [DERIVE_ELEMENT] = {"element", "the element type of"},
    [DERIVE_BOOLS] = {"bools", "i1 in the shape of"},
    [DERIVE_TENSOR] = {"tensor_of", "the tensor type that matches"},
};

// Reading

static Constraint *read_inner(RowReader *reader) {
  row_open_angle(reader);
  Constraint *inner = constraint_read(reader);
  row_close_angle(reader);
  return inner;
}

static bool starts_as_name(Str text) {
  return text.length && (isalpha((unsigned char)text.data[0]) || text.data[0] == '_');
}

// !d.name or !d.name<*>, after the '!'.
static Constraint read_dialect_type(RowReader *reader) {
  Str name = row_word(reader), rest = name;
  if (!starts_as_name(str_split(&rest, '.')) || !starts_as_name(rest))
    row_fail(reader, "'!%.*s' is not of the form '!dialect.name'", STR_ARG(name));
  if (row_accept(reader, "<*>"))
    return (Constraint){.type_name = name};
  if (row_accept(reader, "<"))
    row_fail(reader, "parameters cannot be constrained; '!%.*s<*>' accepts any", STR_ARG(name));
  return (Constraint){.fixed = type_intern(reader->ctx, &(Type){TYPE_DIALECT, .text = name})};
}

static Constraint read_alternative(RowReader *reader) {
  if (row_accept(reader, "!"))
    return read_dialect_type(reader);
  if (row_accept(reader, "="))
    return (Constraint){.derivation = DERIVE_SAME, .source_name = row_word(reader)};
  Str word = row_word(reader);
  if (str_is(word, "like"))
    return (Constraint){.inner = read_inner(reader)};
  for (unsigned i = DERIVE_ELEMENT; i < COUNT_OF(derivations); i++) {
    if (str_is(word, derivations[i].name)) {
      row_expect(reader, "(");
      Constraint derived = {.derivation = (Derivation)i, .source_name = row_word(reader)};
      row_expect(reader, ")");
      return derived;
    }
  }
  for (const TypeFamily *family = families; family < families + COUNT_OF(families); family++) {
    if (!str_is(word, family->name))
      continue;
    if (*reader->at != '<')
      return (Constraint){.family = family};
    if (family->kinds & ~(uint32_t)(SHAPED_KINDS | KIND(COMPLEX)))
      row_fail(reader, "'%s' has no elements to constrain", family->name);
    return (Constraint){.family = family, .inner = read_inner(reader)};
  }
  const Type *fixed = row_scalar_type(reader->ctx, word);
  if (!fixed)
    row_fail(reader, "unknown constraint '%.*s'", STR_ARG(word));
  return (Constraint){.fixed = fixed};
}

Constraint *constraint_read(RowReader *reader) {
  Constraint *first = NULL;
  Constraint **link = &first;
  do {
    *link = ARENA_NEW(&reader->ctx->arena, Constraint);
    **link = read_alternative(reader);
    link = &(*link)->next;
  } while (row_accept(reader, "|"));
  return first;
}

// Checking

const Type *derive_type(Context *ctx, Derivation derivation, const Type *source) {
  if (!source)
    return NULL;
  switch (derivation) {
  case DERIVE_SAME:
    return source;
  case DERIVE_ELEMENT:
    return source->element ? source->element : source;
  case DERIVE_BOOLS:
    // A memref is one value, not a collection that an op maps over.
    return type_is_memref(source) ? type_integer(ctx, 1)
                                  : type_with_element(ctx, source, type_integer(ctx, 1));
  case DERIVE_TENSOR:
    return type_is_memref(source) ? type_tensor(ctx, source->rank, source->shape, source->element)
                                  : NULL;
  case DERIVE_NOTHING:
    break;
  }
  return NULL;
}

static const Type *derived_type(Context *ctx, const Constraint *constraint,
                                const TypeSources *sources) {
  return derive_type(ctx, constraint->derivation,
                     sources->type_of(sources->data, constraint->source));
}

static bool family_has(Context *ctx, const TypeFamily *family, const Type *type) {
  if (!(family->kinds & (1U << type->kind)))
    return false;
  switch (family->narrowing) {
  case ONLY_SIGNLESS:
    return type->signedness == SIGNLESS;
  case ONLY_RANKED:
    return type->rank != UNRANKED;
  case ONLY_STATIC:
    return type_has_static_shape(type);
  case ONLY_STRIDED:
    return type->rank != UNRANKED && (!type->layout || memref_strides(ctx, type));
  case ONLY_TENSOR_LIKE:
    return type_is_tensor_like(type);
  case ONLY_BUFFER:
    return type_is_buffer(type);
  case ALL:
    break;
  }
  return true;
}

static bool alternative_accepts(Context *ctx, const Constraint *constraint, const Type *type,
                                const TypeSources *sources) {
  if (constraint->fixed)
    return type == constraint->fixed;
  if (constraint->type_name.length) {
    Str parameters = type->text;
    return type->kind == TYPE_DIALECT &&
           str_equal(str_split(&parameters, '<'), constraint->type_name);
  }
  if (constraint->derivation)
    return type == derived_type(ctx, constraint, sources);
  if (constraint->family)
    return family_has(ctx, constraint->family, type) &&
           (!constraint->inner ||
            constraint_accepts(ctx, constraint->inner, type->element, sources));
  return constraint_accepts(ctx, constraint->inner, type, sources) ||
         ((type->kind == TYPE_VECTOR || type_is_tensor(type)) &&
          constraint_accepts(ctx, constraint->inner, type->element, sources));
}

bool constraint_accepts(Context *ctx, const Constraint *constraint, const Type *type,
                        const TypeSources *sources) {
  for (; constraint; constraint = constraint->next)
    if (alternative_accepts(ctx, constraint, type, sources))
      return true;
  return false;
}

// Describing

static Str alternative_text(Context *ctx, const Constraint *constraint,
                            const TypeSources *sources) {
  Arena *arena = &ctx->scratch;
  if (constraint->fixed)
    return str_format(arena, "'%s'", type_text(ctx, constraint->fixed));
  if (constraint->type_name.length)
    return str_format(arena, "'!%.*s' with any parameters", STR_ARG(constraint->type_name));
  if (constraint->derivation) {
    Str phrase = str_format(arena, "%s '%.*s'", derivations[constraint->derivation].phrase,
                            STR_ARG(constraint->source_name));
    const Type *type = derived_type(ctx, constraint, sources);
    return type ? str_format(arena, "%s ('%s')", phrase.data, type_text(ctx, type)) : phrase;
  }
  if (!constraint->inner)
    return str(constraint->family->phrase);
  const char *inner = constraint_text(ctx, constraint->inner, sources);
  if (constraint->family)
    return str_format(arena, "%s whose element is %s", constraint->family->phrase, inner);
  return str_format(arena, "%s, alone or in a vector or tensor", inner);
}

const char *constraint_text(Context *ctx, const Constraint *constraint,
                            const TypeSources *sources) {
  Writer out = {.arena = &ctx->scratch};
  for (; constraint; constraint = constraint->next) {
    write_str(&out, alternative_text(ctx, constraint, sources));
    if (constraint->next)
      write_text(&out, " or ");
  }
  return writer_result(&out).data;
}
