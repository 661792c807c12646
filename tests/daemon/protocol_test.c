// The protocol as a client sees it on the wire, against a real daemon.
#include "core/passes/pass.h"
#include "protocol/wire/version.h"
#include "tests/support/daemon.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define REQUEST(rest) "{\"jsonrpc\":\"2.0\"," rest "}\n"
#define COMPILE(params) REQUEST("\"id\":1,\"method\":\"compile\",\"params\":{" params "}")

static pid_t server;
static Wire wire;

static void begin(const char *flags) {
  server = daemon_start(flags);
  wire = wire_open();
}

// No test leaves a message unread, so this also shows that nothing was answered twice.
static void end(void) {
  shutdown(wire.socket, SHUT_WR);
  ASSERT_AT(wire_next(wire), "", "(none)");
  wire_close(wire);
  daemon_stop(server);
}

static Answer ask(const char *request) {
  wire_send(wire, request);
  return wire_answer(wire);
}

static const char *output_of(Answer answer) {
  ck_assert_msg(cJSON_IsTrue(json_at(answer.response, "result.ok")), "%.500s %.1000s",
                json_text(answer.response, ""), json_text(answer_find(answer, "diagnostic"), ""));
  return answer_text(answer, "output");
}

static const cJSON *refusal_of(const char *request, const char *id, const char *reason) {
  const cJSON *response = ask(request).response;
  ASSERT_AT(response, "id", id);
  ASSERT_AT(response, "error.data.reason", reason);
  return json_at(response, "error");
}

static const char *attached_request(const char *form, const char *input, const char *more_params) {
  return text_format(COMPILE("\"attached\":{\"form\":\"%s\",\"bytes\":%zu}%s") "%s", form,
                     strlen(input), more_params, input);
}

static const char *cancel_notice(const char *id) {
  return text_format(REQUEST("\"method\":\"cancel\",\"params\":{\"id\":%s}"), id);
}

START_TEST(hello_tells_versions_limits_and_passes) {
  begin("--max-message-bytes 2M --max-nesting 40");
  const cJSON *hello = json_at(wire_call(wire, "hello", "{\"from-the-future\":1}"), "result");
  ASSERT_AT(hello, "version", BUFD_VERSION);
  ASSERT_AT(hello, "build", bufd_build_id);
  ASSERT_AT(hello, "protocol_version", "1");
  assert_holds(json_text(hello, "limits"),
               "{\"message_bytes\":2097152,\"job_bytes\":8589934592,\"nesting\":40,");
  assert_holds(json_text(hello, "options"), "{\"name\":\"mlir-timing\",\"type\":\"boolean\"");
  for (size_t i = 0; pass_table[i]; i++) {
    const cJSON *pass = json_at(hello, text_format("passes.%zu", i));
    ASSERT_AT(pass, "name", pass_table[i]->name);
    for (size_t j = 0; j < pass_table[i]->option_count; j++)
      ASSERT_AT(pass, text_format("options.%zu.name", j), pass_table[i]->options[j].name);
  }
  end();
}

static const cJSON *item_named(const cJSON *list, const char *name) {
  const cJSON *item = NULL;
  cJSON_ArrayForEach(item, list) {
    if (strcmp(json_text(item, "name"), name) == 0)
      break;
  }
  ck_assert_msg(item, "nothing is named '%s'", name);
  return item;
}

START_TEST(hello_describes_pass_options) {
  begin("");
  const cJSON *passes = json_at(wire_call(wire, "hello", "{}"), "result.passes");
  ASSERT_AT(item_named(passes, "func-outline-computation-leaf"), "anchor", "func.func");
  const cJSON *options = json_at(item_named(passes, "one-shot-bufferize"), "options");
  ASSERT_AT(item_named(options, "bufferize-function-boundaries"), "type", "boolean");
  ASSERT_AT(item_named(options, "buffer-alignment"), "type", "integer");
  ASSERT_AT(item_named(options, "buffer-alignment"), "default", "64");
  const cJSON *choice = item_named(options, "function-boundary-type-conversion");
  ASSERT_AT(choice, "type", "choice");
  ASSERT_AT(choice, "default", "infer-layout-map");
  ASSERT_AT(choice, "choices",
            "[\"infer-layout-map\",\"identity-layout-map\",\"fully-dynamic-layout-map\"]");
  end();
}

