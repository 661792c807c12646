#include "core/dialects/buffer_models.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/syntax/dense.h"
#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

static Span br_operands(const Op *op, uint32_t successor) {
  (void)successor;
  return (Span){0, op->operand_count};
}

static Span cond_br_operands(const Op *op, uint32_t successor) {
  return op_operand_group(op, successor == 0 ? "trueDestOperands" : "falseDestOperands");
}

static void verify_cond_br(Context *ctx, const Op *op) {
  const Attr *weights = op_property(op, "branch_weights");
  if (!weights || weights->count == 0)
    return;
  REQUIRE(ctx, op, weights->count == 2, "needs two branch weights, not %u", weights->count);
  REQUIRE(ctx, op, weights->ints[0] || weights->ints[1], "needs a branch weight that is not zero");
}

// Switch. Successor 0 is the default, and case N is successor N + 1.

// Where each case's operands start, for every list of sizes that was asked about, so that a walk
// over a switch's successors takes linear time. Kept in the cache of the op's info.
typedef struct CaseStarts {
  Arena *arena;
  PtrMap by_sizes;
} CaseStarts;

static void prepare_case_starts(Context *ctx, const Op *op) {
  if (op->info->cache)
    return;
  CaseStarts *cache = ARENA_NEW(&ctx->arena, CaseStarts);
  cache->arena = &ctx->arena;
  ((OpInfo *)op->info)->cache = cache;
}

static uint32_t case_start(CaseStarts *cache, const Attr *sizes, uint32_t index) {
  if (!cache) { // The job has verified no switch yet.
    uint32_t start = 0;
    for (uint32_t i = 0; i < index; i++)
      start += (uint32_t)sizes->ints[i];
    return start;
  }
  uint32_t *starts = ptr_map_get(&cache->by_sizes, sizes);
  if (!starts) {
    starts = ARENA_ARRAY(cache->arena, uint32_t, sizes->count);
    for (uint32_t i = 1; i < sizes->count; i++)
      starts[i] = starts[i - 1] + (uint32_t)sizes->ints[i - 1];
    *ptr_map_slot(cache->arena, &cache->by_sizes, sizes) = starts;
  }
  return starts[index];
}

static Span switch_operands(const Op *op, uint32_t successor) {
  if (successor == 0)
    return op_operand_group(op, "defaultOperands");
  const Attr *sizes = op_property(op, "case_operand_segments");
  uint32_t start = case_start(op->info->cache, sizes, successor - 1);
  return (Span){op_operand_group(op, "caseOperands").first + start,
                (uint32_t)sizes->ints[successor - 1]};
}

static void verify_switch(Context *ctx, const Op *op) {
  prepare_case_starts(ctx, op);
  uint32_t cases = op->successor_count - 1;
  const Attr *sizes = op_property(op, "case_operand_segments");
  REQUIRE(ctx, op, sizes->count == cases, "has %u operand segments for %u cases", sizes->count,
          cases);
  int64_t total = 0;
  for (uint32_t i = 0; i < cases; i++) {
    REQUIRE(ctx, op, sizes->ints[i] >= 0, "has an operand segment of negative size");
    total += sizes->ints[i];
  }
  REQUIRE(ctx, op, total == op_operand_group(op, "caseOperands").count,
          "has operand segments that do not add up to its case operands");

  const Attr *values = op_property(op, "case_values");
  REQUIRE(ctx, op, values ? values->kind == ATTR_DENSE : cases == 0,
          "needs its case values as a dense constant");
  if (!values)
    return;
  REQUIRE(ctx, op, values->type->element == op_operand_type(op, 0),
          "needs case values of the flag's type, '%s'", type_text(ctx, op_operand_type(op, 0)));
  REQUIRE(ctx, op, type_element_count(values->type) == cases,
          "needs one value for each of its %u cases", cases);
}

// ^bb1(%a : i32). The operands go to the last group; returns their number.
static uint32_t parse_destination(Parser *parser, OpState *state) {
  state_add_successor(state, parse_successor(parser));
  if (!parser_accept(parser, "("))
    return 0;
  OperandNames names = {0};
  TypeVec types = {0};
  parse_operand_list(parser, &names);
  parser_expect(parser, ":");
  parse_type_list(parser, &types);
  if (names.count != types.count)
    parser_fail(parser, "expected %u types, but found %u", names.count, types.count);
  parser_expect(parser, ")");
  for (uint32_t i = 0; i < names.count; i++)
    state_extend_group(state, resolve_operand(parser, names.items[i], types.items[i]));
  return names.count;
}

// Signed or unsigned, and wrapped to the width of `type`.
static const Attr *parse_case_value(Parser *parser, const Type *type) {
  Context *ctx = parser_context(parser);
  if (!parser_at_integer(parser))
    parser_fail(parser, "expected a case value");
  if (type->width > 64)
    return parse_attribute(parser, type);
  return attr_integer(ctx, type, parse_attribute(parser, type_integer(ctx, 64))->value);
}

