// The command line of bufd-opt, and of programs that take its flags.
#ifndef BUFD_CLIENTS_COMMON_COMMAND_H
#define BUFD_CLIENTS_COMMON_COMMAND_H

#include "protocol/job/job.h"

typedef enum DiagnosticsFormat { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF } DiagnosticsFormat;

// Strings are NULL where the command line gives none.
typedef struct Command {
  const char *input, *output; // "-" is the standard stream, and the default.
  const char *pipeline;       // From --pass-pipeline, or made of the pass flags.
  const char *server, *token_file;
  const char *stats_json, *report, *depfile;
  VEC(const char *) dialect_files;
  EmitForm emit;
  DiagnosticsFormat format; // Read even if other arguments are wrong.
  JobOptions options;
  uint32_t deadline_ms; // 0 for none.
  bool interactive, in_process, print_stats, help, version;
} Command;

// Gives NULL, or what is wrong with the arguments. They do not include the program's name, and must
// outlive the command. It prints nothing, opens no file and keeps no state, so any thread may call
// it.
const char *command_parse(Arena *arena, const char *const *arguments, size_t count,
                          Command *command);

// Whether it is the name of a flag or a pass, without dashes.
bool command_knows(Str name);

void command_write_help(Writer *out);

typedef struct HostFlag {
  const char *name, *value_name, *summary;
} HostFlag;

// Another program that takes passes and job flags as bufd-opt does, but for many files.
typedef struct Host {
  const HostFlag *flags; // Its own. Each takes a value.
  size_t flag_count;
  const char *const *shared; // Which of bufd-opt's other flags it takes. Ends in NULL.
  // These are filled in.
  const char **values; // One for each of its flags.
  VEC(const char *) files;
} Host;

// Like command_parse. With these two, a NULL host is bufd-opt.
const char *command_parse_for(Host *host, Arena *arena, const char *const *arguments, size_t count,
                              Command *command);
void command_write_flags(Writer *out, const Host *host);

#endif