START_TEST(status_counts_outcomes) {
  begin("--workers 3");
  output_of(ask(compile_request("1", SMALL_SOURCE, "")));
  output_of(ask(compile_request("1", SMALL_SOURCE, "")));
  ASSERT_AT(ask(compile_request("1", "nonsense", "")).response, "result.ok", "false");
  const cJSON *status = json_at(wire_call(wire, "status", "{}"), "result");
  ASSERT_AT(
      status, "jobs",
      "{\"queued\":0,\"running\":0,\"compiled\":2,\"not_compiled\":1,\"errors\":0,\"refused\":0}");
  ASSERT_AT(status, "workers", "3");
  ASSERT_AT(status, "pid", text_format("%d", server));
  ASSERT_AT(status, "address", getenv("ADDRESS"));
  end();
}

// The second round makes every line a long one.
START_TEST(every_input_form_gives_the_same_module) {
  begin("");
  const char *source = text_format("func.func @f() {\n%sreturn\n}",
                                   text_repeat("call @f() : () -> ()\n", _i ? 5000 : 1));
  const char *name = text_format(",\"name\":\"%s\"", text_repeat("n", _i ? 70000 : 1));
  Answer answer = ask(compile_request("1", source, ""));
  const char *text = output_of(answer);
  assert_holds(text, "func.func @f()");
  ASSERT_AT(answer.response, "result.stats.output_bytes", text_format("%zu", strlen(text)));
  ASSERT_AT(answer_find(answer, "progress"), "", "{\"id\":1,\"stage\":\"decode\"}");

  answer = ask(attached_request("mlir", source, name));
  ck_assert(strcmp(output_of(answer), text) == 0);
  ASSERT_AT(answer_find(answer, "output"), "text", "(none)");

  const char *json = output_of(ask(compile_request("1", source, ",\"emit\":\"json\"")));
  ck_assert(strcmp(output_of(ask(attached_request("json", json, ",\"emit\":\"mlir\""))), text) ==
            0);
  cJSON *tree = cJSON_Parse(json);
  const char *module = json_text(tree, "");
  cJSON_Delete(tree);
  ck_assert(strcmp(output_of(ask(text_format(COMPILE("\"module\":%s"), module))), json) == 0);
  end();
}

START_TEST(progress_can_be_left_out) {
  begin("");
  Answer answer = ask(compile_request("1", "module {}", ",\"progress\":false"));
  assert_holds(output_of(answer), "module");
  ck_assert_ptr_null(answer_find(answer, "progress"));
  answer = ask(compile_request("1", "module {}", ",\"progress\":true"));
  ASSERT_AT(answer_find(answer, "progress"), "stage", "decode");
  answer = ask(compile_request("1", "module {}", ",\"progress\":0"));
  ASSERT_AT(answer.response, "error.data.reason", "invalid-params");
  end();
}

START_TEST(pipeline_is_text_or_a_list) {
  begin("");
  const char *source = "func.func @f(%t: tensor<4xf32>, %x: f32) -> tensor<6xf32> {\n"
                       "  %0 = tensor.pad %t low[1] high[1] {\n"
                       "  ^bb0(%i: index):\n"
                       "    tensor.yield %x : f32\n"
                       "  } : tensor<4xf32> to tensor<6xf32>\n"
                       "  return %0 : tensor<6xf32>\n"
                       "}";
  const char *output = output_of(ask(
      compile_request("1", source, ",\"pipeline\":\"func.func(func-outline-computation-leaf)\"")));
  assert_holds(output, "@f_node_0");
  const char *list = ",\"pipeline\":[{\"pass\":\"func-outline-computation-leaf\",\"options\":{}}]";
  ck_assert_str_eq(output_of(ask(compile_request("1", source, list))), output);
  end();
}

