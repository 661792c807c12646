// The lists in the syntax of loops and calls: operands, arguments of the body, and results.
#ifndef BUFD_CORE_DIALECTS_COMMON_ASSIGNMENTS_H
#define BUFD_CORE_DIALECTS_COMMON_ASSIGNMENTS_H

#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

// (%i, %j): appends arguments of type index.
void parse_induction_variables(Parser *parser, ArgumentDecls *arguments);
void print_induction_variables(Printer *printer, const Block *body, uint32_t count);

// (%a, %b) or [%a, %b]
OperandNames parse_operands_in(Parser *parser, const char *open, const char *close);
void print_operands_in(Printer *printer, const char *open, const Op *op, Span operands,
                       const char *close);

// (%argument = %init, ...): appends arguments that have no type yet, and their initial values.
void parse_assignments(Parser *parser, ArgumentDecls *arguments, OperandNames *inits);

// Adds `inits` as an operand group, and gives their types to as many of the last arguments.
void resolve_assignments(Parser *parser, OpState *state, ArgumentDecls *arguments,
                         const OperandNames *inits, Types types);

// Pairs `inits` with as many of the last arguments of the op's first region.
void print_assignments(Printer *printer, const Op *op, Span inits);

// -> a, or -> (a, b), if it is there. The types become the op's results.
void parse_arrow_results(Parser *parser, OpState *state);

// " -> (a)", or nothing for an op without results. The second omits parentheses where it can.
void print_arrow_results(Printer *printer, const Op *op);
void print_short_arrow_results(Printer *printer, const Op *op);

// What follows the condition of an `if`: results, a region, perhaps `else` and one, and attributes.
void parse_branches(Parser *parser, OpState *state);

// a, b
void print_op_result_types(Printer *printer, const Op *op);

#endif
