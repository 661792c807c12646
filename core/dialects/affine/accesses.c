// Affine ops that reach into memrefs: loads, stores, prefetches and DMA.
#include "core/dialects/affine/affine.h"
#include "core/dialects/memref/syntax.h"

enum { HIGHEST_LOCALITY = 3 };

// %m[%i + 1, symbol(%n)], before the type of %m is known.
typedef struct Subscripted {
  OperandName memref;
  InlineMap subscripts;
} Subscripted;

static Subscripted parse_subscripted(Parser *parser) {
  Subscripted text = {.memref = parse_operand(parser)};
  parser_expect(parser, "[");
  affine_parse_exprs(parser, &text.subscripts, "]");
  return text;
}

static void extend_with_indices(Parser *parser, OpState *state, const OperandNames *names) {
  for (uint32_t i = 0; i < names->count; i++)
    state_extend_group(state, resolve_operand(parser, names->items[i], type_index(state->ctx)));
}

// Adds the operands of the subscripts to the last group, and sets their map.
static void add_subscripts(Parser *parser, OpState *state, const char *name, const InlineMap *map) {
  extend_with_indices(parser, state, &map->dims);
  extend_with_indices(parser, state, &map->symbols);
  state_set(state, name,
            affine_map(state->ctx, map->dims.count, map->symbols.count, map->results.items,
                       map->results.count));
}

static void add_subscripted(Parser *parser, OpState *state, const Subscripted *text,
                            const Type *memref) {
  state_add_operand(state, resolve_operand(parser, text->memref, memref));
  state_add_group(state, NULL, 0);
  add_subscripts(parser, state, "map", &text->subscripts);
}

static const Type *parse_memref_type(Parser *parser, const char *before) {
  parser_expect(parser, before);
  Loc loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if (!type_is_memref(type))
    fail_at(parser_context(parser), DIAG_SYNTAX, loc, "expected a memref type");
  return type;
}

// The memref is the operand before those of the map.
static void print_subscripted(Printer *printer, const Op *op, AppliedMap applied) {
  print_value(printer, op_operand(op, applied.first - 1));
  print_text(printer, "[");
  affine_print_exprs(printer, op, applied, (Span){0, applied.map->count});
  print_text(printer, "]");
}

// Loads and stores

static AppliedMap access_map(const Op *op) {
  return affine_applied_map(op, "map", op_operand_group(op, "memref").first + 1);
}

static uint32_t list_access_map(const Op *op, AppliedMap *maps) {
  maps[0] = access_map(op);
  return 1;
}

const OperandRule affine_access_rule = {DIMS_AND_SYMBOLS, list_access_map};
const OperandRule affine_prefetch_rule = {DIMS_OR_SYMBOLS, list_access_map};

static bool accesses_vector(const OpInfo *info) {
  return info->row->verify == affine_verify_vector_access;
}

void affine_parse_access(Parser *parser, OpState *state) {
  bool stores = !state->info->row->results;
  OperandName value = {0};
  if (stores) {
    value = parse_operand(parser);
    parser_expect(parser, ",");
  }
  Subscripted text = parse_subscripted(parser);
  parse_attr_dict(parser, state);
  const Type *memref = parse_memref_type(parser, ":"), *accessed = memref->element;
  if (accesses_vector(state->info)) {
    parser_expect(parser, ",");
    accessed = parse_type(parser);
  }
  if (stores)
    state_add_operand(state, resolve_operand(parser, value, accessed));
  else
    state_add_result(state, accessed);
  add_subscripted(parser, state, &text, memref);
}

static const Type *accessed_type(const Op *op) {
  return op->result_count ? op->results[0].type : op_operand_type(op, 0);
}

void affine_print_access(Printer *printer, const Op *op) {
  AppliedMap applied = access_map(op);
  print_text(printer, " ");
  if (op->result_count == 0) {
    print_value(printer, op_operand(op, 0));
    print_text(printer, ", ");
  }
  print_subscripted(printer, op, applied);
  print_attr_dict(printer, op, ELIDE("map"));
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, applied.first - 1));
  if (accesses_vector(op->info)) {
    print_text(printer, ", ");
    print_type(printer, accessed_type(op));
  }
}

void affine_verify_access(Context *ctx, const Op *op) {
  AppliedMap applied = access_map(op);
  const Type *memref = op_operand_type(op, applied.first - 1);
  REQUIRE(ctx, op, applied.map->count == (uint32_t)memref->rank,
          "needs %d subscripts for '%s', but has %u", memref->rank, type_text(ctx, memref),
          applied.map->count);
  affine_require_inputs(ctx, op, "its map", applied.map, op->operand_count - applied.first);
}

void affine_verify_vector_access(Context *ctx, const Op *op) {
  affine_verify_access(ctx, op);
  const Type *vector = accessed_type(op), *element = op_named_operand(op, "memref")->type->element;
  REQUIRE(ctx, op, vector->rank > 0 && vector->element == element,
          "needs a vector of '%s' with at least one dimension", type_text(ctx, element));
}

// affine.prefetch