START_TEST(bufferization_takes_its_options_as_text_or_a_list) {
  static const char *const pipelines[] = {
      ",\"pipeline\":\"one-shot-bufferize{bufferize-function-boundaries buffer-alignment=16 "
      "function-boundary-type-conversion=identity-layout-map}\"",
      ",\"pipeline\":[{\"pass\":\"one-shot-bufferize\",\"options\":{"
      "\"bufferize-function-boundaries\":true,\"buffer-alignment\":16,"
      "\"function-boundary-type-conversion\":\"identity-layout-map\"}}]"};
  begin("");
  const char *source =
      "func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {\n"
      "  %new = tensor.insert %x into %t[%i] : tensor<4xf32>\n"
      "  %old = tensor.extract %t[%i] : tensor<4xf32>\n"
      "  return %new, %old : tensor<4xf32>, f32\n"
      "}";
  const char *output = output_of(ask(compile_request("1", source, pipelines[_i])));
  assert_holds(output, "@f(%arg0: memref<4xf32>,");
  assert_holds(output, "memref.alloc() {alignment = 16 : i64}");
  assert_holds(output, "memref.copy %arg0, %alloc");
  assert_holds(output, "memref.store %arg1, %alloc[%arg2]");
  assert_holds(output, "memref.load %arg0[%arg2]");
  end();
}

// It is sent from the attachment, mostly after the job has ended.
START_TEST(a_large_constant_comes_back_whole_to_a_slow_reader) {
  enum { REPEATS = 300000 };
  begin("");
  const char *constant = text_format("dense<\"0x%s\"> : tensor<%dxi8>",
                                     text_repeat("0123456789ABCD", REPEATS), 7 * REPEATS);
  wire_send(wire, attached_request("mlir", text_format("%%0 = arith.constant %s", constant), ""));
  Wire other = wire_open();
  await_status(other, "jobs.compiled", "1");
  wire_close(other);
  ck_assert(strstr(output_of(wire_answer(wire)), constant) != NULL);
  end();
}

START_TEST(diagnostics_carry_places_and_notes) {
  begin("");
  Answer answer = ask(compile_request("\"a\"", "func.func private @f()\n  func.func private @f()",
                                      ",\"name\":\"dir/\\\"odd\\\".mlir\""));
  ASSERT_AT(answer.response, "result.ok", "false");
  const cJSON *diagnostic = answer_find(answer, "diagnostic");
  ASSERT_AT(diagnostic, "id", "a");
  ASSERT_AT(diagnostic, "severity", "error");
  ASSERT_AT(diagnostic, "code", "invalid-ir");
  ASSERT_AT(diagnostic, "file", "dir/\"odd\".mlir");
  ASSERT_AT(diagnostic, "line", "2");
  ASSERT_AT(diagnostic, "column", "3");
  ASSERT_AT(diagnostic, "notes.0.severity", "note");
  ASSERT_AT(diagnostic, "notes.0.line", "1");

  diagnostic = answer_find(ask(COMPILE("\"module\":{\"version\":\"x\"}")), "diagnostic");
  ASSERT_AT(diagnostic, "code", "json-module");
  assert_holds(json_text(diagnostic, "json_path"), "$");
  end();
}

START_TEST(log_is_text_even_for_an_attached_job) {
  begin("");
  Answer answer =
      ask(attached_request("mlir", SMALL_SOURCE, ",\"options\":{\"mlir-timing\":true}"));
  ck_assert_ptr_nonnull(json_at(answer_find(answer, "log"), "text"));
  assert_holds(answer_text(answer, "log"), "decode");
  end();
}

// A cut inside a character would turn its bytes into U+FFFD. The prefix moves the cuts.
START_TEST(output_is_cut_between_characters) {
  begin("");
  const char *bulk = text_format("%s%s", text_repeat("a", (size_t)_i), text_repeat("é€😀", 60000));
  Answer answer = ask(compile_request("1", bulky_source(bulk, 1), ANY_DIALECT));
  assert_holds(output_of(answer), bulk);
  const cJSON *message = NULL;
  cJSON_ArrayForEach(message, answer.notifications) {
    ck_assert_uint_le(strlen(json_text(message, "params.text")), 128 << 10);
  }
  end();
}

