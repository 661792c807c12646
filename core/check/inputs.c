#include "core/check/inputs.h"

#include "core/ir/symbols.h"
#include "core/support/writer.h"

#include <inttypes.h>

enum { MOST_HINTS = 24, MOST_HINTED_SIZE = 4096, MOST_LISTED = 16 };

static void add_hint(Context *ctx, IntVec *hints, int64_t value) {
  for (uint32_t i = 0; i < hints->count; i++)
    if (hints->items[i] == value)
      return;
  if (hints->count < MOST_HINTS && value > INT64_MIN && value < INT64_MAX)
    VEC_PUSH(&ctx->arena, hints, value);
}

void hints_add(Context *ctx, Hints *hints, const CheckHost *host, const Op *op) {
  int64_t value = 0;
  bool compares = op_is(op, "arith.cmpi") || op_is(op, "index.cmp");
  for (uint32_t i = 0; compares && i < op->operand_count; i++)
    if (value_constant_int(op_operand(op, i), &value))
      add_hint(ctx, &hints->compared, value);
  const Attr *cases = op_is(op, "scf.index_switch") ? op_property(op, "cases") : NULL;
  for (uint32_t i = 0; cases && i < cases->count; i++)
    add_hint(ctx, &hints->compared, cases->ints[i]);
  cases = op_is(op, "cf.switch") ? op_property(op, "case_values") : NULL;
  const Attr *const *values = cases ? host->dense_elements(ctx, cases, op->successor_count) : NULL;
  for (uint32_t i = 1; values && i < op->successor_count; i++)
    add_hint(ctx, &hints->compared, values[i - 1]->value);
  const Type *type = op->result_count && hints->sizes.count < MOST_HINTS ? op->results->type : NULL;
  for (int32_t dim = 0; type && type_is_shaped(type) && dim < type->rank; dim++)
    if (type->shape[dim] > 1 && type->shape[dim] <= MOST_HINTED_SIZE)
      add_hint(ctx, &hints->sizes, type->shape[dim]);
}

static uint64_t draw(uint64_t *random, uint64_t limit) {
  *random = mix(*random, 1);
  return (*random >> 16) % limit;
}

static int64_t draw_hint(uint64_t *random, const IntVec *hints, int64_t otherwise) {
  return hints->count ? hints->items[draw(random, hints->count)] : otherwise;
}

// Most programs need their dynamic sizes to agree, so three seeds in four make them all the same.
// Later seeds try larger ones, for programs that take slices of a fixed size.
static int64_t common_size(uint64_t *random, const Hints *hints, uint64_t seed) {
  static const int64_t sizes[] = {4, 7, 1, 5, 16, 2, 3, 8, 0, 32, 64, 6, 128, 12, 256, 1024};
  int64_t size = sizes[(seed - 1) % COUNT_OF(sizes)];
  return seed % 4 == 2 && seed > 2 ? draw_hint(random, &hints->sizes, size) : size;
}

static int64_t draw_integer(uint64_t *random, const Hints *hints, uint64_t seed, int64_t size) {
  switch (seed <= 2 ? 0 : draw(random, hints->compared.count ? 6 : 3)) {
  case 0:
    return (int64_t)draw(random, 3);
  case 1:
    return (int64_t)draw(random, (uint64_t)size + 1);
  case 2:
    return size;
  case 3:
    return draw_hint(random, &hints->compared, 0) + (draw(random, 2) ? 1 : -1);
  default:
    return draw_hint(random, &hints->compared, 0);
  }
}

const Argument *make_arguments(Context *ctx, const Op *function, const Hints *hints,
                               uint64_t seed) {
  Types types = function_type(function)->inputs;
  Argument *arguments = ARENA_ARRAY(&ctx->arena, Argument, types.count);
  uint64_t random = mix(seed, 0);
  int64_t size = common_size(&random, hints, seed);
  for (uint32_t i = 0, flags = 0; i < types.count; i++) {
    const Type *type = types.items[i];
    Shape *shape = &arguments[i].shape;
    if (type_is_shaped(type))
      shape->rank = type->rank == UNRANKED ? 1 + (int32_t)(seed % 2) : type->rank;
    for (int32_t dim = 0; dim < shape->rank && dim < MAX_RANK; dim++)
      shape->sizes[dim] = type->rank != UNRANKED && type->shape[dim] != DYNAMIC ? type->shape[dim]
                          : seed % 4                                            ? size
                                     : 1 + (int64_t)draw(&random, 8);
    // The first few flags count through all their combinations.
    if (type_is_signless(type, 1))
      arguments[i].value = (int64_t)(flags < 4 ? seed >> flags++ & 1 : draw(&random, 2));
    else if (type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX)
      arguments[i].value = wrapped(type, (Number){draw_integer(&random, hints, seed, size)}).value;
  }
  return arguments;
}

Str arguments_text(Context *ctx, const Op *function, const Argument *arguments, uint64_t seed) {
  Types types = function_type(function)->inputs;
  Writer out = {.arena = &ctx->arena};
  write_str(&out, str_format(&ctx->arena, "seed %" PRIu64, seed));
  for (uint32_t i = 0, listed = 0; i < types.count && listed < MOST_LISTED; i++) {
    const Type *type = types.items[i];
    bool is_integer = type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX;
    if (!is_integer && (!type_is_shaped(type) || type_has_static_shape(type)))
      continue;
    listed++;
    write_str(&out, str_format(&ctx->arena, ", argument %u %s ", i, is_integer ? "=" : "of sizes"));
    if (is_integer)
      write_str(&out, str_format(&ctx->arena, "%" PRId64, arguments[i].value));
    for (int32_t dim = 0; dim < arguments[i].shape.rank && dim < MAX_RANK; dim++)
      write_str(&out, str_format(&ctx->arena, "%s%" PRId64, dim ? "x" : "",
                                 arguments[i].shape.sizes[dim]));
  }
  return writer_result(&out);
}
