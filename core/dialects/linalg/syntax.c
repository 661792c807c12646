// The custom syntax of structured ops.
#include "core/dialects/linalg/structured.h"

#include "core/dialects/common/assignments.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/syntax/admission.h"
#include "core/syntax/format.h"

// mlir-opt caches a named op's maps in this attribute, and prints it only in generic form.
#define HIDDEN "operandSegmentSizes", "linalg.memoized_indexing_maps"

// keyword(%a, %b : A, B), or nothing for an empty group.
static void parse_group(Parser *parser, OpState *state, const char *keyword) {
  OperandName name_storage[4];
  const Type *type_storage[4];
  OperandNames names = VEC_ON(name_storage);
  TypeVec types = VEC_ON(type_storage);
  if (parser_accept(parser, keyword)) {
    parser_expect(parser, "(");
    parse_operand_list(parser, &names);
    parser_expect(parser, ":");
    parse_type_list(parser, &types);
    parser_expect(parser, ")");
  }
  resolve_group(parser, state, &names, TYPES_OF(types));
}

static void print_group(Printer *printer, const Op *op, const char *opening, Span group) {
  if (group.count == 0)
    return;
  print_text(printer, opening);
  print_operands(printer, op, group);
  print_text(printer, " : ");
  print_operand_types(printer, op, group);
  print_text(printer, ")");
}

static const Attr *parse_dictionary(Parser *parser) {
  const Attr *dictionary = parse_attribute(parser, NULL);
  if (dictionary->kind != ATTR_DICT)
    parser_fail(parser, "expected a dictionary of attributes before this");
  return dictionary;
}

// <{properties}> {attributes} ins(...) outs(...), each of them optional.
static void parse_operands(Parser *parser, OpState *state) {
  if (parser_accept(parser, "<")) {
    state_set_all(state, parse_dictionary(parser));
    parser_expect(parser, ">");
  }
  parse_attr_dict(parser, state);
  parse_group(parser, state, "ins");
  parse_group(parser, state, "outs");
}

static uint32_t input_count(const Op *op) {
  return op->operand_count - op_marked_operands(op, MARK_INIT).count;
}

static void print_ins_and_outs(Printer *printer, const Op *op) {
  uint32_t inputs = input_count(op);
  print_group(printer, op, " ins(", (Span){0, inputs});
  print_group(printer, op, " outs(", (Span){inputs, op->operand_count - inputs});
}

// Named ops

void linalg_parse_named(Parser *parser, OpState *state) {
  parse_operands(parser, state);
  parse_attr_dict(parser, state);
  parse_arrow_results(parser, state);
  state->info->row->complete(parser_context(parser), state);
}

static void print_named(Printer *printer, const Op *op, const char *const *elided) {
  print_attr_dict(printer, op, elided);
  print_ins_and_outs(printer, op);
  print_short_arrow_results(printer, op);
}

void linalg_print_named(Printer *printer, const Op *op) {
  print_named(printer, op, ELIDE(HIDDEN));
}

void linalg_parse_with_maps(Parser *parser, OpState *state) {
  if (parser_accept(parser, "indexing_maps")) {
    parser_expect(parser, "=");
    state_set(state, "indexing_maps", parse_attribute(parser, NULL));
  }
  linalg_parse_named(parser, state);
}

static void print_maps_unless(Printer *printer, const Op *op, const Attr *usual) {
  const Attr *maps = op_property(op, "indexing_maps");
  if (maps && maps != usual) {
    print_text(printer, " indexing_maps = ");
    print_attr(printer, maps);
  }
}

void linalg_print_with_maps(Printer *printer, const Op *op) {
  bool has_default = structured_details(op->info)->notation != NULL;
  print_maps_unless(printer, op,
                    has_default ? linalg_default_maps(printer_context(printer), op->info) : NULL);
  print_named(printer, op, ELIDE(HIDDEN, "indexing_maps"));
}

void linalg_parse_elementwise(Parser *parser, OpState *state) {
  parser_expect(parser, "kind");
  parser_expect(parser, "=");
  state_set(state, "kind", parse_attribute(parser, NULL));
  linalg_parse_with_maps(parser, state);
}

void linalg_print_elementwise(Printer *printer, const Op *op) {
  print_text(printer, " kind=");
  print_attr(printer, op_property(op, "kind"));
  uint32_t rank = linalg_rank(op_operand_type(op, op->operand_count - 1));
  print_maps_unless(printer, op,
                    linalg_identity_maps(printer_context(printer), rank, op->operand_count));
  print_named(printer, op, ELIDE(HIDDEN, "indexing_maps", "kind"));
}

// linalg.generic

