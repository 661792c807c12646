#include "clients/common/command.h"

#include "clients/common/fallback/upstream.h"
#include "clients/common/flags.h"
#include "core/passes/options.h"

// The command line as it is being read.
typedef struct Reader {
  FlagReader flags;
  const CommandSetting *setting;
  Command command;
  bool generic;
  const char *flagfile; // These two are for flags that are taken out before parsing.
  bool persistent_worker;
  Str foreign; // The first flag that only a fallback tool can take.
} Reader;

#define FIELD(member) offsetof(Reader, member)
#define SWITCH(member) FLAG_SWITCH, FIELD(member), NULL
#define TEXT(member, value_name) FLAG_TEXT, FIELD(member), value_name
// For mlir-opt's flags that bufd only hands on.
#define TOOL_SWITCH(name, use)                                                                     \
  { name, FLAG_SWITCH, .uses = USE_UNUSED | (use) }
#define TOOL_TEXT(name, use)                                                                       \
  { name, FLAG_TEXT, .uses = USE_UNUSED | (use) }

static const Flag own_flags[] = {
    {"o", TEXT(command.output, "FILE"), "Write to FILE, if the job succeeds", USE_NOT_IN_BATCH},
    {"pass-pipeline", TEXT(command.pipeline, "TEXT"), "Run these passes; -p for short"},
    {"p", TEXT(command.pipeline, "TEXT")},
    {"fallback", TEXT(command.fallback, "PATH"),
     "Have this tool do what bufd cannot (default: $BUFD_FALLBACK)"},
    {"dump-pass-pipeline", SWITCH(command.dump_pipeline), "Print who runs which passes"},
    {"emit", FLAG_CHOICE, FIELD(command.emit), "mlir|generic|json",
     "The form of the output; by default that of the input", .lowest = EMIT_MLIR},
    {"mlir-print-op-generic", SWITCH(generic), "The same as --emit=generic"},
    {"dialect-file", FLAG_LIST, FIELD(command.dialect_files), "FILE",
     "Read a dialect description; may be repeated"},
    {"stats-json", TEXT(command.stats_json, "FILE"), "Write the statistics to FILE, as JSON"},
    {"report", TEXT(command.report, "FILE"), "Draw the buffers and copies in an HTML page",
     USE_NOT_IN_BATCH},
    {"depfile", TEXT(command.depfile, "FILE"), "Name the files that were read, for Make or Ninja",
     USE_NOT_IN_BATCH},
    {"depfile-format", FLAG_CHOICE, FIELD(command.depfile_format), "make|cmake",
     "Who reads the depfile; make is for Ninja too", USE_NOT_IN_BATCH},
    {"diagnostics-format", FLAG_CHOICE, FIELD(command.format), "text|json|sarif",
     "How standard error is written"},
    {"server", TEXT(command.server, "ADDRESS"), "Use this daemon, not $BUFD_SERVER or your own"},
    {"token-file", TEXT(command.token_file, "FILE"), "Read the token for a TCP daemon from FILE"},
    {"priority", FLAG_CHOICE, FIELD(command.priority), "batch|interactive",
     "An interactive job goes ahead of batch jobs"},
    {"deadline-ms", FLAG_NUMBER, FIELD(command.deadline_ms), "N", "Give up after N milliseconds",
     .lowest = 1, .highest = UINT32_MAX},
    {"in-process", SWITCH(command.in_process), "Compile here, with no daemon"},
    {"flagfile", TEXT(flagfile, "FILE"), "Read arguments from FILE, one on each line",
     USE_NOT_IN_BATCH},
    {"persistent_worker", SWITCH(persistent_worker), "Serve Bazel's JSON worker protocol",
     USE_NOT_IN_BATCH},
    {"list-passes", SWITCH(command.list_passes), "Print the passes and their options",
     USE_NOT_IN_BATCH},
    {"show-dialects", SWITCH(command.show_dialects), "Print the dialects", USE_NOT_IN_BATCH},
    {"help", SWITCH(command.help), "Print this text"},
    {"h", SWITCH(command.help)},
    {"version", SWITCH(command.version), "Print the version", USE_NOT_IN_BATCH},

    // These tune mlir-opt and have no bearing on the module that comes out.
    TOOL_SWITCH("mlir-disable-threading", USE_TOOL),
    TOOL_SWITCH("mlir-print-op-on-diagnostic", USE_TOOL),
    TOOL_SWITCH("mlir-print-stacktrace-on-diagnostic", USE_TOOL),
    TOOL_SWITCH("mlir-print-assume-verified", USE_TOOL),
    TOOL_SWITCH("mlir-very-unsafe-disable-verifier-on-parsing", USE_TOOL),
    TOOL_SWITCH("mlir-pass-pipeline-local-reproducer", USE_TOOL),
    TOOL_TEXT("mlir-pass-pipeline-crash-reproducer", USE_TOOL),
    TOOL_TEXT("mlir-timing-display", USE_TOOL),
    TOOL_SWITCH("color", 0),

    // A tool's other options go to each of its runs. These need more than that.
    TOOL_SWITCH("emit-bytecode", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_TEXT("emit-bytecode-version", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("elide-resource-data-from-bytecode", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("mlir-pretty-debuginfo", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_TEXT("mlir-print-elementsattrs-with-hex-if-larger", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("mlir-print-skip-regions", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("mlir-print-unique-ssa-ids", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("mlir-print-value-users", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_SWITCH("mlir-use-nameloc-as-prefix", USE_TOOL_ONLY | USE_TOOL_PRINTS),
    TOOL_TEXT("irdl-file", USE_TOOL_ONLY | USE_TOOL | USE_TOOL_READS),
    TOOL_TEXT("load-dialect-plugin", USE_TOOL_ONLY | USE_TOOL | USE_TOOL_READS),
    TOOL_TEXT("load-pass-plugin", USE_TOOL_ONLY | USE_TOOL | USE_TOOL_READS),
    TOOL_SWITCH("no-implicit-module", USE_TOOL_ONLY | USE_TOOL_ALONE),
    TOOL_SWITCH("run-reproducer", USE_TOOL_ONLY | USE_TOOL_ALONE),
    TOOL_TEXT("mlir-generate-reproducer", USE_TOOL_ONLY | USE_TOOL_ALONE),
    {0},
};

static void add_tool_flag(Reader *reader, const Argument *argument, unsigned uses) {
  Arena *arena = reader->flags.arena;
  const char *value = argument->value;
  Str text = str_format(arena, "--%.*s%s%s", STR_ARG(argument->name), value ? "=" : "",
                        value ? value : "");
  VEC_PUSH(arena, &reader->command.tool_flags, (ToolFlag){text.data, uses});
  if (value && (uses & USE_TOOL_READS))
    VEC_PUSH(arena, &reader->command.tool_files, value);
}

static void add_pass(Reader *reader, const Argument *argument) {
  Str options = str_trim(str(argument->value ? argument->value : ""));
  if (str_starts_with(options, "{") && options.data[options.length - 1] == '}')
    options = (Str){options.data + 1, options.length - 2};
  VEC_PUSH(reader->flags.arena, &reader->command.pass_flags,
           (WrittenPass){argument->name, options});
}

// A flag that is in none of bufd's tables is one of the tool's options, or else one of its passes.
static void read_foreign(Reader *reader, Argument *argument) {
  bool is_pass = upstream_has_pass(argument->name);
  reader->command.needs_tool_help |= !is_pass;
  OptionForm form =
      is_pass ? FORM_NONE : upstream_option_form(reader->setting->tool_help, argument->name);
  if (form == FORM_NONE)
    add_pass(reader, argument);
  else if (form == FORM_SWITCH || flags_take_value(&reader->flags, argument))
    add_tool_flag(reader, argument, USE_TOOL);
}

static void read_flag(Reader *reader, Argument *argument) {
  const CommandHost *host = reader->setting->host;
  const Flag *hosted = host ? flag_named(host->flags, argument->name) : NULL;
  const Flag *own = flag_named(own_flags, argument->name);
  const Flag *flag = own ? own : flag_named(job_flags, argument->name);
  if (hosted) {
    flags_set(&reader->flags, hosted, host->fields, argument);
    return;
  }
  if (pass_named(argument->name)) {
    add_pass(reader, argument);
    return;
  }
  bool is_on = true;
  if (flag && flag->kind == FLAG_SWITCH && (flag->uses & USE_TOOL_ONLY) && argument->value &&
      option_text_to_bool(str(argument->value), &is_on) && !is_on)
    return; // It asks for nothing, so it is no reason to run the tool.
  if (!reader->foreign.data && (!flag || (flag->uses & USE_TOOL_ONLY)))
    reader->foreign = argument->name;
  if (!flag) {
    read_foreign(reader, argument);
    return;
  }
  if (host && (flag->uses & USE_NOT_IN_BATCH))
    flags_refuse(&reader->flags, "'--%s' is only for bufd-opt", flag->name);
  flags_set(&reader->flags, flag, own ? (void *)reader : &reader->command.options, argument);
  if (flag->uses & (USE_TOOL | USE_TOOL_PRINTS | USE_TOOL_ALONE))
    add_tool_flag(reader, argument, flag->uses);
}

static void read_file_name(Reader *reader, const char *path) {
  const CommandHost *host = reader->setting->host;
  if (host)
    VEC_PUSH(reader->flags.arena, host->files, path);
  else if (reader->command.input)
    flags_refuse(&reader->flags, "more than one input file: '%s' and '%s'", reader->command.input,
                 path);
  reader->command.input = path;
}

static void offer_flags(Nearest *nearest, const Flag *table, unsigned without) {
  for (const Flag *flag = table; flag->name; flag++)
    if (flag->summary && flag->name[1] && !(flag->uses & without))
      nearest_offer(nearest, flag->name);
}

static const char *complain_of_foreign(const Reader *reader) {
  Arena *arena = reader->flags.arena;
  const CommandHost *host = reader->setting->host;
  Str name = reader->foreign;
  if (upstream_has_pass(name) || flag_named(own_flags, name))
    return str_format(arena,
                      "'--%.*s' is a %s of MLIR that bufd lacks; name a tool that has it, as with "
                      "--fallback=mlir-opt",
                      STR_ARG(name), upstream_has_pass(name) ? "pass" : "flag")
        .data;
  Nearest nearest = {.word = name};
  for (const Pass *const *pass = pass_table; *pass; pass++)
    nearest_offer(&nearest, (*pass)->name);
  offer_flags(&nearest, job_flags, 0);
  offer_flags(&nearest, own_flags, host ? USE_NOT_IN_BATCH : 0);
  if (host)
    offer_flags(&nearest, host->flags, 0);
  return str_format(arena, "unknown flag '--%.*s'%s%s", STR_ARG(name),
                    nearest_hint(arena, &nearest, "--"), fallback_hint(&nearest))
      .data;
}

// A transform library is part of the recipe: the result changes with it.
static void add_transform_libraries(Arena *arena, Command *command) {
  static const char option[] = "transform-library-paths=";
  for (const char *at = command->pipeline; at && (at = strstr(at, option));) {
    at += strlen(option);
    const char *end = *at == '{' ? "}" : *at == '"' ? "\"" : *at == '\'' ? "'" : NULL;
    at += end != NULL;
    for (Str rest = {at, strcspn(at, end ? end : " }")}; rest.length > 0;) {
      Str path = str_trim(str_split(&rest, ','));
      if (path.length >= 2 && strchr("\"'", path.data[0]))
        path = (Str){path.data + 1, path.length - 2};
      if (path.length > 0)
        VEC_PUSH(arena, &command->tool_files, str_copy(arena, path).data);
    }
  }
}

// A misspelt name would silently dump nothing. A tool checks the names itself.
static const char *check_dumped_passes(Arena *arena, TextVec names) {
  for (uint32_t i = 0; i < names.count; i++)
    if (!pass_named(str(names.items[i])) && !upstream_has_pass(str(names.items[i])))
      return str_format(arena, "cannot print the IR at unknown pass '%s'", names.items[i]).data;
  return NULL;
}

static const char *settle(Reader *reader, Command *command) {
  Arena *arena = reader->flags.arena;
  command->input = command->input ? command->input : "-";
  command->output = command->output ? command->output : "-";
  command->print_stats = command->options.stats;
  command->options.stats |= command->stats_json != NULL;
  command->options.stats_details |= command->report != NULL;
  if (reader->generic && command->emit != EMIT_JSON)
    command->emit = EMIT_GENERIC;
  if (reader->flagfile)
    return str_format(arena, "write '--flagfile=%s' as one argument, with two dashes",
                      reader->flagfile)
        .data;
  if (reader->persistent_worker)
    return "'--persistent_worker' stands by itself on the program's own command line";
  if (command->depfile && strcmp(command->output, "-") == 0)
    return "'--depfile' needs '-o FILE', to name as its target";
  if (command->in_process && command->server)
    return "'--in-process' and '--server' cannot be used together";
  if (command->pass_flags.count && command->pipeline)
    return "'--pass-pipeline' cannot be used together with passes given as flags";
  if (command->pass_flags.count)
    command->pipeline = pipeline_write(arena, command->pass_flags).data;
  add_transform_libraries(arena, command);
  if (command->fallback)
    return NULL;
  const char *wrong = check_dumped_passes(arena, command->options.dumps.before);
  return wrong ? wrong : check_dumped_passes(arena, command->options.dumps.after);
}

const char *command_parse(Arena *arena, const CommandSetting *setting, TextVec arguments,
                          Command *command) {
  Reader reader = {flags_reader(arena, arguments), setting, .command.fallback = setting->fallback};
  if (setting->host) {
    setting->host->files->count = 0;
    flags_set_presets(&reader.flags, setting->host->flags, setting->host->fields);
  }
  // It goes on past a fault, which is to be told in the format that a later flag may ask for.
  for (Argument argument; flags_next(&reader.flags, &argument);)
    if (argument.name.data)
      read_flag(&reader, &argument);
    else
      read_file_name(&reader, argument.text);
  *command = reader.command;
  if (command->fallback && !command->fallback[0])
    command->fallback = NULL;
  command->needs_tool_help &= command->fallback != NULL;
  if (reader.foreign.data && !command->fallback)
    return complain_of_foreign(&reader);
  return reader.flags.complaint ? reader.flags.complaint : settle(&reader, command);
}

bool command_knows(Str name) {
  const Flag *own = flag_named(own_flags, name);
  return own ? !(own->uses & USE_TOOL_ONLY) : flag_named(job_flags, name) || pass_named(name);
}

bool command_has_tool_flag(const Command *command, unsigned uses) {
  for (uint32_t i = 0; i < command->tool_flags.count; i++)
    if ((command->tool_flags.items[i].uses & uses) == uses)
      return true;
  return false;
}

// Help

static void write_pass(Writer *out, const Pass *pass) {
  static const char *const value_names[] = {
      [OPTION_INTEGER] = "N", [OPTION_STRING] = "TEXT", [OPTION_LIST] = "A,B,..."};
  flags_write_entry(out, "  --", pass->name, NULL, pass->summary);
  for (size_t i = 0; i < pass->option_count; i++) {
    const PassOption *option = &pass->options[i];
    const char *summary = option->summary;
    if (option->fallback)
      summary = str_format(out->arena, "%s (default: %s)", summary, option->fallback).data;
    flags_write_entry(out, "      ", option->name,
                      option->kind == OPTION_CHOICE ? option->choices : value_names[option->kind],
                      summary);
  }
}

void command_write_flags(Writer *out, const CommandHost *host) {
  if (host)
    flags_write_help(out, host->flags, 0);
  flags_write_help(out, own_flags, host ? USE_NOT_IN_BATCH : 0);
  flags_write_help(out, job_flags, 0);
}

void command_write_passes(Writer *out) {
  write_text(out, "Passes, with the options that each takes as in --PASS=\"a b=c\":\n");
  for (const Pass *const *pass = pass_table; *pass; pass++)
    write_pass(out, *pass);
}

void command_write_help(Writer *out) {
  write_text(out,
             "usage: bufd-opt [FLAG...] [@FILE...] [FILE]\n\n"
             "Runs passes on a module, given as MLIR text or as JSON. Without FILE, it reads\n"
             "standard input. A flag takes one dash or two. @FILE stands for the arguments in\n"
             "FILE, quoted as for mlir-opt.\n\nFlags:\n");
  command_write_flags(out, NULL);
  write_char(out, '\n');
  command_write_passes(out);
}
