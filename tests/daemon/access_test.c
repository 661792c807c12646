// Who may use a daemon, and what it lets out.
#include "tests/support/daemon.h"

#include <stdlib.h>
#include <unistd.h>

#define TOKEN "correct-horse-battery-staple"
#define HELLO(params) "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"hello\",\"params\":" params "}\n"
#define GOOD_HELLO HELLO("{\"token\":\"" TOKEN "\"}")

// The daemon's second address becomes $TCP.
static pid_t start_on(const char *host, const char *flags) {
  shell(0, "echo " TOKEN " >token; echo 'module {}' >in.mlir");
  pid_t server =
      daemon_start(text_format("--listen 'tcp:%s:0' --token-file $FOLDER/token %s", host, flags));
  setenv("TCP", shell(0, "bufd status --server $ADDRESS --json | jq -j '.addresses[1]'"), true);
  return server;
}

static pid_t start_tcp(const char *flags) {
  return start_on("127.0.0.1", flags);
}

static void assert_turned_away(Wire wire, const char *reason, const char *message) {
  const cJSON *response = wire_next(wire);
  ASSERT_AT(response, "error.data.reason", reason);
  assert_holds(json_text(response, "error.message"), message);
  ck_assert_ptr_null(wire_next(wire));
  wire_close(wire);
}

START_TEST(tcp_gives_what_in_process_gives) {
  static const char *const hosts[] = {"127.0.0.1", "localhost", "[::1]"};
  if (_i == 2 && !*shell(0, "grep -s '^0*1 ' /proc/net/if_inet6 || true")) {
    puts("skip: this machine has no IPv6 loopback");
    return;
  }
  pid_t server = start_on(hosts[_i], "");
  shell(0, "{ echo 'module attributes {x.a = \"'$(seq 200000)'\"} {}'; } >in.mlir;"
           "bufd-opt --in-process in.mlir >expected;"
           "bufd-opt --server=$TCP --token-file=token in.mlir | cmp - expected &&"
           "BUFD_SERVER=$TCP BUFD_TOKEN_FILE=token bufd-opt in.mlir | cmp - expected &&"
           "BUFD_SERVER=$TCP BUFD_TOKEN=" TOKEN " bufd-opt in.mlir | cmp - expected");
  assert_holds(shell(0, "bufd status --server $TCP --token-file token"), " 3 compiled");
  assert_holds(shell(1, "bufd stop --server $ADDRESS; bufd-opt --server=$TCP in.mlir"),
               "TCP needs a token");
  daemon_wait(server);
}

START_TEST(a_hello_may_come_in_pieces_with_a_job_behind_it) {
  pid_t server = start_tcp("");
  Wire wire = wire_open_tcp(getenv("TCP"));
  wire_send(wire, text_format("%.20s", GOOD_HELLO));
  usleep(20000);
  const char *source = text_format("%s%s", text_repeat(" ", 9000), SMALL_SOURCE);
  wire_send(wire, text_format("%s%s", &GOOD_HELLO[20], compile_request("1", source, "")));
  ASSERT_AT(wire_answer(wire).response, "id", "7");
  ASSERT_AT(wire_answer(wire).response, "result.ok", "true");
  ASSERT_AT(wire_call(wire, "stop", "{}"), "error.data.reason", "denied");
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.draining", "false");
  wire_close(wire);
  daemon_stop(server);
}

START_TEST(nothing_is_served_before_the_token) {
  const char *first_lines[][2] = {
      {HELLO("{}"), "must be a hello"},
      {HELLO("{\"token\":1}"), "must be a hello"},
      {HELLO("{\"token\":\"\"}"), "token is wrong"},
      {HELLO("{\"token\":\"correct-horse-battery-stapl\"}"), "token is wrong"},
      {HELLO("{\"token\":\"correct-horse-battery-staplE\"}"), "token is wrong"},
      {HELLO("{\"token\":\"" TOKEN "s\"}"), "token is wrong"},
      {HELLO("{\"token\":\"" TOKEN "\\u0000s\"}"), "must be a hello"},
      {compile_request("1", SMALL_SOURCE, ",\"token\":\"" TOKEN "\""), "must be a hello"},
      {"GET / HTTP/1.1\r\n", "must be a hello"},
      {text_repeat(" ", 4097 - strlen(GOOD_HELLO)), "at most 4096 bytes"},
  };
  pid_t server = start_tcp("");
  for (size_t i = 0; i < sizeof first_lines / sizeof *first_lines; i++) {
    Wire wire = wire_open_tcp(getenv("TCP"));
    wire_send(wire, text_format("%s%s", first_lines[i][0], GOOD_HELLO));
    assert_turned_away(wire, "denied", first_lines[i][1]);
  }
  Wire wire = wire_open_tcp(getenv("TCP"));
  wire_send(wire, text_format("%s%s", text_repeat(" ", 4096 - strlen(GOOD_HELLO)), GOOD_HELLO));
  ck_assert_ptr_nonnull(json_at(wire_next(wire), "result.passes"));
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.denied", "10");
  wire_close(wire);
  assert_holds(shell(1, "BUFD_TOKEN=wrong-horse-battery-staple bufd-opt --server=$TCP in.mlir"),
               "the token is wrong\n");
  daemon_stop(server);
  ck_assert_str_eq(shell(0, "jq -r .event log | grep -c denied"), "11\n");
  shell(1, "grep horse log");
}

