// What a row's `parse` function reads with. Nothing here returns an error: a fault gives a
// diagnostic and stops the job. Lists grow on the scratch arena, and last until the op is created.
#ifndef BUFD_CORE_SYNTAX_PARSER_H
#define BUFD_CORE_SYNTAX_PARSER_H

#include "core/ir/build.h"

// A use of a value, as written, before its type is known.
typedef struct OperandName {
  Str name; // Without the '%'.
  uint32_t result;
  Loc loc;
} OperandName;

typedef VEC(OperandName) OperandNames;

// An argument of a region's entry block that the op's own syntax declares.
typedef struct ArgumentDecl {
  OperandName name;
  const Type *type;
  Loc loc; // Unknown, until parse_trailing_location sets it, stands for the name's place.
} ArgumentDecl;

typedef VEC(ArgumentDecl) ArgumentDecls;

Context *parser_context(const Parser *parser);
Loc parser_loc(const Parser *parser); // Of the next token.
_Noreturn void parser_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2);

// How many results the text names before the op that is being read.
uint32_t parser_named_results(const Parser *parser);

// For results whose types are not spelt out: a few bytes, as in "%a:2000000000", can name any
// number. Fails past a limit, unless the op has as many operands.
void limit_implied_results(const OpState *state, uint64_t count, uint32_t operand_count);

// `token` is a keyword or punctuation, such as "to", "(" or "->".
bool parser_at(const Parser *parser, const char *token);
bool parser_accept(Parser *parser, const char *token);
void parser_expect(Parser *parser, const char *token);

bool parser_at_operand(const Parser *parser);
bool parser_at_keyword(const Parser *parser);
bool parser_at_integer(const Parser *parser); // With or without a minus sign.
bool parser_at_string(const Parser *parser);
bool parser_at_symbol(const Parser *parser);
bool parser_at_successor(const Parser *parser);
bool parser_at_type(const Parser *parser);
bool parser_at_attribute(const Parser *parser);

Str parse_keyword(Parser *parser);
int64_t parse_integer(Parser *parser);
Str parse_string(Parser *parser);      // Unescaped.
Str parse_symbol_name(Parser *parser); // @name

const Type *parse_type(Parser *parser);
void parse_type_list(Parser *parser, TypeVec *types);    // a, b: one or more
void parse_result_types(Parser *parser, TypeVec *types); // a, or (a, b), or ()

// If `type` is not NULL, a literal takes it and has no ": type" of its own.
const Attr *parse_attribute(Parser *parser, const Type *type);

// {a = 1, b} if it is there, through state_set_all. The second wants `attributes` before it.
void parse_attr_dict(Parser *parser, OpState *state);
void parse_attr_dict_with_keyword(Parser *parser, OpState *state);

// loc(...) if it is there, and otherwise `fallback`.
Loc parse_trailing_location(Parser *parser, Loc fallback);

OperandName parse_operand(Parser *parser);
void parse_operand_list(Parser *parser, OperandNames *names); // %a, %b: none or more

// The value may be defined later in the text, so look at nothing but its type.
Value *resolve_operand(Parser *parser, OperandName name, const Type *type);

// Each adds one operand group: with a type for each name, or with one type for all.
void resolve_group(Parser *parser, OpState *state, const OperandNames *names, Types types);
void resolve_group_as(Parser *parser, OpState *state, const OperandNames *names, const Type *type);

Block *parse_successor(Parser *parser);

// { ... }. Adds the region to the state, and the row's `terminator` to a block that lacks one.
// With no arguments and no ops the region stays empty, unless the row has a `terminator` or
// OP_NO_TERMINATOR.
Region *parse_region(Parser *parser, OpState *state, const ArgumentDecl *arguments, uint32_t count);

// An affine expression over values, such as `%i + symbol(%n) * 2`. Values that are new are
// appended to `dims` and `symbols`.
const AffineExpr *parse_affine_expr_of_values(Parser *parser, OperandNames *dims,
                                              OperandNames *symbols);

#endif
