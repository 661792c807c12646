// Puts questions to the job's hooks (core/bufd_hooks.h), and checks and remembers their answers. A
// faulty answer is an error at `loc`.
#ifndef BUFD_CORE_BUFFERS_HOOKS_H
#define BUFD_CORE_BUFFERS_HOOKS_H

#include "core/bufd_hooks.h"
#include "core/ir/attr.h"
#include "core/ir/row.h"

bufd_verdict hooks_filter_op(const Context *ctx, const char *name);
bufd_verdict hooks_filter_function(Context *ctx, const char *pass, Str name);
bool hooks_infer_result_layouts(const Context *ctx);
int64_t hooks_alignment(Context *ctx, Loc loc, int64_t fallback);

// NULL for the default space.
const Attr *hooks_default_memory_space(Context *ctx, Loc loc);

// What the hooks say of a tensor's buffer type. Members without an answer are zero.
typedef struct Conversion {
  const Type *type;
  const Attr *layout;
  const Attr *memory_space;
  bool has_layout, has_memory_space; // Their defaults are answers too.
} Conversion;

// `last` is asked after the job's hooks, and must last as long as the job.
Conversion hooks_convert(Context *ctx, Loc loc, const Type *tensor, const Attr *memory_space,
                         bufd_place place, const bufd_hooks *last);

// NULL if none answers.
const Type *hooks_resolve_mismatch(Context *ctx, Loc loc, const Type *first, const Type *second);

typedef enum BufferAction {
  ACTION_CAST,
  ACTION_ALLOCATE,
  ACTION_COPY,
  ACTION_FREE,
  ACTION_ADDRESS
} BufferAction;

typedef struct ChosenOp {
  const OpInfo *info; // NULL if none answers.
  const Attr *attributes;
} ChosenOp;

// `second` is the target of a cast or a copy, and otherwise NULL.
ChosenOp hooks_choose_op(Context *ctx, Loc loc, BufferAction action, const Type *first,
                         const Type *second);

// Whether it is that op, with no attribute of its own but an alignment.
bool op_is_as_chosen(const Op *op, ChosenOp chosen);

#endif