START_TEST(the_wait_for_a_hello_is_bounded) {
  pid_t server = start_tcp("--hello-timeout 1");
  Wire wire = wire_open_tcp(getenv("TCP"));
  wire_send(wire, "{");
  assert_turned_away(wire, "overloaded", "--hello-timeout");
  daemon_stop(server);
}

START_TEST(silent_connections_keep_nobody_out) {
  pid_t server = start_tcp("--max-unauthenticated 2 --hello-timeout 600");
  Wire control = wire_open(), silent[3];
  for (size_t i = 0; i < 3; i++)
    silent[i] = wire_open_tcp(getenv("TCP"));
  assert_turned_away(silent[0], "overloaded", "--max-unauthenticated");
  await_status(control, "unauthenticated", "2");
  shell(0, "bufd-opt --server=$TCP --token-file=token in.mlir");
  assert_turned_away(silent[1], "overloaded", "--max-unauthenticated");

  wire_close(wire_open_tcp(getenv("TCP"))); // As a health check does.
  daemon_stop(server);
  ck_assert_str_eq(shell(0, "jq -r .event log | grep -c denied"), "2\n");
  wire_close(silent[2]);
  wire_close(control);
}

START_TEST(a_token_file_is_read_as_people_save_it) {
  static const char *const formats[] = {"%s", "%s\\r\\n", "\\357\\273\\277%s\\r\\n",
                                        "\\t%s \\n\\n"};
  pid_t server = start_tcp("");
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    shell(0, text_format("printf '%s' " TOKEN " >t; bufd status --server $TCP --token-file t",
                         formats[i]));
  daemon_stop(server);
}

static const char *const mistakes[][2] = {
    {"bufd serve --listen tcp:127.0.0.1:0 --token-file t", "t: No such file"},
    {": >t; bufd serve --listen tcp:127.0.0.1:0 --token-file t", "16 to 256 characters"},
    {"printf %0257d 0 >t; bufd serve --listen tcp:127.0.0.1:0 --token-file t", "16 to 256"},
    {"seq 20 >t; bufd serve --listen tcp:127.0.0.1:0 --token-file t", "one word"},
    {"echo " TOKEN " | iconv -t UTF-16 >t; bufd serve --token-file t", "UTF-16"},
    {"bufd serve --listen tcp:127.0.0.1", "tcp:HOST:PORT"},
    {"bufd serve --listen tcp:127.0.0.1:65536", "0 to 65535"},
    {"bufd serve --listen tcp:::1:0", "in brackets"},
    {"bufd serve --listen tcp::0", "with a host"},
    {"bufd serve --allow-group no-such-group", "there is no group"},
    {"bufd serve --listen $ADDRESS --listen tcp:127.0.0.1:0 || test -e s", "TCP needs a token"},
};

START_TEST(a_mistake_in_the_setup_is_named) {
  assert_holds(shell(1, mistakes[_i][0]), mistakes[_i][1]);
}

#define AS_OTHER "setpriv --reuid 54321 --regid 54321 "

// The programs are copied, since other users may not be able to reach the build.
static bool prepare_other_users(void) {
  if (geteuid() != 0) {
    puts("skip: only root can act as a second user");
    return false;
  }
  shell(0, "chmod 711 $CASE_FOLDER; chmod 777 .; cp $(command -v bufd) $(command -v bufd-opt) .");
  return true;
}

START_TEST(the_daemon_checks_the_peers_user) {
  if (!prepare_other_users())
    return;
  pid_t server = daemon_start(_i ? "--allow-group users" : "");
  shell(0, "chmod 666 s");
  assert_holds(shell(1, "echo | " AS_OTHER "--clear-groups ./bufd-opt --server=$ADDRESS"),
               "does not serve your user");
  assert_holds(shell(!_i, "echo | " AS_OTHER "--groups users ./bufd-opt --server=$ADDRESS"),
               _i ? "module" : "does not serve your user");
  assert_holds(shell(1, AS_OTHER "--groups users ./bufd stop --server $ADDRESS"),
               _i ? "may stop it" : "does not serve your user");
  daemon_stop(server);
  assert_holds(shell(0, "grep denied log"), "\"peer\":\"uid:54321 ");
}