static void parse_switch(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  OperandName flag = parse_operand(parser);
  parser_expect(parser, ":");
  Loc type_loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if (type->kind != TYPE_INTEGER)
    fail_at(ctx, DIAG_SYNTAX, type_loc, "expected an integer type");
  state_add_operand(state, resolve_operand(parser, flag, type));
  parser_expect(parser, ",");
  parser_expect(parser, "[");
  parser_expect(parser, "default");
  parser_expect(parser, ":");
  state_add_group(state, NULL, 0);
  parse_destination(parser, state);

  AttrVec values = {0};
  IntVec sizes = {0};
  state_add_group(state, NULL, 0);
  while (parser_accept(parser, ",")) {
    VEC_PUSH(&ctx->scratch, &values, parse_case_value(parser, type));
    parser_expect(parser, ":");
    VEC_PUSH(&ctx->scratch, &sizes, parse_destination(parser, state));
  }
  parser_expect(parser, "]");
  parse_attr_dict(parser, state);

  state_set(state, "case_operand_segments", attr_int_array(ctx, 32, sizes.items, sizes.count));
  if (values.count) {
    const Type *vector = type_vector(ctx, 1, &(int64_t){values.count}, type);
    state_set(state, "case_values", attr_dense(ctx, vector, values.items, values.count));
  }
}

static void print_destination(Printer *printer, const Op *op, uint32_t successor, Span operands) {
  print_text(printer, ": ");
  print_successor(printer, op->successors[successor]);
  if (operands.count == 0)
    return;
  print_text(printer, "(");
  print_operands(printer, op, operands);
  print_text(printer, " : ");
  print_operand_types(printer, op, operands);
  print_text(printer, ")");
}

// As in mlir-opt, a narrow integer has no sign. From 64 bits on it keeps it, since mlir-opt cannot
// read the unsigned form back.
static void print_case_value(Printer *printer, const Attr *value) {
  uint32_t width = value->type->width;
  if (width < 64)
    write_uint(printer_writer(printer), (uint64_t)value->value & ((UINT64_C(1) << width) - 1));
  else if (width == 64)
    print_int(printer, value->value);
  else
    print_attr_without_type(printer, value);
}

static void print_switch(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
  print_text(printer, ", [");
  print_newline(printer, 1);
  print_text(printer, "default");
  Span operands = switch_operands(op, 0);
  print_destination(printer, op, 0, operands);

  const Attr *sizes = op_property(op, "case_operand_segments");
  if (sizes->count) {
    const Attr *const *values =
        dense_elements(printer_context(printer), op_property(op, "case_values"), sizes->count);
    for (uint32_t i = 0; i < sizes->count; i++) {
      print_text(printer, ",");
      print_newline(printer, 1);
      print_case_value(printer, values[i]);
      operands = (Span){operands.first + operands.count, (uint32_t)sizes->ints[i]};
      print_destination(printer, op, i + 1, operands);
    }
    print_newline(printer, 0);
  }
  print_text(printer, "]");
  print_attr_dict(printer, op,
                  ELIDE("case_values", "case_operand_segments", "operandSegmentSizes"));
}

// mlir-opt refuses a result number, as in %1#0, among the default's operands.
static bool switch_needs_generic_form(const Op *op) {
  Span operands = switch_operands(op, 0);
  for (uint32_t i = 0; i < operands.count; i++) {
    const Op *source = op_operand(op, operands.first + i)->op;
    if (source && source->result_count > 1)
      return true;
  }
  return false;
}

#define DESTINATION(name) " $" name " (? ( $" name "Operands : type($" name "Operands) ) )? "

static const OpRow rows[] = {
    {"cf.assert", .traits = OP_STATED_MEMORY, .operands = "arg:i1", .properties = "msg:string",
     .format = "$arg , $msg attr-dict", .simplify = cf_simplify_assert},
    {"cf.br", .operands = "destOperands:any*", .successors = "dest",
     .format = DESTINATION("dest") "attr-dict", .traits = OP_PURE | OP_TERMINATOR,
     .successor_operands = br_operands, .buffers = &control_flow_buffers},
    {"cf.cond_br", .operands = "condition:i1, trueDestOperands:any*, falseDestOperands:any*",
     .properties = "branch_weights:ints32?", .successors = "trueDest, falseDest",
     .format = "$condition (? weights ( $branch_weights ) )? ," DESTINATION(
         "trueDest") "," DESTINATION("falseDest") "attr-dict",
     .traits = OP_PURE | OP_TERMINATOR, .verify = verify_cond_br,
     .successor_operands = cond_br_operands, .buffers = &control_flow_buffers,
     .simplify = cf_simplify_cond_br},
    {"cf.switch", .operands = "flag:anyint, defaultOperands:any*, caseOperands:any*",
     .properties = "case_values:elements?, case_operand_segments:ints32",
     .successors = "defaultDestination, caseDestinations*", .traits = OP_PURE | OP_TERMINATOR,
     .verify = verify_switch, .parse = parse_switch, .print = print_switch,
     .needs_generic_form = switch_needs_generic_form, .successor_operands = switch_operands,
     .buffers = &control_flow_buffers, .simplify = cf_simplify_switch},
};

const Dialect cf_dialect = {"cf", rows, COUNT_OF(rows)};
