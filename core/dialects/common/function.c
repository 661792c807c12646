#include "core/dialects/common/function.h"
#include "core/dialects/common/checks.h"
#include "core/ir/report.h"
#include "core/ir/symbols.h"

// Reading

// The arguments or the results of a signature. An entry without attributes has NULL for them.
typedef struct SignatureSide {
  TypeVec types;
  AttrVec attrs;
  bool has_attrs;
} SignatureSide;

bool parse_visibility(Parser *parser, OpState *state) {
  static const char *const keywords[] = {"private", "public", "nested"};
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    if (parser_accept(parser, keywords[i])) {
      state_set(state, "sym_visibility", attr_string(state->ctx, str(keywords[i])));
      return true;
    }
  }
  return false;
}

const Type *parse_function_type(Parser *parser, OpState *state) {
  Loc loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if (type->kind != TYPE_FUNCTION)
    fail_at(state->ctx, DIAG_SYNTAX, loc, "expected a function type");
  for (uint32_t i = 0; i < type->results.count; i++)
    state_add_result(state, type->results.items[i]);
  return type;
}

static void parse_signature_entry(Parser *parser, SignatureSide *side) {
  Arena *scratch = &parser_context(parser)->scratch;
  VEC_PUSH(scratch, &side->types, parse_type(parser));
  const Attr *attrs = parser_at(parser, "{") ? parse_attribute(parser, NULL) : NULL;
  VEC_PUSH(scratch, &side->attrs, attrs);
  side->has_attrs |= attrs && attrs->count;
}

// Either all arguments have names, which go to `named`, or none has.
static void parse_arguments(Parser *parser, SignatureSide *side, ArgumentDecls *named) {
  parser_expect(parser, "(");
  if (parser_accept(parser, ")"))
    return;
  bool have_names = parser_at_operand(parser);
  do {
    if (parser_at_operand(parser) != have_names)
      parser_fail(parser, "either all arguments of a function have names, or none has");
    ArgumentDecl argument = {0};
    if (have_names) {
      argument.name = parse_operand(parser);
      parser_expect(parser, ":");
    }
    parse_signature_entry(parser, side);
    argument.type = VEC_LAST(&side->types);
    argument.loc = parse_trailing_location(parser, argument.loc);
    if (have_names)
      VEC_PUSH(&parser_context(parser)->scratch, named, argument);
  } while (parser_accept(parser, ","));
  parser_expect(parser, ")");
}

static void parse_results(Parser *parser, SignatureSide *side) {
  if (!parser_accept(parser, "->"))
    return;
  if (!parser_accept(parser, "(")) {
    // A brace after a bare type opens the body.
    VEC_PUSH(&parser_context(parser)->scratch, &side->types, parse_type(parser));
    return;
  }
  if (parser_accept(parser, ")"))
    return;
  do
    parse_signature_entry(parser, side);
  while (parser_accept(parser, ","));
  parser_expect(parser, ")");
}

static void set_signature_attrs(OpState *state, const char *property, SignatureSide *side) {
  if (!side->has_attrs)
    return;
  const Attr *empty = attr_dict(state->ctx, NULL, 0);
  for (uint32_t i = 0; i < side->attrs.count; i++)
    if (!side->attrs.items[i])
      side->attrs.items[i] = empty;
  state_set(state, property, attr_array(state->ctx, side->attrs.items, side->attrs.count));
}

void parse_function(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  parse_visibility(parser, state);
  const Attr *name = attr_string(ctx, parse_symbol_name(parser));
  SignatureSide inputs = {0}, results = {0};
  ArgumentDecls arguments = {0};
  parse_arguments(parser, &inputs, &arguments);
  parse_results(parser, &results);

  parse_attr_dict_with_keyword(parser, state);
  if (state_get(state, "sym_name") || state_get(state, "function_type"))
    fail_at(ctx, DIAG_SYNTAX, state->loc,
            "a function's name and type come from its signature, not from its attributes");
  state_set(state, "sym_name", name);
  const Type *type = type_function(ctx, TYPES_OF(inputs.types), TYPES_OF(results.types));
  state_set(state, "function_type", attr_type(ctx, type));
  set_signature_attrs(state, "arg_attrs", &inputs);
  set_signature_attrs(state, "res_attrs", &results);

  Loc body_loc = parser_loc(parser);
  if (!parser_at(parser, "{"))
    state_add_region(state, region_new(ctx));
  else if (!parse_region(parser, state, arguments.items, arguments.count)->first)
    fail_at(ctx, DIAG_SYNTAX, body_loc, "a function's body cannot be empty");
}

