// The compiled form of a row's `format`, shared by the reading and printing halves.
#ifndef BUFD_CORE_SYNTAX_FORMAT_ELEMENTS_H
#define BUFD_CORE_SYNTAX_FORMAT_ELEMENTS_H

#include "core/ir/signature_parts.h"

typedef enum ElementKind {
  ELEMENT_LITERAL,   // text
  ELEMENT_OPERANDS,  // part
  ELEMENT_TYPES,     // part
  ELEMENT_SIGNATURE, // part, second
  ELEMENT_MIXED,     // part: the values; second: the integers
  ELEMENT_PROPERTY,  // part
  ELEMENT_BARE,      // part
  ELEMENT_FULL,      // part
  ELEMENT_REGION,    // part
  ELEMENT_SUCCESSOR, // part
  ELEMENT_ATTR_DICT,
  ELEMENT_ATTR_DICT_KEYWORD,
  ELEMENT_OPTIONAL, // The `length` elements that follow are its own.
} ElementKind;

// The index of the parts that stand for all operands and for all results.
enum { ALL_GROUPS = MAX_PARTS };

typedef struct Element {
  ElementKind kind;
  bool space_before;
  Str text; // Ends in NUL.
  const Part *part, *second;
  // An optional group's size, and how far after it are the elements that decide whether it is read
  // and whether it is printed.
  uint32_t length, first_token, first_variable;
} Element;

// How a group gets the types that the text does not give: `fixed`, or derived from `source`.
typedef struct Inference {
  const Part *group;
  const Type *fixed;
  Derivation derivation;
  const Part *source;
} Inference;

typedef struct Format {
  VEC(Element) elements;
  VEC(Inference) inferences; // Each source comes before what derives from it.
  VEC(const char *) elided;  // Properties that elements show. Ends with NULL.
  uint32_t region_count;     // Up to the last one that an element shows, unless that is variadic.
  bool has_attr_dict;
  bool gives_result_sizes; // The types of each group imply resultSegmentSizes.
} Format;

// Compiles the op's format on first use, and stops the job if it is faulty.
const Format *format_of(Context *ctx, const OpInfo *info);

static inline bool element_is_unit(const Element *element) {
  return element->kind == ELEMENT_PROPERTY && element->part->kind->form == PROPERTY_UNIT;
}

#endif
