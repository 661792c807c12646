// Which output each input gets.
#include "clients/bufd/batch/batch.h"
#include "core/support/utf8.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Plan {
  Batch *batch;
  Arena *arena;
  char working_folder[PATH_MAX];
  StrMap inputs;  // From the identity of each file that is read to its path.
  StrMap origins; // From the name of each output to its Origin.
} Plan;

typedef struct Origin {
  const char *input;
  Str absolute;
} Origin;

static const char *folder_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? str_copy(arena, (Str){path, (size_t)(slash - path)}).data : NULL;
}

static bool read_manifest(Batch *batch) {
  Str text;
  if (!succeeds(&batch->messages,
                input_read_text(&text, batch->arena, NULL, batch->manifest, "manifest")))
    return false;
  text = utf8_skip_bom(text);
  const char *folder = folder_of(batch->arena, batch->manifest);
  if (!batch->base && folder)
    batch->base = folder[0] ? folder : "/";
  for (const char *at = text.data; *at; at += strspn(at, "\r\n")) {
    size_t length = strcspn(at, "\r\n");
    Str line = str_copy(batch->arena, str_trim((Str){at, length}));
    at += length;
    if (line.length > 0 && line.data[0] != '#')
      VEC_PUSH(batch->arena, &batch->files, path_in(batch->arena, folder, line.data));
  }
  return true;
}

// With no ".", ".." or doubled slash; the root is empty. Links are followed only as far as ".."
// needs it, so that the user's own names stay.
static Str absolute_path(const Plan *plan, const char *path) {
  Writer out = {.arena = plan->arena};
  for (Str rest = str(path_in(plan->arena, plan->working_folder, path)); rest.length > 0;) {
    Str part = str_split(&rest, '/');
    char real[PATH_MAX];
    if (str_is(part, "..")) {
      if (realpath(writer_result(&out).data, real)) {
        out.length = 0;
        write_text(&out, real);
      }
      while (out.length > 0 && out.data[--out.length] != '/') {
      }
    } else if (part.length > 0 && !str_is(part, ".")) {
      write_char(&out, '/');
      write_str(&out, part);
    }
  }
  return writer_result(&out);
}

// `base` is absolute, and ends in a slash.
static Str output_name(const Plan *plan, Str absolute, Str base) {
  Str name = str_drop(absolute, str_starts_with(absolute, base.data) ? base.length : 1);
  EmitForm emit = plan->batch->command.emit;
  const char *dot = strrchr(name.data, '.');
  if (emit == EMIT_AS_INPUT || !dot || strcmp(dot, emit == EMIT_JSON ? ".mlir" : ".json") != 0)
    return name;
  return str_format(plan->arena, "%.*s%s", (int)(dot - name.data), name.data,
                    emit == EMIT_JSON ? ".json" : ".mlir");
}

// The same for all the names of a file. Empty if there is nothing, not even a broken link.
static Str identity(Arena *arena, const char *path) {
  struct stat file;
  if (!path || (stat(path, &file) != 0 && lstat(path, &file) != 0))
    return str("");
  return str_format(arena, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
}

// Folders

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

// Outputs are no inputs, or each run would compile those of the last.
static bool holds_outputs(const Plan *plan, const char *folder) {
  Arena *arena = plan->arena;
  return str_equal(identity(arena, folder), identity(arena, plan->batch->folder)) ||
         access(str_format(arena, "%s/" JOURNAL_FOLDER, folder).data, F_OK) == 0;
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_modules_in(const Plan *plan, const char *folder, TextVec *files) {
  Messages *messages = &plan->batch->messages;
  FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                       by_name);
  if (!walk)
    return complain(messages, "cannot read the folder '%s': %s", folder, strerror(errno));
  bool is_read = true;
  for (FTSENT *entry = fts_read(walk); entry && is_read; entry = fts_read(walk)) {
    const char *path = entry->fts_path, *extension = strrchr(entry->fts_name, '.');
    int kind = entry->fts_info;
    if (entry->fts_level > 0 &&
        (entry->fts_name[0] == '.' || (kind == FTS_D && holds_outputs(plan, path))))
      fts_set(walk, entry, FTS_SKIP);
    else if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR)
      is_read = complain(messages, "cannot read '%s': %s", path, strerror(entry->fts_errno));
    else if ((kind == FTS_F || (kind == FTS_SL && !is_folder(path))) && extension &&
             strcmp(extension, ".mlir") == 0)
      VEC_PUSH(plan->arena, files,
               str_copy(plan->arena, str(path + (strcmp(folder, ".") == 0 ? 2 : 0))).data);
  }
  fts_close(walk);
  return is_read;
}