START_TEST(jobs_interleave_on_one_connection) {
  enum { JOBS = 200 };
  begin("--workers 4");
  for (int i = 0; i < JOBS; i++) // The integer 7 and the string "7" are different ids.
    wire_send(wire, compile_request(text_format(i % 2 ? "\"%d\"" : "%d", i / 2),
                                    text_format("func.func private @f%d()", i), ""));
  int outputs[JOBS] = {0}, responses[JOBS] = {0};
  for (int answered = 0; answered < JOBS;) {
    const cJSON *message = wire_next(wire);
    const char *path = json_at(message, "method") ? "params.id" : "id";
    long job =
        2 * strtol(json_text(message, path), NULL, 10) + cJSON_IsString(json_at(message, path));
    ck_assert_int_eq(responses[job], 0);
    if (json_at(message, "params.text")) {
      assert_holds(json_text(message, "params.text"), text_format("@f%ld()", job));
      outputs[job]++;
    } else if (json_at(message, "result")) {
      ck_assert_int_eq(outputs[job], 1);
      responses[job]++;
      answered++;
    }
  }
  end();
}

START_TEST(framing_survives_single_bytes_and_saved_files) {
  begin("--workers 1");
  const char *stream = text_format(
      "\xEF\xBB\xBF{\"jsonrpc\":\"2.0\",\"id\":-9007199254740991,\"method\":\"compile\","
      "\"params\":{\"attached\":{\"form\":\"mlir\",\"bytes\":%zu}}}\r\n%s\r\n \t\r\n%s"
      "{\"jsonrpc\":\"2.0\",\"id\":3,\"method\":\"compile\",\"params\":{\"source\":\"\"}}",
      strlen(SMALL_SOURCE), SMALL_SOURCE, attached_request("mlir", "", ""));
  for (const char *at = stream; _i && *at; at++) {
    wire_send(wire, (char[]){*at, '\0'});
    usleep(200);
  }
  wire_send(wire, _i ? "" : stream);
  shutdown(wire.socket, SHUT_WR);
  Answer first = wire_answer(wire);
  assert_holds(output_of(first), "func.func @f");
  ck_assert(json_at(first.response, "id")->valuedouble == -9007199254740991.0);
  assert_holds(output_of(wire_answer(wire)), "module");
  ASSERT_AT(wire_answer(wire).response, "id", "3");
  end();
}

static const struct {
  const char *request, *id, *code, *message;
} bad_messages[] = {
    {"hello\n", "null", "-32700", "JSON"},
    {"{\n", "null", "-32700", "a request is one line"},
    {"{} {}\n", "null", "-32700", "at byte 3"},
    {COMPILE("\"source\":\"a\\u0000b\""), "null", "-32700", "u0000"},
    {"[1]\n", "null", "-32600", "one JSON object"},
    {"{\"id\":1,\"method\":\"hello\"}\n", "1", "-32600", "jsonrpc"},
    {REQUEST("\"id\":1"), "1", "-32600", "method"},
    {REQUEST("\"id\":1.5,\"method\":\"hello\""), "null", "-32600", "an id must"},
    {REQUEST("\"id\":null,\"method\":\"hello\""), "null", "-32600", "an id must"},
    {REQUEST("\"id\":9007199254740993,\"method\":\"hello\""), "null", "-32600", "53 bits"},
    {REQUEST("\"id\":1,\"method\":\"hello\",\"params\":[]"), "1", "-32602", "an object"},
    {REQUEST("\"id\":1,\"method\":\"dance\",\"params\":[]"), "1", "-32601", "dance"},
    {REQUEST("\"id\":1,\"method\":\"hello\",\"params\":1"), "1", "-32600", "an object"},
    {REQUEST("\"id\":01,\"method\":\"hello\""), "null", "-32700", "leading zero"},
    {REQUEST("\"method\":\"compile\",\"params\":{\"source\":\"\"}"), "null", "-32600", "an id"},
    {REQUEST("\"id\":1,\"method\":\"compil\""), "1", "-32601", "nearest is 'compile'"},
    {REQUEST("\"id\":1,\"method\":\"compile\""), "1", "-32602", "exactly one"},
    {REQUEST("\"id\":1,\"method\":\"cancel\""), "1", "-32602", "needs 'id'"},
    {REQUEST("\"id\":1,\"method\":\"stop\",\"params\":{\"now\":true}"), "1", "-32602", "'now'"},
    {COMPILE("\"source\":\"\",\"module\":{}"), "1", "-32602", "exactly one"},
    {COMPILE("\"source\":\"\",\"source\":\"\""), "1", "-32602", "twice"},
    {COMPILE("\"module\":\"module {}\""), "1", "-32602", "goes in 'source'"},
    {COMPILE("\"source\":\"\",\"pipline\":\"\""), "1", "-32602", "nearest is 'pipeline'"},
    {COMPILE("\"source\":\"\",\"emit\":\"c\""), "1", "-32602", "'emit'"},
    {COMPILE("\"source\":\"\",\"options\":{\"mlir-timing\":1}"), "1", "-32602", "true or false"},
    {COMPILE("\"source\":\"\",\"options\":{\"mlir-timin\":true}"), "1", "-32602", "'mlir-timing'"},
    {COMPILE("\"attached\":{\"form\":\"c\",\"bytes\":3}") "a\nb", "1", "-32602", "'form'"},
};

