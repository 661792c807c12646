// The custom syntax of the scf ops that have regions, for their rows.
#ifndef BUFD_CORE_DIALECTS_SCF_SYNTAX_H
#define BUFD_CORE_DIALECTS_SCF_SYNTAX_H

#include "core/ir/row.h"

#define X(name)                                                                                    \
  void scf_parse_##name(Parser *parser, OpState *state);                                           \
  void scf_print_##name(Printer *printer, const Op *op);
X(execute_region)
X(for)
X(forall)
X(if)
X(index_switch)
X(parallel)
X(while)
#undef X

// One of the three lists that give the iterations of an scf.forall: lower bounds, upper bounds and
// steps, in that order.
typedef struct ForallBound {
  const char *operands, *statics; // The names of the operand group and of the property.
} ForallBound;

enum { FORALL_LOWER, FORALL_UPPER, FORALL_STEP, FORALL_BOUND_COUNT };
extern const ForallBound forall_bounds[FORALL_BOUND_COUNT];

#endif
