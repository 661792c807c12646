#include "tests/support/daemon.h"

#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

// Owns what the helpers hand out.
static cJSON *kept;

static cJSON *keep(cJSON *item) {
  ck_assert_ptr_nonnull(item);
  cJSON_AddItemToArray(kept, item);
  return item;
}

static const char *keep_text(char *text) {
  const char *copy = keep(cJSON_CreateString(text))->valuestring;
  free(text);
  return copy;
}

const char *text_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  ck_assert_int_ge(length, 0);
  return keep_text(text);
}

const char *text_repeat(const char *piece, size_t count) {
  size_t length = strlen(piece);
  char *text = calloc(length * count + 1, 1);
  for (size_t i = 0; i < length * count; i++)
    text[i] = piece[i % length];
  return keep_text(text);
}

const char *text_quoted(const char *text) {
  return keep_text(cJSON_PrintUnformatted(keep(cJSON_CreateStringReference(text))));
}

const char *in_folder(const char *name) {
  return text_format("%s/%s", getenv("FOLDER"), name);
}

const char *shell(int exit_code, const char *command) {
  FILE *pipe = popen(text_format("exec 2>&1; cd \"$FOLDER\" && { %s\n}", command), "r");
  ck_assert_ptr_nonnull(pipe);
  char *text = NULL;
  size_t capacity = 0;
  bool silent = getdelim(&text, &capacity, '\0', pipe) < 0;
  const char *output = text_format("%s", silent ? "" : text);
  free(text);
  int status = pclose(pipe);
  ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == exit_code,
                "'%.300s' ended with status %#x: %.1000s", command, status, output);
  return output;
}

// The case's folder is made and removed outside the tests' processes, so even after a failure.
static char case_folder[32];

static void begin_case(void) {
  snprintf(case_folder, sizeof case_folder, "/tmp/bufd-test-XXXXXX");
  ck_assert_ptr_nonnull(mkdtemp(case_folder));
  setenv("CASE_FOLDER", case_folder, true);
  unsetenv("NOTIFY_SOCKET");
  unsetenv("BUFD_SERVER");
  unsetenv("BUFD_SERVER_USER");
  unsetenv("BUFD_TOKEN");
  unsetenv("BUFD_TOKEN_FILE");
}

static void end_case(void) {
  int status = system("for socket in \"$CASE_FOLDER\"/*/bufd-*/*.sock; do"
                      "  [ ! -S \"$socket\" ] || bufd stop --server \"unix:$socket\" 2>/dev/null;"
                      "done; rm -r \"$CASE_FOLDER\"");
  if (status != 0)
    fprintf(stderr, "cannot remove %s\n", case_folder);
}

static void begin_test(void) {
  kept = cJSON_CreateArray();
  char folder[64];
  snprintf(folder, sizeof folder, "%s/XXXXXX", case_folder);
  ck_assert_ptr_nonnull(mkdtemp(folder));
  setenv("FOLDER", folder, true);
  setenv("XDG_RUNTIME_DIR", folder, true);
  setenv("ADDRESS", text_format("unix:%s/s", folder), true);
}

static void end_test(void) {
  cJSON_Delete(kept);
}

TCase *daemon_case(Suite *suite, const char *name) {
  TCase *tests = tcase_create(name);
  tcase_add_unchecked_fixture(tests, begin_case, end_case);
  tcase_add_checked_fixture(tests, begin_test, end_test);
  tcase_set_timeout(tests, 60);
  suite_add_tcase(suite, tests);
  return tests;
}

static int try_connect(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/s", getenv("FOLDER"));
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
    return connection;
  close(connection);
  return -1;
}

pid_t daemon_start(const char *flags) {
  const char *arguments[] = {
      "sh", "-c", text_format("exec bufd serve --listen \"$ADDRESS\" %s 2>\"$FOLDER/log\"", flags),
      NULL};
  pid_t daemon = 0;
  ck_assert_int_eq(posix_spawnp(&daemon, "sh", NULL, NULL, (char *const *)arguments, environ), 0);
  int probe = -1;
  while ((probe = try_connect()) < 0) {
    ck_assert_msg(waitpid(daemon, NULL, WNOHANG) == 0, "%.2000s", shell(0, "cat log"));
    usleep(2000);
  }
  close(probe);
  return daemon;
}

void daemon_wait(pid_t daemon) {
  int status = 0;
  ck_assert_int_eq(waitpid(daemon, &status, 0), daemon);
  const char *log = shell(0, "cat log");
  ck_assert_msg(status == 0 && !strstr(log, "error:"), "status %#x: %.3000s", status, log);
}

void daemon_stop(pid_t daemon) {
  kill(daemon, SIGTERM);
  daemon_wait(daemon);
}