START_TEST(the_client_checks_the_daemons_user) {
  if (!prepare_other_users())
    return;
  shell(0, AS_OTHER "--clear-groups ./bufd serve --listen $ADDRESS --detach --idle-timeout 60");
  const char *refusal = shell(1, "echo | bufd-opt --server=$ADDRESS");
  shell(1, "BUFD_SERVER_USER=nobody bufd status --server $ADDRESS");
  const char *status = shell(0, "export BUFD_SERVER_USER=54321 BUFD_SERVER=$ADDRESS;"
                                "bufd status && bufd stop");
  assert_holds(refusal, "runs as user 54321");
  assert_holds(status, " 0 compiled");
}

// Opening the FIFO would block the daemon for ever.
START_TEST(a_path_in_a_request_is_never_opened) {
  shell(0, "mkfifo trap");
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  const char *trap = in_folder("trap");
  wire_send(wire, compile_request("1", text_format("func.return loc(\"%s\":1:1)", trap),
                                  text_format(",\"name\":\"%s\"", trap)));
  ASSERT_AT(wire_answer(wire).response, "result.ok", "false");
  const char *more[] = {text_format(",\"dialects\":[{\"name\":\"%s\",\"source\":\"{\"}]", trap),
                        text_format(",\"dialects\":[\"%s\"]", trap),
                        text_format(",\"options\":{\"dialect-file\":\"%s\"}", trap),
                        text_format(",\"options\":{\"stats-json\":\"%s\"}", trap),
                        text_format(",\"pipeline\":\"@%s\"", trap)};
  for (size_t i = 0; i < sizeof more / sizeof *more; i++) {
    wire_send(wire, compile_request("1", SMALL_SOURCE, more[i]));
    ck_assert_str_ne(json_text(wire_answer(wire).response, "result.ok"), "true");
  }
  wire_close(wire);
  daemon_stop(server);
}

// No request can reach a file if the compiler has no call that opens one.
START_TEST(the_compiler_has_no_way_to_open_a_path) {
  const char *calls =
      shell(0, "nm -u $(dirname $(command -v bufd-opt))/../obj/embed.o |"
               "grep -Ew 'memcpy|(__)?(f|fre|dl|p)?open(at|dir)?(64)?(_2)?|system'");
  ck_assert_str_eq(calls + strspn(calls, " U"), "memcpy\n");
}

START_TEST(the_log_holds_no_module_text_and_names_stay_text) {
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  const char *name = "a\"}\n{\"event\":\"forged\"}\x1B[2J%s%n";
  const char *requests[] = {
      compile_request("\"x\\ny\"", "func.func private @secret()",
                      text_format(",\"name\":%s", text_quoted(name))),
      compile_request("2", "secret.op", ",\"pipeline\":\"secret\""),
      compile_request("3", "", ",\"secret\":1"),
      compile_request(text_quoted(text_repeat("\x01", 40)), "",
                      text_format(",\"name\":%s", text_quoted(text_repeat("\x01", 9000)))),
      "secret\n"};
  for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
    wire_send(wire, requests[i]);
    wire_answer(wire);
  }
  wire_close(wire);
  daemon_stop(server);
  shell(1, "grep -e secret -e '[[:cntrl:]]' log");
  ck_assert_str_eq(shell(0, "jq -j 'select(.id == \"x\\ny\").name' log"), name);
  ck_assert_str_eq(shell(0, "jq -j '.event + \" \"' log"),
                   "listening job job refused job refused draining stopped ");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("access");
  TCase *tests = daemon_case(suite, "access");
  tcase_add_loop_test(tests, tcp_gives_what_in_process_gives, 0, 3);
  tcase_add_test(tests, a_hello_may_come_in_pieces_with_a_job_behind_it);
  tcase_add_test(tests, nothing_is_served_before_the_token);
  tcase_add_test(tests, the_wait_for_a_hello_is_bounded);
  tcase_add_test(tests, silent_connections_keep_nobody_out);
  tcase_add_test(tests, a_token_file_is_read_as_people_save_it);
  tcase_add_loop_test(tests, a_mistake_in_the_setup_is_named, 0,
                      sizeof mistakes / sizeof *mistakes);
  tcase_add_loop_test(tests, the_daemon_checks_the_peers_user, 0, 2);
  tcase_add_test(tests, the_client_checks_the_daemons_user);
  tcase_add_test(tests, a_path_in_a_request_is_never_opened);
  tcase_add_test(tests, the_compiler_has_no_way_to_open_a_path);
  tcase_add_test(tests, the_log_holds_no_module_text_and_names_stay_text);
  return suite;
}