static bool expand_folders(const Plan *plan) {
  TextVec given = plan->batch->files, *files = &plan->batch->files;
  *files = (TextVec){0};
  for (uint32_t i = 0; i < given.count; i++) {
    if (!is_folder(given.items[i]))
      VEC_PUSH(plan->arena, files, given.items[i]);
    else if (!add_modules_in(plan, given.items[i], files))
      return false;
  }
  return true;
}

// Tasks

static void protect(Plan *plan, const char *input) {
  Str key = identity(plan->arena, input);
  if (key.length > 0)
    *str_map_slot(plan->arena, &plan->inputs, key) = (void *)input;
}

static bool spares_inputs(Plan *plan, const char *output) {
  // A folder on the way may not have been made yet, and be left again by "..".
  Str place = absolute_path(plan, output);
  const char *input = str_map_get(&plan->inputs, identity(plan->arena, place.data));
  return !input || complain(&plan->batch->messages,
                            "the output '%s' would overwrite the input '%s'", output, input);
}

static bool add_task(Plan *plan, const char *input, Str base) {
  Batch *batch = plan->batch;
  if (path_is_standard(input))
    return complain(&batch->messages, "a batch takes files, not standard input");
  Str absolute = absolute_path(plan, input);
  if (!input[0] || absolute.length == 0)
    return complain(&batch->messages, "'%s' is not the name of a file", input);
  Str name = output_name(plan, absolute, base);
  if (str_starts_with(name, JOURNAL_FOLDER "/"))
    return complain(&batch->messages, "the output of '%s' would lie in the batch's own folder %s",
                    input, JOURNAL_FOLDER);
  const char *output = str_format(plan->arena, "%s/%s", batch->folder, name.data).data;
  Origin **origin = (Origin **)str_map_slot(plan->arena, &plan->origins, name);
  if (*origin)
    return str_equal((*origin)->absolute, absolute) ||
           complain(&batch->messages, "'%s' and '%s' would both be written to '%s'",
                    (*origin)->input, input, output);
  *origin = ARENA_NEW(plan->arena, Origin);
  **origin = (Origin){input, absolute};
  VEC_PUSH(plan->arena, &batch->tasks, (Task){input, name.data, output});
  return spares_inputs(plan, output);
}

static Str as_prefix(const Plan *plan, const char *folder) {
  return str_format(plan->arena, "%s/", absolute_path(plan, folder).data);
}

static bool report_has_a_place(Plan *plan, const char *path) {
  Batch *batch = plan->batch;
  if (!path)
    return true;
  Str report = absolute_path(plan, path), folder = as_prefix(plan, batch->folder);
  const Origin *origin = str_starts_with(report, folder.data)
                             ? str_map_get(&plan->origins, str_drop(report, folder.length))
                             : NULL;
  return origin ? complain(&batch->messages, "the report '%s' would overwrite the output of '%s'",
                           path, origin->input)
                : spares_inputs(plan, path);
}

bool plan_tasks(Batch *batch) {
  Plan plan = {batch, batch->arena};
  if (!getcwd(plan.working_folder, sizeof plan.working_folder))
    return complain(&batch->messages, "cannot find the working folder: %s", strerror(errno));
  if ((batch->manifest && !read_manifest(batch)) || !expand_folders(&plan))
    return false;
  protect(&plan, batch->manifest);
  protect(&plan, batch->command.token_file);
  for (uint32_t i = 0; i < batch->command.dialect_files.count; i++)
    protect(&plan, batch->command.dialect_files.items[i]);
  for (uint32_t i = 0; i < batch->command.tool_files.count; i++)
    protect(&plan, batch->command.tool_files.items[i]);
  for (uint32_t i = 0; i < batch->files.count; i++)
    protect(&plan, batch->files.items[i]);
  Str base = as_prefix(&plan, batch->base ? batch->base : ".");
  for (uint32_t i = 0; i < batch->files.count; i++)
    if (!add_task(&plan, batch->files.items[i], base))
      return false;
  const char *junit = batch->junit, *stats = batch->command.stats_json;
  if (junit && stats && str_equal(absolute_path(&plan, junit), absolute_path(&plan, stats)))
    return complain(&batch->messages, "'--junit' and '--stats-json' both name '%s'", junit);
  return report_has_a_place(&plan, junit) && report_has_a_place(&plan, stats);
}
