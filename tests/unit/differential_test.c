// The differential test must reach every pass, and every built-in op that has an effect on memory.
#include "core/dialects/dialects.h"
#include "core/ir/signature_parts.h"
#include "core/ir/walk.h"
#include "core/passes/pass.h"
#include "core/syntax/text.h"
#include "tests/differential/generate.h"
#include "tests/differential/pipelines.h"
#include "tests/support/suite.h"

enum { PROGRAMS = 1500, PIPELINES = 3000 };

typedef struct Exemption {
  const char *names, *reason; // The names are separated by spaces.
} Exemption;

static const Exemption ops_left_out[] = {
    {"arith.bitcast arith.index_castui",
     "They are views only on memrefs, which MLIR cannot lower, so nothing says what they mean."},
    {"builtin.unrealized_conversion_cast", "It has no meaning until a conversion removes it."},
    {"linalg.softmax linalg.winograd_filter_transform linalg.winograd_input_transform "
     "linalg.winograd_output_transform",
     "They compute with floats, and generated programs do not."},
    {"linalg.pack linalg.unpack", "They exist only on tensors, and become a linalg.generic."},
    {"ml_program.func ml_program.subgraph", "No call can name them, so @main cannot reach them."},
    {"ml_program.global_load_graph ml_program.global_store_graph", "They have no form on buffers."},
    {"ub.unreachable", "A well defined program never runs it."},
    {"vector.type_cast", "The interpreter cannot view scalars as vectors."},
    {"vector.extractelement vector.insertelement vector.splat",
     "They are old names, and reading one gives another op."},
};

static const Exemption options_left_out[] = {
    {"test-analysis-only print-conflicts dump-alias-sets", "They rewrite nothing."},
    {"check-parallel-regions", "Turning it off allows races."},
    {"must-infer-memory-space max-bytes test-convergence", "They only make a job fail."},
    {"use-encoding-for-memory-space", "No generated tensor has an encoding."},
    {"disable-patterns enable-patterns top-down", "They have no effect."},
    {"only", "It may change the signature of a function with no body. `except` shares its code."},
    {"search-effort", "It acts only with max-bytes. packing_test covers the search."},
    {"root-attr", "It only renames an attribute."},
};

static Context context;

static void begin(void) {
  context_init(&context, NULL);
  context.dialects = builtin_dialects;
}

static void end(void) {
  context_release(&context);
}

static bool is_exempt(const Exemption *list, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    for (Str names = str(list[i].names); names.length;)
      if (str_is(str_split(&names, ' '), name))
        return true;
  return false;
}

static void add_to_list(Writer *list, const char *name) {
  write_char(list, ' ');
  write_text(list, name);
}

static bool has_memory_effects(const OpInfo *info) {
  const Parts *parts = info->signature->parts;
  Marks marks = (parts[ROLE_OPERAND].marks | parts[ROLE_RESULT].marks) & ~(MARK_INIT | MARK_YIELD);
  return marks || !(info->row->traits & OP_PURE);
}

START_TEST(each_op_with_effects_is_generated) {
  Str unknown = {0};
  Features all = features_parse(str("all"), &unknown);
  PtrMap generated = {0};
  for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
    Str program = generate_with(&context.arena, seed, features_draw(all, seed));
    Op *root = parse_module(&context, program, 1)->root;
    WALK_OPS (op, &context, root)
      *ptr_map_slot(&context.arena, &generated, op->info) = op;
  }
  Writer missing = {&context.arena}, stale = {&context.arena};
  for (const Dialect *const *dialect = builtin_dialects; *dialect; dialect++)
    for (size_t i = 0; i < (*dialect)->row_count; i++) {
      const char *name = (*dialect)->rows[i].name;
      const OpInfo *info = op_info(&context, str(name));
      // All structured ops get their effects from one macro and their maps.
      bool is_needed = has_memory_effects(info) && !ptr_map_get(&generated, info) &&
                       !((info->row->traits & OP_STRUCTURED) &&
                         ptr_map_get(&generated, op_info(&context, str("linalg.generic"))));
      if (is_needed != is_exempt(ops_left_out, COUNT_OF(ops_left_out), name))
        add_to_list(is_needed ? &missing : &stale, name);
    }
  ck_assert_msg(!missing.length, "neither generated nor listed:%s", writer_result(&missing).data);
  ck_assert_msg(!stale.length, "listed with no need:%s", writer_result(&stale).data);
}
END_TEST

// Holds the name of each pass, and "pass option" for each of its options.
static StrMap drawn_passes(void) {
  Arena *arena = &context.arena;
  StrMap drawn = {0};
  for (uint64_t seed = 1; seed <= PIPELINES; seed++) {
    StrVec stages = pipeline_stages(arena, draw_pipeline(arena, seed, seed % 2));
    for (uint32_t i = 0; i < stages.count; i++) {
      Str pass = stage_pass(stages.items[i]), rest = stages.items[i];
      *str_map_slot(arena, &drawn, pass) = arena;
      str_split(&rest, '{');
      for (Str options = str_split(&rest, '}'); options.length;) {
        Str option = str_split(&options, ' '), name = str_split(&option, '=');
        Str key = str_format(arena, "%.*s %.*s", STR_ARG(pass), STR_ARG(name));
        *str_map_slot(arena, &drawn, key) = arena;
      }
    }
  }
  return drawn;
}

START_TEST(each_pass_and_option_is_drawn) {
  StrMap drawn = drawn_passes();
  Writer missing = {&context.arena};
  for (const Pass *const *pass = pass_table; *pass; pass++) {
    if (!str_map_get(&drawn, str((*pass)->name)))
      add_to_list(&missing, (*pass)->name);
    for (size_t i = 0; i < (*pass)->option_count; i++) {
      const char *option = (*pass)->options[i].name;
      Str key = str_format(&context.arena, "%s %s", (*pass)->name, option);
      if (!str_map_get(&drawn, key) &&
          !is_exempt(options_left_out, COUNT_OF(options_left_out), option))
        add_to_list(&missing, str_format(&context.arena, "(%s)", key.data).data);
    }
  }
  ck_assert_msg(!missing.length, "never drawn:%s", writer_result(&missing).data);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("reach");
  tcase_add_checked_fixture(tests, begin, end);
  tcase_set_timeout(tests, 60);
  tcase_add_test(tests, each_op_with_effects_is_generated);
  tcase_add_test(tests, each_pass_and_option_is_drawn);
  Suite *suite = suite_create("differential");
  suite_add_tcase(suite, tests);
  return suite;
}
