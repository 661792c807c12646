// Vector ops that combine elements: reductions, scans and products.
#include "core/dialects/shaped.h"
#include "core/dialects/vector/vector.h"

#define ITERATOR_TYPE "vector.iterator_type"

static void verify_kind(Context *ctx, const Op *op, const Type *element) {
  Str kind = {0};
  attr_is_dialect(op_property(op, "kind"), "vector.kind", &kind);
  bool is_float = element->kind == TYPE_FLOAT;
  bool is_number = is_float || element->kind == TYPE_INTEGER || element->kind == TYPE_INDEX;
  bool for_floats = kind.data[kind.length - 1] == 'f'; // As minnumf and maximumf.
  REQUIRE(
      ctx, op, is_number && (str_is(kind, "add") || str_is(kind, "mul") || for_floats == is_float),
      "cannot combine elements of type '%s' with '%.*s'", type_text(ctx, element), STR_ARG(kind));
}

void vector_verify_reduction(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  REQUIRE(ctx, op, source->rank <= 1, "needs a vector of rank 0 or 1, not '%s'",
          type_text(ctx, source));
  vector_require_type(ctx, op, "a result", op->results[0].type, source->element);
  verify_kind(ctx, op, source->element);
}

void vector_verify_multi_reduction(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0);
  const Attr *reduced_dims = op_property(op, "reduction_dims");
  vector_require_dims(ctx, op, "a source", source);
  bool *reduced = ARENA_ARRAY(&ctx->scratch, bool, (size_t)source->rank);
  // MLIR ignores an entry that names no dimension.
  for (uint32_t i = 0; i < reduced_dims->count; i++)
    if (reduced_dims->ints[i] >= 0 && reduced_dims->ints[i] < source->rank)
      reduced[reduced_dims->ints[i]] = true;
  VectorDims kept = {0};
  for (int32_t dim = 0; dim < source->rank; dim++)
    if (!reduced[dim])
      vector_dims_copy(ctx, &kept, source, dim);
  vector_require_type(ctx, op, "a result", op->results[0].type,
                      vector_dims_type_or_scalar(ctx, &kept, source->element));
}

void vector_verify_scan(Context *ctx, const Op *op) {
  const Type *source = op_operand_type(op, 0), *initial = op_operand_type(op, 1);
  int64_t scanned = op_property(op, "reduction_dim")->value;
  REQUIRE(ctx, op, scanned >= 0 && scanned < source->rank,
          "needs a 'reduction_dim' that is a dimension of '%s'", type_text(ctx, source));
  bool fits = initial->rank == source->rank - 1;
  for (int32_t dim = 0; fits && dim < initial->rank; dim++)
    fits = initial->shape[dim] == source->shape[dim + (dim >= scanned)];
  REQUIRE(ctx, op, fits, "needs an initial value with the sizes of the other dimensions");
  verify_kind(ctx, op, source->element);
}

// vector.outerproduct

// NULL unless `lhs` has rank 1, and `rhs` has rank 1 or is no vector.
static const Type *outer_product_type(Context *ctx, const Type *lhs, const Type *rhs) {
  if (!type_is_vector(lhs) || lhs->rank != 1 || (type_is_vector(rhs) && rhs->rank != 1))
    return NULL;
  VectorDims dims = {0};
  vector_dims_copy(ctx, &dims, lhs, 0);
  if (type_is_vector(rhs))
    vector_dims_copy(ctx, &dims, rhs, 0);
  return vector_dims_type(ctx, &dims, lhs->element);
}

void vector_parse_outerproduct(Parser *parser, OpState *state) {
  OperandName names[3];
  names[0] = parse_operand(parser);
  parser_expect(parser, ",");
  names[1] = parse_operand(parser);
  bool accumulates = parser_accept(parser, ",");
  if (accumulates)
    names[2] = parse_operand(parser);
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  const Type *lhs = parse_type(parser);
  parser_expect(parser, ",");
  const Type *rhs = parse_type(parser), *result = outer_product_type(state->ctx, lhs, rhs);
  if (!result)
    fail_at(state->ctx, DIAG_SYNTAX, state->loc,
            "expected a vector of rank 1, then another or a scalar");
  state_add_operand(state, resolve_operand(parser, names[0], lhs));
  state_add_operand(state, resolve_operand(parser, names[1], rhs));
  state_add_operand(state, accumulates ? resolve_operand(parser, names[2], result) : NULL);
  state_add_result(state, result);
}

void vector_print_outerproduct(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_operands(printer, op, (Span){0, op->operand_count});
  if (op->operand_count == 3) { // With an accumulator, even the default kind is shown.
    print_text(printer, " ");
    print_attr(printer, dict_with(printer_context(printer), op->attributes, str("kind"),
                                  op_property(op, "kind")));
  } else {
    print_attr_dict(printer, op, NULL);
  }
  print_text(printer, " : ");
  print_operand_types(printer, op, (Span){0, 2});
}

void vector_verify_outerproduct(Context *ctx, const Op *op) {
  const Type *lhs = op_operand_type(op, 0), *rhs = op_operand_type(op, 1);
  const Type *result = op->results[0].type, *expected = outer_product_type(ctx, lhs, rhs);
  REQUIRE(ctx, op, expected, "needs a vector of rank 1, then another or a scalar");
  vector_require_type(ctx, op, "a second factor with elements",
                      type_is_vector(rhs) ? rhs->element : rhs, lhs->element);
  vector_require_type(ctx, op, "a result", result, expected);
  REQUIRE(ctx, op, !type_is_vector(rhs) || !lhs->scalable || rhs->scalable,
          "needs a scalable second operand when the first is scalable");
  verify_kind(ctx, op, result->element);
}

