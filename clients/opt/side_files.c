#include "clients/opt/side_files.h"

#include "clients/common/fallback/tool.h"
#include "clients/common/statistics.h"
#include "clients/opt/depfile.h"
#include "clients/opt/report/report.h"

#include <limits.h>
#include <stdlib.h>

// One spelling for each path, also of a file that is still to be made.
static Str canonical(Run *run, const char *given) {
  Arena *arena = run->arena;
  const char *path = path_in(arena, run->invocation->folder, given);
  if (path_is_standard(path))
    return str(path);
  char resolved[PATH_MAX];
  if (realpath(path, resolved))
    return str_copy(arena, str(resolved));
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  Str folder = str_format(arena, "%.*s.", (int)(name - path), path);
  return realpath(folder.data, resolved) ? str_format(arena, "%s/%s", resolved, name) : str(path);
}

static bool clash(Run *run, const char *path, const char *other) {
  return other && strcmp(path, "/dev/null") != 0 &&
         str_equal(canonical(run, path), canonical(run, other));
}

// `others` are the paths of the side files that come after this one.
static bool open_one(Output *output, Run *run, const char *flag, const char *path,
                     const char *const others[2]) {
  if (!path)
    return true;
  const Command *command = &run->command;
  bool standard = path_is_standard(path);
  for (uint32_t i = 0; !standard && i <= command->dialect_files.count; i++)
    if (clash(run, path, i == 0 ? command->input : command->dialect_files.items[i - 1]))
      return complain(&run->messages, "'--%s' would overwrite the input file '%s'", flag, path);
  if (clash(run, path, command->output) || clash(run, path, others[0]) ||
      clash(run, path, others[1]))
    return standard
               ? complain(&run->messages,
                          "'--%s=-' needs standard output to itself; send the rest elsewhere, "
                          "as with '-o /dev/null'",
                          flag)
               : complain(&run->messages, "'--%s' and another output both name '%s'", flag, path);
  return run_open_output(run, output, path);
}

void side_files_discard(SideFiles *files) {
  output_discard(&files->stats_json);
  output_discard(&files->report);
  output_discard(&files->depfile);
}

bool side_files_open(SideFiles *files, Run *run) {
  const Command *command = &run->command;
  const char *const paths[] = {command->stats_json, command->report, command->depfile, NULL, NULL};
  return open_one(&files->stats_json, run, "stats-json", paths[0], paths + 1) &&
         open_one(&files->report, run, "report", paths[1], paths + 2) &&
         open_one(&files->depfile, run, "depfile", paths[2], paths + 3);
}

static bool finish_depfile(SideFiles *files, Run *run) {
  Writer rule = {.arena = run->arena};
  return succeeds(&run->messages, depfile_write(&rule, &run->command, tool_files(&run->driver))) &&
         run_commit_text(run, &files->depfile, &rule);
}

static bool finish_statistics(SideFiles *files, Run *run, Verdict verdict) {
  const Command *command = &run->command;
  bool wanted = command->options.stats || command->options.stats_details;
  JsonError error = {0};
  const cJSON *stats = NULL;
  if (wanted && verdict != VERDICT_UNFINISHED && run->stats.length > 0)
    stats = json_parse(run->arena, writer_result(&run->stats), &error);
  const cJSON *functions = stat_member(stats, "functions");
  if (!functions)
    return stats || !error.reason ||
           complain(&run->messages, "cannot read the job's statistics: %s", error.reason);

  if (command->print_stats)
    statistics_print_table(&run->messages, run->arena, functions);
  bool written = true;
  if (command->stats_json) {
    Writer json = {.arena = run->arena};
    statistics_write_json(&json, functions);
    written &= run_commit_text(run, &files->stats_json, &json);
  }
  if (command->report) {
    Writer page = {.arena = run->arena};
    report_write(&page, functions, command, &run->source);
    written &= run_commit_text(run, &files->report, &page);
  }
  return written;
}

bool side_files_finish(SideFiles *files, Run *run, Verdict verdict) {
  return finish_statistics(files, run, verdict) &&
         (verdict != VERDICT_COMPILED || !run->command.depfile || finish_depfile(files, run));
}