// Custom syntax has "parallel" for #linalg.iterator_type<parallel>.
static const Attr *iterators_from_strings(Context *ctx, const Attr *strings) {
  const Attr *storage[8];
  AttrVec iterators = VEC_ON(storage);
  const Attr *iterator = NULL;
  for (uint32_t i = 0; i < strings->count; i++) {
    const Attr *item = strings->items[i];
    if (i == 0 || item != strings->items[i - 1]) {
      bool is_keyword = item->kind == ATTR_STRING &&
                        (str_is(item->text, "parallel") || str_is(item->text, "reduction"));
      iterator = is_keyword ? linalg_iterator_type(ctx, item->text) : item;
    }
    VEC_PUSH(&ctx->scratch, &iterators, iterator);
  }
  return attr_array(ctx, iterators.items, iterators.count);
}

void linalg_parse_generic(Parser *parser, OpState *state) {
  state_set_all(state, parse_dictionary(parser));
  const Attr *iterators = state_get(state, "iterator_types");
  if (attr_is(iterators, ATTR_ARRAY))
    state_set(state, "iterator_types", iterators_from_strings(parser_context(parser), iterators));
  parse_operands(parser, state);
  if (parser_accept(parser, "attrs")) {
    parser_expect(parser, "=");
    parse_attr_dict(parser, state);
  }
  parse_region(parser, state, NULL, 0);
  parse_arrow_results(parser, state);
}

static void print_iterators(Printer *printer, const Op *op) {
  LoopNest nest = linalg_loops(printer_context(printer), op);
  print_text(printer, ", iterator_types = [");
  for (uint32_t loop = 0; loop < nest.loop_count; loop++) {
    if (loop)
      print_text(printer, ", ");
    print_text(printer, nest.is_reduction[loop] ? "\"reduction\"" : "\"parallel\"");
  }
  print_text(printer, "]");
}

void linalg_print_generic(Printer *printer, const Op *op) {
  const Attr *doc = op_property(op, "doc"), *library_call = op_property(op, "library_call");
  print_text(printer, " {");
  if (doc) {
    print_text(printer, "doc = ");
    print_attr(printer, doc);
    print_text(printer, ", ");
  }
  print_text(printer, "indexing_maps = ");
  print_attr(printer, op_property(op, "indexing_maps"));
  print_iterators(printer, op);
  if (library_call) {
    print_text(printer, ", library_call = ");
    print_attr(printer, library_call);
  }
  print_text(printer, "}");
  print_ins_and_outs(printer, op);
  if (op->attributes) {
    print_text(printer, " attrs = ");
    print_attr_dict(
        printer, op,
        ELIDE("operandSegmentSizes", "doc", "indexing_maps", "iterator_types", "library_call"));
  }
  print_text(printer, " ");
  print_region(printer, op->regions[0], REGION_PLAIN);
  print_short_arrow_results(printer, op);
}

Str linalg_name_argument(const Op *op, uint32_t argument) {
  if (argument < input_count(op))
    return str("in");
  return structured_details(op->info)->loops == LOOPS_LISTED ? str("out") : str("init");
}

// map, reduce, transpose and broadcast

// The list that follows the operands, or NULL.
static const char *list_property(const StructuredOp *details) {
  if (details->loops == LOOPS_POINTWISE)
    return NULL;
  return details->loops == LOOPS_TRANSPOSE ? "permutation" : "dimensions";
}

// The one op of a short payload takes the inputs, and in a reduction the last init before them.
static ValueVec short_form_operands(Context *ctx, const OpInfo *owner, const Block *payload) {
  ValueVec operands = {0};
  if (structured_details(owner)->loops == LOOPS_REDUCE)
    VEC_PUSH(&ctx->scratch, &operands, VEC_LAST(&payload->arguments));
  for (uint32_t i = 0; i + 1 < payload->arguments.count; i++)
    VEC_PUSH(&ctx->scratch, &operands, block_argument(payload, i));
  return operands;
}

static void add_short_payload(Context *ctx, OpState *state, OpState *scalar) {
  Builder builder = linalg_begin_payload(ctx, state);
  ValueVec operands = short_form_operands(ctx, state->info, builder.block);
  state_add_group(scalar, operands.items, operands.count);
  state_add_result(scalar, VEC_LAST(&builder.block->arguments)->type);
  Value *result = build_end(&builder, scalar)->results;
  build_op(&builder, "linalg.yield", &result, 1, NULL);
}

