#include "clients/lsp/recipe.h"

#include "clients/common/command.h"
#include "clients/common/fallback/upstream.h"
#include "clients/common/path.h"
#include "clients/common/request.h"
#include "core/passes/options.h"
#include "core/passes/pass.h"

#include <sys/stat.h>

#define DEFAULT_PIPELINE "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops}"

typedef struct Cook {
  Context *ctx;
  Arena *arena;
  const char *folder, *root;
  const char *tool; // If set, it can be given passes that bufd lacks.
  Recipe recipe;
  Writer pipeline;
  VEC(DescriptionSource) dialects;
  bool is_cut; // A pass cannot run, so those after it would get IR that is not meant for them.
  bool has_unread_flags; // One of them may split the file.
} Cook;

#define NOTICE(cook, ...)                                                                          \
  VEC_PUSH((cook)->arena, &(cook)->recipe.notices, str_format((cook)->arena, __VA_ARGS__))

static void leave_out(Cook *cook, const char *word, Str name) {
  bool is_switch = str_starts_with(name, "mlir-") || str_starts_with(name, "verify-") ||
                   str_is(name, "debug") || str_is(name, "debug-only");
  if (is_switch)
    NOTICE(cook, "bufd has no flag '--%.*s', so it is left out", STR_ARG(name));
  else if (word[0] == '@' && !cook->is_cut)
    NOTICE(cook, "'%s' is not read in an editor, so only the passes before it run", word);
  else if (!cook->is_cut)
    NOTICE(cook, "bufd has no pass or flag '%.*s', so only the passes before it run",
           (int)strcspn(word, "="), word);
  cook->is_cut |= !is_switch;
  cook->has_unread_flags |= word[0] != '-';
}

static bool is_tool_pass(const Cook *cook, Str name) {
  return cook->tool && upstream_has_pass(name);
}

static TextVec known_words(Cook *cook, TextVec words) {
  TextVec known = {0};
  bool follows_unknown = false;
  for (uint32_t i = 0; i < words.count; i++) {
    const char *word = words.items[i], *bare = word + strspn(word, "-");
    Str name = {bare, strcspn(bare, "=")};
    bool is_flag = bare != word && name.length;
    bool is_unknown = is_flag ? !command_knows(name) && !is_tool_pass(cook, name)
                              : word[0] == '$' || word[0] == '@' || strncmp(word, "%{", 2) == 0;
    if (is_unknown)
      leave_out(cook, word, name);
    else if (is_flag ? !(cook->is_cut && (pass_named(name) || is_tool_pass(cook, name)))
                     : !follows_unknown)
      VEC_PUSH(cook->arena, &known, word);
    follows_unknown = is_unknown;
  }
  return known;
}

