#include "clients/opt/run.h"

#include "clients/common/request.h"
#include "protocol/formats/json.h"

bool run_open_output(Run *run, Output *output, const char *path) {
  if (path_is_standard(path) && !run->invocation->owns_process)
    return complain(&run->messages,
                    "standard output is not available here; name a file, as with '-o'");
  return succeeds(&run->messages, output_open(output, run->arena, run->invocation->folder, path));
}

bool run_commit_text(Run *run, Output *output, Writer *text) {
  output_write(output, writer_result(text));
  return succeeds(&run->messages, output_commit(output));
}

static void on_finding(void *data, const Finding *finding) {
  findings_add(&((Run *)data)->findings, finding);
}

static void on_output(void *data, Str piece) {
  output_write(&((Run *)data)->output, piece);
}

static void on_restart(void *data) {
  output_rewind(&((Run *)data)->output);
}

static void on_log(void *data, Str piece) {
  print_log(&((Run *)data)->messages, piece);
}

static void on_stats(void *data, Str json) {
  write_str(&((Run *)data)->stats, json);
}

Verdict run_job(Run *run) {
  JobRequest request = request_of(&run->command, run->dialects.items, run->dialects.count);
  request_set_input(&request, &run->input);
  if (run->invocation->owns_process && run->command.in_process)
    json_install_hooks();
  Verdict verdict =
      driver_compile(&run->driver, &request,
                     &(Receiver){run, on_finding, on_output, on_restart, on_log, on_stats});
  succeeds(&run->messages, run->driver.trouble);
  return verdict;
}