START_TEST(a_bad_message_gets_an_error_and_harms_nothing) {
  begin("");
  const cJSON *response = ask(bad_messages[_i].request).response;
  ASSERT_AT(response, "id", bad_messages[_i].id);
  ASSERT_AT(response, "error.code", bad_messages[_i].code);
  ASSERT_AT(response, "error.data.retry", "false");
  assert_holds(json_text(response, "error.message"), bad_messages[_i].message);
  ASSERT_AT(wire_call(wire, "status", "null"), "result.draining", "false");
  end();
}

START_TEST(a_bad_long_line_gets_an_error_and_harms_nothing) {
  begin("");
  const char *bulk = text_repeat("1,", 100000);
  refusal_of(text_format(COMPILE("\"module\":{\"a\":[%s]}"), bulk), "1", "parse-error");
  refusal_of(text_format(COMPILE("\"modul\":{\"a\":[%s1]}"), bulk), "1", "invalid-params");
  refusal_of(text_format("%s\n", bulk), "null", "parse-error");
  refusal_of(text_format("%s\n", text_repeat("[", 100000)), "null", "parse-error");
  const char *tricky = text_format("// %s", text_repeat("\"}]\\", 30000));
  output_of(ask(text_format(REQUEST("%s\"params\":{\"source\":%s},\"method\":\"compile\",\"id\":1"),
                            text_repeat(" ", 100000), text_quoted(tricky))));
  end();
}

START_TEST(a_broken_attachment_ends_the_input) {
  begin("");
  wire_send(wire, _i ? COMPILE("\"attached\":{\"form\":\"mlir\",\"bytes\":9}") "abc"
                     : COMPILE("\"attached\":{\"form\":\"mlir\",\"bytes\":-1}") "abc\n");
  if (_i)
    shutdown(wire.socket, SHUT_WR);
  const cJSON *response = wire_answer(wire).response;
  ASSERT_AT(response, "id", "1");
  assert_holds(json_text(response, "error.message"), _i ? "ended 6 bytes before" : "'bytes'");
  ck_assert_ptr_null(wire_next(wire));
  end();
}

START_TEST(cancel_ends_queued_and_running_jobs) {
  begin("--workers 1");
  wire_send(wire, endless_request("1"));
  wire_await(wire, "progress");
  wire_send(wire, endless_request("\"long\""));
  wire_send(wire, compile_request("3", SMALL_SOURCE, ""));
  refusal_of(compile_request("3", SMALL_SOURCE, ""), "3", "invalid-request");
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.jobs.queued", "2");
  ASSERT_AT(wire_call(wire, "cancel", "{\"id\":\"1\"}"), "result.found", "false");

  Wire other = wire_open();
  ASSERT_AT(wire_call(other, "cancel", "{\"id\":1}"), "result.found", "false");
  wire_close(other);

  const char *cancel = REQUEST("\"id\":4,\"method\":\"cancel\",\"params\":{\"id\":\"long\"}");
  ASSERT_AT(refusal_of(cancel, "long", "cancelled"), "code", "-32800");
  ASSERT_AT(wire_answer(wire).response, "result.found", "true");
  refusal_of(cancel_notice("1"), "1", "cancelled");
  assert_holds(output_of(wire_answer(wire)), "func.func @f");
  end();
}

