// What a row's `print` function writes with. Nothing here adds a space unless it says so.
#ifndef BUFD_CORE_SYNTAX_PRINTER_H
#define BUFD_CORE_SYNTAX_PRINTER_H

#include "core/ir/op.h"
#include "core/support/writer.h"

Context *printer_context(const Printer *printer);
Writer *printer_writer(Printer *printer);

void print_text(Printer *printer, const char *text);
void print_int(Printer *printer, int64_t value);
void print_string(Printer *printer, Str text);      // Quoted and escaped.
void print_symbol_name(Printer *printer, Str name); // @name

// A line break and the op's indentation, with `extra` more levels.
void print_newline(Printer *printer, unsigned extra);

void print_type(Printer *printer, const Type *type);
void print_types(Printer *printer, Types types);        // a, b
void print_result_types(Printer *printer, Types types); // a, or (a, b), or ()
void print_attr(Printer *printer, const Attr *attr);
void print_attr_without_type(Printer *printer, const Attr *attr);

// " {a = 1, b}", or nothing. It holds the op's attributes and properties, less those named in
// `elided` (which ends with NULL, or is NULL) and properties at their default. The second puts
// " attributes" before it.
void print_attr_dict(Printer *printer, const Op *op, const char *const *elided);
void print_attr_dict_with_keyword(Printer *printer, const Op *op, const char *const *elided);
#define ELIDE(...) ((const char *const[]){__VA_ARGS__, NULL})

void print_value(Printer *printer, const Value *value);
void print_operands(Printer *printer, const Op *op, Span span);      // %a, %b
void print_operand_types(Printer *printer, const Op *op, Span span); // a, b
void print_argument(Printer *printer, const Value *argument);        // %a: i32 loc(...)
void print_successor(Printer *printer, const Block *block);

// " loc(...)" when debug information is wanted.
void print_trailing_location(Printer *printer, Loc loc);

typedef uint32_t RegionStyle;
enum {
  REGION_PLAIN = 0,
  REGION_HIDE_ARGUMENTS = 1 << 0,       // The op's own syntax has declared them.
  REGION_HIDE_BARE_TERMINATOR = 1 << 1, // The row's `terminator`, if it has nothing to say.
  REGION_INDENTED = 1 << 2,             // One level deeper than the op, closing brace included.
};
void print_region(Printer *printer, const Region *region, RegionStyle style);

// A whole op in generic form, from its quoted name on.
void print_generic_op(Printer *printer, const Op *op);

// The counterpart of parse_affine_expr_of_values.
void print_affine_expr_of_values(Printer *printer, const AffineExpr *expr, const Use *dims,
                                 const Use *symbols);

#endif
