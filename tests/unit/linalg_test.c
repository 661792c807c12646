// Holds linalg_loops of every named op to what mlir-opt's generalization gives.
#include "core/dialects/dialects.h"
#include "core/dialects/linalg/linalg.h"
#include "core/ir/spelling.h"
#include "core/ir/verify.h"
#include "core/ir/walk.h"
#include "core/syntax/text.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define NAMED_OPS "tests/ir/dialects/linalg-named.mlir"

static void fail_on_diagnostic(void *data, const Diagnostic *diagnostic) {
  (void)data;
  ck_abort_msg("line %u: %.*s", diagnostic->place.line, STR_ARG(diagnostic->message));
}

static OpVec structured_ops_from(Context *ctx, const char *command) {
  FILE *output = popen(command, "r");
  ck_assert_ptr_nonnull(output);
  Writer text = {.arena = &ctx->arena};
  for (int c = getc(output); c != EOF; c = getc(output))
    write_char(&text, (char)c);
  ck_assert_int_eq(pclose(output), 0);

  Op *root = parse_module(ctx, writer_result(&text), 1)->root;
  verify(ctx, root);
  OpVec ops = {0};
  WALK_OPS (op, ctx, root)
    if (op_has(op, OP_STRUCTURED))
      VEC_PUSH(&ctx->arena, &ops, op);
  return ops;
}

static void check_loops(Context *ctx, const Op *named, const Op *generic) {
  const char *name = named->info->name.data;
  const Attr *maps = op_property(generic, "indexing_maps");
  const Attr *iterators = op_property(generic, "iterator_types");
  LoopNest nest = linalg_loops(ctx, named);
  ck_assert_uint_eq(named->operand_count, maps->count);
  for (uint32_t i = 0; i < maps->count; i++)
    ck_assert_msg(nest.maps[i] == maps->items[i], "%s: map #%u is %s, not %s", name, i,
                  attr_text(ctx, nest.maps[i]), attr_text(ctx, maps->items[i]));
  ck_assert_uint_eq(nest.loop_count, iterators->count);
  for (uint32_t loop = 0; loop < nest.loop_count; loop++) {
    bool is_reduction = str_is(iterators->items[loop]->text, "linalg.iterator_type<reduction>");
    ck_assert_msg(nest.is_reduction[loop] == is_reduction, "%s: loop %u", name, loop);
    ck_assert(linalg_loops(ctx, generic).is_reduction[loop] == is_reduction);
  }
}

static bool has_row(OpVec ops, const OpRow *row) {
  for (uint32_t i = 0; i < ops.count; i++)
    if (ops.items[i]->info->row == row)
      return true;
  return false;
}

static void compare_with_generalized(void *data) {
  Context *ctx = data;
  OpVec named = structured_ops_from(ctx, "cat " NAMED_OPS);
  OpVec generic = structured_ops_from(ctx, "mlir-opt-22 --linalg-generalize-named-ops " NAMED_OPS);
  ck_assert_uint_eq(named.count, generic.count);
  for (uint32_t i = 0; i < named.count && i < generic.count; i++) {
    ck_assert(op_is(generic.items[i], "linalg.generic"));
    check_loops(ctx, named.items[i], generic.items[i]);
  }
  // No op keeps the row of an earlier MLIR.
  for (size_t i = 0; i < linalg_dialect.row_count; i++) {
    const OpRow *row = &linalg_dialect.rows[i];
    if ((row->traits & OP_STRUCTURED) && !row->upgrade)
      ck_assert_msg(has_row(named, row) || has_row(generic, row), "no case has %s", row->name);
  }
}

START_TEST(loops_of_named_ops_match_their_generalization) {
  Context ctx;
  context_init(&ctx, NULL);
  ctx.dialects = builtin_dialects;
  ctx.diagnostic_sink = fail_on_diagnostic;
  ck_assert_int_eq(guard_run(&ctx.guard, compare_with_generalized, &ctx), STOP_NONE);
  context_release(&ctx);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("linalg");
  TCase *loops = tcase_create("loops");
  tcase_set_timeout(loops, 60);
  tcase_add_test(loops, loops_of_named_ops_match_their_generalization);
  suite_add_tcase(suite, loops);
  return suite;
}
