#include "clients/common/command.h"

#include "core/passes/options.h"
#include "core/passes/pipeline.h"
#include "protocol/job/job_flags.h"

#include <stdlib.h>

// The command line as it is being read.
typedef struct Reader {
  Command command;
  const char *emit, *format, *priority, *deadline, *dialect_file, *ignored_text;
  const char *misplaced; // These two are for flags that are taken out before parsing.
  bool misplaced_switch;
  bool generic, ignored_switch;
  Writer passes;
  const char *const *next, *const *end;
  const char *complaint;
  Host *host;
} Reader;

typedef struct Flag {
  const char *name;
  const char *value_name; // NULL for a switch, whose field is a bool rather than a string.
  size_t offset;
  const char *summary; // NULL hides the flag from --help.
} Flag;

#define FIELD(member) offsetof(Reader, member)

static const Flag flags[] = {
    {"o", "FILE", FIELD(command.output), "Write to FILE, if the job succeeds"},
    {"pass-pipeline", "TEXT", FIELD(command.pipeline), "Run these passes; -p for short"},
    {"p", "TEXT", FIELD(command.pipeline)},
    {"emit", "mlir|generic|json", FIELD(emit),
     "The form of the output; by default that of the input"},
    {"mlir-print-op-generic", NULL, FIELD(generic), "The same as --emit=generic"},
    {"dialect-file", "FILE", FIELD(dialect_file), "Read a dialect description; may be repeated"},
    {"stats-json", "FILE", FIELD(command.stats_json), "Write the statistics to FILE, as JSON"},
    {"report", "FILE", FIELD(command.report), "Draw the buffers and copies in an HTML page"},
    {"depfile", "FILE", FIELD(command.depfile), "Name the files that were read, for Make or Ninja"},
    {"diagnostics-format", "text|json|sarif", FIELD(format), "How standard error is written"},
    {"server", "ADDRESS", FIELD(command.server), "Use this daemon, not $BUFD_SERVER or your own"},
    {"token-file", "FILE", FIELD(command.token_file), "Read the token for a TCP daemon from FILE"},
    {"priority", "batch|interactive", FIELD(priority),
     "An interactive job goes ahead of batch jobs"},
    {"deadline-ms", "N", FIELD(deadline), "Have the daemon give up after N milliseconds"},
    {"in-process", NULL, FIELD(command.in_process), "Compile here, with no daemon"},
    {"flagfile", "FILE", FIELD(misplaced), "Read arguments from FILE, one on each line"},
    {"persistent_worker", NULL, FIELD(misplaced_switch), "Serve Bazel's JSON worker protocol"},
    {"help", NULL, FIELD(command.help), "Print this text"},
    {"h", NULL, FIELD(command.help)},
    {"version", NULL, FIELD(command.version), "Print the version"},

    // These tune mlir-opt and have no bearing on the module that comes out.
    {"mlir-disable-threading", NULL, FIELD(ignored_switch)},
    {"mlir-print-op-on-diagnostic", NULL, FIELD(ignored_switch)},
    {"mlir-print-stacktrace-on-diagnostic", NULL, FIELD(ignored_switch)},
    {"mlir-print-assume-verified", NULL, FIELD(ignored_switch)},
    {"mlir-very-unsafe-disable-verifier-on-parsing", NULL, FIELD(ignored_switch)},
    {"mlir-pass-pipeline-local-reproducer", NULL, FIELD(ignored_switch)},
    {"mlir-pass-pipeline-crash-reproducer", "FILE", FIELD(ignored_text)},
    {"mlir-timing-display", "MODE", FIELD(ignored_text)},
    {"color", NULL, FIELD(ignored_switch)},
};

static const char *const emit_names[] = {
    [EMIT_MLIR] = "mlir", [EMIT_GENERIC] = "generic", [EMIT_JSON] = "json"};