// The second round closes in two steps.
START_TEST(a_closed_connection_cancels_its_jobs) {
  begin("--workers 1");
  Wire leaver = wire_open();
  wire_send(leaver, endless_request("1"));
  await_status(wire, "jobs.running", "1");
  Wire queued = wire_open(); // Its jobs send nothing, so no failed write gives the close away.
  wire_send(queued, compile_request("1", SMALL_SOURCE, ""));
  if (_i)
    shutdown(queued.socket, SHUT_WR);
  await_status(wire, "jobs.queued", "1");
  wire_close(queued);
  await_status(wire, "jobs.queued", "0");
  wire_close(leaver);
  await_status(
      wire, "jobs",
      "{\"queued\":0,\"running\":0,\"compiled\":0,\"not_compiled\":0,\"errors\":2,\"refused\":0}");
  end();
}

START_TEST(a_client_that_does_not_read_starts_no_jobs_and_blocks_nobody) {
  begin("--workers 1");
  Wire slow = wire_open();
  const char *source = bulky_source("abcdefgh", 1 << 20);
  wire_send(slow, compile_request("1", source, ANY_DIALECT));
  await_status(wire, "jobs.compiled", "1");
  wire_send(slow, compile_request("2", SMALL_SOURCE, ""));
  await_status(wire, "jobs.queued", "1");
  output_of(ask(compile_request("1", SMALL_SOURCE, "")));
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.jobs.queued", "1");
  ck_assert_uint_gt(strlen(output_of(wire_answer(slow))), 8 << 20);
  assert_holds(output_of(wire_answer(slow)), "func.func @f");
  wire_close(slow);
  end();
}

// Each part is small and is forgotten when done, so only the unsent output can pass the limit.
START_TEST(unsent_output_counts_against_the_job) {
  begin("--max-job-bytes 4M");
  const char *source = text_repeat(text_format("%s\n// -----\n", bulky_source("a", 50000)), 200);
  Wire slow = wire_open();
  wire_send(slow, attached_request("mlir", source,
                                   ",\"options\":{\"allow-unregistered-dialect\":true,"
                                   "\"split-input-file\":true}"));
  await_status(wire, "jobs.errors", "1");
  Answer answer = wire_answer(slow);
  ASSERT_AT(answer.response, "error.data.limit", "job_bytes");
  ck_assert_uint_gt(strlen(answer_text(answer, "output")), 1 << 20);
  wire_close(slow);
  end();
}

// Rounds: a short line, a long line, and an attachment.
START_TEST(a_message_may_reach_its_limit_but_not_pass_it) {
  size_t size = _i ? 200000 : 200;
  const char *requests[2];
  for (size_t extra = 0; extra < 2; extra++) {
    const char *source = text_repeat(" ", size + extra);
    requests[extra] =
        _i == 2 ? attached_request("mlir", source, "") : compile_request("1", source, "");
  }
  size_t limit = strlen(requests[0]) - 1; // The newline does not count.
  begin(text_format("--max-message-bytes %zu", limit));
  ASSERT_AT(refusal_of(requests[1], "1", "limit"), "data",
            text_format("{\"reason\":\"limit\",\"retry\":false,\"limit\":\"message_bytes\","
                        "\"maximum\":%zu}",
                        limit));
  output_of(ask(requests[0]));
  end();
}

START_TEST(too_long_a_message_is_refused_before_it_ends) {
  begin("--max-message-bytes 100K");
  refusal_of(text_format("{\"jsonrpc\":\"2.0\",\"id\":5,\"method\":\"compile\",\"params\":{"
                         "\"source\":\"%s",
                         text_repeat("a", 300000)),
             "5", "limit");
  wire_send(wire, "\",\"attached\":{\"bytes\":2}}}\nxx");
  refusal_of(COMPILE("\"attached\":{\"form\":\"mlir\",\"bytes\":9000000000000000}"), "1", "limit");
  end();
}

static const char *nested_modules(size_t depth) {
  return text_format("%s%s", text_repeat("module {", depth), text_repeat("}", depth));
}

START_TEST(nesting_and_memory_are_limited) {
  begin("--max-nesting 1024 --max-job-bytes 16M");
  output_of(ask(compile_request("1", nested_modules(1000), "")));
  const cJSON *error = refusal_of(compile_request("1", nested_modules(1100), ""), "1", "limit");
  ASSERT_AT(error, "data.limit", "nesting");
  assert_holds(json_text(error, "message"), "--max-nesting");
  error = refusal_of(compile_request("1", text_repeat("module {}\n", 300000), ""), "1", "limit");
  ASSERT_AT(error, "data.limit", "job_bytes");
  output_of(ask(compile_request("1", SMALL_SOURCE, "")));
  end();
}