// vector.contract

// The custom form spells iterator types as strings.
static const Attr *iterator_from_string(Context *ctx, const Attr *item) {
  bool known = item->kind == ATTR_STRING &&
               (str_is(item->text, "parallel") || str_is(item->text, "reduction"));
  return known ? attr_dialect(ctx, ITERATOR_TYPE, item->text) : item;
}

static Str iterator_name(const Attr *item) {
  Str name = {0};
  attr_is_dialect(item, ITERATOR_TYPE, &name);
  return name;
}

static const Attr *iterator_to_string(Context *ctx, const Attr *item) {
  return attr_string(ctx, iterator_name(item));
}

static const Attr *respell_iterators(Context *ctx, const Attr *dict,
                                     const Attr *(*respell)(Context *, const Attr *)) {
  const Attr *iterators = dict_get(dict, "iterator_types");
  if (!attr_is(iterators, ATTR_ARRAY))
    return dict;
  const Attr **items = ARENA_ARRAY(&ctx->scratch, const Attr *, iterators->count);
  for (uint32_t i = 0; i < iterators->count; i++)
    items[i] = respell(ctx, iterators->items[i]);
  return dict_with(ctx, dict, str("iterator_types"), attr_array(ctx, items, iterators->count));
}

void vector_parse_contract(Parser *parser, OpState *state) {
  Loc loc = parser_loc(parser);
  const Attr *traits = parse_attribute(parser, NULL);
  if (traits->kind != ATTR_DICT)
    fail_at(state->ctx, DIAG_SYNTAX, loc,
            "expected a dictionary with 'indexing_maps' and 'iterator_types'");
  state_set_all(state, respell_iterators(state->ctx, traits, iterator_from_string));
  OperandName names[3];
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (i > 0)
      parser_expect(parser, ",");
    names[i] = parse_operand(parser);
  }
  parse_attr_dict(parser, state);
  static const char *const before_type[] = {":", ",", "into"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    parser_expect(parser, before_type[i]);
    state_add_operand(state, resolve_operand(parser, names[i], parse_type(parser)));
  }
  state_add_result(state, VEC_LAST(&state->operands)->type);
}

void vector_print_contract(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_attr(printer,
             respell_iterators(printer_context(printer), op->properties, iterator_to_string));
  print_text(printer, " ");
  print_operands(printer, op, (Span){0, 3});
  print_attr_dict(printer, op, ELIDE("indexing_maps", "iterator_types", "kind"));
  print_text(printer, " : ");
  print_operand_types(printer, op, (Span){0, 2});
  print_text(printer, " into ");
  print_type(printer, op->results[0].type);
}

typedef struct ContractLoop {
  int64_t size;
  bool scalable;
  uint32_t factors; // How many of the two factors it runs over.
} ContractLoop;

// Checks the maps against the operands' shapes, and returns one entry for each iterator.
static ContractLoop *contract_loops(Context *ctx, const Op *op) {
  const Attr *maps = op_property(op, "indexing_maps");
  uint32_t count = op_property(op, "iterator_types")->count;
  REQUIRE(ctx, op, maps->count == 3, "needs 3 indexing maps, but has %u", maps->count);
  ContractLoop *loops = ARENA_ARRAY(&ctx->scratch, ContractLoop, count);
  for (uint32_t i = 0; i < maps->count; i++) {
    const Attr *map = maps->items[i];
    const Type *type = op_operand_type(op, i);
    uint32_t rank = type_is_vector(type) ? (uint32_t)type->rank : 0;
    REQUIRE(ctx, op,
            map->dims == count && map->count == rank &&
                affine_map_is_projected_permutation(ctx, map),
            "needs indexing map %u to select %u different loops out of %u", i, rank, count);
    for (uint32_t dim = 0; dim < rank; dim++) {
      ContractLoop *loop = &loops[map->exprs[dim]->value];
      REQUIRE(ctx, op, !loop->factors || loop->size == type->shape[dim],
              "has operands that disagree on the size of loop %u",
              (uint32_t)map->exprs[dim]->value);
      if (i < 2)
        *loop =
            (ContractLoop){type->shape[dim], vector_dim_is_scalable(type, dim), loop->factors + 1};
    }
  }
  return loops;
}

void vector_verify_contract(Context *ctx, const Op *op) {
  const Type *lhs = op_operand_type(op, 0), *rhs = op_operand_type(op, 1);
  check_same_element(ctx, op, lhs, rhs);
  REQUIRE(ctx, op, lhs->element->signedness == SIGNLESS, "needs integers to be signless");
  const ContractLoop *loops = contract_loops(ctx, op);
  const Attr *iterators = op_property(op, "iterator_types");
  bool contracts = false;
  for (uint32_t i = 0; i < iterators->count; i++) {
    REQUIRE(ctx, op, loops[i].factors, "has loop %u in neither factor", i);
    contracts |= loops[i].factors == 2 && str_is(iterator_name(iterators->items[i]), "reduction");
  }
  REQUIRE(ctx, op, contracts, "needs a reduction loop that runs over both factors");
  const Type *result = op->results[0].type;
  verify_kind(ctx, op, type_is_vector(result) ? result->element : result);
}

const Type *vector_contract_mask_type(Context *ctx, const Op *op) {
  const ContractLoop *loops = contract_loops(ctx, op);
  uint32_t count = op_property(op, "iterator_types")->count;
  VectorDims dims = {0};
  for (uint32_t i = 0; i < count; i++)
    vector_dims_add(ctx, &dims, loops[i].size, loops[i].scalable);
  return vector_dims_type(ctx, &dims, type_integer(ctx, 1));
}
