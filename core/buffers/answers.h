// Reads the types and attributes that hooks give as text. A faulty one is an error at `loc`.
#ifndef BUFD_CORE_BUFFERS_ANSWERS_H
#define BUFD_CORE_BUFFERS_ANSWERS_H

#include "core/ir/attr.h"

// `like` is the tensor or buffer that the answer is for. Where both are shaped, they must hold the
// same elements.
const Type *answer_buffer_type(Context *ctx, Loc loc, const char *text, const Type *like);

// These two give NULL for the default.
const Attr *answer_layout(Context *ctx, Loc loc, const char *text, const Type *tensor);
const Attr *answer_memory_space(Context *ctx, Loc loc, const char *text);

const Attr *answer_attributes(Context *ctx, Loc loc, const char *text);

typedef enum AnswerKind {
  ANSWER_TYPE,
  ANSWER_LAYOUT,
  ANSWER_MEMORY_SPACE,
  ANSWER_ATTRIBUTES
} AnswerKind;

// Finds the faults that show whatever the question. It is for a context in which no type or
// attribute has been made yet, and leaves it so.
void answer_check(Context *ctx, Loc loc, AnswerKind kind, const char *text);

#endif