// (%a: A, %b: B) { ... }
static void parse_long_payload(Parser *parser, OpState *state) {
  ArgumentDecls arguments = {0};
  parser_expect(parser, "(");
  if (!parser_accept(parser, ")")) {
    do {
      ArgumentDecl argument = {parse_operand(parser)};
      parser_expect(parser, ":");
      argument.type = parse_type(parser);
      argument.loc = parse_trailing_location(parser, argument.name.loc);
      VEC_PUSH(&parser_context(parser)->scratch, &arguments, argument);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
  }
  parse_region(parser, state, arguments.items, arguments.count);
}

static void parse_primitive_operands(Parser *parser, OpState *state) {
  const StructuredOp *details = structured_details(state->info);
  parse_operands(parser, state);
  int64_t inputs = state->group_sizes.items[0], inits = state->group_sizes.items[1];
  if (details->loops == LOOPS_REDUCE && (inits != inputs || inits == 0))
    parser_fail(parser, "expected ins(...) and outs(...) with as many inits as inputs");
  if (details->loops != LOOPS_REDUCE && inits != 1)
    parser_fail(parser, "expected outs(...) with one init");
  for (uint32_t i = (uint32_t)inputs; i < state->operands.count; i++)
    if (type_is_tensor(state->operands.items[i]->type))
      state_add_result(state, state->operands.items[i]->type);

  const char *list = list_property(details);
  if (list) {
    parser_expect(parser, list);
    parser_expect(parser, "=");
    state_set(state, list, parse_int_list(parser, 64));
  }
  parse_attr_dict(parser, state);
}

void linalg_parse_primitive(Parser *parser, OpState *state) {
  Context *ctx = parser_context(parser);
  if (structured_details(state->info)->payload != PAYLOAD_WRITTEN) {
    parse_primitive_operands(parser, state);
    linalg_complete_named(ctx, state);
  } else if (parser_accept(parser, "{")) {
    OpState scalar;
    Str name = parser_at_string(parser) ? parse_string(parser) : parse_keyword(parser);
    state_init(&scalar, ctx, op_info(ctx, name), state->loc);
    admit_op(ctx, scalar.info, scalar.loc);
    parse_attr_dict(parser, &scalar);
    parser_expect(parser, "}");
    parse_primitive_operands(parser, state);
    add_short_payload(ctx, state, &scalar);
  } else {
    parse_primitive_operands(parser, state);
    parse_long_payload(parser, state);
  }
}

// Whether reading the short form would give this payload back.
static bool has_short_form(Context *ctx, const Op *op) {
  const Block *payload = op_body(op, 0);
  const Op *scalar = payload->first, *yield = payload->last;
  if (scalar->next != yield || scalar->result_count != 1 || scalar->region_count ||
      (op_has(scalar, OP_UNKNOWN) && (scalar->properties || !is_identifier(scalar->info->name))) ||
      yield->operand_count != 1 || op_operand(yield, 0) != scalar->results || yield->attributes)
    return false;
  ValueVec operands = short_form_operands(ctx, op->info, payload);
  if (operands.count == 0 || operands.count != scalar->operand_count)
    return false;
  for (uint32_t i = 0; i < operands.count; i++)
    if (op_operand(scalar, i) != operands.items[i])
      return false;
  return true;
}

// Unlike an attr-dict, this has the properties that are at their default, except for fastmath.
static void print_short_payload(Printer *printer, const Op *scalar) {
  Context *ctx = printer_context(printer);
  const Attr *entries = scalar->attributes, *properties = scalar->properties;
  const Attr *no_fastmath = attr_dialect(ctx, "arith.fastmath", str("none"));
  for (uint32_t i = 0; properties && i < properties->count; i++) {
    NamedAttr property = properties->entries[i];
    if (property.value != no_fastmath)
      entries = dict_with(ctx, entries, property.name, property.value);
  }
  print_text(printer, " { ");
  print_text(printer, scalar->info->name.data);
  if (entries) {
    print_text(printer, " ");
    print_attr(printer, entries);
  }
  print_text(printer, " }");
}

static void print_long_payload(Printer *printer, const Op *op) {
  const Block *payload = op_body(op, 0);
  print_newline(printer, 1);
  print_text(printer, "(");
  for (uint32_t i = 0; i < payload->arguments.count; i++) {
    print_text(printer, i ? ", " : "");
    print_argument(printer, block_argument(payload, i));
  }
  print_text(printer, ") ");
  print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS | REGION_INDENTED);
}

void linalg_print_primitive(Printer *printer, const Op *op) {
  const StructuredOp *details = structured_details(op->info);
  bool is_written = details->payload == PAYLOAD_WRITTEN;
  bool is_short = is_written && has_short_form(printer_context(printer), op);
  if (is_short)
    print_short_payload(printer, op_body(op, 0)->first);
  print_ins_and_outs(printer, op);
  const char *list = list_property(details);
  if (list) {
    print_text(printer, " ");
    print_text(printer, list);
    print_text(printer, " = ");
    print_int_list(printer, op_property(op, list));
    print_text(printer, " "); // As mlir-opt does, even at the end of a line.
  }
  print_attr_dict(printer, op, ELIDE(list));
  if (is_written && !is_short)
    print_long_payload(printer, op);
}
