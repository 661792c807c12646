// Dialect descriptions, as requests and files bring them to a real daemon.
#include "core/support/str.h"
#include "tests/support/daemon.h"

// JSON with ' for each quote.
static const char *json(const char *text) {
  char *copy = (char *)text_format("%s", text);
  for (char *quote = copy; (quote = strchr(quote, '\''));)
    *quote = '"';
  return copy;
}

#define DIALECT(rest) "{'version':1,'dialect':'d'," rest "}"
#define OP(rest) DIALECT("'ops':[{'name':'d.op'," rest "}]")
#define PASSED(more) "{'name':'r','count':'optional','passed_as':'a'" more "}"
#define WRITTEN "'operands':[{'name':'a','count':'optional','writes':true}]"

static const struct {
  const char *description, *place, *reason;
} faults[] = {
    {"{'version':2}", "$.version", "the number 1"},
    {"{'version':1,\n'ops':[}", "d.json:2:", "error"},
    {"{'version':1,'dialect':'tensor'}", "$.dialect", "is built in"},
    {DIALECT("'ops':[{'name':'tensor.insert'}]"), "$.ops[0].name", "not of the dialect"},
    {DIALECT("'ops':[{'name':'d.a'},{'name':'d.a'}]"), "$.ops[1]", "already described in d.json"},
    {DIALECT("'types':[{'tensor':'!d.a','buffer':'!d.a'}]"), "$.types[0].buffer", "its own"},
    {OP("'kind':'loop'"), "$.ops[0].kind", "none of: plain"},
    {OP("'kind':'call','results':[]"), "$.ops[0].results", "has no 'results'"},
    {OP("'kind':'branch'"), "$.ops[0]", "needs 'regions'"},
    {OP("'kind':'for','bounds':{'lower':'a','upper':'a'}"), "$.ops[0].bounds.lower", "no operand"},
    {OP("'kind':'for','operands':[{'name':'a','writes':true}]"), "[0].writes", "control flow"},
    {OP("'operands':[{'name':'a','type':'tensr'}]"), "[0].type", "unknown constraint"},
    {OP("'operands':[{'name':'a','type':'any init'}]"), "[0].type", "end of the constraint"},
    {OP("'operands':[{'name':'a','type':'=b'}]"), "$.ops[0]", "no other group"},
    {OP("'operands':[{'name':'a','may_alias':'r'}]"), "[0].may_alias", "no result named 'r'"},
    {OP("'operands':[{'name':'a','destination_of':'r'}],'results':[{'name':'r'}]"),
     "[0].destination_of", "loses 'r'"},
    {OP("'operands':[{'name':'a','may_alias':'r'}],'results':[{'name':'r','buffer':'new'}]"),
     "[0].may_alias", "of its own"},
    {OP("'properties':{'p':'i64, q:i64'}"), "$.ops[0].properties.p", "one property"},
    {OP("'format':'$a'"), "$.ops[0].format", "names nothing"},
    {OP("'becomes':'memref.stor'"), "$.ops[0].becomes", "no dialect has"},
    {OP("'becomes':'func.return'"), "$.ops[0].becomes", "another kind"},
    {OP("'terminator':'scf.yield'"), "$.ops[0].terminator", "not described"},
    {OP("'outline':'clone'"), "$.ops[0].outline", "'pure'"},
    {OP("'terminator':true"), "$.ops[0].terminator", "string"},
    {OP("'terminator':false"), "$.ops[0]", "needs 'regions'"},
    {OP("'kind':'while','terminator':false"), "$.ops[0].terminator", "when it ends"},
    {OP("'kind':'function','terminator':'d.end'"), "$.ops[0].terminator", "only be false"},
    {OP("'kind':'once','terminator':false,'becomes':'scf.execute_region'"), ".becomes", "neither"},
    {OP("'operands':[{'name':'a','type':'!d'}]"), "[0].type", "'!dialect.name'"},
    {OP("'result_sizes':'listed'"), "$.ops[0].result_sizes", "no such groups"},
    {OP("'result_sizes':'listed','results':[{'name':'r'}],"
        "'properties':{'resultSegmentSizes':'ints32'}"),
     "properties.resultSegmentSizes", "brings this property"},
    {OP("'result_sizes':'listed','results':[{'name':'r','type':'i1','count':'variadic'}],"
        "'format':'attr-dict'"),
     "$.ops[0].format", "nothing gives the type"},
    {OP("'any_layout':true,'operands':[{'name':'a','layout':'identity'}]"), "[0].layout", "any_"},
    {OP("'results':[" PASSED("") "]"), "[0].passed_as", "no operand named 'a'"},
    {OP("'results':[" PASSED("") "],'becomes':'d.other'"), "[0].passed_as", "describe 'd.other'"},
    {OP("'results':[" PASSED("") "],'operands':[{'name':'a'}]"), "[0].passed_as", "writes 'a'"},
    {OP("'results':[" PASSED("") "],'operands':[{'name':'a','writes':true}]"), "[0].passed_as",
     "make that optional"},
    {OP("'results':[{'name':'r','passed_as':'a'}]," WRITTEN), "[0].passed_as", "loses 'r'"},
    {OP("'results':[" PASSED(",'buffer':'existing'") "]," WRITTEN), "[0].buffer", "'new'"},
    {OP("'results':[" PASSED(",'sizes':'n'") "]," WRITTEN), "[0].sizes", "no operand named 'n'"},
    {OP("'results':[" PASSED("") ",{'name':'s','count':'optional','passed_as':'a'}]," WRITTEN),
     "[1].passed_as", "another result"},
    {OP("'results':[{'name':'r','sizes':'a'}]," WRITTEN), "[0].sizes", "only a result that"},
    {OP("'results':[{'name':'r','passed_as':'target'}],'becomes':'memref.copy'"), "[0].passed_as",
     "must have the operands of 'd.op'"},
};

