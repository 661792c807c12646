// The two ways in which affine ops spell a map together with its operands.
#include "core/dialects/affine/affine.h"
#include "core/dialects/common/assignments.h"

#include <inttypes.h>

AppliedMap affine_applied_map(const Op *op, const char *property, uint32_t first) {
  return (AppliedMap){op_property(op, property), first};
}

void affine_parse_map_operands(Parser *parser, OpState *state, const Attr *map) {
  Loc loc = parser_loc(parser);
  OperandNames names = parse_operands_in(parser, "(", ")");
  uint32_t dims = names.count;
  if (parser_accept(parser, "[")) {
    parse_operand_list(parser, &names);
    parser_expect(parser, "]");
  }
  if (map && (dims != map->dims || names.count - dims != map->symbols))
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected operands for %u dimensions and %u symbols",
            map->dims, map->symbols);
  resolve_group_as(parser, state, &names, type_index(state->ctx));
}

void affine_print_applied_map(Printer *printer, const Op *op, AppliedMap applied) {
  const Attr *map = applied.map;
  print_attr(printer, map);
  print_operands_in(printer, "(", op, (Span){applied.first, map->dims}, ")");
  if (map->symbols)
    print_operands_in(printer, "[", op, (Span){applied.first + map->dims, map->symbols}, "]");
}

void affine_parse_exprs(Parser *parser, InlineMap *map, const char *closer) {
  if (parser_accept(parser, closer))
    return;
  do {
    const AffineExpr *expr = parse_affine_expr_of_values(parser, &map->dims, &map->symbols);
    VEC_PUSH(&parser_context(parser)->scratch, &map->results, expr);
  } while (parser_accept(parser, ","));
  parser_expect(parser, closer);
}

void affine_print_exprs(Printer *printer, const Op *op, AppliedMap applied, Span results) {
  const Use *dims = op->operand_count ? op->operands + applied.first : NULL;
  const Use *symbols = dims ? dims + applied.map->dims : NULL;
  for (uint32_t i = 0; i < results.count; i++) {
    if (i > 0)
      print_text(printer, ", ");
    print_affine_expr_of_values(printer, applied.map->exprs[results.first + i], dims, symbols);
  }
}

void affine_require_inputs(Context *ctx, const Op *op, const char *what, const Attr *map,
                           uint32_t count) {
  REQUIRE(ctx, op, count == affine_input_count(map),
          "needs %" PRIu64 " operands for %s, but has %u", affine_input_count(map), what, count);
}