// Printing

static const Attr *entry_attrs(const Attr *all, uint32_t index) {
  return all && all->items[index]->count ? all->items[index] : NULL;
}

// `body` names the entries, if it is not NULL.
static void print_signature_side(Printer *printer, Types types, const Attr *attrs,
                                 const Block *body) {
  print_text(printer, "(");
  for (uint32_t i = 0; i < types.count; i++) {
    print_text(printer, i ? ", " : "");
    if (body) {
      print_value(printer, block_argument(body, i));
      print_text(printer, ": ");
    }
    print_type(printer, types.items[i]);
    if (entry_attrs(attrs, i)) {
      print_text(printer, " ");
      print_attr(printer, attrs->items[i]);
    }
    if (body)
      print_trailing_location(printer, value_loc(block_argument(body, i)));
  }
  print_text(printer, ")");
}

void print_function(Printer *printer, const Op *op) {
  const Attr *visibility = op_property(op, "sym_visibility");
  if (visibility) {
    print_text(printer, " ");
    print_text(printer, visibility->text.data);
  }
  print_text(printer, " ");
  print_symbol_name(printer, symbol_name(op)->text);

  const Type *type = function_type(op);
  const Block *body = op_body(op, 0);
  print_signature_side(printer, type->inputs, op_property(op, "arg_attrs"), body);
  if (type->results.count) {
    const Attr *attrs = op_property(op, "res_attrs");
    print_text(printer, " -> ");
    if (type->results.count == 1 && !entry_attrs(attrs, 0))
      print_result_types(printer, type->results);
    else
      print_signature_side(printer, type->results, attrs, NULL);
  }
  print_attr_dict_with_keyword(
      printer, op, ELIDE("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"));
  if (body) {
    print_text(printer, " ");
    print_region(printer, op->regions[0], REGION_HIDE_ARGUMENTS);
  }
}

// Checks

static bool is_access_kind(const Attr *attr) {
  return attr->kind == ATTR_STRING && str_is_among(attr->text, "none read write read-write");
}

static void verify_bufferization_attrs(Context *ctx, const Op *op, const Attr *attrs) {
  const Attr *writable = dict_get(attrs, "bufferization.writable");
  if (writable) {
    REQUIRE(ctx, op, writable->kind == ATTR_INTEGER && type_is_signless(writable->type, 1),
            "'bufferization.writable' must be true or false");
    REQUIRE(ctx, op, op_body(op, 0), "'bufferization.writable' needs a function with a body");
  }
  const Attr *access = dict_get(attrs, "bufferization.access");
  REQUIRE(ctx, op, !access || is_access_kind(access),
          "'bufferization.access' must be \"none\", \"read\", \"write\" or \"read-write\"");
  const Attr *layout = dict_get(attrs, "bufferization.buffer_layout");
  REQUIRE(ctx, op,
          !layout || layout->kind == ATTR_AFFINE_MAP || layout->kind == ATTR_STRIDED ||
              layout->kind == ATTR_DIALECT,
          "'bufferization.buffer_layout' must be a memref layout");
}

// The trait OP_FUNCTION has checked the signature.
void verify_function(Context *ctx, const Op *op) {
  const Attr *argument_attrs = op_property(op, "arg_attrs");
  for (uint32_t i = 0; argument_attrs && i < argument_attrs->count; i++)
    verify_bufferization_attrs(ctx, op, argument_attrs->items[i]);
}

void verify_function_return(Context *ctx, const Op *op) {
  require_same_types(ctx, op, operands_from(op, 0, "operand"),
                     listed_types(function_type(op_parent(op))->results, "function result"));
}