void affine_parse_prefetch(Parser *parser, OpState *state) {
  Subscripted text = parse_subscripted(parser);
  parse_prefetch_hints(parser, state);
  parse_attr_dict(parser, state);
  add_subscripted(parser, state, &text, parse_memref_type(parser, ":"));
}

void affine_print_prefetch(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_subscripted(printer, op, access_map(op));
  print_prefetch_hints(printer, op);
  print_attr_dict(printer, op, ELIDE("isDataCache", "isWrite", "localityHint", "map"));
  print_text(printer, " : ");
  print_type(printer, op_operand_type(op, 0));
}

void affine_verify_prefetch(Context *ctx, const Op *op) {
  affine_verify_access(ctx, op);
  int64_t locality = op_property(op, "localityHint")->value;
  REQUIRE(ctx, op, locality >= 0 && locality <= HIGHEST_LOCALITY, "needs a locality from 0 to %d",
          HIGHEST_LOCALITY);
}

// DMA. The operands are one list: each memref followed by the operands of its map, then the number
// of elements, then perhaps a stride and the elements in each. The maps are plain attributes.

static const char *const dma_maps[MAX_APPLIED_MAPS] = {"src_map", "dst_map", "tag_map"};

// affine.dma_wait has only the tag.
static uint32_t first_dma_map(const OpInfo *info) {
  return str_is(info->name, "affine.dma_wait") ? MAX_APPLIED_MAPS - 1 : 0;
}

static uint32_t operands_end(AppliedMap applied) {
  return applied.first + (uint32_t)affine_input_count(applied.map);
}

static uint32_t list_dma_maps(const Op *op, AppliedMap *maps) {
  uint32_t count = 0, memref = 0;
  for (uint32_t i = first_dma_map(op->info); i < MAX_APPLIED_MAPS; i++) {
    maps[count] = (AppliedMap){op_attribute(op, dma_maps[i]), memref + 1};
    memref = operands_end(maps[count++]);
  }
  return count;
}

const OperandRule affine_dma_rule = {DIMS_OR_SYMBOLS, list_dma_maps};

Value *affine_dma_count(const Op *op) {
  AppliedMap maps[MAX_APPLIED_MAPS];
  return first_dma_map(op->info) ? NULL
                                 : op_operand(op, operands_end(maps[list_dma_maps(op, maps) - 1]));
}

void affine_parse_dma(Parser *parser, OpState *state) {
  uint32_t first = first_dma_map(state->info);
  Subscripted memrefs[MAX_APPLIED_MAPS];
  for (uint32_t i = first; i < MAX_APPLIED_MAPS; i++) {
    memrefs[i] = parse_subscripted(parser);
    parser_expect(parser, ",");
  }
  OperandNames amounts = {0};
  parse_operand_list(parser, &amounts);
  state_add_group(state, NULL, 0);
  for (uint32_t i = first; i < MAX_APPLIED_MAPS; i++) {
    const Type *type = parse_memref_type(parser, i == first ? ":" : ",");
    state_extend_group(state, resolve_operand(parser, memrefs[i].memref, type));
    add_subscripts(parser, state, dma_maps[i], &memrefs[i].subscripts);
  }
  extend_with_indices(parser, state, &amounts);
}

void affine_print_dma(Printer *printer, const Op *op) {
  AppliedMap maps[MAX_APPLIED_MAPS];
  uint32_t count = list_dma_maps(op, maps), amounts = 0;
  print_text(printer, " ");
  for (uint32_t i = 0; i < count; i++) {
    print_subscripted(printer, op, maps[i]);
    print_text(printer, ", ");
    amounts = operands_end(maps[i]);
  }
  print_operands(printer, op, (Span){amounts, op->operand_count - amounts});
  for (uint32_t i = 0; i < count; i++) {
    print_text(printer, i == 0 ? " : " : ", ");
    print_type(printer, op_operand_type(op, maps[i].first - 1));
  }
}

static void require_indices(Context *ctx, const Op *op, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    REQUIRE(ctx, op, op_operand_type(op, i)->kind == TYPE_INDEX, "needs an index as operand %u", i);
}

void affine_verify_dma(Context *ctx, const Op *op) {
  uint32_t first = first_dma_map(op->info), next = 0;
  for (uint32_t i = first; i < MAX_APPLIED_MAPS; i++) {
    AppliedMap applied = {op_attribute(op, dma_maps[i]), next + 1};
    REQUIRE(ctx, op, attr_is(applied.map, ATTR_AFFINE_MAP), "needs an affine map as '%s'",
            dma_maps[i]);
    REQUIRE(ctx, op, affine_input_count(applied.map) < op->operand_count - next,
            "has too few operands for '%s'", dma_maps[i]);
    const Type *memref = op_operand_type(op, next);
    REQUIRE(ctx, op, type_is_memref(memref) && memref->rank != UNRANKED,
            "needs a ranked memref as operand %u", next);
    next = operands_end(applied);
    require_indices(ctx, op, applied.first, next);
  }
  uint32_t amounts = op->operand_count - next;
  bool starts = first == 0;
  REQUIRE(ctx, op, amounts == 1 || (starts && amounts == 3),
          "must end with the number of elements%s",
          starts ? ", then both stride operands or neither" : "");
  require_indices(ctx, op, next, op->operand_count);
}