static void check_schema(int exit_code, const char *messages) {
  FILE *file = fopen(in_folder("messages"), "w");
  fputs(messages, file);
  fclose(file);
  // One run checks them all, as an array.
  char root[4096];
  shell(0, text_format("jq -s . messages >list.json && jq '{\"$schema\", \"$defs\", items: "
                       "{oneOf}}' '%s/protocol/schemas/message.schema.json' >schema.json",
                       getcwd(root, sizeof root)));
  shell(exit_code, "/usr/bin/jsonschema -i list.json schema.json");
}

START_TEST(messages_fit_the_schema) {
  begin("--max-nesting 8");
  const char *requests = text_format(
      "%s%s%s%s%s%s%s", REQUEST("\"id\":0,\"method\":\"hello\""),
      compile_request("7",
                      "func.func @f(%x: memref<8xi8>) { %a = memref.alloc() : memref<8xi8> "
                      "memref.copy %x, %a : memref<8xi8> to memref<8xi8> return }",
                      ",\"options\":{\"stats-details\":true,\"max-copies\":0}"),
      COMPILE("\"module\":{\"version\":1},\"pipeline\":[],\"options\":{\"mlir-timing\":true}"),
      compile_request("\"two\"", "func.func private @f()\nfunc.func private @f()", ""),
      compile_request("3", nested_modules(9), ",\"emit\":\"generic\",\"name\":\"a.mlir\""),
      REQUEST("\"id\":4,\"method\":\"cancel\",\"params\":{\"id\":9}"),
      REQUEST("\"id\":5,\"method\":\"status\"") REQUEST("\"id\":6,\"method\":\"stop\""));
  const char *replies =
      shell(0, text_format("socat -t 60 - UNIX-CONNECT:s <<'END'\n%sEND", requests));
  assert_holds(replies, "\"draining\",\"params\":{}");
  check_schema(0, text_format("%s%s", requests, replies));
  check_schema(1, COMPILE("\"source\":\"\",\"module\":{}"));
  wire_close(wire);
  daemon_wait(server);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("protocol");
  TCase *tests = daemon_case(suite, "wire");
  tcase_add_test(tests, hello_tells_versions_limits_and_passes);
  tcase_add_test(tests, hello_describes_pass_options);
  tcase_add_loop_test(tests, bufferization_takes_its_options_as_text_or_a_list, 0, 2);
  tcase_add_test(tests, a_large_constant_comes_back_whole_to_a_slow_reader);
  tcase_add_test(tests, status_counts_outcomes);
  tcase_add_loop_test(tests, every_input_form_gives_the_same_module, 0, 2);
  tcase_add_test(tests, progress_can_be_left_out);
  tcase_add_test(tests, pipeline_is_text_or_a_list);
  tcase_add_test(tests, diagnostics_carry_places_and_notes);
  tcase_add_test(tests, log_is_text_even_for_an_attached_job);
  tcase_add_loop_test(tests, output_is_cut_between_characters, 0, 3);
  tcase_add_test(tests, jobs_interleave_on_one_connection);
  tcase_add_loop_test(tests, framing_survives_single_bytes_and_saved_files, 0, 2);
  tcase_add_loop_test(tests, a_bad_message_gets_an_error_and_harms_nothing, 0,
                      sizeof bad_messages / sizeof *bad_messages);
  tcase_add_test(tests, a_bad_long_line_gets_an_error_and_harms_nothing);
  tcase_add_loop_test(tests, a_broken_attachment_ends_the_input, 0, 2);
  tcase_add_test(tests, cancel_ends_queued_and_running_jobs);
  tcase_add_loop_test(tests, a_closed_connection_cancels_its_jobs, 0, 2);
  tcase_add_test(tests, a_client_that_does_not_read_starts_no_jobs_and_blocks_nobody);
  tcase_add_test(tests, unsent_output_counts_against_the_job);
  tcase_add_loop_test(tests, a_message_may_reach_its_limit_but_not_pass_it, 0, 3);
  tcase_add_test(tests, too_long_a_message_is_refused_before_it_ends);
  tcase_add_test(tests, nesting_and_memory_are_limited);
  tcase_add_test(tests, messages_fit_the_schema);
  return suite;
}
