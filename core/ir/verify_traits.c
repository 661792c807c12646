#include "core/ir/verify_signature.h"

#include "core/ir/report.h"
#include "core/ir/signature_parts.h"
#include "core/ir/spelling.h"
#include "core/ir/symbols.h"

static void check_parent(Context *ctx, const Op *op) {
  const Op *parent = op_parent(op);
  SignatureMemo *memo = op->info->signature->memo;
  if (parent && parent->info == memo->parent)
    return;
  for (Str rest = str(op->info->row->parents); parent && rest.length;) {
    if (str_equal(str_trim(str_split(&rest, '|')), parent->info->name)) {
      memo->parent = parent->info;
      return;
    }
  }
  Writer names = {.arena = &ctx->scratch};
  for (Str rest = str(op->info->row->parents); rest.length;) {
    write_str(&names, str_trim(str_split(&rest, '|')));
    write_text(&names, rest.length ? "' or '" : "");
  }
  INVALID_OP(ctx, op, "must be directly in '%s'", writer_result(&names).data);
}

static void check_blocks(Context *ctx, const Op *op, const Region *region) {
  bool single = region->first == region->last;
  REQUIRE(ctx, op, single || !op_has(op, OP_SINGLE_BLOCK | OP_GRAPH_REGIONS | OP_SYMBOL_TABLE),
          "region #%u may have only one block", region->index);
  if (single && op_has(op, OP_NO_TERMINATOR | OP_UNKNOWN))
    return;
  const char *terminator = op->info->row->terminator;
  FOR_EACH_BLOCK (block, region) {
    guard_poll(&ctx->guard);
    const Op *last = block->last;
    REQUIRE(ctx, op, last, "region #%u has an empty block, which needs a terminator",
            region->index);
    REQUIRE(ctx, op, !terminator || op_is(last, terminator),
            "region #%u must end with '%s', but ends with '%s'", region->index, terminator,
            last->info->name.data);
    // An unknown op may be a terminator, unless it is one of the constants that passes erase.
    REQUIRE(ctx, last,
            op_has(last, OP_TERMINATOR | OP_RETURN_LIKE) ||
                (op_has(last, OP_UNKNOWN) && !op_has(last, OP_PURE)),
            "ends a block, but is not a terminator");
  }
}

static bool is_mapped_over(const Type *type) {
  return type->kind == TYPE_VECTOR || type->kind == TYPE_TENSOR;
}

static bool same_scalable_dims(const Type *a, const Type *b) {
  if (!a->scalable || !b->scalable)
    return a->scalable == b->scalable;
  return memcmp(a->scalable, b->scalable, (size_t)a->rank * sizeof *a->scalable) == 0;
}

static void check_same_shape(Context *ctx, const Op *op, const Type *a, const Type *b) {
  REQUIRE(ctx, op,
          a == b || (a->kind == b->kind && type_compatible_shape(a, b) && same_scalable_dims(a, b)),
          "works element by element, but '%s' and '%s' differ in shape", type_text(ctx, a),
          type_text(ctx, b));
}

static void check_elementwise(Context *ctx, const Op *op) {
  const Type *shape = NULL;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (!is_mapped_over(type))
      continue;
    if (shape)
      check_same_shape(ctx, op, shape, type);
    else
      shape = type;
  }
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Type *type = op->results[i].type;
    if (shape)
      check_same_shape(ctx, op, shape, type);
    else
      REQUIRE(ctx, op, !is_mapped_over(type), "has only scalar operands, but a result of type '%s'",
              type_text(ctx, type));
  }
}

static void check_symbol(Context *ctx, const Op *op) {
  if (!symbol_name(op))
    return; // Where the name is not optional, the signature asks for it.
  const Attr *visibility = op_property(op, "sym_visibility");
  if (!visibility)
    visibility = op_attribute(op, "sym_visibility");
  REQUIRE(ctx, op,
          !visibility || (visibility->kind == ATTR_STRING &&
                          str_is_among(visibility->text, "public private nested")),
          "visibility must be \"public\", \"private\" or \"nested\", but is %s",
          attr_text(ctx, visibility));
  const Op *parent = op_parent(op);
  REQUIRE(ctx, op, !parent || op_has(parent, OP_SYMBOL_TABLE | OP_UNKNOWN),
          "defines a symbol, but '%s' holds no symbol table", parent->info->name.data);
}

