// Every built-in row compiles, and a faulty row gets a diagnostic that names its op.
#include "core/dialects/dialects.h"
#include "core/syntax/format_elements.h"
#include "tests/support/suite.h"

typedef struct Compilation {
  Context ctx;
  const char *name;
  const OpInfo *info;
  const char *message;
} Compilation;

static void keep_message(void *data, const Diagnostic *diagnostic) {
  Compilation *compilation = data;
  compilation->message = str_copy(&compilation->ctx.arena, diagnostic->message).data;
}

static void compile_row_and_format(void *data) {
  Compilation *compilation = data;
  compilation->info = op_info(&compilation->ctx, str(compilation->name));
  if (compilation->info->row->format)
    format_of(&compilation->ctx, compilation->info);
}

static void begin(Compilation *compilation, const Dialect *const *dialects) {
  context_init(&compilation->ctx, NULL);
  compilation->ctx.dialects = dialects;
  compilation->ctx.diagnostic_sink = keep_message;
  compilation->ctx.diagnostic_data = compilation;
}

static bool compile(Compilation *compilation, const char *name) {
  compilation->name = name;
  compilation->message = "";
  return guard_try(&compilation->ctx.guard, compile_row_and_format, compilation);
}

static int dialect_count(void) {
  int count = 0;
  while (builtin_dialects[count])
    count++;
  return count;
}

START_TEST(builtin_rows_compile) {
  const Dialect *dialect = builtin_dialects[_i];
  Compilation compilation;
  begin(&compilation, builtin_dialects);
  for (size_t i = 0; i < dialect->row_count; i++) {
    const OpRow *row = &dialect->rows[i];
    ck_assert_msg(compile(&compilation, row->name), "%s", compilation.message);
    ck_assert_msg(compilation.info->row == row, "'%s' is misplaced or repeated", row->name);
    ck_assert_msg(!row->print || row->parse || row->format, "'%s' is never read", row->name);
  }
  for (size_t i = 0; i < dialect->old_name_count; i++) {
    ck_assert(compile(&compilation, dialect->old_names[i].old_name));
    ck_assert_str_eq(compilation.info->row->name, dialect->old_names[i].name);
  }
  context_release(&compilation.ctx);
}
END_TEST

START_TEST(unknown_ops_have_one_info_for_each_name) {
  Compilation compilation;
  begin(&compilation, builtin_dialects);
  ck_assert(compile(&compilation, "arith.unheard_of"));
  const OpInfo *first = compilation.info;
  ck_assert_uint_eq(first->row->traits, OP_UNKNOWN);
  ck_assert(compile(&compilation, "nodot"));
  ck_assert_ptr_ne(compilation.info, first);
  ck_assert(compile(&compilation, "arith.unheard_of"));
  ck_assert_ptr_eq(compilation.info, first);
  context_release(&compilation.ctx);
}
END_TEST

static const struct {
  OpRow row;
  const char *message;
} faulty_rows[] = {
    {{.operands = "a"}, "operands of 't.op': expected ':' at the end"},
    {{.operands = "a:any,"}, "expected a name at the end"},
    {{.operands = "a:flaot"}, "unknown constraint 'flaot'"},
    {{.operands = "a:int<f32>"}, "'int' has no elements"},
    {{.operands = "a:any raed"}, "unknown mark 'raed'"},
    {{.operands = "a:any, a:any"}, "'a' is declared twice"},
    {{.operands = "a:=a"}, "no other group or property"},
    {{.operands = "a:like<like<like<like<like<like<like<like<like<"}, "nest more than 8 deep"},
    {{.results = "a:tensor<element(b)>"}, "results of 't.op': 'a' takes its type from 'b'"},
    {{.results = "a:!bit"}, "not of the form '!dialect.name'"},
    {{.results = "a:!d.pipe<i32>"}, "'!d.pipe<*>' accepts any"},
    {{.properties = "p:f32"}, "unknown kind 'f32'"},
    {{.properties = "p:enum32(a|a)"}, "'a' is listed twice"},
    {{.properties = "p:#t.e(a|b)=<c>"}, "the default 'c' is not among a, b"},
    {{.properties = "p:#t.f{none|*all|a}"}, "expected '}' before '|a}'"},
    {{.properties = "p:i64=99999999999999999999"}, "expected a 64-bit integer"},
    {{.properties = "p:string=\"open"}, "expected '\"' at the end"},
    {{.properties = "p:map=x"}, "cannot have a default"},
    {{.regions = "a*, b"}, "only the last may end in '*'"},
    {{.successors = "a?"}, "cannot be optional"},
    {{.format = "$a"}, "format of 't.op': '$a' names nothing"},
    {{.format = "%"}, "'%' is no keyword"},
    {{.format = "(? a )?"}, "needs a variable"},
    {{.format = ")?"}, "closes no group"},
    {{.operands = "a:index?", .format = "(? $a"}, "is not closed"},
    {{.operands = "a:index", .format = "$a $a"}, "'$a' appears twice"},
    {{.operands = "a:index", .format = "attr-dict"}, "the operand '$a' does not appear"},
    {{.operands = "a:=b, b:=a", .format = "$a , $b"}, "nothing gives the type of '$a'"},
    {{.operands = "a:index*, b:index*", .format = "$operands"}, "where each group ends"},
    {{.operands = "a:index*", .properties = "p:i64", .format = "mixed($a,$p)"}, "to be ints64"},
    {{.properties = "p:unit", .format = "$p"}, "must be in an optional group"},
    {{.regions = "a, b", .format = "$b $a"}, "'$a' is out of order"},
};

START_TEST(faulty_row_is_reported) {
  OpRow row = faulty_rows[_i].row;
  row.name = "t.op";
  Dialect dialect = {"t", &row, 1};
  const Dialect *dialects[] = {&dialect, NULL};
  Compilation compilation;
  begin(&compilation, dialects);
  ck_assert(!compile(&compilation, row.name));
  ck_assert_msg(strstr(compilation.message, faulty_rows[_i].message), "%s", compilation.message);
  context_release(&compilation.ctx);
}
END_TEST

Suite *test_suite(void) {
  TCase *cases = tcase_create("rows");
  tcase_add_loop_test(cases, builtin_rows_compile, 0, dialect_count());
  tcase_add_test(cases, unknown_ops_have_one_info_for_each_name);
  tcase_add_loop_test(cases, faulty_row_is_reported, 0, COUNT_OF(faulty_rows));
  Suite *suite = suite_create("rows");
  suite_add_tcase(suite, cases);
  return suite;
}