// The file names this path, so it must not be a device or a pipe, which could block for ever.
static void add_dialect(Cook *cook, const char *path) {
  const char *folders[] = {cook->folder, cook->root};
  for (size_t i = 0; i < COUNT_OF(folders) && folders[i]; i++) {
    const char *full = path_in(cook->arena, folders[i], path);
    struct stat status;
    if (stat(full, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MOST_MESSAGE_BYTES)
      continue;
    DescriptionSource dialect;
    const char *complaint = dialect_read(&dialect, cook->arena, NULL, full);
    if (complaint)
      NOTICE(cook, "%s", complaint);
    else
      VEC_PUSH(cook->arena, &cook->dialects, dialect);
    return;
  }
  NOTICE(cook, "cannot read the dialect file '%s'", path);
}

// Gives the passes before the first that bufd lacks, with their nests closed. A fault of syntax
// ends the search, and is left for the job to report.
static Str known_passes(Cook *cook, Str passes) {
  size_t depth = 0, kept_depth = 0;
  Str kept = {passes.data, 0};
  for (Str rest = passes; rest.length;) {
    guard_poll(cook->arena->guard);
    Str name = {rest.data, option_text_find(cook->ctx, rest, ",(){} \t\r\n")};
    rest = str_trim(str_drop(rest, name.length));
    if (name.length && !str_starts_with(rest, "(")) {
      if (!pass_named(name)) {
        NOTICE(cook, "bufd has no pass '%.*s', so only the passes before it run", STR_ARG(name));
        cook->is_cut = true;
        Writer closed = {.arena = cook->arena};
        write_str(&closed, kept);
        for (; kept_depth > 0; kept_depth--)
          write_char(&closed, ')');
        return writer_result(&closed);
      }
      if (str_starts_with(rest, "{")) {
        size_t end = 1 + option_text_find(cook->ctx, str_drop(rest, 1), "}");
        if (end == rest.length)
          break;
        rest = str_drop(rest, end + 1);
      }
      kept.length = (size_t)(rest.data - passes.data);
      kept_depth = depth;
    } else if (str_starts_with(rest, "(")) {
      depth++;
      rest = str_drop(rest, 1);
    } else if (str_starts_with(rest, ",") || (depth > 0 && str_starts_with(rest, ")"))) {
      depth -= rest.data[0] == ')';
      rest = str_drop(rest, 1);
    } else if (rest.length && strchr("){}", rest.data[0])) {
      break;
    }
  }
  return passes;
}

// Pipelines can be joined only without their roots.
static void add_passes(Cook *cook, Str passes, bool stands_alone) {
  const Str root = str("builtin.module(");
  passes = str_trim(cook->tool ? passes : known_passes(cook, passes));
  if (!stands_alone && str_starts_with(passes, root.data) && passes.data[passes.length - 1] == ')')
    passes = str_trim((Str){passes.data + root.length, passes.length - root.length - 1});
  if (cook->pipeline.length && passes.length)
    write_char(&cook->pipeline, ',');
  write_str(&cook->pipeline, passes);
}

static void add_stage(Cook *cook, TextVec words, bool stands_alone) {
  bool was_cut = cook->is_cut;
  TextVec known = known_words(cook, words);
  Command command;
  const char *complaint =
      command_parse(cook->arena, &(CommandSetting){.fallback = cook->tool}, known, &command);
  if (complaint) {
    NOTICE(cook, "these flags are left out: %s", complaint);
    cook->is_cut = cook->has_unread_flags = true;
    return;
  }
  if (command.pipeline && !was_cut) {
    add_passes(cook, str(command.pipeline), stands_alone);
    bool all_are_flags = command.pass_flags.count && cook->recipe.source != FROM_PIPELINE_FLAG;
    cook->recipe.source = all_are_flags ? FROM_FLAGS : FROM_PIPELINE_FLAG;
  }
  for (uint32_t i = 0; !cook->recipe.request.dialects && i < command.dialect_files.count; i++)
    add_dialect(cook, command.dialect_files.items[i]);
  JobRequest *request = &cook->recipe.request;
  request->dialects = cook->dialects.items;
  request->dialect_count = cook->dialects.count;
  request->emit = command.emit == EMIT_GENERIC ? EMIT_GENERIC : EMIT_MLIR;
  JobOptions *options = &request->options;
  if (!options->split_input_file)
    options->split_input_file = command.options.split_input_file;
  options->print_debuginfo = command.options.print_debuginfo;
  options->print_local_scope = command.options.print_local_scope;
  options->max_copies = command.options.max_copies;
  options->max_peak_bytes = command.options.max_peak_bytes;
}

// With no RUN line to ask, a file has parts if it has a marker. A row of dashes that only starts
// like one is a comment, and then the marker has to be a whole line.
static const char *guess_marker(Arena *arena, Str text) {
  const char *whole_line = NULL;
  bool has_marker = false, has_dashes = false;
  for (const char *at; (at = str_find(arena->guard, text, SPLIT_MARKER));) {
    text = str_drop(text, (size_t)(at - text.data) + strlen(SPLIT_MARKER));
    Str rest = text, line = str_split(&rest, '\n'), after = str_trim(line);
    has_marker = true;
    has_dashes |= after.length && !str_starts_with(after, "//");
    if (!whole_line && !after.length)
      whole_line = str_format(arena, SPLIT_MARKER "%.*s\n", STR_ARG(line)).data;
    text = rest;
  }
  return has_dashes ? whole_line : has_marker ? SPLIT_MARKER : NULL;
}

static const char *copy_text(Arena *arena, const char *text) {
  return text ? str_copy(arena, str(text)).data : NULL;
}

Settings settings_copy(Arena *arena, const Settings *settings) {
  Settings copy = {copy_text(arena, settings->root), copy_text(arena, settings->fallback),
                   copy_text(arena, settings->pipeline)};
  for (uint32_t i = 0; i < settings->flags.count; i++)
    VEC_PUSH(arena, &copy.flags, copy_text(arena, settings->flags.items[i]));
  return copy;
}

Recipe recipe_for(Context *ctx, Arena *arena, Str text, const char *path, const Settings *settings,
                  bool for_tool) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  Cook cook = {ctx,
               arena,
               settings->root ? settings->root : ".",
               settings->root,
               for_tool ? settings->fallback : NULL,
               .pipeline = {.arena = arena}};
  if (slash)
    cook.folder = str_copy(arena, (Str){path, (size_t)(slash - path)}).data;
  RunLine line = run_line_find(arena, text, cook.folder);
  JobOptions *options = &cook.recipe.request.options;
  cook.recipe.source = FROM_FLAGS;
  for (uint32_t i = 0; i < line.stages.count; i++)
    add_stage(&cook, line.stages.items[i], line.stages.count == 1);
  if (!line.stages.count) {
    add_stage(&cook, settings->flags, !settings->pipeline);
    if (!cook.is_cut && (settings->pipeline || !cook.pipeline.length)) {
      add_passes(&cook, str(settings->pipeline ? settings->pipeline : DEFAULT_PIPELINE),
                 !cook.pipeline.length);
      cook.recipe.source = settings->pipeline ? FROM_SETTING : FROM_DEFAULT;
    }
  }
  if (!options->split_input_file && (!line.stages.count || cook.has_unread_flags))
    options->split_input_file = guess_marker(arena, text);
  options->allow_unregistered_dialect = true;
  cook.recipe.origin = line.extent;
  cook.recipe.request.pipeline = writer_result(&cook.pipeline);
  return cook.recipe;
}