static void check_symbol_table(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->region_count == 1 && op_body(op, 0),
          "holds a symbol table, so it needs one region with one block");
  PtrMap seen = {0};
  FOR_EACH_OP (symbol, op_body(op, 0)) {
    const Attr *name = symbol_name(symbol);
    if (!name)
      continue;
    guard_poll(&ctx->guard);
    void **slot =
        ptr_map_slot(&ctx->scratch, &seen, name->type ? attr_string(ctx, name->text) : name);
    const Op *earlier = *slot;
    if (earlier) {
      Diagnostic *error = report_new(ctx, SEVERITY_ERROR, DIAG_INVALID_IR, symbol->loc,
                                     "symbol '%s' is defined twice", name->text.data);
      report_note(ctx, error, earlier->loc, "the first definition is here");
      report_fail(ctx, error);
    }
    *slot = symbol;
  }
}

// `property` has a dictionary for each argument or result.
static void check_signature_attrs(Context *ctx, const Op *op, const char *property,
                                  uint32_t count) {
  const Attr *dicts = op_property(op, property);
  if (!dicts)
    return;
  REQUIRE(ctx, op, dicts->kind == ATTR_ARRAY && dicts->count == count,
          "property '%s' must be an array of %u dictionaries", property, count);
  for (uint32_t i = 0; i < count; i++) {
    const Attr *dict = dicts->items[i];
    REQUIRE(ctx, op, dict->kind == ATTR_DICT, "item #%u of '%s' must be a dictionary", i, property);
    for (uint32_t j = 0; j < dict->count; j++) {
      Str name = dict->entries[j].name;
      REQUIRE(ctx, op, name.length && memchr(name.data, '.', name.length),
              "attribute '%.*s' in '%s' needs a dialect's prefix", STR_ARG(name), property);
    }
  }
}

static void check_function(Context *ctx, const Op *op) {
  const Attr *attr = op_property(op, "function_type");
  REQUIRE(ctx, op, attr_is(attr, ATTR_TYPE) && attr->type->kind == TYPE_FUNCTION,
          "property 'function_type' must be a function type");
  REQUIRE(ctx, op, op->region_count == 1, "is a function, so it needs one region");
  Types inputs = attr->type->inputs;
  check_signature_attrs(ctx, op, "arg_attrs", inputs.count);
  check_signature_attrs(ctx, op, "res_attrs", attr->type->results.count);
  const Block *entry = op_body(op, 0);
  if (!entry) {
    REQUIRE(ctx, op, !symbol_is_public(op), "has no body, so it cannot be public");
    return;
  }
  REQUIRE(ctx, op, entry->arguments.count == inputs.count,
          "has %u inputs in its type, but %u arguments in its entry block", inputs.count,
          entry->arguments.count);
  for (uint32_t i = 0; i < inputs.count; i++)
    REQUIRE(ctx, op, block_argument(entry, i)->type == inputs.items[i],
            "input #%u is '%s' in its type, but '%s' in its entry block", i,
            type_text(ctx, inputs.items[i]), type_text(ctx, block_argument(entry, i)->type));
}

static const struct {
  OpTraits trait;
  void (*check)(Context *ctx, const Op *op);
} trait_checks[] = {
    {OP_ELEMENTWISE, check_elementwise},
    {OP_SYMBOL, check_symbol},
    {OP_SYMBOL_TABLE, check_symbol_table},
    {OP_FUNCTION, check_function},
};

void verify_traits(Context *ctx, const Op *op) {
  if (op->next)
    REQUIRE(ctx, op, !op_has(op, OP_TERMINATOR | OP_RETURN_LIKE) && op->successor_count == 0,
            "must be the last op in its block");
  if (op->info->row->parents)
    check_parent(ctx, op);
  for (size_t i = 0; i < COUNT_OF(trait_checks); i++)
    if (op_has(op, trait_checks[i].trait))
      trait_checks[i].check(ctx, op);
  for (uint32_t i = 0; i < op->region_count; i++)
    check_blocks(ctx, op, op->regions[i]);
}
