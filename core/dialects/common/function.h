// The syntax and checks of function-like ops and their returns.
#ifndef BUFD_CORE_DIALECTS_COMMON_FUNCTION_H
#define BUFD_CORE_DIALECTS_COMMON_FUNCTION_H

#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

#define SIGNATURE_ATTRS_PROPERTIES "arg_attrs:array<dict>?, res_attrs:array<dict>?"

// Columns of a function. `more_properties` is empty or starts with a comma.
#define FUNCTION_LIKE(more_properties, more_traits)                                                \
  .properties = "sym_name:name, function_type:type, "                                              \
                "sym_visibility:string?, " SIGNATURE_ATTRS_PROPERTIES more_properties,             \
  .regions = "body?", .traits = OP_FUNCTION | OP_SYMBOL | OP_ISOLATED | (more_traits),             \
  .parse = parse_function, .print = print_function, .verify = verify_function

void parse_function(Parser *parser, OpState *state);
void print_function(Printer *printer, const Op *op);
void verify_function(Context *ctx, const Op *op);

// For a terminator whose row allows only a function as its parent.
void verify_function_return(Context *ctx, const Op *op);

// (a, b) -> c. Its results become the op's.
const Type *parse_function_type(Parser *parser, OpState *state);

// public, private or nested, if one is there. It becomes the op's sym_visibility.
bool parse_visibility(Parser *parser, OpState *state);

#endif