// Keeps the first complaint, and returns false.
PRINTF_LIKE(2) static bool refuse(Reader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!reader->complaint)
    reader->complaint = str_vformat(reader->passes.arena, format, arguments).data;
  va_end(arguments);
  return false;
}

// In these, `value` is what follows '=', or NULL.

static bool read_switch(Reader *reader, const char *name, const char *value, bool *field) {
  return option_text_to_bool(str(value ? value : ""), field) ||
         refuse(reader, "'--%s' takes true or false, not '%s'", name, value);
}

// Takes the next argument if there is no `value`. NULL, with a complaint, if there is none.
static const char *take_value(Reader *reader, const char *name, const char *value) {
  if (!value && reader->next < reader->end)
    return *reader->next++;
  if (!value)
    refuse(reader, "'%s%s' needs a value", name[1] ? "--" : "-", name);
  return value;
}

static bool read_job_flag(Reader *reader, const JobFlag *flag, const char *value) {
  if (!flag->is_budget)
    return read_switch(reader, flag->name, value, job_flag_field(flag, &reader->command.options));
  value = take_value(reader, flag->name, value);
  if (!value)
    return false;
  uint64_t most = strtoull(value, NULL, 10);
  if (!value[0] || value[strspn(value, "0123456789")] || most > LARGEST_FIGURE)
    return refuse(reader, "'--%s' takes " FIGURE_RULE ", not '%s'", flag->name, value);
  *job_flag_budget(flag, &reader->command.options) = (Budget){true, most};
  return true;
}

static bool read_flag(Reader *reader, const Flag *flag, const char *value) {
  void *field = (char *)reader + flag->offset;
  if (!flag->value_name)
    return read_switch(reader, flag->name, value, field);
  value = take_value(reader, flag->name, value);
  if (!value)
    return false;
  *(const char **)field = value;
  if (field == &reader->dialect_file)
    VEC_PUSH(reader->passes.arena, &reader->command.dialect_files, reader->dialect_file);
  return true;
}

static void add_pass(Writer *passes, const Pass *pass, const char *value) {
  if (passes->length > 0)
    write_char(passes, ',');
  write_text(passes, pass->name);
  if (value && str_starts_with(str_trim(str(value)), "{"))
    write_text(passes, value);
  else if (value)
    write_str(passes, str_format(passes->arena, "{%s}", value));
}

static bool is_taken(const Host *host, const Flag *flag) {
  for (const char *const *name = host ? host->shared : NULL; name && *name; name++)
    if (strcmp(*name, flag->name) == 0)
      return true;
  return !host || flag->offset == FIELD(ignored_switch) || flag->offset == FIELD(ignored_text);
}

static bool refuse_unknown(Reader *reader, Str name) {
  Arena *arena = reader->passes.arena;
  Nearest nearest = {.word = name};
  for (const Pass *const *pass = pass_table; *pass; pass++)
    nearest_offer(&nearest, (*pass)->name);
  for (const JobFlag *flag = job_flags; flag->name; flag++)
    nearest_offer(&nearest, flag->name);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (flags[i].summary && flags[i].name[1] && is_taken(reader->host, &flags[i]))
      nearest_offer(&nearest, flags[i].name);
  for (size_t i = 0; reader->host && i < reader->host->flag_count; i++)
    if (reader->host->flags[i].name[1])
      nearest_offer(&nearest, reader->host->flags[i].name);
  return refuse(reader, "unknown pass or flag '--%.*s'%s%s", STR_ARG(name),
                nearest_hint(arena, &nearest, "--"), pipe_hint(arena, &nearest));
}

