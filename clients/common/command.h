// The command line of bufd-opt, and of programs that take its flags.
#ifndef BUFD_CLIENTS_COMMON_COMMAND_H
#define BUFD_CLIENTS_COMMON_COMMAND_H

#include "core/passes/pipeline.h"
#include "protocol/job/job.h"

typedef enum DiagnosticsFormat { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF } DiagnosticsFormat;
typedef enum DepfileFormat { DEPFILE_MAKE, DEPFILE_CMAKE } DepfileFormat;
typedef enum Priority { PRIORITY_BATCH, PRIORITY_INTERACTIVE } Priority;

// An argument for the fallback tool, with its value.
typedef struct ToolFlag {
  const char *text;
  unsigned uses; // FlagUse bits.
} ToolFlag;

// Strings are NULL where the command line gives none.
typedef struct Command {
  const char *input, *output; // "-" is the standard stream, and the default.
  const char *pipeline;       // From --pass-pipeline, or made of the pass flags.
  WrittenPasses pass_flags;
  const char *server, *token_file;
  const char *stats_json, *report, *depfile;
  DepfileFormat depfile_format;
  TextVec dialect_files;
  EmitForm emit;
  DiagnosticsFormat format; // Read even if other arguments are wrong.
  JobOptions options;
  size_t deadline_ms; // 0 for none.
  Priority priority;
  bool in_process, print_stats, dump_pipeline;
  bool help, version, list_passes, show_dialects;

  const char *fallback;
  VEC(ToolFlag) tool_flags;
  TextVec tool_files;   // Those that the flags make the tool read.
  bool needs_tool_help; // Only the tool can say whether some flag is a pass, or takes a value.
} Command;

// Another program that takes passes and job flags as bufd-opt does, but for many files.
typedef struct CommandHost {
  const Flag *flags; // Its own.
  void *fields;
  TextVec *files;
} CommandHost;

// What a command line means depends on these. All may be zero.
typedef struct CommandSetting {
  const CommandHost *host;
  const char *fallback; // Unless a flag names another.
  Str tool_help;        // What the fallback tool prints for --help-hidden.
} CommandSetting;

// Gives NULL, or what is wrong with the arguments. They do not include the program's name, and must
// outlive the command. It prints nothing, opens no file and keeps no state, so any thread may call
// it.
const char *command_parse(Arena *arena, const CommandSetting *setting, TextVec arguments,
                          Command *command);

// Whether it is the name of a pass or a flag that needs no fallback tool, without dashes.
bool command_knows(Str name);

// Whether any flag for the tool has all these uses.
bool command_has_tool_flag(const Command *command, unsigned uses);

// A NULL host is bufd-opt.
void command_write_flags(Writer *out, const CommandHost *host);
void command_write_passes(Writer *out);
void command_write_help(Writer *out);

#endif
