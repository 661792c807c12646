// Constants become private globals, one for each value in a symbol table.
#include "core/bufferize/emit.h"

#include "core/ir/report.h"
#include "core/ir/spelling.h"

const Attr *global_initial_value(Context *ctx, const Attr *elements) {
  const Type *type = elements->type;
  if (!type || !type_is_tensor(type) || !type->encoding)
    return elements;
  Attr plain = *elements;
  plain.type = type_tensor(ctx, type->rank, type->shape, type->element);
  return attr_intern(ctx, &plain);
}

// The properties of a global other than its name are what makes two of them interchangeable.
static void **global_slot(Context *ctx, PtrMap *globals, const Attr *properties) {
  return ptr_map_slot(&ctx->arena, globals, dict_with(ctx, properties, str("sym_name"), NULL));
}

static PtrMap *globals_of(Program *program, Op *table) {
  Context *ctx = program->ctx;
  void **slot = ptr_map_slot(&ctx->arena, &program->constants, table);
  if (!*slot) {
    *slot = ARENA_NEW(&ctx->arena, PtrMap);
    FOR_EACH_OP (op, op_body(table, 0))
      if (op_is(op, "memref.global"))
        *global_slot(ctx, *slot, op->properties) = op;
  }
  return *slot;
}

static Str constant_name(Context *ctx, const Type *type) {
  Writer name = {.arena = &ctx->scratch};
  write_text(&name, type->rank ? "__constant_" : "__constant_x");
  for (int32_t dim = 0; dim < type->rank; dim++) {
    write_int(&name, type->shape[dim]);
    write_char(&name, 'x');
  }
  spell_type(ctx, &name, type->element);
  return writer_result(&name);
}

const Attr *emit_constant_global(Unit *unit, const Op *user, const Attr *elements,
                                 const Type *type) {
  Context *ctx = unit->ctx;
  Program *program = unit->program;
  Op *table = symbol_table_around(user);
  if (!table)
    fail_op(ctx, DIAG_BUFFERIZE, user, "is in no symbol table that could hold a global for it");
  Builder builder = {ctx, op_body(table, 0), op_body(table, 0)->first, user->loc};
  OpState state;
  build_begin(&builder, &state, "memref.global");
  int64_t alignment = hooks_alignment(ctx, user->loc, unit->options->alignment);
  if (alignment)
    state_set(&state, "alignment", attr_i64(ctx, alignment));
  state_set(&state, "constant", attr_unit(ctx));
  state_set(&state, "initial_value", global_initial_value(ctx, elements));
  state_set(&state, "sym_visibility", attr_string(ctx, str("private")));
  state_set(&state, "type", attr_type(ctx, type));
  const Attr *properties = attr_dict(ctx, state.properties.items, state.properties.count);
  void **global = global_slot(ctx, globals_of(program, table), properties);
  if (!*global) {
    Str name = symbol_unused_name(&program->summaries.symbols, table, constant_name(ctx, type));
    state_set(&state, "sym_name", attr_string(ctx, name));
    *global = build_end(&builder, &state);
    symbol_add(&program->summaries.symbols, *global);
  }
  return attr_symbol(ctx, symbol_name(*global)->text);
}
