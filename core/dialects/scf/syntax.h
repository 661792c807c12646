// The custom syntax of the scf ops that have regions, for their rows.
#ifndef BUFD_CORE_DIALECTS_SCF_SYNTAX_H
#define BUFD_CORE_DIALECTS_SCF_SYNTAX_H

#include "core/ir/row.h"

ParseOp scf_parse_execute_region, scf_parse_for, scf_parse_forall, scf_parse_if,
    scf_parse_index_switch, scf_parse_parallel, scf_parse_while;
PrintOp scf_print_execute_region, scf_print_for, scf_print_forall, scf_print_if,
    scf_print_index_switch, scf_print_parallel, scf_print_while;

// One of the three lists that give the iterations of an scf.forall: lower bounds, upper bounds and
// steps, in that order.
typedef struct ForallBound {
  const char *operands, *statics; // The names of the operand group and of the property.
} ForallBound;

enum { FORALL_LOWER, FORALL_UPPER, FORALL_STEP, FORALL_BOUND_COUNT };
extern const ForallBound forall_bounds[FORALL_BOUND_COUNT];

#endif