static void write_file(const char *name, const char *text) {
  FILE *file = fopen(in_folder(name), "w");
  fputs(text, file);
  fclose(file);
}

START_TEST(a_fault_has_a_path_and_a_reason) {
  write_file("d.json", json(faults[_i].description));
  const char *said = shell(1, "bufd-opt --in-process --dialect-file=d.json </dev/null");
  assert_holds(said, "d.json");
  assert_holds(said, faults[_i].place);
  assert_holds(said, faults[_i].reason);
}

START_TEST(files_add_up_and_refer_to_each_other) {
  write_file("a.json", json(OP("'operands':[{'name':'x'}],'becomes':'e.op'")));
  write_file("b.json", json("{'version':1,'dialect':'e'}"));
  write_file("c.json", json(DIALECT("'ops':[{'name':'d.new','results':[{'name':'x'}]}]")));
  write_file("in.mlir",
             json("%0 = 'd.new'() : () -> tensor<f32>\n'd.op'(%0) : (tensor<f32>) -> ()"));
  assert_holds(shell(0, "bufd-opt --dialect-file=a.json --dialect-file=b.json "
                        "--dialect-file c.json --one-shot-bufferize in.mlir"),
               "\"e.op\"(%0) : (memref<f32");
}

START_TEST(a_constraint_may_name_a_type_of_a_later_file) {
  write_file("a.json", json(OP("'operands':[{'name':'x','type':'!e.value|!e.cell'}]")));
  write_file("b.json", json("{'version':1,'dialect':'e',"
                            "'types':[{'tensor':'!e.value','buffer':'!e.cell'}]}"));
  write_file("in.mlir", json("func.func @f(%x: !e.value) {'d.op'(%x) : (!e.value) -> ()\nreturn}"));
  assert_holds(shell(0, "bufd-opt --dialect-file=a.json --dialect-file=b.json "
                        "--one-shot-bufferize=bufferize-function-boundaries in.mlir"),
               "\"d.op\"(%arg0) : (!e.cell)");
}

static const char *request_with(const char *id, const char *description) {
  const char *source = text_format("func.func @f(%%t: tensor<f32>) {\n%sreturn\n}",
                                   text_repeat("\"d.op\"(%t) : (tensor<f32>) -> ()\n", 2000));
  return compile_request(
      id, source,
      json(text_format(",'pipeline':'one-shot-bufferize','dialects':[%s]", description)));
}

START_TEST(jobs_with_conflicting_descriptions_run_at_once) {
  pid_t server = daemon_start("--workers 2");
  Wire reader = wire_open(), writer = wire_open();
  const char *reads = request_with("1", OP("'becomes':'d.read','operands':[{'name':'x'}]"));
  const char *writes =
      request_with("2", OP("'becomes':'d.write','operands':[{'name':'x','writes':true}]"));
  for (int round = 0; round < 5; round++) {
    wire_send(reader, reads);
    wire_send(writer, writes);
    const char *read = answer_text(wire_answer(reader), "output");
    const char *written = answer_text(wire_answer(writer), "output");
    ck_assert(strstr(read, "d.read") && !strstr(read, "d.write") && !strstr(read, "memref.copy"));
    ck_assert(strstr(written, "d.write") && !strstr(written, "d.read"));
    ck_assert(strstr(written, "memref.copy") != NULL);
  }
  wire_send(reader, request_with("3", ""));
  ASSERT_AT(wire_answer(reader).response, "result.ok", "false");
  wire_send(reader, request_with("4", "{'version':0}"));
  ASSERT_AT(answer_find(wire_answer(reader), "diagnostic"), "code", "description");
  wire_close(reader);
  wire_close(writer);
  daemon_stop(server);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("description");
  TCase *tests = daemon_case(suite, "descriptions");
  tcase_add_loop_test(tests, a_fault_has_a_path_and_a_reason, 0, COUNT_OF(faults));
  tcase_add_test(tests, files_add_up_and_refer_to_each_other);
  tcase_add_test(tests, a_constraint_may_name_a_type_of_a_later_file);
  tcase_add_test(tests, jobs_with_conflicting_descriptions_run_at_once);
  return suite;
}
