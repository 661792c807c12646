#include "clients/opt/side_files.h"

#include "clients/opt/report/report.h"
#include "clients/opt/statistics.h"

#include <limits.h>
#include <stdlib.h>

// One spelling for each path, also of a file that is still to be made.
static Str canonical(Arena *arena, const char *path) {
  if (strcmp(path, "-") == 0)
    return str(path);
  char resolved[PATH_MAX];
  if (realpath(path, resolved))
    return str_copy(arena, str(resolved));
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  Str folder = str_format(arena, "%.*s.", (int)(name - path), path);
  return realpath(folder.data, resolved) ? str_format(arena, "%s/%s", resolved, name) : str(path);
}

static bool clash(Arena *arena, const char *path, const char *other) {
  return other && strcmp(path, "/dev/null") != 0 &&
         str_equal(canonical(arena, path), canonical(arena, other));
}

// `other` is the path of the other side file, or NULL.
static bool open_one(Output *output, Run *run, const char *flag, const char *path,
                     const char *other) {
  if (!path)
    return true;
  bool standard = strcmp(path, "-") == 0;
  if (!standard && clash(run->arena, path, run->command.input))
    return complain("'--%s' would overwrite the input file '%s'", flag, path);
  if (clash(run->arena, path, run->command.output) || clash(run->arena, path, other))
    return standard ? complain("'--%s=-' needs standard output to itself; send the rest elsewhere, "
                               "as with '-o /dev/null'",
                               flag)
                    : complain("'--%s' and another output both name '%s'", flag, path);
  return output_open(output, run->arena, path);
}

static void discard(Output *output) {
  if (output->path)
    output_discard(output);
}

bool side_files_open(SideFiles *files, Run *run) {
  const Command *command = &run->command;
  *files = (SideFiles){0};
  if (!open_one(&files->stats_json, run, "stats-json", command->stats_json, command->report))
    return false;
  if (open_one(&files->report, run, "report", command->report, NULL))
    return true;
  discard(&files->stats_json);
  return false;
}

static bool commit(Output *output, Writer *text) {
  output_write(output, writer_result(text));
  return output_commit(output);
}

bool side_files_finish(SideFiles *files, Run *run, Verdict verdict) {
  const Command *command = &run->command;
  bool wanted = command->options.stats || command->options.stats_details;
  JsonError error = {0};
  const cJSON *stats = NULL;
  if (wanted && verdict != VERDICT_UNFINISHED && run->stats.length > 0)
    stats = json_parse(run->arena, writer_result(&run->stats), &error);
  const cJSON *functions = stat_member(stats, "functions");
  if (!functions) {
    discard(&files->stats_json);
    discard(&files->report);
    return stats || !error.reason || complain("cannot read the job's statistics: %s", error.reason);
  }

  if (command->print_stats)
    statistics_print_table(run->arena, functions);
  bool written = true;
  if (command->stats_json) {
    Writer json = {.arena = run->arena};
    statistics_write_json(&json, functions);
    written &= commit(&files->stats_json, &json);
  }
  if (command->report) {
    Writer page = {.arena = run->arena};
    report_write(&page, functions, command, &run->source);
    written &= commit(&files->report, &page);
  }
  return written;
}
