#include "clients/opt/run.h"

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

void run_report(Run *run, Finding finding) {
  finding.notes = run->notes.items;
  finding.note_count = run->notes.count;
  findings_add(&run->findings, &finding);
  run->notes.count = 0;
}