void arm_faults(void) {
  shell(0, "bin=$(dirname $(command -v bufd-opt)); cp $bin/bufd-opt . &&"
           "ln -s $bin/../tests/faulty-bufd bufd && touch armed");
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

const char *compile_request(const char *id, const char *source, const char *more_params) {
  return text_format(
      "{\"jsonrpc\":\"2.0\",\"id\":%s,\"method\":\"compile\",\"params\":{\"source\":%s%s}}\n", id,
      text_quoted(source), more_params);
}

// Every pass is followed by a verification of every op. The line is long, so that it is outlined.
const char *endless_request(const char *id) {
  const char *ops = text_repeat("call @f() : () -> ()\n", 30000);
  const char *passes = text_repeat(",func.func(func-outline-computation-leaf)", 30000) + 1;
  return compile_request(
      id, text_format("func.func @f() {\n%sreturn\n}", ops),
      text_format(",\"pipeline\":\"%s\",\"options\":{\"verify-each\":true}", passes));
}

const char *bulky_source(const char *piece, size_t count) {
  return text_format("module attributes {x.bulk = #x<\"%s\">} {}", text_repeat(piece, count));
}

Wire wire_open(void) {
  int connection = try_connect();
  ck_assert_int_ge(connection, 0);
  return (Wire){connection, fdopen(connection, "r")};
}

Wire wire_open_tcp(const char *address) {
  struct sockaddr_in target = {.sin_family = AF_INET,
                               .sin_port =
                                   htons((uint16_t)strtol(strrchr(address, ':') + 1, NULL, 10)),
                               .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ck_assert_int_eq(connect(connection, (struct sockaddr *)&target, sizeof target), 0);
  return (Wire){connection, fdopen(connection, "r")};
}

void wire_close(Wire wire) {
  fclose(wire.in);
}

void wire_send(Wire wire, const char *text) {
  ck_assert_int_eq(send(wire.socket, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

const cJSON *wire_next(Wire wire) {
  char *line = NULL;
  size_t capacity = 0;
  if (getline(&line, &capacity, wire.in) < 0) {
    free(line);
    return NULL;
  }
  cJSON *message = keep(cJSON_ParseWithOpts(line, NULL, true));
  free(line);
  ASSERT_AT(message, "jsonrpc", "2.0");
  const cJSON *bytes = json_at(message, "params.bytes");
  if (bytes) {
    char *raw = calloc((size_t)bytes->valueint + 1, 1);
    ck_assert_int_eq(fread(raw, 1, (size_t)bytes->valueint, wire.in), bytes->valueint);
    cJSON_AddStringToObject(cJSON_GetObjectItemCaseSensitive(message, "params"), "raw", raw);
    free(raw);
  }
  return message;
}

static bool has_method(const cJSON *message, const char *method) {
  return strcmp(json_text(message, "method"), method) == 0;
}

const cJSON *wire_await(Wire wire, const char *method) {
  for (;;) {
    const cJSON *message = wire_next(wire);
    ck_assert_msg(json_at(message, "method"), "%.500s", json_text(message, ""));
    if (has_method(message, method))
      return message;
  }
}

Answer wire_answer(Wire wire) {
  cJSON *notifications = keep(cJSON_CreateArray());
  for (;;) {
    const cJSON *message = wire_next(wire);
    ck_assert_msg(message, "the connection ended before a response");
    if (!json_at(message, "method"))
      return (Answer){message, notifications};
    cJSON_AddItemReferenceToArray(notifications, (cJSON *)message);
  }
}

const cJSON *wire_call(Wire wire, const char *method, const char *params) {
  wire_send(wire,
            text_format("{\"jsonrpc\":\"2.0\",\"id\":\"call\",\"method\":\"%s\",\"params\":%s}\n",
                        method, params));
  const cJSON *response = wire_answer(wire).response;
  ASSERT_AT(response, "id", "call");
  return response;
}

void await_status(Wire wire, const char *path, const char *expected) {
  while (strcmp(json_text(json_at(wire_call(wire, "status", "{}"), "result"), path), expected) != 0)
    usleep(5000);
}

const char *answer_text(Answer answer, const char *method) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  const cJSON *message = NULL;
  cJSON_ArrayForEach(message, answer.notifications) {
    if (has_method(message, method))
      fputs(json_text(message, json_at(message, "params.raw") ? "params.raw" : "params.text"), out);
  }
  fclose(out);
  return keep_text(text);
}

const cJSON *answer_find(Answer answer, const char *method) {
  const cJSON *message = NULL;
  cJSON_ArrayForEach(message, answer.notifications) {
    if (has_method(message, method))
      return json_at(message, "params");
  }
  return NULL;
}

const cJSON *json_at(const cJSON *root, const char *path) {
  while (root && *path) {
    char step[64];
    size_t length = strcspn(path, ".");
    snprintf(step, sizeof step, "%.*s", (int)length, path);
    root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(step, NULL, 10))
                               : cJSON_GetObjectItemCaseSensitive(root, step);
    path += length + (path[length] == '.');
  }
  return root;
}

const char *json_text(const cJSON *root, const char *path) {
  const cJSON *value = json_at(root, path);
  if (!value)
    return "(none)";
  return cJSON_IsString(value) ? value->valuestring : keep_text(cJSON_PrintUnformatted(value));
}

void assert_holds(const char *text, const char *part) {
  ck_assert_msg(strstr(text, part), "'%.300s' is not in '%.1500s'", part, text);
}