// `text` has no dashes in front.
static bool read_named(Reader *reader, const char *text) {
  Str name = {text, strcspn(text, "=")};
  const char *value = text[name.length] ? text + name.length + 1 : NULL;
  Host *host = reader->host;
  for (size_t i = 0; host && i < host->flag_count; i++)
    if (str_is(name, host->flags[i].name)) {
      host->values[i] = take_value(reader, host->flags[i].name, value);
      return host->values[i] != NULL;
    }
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (str_is(name, flags[i].name))
      return is_taken(host, &flags[i])
                 ? read_flag(reader, &flags[i], value)
                 : refuse(reader, "'--%s' is only for bufd-opt", flags[i].name);
  for (const JobFlag *flag = job_flags; flag->name; flag++)
    if (str_is(name, flag->name))
      return read_job_flag(reader, flag, value);
  const Pass *pass = pass_named(name);
  if (pass) {
    add_pass(&reader->passes, pass, value);
    return true;
  }
  return refuse_unknown(reader, name);
}

// Goes on past a fault, which is to be told in the format that a later flag may ask for.
static void read_arguments(Reader *reader) {
  bool only_files = false;
  while (reader->next < reader->end) {
    const char *argument = *reader->next++;
    if (only_files || argument[0] != '-' || argument[1] == '\0') {
      if (reader->host)
        VEC_PUSH(reader->passes.arena, &reader->host->files, argument);
      else if (reader->command.input)
        refuse(reader, "more than one input file: '%s' and '%s'", reader->command.input, argument);
      reader->command.input = argument;
    } else if (strcmp(argument, "--") == 0) {
      only_files = true;
    } else {
      read_named(reader, argument + (argument[1] == '-' ? 2 : 1));
    }
  }
}

static bool settle_emit(Reader *reader, EmitForm *emit) {
  for (EmitForm form = EMIT_MLIR; reader->emit && form <= EMIT_JSON; form++)
    if (strcmp(reader->emit, emit_names[form]) == 0)
      *emit = form;
  if (reader->emit && *emit == EMIT_AS_INPUT)
    return refuse(reader, "'--emit' takes mlir, generic or json, not '%s'", reader->emit);
  if (reader->generic && *emit != EMIT_JSON)
    *emit = EMIT_GENERIC;
  return true;
}

static bool settle_format(Reader *reader) {
  static const char *const names[] = {
      [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_SARIF] = "sarif"};
  for (DiagnosticsFormat format = FORMAT_TEXT; reader->format && format <= FORMAT_SARIF; format++)
    if (strcmp(reader->format, names[format]) == 0) {
      reader->command.format = format;
      return true;
    }
  return !reader->format ||
         refuse(reader, "'--diagnostics-format' takes text, json or sarif, not '%s'",
                reader->format);
}

static bool settle_urgency(Reader *reader, Command *command) {
  const char *priority = reader->priority ? reader->priority : "batch";
  command->interactive = strcmp(priority, "interactive") == 0;
  if (!command->interactive && strcmp(priority, "batch") != 0)
    return refuse(reader, "'--priority' takes batch or interactive, not '%s'", priority);
  const char *deadline = reader->deadline;
  if (!deadline)
    return true;
  uint64_t milliseconds = strtoull(deadline, NULL, 10);
  if (deadline[strspn(deadline, "0123456789")] || milliseconds == 0 || milliseconds > UINT32_MAX)
    return refuse(reader, "'--deadline-ms' takes a number from 1 to %u, not '%s'", UINT32_MAX,
                  deadline);
  command->deadline_ms = (uint32_t)milliseconds;
  return !command->in_process ||
         refuse(reader, "'--in-process' and '--deadline-ms' cannot be used together");
}

static bool settle(Reader *reader, Command *command) {
  command->input = command->input ? command->input : "-";
  command->output = command->output ? command->output : "-";
  command->print_stats = command->options.stats;
  command->options.stats |= command->stats_json != NULL;
  command->options.stats_details |= command->report != NULL;
  if (reader->misplaced)
    return refuse(reader, "write '--flagfile=%s' as one argument, with two dashes",
                  reader->misplaced);
  if (reader->misplaced_switch)
    return refuse(reader,
                  "'--persistent_worker' stands by itself on the program's own command line");
  if (command->depfile && strcmp(command->output, "-") == 0)
    return refuse(reader, "'--depfile' needs '-o FILE', to name as its target");
  if (command->in_process && command->server)
    return refuse(reader, "'--in-process' and '--server' cannot be used together");
  if (reader->passes.length > 0) {
    if (command->pipeline)
      return refuse(reader, "'--pass-pipeline' cannot be used together with passes given as flags");
    command->pipeline = writer_result(&reader->passes).data;
  }
  return settle_emit(reader, &command->emit) && settle_urgency(reader, command);
}

const char *command_parse(Arena *arena, const char *const *arguments, size_t count,
                          Command *command) {
  return command_parse_for(NULL, arena, arguments, count, command);
}

const char *command_parse_for(Host *host, Arena *arena, const char *const *arguments, size_t count,
                              Command *command) {
  Reader reader = {
      .host = host, .passes = {.arena = arena}, .next = arguments, .end = arguments + count};
  read_arguments(&reader);
  if (settle_format(&reader) && !reader.complaint)
    settle(&reader, &reader.command);
  *command = reader.command;
  return reader.complaint;
}

bool command_knows(Str name) {
  bool known = false;
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    known |= str_is(name, flags[i].name);
  for (const JobFlag *flag = job_flags; flag->name; flag++)
    known |= str_is(name, flag->name);
  return known || pass_named(name);
}

// Help

static void write_entry(Writer *out, const char *lead, const char *name, const char *value,
                        const char *summary) {
  enum { SUMMARY_COLUMN = 34 };
  Str left = str_format(out->arena, "%s%s%s%s", lead, name, value ? "=" : "", value ? value : "");
  bool fits = left.length < SUMMARY_COLUMN - 1;
  write_str(out, str_format(out->arena, "%s%s%*s%s\n", left.data, fits ? "" : "\n",
                            SUMMARY_COLUMN - (fits ? (int)left.length : 0), "", summary));
}

static void write_pass(Writer *out, const Pass *pass) {
  static const char *const value_names[] = {
      [OPTION_INTEGER] = "N", [OPTION_STRING] = "TEXT", [OPTION_LIST] = "A,B,..."};
  write_entry(out, "  --", pass->name, NULL, pass->summary);
  for (size_t i = 0; i < pass->option_count; i++) {
    const PassOption *option = &pass->options[i];
    const char *summary = option->summary;
    if (option->fallback)
      summary = str_format(out->arena, "%s (default: %s)", summary, option->fallback).data;
    write_entry(out, "      ", option->name,
                option->kind == OPTION_CHOICE ? option->choices : value_names[option->kind],
                summary);
  }
}

void command_write_flags(Writer *out, const Host *host) {
  for (size_t i = 0; host && i < host->flag_count; i++)
    write_entry(out, host->flags[i].name[1] ? "  --" : "  -", host->flags[i].name,
                host->flags[i].value_name, host->flags[i].summary);
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (flags[i].summary && is_taken(host, &flags[i]))
      write_entry(out, flags[i].name[1] ? "  --" : "  -", flags[i].name, flags[i].value_name,
                  flags[i].summary);
  for (const JobFlag *flag = job_flags; flag->name; flag++)
    write_entry(out, "  --", flag->name, flag->is_budget ? "N" : NULL, flag->summary);
}

void command_write_help(Writer *out) {
  write_text(out,
             "usage: bufd-opt [FLAG...] [@FILE...] [FILE]\n\n"
             "Runs passes on a module, given as MLIR text or as JSON. Without FILE, it reads\n"
             "standard input. A flag takes one dash or two. @FILE stands for the arguments in\n"
             "FILE, quoted as in a shell.\n\nFlags:\n");
  command_write_flags(out, NULL);
  write_text(out, "\nPasses, with the options that each takes as in --PASS=\"a b=c\":\n");
  for (const Pass *const *pass = pass_table; *pass; pass++)
    write_pass(out, *pass);
}
